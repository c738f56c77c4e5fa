//! The sweep that comes before each replay. It removes the edges and states that no trace used,
//! clears the weights, and builds the graph's indices anew.

use bytemuck::Zeroable;

use super::passages::Passages;
use crate::learner::array::NONE;
use crate::learner::store::graph::{BEGIN, Edge, Graph, NOWHERE, ORIGIN, Sizes, THIN_COUNT, mark};
use crate::learner::work::Meter;

/// The edge that a graph begins with. The start state has no other to be merged with.
const FIRST: Edge = Edge { kept_target: NOWHERE, ..Edge::new(ORIGIN, BEGIN, ORIGIN + 1) };

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
pub(in crate::learner) enum Start {
    /// From the kept edges, as they were at the last compaction.
    #[default]
    Kept,
    /// From the graph as it is.
    Present,
    /// The same, with each weight set to the passages up to the last compaction.
    Past,
    /// From the reserve.
    Reserve,
}

#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(in crate::learner) struct Sweep {
    start: Start,
    /// The buckets that have been cleared, the next edge to read, and all that are to be read.
    cleared: u32,
    next: u32,
    edges: u32,
    /// The number of an edge, which is kept up to date as edges move.
    pub bookmark: u32,
}

impl Sweep {
    pub fn new(start: Start, sizes: &mut Sizes, bookmark: u32) -> Self {
        let edges = match start {
            Start::Kept => sizes.kept,
            Start::Reserve => core::mem::take(&mut sizes.reserved),
            Start::Present | Start::Past => sizes.edges,
        };
        (sizes.edges, sizes.states, sizes.taken, sizes.first_free, sizes.widest) = (0, 0, 0, 0, 0);
        Self { start, cleared: 0, next: 0, edges, bookmark }
    }

    /// Does a little, and says whether the sweep is done.
    #[inline(never)]
    pub fn step(&mut self, graph: &mut Graph, passages: &mut Passages, meter: &mut Meter) -> bool {
        meter.charge(1);
        if graph.clear_buckets(&mut self.cleared) {
            return false;
        }
        let is_old = self.next < self.edges;
        if !is_old && graph.sizes.edges > 0 {
            *passages.used = 0;
            return true;
        }
        let mut edge = match self.start {
            _ if !is_old => FIRST,
            Start::Reserve => graph.edges[self.next],
            _ => *graph.edge(self.next),
        };
        if is_old && self.start == Start::Kept {
            (edge.target, edge.marks, edge.stamp) = (edge.kept_target, edge.kept_marks, 0);
        }
        let is_used =
            edge.has(mark::LIVE | mark::BANNED) || edge.has(mark::NOISE) && edge.weight > 0;
        if is_used || self.next < graph.sizes.kept || !is_old {
            if !(graph.take_state(edge.source)
                && graph.take_state(edge.target)
                && graph.take_state(edge.kept_target))
            {
                return false;
            }
            self.put_back(&mut edge, graph, passages);
            meter.charge(2);
        } else if graph.sizes.edges < self.bookmark {
            self.bookmark -= 1;
        }
        self.next += 1;
        false
    }

    fn put_back(&self, edge: &mut Edge, graph: &mut Graph, passages: &mut Passages) {
        let mut stays_live = mark::PINNED;
        let is_common = core::mem::take(&mut edge.weight) >= THIN_COUNT;
        if self.start != Start::Present {
            edge.thinning = 0;
        }
        if self.start == Start::Past {
            (edge.weight, stays_live) = (edge.past, mark::PINNED | mark::LIVE);
        }
        let is_live = edge.has(stays_live);
        edge.marks &= mark::KEPT | mark::NOISE | mark::BANNED;
        edge.marks |= u8::from(is_common) * mark::WITNESSED;
        let index = graph.add(edge);
        passages.heads.set(index, NONE);
        if is_live {
            graph.enliven(index);
        }
    }
}
