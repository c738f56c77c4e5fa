//! Where a command's models come from, and where they go.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use posigram_files::files::{self, OutputFile};
use posigram_files::model::{Document, Format, Model, Style};

use crate::console;

/// Reads the automaton or the grammar at `path`, and tells what the user should know of that.
pub fn open(path: &Path) -> Result<Document> {
    let document = Document::load(path)?;
    if let Document::Automaton(model) = &document {
        model.notes.iter().for_each(console::note);
    }
    Ok(document)
}

/// The same, where only an automaton will do.
pub fn load(path: &Path) -> Result<Model> {
    open(path)?.automaton().with_context(|| files::input_name(path))
}

/// The flags that say where a model goes.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct OutputArgs {
    /// Write the model to OUT: .json, .dfa, .dot, .svg, .png, .pdf, .mmd, .h, .att, .syms,
    /// .regex or .txt; may be repeated [default: print a table]
    #[arg(short, long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,

    /// Print the model in this format; `-o -` is short for `--print json`
    #[arg(long, value_name = "FORMAT")]
    pub print: Option<String>,

    /// Leave the edges that were taken fewer than N times out of pictures
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    min_count: u32,
}

impl OutputArgs {
    /// Checks the outputs, before any long work. None may be one of `inputs`.
    pub fn prepare(&self, inputs: &[PathBuf]) -> Result<Outputs> {
        let printed = self.print.as_deref().map(|name| Format::named(name).context("--print"));
        let (printed, min_count) = (printed.transpose()?, self.min_count);
        let mut outputs = Outputs { files: Vec::new(), printed, min_count };
        if self.outputs.is_empty() {
            outputs.printed.get_or_insert(Format::Txt);
        }
        for path in &self.outputs {
            if files::is_standard(path) {
                outputs.printed.get_or_insert(Format::Json);
                continue;
            }
            let file = OutputFile::new(path, inputs)?;
            let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let format = Format::of(path)?;
            format.may_replace(&file)?;
            outputs.files.push((file, format, stem));
        }
        outputs.formats().try_for_each(Format::require_tools)?;
        Ok(outputs)
    }

    /// The paths of `-o`, as they were given.
    pub fn paths(&self) -> &[PathBuf] {
        &self.outputs
    }
}

/// The places that a model is about to go to.
#[derive(Debug)]
pub struct Outputs {
    /// Each with the stem of its name.
    files: Vec<(OutputFile, Format, String)>,
    printed: Option<Format>,
    min_count: u32,
}

impl Outputs {
    /// Refuses a further file that is one of these.
    pub fn keep_apart_from(&self, other: &OutputFile) -> Result<()> {
        ensure!(!self.files.iter().any(|(file, ..)| file.is(other)), "{other} is also an output");
        Ok(())
    }

    /// Writes `model` everywhere.
    pub fn write(&self, model: &Model) -> Result<()> {
        self.write_files(model)?;
        self.print(model)
    }

    /// Writes the files. A picture that fails does not cost the others.
    pub fn write_files(&self, model: &Model) -> Result<()> {
        let mut notes = Vec::from_iter(self.formats().flat_map(|format| format.notes(model)));
        notes.dedup();
        notes.iter().for_each(console::note);
        let written = self.files.iter().map(|(file, format, stem)| {
            file.write(
                self.render(model, *format, stem)
                    .with_context(|| format!("cannot write {file}"))?,
            )
        });
        written.collect::<Vec<_>>().into_iter().collect()
    }

    /// Writes what goes to standard output, if anything does.
    pub fn print(&self, model: &Model) -> Result<()> {
        if let Some(format) = self.printed {
            console::print(self.render(model, format, "model")?)?;
        }
        Ok(())
    }

    fn formats(&self) -> impl Iterator<Item = Format> {
        self.files.iter().map(|(_, format, _)| *format).chain(self.printed)
    }

    fn render(&self, model: &Model, format: Format, stem: &str) -> Result<Vec<u8>> {
        let _progress = format.is_drawn().then(|| console::spinner("Graphviz is drawing"));
        format.render(model.view(), Style { stem, min_count: self.min_count })
    }
}
