//! The snapshots of earlier releases resume.

use posigram::Symbol;
use posigram::denis::{Learner, Phase, Plan, Settings};

use crate::plain::*;

const WORDS: usize = 200;

/// The words that the snapshots were fed: all of up to three letters that end in 1, in turn.
fn word(n: usize) -> Vec<Symbol> {
    let bits = n * 37 % 14 + 2;
    (0..bits.ilog2() - 1).map(|at| (bits >> at & 1) as Symbol).chain([1]).collect()
}

fn finished(mut learner: Learner, taken: usize) -> Vec<u8> {
    (taken..WORDS).for_each(|n| learner.push(&word(n)).unwrap());
    assert_eq!(learner.model().unwrap(), ends_in_one());
    let mut bytes = Vec::<u8>::new();
    learner
        .save(|part| {
            bytes.extend(part);
            Ok(())
        })
        .unwrap();
    bytes
}

#[test]
fn a_snapshot_of_version_1_ends_as_an_unbroken_run_from_either_phase() {
    let settings = Settings { search: true, ..Settings::new(2, 2) };
    let plan = Plan::for_sample(&settings, WORDS as u64).unwrap();
    let unbroken = finished(Learner::new(&plan, block(2048)).unwrap(), 0);
    for (snapshot, phase, taken) in [
        (&include_bytes!("../data/denis-phase-one-v1.bin")[..], Phase::One, 10),
        (include_bytes!("../data/denis-phase-two-v1.bin"), Phase::Two, 150),
    ] {
        let learner = Learner::restore(block(2048), snapshot).unwrap();
        assert_eq!((learner.progress().phase, learner.progress().drawn), (phase, taken as u64));
        assert_eq!(finished(learner, taken), unbroken);
    }
}
