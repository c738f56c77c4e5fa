//! How well a state explains what follows an edge, and whether their rates differ.
//!
//! Our counts are taken to be drawn from a Pólya urn whose weights follow the state's counts.

use super::nats::{LN_WHOLE, NAT, Nats, WHOLE, ln, rising, softplus};
use super::{Criterion, Row};
use crate::learner::tuning::*;
use crate::learner::work::quotient;

/// What one row adds.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Fit {
    /// To the log likelihood of our side.
    pub likelihood: Nats,
    /// To the logarithm of an e-value against equal rates.
    pub rates: Nats,
}

/// How the weights of an urn follow their side's counts.
#[derive(Clone, Copy, PartialEq)]
enum Urn {
    /// Each known symbol weighs the logarithm of its count: nearly the same as the others.
    Even,
    /// The weights are the counts.
    Steady,
    /// They have the same rates, but are light, so that our rates are free to differ.
    Loose,
}

/// `alphabet` is the logarithm of the number of symbols, which is what naming a new one costs.
pub(in crate::learner) fn fit(row: &Row, criterion: Criterion, alphabet: Nats) -> Fit {
    let summary = &row.summary;
    let same = draw(row, if criterion == Criterion::Support { Urn::Even } else { Urn::Steady });
    let mut fit = Fit { likelihood: same - summary.alone.ours as Nats * alphabet, rates: 0 };
    if criterion == Criterion::Rates && summary.totals.theirs > 0 && summary.totals.ours > 1 {
        let odds = -ODDS_PER_DEPTH.nats() * Nats::from(summary.depth);
        let ratio = (draw(row, Urn::Loose) - same).clamp(-99 * NAT, 99 * NAT);
        fit.rates = softplus(odds + ratio) - softplus(odds);
    }
    fit
}

/// The log probability of drawing our side from the urn, which counts as no less than -2^30.
fn draw(row: &Row, urn: Urn) -> Nats {
    let summary = &row.summary;
    let symbols = (summary.listed + summary.unlisted).min(4096);
    let even = |theirs: u32| ln(theirs.saturating_add(1)) as u32 >> 8;
    // The counts, each with one added, are scaled so that they sum to `strength`.
    let padded = summary.totals.theirs.saturating_add(symbols);
    let (strength, total) = match urn {
        Urn::Even => {
            let degree = (symbols - summary.alone.ours).max(1);
            let total = degree * even(quotient(summary.totals.theirs, degree)) + WHOLE;
            (total / WHOLE, total)
        }
        Urn::Steady => (padded.min(0xFFFF), padded.min(0xFFFF) * WHOLE),
        Urn::Loose => (SPREAD.count() * symbols, symbols * (SPREAD.count() * WHOLE + WHOLE / 2)),
    };
    let shift = 17u32.saturating_sub(padded.leading_zeros());
    let factor = quotient(strength.min(0xFFFF) << 16, padded >> shift);
    let scale = ln(strength) - ln(padded);

    // The terms may overflow, but their sum does not.
    let (mut sum, mut draws) = (0i32, 0);
    for pair in row.pairs().iter().filter(|pair| pair.ours > 0) {
        let count = pair.theirs.saturating_add(1);
        let scaled = ((u64::from(count) * u64::from(factor)) >> (8 + shift)) as u32;
        let weight = match urn {
            Urn::Loose => scaled + WHOLE / 2,
            Urn::Even if count > 1 => even(pair.theirs),
            _ => scaled,
        };
        // A scaled count may round to zero, but its logarithm is exact.
        let first = if weight == scaled { ln(count) + scale } else { ln(weight) - LN_WHOLE };
        sum = sum.wrapping_add(first).wrapping_add(rising(weight, pair.ours - 1));
        draws += pair.ours;
    }
    if draws == 0 {
        return 0;
    }
    sum.wrapping_sub(ln(total) - LN_WHOLE).wrapping_sub(rising(total, draws - 1)).max(-1 << 30)
}

#[cfg(test)]
mod tests {
    use super::super::with_row;
    use super::*;

    fn of(counts: &[(u32, u32)], criterion: Criterion) -> Fit {
        with_row(counts, |row| fit(row, criterion, ln(4)))
    }

    #[test]
    fn a_state_with_the_same_rates_fits_best() {
        let [same, skewed, lacking] = [(300, 100), (100, 300), (400, 0)]
            .map(|(one, other)| of(&[(30, one), (10, other)], Criterion::Rates));
        assert!(same.likelihood > skewed.likelihood && same.likelihood > lacking.likelihood);
        assert!(same.rates < 0 && skewed.rates > 10 * NAT);
        let entropy = -30. * libm::log(0.75) - 10. * libm::log(0.25);
        assert!((f64::from(same.likelihood) / f64::from(NAT) + entropy).abs() < 0.5);
    }

    #[test]
    fn support_hardly_heeds_rates() {
        let [same, skewed, lacking] = [(300, 100), (100, 300), (400, 0)]
            .map(|(one, other)| of(&[(30, one), (10, other)], Criterion::Support).likelihood);
        assert!((same - skewed).abs() < 2 * NAT && same - lacking > 5 * NAT);
    }
}
