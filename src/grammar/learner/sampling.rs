//! The test by sampling that stands in for an equivalence query.
//!
//! Random examples show what the hypothesis lacks, and its own words what it has too much of. The
//! guarantee rests on those two. The other trials find what a few examples happen not to show.

use rand_pcg::Pcg32;

use super::hypothesis::{HYPOTHESIS, Hypothesis};
use super::queries::{Judge, WORD, check_word};
use super::store::{List, Place};
use super::table::Table;
use crate::grammar::generator::Generator;
use crate::{Error, Result, Symbol};

/// The word that the hypothesis gets wrong.
pub(super) const CULPRIT: List<Symbol> = List::new(Place::Culprit);

/// Compares the hypothesis with the oracle, and keeps the shortest mistake in [`CULPRIT`].
pub(super) struct Examiner<'t, 'r, 'a> {
    pub(super) table: &'t mut Table<'r, 'a>,
    pub(super) hypothesis: Hypothesis,
    pub(super) rng: &'t mut Pcg32,
    /// The tests so far that came to random words.
    pub(super) tests: &'t mut u64,
    /// Whether there is a mistake yet.
    pub(super) refuted: bool,
}

impl Examiner<'_, '_, '_> {
    /// Keeps [`WORD`] if it is the shortest so far that the hypothesis gets wrong. The oracle is
    /// asked unless it has a `label`.
    pub(super) fn examine(&mut self, label: Option<bool>) -> Result<()> {
        let length = self.table.asker.store.len(WORD);
        self.table.asker.step(length + 1)?;
        if !self.refuted || length < self.table.asker.store.len(CULPRIT) {
            let member = label.map_or_else(|| self.table.asker.ask(), Ok)?;
            if self.hypothesis.accepts(&mut self.table.asker, WORD, 0..length)? != member {
                self.table.asker.store.assign(CULPRIT, WORD)?;
                self.refuted = true;
            }
        }
        Ok(())
    }

    pub(super) fn try_examples(&mut self, size: u64) -> Result<()> {
        for _ in 0..size {
            let Judge::Source(source, _) = &mut self.table.asker.judge else { break };
            let word = source.draw()?;
            check_word(word, self.table.asker.symbols)?;
            self.table.asker.report.draws += 1;
            self.table.asker.store.clear(WORD);
            self.table.asker.store.extend(WORD, word)?;
            self.examine(Some(true))?;
        }
        Ok(())
    }

    /// Tries the words to which the oracle has already given this `answer`.
    pub(super) fn try_answers(&mut self, answer: bool) -> Result<()> {
        let (mut entry, cache) = (0, self.table.asker.cache);
        while let Some(given) = cache.read(self.table.asker.store, &mut entry, WORD)? {
            if given == answer {
                self.examine(Some(answer))?;
            }
        }
        Ok(())
    }

    pub(super) fn try_own_words(&mut self, size: u64) -> Result<()> {
        for _ in 0..size {
            if !self.generate()? {
                break;
            }
            self.table.asker.report.own_words += 1;
            self.examine(None)?;
        }
        Ok(())
    }

    /// Makes [`WORD`] a word of the hypothesis, if it has one that is not empty.
    pub(super) fn generate(&mut self) -> Result<bool> {
        // A word that is longer than the list is drawn again, once the list has grown.
        loop {
            let (room, mut rng) = (self.table.asker.store.len(WORD), self.rng.clone());
            let length =
                self.table.asker.store.with_scratch(HYPOTHESIS, WORD, |grammar, list, block| {
                    let mut generator = Generator::new(grammar, block)?;
                    let word = generator.word(&mut rng);
                    list.iter_mut().zip(word).for_each(|(place, &symbol)| *place = symbol);
                    Ok(word.len())
                });
            if length == Err(Error::EmptyLanguage) {
                return Ok(false);
            }
            if self.table.asker.store.resize(WORD, length?)?.len() <= room {
                *self.rng = rng;
                return Ok(true);
            }
        }
    }
}
