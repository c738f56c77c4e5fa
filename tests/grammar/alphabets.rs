//! Large alphabets are cheap.

use posigram::Symbol;
use posigram::grammar::{Accuracy, Grammar, Learner, Report, Rule, Settings};

use crate::support::{ROOMY, Word, block, compare, derives, generate, rule};

/// Learns the language of `rules` from `examples`, which must be exact.
fn learned(rules: &mut [Rule], symbols: u16, examples: impl Fn(Grammar) -> Vec<Word>) -> Report {
    let (target, mut block) = (Grammar::new(rules).unwrap(), block(ROOMY));
    let mut learner = Learner::new(&mut block, symbols.into()).unwrap();
    examples(target).iter().for_each(|word| learner.add_example(word).unwrap());
    let mut oracle = |word: &[Symbol]| derives(target, word);
    let grammar =
        learner.learn_from_examples(&mut oracle, Accuracy::default(), &Settings::default());
    assert_eq!(compare::difference(target, grammar.unwrap()), None);
    learner.report()
}

#[test]
fn twenty_kinds_of_bracket_take_few_queries_for_each_rule() {
    let opening =
        |head, kind: u16| rule(head, 2 * kind, &[kind + 1, head][..1 + usize::from(head > 0)]);
    let openings = (0..=20).flat_map(|head| (0..20).map(move |kind| opening(head, kind)));
    let mut rules = Vec::from_iter(openings.chain((0..20).map(|it| rule(it + 1, 2 * it + 1, &[]))));
    let nested = |kind: u16| {
        let inner = (kind + 7) % 20;
        vec![2 * kind, 2 * inner, 2 * inner + 1, 2 * kind + 1]
    };
    let report = learned(&mut rules, 40, |_| (0..20).map(nested).collect());
    assert!(report.membership_queries < 80 * rules.len() as u64, "{report:?}");
}

#[test]
fn symbols_that_are_alike_cost_no_rounds_and_those_that_only_seem_so_are_told_apart() {
    // Lists of atoms in brackets. The symbol 2 is an atom only in a list.
    let rounds = |atoms: u16| {
        let mut rules = vec![rule(0, 0, &[1]), rule(1, 0, &[1, 1]), rule(1, 1, &[])];
        rules.extend((2..2 + atoms).map(|atom| rule(1, atom, &[1])));
        rules.extend((3..2 + atoms).map(|atom| rule(0, atom, &[])));
        let examples = |target: Grammar| {
            let lists = generate(target, 1, 20).into_iter().filter(|word| word.len() > 1);
            lists.chain((2..2 + atoms).map(|atom| vec![0, atom, 1])).collect()
        };
        learned(&mut rules, 2 + atoms, examples).rounds
    };
    let (few, many) = (rounds(3), rounds(200));
    assert!(many < 2 * few, "{few} and {many}");
}
