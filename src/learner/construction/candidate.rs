//! A merge candidate, and what makes one better than another.

use bytemuck::Zeroable;

use crate::State;
use crate::learner::statistics::nats::Nats;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Zeroable)]
#[repr(u8)]
pub(in crate::learner) enum Rank {
    /// There is no candidate.
    Absent,
    Refuted,
    /// The evidence does not speak against it.
    Stands,
    /// It is also busier than the edge's present target, and cannot be told from it. Putting such a
    /// state first in time empties the lesser of two twins.
    Absorbs,
}

/// A state as the edge's target.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Candidate {
    pub rank: Rank,
    pub state: State,
    /// The logarithm of its prior weight, plus its log likelihood once that is known, as a [`score`].
    pub score: i32,
}

impl Candidate {
    pub fn beats(&self, other: &Self) -> bool {
        if self.rank != other.rank {
            return self.rank > other.rank;
        }
        self.score > other.score || self.score == other.score && self.state > other.state
    }
}

/// A logarithm in coarser units, so that those of all rows of a tree can be added up.
pub(in crate::learner) fn score(log: Nats) -> i32 {
    log >> 8
}
