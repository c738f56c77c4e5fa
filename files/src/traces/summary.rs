//! How a file was understood, and what was left out of it.

use std::fmt;

use super::format::Format;
use super::piece::Source;
use crate::text::count;

/// How a file was understood.
#[derive(Debug)]
pub struct Reading {
    pub(super) file: String,
    pub(super) format: Format,
    pub(super) source: Source,
    pub(super) traces: u64,
    pub(super) events: u64,
    /// Whether it has labels.
    pub(super) is_labelled: bool,
    /// The symbols of the `--split` flags that occur in it.
    pub(super) markers: Vec<String>,
    pub(super) remarks: Remarks,
}

impl Reading {
    /// The file's name.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// How many traces it gave, each as often as its count says; 0 if its cases interleave.
    pub fn traces(&self) -> u64 {
        self.traces
    }

    /// A sentence for each reason for which something was skipped.
    pub fn skipped(&self) -> impl Iterator<Item = String> {
        let Remarks { skipped, unit, .. } = &self.remarks;
        skipped.iter().map(|(why, number)| format!("skipped {} {why}", count(*number, unit)))
    }

    /// What was skipped, and then whatever else a user should know.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        self.skipped().chain(self.remarks.notes.iter().cloned())
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.remarks.is_empty {
            return write!(f, "{}: the file is empty", self.file);
        }
        let amount = match self.source.interleaves {
            true => count(self.events, "event"),
            false => count(self.traces, "trace"),
        };
        write!(f, "{}: {amount}, read as {}", self.file, self.format)?;
        if !self.remarks.roles.is_empty() {
            write!(f, " ({})", self.remarks.roles)?;
        }
        self.remarks().try_for_each(|remark| write!(f, "\n  {remark}"))
    }
}

/// What a reader has to say about its file.
#[derive(Debug)]
pub(super) struct Remarks {
    /// What the file is made of, such as "row" or "packet".
    pub unit: &'static str,
    /// The part that each field played, in words.
    pub roles: String,
    pub notes: Vec<String>,
    /// Whether the file has no bytes at all.
    pub is_empty: bool,
    skipped: Vec<(String, u64)>,
}

impl Remarks {
    pub fn new() -> Self {
        Self {
            unit: "event",
            roles: String::new(),
            notes: Vec::new(),
            is_empty: false,
            skipped: Vec::new(),
        }
    }

    /// Counts one more unit as left out. `why` goes on from "skipped 3 rows".
    pub fn skip(&mut self, why: &str) {
        match self.skipped.iter_mut().find(|(known, _)| known == why) {
            Some((_, number)) => *number += 1,
            None => self.skipped.push((why.to_owned(), 1)),
        }
    }
}
