//! The test by sampling that stands in for an equivalence query.
//!
//! Random examples show what the hypothesis lacks, and its own words what it has too much of. The
//! guarantee rests on those two. The other trials find what a few examples happen not to show.

use super::counterexample::CULPRIT;
use super::hypothesis::HYPOTHESIS;
use super::queries::WORD;
use super::run::Judge;
use super::{Accuracy, Run, check_word};
use crate::grammar::Generator;
use crate::{Error, Result};

impl Run<'_, '_> {
    /// Looks for a word that the hypothesis gets wrong, and leaves it in [`CULPRIT`]. It is the
    /// shortest of the first trial that finds one. The cheap trials come first.
    pub(super) fn test(&mut self, accuracy: Accuracy) -> Result<bool> {
        let size = accuracy.test_size(self.report.equivalence_queries)?;
        let trials: [fn(&mut Self, u64) -> Result<()>; 5] = [
            Self::try_examples,
            |run, _| run.try_answers(),
            |run, _| run.try_grafts(),
            Self::try_own_words,
            Self::try_near_misses,
        ];
        self.refuted = false;
        self.outside_turn(|run| {
            for trial in trials {
                trial(run, size)?;
                if run.refuted {
                    break;
                }
            }
            Ok(run.refuted)
        })
    }

    /// Keeps [`WORD`] if it is the shortest so far that the hypothesis gets wrong. The oracle is
    /// asked unless it has a `label`.
    pub(super) fn examine(&mut self, label: Option<bool>) -> Result<()> {
        let length = self.store.len(WORD);
        self.step(length + 1)?;
        if !self.refuted || length < self.store.len(CULPRIT) {
            let member = label.map_or_else(|| self.ask(), Ok)?;
            if self.accepts(WORD, 0..length)? != member {
                self.store.assign(CULPRIT, WORD)?;
                self.refuted = true;
            }
        }
        Ok(())
    }

    fn try_examples(&mut self, size: u64) -> Result<()> {
        for _ in 0..size {
            let Judge::Source(source, _) = &mut self.judge else { break };
            let word = source.draw()?;
            check_word(word, self.symbols)?;
            self.report.draws += 1;
            self.store.clear(WORD);
            self.store.extend(WORD, word)?;
            self.examine(Some(true))?;
        }
        Ok(())
    }

    /// Tries the words that the oracle has judged already.
    fn try_answers(&mut self) -> Result<()> {
        let mut entry = 0;
        while let Some(answer) = self.cache.read(self.store, &mut entry, WORD)? {
            self.examine(Some(answer))?;
        }
        Ok(())
    }

    fn try_own_words(&mut self, size: u64) -> Result<()> {
        for _ in 0..size {
            if !self.generate()? {
                break;
            }
            self.examine(None)?;
        }
        Ok(())
    }

    /// Makes [`WORD`] a word of the hypothesis, if it has one that is not empty.
    pub(super) fn generate(&mut self) -> Result<bool> {
        // A word that is longer than the list is drawn again, once the list has grown.
        loop {
            let (room, mut rng) = (self.store.len(WORD), self.rng.clone());
            let length = self.store.with_scratch(HYPOTHESIS, WORD, |grammar, list, block| {
                let mut generator = Generator::new(grammar, block)?;
                let word = generator.word(&mut rng);
                list.iter_mut().zip(word).for_each(|(place, &symbol)| *place = symbol);
                Ok(word.len())
            });
            if length == Err(Error::EmptyLanguage) {
                return Ok(false);
            }
            if self.store.resize(WORD, length?)?.len() <= room {
                self.rng = rng;
                return Ok(true);
            }
        }
    }
}
