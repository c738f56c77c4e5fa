//! Traces labelled bad.

use posigram::learner::{Learner, Settings};
use posigram::{Error, Symbol};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::machines::{Machine, from_rows, random, sample};
use crate::{AMPLE, block, report, taught};

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..crate::seeded() })]

    #[test]
    fn a_model_agrees_with_any_labels(labels in btree_map(vec(0..3u16, 0..8), any::<bool>(), 0..80), bytes in select(vec![96 << 10, AMPLE])) {
        let block = &mut block(bytes);
        let mut learner = taught(block, &[]);
        for (trace, &is_good) in &labels {
            if is_good { learner.feed(trace) } else { learner.feed_bad(trace) }.unwrap();
        }
        let dfa = learner.model().unwrap().dfa();
        prop_assert!(labels.iter().all(|(trace, &is_good)| dfa.accepts(trace) == is_good));
    }

    #[test]
    fn an_open_ended_model_rejects_each_bad_trace(good in vec(vec(0..3u16, 0..8), 1..20), mut bad in vec(vec(0..3u16, 1..8), 1..20)) {
        bad.retain(|bad| !good.iter().any(|good| good.starts_with(bad)));
        let block = &mut block(AMPLE);
        let mut learner = Learner::new(block, Settings { open_ended: true, ..Settings::default() }).unwrap();
        good.iter().for_each(|trace| learner.feed(trace).unwrap());
        bad.iter().for_each(|trace| learner.feed_bad(trace).unwrap());
        let dfa = learner.model().unwrap().dfa();
        prop_assert!(good.iter().all(|trace| dfa.accepts(trace)));
        prop_assert!(!bad.iter().any(|trace| dfa.accepts(trace)));
    }
}

#[test]
fn bad_traces_keep_apart_what_few_good_ones_cannot() {
    let even = from_rows(vec![(true, vec![(0, 1)]), (false, vec![(0, 0)])]);
    let block = &mut block(AMPLE);
    let mut learner = taught(block, &[vec![], vec![0; 2], vec![0; 4]]);
    assert_ne!(learner.model().unwrap().dfa(), even);
    [1, 3].into_iter().for_each(|length| learner.feed_bad(&vec![0; length]).unwrap());
    assert_eq!(learner.model().unwrap().dfa(), even);
}

/// Binary words of up to 13 symbols, drawn with no regard to any language.
fn words_at_random(count: usize, rng: &mut Pcg32) -> Vec<Vec<Symbol>> {
    let bits = |number: u32| (0..number.ilog2()).map(|bit| (number >> bit & 1) as Symbol).collect();
    (0..count).map(|_| bits((rng.next_u32() >> 18).max(1))).collect()
}

fn labelled<'a>(block: &'a mut [u32], machine: Machine, words: &[Vec<Symbol>]) -> Learner<'a> {
    let mut learner = taught(block, &[]);
    for word in words {
        if machine.accepts(word) { learner.feed(word) } else { learner.feed_bad(word) }.unwrap();
    }
    learner
}

/// The binary numbers that are multiples of `divisor`.
fn multiples(divisor: u16) -> Machine {
    let row = |rest| (rest == 0, [0, 1].map(|bit| (bit, (2 * rest + bit) % divisor)).to_vec());
    from_rows((0..divisor).map(row).collect())
}

#[test]
fn labels_alone_teach_a_machine_whose_states_allow_the_same_symbols() {
    let rng = &mut Pcg32::seed_from_u64(1);
    for (divisor, count) in [(3, 200), (7, 1500), (11, 3000)] {
        let (machine, block) = (multiples(divisor), &mut block(4 * AMPLE));
        let mut learner = labelled(block, machine, &words_at_random(count, rng));
        assert_eq!(learner.model().unwrap().dfa(), machine, "{divisor}");
    }
}

#[test]
fn the_search_is_the_same_in_short_steps_and_in_a_used_block() {
    let words = words_at_random(300, &mut Pcg32::seed_from_u64(2));
    let expected = report(&mut labelled(&mut block(AMPLE), multiples(5), &words));
    let used = &mut vec![u32::MAX; AMPLE / 4];
    let mut learner = labelled(used, multiples(5), &words);
    learner.request_model().unwrap();
    while learner.step(1).unwrap() {}
    assert_eq!(report(&mut learner), expected);
}

#[test]
fn the_search_keeps_to_a_bound_on_the_states() {
    let (words, block) = (words_at_random(600, &mut Pcg32::seed_from_u64(3)), &mut block(AMPLE));
    let mut learner = labelled(block, multiples(5), &words);
    learner.set_max_states(8).unwrap();
    assert_eq!(learner.model().unwrap().dfa(), multiples(5));
    assert!(!learner.stats().bounded);
}

#[test]
fn near_misses_do_not_spoil_a_model() {
    for seed in 0..4 {
        let (machine, block) = (random(12, 6, seed), &mut block(4 * AMPLE));
        let mut words = sample(machine, 1500);
        let shortened = words
            .iter()
            .filter(|word| !word.is_empty())
            .map(|word| [&word[..word.len() / 2], &word[word.len() / 2 + 1..]].concat());
        words.extend(Vec::from_iter(shortened.filter(|word| !machine.accepts(word))));
        assert_eq!(labelled(block, machine, &words).model().unwrap().dfa(), machine, "{seed}");
    }
}

