//! One call to learn: the main loop, and the turns that the modes take.

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use super::cache::Cache;
use super::queries::{END, WORD, spend};
use super::records::{COUNTEREXAMPLES, EXAMPLES, RANDOM};
use super::search::Outcome;
use super::store::Store;
use super::table::Shape;
use super::test_words::{EMPTY, WordId};
use super::{Accuracy, Budget, Mode, Oracle, Report, Settings, Source, Teacher};
use crate::{Error, Result};

/// The queries and steps of the first turn that a mode gets in [`Mode::Auto`].
const FIRST_TURN: (u64, u64) = (10_000, 10_000_000);

/// How often in a row the sample may grow for a search that a partition has hindered.
const GROWTH_UNDER_PARTITION: u32 = 16;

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

/// The state of one call, apart from the lists in the store.
pub(super) struct Run<'r, 'a> {
    pub(super) store: &'r mut Store<'a>,
    pub(super) symbols: u16,
    pub(super) cache: Cache,
    pub(super) judge: Judge<'r>,
    pub(super) settings: &'r Settings<'r>,
    /// What has been spent, and the present mode.
    pub(super) report: &'r mut Report,
    /// Where the budget or the present turn ends, whichever is first.
    pub(super) limit: Budget,
    pub(super) rng: Pcg32,
    pub(super) shape: Shape,
    /// The test word that last refuted a rule.
    pub(super) refuter: WordId,
    /// Whether the partition has ruled out a rule in this round.
    pub(super) clashed: bool,
    /// Whether the words that are being examined have given a counterexample yet.
    pub(super) refuted: bool,
    /// Whether the examples that are held out have yet to be looked at.
    pub(super) holding_out: bool,
    /// Whether the hypothesis has the empty word.
    pub(super) empty_word: bool,
}

impl<'r, 'a> Run<'r, 'a> {
    pub(super) fn new(
        store: &'r mut Store<'a>,
        symbols: u16,
        judge: Judge<'r>,
        settings: &'r Settings<'r>,
        report: &'r mut Report,
    ) -> Self {
        Self {
            rng: Pcg32::seed_from_u64(judge.accuracy().map_or(0, |accuracy| accuracy.seed)),
            cache: Cache::new(symbols),
            limit: settings.budget,
            shape: Shape::default(),
            refuter: EMPTY,
            clashed: false,
            refuted: false,
            holding_out: false,
            empty_word: false,
            store,
            symbols,
            judge,
            settings,
            report,
        }
    }

    /// Learns until the judge is content with the hypothesis.
    pub(super) fn learn(&mut self) -> Result<()> {
        self.store.clear(COUNTEREXAMPLES.0);
        self.hold_out_examples();
        let outcome = match self.settings.mode {
            Mode::Auto => self.take_turns(),
            Mode::Terminated if self.settings.partition.is_some() => Err(Error::InvalidSetting),
            mode => self.learn_in(mode),
        };
        match outcome {
            Err(Error::BudgetSpent)
                if self.clashed && self.report.steps == self.settings.budget.steps =>
            {
                Err(Error::NoGrammarInPartition)
            }
            outcome => outcome,
        }
    }

    /// Lets a deterministic mode and general mode take turns. A mode starts afresh each time, but
    /// the cache and the counterexamples bring it back to where it was.
    fn take_turns(&mut self) -> Result<()> {
        let (mut mode, mut waiting) = (Mode::Simple, Some(Mode::General));
        let (mut queries, mut steps) = FIRST_TURN;
        let mut out_of_memory = false;
        loop {
            self.limit = self.settings.budget;
            if waiting.is_some() {
                self.limit_turn(queries, steps);
            }
            let Err(error) = self.learn_in(mode) else { return Ok(()) };
            out_of_memory |= error == Error::TablesDoNotFit;
            mode = match error {
                Error::NotSimple if self.settings.partition.is_none() => Mode::Terminated,
                Error::BudgetSpent if self.has_budget() => {
                    (queries, steps) = (queries.saturating_mul(2), steps.saturating_mul(2));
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

    /// Ends the present turn after so many more `queries` and `steps`.
    fn limit_turn(&mut self, queries: u64, steps: u64) {
        let budget = self.settings.budget;
        self.limit.queries =
            self.report.membership_queries.saturating_add(queries).min(budget.queries);
        self.limit.steps = self.report.steps.saturating_add(steps).min(budget.steps);
    }

    /// Runs a `task` that is charged to the budget, but not to the turn.
    pub(super) fn outside_turn<T>(&mut self, task: impl FnOnce(&mut Self) -> T) -> T {
        let queries = self.limit.queries - self.report.membership_queries;
        let steps = self.limit.steps - self.report.steps;
        self.limit = self.settings.budget;
        let outcome = task(self);
        self.limit_turn(queries, steps);
        outcome
    }

    fn has_budget(&self) -> bool {
        let Budget { queries, rounds, steps } = self.settings.budget;
        let report = &self.report;
        report.membership_queries < queries && report.rounds < rounds && report.steps < steps
    }

    /// The main loop.
    fn learn_in(&mut self, mode: Mode) -> Result<()> {
        self.start(mode)?;
        let mut hindered = 0;
        loop {
            spend(&mut self.report.rounds, 1, self.limit.rounds)?;
            self.clashed = false;
            if self.search()? == Outcome::Found {
                hindered = 0;
                self.build_hypothesis()?;
                if !self.find_counterexample()? {
                    return Ok(());
                }
                self.learn_from_counterexample()?;
                continue;
            }
            hindered += u32::from(self.clashed);
            if !(self.settings.grow && hindered <= GROWTH_UNDER_PARTITION && self.grow_sample()?) {
                return Err(if hindered > 0 {
                    Error::NoGrammarInPartition
                } else {
                    Error::IncompleteSample
                });
            }
            self.reset_search();
        }
    }

    /// Sets up the tables for `mode`, with the contexts of the caller's sample.
    fn start(&mut self, mode: Mode) -> Result<()> {
        self.report.mode = mode;
        (self.refuter, self.shape) = (EMPTY, Shape::default());
        self.store.clear_tables();
        let end = (mode == Mode::Terminated).then_some(END);
        self.store.add_alphabet((0..self.symbols).chain(end))?;
        self.add_root()?;
        self.fit_table()?;
        let mut next = EXAMPLES.next(self.store, None);
        while let Some(example) = next {
            if !example.is(RANDOM) {
                self.confirm(EXAMPLES, example)?;
                self.mark_end(WORD)?;
                self.add_to_sample()?;
            }
            next = EXAMPLES.next(self.store, next);
        }
        Ok(())
    }
}
