//! An audit: each edge of which there is news is decided again, with all its passages.

use super::brief::{Brief, Goal};
use super::passages::shift_for;
use super::workspace::Workspace;
use crate::learner::statistics::Criterion;
use crate::learner::statistics::nats::{NAT, ln};
use crate::learner::store::graph::{Edge, NOWHERE, mark};
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Meter, scatter};

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Audit {
    pub criterion: Criterion,
    /// An earlier stage has heeded the rates of the busy edges. More of them would only show habits.
    pub is_later_stage: bool,
    /// The next edge.
    pub next: u32,
    /// This audit has turned an edge, and some audit has.
    pub has_turned: bool,
    pub has_ever_turned: bool,
    /// The work that had been done at the first change that the weights do not show.
    pub stale_since: Option<u32>,
}

impl Audit {
    /// Whether an edge is to be tested.
    pub fn is_due(&self, index: usize, work: &Workspace, brief: &Brief) -> Checked<bool> {
        let (graph, edge) = (&work.graph, work.graph.edge(index)?);
        if edge.target == NOWHERE || !edge.is_live() {
            return Ok(false);
        } else if edge.has(mark::FORCED) && !brief.is_crowded(graph) {
            return Ok(true);
        }
        let is_busy = edge.weight as usize >= work.tree.suffixes.len() / 4;
        if self.criterion == Criterion::Rates && self.is_later_stage && is_busy {
            return Ok(false);
        }
        // A test by rates would only undo what the test by support has found on the same counts.
        let stamp = stamp(edge, Criterion::Support, work)?;
        if edge.stamp == stamp || edge.stamp == stamp - 1 && self.criterion == Criterion::Rates {
            return Ok(false);
        } else if edge.is_entry() {
            return Ok(self.has_ever_turned);
        } else if edge.past == 0
            || brief.goal == Goal::Model && self.criterion == Criterion::Support
        {
            return Ok(true);
        }
        // The longer its past, the more seldom an edge is tested, unless its target has a new edge.
        let luck = u64::from(scatter(index as u32 ^ (brief.compactions << 16)) >> 16);
        let is_turn = (luck * u64::from(edge.past)) >> 16 < 2 * u64::from(edge.weight.max(1));
        let has_grown =
            graph.first_edge(edge.target)?.is_some_and(|newest| newest >= graph.sizes.kept);
        Ok(edge.has(mark::FRESH) && (is_turn || has_grown))
    }
}

/// A byte that stands for the criterion and for the weights around an edge. It is never zero.
pub(in crate::learner) fn stamp(
    edge: &Edge,
    criterion: Criterion,
    work: &Workspace,
) -> Checked<u8> {
    // Once the sample is full, more passages are no news.
    let (most, node) = (work.tree.suffixes.len() as u32, work.graph.node(edge.target)?);
    let level = |weight: u32, most: u32| (ln(weight.min(most)) * NEWS.get()) as u32 / NAT as u32;
    let levels =
        level(edge.weight, most) << 16 ^ level(node.weight, 4 * most) << 8 ^ u32::from(node.degree);
    Ok(((scatter(levels) >> 25) as u8).max(1) * 2 + criterion as u8)
}

/// Selects the edges whose passages the next replay lists: the next ones of the audit, as far as
/// there is room for their samples.
#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Select {
    next: usize,
    room: usize,
    /// The weights are about to grow by this power of two.
    growth: u8,
}

impl Select {
    pub fn new(growth: u8) -> Self {
        Self { next: 0, room: usize::MAX, growth }
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        audit: &Audit,
        work: &mut Workspace,
        brief: &Brief,
        meter: &mut Meter,
    ) -> Checked<bool> {
        let (all, most) = (work.passages.room_for_samples(), work.tree.suffixes.len());
        let is_roomy =
            all >= (work.text.len() as usize).min(work.graph.sizes.edges.saturating_mul(most));
        while self.next < work.graph.sizes.edges && meter.tick() {
            let (index, edge) = (self.next, work.graph.edge(self.next)?);
            let weight = edge.weight.saturating_mul(1 << self.growth);
            let shift = shift_for(weight, most);
            let needed = (weight >> shift).max(edge.past.min(brief.quota)).max(1) as usize;
            // While the weights are stale, there is no telling what will be due.
            let is_wanted = edge.target != NOWHERE
                && (is_roomy
                    || index >= audit.next as usize
                        && self.room > 0
                        && (audit.stale_since.is_some() && edge.past == 0
                            || audit.is_due(index, work, brief)?));
            let is_selected = is_wanted && (is_roomy || needed <= self.room);
            if is_wanted {
                self.room = self.room.min(all).saturating_sub(needed);
            }
            work.graph.edge_mut(index)?.thinning = if is_selected { shift as u8 + 1 } else { 0 };
            self.next += 1;
            meter.charge(2);
        }
        Ok(self.next == work.graph.sizes.edges)
    }
}
