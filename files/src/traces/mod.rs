//! Reading traces from files.
//!
//! A file's name and start tell its format (`detect`). One of the `sources` then reads it. Those
//! with bare symbols hand them straight to the `assembler`. Those whose events have fields go
//! through the `pipeline` first, which filters events, makes their symbols and groups them by case.
//! The assembler numbers the symbols, cuts at markers, and passes traces on in [`Piece`]s, so that
//! no trace has to fit in memory.

mod assembler;
mod detect;
mod head;
mod labels;
mod options;
mod piece;
mod pipeline;
mod sources;
mod spellings;
mod summary;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, FromArgMatches};

use self::assembler::Assembler;
pub use self::options::{Extras, Format, Options};
use self::piece::Joiner;
pub use self::piece::{Label, Nanos, Piece, Place, Trace};
pub use self::summary::Reading;
use crate::symbols::{Symbols, excerpt};
use crate::{console, files};

/// Reads the traces in `bytes`, and says how it understood them. `path` only gives a name.
pub fn read(
    bytes: impl Read + Send,
    path: &Path,
    options: &Options,
    symbols: &mut Symbols,
    sink: &mut dyn FnMut(Piece) -> Result<()>,
) -> Result<Reading> {
    let name = files::input_name(path);
    let input = detect::open(Box::new(bytes), path, options, symbols).context(name.clone())?;
    let format = input.format;
    let mut assembler = Assembler::new(&name, options, symbols, sink);
    assembler.remarks.notes.extend(detect::hint(&input, options));
    sources::read(input, &mut assembler).map_err(|error| assembler.locate(error))?;
    Ok(assembler.into_reading(format))
}

/// The files of traces that a command is given, and how to read them.
#[derive(clap::Args, Debug)]
pub struct Traces {
    /// Files of traces, logs or captures; `-` is standard input
    #[arg(value_name = "TRACES", required = true)]
    pub paths: Vec<PathBuf>,

    /// How to read them.
    #[command(flatten)]
    pub options: Options,

    /// Copies of the inputs that are pipes, by their rank in `paths`.
    #[arg(skip)]
    copies: Vec<Option<File>>,

    /// Whether to do without the progress bar, as when results share its terminal.
    #[arg(skip)]
    pub quiet: bool,
}

impl Traces {
    /// Takes paths and reading flags as the command does: `["log.csv", "--case", "user"]`.
    pub fn from_args(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> Result<Self> {
        let command = clap::Command::new("posigram").no_binary_name(true).disable_help_flag(true);
        let matches = Self::augment_args(command)
            .try_get_matches_from(args)
            .map_err(|error| console::cause(&error))?;
        Ok(Self::from_arg_matches(&matches)?)
    }

    /// Other files, to be read with the same flags.
    pub fn with_paths(&self, paths: Vec<PathBuf>) -> Self {
        Self { paths, options: self.options.clone(), copies: Vec::new(), quiet: self.quiet }
    }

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

    /// Passes each piece of one trace after another to `sink`, and adds new names to `symbols`.
    ///
    /// An error, also one of `sink`, is told with its file and line.
    pub fn for_each_piece(
        &self,
        symbols: &mut Symbols,
        mut sink: impl FnMut(Piece) -> Result<()>,
    ) -> Result<Vec<Reading>> {
        self.read_all(&self.options, symbols, &mut sink)
    }

    /// Like [`Self::for_each_piece`], but passes each event on as soon as it has been read, also
    /// from a pipe that never ends.
    ///
    /// So nothing is sorted by time, and the pieces of different cases interleave: `place.trace`
    /// tells them apart. Where the end of a trace shows only later, its last piece has no symbol.
    /// Cases with a column of labels or counts still wait for the end of their file.
    pub fn for_each_event(
        &self,
        symbols: &mut Symbols,
        mut sink: impl FnMut(Piece) -> Result<()>,
    ) -> Result<Vec<Reading>> {
        let mut options = self.options.clone();
        options.extras.at_once = true;
        self.read_all(&options, symbols, &mut sink)
    }

    /// Passes each whole trace to `sink`, as many times as its count says.
    pub fn for_each(
        &self,
        symbols: &mut Symbols,
        mut sink: impl FnMut(Trace) -> Result<()>,
    ) -> Result<Vec<Reading>> {
        self.for_each_counted(symbols, |mut trace| {
            (0..std::mem::replace(&mut trace.count, 1)).try_for_each(|_| sink(trace))
        })
    }

    /// Passes each whole trace to `sink` once, with its count.
    pub fn for_each_counted(
        &self,
        symbols: &mut Symbols,
        mut sink: impl FnMut(Trace) -> Result<()>,
    ) -> Result<Vec<Reading>> {
        let mut joiner = Joiner::default();
        self.for_each_piece(symbols, |piece| joiner.add(piece).map_or(Ok(()), &mut sink))
    }

    /// Whether every input is made of CAN frames or of packets. They must be rereadable.
    pub fn are_frames(&self) -> bool {
        self.paths.iter().enumerate().all(|(rank, path)| {
            let start = |bytes| detect::open(bytes, path, &self.options, &Symbols::default()).ok();
            self.open(rank).ok().and_then(start).is_some_and(|input| input.format.has_frames())
        })
    }

    fn read_all(
        &self,
        options: &Options,
        symbols: &mut Symbols,
        sink: &mut dyn FnMut(Piece) -> Result<()>,
    ) -> Result<Vec<Reading>> {
        files::read_standard_once(&self.paths)?;
        let mut readings = Vec::new();
        for (rank, path) in self.paths.iter().enumerate() {
            let bytes = self.open(rank).with_context(|| files::input_name(path))?;
            readings.push(read(bytes, path, options, symbols, sink)?);
        }
        check_flags_were_of_use(options, &readings)?;
        Ok(readings)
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

/// A flag that had no effect on any file, or left nothing of them, is a mistake.
fn check_flags_were_of_use(options: &Options, readings: &[Reading]) -> Result<()> {
    let any = |test: &dyn Fn(&Reading) -> bool| readings.iter().any(test);
    if !any(&|reading| reading.traces > 0)
        && let Some(reading) = readings.iter().find(|reading| reading.skipped().next().is_some())
    {
        let remarks: Vec<_> = reading.remarks().collect();
        bail!("{}: no event is left: {}", reading.file, remarks.join("; "));
    }
    // Several symbols may be given to a flag in case that they occur.
    for (flag, marker) in options.markers() {
        let mut alternatives = options.markers().filter(|&(other, _)| other == flag);
        let found = alternatives.any(|(_, marker)| any(&|file| file.markers.contains(marker)));
        ensure!(found, "the symbol `{}` of {flag} is in no trace", excerpt(marker));
    }
    ensure!(
        !options.need_fields() || any(&|reading| reading.format.has_fields()),
        "columns are named, but no file was read as a table; pass --format csv if one is"
    );
    ensure!(
        options.good_label.is_empty() || any(&|reading| reading.is_labelled),
        "--good-label is given, but no file has labels; name their column with --label"
    );
    ensure!(
        options.decode_as.is_empty() || any(&|reading| reading.format == Format::Pcap),
        "--decode-as is given, but no file is a capture"
    );
    Ok(())
}
