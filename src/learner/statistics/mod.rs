//! The statistics: what two rows of counts say about being one state.
//!
//! They are pure functions, in fixed point. `docs/learner.md` gives them as formulas.

pub(super) mod likelihood;
pub(super) mod nats;
pub(super) mod support;

use bytemuck::{Pod, Zeroable};

use self::nats::{NAT, Nats, ln};
use super::array::{Array, items};
use super::tuning::BAR;
use super::work::raise;

/// What may tell two states apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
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

items!(Pair);

/// The symbols that follow one word.
pub(super) struct Row<'a> {
    pub summary: Summary,
    pub pairs: Array<'a, Pair>,
}

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Summary {
    /// Some state of the graph has so many symbols that each is seen rarely.
    pub is_sparse: bool,
    /// How often the word could have branched.
    pub depth: u8,
    /// The pairs that are listed, and how many more symbols their side has.
    pub listed: u32,
    pub unlisted: u32,
    /// The counts of all symbols, also of those that are not listed.
    pub totals: Pair,
    /// Our side had no more fair chances to see a symbol than this.
    pub fair: u32,
    /// The symbols that only one side has seen, and the counts of those that both have.
    alone: Pair,
    shared: Pair,
}

impl Row<'_> {
    pub fn clear(&mut self) {
        self.summary = Summary::zeroed();
    }

    /// Lists a symbol that some side has seen.
    pub fn push(&mut self, ours: u32, theirs: u32) {
        let summary = &mut self.summary;
        self.pairs[summary.listed] = Pair { ours, theirs };
        summary.listed += 1;
        if ours == 0 {
            summary.alone.theirs += 1;
        } else if theirs == 0 {
            summary.alone.ours += 1;
        } else {
            raise(&mut summary.shared.ours, ours);
            raise(&mut summary.shared.theirs, theirs);
        }
    }

    /// Whether our side has symbols, and theirs has none of them.
    pub fn is_apart(&self) -> bool {
        self.summary.totals.ours > 0 && self.summary.shared.ours == 0
    }

    /// Whether it says anything. A step that neither side could have taken otherwise does not.
    pub fn is_telling(&self) -> bool {
        let Summary { listed, unlisted, alone, .. } = &self.summary;
        *listed != 1 || alone.ours > 0 || *unlisted > 0
    }

    fn pairs(&self) -> &[Pair] {
        self.pairs.items().get(..self.summary.listed as usize).unwrap_or_default()
    }
}

/// The evidence that refutes a merge, for each kind of difference.
#[derive(Clone, Copy, Debug, Zeroable)]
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
    let (mut pairs, guard) = ([0; 32], super::array::Guard::default());
    let mut row = Row { summary: Summary::zeroed(), pairs: Array::new(&mut pairs, &guard) };
    counts.iter().for_each(|&(ours, theirs)| row.push(ours, theirs));
    let (ours, theirs) = counts.iter().fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    (row.summary.totals, row.summary.fair) = (Pair { ours, theirs }, u32::MAX);
    test(&row)
}
