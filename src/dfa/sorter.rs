//! Linked lists of edges, and a radix heap that sorts them by symbol.
//!
//! An edge is in one list at a time, so one word for each edge is all the memory that it takes,
//! however large the alphabet is.

use core::mem::{replace, take};

use crate::Symbol;
use crate::memory::Cells;

/// The number of the first edge plus one, or zero for the empty list.
pub(super) type List = u32;

/// The edges that are being sorted.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Heap {
    /// Edges that have yet to be put into buckets. Their symbols differ only in the bits of `mask`.
    loose: List,
    mask: u32,
    /// The edges in bucket 0 have the lowest symbol. In bucket `i`, bit `i - 1` is the highest in
    /// which they differ from those.
    buckets: [List; Symbol::BITS as usize + 1],
}

pub(super) struct Sorter<'a> {
    /// For each edge, the rest of its list.
    pub(super) links: &'a mut [List],
    pub(super) heap: &'a mut Heap,
}

impl Sorter<'_> {
    /// Puts `edge` at the front of `list`.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn push(links: &mut [List], list: &mut List, edge: usize) {
        links.put(edge, replace(list, edge as List + 1));
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn pop(links: &[List], list: &mut List) -> Option<usize> {
        let edge = (*list as usize).wrapping_sub(1);
        *list = *links.get(edge)?;
        Some(edge)
    }

    /// Takes in a list of edges. None may be loose, or have been taken since the heap was empty.
    pub(super) fn add(&mut self, list: List) {
        (self.heap.loose, self.heap.mask) = (list, Symbol::MAX.into());
    }

    /// Puts a loose edge into its bucket, if there is one.
    #[inline]
    pub(super) fn file(&mut self, symbol: impl FnOnce(usize) -> Symbol) -> bool {
        let Heap { loose, mask, buckets } = self.heap;
        let Some(edge) = Self::pop(self.links, loose) else { return false };
        let bits = u32::BITS - (u32::from(symbol(edge)) & *mask).leading_zeros();
        if let Some(bucket) = buckets.get_mut(bits as usize) {
            Self::push(self.links, bucket, edge);
        }
        true
    }

    /// Takes an edge with the present symbol. None may be loose.
    #[inline]
    pub(super) fn take(&mut self) -> Option<usize> {
        Self::pop(self.links, &mut self.heap.buckets[0])
    }

    /// Once those are all taken, moves on to higher symbols, unless the heap is empty.
    #[inline]
    pub(super) fn move_on(&mut self) -> bool {
        let Heap { loose, mask, buckets: [_, higher @ ..] } = self.heap;
        *mask = 0;
        for bucket in higher {
            if *bucket != 0 {
                *loose = take(bucket);
                return true;
            }
            *mask = *mask << 1 | 1;
        }
        false
    }
}
