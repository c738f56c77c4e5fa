//! The estimate of how often a model rejects good traffic.

use super::construction::trial::Score;

/// The trial outweighs the count of singletons once it has had this many tries.
const PRIOR_TRIES: u64 = 8;

/// What the estimate rests on. All counts are of traces, or else all are of events.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trust {
    pub is_per_event: bool,
    /// The traffic that was learned from, the edges that it took once, and how much of it is lost.
    pub learned: u32,
    pub singletons: u32,
    pub lost: u32,
    /// The traffic that was tried before it was learned from, and how much of that was rejected.
    pub tried: [u32; 2],
}

impl Trust {
    pub fn rejection_chance(&self) -> f32 {
        const ONE: u64 = 1 << 30;
        let ratio = |part: u64, whole: u64| part.checked_div(whole).unwrap_or(0);
        let ([tried, rejected], learned) = (self.tried.map(u64::from), u64::from(self.learned));
        // Good and Turing's estimate: what was seen once is as common as what was not seen yet. It
        // knows nothing of wrong merges, so it is a floor.
        let unseen = u64::from(self.singletons) + 1;
        let floor = ratio(unseen * ONE, unseen + learned);
        let prior = PRIOR_TRIES * u64::from(SCALE);
        let measured = ratio(rejected * ONE + prior * floor, tried + prior);
        let lost = ratio(u64::from(self.lost) * ONE, learned);
        fraction((measured.max(floor) + lost).clamp(1, ONE), ONE)
    }
}

/// Adds the score of the latest trial to that of the earlier ones, which fades: the models that
/// were tried long ago knew less.
pub(super) fn add_score(earlier: Score, latest: Score, trials: u32) -> Score {
    let mut sum = latest;
    let fading = (trials / 4 + 2).ilog2();
    for (sum, earlier) in [(&mut sum.traces, earlier.traces), (&mut sum.events, earlier.events)] {
        for (sum, earlier) in sum.iter_mut().zip(earlier) {
            *sum = sum.saturating_mul(SCALE).saturating_add(earlier - (earlier >> fading));
        }
    }
    sum
}

/// The sums of [`add_score`] are in fractions of a try, so that a single rejection fades too.
const SCALE: u32 = 256;

/// `part / whole`, rounded down, for a `part` from 1 to `whole`. It is long division, since the
/// routines for floats would cost a Cortex-M0 a kilobyte of flash.
fn fraction(mut part: u64, whole: u64) -> f32 {
    let (mut digits, mut exponent) = (0u32, 127 + 23);
    while digits >> 23 == 0 {
        let digit = part >= whole;
        part = 2 * (part - if digit { whole } else { 0 });
        (digits, exponent) = (2 * digits + u32::from(digit), exponent - 1);
    }
    // The leading digit, which a float leaves out, adds the last one to the exponent.
    f32::from_bits((exponent << 23) + digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_is_the_float_just_below_the_quotient() {
        let sizes = [1, 2, 3, 7, 400, 401, 1 << 24, (1 << 24) + 1, 1 << 32];
        for (part, rest) in sizes.iter().flat_map(|&part| sizes.map(|size| (part, size - 1))) {
            let (float, exact) = (fraction(part, part + rest), part as f64 / (part + rest) as f64);
            assert!((f64::from(float)..f64::from(float.next_up())).contains(&exact), "{exact}");
        }
    }
}
