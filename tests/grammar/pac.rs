//! Learning from random examples and membership queries.

use posigram::grammar::{
    Accuracy, Grammar, Learner, Mode, Oracle, Report, Rule, Settings, Teacher,
};
use posigram::{Error, Result};

use crate::support::targets::{CLASSICS, classic, random_simple_targets};
use crate::support::{ROOMY, Target, Tutor, Word, block, derives, generate, in_mode};

const ROUGH: Accuracy = Accuracy { epsilon: 0.05, delta: 0.05, seed: 1 };

fn from_source(target: &Target, settings: &Settings) -> (Vec<Rule>, Report) {
    let mut block = block(ROOMY);
    let mut learner = target.learner(&mut block).unwrap();
    let grammar = learner.learn_pac(&mut Tutor::new(target), ROUGH, settings).unwrap();
    (grammar.rules().to_vec(), learner.report())
}

fn from_examples(target: &Target, examples: &[Word]) -> (Vec<Rule>, Report) {
    let mut block = block(ROOMY);
    let mut learner = target.unsampled().learner(&mut block).unwrap();
    examples.iter().for_each(|word| learner.add_example(word).unwrap());
    let grammar = learner.learn_from_examples(&mut Tutor::new(target), ROUGH, &Settings::default());
    (grammar.unwrap().rules().to_vec(), learner.report())
}

/// The share of the words of `source` that `judge` rejects.
fn rejected(source: Grammar, judge: Grammar) -> f64 {
    generate(source, 99, 400).iter().filter(|word| !derives(judge, word)).count() as f64 / 400.0
}

#[test]
fn the_simple_classics_come_out_exact() {
    for classic in CLASSICS.iter().filter(|classic| classic.mode == Mode::Simple) {
        let target = classic.target().unsampled();
        let (rules, report) = from_source(&target, &Settings::default());
        assert!(target.is_language_of(&rules), "{}", classic.name);
        assert_eq!(report.epsilon, ROUGH.epsilon);
        let tests = (1..=report.equivalence_queries).map(|i| ROUGH.test_size(i).unwrap());
        assert_eq!(report.draws, tests.sum());
    }
}

#[test]
fn both_sides_keep_within_epsilon() {
    for target in random_simple_targets().filter(|t| t.grammar().nonterminals() <= 4).take(40) {
        let (rules, _) = from_source(&target.unsampled(), &Settings::default());
        let learned = Grammar::from_sorted(&rules).unwrap();
        assert!(rejected(target.grammar(), learned) <= ROUGH.epsilon, "{target:?}");
        assert!(rejected(learned, target.grammar()) <= ROUGH.epsilon, "{target:?}");
    }
}

#[test]
fn a_grammar_that_accepts_every_example_but_too_much_is_caught() {
    /// Is content with any hypothesis that fits the examples.
    struct Lenient<'t>(Tutor<'t>);

    impl Oracle for Lenient<'_> {
        fn is_member(&mut self, word: &[u16]) -> Result<bool> {
            self.0.is_member(word)
        }
    }

    impl Teacher for Lenient<'_> {
        fn counterexample(&mut self, _: Grammar) -> Result<Option<&[u16]>> {
            Ok(None)
        }
    }

    let target = classic("anbn").unsampled();
    let (mut block, examples) = (block(ROOMY), generate(target.grammar(), 1, 100));
    let mut learner = target.learner(&mut block).unwrap();
    examples.iter().for_each(|word| learner.add_example(word).unwrap());
    let lax = learner.learn_exact(&mut Lenient(Tutor::new(&target)), &Settings::default()).unwrap();
    assert!(rejected(target.grammar(), lax) == 0.0 && rejected(lax, target.grammar()) > 0.5);

    assert!(target.is_language_of(&from_examples(&target, &examples).0));
    assert!(target.is_language_of(&from_source(&target, &Settings::default()).0));
}

#[test]
fn a_sample_of_the_size_of_the_formula_is_enough() {
    // More than half the words of the language use all three nonterminals.
    let size = ROUGH.covering_sample_size(3, 0.5).unwrap();
    assert_eq!(size, 9);
    let mut target = classic("anbn");
    target.sample = generate(target.grammar(), 5, size as usize);
    let (rules, _) = from_source(&target, &Settings { grow: false, ..in_mode(Mode::Simple) });
    assert!(target.is_language_of(&rules));
}

#[test]
fn more_examples_reach_a_smaller_epsilon() {
    let target = classic("json");
    let epsilons = [0, 20, 200, 2000].map(|count| {
        let examples = generate(target.grammar(), 1, count);
        let (rules, report) = from_examples(&target, &examples);
        assert!(examples.iter().all(|word| derives(Grammar::from_sorted(&rules).unwrap(), word)));
        report.epsilon
    });
    assert!(epsilons[0] == 1.0 && epsilons.is_sorted_by(|a, b| a > b), "{epsilons:?}");
    assert!(epsilons[3] < 0.005, "{epsilons:?}");
}

