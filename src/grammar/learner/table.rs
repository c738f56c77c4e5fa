//! The table T over contexts and test words. A cell is filled when it is first needed.

use super::contexts::CONTEXTS;
use super::queries::WORD;
use super::store::{List, Place};
use super::test_words::{EMPTY, TEST_WORDS, WordId};
use super::{Mode, Run};
use crate::Result;
use crate::grammar::{NONE, Nonterminal, Rule};
use crate::memory::Cells;

/// For each test word, two bits for each context: whether the cell is filled, and its value.
const CELLS: List<u8> = List::new(Place::Cells);

/// The cells in a byte.
const PER_BYTE: usize = 4;

/// The size that the cells are laid out for.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    words: usize,
    /// The bytes for each word.
    stride: usize,
}

impl Run<'_, '_> {
    /// Gives new contexts and test words their empty cells.
    pub(super) fn fit_table(&mut self) -> Result<()> {
        let (old, words) = (self.shape, self.store.len(TEST_WORDS));
        let stride = self.store.len(CONTEXTS).div_ceil(PER_BYTE);
        let cells = self.store.resize(CELLS, words.saturating_mul(stride))?;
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
        self.step(1)?;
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
        self.any_prefix(word, |run, left| {
            Ok(run.holds(rule.first, left)?
                && run.holds(rule.second, run.store.after(left, word))?)
        })
    }

    /// Whether a prefix of `word` that is neither empty nor all of it passes `test`.
    pub(super) fn any_prefix(
        &mut self,
        word: WordId,
        mut test: impl FnMut(&mut Self, WordId) -> Result<bool>,
    ) -> Result<bool> {
        let mut prefix = self.store.test_word(word).prefix;
        while prefix != EMPTY && !test(self, prefix)? {
            prefix = self.store.test_word(prefix).prefix;
        }
        Ok(prefix != EMPTY)
    }

    fn fill(&mut self, name: Nonterminal, word: WordId) -> Result<bool> {
        let value = if self.report.mode == Mode::General {
            self.ask_cell(name, word)?
        } else {
            // Most cells are 0, which one query shows. Only a member needs its prefixes asked.
            !self.any_prefix(word, |run, prefix| Ok(run.cell(name, prefix) == Some(true)))?
                && self.ask_cell(name, word)?
                && !self.any_prefix(word, |run, prefix| {
                    Ok(run.cell(name, prefix).is_none() && run.ask_cell(name, prefix)?)
                })?
        };
        let (byte, shift) = self.locate(name, word);
        let cells = self.store.get_mut(CELLS);
        cells.put(byte, cells.at(byte) | (2 | u8::from(value)) << shift);
        Ok(value)
    }

    fn ask_cell(&mut self, name: Nonterminal, word: WordId) -> Result<bool> {
        self.surround(self.context(name), |run| run.store.spell(WORD, word))?;
        self.ask_marked()
    }

    fn cell(&self, name: Nonterminal, word: WordId) -> Option<bool> {
        let (byte, shift) = self.locate(name, word);
        let bits = self.store.get(CELLS).at(byte) >> shift;
        (bits & 2 != 0).then_some(bits & 1 != 0)
    }

    /// The byte of a cell, and its place in that byte.
    fn locate(&self, name: Nonterminal, word: WordId) -> (usize, usize) {
        let name = usize::from(name);
        (word as usize * self.shape.stride + name / PER_BYTE, name % PER_BYTE * 2)
    }
}
