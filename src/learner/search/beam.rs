//! Beam search: of all hypotheses with the same number of decisions, the best few are expanded.
//!
//! The tree holds one hypothesis at a time. It goes to the next by undoing the decisions that they
//! do not share. Hypotheses stay in the order of their descent, so neighbours share the most.

use bytemuck::Zeroable;

use super::expand::{Expand, Found};
use super::room::{Hypothesis, Level, Room};
use super::tree::{Folded, Score};
use crate::learner::work::Meter;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Event {
    Nothing,
    /// The tree holds an automaton that is better than the earlier ones.
    Complete,
    /// The hypotheses with one more decision are next.
    Deeper,
    Over,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(u8)]
enum Step {
    /// Undo what is beyond the shared decisions, and then apply the others.
    Undo,
    Redo,
    Fold,
    Expand,
    /// Begin to go to the present hypothesis.
    Visit,
    /// Note its decisions from `traced` back, up to one that the tree has already.
    Trace,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Beam {
    step: Step,
    most_states: u32,
    pub width: u32,
    /// The hypothesis at hand, the end of those with as many decisions, and the end of all.
    /// Hypothesis 0 is the bare tree.
    present: u32,
    end: u32,
    used: u32,
    traced: u32,
    /// The decisions of the present hypothesis, and those that the tree has.
    pub depth: u32,
    applied: u32,
    /// The decisions that the two share, once that is known.
    shared: u32,
    /// The score of the present hypothesis.
    score: Score,
    /// That of the best automaton so far.
    best: Score,
    /// The lowest score among the new hypotheses, if there are as many as the width allows.
    worst: Score,
    expand: Expand,
}

impl Beam {
    pub fn new(width: u32, most_states: u32, room: &mut Room) -> Self {
        (room.hypotheses[0u32], room.levels[0u32]) =
            (Hypothesis::zeroed(), Level { hypothesis: 0, changes: 0, states: 1 });
        let (best, worst) = (Score::MIN, Score::MIN);
        Self {
            step: Step::Undo,
            width,
            most_states,
            end: 1,
            used: 1,
            best,
            worst,
            ..Self::zeroed()
        }
    }

    /// About how many nodes it has merged.
    pub fn effort(&self) -> u32 {
        self.expand.fold.effort
    }

    /// Does a little.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn step(&mut self, room: &mut Room, meter: &mut Meter) -> Event {
        let tree = &mut room.tree;
        meter.charge(1);
        match self.step {
            Step::Visit if self.present < self.end => {
                (self.step, self.traced, self.shared) = (Step::Trace, self.present, self.depth);
            }
            Step::Visit if self.used == self.end || self.depth == room.levels.len() => {
                return Event::Over;
            }
            Step::Visit => {
                (self.end, self.depth, self.worst) = (self.used, self.depth + 1, Score::MIN);
                return Event::Deeper;
            }
            Step::Trace => self.trace(room),
            Step::Undo => {
                let level = &room.levels[self.shared];
                if tree.undo(level.changes, meter) {
                    (tree.sizes.states, self.applied, self.step) =
                        (level.states, self.shared, Step::Redo);
                }
            }
            Step::Redo => self.redo(room),
            Step::Fold => match self.expand.fold.run(tree, &room.sample, meter) {
                None => {}
                Some(Folded::Whole) => self.step = Step::Redo,
                Some(_) => return Event::Over,
            },
            Step::Expand => match self.expand.step(tree, (&room.sample, self.most_states), meter) {
                Found::Nothing => {}
                Found::Option if self.used < room.hypotheses.len() => self.keep(room, meter),
                Found::Option | Found::OutOfRoom => return Event::Over,
                found => {
                    (self.present, self.step) = (self.present + 1, Step::Visit);
                    if found == Found::Complete && self.score > self.best {
                        self.best = self.score;
                        return Event::Complete;
                    }
                }
            },
        }
        Event::Nothing
    }

    fn trace(&mut self, room: &mut Room) {
        if let Some(above) = self.shared.checked_sub(1)
            && let level = &mut room.levels[above]
            && (above >= self.applied || level.hypothesis != self.traced)
        {
            (level.hypothesis, self.shared) = (self.traced, above);
            self.traced = room.hypotheses[self.traced].earlier;
        } else {
            self.step = if self.shared < self.applied { Step::Undo } else { Step::Redo };
        }
    }

    /// Applies the next decision of the present hypothesis, or else begins to expand that.
    fn redo(&mut self, room: &mut Room) {
        if self.applied == self.depth {
            (self.step, self.score) = (Step::Expand, room.hypotheses[self.present].score);
            return self.expand.start();
        }
        let (level, tree) = (&mut room.levels[self.applied], &mut room.tree);
        (level.changes, level.states) = (tree.sizes.changes, tree.sizes.states);
        let Hypothesis { blue, state, .. } = room.hypotheses[level.hypothesis];
        self.applied += 1;
        if state == level.states {
            tree.promote(blue);
        } else {
            self.step = Step::Fold;
            self.expand.fold.start(blue, state, tree);
        }
    }

    /// Adds the option that has been found as a hypothesis. If that makes one too many, the worst leaves.
    fn keep(&mut self, room: &mut Room, meter: &mut Meter) {
        let Expand { blue, state, gain, .. } = self.expand;
        let score = self.score.saturating_add(gain);
        if score <= self.worst {
            return;
        }
        room.hypotheses[self.used] = Hypothesis { earlier: self.present, blue, state, score };
        self.used += 1;
        if self.used - self.end < self.width {
            return;
        }
        meter.charge(self.width / 4);
        let (mut leaves, mut from, mut worst) =
            (self.used - self.end > self.width, self.end, Score::MAX);
        self.used = self.end + self.width;
        for to in self.end..self.used {
            if leaves && room.hypotheses[from].score == self.worst {
                (leaves, from) = (false, from + 1);
            }
            room.hypotheses[to] = room.hypotheses[from];
            (worst, from) = (worst.min(room.hypotheses[to].score), from + 1);
        }
        self.worst = worst;
    }
}
