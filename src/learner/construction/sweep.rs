//! The sweep that comes before each replay. It removes the edges and states that no trace used,
//! clears the weights, and builds the graph's indices anew.

use bytemuck::Zeroable;

use super::passages::Passages;
use crate::learner::store::graph::{BEGIN, Edge, Graph, NOWHERE, Node, ORIGIN, Sizes, mark};
use crate::learner::work::{Checked, Fault, Meter, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::learner) enum Start {
    /// From the kept edges, as they were at the last compaction.
    #[default]
    Kept,
    /// From the graph as it is.
    Present,
    /// The same, with each weight set to the passages up to the last compaction.
    Past,
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Sweep {
    start: Start,
    /// The next bucket to clear, and then that number plus the next edge to read.
    next: usize,
    edges: usize,
    /// The number of an edge, which is kept up to date as edges move.
    pub bookmark: usize,
}

impl Sweep {
    pub fn new(start: Start, sizes: &mut Sizes, bookmark: usize) -> Self {
        let edges = if start == Start::Kept { sizes.kept } else { sizes.edges };
        (sizes.edges, sizes.states, sizes.taken, sizes.first_free, sizes.widest) = (0, 0, 0, 0, 0);
        Self { start, next: 0, edges, bookmark }
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        graph: &mut Graph,
        passages: &mut Passages,
        meter: &mut Meter,
    ) -> Checked<bool> {
        meter.repeat(|meter| self.step(graph, passages, meter))
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn step(
        &mut self,
        graph: &mut Graph,
        passages: &mut Passages,
        meter: &mut Meter,
    ) -> Checked<bool> {
        let buckets = graph.buckets.len();
        meter.charge(1);
        if self.next < buckets {
            let until = buckets.min(self.next + 8);
            (self.next..until).try_for_each(|bucket| graph.buckets.set(bucket, None))?;
            self.next = until;
        } else if self.next < buckets + self.edges {
            let index = self.next - buckets;
            let edge = *graph.edge(index)?;
            // The states up to the highest that the edge names are cleared first.
            let named = [edge.source, edge.kept_target, self.target(&edge)];
            if named.iter().any(|&s| s != NOWHERE && usize::from(s) >= graph.sizes.states) {
                *graph.nodes.item_mut(graph.sizes.states)? = Node::zeroed();
                graph.sizes.states += 1;
                return Ok(false);
            }
            self.next += 1;
            if index < graph.sizes.kept
                || edge.has(mark::LIVE | mark::BANNED)
                || edge.has(mark::NOISE) && edge.weight > 0
            {
                named.iter().try_for_each(|&state| graph.take_state(state))?;
                self.put_back(&edge, graph, passages)?;
                meter.charge(2);
            } else if graph.sizes.edges < self.bookmark {
                self.bookmark -= 1;
            }
        } else {
            if graph.sizes.edges == 0 {
                // The start state has no other to be merged with.
                (graph.sizes.states, graph.sizes.taken) = (0, 0);
                let (_origin, start) = (graph.new_state()?, graph.new_state()?.ok_or(Fault)?);
                let begin = Edge { kept_target: NOWHERE, ..Edge::new(ORIGIN, BEGIN, start) };
                self.put_back(&begin, graph, passages)?;
            }
            *passages.used = 0;
            return Ok(true);
        }
        Ok(false)
    }

    fn target(&self, edge: &Edge) -> u16 {
        if self.start == Start::Kept { edge.kept_target } else { edge.target }
    }

    fn put_back(&self, old: &Edge, graph: &mut Graph, passages: &mut Passages) -> Checked {
        let mut edge = Edge {
            target: self.target(old),
            marks: old.marks & (mark::KEPT | mark::NOISE | mark::BANNED),
            weight: 0,
            ..*old
        };
        match self.start {
            Start::Kept => (edge.thinning, edge.stamp, edge.marks) = (0, 0, old.kept_marks),
            Start::Present => {}
            Start::Past => (edge.thinning, edge.weight) = (0, old.past),
        }
        let index = graph.add(edge)?.ok_or(Fault)?;
        passages.heads.set(index, None)?;
        if edge.has(mark::PINNED) || self.start == Start::Past && old.is_live() {
            graph.enliven(index)?;
        }
        Ok(())
    }
}
