//! Numbering the symbols that a reader finds, cutting at markers, and passing on pieces of traces.

use anyhow::{Error, Result, ensure};
use foldhash::HashMap;
use posigram::Symbol;

use super::filter::Tests;
use super::format::Format;
use super::frame::frame_name;
use super::labels::Labels;
use super::options::Options;
use super::piece::{Label, Nanos, Payload, Piece, Place, Source};
use super::spellings::Spellings;
use super::summary::{Reading, Remarks};
use super::text_lines::without_colours;
use super::words::Word;
use crate::symbols::{Symbols, canonical};
use crate::text::utf8;

/// The most symbols in a piece.
const PIECE: usize = 1 << 15;

/// What a word does to its trace.
#[derive(Clone, Copy, Default)]
struct Meaning {
    symbol: Symbol,
    /// Any of the bits below. Most words have none.
    effects: u8,
}

const CUTS_BEFORE: u8 = 1;
const CUTS_AFTER: u8 = 2;
const IS_LEFT_OUT: u8 = 4;
const IS_UNWANTED: u8 = 8;

/// An event with fields.
pub struct Event<'a> {
    /// Its symbol. Without one, it is named after the identifier of its frame.
    pub name: Option<&'a str>,
    /// Without one, the symbol is its own sender.
    pub sender: Option<&'a str>,
    pub payload: Option<&'a Payload>,
    pub time: Option<Nanos>,
    pub after_gap: bool,
}

/// What the piece at hand carries besides its symbols.
#[derive(Default)]
struct Details {
    time: Option<Nanos>,
    sender: String,
    payload: Option<Payload>,
    after_gap: bool,
}

/// A case, or a line of symbols, that is being read. Cuts may make several traces of it.
pub struct Open {
    pub label: Label,
    pub count: u64,
    pub case: Option<String>,
    /// The number of the case, where cases interleave.
    pub number: u64,
    /// The rank of its current trace, once a piece of that has been passed on.
    rank: Option<u64>,
    /// Whether a marker or a filter has taken something from it, so that it is no empty trace.
    was_cut: bool,
}

impl Open {
    pub fn new(case: Option<String>) -> Self {
        Self { label: Label::Good, count: 1, case, number: 0, rank: None, was_cut: false }
    }
}

pub struct Assembler<'a> {
    /// The line being read, from 1, or 0 when an error would concern the whole file.
    pub line: u64,
    pub open: Open,
    pub labels: Labels<'a>,
    pub remarks: Remarks,
    pub options: &'a Options,
    /// The filters, where events have no fields but their symbol.
    pub tests: Tests,
    pub source: Source,
    file: &'a str,
    symbols: &'a mut Symbols,
    sink: &'a mut dyn FnMut(Piece) -> Result<()>,
    /// Each spelling so far, so that it is checked and normalised only once.
    meanings: Spellings<Meaning>,
    /// The same for the identifiers of frames.
    by_key: HashMap<u32, Meaning>,
    markers: Vec<String>,
    is_cut: bool,
    piece: Vec<Symbol>,
    piece_line: u64,
    details: Details,
    events: u64,
    ranks: u64,
    /// With counts.
    traces: u64,
    good_traces: u64,
}

impl<'a> Assembler<'a> {
    pub fn new(
        file: &'a str,
        options: &'a Options,
        symbols: &'a mut Symbols,
        sink: &'a mut dyn FnMut(Piece) -> Result<()>,
    ) -> Self {
        Self {
            line: 0,
            open: Open::new(None),
            labels: Labels::new(options),
            remarks: Remarks::new(),
            options,
            tests: Tests::default(),
            source: Source::default(),
            file,
            symbols,
            sink,
            meanings: Spellings::new(),
            by_key: HashMap::default(),
            markers: Vec::new(),
            is_cut: options.cut(),
            piece: Vec::new(),
            piece_line: 0,
            details: Details::default(),
            events: 0,
            ranks: 0,
            traces: 0,
            good_traces: 0,
        }
    }

    /// Adds a symbol to the trace.
    #[inline(always)]
    pub fn push(&mut self, word: Word) -> Result<()> {
        match self.meanings.get(word) {
            Some(Meaning { symbol, effects: 0 }) if self.piece.len() < PIECE => {
                if self.piece_line != self.line {
                    self.start_piece()?;
                }
                self.piece.push(symbol);
                Ok(())
            }
            _ => self.push_rare(word.bytes),
        }
    }

    #[cold]
    fn push_rare(&mut self, bytes: &[u8]) -> Result<()> {
        let meaning = self.meaning(Word::new(bytes))?;
        self.obey(meaning, |this| {
            let is_full = this.piece_line != this.line || this.piece.len() == PIECE;
            if is_full { this.start_piece() } else { Ok(()) }
        })
    }

    /// Adds an event, which is a piece by itself.
    #[inline(always)]
    pub fn push_event(&mut self, event: Event) -> Result<()> {
        let meaning = match (event.name, event.payload) {
            (None, Some(payload)) => self.meaning_of_key(payload.key)?,
            (name, _) => self.meaning(Word::new(name.unwrap_or_default().as_bytes()))?,
        };
        self.obey(meaning, |this| {
            this.start_piece()?;
            let (details, extras) = (&mut this.details, &this.options.extras);
            (details.time, details.after_gap) = (event.time, event.after_gap);
            details.payload = event.payload.filter(|_| extras.frames).copied();
            if extras.sender.is_some() {
                let sender = event.sender.unwrap_or_else(|| this.symbols.name(meaning.symbol));
                sender.clone_into(&mut details.sender);
            }
            this.source.has_times |= event.time.is_some();
            Ok(())
        })?;
        self.pause()
    }

