//! Arrays in the block, whose indexing neither panics nor hides a wrong index.
//!
//! An index that is out of range trips a [`Guard`] and reaches a spare item. The job goes on to the
//! end of its step, and then the caller gets [`Error::Internal`]. That is a bug, or else the block was
//! overwritten.

use core::cell::Cell;
use core::ops::{Index, IndexMut};

use bytemuck::Pod;

use crate::{Error, Result};

/// The index that ends a list, or that stands for nothing.
pub(super) const NONE: u32 = u32::MAX;

/// Notes that something was out of range.
#[derive(Debug, Default)]
pub(super) struct Guard(Cell<bool>);

impl Guard {
    #[cold]
    #[inline(always)]
    pub fn trip(&self) {
        self.0.set(true);
    }

    #[inline(always)]
    pub fn check(&self) -> Result<()> {
        if self.0.get() { Err(Error::Internal) } else { Ok(()) }
    }
}

pub(super) struct Array<'a, T> {
    pub items: &'a mut [T],
    pub guard: &'a Guard,
    spare: T,
}

impl<'a, T: Pod> Array<'a, T> {
    pub fn new(items: &'a mut [T], guard: &'a Guard) -> Self {
        Self { items, guard, spare: T::zeroed() }
    }
}

impl<T> Array<'_, T> {
    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.items.len() as u32
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    fn at(&self, index: u32) -> &T {
        self.items.get(index as usize).unwrap_or_else(|| {
            self.guard.trip();
            &self.spare
        })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    fn at_mut(&mut self, index: u32) -> &mut T {
        self.items.get_mut(index as usize).unwrap_or_else(|| {
            self.guard.trip();
            &mut self.spare
        })
    }
}

impl<T, I: Into<u32>> Index<I> for Array<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: I) -> &T {
        self.at(index.into())
    }
}

impl<T, I: Into<u32>> IndexMut<I> for Array<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: I) -> &mut T {
        self.at_mut(index.into())
    }
}

/// Cuts arrays off the front of some words. When those run out, the arrays are empty.
pub(super) struct Cutter<'a> {
    pub rest: &'a mut [u32],
    pub guard: &'a Guard,
}

impl<'a> Cutter<'a> {
    #[inline(never)]
    pub fn words(&mut self, count: usize) -> &'a mut [u32] {
        let rest = core::mem::take(&mut self.rest);
        let (front, rest) = rest.split_at_mut(count.min(rest.len()));
        self.rest = rest;
        front
    }

    /// Room for `count` items, rounded up to whole words.
    #[inline(never)]
    pub fn array<T: Pod>(&mut self, count: usize) -> Array<'a, T> {
        let words = self.words((count * size_of::<T>()).div_ceil(4));
        Array::new(bytemuck::pod_align_to_mut(words).1, self.guard)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_index_is_an_error_and_changes_nothing() {
        let (mut items, guard) = ([1, 2], Guard::default());
        let mut array = Array::new(&mut items, &guard);
        array[1u32] += array[0u32];
        assert_eq!(guard.check(), Ok(()));
        array[2u32] = 7;
        assert_eq!((guard.check(), items), (Err(Error::Internal), [1, 3]));
    }
}
