//! The oracle's answers, so that no word is asked twice while memory allows.
//!
//! They form a digital search tree on the bits of each word's hash, which grows by appending and
//! never needs rebuilding. An entry is two links, the length with the answer in its lowest bit,
//! and the symbols, packed as tightly as the alphabet allows.

use super::store::{List, Place, Store};
use crate::memory::Cells;
use crate::{Result, Symbol};

const CACHE: List<u32> = List::new(Place::Cache);

/// Where an entry has its length and answer. The links come before, the symbols after.
const HEADER: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Cache {
    /// The bits that a symbol takes.
    width: u32,
}

/// What the cache knows of a word.
pub(super) enum Lookup {
    Known(bool),
    /// Nothing. This is the link that would lead to it.
    Missing(usize),
}

impl Cache {
    pub(super) fn new(symbols: u16) -> Self {
        Self { width: u16::BITS - (symbols.saturating_sub(1) | 1).leading_zeros() }
    }

    pub(super) fn clear(store: &mut Store<'_>) {
        store.clear(CACHE);
    }

    pub(super) fn find(self, store: &Store<'_>, word: &[Symbol]) -> Lookup {
        let mix = |hash: u32, pack: u32| (hash.rotate_left(15) ^ pack).wrapping_mul(0x9E37_79B1);
        let mut turns = self.packs(word).chain([word.len() as u32]).fold(0, mix);
        let (mut at, mut link) = (0, 0);
        while let Some([left, right, header, packs @ ..]) = store.get(CACHE).get(at..) {
            if (header >> 1) as usize == word.len()
                && self.packs(word).zip(packs).all(|(a, &b)| a == b)
            {
                return Lookup::Known(header & 1 == 1);
            }
            turns = turns.rotate_left(1);
            (link, at) =
                if turns & 1 == 0 { (at, *left as usize) } else { (at + 1, *right as usize) };
            if at == 0 {
                break;
            }
        }
        Lookup::Missing(link)
    }

    /// Keeps the answer for the first `length` symbols of `word` at `link`, if there is room.
    pub(super) fn insert(
        self,
        store: &mut Store<'_>,
        link: usize,
        (word, length): (List<Symbol>, usize),
        answer: bool,
    ) {
        let at = store.len(CACHE);
        let packs = self.packs(store.get(word).get(..length).unwrap_or_default()).count();
        if store.grow(CACHE, HEADER + 1 + packs).is_err() {
            return;
        }
        let (cache, word) = store.two(CACHE, word);
        let header = (length as u32) << 1 | u32::from(answer);
        let entry =
            [0, 0, header].into_iter().chain(self.packs(word.get(..length).unwrap_or_default()));
        cache.iter_mut().skip(at).zip(entry).for_each(|(place, item)| *place = item);
        cache.put(link, at as u32);
    }

    /// Spells the entry `at` into `word`, returns its answer, and moves `at` to the next entry.
    /// The first is at zero.
    pub(super) fn read(
        self,
        store: &mut Store<'_>,
        at: &mut usize,
        word: List<Symbol>,
    ) -> Result<Option<bool>> {
        let Some(&header) = store.get(CACHE).get(*at + HEADER) else { return Ok(None) };
        store.resize(word, (header >> 1) as usize)?;
        let (cache, word) = store.two(CACHE, word);
        if cache.is_empty() {
            // Making room for the word has emptied it.
            return Ok(None);
        }
        *at += HEADER + 1;
        let (mut pack, mut bits) = (0, 0);
        for symbol in word {
            if bits < self.width {
                (pack, bits) = (cache.at(*at), u32::BITS);
                *at += 1;
            }
            *symbol = (pack & ((1 << self.width) - 1)) as Symbol;
            (pack, bits) = (pack >> self.width, bits - self.width);
        }
        Ok(Some(header & 1 == 1))
    }

    /// The symbols of `word`, as many as fit in each 32 bits.
    fn packs(self, word: &[Symbol]) -> impl Iterator<Item = u32> {
        let mut symbols = word.iter().map(|&symbol| u32::from(symbol));
        core::iter::from_fn(move || {
            let (mut pack, mut bits) = (symbols.next()?, self.width);
            while bits + self.width <= u32::BITS {
                let Some(symbol) = symbols.next() else { break };
                (pack, bits) = (pack | symbol << bits, bits + self.width);
            }
            Some(pack)
        })
    }
}
