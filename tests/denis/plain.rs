//! Words, sets and automata as plain data, with no thought for memory or time.

use std::collections::BTreeSet;

use posigram::denis::{PairSet, Teacher, Word};
use posigram::dfa::Builder;
use posigram::memory::words;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, State, Symbol};

pub type Text = Vec<Symbol>;
pub type Pairs = BTreeSet<(Text, Text)>;

/// A block of exactly this size, full of rubbish.
pub fn block(bytes: usize) -> &'static mut [u32] {
    vec![0xA5C3_96E1; words(bytes)].leak()
}

pub fn seeded(seed: u64) -> Pcg32 {
    Pcg32::seed_from_u64(seed)
}

pub fn below(rng: &mut Pcg32, bound: usize) -> usize {
    rng.next_u32() as usize % bound
}

/// A word of digits.
pub fn text(digits: &str) -> Text {
    digits.bytes().map(|digit| (digit - b'0').into()).collect()
}

pub fn spell(word: Word) -> Text {
    let mut text = vec![Symbol::MAX; word.len()];
    word.copy_to(&mut text);
    assert!(word.symbols().eq(text.iter().copied()));
    text
}

/// Pairs written as `prefix,suffix`, with blanks between them.
pub fn pairs(list: &str) -> Pairs {
    let halves = list.split_whitespace().map(|pair| pair.split_once(',').unwrap());
    halves.map(|(u, v)| (text(u), text(v))).collect()
}

pub fn listed(set: PairSet) -> Pairs {
    set.iter().map(|(u, v)| (spell(u), spell(v))).collect()
}

pub fn stored(pairs: &Pairs) -> PairSet<'static> {
    PairSet::new(&Vec::from_iter(pairs.clone()), block(4096)).unwrap()
}

/// Every word of at most `length` letters, shortest first.
pub fn all_words(alphabet: usize, length: usize) -> impl Iterator<Item = Text> {
    (0..=length as u32).flat_map(move |length| {
        let digit = move |index, place| (index / alphabet.pow(place) % alphabet) as Symbol;
        (0..alphabet.pow(length)).map(move |i| (0..length).rev().map(|p| digit(i, p)).collect())
    })
}

/// For each state, whether it accepts and its edges.
pub fn automaton<E: AsRef<[(Symbol, State)]>>(rows: &[(bool, E)]) -> Dfa<'static> {
    let edges = rows.iter().map(|(_, edges)| edges.as_ref().len()).sum();
    let mut builder =
        Builder::new(block(Builder::memory_for(rows.len(), edges)), rows.len()).unwrap();
    for (accepting, edges) in rows {
        builder.state(*accepting).unwrap();
        edges.as_ref().iter().for_each(|&(letter, target)| builder.edge(letter, target).unwrap());
    }
    builder.finish().unwrap()
}

/// Σ*1, the target of the paper's examples.
pub fn ends_in_one() -> Dfa<'static> {
    automaton(&[(false, [(0, 0), (1, 1)]), (true, [(0, 0), (1, 1)])])
}

/// A trimmed minimal automaton of exactly `states` states.
pub fn random_minimal(rng: &mut Pcg32, states: usize, alphabet: usize) -> Dfa<'static> {
    loop {
        // Most edges of letter 0 form a chain, or few large automata would be connected.
        let (density, accepting) = (4 + below(rng, 7), 1 + below(rng, 10));
        let mut row = |state: usize| {
            let edge = |letter| match below(rng, 10) {
                ..9 if letter == 0 && state + 1 < states => Some((0, state as State + 1)),
                roll => (roll < density).then(|| (letter as Symbol, below(rng, states) as State)),
            };
            let edges = Vec::from_iter((0..alphabet).filter_map(edge));
            (below(rng, 10) < accepting, edges)
        };
        let dfa = automaton(&Vec::from_iter((0..states).map(&mut row)));
        let dfa = dfa.minimize(block(dfa.memory_to_minimize())).unwrap();
        if dfa.states() == states && dfa != Dfa::EMPTY {
            return dfa;
        }
    }
}

pub fn teacher(dfa: Dfa) -> Teacher<'static> {
    Teacher::new(dfa, block(Teacher::memory_for(dfa))).unwrap()
}

pub fn walk(dfa: Dfa, from: State, word: &[Symbol]) -> Option<State> {
    word.iter().try_fold(from, |state, &letter| dfa.next(state, letter))
}

pub fn accepts_from(dfa: Dfa, from: State, word: &[Symbol]) -> bool {
    walk(dfa, from, word).is_some_and(|state| dfa.is_accepting(state))
}

/// The pairs of `prefixes` × `suffixes` whose word passes `test`.
pub fn product(
    prefixes: &BTreeSet<Text>,
    suffixes: &BTreeSet<Text>,
    test: impl Fn(&Text) -> bool,
) -> Pairs {
    let all = prefixes.iter().flat_map(|u| suffixes.iter().map(|v| (u.clone(), v.clone())));
    all.filter(|(u, v)| test(&[&u[..], v].concat())).collect()
}
