//! The phases that each stage goes through, and the rules of their audits.

use bytemuck::Zeroable;

use crate::learner::statistics::Criterion;
use crate::learner::tuning::*;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
pub(super) enum Phase {
    /// The first states of a few long traces are mixtures of true ones. Many quick rounds, in which
    /// few states are made, part them a little at a time.
    Rough,
    /// Find the states that differ only far ahead.
    Rates,
    /// Rejoin the states that clients only use in different ways.
    Support,
    /// If the audits have not settled, set the graph against that of the pairs of symbols.
    Pairs,
}

pub(super) struct Plan {
    pub criterion: Criterion,
    /// The most rounds, and the most in a row that hardly lower the cost.
    pub rounds: u32,
    pub patience: u32,
    /// The effort for each byte of the text.
    pub effort: u32,
    /// The most passages, and cells of the suffix tree, that a choice looks at.
    pub sample: u32,
    pub cells: u32,
    /// The phase is undone if it ends so many percent above the least cost that it has had.
    pub tolerance: u32,
}

impl Phase {
    /// `is_long` says that the traces are few and long.
    pub fn plan(self, is_long: bool) -> Plan {
        let (rounds, effort, rough) = (ROUNDS.count(), EFFORT.count(), ROUGH.count());
        let (criterion, sample, cells) = (Criterion::Rates, u32::MAX, u32::MAX);
        let rates = Plan {
            criterion,
            rounds,
            patience: PATIENCE.count(),
            effort,
            sample,
            cells,
            tolerance: 0,
        };
        match self {
            Self::Rough => Plan {
                rounds: rough * rounds,
                patience: 2 * rates.patience,
                effort: rough * effort,
                sample: ROUGH_SAMPLE.count(),
                cells: FEWEST_CELLS.count(),
                ..rates
            },
            Self::Rates => rates,
            // It is meant to give up what rates explain, so only a collapse is undone.
            Self::Support => Plan {
                criterion: Criterion::Support,
                patience: rounds,
                tolerance: if is_long { LONG_TOLERANCE.count() } else { TOLERANCE.count() },
                ..rates
            },
            Self::Pairs => {
                Plan { rounds: 0, tolerance: u32::from(is_long) * LONG_TOLERANCE.count(), ..rates }
            }
        }
    }
}
