//! The search for rules under which each nonterminal in use derives exactly its row of the table.
//!
//! A *goal* is a nonterminal in use and a word of its row. The search takes the first goal that no
//! chosen rule covers, and chooses the first rule that covers it and agrees with the table. If
//! there is none the context is *dead*, and the rule that brought it in moves on to its next
//! candidate. What a table has ruled out stays so as the table grows, and so the choices last from
//! round to round.
//!
//! With a sample that may grow and no partition, the deterministic modes save queries in two ways.
//! Their goals are only the *phrases*: letters, and words on which some nonterminal was wrong. And a
//! goal without a rule is added to the sample before its context is given up.
//!
//! Under a partition a candidate can also clash with an earlier choice. Then the search goes back
//! to the latest choice that is to blame, which makes it complete but not polynomial.

use super::candidates::Candidates;
use super::choice::{Blame, CHOICES, Choice};
use super::sample::Sample;
use super::settings::Settings;
use super::store::Store;
use super::table::Table;
use super::test_words::{EMPTY, WordId};
use crate::Result;
use crate::grammar::rule::{NONE, Nonterminal, Rule, START};
use crate::memory::Cells;

/// How a search ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Found,
    /// The contexts are not enough for the root's row.
    Failed,
}

impl Store<'_> {
    /// Forgets the choices and the deaths.
    pub(super) fn reset_search(&mut self) {
        self.clear(CHOICES);
        self.contexts().for_each(|name| self.mark(name, EMPTY, false));
    }

    /// The start, and then two places for each choice, which hold its nonterminals or [`NONE`].
    fn mention(&self, at: usize) -> Option<Nonterminal> {
        let Some(place) = at.checked_sub(1) else { return Some(START) };
        let rule = self.get(CHOICES).get(place / 2)?.rule;
        Some(if place % 2 == 0 { rule.first } else { rule.second })
    }

    /// The place of the choice that first has `name` in its tail. The start has none.
    pub(super) fn introducer(&self, name: Nonterminal) -> Option<usize> {
        Some(self.first_mention(name)?.checked_sub(1)? / 2)
    }

    fn first_mention(&self, name: Nonterminal) -> Option<usize> {
        let tails =
            self.get(CHOICES).iter().flat_map(|choice| [choice.rule.first, choice.rule.second]);
        [START].into_iter().chain(tails).position(|mention| mention == name)
    }
}

/// One round of the search.
pub(super) struct Search<'t, 'r, 'a> {
    candidates: Candidates<'t, 'r, 'a>,
    /// The choices agree with the test words up to this one.
    checked: WordId,
    /// The nonterminals before this mention have no goal among those words that is not covered.
    covered: usize,
}

impl<'t, 'r, 'a> Search<'t, 'r, 'a> {
    /// `checked` is the last test word that the table had when the choices were found.
    pub(super) fn new(
        table: &'t mut Table<'r, 'a>,
        settings: &'t Settings<'t>,
        checked: WordId,
    ) -> Self {
        let covered = 1 + 2 * table.asker.store.len(CHOICES);
        let candidates = Candidates { table, settings, refuter: EMPTY, clashed: false };
        Self { candidates, checked, covered }
    }

    /// Whether the partition has ruled out a rule.
    pub(super) fn has_clashed(&self) -> bool {
        self.candidates.clashed
    }

    /// Brings the choices up to date with the table.
    pub(super) fn run(&mut self) -> Result<Outcome> {
        if self.candidates.settings.partition.is_some() {
            self.store().reset_search();
            self.checked = EMPTY;
            self.drop_repeated_rows()?;
        }
        let mut pending = self.withdraw_refuted()?;
        loop {
            if let Some(choice) = pending
                && !self.place(choice)?
            {
                return Ok(Outcome::Failed);
            }
            pending = self.cover_goals()?;
            if pending.is_none() {
                return Ok(Outcome::Found);
            }
        }
    }

    fn table(&mut self) -> &mut Table<'r, 'a> {
        self.candidates.table
    }

