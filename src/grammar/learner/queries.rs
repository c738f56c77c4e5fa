//! Membership queries, and the budgets that they and the learner's own work are charged to.

use super::cache::Lookup;
use super::store::{List, Place};
use super::{Mode, Run};
use crate::{Error, Result, Symbol};

/// The word to ask about next.
pub(super) const WORD: List<Symbol> = List::new(Place::Word);

/// The mark that follows each word in terminated mode.
pub(super) const END: Symbol = Symbol::MAX;

impl Run<'_, '_> {
    /// Whether [`WORD`] is a member. It is written as the mode has it, with any end mark.
    pub(super) fn ask_marked(&mut self) -> Result<bool> {
        self.step(self.store.len(WORD))?;
        self.unmarked_length().map_or(Ok(false), |length| self.ask_prefix(length))
    }

    /// The length of [`WORD`] without its end mark, if it has just the mark that the mode wants.
    pub(super) fn unmarked_length(&self) -> Option<usize> {
        match self.store.get(WORD) {
            word if self.report.mode != Mode::Terminated => Some(word.len()),
            [word @ .., END] if !word.is_empty() && !word.contains(&END) => Some(word.len()),
            _ => None,
        }
    }

    /// Whether [`WORD`], which has no end mark, is a member.
    pub(super) fn ask(&mut self) -> Result<bool> {
        self.ask_prefix(self.store.len(WORD))
    }

    /// Whether the first `length` symbols of [`WORD`] are a member.
    pub(super) fn ask_prefix(&mut self, length: usize) -> Result<bool> {
        let word = self.store.get(WORD).get(..length).unwrap_or_default();
        let link = match self.cache.find(self.store, word) {
            Lookup::Known(answer) => return Ok(answer),
            Lookup::Missing(link) => link,
        };
        spend(&mut self.report.membership_queries, 1, self.limit.queries)?;
        let answer = self.judge.oracle().is_member(word)?;
        self.cache.insert(self.store, link, (WORD, length), answer);
        Ok(answer)
    }

    /// Appends the end mark to `word`, if the mode has one.
    pub(super) fn mark_end(&mut self, word: List<Symbol>) -> Result<()> {
        if self.report.mode == Mode::Terminated { self.store.push(word, END) } else { Ok(()) }
    }

    pub(super) fn step(&mut self, steps: usize) -> Result<()> {
        spend(&mut self.report.steps, steps as u64, self.limit.steps)
    }
}

/// Adds `amount` to `spent`, which stops at `limit`.
pub(super) fn spend(spent: &mut u64, amount: u64, limit: u64) -> Result<()> {
    let fits = amount <= limit.saturating_sub(*spent);
    *spent = if fits { *spent + amount } else { limit };
    if fits { Ok(()) } else { Err(Error::BudgetSpent) }
}
