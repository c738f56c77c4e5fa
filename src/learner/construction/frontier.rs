//! The frontier: the undecided edges, roughly the busiest first, by scans with a falling bar.

use super::passages::Passages;
use crate::learner::store::graph::{Graph, NOWHERE};
use crate::learner::work::{Checked, Meter};

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Frontier {
    next: u32,
    /// An edge with this weight is taken, and the next scan starts a little below `busiest`.
    bar: u32,
    busiest: u32,
}

pub(in crate::learner) enum Found {
    Edge(usize),
    /// No trace waits any more.
    Nothing,
}

impl Frontier {
    pub const START: Self = Self { next: 0, bar: u32::MAX, busiest: 0 };

    #[cfg_attr(target_os = "none", inline(never))]
    pub fn run(
        &mut self,
        graph: &Graph,
        passages: &Passages,
        meter: &mut Meter,
    ) -> Checked<Option<Found>> {
        while !self.next.is_multiple_of(8) || meter.tick() {
            let index = self.next as usize;
            if index == graph.sizes.edges {
                if self.busiest == 0 {
                    return Ok(Some(Found::Nothing));
                }
                *self = Self { next: 0, bar: self.busiest - self.busiest / 8, busiest: 0 };
                continue;
            }
            let edge = graph.edge(index)?;
            self.next += 1;
            if edge.target == NOWHERE && edge.is_live() && passages.heads.get(index)?.is_some() {
                // The traces that a decision releases may add to edges that this scan has passed.
                self.busiest = edge.total().min(self.bar).max(self.busiest);
                if edge.total() >= self.bar {
                    return Ok(Some(Found::Edge(index)));
                }
            }
        }
        Ok(None)
    }
}
