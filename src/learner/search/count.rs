//! Counting the whole sample on the table, which gives its score.

use bytemuck::Zeroable;

use super::sample::{START, STOP, Sample};
use super::table::{BAD, Cell, GOOD, Row, Score, Table, Terms, Traffic};
use crate::State;
use crate::learner::array::NONE;
use crate::learner::statistics::nats::{NAT, ln};
use crate::learner::store::graph::{NOWHERE, ORIGIN};
use crate::learner::work::Meter;

/// Where an automaton leads from a state by a letter.
pub(super) type Lookup<'s> = &'s dyn Fn(State, u16, &mut Meter) -> State;

#[derive(Clone, Copy, Debug, Default, Zeroable)]
#[repr(u8)]
enum Step {
    #[default]
    Clear,
    Forget,
    Walk,
    Settle,
    Survey,
    Judge,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Count {
    step: Step,
    state: State,
    /// The cell, letter, event, change or row at hand.
    next: u32,
    /// The cells that keep their targets.
    kept: u32,
    judge: Judge,
    pub score: Score,
}

impl Count {
    /// Counts the automaton that the table holds.
    pub fn again(terms: &mut Terms, table: &Table) -> Self {
        let kept = terms.rows * terms.width;
        // The last row may have come into use.
        terms.rows = (terms.rows + 1).min(table.capacity(terms));
        Self { kept, ..Self::zeroed() }
    }

    /// Counts the automaton of a source, whose states are below `states`, if it fits.
    pub fn load(terms: &mut Terms, table: &Table, states: u32) -> Option<Self> {
        terms.rows = Some(states.max(2) + 1).filter(|&rows| rows <= table.capacity(terms))?;
        Some(Self::zeroed())
    }

    /// The part of the conflict that is with the bad traces.
    pub fn labels(&self) -> i64 {
        self.judge.conflict
    }

    /// Works until the meter runs out, and says whether the score is known. An edge that neither the
    /// table nor the source has, or that leads to no such state, becomes a loop.
    pub fn run(
        &mut self,
        (table, terms, sample): (&mut Table, &mut Terms, &mut Sample),
        source: Lookup,
        meter: &mut Meter,
    ) -> bool {
        let walkers = if terms.is_total { sample.shape.events } else { sample.shape.good };
        while meter.tick() {
            let index = self.next;
            self.next += 1;
            match self.step {
                Step::Clear if index < terms.rows * terms.width => {
                    let cell = &mut table.cells[index];
                    let target =
                        if index < self.kept && cell.is_used() { cell.target } else { NOWHERE };
                    *cell = Cell { target, ..Cell::EMPTY };
                    table.traffic[index] = Traffic { first: NONE, last: NONE, votes: 0 };
                    table.rows[index.min(terms.rows - 1)] = Row::zeroed();
                }
                Step::Clear => {
                    (terms.changes, terms.states, terms.edges) = (0, 0, 0);
                    (self.step, self.next) = (Step::Forget, 0);
                }
                Step::Forget if index < sample.shape.letters => sample.letters[index].states = 0,
                Step::Forget => (self.step, self.next) = (Step::Walk, 0),
                Step::Walk if index < walkers => {
                    self.walk(index, (table, terms, sample), source, meter)
                }
                Step::Walk => (self.step, self.next) = (Step::Settle, 0),
                Step::Settle if index < terms.changes => {
                    meter.charge(16);
                    self.settle(index, table, terms, sample);
                }
                Step::Settle => {
                    (self.step, self.next, terms.changes) = (Step::Survey, 1, 0);
                    (self.state, terms.free) = (ORIGIN, NOWHERE);
                }
                Step::Survey if index < terms.rows => match table.rows[index].is_live {
                    0 => terms.free = terms.free.min(index as State),
                    _ => self.state = index as State,
                },
                Step::Survey => {
                    (self.step, terms.rows) =
                        (Step::Judge, terms.rows.min(u32::from(self.state) + 2));
                }
                Step::Judge if self.judge.run(table, terms, sample, i64::MAX, meter) => {
                    self.score.conflict += self.judge.conflict;
                    return true;
                }
                Step::Judge => {}
            }
        }
        false
    }

