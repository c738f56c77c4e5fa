//! Following the automaton, also from a state that is not known.

use bytemuck::{Pod, Zeroable};

use super::{Room, Tables};
use crate::memory::Cells;
use crate::{Dfa, State, Symbol};

/// An edge, among those of its symbol.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Link {
    pub source: State,
    pub target: State,
    /// Its rank in the model's table.
    pub edge: u32,
}

/// Where one sender of one case is.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cursor {
    /// The time of its last event, if `is_timed`.
    pub time: u32,
    /// Its state, or [`UNSURE`].
    pub state: State,
    /// What is known instead, if the state is not.
    pub doubt: u8,
    pub is_timed: u8,
}

pub(super) const UNSURE: State = State::MAX;

/// It is at the start, and has had no event.
pub(super) const FRESH: u8 = 0;
/// It may be in any state.
pub(super) const ANYWHERE: u8 = 1;
/// It is in one of the states of its set.
const SEVERAL: u8 = 2;
/// Its trace has gone wrong, and the rest is not checked.
pub(super) const SPOILED: u8 = 3;

impl Cursor {
    pub const fn unsure(doubt: u8) -> Self {
        Self { time: 0, state: UNSURE, doubt, is_timed: 0 }
    }
}

/// The edges by symbol, so that a symbol's edges from all states are found at once.
#[derive(Debug, Default)]
pub(super) struct Order<'a> {
    pub cursors: &'a mut [Cursor],
    /// Where the links of each symbol begin, and then where the last end.
    starts: &'a mut [u32],
    /// By symbol, and then by source.
    links: &'a mut [Link],
    /// Sets of states, a bit for each: those that accept, a spare one, and one for each lane.
    sets: &'a mut [u32],
    words_in_set: usize,
}

const ACCEPTING: usize = 0;
const SPARE: usize = 1;
const FIRST_LANE: usize = 2;

impl<'a> Order<'a> {
    pub fn start(&mut self, tables: &mut Tables<'a>, room: &Room) {
        self.cursors = tables.take(room.lanes());
        self.starts = tables.take(room.symbols + 1);
        self.links = tables.take(room.edges);
        self.words_in_set = room.states.div_ceil(32);
        self.sets =
            tables.take(room.lanes().saturating_add(FIRST_LANE).saturating_mul(self.words_in_set));
        self.starts.fill(0);
    }

    /// Sorts the edges by counting. There must be room for them.
    pub fn load(&mut self, dfa: Dfa) {
        self.starts.fill(0);
        self.clear(ACCEPTING);
        let states = 0..dfa.states() as State;
        for edge in states.clone().flat_map(|state| dfa.edges(state)) {
            self.starts.put(edge.symbol, self.starts.at(edge.symbol) + 1);
        }
        let mut rank = 0;
        for end in self.starts.iter_mut() {
            rank += *end;
            *end = rank;
        }
        // Going backwards, each symbol's end moves down to its start.
        for source in states.rev() {
            let edges = dfa.edges(source);
            rank -= edges.len() as u32;
            for (edge, next) in (rank..).zip(edges) {
                let at = self.starts.at(next.symbol) - 1;
                self.starts.put(next.symbol, at);
                self.links.put(at as usize, Link { source, target: next.target, edge });
            }
            if dfa.is_accepting(source) {
                self.insert(ACCEPTING, source);
            }
        }
    }

    #[inline(always)]
    pub fn links(&self, symbol: usize) -> &[Link] {
        match self.starts.get(symbol..) {
            Some(&[start, end, ..]) => self.links.get(start as usize..end as usize),
            _ => None,
        }
        .unwrap_or_default()
    }

    pub fn all_links(&self) -> &[Link] {
        self.links.get(..self.starts.last().map_or(0, |&end| end as usize)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn link(&self, state: State, symbol: usize) -> Option<Link> {
        let (mut low, mut high) = match self.starts.get(symbol..)? {
            &[start, end, ..] => (start as usize, end as usize),
            _ => return None,
        };
        while low < high {
            let middle = (low + high) / 2;
            let link = self.links.get(middle)?;
            if link.source == state {
                return Some(*link);
            }
            if link.source < state { low = middle + 1 } else { high = middle }
        }
        None
    }

    /// Moves a lane that may be in any state, or in several, to all that `symbol` leads to from
    /// there. It says whether there is one.
    pub fn narrow(&mut self, lane: usize, symbol: usize) -> bool {
        let is_anywhere = self.cursors.at(lane).doubt == ANYWHERE;
        let [start, end] = [symbol, symbol + 1].map(|at| self.starts.at(at) as usize);
        let words = self.words_in_set;
        let Some((front, lanes)) = self.sets.split_at_mut_checked(FIRST_LANE * words) else {
            return false;
        };
        let next = front.get_mut(SPARE * words..).unwrap_or_default();
        let set = lanes.get_mut(lane * words..).unwrap_or_default();
        next.fill(0);
        let (mut only, mut are_several) = (UNSURE, false);
        for link in self.links.get(start..end).unwrap_or_default() {
            let (from, to) = (usize::from(link.source), usize::from(link.target));
            if is_anywhere || set.get(from / 32).is_some_and(|word| word >> (from % 32) & 1 == 1) {
                if let Some(word) = next.get_mut(to / 32) {
                    *word |= 1 << (to % 32);
                }
                are_several |= only != UNSURE && only != link.target;
                only = link.target;
            }
        }
        set.iter_mut().zip(next).for_each(|(old, new)| *old = *new);
        if let Some(cursor) = self.cursors.get_mut(lane) {
            (cursor.state, cursor.doubt) = (if are_several { UNSURE } else { only }, SEVERAL);
        }
        only != UNSURE
    }

    pub fn is_accepting(&self, state: State) -> bool {
        self.sets.at(usize::from(state) / 32) >> (state % 32) & 1 == 1
    }

    /// Whether nothing that is known of a lane forbids its trace to end.
    pub fn may_end(&self, lane: usize) -> bool {
        let set = (FIRST_LANE + lane) * self.words_in_set;
        match self.cursors.at(lane) {
            Cursor { state: UNSURE, doubt: SEVERAL, .. } => {
                (0..self.words_in_set).any(|at| self.sets.at(at) & self.sets.at(set + at) != 0)
            }
            Cursor { state, .. } => state == UNSURE || self.is_accepting(state),
        }
    }

    pub fn has_edges(&self, symbol: Symbol) -> bool {
        !self.links(symbol.into()).is_empty()
    }

    fn clear(&mut self, set: usize) {
        let words = self.sets.iter_mut().skip(set * self.words_in_set);
        words.take(self.words_in_set).for_each(|word| *word = 0);
    }

    fn insert(&mut self, set: usize, state: State) {
        let at = set * self.words_in_set + usize::from(state) / 32;
        self.sets.put(at, self.sets.at(at) | 1 << (state % 32));
    }
}
