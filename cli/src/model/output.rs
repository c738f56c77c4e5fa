//! Where a model goes, and in which format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::picture::Picture;
use super::{Model, dot, header, json, listing, mermaid};
use crate::console;
use crate::files::{self, OutputFile};

/// The formats, each called by its extension.
#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    /// A table for people
    #[value(alias = "table")]
    Txt,
    /// JSON, with counts
    Json,
    /// The binary table that a device loads
    Dfa,
    /// DOT for Graphviz, AALpy and LearnLib
    #[value(alias = "gv")]
    Dot,
    /// A picture, drawn by Graphviz
    Svg,
    /// The same as PNG
    Png,
    /// The same as PDF
    Pdf,
    /// A Mermaid flowchart
    #[value(alias = "mermaid")]
    Mmd,
    /// A monitor as a stand-alone C99 header
    H,
}

/// The flags that say where a model goes.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct OutputArgs {
    /// Write the model to OUT: .json, .dfa, .dot, .svg, .png, .pdf, .mmd, .h or .txt; may be
    /// repeated [default: print a table]
    #[arg(short, long = "output", value_name = "OUT")]
    outputs: Vec<PathBuf>,

    /// Print the model in this format; `-o -` is short for `--print json`
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    print: Option<Format>,

    /// Leave the edges that were taken fewer than N times out of pictures
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    min_count: u64,
}

impl OutputArgs {
    /// Checks the outputs, before any long work. None may be one of `inputs`.
    pub fn prepare(&self, inputs: &[PathBuf]) -> Result<Outputs> {
        let mut outputs =
            Outputs { files: Vec::new(), printed: self.print, min_count: self.min_count };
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
            outputs.files.push((file, format_of(path)?, stem));
        }
        Ok(outputs)
    }
}

/// The places that a model is about to go to.
#[derive(Debug)]
pub struct Outputs {
    /// Each with the stem of its name.
    files: Vec<(OutputFile, Format, String)>,
    printed: Option<Format>,
    min_count: u64,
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

    fn render(&self, model: &Model, format: Format, stem: &str) -> Result<Vec<u8>> {
        let picture = || Picture::new(model, self.min_count);
        Ok(match format {
            Format::Txt => listing::write(model).into(),
            Format::Json => json::write(model).into(),
            Format::Dot => dot::write(model).into(),
            Format::Svg => dot::draw(model, &picture()?, "svg")?,
            Format::Png => dot::draw(model, &picture()?, "png")?,
            Format::Pdf => dot::draw(model, &picture()?, "pdf")?,
            Format::Mmd => mermaid::write(model, &picture()?).into(),
            Format::H => header::write(model, stem).into(),
            Format::Dfa => model.with_dfa(|dfa| model.symbols.to_file(dfa))?,
        })
    }
}

fn format_of(path: &Path) -> Result<Format> {
    Format::from_str(&files::extension(path), true).ok().with_context(|| {
        let formats = Format::value_variants().iter().filter_map(Format::to_possible_value);
        let known: Vec<_> = formats.map(|format| format!(".{}", format.get_name())).collect();
        format!(
            "{}: the extension picks the format, and is one of {}",
            path.display(),
            known.join(" ")
        )
    })
}
