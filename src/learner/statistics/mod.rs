//! The statistics: what two rows of counts say about being one state.
//!
//! They are pure functions, in fixed point. `docs/learner.md` gives them as formulas.

pub(super) mod likelihood;
pub(super) mod nats;
pub(super) mod support;

use bytemuck::{Pod, Zeroable};

use self::nats::{NAT, Nats, ln};
use super::tuning::BAR;

/// What may tell two states apart.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Criterion {
    /// The continuations that they allow, and also how often each is taken. This finds states
    /// that differ only far ahead, but splits a state that clients use in different ways.
    #[default]
    Rates,
    /// Only the continuations that they allow.
    Support,
}

/// How often each side has seen one symbol. Our side is what follows the edge in question, and
/// theirs is the merge candidate.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pair {
    pub ours: u32,
    pub theirs: u32,
}

/// The symbols that follow one word. The totals also cover those that are not listed.
pub(super) struct Row<'a> {
    pub pairs: &'a [Pair],
    pub totals: Pair,
    /// How many more symbols their side has.
    pub unlisted: u32,
    /// How often the word could have branched.
    pub depth: u8,
    /// Our side had no more fair chances to see a symbol than this.
    pub fair: u32,
    /// Some state of the graph has so many symbols that each is seen rarely.
    pub is_sparse: bool,
}

/// The evidence that refutes a merge, for each kind of difference.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Thresholds {
    pub support: Nats,
    pub rates: Nats,
}

impl Thresholds {
    /// `surprise` is ln(1/δ), for a risk δ that is shared among the tests of all `edges`. Any two
    /// paths to a state differ a little, and a large `sample` shows it, so that raises them too.
    pub fn new(criterion: Criterion, surprise: Nats, edges: u32, sample: u32) -> Self {
        // At zero, every edge would get a state of its own.
        let at_least = |threshold: Nats| threshold.max(2 * NAT / 5);
        let (shared, habits) = (surprise + ln(edges) + BAR.nats(), ln(sample));
        match criterion {
            Criterion::Rates => {
                Self { support: at_least(shared), rates: at_least(shared + (habits >> 2)) }
            }
            Criterion::Support => {
                Self { support: at_least(shared + (habits >> 1)), rates: Nats::MAX }
            }
        }
    }
}

#[cfg(test)]
pub(super) fn with_row<T>(counts: &[(u32, u32)], test: impl FnOnce(&Row) -> T) -> T {
    let pairs: heapless::Vec<_, 16> =
        counts.iter().map(|&(ours, theirs)| Pair { ours, theirs }).collect();
    let (ours, theirs) = counts.iter().fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    let totals = Pair { ours, theirs };
    test(&Row { pairs: &pairs, totals, unlisted: 0, depth: 0, fair: u32::MAX, is_sparse: false })
}
