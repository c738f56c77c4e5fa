//! Learning from a teacher that answers equivalence queries.

use posigram::Error;
use posigram::grammar::{Grammar, Mode, Settings};

use crate::support::targets::{CLASSICS, classic, random_regular_targets, random_simple_targets};
use crate::support::{ROOMY, Target, Tutor, block, in_mode};

/// Asserts that `target` is learned in `mode`, and returns the mode that did it.
#[track_caller]
fn assert_learned(target: &Target, mode: Mode) -> Mode {
    let (rules, report) = target.learn(&in_mode(mode), ROOMY).unwrap();
    assert!(target.is_language_of(&rules), "{target:?} became {rules:?}");
    report.mode
}

#[test]
fn the_classics_take_few_queries_and_16_kib() {
    for classic in &CLASSICS {
        let (target, name) = (classic.target(), classic.name);
        let (mut block, mut tutor) = (block(16 * 1024), Tutor::new(&target));
        let mut learner = target.learner(&mut block).unwrap();
        let settings = Settings { grow: classic.mode == Mode::Simple, ..in_mode(classic.mode) };
        let grammar = learner.learn_exact(&mut tutor, &settings).unwrap();
        assert!(target.is_language_of(grammar.rules()), "{name}");
        assert!(grammar.is_simple() || classic.mode == Mode::General, "{name}");
        assert!(tutor.queries <= classic.full_table_queries, "{name}: {}", tutor.queries);
        assert_eq!(tutor.queries, learner.report().membership_queries);
    }
}

#[test]
fn the_classics_need_neither_a_sample_nor_a_mode() {
    for classic in CLASSICS.iter().filter(|classic| classic.name != "union") {
        assert_learned(&classic.target().unsampled(), Mode::Auto);
    }
}

#[test]
fn general_mode_gets_its_turn_at_a_language_that_is_not_deterministic() {
    assert_eq!(assert_learned(&classic("union").unsampled(), Mode::Auto), Mode::General);
}

#[test]
fn random_simple_grammars_are_learned_from_a_complete_sample() {
    let settings = Settings { grow: false, ..in_mode(Mode::Simple) };
    for target in random_simple_targets() {
        let (rules, _) = target.learn(&settings, ROOMY).unwrap();
        assert!(Grammar::from_sorted(&rules).unwrap().is_simple());
        assert!(target.is_language_of(&rules), "{target:?}");
    }
}

#[test]
fn regular_languages_are_learned_in_terminated_and_in_general_mode() {
    for target in random_regular_targets() {
        assert_learned(&target, Mode::Terminated);
        assert_learned(&target, Mode::General);
    }
}

#[test]
fn no_word_is_asked_twice_while_memory_allows() {
    for classic in &CLASSICS {
        let target = classic.target();
        let (mut block, mut tutor) = (block(ROOMY), Tutor::new(&target));
        target.learner(&mut block).unwrap().learn_exact(&mut tutor, &Settings::default()).unwrap();
        assert_eq!(tutor.queries, tutor.asked.len() as u64, "{}", classic.name);
    }
}

#[test]
fn the_output_is_as_small_as_the_target() {
    for name in ["anbn", "dyck1", "dyck2", "polish", "palindrome", "sexp", "json", "tlv", "regular"]
    {
        let (rules, _) = classic(name).learn(&in_mode(Mode::Simple), ROOMY).unwrap();
        assert!(rules.len() <= classic(name).rules.len(), "{name}: {rules:?}");
    }
}

#[test]
fn infix_expressions_need_the_end_mark() {
    let target = Target::parse("S=x/xR/(A/(AR; R=+S/*S; A=xB/(AB; B=)/+A/*A", "");
    assert_eq!(target.learn(&in_mode(Mode::Simple), ROOMY), Err(Error::NotSimple));
    assert_learned(&target, Mode::Terminated);
    assert_eq!(assert_learned(&target, Mode::Auto), Mode::Terminated);
}

#[test]
fn general_mode_keeps_a_context_whose_ends_are_a_member() {
    let target = Target::parse("S=a/aB; B=b/bB", "ab");
    let (rules, _) =
        target.learn(&Settings { grow: false, ..in_mode(Mode::General) }, ROOMY).unwrap();
    assert!(target.is_language_of(&rules));
}

/// Targets on which the algorithm fails as the paper prints it.
mod beyond_the_paper {
    use super::*;

    /// Learns with just the sample, within rounds that a loop would use up.
    #[track_caller]
    fn ends(target: Target, mode: Mode) {
        let mut settings = Settings { grow: false, ..in_mode(mode) };
        settings.budget.rounds = 50;
        assert!(target.is_language_of(&target.learn(&settings, 16 * 1024).unwrap().0));
    }

    #[test]
    fn a_simple_grammar_without_unique_paths() {
        ends(Target::parse("S=aAS/b; A=b", "abb"), Mode::Simple);
        ends(Target::parse("S=a/bAS; A=aSS", "baaaa"), Mode::Simple);
    }

    #[test]
    fn a_context_whose_rule_would_need_three_nonterminals() {
        ends(Target::parse("S=aAA/bAA; A=aSS/b", "abb"), Mode::Simple);
        ends(Target::parse("S=aAA; A=aSS/b", "abb"), Mode::Simple);
    }

    #[test]
    fn two_rules_that_only_the_empty_rest_refutes() {
        ends(Target::parse("S=a/b", "a"), Mode::Simple);
    }

    #[test]
    fn contexts_that_differ_just_outside_the_test_words() {
        ends(Target::parse("S=aA; A=aS/bB; B=b", "abb"), Mode::Simple);
    }

    #[test]
    fn rules_that_each_derive_only_part_of_a_row() {
        ends(classic("union"), Mode::General);
        ends(classic("anbn-nd"), Mode::General);
    }
}
