//! Traces labelled bad.

use posigram::learner::{Learner, Settings};
use posigram::{Error, Symbol};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;

use crate::machines::{from_rows, random, sample};
use crate::{AMPLE, block, taught};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_model_agrees_with_any_labels(labels in btree_map(vec(0..3u16, 0..8), any::<bool>(), 0..80)) {
        let block = &mut block(AMPLE);
        let mut learner = taught(block, &[]);
        for (trace, &is_good) in &labels {
            if is_good { learner.feed(trace) } else { learner.feed_bad(trace) }.unwrap();
        }
        let dfa = learner.model().unwrap().dfa();
        prop_assert!(labels.iter().all(|(trace, &is_good)| dfa.accepts(trace) == is_good));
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
