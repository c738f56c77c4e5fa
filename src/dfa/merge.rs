//! Reading the edges of many rows in symbol order.

use super::{Dfa, Edge};
use crate::memory::{Arena, Cells};
use crate::{State, Symbol};

/// A heap of rows, ordered by the symbol of the next edge of each.
pub(super) struct Merge<'a> {
    /// The next symbol of a row in the high half, and the row's state in the low half.
    heap: &'a mut [u32],
    /// By state: how many of its edges have been read.
    read: &'a mut [u32],
    rows: &'a mut usize,
}

impl<'a> Merge<'a> {
    pub(super) const fn memory_for(states: usize) -> usize {
        8 * states
    }

    #[inline(always)]
    pub(super) fn new(arena: &mut Arena<'a>, states: usize, rows: &'a mut usize) -> Self {
        Self { heap: arena.carve(states), read: arena.carve(states), rows }
    }

    /// Adds the row of `state`.
    pub(super) fn add(&mut self, table: Dfa, state: State) {
        let Some(key) = self.seek(table, state, 0) else { return };
        let mut hole = *self.rows;
        *self.rows += 1;
        while hole > 0 && self.heap.at((hole - 1) / 2) > key {
            self.heap.put(hole, self.heap.at((hole - 1) / 2));
            hole = (hole - 1) / 2;
        }
        self.heap.put(hole, key);
    }

    /// The symbol of the edge that [`Self::pop`] gives next.
    pub(super) fn peek(&self) -> Option<Symbol> {
        (*self.rows > 0).then(|| (self.heap.at(0usize) >> 16) as Symbol)
    }

    /// An unread edge with the lowest symbol, and the state whose row holds it.
    pub(super) fn pop(&mut self, table: Dfa) -> Option<(State, Edge)> {
        self.peek()?;
        let state = self.heap.at(0usize) as State;
        let rank = self.read.at(state);
        let key = self.seek(table, state, rank + 1).unwrap_or_else(|| {
            *self.rows -= 1;
            self.heap.at(*self.rows)
        });
        self.replace_top(key);
        Some((state, table.edges(state).nth(rank as usize)?))
    }

    /// Moves to the edge of `state` with this rank, and gives the row's key if there is one.
    fn seek(&mut self, table: Dfa, state: State, rank: u32) -> Option<u32> {
        self.read.put(state, rank);
        let edge = table.edges(state).nth(rank as usize)?;
        Some(u32::from(edge.symbol) << 16 | u32::from(state))
    }

    fn replace_top(&mut self, key: u32) {
        let mut hole = 0;
        loop {
            let mut child = 2 * hole + 1;
            if child + 1 < *self.rows && self.heap.at(child + 1) < self.heap.at(child) {
                child += 1;
            }
            if child >= *self.rows || self.heap.at(child) >= key {
                return self.heap.put(hole, key);
            }
            self.heap.put(hole, self.heap.at(child));
            hole = child;
        }
    }
}
