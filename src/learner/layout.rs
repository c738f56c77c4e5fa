//! How the block is divided.
//!
//! The edges and the log come first, and are all that the learner knows. The rest is scratch for
//! one piece of work, and holds the model afterwards.

use super::futures::{Cell, Futures};
use super::graph::{Edge, Graph, LINKS, Node, Sizes};
use super::weigh::Pair;
use crate::limits::{HANDLE_BYTES, MAX_LEARNED_EDGES, MAX_LEARNER_BYTES};
use crate::memory::{Arena, Cells};

/// The least that a learner works in, behind its handle.
pub(super) const SMALLEST: usize = 1536;

/// Up to this size of block, every place in the log and every edge has a 16-bit index.
const NARROW: usize = 96 << 10;

/// The sizes of the parts. They depend on nothing but the bytes and the edges asked for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    pub bytes: usize,
    /// The bytes in the log.
    pub log: usize,
    pub edges: usize,
    pub most_edges: usize,
}

/// The log and its links get at least this percentage of the block.
const LOG_SHARE: usize = 22;
/// The sixteenths of the most edges that there is room for at first.
const FIRST_SHARE: usize = 8;
/// The archive is meant to have, for each record, this many sixteenths of a byte for each cell.
const RECORD_SHARE: usize = 10;
/// The bytes of archive that each edge can count on.
const LEAST_RECORD: usize = 4;
/// The bytes of block for each cell of a tree and for each passage in a sample, and the most of each.
const CELL_SHARE: usize = 200;
const SAMPLE_SHARE: usize = 128;
const MOST_CELLS: usize = 2000;
const MOST_SAMPLES: usize = 1000;

impl Layout {
    /// The first layout of a block, when nothing is known of the automaton.
    pub(super) fn new(bytes: usize) -> Self {
        let mut layout =
            Self { bytes: bytes.min(MAX_LEARNER_BYTES), log: 0, edges: 0, most_edges: 0 };
        let shared = layout.bytes - layout.used(0, layout.least_log());
        let most_edges = shared.checked_div(layout.edge_bytes() + LEAST_RECORD).unwrap_or(0);
        layout.most_edges = most_edges.min(MAX_LEARNED_EDGES);
        layout.with_edges(most_edges / 16 * FIRST_SHARE, 0)
    }

    /// The same block with room for `edges` edges, as far as that can be, and in the archive for
    /// `records` of them. The log gets the rest.
    pub(super) fn with_edges(self, edges: usize, records: usize) -> Self {
        let edges = edges.max(16).min(self.most_edges);
        let wanted = records
            .saturating_mul(self.cells() / 16 * RECORD_SHARE)
            .max(self.bytes / 10)
            .max(edges * LEAST_RECORD);
        let rest = self.bytes.saturating_sub(self.used(edges, 0)).saturating_sub(wanted);
        let log = rest.checked_div(1 + self.index_bytes()).unwrap_or(0).max(self.least_log());
        Self { edges, log, ..self }
    }

    /// No layout of the block has a shorter log.
    pub(super) fn least_log(&self) -> usize {
        (self.bytes / 100 * LOG_SHARE).checked_div(1 + self.index_bytes()).unwrap_or(0)
    }

    /// The bytes in the archive.
    pub(super) fn archive(&self) -> usize {
        self.bytes.saturating_sub(self.used(self.edges, self.log)) / 4 * 4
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

    /// The bytes that bad traces may fill.
    pub(super) fn room_for_bad_traces(&self) -> usize {
        self.least_log() / 2
    }

    /// About the smallest block whose first layout will do, or else the largest that is of use.
    pub(super) fn smallest(will_do: &dyn Fn(Self) -> bool) -> usize {
        let mut bytes = SMALLEST;
        while bytes < MAX_LEARNER_BYTES && !will_do(Self::new(bytes)) {
            bytes += bytes / 64 * 4;
        }
        HANDLE_BYTES + bytes.min(MAX_LEARNER_BYTES)
    }

    /// An edge, its links and bucket, and a third of a state.
    fn edge_bytes(&self) -> usize {
        let index = self.index_bytes();
        size_of::<Edge>() + (LINKS + 1) * index + (size_of::<Node>() + index).div_ceil(3)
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
        (self.bytes / 512).clamp(8, 128)
    }

    /// Where the edges start, in bytes. The log starts at zero.
    pub(super) fn edges_start(&self) -> usize {
        Arena::bytes_for::<u8>(self.log)
    }

    /// The parts of `block`, which has `self.bytes` bytes.
    pub(super) fn divide<'a>(&self, block: &'a mut [u32], sizes: &'a mut Sizes) -> Parts<'a> {
        let (front, archive) =
            block.split_at_mut_checked((self.bytes - self.archive()) / 4).unwrap_or_default();
        let mut arena = Arena::new(front);
        let log = arena.carve(self.log);
        let graph = Graph {
            edges: arena.carve(self.edges),
            nodes: arena.carve(self.states()),
            last_edges: self.indices(&mut arena, self.states()),
            links: self.indices(&mut arena, LINKS * self.edges),
            buckets: self.indices(&mut arena, self.edges),
            sizes,
        };
        Parts { log, graph, scratch: arena, archive: bytemuck::must_cast_slice_mut(archive) }
    }

    pub(super) fn futures<'a>(&self, arena: &mut Arena<'a>) -> Futures<'a> {
        Futures {
            cells: arena.carve(self.cells()),
            samples: self.indices(arena, 2 * self.samples()),
            row: arena.carve(self.row()),
        }
    }

    pub(super) fn indices<'a>(&self, arena: &mut Arena<'a>, count: usize) -> Indices<'a> {
        match self.index_bytes() {
            2 => Indices::Narrow(arena.carve(count)),
            _ => Indices::Wide(arena.carve(count)),
        }
    }
}

pub(super) struct Parts<'a> {
    pub log: &'a mut [u8],
    pub graph: Graph<'a>,
    /// For construction, and afterwards for the model.
    pub scratch: Arena<'a>,
    pub archive: &'a mut [u8],
}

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
