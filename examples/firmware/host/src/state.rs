//! The file of `--state`. The command's holds a board's snapshot, and the names of its symbols.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result, ensure};
use posigram::learner::Learner;
use posigram::model::Mode;
use posigram::traffic::{Room, Settings, Traffic};
use posigram::{Dfa, Symbol};
use posigram_files::files::OutputFile;
use posigram_files::memory;
use posigram_files::symbols::Symbols;

use crate::arguments::Args;

fn with_traffic<T>(
    args: &Args,
    saved: &[u8],
    work: impl FnOnce(&mut Traffic) -> Result<T>,
) -> Result<T> {
    let own = Learner::restore(&mut memory::block(args.memory())?, saved)
        .map_err(memory::advise)?
        .settings();
    ensure!(own.open_ended || !args.open_ended, "it was begun without --open-ended");
    let mode = if own.open_ended { Mode::OpenEnded } else { Mode::Sessions };
    let (settings, room) =
        (Settings { mode, risk: own.risk, ..Settings::default() }, Room::ample(args.memory()));
    let mut block = memory::block(Traffic::memory_for(&settings, &room))?;
    work(
        &mut Traffic::restore(&mut block, &settings, &room, saved)
            .context("a board resumes plain traces only")?,
    )
}

/// What is to be put in flash, if anything, and the names of its symbols.
pub fn read(args: &Args) -> Result<(Vec<u8>, Symbols)> {
    let Some(path) = &args.state else { return Ok(Default::default()) };
    let read = || {
        let saved = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Default::default()),
            saved => saved?,
        };
        let names = with_traffic(args, &saved, |traffic| {
            let names = (0..traffic.symbols())
                .map(|symbol| str::from_utf8(traffic.name(symbol as Symbol)?).ok());
            let names = names
                .collect::<Option<Vec<_>>>()
                .filter(|it| !it.is_empty() || traffic.stats().events == 0);
            Symbols::from_names(names.context("it has no names for its symbols")?)
        })?;
        anyhow::Ok((saved, names))
    };
    read().with_context(|| format!("cannot resume from {}", path.display()))
}

pub fn write(args: &Args, snapshot: &[u8], names: &Symbols) -> Result<()> {
    let Some(path) = &args.state else { return Ok(()) };
    let mut bytes = Vec::new();
    with_traffic(args, &[snapshot, &names.to_file(Dfa::EMPTY)?].concat(), |traffic| {
        Ok(traffic.save(|part| {
            bytes.extend_from_slice(part);
            Ok(())
        })?)
    })?;
    OutputFile::new(path, &[])?
        .write_with(|file| Ok(file.write_all(&bytes).and_then(|()| file.sync_all())?))
}
