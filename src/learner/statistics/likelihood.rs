//! How well a state explains what follows an edge, and whether their rates differ.
//!
//! Our counts are taken to be drawn from a Pólya urn whose weights follow the state's counts.

use super::nats::{LN_WHOLE, NAT, Nats, WHOLE, ln, rising, softplus};
use super::{Criterion, Row};
use crate::learner::tuning::*;

/// What one row adds.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Fit {
    /// To the log likelihood of our side.
    pub likelihood: Nats,
    /// To the logarithm of an e-value against equal rates.
    pub rates: Nats,
}

/// `alphabet` is the logarithm of the number of symbols, which is what naming a new one costs.
#[cfg_attr(target_os = "none", inline(never))]
pub(in crate::learner) fn fit(row: &Row, criterion: Criterion, alphabet: Nats) -> Fit {
    let symbols = (row.pairs.len() as u32 + row.unlisted).min(4096);
    let padded = row.totals.theirs.saturating_add(symbols).max(1);
    let novel = row.pairs.iter().filter(|pair| pair.theirs == 0).count() as u32;
    let cost = novel as Nats * alphabet;
    let result = |urn: i64, rates| Fit { likelihood: urn.max(-1 << 30) as Nats - cost, rates };

    if criterion == Criterion::Support {
        // Each known symbol weighs the logarithm of its count: nearly the same as the others.
        let weight = |theirs: u32| ln(theirs.saturating_add(1)) as u32 >> 8;
        let degree = (symbols - novel).max(1);
        let total = degree * weight(row.totals.theirs / degree) + WHOLE;
        let unseen = Share::new(total >> 8, padded);
        let of = |theirs| if theirs == 0 { unseen.of(0) } else { Weight::new(weight(theirs)) };
        return result(urn(row, total, &of), 0);
    }
    let strength = padded.min(u16::MAX.into());
    let steady = Share::new(strength, padded);
    let same = urn(row, strength * WHOLE, &|theirs| steady.of(theirs));
    if row.totals.theirs == 0 || row.totals.ours < 2 {
        return result(same, 0);
    }
    let loose = Share::new(SPREAD.count() * symbols, padded);
    let total = symbols * (SPREAD.count() * WHOLE + WHOLE / 2);
    let other = urn(row, total, &|theirs| Weight::new(loose.of(theirs).value + WHOLE / 2));
    let odds = -ODDS_PER_DEPTH.nats() * Nats::from(row.depth);
    let ratio = (other - same).clamp(-99 * i64::from(NAT), 99 * i64::from(NAT)) as Nats;
    result(same, softplus(odds + ratio) - softplus(odds))
}

/// The log probability of drawing our side from an urn whose weights follow their side.
#[inline]
fn urn(row: &Row, total: u32, weight: &impl Fn(u32) -> Weight) -> i64 {
    let draw = |weight: Weight, n: u32| i64::from(weight.log) + rising(weight.value, n - 1);
    let (mut sum, mut draws) = (0, 0);
    for pair in row.pairs.iter().filter(|pair| pair.ours > 0) {
        sum += draw(weight(pair.theirs), pair.ours);
        draws += pair.ours;
    }
    if draws == 0 { 0 } else { sum - draw(Weight::new(total), draws) }
}

/// A weight in an urn. Its logarithm is exact even when the value rounds to zero.
#[derive(Clone, Copy)]
struct Weight {
    value: u32,
    log: Nats,
}

impl Weight {
    fn new(value: u32) -> Self {
        Self { value, log: ln(value) - LN_WHOLE }
    }
}

/// Scales counts, each with one added, so that they sum to a given weight.
#[derive(Clone, Copy)]
struct Share {
    factor: u32,
    shift: u32,
    log: Nats,
}

impl Share {
    /// From counts that sum to `total`, to weights that sum to `strength`, which is under 2^16.
    fn new(strength: u32, total: u32) -> Self {
        let shift = 17u32.saturating_sub(total.leading_zeros());
        let factor = (strength.min(0xFFFF) << 16).checked_div(total >> shift).unwrap_or(0);
        Self { factor, shift, log: ln(strength) - ln(total) }
    }

    fn of(self, count: u32) -> Weight {
        let padded = u64::from(count) * u64::from(WHOLE) + u64::from(WHOLE);
        let value = (padded.wrapping_mul(self.factor.into()) >> 16 >> self.shift) as u32;
        let log = if count < 1 << 23 { ln(padded as u32) - LN_WHOLE } else { ln(count) };
        Weight { value: value.min(1 << 30), log: log + self.log }
    }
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
