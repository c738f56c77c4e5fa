//! Numbering the words that a reader finds, and passing them on as pieces of traces.

use anyhow::{Error, Result, ensure};
use foldhash::HashMap;
use posigram::Symbol;

use super::words::Word;
use super::{Label, Piece, Place};
use crate::symbols::{Symbols, canonical};
use crate::text::utf8;

/// The most symbols in a piece.
const PIECE: usize = 1 << 15;

/// What the symbol of `--split-on` is numbered as. The library reserves this value.
const CUT: Symbol = Symbol::MAX;

pub struct Assembler<'a> {
    /// The line being read, from 1, or 0 when an error would concern the whole file.
    pub line: u64,
    /// The label of the trace being read.
    pub label: Label,
    /// The case of the trace being read.
    pub case: Option<String>,
    file: &'a str,
    symbols: &'a mut Symbols,
    sink: &'a mut dyn FnMut(Piece) -> Result<()>,
    /// The symbol for each spelling so far, so that each is checked and normalised only once.
    short: HashMap<u64, Symbol>,
    long: HashMap<Box<[u8]>, Symbol>,
    split_on: Option<String>,
    cuts: u64,
    piece: Vec<Symbol>,
    piece_line: u64,
    /// Whether no piece of this trace has been passed on yet.
    first: bool,
    traces: u64,
    /// Whether a cut has ended a trace since the reader last did.
    was_cut: bool,
}

impl<'a> Assembler<'a> {
    pub fn new(
        file: &'a str,
        split_on: Option<&str>,
        symbols: &'a mut Symbols,
        sink: &'a mut dyn FnMut(Piece) -> Result<()>,
    ) -> Self {
        Self {
            line: 1,
            label: Label::Good,
            case: None,
            file,
            symbols,
            sink,
            short: HashMap::default(),
            long: HashMap::default(),
            split_on: split_on.map(canonical),
            cuts: 0,
            piece: Vec::new(),
            piece_line: 0,
            first: true,
            traces: 0,
            was_cut: false,
        }
    }

    /// Adds a symbol to the trace.
    #[inline(always)]
    pub fn push(&mut self, word: Word) -> Result<()> {
        let known = match word.packed() {
            Some(packed) => self.short.get(&packed),
            None => self.long.get(word.bytes),
        };
        let symbol = match known {
            Some(&symbol) => symbol,
            None => self.number(word)?,
        };
        if symbol == CUT {
            return self.cut();
        }
        if self.piece_line != self.line || self.piece.len() == PIECE {
            self.start_piece()?;
        }
        self.piece.push(symbol);
        Ok(())
    }

    /// Ends the trace, which may be empty.
    pub fn end(&mut self) -> Result<()> {
        match (self.piece.is_empty(), std::mem::take(&mut self.was_cut)) {
            (true, true) => Ok(()),
            (true, false) => {
                self.piece_line = self.line;
                self.pass_on(true)
            }
            (false, _) => self.pass_on(true),
        }
    }

    /// Ends the trace if it has a symbol.
    pub fn end_if_begun(&mut self) -> Result<()> {
        if self.piece.is_empty() { Ok(()) } else { self.end() }
    }

    /// How many traces there have been.
    pub fn traces(&self) -> u64 {
        self.traces
    }

    /// How often the symbol of `--split-on` has occurred.
    pub fn cuts(&self) -> u64 {
        self.cuts
    }

    /// Puts the file and the line before `error`.
    pub fn locate(&self, error: Error) -> Error {
        match self.line {
            0 => error.context(self.file.to_owned()),
            line => error.context(format!("{}:{line}", self.file)),
        }
    }

    #[cold]
    fn number(&mut self, word: Word) -> Result<Symbol> {
        let name = utf8(word.bytes)?;
        let is_cut = self.split_on.as_ref().is_some_and(|marker| *marker == canonical(name));
        let symbol = if is_cut { CUT } else { self.symbols.intern(name)? };
        match word.packed() {
            Some(packed) => self.short.insert(packed, symbol),
            None => self.long.insert(word.bytes.into(), symbol),
        };
        Ok(symbol)
    }

    fn cut(&mut self) -> Result<()> {
        ensure!(
            self.label != Label::Bad,
            "--split-on cannot cut a trace that is labelled bad: nothing says which part is"
        );
        self.end_if_begun()?;
        self.cuts += 1;
        self.was_cut = true;
        Ok(())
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
        let first = std::mem::replace(&mut self.first, last);
        self.traces += u64::from(first);
        let (file, line, case) = (self.file, self.piece_line, self.case.as_deref());
        let place = Place { file, line, trace: self.traces, case, is_cut: self.split_on.is_some() };
        let (symbols, names) = (&self.piece, &*self.symbols);
        (self.sink)(Piece { symbols, first, last, label: self.label, place, names })?;
        self.piece.clear();
        Ok(())
    }
}
