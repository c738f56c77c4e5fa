//! Files that are written whole or not at all, and never over an input.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use same_file::Handle;

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call the input at `path`.
pub fn input_name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

/// The extension of `path` in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if is_standard(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// The whole of a file, or of standard input for `-`.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Refuses to read standard input more than once, as the second reader would find it empty.
pub fn read_standard_once<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let readers = inputs.into_iter().filter(|path| is_standard(path)).count();
    ensure!(readers <= 1, "standard input, `-`, can be read only once");
    Ok(())
}

/// A file to be written. Make it before long work, so that a wrong path costs no time.
#[derive(Debug)]
pub struct OutputFile {
    name: String,
    /// With links followed, so that they survive the replacement.
    path: PathBuf,
}

impl OutputFile {
    /// Checks that `path` is a file in a folder that exists, and none of `inputs`.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let name = path.display().to_string();
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        ensure!(path.parent().is_some_and(Path::is_dir), "{name}: its folder does not exist");
        if path.exists() {
            ensure!(path.is_file(), "{name} is not an ordinary file");
            let output = Handle::from_path(&path).ok();
            ensure!(
                output.is_none() || inputs.iter().all(|input| identity(input) != output),
                "{name} is also an input; choose another name for the output"
            );
        }
        Ok(Self { name, path })
    }

    /// Whether both would write the same file.
    pub fn is(&self, other: &Self) -> bool {
        self.path == other.path
    }

    /// Replaces the file with `contents`, in one step.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(|file| Ok(file.write_all(contents.as_ref())?))
    }

    /// Replaces the file with what `fill` writes, in one step, if `fill` succeeds.
    pub fn write_with(&self, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        self.replace(fill).with_context(|| format!("cannot write {self}"))
    }

    fn replace(&self, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        // An ordinary new file, where the default would be one that only its owner may read.
        let mut draft = tempfile::Builder::new()
            .prefix(".posigram")
            .make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = self.path.metadata() {
            ensure!(!old.permissions().readonly(), "it is read-only");
            draft.as_file().set_permissions(old.permissions())?;
        }
        fill(draft.as_file_mut())?;
        draft.persist(&self.path).map_err(|failure| failure.error)?;
        Ok(())
    }
}

impl fmt::Display for OutputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// The file behind an input. Pipes are left alone, since to open one is to disturb it.
fn identity(input: &Path) -> Option<Handle> {
    if is_standard(input) {
        Handle::stdin().ok()
    } else {
        input.is_file().then(|| Handle::from_path(input).ok())?
    }
}
