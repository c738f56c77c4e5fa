//! The table: an automaton with the counts of the sample on it, and its score.
//!
//! A row is a state. It has a cell for each letter, one that sums those, and for a Mealy machine one
//! that sums the responses to each request. Every term of the score belongs to one cell, so a change
//! is scored by the cells that it touches.

use bytemuck::{Pod, Zeroable};

use super::sample::{STOP, Sample};
use crate::State;
use crate::learner::array::{Array, items};
use crate::learner::statistics::nats::{LN_WHOLE, Nats, WHOLE, exact_rising, ln};
use crate::learner::store::graph::{NOWHERE, ORIGIN};
use crate::learner::tuning::*;

/// The classes of traces.
pub(super) const GOOD: usize = 0;
pub(super) const BAD: usize = 1;

/// How well an automaton explains the sample, in [`Nats`].
#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(super) struct Score {
    /// The log likelihood of the counts, as draws from an urn of the letters that each state has.
    pub rates: i64,
    /// What it takes to describe the automaton.
    pub size: i64,
    /// What it leaves unexplained of the labels and responses. Zero if it agrees with them all.
    pub conflict: i64,
}

impl Score {
    /// As one number. The weights of the rates and of the conflict are in tenths.
    pub fn weighed(&self, rates: i32, conflict: i32) -> i64 {
        (self.rates * i64::from(rates) - self.conflict * i64::from(conflict)) / 10 - self.size
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cell {
    /// By class.
    pub passages: [u32; 2],
    /// In the sum of a row: its letters, by class.
    pub letters: [u16; 2],
    pub target: State,
    /// Unless this is zero, a [`Change`] has what it held before.
    pub is_changed: u16,
}

impl Cell {
    pub const EMPTY: Self =
        Self { passages: [0; 2], letters: [0; 2], target: NOWHERE, is_changed: 0 };

    pub fn is_used(&self) -> bool {
        self.passages != [0; 2]
    }
}

/// What is known of a cell as of the last count.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Traffic {
    /// The list of its events.
    pub first: u32,
    pub last: u32,
    /// The edges with its letter that lead to its state. The row of the origin has the loops.
    pub votes: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Change {
    pub state: State,
    pub column: u16,
    pub before: Cell,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Row {
    /// Unless this is zero, some trace comes here.
    pub is_live: u32,
    /// The bad traces that it accepts.
    pub wrong: u32,
}

items!(Cell, Traffic, Change, Row);

/// What the table is like, and how it is scored.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Terms {
    /// Bad traces make edges too, and have rates of their own. Otherwise they only take the edges
    /// of the good ones.
    pub is_total: bool,
    /// The end of a trace is drawn like a symbol.
    pub draws_ends: bool,
    /// The cells in a row, and the rows that are in order. The last of those is not live.
    pub width: u32,
    pub rows: u32,
    /// The live states but the origin, their edges, and the lowest state that is not live.
    pub states: u32,
    pub edges: u32,
    pub free: State,
    pub changes: u32,
}

pub(super) struct Table<'a> {
    pub cells: Array<'a, Cell>,
    pub traffic: Array<'a, Traffic>,
    pub changes: Array<'a, Change>,
    pub rows: Array<'a, Row>,
}

impl Terms {
    pub fn index(&self, state: State, column: u16) -> u32 {
        u32::from(state) * self.width + u32::from(column)
    }
}

impl Table<'_> {
    /// The most rows that it can have.
    pub fn capacity(&self, terms: &Terms) -> u32 {
        self.cells.len().checked_div(terms.width).unwrap_or(0).min(self.rows.len())
    }

    /// A cell to be changed.
    #[inline(always)]
    pub fn touch(&mut self, terms: &mut Terms, state: State, column: u16) -> &mut Cell {
        let cell = &mut self.cells[terms.index(state, column)];
        if cell.is_changed == 0 {
            self.changes[terms.changes] = Change { state, column, before: *cell };
            (cell.is_changed, terms.changes) = (1, terms.changes + 1);
        }
        cell
    }

