//! Teaching sets: Definitions 8 and 9, Lemmas 5 and 6, and algorithm A.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem::discriminant;

use posigram::denis::{Flaw, PairSet, Refusal, Teacher};
use posigram::limits::MAX_SYMBOL;
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, State};

use crate::plain::*;

const EXAMPLE_3: &str = ",1 ,01 0,1 0,01 1, 1,1 1,01 10,1 10,01 11, 11,1 11,01";

fn learn(set: PairSet<'static>) -> Result<Dfa<'static>, Refusal<'static>> {
    set.automaton(block(set.memory_for_automaton()))
}

fn check(set: PairSet<'static>, dfa: Dfa) -> Result<(), Refusal<'static>> {
    set.check(dfa, block(set.memory_to_check(dfa)))
}

fn flaw<T: std::fmt::Debug>(outcome: Result<T, Refusal<'static>>) -> Flaw<'static> {
    let Err(Refusal::Flaw(flaw)) = outcome else { panic!("no flaw in {outcome:?}") };
    flaw
}

#[test]
fn example_3_is_a_teaching_set() {
    let set = stored(&pairs(EXAMPLE_3));
    assert_eq!(listed(set), pairs(EXAMPLE_3));
    check(set, ends_in_one()).unwrap();
    assert_eq!(learn(set).unwrap(), ends_in_one());
}

#[test]
fn example_4_is_the_canonical_teaching_set() {
    let set = teacher(ends_in_one()).teaching_set();
    assert_eq!(Vec::from_iter(set.prefixes().map(spell)), ["", "0", "1", "10", "11"].map(text));
    assert_eq!(Vec::from_iter(set.suffixes().map(spell)), ["", "1"].map(text));
    assert_eq!(listed(set), pairs(",1 0,1 1, 1,1 10,1 11, 11,1"));
}

#[test]
fn a_recovers_a_thousand_automata_from_sets_within_lemma_6() {
    for seed in 0..1000 {
        let (n, k) = (1 + seed % 12, 1 + seed / 12 % 4);
        let dfa = random_minimal(&mut seeded(seed as u64), n, k);
        let set = teacher(dfa).teaching_set();
        assert_eq!(learn(set).unwrap(), dfa, "seed {seed}");
        check(set, dfa).unwrap();
        assert!(is_teaching_set(&listed(set), dfa), "seed {seed}");

        assert!(set.prefixes().count() <= k * n + 1 && set.prefixes().all(|u| u.len() <= n));
        assert!(set.suffixes().count() <= n && set.suffixes().all(|v| v.len() < n));
    }
}

/// Lemma 5 as it is written: the mapping σ_R.
fn sigma(dfa: Dfa, alphabet: usize, states: &[State]) -> BTreeMap<Text, State> {
    if states.len() == 1 {
        return BTreeMap::new();
    }
    let split = |v: &Text| states.iter().partition::<Vec<_>, _>(|&&q| accepts_from(dfa, q, v));
    let separates = |v: &Text| (1..states.len()).contains(&split(v).0.len());
    let first = all_words(alphabet, dfa.states()).find(separates).unwrap();
    let (accepting, rejecting) = split(&first);

    let of_accepting = sigma(dfa, alphabet, &accepting);
    let free = accepting.iter().find(|&q| of_accepting.values().all(|taken| taken != q));
    let mut mapping = sigma(dfa, alphabet, &rejecting);
    mapping.insert(first, *free.unwrap());
    mapping.extend(of_accepting);
    mapping
}

#[test]
fn the_canonical_set_is_that_of_definition_9() {
    for seed in 0..600 {
        let (n, k) = (1 + seed % 10, 1 + seed / 10 % 3);
        let dfa = random_minimal(&mut seeded(seed as u64), n, k);
        let states = Vec::from_iter(0..n as State);
        let sigma = sigma(dfa, k, &states);
        let (mut prefixes, mut suffixes) = (BTreeSet::new(), BTreeSet::new());
        for q in states {
            let u = all_words(k, n).find(|u| walk(dfa, 0, u) == Some(q)).unwrap();
            prefixes.extend(dfa.edges(q).map(|edge| [&u[..], &[edge.symbol]].concat()));
            prefixes.insert(u);
            let own = sigma.iter().find(|&(_, &state)| state == q).map(|(v, _)| v.clone());
            suffixes.extend(own.or_else(|| all_words(k, n).find(|v| accepts_from(dfa, q, v))));
        }
        let expected = product(&prefixes, &suffixes, |word| dfa.accepts(word));
        assert_eq!(listed(teacher(dfa).teaching_set()), expected, "seed {seed}");
    }
}

/// Definition 8 as it is written.
fn is_teaching_set(set: &Pairs, dfa: Dfa) -> bool {
    let (prefixes, suffixes): (BTreeSet<_>, BTreeSet<_>) = set.iter().cloned().unzip();
    let leading_to = |q| prefixes.iter().filter(move |u| walk(dfa, 0, u) == Some(q));
    let differ = |p, q| suffixes.iter().any(|v| accepts_from(dfa, p, v) != accepts_from(dfa, q, v));
    let shown = |q, x| leading_to(q).any(|u| prefixes.contains(&[&u[..], &[x]].concat()));
    *set == product(&prefixes, &suffixes, |word| dfa.accepts(word))
        && prefixes.contains(&text(""))
        && suffixes.contains(&text(""))
        && (0..dfa.states() as State).all(|q| {
            leading_to(q).count() > 0
                && (0..q).all(|p| differ(p, q))
                && dfa.edges(q).all(|edge| shown(q, edge.symbol))
        })
}

/// The canonical set with some prefixes and suffixes more or fewer, and perhaps a wrong pair.
fn disturbed(rng: &mut Pcg32, dfa: Dfa) -> Pairs {
    let (mut prefixes, mut suffixes) = listed(teacher(dfa).teaching_set()).into_iter().unzip();
    let short = Vec::from_iter(all_words(2, 3));
    let any = |rng: &mut Pcg32| short[below(rng, short.len())].clone();
    for side in [&mut prefixes, &mut suffixes] {
        for _ in 0..below(rng, 5) {
            *side = &*side ^ &BTreeSet::from([any(rng)]);
        }
    }
    let set = product(&prefixes, &suffixes, |word| dfa.accepts(word));
    match below(rng, 6) {
        0 => &set ^ &Pairs::from([(any(rng), any(rng))]),
        1 if !set.is_empty() => {
            &set ^ &set.iter().skip(below(rng, set.len())).take(1).cloned().collect()
        }
        _ => set,
    }
}

#[test]
fn a_and_the_check_succeed_on_exactly_the_teaching_sets() {
    let (mut kinds, mut taught) = (HashSet::new(), 0);
    for seed in 0..4000 {
        let rng = &mut seeded(seed);
        let dfa = random_minimal(rng, 1 + seed as usize % 4, 2);
        let plain = disturbed(rng, dfa);
        let (set, teaches) = (stored(&plain), is_teaching_set(&plain, dfa));
        taught += usize::from(teaches);
        match check(set, dfa) {
            Ok(()) => assert!(teaches, "seed {seed}"),
            refused => {
                assert!(!teaches, "seed {seed}");
                kinds.insert(discriminant(&flaw(refused)));
            }
        }
        match learn(set) {
            Ok(model) => {
                assert!(is_teaching_set(&plain, model), "seed {seed}");
                assert_eq!(model.minimize(block(model.memory_to_minimize())), Ok(model));
                assert_eq!(model == dfa, teaches, "seed {seed}");
            }
            refused => {
                assert!(!teaches, "seed {seed}");
                let flaw = flaw(refused);
                assert!(is_true(flaw, &plain), "seed {seed}: {flaw}");
                kinds.insert(discriminant(&flaw));
            }
        }
    }
    assert_eq!(kinds.len(), 8, "every kind of flaw was met");
    assert!(taught > 500);
}

/// Whether what algorithm A says of a set is so.
fn is_true(flaw: Flaw, set: &Pairs) -> bool {
    let row = |u: Text| Vec::from_iter(set.iter().filter(|pair| pair.0 == u).map(|pair| &pair.1));
    match flaw {
        Flaw::Conflict { first, second, letter } => {
            let [u, v] = [first, second].map(|word| row(spell(word)));
            let [ux, vx] = [first, second].map(|word| row([spell(word), vec![letter]].concat()));
            u == v && ux != vx && [u, ux, vx].iter().all(|row| !row.is_empty())
        }
        Flaw::MissingPrefix { prefix } => row(spell(prefix)).is_empty(),
        Flaw::MissingEmptySuffix => set.iter().all(|(_, v)| !v.is_empty()),
        Flaw::MissingPair { prefix, suffix } => !set.contains(&(spell(prefix), spell(suffix))),
        Flaw::RejectedPair { prefix, suffix } => set.contains(&(spell(prefix), spell(suffix))),
        _ => false,
    }
}

#[test]
fn flaws_are_told_in_words() {
    let by_a = |list| flaw(learn(stored(&pairs(list)))).to_string();
    assert_eq!(
        by_a(",1 0,1 1, 1,1 01,"),
        "the prefixes `ε` and `0` pair with the same suffixes, but not after `1`"
    );
    assert_eq!(by_a(""), "no pair has the prefix `ε`");
    assert_eq!(by_a(",1 0,1"), "no pair has the suffix `ε`");
    assert_eq!(by_a(", ,12"), "the automaton has no accepting path for the pair (`ε`, `1 2`)");
    assert_eq!(
        by_a(", 1, 1,1 11, 11,1"),
        "the pair (`ε`, `1`) is missing, though the automaton accepts its word"
    );
    let missing_edge = flaw(check(stored(&pairs(",1 0,1 1, 1,1 11, 11,1")), ends_in_one()));
    assert_eq!(
        missing_edge.describe(|letter| ["no", "yes"][usize::from(letter)]).to_string(),
        "no prefix shows the edge for `no` from the state after `yes`"
    );
}

#[test]
fn the_teacher_takes_any_automaton_that_accepts_a_word() {
    // MAX_SYMBOL*, with a state written twice and a dead one.
    let loose = automaton(&[
        (true, vec![(MAX_SYMBOL, 2)]),
        (false, vec![]),
        (true, vec![(3, 1), (MAX_SYMBOL, 0)]),
    ]);
    let model = learn(teacher(loose).teaching_set()).unwrap();
    assert_eq!(model, automaton(&[(true, [(MAX_SYMBOL, 0)])]));
    assert_eq!(Teacher::new(Dfa::EMPTY, block(1024)).unwrap_err(), Error::EmptyLanguage);
}

#[test]
fn large_automata_are_taught_too() {
    let dfa = random_minimal(&mut seeded(1), 150, 9);
    assert_eq!(learn(teacher(dfa).teaching_set()).unwrap(), dfa);
}

#[test]
fn short_blocks_and_reserved_symbols_are_refused() {
    let (dfa, set) = (ends_in_one(), stored(&pairs(EXAMPLE_3)));
    let needed = Teacher::memory_for(dfa);
    assert_eq!(Teacher::new(dfa, block(needed - 4)).unwrap_err(), Error::BlockTooSmall { needed });
    let needed = set.memory_for_automaton();
    let refusal = set.automaton(block(needed - 4)).unwrap_err();
    assert_eq!(Error::from(refusal), Error::BlockTooSmall { needed });
    let needed = set.memory_to_check(dfa);
    let refusal = set.check(dfa, block(needed - 4)).unwrap_err();
    assert_eq!(Error::from(refusal), Error::BlockTooSmall { needed });

    let list = Vec::from_iter(pairs(EXAMPLE_3));
    for bytes in (0..300).step_by(4) {
        let retry = |error| match error {
            Error::BlockTooSmall { needed } => PairSet::new(&list, block(needed)),
            other => Err(other),
        };
        let set = PairSet::new(&list, block(bytes)).or_else(retry).or_else(retry).unwrap();
        assert_eq!(listed(set), pairs(EXAMPLE_3));
    }
    let reserved = PairSet::new(&[([0], [MAX_SYMBOL + 1])], block(1024));
    assert_eq!(reserved.unwrap_err(), Error::SymbolOutOfRange);
}
