//! What all jobs share: work is metered, and an index that is out of range is an error.
//!
//! On a device, the body of a job's loop is kept out of line, and so are small functions with many
//! callers. Otherwise the compiler copies the job's fields to the stack, which costs flash too.

use crate::Error;

/// An index was out of range. That is a bug, or else the block was overwritten.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fault;

impl From<Fault> for Error {
    fn from(_: Fault) -> Self {
        Self::Internal
    }
}

pub(super) type Checked<T = ()> = Result<T, Fault>;

/// Indexing that neither panics nor hides a wrong index.
pub(super) trait Table<T> {
    fn item(&self, index: usize) -> Checked<&T>;
    fn item_mut(&mut self, index: usize) -> Checked<&mut T>;
}

impl<T> Table<T> for [T] {
    #[inline(always)]
    fn item(&self, index: usize) -> Checked<&T> {
        self.get(index).ok_or(Fault)
    }

    #[inline(always)]
    fn item_mut(&mut self, index: usize) -> Checked<&mut T> {
        self.get_mut(index).ok_or(Fault)
    }
}

/// Counts work, in units of about what it takes to follow one edge.
///
/// A job is a state machine. Its `run` goes on until the job is done, and then returns true, or
/// until the meter runs out. What a job charges does not depend on where it was interrupted.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Meter {
    /// The work since the meter was made, as it will be when `left` is zero.
    granted: u64,
    left: i32,
}

impl Meter {
    /// Allows so much work from now on.
    pub(super) fn allow(&mut self, work: i32) {
        *self = Self { granted: self.spent().wrapping_add(work as u64), left: work };
    }

    /// Counts from zero again.
    pub(super) fn restart(&mut self) {
        self.granted = self.left as u64;
    }

    #[inline(always)]
    pub(super) fn charge(&mut self, work: usize) {
        self.left = self.left.wrapping_sub(work as i32);
    }

    /// Charges one unit, unless the meter has run out.
    #[inline(always)]
    pub(super) fn tick(&mut self) -> bool {
        let is_running = self.is_running();
        self.left -= i32::from(is_running);
        is_running
    }

    #[inline(always)]
    pub(super) fn is_running(&self) -> bool {
        self.left > 0
    }

    /// Takes the steps of a job until one says that it is done, or the meter runs out.
    #[inline(always)]
    pub(super) fn repeat(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Checked<bool>,
    ) -> Checked<bool> {
        while self.is_running() {
            if step(self)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn spent(&self) -> u64 {
        self.granted.wrapping_sub(self.left as u64)
    }
}

/// Clears `count` words of `table` from `first` on, as far as there are any.
#[inline(never)]
pub(super) fn clear(table: &mut [u32], first: usize, count: usize) {
    let end = table.len().min(first + count);
    table.get_mut(first..end).unwrap_or_default().fill(0);
}

/// The greatest power of two that is at most `size`, or else one.
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn floor_power(size: usize) -> usize {
    1 << (size | 1).ilog2()
}

/// Scatters the bits of `seed`. It stands in for random numbers, so that models can be reproduced.
#[cfg_attr(not(target_os = "none"), inline)]
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn scatter(seed: u32) -> u32 {
    let mixed = (seed ^ seed >> 16 ^ 0x5BD1).wrapping_mul(0x9E37_79B1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B)
}
