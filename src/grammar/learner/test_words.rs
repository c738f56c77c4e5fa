//! The test words W: a set of words that has every substring of each.

use bytemuck::{Pod, Zeroable};

use super::store::{List, Place, Store};
use crate::memory::Cells;
use crate::{Error, Result, Symbol};

pub(super) const TEST_WORDS: List<TestWord> = List::new(Place::TestWords);

/// A test word's place in the list. Each comes after all its substrings.
pub(super) type WordId = u32;

/// The empty word, which comes first and is never tested.
pub(super) const EMPTY: WordId = 0;

/// A node of a trie that grows to the left.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TestWord {
    pub(super) first: Symbol,
    pub(super) length: u16,
    /// The word without its first symbol.
    pub(super) rest: WordId,
    /// The word without its last symbol.
    pub(super) prefix: WordId,
    /// A word whose `rest` this is, and the next word with the same `rest` as this.
    child: WordId,
    sibling: WordId,
    /// Not zero for a letter, and for a word on which some nonterminal was wrong.
    pub(super) is_phrase: u32,
}

impl Store<'_> {
    pub(super) fn test_word(&self, word: WordId) -> TestWord {
        self.get(TEST_WORDS).at(word as usize)
    }

    /// The test words, but for the empty one.
    pub(super) fn test_words(&self) -> core::ops::Range<WordId> {
        EMPTY + 1..self.len(TEST_WORDS) as WordId
    }

    /// What follows `prefix` in `word`.
    pub(super) fn after(&self, prefix: WordId, word: WordId) -> WordId {
        (0..self.test_word(prefix).length).fold(word, |word, _| self.test_word(word).rest)
    }

    /// Appends the symbols of `word` to `list`.
    pub(super) fn spell(&mut self, list: List<Symbol>, mut word: WordId) -> Result<()> {
        let start = self.len(list);
        self.grow(list, self.test_word(word).length.into())?;
        let (list, words) = self.two(list, TEST_WORDS);
        for symbol in list.iter_mut().skip(start) {
            TestWord { first: *symbol, rest: word, .. } = words.at(word as usize);
        }
        Ok(())
    }

    /// Adds the first test word.
    pub(super) fn add_empty_word(&mut self) -> Result<()> {
        self.push(TEST_WORDS, TestWord::zeroed())
    }

    /// Adds a word of one symbol, which is not there yet.
    pub(super) fn add_letter(&mut self, symbol: Symbol) -> Result<()> {
        self.push_test_word(symbol, EMPTY).map(drop)
    }

    /// Adds every substring of the word in `list`, and returns the word.
    pub(super) fn add_test_words(&mut self, list: List<Symbol>) -> Result<WordId> {
        let mut rest = EMPTY;
        for end in 0..self.len(list) {
            rest = EMPTY;
            for start in (0..=end).rev() {
                let first = self.get(list).at(start);
                rest = match self.find_test_word(first, rest) {
                    EMPTY => self.push_test_word(first, rest)?,
                    known => known,
                };
            }
        }
        Ok(rest)
    }

    pub(super) fn note_phrase(&mut self, word: WordId) {
        let phrase = TestWord { is_phrase: 1, ..self.test_word(word) };
        self.get_mut(TEST_WORDS).put(word as usize, phrase);
    }

    /// The last symbol of `word`.
    pub(super) fn last_of(&self, word: WordId) -> Symbol {
        self.test_word(self.after(self.test_word(word).prefix, word)).first
    }

    /// The word `first` `rest`, or [`EMPTY`] if it is not there.
    fn find_test_word(&self, first: Symbol, rest: WordId) -> WordId {
        let mut word = self.test_word(rest).child;
        while word != EMPTY && self.test_word(word).first != first {
            word = self.test_word(word).sibling;
        }
        word
    }

    /// Adds the word `first` `rest`, whose prefix is there already.
    fn push_test_word(&mut self, first: Symbol, rest: WordId) -> Result<WordId> {
        let (word, parent) = (self.len(TEST_WORDS) as WordId, self.test_word(rest));
        let length = parent.length.checked_add(1).ok_or(Error::WordTooLong)?;
        let prefix = if rest == EMPTY { EMPTY } else { self.find_test_word(first, parent.prefix) };
        let sibling = parent.child;
        self.push(
            TEST_WORDS,
            TestWord {
                first,
                length,
                rest,
                prefix,
                child: EMPTY,
                sibling,
                is_phrase: (rest == EMPTY).into(),
            },
        )?;
        self.get_mut(TEST_WORDS).put(rest as usize, TestWord { child: word, ..parent });
        Ok(word)
    }
}
