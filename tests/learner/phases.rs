//! Traffic that comes in phases, or is more than the block holds.

use posigram::learner::Learner;
use posigram::{Error, Symbol};

use crate::machines::{random, sample, server};
use crate::{block, taught};

/// The share of `traces` that the model rejects, and its estimate of that.
fn rejected(learner: &mut Learner, traces: &[Vec<Symbol>]) -> (f32, f32) {
    let model = learner.model().unwrap();
    let rejected = traces.iter().filter(|trace| !model.dfa().accepts(trace)).count();
    (rejected as f32 / traces.len() as f32, model.rejection_chance())
}

#[test]
fn what_happened_only_at_the_start_is_not_lost() {
    let boots =
        Vec::from_iter((0..5).map(|tries| [vec![100, 101], vec![102; tries], vec![103]].concat()));
    let traces = [boots, sample(random(6, 4, 3), 10_000)].concat();
    let block = &mut block(8 << 10);
    let mut learner = taught(block, &traces);
    assert!(learner.stats().forgotten > 0);
    assert_eq!(rejected(&mut learner, &traces).0, 0.);
}

#[test]
fn sorted_traffic_is_accepted_or_the_learner_says_that_it_is_not() {
    let mut lossless = 0;
    for seed in 0..6 {
        let mut traces = sample(server(5, 5, seed), 2500);
        traces.sort();
        let block = &mut block(16 << 10);
        let mut learner = taught(block, &traces);
        let (lost, estimate) = rejected(&mut learner, &traces);
        assert!(learner.stats().forgotten > 0 && lost <= 2. * estimate, "{lost} for {estimate}");
        assert!(lost == 0. || learner.stats().lost > 0);
        lossless += u32::from(lost == 0.);
    }
    assert!(lossless >= 4, "{lossless}");
}

#[test]
fn a_machine_that_is_too_large_for_the_block_is_reported() {
    let traces = sample(random(150, 12, 1), 3000);
    let block = &mut block(8 << 10);
    let mut learner = taught(block, &traces);
    let (lost, estimate) = rejected(&mut learner, &traces);
    assert!(learner.stats().crowded && lost <= 2. * estimate, "{lost} for {estimate}");
}

#[test]
fn a_bad_trace_after_forgetting_keeps_the_counts() {
    let mut traces = sample(random(6, 4, 3), 5000);
    let bad = traces.iter().find(|trace| trace.len() == 9).unwrap().clone();
    traces.retain(|trace| *trace != bad);
    let block = &mut block(8 << 10);
    let mut learner = taught(block, &traces);
    let total = |learner: &mut Learner| learner.model().unwrap().counts().sum::<u32>();
    let before = total(&mut learner);
    assert!(learner.model().unwrap().dfa().accepts(&bad));

    learner.feed_bad(&bad).unwrap();
    assert!(!learner.model().unwrap().dfa().accepts(&bad));
    assert!(total(&mut learner).abs_diff(before) < before / 100);
}

#[test]
fn a_bad_trace_that_is_known_to_be_good_is_a_conflict_also_after_forgetting() {
    let rare = vec![100, 101];
    let block = &mut block(8 << 10);
    let mut learner = taught(block, &[vec![rare.clone()], sample(random(6, 4, 3), 5000)].concat());
    learner.feed_bad(&rare).unwrap();
    assert!(learner.stats().forgotten > 0);
    assert_eq!(learner.model().err(), Some(Error::ConflictingLabels));
}
