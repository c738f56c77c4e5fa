//! Annealing: each edge of the table in turn is tried with every target, and takes one by chance.
//!
//! A trial runs only the traces that take the edge, and only until they are back on their old path.
//! An edge that such a trace lacks is made, and leads to where the trace was before. So a new state
//! begins as a copy of the old target. Bad traces and rival responses do not rule a target out, but
//! cost more and more, while the noise in the choice dies down.

use bytemuck::Zeroable;

use super::count::Judge;
use super::sample::{START, STOP, Sample};
use super::table::{BAD, Change, GOOD, Score, Table, Terms};
use crate::State;
use crate::learner::array::NONE;
use crate::learner::statistics::nats::{NAT, ln, tenths};
use crate::learner::store::graph::{NOWHERE, ORIGIN};
use crate::learner::tuning::*;
use crate::learner::work::{Meter, quotient, scatter};

/// The whole of a run, in the units of [`Anneal::progress`].
const WHOLE_RUN: i64 = 1 << 10;

/// How a run goes. Weights and the heat are in tenths.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Plan {
    pub rates: i32,
    /// The first weight of the conflict, and the first noise in nats.
    pub conflict: i32,
    pub heat: i32,
    pub most_states: u32,
    /// It ends after so many passes over the table, or so much effort.
    pub sweeps: u32,
    pub effort: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    Edge,
    Target,
    Walk,
    Settle,
    Judge,
    Undo,
}

/// A target for the edge at hand.
#[derive(Clone, Copy, Debug, Zeroable)]
struct Move {
    target: State,
    /// An edge that is made for a trace that was in a loop leads back to the old target, and is no loop.
    unrolls: bool,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Anneal {
    step: Step,
    /// The trial is of the move that was chosen, and stays.
    is_final: bool,
    /// The edge at hand.
    source: State,
    letter: u16,
    trial: Move,
    chosen: Move,
    /// The state of the trace that is being run, or `NOWHERE` between traces.
    state: State,
    /// Its next event, and the next event that takes the edge.
    event: u32,
    listed: u32,
    /// The edges that the trial has made, and the changes that it has settled.
    made: u32,
    settled: u32,
    sweep: u32,
    seed: u32,
    pub effort: u32,
    plan: Plan,
    judge: Judge,
    /// What the trial adds to the score. Then the gain of the move that is chosen so far, with its noise.
    gain: Score,
    bar: i64,
}

/// Why a run has paused.
pub(super) enum Pause {
    /// The table has changed, and must be counted again.
    Moved,
    Over,
}

impl Anneal {
    pub fn new(plan: Plan, seed: u32) -> Self {
        Self { plan, seed: scatter(seed), ..Self::zeroed() }
    }

    /// Works until the meter runs out, or there is a reason to pause. `labels` is the conflict that
    /// the bad traces have with the table.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn run(
        &mut self,
        (table, terms, sample): (&mut Table, &mut Terms, &Sample),
        labels: i64,
        meter: &mut Meter,
    ) -> Option<Pause> {
        while meter.tick() {
            if matches!(self.step, Step::Edge | Step::Judge) {
                // They divide long numbers.
                meter.charge(12);
            }
            match self.step {
                Step::Edge if self.progress() == WHOLE_RUN => return Some(Pause::Over),
                Step::Edge => self.next_edge(table, terms, sample),
                Step::Target => self.next_target(table, terms),
                Step::Walk => self.walk(table, terms, sample, meter),
                Step::Settle if self.is_final => {
                    (self.step, self.is_final) = (Step::Edge, false);
                    return Some(Pause::Moved);
                }
                Step::Settle if self.settled < terms.changes => {
                    meter.charge(16);
                    self.settle(table, terms, sample);
                }
                Step::Settle => {
                    self.gain.conflict -= labels;
                    self.gain.size -= self.noise();
                    (self.step, self.judge) = (Step::Judge, Judge::zeroed());
                }
                Step::Judge => {
                    let weight = self.conflict_weight();
                    let lead = self.gain.weighed(self.plan.rates, weight) - self.bar;
                    if lead < 0 {
                        self.step = Step::Undo;
                    } else if self.judge.run(
                        table,
                        terms,
                        sample,
                        (lead * 10).checked_div(weight.into()).unwrap_or(0),
                        meter,
                    ) {
                        let lead = lead - self.judge.conflict * i64::from(weight) / 10;
                        if lead > 0 {
                            (self.chosen, self.bar) = (self.trial, self.bar + lead);
                        }
                        (self.step, self.effort) =
                            (Step::Undo, self.effort + self.judge.effort / 2);
                    }
                }
                Step::Undo => match terms.changes.checked_sub(1) {
                    Some(last) => {
                        let Change { state, column, before } = table.changes[last];
                        (table.cells[terms.index(state, column)], terms.changes) = (before, last);
                    }
                    None => self.step = Step::Target,
                },
            }
        }
        None
    }

    fn progress(&self) -> i64 {
        let share = |part: u32, whole: u32| {
            (i64::from(part) * WHOLE_RUN).checked_div(whole.into()).unwrap_or(WHOLE_RUN)
        };
        let Plan { sweeps, effort, .. } = self.plan;
        share(self.sweep, sweeps).max(share(self.effort, effort)).min(WHOLE_RUN)
    }

