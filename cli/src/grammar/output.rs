//! Where a grammar goes, and in which formats.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use posigram_files::files::{self, OutputFile};

use super::ebnf::{self, Dialect};
use super::file;
use super::model::Model;
use crate::console;

/// The name of an ANTLR grammar that has no file.
const NAMELESS: &str = "Learned";

const ANTLR_KEYWORDS: &str = "catch finally fragment grammar import lexer locals mode parser \
    private protected public returns throws tree";

enum Format {
    Bnf,
    Json,
    Extended(Dialect),
}

impl Format {
    /// The format that has the extension `name`, for a file whose name starts with `stem`.
    fn named(name: &str, stem: &str) -> Result<Self> {
        Ok(match name {
            "bnf" => Self::Bnf,
            "json" => Self::Json,
            "ebnf" | "txt" => Self::Extended(Dialect::Plain),
            "lark" => Self::Extended(Dialect::Lark),
            "g4" => {
                ensure!(
                    stem.starts_with(|first: char| first.is_ascii_alphabetic())
                        && stem.chars().all(|it| it.is_ascii_alphanumeric() || it == '_'),
                    "ANTLR names a grammar after its file, so use a letter and then only letters, \
                     digits and `_`"
                );
                ensure!(
                    !ANTLR_KEYWORDS.split(' ').any(|word| word == stem),
                    "ANTLR names a grammar after its file, and `{stem}` is one of its keywords; \
                     call the file {}{}.g4",
                    stem[..1].to_uppercase(),
                    &stem[1..]
                );
                Self::Extended(Dialect::Antlr { name: stem.to_owned() })
            }
            _ => bail!("a grammar is written as .ebnf, .json, .lark, .g4 or .bnf"),
        })
    }

    fn of_file(path: &Path) -> Result<Self> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::named(&files::extension(path), &stem).with_context(|| files::input_name(path))
    }

    fn text(&self, model: &Model) -> Result<String> {
        Ok(match self {
            Self::Bnf => file::bnf(model.grammar()?, &model.symbols),
            Self::Json => file::json(model.grammar()?, &model.symbols, &model.separator),
            Self::Extended(dialect) => ebnf::write(model, dialect.clone())?,
        })
    }
}

pub struct Outputs {
    files: Vec<(OutputFile, Format)>,
    printed: Option<Format>,
}

impl Outputs {
    /// Checks the outputs, before any long work. None may be one of `inputs`.
    pub fn prepare(paths: &[PathBuf], print: Option<&str>, inputs: &[PathBuf]) -> Result<Self> {
        let (standard, named): (Vec<_>, _) = paths.iter().partition(|it| files::is_standard(it));
        let mut files = Vec::new();
        for path in named {
            let (format, file) = (Format::of_file(path)?, OutputFile::new(path, inputs)?);
            // Files of traces have these extensions too.
            match &*files::extension(path) {
                "json" => file.replaces_only("a model", files::is_one_json_object)?,
                "txt" => file.replaces_only("a grammar", |start| start.contains(" ::= "))?,
                _ => {}
            }
            files.push((file, format));
        }
        let usual =
            if standard.is_empty() { paths.is_empty().then_some("ebnf") } else { Some("json") };
        let printed = print.or(usual).map(|name| Format::named(name, NAMELESS).context("--print"));
        Ok(Self { files, printed: printed.transpose()? })
    }

    pub fn write(&self, model: &Model) -> Result<()> {
        self.files.iter().try_for_each(|(file, format)| file.write(format.text(model)?))?;
        self.printed.iter().try_for_each(|format| Ok(console::print(format.text(model)?)?))
    }
}