    /// Adds what a change does to the rates and the conflict to `score`, and passes it on to the
    /// sums. Those are touched later, so they are whole when their turn comes.
    pub fn settle(
        &mut self,
        terms: &mut Terms,
        sample: &Sample,
        change: Change,
        score: &mut Score,
    ) {
        let Change { state, column, before } = change;
        let (after, letters) =
            (self.cells[terms.index(state, column)], sample.shape.letters as u16);
        let entropy =
            |cell: Cell| i64::from(cell.passages[GOOD]) * i64::from(ln(cell.passages[GOOD]));
        if column > letters {
            score.conflict += entropy(after) - entropy(before);
            return;
        } else if column == letters {
            score.rates -= urns(&after, after.letters) - urns(&before, before.letters);
            return;
        } else if column == STOP && !terms.draws_ends {
            return;
        }
        score.rates += urns(&after, [1; 2]) - urns(&before, [1; 2]);
        let mut pass_on = |sum: u16| {
            let sum = self.touch(terms, state, sum);
            for class in GOOD..BAD + 1 {
                let (old, new) = (before.passages[class], after.passages[class]);
                sum.passages[class] = sum.passages[class] + new - old;
                sum.letters[class] = sum.letters[class] + u16::from(new > 0) - u16::from(old > 0);
            }
        };
        pass_on(letters);
        if let request @ 1.. = sample.letters[column].request {
            pass_on(letters + request);
            score.conflict -= entropy(after) - entropy(before);
        }
    }

    /// The cell whose votes are for an edge.
    pub fn ballot(terms: &Terms, (state, letter): (State, u16), target: State) -> u32 {
        terms.index(if target == state { ORIGIN } else { target }, letter)
    }

    /// What it takes to describe an edge, given the `others` that have its letter, of which `votes`
    /// agree with it: first that its state has the letter, and then where that leads.
    pub fn price(
        terms: &Terms,
        sample: &Sample,
        is_loop: Option<bool>,
        others: u32,
        votes: u32,
    ) -> Nats {
        let letter = ln(terms.states + 1) - ln(others + 1);
        let Some(is_loop) = is_loop else { return letter };
        let doubt = if sample.shape.is_mealy || !sample.shape.heeds_rates {
            &SURE_VOTES
        } else {
            &UNSURE_VOTES
        }
        .count();
        // Without votes, one edge in four is taken to be a loop.
        let (whole, own) = (4 * terms.states.max(1), if is_loop { terms.states } else { 3 });
        letter + ln((others + doubt) * whole) - ln(votes * whole + doubt * own)
    }
}

/// The [`draws`] of a cell's passages, for so many letters in each class.
fn urns(cell: &Cell, letters: [u16; 2]) -> i64 {
    let weight = |class: usize| u32::from(letters[class]) * CONCENTRATION.count() * WHOLE;
    draws(weight(GOOD), cell.passages[GOOD]) + draws(weight(BAD), cell.passages[BAD])
}

/// ln(w (w + 1) … (w + count - 1)) for a weight w.
pub(super) fn draws(weight: u32, count: u32) -> i64 {
    let more = count.checked_sub(1);
    more.map_or(0, |more| i64::from(ln(weight) - LN_WHOLE) + exact_rising(weight, more))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learner::statistics::nats::NAT;

    /// The rates of a state with these counts, in nats.
    fn rates(counts: &[u32]) -> i64 {
        let cell = |count| Cell { passages: [count, 0], ..Cell::EMPTY };
        let each: i64 = counts.iter().map(|&count| urns(&cell(count), [1; 2])).sum();
        (each - urns(&cell(counts.iter().sum()), [counts.len() as u16, 0])) / i64::from(NAT)
    }

    #[test]
    fn a_state_with_one_letter_is_certain_and_one_with_two_is_a_coin() {
        assert_eq!(rates(&[1000]), 0);
        assert!((-697..=-693).contains(&rates(&[500, 500])));
    }

    #[test]
    fn a_split_pays_only_where_the_counts_differ() {
        assert!(2 * rates(&[250, 250]) <= rates(&[500, 500]));
        assert!(2 * rates(&[400, 100]) > rates(&[500, 500]) + 100);
    }
}