    /// It grows with the cube of the progress.
    fn conflict_weight(&self) -> i32 {
        let more = i64::from(HARDENING.get()) * self.progress().pow(3) / const { WHOLE_RUN.pow(3) };
        self.plan.conflict + more as i32
    }

    /// A draw from Gumbel's distribution, so that a target wins in proportion to its posterior at
    /// the present heat. The last quarter of a run has none.
    fn noise(&mut self) -> i64 {
        self.seed = self.seed.wrapping_add(1);
        let waiting = ln(u32::MAX) - ln(scatter(self.seed));
        let cooling = (3 * WHOLE_RUN - 4 * self.progress()).max(0);
        let gumbel = i64::from(ln(NAT as u32) - ln(waiting as u32));
        gumbel * i64::from(self.plan.heat) * cooling / (30 * WHOLE_RUN)
    }

    fn next_edge(&mut self, table: &Table, terms: &Terms, sample: &Sample) {
        self.letter += 1;
        if u32::from(self.letter) == sample.shape.letters {
            (self.source, self.letter) = (self.source + 1, START);
        }
        if u32::from(self.source) >= terms.rows {
            (self.source, self.letter, self.sweep) = (ORIGIN, START, self.sweep + 1);
        }
        if table.cells[terms.index(self.source, self.letter)].is_used() {
            (self.trial, self.chosen) = (Move::zeroed(), Move::zeroed());
            (self.step, self.bar) = (Step::Target, self.noise() + i64::from(tenths(1)));
        }
    }

    /// Begins the next trial. After the last, that is the one of the move that has won.
    fn next_target(&mut self, table: &mut Table, terms: &mut Terms) {
        let edge = terms.index(self.source, self.letter);
        let Move { target, unrolls } = self.trial;
        let unrolls = target == terms.free && !unrolls;
        self.trial = Move { target: target + u16::from(!unrolls), unrolls };
        let target = self.trial.target;
        if u32::from(target) >= terms.rows {
            if self.chosen.target == ORIGIN {
                return self.step = Step::Edge;
            }
            (self.trial, self.is_final) = (self.chosen, true);
        } else if target == table.cells[edge].target
            || table.rows[target].is_live == 0
                && (target != terms.free || terms.states >= self.plan.most_states)
        {
            return;
        }
        table.touch(terms, self.source, self.letter).target = self.trial.target;
        (self.state, self.event, self.listed) = (NOWHERE, 0, table.traffic[edge].first);
        (self.step, self.made, self.settled, self.gain) = (Step::Walk, 0, 0, Score::default());
    }

    /// Moves the traces that take the edge to their new paths.
    fn walk(&mut self, table: &mut Table, terms: &mut Terms, sample: &Sample, meter: &mut Meter) {
        let (mut state, mut index, mut effort) = (self.state, self.event, self.effort);
        while meter.tick() {
            effort += 1;
            if state == NOWHERE {
                if self.listed == NONE {
                    self.step = Step::Settle;
                    break;
                } else if self.listed >= index {
                    (state, index) = (self.trial.target, self.listed + 1);
                }
                self.listed = sample.events[self.listed].next;
                continue;
            }
            let event = sample.events[index];
            if event.state == state {
                state = NOWHERE;
                continue;
            }
            let class = if index < sample.shape.good { GOOD } else { BAD };
            table.touch(terms, event.state, event.letter).passages[class] -=
                u32::from(event.weight);
            let cell = table.touch(terms, state, event.letter);
            cell.passages[class] += u32::from(event.weight);
            index += 1;
            if event.letter == STOP {
                (state, cell.target) = (NOWHERE, ORIGIN);
                continue;
            } else if cell.target == NOWHERE {
                let old = sample.events[index].state;
                cell.target = if old == event.state && !self.trial.unrolls { state } else { old };
                self.made += u32::from(state != terms.free);
                if self.made > NEW_EDGES.count() {
                    self.step = Step::Undo;
                    break;
                }
            }
            state = cell.target;
        }
        (self.state, self.event, self.effort) = (state, index, effort);
    }

    /// Scores the next change. An edge has its price given all others of the last count.
    fn settle(&mut self, table: &mut Table, terms: &mut Terms, sample: &Sample) {
        let change @ Change { state, column, before } = table.changes[self.settled];
        (self.settled, self.effort) = (self.settled + 1, self.effort + 4);
        table.settle(terms, sample, change, &mut self.gain);
        let after = table.cells[terms.index(state, column)];
        let [old, new] = [before, after].map(|cell| cell.is_used().then_some(cell.target));
        if old == new || u32::from(column) > sample.shape.letters {
            return;
        }
        let price = |target: State| {
            if u32::from(column) == sample.shape.letters {
                // One more state makes each edge a little dearer.
                return (quotient(3 * terms.edges, terms.states)) as i32 * (NAT / 2)
                    - ln(terms.states);
            }
            let others = u32::from(sample.letters[column].states) - u32::from(old.is_some());
            let votes = table.traffic[Table::ballot(terms, (state, column), target)].votes;
            let is_loop = (column > START).then_some(target == state);
            Table::price(terms, sample, is_loop, others, votes - u32::from(old == Some(target)))
        };
        self.gain.size += i64::from(new.map_or(0, price) - old.map_or(0, price));
    }
}
