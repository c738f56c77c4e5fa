//! Beam search: of all hypotheses with the same number of decisions, the best few are expanded.
//!
//! The tree holds one hypothesis at a time. It goes to the next by undoing the decisions that they
//! do not share. Hypotheses stay in the order of their descent, so neighbours share the most.

use super::expand::{Expand, Found, Rules};
use super::room::{Hypothesis, Level, Room};
use super::score::Score;
use super::tree::{Fold, Folded};
use crate::learner::work::Meter;

pub(super) enum Event {
    /// The tree holds an automaton with this score.
    Complete(Score),
    /// The hypotheses with one more decision are next.
    Deeper,
    Over,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Begin to go to the present hypothesis.
    Visit,
    /// Note its decisions from the given one back, up to one that the tree has already.
    Trace(u32),
    /// Undo what is beyond the shared decisions.
    Undo(Level),
    Redo(Option<Fold>),
    Expand(Expand),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    step: Step,
    pub width: u32,
    /// The hypothesis at hand, the end of those with as many decisions, and the end of all.
    /// Hypothesis 0 is the bare tree.
    present: u32,
    end: u32,
    used: u32,
    /// The decisions of the present hypothesis, and those that the tree has.
    pub depth: u32,
    applied: u32,
    /// The decisions that the two share, once that is known.
    shared: u32,
    /// The lowest score among the new hypotheses, if there are as many as the width allows.
    worst: Score,
    /// The share of the counts in the score. It holds only for a width of one.
    pub rates: Score,
    last_rates: Score,
    /// The guide was refuted somewhere.
    pub has_strayed: bool,
}

impl Beam {
    pub fn new(width: u32, room: &mut Room) -> Self {
        room.hypotheses[0u32] = Hypothesis { earlier: 0, blue: 0, state: 0, score: 0 };
        Self {
            step: Step::Undo(Level { hypothesis: 0, changes: 0, states: 1 }),
            width,
            present: 0,
            end: 1,
            used: 1,
            depth: 0,
            applied: 0,
            shared: 0,
            worst: Score::MIN,
            rates: 0,
            last_rates: 0,
            has_strayed: false,
        }
    }

    /// None if the meter ran out.
    #[inline(never)]
    pub fn run(&mut self, room: &mut Room, rules: &Rules, meter: &mut Meter) -> Option<Event> {
        while meter.tick() {
            let tree = &mut room.tree;
            match &mut self.step {
                Step::Visit if self.present < self.end => {
                    (self.step, self.shared) = (Step::Trace(self.present), self.depth)
                }
                Step::Visit if self.used == self.end || self.depth == room.levels.len() => {
                    return Some(Event::Over);
                }
                Step::Visit => {
                    (self.end, self.depth, self.worst) = (self.used, self.depth + 1, Score::MIN);
                    self.rates = self.rates.saturating_add(self.last_rates);
                    return Some(Event::Deeper);
                }
                &mut Step::Trace(hypothesis) => self.trace(hypothesis, room),
                &mut Step::Undo(level) => {
                    if tree.undo(level.changes, meter) {
                        (tree.sizes.states, self.applied, self.step) =
                            (level.states, self.shared, Step::Redo(None));
                    }
                }
                Step::Redo(Some(fold)) => match fold.run(tree, rules.heeds_rates, meter) {
                    None => break,
                    Some(Folded::Whole) => self.step = Step::Redo(None),
                    Some(_) => return Some(Event::Over),
                },
                Step::Redo(None) if self.applied == self.depth => {
                    self.step = Step::Expand(Expand::default())
                }
                Step::Redo(fold) => {
                    let level = &mut room.levels[self.applied];
                    (level.changes, level.states) = (tree.sizes.changes, tree.sizes.states);
                    let &Hypothesis { blue, state, .. } = &room.hypotheses[level.hypothesis];
                    self.applied += 1;
                    if state == level.states {
                        tree.promote(blue);
                    } else {
                        *fold = Some(Fold::new(blue, state, tree));
                    }
                }
                Step::Expand(expand) => {
                    let Some(found) = expand.run(tree, rules, meter) else { break };
                    let (blue, score) = (expand.blue, room.hypotheses[self.present].score);
                    self.has_strayed |= expand.has_strayed;
                    match found {
                        Found::Option { .. } if self.used == room.hypotheses.len() => {
                            return Some(Event::Over);
                        }
                        Found::Option { state, gain, rates } => {
                            let score = score.saturating_add(gain);
                            if score > self.worst {
                                self.last_rates = rates;
                                self.keep(
                                    Hypothesis { earlier: self.present, blue, state, score },
                                    room,
                                    meter,
                                );
                            }
                        }
                        Found::OutOfRoom => return Some(Event::Over),
                        Found::Exhausted | Found::Complete => {
                            (self.present, self.step) = (self.present + 1, Step::Visit);
                            if let Found::Complete = found {
                                return Some(Event::Complete(score));
                            }
                        }
                    }
                }
            }
        }
        None
    }

    fn trace(&mut self, hypothesis: u32, room: &mut Room) {
        if let Some(above) = self.shared.checked_sub(1) {
            let level = &mut room.levels[above];
            if above >= self.applied || level.hypothesis != hypothesis {
                (level.hypothesis, self.shared) = (hypothesis, above);
                self.step = Step::Trace(room.hypotheses[hypothesis].earlier);
                return;
            }
        }
        self.step = match self.shared < self.applied {
            true => Step::Undo(room.levels[self.shared]),
            false => Step::Redo(None),
        };
    }

    /// Adds a new hypothesis. If that makes one too many, the worst leaves.
    fn keep(&mut self, hypothesis: Hypothesis, room: &mut Room, meter: &mut Meter) {
        room.hypotheses[self.used] = hypothesis;
        self.used += 1;
        if self.used - self.end > self.width {
            self.used -= 1;
            let mut has_left = false;
            for index in self.end..self.used {
                has_left |= room.hypotheses[index].score == self.worst;
                room.hypotheses[index] = room.hypotheses[index + u32::from(has_left)];
            }
        }
        if self.used - self.end == self.width {
            self.worst = (self.end..self.used)
                .fold(Score::MAX, |worst, index| worst.min(room.hypotheses[index].score));
            meter.charge(self.width / 4);
        }
    }
}
