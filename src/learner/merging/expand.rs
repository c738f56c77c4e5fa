//! Expanding a hypothesis: its busiest blue node is tried in each state, and as a new one.

use super::score::{FIRST_SYMBOL, Score, score_of};
use super::tree::{Fold, Folded, Tree, UNDECIDED};
use crate::learner::statistics::nats::ln;
use crate::learner::tuning::*;
use crate::learner::work::Meter;

/// The weight in the prior of a new state, and that which the present states share evenly.
const NEW: u32 = 1;
const SHARED: u32 = 8;

/// How hypotheses are made and scored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    /// A blue node goes where the constructed graph has it, unless that is refuted.
    pub is_guided: bool,
    pub heeds_rates: bool,
    pub is_mealy: bool,
    pub most_states: u32,
}

pub(super) enum Found {
    /// The blue node can go to this state. It adds so much to the score, and so much of that is
    /// from the counts.
    Option {
        state: u32,
        gain: Score,
        rates: Score,
    },
    /// There is no further option.
    Exhausted,
    /// No node is blue, so the hypothesis is an automaton.
    Complete,
    OutOfRoom,
}

#[derive(Clone, Copy, Debug, Default)]
enum Step {
    /// Look for the blue node below the next state.
    #[default]
    Scan,
    Vote,
    Next,
    Fold(Fold),
    Undo,
    Over,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Expand {
    step: Step,
    next: u32,
    pub blue: u32,
    /// The state above the blue node.
    source: u32,
    votes: u32,
    /// The changes that the hypothesis itself has made.
    changes: u32,
    /// The guide has named a state, and one that it named was not refuted.
    has_hint: bool,
    has_followed: bool,
    /// It named only refuted ones, so all the others are tried.
    pub has_strayed: bool,
}

impl Expand {
    /// None if the meter ran out.
    #[inline(never)]
    pub fn run(&mut self, tree: &mut Tree, rules: &Rules, meter: &mut Meter) -> Option<Found> {
        let states = tree.sizes.states;
        while meter.tick() {
            match &mut self.step {
                Step::Scan if self.next < states => self.scan(tree, meter),
                Step::Scan if self.blue == 0 => return Some(Found::Complete),
                Step::Scan => {
                    (self.step, self.next, self.changes) = (Step::Vote, 0, tree.sizes.changes)
                }
                Step::Vote if self.next < states => self.vote(tree, rules, meter),
                Step::Vote => (self.step, self.next) = (Step::Next, 0),
                Step::Next if !tree.has_room() => return Some(Found::OutOfRoom),
                Step::Next if self.next < states => {
                    let is_hint =
                        tree.node(tree.red(self.next)).guide == tree.node(self.blue).guide;
                    self.has_hint |= is_hint;
                    if !rules.is_guided || is_hint != self.has_strayed {
                        self.step = Step::Fold(Fold::new(self.blue, self.next, tree));
                    }
                    self.next += 1;
                }
                Step::Next
                    if rules.is_guided
                        && self.has_hint
                        && !self.has_followed
                        && !self.has_strayed =>
                {
                    (self.has_strayed, self.next) = (true, 0);
                }
                Step::Next => {
                    self.step = Step::Over;
                    let is_ruled_out = rules.is_guided && self.has_followed && !self.has_strayed;
                    if states < rules.most_states && !is_ruled_out {
                        let gain = score_of(self.prior(NEW * states, states));
                        return Some(Found::Option { state: states, gain, rates: 0 });
                    }
                }
                Step::Fold(fold) => {
                    let Some(folded) = fold.run(tree, rules.heeds_rates, meter) else { break };
                    let (state, Fold { agreement, rates, .. }) = (self.next - 1, *fold);

                    self.step = Step::Undo;
                    if folded == Folded::OutOfRoom {
                        return Some(Found::OutOfRoom);
                    } else if folded == Folded::Whole {
                        self.has_followed = true;
                        let votes = tree.reds[state].votes;
                        let gain = score_of(
                            self.prior(votes.saturating_mul(states).saturating_add(SHARED), states)
                                + agreement
                                + rates,
                        );
                        return Some(Found::Option { state, gain, rates: score_of(rates) });
                    }
                }
                Step::Undo if tree.undo(self.changes, meter) => self.step = Step::Next,
                Step::Undo => {}
                Step::Over => return Some(Found::Exhausted),
            }
        }
        None
    }

    /// The log prior of an option whose weight is `weight / states`.
    fn prior(&self, weight: u32, states: u32) -> i64 {
        (ln(weight) - ln(states) - ln(self.votes + SHARED + NEW)).into()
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
    fn vote(&mut self, tree: &mut Tree, rules: &Rules, meter: &mut Meter) {
        let (voter, votes) = (self.next, VOTES.count() << u32::from(rules.is_mealy));
        self.next += 1;
        let child = tree.child(tree.red(voter), tree.node(self.blue).letter, meter);
        let ballots = match tree.node(child).state {
            _ if voter == self.source => [(voter, 0); 2],
            target if child == 0 || target == UNDECIDED => return,
            target if target == voter => [(self.source, votes), (voter, 1)],
            target => [(target, votes), (target, 0)],
        };
        for (state, votes) in ballots {
            tree.reds[state].votes += votes;
            self.votes += votes;
        }
    }
}
