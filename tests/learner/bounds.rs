//! Small blocks and short calls.

use posigram::learner::{Learner, Settings};
use posigram::limits::MAX_SYMBOL;
use posigram::{Error, Symbol};

use crate::machines::{random, sample, server};
use crate::{block, report, taught};

#[test]
fn a_block_of_any_size_can_be_filled() {
    // One machine fits the larger blocks, and the other fits none.
    let samples = [sample(random(4, 4, 1), 400), sample(random(200, 40, 1), 150)];
    let (mut models, mut too_large) = (0, 0);
    for bytes in (0..6 << 10).step_by(4) {
        let block = &mut block(bytes);
        let mut learner = match Learner::new(block, Settings::default()) {
            Ok(learner) => learner,
            Err(error) => {
                assert!(bytes < Learner::SMALLEST_BLOCK);
                assert_eq!(error, Error::BlockTooSmall { needed: Learner::SMALLEST_BLOCK });
                continue;
            }
        };
        let (fits, traces) = (bytes % 8 == 0, &samples[bytes / 4 % 2]);
        traces.iter().for_each(|trace| learner.feed(trace).unwrap());
        match learner.model().map(drop) {
            Ok(()) if !learner.stats().crowded => models += 1,
            Ok(()) => too_large += 1,
            Err(Error::AutomatonDoesNotFit) if !fits => too_large += 1,
            Err(error) => panic!("{error} in {bytes} bytes"),
        }
        learner.feed(&traces[0]).unwrap();
        let stats = learner.stats();
        assert!(stats.forgotten > 0 && stats.memory_used <= bytes, "{stats:?} in {bytes} bytes");
        assert_eq!(stats.traces, traces.len() as u64 + 1);
    }
    assert!(models >= 420 && too_large >= 420, "{models} models, and {too_large} too large");
}

#[test]
fn the_block_that_it_asks_for_forgets_nothing() {
    let machine = server(6, 6, 2);
    for count in [1, 50, 2000] {
        let traces = sample(machine, count);
        let symbols = traces.iter().map(Vec::len).sum();
        let edges = machine.edge_count() + machine.states();
        let block = &mut block(Learner::memory_for(edges, 24, count, symbols));
        let mut learner = taught(block, &traces);
        assert!(learner.model().is_ok());
        assert_eq!((learner.stats().forgotten, learner.stats().crowded), (0, false));
    }
}

/// Learns with the bounded calls alone, and holds the result to that of the blocking ones. It gives
/// the steps that feeding took.
fn assert_same_in_steps(traces: &[Vec<Symbol>], bytes: usize, budget: u32) -> u32 {
    let expected = report(&mut taught(&mut block(bytes), traces)).unwrap();
    let block = &mut block(bytes);
    let (mut learner, mut steps) = (taught(block, &[]), 0);
    for symbol in traces.iter().flat_map(|trace| trace.iter().map(Some).chain([None])) {
        while match symbol {
            Some(&symbol) => learner.try_push(symbol),
            None => learner.try_end(),
        } == Err(Error::Busy)
        {
            learner.step(budget).unwrap();
            steps += 1;
        }
    }
    learner.request_model().unwrap();
    while learner.step(budget).unwrap() {}
    assert_eq!(report(&mut learner).unwrap(), expected);
    steps
}

#[test]
fn bounded_calls_give_the_model_of_blocking_ones() {
    let traces = sample(server(6, 6, 3), 2000);
    for budget in [0, 1, 7] {
        assert!(assert_same_in_steps(&traces, 8 << 10, budget) > 100);
    }
}

#[test]
fn they_do_for_a_few_long_traces_too() {
    for seed in 0..4 {
        let sessions = sample(random(8, 60, seed), 400);
        let traces: Vec<_> = sessions.chunks(40).map(<[_]>::concat).collect();
        assert_same_in_steps(&traces, 1 << 20, 1);
    }
}

#[test]
fn while_the_log_has_room_the_bounded_calls_leave_no_work() {
    let traces = sample(server(6, 6, 3), 200);
    assert_eq!(assert_same_in_steps(&traces, 1 << 20, 1), 0);
}

#[test]
fn taking_a_model_does_not_change_those_that_follow() {
    for seed in 0..4 {
        let traces = sample(server(8, 6, seed), 2000);
        let expected = report(&mut taught(&mut block(12 << 10), &traces));
        let block = &mut block(12 << 10);
        let mut learner = taught(block, &[]);
        for (index, &symbol) in traces.iter().flat_map(|t| t.iter().chain(&[u16::MAX])).enumerate()
        {
            if symbol == u16::MAX { learner.end() } else { learner.push(symbol) }.unwrap();
            if index % 499 == 0 {
                learner.model().unwrap();
            }
        }
        assert_eq!(report(&mut learner), expected);
    }
}

#[test]
fn what_the_block_held_before_does_not_matter() {
    let traces = sample(random(10, 6, 4), 2000);
    let [clean, dirty] = [0, u32::MAX].map(|word| report(&mut taught(&mut [word; 2048], &traces)));
    assert_eq!(clean.unwrap(), dirty.unwrap());
}

#[test]
fn a_refused_trace_leaves_nothing_behind() {
    let block = &mut block(4096);
    let mut learner = taught(block, &[vec![MAX_SYMBOL]]);
    let before = (report(&mut learner), learner.stats());
    assert_eq!(learner.feed(&[0, MAX_SYMBOL + 1]), Err(Error::SymbolOutOfRange));
    assert_eq!(learner.feed_bad(&[0, MAX_SYMBOL + 1]), Err(Error::SymbolOutOfRange));
    assert_eq!((report(&mut learner), learner.stats()), before);
}
