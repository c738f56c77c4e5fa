//! The test by sampling that stands in for an equivalence query.

use super::counterexample::CULPRIT;
use super::hypothesis::HYPOTHESIS;
use super::queries::WORD;
use super::records::{EXAMPLES, HELD_OUT, RANDOM, USED};
use super::run::Judge;
use super::{Accuracy, Run, check_word};
use crate::grammar::Generator;
use crate::grammar::generator::below;
use crate::memory::Cells;
use crate::{Error, Result, Symbol};

/// With fewer examples than this, half of them would prove little, and be missed.
const WORTH_SPLITTING: u64 = 20;

/// The kinds of word that a hypothesis is tried on, the cheapest first.
#[derive(Clone, Copy)]
enum Trial {
    /// Random examples, which show what it lacks.
    Examples,
    /// Words that the oracle has already judged.
    Answers,
    /// Its own words, which show what it has too much of.
    Generated,
    /// Its own words with a symbol changed or added, or a part dropped or copied, which show what
    /// the examples happen to lack.
    NearMisses,
}

impl Run<'_, '_> {
    /// Forgets which examples were used. If they are all that there is to test on, sets a random
    /// half aside until the hypothesis has passed every other test.
    pub(super) fn hold_out_examples(&mut self) {
        let splits =
            matches!(self.judge, Judge::Oracle(..)) && self.count(RANDOM) >= WORTH_SPLITTING;
        self.holding_out = splits;
        let mut next = EXAMPLES.next(self.store, None);
        while let Some(example) = next {
            let held = splits && example.is(RANDOM) && below(&mut self.rng, 2) == 0;
            EXAMPLES.reflag(self.store, example, USED | HELD_OUT, if held { HELD_OUT } else { 0 });
            next = EXAMPLES.next(self.store, next);
        }
    }

    /// The share of random examples that an accepted hypothesis may reject.
    pub(super) fn epsilon(&self) -> f64 {
        match self.judge {
            Judge::Teacher(_) => 0.0,
            Judge::Source(_, accuracy) => accuracy.epsilon,
            Judge::Oracle(_, accuracy) => {
                let held_out =
                    if self.count(HELD_OUT | USED) == 0 { self.count(HELD_OUT) } else { 0 };
                accuracy.epsilon_reached(self.count(RANDOM), self.count(RANDOM | USED), held_out)
            }
        }
    }

    /// The examples that have all these `flags`.
    fn count(&self, flags: u16) -> u64 {
        EXAMPLES.iter(self.store).filter(|example| example.is(flags)).count() as u64
    }

    /// Looks for a word that the hypothesis gets wrong, and leaves the shortest in [`CULPRIT`].
    pub(super) fn test(&mut self, accuracy: Accuracy) -> Result<bool> {
        let size = accuracy.test_size(self.report.equivalence_queries)?;
        self.outside_turn(|run| {
            for trial in [Trial::Examples, Trial::Answers, Trial::Generated, Trial::NearMisses] {
                if run.try_on(trial, size)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    fn try_on(&mut self, trial: Trial, size: u64) -> Result<bool> {
        let (mut shortest, mut tried, mut cursor) = (None, 0, 0);
        loop {
            let mut label = None;
            let another = match trial {
                Trial::Answers => {
                    label = self.cache.read(self.store, &mut cursor, WORD)?;
                    label.is_some()
                }
                _ if tried == size => false,
                Trial::Examples => {
                    label = Some(true);
                    self.draw()?
                }
                Trial::Generated => self.generate()?,
                Trial::NearMisses => self.generate()? && self.mutate()?,
            };
            if !another {
                return Ok(shortest.is_some());
            }
            tried += 1;
            let length = self.store.len(WORD);
            self.step(length + 1)?;
            if shortest.is_none_or(|known| length < known) {
                let member = label.map_or_else(|| self.ask(), Ok)?;
                if self.accepts(WORD, 0..length)? != member {
                    self.store.assign(CULPRIT, WORD)?;
                    shortest = Some(length);
                }
            }
        }
    }

    /// Makes [`WORD`] a random example, if there is a source of them.
    fn draw(&mut self) -> Result<bool> {
        let Judge::Source(source, _) = &mut self.judge else { return Ok(false) };
        let word = source.draw()?;
        check_word(word, self.symbols)?;
        self.report.draws += 1;
        self.store.clear(WORD);
        self.store.extend(WORD, word).map(|()| true)
    }

    /// Makes [`WORD`] a word of the hypothesis, if it has one that is not empty.
    fn generate(&mut self) -> Result<bool> {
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

    /// Changes [`WORD`] in one place, but never leaves it empty.
    fn mutate(&mut self) -> Result<bool> {
        let length = self.store.len(WORD);
        let symbol = below(&mut self.rng, self.symbols.into()) as Symbol;
        let at = below(&mut self.rng, length + 1);
        let start = below(&mut self.rng, length);
        let part = start..start + 1 + below(&mut self.rng, length - start);
        match below(&mut self.rng, 5) {
            0 if length > 1 => self.store.remove(WORD, start..start + 1),
            1 if length > part.len() => self.store.remove(WORD, part),
            2 => self.store.get_mut(WORD).put(start, symbol),
            3 => self.store.push(WORD, symbol)?,
            _ => self.store.append(WORD, WORD, part)?,
        }
        // Whatever was appended moves to `at`.
        let word = self.store.get_mut(WORD);
        for end in length..word.len() {
            let last = word.at(end);
            (at + end - length..end).rev().for_each(|from| word.put(from + 1, word.at(from)));
            word.put(at + end - length, last);
        }
        Ok(true)
    }
}
