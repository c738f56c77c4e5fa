//! Expanding a hypothesis: its busiest blue node is tried in each state, and as a new one.

use bytemuck::Zeroable;

use super::sample::{FIRST_SYMBOL, Sample};
use super::tree::{Fold, Folded, Score, Tree, UNDECIDED, score_of};
use crate::learner::statistics::nats::ln;
use crate::learner::tuning::*;
use crate::learner::work::Meter;

/// The weight in the prior of a new state, and that which the present states share evenly.
const NEW: u32 = 1;
const SHARED: u32 = 8;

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

#[derive(Clone, Copy, Debug, Default, Zeroable)]
#[repr(u8)]
enum Step {
    /// Look for the blue node below the next state.
    #[default]
    Scan,
    Vote,
    Next,
    Fold,
    Undo,
    Over,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Expand {
    step: Step,
    next: u32,
    pub blue: u32,
    /// The state above the blue node.
    source: u32,
    votes: u32,
    /// The changes that the hypothesis itself has made.
    changes: u32,
    /// The latest option: its state, and what it adds to the score.
    pub state: u32,
    pub gain: Score,
    pub fold: Fold,
}

impl Expand {
    pub fn start(&mut self) {
        *self = Self { fold: self.fold, ..Self::zeroed() };
    }

    /// Does a little.
    pub fn step(
        &mut self,
        tree: &mut Tree,
        (sample, most_states): (&Sample, u32),
        meter: &mut Meter,
    ) -> Found {
        let is_left = self.next < tree.sizes.states;
        match self.step {
            Step::Scan if is_left => self.scan(tree, meter),
            Step::Scan if self.blue == 0 => return Found::Complete,
            Step::Scan => {
                (self.step, self.next, self.changes) = (Step::Vote, 0, tree.sizes.changes)
            }
            Step::Vote if is_left => self.vote(tree, sample, meter),
            Step::Vote => (self.step, self.next) = (Step::Next, 0),
            Step::Next if !tree.has_room() => return Found::OutOfRoom,
            Step::Next if is_left => {
                (self.state, self.next) = (self.next, self.next + 1);
                self.step = Step::Fold;
                self.fold.start(self.blue, self.state, tree);
            }
            Step::Next => {
                (self.step, self.state, self.fold.agreement) = (Step::Over, self.next, 0);
                if self.state < most_states {
                    return self.option(NEW * self.state, self.state);
                }
            }
            Step::Fold => match self.fold.run(tree, sample, meter) {
                None => {}
                Some(Folded::OutOfRoom) => return Found::OutOfRoom,
                Some(Folded::Refuted) => self.step = Step::Undo,
                Some(Folded::Whole) => {
                    self.step = Step::Undo;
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
    fn option(&mut self, weight: u32, states: u32) -> Found {
        let prior = score_of(ln(weight) - ln(states) - ln(self.votes + SHARED + NEW));
        self.gain = prior.wrapping_add(self.fold.agreement);
        Found::Option
    }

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
    fn vote(&mut self, tree: &mut Tree, sample: &Sample, meter: &mut Meter) {
        let (voter, votes) = (self.next, VOTES.count() << u32::from(sample.shape.is_mealy));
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
