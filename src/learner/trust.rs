//! The estimate of how often a model rejects good traffic.

use super::construction::replay::Score;

/// A chance of one, in fixed point.
const ONE: u64 = 1 << 30;

/// What the estimate rests on. All counts are of traces, or else all are of events.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trust {
    /// The traffic that was learned from, the edges that it took once, and how much of it is lost.
    pub learned: u32,
    pub singletons: u32,
    pub lost: u32,
    /// The traffic that was tried before it was learned from, and how much of that was rejected.
    pub tried: [u32; 2],
}

impl Trust {
    pub fn rejection_chance(&self) -> f32 {
        let ([tried, rejected], learned) = (self.tried, u64::from(self.learned));
        // Good and Turing's estimate: what was seen once is as common as what was not seen yet. It
        // knows nothing of wrong merges, so it is only the prior, with the weight of one rejection.
        let unseen = u64::from(self.singletons) + 1;
        let tries = ratio(u64::from(SCALE) * (unseen + learned), unseen);
        let measured =
            ratio((u64::from(rejected) + u64::from(SCALE)) * ONE, u64::from(tried) + tries);
        let lost = ratio(u64::from(self.lost) * ONE, learned);
        fraction((measured + lost).clamp(1, ONE) as u32)
    }
}

/// Adds the score of the latest trial to that of the earlier ones, which fades: the models that
/// were tried long ago knew less.
pub(super) fn add_score(earlier: Score, latest: Score, trials: u32) -> Score {
    let [mut sums, earlier]: [[u32; 4]; 2] = bytemuck::must_cast([latest, earlier]);
    let fading = (trials / 4 + 2).ilog2();
    for (sum, earlier) in sums.iter_mut().zip(&earlier) {
        *sum = sum.saturating_mul(SCALE).saturating_add(earlier - (earlier >> fading));
    }
    bytemuck::must_cast(sums)
}

/// The sums of [`add_score`] are in fractions of a try, so that a single rejection fades too.
const SCALE: u32 = 256;

/// `part / whole`, or zero if `whole` is. It is long division, since the routine for 64 bits would
/// cost a Cortex-M0 more than a kilobyte of flash. `whole` is below 2^63.
#[inline(never)]
fn ratio(mut part: u64, whole: u64) -> u64 {
    let mut rest = 0;
    for _ in 0..u64::BITS {
        (rest, part) = (rest << 1 | part >> 63, part << 1);
        if rest >= whole {
            (rest, part) = (rest - whole, part + 1);
        }
    }
    if whole == 0 { 0 } else { part }
}

/// `part / ONE` for a `part` above zero, rounded down, with no floating-point routine.
fn fraction(part: u32) -> f32 {
    let zeros = part.leading_zeros();
    // The leading digit, which a float leaves out, adds the last one to the exponent.
    f32::from_bits(((127 - zeros) << 23) + (part << zeros >> 8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_is_the_float_just_below_the_quotient() {
        for part in [1, 2, 3, 7, 400, 401, 1 << 24, (1 << 24) + 1, (1 << 30) - 1, 1 << 30] {
            let (float, exact) = (fraction(part), f64::from(part) / ONE as f64);
            assert!((f64::from(float)..f64::from(float.next_up())).contains(&exact), "{exact}");
        }
    }

    #[test]
    fn long_division_agrees_with_the_processor() {
        let sizes = [0, 1, 2, 3, 401, 1 << 32, (1 << 33) + 5, u64::MAX / 2];
        for (part, whole) in sizes.iter().flat_map(|&size| sizes.map(|whole| (2 * size, whole))) {
            assert_eq!(ratio(part, whole), part.checked_div(whole).unwrap_or(0));
        }
    }
}
