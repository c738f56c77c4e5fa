//! Comparing: the futures of an edge with a state, and one state with another.

use bytemuck::Zeroable;

use super::futures::{Cell, Passages, WHOLE_ROW, next_symbol};
use super::graph::{END, NOWHERE};
use super::nats::{Nats, decay, ln, tenths};
use super::weigh::{Evidence, Lens, Pair, Row};
use super::work::Workspace;
use crate::State;
use crate::memory::Cells;

/// The work of weighing one symbol.
const PAIR_WORK: usize = 12;

/// A state with more symbols than this is wide.
pub(super) const WIDE: u16 = 32;

/// [`Row::free`], which leans towards splitting where samples are small. Wide states get none, as
/// it would add up over their many sparse rows.
const FREE: u32 = 20;

/// An edge whose target is to be chosen, with its tree of futures in the workspace.
#[derive(Clone, Copy, Debug)]
pub(super) struct Question {
    pub edge: usize,
    pub lens: Lens,
    /// The cells in the tree.
    pub cells: usize,
    /// Some cells have counts of waiting traces.
    pub dirty: bool,
}

/// Walks the tree of futures beside the graph, from a rival state, a cell at a time.
///
/// Where the walk comes to an undecided edge, it goes on beside the traces that wait there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Compare {
    rival: State,
    cell: usize,
    /// The waiting traces that are still to be run down from `cell`.
    waiting: Passages,
    pub evidence: Evidence,
}

impl Compare {
    pub(super) fn new(work: &mut Workspace, question: &mut Question, rival: State) -> Self {
        if core::mem::take(&mut question.dirty) {
            work.futures.cells.iter_mut().take(question.cells).for_each(|cell| cell.waiting = 0);
            work.spent += question.cells / 8;
        }
        let edge = work.graph.edge(question.edge);
        let present = if edge.forgotten > edge.logged() { edge.kept_target } else { edge.target };
        work.futures.change(0, |root| (root.rival, root.present) = (rival, present));
        Self { rival, cell: 0, waiting: Passages::default(), evidence: Evidence::default() }
    }

    #[inline(never)]
    pub(super) fn step(&mut self, work: &mut Workspace, question: &mut Question) -> bool {
        if !self.waiting.is_done() {
            if let Some(place) = self.waiting.advance(work) {
                run_down(work, self.cell, place, &mut question.cells);
            }
            work.spent += 1;
            return false;
        }
        let alphabet = ln(u32::from(work.graph.sizes.widest) * 2);
        let row = fill_row(work, work.futures.cell(self.cell));
        self.evidence.bet_on_support(&row);
        self.evidence.weigh_fit(&row, question.lens, alphabet);
        !self.move_on(work, question)
    }

    /// Goes to the next cell that has children, if there is one, and finds its two states.
    fn move_on(&mut self, work: &mut Workspace, question: &mut Question) -> bool {
        let has_children = |&index: &usize| work.futures.cell(index).child != 0;
        let Some(index) = (self.cell + 1..question.cells).find(has_children) else { return false };
        let Cell { symbol, count, rival: parent, present, fair, .. } = work.futures.cell(index);
        let graph = &work.graph;
        let present = graph.target(present, symbol);
        let (mut rival, mut expected) = (NOWHERE, u32::MAX);
        if let Some(index) = graph.find(parent, symbol).filter(|&edge| graph.edge(edge).is_live()) {
            let (edge, visits) = (graph.edge(index), graph.node(parent).visits);
            rival = if index == question.edge { self.rival } else { edge.target };
            if rival == NOWHERE {
                (self.waiting, question.dirty) = (Passages::new(work, index), true);
            }
            expected = 1 + ((u32::from(fair) * decay(ln(visits) - ln(edge.count))) >> 15);
        }
        let fair = expected.min(count.into()) as u16;
        work.futures
            .change(index, |cell| (cell.rival, cell.present, cell.fair) = (rival, present, fair));
        self.cell = index;
        true
    }
}

/// Counts the future of a waiting trace in the tree below `cell`.
fn run_down(work: &mut Workspace, mut cell: usize, mut place: usize, cells: &mut usize) {
    while work.futures.cell(cell).child != 0 {
        let Some(symbol) = next_symbol(work, &mut place) else { return };
        let Some(child) = work.futures.reach(cell, symbol, cells) else { return };
        work.futures.change(child, |child| child.waiting += 1);
        work.spent += 2;
        cell = child;
    }
}