#[test]
fn a_graph_too_large_for_the_search_is_kept() {
    let long = Vec::from_iter((0..1400u32).map(|i| (i * i / 7 % 1009) as Symbol));
    let block = &mut block(4 * AMPLE);
    let mut learner = taught(block, &[]);
    learner.feed_counted(&long, 200).unwrap();
    let states = learner.model().unwrap().dfa().states();
    learner.feed_bad(&long[..9]).unwrap();
    assert!(states > 1000, "{states}");
    assert_eq!(learner.model().unwrap().dfa().states(), states);
}

#[test]
fn a_bad_trace_outlasts_any_stream() {
    let (machine, block) = (random(6, 4, 3), &mut block(8 << 10));
    let mut traces = sample(machine, 20_000);
    let bad: Vec<Symbol> = traces.iter().find(|trace| trace.len() == 9).unwrap().clone();
    traces.retain(|trace| *trace != bad);

    let mut learner = taught(block, &[]);
    learner.feed_bad(&bad).unwrap();
    traces.iter().for_each(|trace| learner.feed(trace).unwrap());
    assert!(learner.stats().forgotten > 0);
    let dfa = learner.model().unwrap().dfa();
    assert!(!dfa.accepts(&bad));
    assert!(traces.iter().rev().take(1000).all(|trace| dfa.accepts(trace)));
}

#[test]
fn a_trace_with_both_labels_is_an_error() {
    let block = &mut block(4096);
    let mut learner = taught(block, &[vec![0, 1], vec![0, 1, 1]]);
    learner.feed_bad(&[0, 1]).unwrap();
    assert_eq!(learner.model().err(), Some(Error::ConflictingLabels));

    let settings = Settings { open_ended: true, ..Settings::default() };
    let mut learner = Learner::new(block, settings).unwrap();
    learner.feed(&[0, 1, 1]).unwrap();
    learner.feed_bad(&[0, 1]).unwrap();
    assert_eq!(learner.model().err(), Some(Error::ConflictingLabels));
}

#[test]
fn bad_traces_that_do_not_fit_are_refused_with_the_size_that_would_do() {
    let (small, long) = (&mut block(4096), [1; 500]);
    let mut learner = taught(small, &[vec![0]]);
    let Err(Error::BlockTooSmall { needed }) = learner.feed_bad(&long) else { panic!("it fits") };
    assert!(learner.model().unwrap().dfa().accepts(&[0]));
    assert_eq!(taught(&mut block(needed), &[]).feed_bad(&long), Ok(()));
}

/// Words of 12 to 19 random symbols of three, each with its label.
fn classified(
    count: usize,
    seed: u64,
    mut is_good: impl FnMut(&[Symbol]) -> bool,
) -> Vec<(Vec<Symbol>, bool)> {
    let mut rng = Pcg32::seed_from_u64(seed);
    let mut word =
        || Vec::from_iter((0..12 + rng.next_u32() % 8).map(|_| (rng.next_u32() % 3) as Symbol));
    (0..count).map(|_| word()).map(|word| (word.clone(), is_good(&word))).collect()
}

fn taught_labels<'a>(memory: &'a mut [u32], words: &[(Vec<Symbol>, bool)]) -> Learner<'a> {
    let mut learner = taught(memory, &[]);
    for (word, is_good) in words {
        if *is_good { learner.feed(word) } else { learner.feed_bad(word) }.unwrap();
    }
    learner
}

#[test]
fn long_random_words_give_the_smallest_machine_that_agrees() {
    let has_no_run = |word: &[Symbol]| !word.windows(3).any(|run| run == [0; 3]);
    let mut memory = block(2 * AMPLE);
    let mut learner = taught_labels(&mut memory, &classified(400, 1, has_no_run));
    let model = learner.model().unwrap();
    assert_eq!(model.dfa().states(), 3);
    assert!(model.accepts(&[]) && model.accepts(&[0, 0]) && !model.accepts(&[1, 0, 0, 0]));
    assert!(model.rejection_chance() < 0.02 && !learner.stats().memorised);
}

#[test]
fn labels_that_follow_no_rule_are_reported_as_memorised() {
    let mut turn = 0;
    let words = classified(60, 2, |_| {
        turn += 1;
        turn % 2 == 0
    });
    let mut memory = block(AMPLE);
    let mut learner = taught_labels(&mut memory, &words);
    let model = learner.model().unwrap();
    assert!(words.iter().all(|(word, is_good)| model.accepts(word) == *is_good));
    assert!(model.rejection_chance() > 0.25 && learner.stats().memorised);
}

#[test]
fn an_exception_to_a_short_rule_leaves_the_rule_standing() {
    let has_no_run = |word: &[Symbol]| !word.windows(3).any(|run| run == [0; 3]);
    let mut words = classified(600, 3, has_no_run);
    words.iter_mut().find(|(_, is_good)| !is_good).unwrap().1 = true;
    let mut memory = block(AMPLE);
    let mut learner = taught_labels(&mut memory, &words);
    let model = learner.model().unwrap();
    assert!(words.iter().all(|(word, is_good)| model.accepts(word) == *is_good));
    let fresh = classified(1000, 4, has_no_run);
    assert!(fresh.iter().filter(|(word, is_good)| model.accepts(word) != *is_good).count() < 10);
}
