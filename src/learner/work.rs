//! What all jobs share: their work is metered.
//!
//! A job is one flat struct that is changed in place, with its small fields first. On a device, the
//! body of its loop is kept out of line, and so are small functions with many callers. Otherwise the
//! compiler copies the job's fields to the stack, which costs flash too.

use bytemuck::Zeroable;

/// Counts work, in units of about what it takes to follow one edge.
///
/// A job is a state machine. Its `run` goes on until the job is done, and then returns true, or
/// until the meter runs out. What a job charges does not depend on where it was interrupted.
#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(super) struct Meter {
    left: i32,
    effort: u64,
}

impl Meter {
    /// Allows so much work from now on.
    pub(super) fn allow(&mut self, work: i32) {
        self.left = work;
    }

    /// Counts from zero again.
    pub(super) fn restart(&mut self) {
        self.effort = 0;
    }

    pub(super) fn charge(&mut self, work: u32) {
        self.left = self.left.wrapping_sub(work as i32);
    }

    /// Adds to the effort, by which inference keeps to its budgets. Unlike a charge, that can change a model.
    pub(super) fn spend(&mut self, effort: u32) {
        self.effort += u64::from(effort);
    }

    pub(super) fn effort(&self) -> u64 {
        self.effort
    }

    /// Charges one unit, unless the meter has run out.
    pub(super) fn tick(&mut self) -> bool {
        let is_running = self.is_running();
        if is_running {
            self.left -= 1;
        }
        is_running
    }

    pub(super) fn is_running(&self) -> bool {
        self.left > 0
    }

    /// Takes the steps of a job until one says that it is done, or the meter runs out.
    pub(super) fn repeat(&mut self, mut step: impl FnMut(&mut Self) -> bool) -> bool {
        while self.is_running() {
            if step(self) {
                return true;
            }
        }
        false
    }
}

/// Clears some of the first `count` words, as far as there are any, from `next` on, which starts at
/// zero. Says whether any were left.
pub(super) fn clear(words: &mut [u32], next: &mut u32, count: u32) -> bool {
    let (first, end) = (*next as usize, words.len().min(count.min(*next + 32) as usize));
    words.get_mut(first..end).unwrap_or_default().fill(0);
    *next = end as u32;
    first < end
}

/// Adds to a count, which stops at the highest number.
pub(super) fn raise(count: &mut u32, more: u32) {
    *count = count.saturating_add(more);
}

/// `part / whole`, or zero if `whole` is.
pub(super) fn quotient(part: u32, whole: u32) -> u32 {
    part.checked_div(whole).unwrap_or(0)
}

/// About `count * part / whole`. It is exact while that product has 32 bits.
pub(super) fn proportion(mut count: u32, mut part: u32, mut whole: u32) -> u32 {
    loop {
        if let Some(product) = count.checked_mul(part) {
            return quotient(product, whole);
        }
        *if count > part { &mut count } else { &mut part } /= 2;
        whole /= 2;
    }
}

/// The greatest power of two that is at most `size`, or else one.
pub(super) fn floor_power(size: usize) -> usize {
    1 << (size | 1).ilog2()
}

/// Scatters the bits of `seed`. It stands in for random numbers, so that models can be reproduced.
pub(super) fn scatter(seed: u32) -> u32 {
    let mixed = (seed ^ seed >> 16 ^ 0x5BD1).wrapping_mul(0x9E37_79B1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B)
}
