//! How the block is divided.
//!
//! ```text
//! | nodes and links | scratch | log | edges |
//! ```
//!
//! The log and the kept edges, which lie at the very end, are all that the learner knows. The
//! first two parts serve one job at a time, and hold the model afterwards.

use super::compaction::Area;
use super::construction::passages::{Passage, Passages};
use super::construction::requests::Requests;
use super::construction::tree::{Cell, Suffix, Tree};
use super::construction::workspace::Workspace;
use super::statistics::Pair;
use super::store::graph::{Edge, Graph, Node, Sizes};
use super::store::links::Links;
use super::store::log::{self, Fill, Log};
use super::work::{Checked, Fault, floor_power};
use crate::State;
use crate::limits::{MAX_LEARNED_EDGES, MAX_LEARNER_BYTES, MAX_SYMBOL};
use crate::memory::Arena;

/// The bytes at the head of the block that are set aside for the C handle, in every language.
pub(crate) const HANDLE: usize = 768;

/// The least that a learner works in, behind its handle.
pub(super) const SMALLEST: usize = 2048 - HANDLE;

/// Up to this size of block, every edge and every listed passage has a 16-bit number.
const NARROW: usize = 256 << 10;

/// The pairs of states that one search for a difference looks at.
const QUEUE: usize = 16;

/// The sizes of the parts. They follow from the bytes, and the room for edges and for states.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    pub bytes: usize,
    pub edges: usize,
    pub states: usize,
    /// Where the scratch, the log and the edges start, in words.
    scratch_start: usize,
    log_start: usize,
    edges_start: usize,
}

/// How much of the scratch is in use, during construction.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Used {
    passages: usize,
    cells: usize,
}

impl Layout {
    /// The first layout of a block, when nothing is known of the automaton.
    pub fn new(bytes: usize) -> Self {
        let blank = Self { bytes: bytes.min(MAX_LEARNER_BYTES) / 4 * 4, ..Self::default() };
        let edges = blank.bytes / 104;
        blank.with(edges, edges / 2)
    }

    /// The same block with room for so many edges and states. The log gets the rest.
    pub fn with(self, edges: usize, states: usize) -> Self {
        let (edges, states) =
            (edges.min(MAX_LEARNED_EDGES), states.min(usize::from(MAX_SYMBOL) + 1));
        let sized = Self { edges, states, ..self };
        let scratch_start = (states * size_of::<Node>()
            + self.link_bytes(2 * edges)
            + self.link_bytes(edges)
            + self.link_bytes(sized.buckets()))
            / 4;
        let log_start = scratch_start + self.scratch() / 4;
        let edges_start = (self.bytes.saturating_sub(edges * size_of::<Edge>()) / 4).max(log_start);
        Self { scratch_start, log_start, edges_start, ..sized }
    }

    /// The layout for a graph of this size, with as much room to grow as leaves `log` bytes of log.
    /// None if the graph and the log do not fit.
    pub fn holding(self, edges: usize, states: usize, log: usize) -> Option<Self> {
        let spare =
            |size: usize, least: usize, eighths: usize| size + (size / 2 + least) * eighths / 8;
        (0..=8)
            .rev()
            .map(|eighths| {
                self.with(
                    spare(edges, 8 + self.bytes / 512, eighths).max(4),
                    spare(states, 4 + self.bytes / 2048, eighths).max(4),
                )
            })
            .find(|layout| layout.log() >= log.max(self.least_log()))
    }

    /// The bytes in the log.
    #[inline(always)]
    pub fn log(&self) -> usize {
        4 * (self.edges_start - self.log_start)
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
        self.passages()
    }

    /// A text is compacted when it is longer than this, however well it is compressed. That bounds
    /// the time of a replay.
    pub fn longest_text(&self) -> usize {
        self.bytes.saturating_mul(64).min(self.bytes / 2 + (16 << 20))
    }

