//! Whole words, kept one after another, each with some flags.

use core::ops::Range;

use super::store::{List, Place, Store};
use crate::memory::Cells;
use crate::{Result, Symbol};

/// The words that the caller added. They last from one call to the next.
pub(super) const EXAMPLES: Records = Records(List::new(Place::Examples));

/// The counterexamples of the present call.
pub(super) const COUNTEREXAMPLES: Records = Records(List::new(Place::Counterexamples));

/// The sample U, whose words the contexts are cut from.
pub(super) const SAMPLE: Records = Records(List::new(Place::Sample));

/// Flags a word that is in the language.
pub(super) const MEMBER: u16 = 1;

/// Flags an example that is a random draw, and not part of the covering sample.
pub(super) const RANDOM: u16 = 2;

/// Flags a word that has corrected a hypothesis.
pub(super) const USED: u16 = 4;

/// Flags an example that is kept for the last test.
pub(super) const HELD_OUT: u16 = 8;

/// A record starts with its flags and the two halves of its length.
const HEADER: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Records(pub(super) List<Symbol>);

#[derive(Clone, Copy)]
pub(super) struct Record {
    /// Where its symbols start in the list.
    pub(super) start: usize,
    pub(super) end: usize,
    flags: u16,
}

impl Record {
    pub(super) fn symbols(self) -> Range<usize> {
        self.start..self.end
    }

    /// Where it lies in the list.
    pub(super) fn place(self) -> usize {
        self.start - HEADER
    }

    pub(super) fn len(self) -> usize {
        self.end - self.start
    }

    pub(super) fn is(self, flags: u16) -> bool {
        self.flags & flags == flags
    }
}

impl Records {
    /// The record that follows `previous`, or the first. No borrow outlasts the call, so the store
    /// may change between records.
    pub(super) fn next(self, store: &Store<'_>, previous: Option<Record>) -> Option<Record> {
        self.at(store, previous.map_or(0, |record| record.end))
    }

    /// The record that has this [`Record::place`].
    pub(super) fn at(self, store: &Store<'_>, at: usize) -> Option<Record> {
        let &[flags, low, high] = store.get(self.0).get(at..)?.first_chunk()?;
        let (start, length) = (at + HEADER, u32::from(low) | u32::from(high) << 16);
        Some(Record { start, end: start + length as usize, flags })
    }

    pub(super) fn iter(self, store: &Store<'_>) -> impl Iterator<Item = Record> {
        core::iter::successors(self.next(store, None), move |&last| self.next(store, Some(last)))
    }

    /// The record that holds `word`.
    pub(super) fn find(self, store: &Store<'_>, word: &[Symbol]) -> Option<Record> {
        self.iter(store).find(|record| store.get(self.0).get(record.symbols()) == Some(word))
    }

    /// Appends `word`, or changes nothing.
    pub(super) fn push(self, store: &mut Store<'_>, flags: u16, word: &[Symbol]) -> Result<()> {
        let record = header(flags, word.len()).into_iter().chain(word.iter().copied());
        let places = store.grow(self.0, HEADER + word.len())?;
        places.iter_mut().zip(record).for_each(|(place, item)| *place = item);
        Ok(())
    }

    /// Appends the word that another list holds.
    pub(super) fn push_from(
        self,
        store: &mut Store<'_>,
        flags: u16,
        word: List<Symbol>,
    ) -> Result<Record> {
        store.extend(self.0, &header(flags, store.len(word)))?;
        let start = store.len(self.0);
        store.append(self.0, word, 0..store.len(word))?;
        Ok(Record { start, end: store.len(self.0), flags })
    }

    pub(super) fn reflag(self, store: &mut Store<'_>, record: Record, off: u16, on: u16) {
        store.get_mut(self.0).put(record.place(), record.flags & !off | on);
    }

    pub(super) fn remove(self, store: &mut Store<'_>, record: Record) {
        store.remove(self.0, record.place()..record.end);
    }
}

fn header(flags: u16, length: usize) -> [u16; HEADER] {
    [flags, length as u16, (length as u32 >> 16) as u16]
}