    /// Says that the next symbol may be long in coming.
    pub fn pause(&mut self) -> Result<()> {
        if self.options.extras.at_once { self.start_piece() } else { Ok(()) }
    }

    /// Ends the trace, which may be empty.
    pub fn end(&mut self) -> Result<()> {
        if std::mem::take(&mut self.open.was_cut) {
            self.end_if_begun()
        } else {
            self.pass_on(true)
        }
    }

    /// Ends the trace if it has a symbol.
    pub fn end_if_begun(&mut self) -> Result<()> {
        let is_begun = !self.piece.is_empty() || self.open.rank.is_some();
        if is_begun { self.pass_on(true) } else { Ok(()) }
    }

    /// Ends the trace for a `--split` flag.
    pub fn cut(&mut self) -> Result<()> {
        ensure!(
            self.open.label != Label::Bad,
            "cannot split a trace that is labelled bad: nothing says which part is"
        );
        self.open.was_cut = true;
        if self.source.interleaves { self.pass_on(true) } else { self.end_if_begun() }
    }

    /// Puts the file and the line before `error`.
    pub fn locate(&self, error: Error) -> Error {
        match self.line {
            0 => error.context(self.file.to_owned()),
            line => error.context(format!("{}:{line}", self.file)),
        }
    }

    pub fn into_reading(mut self, format: Format) -> Reading {
        self.remarks.notes.splice(..0, self.labels.summary(self.good_traces, self.traces));
        let Self { traces, events, source, markers, remarks, labels, file, .. } = self;
        let (file, is_labelled) = (file.to_owned(), labels.are_present());
        Reading { file, format, source, traces, events, is_labelled, markers, remarks }
    }

    #[inline]
    fn meaning(&mut self, word: Word) -> Result<Meaning> {
        self.meanings.get(word).map_or_else(|| self.look_at(word), Ok)
    }

    #[inline]
    fn meaning_of_key(&mut self, key: u32) -> Result<Meaning> {
        if let Some(&meaning) = self.by_key.get(&key) {
            return Ok(meaning);
        }
        let meaning = self.meaning(Word::new(frame_name(key).as_bytes()))?;
        self.by_key.insert(key, meaning);
        Ok(meaning)
    }

    #[cold]
    fn look_at(&mut self, word: Word) -> Result<Meaning> {
        let name = canonical(&without_colours(utf8(word.bytes)?));
        let mut meaning = Meaning::default();
        if name.is_empty() && word.bytes.starts_with(b"\x1b") {
            meaning.effects = IS_LEFT_OUT;
        }
        if self.tests.failed_by_symbol(&name)?.is_some() {
            meaning.effects = IS_LEFT_OUT | IS_UNWANTED;
            // There may be any number of such words, so not all are remembered.
            if self.meanings.len() < usize::from(Symbol::MAX) {
                self.meanings.insert(word, meaning);
            }
            return Ok(meaning);
        }
        let Options { split_on, split_before, split_after, .. } = self.options;
        let flags = [
            (split_on, CUTS_BEFORE | IS_LEFT_OUT),
            (split_before, CUTS_BEFORE),
            (split_after, CUTS_AFTER),
        ];
        for (markers, effects) in flags {
            for marker in markers.iter().filter(|marker| canonical(marker) == name) {
                self.markers.push(marker.clone());
                meaning.effects |= effects;
            }
        }
        if meaning.effects & IS_LEFT_OUT == 0 {
            meaning.symbol = self.symbols.intern(&name)?;
        }
        self.meanings.insert(word, meaning);
        Ok(meaning)
    }

    /// Does what a word means. `prepare` runs just before its symbol is added.
    #[inline]
    fn obey(
        &mut self,
        Meaning { symbol, effects }: Meaning,
        prepare: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if effects & IS_UNWANTED != 0 {
            self.open.was_cut = true;
            self.remarks.skip("that --where leaves out");
        }
        if effects & CUTS_BEFORE != 0 {
            self.cut()?;
        }
        if effects & IS_LEFT_OUT == 0 {
            prepare(self)?;
            self.piece.push(symbol);
        }
        if effects & CUTS_AFTER != 0 { self.cut() } else { Ok(()) }
    }

    #[inline]
    fn start_piece(&mut self) -> Result<()> {
        if !self.piece.is_empty() {
            self.pass_on(false)?;
        }
        self.piece_line = self.line;
        Ok(())
    }

    fn pass_on(&mut self, last: bool) -> Result<()> {
        let Open { label, count, ref case, number, rank, .. } = self.open;
        if count == 0 {
            self.piece.clear();
            return Ok(());
        }
        let (source, first) = (self.source, rank.is_none() && !self.source.interleaves);
        if first {
            self.ranks += 1;
            self.traces += count;
            self.good_traces += if label == Label::Good { count } else { 0 };
        }
        if self.piece.is_empty() {
            (self.piece_line, self.details) = (self.line, Details::default());
        }
        self.events += self.piece.len() as u64;
        let (file, line, trace) = (self.file, self.piece_line, rank.unwrap_or(self.ranks));
        (self.sink)(Piece {
            symbols: &self.piece,
            first,
            last,
            label,
            count,
            time: self.details.time,
            sender: Some(&*self.details.sender).filter(|sender| !sender.is_empty()),
            frame: self.details.payload.as_ref().map(Payload::as_frame),
            after_gap: self.details.after_gap,
            case: if source.interleaves { number } else { trace },
            source,
            place: Place { file, line, trace, case: case.as_deref(), is_cut: self.is_cut },
            names: self.symbols,
        })?;
        self.open.rank = (!last && !source.interleaves).then_some(trace);
        self.piece.clear();
        Ok(())
    }
}
