//! Definition 8: is this set a positive teaching set for that automaton?

use super::forest::{PREFIXES, SUFFIXES, Word};
use super::{Flaw, PairSet, Refusal};
use crate::memory::{Arena, Cells};
use crate::{Dfa, State};

/// Where a word leads that falls off the automaton. No state has this number.
const NOWHERE: State = State::MAX;

/// The witness of a state that no prefix leads to.
const NONE: u32 = u32::MAX;

impl<'a> PairSet<'a> {
    /// Checks that this is a positive teaching set for the language of `dfa` (Definition 8).
    ///
    /// `dfa` must be trimmed and minimal, as models are; no set passes for any other. `scratch`
    /// needs [`Self::memory_to_check`] bytes. [`Teacher`](super::Teacher) has an example.
    pub fn check(self, dfa: Dfa<'_>, scratch: &mut [u32]) -> Result<(), Refusal<'a>> {
        let mut arena = Arena::new(scratch);
        arena.require(self.memory_to_check(dfa))?;
        self.check_empty_words()?;
        let lesson =
            Lesson::new(self, dfa, arena.take(self.nodes.len())?, arena.take(dfa.states())?);
        lesson.check_pairs()?;
        lesson.check_states()?;
        Ok(lesson.check_edges(arena.take(dfa.edge_count())?)?)
    }

    /// The bytes of scratch that [`Self::check`] needs.
    pub fn memory_to_check(self, dfa: Dfa<'_>) -> usize {
        Arena::bytes_for::<State>(self.nodes.len())
            .saturating_add(Arena::bytes_for::<u32>(dfa.states()))
            .saturating_add(Arena::bytes_for::<u8>(dfa.edge_count()))
    }

    /// Item 2.
    pub(super) fn check_empty_words(self) -> Result<(), Flaw<'a>> {
        let prefix = self.word(PREFIXES);
        if !self.has_prefix(prefix) {
            return Err(Flaw::MissingPrefix { prefix });
        }
        if self.has_suffix(self.word(SUFFIXES)) { Ok(()) } else { Err(Flaw::MissingEmptySuffix) }
    }
}

/// A set, laid over an automaton.
pub(super) struct Lesson<'a, 'w> {
    set: PairSet<'a>,
    dfa: Dfa<'w>,
    /// For each prefix, the state that it leads to.
    states: &'w [State],
    /// For each state, the first prefix of the set that leads to it.
    witnesses: &'w [u32],
}

impl<'a, 'w> Lesson<'a, 'w> {
    /// `states` has an item for each node of the set, and `witnesses` one for each state.
    pub(super) fn new(
        set: PairSet<'a>,
        dfa: Dfa<'w>,
        states: &'w mut [State],
        witnesses: &'w mut [u32],
    ) -> Self {
        witnesses.fill(NONE);
        for u in Word::all(set.nodes).filter(|word| word.is_prefix()) {
            let state = match u.is_empty() {
                true => 0,
                false => dfa.next(states.at(u.parent().id()), u.symbol()).unwrap_or(NOWHERE),
            };
            states.put(u.id(), state);
            if state != NOWHERE && witnesses.at(state) == NONE && set.has_prefix(u) {
                witnesses.put(state, u.number());
            }
        }
        Self { set, dfa, states, witnesses }
    }

    /// Where `prefix` leads.
    pub(super) fn state(&self, prefix: Word<'_>) -> State {
        self.states.at(prefix.id())
    }

    /// Item 1: the pairs are the words of the language that the prefixes and suffixes can make.
    pub(super) fn check_pairs(&self) -> Result<(), Flaw<'a>> {
        let set = self.set;
        for prefix in set.prefixes() {
            let checked =
                |witness: Word<'_>| witness.id() < prefix.id() && set.alike(witness, prefix);
            if self.witness(self.state(prefix)).is_some_and(checked) {
                continue;
            }
            for suffix in set.columns() {
                match (set.holds(prefix, suffix), self.accepts(prefix, suffix)) {
                    (true, false) => return Err(Flaw::RejectedPair { prefix, suffix }),
                    (false, true) if set.has_suffix(suffix) => {
                        return Err(Flaw::MissingPair { prefix, suffix });
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Items 3 and 4: each state has a prefix, and a row of its own.
    fn check_states(&self) -> Result<(), Flaw<'a>> {
        for state in 0..self.dfa.states() as State {
            let second = self.witness(state).ok_or(Flaw::MissingState { state })?;
            let mut earlier = (0..state).filter_map(|state| self.witness(state));
            if let Some(first) = earlier.find(|&first| self.set.alike(first, second)) {
                return Err(Flaw::Unseparated { first, second });
            }
        }
        Ok(())
    }

    /// Item 5: each edge joins two prefixes. `shown` has an item for each edge.
    fn check_edges(&self, shown: &mut [u8]) -> Result<(), Flaw<'a>> {
        shown.fill(0);
        for u in self.set.prefixes().filter(|u| !u.is_empty() && self.set.has_prefix(u.parent())) {
            if let Some(edge) = self.dfa.edge_index(self.state(u.parent()), u.symbol()) {
                shown.put(edge, 1);
            }
        }
        let mut shown = shown.iter();
        for state in 0..self.dfa.states() as State {
            for edge in self.dfa.edges(state) {
                if let (Some(0), Some(prefix)) = (shown.next(), self.witness(state)) {
                    return Err(Flaw::MissingEdge { prefix, letter: edge.symbol });
                }
            }
        }
        Ok(())
    }

    fn witness(&self, state: State) -> Option<Word<'a>> {
        let id = self.witnesses.get(usize::from(state)).filter(|&&id| id != NONE)?;
        Some(self.set.word(*id as usize))
    }

    fn accepts(&self, prefix: Word<'_>, suffix: Word<'_>) -> bool {
        let step = |state, rest: Word<'_>| self.dfa.next(state, rest.symbol());
        let end = suffix.lineage().try_fold(self.state(prefix), step);
        end.is_some_and(|state| self.dfa.is_accepting(state))
    }
}
