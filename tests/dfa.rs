//! Automata against brute force: minimisation, comparison, generation and the monitor.

use std::collections::BTreeSet;

use posigram::dfa::{Builder, Generator};
use posigram::limits::{MAX_STATES, MAX_SYMBOL};
use posigram::memory::words;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, Monitor, State, Symbol};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SYMBOLS: [Symbol; 3] = [0, 7, MAX_SYMBOL];

/// An automaton as plain data: whether each state accepts, and where each of `SYMBOLS` leads.
#[derive(Clone, Debug, PartialEq)]
struct Plain(Vec<(bool, [Option<State>; 3])>);

/// Where a walk is. `None` is after a missing edge.
type Spot = Option<State>;

impl Plain {
    fn dfa(&self) -> Dfa<'static> {
        let block = block(Builder::memory_for(self.0.len(), 3 * self.0.len()));
        let mut builder = Builder::new(block, self.0.len()).unwrap();
        for (accepting, row) in &self.0 {
            builder.state(*accepting).unwrap();
            for letter in [1, 2, 0] {
                row[letter].inspect(|&target| builder.edge(SYMBOLS[letter], target).unwrap());
            }
        }
        builder.finish().unwrap()
    }

    fn accepts_at(&self, spot: Spot) -> bool {
        spot.is_some_and(|state| self.0[usize::from(state)].0)
    }

    fn next(&self, spot: Spot, letter: usize) -> Spot {
        self.0[usize::from(spot?)].1[letter]
    }

    /// Every word of at most `length` symbols, shortest first, with where it leads from `start`.
    fn walks(&self, start: Spot, length: usize) -> Vec<(Vec<Symbol>, Spot)> {
        let mut walks = vec![(vec![], start)];
        for at in 0..(3usize.pow(length as u32) - 1) / 2 {
            let (word, spot) = walks[at].clone();
            walks.extend((0..3).map(|i| ([&word[..], &[SYMBOLS[i]]].concat(), self.next(spot, i))));
        }
        walks
    }

    /// The verdict on each word that is short enough to tell any two states apart.
    fn future(&self, start: Spot) -> Vec<bool> {
        let walks = self.walks(start, self.0.len() - 1);
        walks.into_iter().map(|(_, spot)| self.accepts_at(spot)).collect()
    }

    /// The canonical automaton, straight from its definition: a state for each future.
    fn canonical(&self) -> Self {
        let mut found = vec![(self.future(Some(0)), Some(0))];
        let mut rows = vec![];
        while let Some(&(_, spot)) = found.get(rows.len()) {
            let row = [0, 1, 2].map(|letter| {
                let target = self.next(spot, letter);
                let future = Some(self.future(target)).filter(|future| future.contains(&true))?;
                let known = found.iter().position(|(other, _)| *other == future);
                Some(known.unwrap_or_else(|| {
                    found.push((future, target));
                    found.len() - 1
                }) as State)
            });
            rows.push((self.accepts_at(spot), row));
        }
        Self(rows)
    }
}

fn automata(most: State) -> impl Strategy<Value = Plain> {
    (1..=most, 0.3..0.95).prop_flat_map(|(states, density)| {
        let row = prop::array::uniform3(prop::option::weighted(density, 0..states));
        prop::collection::vec((any::<bool>(), row), usize::from(states)).prop_map(Plain)
    })
}

/// A block of exactly this size, full of rubbish.
fn block(bytes: usize) -> &'static mut [u32] {
    vec![0xA5C3_96E1; words(bytes)].leak()
}

fn minimized(dfa: Dfa) -> Dfa<'static> {
    dfa.minimize(block(dfa.memory_to_minimize())).unwrap()
}

