//! Opening inputs, among them standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use posigram::text::visible;

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call the input at `path`.
pub fn input_name(path: &Path) -> String {
    if is_standard(path) {
        "standard input".into()
    } else {
        visible(&path.to_string_lossy()).to_string()
    }
}

/// The extension of `path` in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    Ok(if is_standard(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// The whole of a file, or of standard input for `-`.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether `text` is the start of a single JSON object, and so not of a log in JSON.
pub fn is_one_json_object(text: &str) -> bool {
    let values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    text.trim_start().starts_with('{') && values.take(2).count() < 2
}

/// Refuses to read standard input more than once, as the second reader would find it empty.
pub fn read_standard_once<'a>(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let readers = inputs.into_iter().filter(|path| is_standard(path)).count();
    ensure!(readers <= 1, "standard input, `-`, can be read only once");
    Ok(())
}

/// Whether more may still be on its way, so that what has been read should be dealt with at once.
pub fn is_pipe(path: &Path) -> bool {
    !if is_standard(path) { Path::new("/dev/stdin") } else { path }.is_file()
}
