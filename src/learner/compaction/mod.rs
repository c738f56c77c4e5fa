//! Compaction: when the log is full, its passages become counts on the graph's edges, and only a
//! sample of them is retained.
//!
//! The sample has about as many passages of each edge, however rare it is or however long ago it
//! was taken, and at least one: its *witness*. So behaviour is not lost because it stays away.

mod retain;
mod stretch;

use bytemuck::Zeroable;

use self::retain::Retain;
pub(super) use self::retain::Terms;
use super::construction::brief::Brief;
use super::construction::workspace::Workspace;
use super::store::graph::{END, Graph, NOWHERE, mark};
use super::work::Meter;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    /// Take the marks of the witnesses off the edges.
    Clear,
    Retain,
    /// Make the edges the kept ones.
    Keep,
}

/// The sample is first only measured, with ever lower quotas until it fits, and then written.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Compact {
    pub retain: Retain,
    step: Step,
    /// A count is about to overflow, so all are halved.
    halves: bool,
    /// The next edge.
    next: u32,
}

impl Compact {
    /// Does a little, and says whether compaction is over. The weight of each edge is the count of all
    /// its passages. The new text is left at the front of the scratch.
    #[inline(never)]
    pub fn step(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) -> bool {
        let (index, graph) = (self.next, &mut work.graph);
        if self.step == Step::Retain {
            let is_done = self.retain.step(work, brief, meter);
            let terms = &mut self.retain.terms;
            if terms.is_in_earnest {
                if is_done {
                    (self.step, work.graph.sizes.kept) = (Step::Keep, 0);
                }
            } else if terms.quota > 0 && self.retain.is_short {
                (terms.quota, self.step) = (terms.quota - terms.quota / 6 - 1, Step::Clear);
            } else if is_done {
                (terms.is_in_earnest, self.step) = (true, Step::Clear);
            }
        } else if index < graph.sizes.edges {
            self.next += 1;
            meter.charge(2);
            if self.step == Step::Keep {
                keep(index, self.halves, graph);
            } else {
                let edge = graph.edge_mut(index);
                edge.marks &= !mark::WITNESSED;
                self.halves |= edge.weight >= 1 << 30;
            }
        } else if self.step == Step::Keep {
            return true;
        } else {
            let terms = self.retain.terms;
            self.retain = Retain::zeroed();
            (self.retain.terms, self.step, self.next) = (terms, Step::Retain, 0);
        }
        false
    }
}

/// Makes an edge the next kept one, if it is part of the automaton.
fn keep(index: u32, halves: bool, graph: &mut Graph) {
    let edge = graph.edge_mut(index);
    if edge.is_live() && !edge.is_entry() && (edge.target != NOWHERE || edge.symbol == END) {
        let pinned = if edge.has(mark::WITNESSED) { 0 } else { mark::PINNED };
        (edge.kept_target, edge.kept_marks) = (edge.target, edge.marks & mark::FORCED | pinned);
        edge.past = (edge.weight >> u8::from(halves)).max(1);
        let edge = *edge;
        *graph.edge_mut(graph.sizes.kept) = edge;
        graph.sizes.kept += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learner::store::graph::{ORIGIN, with_graph};

    #[test]
    fn edges_are_kept_with_their_counts_and_pinned_without_a_witness() {
        let edges = [(ORIGIN, 1, 1, 5), (1, 0, NOWHERE, 1), (1, 1, 2, 8), (2, END, NOWHERE, 1)];
        with_graph(&edges, |graph| {
            graph.edge_mut(2).marks |= mark::WITNESSED;
            (0..4).for_each(|index| keep(index, true, graph));
            let kept = (0..graph.sizes.kept).map(|index| graph.edge(index));
            let kept = Vec::from_iter(kept.map(|edge| (edge.symbol, edge.past, edge.kept_marks)));
            assert_eq!(kept, [(1, 4, 0), (END, 1, mark::PINNED)]);
        });
    }
}
