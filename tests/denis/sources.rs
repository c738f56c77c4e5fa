//! The stand-ins for the paper's distributions.

use std::collections::BTreeMap;

use posigram::denis::sources::{blind, simple};
use posigram::{Error, Symbol};

use crate::plain::*;

/// How often each word came in `draws` draws.
fn tally(draws: usize, mut draw: impl FnMut(&mut [Symbol]) -> usize) -> BTreeMap<Text, usize> {
    let (mut counts, mut word) = (BTreeMap::new(), [0; 99]);
    for _ in 0..draws {
        let length = draw(&mut word);
        *counts.entry(word[..length].to_vec()).or_default() += 1;
    }
    counts
}

#[test]
fn both_sources_give_every_short_word_of_the_language_and_no_other_word() {
    for seed in 0..8 {
        let rng = &mut seeded(seed);
        let dfa = random_minimal(rng, 1 + seed as usize % 4, 2);
        let teacher = teacher(dfa);
        let knowing = tally(60_000, |word| simple(&teacher, rng, word));
        let unknowing = tally(3000, |word| blind(2, |w| dfa.accepts(w), rng, word).unwrap());
        for counts in [knowing, unknowing] {
            assert!(counts.keys().all(|word| dfa.accepts(word)));
            assert!(all_words(2, 4).all(|word| counts.contains_key(&word) == dfa.accepts(&word)));
        }
    }
}

#[test]
fn the_words_of_the_teaching_set_are_frequent_however_long() {
    let (n, k, rng) = (12, 2, &mut seeded(3));
    let teacher = teacher(random_minimal(rng, n, k));
    let counts = tally(40 * (4 * k * n * n), |word| simple(&teacher, rng, word));
    for (u, v) in listed(teacher.teaching_set()) {
        assert!(counts[&[u, v].concat()] >= 20, "at least 40 are expected");
    }
}

#[test]
fn the_blind_source_favours_words_that_repeat() {
    let rng = &mut seeded(1);
    let counts = tally(100_000, |word| blind(4, |_| true, rng, word).unwrap());
    assert!(counts[&text("0101")] > 2 * counts[&text("0132")]);
}

#[test]
fn a_short_buffer_gets_the_start_of_the_same_word() {
    let teacher = teacher(random_minimal(&mut seeded(1), 6, 3));
    for seed in 0..100 {
        let (mut whole, mut start) = ([0; 64], [0; 2]);
        let length = simple(&teacher, &mut seeded(seed), &mut whole);
        assert_eq!(simple(&teacher, &mut seeded(seed), &mut start), length);
        assert_eq!(whole[..2], start);
    }
}

#[test]
fn the_blind_source_gives_up_on_a_language_with_no_simple_word() {
    assert_eq!(blind(2, |_| false, &mut seeded(1), &mut []), Err(Error::BudgetSpent));
    assert_eq!(blind(0, |_| true, &mut seeded(1), &mut []), Err(Error::InvalidSetting));
}
