//! Membership queries, and the budgets that they and the learner's own work are charged to.

use super::cache::{Cache, Lookup};
use super::settings::{Accuracy, Budget, Mode, Report};
use super::store::{List, Place, Store};
use super::teacher::{Oracle, Source, Teacher};
use crate::{Error, Result, Symbol};

/// The word to ask about next.
pub(super) const WORD: List<Symbol> = List::new(Place::Word);

/// The mark that follows each word in terminated mode.
pub(super) const END: Symbol = Symbol::MAX;

/// Who says whether a hypothesis will do.
pub(super) enum Judge<'r> {
    Teacher(&'r mut dyn Teacher),
    Source(&'r mut dyn Source, Accuracy),
    Oracle(&'r mut dyn Oracle, Accuracy),
}

impl Judge<'_> {
    pub(super) fn oracle(&mut self) -> &mut dyn Oracle {
        match self {
            Self::Teacher(teacher) => *teacher,
            Self::Source(source, _) => *source,
            Self::Oracle(oracle, _) => *oracle,
        }
    }

    pub(super) fn accuracy(&self) -> Option<Accuracy> {
        match *self {
            Self::Teacher(_) => None,
            Self::Source(_, accuracy) | Self::Oracle(_, accuracy) => Some(accuracy),
        }
    }
}

/// Asks the judge through the cache, and keeps the accounts. Every other part works through it.
pub(super) struct Asker<'r, 'a> {
    pub(super) store: &'r mut Store<'a>,
    pub(super) symbols: u16,
    pub(super) cache: Cache,
    pub(super) judge: Judge<'r>,
    /// What has been spent, and the present mode.
    pub(super) report: &'r mut Report,
    pub(super) budget: Budget,
    /// Where the budget or the present turn ends, whichever is first.
    pub(super) limit: Budget,
}

impl Asker<'_, '_> {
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

    /// Whether the mode has at most one rule for each nonterminal and symbol.
    pub(super) fn is_deterministic(&self) -> bool {
        self.report.mode != Mode::General
    }

    pub(super) fn step(&mut self, steps: usize) -> Result<()> {
        spend(&mut self.report.steps, steps as u64, self.limit.steps)
    }

    pub(super) fn has_budget(&self) -> bool {
        let (Budget { queries, rounds, steps }, report) = (self.budget, &self.report);
        report.membership_queries < queries && report.rounds < rounds && report.steps < steps
    }

    /// Ends the present turn after so many more queries and steps.
    pub(super) fn begin_turn(&mut self, [queries, steps]: [u64; 2]) {
        let (budget, report) = (self.budget, &self.report);
        self.limit.queries = report.membership_queries.saturating_add(queries).min(budget.queries);
        self.limit.steps = report.steps.saturating_add(steps).min(budget.steps);
    }

    /// Lifts the limits of the turn, and gives the queries and steps that were left of it.
    pub(super) fn interrupt_turn(&mut self) -> [u64; 2] {
        let turn = core::mem::replace(&mut self.limit, self.budget);
        [turn.queries - self.report.membership_queries, turn.steps - self.report.steps]
    }
}

/// Adds `amount` to `spent`, which stops at `limit`.
pub(super) fn spend(spent: &mut u64, amount: u64, limit: u64) -> Result<()> {
    let fits = amount <= limit.saturating_sub(*spent);
    *spent = if fits { *spent + amount } else { limit };
    if fits { Ok(()) } else { Err(Error::BudgetSpent) }
}

/// Refuses a word with a symbol outside the alphabet.
pub(super) fn check_word(word: &[Symbol], symbols: u16) -> Result<()> {
    if word.iter().all(|&symbol| symbol < symbols) { Ok(()) } else { Err(Error::SymbolOutOfRange) }
}
