//! How the block is divided.
//!
//! ```text
//! | nodes and links | scratch | log | edges |
//! ```
//!
//! The log and the kept edges, which lie at the very end, are all that the learner knows. The
//! first two parts serve one job at a time, and hold the model afterwards.

use super::construction::passages::Passage;
use super::construction::tree::{Cell, Suffix};
use super::statistics::Pair;
use super::store::graph::{Edge, Node};
use super::store::links::Links;
use super::work::floor_power;
use crate::limits::{MAX_LEARNED_EDGES, MAX_LEARNER_BYTES, MAX_SYMBOL};

/// The bytes at the head of the block that are set aside for the C handle, in every language.
pub(crate) const HANDLE: usize = 968;

/// The least that a learner works in, behind its handle.
pub(super) const SMALLEST: usize = 2048 - HANDLE;

/// Up to this size of block, every edge and every listed passage has a 16-bit number.
const NARROW: usize = 256 << 10;

/// The pairs of states that one search for a difference looks at.
pub(super) const QUEUE: usize = 16;

/// The sizes of the parts. They follow from the bytes, and the room for edges and for states.
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable)]
pub(super) struct Layout {
    /// The cells of a suffix tree, and the slots of their hash table.
    pub cells: u16,
    pub slots: u16,
    /// The most passages over an edge that one decision looks at.
    pub suffixes: u16,
    /// The most symbols that are compared at one place.
    pub pairs: u16,
    /// The passages that can be listed.
    pub passages: u32,
    /// The words of the scratch. Then where the log starts, and its words.
    pub scratch: u32,
    pub log_start: u32,
    log: u32,
    pub bytes: usize,
    pub edges: usize,
    pub states: usize,
}

impl Layout {
    /// The first layout of a block, when nothing is known of the automaton.
    pub fn new(bytes: usize) -> Self {
        let mut layout = Self::default();
        layout.divide(bytes);
        layout
    }

    /// Becomes that layout.
    pub fn divide(&mut self, bytes: usize) {
        let bytes = bytes.min(MAX_LEARNER_BYTES) / 4 * 4;
        let cells = (bytes.saturating_sub(4096) / 128).max(bytes / 256).clamp(6, 2000);
        let (suffixes, pairs) = ((bytes / 192).clamp(8, 1000), (bytes / 512).clamp(6, 128));
        let slots = 2 * floor_power(cells + cells / 4);
        let passages = bytes / 112 + bytes.saturating_sub(64 << 10) / 96;
        (self.bytes, self.passages) = (bytes, passages as u32);
        (self.cells, self.slots) = (cells as u16, slots as u16);
        (self.suffixes, self.pairs) = (suffixes as u16, pairs as u16);
        let items = cells * size_of::<Cell>()
            + slots * size_of::<u16>()
            + suffixes * size_of::<Suffix>()
            + pairs * size_of::<Pair>()
            + passages * size_of::<Passage>();
        self.scratch = (items / 4 + QUEUE + self.link_words(passages)) as u32;
        self.resize(bytes / 110, bytes / 110 / 2);
    }

    /// Makes room for so many edges and states. The log gets the rest.
    pub fn resize(&mut self, edges: usize, states: usize) {
        (self.edges, self.states) =
            (edges.min(MAX_LEARNED_EDGES), states.min(usize::from(MAX_SYMBOL) + 1));
        let graph = self.states * (size_of::<Node>() / 4)
            + self.link_words(2 * self.edges)
            + self.link_words(self.buckets())
            + self.link_words(self.edges);
        self.log_start = graph as u32 + self.scratch;
        let taken = self.log_start as usize + self.edges * (size_of::<Edge>() / 4);
        self.log = (self.bytes / 4).saturating_sub(taken) as u32;
    }

    /// Makes room for a graph of this size, and as much for it to grow as leaves `log` bytes of log.
    /// If the graph and the log do not fit, it stays as it is, and says so.
    pub fn hold(&mut self, edges: usize, states: usize, log: usize) -> bool {
        let (before, log) = ((self.edges, self.states), log.max(self.least_log()));
        let spare = (edges / 2 + 8 + self.bytes / 512, states / 2 + 4 + self.bytes / 2048);
        for eighths in (0..9).rev() {
            self.resize(
                (edges + spare.0 * eighths / 8).max(4),
                (states + spare.1 * eighths / 8).max(4),
            );
            if self.log() >= log {
                return true;
            }
        }
        self.resize(before.0, before.1);
        false
    }

    /// The bytes in the log.
    pub fn log(&self) -> usize {
        4 * self.log as usize
    }

    /// No layout of the block has a shorter log.
    pub fn least_log(&self) -> usize {
        (self.bytes / 6).max(320)
    }

    /// The bytes that the records which are never forgotten may fill.
    pub fn room_for_permanent(&self) -> usize {
        self.least_log() / 2 - 96
    }

    /// The symbols that can have a request. Their table then has a quarter of the passages' room.
    pub fn room_for_requests(&self) -> usize {
        self.passages as usize
    }

    /// A text is compacted when it is longer than this, however well it is compressed. That bounds
    /// the time of a replay.
    pub fn longest_text(&self) -> usize {
        self.bytes.saturating_mul(64).min(self.bytes / 2 + (16 << 20))
    }

    /// A mask of the bits that a place can have.
    pub fn places(&self) -> u32 {
        u32::MAX >> ((self.longest_text() + self.bytes / 4 * 3) as u32).leading_zeros()
    }

    /// About the smallest block whose first layout will do, or else the largest that is of use.
    pub fn smallest(will_do: &dyn Fn(Self) -> bool) -> usize {
        let mut bytes = SMALLEST;
        while bytes < MAX_LEARNER_BYTES && !will_do(Self::new(bytes)) {
            bytes += bytes / 64 * 4;
        }
        HANDLE + bytes.min(MAX_LEARNER_BYTES)
    }

    /// The bytes that work on so many edges and bytes of log touches, at most.
    pub fn used(&self, edges: usize, logged: usize) -> usize {
        let width = if self.is_narrow() { 2 } else { 4 };
        let unlisted =
            (self.passages as usize).saturating_sub(logged) * (size_of::<Passage>() + width);
        let graph = edges * (size_of::<Edge>() + size_of::<Node>() / 2 + 4 * width);
        (4 * self.scratch as usize - unlisted + graph + logged).min(self.bytes)
    }

    pub fn is_narrow(&self) -> bool {
        self.bytes <= NARROW
    }

    fn link_words(&self, links: usize) -> usize {
        Links::words_for(links, self.is_narrow())
    }

    pub fn buckets(&self) -> usize {
        floor_power(self.edges.min(4096).max(self.edges / 8))
    }

    /// Where the edges start, in words.
    pub fn edges_start(&self) -> usize {
        (self.log_start + self.log) as usize
    }
}
