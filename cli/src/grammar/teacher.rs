//! The oracle as the learner sees it: it takes symbols, and shows progress.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use posigram::{Error, Symbol, grammar};
use posigram_files::symbols::{Symbols, excerpt};

use super::model;
use super::oracle::Oracle;
use crate::console::{self, count};

/// How often a line of progress is written where there is no terminal for a spinner.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// A good trace, and where it stands.
pub struct Example {
    pub trace: Vec<Symbol>,
    pub place: String,
}

/// What the oracle was asked.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub questions: u64,
    pub rejections: u64,
}

pub struct Teacher<'a> {
    oracle: Box<dyn Oracle>,
    symbols: &'a Symbols,
    separator: &'a str,
    /// The examples, once the oracle has accepted them.
    verified: HashSet<&'a [Symbol]>,
    tally: Tally,
    spinner: ProgressBar,
    last_log: Instant,
    /// Why the oracle failed, which the library's error cannot carry.
    failure: Option<anyhow::Error>,
}

impl<'a> Teacher<'a> {
    pub fn new(oracle: Box<dyn Oracle>, symbols: &'a Symbols, separator: &'a str) -> Self {
        Self {
            oracle,
            symbols,
            separator,
            verified: HashSet::new(),
            tally: Tally::default(),
            spinner: console::spinner("waiting for the oracle"),
            last_log: Instant::now(),
            failure: None,
        }
    }

    /// Checks that the oracle accepts every example.
    pub fn verify(&mut self, examples: &'a [Example]) -> Result<()> {
        for Example { trace, place } in examples {
            if self.verified.insert(trace) && !self.ask(trace).with_context(|| place.clone())? {
                let text = excerpt(&self.spell(trace));
                bail!(
                    "{place}: the oracle rejects the example `{text}`{}",
                    self.oracle.last_words()
                );
            }
        }
        Ok(())
    }

    /// Ends the oracle, and fails if it has.
    pub fn finish(self) -> Result<Tally> {
        match self.failure {
            Some(failure) => Err(failure),
            None => self.oracle.finish().map(|()| self.tally),
        }
    }

    fn ask(&mut self, trace: &[Symbol]) -> Result<bool> {
        let text = self.spell(trace);
        let answer = self.oracle.ask(&text);
        let valid = answer.with_context(|| format!("the oracle failed on `{}`", excerpt(&text)))?;
        self.tally.questions += 1;
        self.tally.rejections += u64::from(!valid);
        self.show_progress();
        Ok(valid)
    }

    fn spell(&self, trace: &[Symbol]) -> String {
        let spell = |&symbol: &Symbol| model::spell(self.symbols, symbol, self.separator);
        trace.iter().map(spell).collect::<Vec<_>>().join(self.separator)
    }

    fn show_progress(&mut self) {
        let Tally { questions, rejections } = self.tally;
        let message = || {
            let valid = count(questions - rejections, "valid trace");
            format!("learning: {} to the oracle, {valid}", count(questions, "question"))
        };
        if !self.spinner.is_hidden() {
            self.spinner.set_message(message());
        } else if self.last_log.elapsed() >= LOG_INTERVAL {
            console::note(message());
            self.last_log = Instant::now();
        }
    }
}

impl grammar::Oracle for Teacher<'_> {
    fn is_member(&mut self, trace: &[Symbol]) -> posigram::Result<bool> {
        if self.verified.contains(trace) {
            return Ok(true);
        }
        self.ask(trace).map_err(|failure| {
            self.failure = Some(failure);
            Error::TeacherFailed
        })
    }
}
