//! An audit: each edge of which there is news is decided again, with all its passages.

use bytemuck::Zeroable;

use super::brief::{Brief, Goal};
use super::distinguish::followers_refute;
use super::passages::shift_for;
use super::workspace::Workspace;
use crate::learner::statistics::Criterion;
use crate::learner::statistics::nats::{NAT, ln};
use crate::learner::store::graph::{BEGIN, Edge, NOWHERE, mark};
use crate::learner::tuning::*;
use crate::learner::work::scatter;

#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Audit {
    pub criterion: Criterion,
    /// An earlier stage has heeded the rates of the busy edges, so that is not done again.
    pub is_later_stage: bool,
    /// This audit has turned an edge, and some audit has.
    pub has_turned: bool,
    has_ever_turned: bool,
    /// There has been a change that the weights do not show.
    pub is_stale: bool,
    /// The weights are about to grow by this power of two.
    pub growth: u8,
    /// The next edge to audit, and the next to select.
    pub next: u32,
    selected: u32,
    /// The passages that the samples of the selected edges will take.
    reserved: u32,
}

impl Audit {
    /// Whether an edge is to be tested.
    pub fn is_due(&self, index: u32, work: &Workspace, brief: &Brief) -> bool {
        let (graph, edge) = (&work.graph, work.graph.edge(index));
        let is_into_hub = graph.sizes.is_stream && edge.symbol == BEGIN;
        if edge.target == NOWHERE || !edge.is_live() || is_into_hub {
            return false;
        } else if brief.goal == Goal::Model && edge.weight < edge.past {
            // The log does not outweigh the past, and no more traffic will come to undo a mistake.
            return false;
        } else if edge.has(mark::FORCED) && !brief.is_crowded(graph) {
            return true;
        }
        let is_by_rates = self.criterion == Criterion::Rates;
        if is_by_rates && self.is_later_stage && edge.weight >= work.tree.suffixes.len() / 4 {
            return false;
        }
        // A test by rates would only undo what the test by support has found on the same counts.
        if edge.stamp | u8::from(is_by_rates) == stamp(edge, Criterion::Support, work) {
            return false;
        } else if edge.is_entry() {
            return self.has_ever_turned;
        } else if edge.past == 0 || brief.goal == Goal::Model && !is_by_rates {
            return true;
        }
        // The longer its past, the more seldom an edge is tested, unless its target has a new edge.
        let luck = ln(scatter(index ^ (brief.compactions << 16)) >> 16) - ln(1 << 17);
        let has_grown = graph.first_edge(edge.target).wrapping_add(1) > graph.sizes.kept;
        let is_drawn = luck + ln(edge.past) < ln(edge.weight);
        edge.has(mark::FRESH)
            && (has_grown || is_drawn || followers_refute(edge, edge.target, graph))
    }

    pub fn note_turn(&mut self) {
        (self.has_turned, self.has_ever_turned, self.is_stale) = (true, true, true);
    }

    /// Notes how things stand with an edge that has just been decided.
    pub fn stamp(&self, index: u32, work: &mut Workspace) {
        work.graph.edge_mut(index).stamp = stamp(work.graph.edge(index), self.criterion, work);
    }

    /// Goes on to select the edges whose passages the next replay lists: the next ones of the audit,
    /// as far as there is room for their samples. It says whether all have been seen.
    pub fn select(&mut self, work: &mut Workspace, brief: &Brief) -> bool {
        let (index, edges) = (self.selected, work.graph.sizes.edges);
        if index == edges {
            (self.selected, self.reserved, self.growth) = (0, 0, 0);
            return true;
        }
        self.selected += 1;
        let (room, most) = (work.passages.room_for_samples(), work.tree.suffixes.len());
        let edge = work.graph.edge(index);
        let weight = edge.weight.min(u32::MAX >> self.growth) << self.growth;
        let shift = shift_for(weight, most);
        let mut is_selected = edge.target != NOWHERE;
        if is_selected && room < work.text.len().min(edges * most) {
            // While the weights are stale, there is no telling what will be due.
            is_selected = index >= self.next
                && self.reserved < room
                && (self.is_stale && edge.past == 0 || self.is_due(index, work, brief));
            if is_selected {
                let is_first = self.reserved == 0;
                self.reserved += (weight >> shift).max(edge.past.min(brief.quota)).max(1);
                is_selected = is_first || self.reserved <= room;
            }
        }
        work.graph.edge_mut(index).thinning = if is_selected { shift as u8 + 1 } else { 0 };
        false
    }
}

/// A byte that stands for the criterion and for the weights around an edge. It is never zero.
fn stamp(edge: &Edge, criterion: Criterion, work: &Workspace) -> u8 {
    // Once the sample is full, more passages are no news.
    let (most, node) = (work.tree.suffixes.len(), work.graph.node(edge.target));
    let level = |weight: u32, most: u32| (ln(weight.min(most)) * NEWS.get()) as u32 / NAT as u32;
    let levels =
        level(edge.weight, most) << 16 ^ level(node.weight, 4 * most) << 8 ^ u32::from(node.degree);
    ((scatter(levels) >> 25) as u8).max(1) * 2 + criterion as u8
}
