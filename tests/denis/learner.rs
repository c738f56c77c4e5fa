//! Algorithm T, against the same algorithm with exact counts and unbounded memory.

use std::collections::{BTreeMap, BTreeSet};

use posigram::denis::{Learner, Phase, Plan, Settings, sources};
use posigram::{Dfa, Error, Symbol};

use crate::plain::*;

fn plan(n: usize, k: usize, a: f64, phase_one: usize, phase_two: usize) -> Plan {
    let (phase_one, phase_two) = (Some(phase_one as u64), Some(phase_two as u64));
    Plan::new(&Settings { threshold: Some(a), phase_one, phase_two, ..Settings::new(n, k) })
        .unwrap()
}

/// T as it is written, with U and V the words that at least `share` of phase one has.
fn plain_t(n: usize, share: f64, first: &[Text], second: &[Text]) -> Pairs {
    let (mut prefixes, mut suffixes) = (BTreeMap::new(), BTreeMap::new());
    for word in first.iter().filter(|word| word.len() < 2 * n) {
        for length in 0..=word.len().min(n) {
            *prefixes.entry(word[..length].to_vec()).or_insert(0.) += 1.;
            if length < n {
                *suffixes.entry(word[word.len() - length..].to_vec()).or_insert(0.) += 1.;
            }
        }
    }
    let [prefixes, suffixes] = [prefixes, suffixes].map(|mut counts| {
        counts.retain(|_, count| *count + 1e-9 >= share * first.len() as f64);
        counts.into_keys().collect()
    });
    let drawn = BTreeSet::from_iter(second);
    product(&prefixes, &suffixes, |word| drawn.contains(word))
}

/// Words of up to `longest` letters. One in `rare` is any word at all; the others come from a few.
fn stream(seed: u64, count: usize, k: usize, longest: usize, rare: usize) -> Vec<Text> {
    let rng = &mut seeded(seed);
    let any =
        |rng: &mut _| Vec::from_iter((0..below(rng, longest + 1)).map(|_| below(rng, k) as Symbol));
    let few = Vec::from_iter((0..30).map(|_| any(rng)));
    let word = |_| match (below(rng, rare), 1 + below(rng, few.len())) {
        (0, _) => any(rng),
        (_, among) => few[below(rng, among)].clone(),
    };
    (0..count).map(word).collect()
}

/// Feeds `words` to a learner in a block of `bytes`.
fn fed(plan: &Plan, bytes: usize, words: &[Text]) -> Result<Learner<'static>, Error> {
    let mut learner = Learner::new(plan, block(bytes))?;
    words.iter().try_for_each(|word| learner.push(word))?;
    Ok(learner)
}

#[test]
fn with_room_to_count_exactly_t_is_the_papers() {
    for seed in 0..200 {
        let (n, k, a) = (1 + seed % 5, 1 + seed / 5 % 4, [0.03, 0.1, 0.3][seed % 3]);
        let words = stream(seed as u64, 600, k, 2 * n + 1, 2);
        let plan = plan(n, k, a, 300, 300);
        let learner = fed(&plan, 64 << 10, &words).unwrap();
        assert_eq!(learner.progress().count_error, 0);
        let expected = plain_t(n, 2. * a / 3., &words[..300], &words[300..]);
        assert_eq!(listed(learner.pairs().unwrap()), expected, "seed {seed}");
    }
}

#[test]
fn in_every_block_t_keeps_its_bound_or_names_a_block_that_does() {
    let (mut inexact, mut refused) = (0, 0);
    for (seed, rare) in [1, 2, 8, 50].into_iter().enumerate() {
        let (n, k, a) = (4, 9, 0.1);
        let words = stream(seed as u64, 1000, k, 2 * n - 1, rare);
        let plan = plan(n, k, a, 600, 400);
        // No frequent word is lost, and none gets in that is more than a/6 short of frequent.
        let [least, most] =
            [2. * a / 3., a / 2.].map(|share| plain_t(n, share, &words[..600], &words[600..]));
        for bytes in (0..plan.memory()).step_by(52) {
            let learner = fed(&plan, bytes, &words).unwrap_or_else(|error| {
                let Error::BlockTooSmall { needed } = error else { panic!("{error}") };
                assert!(bytes < needed && needed <= plan.memory());
                refused += 1;
                fed(&plan, needed, &words).unwrap()
            });
            let (found, error) = (listed(learner.pairs().unwrap()), learner.progress().count_error);
            assert!(least.is_subset(&found) && found.is_subset(&most), "{bytes} bytes");
            assert!(error <= 10, "a/6 of 600");
            inexact += usize::from(error > 0);
        }
    }
    assert!(inexact > 100 && refused > 100);
}

#[test]
fn the_planned_memory_is_enough_for_the_worst_streams() {
    // Words that share nothing tax the counters; words just frequent enough tax the table.
    for (n, a, distinct) in
        [(5, 0.1, 6000), (5, 0.1, 15), (5, 0.1, 19), (1, 0.01, 6000), (9, 0.01, 150)]
    {
        let words = Vec::from_iter((0..6001).map(|i| vec![i % distinct; 2 * n - 1]));
        let plan = plan(n, 6000, a, 6000, 1);
        let mut learner = fed(&plan, plan.memory(), &words).unwrap();
        let refusal = learner.model().err().map(Error::from);
        assert!(!matches!(refusal, Some(Error::BlockTooSmall { .. })));
        assert!(fed(&plan, plan.memory() / 5, &words).is_err(), "the plan is not far too high");
    }
}

