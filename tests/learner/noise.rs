//! Traffic in which some events are lost or wrong.

use posigram::learner::{Learner, Settings};
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Error, Symbol};

use crate::machines::{from_rows, random, sample, server};
use crate::{AMPLE, block, report, taught};

/// One trace in fifty has a symbol dropped, repeated, swapped or added, or its end cut off.
fn corrupt(mut traces: Vec<Vec<Symbol>>) -> Vec<Vec<Symbol>> {
    let (mut rng, symbols) = (Pcg32::seed_from_u64(1), traces.concat());
    let mut below = |bound: usize| rng.next_u32() as usize % bound;
    for trace in traces.iter_mut().step_by(50).filter(|trace| trace.len() > 1) {
        let at = below(trace.len() - 1);
        match below(5) {
            0 => _ = trace.remove(at),
            1 => trace.insert(at, trace[at]),
            2 => trace.swap(at, at + 1),
            3 => trace.insert(at, symbols[below(symbols.len())]),
            _ => trace.truncate(at),
        }
    }
    traces
}

fn sifting<'a>(block: &'a mut [u32], share: Option<f32>, traces: &[Vec<Symbol>]) -> Learner<'a> {
    let mut learner = taught(block, &[]);
    learner.set_noise(share).unwrap();
    traces.iter().for_each(|trace| learner.feed(trace).unwrap());
    learner
}

#[test]
fn noise_is_left_out_and_counted() {
    for machine in [random(10, 8, 1), random(16, 6, 2), server(5, 5, 3)] {
        let (block, traces) = (&mut block(AMPLE), corrupt(sample(machine, 4000)));
        assert_ne!(taught(block, &traces).model().unwrap().dfa(), machine);
        let spoiled = traces.iter().filter(|trace| !machine.accepts(trace)).count();
        for share in [None, Some(0.002)] {
            let mut learner = sifting(block, share, &traces);
            let model = learner.model().unwrap();
            assert_eq!(model.dfa(), machine);
            assert!(model.rejection_chance() > 0.9 * spoiled as f32 / 4000.);
            assert_eq!(learner.stats().set_aside as usize, spoiled);
        }
    }
}

#[test]
fn clean_traffic_loses_nothing() {
    for machine in [random(10, 8, 1), server(5, 5, 3)] {
        let block = &mut block(AMPLE);
        let mut learner = sifting(block, None, &sample(machine, 4000));
        assert_eq!(learner.model().unwrap().dfa(), machine);
        assert_eq!(learner.stats().set_aside, 0);
    }
}

#[test]
fn a_rare_path_that_no_edit_explains_stays() {
    let machine = random(10, 8, 1);
    let (mut traces, rare) = (corrupt(sample(machine, 4000)), vec![20, 21, 22]);
    traces.push(rare.clone());
    let block = &mut block(AMPLE);
    let mut learner = sifting(block, None, &traces);
    let dfa = learner.model().unwrap().dfa();
    assert!(traces.iter().all(|t| dfa.accepts(t) == (machine.accepts(t) || *t == rare)));
}

#[test]
fn a_stream_that_loses_events_is_learned_in_any_block() {
    // A request is an address, and then bytes that are read or written, each acknowledged.
    let rows = [&[(0, 1)][..], &[(1, 2), (2, 3)], &[(3, 4)], &[(4, 5)], &[(1, 2), (5, 0)]];
    let rows = rows.into_iter().chain([&[(2, 3), (6, 0)][..]]);
    let machine = from_rows(rows.map(|edges| (true, edges.to_vec())).collect());
    for bytes in [12 << 10, AMPLE] {
        let block = &mut block(bytes);
        let settings = Settings { open_ended: true, ..Settings::default() };
        let mut learner = Learner::new(block, settings).unwrap();
        learner.set_noise(None).unwrap();
        let (mut rng, mut state, mut lost) = (Pcg32::seed_from_u64(2), 0, 0);
        for _ in 0..60_000 {
            let edges = Vec::from_iter(machine.edges(state));
            let edge = edges[rng.next_u32() as usize % edges.len()];
            state = edge.target;
            if rng.next_u32() % 1000 == 0 { lost += 1 } else { learner.push(edge.symbol).unwrap() }
        }
        assert_eq!(learner.model().unwrap().dfa(), machine, "in {bytes} bytes");
        let stats = learner.stats();
        assert!(stats.set_aside.abs_diff(lost) <= 2, "{stats:?} for {lost}");
        assert_eq!(stats.forgotten > 0, bytes < AMPLE);
    }
}

#[test]
fn short_steps_early_models_and_reboots_change_nothing() {
    let (machine, bytes) = (random(10, 8, 1), 12 << 10);
    let traces = corrupt(sample(machine, 3000));
    let (first, second) = (&mut block(bytes), &mut block(bytes));
    let mut unbroken = sifting(first, None, &traces);
    assert_eq!(unbroken.model().unwrap().dfa(), machine);
    assert!(unbroken.stats().forgotten > 0);

    let save = |learner: &Learner| {
        let mut snapshot = Vec::new();
        let write = |piece: &[u8]| {
            snapshot.extend(piece);
            Ok(())
        };
        learner.save(write).map(|()| snapshot).unwrap()
    };
    let mut snapshot = save(&sifting(second, None, &[]));
    for traces in traces.chunks(700) {
        let mut learner = Learner::restore(second, &snapshot).unwrap();
        for symbol in traces.iter().flat_map(|trace| trace.iter().map(Some).chain([None])) {
            while match symbol {
                Some(&symbol) => learner.try_push(symbol),
                None => learner.try_end(),
            } == Err(Error::Busy)
            {
                learner.step(1).unwrap();
            }
        }
        learner.model().unwrap();
        snapshot = save(&learner);
    }
    assert_eq!(snapshot, save(&unbroken));
    assert_eq!(report(&mut Learner::restore(second, &snapshot).unwrap()), report(&mut unbroken));
}

#[test]
fn a_block_of_any_size_can_be_filled_with_noise() {
    let samples = [random(4, 4, 1), random(200, 40, 1)].map(|one| corrupt(sample(one, 300)));
    for bytes in (Learner::SMALLEST_BLOCK..6 << 10).step_by(412) {
        let block = &mut block(bytes);
        let outcome = sifting(block, None, &samples[bytes / 4 % 2]).model().map(drop);
        assert!(matches!(outcome, Ok(()) | Err(Error::AutomatonDoesNotFit)), "{outcome:?}");
    }
}

#[test]
fn a_contradicting_label_is_no_error() {
    let (block, traces) = (&mut block(AMPLE), sample(random(10, 8, 1), 1000));
    let common = traces.iter().min_by_key(|trace| trace.len()).unwrap();
    let mut learner = sifting(block, None, &traces);
    learner.feed_bad(common).unwrap();
    assert!(learner.model().unwrap().dfa().accepts(common));
}

#[test]
fn a_share_out_of_range_is_refused() {
    let block = &mut block(4096);
    let mut learner = taught(block, &[]);
    for share in [0., -0.01, 0.5, f32::NAN] {
        assert_eq!(learner.set_noise(Some(share)), Err(Error::InvalidSetting));
    }
}
