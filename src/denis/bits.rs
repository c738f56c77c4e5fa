//! A matrix of bits.

use crate::memory::Cells;

/// Rows of bits, each padded with zeros to `stride` words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bits<S> {
    pub(super) words: S,
    pub(super) stride: usize,
}

/// The words in a matrix of this shape.
pub(super) const fn words_for(rows: usize, columns: usize) -> usize {
    rows.saturating_mul(columns.div_ceil(32))
}

/// Adds 32 bits to a hash.
pub(super) fn mix(hash: u32, bits: u32) -> u32 {
    (hash ^ bits).wrapping_mul(0x9E37_79B1).rotate_left(15)
}

impl<'a> Bits<&'a mut [u32]> {
    /// The matrix that `words` hold.
    pub(super) fn new(words: &'a mut [u32], columns: usize) -> Self {
        Self { words, stride: columns.div_ceil(32) }
    }

    /// Clears `words` to make a matrix of them.
    pub(super) fn zeroed(words: &'a mut [u32], columns: usize) -> Self {
        words.fill(0);
        Self::new(words, columns)
    }

    pub(super) fn set(&mut self, row: usize, column: usize, bit: bool) {
        let (index, shift) = (row * self.stride + column / 32, column % 32);
        self.words.put(index, self.words.at(index) & !(1 << shift) | u32::from(bit) << shift);
    }
}

impl<S: AsRef<[u32]>> Bits<S> {
    pub(super) fn get(&self, row: usize, column: usize) -> bool {
        self.row(row).at(column / 32) >> (column % 32) & 1 == 1
    }

    pub(super) fn row(&self, row: usize) -> &[u32] {
        self.words.as_ref().get(row * self.stride..(row + 1) * self.stride).unwrap_or_default()
    }
}
