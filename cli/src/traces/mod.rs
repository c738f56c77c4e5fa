//! Reading traces from files.
//!
//! Bytes become text ([`crate::text`]), whose start tells the format (`guess`). That format's
//! reader (`lines`, `table`) hands names to the `assembler`, which numbers them and passes traces
//! on in [`Piece`]s, so that no trace has to fit in memory.

mod assembler;
mod columns;
mod guess;
mod lines;
mod options;
mod rows;
mod table;
mod times;
mod words;

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use posigram::Symbol;

use self::assembler::Assembler;
pub use self::options::{Format, Options};
use crate::symbols::{Symbols, excerpt};
use crate::{console, files, text};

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
    /// The line, from 1.
    pub line: u64,
    /// The trace's rank in its file, from 1.
    pub trace: u64,
    /// The trace's case, in a table.
    pub case: Option<&'a str>,
    /// Whether `--split-on` is at work, so that the line alone does not tell the trace.
    pub is_cut: bool,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.case.map_or(Ok(()), |case| write!(f, " (case {})", excerpt(case)))
    }
}

/// Symbols of one trace that stand on one line. Most traces are a single piece.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    /// The symbols. Only the empty trace has a piece with none.
    pub symbols: &'a [Symbol],
    /// Whether the trace begins with this piece.
    pub first: bool,
    /// Whether the trace ends with this piece.
    pub last: bool,
    /// The trace's label.
    pub label: Label,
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

/// Reads the traces in `bytes`, and says how it understood them. `path` only gives a name.
pub fn read(
    bytes: impl Read,
    path: &Path,
    options: &Options,
    symbols: &mut Symbols,
    sink: &mut dyn FnMut(Piece) -> Result<()>,
) -> Result<Reading> {
    let name = files::input_name(path);
    let mut text = text::decode(bytes, options.encoding);
    let mut head = Vec::new();
    // A live stream of a stated format is read as it comes.
    if options.format.is_none_or(Format::has_cells) {
        text.by_ref().take(guess::HEAD_BYTES).read_to_end(&mut head).context(name.clone())?;
    }
    let start = guess::Head::new(&head);
    let format = match options.format {
        Some(format) => format,
        None => start.format(&files::extension(path), options, symbols).context(name.clone())?,
    };
    let text = head.as_slice().chain(text).chain(&b"\n"[..]);
    let mut assembler = Assembler::new(&name, options.split_on.as_deref(), symbols, sink);
    let outcome = match format {
        Format::Csv => table::read(text, &start, options, &mut assembler),
        Format::Rows => table::read_rows(text, &start, &mut assembler).map(|()| String::new()),
        Format::Chars => lines::read_chars(text, &mut assembler).map(|()| String::new()),
        _ => lines::read(text, format, &mut assembler).map(|()| String::new()),
    };
    let columns = outcome.map_err(|error| assembler.locate(error))?;
    Ok(Reading { format, columns, traces: assembler.traces(), cuts: assembler.cuts() })
}

/// How a file was understood.
#[derive(Debug)]
pub struct Reading {
    format: Format,
    /// The part that each column of a table played, in words.
    columns: String,
    traces: u64,
    cuts: u64,
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, read as {}", console::count(self.traces, "trace"), self.format)?;
        if self.columns.is_empty() { Ok(()) } else { write!(f, " ({})", self.columns) }
    }
}

/// The files of traces that a command is given, and how to read them.
#[derive(clap::Args, Debug)]
pub struct Traces {
    /// Files of traces; `-` is standard input
    #[arg(value_name = "TRACES", required = true)]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    options: Options,

    /// Copies of the inputs that are pipes, by their rank in `paths`.
    #[arg(skip)]
    copies: Vec<Option<File>>,

    /// Whether to do without the progress bar, as when results share its terminal.
    #[arg(skip)]
    pub quiet: bool,
}

impl Traces {
    /// Copies each input that is a pipe to a temporary file, so that all can be read again.
    pub fn make_rereadable(&mut self) -> Result<()> {
        files::read_standard_once(&self.paths)?;
        let copy = |path: &Path| -> Result<File> {
            let mut pipe = files::open(path)?;
            let mut copy = tempfile::tempfile().context("cannot make a temporary copy")?;
            io::copy(&mut pipe, &mut copy)?;
            Ok(copy)
        };
        for path in self.paths.iter().skip(self.copies.len()) {
            let is_pipe = files::is_standard(path) || !path.is_file();
            let copy = is_pipe.then(|| copy(path)).transpose();
            self.copies.push(copy.with_context(|| files::input_name(path))?);
        }
        Ok(())
    }

    /// Passes each piece of each trace to `sink`, and adds new names to `symbols`.
    ///
    /// An error, also one of `sink`, is told with its file and line.
    pub fn for_each_piece(
        &self,
        symbols: &mut Symbols,
        mut sink: impl FnMut(Piece) -> Result<()>,
    ) -> Result<Vec<Reading>> {
        files::read_standard_once(&self.paths)?;
        let mut readings = Vec::new();
        for (rank, path) in self.paths.iter().enumerate() {
            let bytes = self.open(rank).with_context(|| files::input_name(path))?;
            readings.push(read(bytes, path, &self.options, symbols, &mut sink)?);
        }
        if let Some(marker) = &self.options.split_on {
            let found = readings.iter().any(|reading| reading.cuts > 0);
            ensure!(found, "the symbol `{}` of --split-on is in no trace", excerpt(marker));
        }
        let has_table = readings.iter().any(|reading| reading.format == Format::Csv);
        ensure!(
            has_table || !self.options.describe_a_table(),
            "columns are named, but no file was read as a table; pass --format csv if one is"
        );
        Ok(readings)
    }

    /// Like [`Self::for_each_piece`], with each trace in one.
    pub fn for_each(
        &self,
        symbols: &mut Symbols,
        mut sink: impl FnMut(Trace) -> Result<()>,
    ) -> Result<Vec<Reading>> {
        let (mut whole, mut starts) = (Vec::new(), Vec::new());
        self.for_each_piece(symbols, |Piece { symbols, first, last, label, place, names }| {
            if first {
                whole.clear();
                starts.clear();
            }
            starts.push((whole.len(), place.line));
            whole.extend_from_slice(symbols);
            if last {
                let place = Place { line: starts[0].1, ..place };
                sink(Trace { symbols: &whole, label, place, names, starts: &starts })?;
            }
            Ok(())
        })
    }

    fn open(&self, rank: usize) -> io::Result<Box<dyn Read + Send>> {
        let path = &self.paths[rank];
        let file = match self.copies.get(rank) {
            Some(Some(copy)) => {
                let mut copy = copy.try_clone()?;
                copy.rewind()?;
                copy
            }
            _ if !files::is_standard(path) && path.is_file() => File::open(path)?,
            _ => return files::open(path),
        };
        if self.quiet {
            return Ok(Box::new(file));
        }
        let progress = console::bar(files::input_name(path), file.metadata()?.len());
        Ok(Box::new(progress.wrap_read(file)))
    }
}
