//! The score of a hypothesis: the logarithm of its posterior, less that of the bare prefix tree.
//!
//! A node pays for each label and each response that it has, by how rare that is. It pays for the
//! counts of its edges as draws from a Pólya urn. Two nodes that are merged pay once for what they
//! share, and that gain is the evidence for the merge.

use bytemuck::{Pod, Zeroable};

use crate::learner::statistics::nats::{LN_WHOLE, NAT, Nats, WHOLE, exact_rising, ln};
use crate::learner::tuning::CONCENTRATION;

/// A logarithm that is coarser than [`Nats`], so that it holds that of a whole sample.
pub(super) type Score = i32;

/// One nat as a score.
pub(super) const UNIT: Score = 64;

/// The nearest score. The sample is small enough that sums of scores have room.
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn score_of(nats: i64) -> Score {
    ((nats + i64::from(NAT / UNIT / 2)) >> (NAT / UNIT).ilog2()) as Score
}

/// The score of `count` events that each have this logarithm.
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn times(count: u32, each: Nats) -> Score {
    score_of(i64::from(count) * i64::from(each))
}

/// The letters of the tree are the two labels, and then the symbols.
pub(super) const GOOD: u16 = 0;
pub(super) const BAD: u16 = 1;
pub(super) const FIRST_SYMBOL: u16 = 2;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Letter {
    /// The nodes that it surely leads to, and the passages of good traces into them.
    pub nodes: u32,
    pub passages: u32,
    /// What it costs a node to have this letter and not a rival.
    pub surprise: Score,
    /// Its weight in the urn.
    pub weight: u16,
    /// Rivals have the same group. The labels are rivals, as are the responses to a request.
    pub group: u16,
}

/// The weight of all letters in the urn.
pub(super) fn whole_urn() -> u32 {
    CONCENTRATION.count() * WHOLE
}

/// ln(w (w + 1) … (w + count - 1)) for a weight w.
pub(super) fn draws(weight: u32, count: u32) -> i64 {
    count
        .checked_sub(1)
        .map_or(0, |more| i64::from(ln(weight) - LN_WHOLE) + exact_rising(weight, more))
}

/// What two counts gain by being drawn from one urn.
#[inline]
pub(super) fn pooled(weight: u32, one: u32, other: u32) -> Score {
    if one == 0 || other == 0 {
        return 0;
    }
    score_of(draws(weight, one + other) - draws(weight, one) - draws(weight, other))
}

/// The log likelihood of `count` of `all` draws at their own rate.
pub(super) fn at_own_rate(count: u32, all: u32) -> Score {
    times(count, ln(count) - ln(all))
}