/// Sets the children of `cell` beside the edges of its rival state, and hands them its states.
fn fill_row<'a>(work: &'a mut Workspace, cell: Cell) -> Row<'a> {
    let Workspace { graph, futures, .. } = work;
    let in_graph = cell.rival != NOWHERE;
    let node = if in_graph { graph.node(cell.rival) } else { Zeroable::zeroed() };
    let mut totals = Pair { ours: 0, theirs: node.visits };
    let (mut length, mut unlisted) = (0, u32::from(node.degree));
    let complete = cell.growth == WHOLE_ROW;

    let mut next = usize::from(cell.child);
    while let Some(child) = futures.cells.get_mut(next).filter(|_| next != 0) {
        next = child.sibling.into();
        (child.rival, child.present, child.fair) = (cell.rival, cell.present, cell.fair);
        let mut pair = Pair { ours: child.count.into(), theirs: child.waiting.into() };
        totals = Pair { ours: totals.ours + pair.ours, theirs: totals.theirs + pair.theirs };
        if let Some(edge) = graph.live(cell.rival, child.symbol).filter(|_| pair.ours > 0) {
            // The futures must not vouch for themselves where they are counted already.
            let own = if cell.rival == cell.present { pair.ours.min(edge.count) } else { 0 };
            (pair.theirs, totals.theirs) = (edge.count - own, totals.theirs - own);
            unlisted = unlisted.saturating_sub(1);
        }
        if pair.ours > 0 || complete && pair.theirs > 0 {
            futures.row.put(length, pair);
            length += 1;
        }
    }

    // A few futures are bound to miss most symbols of a wide state.
    let is_telling = totals.ours > 1 && (node.degree <= WIDE || totals.ours > node.degree.into());
    if in_graph && complete && is_telling {
        for edge in graph.edges_of(cell.rival).take(futures.row.len()) {
            let unseen = || {
                futures
                    .child_of(cell.child, edge.symbol)
                    .map_or(true, |c| futures.cell(c).count == 0)
            };
            if unlisted == 0 || length == futures.row.len() {
                break;
            } else if edge.count > 0 && unseen() {
                futures.row.put(length, Pair { ours: 0, theirs: edge.count });
                (length, unlisted) = (length + 1, unlisted - 1);
            }
        }
    }
    work.spent += 4 + PAIR_WORK * length;
    let pairs = work.futures.row.get(..length).unwrap_or_default();
    let free = if work.graph.sizes.widest > WIDE { 0 } else { FREE };
    Row { pairs, totals, unlisted, depth: cell.depth, fair: cell.fair.into(), free }
}

/// An edge is trusted to lead to the right state once it has this many passages.
const TRUSTED: u32 = 10;

/// The evidence, beyond the usual, that it takes to part two states by way of their successors.
const INDIRECT: Nats = tenths(70);

/// Looks for a word that leads from two states to two that plainly allow different symbols.
///
/// The futures of one edge thin out with depth, and the counts of states do not. So this keeps
/// states apart whose difference lies too far ahead for [`Compare`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Apart {
    pairs: [[State; 2]; 16],
    found: u8,
    done: u8,
}

impl Apart {
    pub(super) fn new(one: State, other: State) -> Self {
        Self { pairs: [[one, other]; 16], found: 1, done: 0 }
    }

    /// Compares one pair of states. Gives the answer once it is known.
    #[inline(never)]
    pub(super) fn step(&mut self, work: &mut Workspace) -> Option<bool> {
        let [one, other] = self.pairs.at(self.done);
        let Workspace { graph, futures, .. } = work;
        let (ours, theirs) = (graph.node(one), graph.node(other));
        let (mut length, mut unlisted) = (0, u32::from(ours.degree) + u32::from(theirs.degree));
        let room = futures.row.len() / 2;
        for edge in graph.edges_of(one).take(room).filter(|edge| edge.count > 0) {
            let twin = graph.live(other, edge.symbol);
            let theirs = twin.map_or(0, |twin| twin.count);
            futures.row.put(length, Pair { ours: edge.count, theirs });
            (length, unlisted) = (length + 1, unlisted - 1 - u32::from(theirs > 0));
            if let Some(twin) =
                twin.filter(|_| edge.symbol != END && edge.count.min(theirs) >= TRUSTED)
            {
                self.add([edge.target, twin.target]);
            }
        }
        for edge in graph.edges_of(other).take(room) {
            if edge.count > 0 && graph.live(one, edge.symbol).is_none() {
                futures.row.put(length, Pair { ours: 0, theirs: edge.count });
                (length, unlisted) = (length + 1, unlisted - 1);
            }
        }
        let pairs = futures.row.get(..length).unwrap_or_default();
        let totals = Pair { ours: ours.visits, theirs: theirs.visits };
        let mut evidence = Evidence::default();
        evidence.bet_on_support(&Row {
            pairs,
            totals,
            unlisted,
            depth: 0,
            fair: u32::MAX,
            free: FREE,
        });
        work.spent += 4 + PAIR_WORK * length;

        let needed = work.threshold + if self.done == 0 { 0 } else { INDIRECT };
        self.done += 1;
        let apart = evidence.support() > needed;
        (apart || self.done == self.found).then_some(apart)
    }

    fn add(&mut self, pair: [State; 2]) {
        let known = self.pairs.iter().any(|&known| known == pair || known == [pair[1], pair[0]]);
        let new = !known && pair[0] != pair[1] && pair[0].max(pair[1]) != NOWHERE;
        if let Some(place) = self.pairs.get_mut(usize::from(self.found)).filter(|_| new) {
            *place = pair;
            self.found += 1;
        }
    }
}
