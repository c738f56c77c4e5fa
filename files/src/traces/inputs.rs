//! Reading one input after another.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::assembler::Assembler;
use super::format::Format;
use super::options::Options;
use super::piece::{Joiner, Piece, Trace};
use super::summary::Reading;
use super::{detect, sources};
use crate::files;
use crate::symbols::{Symbols, excerpt};
use crate::text::Bytes;

/// Reads the traces in `bytes`, and says how it understood them. `path` only gives a name.
pub fn read(
    bytes: impl Read + Send,
    path: &Path,
    options: &Options,
    symbols: &mut Symbols,
    sink: &mut dyn FnMut(Piece) -> Result<()>,
) -> Result<Reading> {
    read_ranked(Box::new(bytes), (0, path, false), options, symbols, sink)
}

fn read_ranked(
    bytes: Bytes,
    (rank, path, is_file): (usize, &Path, bool),
    options: &Options,
    symbols: &mut Symbols,
    sink: &mut dyn FnMut(Piece) -> Result<()>,
) -> Result<Reading> {
    options.check()?;
    let name = files::input_name(path);
    let input = detect::open(bytes, path, options, symbols).context(name.clone())?;
    let format = input.format;
    let options = &options.fit(format, input.fields(options).as_deref());
    let mut assembler = Assembler::new(&name, options, symbols, sink);
    assembler.source.rank = rank;
    assembler.remarks.notes.extend(detect::hint(&input, options));
    sources::read(input, is_file.then_some(path), &mut assembler)
        .map_err(|error| assembler.locate(error))?;
    Ok(assembler.into_reading(format))
}

/// Is given each file that is opened, with its name, and gives what is to be read in its place.
pub type Progress = fn(&str, File) -> Box<dyn Read + Send>;

/// Files of traces, and how to read them.
#[derive(Debug)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct Traces {
    /// Files of traces, logs or captures; `-` is standard input
    #[cfg_attr(feature = "clap", arg(value_name = "TRACES", required = true))]
    pub paths: Vec<PathBuf>,

    /// How to read them.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub options: Options,

    /// A hook for showing how much of a file has been read.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub progress: Option<Progress>,

    /// Copies of the inputs that are pipes, by their rank in `paths`.
    #[cfg_attr(feature = "clap", arg(skip))]
    copies: Vec<Option<File>>,
}

impl Traces {
    /// The files at `paths`, where `-` is standard input. None is opened yet.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>, options: Options) -> Self {
        let paths = paths.into_iter().map(Into::into).collect();
        Self { paths, options, progress: None, copies: Vec::new() }
    }

    /// Other files, to be read in the same way.
    pub fn with_paths(&self, paths: Vec<PathBuf>) -> Self {
        Self { progress: self.progress, ..Self::new(paths, self.options.clone()) }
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
            let copy = (!is_file(path)).then(|| copy(path)).transpose();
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
    /// So nothing is sorted by time. Where the end of a trace shows only later, its last piece has
    /// no symbol. Cases with a column of labels or counts still wait for the end of their file.
    ///
    /// Other cases may [interleave](super::Source::interleaves), and nothing is kept of them, so
    /// that there can be any number. Only [`Piece::case`] then tells them apart. No piece is
    /// `first`, and one is `last` only where a `--split` flag cuts, perhaps in a case that has had
    /// no event yet. The caller ends the remaining cases with their input.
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

    /// Passes the events of one rereadable input to `sink` until that fails, or the reading does.
    pub fn peek(&self, rank: usize, sink: &mut dyn FnMut(Piece) -> Result<()>) {
        let (mut options, path) = (self.options.clone(), &self.paths[rank]);
        options.extras.at_once = true;
        let (place, symbols) = ((rank, &**path, is_file(path)), &mut Symbols::default());
        drop(self.open(rank).map(|it| read_ranked(it, place, &options, symbols, sink)));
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
            readings.push(read_ranked(bytes, (rank, path, is_file(path)), options, symbols, sink)?);
        }
        check_flags_were_of_use(&options.given(), &readings)?;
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
            _ if is_file(path) => File::open(path)?,
            _ => return files::open(path),
        };
        Ok(match self.progress {
            Some(progress) => progress(&files::input_name(path), file),
            None => Box::new(file),
        })
    }
}

fn is_file(path: &Path) -> bool {
    !files::is_standard(path) && path.is_file()
}

/// A flag that had no effect on any file, or left nothing of them, is a mistake.
fn check_flags_were_of_use(options: &Options, readings: &[Reading]) -> Result<()> {
    let any = |test: &dyn Fn(&Reading) -> bool| readings.iter().any(test);
    if !any(&|reading| !reading.remarks.is_empty) {
        return Ok(());
    }
    if !any(&|reading| reading.traces + reading.events > 0)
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