    /// A mask of the bits that a place can have.
    #[inline]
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
        let listed = self.passages().min(logged) * (size_of::<Passage>() + self.width());
        let graph = edges * (size_of::<Edge>() + size_of::<Node>() / 2 + 4 * self.width());
        (self.tree_bytes() + listed + graph + logged).min(self.bytes)
    }

    fn width(&self) -> usize {
        if self.bytes <= NARROW { 2 } else { 4 }
    }

    fn link_bytes(&self, links: usize) -> usize {
        Arena::bytes_for::<u8>(links * self.width())
    }

    fn buckets(&self) -> usize {
        floor_power(self.edges.min(4096).max(self.edges / 8))
    }

    fn cells(&self) -> usize {
        (self.bytes.saturating_sub(4096) / 128).max(self.bytes / 256).clamp(6, 2000)
    }

    /// The most passages over an edge that one decision looks at.
    fn suffixes(&self) -> usize {
        (self.bytes / 128).clamp(8, 1000)
    }

    /// The most symbols that are compared at one place.
    fn pairs(&self) -> usize {
        (self.bytes / 512).clamp(6, 128)
    }

    fn passages(&self) -> usize {
        self.bytes / 112 + self.bytes.saturating_sub(64 << 10) / 96
    }

    fn slots(&self) -> usize {
        2 * floor_power(self.cells() + self.cells() / 4)
    }

    fn tree_bytes(&self) -> usize {
        self.cells() * size_of::<Cell>()
            + self.slots() * 2
            + self.suffixes() * size_of::<Suffix>()
            + self.pairs() * size_of::<Pair>()
            + QUEUE * size_of::<[State; 2]>()
    }

    fn scratch(&self) -> usize {
        self.tree_bytes()
            + self.passages() * size_of::<Passage>()
            + self.link_bytes(self.passages())
    }

    /// Where the scratch and the log start, in bytes.
    pub fn starts(&self) -> [usize; 2] {
        [4 * self.scratch_start, 4 * self.log_start]
    }

    /// The words of the log, and the room for edges.
    pub fn kept<'a>(&self, block: &'a [u32]) -> Checked<(&'a [u32], &'a [Edge])> {
        let (log, edges) = block
            .get(self.log_start..)
            .and_then(|rest| rest.split_at_checked(self.log() / 4))
            .ok_or(Fault)?;
        Ok((log, bytemuck::try_cast_slice(edges).or(Err(Fault))?))
    }

    /// The log, and the scratch as a table of words.
    #[inline(always)]
    pub fn log_and_table<'a>(
        &self,
        block: &'a mut [u32],
        fill: &'a mut Fill,
    ) -> Checked<(Log<'a>, &'a mut [u32])> {
        let both = block.get_mut(self.scratch_start..self.edges_start).ok_or(Fault)?;
        let (table, words) =
            both.split_at_mut_checked(self.log_start - self.scratch_start).ok_or(Fault)?;
        Ok((Log { words, fill }, table))
    }

    /// The room for the model, which is all before the log, and the edges.
    pub fn model_and_edges<'a>(
        &self,
        block: &'a mut [u32],
    ) -> Checked<(&'a mut [u32], &'a mut [Edge])> {
        let (front, edges) = block.split_at_mut_checked(self.edges_start).ok_or(Fault)?;
        Ok((
            front.get_mut(..self.log_start).ok_or(Fault)?,
            bytemuck::try_cast_slice_mut(edges).or(Err(Fault))?,
        ))
    }

    /// The graph, the heads of the lists of passages, and the scratch with the log behind it.
    #[inline(never)]
    pub fn divide<'a>(
        &self,
        block: &'a mut [u32],
        sizes: &'a mut Sizes,
        fill: Fill,
    ) -> Checked<(Graph<'a>, Links<'a>, Area<'a>)> {
        let (front, edges) = block.split_at_mut_checked(self.edges_start).ok_or(Fault)?;
        let (front, words) = front.split_at_mut_checked(self.scratch_start).ok_or(Fault)?;
        let (arena, width) = (&mut Arena::new(front), self.width());
        // A short log needs few buckets, and they are cleared often.
        let buckets = self.buckets().min(16 * floor_power(sizes.kept + fill.bytes() / 16 + 1));
        let heads = Links::carve(arena, self.edges, width);
        let graph = Graph {
            edges: bytemuck::try_cast_slice_mut(edges).or(Err(Fault))?,
            nodes: arena.carve(self.states),
            links: Links::carve(arena, 2 * self.edges, width),
            buckets: Links::carve(arena, buckets, width),
            sizes,
        };
        Ok((graph, heads, Area { words, scratch: self.log_start - self.scratch_start, fill }))
    }

    #[inline(never)]
    pub fn workspace<'a>(
        &self,
        block: &'a mut [u32],
        sizes: &'a mut Sizes,
        fill: Fill,
        used: &'a mut Used,
        requests: u16,
    ) -> Checked<Workspace<'a>> {
        let (graph, heads, area) = self.divide(block, sizes, fill)?;
        let (scratch, log) = area.words.split_at_mut_checked(area.scratch).ok_or(Fault)?;
        let arena = &mut Arena::new(scratch);
        // The table of requests takes its room from the passages.
        let taken = usize::from(requests).div_ceil(size_of::<Passage>() / size_of::<u16>());
        Ok(Workspace {
            requests: Requests(arena.carve(requests.into())),
            text: log::text(log, &fill)?,
            graph,
            tree: Tree {
                cells: arena.carve(self.cells()),
                slots: arena.carve(self.slots()),
                suffixes: arena.carve(self.suffixes()),
                width: self.pairs() as u8 + 1,
                used: &mut used.cells,
            },
            pairs: arena.carve(self.pairs()),
            queue: arena.carve(QUEUE),
            passages: Passages {
                heads,
                pool: arena.carve(self.passages() - taken),
                links: Links::carve(arena, self.passages(), self.width()),
                used: &mut used.passages,
            },
        })
    }
}

/// Moves bytes within the block, a few at a time. The two ranges may overlap.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub from: usize,
    pub to: usize,
    /// The bytes that are still to be moved.
    pub bytes: usize,
}

impl Move {
    pub fn run(&mut self, block: &mut [u32], meter: &mut super::work::Meter) -> Checked<bool> {
        use super::work::Table;
        // All three are whole words, or rounded up to them.
        while self.bytes > 0 && meter.tick() {
            for _ in 0..self.bytes.div_ceil(4).min(8) {
                self.bytes = (self.bytes - 1) / 4 * 4;
                let offset = if self.to > self.from { self.bytes / 4 } else { 0 };
                *block.item_mut(self.to / 4 + offset)? = *block.item(self.from / 4 + offset)?;
                if self.to <= self.from {
                    (self.from, self.to) = (self.from + 4, self.to + 4);
                }
            }
        }
        Ok(self.bytes == 0)
    }
}
