//! The traces that go to a board, and where each came from.

use anyhow::{Result, ensure};
use posigram_board::input::Trace;
use posigram_files::symbols::{Symbols, excerpt};
use posigram_files::traces::{Label, Traces};

#[derive(Default)]
pub struct Traffic {
    pub symbols: Symbols,
    pub traces: Vec<Trace>,
    places: Vec<String>,
}

impl Traffic {
    /// No traces yet. New symbols will be numbered after these.
    pub fn over(symbols: Symbols) -> Self {
        Self { symbols, ..Self::default() }
    }

    /// Adds traces to learn from.
    pub fn read_good(&mut self, files: &Traces) -> Result<()> {
        self.read(files, true)
    }

    /// Adds traces to watch, whatever their labels.
    pub fn read_any(&mut self, files: &Traces) -> Result<()> {
        self.read(files, false)
    }

    fn read(&mut self, files: &Traces, only_good: bool) -> Result<()> {
        files.for_each(&mut self.symbols, |trace| {
            let is_welcome = !only_good || trace.label == Label::Good;
            ensure!(is_welcome, "this trace is not labelled good, and the firmware takes no other");
            self.traces.push(trace.symbols.to_vec());
            self.places.push(trace.place.to_string());
            Ok(())
        })?;
        Ok(())
    }

    /// Says where a trace went wrong, after `good` symbols. None if it is not among these.
    pub fn rejection(&self, trace: usize, good: usize) -> Option<String> {
        let place = self.places.get(trace)?;
        Some(match self.traces[trace].get(good) {
            Some(&symbol) => {
                let name = excerpt(self.symbols.name(symbol));
                format!("{place}: rejected at symbol {}, `{name}`", good + 1)
            }
            None => format!("{place}: rejected at its end"),
        })
    }
}
