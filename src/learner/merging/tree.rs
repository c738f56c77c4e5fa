//! The prefix tree, and folding one node of it into another.
//!
//! A *red* node is a state of the hypothesis. A child of one that good traces reach is *blue* until
//! it is merged into a red node or promoted to one. Every change can be undone.

use core::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use super::score::{FIRST_SYMBOL, Letter, Score, pooled, whole_urn};
use crate::State;
use crate::learner::array::{Array, Cutter, items};
use crate::learner::work::Meter;

/// The state of a node that is neither red nor merged.
pub(super) const UNDECIDED: u32 = u32::MAX;

/// A node, with the edge into it. Node 0 is the root, so as a link 0 means none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub letter: u16,
    /// Where its word leads in the graph that was constructed.
    pub guide: State,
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
const COUNT: usize = offset_of!(Node, count) / 4;
const VISITS: usize = offset_of!(Node, visits) / 4;

impl Node {
    /// Whether its letter rules out its rivals. One that only bad traces take does not.
    #[inline(always)]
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

items!(Node, Letter, Red, Change);

#[repr(C)]
pub(super) struct Tree<'a> {
    pub nodes: Array<'a, Node>,
    pub sizes: &'a mut Sizes,
    pub letters: Array<'a, Letter>,
    pub reds: Array<'a, Red>,
    pub changes: Array<'a, Change>,
    /// The pairs of nodes that a fold has still to merge.
    pub pending: Array<'a, [u32; 2]>,
}

impl Tree<'_> {
    #[inline(always)]
    pub fn node(&self, index: u32) -> &Node {
        &self.nodes[index]
    }

    #[inline(always)]
    pub fn letter(&self, letter: u16) -> &Letter {
        &self.letters[letter]
    }

    /// The node of a state.
    #[inline(always)]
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
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.sizes.changes + 2 <= self.changes.len()
    }

    #[inline(always)]
    fn words(&mut self) -> Array<'_, u32> {
        let Cutter { rest, guard } = self.nodes.cutter();
        Array::new(rest, guard)
    }

    #[inline]
    fn set(&mut self, node: u32, field: usize, value: u32) {
        let word = node.wrapping_mul(size_of::<Node>() as u32 / 4).wrapping_add(field as u32);
        let old = core::mem::replace(&mut self.words()[word], value);
        self.changes[self.sizes.changes] = Change { word, old };
        self.sizes.changes += 1;
    }

    /// Undoes some changes, and says whether only the first `kept` are left.
    #[inline]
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
    /// The evidence from labels and responses, and that from counts.
    pub agreement: Score,
    pub rates: Score,
}

impl Fold {
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn start(&mut self, blue: u32, state: u32, tree: &mut Tree) {
        *self = Self { pending: 1, ..Self::zeroed() };
        tree.pending[0u32] = [tree.red(state), blue];
        tree.set(blue, STATE, state);
    }

    /// None if the meter ran out.
    #[inline(never)]
    pub fn run(&mut self, tree: &mut Tree, heeds_rates: bool, meter: &mut Meter) -> Option<Folded> {
        while meter.tick() {
            if !tree.has_room() || self.pending == tree.pending.len() {
                return Some(Folded::OutOfRoom);
            } else if self.next != 0 {
                if !self.merge_child(tree, heeds_rates, meter) {
                    return Some(Folded::Refuted);
                }
                continue;
            }
            let Some(last) = self.pending.checked_sub(1) else { return Some(Folded::Whole) };
            let [into, from] = tree.pending[last];
            let &Node { child, visits, .. } = tree.node(from);
            (self.into, self.next, self.pending) = (into, child, last);
            if heeds_rates && visits > 0 {
                let earlier = tree.node(into).visits;
                self.rates = self.rates.wrapping_sub(pooled(whole_urn(), earlier, visits));
                tree.set(into, VISITS, earlier + visits);
                meter.charge(3);
            }
        }
        None
    }

    /// Says whether the child has no rival there.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    fn merge_child(&mut self, tree: &mut Tree, heeds_rates: bool, meter: &mut Meter) -> bool {
        let (index, ours) = (self.next, *tree.node(self.next));
        let (&Letter { group, surprise, weight, .. }, first) =
            (tree.letter(ours.letter), tree.node(self.into).child);
        let (mut next, mut twin, mut looked) = (first, 0, 0);
        while next != 0 {
            let theirs = tree.node(next);
            if theirs.letter == ours.letter {
                twin = next;
                if theirs.is_sure() || !ours.is_sure() {
                    break;
                }
            } else if tree.letter(theirs.letter).group == group
                && ours.is_sure()
                && theirs.is_sure()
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
            self.agreement = self.agreement.wrapping_add(surprise);
        }
        if ours.count > 0 {
            tree.set(twin, COUNT, count + ours.count);
            if heeds_rates {
                self.rates = self.rates.wrapping_add(pooled(weight.into(), count, ours.count));
                meter.charge(3);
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
