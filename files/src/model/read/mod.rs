//! Reading models: ours, and those of other tools.

mod att;
mod dot;
mod dot_syntax;
mod draft;
mod flexfringe;
mod json;
mod limits;
mod value;

use std::path::Path;

use anyhow::{Context, Result, bail};
use posigram::Error;
use serde_json::Value;

use super::owned::Model;
use crate::symbols::Symbols;
use crate::{files, text};

/// What a model file can hold.
pub enum Document {
    /// An automaton.
    Automaton(Model),
    /// The JSON of a grammar.
    Grammar(Value),
}

impl Model {
    /// Reads the automaton at `path`, and minimises it.
    pub fn load(path: &Path) -> Result<Self> {
        Document::load(path)?.automaton().with_context(|| files::input_name(path))
    }

    /// Like [`Self::load`], from the bytes of a file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Document::parse(bytes, Path::new(""))?.automaton()
    }
}

impl Document {
    /// Reads the file at `path`.
    pub fn load(path: &Path) -> Result<Self> {
        let parse = || Self::parse(&files::read(path)?, path);
        parse().with_context(|| files::input_name(path))
    }

    /// Tells the format by the content, so that it may come through a pipe. `path` only helps to
    /// tell OpenFst's format from traces of numbers.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        Self::parse_with(bytes, path, Symbols::default())
    }

    /// The same, where the names of our own JSON go into this empty table.
    pub fn parse_with(bytes: &[u8], path: &Path, symbols: Symbols) -> Result<Self> {
        match posigram::Model::load(bytes) {
            Ok(view) => return Ok(Self::Automaton(Model::copy(view)?.pruned(0)?)),
            Err(_) if bytes.trim_ascii().is_empty() => bail!("the file is empty"),
            // A text that is shorter than the binary header counts as cut off, but has no NUL.
            Err(error) if error == Error::BadMagic || !bytes.contains(&0) => {}
            Err(error) => return Err(error.into()),
        }
        let not_a_model = "this is not a model in JSON, DOT, .att or .dfa format";
        let text = text::decode_all(bytes).context(not_a_model)?;
        let model = if text.trim_start().starts_with('{') {
            let document: Value = serde_json::from_str(&text).context("malformed JSON")?;
            if document.get("rules").is_some() {
                return Ok(Self::Grammar(document));
            } else if document.get("nodes").is_some() && document.get("start").is_none() {
                flexfringe::read(&document)?
            } else {
                json::read(&document, symbols)?
            }
        } else if files::extension(path) == "att" || att::is_likely(&text) {
            att::read(&text)?
        } else if text.to_ascii_lowercase().contains("digraph") {
            dot::read(&text)?
        } else {
            bail!("{not_a_model}; the model comes first, then the traces")
        };
        let mut minimal = model.pruned(0)?;
        minimal.notes = model.notes;
        Ok(Self::Automaton(minimal))
    }

    /// Refuses a grammar.
    pub fn automaton(self) -> Result<Model> {
        match self {
            Self::Automaton(model) => Ok(model),
            Self::Grammar(_) => bail!("this is a grammar, and only an automaton will do here"),
        }
    }
}
