//! The part of a model that much traffic has taken.

use super::view::{Mode, Model, Transition};
use crate::dfa::Builder;
use crate::memory::{Arena, Cells};
use crate::{Dfa, Result, State, Symbol};

/// Stands for no state, and for no symbol.
const NONE: u16 = u16::MAX;

/// How a search from the start first came to a state.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Entry {
    source: State,
    symbol: Symbol,
    /// 1 if it has a busy edge, or if the search came to one through it.
    is_needed: u16,
}

impl Model<'_> {
    /// Whether `edge` was taken at least `min_count` times, or is not known to have been taken less.
    ///
    /// Where the start leads into a machine for each sender, a passage may be counted only on that
    /// machine's own edge with the same symbol and target.
    pub fn is_busy(&self, edge: Transition, min_count: u32) -> bool {
        let mut count = edge.count;
        if count == 0 && min_count > 0 && edge.source == 0 && self.has_senders() {
            let twins =
                self.states().filter(|&it| self.dfa.next(it, edge.symbol) == Some(edge.target));
            count = twins.map(|state| self.count(state, edge.symbol)).max().unwrap_or(0);
        }
        count == 0 || count >= min_count
    }

    /// The bytes that [`Self::busy_part`] needs besides its table.
    pub(super) fn memory_for_busy_part(&self) -> usize {
        Arena::bytes_for::<Entry>(self.joined_states())
            + Arena::bytes_for::<State>(self.joined_states())
    }

    fn joined_states(&self) -> usize {
        if self.mode == Mode::Stream { self.dfa.states() } else { 0 }
    }

    /// The same states with only the busy edges and ends, and the state to start from.
    pub(super) fn busy_part<'b>(
        &self,
        min_count: u32,
        table: &'b mut [u32],
        arena: &mut Arena,
    ) -> Result<(Dfa<'b>, State)> {
        let (entries, queue) =
            (arena.take(self.joined_states())?, arena.take(self.joined_states())?);
        let start =
            if self.mode == Mode::Stream { self.connect(min_count, entries, queue) } else { 0 };
        let connects = |edge: &Transition| {
            let entry = entries.get(usize::from(edge.target)).filter(|entry| entry.is_needed == 1);
            entry.is_some_and(|entry| (entry.source, entry.symbol) == (edge.source, edge.symbol))
        };
        let has_ends = self.states().any(|state| self.end_count(state) > 0);
        let least_ends = if self.mode == Mode::Sessions && has_ends { min_count } else { 0 };
        let mut builder = Builder::new(table, self.dfa.states())?;
        for state in self.states() {
            builder.state(self.dfa.is_accepting(state) && self.end_count(state) >= least_ends)?;
            for edge in self.row(state).filter(|it| self.is_busy(*it, min_count) || connects(it)) {
                builder.edge(edge.symbol, edge.target)?;
            }
        }
        Ok((builder.finish()?, start))
    }

    /// A stream is joined anywhere, so all its busy edges must stay within reach of some start, which this
    /// gives. The search takes a rare edge only when the busy ones lead to nothing new.
    fn connect(&self, min_count: u32, entries: &mut [Entry], queue: &mut [State]) -> State {
        let busy = |state| self.row(state).filter(move |&edge| self.is_busy(edge, min_count));
        entries.fill(Entry { source: NONE, symbol: NONE, is_needed: 0 });
        entries.put(0usize, Entry { source: 0, symbol: NONE, is_needed: 0 });
        queue.put(0usize, 0);
        let (mut followed, mut exhausted, mut reached) = (0usize, 0usize, 1usize);
        while exhausted < reached {
            let is_rare = followed == reached;
            let (state, before) = (queue.at(if is_rare { exhausted } else { followed }), reached);
            for edge in self.row(state).filter(|&edge| is_rare || self.is_busy(edge, min_count)) {
                if entries.at(edge.target).source == NONE && !(is_rare && reached > before) {
                    entries.put(
                        edge.target,
                        Entry { source: state, symbol: edge.symbol, is_needed: 0 },
                    );
                    queue.put(reached, edge.target);
                    reached += 1;
                }
            }
            followed += usize::from(!is_rare);
            exhausted += usize::from(is_rare && reached == before);
        }
        let order = queue.get(..reached).unwrap_or_default();
        for &state in order.iter().rev() {
            if entries.at(state).is_needed == 1 || busy(state).next().is_some() {
                for needed in [state, entries.at(state).source] {
                    entries.put(needed, Entry { is_needed: 1, ..entries.at(needed) });
                }
            }
        }
        // Rare edges that only lead up to the rest can go.
        let mut needed = order.iter().copied().filter(|&state| entries.at(state).is_needed == 1);
        let leads_on = |state: State| {
            let next = self.row(state).filter(|edge| {
                let Entry { source, symbol, is_needed } = entries.at(edge.target);
                (source, symbol, is_needed) == (state, edge.symbol, 1)
            });
            busy(state).next().is_none() && next.count() == 1
        };
        needed.find(|&state| !leads_on(state)).unwrap_or(0)
    }
}