#[test]
fn the_epsilon_reached_rests_only_on_examples_that_taught_nothing() {
    let target = Target::parse("S=aB/bC; B=b; C=cD; D=dB", "");
    let common = |count| vec![target.word("ab"); count];

    // One example is used, and the other nine test the result: (1 − ε)⁹ · 10 = δ / 4 / 6.
    let epsilon = from_examples(&target, &common(10)).1.epsilon;
    assert!(((1.0 - epsilon).powi(9) * 10.0 * 24.0 - ROUGH.delta).abs() < 1e-9);

    // About half are held out, so ε is near ln(4/δ) / 500, unless the rare word is among them.
    let epsilons: Vec<_> = (0..12)
        .map(|at| {
            let examples = [common(at), vec![target.word("bcdb")], common(999 - at)].concat();
            let (rules, report) = from_examples(&target, &examples);
            assert!(target.is_language_of(&rules));
            report.epsilon
        })
        .collect();
    let (low, high): (Vec<f64>, _) = epsilons.iter().partition(|&&epsilon| epsilon < 0.01);
    assert!(!low.is_empty() && low.iter().all(|&epsilon| epsilon > 0.008), "{epsilons:?}");
    assert!(!high.is_empty() && high.iter().all(|&epsilon| epsilon > 0.019), "{epsilons:?}");
}

#[test]
fn near_misses_find_what_the_examples_lack() {
    let target = Target::parse("S=(A/x/y; A=(AA/xA/yA/)", "");
    let (rules, _) = from_examples(&target, &[target.word("((x))"), target.word("(y)")]);
    assert!(target.is_language_of(&rules));
}

#[test]
fn the_empty_word_is_in_only_if_an_example_shows_it() {
    for examples in [vec![vec![0, 0]], vec![vec![0, 0], vec![]]] {
        let mut block = block(4096);
        let mut learner = Learner::new(&mut block, 1).unwrap();
        examples.iter().for_each(|word| learner.add_example(word).unwrap());
        let mut even = |word: &[u16]| {
            assert!(!word.is_empty() || examples.len() == 2);
            word.len().is_multiple_of(2)
        };
        let grammar = learner.learn_from_examples(&mut even, ROUGH, &Settings::default()).unwrap();
        let accepted =
            [0, 1, 2, 7, 8].map(|n| grammar.accepts(&vec![0; n], &mut [0; 256]).unwrap());
        assert_eq!(accepted, [examples.len() == 2, false, true, false, true]);
    }
}

#[test]
fn epsilon_and_delta_must_be_shares() {
    let mut block = block(4096);
    let mut learner = Learner::new(&mut block, 1).unwrap();
    for bad in [0.0, 1.0, -0.5, f64::NAN] {
        for accuracy in [Accuracy { epsilon: bad, ..ROUGH }, Accuracy { delta: bad, ..ROUGH }] {
            let outcome =
                learner.learn_from_examples(&mut |_: &[u16]| true, accuracy, &Settings::default());
            assert_eq!(outcome, Err(Error::InvalidSetting));
        }
    }
    assert_eq!(ROUGH.covering_sample_size(0, 0.5), Err(Error::InvalidSetting));
    assert_eq!(ROUGH.covering_sample_size(3, 0.0), Err(Error::InvalidSetting));
}

#[test]
fn one_long_example_is_cut_down_to_what_it_teaches() {
    let target = Target::parse("S=[A; A=kB; B=vC; C=]/,A", "");
    let (rules, report) =
        from_examples(&target, &[target.word(&format!("[{}kv]", "kv,".repeat(200)))]);
    assert!(target.is_language_of(&rules));
    assert!(report.membership_queries < 5_000, "{report:?}");
}

#[test]
fn what_stands_in_one_place_is_tried_in_others() {
    // No example has anything but `n` as the second value of an object.
    let target = classic("json");
    let examples = ["{s:n,s:n}", "[{},[],s]"].map(|text| target.word(text));
    assert!(target.is_language_of(&from_examples(&target, &examples).0));
}

#[test]
fn a_grammar_that_counts_only_as_far_as_the_examples_is_not_taken_for_the_language() {
    let target = classic("union").unsampled();
    let mut block = block(ROOMY);
    let mut learner = target.learner(&mut block).unwrap();
    for example in ["akb", "axmyb", "axmyyd", "axxxmyyyyyyd", "axxkyyb"] {
        learner.add_example(&target.word(example)).unwrap();
    }
    let (mut tutor, settings) = (Tutor::new(&target), Settings::default());
    let grammar = learner.learn_from_examples(&mut tutor, Accuracy::default(), &settings).unwrap();
    assert_eq!(tutor.counterexample(grammar), Ok(None));
}
