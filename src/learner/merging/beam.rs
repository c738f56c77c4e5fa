//! Beam search: of all hypotheses with the same number of decisions, the best few are expanded.
//!
//! The tree holds one hypothesis at a time. It goes to the next by undoing the decisions that they
//! do not share. Hypotheses stay in the order of their descent, so neighbours share the most.

use super::expand::{Expand, Found, Rules};
use super::room::{Hypothesis, Level, Room};
use super::score::Score;
use super::tree::{Fold, Folded};
use crate::learner::work::{Checked, Meter, Table};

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
    pub fn new(width: u32, room: &mut Room) -> Checked<Self> {
        *room.hypotheses.item_mut(0)? = Hypothesis { earlier: 0, blue: 0, state: 0, score: 0 };
        Ok(Self {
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
        })
    }

    /// None if the meter ran out.
    #[inline(never)]
    pub fn run(
        &mut self,
        room: &mut Room,
        rules: &Rules,
        meter: &mut Meter,
    ) -> Checked<Option<Event>> {
        while meter.tick() {
            let tree = &mut room.tree;
            match &mut self.step {
                Step::Visit if self.present < self.end => {
                    (self.step, self.shared) = (Step::Trace(self.present), self.depth)
                }
                Step::Visit
                    if self.used == self.end || self.depth as usize == room.levels.len() =>
                {
                    return Ok(Some(Event::Over));
                }
                Step::Visit => {
                    (self.end, self.depth, self.worst) = (self.used, self.depth + 1, Score::MIN);
                    self.rates = self.rates.saturating_add(self.last_rates);
                    return Ok(Some(Event::Deeper));
                }
                &mut Step::Trace(hypothesis) => self.trace(hypothesis, room)?,
                &mut Step::Undo(level) => {
                    if tree.undo(level.changes, meter)? {
                        (tree.sizes.states, self.applied, self.step) =
                            (level.states, self.shared, Step::Redo(None));
                    }
                }
                Step::Redo(Some(fold)) => match fold.run(tree, rules.heeds_rates, meter)? {
                    None => break,
                    Some(Folded::Whole) => self.step = Step::Redo(None),
                    Some(_) => return Ok(Some(Event::Over)),
                },
                Step::Redo(None) if self.applied == self.depth => {
                    self.step = Step::Expand(Expand::default())
                }
                Step::Redo(fold) => {
                    let level = room.levels.item_mut(self.applied as usize)?;
                    (level.changes, level.states) = (tree.sizes.changes, tree.sizes.states);
                    let &Hypothesis { blue, state, .. } =
                        room.hypotheses.item(level.hypothesis as usize)?;
                    self.applied += 1;
                    if state == level.states {
                        tree.promote(blue)?;
                    } else {
                        *fold = Some(Fold::new(blue, state, tree)?);
                    }
                }
                Step::Expand(expand) => {
                    let Some(found) = expand.run(tree, rules, meter)? else { break };
                    let (blue, score) =
                        (expand.blue, room.hypotheses.item(self.present as usize)?.score);
                    self.has_strayed |= expand.has_strayed;
                    match found {
                        Found::Option { .. } if self.used as usize == room.hypotheses.len() => {
                            return Ok(Some(Event::Over));
                        }
                        Found::Option { state, gain, rates } => {
                            let score = score.saturating_add(gain);
                            if score > self.worst {
                                self.last_rates = rates;
                                self.keep(
                                    Hypothesis { earlier: self.present, blue, state, score },
                                    room,
                                    meter,
                                )?;
                            }
                        }
                        Found::OutOfRoom => return Ok(Some(Event::Over)),
                        Found::Exhausted | Found::Complete => {
                            (self.present, self.step) = (self.present + 1, Step::Visit);
                            if let Found::Complete = found {
                                return Ok(Some(Event::Complete(score)));
                            }
                        }
                    }
                }
            }
        }
        Ok(None)
    }

    fn trace(&mut self, hypothesis: u32, room: &mut Room) -> Checked {
        if let Some(above) = self.shared.checked_sub(1) {
            let level = room.levels.item_mut(above as usize)?;
            if above >= self.applied || level.hypothesis != hypothesis {
                (level.hypothesis, self.shared) = (hypothesis, above);
                self.step = Step::Trace(room.hypotheses.item(hypothesis as usize)?.earlier);
                return Ok(());
            }
        }
        self.step = match self.shared < self.applied {
            true => Step::Undo(*room.levels.item(self.shared as usize)?),
            false => Step::Redo(None),
        };
        Ok(())
    }

    /// Adds a new hypothesis. If that makes one too many, the worst leaves.
    fn keep(&mut self, hypothesis: Hypothesis, room: &mut Room, meter: &mut Meter) -> Checked {
        *room.hypotheses.item_mut(self.used as usize)? = hypothesis;
        self.used += 1;
        let mut new =
            room.hypotheses.get_mut(self.end as usize..self.used as usize).unwrap_or_default();
        if new.len() > self.width as usize {
            let worst = new.iter().position(|other| other.score == self.worst).unwrap_or(0);
            for index in worst + 1..new.len() {
                *new.item_mut(index - 1)? = *new.item(index)?;
            }
            new = new.split_last_mut().map(|(_, rest)| rest).unwrap_or_default();
            self.used -= 1;
        }
        if new.len() == self.width as usize {
            self.worst = new.iter().map(|other| other.score).min().unwrap_or(Score::MIN);
            meter.charge(new.len() / 4);
        }
        Ok(())
    }
}
