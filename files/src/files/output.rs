//! Files that are written whole or not at all, and never over an input.

use std::fmt;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;

use super::draft::Draft;
use super::input::is_standard;
use super::lock::Lock;

/// How many links may lead to a file, as on Linux.
const MAX_LINKS: usize = 40;

/// A file to be written. Make it before long work, so that a wrong path costs no time.
#[derive(Debug)]
pub struct OutputFile {
    name: String,
    /// With links followed, so that they survive the replacement.
    path: PathBuf,
}

impl OutputFile {
    /// Checks that `path` is a file that can be written, and none of `inputs`.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let name = path.display().to_string();
        let file = Self { path: follow_links(path).context(name.clone())?, name };
        if file.path.exists() {
            ensure!(file.path.is_file(), "{file} is not an ordinary file");
            let output = Handle::from_path(&file.path).ok();
            ensure!(
                output.is_none() || inputs.iter().all(|input| identity(input) != output),
                "{file} is also an input; choose another name for the output"
            );
        }
        Draft::new(&file.path).with_context(|| format!("cannot write {file}"))?;
        Ok(file)
    }

    /// Refuses to replace a file that is not `kind`, such as "a model", as told by its start.
    ///
    /// This is for extensions that files of traces have too.
    pub fn replaces_only(&self, kind: &str, is_of_kind: impl Fn(&str) -> bool) -> Result<()> {
        let mut start = Vec::new();
        if let Ok(file) = File::open(&self.path) {
            file.take(1 << 16).read_to_end(&mut start)?;
        }
        let start = String::from_utf8_lossy(&start);
        ensure!(
            start.trim().is_empty() || is_of_kind(start.trim_start_matches('\u{feff}')),
            "{self} exists and is not {kind}, so it was left alone; \
             choose another name for the output, or remove the file"
        );
        Ok(())
    }

    /// Whether both would write the same file.
    pub fn is(&self, other: &Self) -> bool {
        self.path == other.path
    }

    /// Waits until no other run has this file locked, and keeps others waiting. If that takes time,
    /// `tell` gets a sentence that says so.
    pub fn lock(&self, tell: impl FnOnce(String)) -> Result<Lock> {
        let waiting = || tell(format!("waiting for another run before using {}", self.name));
        Lock::take(&self.path, waiting).with_context(|| format!("cannot lock {self}"))
    }

    /// Replaces the file with `contents`, in one step.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(|file| Ok(file.write_all(contents.as_ref())?))
    }

    /// Replaces the file with what `fill` writes, in one step, if `fill` succeeds.
    pub fn write_with(&self, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        let replace = || -> Result<()> {
            let mut draft = Draft::new(&self.path)?;
            fill(draft.file())?;
            Ok(draft.publish()?)
        };
        replace().with_context(|| format!("cannot write {self}"))
    }
}

impl fmt::Display for OutputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Where `path` leads, also if the last link points to a file that is yet to be made.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        ensure!(folder.is_dir(), "its folder does not exist");
        let folder = fs::canonicalize(folder)?;
        match fs::read_link(folder.join(name)) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    bail!("its links go round in a circle")
}

/// The file behind an input. Pipes are left alone, since to open one is to disturb it.
fn identity(input: &Path) -> Option<Handle> {
    if is_standard(input) {
        Handle::stdin().ok()
    } else {
        input.is_file().then(|| Handle::from_path(input).ok())?
    }
}
