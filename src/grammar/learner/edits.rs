//! Near misses that come from editing a whole word: at random, or by pumping it.

use core::ops::Range;

use rand_pcg::Pcg32;

use super::choice::{CHOICES, Choice};
use super::near_misses::{NearMisses, unmark};
use super::queries::{Asker, WORD};
use super::records::{EXAMPLES, RANDOM, Record, USED};
use super::store::Store;
use crate::grammar::generator::below;
use crate::memory::Cells;
use crate::{Result, Symbol};

/// Examples of up to this length are changed, so many times for each random word of a test.
const LONGEST_CHANGED: usize = 200;
const CHANGES: u64 = 4;

/// The longest period of a run that is pumped, and the most periods that are added.
const PUMPED: usize = 3;

impl NearMisses<'_, '_, '_, '_> {
    /// Tries words of the hypothesis with one change. Every other one is the word of a random rule,
    /// so that the rules which random words seldom reach get their share.
    pub(super) fn try_changes(&mut self, size: u64) -> Result<()> {
        for round in 0..size {
            let has_word = match round % 2 {
                0 => self.0.generate()?,
                _ => word_of_a_rule(&mut self.0.table.asker, self.0.rng)?,
            };
            if !has_word {
                break;
            }
            mutate(&mut self.0.table.asker, self.0.rng)?;
            self.try_word()?;
        }
        Ok(())
    }

    /// Tries examples with one change. It leaves alone those that have not shaped the hypothesis,
    /// since they are the evidence on what it lacks.
    pub(super) fn try_changed_examples(&mut self, size: u64) -> Result<()> {
        let is_free = |example: &Record| {
            (example.is(USED) || !example.is(RANDOM))
                && (1..=LONGEST_CHANGED).contains(&example.len())
        };
        let free = EXAMPLES.iter(self.store()).filter(is_free).count() as u64;
        let each = size.saturating_mul(CHANGES).checked_div(free).unwrap_or(0);
        let mut next = EXAMPLES.next(self.store(), None);
        while let Some(example) = next {
            for _ in (0..each).take_while(|_| is_free(&example)) {
                let asker = &mut self.0.table.asker;
                asker.store.clear(WORD);
                asker.store.append(WORD, EXAMPLES.0, example.symbols())?;
                mutate(asker, self.0.rng)?;
                self.try_word()?;
            }
            next = EXAMPLES.next(self.store(), next);
        }
        Ok(())
    }

    /// Tries each rule's word with two of its runs made longer. That finds the end of a grammar
    /// that counts only as far as it has been shown.
    pub(super) fn try_pumping(&mut self) -> Result<()> {
        for at in self.choices() {
            let (Choice { goal, .. }, frame) = self.host(at)?;
            let spell = |store: &mut Store<'_>| frame.fill(store, |store| store.spell(WORD, goal));
            spell(self.0.table.asker.store)?;
            let mut first = next_run(self.store().get(WORD), 0);
            while let Some(earlier) = first {
                first = next_run(self.store().get(WORD), earlier.end);
                let mut second = first.clone();
                while let Some(later) = second {
                    for times in 1..=PUMPED {
                        let store = &mut *self.0.table.asker.store;
                        for part in (0..times).map(|_| &later).chain([&earlier]) {
                            let length = store.len(WORD);
                            store.append(WORD, WORD, part.clone())?;
                            move_the_end(store.get_mut(WORD), length, part.end);
                        }
                        if unmark(&mut self.0.table.asker) {
                            self.try_word()?;
                        }
                        spell(self.0.table.asker.store)?;
                    }
                    second = next_run(self.store().get(WORD), later.end);
                }
            }
        }
        Ok(())
    }
}

/// The last period of the first run that ends after `start`: a part that repeats what is before it,
/// and is not repeated again.
fn next_run(word: &[Symbol], start: usize) -> Option<Range<usize>> {
    let ends = (start + 1..=word.len()).flat_map(|end| (1..=PUMPED).map(move |it| (end, it)));
    let mut parts = ends.filter_map(|(end, period)| Some(end.checked_sub(period)?..end));
    parts.find(|part| {
        let [before, period, after] = [0..part.start, part.clone(), part.end..word.len()]
            .map(|it| word.get(it).unwrap_or_default());
        before.ends_with(period) && after.first() != period.first()
    })
}

/// Makes [`WORD`] the goal of a random choice in its context, if there is a choice.
fn word_of_a_rule(asker: &mut Asker<'_, '_>, rng: &mut Pcg32) -> Result<bool> {
    let choices = asker.store.get(CHOICES);
    let Some(&Choice { rule, goal, .. }) = choices.get(below(rng, choices.len())) else {
        return Ok(false);
    };
    asker.store.spell_in(rule.head, goal)?;
    Ok(unmark(asker))
}

/// Changes or adds a symbol of [`WORD`], or drops or copies a part, but never leaves it empty.
fn mutate(asker: &mut Asker<'_, '_>, rng: &mut Pcg32) -> Result<()> {
    let store = &mut *asker.store;
    let length = store.len(WORD);
    let symbol = below(rng, asker.symbols.into()) as Symbol;
    let at = below(rng, length + 1);
    let start = below(rng, length);
    let part = start..start + 1 + below(rng, length - start);
    match below(rng, 5) {
        0 if length > 1 => store.remove(WORD, start..start + 1),
        1 if length > part.len() => store.remove(WORD, part),
        2 => store.get_mut(WORD).put(start, symbol),
        3 => store.push(WORD, symbol)?,
        _ => store.append(WORD, WORD, part)?,
    }
    move_the_end(store.get_mut(WORD), length, at);
    Ok(())
}

/// Moves what follows the first `length` symbols of `word`, if anything does, to `at`.
fn move_the_end(word: &mut [Symbol], length: usize, at: usize) {
    for end in length..word.len() {
        let last = word.at(end);
        (at + end - length..end).rev().for_each(|from| word.put(from + 1, word.at(from)));
        word.put(at + end - length, last);
    }
}
