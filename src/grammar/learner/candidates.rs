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

use super::choice::{CHOICES, Choice};
use super::settings::{Mode, Settings};
use super::store::{List, Place};
use super::table::Table;
use super::test_words::{EMPTY, WordId};
use crate::grammar::rule::{NONE, Nonterminal, Rule, START};
use crate::memory::Cells;
use crate::{Result, Symbol};

/// What the first nonterminal of a tail may leave of the goal for the second, and the symbol before.
const REMAINDERS: List<[WordId; 2]> = List::new(Place::Remainders);

/// For each context, 1 if the chosen rules do not use it.
const IS_NEW: List<u8> = List::new(Place::IsNew);

const LAST_TIER: u8 = 3;

/// A tier, and the two nonterminals of a tail. Tuples compare in the order of trial.
type Rank = (u8, Nonterminal, Nonterminal);

/// Tries rules against a table.
pub(super) struct Candidates<'t, 'r, 'a> {
    pub(super) table: &'t mut Table<'r, 'a>,
    pub(super) settings: &'t Settings<'t>,
    /// The test word that last refuted a rule.
    pub(super) refuter: WordId,
    /// Whether the partition has ruled out a rule.
    pub(super) clashed: bool,
}

impl Candidates<'_, '_, '_> {
    /// Tries the candidates after that of `choice`, and chooses the first that works.
    pub(super) fn advance(&mut self, choice: &mut Choice) -> Result<bool> {
        self.note_new_contexts()?;
        let Rule { first, second, .. } = choice.rule;
        let tried = (first != NONE).then(|| self.rank(first, second));
        for tier in 0..=LAST_TIER {
            for first in self.table.asker.store.contexts() {
                if self.may_follow(first, choice.rule.symbol)
                    && self.try_tails(choice, tier, first, tried)?
                {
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
        let rest = self.table.asker.store.test_word(choice.goal).rest;
        if rest == EMPTY || Some((tier, first, NONE)) <= tried {
            return Ok(false);
        }
        let has_pairs = matches!(tier.checked_sub(self.is_new(first)), Some(0 | 1));
        let seconds = if has_pairs && self.split(first, rest)? {
            self.table.asker.store.contexts()
        } else {
            0..0
        };
        self.table.asker.step(seconds.len() + 1)?;
        for second in seconds.chain([NONE]) {
            let rank = self.rank(first, second);
            if rank.0 == tier && Some(rank) > tried {
                (choice.rule.first, choice.rule.second) = (first, second);
                let covers =
                    if second == NONE { self.table.holds(first, rest) } else { self.ends(second) };
                if covers? && self.choose(choice)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Finds the [`REMAINDERS`] of `word` after `first`, and returns whether there is one.
    fn split(&mut self, first: Nonterminal, word: WordId) -> Result<bool> {
        self.table.asker.store.clear(REMAINDERS);
        self.table.any_prefix(word, |table, prefix| {
            if table.holds(first, prefix)? {
                let store = &mut *table.asker.store;
                store
                    .push(REMAINDERS, [store.after(prefix, word), store.last_of(prefix).into()])?;
            }
            Ok(false)
        })?;
        Ok(self.table.asker.store.len(REMAINDERS) > 0)
    }

    /// Whether `second` is alive and has one of the [`REMAINDERS`] in its row.
    fn ends(&mut self, second: Nonterminal) -> Result<bool> {
        for at in 0..self.table.asker.store.len(REMAINDERS) {
            let [remainder, before] = self.table.asker.store.get(REMAINDERS).at(at);
            if self.may_follow(second, before as Symbol) && self.table.holds(second, remainder)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether to ask only what counterexamples call for, and to get contexts as they are needed.
    pub(super) fn is_thrifty(&self) -> bool {
        self.settings.grow
            && self.settings.partition.is_none()
            && self.table.asker.is_deterministic()
    }

    /// Whether `name` is alive, and worth trying after `symbol`. Most contexts that the sample has
    /// grown are of no use, so a new one is tried only after the symbol that its u ends in.
    fn may_follow(&self, name: Nonterminal, symbol: Symbol) -> bool {
        let store = &self.table.asker.store;
        let is_trusted = !self.is_thrifty() || name < self.table.given || self.is_new(name) == 0;
        !store.is_dead(name) && (is_trusted || store.symbol_before(name) == Some(symbol))
    }

    fn note_new_contexts(&mut self) -> Result<()> {
        self.table.asker.store.resize(IS_NEW, self.table.asker.store.contexts().len())?.fill(1);
        let (is_new, choices) = self.table.asker.store.two(IS_NEW, CHOICES);
        for name in choices.iter().flat_map(|choice| choice.rule.tail()).chain([START]) {
            is_new.put(name, 0);
        }
        Ok(())
    }

    fn is_new(&self, name: Nonterminal) -> u8 {
        self.table.asker.store.get(IS_NEW).at(name)
    }

    fn rank(&self, first: Nonterminal, second: Nonterminal) -> Rank {
        let tier = match second {
            NONE => self.is_new(first) * LAST_TIER,
            _ => self.is_new(first) + self.is_new(second),
        };
        (tier, first, second)
    }

    /// Whether `rule` derives only words of its head's row. Except in general mode, it must also
    /// derive all those that start with its symbol. It is known to agree up to the word `checked`.
    pub(super) fn agrees(&mut self, rule: Rule, checked: WordId) -> Result<bool> {
        // The word that refuted one candidate is likely to refute the next.
        let words = checked + 1..self.table.asker.store.test_words().end;
        for id in [self.refuter].into_iter().chain(words) {
            let word = self.table.asker.store.test_word(id);
            if word.first != rule.symbol || id == EMPTY {
                continue;
            }
            let member = self.table.holds(rule.head, id)?;
            let exempt = member && self.table.asker.report.mode == Mode::General;
            if !exempt && self.table.fits(rule, word.rest)? != member {
                self.refuter = id;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Chooses the candidate of `choice`, which covers its goal, if nothing speaks against it.
    pub(super) fn choose(&mut self, choice: &mut Choice) -> Result<bool> {
        if !self.agrees(choice.rule, EMPTY)? {
            return Ok(false);
        }
        let chosen = self.table.asker.store.get(CHOICES).iter().map(|other| other.rule);
        if let Some(rival) = self.settings.rival(choice.rule, chosen)? {
            choice.blame.add(rival);
            self.clashed = true;
            return Ok(false);
        }
        self.table.asker.store.push(CHOICES, *choice).map(|()| true)
    }
}
