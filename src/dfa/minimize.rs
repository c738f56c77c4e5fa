//! Minimisation to the canonical table: trimmed, minimal, and numbered breadth-first in symbol
//! order.
//!
//! This is Hopcroft's algorithm. Each class in turn splits the others by the edges into it, one
//! symbol at a time. A split gives the next number to the smaller part, so taking the classes in
//! order of number reads each edge O(log n) times. One class may be left out, and that is the
//! sink's. So missing edges cost nothing, and the states that stay with the sink are those to trim.

use core::mem::take;

use super::partition::{DEAD, Partition, Slot, Tally};
use super::sorter::{Heap, Sorter};
use super::table::{Edge, Entry};
use crate::memory::Cells;
use crate::{State, Symbol};

/// The edges of an automaton, numbered from 0 in any order.
pub(crate) trait NumberedEdges {
    fn source(&self, index: usize) -> State;
    fn symbol(&self, index: usize) -> Symbol;
    fn target(&self, index: usize) -> State;
}

/// How far a [`Minimizer`] has come. It holds no borrow, so it can be kept between steps of work.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Progress {
    cursor: Cursor,
    tally: Tally,
    heap: Heap,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    /// The accepting states have the places below this.
    accepting: usize,
    /// The latest class to split the others.
    splitter: usize,
    /// The places of the states whose edges have yet to be given to the sorter.
    gathering: (usize, usize),
    /// The words in the output's index, its rows and edges so far, and the row's latest symbol.
    index: usize,
    rows: usize,
    edges: usize,
    symbol: usize,
}

/// Minimisation in steps of constant length.
///
/// 1. [`add_state`](Self::add_state) for each state, in order.
/// 2. [`accept`](Self::accept) each accepting state, and [`link`](Self::link) each edge to its
///    target.
/// 3. [`refine`](Self::refine) while there is work.
/// 4. [`begin_table`](Self::begin_table), and after each [`begin_row`](Self::begin_row),
///    [`write`](Self::write) the edges of the row's class in symbol order.
/// 5. Repeat step 4. The first time only finds the size of the index, which the rows follow.
pub(crate) struct Minimizer<'a, E> {
    partition: Partition<'a>,
    sorter: Sorter<'a>,
    cursor: &'a mut Cursor,
    pub(crate) edges: E,
}

/// What [`Minimizer::sort`] has come to.
pub(crate) enum Sorted {
    /// The edge with this number is next. It is in no list now.
    Edge(usize),
    Working,
    /// All edges with the present symbol have been given.
    Symbol,
}

impl<'a, E: NumberedEdges> Minimizer<'a, E> {
    /// It needs a slot for each state and a link for each edge, the same at every step.
    #[inline(always)]
    pub(crate) fn new(
        edges: E,
        slots: &'a mut [Slot],
        links: &'a mut [u32],
        Progress { cursor, tally, heap }: &'a mut Progress,
    ) -> Self {
        Self {
            partition: Partition { slots, tally },
            sorter: Sorter { links, heap },
            cursor,
            edges,
        }
    }

    pub(crate) fn states(&self) -> usize {
        self.partition.slots.len()
    }

    pub(crate) fn add_state(&mut self, state: usize) {
        self.partition.add(state);
    }

    /// It may be called once for a state.
    pub(crate) fn accept(&mut self, state: usize) {
        self.partition.mark(state);
        self.cursor.accepting += 1;
    }

    /// Puts the edge with this number into the list of `state`.
    pub(crate) fn link(&mut self, state: usize, edge: usize) {
        Sorter::push(self.sorter.links, &mut self.partition.slot(state).edges, edge);
    }

    /// Empties the list of `state`.
    pub(crate) fn unlink(&mut self, state: usize) {
        self.partition.slot(state).edges = 0;
    }

