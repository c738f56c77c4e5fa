//! `posigram grammar`, and grammars as models.

mod diff;
mod ebnf;
mod file;
mod learn;
mod model;
mod oracle;
mod output;
mod program;
mod teacher;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use posigram_files::files;
use serde_json::Value;

pub use self::diff::diff;
pub use self::learn::{Args, run};
use crate::language::set::Language;

/// The grammar in a JSON document that has the key `rules`.
pub fn load(document: &Value) -> Result<Box<dyn Language>> {
    Ok(Box::new(file::read(document)?))
}

/// Writes the grammar that was read from `path` to `outputs`, and prints it in the format `print`.
pub fn convert(
    document: &Value,
    path: &Path,
    outputs: &[PathBuf],
    print: Option<&str>,
) -> Result<()> {
    let outputs = output::Outputs::prepare(outputs, print, &[path.to_owned()])?;
    outputs.write(&file::read(document).with_context(|| files::input_name(path))?)
}