/// A chain on symbol 0 that accepts at its end. Symbol 7 goes back to the start.
fn chain(states: usize) -> Plain {
    let onward = |state| (state + 1 < states).then_some(state as State + 1);
    Plain((0..states).map(|state| (state + 1 == states, [onward(state), Some(0), None])).collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn minimisation_gives_the_canonical_table(plain in automata(7)) {
        prop_assert_eq!(minimized(plain.dfa()), plain.canonical().dfa());
    }

    #[test]
    fn copies_of_states_are_merged(plain in automata(40), seed: u64) {
        let states = plain.0.len();
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut copies = Plain(plain.0.iter().cycle().take(5 * states).copied().collect());
        for target in copies.0.iter_mut().flat_map(|(_, row)| row).flatten() {
            *target += (rng.next_u32() as usize % 5 * states) as State;
        }
        let minimal = minimized(copies.dfa());
        prop_assert_eq!(minimal, minimized(plain.dfa()));
        prop_assert_eq!(minimal.difference(&copies.dfa(), block(1 << 16)), Ok(None));
    }

    #[test]
    fn comparison_finds_the_first_shortest_word(ours in automata(3), theirs in automata(3)) {
        let verdicts = |plain: &Plain| {
            let walks = plain.walks(Some(0), 7).into_iter();
            walks.map(|(word, spot)| (word, plain.accepts_at(spot))).collect::<Vec<_>>()
        };
        let (our, their) = (verdicts(&ours), verdicts(&theirs));
        let first = |wanted: fn(bool, bool) -> bool| {
            our.iter().zip(&their).find(|(a, b)| wanted(a.1, b.1)).map(|(a, _)| &a.0[..])
        };
        let (ours, theirs) = (ours.dfa(), theirs.dfa());
        prop_assert_eq!(ours.difference(&theirs, block(512)), Ok(first(|a, b| a != b)));
        prop_assert_eq!(ours.word_outside(&theirs, block(512)), Ok(first(|a, b| a && !b)));
    }

    #[test]
    fn comparison_asks_for_memory_until_it_has_enough(ours in automata(30), theirs in automata(30)) {
        let (ours, theirs) = (ours.dfa(), theirs.dfa());
        let mut bytes = 0;
        while let Err(Error::BlockTooSmall { needed }) = ours.word_outside(&theirs, block(bytes)) {
            prop_assert!(needed > bytes);
            bytes = needed;
        }
        let roomy = ours.word_outside(&theirs, block(1 << 15));
        prop_assert_eq!(ours.word_outside(&theirs, block(bytes)), roomy);
    }

    #[test]
    fn drawn_words_are_accepted_and_use_every_edge(plain in automata(4)) {
        let (dfa, minimal) = (plain.dfa(), plain.canonical().dfa());
        let generator = Generator::new(dfa, block(Generator::memory_for(dfa)));
        prop_assert_eq!(generator.err(), (minimal == Dfa::EMPTY).then_some(Error::EmptyLanguage));
        let mut rng = Pcg32::seed_from_u64(1);
        let mut used = BTreeSet::new();
        for generator in generator.iter().cycle().take(2000) {
            let word: Vec<_> = generator.word(&mut rng).collect();
            prop_assert!(dfa.accepts(&word));
            word.iter().fold(0, |state, &symbol| {
                used.insert(minimal.edge_index(state, symbol).unwrap());
                minimal.next(state, symbol).unwrap()
            });
        }
        prop_assert!(used.into_iter().eq(0..minimal.edge_count()));
    }

    #[test]
    fn the_monitor_stops_at_the_first_hopeless_symbol(plain in automata(4), indexed: bool) {
        let hopeful = |spot| plain.future(spot).contains(&true);
        let dfa = minimized(plain.dfa());
        let mut index = vec![7; words(Monitor::index_memory(dfa))];
        let mut monitor =
            if indexed { Monitor::indexed(dfa, &mut index).unwrap() } else { Monitor::new(dfa) };
        for (word, end) in plain.walks(Some(0), 3) {
            let (mut spot, mut good) = (Some(0), true);
            for symbol in word {
                let next = plain.next(spot, SYMBOLS.binary_search(&symbol).unwrap());
                good &= hopeful(next);
                spot = if good { next } else { spot };
                prop_assert_eq!(monitor.push(symbol), good);
            }
            prop_assert_eq!(monitor.end(), plain.accepts_at(end));
            let allowed = (0..3).filter(|&letter| hopeful(plain.next(spot, letter)));
            prop_assert!(monitor.allowed().eq(allowed.map(|letter| SYMBOLS[letter])));
            prop_assert_eq!(monitor.may_end(), plain.accepts_at(spot));
        }
    }
}

#[test]
fn the_longest_chain_is_minimised_compared_and_drawn_from() {
    let (long, short) = (chain(MAX_STATES).dfa(), chain(MAX_STATES - 1).dfa());
    assert!(minimized(long) == long);

    let word = long.difference(&short, block(long.memory_to_compare(&short))).unwrap();
    assert!(word == Some(&[0; MAX_STATES - 2]));

    // A walk left to itself would take about 2^65535 steps.
    let generator = Generator::new(long, block(Generator::memory_for(long))).unwrap();
    assert!(long.accepts(&generator.word(&mut Pcg32::seed_from_u64(1)).collect::<Vec<_>>()));
}

#[test]
fn states_with_the_widest_rows_are_told_apart_by_one_edge() {
    // Each row leads on to the next state. Only the symbol 40,000 may be missing.
    let ring = |rows: &[bool]| {
        let memory = Builder::memory_for(rows.len(), rows.len() << 16);
        let mut builder = Builder::new(block(memory), rows.len()).unwrap();
        for (state, &is_whole) in rows.iter().enumerate() {
            builder.state(true).unwrap();
            for symbol in (0..=MAX_SYMBOL).filter(|&symbol| is_whole || symbol != 40_000) {
                builder.edge(symbol, ((state + 1) % rows.len()) as State).unwrap();
            }
        }
        builder.finish().unwrap()
    };
    assert!(minimized(ring(&[true, true, false].repeat(2))) == ring(&[true, true, false]));
    assert!(minimized(ring(&[true; 3])) == ring(&[true]));
}

#[test]
fn every_short_block_is_told_the_size_needed() {
    let dfa = chain(5).dfa();
    let (to_minimize, to_draw) = (dfa.memory_to_minimize(), Generator::memory_for(dfa));
    for bytes in (0..to_minimize).step_by(4) {
        assert_eq!(dfa.minimize(block(bytes)), Err(Error::BlockTooSmall { needed: to_minimize }));
        let refusal = (bytes < to_draw).then_some(Error::BlockTooSmall { needed: to_draw });
        assert_eq!(Generator::new(dfa, block(bytes)).err(), refusal);
    }
}

#[test]
fn a_builder_refuses_bad_calls_and_goes_on() {
    assert_eq!(Builder::new(block(64), 0).err(), Some(Error::StateOutOfRange));
    assert_eq!(Builder::new(block(64), MAX_STATES + 1).err(), Some(Error::TooManyStates));
    assert_eq!(Builder::new(block(4), 1).err(), Some(Error::BlockTooSmall { needed: 8 }));
    assert_eq!(Builder::new(block(64), 1).unwrap().finish(), Err(Error::WrongOrder));

    let mut builder = Builder::new(block(Builder::memory_for(1, 2)), 1).unwrap();
    assert_eq!(builder.edge(0, 0), Err(Error::WrongOrder));
    builder.state(true).unwrap();
    assert_eq!(builder.state(true), Err(Error::StateOutOfRange));
    builder.edge(7, 0).unwrap();
    assert_eq!(builder.edge(7, 0), Err(Error::RepeatedEdge));
    assert_eq!(builder.edge(0, 1), Err(Error::StateOutOfRange));
    assert_eq!(builder.edge(MAX_SYMBOL + 1, 0), Err(Error::SymbolOutOfRange));
    builder.edge(0, 0).unwrap();
    assert_eq!(builder.edge(1, 0), Err(Error::BlockTooSmall { needed: 20 }));
    assert_eq!(builder.finish(), Ok(Plain(vec![(true, [Some(0), Some(0), None])]).dfa()));
}
