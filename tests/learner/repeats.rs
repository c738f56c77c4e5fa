//! Traffic that repeats itself, and traffic of a fixed shape.

use posigram::Symbol;
use posigram::learner::{Learner, Settings};
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;

use crate::machines::{frames, from_rows, random, replayed, sample, server};
use crate::{AMPLE, block, report, taught};

#[test]
fn copies_of_a_file_give_the_language_and_the_trust_of_one() {
    for (seed, count) in [(1, 80), (2, 150), (3, 400)] {
        let traces = sample(server(6, 6, seed), count);
        let (table, counts, trust) = report(&mut taught(&mut block(AMPLE), &traces)).unwrap();
        for copies in [2, 10] {
            let copied =
                report(&mut taught(&mut block(AMPLE), &vec![traces.clone(); copies].concat()));
            let counts = Vec::from_iter(counts.iter().map(|count| count * copies as u32));
            assert_eq!(copied.unwrap(), (table.clone(), counts, trust));
        }
    }
}

#[test]
fn a_trace_with_a_count_is_that_many_traces() {
    let traces = sample(random(8, 4, 2), 200);
    let (first, second) = (&mut block(AMPLE), &mut block(AMPLE));
    let (mut counted, mut repeated) = (taught(first, &[]), taught(second, &[]));
    for (trace, count) in traces.iter().zip((0..7).cycle()) {
        counted.feed_counted(trace, count).unwrap();
        (0..count).for_each(|_| repeated.feed(trace).unwrap());
    }
    assert_eq!((report(&mut counted), counted.stats()), (report(&mut repeated), repeated.stats()));
}

#[test]
fn traces_that_a_script_replays_do_not_split_states() {
    let is_exact = |&seed: &u64| {
        let machine = random(10, 6, seed);
        let traces = replayed(&sample(machine, 1500), seed);
        taught(&mut block(AMPLE), &traces).model().unwrap().dfa() == machine
    };
    assert!((0..6).filter(is_exact).count() >= 5);
}

#[test]
fn a_fixed_frame_is_learned_however_long_it_is() {
    for length in [9, 40, 300] {
        let frame = [vec![0], vec![1; length], vec![2]].concat();
        let block = &mut block(AMPLE);
        let mut learner = taught(block, &[]);
        learner.feed_counted(&frame, 1000).unwrap();
        let dfa = learner.model().unwrap().dfa();
        assert!(dfa.accepts(&frame) && dfa.states() == length + 3, "{length}: {dfa:?}");
    }
}

#[test]
fn states_stay_apart_whose_difference_lies_far_ahead() {
    for length in [12, 30] {
        let machine = frames(length);
        assert_eq!(
            taught(&mut block(AMPLE), &sample(machine, 600)).model().unwrap().dfa(),
            machine
        );
    }
}

#[test]
fn one_session_teaches_its_greeting_and_then_its_loop() {
    let session = [vec![0], vec![1; 200]].concat();
    let block = &mut block(AMPLE);
    let mut learner =
        Learner::new(block, Settings { open_ended: true, ..Settings::default() }).unwrap();
    learner.feed(&session).unwrap();
    assert_eq!(
        learner.model().unwrap().dfa(),
        from_rows(vec![(true, vec![(0, 1)]), (true, vec![(1, 1)])])
    );
}

/// A memory chip's transfers: long reads first, and then writes with polls after them.
fn transfers(count: usize) -> Vec<Vec<Symbol>> {
    let (start, stop, read, write, poll, ack, nack) = (0, 1, 2, 3, 4, 5, 6);
    let rng = &mut Pcg32::seed_from_u64(1);
    let transfer = |turn: usize| {
        let body = match turn {
            _ if turn < count / 3 => [[read, ack].repeat(63), vec![read, nack]].concat(),
            _ if turn.is_multiple_of(2) => [write, ack].repeat(if turn.is_multiple_of(20) {
                1 + rng.next_u32() as usize % 32
            } else {
                32
            }),
            _ => [[poll, nack].repeat(50), vec![poll, ack]].concat(),
        };
        [vec![start], body, vec![stop]].concat()
    };
    (0..count).map(transfer).collect()
}

#[test]
fn repetitive_traffic_is_not_forgotten_in_a_small_block() {
    let sessions = transfers(600);
    for (traces, open_ended) in [(sessions.clone(), false), (vec![sessions.concat()], true)] {
        let block = &mut block(10 << 10);
        let mut learner =
            Learner::new(block, Settings { open_ended, ..Settings::default() }).unwrap();
        traces.iter().for_each(|trace| learner.feed(trace).unwrap());
        assert!(learner.stats().symbols > 50_000 && learner.stats().forgotten == 0);
        let model = learner.model().unwrap();
        assert!(traces.iter().all(|trace| model.dfa().accepts(trace)));
        let ends = if open_ended { 0 } else { traces.len() };
        assert_eq!(model.counts().sum::<u32>() as usize, sessions.concat().len() + ends);
    }
}

#[test]
fn a_stream_that_uses_up_the_budget_is_still_accepted() {
    let stream = [transfers(300).concat(), transfers(200).concat()].concat();
    for bytes in [12 << 10, 24 << 10, 48 << 10] {
        let block = &mut block(bytes);
        let mut learner = taught(block, std::slice::from_ref(&stream));
        assert_eq!(learner.stats().forgotten, 0);
        assert!(learner.model().unwrap().dfa().accepts(&stream), "in {bytes} bytes");
    }
}

#[test]
fn any_mixture_of_repeats_is_stored_without_loss() {
    for seed in 0..20 {
        // Each piece copies an earlier stretch, so that repeats nest and overlap.
        let rng = &mut Pcg32::seed_from_u64(seed);
        let mut below = |bound: usize| rng.next_u32() as usize % bound;
        let mut stream = Vec::from_iter((0..40).map(|_| [0, 1, 200, 5000][below(4)]));
        while stream.len() < 8000 {
            let from = below(stream.len());
            (from..from + 100 + below(600)).for_each(|at| stream.push(stream[at]));
        }
        let block = &mut block(16 << 10);
        let mut learner = taught(block, std::slice::from_ref(&stream));
        assert_eq!(learner.stats().forgotten, 0);
        let model = learner.model().unwrap();
        assert!(model.dfa().accepts(&stream));
        assert_eq!(model.counts().sum::<u32>() as usize, stream.len() + 1);
    }
}
