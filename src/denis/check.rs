//! Definition 8: is this set a positive teaching set for that automaton?

use super::flaw::{Flaw, Refusal};
use super::forest::{PREFIXES, SUFFIXES, Word};
use super::pairs::PairSet;
use crate::memory::{Arena, Cells};
use crate::{Dfa, State};

/// Where a word leads that falls off the automaton. No state has this number.
const NOWHERE: State = State::MAX;

/// No node and no state, such as the witness of a state that no prefix leads to.
pub(super) const NONE: u32 = u32::MAX;

impl<'a> PairSet<'a> {
    /// Checks that this is a positive teaching set for the language of `dfa` (Definition 8).
    ///
    /// `dfa` must be trimmed and minimal, as models are; no set passes for any other. `scratch`
    /// needs [`Self::memory_to_check`] bytes. [`Teacher`](super::Teacher) has an example.
    pub fn check(self, dfa: Dfa<'_>, scratch: &mut [u32]) -> Result<(), Refusal<'a>> {
        let mut arena = Arena::new(scratch);
        arena.require(self.memory_to_check(dfa))?;
        self.check_empty_words()?;
        let (states, witnesses) = (arena.take(self.nodes.len())?, arena.take(dfa.states())?);
        witnesses.fill(NONE);
        let mut lesson = Lesson { set: self, dfa, states, witnesses };
        Word::all(self.nodes).for_each(|word| lesson.lay(word));
        for prefix in self.prefixes().filter(|&prefix| !lesson.repeats(prefix)) {
            self.columns().try_for_each(|suffix| lesson.check_pair(prefix, suffix))?;
        }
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
    #[inline(never)]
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
    pub(super) set: PairSet<'a>,
    pub(super) dfa: Dfa<'w>,
    /// For each node that is a prefix, the state that it leads to.
    pub(super) states: &'w mut [State],
    /// For each state, the first prefix of the set that leads to it. It starts as [`NONE`].
    pub(super) witnesses: &'w mut [u32],
}

impl<'a> Lesson<'a, '_> {
    /// Follows a word, after all those before it.
    #[inline(never)]
    pub(super) fn lay(&mut self, u: Word<'_>) {
        if !u.is_prefix() {
            return;
        }
        let state = match u.is_empty() {
            true => 0,
            false => self.dfa.next(self.state(u.parent()), u.symbol()).unwrap_or(NOWHERE),
        };
        self.states.put(u.id(), state);
        if state != NOWHERE && self.witnesses.at(state) == NONE && self.set.has_prefix(u) {
            self.witnesses.put(state, u.number());
        }
    }

    /// Where `prefix` leads.
    pub(super) fn state(&self, prefix: Word<'_>) -> State {
        self.states.at(prefix.id())
    }

    /// Whether an earlier prefix has the same state and the same pairs, and so the same flaws.
    pub(super) fn repeats(&self, prefix: Word<'_>) -> bool {
        let is_same = |first: Word<'_>| first.id() < prefix.id() && self.set.alike(first, prefix);
        self.witness(self.state(prefix)).is_some_and(is_same)
    }

    /// Item 1: the pairs are the words of the language that the prefixes and suffixes can make.
    #[inline(always)]
    pub(super) fn check_pair(&self, prefix: Word<'a>, suffix: Word<'a>) -> Result<(), Flaw<'a>> {
        match (self.set.holds(prefix, suffix), self.accepts(prefix, suffix)) {
            (true, false) => Err(Flaw::RejectedPair { prefix, suffix }),
            (false, true) if self.set.has_suffix(suffix) => {
                Err(Flaw::MissingPair { prefix, suffix })
            }
            _ => Ok(()),
        }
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

    #[inline(always)]
    pub(super) fn accepts(&self, prefix: Word<'_>, mut suffix: Word<'_>) -> bool {
        let mut state = self.state(prefix);
        while !suffix.is_empty() {
            let Some(next) = self.dfa.next(state, suffix.symbol()) else { return false };
            (state, suffix) = (next, suffix.parent());
        }
        self.dfa.is_accepting(state)
    }
}
