//! Comparing the suffix tree of an edge with a merge candidate.
//!
//! The tree is walked beside the graph, a row at a time. Where the walk comes to an undecided
//! edge, it goes on beside the traces that wait there.
//!
//! The first candidate that is not refuted becomes the *reference*. Most others soon reach the same
//! states as it does, and from there on all is equal. So they are only compared up to there.

use bytemuck::Zeroable;

use super::candidate::score;
use super::tree::{ROOT, Tree, next_symbol};
use super::workspace::Workspace;
use crate::State;
use crate::learner::array::NONE;
use crate::learner::statistics::Criterion;
use crate::learner::statistics::likelihood::fit;
use crate::learner::statistics::nats::{Nats, decay, ln};
use crate::learner::statistics::support::EValues;
use crate::learner::store::graph::NOWHERE;
use crate::learner::tuning::*;
use crate::learner::work::{Meter, raise};

/// The work of weighing one symbol.
pub(in crate::learner) const PAIR_WORK: u32 = 10;

/// What the rows so far say of a candidate.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Tally {
    pub support: EValues,
    pub rates: Nats,
    /// The score of the likelihood, or if there is a reference, by how much it exceeds that one's.
    pub score: i32,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Compare {
    pub criterion: Criterion,
    /// The tree holds the states and scores of a reference.
    pub has_reference: bool,
    /// A state that has none of the symbols which follow the edge is no candidate.
    pub needs_overlap: bool,
    /// It may hold counts of waiting traces.
    has_waiting: bool,
    /// The first and the last cell of the queue.
    cell: u16,
    last: u16,
    /// The waiting trace that is being run down from `cell`: its cell, its weight and its place.
    reached: u16,
    weight: u16,
    place: u32,
    /// The traces that will be after it, and the most weight of all those.
    waiting: u32,
    patience: u32,
    /// The edge whose target is to be chosen.
    pub edge: u32,
    /// A comparison is given up below this score, or above this evidence.
    pub least_score: i32,
    pub most_evidence: Nats,
    pub tally: Tally,
}

impl Compare {
    pub fn start(&mut self, candidate: State, tree: &mut Tree) {
        if core::mem::take(&mut self.has_waiting) {
            (0..*tree.used).for_each(|index| tree.cells[index].waiting = 0);
        }
        let root = &mut tree.cells[ROOT];
        (root.state, root.fair, root.queue) = (candidate, root.count, ROOT);
        (self.cell, self.last, self.tally) = (ROOT, ROOT, Tally::zeroed());
    }

    /// Does about one row. At the end it says whether the candidate was not given up.
    pub fn step(&mut self, work: &mut Workspace, meter: &mut Meter) -> Option<bool> {
        if self.patience > 0 || self.weight > 0 {
            while (self.patience > 0 || self.weight > 0) && meter.tick() {
                self.run_down(work, meter);
            }
            return None;
        }
        self.fill_row(work);
        let Workspace { graph, passages, tree, row, .. } = work;
        let (is_telling, mut own) = (row.is_telling(), 0);
        meter.charge(4);
        let root = &tree.cells[ROOT];
        if self.needs_overlap && self.cell == ROOT && root.state != root.present && row.is_apart() {
            return Some(false);
        }
        meter.spend(4 + u32::from(is_telling) * PAIR_WORK * row.summary.listed);
        if is_telling {
            meter.charge(PAIR_WORK * row.summary.listed);
            let fit = fit(row, self.criterion, ln(graph.sizes.widest * 2));
            (own, self.tally.rates) =
                (score(fit.likelihood), self.tally.rates.saturating_add(fit.rates));
        }
        let cell = &mut tree.cells[self.cell];
        self.cell = cell.queue;
        if self.has_reference {
            own -= cell.score;
        } else {
            (cell.score, cell.reference) = (own, cell.state);
        }
        // Each passage costs some tens of nats at most on each of its levels, so this has room.
        self.tally.score = self.tally.score.wrapping_add(own);
        if self.tally.score < self.least_score {
            return Some(false);
        } else if is_telling {
            self.tally.support.add(row, self.most_evidence);
        }
        if self.tally.support.evidence() > self.most_evidence {
            return Some(false);
        } else if self.cell == ROOT {
            return Some(true);
        }
        let cell = &tree.cells[self.cell];
        if cell.state == NOWHERE
            && let edge = graph.find(tree.cells[cell.parent].state, cell.symbol)
            && edge != NONE
        {
            (self.waiting, self.patience) = (passages.heads.get(edge), tree.suffixes.len());
            self.has_waiting = true;
        }
        None
    }

