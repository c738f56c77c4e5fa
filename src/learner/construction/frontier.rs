//! The frontier: the undecided edges, roughly the busiest first, by scans with a falling bar.

use bytemuck::Zeroable;

use super::passages::Passages;
use crate::learner::array::NONE;
use crate::learner::store::graph::{Graph, NOWHERE};

#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Frontier {
    next: u32,
    /// An edge with this weight is taken, and the next scan starts a little below `busiest`.
    bar: u32,
    busiest: u32,
}

impl Frontier {
    pub const START: Self = Self { next: 0, bar: u32::MAX, busiest: 0 };

    /// Looks at a few edges, and gives the next to decide. That is `NONE` if no trace waits any more.
    pub fn step(&mut self, graph: &Graph, passages: &Passages) -> Option<u32> {
        loop {
            let index = self.next;
            if index == graph.sizes.edges {
                let busiest = self.busiest;
                *self = Self { next: 0, bar: busiest - busiest / 8, busiest: 0 };
                return (busiest == 0).then_some(NONE);
            }
            self.next += 1;
            let edge = graph.edge(index);
            if edge.target == NOWHERE && edge.is_live() && passages.heads.get(index) != NONE {
                // The traces that a decision releases may add to edges that this scan has passed.
                let total = edge.total();
                self.busiest = total.min(self.bar).max(self.busiest);
                if total >= self.bar {
                    return Some(index);
                }
            }
            if self.next.is_multiple_of(8) {
                return None;
            }
        }
    }
}
