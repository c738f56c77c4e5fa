//! The file of `--state`: a learner's snapshot, and after it the names of the symbols.
//!
//! The library ignores what follows a snapshot, so a device can resume from this file too. A
//! device's own snapshot has no names, and its symbols are called by their numbers.

use std::fs;
use std::io::{BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use posigram::learner::Learner;
use posigram::{Dfa, Error};

use crate::files::{Lock, OutputFile};
use crate::live::keys_of;
use crate::memory::advise;
use crate::model::Model;
use crate::symbols::Symbols;

/// Waits for other runs on this file. Hold the lock from before [`read`] until after [`write`].
pub fn lock(path: &Path, tell: impl FnOnce(String)) -> Result<Lock> {
    OutputFile::new(path, &[])?.lock(tell)
}

/// The bytes of the file, or `None` if there is none yet.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => Ok(Some(bytes?)),
    }
}

/// The learner in `saved`, and the names of its symbols if it has any.
pub fn resume<'a>(block: &'a mut [u32], saved: &[u8]) -> Result<(Learner<'a>, Option<Symbols>)> {
    let learner = Learner::restore(block, saved).map_err(advise)?;
    let rest = saved.get(Learner::snapshot_length(saved)?..).unwrap_or_default();
    // A dump of a device's flash is padded.
    if rest.iter().all(|&byte| matches!(byte, 0x00 | 0xff)) {
        return Ok((learner, None));
    }
    // A watcher saves its keys there, and those stand for names.
    let names =
        posigram::Model::load_front(rest).context("the names of its symbols cannot be read")?;
    Ok((learner, Some(Model::copy(names)?.symbols)))
}

/// Replaces the file. It may be all that is left of the traces, so it must reach the disk.
pub fn write(path: &Path, learner: &Learner, names: Option<&Symbols>) -> Result<()> {
    OutputFile::new(path, &[])?.write_with(|file| {
        let (mut out, mut outcome) = (BufWriter::new(&*file), Ok(()));
        let saved = learner.save(|part| {
            outcome = out.write_all(part);
            outcome.as_ref().copied().map_err(|_| Error::WriteFailed)
        });
        outcome?;
        saved?;
        if let Some(names) = names {
            // A binary model that accepts nothing gives the names a version and a checksum. With
            // keys, a device's watcher can resume from it too.
            let keys = keys_of(names).unwrap_or_default();
            let model = posigram::Model::new(Dfa::EMPTY).with_keys(&keys)?;
            out.write_all(Model::of(model, names.clone())?.as_bytes())?;
        }
        out.flush()?;
        Ok(file.sync_all()?)
    })
}
