//! What the jobs of construction share.
//!
//! Each job is a small value that remembers how far it has come. Its `step` does a bounded amount
//! of work in a [`Workspace`], and says when it is done.
//!
//! A new job passes through the stack, and the jobs that one function makes do not share their
//! room there. So the functions that make them are kept out of line, for a small device's sake.

use super::bad;
use super::futures::Futures;
use super::graph::{Graph, Sizes};
use super::layout::{Indices, Layout, Parts};
use super::log::Token;
use super::nats::Nats;

/// How many light items, such as tokens or edges, one step of a job handles.
pub(super) const BATCH: usize = 64;

/// What outlasts a step, beside the block and the job.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Context {
    pub layout: Layout,
    pub sizes: Sizes,
    /// The bytes used in the log and in the archive.
    pub logged: usize,
    pub archived: usize,
    pub open_ended: bool,
    /// The evidence that refutes a merge.
    pub threshold: Nats,
    pub bad: Option<&'static bad::Steps>,
}

/// What the work is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Goal {
    /// To make room in the log.
    Room,
    Model,
}

pub(super) struct Workspace<'a> {
    pub graph: Graph<'a>,
    /// The used part of the log.
    pub log: &'a mut [u8],
    /// For the place after each listed passage, that of the one before it over the same edge.
    pub earlier: Indices<'a>,
    pub futures: Futures<'a>,
    /// The space for the archive, and how many bytes at its end are used.
    pub archive: &'a mut [u8],
    pub archived: usize,
    pub goal: Goal,
    pub layout: &'a Layout,
    pub open_ended: bool,
    pub threshold: Nats,
    pub bad: Option<&'static bad::Steps>,
    /// The work done. A unit is about the cost of running one symbol through the graph.
    pub spent: usize,
}

impl<'a> Workspace<'a> {
    #[inline(never)]
    pub(super) fn open(block: &'a mut [u32], context: &'a mut Context, goal: Goal) -> Self {
        let layout = &context.layout;
        let Parts { log, graph, mut scratch, archive } = layout.divide(block, &mut context.sizes);
        Self {
            graph,
            log: log.get_mut(..context.logged).unwrap_or_default(),
            futures: layout.futures(&mut scratch),
            earlier: layout.indices(&mut scratch, layout.log + 1),
            archive,
            archived: context.archived,
            goal,
            layout,
            open_ended: context.open_ended,
            threshold: context.threshold,
            bad: context.bad,
            spent: 0,
        }
    }

    /// The token at `at`, which moves past it.
    #[inline]
    pub(super) fn read(&self, at: &mut usize) -> Option<Token> {
        Token::read(self.log, at)
    }

    /// Where the record of `edge` starts in the archive. For an edge that is not kept, the end.
    pub(super) fn record_place(&self, edge: usize) -> usize {
        if edge < self.graph.sizes.kept { self.graph.record(edge) } else { self.archive.len() }
    }

    /// The thinning that leaves a sample's worth of `passages`.
    pub(super) fn thinning_for(&self, passages: u32) -> u8 {
        let samples = self.futures.capacity() as u32;
        (0..30).find(|thinning| passages >> thinning <= samples).unwrap_or(30)
    }
}

/// Whether the passage at `place` is among one in 2^`thinning`.
///
/// The choice looks random, so that a sample is fair even when the traces come sorted.
#[inline]
pub(super) fn is_chosen(place: usize, thinning: u8) -> bool {
    let mixed = (place as u32).wrapping_mul(0x9E37_79B1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) <= u32::MAX.wrapping_shr(thinning.into())
}
