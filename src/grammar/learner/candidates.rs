//! The rules that could cover a goal, in the order in which they are tried.
//!
//! Tails come in tiers, so that a grammar gets as few and as small nonterminals as will do:
//!
//! 0. one or two nonterminals that are in use already,
//! 1. one in use and a new one,
//! 2. two new ones,
//! 3. a lone new one, which would often be just two others in a row.
//!
//! Within a tier they are in the order of the contexts. What is in use depends only on the earlier
//! choices, so a choice can go on from its present candidate.

use super::search::{CHOICES, Choice};
use super::store::{List, Place};
use super::test_words::{EMPTY, WordId};
use super::{Mode, Run};
use crate::Result;
use crate::grammar::{NONE, Nonterminal, Rule, START};
use crate::memory::Cells;

/// What the first nonterminal of a tail may leave of the goal for the second.
const REMAINDERS: List<WordId> = List::new(Place::Remainders);

/// For each context, 1 if the chosen rules do not use it.
const IS_NEW: List<u8> = List::new(Place::IsNew);

const LAST_TIER: u8 = 3;

/// A tier, and the two nonterminals of a tail. Tuples compare in the order of trial.
type Rank = (u8, Nonterminal, Nonterminal);

impl Run<'_, '_> {
    /// Tries the candidates after that of `choice`, and chooses the first that works.
    pub(super) fn advance(&mut self, choice: &mut Choice) -> Result<bool> {
        self.note_new_contexts()?;
        let Rule { first, second, .. } = choice.rule;
        let tried = (first != NONE).then(|| self.rank(first, second));
        for tier in 0..=LAST_TIER {
            for first in self.contexts() {
                if !self.is_dead(first) && self.try_tails(choice, tier, first, tried)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Tries the tails in `tier` that start with `first` and come after the one `tried`.
    fn try_tails(
        &mut self,
        choice: &mut Choice,
        tier: u8,
        first: Nonterminal,
        tried: Option<Rank>,
    ) -> Result<bool> {
        let rest = self.store.test_word(choice.goal).rest;
        if rest == EMPTY || Some((tier, first, NONE)) <= tried {
            return Ok(false);
        }
        let has_pairs = matches!(tier.checked_sub(self.is_new(first)), Some(0 | 1));
        let seconds = if has_pairs && self.split(first, rest)? { self.contexts() } else { 0..0 };
        self.step(seconds.len() + 1)?;
        for second in seconds.chain([NONE]) {
            let rank = self.rank(first, second);
            if rank.0 == tier && Some(rank) > tried {
                (choice.rule.first, choice.rule.second) = (first, second);
                let covers =
                    if second == NONE { self.holds(first, rest) } else { self.ends(second) };
                if covers? && self.choose(choice)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Finds the [`REMAINDERS`] of `word` after `first`, and returns whether there is one.
    fn split(&mut self, first: Nonterminal, word: WordId) -> Result<bool> {
        self.store.clear(REMAINDERS);
        self.any_prefix(word, |run, prefix| {
            if run.holds(first, prefix)? {
                run.store.push(REMAINDERS, run.store.after(prefix, word))?;
            }
            Ok(false)
        })?;
        Ok(self.store.len(REMAINDERS) > 0)
    }

    /// Whether `second` is alive and has one of the [`REMAINDERS`] in its row.
    fn ends(&mut self, second: Nonterminal) -> Result<bool> {
        for at in 0..self.store.len(REMAINDERS) {
            if !self.is_dead(second) && self.holds(second, self.store.get(REMAINDERS).at(at))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn note_new_contexts(&mut self) -> Result<()> {
        self.store.resize(IS_NEW, self.contexts().len())?.fill(1);
        let (is_new, choices) = self.store.two(IS_NEW, CHOICES);
        for name in choices.iter().flat_map(|choice| choice.rule.tail()).chain([START]) {
            is_new.put(name, 0);
        }
        Ok(())
    }

    fn is_new(&self, name: Nonterminal) -> u8 {
        self.store.get(IS_NEW).at(name)
    }

    fn rank(&self, first: Nonterminal, second: Nonterminal) -> Rank {
        let tier = match second {
            NONE => self.is_new(first) * LAST_TIER,
            _ => self.is_new(first) + self.is_new(second),
        };
        (tier, first, second)
    }

    /// Whether `rule` derives only words of its head's row. Except in general mode, it must also
    /// derive all those that start with its symbol.
    pub(super) fn agrees(&mut self, rule: Rule) -> Result<bool> {
        // The word that refuted one candidate is likely to refute the next.
        for id in [self.refuter].into_iter().chain(self.store.test_words()) {
            let word = self.store.test_word(id);
            if word.first != rule.symbol || id == EMPTY {
                continue;
            }
            let member = self.holds(rule.head, id)?;
            let exempt = member && self.report.mode == Mode::General;
            if !exempt && self.fits(rule, word.rest)? != member {
                self.refuter = id;
                return Ok(false);
            }
        }
        Ok(true)
    }
}
