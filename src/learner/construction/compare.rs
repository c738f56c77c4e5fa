//! Comparing the suffix tree of an edge with a merge candidate.
//!
//! The tree is walked beside the graph, a row at a time. Where the walk comes to an undecided
//! edge, it goes on beside the traces that wait there.
//!
//! The first candidate that is not refuted becomes the *reference*. Most others soon reach the same
//! states as it does, and from there on all is equal. So they are only compared up to there.

use super::passages::Passages;
use super::tree::{Cell, Tree, next_symbol};
use crate::State;
use crate::learner::statistics::likelihood::{Fit, fit};
use crate::learner::statistics::nats::{Nats, decay, ln};
use crate::learner::statistics::support::EValues;
use crate::learner::statistics::{Criterion, Pair, Row};
use crate::learner::store::graph::{Edge, Graph, NOWHERE, Node};
use crate::learner::store::text::Text;
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Meter, Table};

/// The work of weighing one symbol.
pub(in crate::learner) const PAIR_WORK: usize = 10;

/// What a comparison reads.
#[derive(Clone, Copy)]
pub(in crate::learner) struct Evidence<'w, 'a> {
    pub text: &'w Text<'a>,
    pub graph: &'w Graph<'a>,
    pub passages: &'w Passages<'a>,
}

/// The edge whose target is to be chosen.
#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Question {
    pub edge: usize,
    pub criterion: Criterion,
    /// The tree holds the states and likelihoods of a reference.
    pub has_reference: bool,
    /// It may hold counts of waiting traces.
    pub has_waiting: bool,
}

/// A comparison is given up below this likelihood, or above this evidence.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Hope {
    pub likelihood: Nats,
    pub evidence: Nats,
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Compare {
    candidate: State,
    hope: Hope,
    /// The first and the last cell of the queue.
    cell: u16,
    last: u16,
    /// The waiting traces that are still to be run down from `cell`, and how many more will be.
    waiting: Option<usize>,
    patience: u16,
    /// The trace that is being run down: its place, its weight and its cell.
    running: Option<(u32, u16, u16)>,
    pub support: EValues,
    pub rates: Nats,
    /// The log likelihood, or if there is a reference, by how much it exceeds that one's.
    pub likelihood: i64,
}

impl Compare {
    pub fn new(
        candidate: State,
        hope: Hope,
        question: &mut Question,
        tree: &mut Tree,
    ) -> Checked<Self> {
        if core::mem::take(&mut question.has_waiting) {
            tree.cells.iter_mut().take(*tree.used).for_each(|cell| cell.waiting = 0);
        }
        let root = tree.cell_mut(0)?;
        (root.state, root.fair, root.queue) = (candidate, root.count, 0);
        Ok(Self { candidate, hope, ..Self::default() })
    }

