//! Fresh examples: the words of phase two that no pair spells, kept to try the automaton on.
//!
//! Each is kept once. They form a digital search tree on the bits of their hashes, which grows by
//! appending and is at most 33 deep. Two words with one hash count as one.

use super::bits::mix;
use crate::Symbol;
use crate::memory::{Arena, Cells};

/// An entry is two links, the hash, the length, and then two symbols in each word.
const HASH: usize = 2;
const LENGTH: usize = 3;
const HEADER: usize = 4;

/// The list, apart from the room that holds it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fresh {
    /// The words of the room that entries take. The example under way lies behind them.
    used: usize,
    count: usize,
    length: usize,
    hash: u32,
}

/// An example that is kept.
#[derive(Clone, Copy)]
pub(super) struct Example<'a> {
    pub(super) length: usize,
    pub(super) packed: &'a [u32],
    /// Where the next one is.
    pub(super) next: usize,
}

impl Example<'_> {
    pub(super) fn symbol(self, at: usize) -> Symbol {
        (self.packed.at(at / 2) >> (at % 2 * 16)) as Symbol
    }
}

impl Fresh {
    /// The bytes that an example of `length` symbols takes.
    pub(super) const fn bytes_for(length: usize) -> usize {
        Arena::bytes_for::<Symbol>(length).saturating_add(4 * HEADER)
    }

    /// The symbols of the example under way.
    pub(super) fn length(&self) -> usize {
        self.length
    }

    /// Adds a symbol to it. If that does not fit, [`Self::keep`] will tell.
    pub(super) fn append(&mut self, room: &mut [u32], symbol: Symbol) {
        if let Some(pair) = room.get_mut(self.used + HEADER + self.length / 2) {
            let is_first = self.length.is_multiple_of(2);
            *pair = if is_first { symbol.into() } else { *pair | u32::from(symbol) << 16 };
        }
        self.hash = mix(self.hash, u32::from(symbol) + 1);
        self.length = self.length.saturating_add(1);
    }

    /// Starts another example.
    pub(super) fn abandon(&mut self) {
        (self.length, self.hash) = (0, 0);
    }

    /// Keeps the example under way, unless it is there. Returns false if it does not fit.
    pub(super) fn keep(&mut self, room: &mut [u32]) -> bool {
        let (mut link, mut next, mut turns) = (0, (self.used > 0).then_some(0), self.hash);
        while let Some(at) = next {
            if room.at(at + HASH) == self.hash {
                return true;
            }
            (link, turns) = (at + (turns & 1) as usize, turns >> 1);
            next = Some(room.at(link) as usize).filter(|&at| at > 0);
        }
        let end = self.used.saturating_add(Self::bytes_for(self.length) / 4);
        // Links and lengths have 32 bits.
        let entry = room.get_mut(self.used..end).filter(|_| end <= i32::MAX as usize);
        let Some(header) = entry.and_then(<[u32]>::first_chunk_mut) else { return false };
        *header = [0, 0, self.hash, self.length as u32];
        room.put(link, self.used as u32);
        (self.used, self.count) = (end, self.count + 1);
        true
    }

    /// The example whose entry is at `at`. The first is at 0.
    pub(super) fn example<'a>(&self, room: &'a [u32], at: usize) -> Option<Example<'a>> {
        let length = *room.get(at..self.used)?.get(LENGTH)? as usize;
        let next = at + Self::bytes_for(length) / 4;
        Some(Example { length, packed: room.get(at + HEADER..next)?, next })
    }
}
