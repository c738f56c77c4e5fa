//! The prefix tree, and folding one node of it into another.
//!
//! A *red* node is a state of the hypothesis. A child of one that good traces reach is *blue* until
//! it is merged into a red node or promoted to one. Every change can be undone.

use core::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::sample::{FIRST_SYMBOL, Sample};
use super::table::draws;
use crate::State;
use crate::learner::array::{Array, Cutter, items};
use crate::learner::statistics::nats::{NAT, Nats, WHOLE};
use crate::learner::store::graph::NOWHERE;
use crate::learner::work::Meter;

/// The letters of the leaves that hold a node's label.
pub(super) const ACCEPT: u16 = 0;
pub(super) const REJECT: u16 = 1;

/// The evidence for a hypothesis. It is coarser than [`Nats`], so that it holds that of a whole sample.
pub(super) type Score = i32;

/// The nearest score.
pub(super) fn score_of(nats: Nats) -> Score {
    (nats + NAT / 128) >> (NAT / 64).ilog2()
}

/// The weight of all letters in the urn from which a node's counts are drawn.
pub(super) const URN: u32 = 4 * WHOLE;

/// What two counts gain by being drawn from one urn.
fn pooled(weight: u32, one: u32, other: u32) -> Score {
    if one == 0 || other == 0 {
        return 0;
    }
    ((draws(weight, one + other) - draws(weight, one) - draws(weight, other)) >> (NAT / 64).ilog2())
        as Score
}

/// The state of a node that is neither red nor merged.
pub(super) const UNDECIDED: u32 = u32::MAX;

/// A node, with the edge into it. Node 0 is the root, so as a link 0 means none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub letter: u16,
    pub padding: u16,
    pub child: u32,
    pub sibling: u32,
    /// The state that the edge leads to.
    pub state: u32,
    /// The passages of good traces over the edge, and out of the node.
    pub count: u32,
    pub visits: u32,
}

const CHILD: usize = offset_of!(Node, child) / 4;
const SIBLING: usize = offset_of!(Node, sibling) / 4;
const STATE: usize = offset_of!(Node, state) / 4;
const VISITS: usize = offset_of!(Node, visits) / 4;
const COUNT: usize = offset_of!(Node, count) / 4;

impl Node {
    /// Whether its letter rules out its rivals. One that only bad traces take does not.
    pub fn is_sure(&self) -> bool {
        self.count > 0 || self.letter < FIRST_SYMBOL
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Red {
    pub node: u32,
    /// Its weight in the prior of the decision at hand.
    pub votes: u32,
}

/// A word of the nodes, and what it held.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Change {
    word: u32,
    old: u32,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Sizes {
    pub nodes: u32,
    pub states: u32,
    pub changes: u32,
}

items!(Node, Red, Change);

pub(super) struct Tree<'a> {
    pub nodes: Array<'a, Node>,
    pub sizes: &'a mut Sizes,
    pub reds: Array<'a, Red>,
    pub changes: Array<'a, Change>,
    /// The pairs of nodes that a fold has still to merge.
    pub pending: Array<'a, [u32; 2]>,
}

impl Tree<'_> {
    pub fn node(&self, index: u32) -> &Node {
        &self.nodes[index]
    }

    /// Where a state leads by a letter, once no node is blue.
    pub fn target(&self, state: State, letter: u16, meter: &mut Meter) -> State {
        match self.child(self.red(state.into()), letter, meter) {
            0 => NOWHERE,
            child => self.node(child).state as State,
        }
    }

    /// The node of a state.
    pub fn red(&self, state: u32) -> u32 {
        self.reds[state].node
    }

    /// The child of `parent` for `letter`, or 0.
    pub fn child(&self, parent: u32, letter: u16, meter: &mut Meter) -> u32 {
        let mut next = self.node(parent).child;
        while next != 0 && self.node(next).letter != letter {
            next = self.node(next).sibling;
            meter.charge(1);
        }
        next
    }

    /// Whether there is room for the changes of one more step.
    pub fn has_room(&self) -> bool {
        self.sizes.changes + 2 <= self.changes.len()
    }

