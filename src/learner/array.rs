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
    pub fn trip(&self) {
        self.0.set(true);
    }

    pub fn check(&self) -> Result<()> {
        if self.0.get() { Err(Error::Internal) } else { Ok(()) }
    }
}

/// What an array can hold. It is stored as plain words, so that items of one size share their code.
pub(super) trait Item: Pod {
    type Stored: Pod;
}

/// Makes items of types that are whole words.
macro_rules! items {
    ($($item:ty),*) => {
        $(impl crate::learner::array::Item for $item {
            type Stored = [u32; size_of::<$item>() / 4];
        })*
    };
}
pub(super) use items;

items!(u32, [u32; 2]);

impl Item for u16 {
    type Stored = Self;
}

pub(super) struct Array<'a, T: Item>(Stored<'a, T::Stored>);

struct Stored<'a, S> {
    items: &'a mut [S],
    guard: &'a Guard,
    spare: S,
}

impl<'a, T: Item> Array<'a, T> {
    /// As many items as `words` have room for.
    pub fn new(words: &'a mut [u32], guard: &'a Guard) -> Self {
        Self(Stored::new(words, guard))
    }

    pub fn len(&self) -> u32 {
        self.0.items.len() as u32
    }

    pub fn items(&self) -> &[T] {
        bytemuck::must_cast_slice(self.0.items)
    }

    pub fn into_items(self) -> &'a mut [T] {
        bytemuck::must_cast_slice_mut(self.0.items)
    }

    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(self.0.items);
    }

    /// Lends its room for other arrays.
    pub fn cutter(&mut self) -> Cutter<'_> {
        Cutter { rest: bytemuck::must_cast_slice_mut(self.0.items), guard: self.0.guard }
    }
}

impl<'a, S: Pod> Stored<'a, S> {
    fn new(words: &'a mut [u32], guard: &'a Guard) -> Self {
        Self { items: bytemuck::pod_align_to_mut(words).1, guard, spare: S::zeroed() }
    }

    fn cut(cutter: &mut Cutter<'a>, count: usize) -> Self {
        Self::new(cutter.words((count * size_of::<S>()).div_ceil(4)), cutter.guard)
    }

    #[inline]
    fn at(&self, index: u32) -> &S {
        self.items.get(index as usize).unwrap_or_else(|| {
            self.guard.trip();
            &self.spare
        })
    }

    #[inline]
    fn at_mut(&mut self, index: u32) -> &mut S {
        self.items.get_mut(index as usize).unwrap_or_else(|| {
            self.guard.trip();
            &mut self.spare
        })
    }
}

impl<T: Item, I: Into<u32>> Index<I> for Array<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: I) -> &T {
        bytemuck::must_cast_ref(self.0.at(index.into()))
    }
}

impl<T: Item, I: Into<u32>> IndexMut<I> for Array<'_, T> {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut T {
        bytemuck::must_cast_mut(self.0.at_mut(index.into()))
    }
}

/// Cuts arrays off the front of some words. When those run out, the arrays are empty.
pub(super) struct Cutter<'a> {
    pub rest: &'a mut [u32],
    pub guard: &'a Guard,
}

impl<'a> Cutter<'a> {
    pub fn words(&mut self, count: usize) -> &'a mut [u32] {
        let rest = core::mem::take(&mut self.rest);
        let (front, rest) = rest.split_at_mut(count.min(rest.len()));
        self.rest = rest;
        front
    }

    /// Room for `count` items, rounded up to whole words.
    pub fn array<T: Item>(&mut self, count: usize) -> Array<'a, T> {
        Array(Stored::cut(self, count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_index_is_an_error_and_changes_nothing() {
        let (mut items, guard) = ([1, 2], Guard::default());
        let mut array = Array::<u32>::new(&mut items, &guard);
        array[1u32] += array[0u32];
        assert_eq!(guard.check(), Ok(()));
        array[2u32] = 7;
        assert_eq!((guard.check(), items), (Err(Error::Internal), [1, 3]));
    }
}
