//! Words at the edge of the hypothesis, where what it lacks is most likely to show.

use super::Run;
use super::queries::WORD;
use super::search::{CHOICES, Choice};
use super::test_words::{EMPTY, WordId};
use crate::grammar::generator::below;
use crate::memory::Cells;
use crate::{Result, Symbol};

impl Run<'_, '_> {
    /// Tries each rule's word with a part that some nonterminal derives swapped for each of that
    /// nonterminal's words. What may stand in one place often may in all that look alike.
    pub(super) fn try_grafts(&mut self) -> Result<()> {
        for host in 0..self.store.len(CHOICES) {
            let host = self.store.get(CHOICES).at(host);
            let mut front = host.goal;
            while front != EMPTY {
                let mut part = front;
                while part != EMPTY {
                    self.graft(host, front, part)?;
                    part = self.store.test_word(part).rest;
                }
                front = self.store.test_word(front).prefix;
            }
        }
        Ok(())
    }

    /// Tries the swaps for `part`, which ends `front`, which starts the goal of `host`.
    fn graft(&mut self, host: Choice, front: WordId, part: WordId) -> Result<()> {
        for donor in 0..self.store.len(CHOICES) {
            let donor = self.store.get(CHOICES).at(donor);
            if self.holds(donor.rule.head, part)? {
                self.surround(self.context(host.rule.head), |run| {
                    run.store.spell(WORD, front)?;
                    let kept = run.store.len(WORD) - usize::from(run.store.test_word(part).length);
                    run.store.truncate(WORD, kept);
                    run.store.spell(WORD, donor.goal)?;
                    run.store.spell(WORD, run.store.after(front, host.goal))
                })?;
                if self.unmark() {
                    self.examine(None)?;
                }
            }
        }
        Ok(())
    }

    /// Tries words of the hypothesis with one change. Every other one is the word of a random
    /// rule, so that the rules which random words seldom reach get their share.
    pub(super) fn try_near_misses(&mut self, size: u64) -> Result<()> {
        for round in 0..size {
            if !(if round % 2 == 0 { self.generate()? } else { self.word_of_a_rule()? }) {
                break;
            }
            self.mutate()?;
            self.examine(None)?;
        }
        Ok(())
    }

    /// Makes [`WORD`] the goal of a random choice in its context, if there is a choice.
    fn word_of_a_rule(&mut self) -> Result<bool> {
        let at = below(&mut self.rng, self.store.len(CHOICES));
        let Some(&Choice { rule, goal, .. }) = self.store.get(CHOICES).get(at) else {
            return Ok(false);
        };
        self.surround(self.context(rule.head), |run| run.store.spell(WORD, goal))?;
        Ok(self.unmark())
    }

    /// Takes the end mark off [`WORD`], and returns whether it had just the marks that it should.
    fn unmark(&mut self) -> bool {
        self.unmarked_length().map(|length| self.store.truncate(WORD, length)).is_some()
    }

    /// Changes or adds a symbol of [`WORD`], or drops or copies a part, but never leaves it empty.
    fn mutate(&mut self) -> Result<()> {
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
        Ok(())
    }
}
