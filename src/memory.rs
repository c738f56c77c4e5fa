//! The block of memory that a caller lends.
//!
//! A block is a `&mut [u32]`, which makes it aligned; its size is always quoted in bytes. It may
//! hold anything at first, and only the part that is needed is ever touched.
//!
//! ```
//! let block = [0u32; posigram::memory::words(16 * 1024)];
//! assert_eq!(size_of_val(&block), 16 * 1024);
//! ```

use bytemuck::Pod;

use crate::limits::HANDLE_BYTES;
use crate::{Error, Result};

/// The length of the shortest block that holds `bytes` bytes.
pub const fn words(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

/// Carves typed slices from the front of a block, without writing to them.
pub(crate) struct Arena<'a> {
    free: &'a mut [u32],
    used: usize,
}

impl<'a> Arena<'a> {
    /// The whole of a block.
    pub(crate) fn new(block: &'a mut [u32]) -> Self {
        Self { free: block, used: 0 }
    }

    /// A learner's block, less the room for its C handle.
    ///
    /// A block too short for the handle gives an empty arena, so that the learner's own check of
    /// [`Self::require`] names the full size.
    pub(crate) fn after_handle(block: &'a mut [u32]) -> Self {
        Self::after(block, HANDLE_BYTES)
    }

    /// The same, for a handle of `bytes` bytes.
    pub(crate) fn after(block: &'a mut [u32], bytes: usize) -> Self {
        Self::behind(block.get_mut(words(bytes)..).unwrap_or_default(), bytes)
    }

    /// The same, given only the part of the block behind the handle.
    pub(crate) fn behind(rest: &'a mut [u32], bytes: usize) -> Self {
        Self { free: rest, used: bytes }
    }

    /// The bytes that [`Self::take`] uses for `count` items.
    pub(crate) const fn bytes_for<T>(count: usize) -> usize {
        words(count.saturating_mul(size_of::<T>())).saturating_mul(4)
    }

    /// The bytes not yet taken.
    pub(crate) fn remaining(&self) -> usize {
        size_of_val(self.free)
    }

    /// Fails unless `bytes` more can be taken. The error gives the size of the whole block.
    pub(crate) fn require(&self, bytes: usize) -> Result<()> {
        if bytes <= self.remaining() {
            return Ok(());
        }
        Err(Error::BlockTooSmall { needed: self.used.saturating_add(bytes) })
    }

    /// Takes `count` items, which hold whatever the block held.
    pub(crate) fn take<T: Pod>(&mut self, count: usize) -> Result<&'a mut [T]> {
        self.require(Self::bytes_for::<T>(count))?;
        Ok(self.carve(count))
    }

    /// The same, where they are known to fit. With no `Result` to unpack, a struct of such slices
    /// is built in place, which spares a small device flash and stack.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn carve<T: Pod>(&mut self, count: usize) -> &'a mut [T] {
        let bytes = self.carve_bytes(count.wrapping_mul(size_of::<T>()));
        const { assert!(align_of::<T>() <= 4 && size_of::<T>() > 0) };
        bytemuck::try_cast_slice_mut(bytes).unwrap_or_default()
    }

    #[inline(never)]
    fn carve_bytes(&mut self, bytes: usize) -> &'a mut [u8] {
        debug_assert!(bytes <= self.remaining(), "carved more than there is");
        let block = core::mem::take(&mut self.free);
        let (taken, free) = block.split_at_mut_checked(words(bytes)).unwrap_or_default();
        (self.free, self.used) = (free, self.used + size_of_val(taken));
        bytemuck::must_cast_slice_mut(taken).get_mut(..bytes).unwrap_or_default()
    }

    /// Takes all that is left, as whole items.
    pub(crate) fn rest<T: Pod>(self) -> &'a mut [T] {
        cast(self.free)
    }
}

/// As many whole items as fit in `block`.
fn cast<T: Pod>(block: &mut [u32]) -> &mut [T] {
    const { assert!(align_of::<T>() <= 4 && size_of::<T>() > 0) };
    let bytes: &mut [u8] = bytemuck::must_cast_slice_mut(block);
    let whole = bytes.len() - bytes.len() % size_of::<T>();
    bytemuck::try_cast_slice_mut(bytes.get_mut(..whole).unwrap_or_default()).unwrap_or_default()
}

/// Indexing that cannot panic, for indices that are right by construction.
///
/// A wrong index is a bug, which a debug build reports. A release build reads zero and drops the
/// write.
pub(crate) trait Cells<T> {
    /// The item at `index`.
    fn at(&self, index: impl Into<usize>) -> T;

    /// Replaces the item at `index`.
    fn put(&mut self, index: impl Into<usize>, value: T);
}

impl<T: Pod> Cells<T> for [T] {
    fn at(&self, index: impl Into<usize>) -> T {
        let cell = self.get(index.into());
        debug_assert!(cell.is_some(), "read out of bounds");
        cell.copied().unwrap_or(T::zeroed())
    }

    fn put(&mut self, index: impl Into<usize>, value: T) {
        let cell = self.get_mut(index.into());
        debug_assert!(cell.is_some(), "write out of bounds");
        if let Some(cell) = cell {
            *cell = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_are_whole_words_and_are_left_as_they_were() {
        let mut block = [0x0707_0707; 5];
        let mut arena = Arena::new(&mut block);
        assert_eq!(arena.take::<u8>(5).unwrap(), [7; 5]);
        assert_eq!(arena.take::<u32>(4), Err(Error::BlockTooSmall { needed: 24 }));
        assert_eq!(arena.rest::<[u16; 4]>(), [[0x0707; 4]]);
    }

    #[test]
    fn the_size_needed_counts_the_handle_and_saturates() {
        let mut arena = Arena::after_handle(&mut []);
        assert_eq!(arena.take::<u16>(1), Err(Error::BlockTooSmall { needed: HANDLE_BYTES + 4 }));
        assert_eq!(arena.take::<u32>(usize::MAX), Err(Error::BlockTooSmall { needed: usize::MAX }));
    }
}
