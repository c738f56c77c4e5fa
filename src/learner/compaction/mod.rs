//! Compaction: when the log is full, its passages become counts on the graph's edges, and only a
//! sample of them is retained.
//!
//! The sample has about as many passages of each edge, however rare it is or however long ago it
//! was taken, and at least one: its *witness*. So behaviour is not lost because it stays away.

mod retain;
mod stretch;

use self::retain::Retain;
pub(super) use self::retain::{Area, Terms};
use super::store::graph::{END, Edge, Graph, NOWHERE, mark};
use super::work::{Checked, Meter};

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Take the marks of the witnesses off the edges, from this one on.
    Clear(usize),
    Retain(Retain),
    /// Make the edges from this one on the kept ones. So many are already.
    Keep(usize, usize),
}

/// The sample is first only measured, with ever lower quotas until it fits, and then written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Compact {
    step: Step,
    is_trial: bool,
    /// A count is about to overflow, so all are halved.
    halves: bool,
    /// The passages that are retained of each edge.
    pub quota: u32,
    /// The bytes of the new text, and the passages in it.
    pub bytes: usize,
    pub passages: u32,
    /// The kept edges name no state from this one on.
    pub states: usize,
}

impl Compact {
    /// It starts a little above the quota of the last time.
    pub fn new(quota: u32) -> Self {
        Self {
            step: Step::Clear(0),
            is_trial: true,
            halves: false,
            quota: quota + quota / 16 + 1,
            bytes: 0,
            passages: 0,
            states: 0,
        }
    }

    /// The weight of each edge is the count of all its passages. The new text is left at the front
    /// of the area.
    #[inline(never)]
    pub fn step(
        &mut self,
        area: &mut Area,
        graph: &mut Graph,
        terms: &Terms,
        meter: &mut Meter,
    ) -> Checked<bool> {
        match &mut self.step {
            Step::Clear(next) if *next < graph.sizes.edges => {
                let edge = graph.edge_mut(*next)?;
                edge.marks &= !mark::WITNESSED;
                self.halves |= edge.weight >= 1 << 30;
                *next += 1;
                meter.charge(1);
            }
            Step::Clear(_) => {
                self.step = Step::Retain(Retain::new(self.quota, self.is_trial, terms))
            }
            Step::Retain(retain) => {
                let is_done = retain.run(area, graph, terms, meter)?;
                if self.is_trial && self.quota > 0 && retain.output.is_short {
                    (self.quota, self.step) = (self.quota - self.quota / 6 - 1, Step::Clear(0));
                } else if is_done && self.is_trial {
                    (self.is_trial, self.step) = (false, Step::Clear(0));
                } else if is_done {
                    (self.bytes, self.passages) = (retain.output.bytes, retain.output.passages);
                    self.step = Step::Keep(0, 0);
                }
            }
            Step::Keep(next, kept) if *next < graph.sizes.edges => {
                let edge = *graph.edge(*next)?;
                if edge.is_live()
                    && !edge.is_entry()
                    && (edge.target != NOWHERE || edge.symbol == END)
                {
                    let pinned = if edge.has(mark::WITNESSED) { 0 } else { mark::PINNED };
                    let kept_marks = edge.marks & mark::FORCED | pinned;
                    *graph.edge_mut(*kept)? = Edge {
                        kept_target: edge.target,
                        past: (edge.weight >> u8::from(self.halves)).max(1),
                        kept_marks,
                        ..edge
                    };
                    *kept += 1;
                    self.states = self.states.max(
                        edge.source.max(edge.target.wrapping_add(1).saturating_sub(1)) as usize + 1,
                    );
                }
                *next += 1;
                meter.charge(2);
            }
            &mut Step::Keep(_, kept) => {
                graph.sizes.kept = kept;
                return Ok(true);
            }
        }
        Ok(false)
    }
}
