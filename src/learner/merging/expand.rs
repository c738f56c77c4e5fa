//! Expanding a hypothesis: its busiest blue node is tried in each state, and as a new one.

use bytemuck::Zeroable;

use super::score::{FIRST_SYMBOL, Score, times};
use super::tree::{Fold, Folded, Tree, UNDECIDED};
use crate::learner::statistics::nats::ln;
use crate::learner::tuning::*;
use crate::learner::work::Meter;

/// The weight in the prior of a new state, and that which the present states share evenly.
const NEW: u32 = 1;
const SHARED: u32 = 8;

/// How hypotheses are made and scored.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Rules {
    /// A blue node goes where the constructed graph has it, unless that is refuted.
    pub is_guided: bool,
    pub heeds_rates: bool,
    pub is_mealy: bool,
    pub most_states: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Found {
    /// Nothing yet.
    Nothing,
    /// The blue node can go to [`Expand::state`].
    Option,
    /// There is no further option.
    Exhausted,
    /// No node is blue, so the hypothesis is an automaton.
    Complete,
    OutOfRoom,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(u8)]
enum Step {
    /// Look for the blue node below the next state.
    Scan,
    Vote,
    Next,
    Fold,
    Undo,
    Over,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(C)]
pub(super) struct Expand {
    step: Step,
    /// The guide has named a state, and one that it named was not refuted.
    has_hint: bool,
    has_followed: bool,
    /// It named only refuted ones, so all the others are tried.
    pub has_strayed: bool,
    next: u32,
    pub blue: u32,
    /// The state above the blue node.
    source: u32,
    votes: u32,
    /// The changes that the hypothesis itself has made.
    changes: u32,
    /// The latest option: its state, and what it adds to the score. The share of the counts in that is
    /// in `fold`.
    pub state: u32,
    pub gain: Score,
    pub fold: Fold,
}

impl Expand {
    pub fn start(&mut self) {
        *self = Self { step: Step::Scan, ..Self::zeroed() };
    }

    /// Does a little.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn step(&mut self, tree: &mut Tree, rules: &Rules, meter: &mut Meter) -> Found {
        let is_left = self.next < tree.sizes.states;
        match self.step {
            Step::Scan if is_left => self.scan(tree, meter),
            Step::Scan if self.blue == 0 => return Found::Complete,
            Step::Scan => {
                (self.step, self.next, self.changes) = (Step::Vote, 0, tree.sizes.changes)
            }
            Step::Vote if is_left => self.vote(tree, rules, meter),
            Step::Vote => (self.step, self.next) = (Step::Next, 0),
            Step::Next if !tree.has_room() => return Found::OutOfRoom,
            Step::Next if is_left => {
                (self.state, self.next) = (self.next, self.next + 1);
                let is_hint = tree.node(tree.red(self.state)).guide == tree.node(self.blue).guide;
                self.has_hint |= is_hint;
                if !rules.is_guided || is_hint != self.has_strayed {
                    self.step = Step::Fold;
                    self.fold.start(self.blue, self.state, tree);
                }
            }
            Step::Next => {
                let is_loyal = rules.is_guided && !self.has_strayed;
                if is_loyal && self.has_hint && !self.has_followed {
                    (self.has_strayed, self.next) = (true, 0);
                    return Found::Nothing;
                }
                (self.step, self.state, self.fold) = (Step::Over, self.next, Fold::zeroed());
                if self.state < rules.most_states && !(is_loyal && self.has_followed) {
                    return self.option(NEW * self.state, self.state);
                }
            }
            Step::Fold => match self.fold.run(tree, rules.heeds_rates, meter) {
                None => {}
                Some(Folded::OutOfRoom) => return Found::OutOfRoom,
                Some(Folded::Refuted) => self.step = Step::Undo,
                Some(Folded::Whole) => {
                    (self.step, self.has_followed) = (Step::Undo, true);
                    let (votes, states) = (tree.reds[self.state].votes, tree.sizes.states);
                    return self.option(votes.min(0xFFFF) * states + SHARED, states);
                }
            },
            Step::Undo if tree.undo(self.changes, meter) => self.step = Step::Next,
            Step::Undo => {}
            Step::Over => return Found::Exhausted,
        }
        Found::Nothing
    }

    /// Scores an option whose weight in the prior is `weight / states`.
    #[inline(never)]
    fn option(&mut self, weight: u32, states: u32) -> Found {
        let prior = times(1, ln(weight) - ln(states) - ln(self.votes + SHARED + NEW));
        self.gain = prior.wrapping_add(self.fold.agreement).wrapping_add(self.fold.rates);
        Found::Option
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn scan(&mut self, tree: &mut Tree, meter: &mut Meter) {
        tree.reds[self.next].votes = 0;
        let mut next = tree.node(tree.red(self.next)).child;
        while next != 0 {
            let node = tree.node(next);
            // The root has no passages, so any blue node is busier.
            if node.state == UNDECIDED
                && node.letter >= FIRST_SYMBOL
                && node.count > tree.node(self.blue).count
            {
                (self.blue, self.source) = (next, self.next);
            }
            next = node.sibling;
            meter.charge(1);
        }
        self.next += 1;
    }

    /// The prior is that of construction: it favours where the symbol leads from other states. A
    /// response says more about its target than a bare symbol does, so it has twice the votes.
    #[cfg_attr(target_os = "none", inline(never))]
    fn vote(&mut self, tree: &mut Tree, rules: &Rules, meter: &mut Meter) {
        let (voter, votes) = (self.next, VOTES.count() << u32::from(rules.is_mealy));
        self.next += 1;
        let child = tree.child(tree.red(voter), tree.node(self.blue).letter, meter);
        let mut target = tree.node(child).state;
        if voter == self.source || child == 0 || target == UNDECIDED {
            return;
        } else if target == voter {
            tree.reds[voter].votes += 1;
            (self.votes, target) = (self.votes + 1, self.source);
        }
        tree.reds[target].votes += votes;
        self.votes += votes;
    }
}
