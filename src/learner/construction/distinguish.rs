//! Looking for a word that leads from two states to two that plainly allow different symbols.
//!
//! The suffix tree of an edge thins out with depth, and the counts of states do not. So this keeps
//! states apart whose difference lies too far ahead for the tree.

use bytemuck::Zeroable;

use super::compare::PAIR_WORK;
use super::workspace::Workspace;
use crate::State;
use crate::learner::array::{Array, NONE};
use crate::learner::statistics::nats::Nats;
use crate::learner::statistics::support::{EValues, surprise};
use crate::learner::store::followers::Followers;
use crate::learner::store::graph::{Edge, Graph, NOWHERE, THIN_COUNT};
use crate::learner::tuning::*;
use crate::learner::work::Meter;

/// Whether the followers of an edge show that it does not lead to `state`: one of the two has long lacked
/// a symbol that the other has.
pub(super) fn followers_refute(edge: &Edge, state: State, graph: &Graph) -> bool {
    let (node, followers, mut theirs) = (graph.node(state), edge.followers, 0);
    if followers.passages() == 0 || u32::from(node.degree) > WIDE.count() {
        return false;
    }
    let (mut next, mut missed, mut most) = (graph.first_edge(state), 0u32, 0);
    let edges = core::iter::from_fn(|| (next != NONE).then(|| graph.next_edge(&mut next)));
    for onward in edges.take(2 * WIDE.count() as usize).filter(|onward| onward.is_live()) {
        let bit = Followers::bit(onward.symbol);
        theirs |= bit;
        if followers.bits() & bit == 0 {
            (missed, most) = (missed.saturating_add(onward.total()), most.max(onward.total()));
        }
    }
    // Traffic that lacks much of what the state does is in a phase of its own, and no fair sample.
    let is_fair = missed < node.total() / 8 * 3;
    is_fair && surprise(most, node.total(), followers.passages()) > ABSENCE.nats()
        || followers.bits() & !theirs != 0
            && node.total() > 2 * followers.passages().min(BUSY.count())
}

/// A breadth-first search through pairs of states. The pairs lie in the workspace's queue.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Distinguish {
    found: u32,
    done: u32,
}

impl Distinguish {
    /// The states are two different ones.
    pub fn start(&mut self, one: State, other: State, queue: &mut Array<u32>) {
        *self = Self::zeroed();
        self.add(one, other, queue);
    }

    /// Compares one pair of states. Says whether the first two differ, once that is known.
    #[inline(never)]
    pub fn step(
        &mut self,
        work: &mut Workspace,
        surprise: Nats,
        meter: &mut Meter,
    ) -> Option<bool> {
        let pair = work.queue[self.done];
        let (one, other) = (pair as State, (pair >> 16) as State);
        work.row.clear();
        work.row.summary.totals.ours = self.list(one, other, work, true);
        work.row.summary.totals.theirs = self.list(other, one, work, false);
        work.row.summary.fair = u32::MAX;
        meter.charge(4 + PAIR_WORK * work.row.summary.listed);
        meter.spend(4 + PAIR_WORK * work.row.summary.listed);
        let enough = surprise + if self.done == 0 { 0 } else { DECISIVE.nats() };
        let mut values = EValues::zeroed();
        values.add(&work.row, enough);
        let differ = values.evidence() > enough;
        self.done += 1;
        (differ || self.done == self.found).then_some(differ)
    }

    /// Lists the symbols of one side, and gives its visits. Our side lists those that both have.
    fn list(&mut self, state: State, other: State, work: &mut Workspace, is_ours: bool) -> u32 {
        let Workspace { graph, row, queue, .. } = work;
        let (mut next, mut patience) = (graph.first_edge(state), row.pairs.len() / 2);
        let mut unlisted = u32::from(graph.node(state).degree);
        while next != NONE && patience > 0 {
            patience -= 1;
            let edge = graph.next_edge(&mut next);
            if !edge.is_live() {
                continue;
            }
            unlisted = unlisted.saturating_sub(1);
            let twin = graph.live(other, edge.symbol);
            let (count, twins) = (edge.total(), twin.total());
            if is_ours {
                row.push(count, twins);
                if count.min(twins) >= THIN_COUNT {
                    self.add(edge.target, twin.target, queue);
                }
            } else if twins == 0 {
                row.push(0, count);
            }
        }
        row.summary.unlisted += unlisted;
        graph.node(state).total()
    }

    fn add(&mut self, one: State, other: State, queue: &mut Array<u32>) {
        let (low, high) = if one < other { (one, other) } else { (other, one) };
        let pair = u32::from(high) << 16 | u32::from(low);
        if low != high
            && high != NOWHERE
            && self.found < queue.len()
            && (0..self.found).all(|known| queue[known] != pair)
        {
            queue[self.found] = pair;
            self.found += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learner::store::graph::with_graph;

    fn refutes(symbols: &[u16], passages: u32) -> bool {
        let mut edge = Edge::new(1, 0, 1);
        symbols.iter().for_each(|&symbol| edge.followers.add(symbol, passages, 0));
        let state = [(1, 0, 1, 4000), (1, 1, 1, 4000), (1, 2, 1, 1000)];
        with_graph(&state, |graph| followers_refute(&edge, 1, graph))
    }

    #[test]
    fn an_absence_refutes_once_enough_passages_have_added_up() {
        assert!(!refutes(&[0, 1], 8) && refutes(&[0, 1], 100) && !refutes(&[0, 1, 2], 100));
    }

    #[test]
    fn a_new_symbol_refutes_a_busy_state_and_a_phase_does_not() {
        assert!(refutes(&[0, 1, 2, 3], 8) && !refutes(&[0], 500));
    }
}
