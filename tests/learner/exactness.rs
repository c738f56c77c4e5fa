//! It finds the machine, from short traces or one long one, and takes back its mistakes.

use posigram::Symbol;
use posigram::learner::{Learner, Settings};
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::machines::{Machine, from_rows, random, sample, server, traffic};
use crate::{AMPLE, block, taught};

fn machines() -> impl Iterator<Item = Machine> {
    (0..10).flat_map(|seed| [random(12, 6, seed), server(6, 6, seed)])
}

/// How many of the twenty machines are learned exactly.
fn exact(bytes: usize, traces: usize) -> usize {
    let block = &mut block(bytes);
    let is_exact = |&machine: &Machine| {
        let mut learner = taught(block, &sample(machine, traces));
        assert_eq!(learner.stats().forgotten > 0, bytes < AMPLE);
        learner.model().unwrap().dfa() == machine
    };
    machines().filter(is_exact).count()
}

#[test]
fn learns_machines_from_clients_with_different_habits() {
    assert_eq!(exact(AMPLE, 3000), 20);
}

#[test]
fn learns_them_from_a_stream_many_times_its_block() {
    assert!(exact(16 << 10, 10_000) >= 18);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_model_accepts_its_training_traces(
        traces in vec(vec(prop_oneof![9 => 0..3u16, 1 => 0..2000u16], 0..12), 0..60),
        repeats in 1..20usize,
        open_ended: bool,
        risk in prop_oneof![Just(0.05), Just(Settings::LEAST_RISK), Just(Settings::MOST_RISK)],
    ) {
        let block = &mut block(AMPLE);
        let mut learner = Learner::new(block, Settings { open_ended, risk }).unwrap();
        for trace in traces.iter().cycle().take(repeats * traces.len()) {
            learner.feed(trace).unwrap();
        }
        prop_assert_eq!(learner.stats().forgotten, 0);
        let dfa = learner.model().unwrap().dfa();
        for trace in &traces {
            let shortest = if open_ended { 0 } else { trace.len() };
            prop_assert!((shortest..=trace.len()).all(|length| dfa.accepts(&trace[..length])));
        }
    }
}

#[test]
fn no_traces_teach_the_empty_language() {
    let block = &mut block(4096);
    assert_eq!(taught(block, &[]).model().unwrap().dfa(), from_rows(vec![(false, vec![])]));
}

#[test]
fn a_merge_that_later_traces_refute_is_undone() {
    let (guest, admin, list, quit, reboot) = (0, 1, 2, 3, 4);
    let early = [vec![guest, list, quit], vec![admin, list, quit], vec![admin, quit]];
    let early = [&early[..], &[vec![guest, quit], vec![guest, list, list, quit]]].concat();
    let early = [&early[..], &[vec![admin, list, list, quit]]].concat();
    let late = [&early[..], &[vec![admin, reboot], vec![admin, list, reboot]]].concat();
    for bytes in [AMPLE, 4096] {
        let block = &mut block(bytes);
        let mut learner = taught(block, &vec![early.clone(); 200].concat());
        let dfa = learner.model().unwrap().dfa();
        assert_eq!(dfa.next(0, guest), dfa.next(0, admin));

        late.iter().cycle().take(8000).for_each(|trace| learner.feed(trace).unwrap());
        let dfa = learner.model().unwrap().dfa();
        assert!(late.iter().all(|trace| dfa.accepts(trace)), "in {bytes} bytes");
        assert!(!dfa.accepts(&[guest, reboot]), "in {bytes} bytes");
    }
}

#[test]
fn a_stream_makes_new_states_beside_a_wide_one() {
    let block = &mut block(32 << 10);
    let mut learner = taught(block, &Vec::from_iter((0..20_000).map(|turn| vec![turn % 60])));
    for turn in 0..20_000 {
        learner.feed(&[turn % 60]).unwrap();
        learner.feed(&[60, 61, 62]).unwrap();
    }
    let dfa = learner.model().unwrap().dfa();
    assert!(dfa.accepts(&[60, 61, 62]) && dfa.states() == 4, "{dfa:?}");
}