    fn words(&mut self) -> Array<'_, u32> {
        let Cutter { rest, guard } = self.nodes.cutter();
        Array::new(rest, guard)
    }

    fn set(&mut self, node: u32, field: usize, value: u32) {
        let word = node.wrapping_mul(size_of::<Node>() as u32 / 4).wrapping_add(field as u32);
        let old = core::mem::replace(&mut self.words()[word], value);
        self.changes[self.sizes.changes] = Change { word, old };
        self.sizes.changes += 1;
    }

    /// Undoes some changes, and says whether only the first `kept` are left.
    pub fn undo(&mut self, kept: u32, meter: &mut Meter) -> bool {
        let from = kept.max(self.sizes.changes.saturating_sub(256));
        for index in (from..self.sizes.changes).rev() {
            let Change { word, old } = self.changes[index];
            self.words()[word] = old;
        }
        meter.charge(self.sizes.changes.saturating_sub(from) / 4);
        self.sizes.changes = from;
        from == kept
    }

    /// Makes a blue node the next state.
    pub fn promote(&mut self, blue: u32) {
        let state = self.sizes.states;
        self.reds[state] = Red { node: blue, votes: 0 };
        self.sizes.states += 1;
        self.set(blue, STATE, state)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Folded {
    Whole,
    /// A node would have two rivals.
    Refuted,
    OutOfRoom,
}

/// Merges a blue node into a red one, and then whatever must follow to keep the tree deterministic.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Fold {
    /// The node that stays, and the next child of the one that is merged into it.
    into: u32,
    next: u32,
    pending: u32,
    /// The surprise of each label and response that two merged nodes share, and what their counts gain.
    pub agreement: Score,
    pub effort: u32,
}

impl Fold {
    pub fn start(&mut self, blue: u32, state: u32, tree: &mut Tree) {
        *self = Self { pending: 1, effort: self.effort + 2, ..Self::zeroed() };
        tree.pending[0u32] = [tree.red(state), blue];
        tree.set(blue, STATE, state);
    }

    /// None if the meter ran out.
    pub fn run(&mut self, tree: &mut Tree, sample: &Sample, meter: &mut Meter) -> Option<Folded> {
        while meter.tick() {
            self.effort += 1;
            if !tree.has_room() || self.pending == tree.pending.len() {
                return Some(Folded::OutOfRoom);
            } else if self.next != 0 {
                if !self.merge_child(tree, sample, meter) {
                    return Some(Folded::Refuted);
                }
                continue;
            }
            let Some(last) = self.pending.checked_sub(1) else { return Some(Folded::Whole) };
            let [into, from] = tree.pending[last];
            let &Node { child, visits, .. } = tree.node(from);
            (self.into, self.next, self.pending) = (into, child, last);
            if sample.shape.heeds_rates && visits > 0 {
                let earlier = tree.node(into).visits;
                self.add(-pooled(URN, earlier, visits), meter);
                tree.set(into, VISITS, earlier + visits);
            }
        }
        None
    }

    fn add(&mut self, rates: Score, meter: &mut Meter) {
        meter.charge(3);
        (self.agreement, self.effort) = (self.agreement.wrapping_add(rates), self.effort + 2);
    }

    /// Says whether the child has no rival there.
    fn merge_child(&mut self, tree: &mut Tree, sample: &Sample, meter: &mut Meter) -> bool {
        let (index, ours) = (self.next, *tree.node(self.next));
        let first = tree.node(self.into).child;
        let (mut next, mut twin, mut looked) = (first, 0, 0);
        while next != 0 {
            let theirs = tree.node(next);
            if theirs.letter == ours.letter {
                twin = next;
                if theirs.is_sure() || !ours.is_sure() {
                    break;
                }
            } else if ours.is_sure()
                && theirs.is_sure()
                && sample.are_rivals(ours.letter, theirs.letter)
            {
                return false;
            }
            (next, looked) = (theirs.sibling, looked + 1);
        }
        meter.charge(looked / 2);
        self.next = ours.sibling;
        if twin == 0 {
            tree.set(index, SIBLING, first);
            tree.set(self.into, CHILD, index);
            return true;
        }
        let theirs @ &Node { count, state, .. } = tree.node(twin);
        if ours.is_sure() && theirs.is_sure() {
            self.agreement = self.agreement.wrapping_add(sample.letters[ours.letter].surprise);
        }
        if ours.count > 0 {
            tree.set(twin, COUNT, count + ours.count);
            if sample.shape.heeds_rates {
                self.add(pooled(sample.letters[ours.letter].weight, count, ours.count), meter);
            }
        }
        if ours.child != 0 {
            let into = if state == UNDECIDED { twin } else { tree.red(state) };
            tree.pending[self.pending] = [into, index];
            self.pending += 1;
        }
        true
    }
}
