//! How the block is divided.
//!
//! The edges and the log come first, and are all that the learner knows. The rest is scratch for
//! one piece of work, and holds the model afterwards.

use super::forget::MOST_VISITS;
use super::futures::{Cell, Futures};
use super::graph::{Edge, Graph, Node, Sizes};
use super::weigh::Pair;
use crate::Result;
use crate::limits::{HANDLE_BYTES, MAX_LEARNED_EDGES, MAX_LEARNER_BYTES};
use crate::memory::{Arena, Cells};

/// The least that a learner works in, behind its handle.
pub(super) const SMALLEST: usize = 1536;

/// Up to this size of block, every place in the log and every edge has a 16-bit index.
const NARROW: usize = 192 << 10;

/// The sizes of the parts. They depend on nothing but the bytes and the edges asked for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub bytes: usize,
    pub edges: usize,
    /// The bytes in the log.
    pub log: usize,
}

impl Layout {
    /// The first layout of a block, when nothing is known of the automaton.
    pub(super) fn first(bytes: usize) -> Self {
        Self::new(bytes, Self::new(bytes, usize::MAX).edges * 2 / 3)
    }

    /// Room for `edges` edges, or for as many as leave room to learn. The log gets the rest.
    pub(super) fn new(bytes: usize, edges: usize) -> Self {
        let mut layout = Self { bytes: bytes.min(MAX_LEARNER_BYTES), edges: 0, log: 0 };
        let index = layout.index_bytes();
        let edge = layout.edge_bytes();
        let most = (layout.bytes / 5 * 3).checked_div(edge).unwrap_or(0).min(MAX_LEARNED_EDGES);
        layout.edges = edges.max(16).min(most);
        let rest = layout.bytes.saturating_sub(layout.used(layout.edges, 0));
        layout.log = rest.checked_div(1 + index).unwrap_or(0).min(MOST_VISITS as usize);
        layout
    }

    /// The bytes that work on so many edges and bytes of log takes.
    pub(super) fn used(&self, edges: usize, logged: usize) -> usize {
        let index = self.index_bytes();
        let futures = self.cells() * size_of::<Cell>()
            + self.samples() * 2 * index
            + self.row() * size_of::<Pair>();
        // Rounding each part up to whole words, and the extra states, take less than this.
        let slack = 96;
        edges * self.edge_bytes() + logged * (1 + index) + futures + slack
    }

    /// The bytes that bad traces may fill: a quarter of the shortest log that the block can have.
    pub(super) fn room_for_bad_traces(&self) -> usize {
        Self::new(self.bytes, usize::MAX).log / 4
    }

    /// The bytes in a block whose bad traces may fill `bytes`.
    pub(super) fn memory_for_bad_traces(bytes: usize) -> usize {
        Self::smallest(|layout| layout.room_for_bad_traces() >= bytes)
    }

    /// About the smallest block whose first layout will do, or else the largest that is of use.
    pub(super) fn smallest(will_do: impl Fn(Self) -> bool) -> usize {
        let mut bytes = SMALLEST;
        while bytes < MAX_LEARNER_BYTES && !will_do(Self::first(bytes)) {
            bytes += bytes / 64 * 4;
        }
        HANDLE_BYTES + bytes.min(MAX_LEARNER_BYTES)
    }

    /// An edge, its links and bucket, and a third of a state.
    fn edge_bytes(&self) -> usize {
        let index = self.index_bytes();
        size_of::<Edge>() + 4 * index + (size_of::<Node>() + index).div_ceil(3)
    }

    pub(super) fn index_bytes(&self) -> usize {
        if self.bytes <= NARROW { 2 } else { 4 }
    }

    pub(super) fn states(&self) -> usize {
        (self.edges / 3 + 4).min(usize::from(u16::MAX) - 2)
    }

    /// The cells in the tree of one edge's futures.
    fn cells(&self) -> usize {
        (self.bytes / CELL_SHARE).clamp(8, MOST_CELLS)
    }

    /// The most passages over an edge that one decision looks at.
    pub(super) fn samples(&self) -> usize {
        (self.bytes / SAMPLE_SHARE).clamp(16, MOST_SAMPLES)
    }

    /// The most symbols that are compared at one place.
    fn row(&self) -> usize {
        (self.bytes / 512).clamp(8, 512)
    }

    /// The edges and the log, and the arena of what follows them.
    pub(super) fn evidence<'a>(
        &self,
        block: &'a mut [u32],
    ) -> Result<(&'a mut [Edge], &'a mut [u8], Arena<'a>)> {
        let mut arena = Arena::new(block);
        Ok((arena.take(self.edges)?, arena.take(self.log)?, arena))
    }

    /// Where the log starts, in bytes.
    pub(super) fn log_start(&self) -> usize {
        self.edges * size_of::<Edge>()
    }

    /// The graph and the log, and the part of the block that a model may take.
    pub(super) fn graph<'a>(
        &self,
        block: &'a mut [u32],
        sizes: &'a mut Sizes,
    ) -> Result<(Graph<'a>, &'a mut [u8], Arena<'a>)> {
        let (edges, log, mut arena) = self.evidence(block)?;
        let graph = Graph {
            edges,
            nodes: arena.take(self.states())?,
            last_edges: self.indices(&mut arena, self.states())?,
            links: self.indices(&mut arena, 3 * self.edges)?,
            buckets: self.indices(&mut arena, self.edges)?,
            sizes,
        };
        Ok((graph, log, arena))
    }

    pub(super) fn futures<'a>(&self, arena: &mut Arena<'a>) -> Result<Futures<'a>> {
        Ok(Futures {
            cells: arena.take(self.cells())?,
            samples: self.indices(arena, 2 * self.samples())?,
            row: arena.take(self.row())?,
        })
    }

    pub(super) fn indices<'a>(&self, arena: &mut Arena<'a>, count: usize) -> Result<Indices<'a>> {
        Ok(match self.index_bytes() {
            2 => Indices::Narrow(arena.take(count)?),
            _ => Indices::Wide(arena.take(count)?),
        })
    }
}

const CELL_SHARE: usize = 200;
const MOST_CELLS: usize = 2000;
const SAMPLE_SHARE: usize = 128;
const MOST_SAMPLES: usize = 2000;

/// An array of indices that are no wider than the block needs.
pub(super) enum Indices<'a> {
    Narrow(&'a mut [u16]),
    Wide(&'a mut [u32]),
}

impl Indices<'_> {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Narrow(items) => items.len(),
            Self::Wide(items) => items.len(),
        }
    }

    #[inline]
    pub(super) fn at(&self, index: usize) -> usize {
        match self {
            Self::Narrow(items) => items.at(index).into(),
            Self::Wide(items) => items.at(index) as usize,
        }
    }

    #[inline]
    pub(super) fn put(&mut self, index: usize, value: usize) {
        match self {
            Self::Narrow(items) => items.put(index, value as u16),
            Self::Wide(items) => items.put(index, value as u32),
        }
    }
}
