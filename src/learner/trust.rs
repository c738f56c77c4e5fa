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
        let tries = u64::from(SCALE) * (unseen + learned) / unseen;
        let measured =
            (u64::from(rejected) + u64::from(SCALE)) * ONE / (u64::from(tried) + tries).max(1);
        let lost = (u64::from(self.lost) * ONE).checked_div(learned).unwrap_or(0);
        (measured + lost).clamp(1, ONE) as u32 as f32 / ONE as f32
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

#[cfg(test)]
mod tests {
    use super::*;

    const UNTRIED: Trust = Trust { learned: 999, singletons: 0, lost: 0, tried: [0; 2] };

    #[test]
    fn without_a_trial_it_is_the_estimate_of_good_and_turing() {
        assert!((UNTRIED.rejection_chance() - 0.001).abs() < 1e-6);
        let chance = Trust { singletons: 110, ..UNTRIED }.rejection_chance();
        assert!((chance - 0.1).abs() < 1e-3);
    }

    #[test]
    fn a_trial_outweighs_that_and_what_is_lost_is_added() {
        let tried = Trust { tried: [100_000 * SCALE, 20_000 * SCALE], ..UNTRIED };
        assert!((tried.rejection_chance() - 0.2).abs() < 0.01);
        assert!((Trust { lost: 300, ..tried }.rejection_chance() - 0.5).abs() < 0.01);
        assert_eq!(Trust { lost: 5000, ..tried }.rejection_chance(), 1.);
    }
}