    /// Does a little to tell states apart, unless the classes are final.
    #[inline]
    pub(crate) fn refine(&mut self) -> bool {
        match self.sort() {
            Sorted::Working => {}
            Sorted::Edge(index) => {
                self.partition.mark(self.edges.source(index).into());
                self.link(self.edges.target(index).into(), index);
            }
            Sorted::Symbol if self.partition.split() || self.next_symbol() => {}
            Sorted::Symbol => {
                // Once each state has a class of its own, nothing is left to split.
                let newest = self.partition.tally.newest;
                if newest == self.cursor.splitter || newest == self.states() {
                    return false;
                }
                self.cursor.splitter += 1;
                self.gather(self.cursor.splitter);
            }
        }
        true
    }

    /// Has [`Self::sort`] give the edges in the lists of the states of `class`.
    fn gather(&mut self, class: usize) {
        let Slot { start, end, .. } = *self.partition.slot(class);
        self.cursor.gathering = (start.into(), end.into());
    }

    /// Does a little to give the edges in the lists of a class, in symbol order.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn sort(&mut self) -> Sorted {
        if self.sorter.file(|index| self.edges.symbol(index)) {
            return Sorted::Working;
        }
        let (place, end) = self.cursor.gathering;
        if place < end {
            self.cursor.gathering.0 += 1;
            let state = self.partition.slot(place).member;
            self.sorter.add(take(&mut self.partition.slot(state.into()).edges));
            return Sorted::Working;
        }
        self.sorter.take().map_or(Sorted::Symbol, Sorted::Edge)
    }

    /// Moves on after [`Sorted::Symbol`], unless the class has no more edges.
    #[inline]
    pub(crate) fn next_symbol(&mut self) -> bool {
        self.sorter.move_on()
    }

    /// Begins the output, whose state 0 is the class of `start`.
    pub(crate) fn begin_table(&mut self, start: State) {
        let class = self.partition.slot(start.into()).class;
        self.number(class);
        self.cursor.index = self.partition.tally.listed + 1;
        (self.cursor.rows, self.cursor.edges) = (0, 0);
    }

    /// The state of `class` in the output. It gets the next one if it has none yet.
    fn number(&mut self, class: u16) -> State {
        let next = self.partition.tally.listed as State;
        let slot = self.partition.slot(class.into());
        if slot.number != 0 {
            return slot.number - 1;
        }
        slot.number = next + 1;
        self.partition.list(class);
        next
    }

    /// Begins the next row and gathers its class, or else ends the table.
    pub(crate) fn begin_row(&mut self, table: &mut [u32]) -> bool {
        let Cursor { index, rows, edges, accepting, .. } = *self.cursor;
        let is_row = rows < self.partition.tally.listed;
        if is_row {
            let class = self.partition.slot(rows).listed;
            self.gather(class.into());
            (self.cursor.rows, self.cursor.symbol) = (rows + 1, usize::MAX);
        }
        let accepting = is_row && self.cursor.gathering.0 < accepting;
        table.put(rows, u32::from_ne_bytes(Entry { start: index + edges, accepting }.encode()));
        is_row
    }

    /// Writes an edge into the row, unless that has it already. It gives the edge's rank in the
    /// table, or nothing if it is trimmed.
    pub(crate) fn write(
        &mut self,
        Edge { symbol, target }: Edge,
        table: &mut [u32],
    ) -> Option<usize> {
        let class = self.partition.slot(target.into()).class;
        if usize::from(class) == DEAD {
            return None;
        } else if self.cursor.symbol != symbol.into() {
            let edge = Edge { symbol, target: self.number(class) };
            table.put(self.cursor.index + self.cursor.edges, u32::from_ne_bytes(edge.encode()));
            (self.cursor.symbol, self.cursor.edges) = (symbol.into(), self.cursor.edges + 1);
        }
        Some(self.cursor.edges - 1)
    }

    /// One of the states that the row stands for, right after [`Self::begin_row`].
    pub(super) fn member(&mut self) -> State {
        self.partition.slot(self.cursor.gathering.0).member
    }

    /// Gives up the links, once the classes are final, to a caller that will not [`Self::sort`].
    pub(super) fn take_links(&mut self) -> &'a mut [u32] {
        take(&mut self.sorter.links)
    }

    /// The rows that have been begun, and the edges that are written.
    pub(crate) fn written(&self) -> (usize, usize) {
        (self.cursor.rows, self.cursor.edges)
    }
}