#[test]
fn what_was_common_once_is_still_accepted_when_habits_change() {
    let session = |reads: usize| [vec![0], vec![1; reads], vec![2]].concat();
    let block = &mut block(4096);
    let mut learner = taught(block, &Vec::from_iter((0..1000).map(|turn| session(turn % 4))));
    (0..50_000).for_each(|_| learner.feed(&session(1)).unwrap());
    let dfa = learner.model().unwrap().dfa();
    assert!((0..4).all(|reads| dfa.accepts(&session(reads))));
}

#[test]
fn one_unbroken_trace_teaches_a_machine_that_never_stops() {
    for (seed, bytes) in (0..6).zip([AMPLE, 32 << 10].into_iter().cycle()) {
        // Every trace that ends in the start state can be followed by another.
        let machine = server(6, 6, seed);
        let ends_at_start = |trace: &Vec<Symbol>| {
            trace.iter().try_fold(0, |state, &symbol| machine.next(state, symbol)) == Some(0)
        };
        let block = &mut block(bytes);
        let settings = Settings { open_ended: true, ..Settings::default() };
        let mut learner = Learner::new(block, settings).unwrap();
        for symbol in traffic(machine, 1, seed).filter(ends_at_start).flatten().take(100_000) {
            learner.push(symbol).unwrap();
        }
        assert_eq!(learner.model().unwrap().dfa(), machine, "seed {seed}");
    }
}

#[test]
fn one_unbroken_trace_teaches_a_machine_with_no_home_state() {
    // No short word says which state it leads to, so the first states are all mixtures.
    // With 120 symbols, those are wide too.
    for (seed, spread) in [(0, 3), (1, 3), (2, 12)] {
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut below = |bound: u32| (rng.next_u32() % bound) as u16;
        let row =
            |_| (0..10).map(|rank| (spread * rank + below(spread.into()), below(20))).collect();
        let rows: Vec<Vec<(Symbol, u16)>> = (0..20).map(row).collect();
        let block = &mut block(AMPLE);
        let settings = Settings { open_ended: true, ..Settings::default() };
        let (mut learner, mut state) = (Learner::new(block, settings).unwrap(), 0);
        for _ in 0..30_000 {
            let (symbol, target) = rows[state][usize::from(below(10))];
            learner.push(symbol).unwrap();
            state = target.into();
        }
        let dfa = learner.model().unwrap().dfa();
        assert_eq!((dfa.states(), dfa.edge_count()), (20, 200), "seed {seed}");
    }
}

#[test]
fn a_lower_risk_merges_more() {
    let (traces, block) = (sample(random(30, 6, 1), 100), &mut block(AMPLE));
    let [few, many] = [Settings::LEAST_RISK, Settings::MOST_RISK].map(|risk| {
        let mut learner = Learner::new(block, Settings { risk, open_ended: false }).unwrap();
        traces.iter().for_each(|trace| learner.feed(trace).unwrap());
        learner.model().unwrap().dfa().states()
    });
    assert!(few < many, "{few} and {many} states");
}

#[test]
fn thousands_of_symbols_are_ordinary() {
    let names = |from: Symbol, target| Vec::from_iter((from..from + 2500).map(|s| (s, target)));
    let machine = from_rows(vec![(false, names(0, 1)), (false, names(2500, 2)), (true, vec![])]);
    let block = &mut block(AMPLE * 4);
    assert_eq!(taught(block, &sample(machine, 100_000)).model().unwrap().dfa(), machine);
}

#[test]
fn neither_the_order_of_the_traces_nor_the_numbers_of_their_symbols_change_the_language() {
    for seed in 0..8 {
        // So few traces leave many decisions in doubt.
        let traces = sample(server(8, 6, seed), 60);
        let renamed = |symbol: Symbol| 500 - 7 * symbol;
        let others = traces.iter().rev().map(|trace| trace.iter().map(|&s| renamed(s)).collect());
        let (first, second) = (&mut block(AMPLE), &mut block(AMPLE));
        let (mut one, mut other) =
            (taught(first, &traces), taught(second, &Vec::from_iter(others)));
        let dfa = one.model().unwrap().dfa();
        let row = |state| {
            let mut edges = Vec::from_iter(dfa.edges(state).map(|e| (renamed(e.symbol), e.target)));
            edges.sort();
            (dfa.is_accepting(state), edges)
        };
        let expected = from_rows((0..dfa.states() as u16).map(row).collect());
        assert_eq!(other.model().unwrap().dfa(), expected);
    }
}