    fn store(&mut self) -> &mut Store<'a> {
        self.table().asker.store
    }

    /// Leaves one context for each row, so that backtracking does not try the same thing twice.
    fn drop_repeated_rows(&mut self) -> Result<()> {
        for name in self.store().contexts() {
            for earlier in 0..name {
                if !self.store().is_dead(earlier) && self.same_row(earlier, name)? {
                    self.store().mark(name, EMPTY, true);
                    break;
                }
            }
        }
        Ok(())
    }

    fn same_row(&mut self, a: Nonterminal, b: Nonterminal) -> Result<bool> {
        for word in self.store().test_words() {
            if self.table().holds(a, word)? != self.table().holds(b, word)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Withdraws the first choice that new test words refute, with all after it, and returns it.
    fn withdraw_refuted(&mut self) -> Result<Option<Choice>> {
        for at in 0..self.store().len(CHOICES) {
            let rule = self.store().get(CHOICES).at(at).rule;
            if !self.candidates.agrees(rule, self.checked)? {
                return Ok(Some(self.withdraw(at)));
            }
        }
        Ok(None)
    }

    fn withdraw(&mut self, at: usize) -> Choice {
        let choice = self.store().get(CHOICES).at(at);
        self.store().truncate(CHOICES, at);
        self.covered = 0;
        choice
    }

    /// Covers goals until none is left, or returns one that has run out of candidates.
    fn cover_goals(&mut self) -> Result<Option<Choice>> {
        let mut mention = 0;
        while let Some(head) = self.store().mention(mention) {
            if head != NONE && self.store().first_mention(head) == Some(mention) {
                let checked = if mention < self.covered { self.checked } else { EMPTY };
                for goal in checked + 1..self.store().test_words().end {
                    let word = self.store().test_word(goal);
                    let is_due = word.is_phrase != 0 || !self.candidates.is_thrifty();
                    if is_due && self.table().holds(head, goal)? && !self.is_covered(head, goal)? {
                        let rule = Rule::new(head, word.first, []);
                        let mut choice = Choice { rule, goal, blame: Blame(0) };
                        let try_all = if word.rest == EMPTY {
                            Candidates::choose
                        } else {
                            Candidates::advance
                        };
                        if !try_all(&mut self.candidates, &mut choice)? {
                            return Ok(Some(choice));
                        }
                    }
                }
            }
            mention += 1;
        }
        Ok(None)
    }

    fn is_covered(&mut self, head: Nonterminal, goal: WordId) -> Result<bool> {
        let (word, mut from) = (self.store().test_word(goal), 0);
        loop {
            let choices = self.store().get(CHOICES).iter().enumerate().skip(from);
            let mut rules = choices.map(|(at, choice)| (at, choice.rule));
            let Some((at, rule)) = rules.find(|(_, r)| (r.head, r.symbol) == (head, word.first))
            else {
                return Ok(false);
            };
            if self.table().fits(rule, word.rest)? {
                return Ok(true);
            }
            from = at + 1;
        }
    }

    /// Moves `choice` on to a candidate that works, going back to earlier choices as need be.
    /// Returns false when there is nowhere to go back to.
    fn place(&mut self, mut choice: Choice) -> Result<bool> {
        while !self.candidates.advance(&mut choice)? {
            let Choice { rule: Rule { head, .. }, goal, mut blame } = choice;
            if self.candidates.is_thrifty() {
                self.store().spell_in(head, goal)?;
                if (Sample { table: self.table() }).add()? {
                    choice.rule = Rule::new(head, choice.rule.symbol, []);
                    continue;
                }
            }
            let dead = blame.0 == 0;
            self.store().mark(head, goal, dead);

            let introducer = self.store().introducer(head);
            let culprit = if dead {
                introducer
            } else {
                introducer.inspect(|&at| blame.add(at));
                blame.take_latest(self.store().len(CHOICES))
            };
            let Some(culprit) = culprit else { return Ok(false) };
            choice = self.withdraw(culprit);
            choice.blame.0 |= blame.0;
        }
        Ok(true)
    }
}