    /// Does about one row. At the end it says whether the candidate kept within hope.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn step(
        &mut self,
        question: &mut Question,
        evidence: Evidence,
        (tree, pairs): (&mut Tree, &mut [Pair]),
        meter: &mut Meter,
    ) -> Checked<Option<bool>> {
        if self.waiting.is_some() || self.running.is_some() {
            return self.run_down(evidence, tree, meter).map(|()| None);
        }
        let graph = evidence.graph;
        let cell = *tree.cell(self.cell)?;
        let row = self.fill_row(&cell, question, graph, tree, pairs)?;
        // A step that neither side could have taken otherwise says nothing.
        let is_telling = !matches!(row.pairs, [Pair { theirs: 1.., .. }]) || row.unlisted > 0;
        let alphabet = ln(u32::from(graph.sizes.widest) * 2);
        let fit = if is_telling { fit(&row, question.criterion, alphabet) } else { Fit::default() };
        meter.charge(4 + usize::from(is_telling) * PAIR_WORK * row.pairs.len());
        self.rates = self.rates.saturating_add(fit.rates);
        self.likelihood += i64::from(fit.likelihood);
        let cell = tree.cell_mut(self.cell)?;
        if question.has_reference {
            self.likelihood -= i64::from(cell.likelihood);
        } else {
            (cell.likelihood, cell.reference) = (fit.likelihood, cell.state);
        }
        if self.likelihood < self.hope.likelihood.into() {
            return Ok(Some(false));
        } else if is_telling {
            self.support.add(&row, self.hope.evidence);
        }
        self.cell = cell.queue;
        if self.support.evidence() > self.hope.evidence {
            return Ok(Some(false));
        } else if self.cell == 0 {
            return Ok(Some(true));
        }
        let &Cell { state, parent, symbol, .. } = tree.cell(self.cell)?;
        let above = tree.cell(parent)?.state;
        if state == NOWHERE
            && above != NOWHERE
            && let Some(edge) = graph.find(above, symbol)?
        {
            (self.waiting, self.patience) =
                (evidence.passages.heads.get(edge)?, tree.suffixes.len() as u16);
            question.has_waiting = true;
        }
        Ok(None)
    }

    /// Counts one more symbol of a waiting trace in the tree below the present cell.
    #[inline(never)]
    fn run_down(&mut self, evidence: Evidence, tree: &mut Tree, meter: &mut Meter) -> Checked {
        while meter.tick() {
            let Some((place, weight, cell)) = self.running.take() else {
                let Some(passage) = evidence.passages.read(&mut self.waiting)? else { break };
                let weight = passage.weight().min(self.patience.into()) as u16;
                if !passage.is_bad() {
                    (self.running, self.patience) =
                        (Some((passage.place, weight, self.cell)), self.patience - weight);
                }
                self.waiting = self.waiting.filter(|_| self.patience > 0);
                continue;
            };
            meter.charge(1 + evidence.text.toll());
            let mut reader = evidence.text.reader(place);
            if let Some(symbol) = next_symbol(&mut reader)?
                && let Some(index) = tree.reach(cell, symbol)?
            {
                let child = tree.cell_mut(index)?;
                child.waiting += weight;
                self.running = Some((reader.place(), weight, index)).filter(|_| child.child != 0);
            }
        }
        Ok(())
    }

    /// Sets the children of `cell` beside the edges of its state, and queues those that go on.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    fn fill_row<'p>(
        &mut self,
        cell: &Cell,
        question: &Question,
        graph: &Graph,
        tree: &mut Tree,
        pairs: &'p mut [Pair],
    ) -> Checked<Row<'p>> {
        let node = if cell.state == NOWHERE { Node::default() } else { *graph.node(cell.state)? };
        // The sample must not vouch for itself where it is counted already. Nor must the edge's
        // past, which cannot be told from that of the others.
        let is_own = cell.state == cell.present;
        let count_of = |edge: &Edge| if is_own { edge.weight } else { edge.total() };
        let mut totals = Pair { ours: 0, theirs: if is_own { node.weight } else { node.total() } };
        let (mut length, mut unlisted) = (0, u32::from(node.degree));

        let mut next = cell.child;
        while next != 0 {
            let (index, child) = (next, tree.cell_mut(next)?);
            next = child.sibling;
            let mut pair = Pair { ours: child.count.into(), theirs: child.waiting.into() };
            totals = Pair {
                ours: totals.ours + pair.ours,
                theirs: totals.theirs.saturating_add(pair.theirs),
            };
            (child.state, child.fair, child.queue) = (NOWHERE, child.count, 0);
            if pair.ours > 0
                && cell.state != NOWHERE
                && let Some(number) = graph.find(cell.state, child.symbol)?
                && let edge = graph.edge(number)?
                && edge.is_live()
            {
                let own = if is_own { pair.ours.min(edge.weight) } else { 0 };
                (pair.theirs, totals.theirs) =
                    (count_of(edge) - own, totals.theirs.saturating_sub(own));
                unlisted = unlisted.saturating_sub(1);
                child.state = if number == question.edge { self.candidate } else { edge.target };
                if child.child != 0 {
                    // Suffixes that crowd into a branch, beyond the state's rate for it, follow a habit.
                    let rate = decay((ln(node.total()) - ln(edge.total())).max(0));
                    child.fair = (1 + ((u32::from(cell.fair) * rate) >> 15)).min(pair.ours) as u16;
                }
            }
            if pair.ours > 0 || cell.room > 0 && pair.theirs > 0 {
                *pairs.item_mut(length)? = pair;
                length += 1;
            }
            let has_met =
                question.has_reference && child.state == child.reference && child.state != NOWHERE;
            if child.child != 0 && !has_met {
                tree.cell_mut(self.last)?.queue = index;
                self.last = index;
            }
        }

        // A few passages are bound to miss most symbols of a wide state.
        let degree = u32::from(node.degree);
        if cell.state != NOWHERE
            && cell.room > 0
            && totals.ours > 1
            && (degree <= WIDE.count() || totals.ours > degree)
        {
            let (mut next, mut patience) = (graph.first_edge(cell.state)?, 2 * pairs.len());
            while let Some(index) =
                next.filter(|_| unlisted > 0 && length < pairs.len() && patience > 0)
            {
                let edge = graph.edge(index)?;
                (next, patience) = (graph.next_edge(index)?, patience - 1);
                let is_ours = match tree.find(self.cell, edge.symbol)? {
                    Ok(child) => tree.cell(child)?.count > 0,
                    Err(_) => false,
                };
                if edge.is_live() && !is_ours && count_of(edge) > 0 {
                    *pairs.item_mut(length)? = Pair { ours: 0, theirs: count_of(edge) };
                    (length, unlisted) = (length + 1, unlisted - 1);
                }
            }
        }
        let is_sparse = u32::from(graph.sizes.widest) > WIDE.count();
        let pairs = pairs.get(..length).unwrap_or_default();
        Ok(Row { pairs, totals, unlisted, depth: cell.depth, fair: cell.fair.into(), is_sparse })
    }
}
