//! What a reader hands on: traces, and pieces of them.

use std::fmt;

use bytemuck::{Pod, Zeroable};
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
    /// The trace's rank in its file, from 1, or 0 where cases [interleave](Source::interleaves).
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

/// What an input is made of. Its first piece already tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// Its rank among the inputs, from 0.
    pub rank: usize,
    /// Whether its events are CAN frames.
    pub has_frames: bool,
    /// Whether it is a recording of a network, or of another bus.
    pub has_packets: bool,
    /// Whether a field tells its traces apart.
    pub has_cases: bool,
    /// Whether its events come with times, which [`Extras::times`](super::Extras) must ask for.
    pub has_times: bool,
    /// Whether its cases interleave, as [`for_each_event`](super::Traces::for_each_event) explains.
    pub interleaves: bool,
}

/// A CAN frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// Its identifier. Bit 31 is set in one of 29 bits that would fit in 11.
    pub key: u32,
    /// Its bytes, of which there are at most 64.
    pub payload: &'a [u8],
}

/// The same in a form that can be kept.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Payload {
    pub key: u32,
    pub length: u32,
    pub bytes: [u8; 64],
}

impl Payload {
    pub fn as_frame(&self) -> Frame<'_> {
        Frame { key: self.key, payload: &self.bytes[..self.length as usize] }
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
    /// The event's value of the field [`Extras::sender`](super::Extras), unless that is empty.
    pub sender: Option<&'a str>,
    /// The event's frame, if [`Extras::frames`](super::Extras) asks for it and it is one.
    pub frame: Option<Frame<'a>>,
    /// Whether the recorder says that it lost events before this one.
    pub after_gap: bool,
    /// A number that all pieces of the trace share, and that no other open trace has.
    pub case: u64,
    /// What kind of input it comes from.
    pub source: Source,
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
pub struct Joiner {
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
