//! Mealy machines: a state has one response to each request.

use std::collections::HashSet;

use posigram::learner::{Learner, Settings};
use posigram::{Dfa, Error, Symbol};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::machines::{sample, server};
use crate::{AMPLE, block, report};

/// As in [`server`], a symbol is its request times this, plus its response.
const RESPONSES: Symbol = 4;

fn mealy<'a>(block: &'a mut [u32], requests: Symbol, traces: &[Vec<Symbol>]) -> Learner<'a> {
    let mut learner = Learner::new(block, Settings::default()).unwrap();
    for symbol in 0..requests * RESPONSES {
        learner.set_request(symbol, symbol / RESPONSES).unwrap();
    }
    traces.iter().for_each(|trace| learner.feed(trace).unwrap());
    learner
}

fn has_one_response(dfa: Dfa) -> bool {
    (0..dfa.states() as u16).all(|state| {
        let mut requests = HashSet::new();
        dfa.edges(state).all(|edge| requests.insert(edge.symbol / RESPONSES))
    })
}

/// A trace whose responses depend on all the requests before them, in no small way.
fn scrambled(requests: &[Symbol]) -> Vec<Symbol> {
    let respond = |history: &mut u32, &request: &Symbol| {
        *history = (*history ^ *history >> 13 ^ u32::from(request)).wrapping_mul(0x9E37_79B1);
        Some(request * RESPONSES + Symbol::from(*history >> 29 == 0))
    };
    requests.iter().scan(1, respond).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::seeded() })]

    /// The smaller block has no room for the prefix tree.
    #[test]
    fn a_model_has_one_response_and_agrees_with_every_trace(
        good in vec(vec(0..2u16, 0..9), 1..40),
        mut bad in vec(vec(0..8u16, 0..4), 0..5),
        bytes in select(vec![64 << 10, AMPLE]),
    ) {
        let good = Vec::from_iter(good.iter().map(|requests| scrambled(requests)));
        bad.retain(|trace| !good.contains(trace));
        let block = &mut block(bytes);
        let mut learner = mealy(block, 2, &good);
        bad.iter().for_each(|trace| learner.feed_bad(trace).unwrap());
        let dfa = learner.model().unwrap().dfa();
        prop_assert!(has_one_response(dfa));
        prop_assert!(good.iter().all(|trace| dfa.accepts(trace)));
        prop_assert!(!bad.iter().any(|trace| dfa.accepts(trace)));
    }
}

#[test]
fn one_other_response_tells_two_states_apart() {
    let (login, denied, data) = (0, RESPONSES, RESPONSES + 1);
    let traces = [vec![denied, denied, login], vec![denied, login, login], vec![login, data]];
    for bytes in [4096, AMPLE] {
        let block = &mut block(bytes);
        let mut learner = mealy(block, 2, &traces);
        let dfa = learner.model().unwrap().dfa();
        assert!(!dfa.accepts(&[data]) && !dfa.accepts(&[login, denied]));
    }
}

#[test]
fn servers_are_learned() {
    for seed in 0..4 {
        let (machine, block) = (server(6, 5, seed), &mut block(AMPLE));
        let mut learner = mealy(block, 5, &sample(machine, 600));
        assert_eq!(learner.model().unwrap().dfa(), machine, "{seed}");
    }
}

#[test]
fn a_long_stream_of_traces_is_learned_in_a_small_block() {
    let (machine, block) = (server(6, 5, 1), &mut block(16 << 10));
    let mut learner = mealy(block, 5, &sample(machine, 6000));
    assert!(learner.stats().forgotten > 0);
    assert_eq!(learner.model().unwrap().dfa(), machine);
}

#[test]
fn two_responses_to_the_same_requests_are_an_error_unless_there_is_noise() {
    let machine = server(4, 3, 1);
    let mut traces = sample(machine, 2000);
    let mut odd = traces.iter().find(|trace| trace.len() == 2).unwrap().clone();
    odd[1] ^= 1;
    traces.push(odd.clone());
    for bytes in [128 << 10, AMPLE] {
        let block = &mut block(bytes);
        let mut learner = mealy(block, 3, &traces);
        assert_eq!(learner.model().err(), Some(Error::ConflictingResponses), "{bytes}");
        learner.set_noise(None).unwrap();
        assert_eq!(learner.model().unwrap().dfa(), machine);
        assert!(learner.stats().set_aside > 0);
    }
}

#[test]
fn requests_outlast_a_snapshot() {
    let traces =
        Vec::from_iter([[0, 1, 1, 0, 1], [1, 1, 0, 0, 0], [0, 0, 1, 1, 1]].map(|r| scrambled(&r)));
    let (first, second, mut saved) = (&mut block(AMPLE), &mut block(AMPLE), Vec::new());
    let mut learner = mealy(first, 2, &traces);
    let keep = |bytes: &[u8]| {
        saved.extend_from_slice(bytes);
        Ok(())
    };
    learner.save(keep).unwrap();
    let mut resumed = Learner::restore(second, &saved).unwrap();
    assert_eq!(resumed.stats().mealy_symbols, 8);
    assert_eq!(report(&mut resumed), report(&mut learner));
    resumed.feed(&[traces[0][0] ^ 1]).unwrap();
    assert_eq!(resumed.model().err(), Some(Error::ConflictingResponses));
}

#[test]
fn a_request_is_refused_inside_a_trace_or_without_room() {
    let small = &mut block(4096);
    let mut learner = mealy(small, 1, &[]);
    assert_eq!(learner.set_request(0, Symbol::MAX), Err(Error::SymbolOutOfRange));
    let Err(Error::BlockTooSmall { needed }) = learner.set_request(900, 0) else {
        panic!("it fits")
    };
    assert_eq!(mealy(&mut block(needed), 1, &[]).set_request(900, 0), Ok(()));
    learner.push(0).unwrap();
    assert_eq!(learner.set_request(5, 1), Err(Error::WrongOrder));
}