    /// Counts one more symbol of a waiting trace in the tree below the present cell.
    fn run_down(&mut self, work: &mut Workspace, meter: &mut Meter) {
        if self.weight > 0 {
            work.text.charge(1, meter);
            meter.spend(2);
            let weight = core::mem::take(&mut self.weight);
            let Some(symbol) = next_symbol(&work.text, &mut self.place) else { return };
            self.reached = work.tree.reach(self.reached, symbol);
            if self.reached != ROOT {
                let child = &mut work.tree.cells[self.reached];
                child.waiting += weight;
                self.weight = if child.child == ROOT { 0 } else { weight };
            }
        } else if self.waiting == NONE {
            self.patience = 0;
        } else if let passage = work.passages.read(&mut self.waiting)
            && !passage.is_bad()
        {
            let weight = passage.weight().min(self.patience);
            (self.place, self.weight, self.reached) = (passage.place, weight as u16, self.cell);
            self.patience -= weight;
        }
    }

    /// Sets the children of the present cell beside the edges of its state.
    #[inline(never)]
    fn fill_row(&mut self, work: &mut Workspace) {
        work.row.clear();
        let cell = &work.tree.cells[self.cell];
        let (node, summary) = (work.graph.node(cell.state), &mut work.row.summary);
        // The sample must not vouch for itself where it is counted already. Nor must the edge's
        // past, which cannot be told from that of the others.
        let is_own = cell.state == cell.present;
        summary.totals.theirs = if is_own { node.weight } else { node.total() };
        (summary.unlisted, summary.depth, summary.fair) =
            (node.degree.into(), cell.depth, cell.fair.into());
        summary.is_sparse = work.graph.sizes.widest > WIDE.count();
        let (state, degree, is_whole, mut next) =
            (cell.state, u32::from(node.degree), cell.room > 0, cell.child);
        while next != ROOT {
            next = self.list_ours(next, is_own, work);
        }

        // A few passages are bound to miss most symbols of a wide state.
        let ours = work.row.summary.totals.ours;
        if is_whole && ours > 1 && (degree <= WIDE.count() || ours > degree) {
            self.list_theirs(state, is_own, work);
        }
    }

    /// Lists a child, queues it if it goes on, and gives its sibling.
    fn list_ours(&mut self, index: u16, is_own: bool, work: &mut Workspace) -> u16 {
        let Workspace { graph, tree, row, .. } = work;
        let (candidate, cell) = (tree.cells[ROOT].state, &tree.cells[self.cell]);
        let (state, is_whole) = (cell.state, cell.room > 0);
        let child = &mut tree.cells[index];
        let (ours, mut theirs) = (u32::from(child.count), u32::from(child.waiting));
        let summary = &mut row.summary;
        summary.totals.ours += ours;
        raise(&mut summary.totals.theirs, theirs);
        (child.state, child.fair, child.queue) = (NOWHERE, child.count, ROOT);
        if ours > 0
            && state != NOWHERE
            && let number = graph.find(state, child.symbol)
            && let edge = graph.edge(number)
            && edge.is_live()
        {
            child.state = if number == self.edge { candidate } else { edge.target };
            summary.unlisted = summary.unlisted.saturating_sub(1);
            theirs = edge.total();
            if child.child != ROOT {
                // Suffixes that crowd into a branch, beyond the state's rate for it, follow a habit.
                let rate = decay((ln(graph.node(state).total()) - ln(theirs)).max(0));
                child.fair = (1 + ((summary.fair * rate) >> 15)).min(ours) as u16;
            }
            if is_own {
                theirs = edge.weight.saturating_sub(ours);
                summary.totals.theirs = summary.totals.theirs.saturating_sub(edge.weight - theirs);
            }
        }
        if ours > 0 || is_whole && theirs > 0 {
            row.push(ours, theirs);
        }
        let has_met =
            self.has_reference && child.state == child.reference && child.state != NOWHERE;
        let sibling = child.sibling;
        if child.child != ROOT && !has_met {
            tree.cells[self.last].queue = index;
            self.last = index;
        }
        sibling
    }

    /// Lists the symbols of the state that our side lacks.
    fn list_theirs(&self, state: State, is_own: bool, work: &mut Workspace) {
        let Workspace { graph, tree, row, .. } = work;
        let (mut next, mut patience) = (graph.first_edge(state), 2 * row.pairs.len());
        while next != NONE
            && patience > 0
            && row.summary.unlisted > 0
            && row.summary.listed < row.pairs.len()
        {
            patience -= 1;
            let edge = graph.next_edge(&mut next);
            let count = if is_own { edge.weight } else { edge.total() };
            if edge.is_live() && count > 0 && tree.child(self.cell, edge.symbol).is_none() {
                row.push(0, count);
                row.summary.unlisted -= 1;
            }
        }
    }
}
