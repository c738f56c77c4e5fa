//! One call to learn: the main loop, and the turns that the modes take.

use super::counterexample::{Critic, confirm};
use super::groups::{self, LEADERS};
use super::hypothesis::Hypothesis;
use super::queries::{Asker, WORD, spend};
use super::records::{EXAMPLES, RANDOM};
use super::sample::Sample;
use super::sampling::CULPRIT;
use super::search::{Outcome, Search};
use super::settings::{Mode, Settings};
use super::shrink;
use super::table::Table;
use super::test_words::{EMPTY, WordId};
use crate::{Error, Result};

/// The queries and steps of the first turn in [`Mode::Auto`].
const FIRST_TURN: [u64; 2] = [20_000, 20_000_000];

/// By how much a turn is longer than the same mode's last, and than general mode's next.
const GROWTH: u64 = 4;

/// How often in a row the sample may grow for a search that a partition has hindered.
const GROWTH_UNDER_PARTITION: u32 = 16;

/// The state of one call, apart from the lists in the store.
pub(super) struct Run<'r, 'a> {
    table: Table<'r, 'a>,
    critic: Critic,
    hypothesis: Hypothesis,
    settings: &'r Settings<'r>,
    /// Whether the partition has ruled out a rule in this round.
    clashed: bool,
}

impl<'r, 'a> Run<'r, 'a> {
    pub(super) fn new(mut asker: Asker<'r, 'a>, settings: &'r Settings<'r>) -> Self {
        let (critic, hypothesis) = (Critic::new(&mut asker), Hypothesis::default());
        Self { table: Table::new(asker), critic, hypothesis, settings, clashed: false }
    }

    /// The best hypothesis that was refuted.
    pub(super) fn best(&self) -> Option<Hypothesis> {
        self.critic.best
    }

    pub(super) fn into_asker(self) -> Asker<'r, 'a> {
        self.table.asker
    }

    /// Learns until the judge is content with the hypothesis.
    pub(super) fn learn(&mut self) -> Result<Hypothesis> {
        let asker = &mut self.table.asker;
        asker.store.clear_tables();
        asker.store.clear(LEADERS);
        // A partition may allow a rule for one symbol and not for another.
        if self.settings.partition.is_none() && asker.symbols >= groups::LEAST_ALPHABET {
            groups::guess(asker)?;
        }
        let outcome = match self.settings.mode {
            Mode::Auto => self.take_turns(),
            Mode::Terminated if self.settings.partition.is_some() => Err(Error::InvalidSetting),
            mode => self.learn_in(mode),
        };
        let is_stuck = self.clashed && self.table.asker.report.steps == self.settings.budget.steps;
        match outcome {
            Err(Error::BudgetSpent) if is_stuck => Err(Error::NoGrammarInPartition),
            outcome => outcome.map(|()| self.hypothesis),
        }
    }

    /// Lets a deterministic mode and general mode take turns. A mode starts afresh each time, but
    /// the cache and the counterexamples bring it back to where it was.
    fn take_turns(&mut self) -> Result<()> {
        let (mut mode, mut waiting) = (Mode::Simple, Some(Mode::General));
        let (mut turn, mut out_of_memory) = (FIRST_TURN, false);
        loop {
            self.table.asker.begin_turn(match mode {
                _ if waiting.is_none() => [u64::MAX; 2],
                Mode::General => turn.map(|amount| amount / GROWTH),
                _ => turn,
            });
            let Err(error) = self.learn_in(mode) else { return Ok(()) };
            out_of_memory |= error == Error::TablesDoNotFit;
            mode = match error {
                Error::NotSimple if self.settings.partition.is_none() => Mode::Terminated,
                Error::BudgetSpent if self.table.asker.has_budget() => {
                    if mode == Mode::General {
                        turn = turn.map(|amount| amount.saturating_mul(GROWTH));
                    }
                    waiting.replace(mode).ok_or(error)?
                }
                Error::NotSimple
                | Error::IncompleteSample
                | Error::NoGrammarInPartition
                | Error::TablesDoNotFit => waiting.take().ok_or(if out_of_memory {
                    Error::TablesDoNotFit
                } else {
                    error
                })?,
                _ => return Err(error),
            };
        }
    }

    /// The main loop.
    fn learn_in(&mut self, mode: Mode) -> Result<()> {
        self.start(mode)?;
        let (mut hindered, mut checked) = (0, EMPTY);
        let mut contexts = self.table.asker.store.contexts();
        loop {
            let asker = &mut self.table.asker;
            spend(&mut asker.report.rounds, 1, asker.limit.rounds)?;
            let mut search = Search::new(&mut self.table, self.settings, checked);
            let outcome = search.run();
            self.clashed = search.has_clashed();
            if outcome? == Outcome::Found {
                (hindered, checked) = (0, self.table.asker.store.test_words().end - 1);
                if self.try_hypothesis(&mut checked)? {
                    return Ok(());
                }
                continue;
            }
            hindered += u32::from(self.clashed);
            let may_grow = self.settings.grow && hindered <= GROWTH_UNDER_PARTITION;
            let has_grown =
                core::mem::replace(&mut contexts, self.table.asker.store.contexts()) != contexts;
            if !(has_grown || may_grow && Sample { table: &mut self.table }.grow()?) {
                return Err(if hindered > 0 {
                    Error::NoGrammarInPartition
                } else {
                    Error::IncompleteSample
                });
            }
            self.table.asker.store.reset_search();
            (checked, contexts) = (EMPTY, self.table.asker.store.contexts());
        }
    }

    /// Says whether the choices make a grammar that will do. If not, learns from its mistake,
    /// and moves `checked` back before the test word that shows it.
    fn try_hypothesis(&mut self, checked: &mut WordId) -> Result<bool> {
        Hypothesis::build(self.table.asker.store, self.settings)?;
        if !self.critic.refute(&mut self.table, self.hypothesis)? {
            return Ok(true);
        }
        if self.table.asker.store.len(CULPRIT) == 0 {
            self.hypothesis.empty_word = true;
        } else {
            let examiner = self.critic.examiner(&mut self.table, self.hypothesis);
            if let Some(word) = shrink::learn_from_culprit(examiner)? {
                *checked = (word - 1).min(*checked);
            }
        }
        Ok(false)
    }

    /// Sets up the tables for `mode`, with the contexts of the caller's sample.
    fn start(&mut self, mode: Mode) -> Result<()> {
        let table = &mut self.table;
        table.asker.report.mode = mode;
        table.reset()?;
        let mut next = EXAMPLES.next(table.asker.store, None);
        while let Some(example) = next {
            if !example.is(RANDOM) {
                confirm(&mut table.asker, EXAMPLES, example)?;
                table.asker.mark_end(WORD)?;
                Sample { table }.add()?;
            }
            next = EXAMPLES.next(table.asker.store, next);
        }
        table.given = table.asker.store.contexts().end;
        Ok(())
    }
}
