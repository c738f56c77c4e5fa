//! Learning under a partition of the rules.

use std::collections::HashSet;
use std::hash::Hash;

use posigram::grammar::{Grammar, Mode, NONE, Rule, Settings};
use posigram::{Error, Result};

use crate::support::targets::{classic, random_regular_targets};
use crate::support::{ROOMY, Target, in_mode};

fn respects<K: Eq + Hash>(rules: &[Rule], block: fn(Rule) -> K) -> bool {
    rules.iter().map(|&rule| block(rule)).collect::<HashSet<_>>().len() == rules.len()
}

/// Learns `target` with at most one rule from each `block`, and checks the result.
fn learn<K: Eq + Hash>(target: &Target, mode: Mode, block: fn(Rule) -> K) -> Result<Vec<Rule>> {
    let partition = |a, b| Ok(block(a) == block(b));
    let (rules, _) =
        target.learn(&Settings { partition: Some(&partition), ..in_mode(mode) }, ROOMY)?;
    assert!(target.is_language_of(&rules) && respects(&rules, block), "{rules:?}");
    Ok(rules)
}

fn by_head_symbol_and_length(rule: Rule) -> (u16, u16, usize) {
    (rule.head, rule.symbol, rule.tail().count())
}

fn by_head_symbol_and_first(rule: Rule) -> (u16, u16, u16) {
    (rule.head, rule.symbol, rule.first)
}

#[test]
fn a_language_with_no_deterministic_grammar() {
    for mode in [Mode::General, Mode::Auto] {
        let rules = learn(&classic("union"), mode, by_head_symbol_and_first).unwrap();
        assert!(!Grammar::from_sorted(&rules).unwrap().is_simple());
    }
}

#[test]
fn regular_languages_with_one_rule_of_each_length() {
    for target in random_regular_targets() {
        learn(&target, Mode::General, by_head_symbol_and_length).unwrap();
    }
}

#[test]
fn the_partition_changes_the_result() {
    // All rules with two nonterminals share one block.
    let block = |rule: Rule| (rule.second == NONE).then(|| by_head_symbol_and_length(rule));
    let target = classic("unmarked");
    let (free, _) = target.learn(&in_mode(Mode::General), ROOMY).unwrap();
    assert!(!respects(&free, block));
    learn(&target, Mode::General, block).unwrap();
}

#[test]
fn blocks_may_span_nonterminals() {
    let very_simple = Target::parse("S=aAB/c; A=dA/e; B=f/gSB", "adegcf");
    learn(&very_simple, Mode::Auto, |rule| rule.symbol).unwrap();

    let target = classic("anbn-nd");
    let block = |rule: Rule| (rule.symbol, rule.tail().count());
    assert!(!respects(&target.learn(&in_mode(Mode::General), ROOMY).unwrap().0, block));
    learn(&target, Mode::General, block).unwrap();
}

#[test]
fn a_language_with_no_such_grammar_is_refused() {
    let refused = Err(Error::NoGrammarInPartition);
    for mode in [Mode::General, Mode::Auto] {
        assert_eq!(learn(&classic("anbn"), mode, |rule| rule.symbol), refused);
        assert_eq!(learn(&classic("unmarked"), mode, |rule| (rule.head, rule.symbol)), refused);
    }
}

#[test]
fn terminated_mode_takes_no_partition() {
    assert_eq!(learn(&classic("anbn"), Mode::Terminated, |rule| rule), Err(Error::InvalidSetting));
}
