//! Random choices that come out the same on every target.

use rand_core::Rng;

/// A number below `bound`, each as likely as the next. Zero if `bound` is.
pub(crate) fn below(rng: &mut (impl Rng + ?Sized), bound: u32) -> u32 {
    // Without this many of the draws, each result has the same number of them.
    let Some(excess) = bound.wrapping_neg().checked_rem(bound) else { return 0 };
    loop {
        let product = u64::from(rng.next_u32()) * u64::from(bound);
        if product as u32 >= excess {
            return (product >> 32) as u32;
        }
    }
}