    #[inline(always)]
    fn walk(
        &mut self,
        index: u32,
        (table, terms, sample): (&mut Table, &mut Terms, &mut Sample),
        source: Lookup,
        meter: &mut Meter,
    ) {
        let (state, event) = (self.state, &mut sample.events[index]);
        (event.state, event.next) = (state, NONE);
        let (letter, weight) = (event.letter, event.weight);
        let traffic = &mut table.traffic[terms.index(state, letter)];
        match core::mem::replace(&mut traffic.last, index) {
            NONE => {
                traffic.first = index;
                if core::mem::replace(&mut table.rows[state].is_live, 1) == 0 && state != ORIGIN {
                    // Any numbering of the states describes the same automaton.
                    terms.states += 1;
                    self.score.size -= i64::from(ln(terms.states));
                }
            }
            last => sample.events[last].next = index,
        }
        let rows = terms.rows;
        let cell = table.touch(terms, state, letter);
        cell.passages[if index < sample.shape.good { GOOD } else { BAD }] += u32::from(weight);
        if cell.target == NOWHERE {
            cell.target = match source(state, letter, meter) {
                _ if letter == STOP => ORIGIN,
                target if u32::from(target) + 1 < rows => target,
                _ => state.max(ORIGIN + 1),
            };
        }
        self.state = cell.target;
    }

    /// Scores a cell, and describes its edge given those before it.
    fn settle(&mut self, index: u32, table: &mut Table, terms: &mut Terms, sample: &mut Sample) {
        let change = table.changes[index];
        table.settle(terms, sample, change, &mut self.score);
        let cell = &mut table.cells[terms.index(change.state, change.column)];
        cell.is_changed = 0;
        let (letter, target) = (change.column, cell.target);
        if cell.is_used() && u32::from(letter) < sample.shape.letters {
            let (others, is_loop) = (sample.letters[letter].states, target == change.state);
            let votes =
                &mut table.traffic[Table::ballot(terms, (change.state, letter), target)].votes;
            let is_loop = (letter > START).then_some(is_loop);
            self.score.size +=
                i64::from(Table::price(terms, sample, is_loop, others.into(), *votes));
            (*votes, sample.letters[letter].states) = (*votes + 1, others + 1);
            terms.edges += 1;
        }
    }
}

/// Runs the bad traces through the table. The conflict is the entropy of the labels, given the state
/// in which a trace ends, and a nat for each trace that is in the minority there.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Judge {
    state: State,
    cleared: u32,
    /// The events of the bad traces that have been passed, and the end of the present trace.
    passed: u32,
    end: u32,
    /// The events that have been read.
    pub effort: u32,
    pub conflict: i64,
}

impl Judge {
    /// Works until the meter runs out, and says whether the conflict is known, or is above `most`.
    pub fn run(
        &mut self,
        table: &mut Table,
        terms: &Terms,
        sample: &Sample,
        most: i64,
        meter: &mut Meter,
    ) -> bool {
        let shape = &*sample.shape;
        while self.cleared < terms.rows && meter.tick() {
            table.rows[self.cleared].wrong = 0;
            self.cleared += 1;
        }
        let (mut next, mut state) = (shape.good + self.passed, self.state);
        while next < shape.events && self.conflict <= most && meter.tick() {
            let event = &sample.events[next];
            (next, self.effort) = (next + 1, self.effort + 1);
            if event.letter == START {
                (state, self.end) = (ORIGIN, next - 1 + u32::from(event.length));
            } else if state == NOWHERE {
                next = next.max(self.end);
                continue;
            }
            let cell = &table.cells[terms.index(state, event.letter)];
            if event.letter == STOP {
                let visits =
                    || table.cells[terms.index(state, shape.letters as u16)].passages[GOOD];
                let good = if shape.open_ended { visits() + 1 } else { cell.passages[GOOD] };
                let wrong = &mut table.rows[state].wrong;
                self.conflict += i64::from(ln(2 * (good + *wrong) + 1) - ln(2 * *wrong + 1));
                *wrong += 1;
                if (*wrong <= good || shape.open_ended) && !terms.is_total {
                    self.conflict += i64::from(NAT);
                }
            }
            state = if cell.is_used() { cell.target } else { NOWHERE };
        }
        (self.passed, self.state) = (next - shape.good, state);
        next >= shape.events || self.conflict > most
    }
}
