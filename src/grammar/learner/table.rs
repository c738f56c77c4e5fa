//! The table T over contexts and test words. A cell is filled when it is first needed.

use super::contexts::CONTEXTS;
use super::queries::{Asker, END};
use super::settings::Mode;
use super::store::{List, Place};
use super::test_words::{EMPTY, TEST_WORDS, WordId};
use crate::Result;
use crate::grammar::rule::{NONE, Nonterminal, Rule};
use crate::memory::Cells;

/// For each test word, two bits for each context: whether the cell is filled, and its value.
const CELLS: List<u8> = List::new(Place::Cells);

/// The cells in a byte.
const PER_BYTE: usize = 4;

/// The size that the cells are laid out for.
#[derive(Clone, Copy, Default)]
struct Shape {
    words: usize,
    /// The bytes for each word.
    stride: usize,
}

pub(super) struct Table<'r, 'a> {
    pub(super) asker: Asker<'r, 'a>,
    /// The contexts below this one come from the caller's sample.
    pub(super) given: Nonterminal,
    shape: Shape,
}

impl<'r, 'a> Table<'r, 'a> {
    pub(super) fn new(asker: Asker<'r, 'a>) -> Self {
        Self { asker, given: 0, shape: Shape::default() }
    }

    /// Starts again, with the root as the only context and each group of symbols as a test word.
    pub(super) fn reset(&mut self) -> Result<()> {
        let Asker { store, symbols, report, .. } = &mut self.asker;
        store.clear_tables();
        store.add_empty_word()?;
        for symbol in (0..*symbols).chain((report.mode == Mode::Terminated).then_some(END)) {
            if store.leader(symbol) == symbol {
                store.add_letter(symbol)?;
            }
        }
        store.add_root()?;
        self.shape = Shape::default();
        self.fit()
    }

    /// Gives new contexts and test words their empty cells.
    pub(super) fn fit(&mut self) -> Result<()> {
        let (old, words) = (self.shape, self.asker.store.len(TEST_WORDS));
        let stride = self.asker.store.len(CONTEXTS).div_ceil(PER_BYTE);
        let cells = self.asker.store.resize(CELLS, words.saturating_mul(stride))?;
        let unmoved = if stride == old.stride { old.words } else { 0 };
        for word in (unmoved..words).rev() {
            for byte in (0..stride).rev() {
                let kept = word < old.words && byte < old.stride;
                let value = if kept { cells.at(word * old.stride + byte) } else { 0 };
                cells.put(word * stride + byte, value);
            }
        }
        self.shape = Shape { words, stride };
        Ok(())
    }

    /// T(`name`, `word`): whether the word is a member in that context, and, except in general
    /// mode, no shorter prefix of it is.
    pub(super) fn holds(&mut self, name: Nonterminal, word: WordId) -> Result<bool> {
        self.asker.step(1)?;
        match self.cell(name, word) {
            Some(value) => Ok(value),
            None => self.fill(name, word),
        }
    }

    /// Whether the tail of `rule` derives `word`, as far as the table tells.
    pub(super) fn fits(&mut self, rule: Rule, word: WordId) -> Result<bool> {
        if rule.first == NONE || word == EMPTY {
            return Ok(rule.first == NONE && word == EMPTY);
        }
        if rule.second == NONE {
            return self.holds(rule.first, word);
        }
        self.any_prefix(word, |table, left| {
            Ok(table.holds(rule.first, left)?
                && table.holds(rule.second, table.asker.store.after(left, word))?)
        })
    }

    /// Whether a prefix of `word` that is neither empty nor all of it passes `test`.
    pub(super) fn any_prefix(
        &mut self,
        word: WordId,
        mut test: impl FnMut(&mut Self, WordId) -> Result<bool>,
    ) -> Result<bool> {
        let mut prefix = self.asker.store.test_word(word).prefix;
        while prefix != EMPTY && !test(self, prefix)? {
            prefix = self.asker.store.test_word(prefix).prefix;
        }
        Ok(prefix != EMPTY)
    }

    fn fill(&mut self, name: Nonterminal, word: WordId) -> Result<bool> {
        let value = if self.asker.report.mode == Mode::General {
            self.ask_cell(name, word)?
        } else {
            // Most cells are 0, which one query shows. Only a member needs its prefixes asked.
            !self.any_prefix(word, |table, prefix| Ok(table.cell(name, prefix) == Some(true)))?
                && self.ask_cell(name, word)?
                && !self.any_prefix(word, |table, prefix| {
                    Ok(table.cell(name, prefix).is_none() && table.ask_cell(name, prefix)?)
                })?
        };
        let (byte, shift) = self.locate(name, word);
        let cells = self.asker.store.get_mut(CELLS);
        cells.put(byte, cells.at(byte) | (2 | u8::from(value)) << shift);
        Ok(value)
    }

    fn ask_cell(&mut self, name: Nonterminal, word: WordId) -> Result<bool> {
        self.asker.store.spell_in(name, word)?;
        self.asker.ask_marked()
    }

    fn cell(&self, name: Nonterminal, word: WordId) -> Option<bool> {
        let (byte, shift) = self.locate(name, word);
        let bits = self.asker.store.get(CELLS).at(byte) >> shift;
        (bits & 2 != 0).then_some(bits & 1 != 0)
    }

    /// The byte of a cell, and its place in that byte.
    fn locate(&self, name: Nonterminal, word: WordId) -> (usize, usize) {
        let name = usize::from(name);
        (word as usize * self.shape.stride + name / PER_BYTE, name % PER_BYTE * 2)
    }
}
