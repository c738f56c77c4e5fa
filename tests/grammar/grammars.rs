//! Recognising, generating and tidying, against plain reference code.

use posigram::Error;
use posigram::grammar::{Generator, Grammar, NONE, Recognizer, Rule};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::compare::difference;
use crate::support::targets::{classic, random_simple_targets};
use crate::support::{Target, Word, block, derives, generate, rule};

/// Rules over four nonterminals and two symbols, with no promise of sense.
fn any_rules() -> impl Strategy<Value = Vec<Rule>> {
    let any_rule = (0..4u16, 0..2u16, vec(0..4u16, 0..3));
    vec(any_rule.prop_map(|(head, symbol, tail)| rule(head, symbol, &tail)), 0..12)
}

/// Every word over two symbols, up to six long.
fn short_words() -> impl Iterator<Item = Word> {
    (1..128u16).map(|bits| (0..bits.ilog2()).map(|at| bits >> at & 1).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_recogniser_is_right_in_the_memory_that_it_asks_for(mut rules in any_rules()) {
        let grammar = Grammar::new(&mut rules).unwrap();
        prop_assert!(grammar.rules().is_sorted_by(|a, b| a < b));
        for word in short_words() {
            let mut block = block(Recognizer::memory_for(grammar, word.len()));
            prop_assert_eq!(grammar.accepts(&word, &mut block), Ok(derives(grammar, &word)));
        }
    }

    #[test]
    fn trimming_and_tidying_keep_the_language(mut rules in any_rules()) {
        let grammar = Grammar::new(&mut rules).unwrap();
        let [mut a, mut b, mut c] = [(); 3].map(|()| block(grammar.memory_to_tidy()));
        let (trimmed, tidy) = (grammar.trim(&mut a).unwrap(), grammar.tidy(&mut b).unwrap());
        for word in short_words() {
            prop_assert_eq!([trimmed, tidy].map(|g| derives(g, &word)), [derives(grammar, &word); 2]);
        }
        prop_assert_eq!(tidy.tidy(&mut c).unwrap(), tidy);
    }

    #[test]
    fn generated_words_are_in_the_language(mut rules in any_rules(), seed: u64) {
        let grammar = Grammar::new(&mut rules).unwrap();
        let words = generate(grammar, seed, 10);
        prop_assert_eq!(words.is_empty(), grammar.trim(&mut block(256)).unwrap().rules().is_empty());
        for word in words {
            let mut block = block(Recognizer::memory_for(grammar, word.len()));
            prop_assert_eq!(grammar.accepts(&word, &mut block), Ok(true));
        }
    }
}

#[test]
fn the_generator_uses_every_rule_and_follows_its_seed() {
    for target in [classic("json"), classic("union")] {
        let words = generate(target.grammar(), 1, 500);
        assert_eq!(words, generate(target.grammar(), 1, 500));
        assert_ne!(words, generate(target.grammar(), 2, 500));
        for at in 0..target.rules.len() {
            let fewer = [&target.rules[..at], &target.rules[at + 1..]].concat();
            assert!(words.iter().any(|word| !derives(Grammar::from_sorted(&fewer).unwrap(), word)));
        }
    }
}

#[test]
fn the_generator_reaches_a_rule_that_only_long_words_use() {
    let mut rules: Vec<_> = (0..100).map(|name| Rule::new(name, 0, [name + 1])).collect();
    rules.extend([Rule::new(0, 1, []), Rule::new(100, 1, [])]);
    let words = generate(Grammar::new(&mut rules).unwrap(), 1, 100);
    assert!(words.iter().any(|word| word.len() == 101));
}

#[test]
fn the_generator_refuses_what_it_cannot_draw() {
    let mut block = block(4096);
    let endless = Target::parse("S=aS", "");
    assert_eq!(Generator::new(endless.grammar(), &mut block).err(), Some(Error::EmptyLanguage));
    assert_eq!(generate(endless.grammar().with_empty_word(true), 1, 2), [[]; 2]);

    let doubling = |depth| -> Vec<_> {
        (0..depth)
            .map(|name| Rule::new(name, 0, [name + 1; 2]))
            .chain([Rule::new(depth, 0, [])])
            .collect()
    };
    let mut refusal =
        |depth| Generator::new(Grammar::new(&mut doubling(depth)).unwrap(), &mut block).err();
    assert!(matches!(refusal(12), Some(Error::BlockTooSmall { .. })));
    assert_eq!([refusal(20), refusal(40)], [Some(Error::WordTooLong); 2]);
}

#[test]
fn a_long_list_takes_linear_memory_and_a_flat_one_takes_none() {
    let list = Target::parse("S=x/xR; R=,S", "");
    let word = list.word(&("x,".repeat(50_000) + "x"));
    assert_eq!(list.grammar().accepts(&word, &mut block(64 * word.len())), Ok(true));

    let flat = classic("dyck1");
    let word = flat.word(&("()".repeat(50_000) + "$"));
    assert_eq!(flat.grammar().accepts(&word, &mut block(4)), Ok(true));
}

#[test]
fn a_full_recogniser_says_so_and_goes_on() {
    for rules in ["S=aSB/c; B=b", "S=aSB/c/cB; B=b"] {
        let target = Target::parse(rules, "");
        let mut block = block(1200);
        let mut recognizer = Recognizer::new(target.grammar(), &mut block).unwrap();
        let depth = (0..).take_while(|_| recognizer.push(0) == Ok(true)).count();
        assert!(depth > 10 && !recognizer.allows(2) && recognizer.allows(1));
        assert_eq!(recognizer.push(0), Err(Error::BlockTooSmall { needed: 2400 }));
        assert_eq!(recognizer.push(2), Ok(false));
    }
}

#[test]
fn bad_rules_are_refused() {
    let rule = Rule::new(0, 0, []);
    let check = |rules: &[Rule]| Grammar::from_sorted(rules).err();
    assert_eq!(check(&[Rule { head: NONE, ..rule }]), Some(Error::Malformed));
    assert_eq!(check(&[Rule { second: 0, ..rule }]), Some(Error::Malformed));
    assert_eq!(check(&[Rule { symbol: 65534, ..rule }]), Some(Error::SymbolOutOfRange));
    assert_eq!(check(&[rule, rule]), Some(Error::RulesOutOfOrder));
}

/// The other tests trust this comparison to be exact.
#[test]
fn the_teacher_tells_simple_grammars_apart() {
    let regrouped = Target::parse("S=aX; X=aXB/b; B=b", "");
    assert!(regrouped.is_language_of(&Target::parse("S=aX; X=aY/b; Y=aYB/bB; B=b", "").rules));
    for target in random_simple_targets().take(40) {
        for at in 0..target.rules.len() {
            let (mut changed, mut block) = (target.rules.clone(), block(1024));
            changed[at] = rule(changed[at].head, changed[at].symbol, &[0]);
            let changed = Grammar::new(&mut changed).unwrap().trim(&mut block).unwrap();
            let differs = |word: &Word| derives(target.grammar(), word) != derives(changed, word);
            match difference(target.grammar(), changed) {
                Some(word) => assert!(differs(&word)),
                None => assert!(!generate(changed, 1, 50).iter().any(differs)),
            }
        }
    }
}
