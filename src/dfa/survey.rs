//! Turning an automaton's edges around, to find the states from which it can still accept.

use super::merge::Merge;
use super::{Builder, Dfa, Edge, Entry, Word};
use crate::State;
use crate::memory::{Arena, Cells, words};

/// The rank of a state from which nothing is accepted.
pub(super) const DEAD: u16 = u16::MAX;

/// The bytes for a `u16` for each state.
pub(super) const fn halves(states: usize) -> usize {
    4 * words(2 * states)
}

/// How far a [`Survey`] has come.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    phase: Phase,
    at: usize,
    merging: usize,
    live: usize,
    accepting: usize,
}

#[derive(Clone, Copy, Debug, Default)]
enum Phase {
    /// Enlist the accepting states.
    #[default]
    Start,
    /// Count the edges into each state.
    Count,
    /// Turn the counts into the starts of rows.
    Lay,
    /// Fill the rows, in symbol order.
    Fill,
    /// Enlist each state that has an edge to an enlisted one.
    Spread,
}

/// The reversed table of an automaton, and its live states by their distance from acceptance.
pub(super) struct Survey<'a> {
    pub(super) dfa: Dfa<'a>,
    /// A table whose rows hold the edges into each state, with their sources as targets.
    pub(super) incoming: &'a mut [u32],
    pub(super) merge: Merge<'a>,
    /// The live states, nearest first.
    pub(super) order: &'a mut [State],
    /// By state: its place in `order`, or [`DEAD`].
    pub(super) rank: &'a mut [u16],
    pub(super) live: &'a mut usize,
    pub(super) accepting: &'a mut usize,
    phase: &'a mut Phase,
    at: &'a mut usize,
}

impl<'a> Survey<'a> {
    pub(super) const fn memory_for(states: usize, edges: usize) -> usize {
        Builder::memory_for(states, edges) + Merge::memory_for(states) + 2 * halves(states)
    }

    /// `arena` must have [`Self::memory_for`] this automaton.
    #[inline(always)]
    pub(super) fn new(dfa: Dfa<'a>, arena: &mut Arena<'a>, progress: &'a mut Progress) -> Self {
        let Progress { phase, at, merging, live, accepting } = progress;
        let states = dfa.states();
        let incoming = arena.carve(dfa.words.len());
        let merge = Merge::new(arena, states, merging);
        let (order, rank) = (arena.carve(states), arena.carve(states));
        Self { dfa, incoming, merge, order, rank, live, accepting, phase, at }
    }

    /// Does a little work and says how much, in edges. `None` when there is no more.
    ///
    /// While the rows are made, the index entry after a state's own counts its edges, and then
    /// points at its next free word. It so ends up at the start of the following row.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn advance(&mut self) -> Option<usize> {
        let (dfa, at) = (self.dfa, *self.at);
        let state = at as State;
        *self.at += 1;
        match *self.phase {
            Phase::Start if at < dfa.states() => {
                self.set_start(at + 1, 0);
                self.merge.add(dfa, state);
                self.rank.put(state, DEAD);
                if dfa.is_accepting(state) {
                    self.enlist(state);
                    *self.accepting += 1;
                }
            }
            Phase::Start => self.begin(Phase::Count),
            Phase::Count if at < dfa.edge_count() => {
                self.claim(Edge::decode(dfa.words.at(dfa.states() + 1 + at)).target);
            }
            Phase::Count => {
                self.set_start(0, dfa.states() + 1);
                self.begin(Phase::Lay);
            }
            Phase::Lay if at < dfa.states() => {
                // Entry 0 holds the running total.
                let (total, count) = (self.start(0), self.start(at + 1));
                self.set_start(at + 1, total);
                self.set_start(0, total + count);
            }
            Phase::Lay => {
                self.set_start(0, dfa.states() + 1);
                self.begin(Phase::Fill);
            }
            Phase::Fill => match self.merge.pop(dfa) {
                Some((source, edge)) => {
                    let place = self.claim(edge.target);
                    self.table().put(place, Edge { target: source, ..edge }.encode());
                }
                None => self.begin(Phase::Spread),
            },
            Phase::Spread if at < *self.live => return Some(self.spread(self.order.at(at))),
            Phase::Spread => return None,
        }
        Some(1)
    }

    fn begin(&mut self, phase: Phase) {
        (*self.phase, *self.at) = (phase, 0);
    }

    fn table(&mut self) -> &mut [Word] {
        bytemuck::must_cast_slice_mut(self.incoming)
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn start(&mut self, entry: usize) -> usize {
        Entry::decode(self.table().at(entry)).start
    }

    fn set_start(&mut self, entry: usize, start: usize) {
        self.table().put(entry, Entry { start, accepting: false }.encode());
    }

    /// Reserves a word for an edge into `target`.
    fn claim(&mut self, target: State) -> usize {
        let entry = usize::from(target) + 1;
        let place = self.start(entry);
        self.set_start(entry, place + 1);
        place
    }

    /// Gives `state` this place in the order.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn place(&mut self, state: State, rank: u16) {
        self.order.put(rank, state);
        self.rank.put(state, rank);
    }

    fn enlist(&mut self, state: State) {
        self.place(state, *self.live as u16);
        *self.live += 1;
    }

    fn spread(&mut self, state: State) -> usize {
        let row = self.start(state.into())..self.start(usize::from(state) + 1);
        for place in row.clone() {
            let source = Edge::decode(self.table().at(place)).target;
            if self.rank.at(source) == DEAD {
                self.enlist(source);
            }
        }
        1 + row.len()
    }
}