pub fn own_languages() -> [Dfa<'static>; 3] {
    // A count of 0s, which 1 lowers, between none and three.
    let bounded = automaton(&[
        (true, vec![(0, 1)]),
        (false, vec![(0, 2), (1, 0)]),
        (false, vec![(0, 3), (1, 1)]),
        (false, vec![(1, 2)]),
    ]);
    // connect (send ack | ping)* close
    let session = automaton(&[
        (false, vec![(0, 1)]),
        (false, vec![(1, 2), (3, 1), (4, 3)]),
        (false, vec![(2, 1)]),
        (true, vec![]),
    ]);
    [ends_in_one(), bounded, session]
}

#[test]
fn t_then_a_is_exact_on_simple_examples() {
    for (target, seed) in own_languages().into_iter().flat_map(|dfa| (0..5).map(move |s| (dfa, s)))
    {
        let (teacher, rng) = (teacher(target), &mut seeded(seed));
        let plan = plan(target.states(), 5, 0.02, 3000, 20_000);
        let mut learner = Learner::new(&plan, block(8192)).unwrap();
        learner.run(|word| Ok(sources::simple(&teacher, rng, word))).unwrap();
        assert_eq!(learner.model().unwrap(), target, "seed {seed}");
    }
}

#[test]
fn t_then_a_is_exact_on_a_simple_language_from_the_blind_source() {
    let (target, rng) = (ends_in_one(), &mut seeded(1));
    let mut learner = Learner::new(&plan(2, 2, 0.01, 2000, 2000), block(2048)).unwrap();
    let mut whole = [0; 64];
    for _ in 0..4000 {
        let length = sources::blind(2, |word| target.accepts(word), rng, &mut whole).unwrap();
        learner.push(&whole[..length]).unwrap();
    }
    assert_eq!(learner.model().unwrap(), target);
}

#[test]
fn progress_counts_every_draw_through_both_phases() {
    let mut learner = Learner::new(&plan(2, 2, 0.1, 2, 2), block(2048)).unwrap();
    let mut seen = vec![];
    for word in ["1", "0001", "0001", "1", "1"] {
        learner.push(&text(word)).unwrap();
        let now = learner.progress();
        seen.push((now.phase, now.remaining, now.drawn, now.skipped, learner.pairs().is_ok()));
    }
    let expected = [
        (Phase::One, 3, 1, 0, false),
        (Phase::Two, 2, 2, 1, false),
        (Phase::Two, 1, 3, 2, true),
        (Phase::Done, 0, 4, 2, true),
        (Phase::Done, 0, 5, 2, true),
    ];
    assert_eq!(seen, expected);
}

#[test]
fn symbol_by_symbol_is_the_same_as_word_by_word_and_errors_change_nothing() {
    let (words, plan) = (stream(1, 400, 3, 9, 2), plan(3, 3, 0.05, 200, 200));
    let whole = fed(&plan, 4096, &words).unwrap();
    let mut learner = Learner::new(&plan, block(4096)).unwrap();
    for word in &words {
        word.iter().for_each(|&symbol| learner.push_symbol(symbol).unwrap());
        assert_eq!(learner.push_symbol(3), Err(Error::SymbolOutOfRange));
        assert_eq!(learner.push(&[0, 3]), Err(Error::SymbolOutOfRange));
        let _ = learner.model();
        learner.end_word().unwrap();
    }
    assert_eq!(learner.progress(), whole.progress());
    assert_eq!(listed(learner.pairs().unwrap()), listed(whole.pairs().unwrap()));
}

#[test]
fn a_word_that_finds_no_counter_is_refused_and_others_still_count() {
    let plan = plan(3, 9, 0.1, 10, 1);
    let mut learner = Learner::new(&plan, block(700)).unwrap();
    learner.push(&text("123")).unwrap();
    assert_eq!(learner.push(&text("456")), Err(Error::BlockTooSmall { needed: plan.memory() }));
    learner.push(&text("123")).unwrap();
    assert_eq!(learner.progress().drawn, 2);
}

#[test]
fn a_run_goes_on_where_its_oracle_failed() {
    let mut learner = Learner::new(&plan(1, 1, 0.5, 3, 3), block(1024)).unwrap();
    let mut calls = 0;
    let mut oracle = |word: &mut [Symbol]| {
        word.fill(0);
        calls += 1;
        if calls == 3 { Err(Error::TeacherFailed) } else { Ok(calls % 2) }
    };
    assert_eq!(learner.run(&mut oracle), Err(Error::TeacherFailed));
    assert_eq!(Error::from(learner.model().unwrap_err()), Error::WrongOrder);
    learner.run(&mut oracle).unwrap();
    assert_eq!(learner.model().unwrap(), automaton(&[(true, [(0, 0)])]));

    learner.push_symbol(0).unwrap();
    assert_eq!(learner.run(&mut oracle), Err(Error::WrongOrder));
    assert_eq!(calls, 7);
}

#[test]
fn a_model_of_more_than_n_states_is_refused() {
    // 0 + 1 0*: three states, all of which show in words that are short enough for n = 2.
    let language = ["0", "1", "10", "100", "1000", "10000"].map(text);
    let words = [language.clone(), language].concat();
    let states = |n| {
        let mut learner = fed(&plan(n, 2, 0.1, 6, 6), 2048, &words).unwrap();
        learner.model().map(|dfa| dfa.states()).map_err(Error::from)
    };
    assert_eq!(states(3), Ok(3));
    assert_eq!(states(2), Err(Error::TooManyStates));
}

#[test]
fn nothing_is_frequent_when_nearly_every_word_is_skipped() {
    let words = ["0000", "0000", "0000", "", ""].map(text);
    let learner = fed(&plan(1, 1, 0.6, 4, 1), 1024, &words).unwrap();
    assert_eq!(listed(learner.pairs().unwrap()), plain_t(1, 0.4, &words[..4], &words[4..]));
    assert_eq!(learner.pairs().unwrap().iter().count(), 0);
}
