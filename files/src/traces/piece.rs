//! What a reader hands on: traces, and pieces of them.

use std::fmt;

use posigram::Symbol;

use crate::symbols::{Symbols, excerpt};

/// Nanoseconds from an origin that each file chooses for itself.
pub type Nanos = i128;

/// What a file says of a trace. Where it has no labels, every trace is good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// A model should accept it.
    Good,
    /// A model should reject it.
    Bad,
    /// Nobody knows.
    Unknown,
}

/// Where a trace, or a part of one, stands.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// The name of the input.
    pub file: &'a str,
    /// The line, or the packet of a capture, from 1.
    pub line: u64,
    /// The trace's rank in its file, from 1.
    pub trace: u64,
    /// The trace's case, if it has one.
    pub case: Option<&'a str>,
    /// Whether a `--split` flag is at work, so that the line alone does not tell the trace.
    pub is_cut: bool,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.case.map_or(Ok(()), |case| write!(f, " (case {})", excerpt(case)))
    }
}

/// Symbols of one trace that stand on one line. An event with fields is a piece by itself.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    /// The symbols. The empty trace has none, and so may the last piece of a trace that
    /// [`for_each_event`](super::Traces::for_each_event) hands on.
    pub symbols: &'a [Symbol],
    /// Whether the trace begins with this piece.
    pub first: bool,
    /// Whether the trace ends with this piece.
    pub last: bool,
    /// The trace's label.
    pub label: Label,
    /// How many times the trace occurred: 1, unless the file has counts.
    pub count: u64,
    /// The event's time, if [`Extras::times`](super::Extras) asks for it and the file has times.
    pub time: Option<Nanos>,
    /// The event's value of the field [`Extras::key`](super::Extras), unless that is empty.
    pub key: Option<&'a str>,
    /// Where the piece stands.
    pub place: Place<'a>,
    /// The names of all symbols so far.
    pub names: &'a Symbols,
}

/// A whole trace.
#[derive(Clone, Copy, Debug)]
pub struct Trace<'a> {
    /// Its symbols.
    pub symbols: &'a [Symbol],
    /// Its label.
    pub label: Label,
    /// How many occurrences it stands for.
    pub count: u64,
    /// Where it begins.
    pub place: Place<'a>,
    /// The names of all symbols so far.
    pub names: &'a Symbols,
    /// The position and the line at which each piece begins.
    starts: &'a [(usize, u64)],
}

impl<'a> Trace<'a> {
    /// Where the symbol at `position` stands, or the last one if there is none.
    pub fn place_of(&self, position: usize) -> Place<'a> {
        let start = self.starts.iter().rev().find(|&&(start, _)| start <= position);
        Place { line: start.map_or(self.place.line, |&(_, line)| line), ..self.place }
    }
}

/// Joins the pieces of one trace after another.
#[derive(Default)]
pub(super) struct Joiner {
    symbols: Vec<Symbol>,
    starts: Vec<(usize, u64)>,
}

impl Joiner {
    /// The trace that `piece` ends, if it ends one.
    pub fn add<'a>(&'a mut self, piece: Piece<'a>) -> Option<Trace<'a>> {
        let Piece { mut symbols, first, last, label, count, place, names, .. } = piece;
        if first {
            self.symbols.clear();
            self.starts.clear();
        }
        self.starts.push((self.symbols.len(), place.line));
        if !(first && last) {
            self.symbols.extend_from_slice(symbols);
            symbols = &self.symbols;
        }
        let place = Place { line: self.starts[0].1, ..place };
        last.then_some(Trace { symbols, label, count, place, names, starts: &self.starts })
    }
}
