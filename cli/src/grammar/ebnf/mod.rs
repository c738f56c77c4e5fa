//! Grammars for people and for parser generators: EBNF with loops, options and classes.
//!
//! The learner's normal form repeats a rule's alternatives wherever the rule could start, and glues
//! nonterminals together so that no tail has more than two. [`flat`] undoes both. Then tail
//! recursion becomes loops, and rules that are used once or are tiny are folded in. Each step keeps
//! the language, and none makes a rule left-recursive.

mod expression;
mod flat;
mod print;

use anyhow::{Result, ensure};
use posigram::Error;
use posigram::grammar::Grammar;

use self::expression::Expression;
use self::flat::{Flat, ROOT};
pub use self::print::{Dialect, comment};
use super::model::Model;

/// A grammar of more nonterminals than this gets only loops and classes, as the rest would be slow.
const MOST_RULES: usize = 1000;

/// No rule is folded in if that makes another larger than this.
const LARGEST: usize = 1000;

/// The text of a grammar.
pub fn write(model: &Model, dialect: Dialect) -> Result<String> {
    let grammar = model.grammar()?;
    ensure!(!grammar.rules().is_empty() || grammar.has_empty_word(), Error::EmptyLanguage);
    Ok(print::grammar(&simplify(grammar), model, &dialect))
}

/// The body of each rule, in the order of their first use. The start is the first.
fn simplify(grammar: Grammar) -> Vec<Expression> {
    let (mut flat, is_small) = (Flat::new(grammar), grammar.nonterminals() <= MOST_RULES);
    if is_small {
        flat.simplify();
    }
    let bodies = flat.expressions().enumerate().map(|(name, body)| body.with_loop_for(name));
    let mut rules = in_order_of_use(bodies.collect());
    while is_small && let Some(fewer) = with_one_folded_in(&rules) {
        rules = in_order_of_use(fewer);
    }
    rules
}

/// The rules with one more of them folded in, if one is used once or is no larger than its name.
fn with_one_folded_in(rules: &[Expression]) -> Option<Vec<Expression>> {
    let mut users = vec![Vec::new(); rules.len()];
    for (user, body) in rules.iter().enumerate() {
        body.for_each_name(&mut |name| users[name].push(user));
    }
    (ROOT + 1..rules.len()).rev().find_map(|name| {
        let (body, mut users) = (&rules[name], users[name].clone());
        if users.contains(&name) || users.len() > 1 && !body.is_tiny() {
            return None;
        }
        let mut rules = rules.to_vec();
        users.dedup();
        for user in users {
            let replace = |it| if it == name { body.clone() } else { Expression::Name(it) };
            rules[user] = rules[user].substitute(&replace).with_loop_for(user);
            if rules[user].size() > LARGEST {
                return None;
            }
        }
        Some(rules)
    })
}

/// Drops the rules that the start does not reach, and numbers the others breadth-first.
fn in_order_of_use(rules: Vec<Expression>) -> Vec<Expression> {
    let (mut order, mut number) = (vec![ROOT], vec![None; rules.len()]);
    number[ROOT] = Some(ROOT);
    for at in 0.. {
        let Some(&user) = order.get(at) else { break };
        rules[user].for_each_name(&mut |name| {
            number[name].get_or_insert_with(|| {
                order.push(name);
                order.len() - 1
            });
        });
    }
    let rename = |name: usize| Expression::Name(number[name].unwrap_or(name));
    order.into_iter().map(|name| rules[name].substitute(&rename)).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use posigram::Symbol;
    use posigram::grammar::{NONE, Rule};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    type Words = BTreeSet<Vec<Symbol>>;

    const LONGEST: usize = 6;

    fn joined(left: &Words, right: &Words) -> Words {
        let pairs = left.iter().flat_map(|u| right.iter().map(move |v| [&u[..], v]));
        pairs.filter(|[u, v]| u.len() + v.len() <= LONGEST).map(|pair| pair.concat()).collect()
    }

    /// The short words of an expression, given those of the rules.
    fn words(expression: &Expression, rules: &[Words]) -> Words {
        let empty = Words::from([vec![]]);
        match expression {
            Expression::Class(symbols) => symbols.iter().map(|&symbol| vec![symbol]).collect(),
            Expression::Name(name) => rules[*name].clone(),
            Expression::Choice(parts) => parts.iter().flat_map(|it| words(it, rules)).collect(),
            Expression::Sequence(parts) => {
                parts.iter().fold(empty, |start, part| joined(&start, &words(part, rules)))
            }
            Expression::Loop(body) => {
                let once = &words(body, rules) | &empty;
                (0..LONGEST).fold(empty, |start, _| joined(&start, &once))
            }
        }
    }

    /// The short words of the first of `rules`, as their least fixed point.
    fn language(rules: &[Expression]) -> Words {
        let mut known = vec![Words::new(); rules.len()];
        loop {
            let next = Vec::from_iter(rules.iter().map(|body| words(body, &known)));
            if next == known {
                return next[ROOT].clone();
            }
            known = next;
        }
    }

    /// Up to two nonterminals, of which there are five.
    fn tail() -> impl Strategy<Value = Vec<u16>> {
        prop::collection::vec(0..5u16, 0..=2)
    }

    /// Random rules. Like a learner's, some are another nonterminal's with something added.
    fn rules() -> impl Strategy<Value = Vec<Rule>> {
        let plain = prop::collection::vec((0..5u16, 0..2u16, tail()), 3..12);
        let copies = prop::collection::vec((0..5u16, 0..5u16, tail()), 0..3);
        (plain, copies).prop_map(|(mut rules, copies)| {
            for (head, source, more) in copies {
                for (_, symbol, tail) in rules.clone().into_iter().filter(|it| it.0 == source) {
                    rules.push((head, symbol, [&tail[..], &more].concat()));
                }
            }
            let at = |tail: &[u16], at| tail.get(at).copied().unwrap_or(NONE);
            let rule = |(head, symbol, tail): (_, _, Vec<_>)| Rule {
                head,
                symbol,
                first: at(&tail, 0),
                second: at(&tail, 1),
            };
            rules.into_iter().map(rule).collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_language_stays_the_same(mut rules in rules(), empty_word: bool) {
            let mut block = [0; 4096];
            let grammar = Grammar::new(&mut rules)?.with_empty_word(empty_word).trim(&mut block)?;
            let all = (1..2u16 << LONGEST)
                .map(|bits| Vec::from_iter((0..bits.ilog2()).map(|at| bits >> at & 1)));
            let expected = all.filter(|word| grammar.accepts(word, &mut [0; 8192]).unwrap());
            prop_assert_eq!(language(&simplify(grammar)), Words::from_iter(expected));
        }
    }
}
