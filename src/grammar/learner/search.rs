//! The search for rules under which each nonterminal in use derives exactly its row of the table.
//!
//! A *goal* is a nonterminal in use and a word of its row. The search takes the first goal that no
//! chosen rule covers, and chooses the first rule that covers it and agrees with the table. If
//! there is none the context is *dead*, and the rule that brought it in moves on to its next
//! candidate. What a table has ruled out stays so as the table grows, and so the choices last from
//! round to round.
//!
//! Under a partition a candidate can also clash with an earlier choice. Then the search goes back
//! to the latest choice that is to blame, which makes it complete but not polynomial.

use bytemuck::{Pod, Zeroable};

use super::Run;
use super::store::{List, Place};
use super::test_words::{EMPTY, WordId};
use crate::Result;
use crate::grammar::{NONE, Nonterminal, Rule, START};
use crate::memory::Cells;

/// The chosen rules, oldest first.
pub(super) const CHOICES: List<Choice> = List::new(Place::Choices);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Choice {
    pub(super) rule: Rule,
    /// The word that it was chosen to cover.
    pub(super) goal: WordId,
    /// The earlier choices that ruled out some of the candidates before it.
    blame: Blame,
}

/// A set of choices, by their place in the list. The top bit stands for all from there on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
struct Blame(u64);

impl Blame {
    const TOP: usize = 63;

    fn add(&mut self, choice: usize) {
        self.0 |= 1 << choice.min(Self::TOP);
    }

    /// Takes out the latest choice, of the `count` that there are.
    fn take_latest(&mut self, count: usize) -> Option<usize> {
        let bit = { self.0 }.checked_ilog2()? as usize;
        let latest = if bit == Self::TOP { count - 1 } else { bit };
        if latest == bit {
            self.0 &= !(1 << bit);
        }
        Some(latest)
    }
}

/// How a search ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Found,
    /// The contexts are not enough for the root's row.
    Failed,
}

impl Run<'_, '_> {
    /// Forgets the choices and the deaths.
    pub(super) fn reset_search(&mut self) {
        self.store.clear(CHOICES);
        self.contexts().for_each(|name| self.mark(name, EMPTY, false));
    }

    /// Brings the choices up to date with the table.
    pub(super) fn search(&mut self) -> Result<Outcome> {
        if self.settings.partition.is_some() {
            self.reset_search();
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

    /// Leaves one context for each row, so that backtracking does not try the same thing twice.
    fn drop_repeated_rows(&mut self) -> Result<()> {
        for name in self.contexts() {
            for earlier in 0..name {
                if !self.is_dead(earlier) && self.same_row(earlier, name)? {
                    self.mark(name, EMPTY, true);
                    break;
                }
            }
        }
        Ok(())
    }

    fn same_row(&mut self, a: Nonterminal, b: Nonterminal) -> Result<bool> {
        for word in self.store.test_words() {
            if self.holds(a, word)? != self.holds(b, word)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Withdraws the first choice that new test words refute, with all after it, and returns it.
    fn withdraw_refuted(&mut self) -> Result<Option<Choice>> {
        for at in 0..self.store.len(CHOICES) {
            if !self.agrees(self.store.get(CHOICES).at(at).rule)? {
                return Ok(Some(self.withdraw(at)));
            }
        }
        Ok(None)
    }

    fn withdraw(&mut self, at: usize) -> Choice {
        let choice = self.store.get(CHOICES).at(at);
        self.store.truncate(CHOICES, at);
        choice
    }

    /// Covers goals until none is left, or returns one that has run out of candidates.
    fn cover_goals(&mut self) -> Result<Option<Choice>> {
        let mut mention = 0;
        while let Some(head) = self.mention(mention) {
            if head != NONE && self.first_mention(head) == Some(mention) {
                for goal in self.store.test_words() {
                    if self.holds(head, goal)? && !self.is_covered(head, goal)? {
                        let word = self.store.test_word(goal);
                        let rule = Rule::new(head, word.first, []);
                        let mut choice = Choice { rule, goal, blame: Blame(0) };
                        let try_all = if word.rest == EMPTY { Self::choose } else { Self::advance };
                        if !try_all(self, &mut choice)? {
                            return Ok(Some(choice));
                        }
                    }
                }
            }
            mention += 1;
        }
        Ok(None)
    }

    /// The start, and then two places for each choice, which hold its nonterminals or [`NONE`].
    fn mention(&self, at: usize) -> Option<Nonterminal> {
        let Some(place) = at.checked_sub(1) else { return Some(START) };
        let rule = self.store.get(CHOICES).get(place / 2)?.rule;
        Some(if place % 2 == 0 { rule.first } else { rule.second })
    }

    fn first_mention(&self, name: Nonterminal) -> Option<usize> {
        (0..).map_while(|at| self.mention(at)).position(|mention| mention == name)
    }

    fn is_covered(&mut self, head: Nonterminal, goal: WordId) -> Result<bool> {
        let word = self.store.test_word(goal);
        for at in 0..self.store.len(CHOICES) {
            let rule = self.store.get(CHOICES).at(at).rule;
            if (rule.head, rule.symbol) == (head, word.first) && self.fits(rule, word.rest)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves `choice` on to a candidate that works, going back to earlier choices as need be.
    /// Returns false when there is nowhere to go back to.
    fn place(&mut self, mut choice: Choice) -> Result<bool> {
        while !self.advance(&mut choice)? {
            let Choice { rule: Rule { head, .. }, goal, mut blame } = choice;
            let dead = blame.0 == 0;
            self.mark(head, goal, dead);

            let mention = self.first_mention(head);
            let introducer = mention.and_then(|at| Some(at.checked_sub(1)? / 2));
            let culprit = if dead {
                introducer
            } else {
                introducer.inspect(|&at| blame.add(at));
                blame.take_latest(self.store.len(CHOICES))
            };
            let Some(culprit) = culprit else { return Ok(false) };
            choice = self.withdraw(culprit);
            choice.blame.0 |= blame.0;
        }
        Ok(true)
    }

    /// Chooses the candidate of `choice`, which covers its goal, if nothing speaks against it.
    pub(super) fn choose(&mut self, choice: &mut Choice) -> Result<bool> {
        if !self.agrees(choice.rule)? {
            return Ok(false);
        }
        let chosen = self.store.get(CHOICES).iter().map(|other| other.rule);
        if let Some(rival) = self.settings.rival(choice.rule, chosen)? {
            choice.blame.add(rival);
            self.clashed = true;
            return Ok(false);
        }
        self.store.push(CHOICES, *choice).map(|()| true)
    }
}
