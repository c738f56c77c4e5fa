//! Following the automaton, also from a state that is not known.

use bytemuck::{Pod, Zeroable};

use super::{Room, Tables};
use crate::memory::Cells;
use crate::{Dfa, State};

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

/// The edges by symbol, so that those of one symbol from all states are found at once.
#[derive(Debug, Default)]
pub(super) struct Edges<'a> {
    /// Where the links of each symbol begin and end.
    spans: &'a mut [[u32; 2]],
    /// By symbol, and then by source.
    links: &'a mut [Link],
}

impl Edges<'_> {
    /// Sorts them by counting. There must be room for them.
    fn load(&mut self, dfa: Dfa) {
        self.spans.fill([0; 2]);
        let states = 0..dfa.states() as State;
        let edges = states.flat_map(|source| dfa.edges(source).map(move |edge| (source, edge)));
        for (_, edge) in edges.clone() {
            self.spans.put(edge.symbol, [0, self.spans.at(edge.symbol)[1] + 1]);
        }
        let mut start = 0;
        for span in self.spans.iter_mut() {
            (*span, start) = ([start; 2], start + span[1]);
        }
        for (rank, (source, edge)) in (0..).zip(edges) {
            let [start, end] = self.spans.at(edge.symbol);
            self.spans.put(edge.symbol, [start, end + 1]);
            self.links.put(end as usize, Link { source, target: edge.target, edge: rank });
        }
    }

    #[inline(always)]
    pub fn of(&self, symbol: usize) -> &[Link] {
        let Some(&[start, end]) = self.spans.get(symbol) else { return &[] };
        self.links.get(start as usize..end as usize).unwrap_or_default()
    }

    pub fn all(&self) -> &[Link] {
        self.links.get(..self.spans.last().map_or(0, |span| span[1] as usize)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn find(&self, state: State, symbol: usize) -> Option<&Link> {
        let &[start, end] = self.spans.get(symbol)?;
        let mut links =
            self.links.split_at_checked(end as usize)?.0.split_at_checked(start as usize)?.1;
        // A short list is quicker to read through than to halve.
        while links.len() > SHORT_LIST {
            let (low, high) = links.split_at_checked(links.len() / 2)?;
            links = if high.first()?.source <= state { high } else { low };
        }
        while let [link, rest @ ..] = links {
            if link.source == state {
                return Some(link);
            }
            links = rest;
        }
        None
    }
}

const SHORT_LIST: usize = 4;

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Order<'a> {
    pub cursors: &'a mut [Cursor],
    pub edges: Edges<'a>,
    /// Sets of states, a bit for each: those that accept, a spare one, and one for each lane.
    sets: &'a mut [u32],
    words_in_set: usize,
}

const SPARE: usize = 1;
const FIRST_LANE: usize = 2;

impl<'a> Order<'a> {
    pub fn start(&mut self, tables: &mut Tables<'a>, room: &Room) {
        self.cursors = tables.take(room.lanes());
        self.edges = Edges { spans: tables.take(room.symbols), links: tables.take(room.edges) };
        self.words_in_set = room.states.div_ceil(32);
        self.sets =
            tables.take(room.lanes().saturating_add(FIRST_LANE).saturating_mul(self.words_in_set));
    }

    /// There must be room for `dfa`.
    pub fn load(&mut self, dfa: Dfa) {
        self.edges.load(dfa);
        self.sets.iter_mut().take(self.words_in_set).for_each(|word| *word = 0);
        for state in (0..dfa.states()).filter(|&state| dfa.is_accepting(state as State)) {
            self.sets.put(state / 32, self.sets.at(state / 32) | 1 << (state % 32));
        }
    }

    /// Moves a lane that may be in any state, or in several, to all that `symbol` leads to from
    /// there. It says whether there is one.
    pub fn narrow(&mut self, lane: usize, symbol: usize, time: u32) -> bool {
        let is_anywhere = self.cursors.at(lane).doubt == ANYWHERE;
        let words = self.words_in_set;
        let Some((front, lanes)) = self.sets.split_at_mut_checked(FIRST_LANE * words) else {
            return false;
        };
        let next = front.get_mut(SPARE * words..).unwrap_or_default();
        let set = lanes.get_mut(lane * words..).unwrap_or_default();
        next.fill(0);
        let (mut only, mut are_several) = (UNSURE, false);
        for link in self.edges.of(symbol) {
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
        let state = if are_several { UNSURE } else { only };
        self.cursors.put(lane, Cursor { time, state, doubt: SEVERAL, is_timed: 1 });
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
}
