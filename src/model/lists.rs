//! The lists of a model, wherever they lie.

use bytemuck::Pod;

use super::limits::Pauses;

/// A list of numbers, such as the counts. Bytes, so that they can lie at any address of a file.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts<'a> {
    pub words: &'a [[u8; 4]],
    pub is_little_endian: bool,
}

impl<'a> Counts<'a> {
    pub fn at(&self, index: usize) -> u32 {
        let word = self.words.get(index).copied().unwrap_or_default();
        if self.is_little_endian { u32::from_le_bytes(word) } else { u32::from_ne_bytes(word) }
    }

    pub fn of<T: Pod>(items: &'a [T]) -> Self {
        Self { words: bytemuck::must_cast_slice(items), is_little_endian: false }
    }

    /// The items where they lie, if this processor can read them there.
    pub fn in_place<T: Pod>(&self) -> Option<&'a [T]> {
        let is_native = !self.is_little_endian || cfg!(target_endian = "little");
        match self.words {
            [] => Some(&[]),
            words => bytemuck::try_cast_slice(words).ok().filter(|_| is_native),
        }
    }

    pub fn record<const N: usize>(&self, rank: usize) -> Option<[u32; N]> {
        (rank < self.words.len() / N).then(|| core::array::from_fn(|at| self.at(N * rank + at)))
    }
}

/// What a model holds for live traffic. Each part may be empty.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Live<'a> {
    pub keys: Counts<'a>,
    pub senders: Counts<'a>,
    pub field: &'a str,
    pub steps: Counts<'a>,
    pub periods: Counts<'a>,
    pub rhythms: Counts<'a>,
    pub pauses: Pauses,
    /// Bytes, so that they can lie at any address of a file.
    pub payloads: &'a [u8],
    /// Zero without timing.
    pub tick_nanos: u32,
}
