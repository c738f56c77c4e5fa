//! Where a model goes, and in which format.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use foldhash::HashMap;
use posigram::Error;
use posigram::model::{MAX_ARROWS, MAX_MERMAID_BYTES};

use super::{Model, graphviz, listing, regex};
use crate::console::{self, count};
use crate::files::{self, OutputFile};
use crate::memory;
use crate::symbols::excerpt;

/// The formats, each called by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A table for people
    #[value(alias = "table")]
    Txt,
    /// JSON, with counts
    Json,
    /// The binary model, which a device can run from flash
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
    /// OpenFst's text format
    Att,
    /// The symbol table that OpenFst needs beside it
    Syms,
    /// A regular expression for `grep -E`
    #[value(alias = "re")]
    Regex,
}

/// What some formats take beside the model.
#[derive(Clone, Copy, Debug)]
pub struct Style<'a> {
    /// What the identifiers of a C header begin with.
    pub stem: &'a str,
    /// The edges that were taken less often are left out of pictures.
    pub min_count: u32,
}

impl Format {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        Self::from_str(&files::extension(path), true).ok().with_context(|| {
            let known: Vec<_> =
                Self::value_variants().iter().map(|format| format!(".{}", format.name())).collect();
            format!(
                "{}: the extension picks the format, and is one of {}",
                files::input_name(path),
                known.join(" ")
            )
        })
    }

    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    fn is_drawn(self) -> bool {
        matches!(self, Self::Svg | Self::Png | Self::Pdf)
    }

    /// The file of a model of the library.
    pub fn render(
        self,
        view: posigram::Model,
        Style { stem, min_count }: Style,
    ) -> Result<Vec<u8>> {
        let (mut bytes, mut block) = (Vec::new(), memory::block(view.memory_to_write())?);
        let write = |part: &[u8]| {
            bytes.extend_from_slice(part);
            Ok(())
        };
        let written = match self {
            Self::Txt => return Ok(listing::write(&Model::copy(view)?).into()),
            Self::Regex => return Ok(regex::write(&Model::copy(view)?)?.into()),
            Self::Dfa => view.save(write),
            Self::Json => view.write_json(write),
            Self::Dot => view.write_dot(write),
            Self::Att => view.write_att(write),
            Self::Syms => view.write_att_symbols(write),
            Self::H => view.write_header(stem, &mut block, write),
            Self::Mmd => view.write_mermaid(min_count, &mut block, write),
            Self::Svg | Self::Png | Self::Pdf => view.write_picture(min_count, &mut block, write),
        };
        written.map_err(|error| self.explain(error, view))?;
        if self.is_drawn() { graphviz::draw(&bytes, &self.name()) } else { Ok(bytes) }
    }

    fn explain(self, error: Error, view: posigram::Model) -> anyhow::Error {
        let most = format!("{MAX_ARROWS} arrows, with the start's");
        let limit = match self {
            _ if error != Error::PictureTooLarge => return error.into(),
            Self::Mmd => {
                format!("Mermaid draws at most {most}, and {}", count(MAX_MERMAID_BYTES, "byte"))
            }
            _ => format!("a picture has at most {most}"),
        };
        let advice = match self.least_min_count(view) {
            Some(least) => format!("leave rare edges out with --min-count {least}, or write"),
            None => "write".into(),
        };
        anyhow!(error).context(format!("{limit}; {advice} a .dot file"))
    }

    /// The lowest `--min-count` at which a picture fits, and still shows an edge.
    fn least_min_count(self, view: posigram::Model) -> Option<u32> {
        let mut block = memory::block(view.memory_to_write()).ok()?;
        let mut counts: Vec<_> =
            view.transitions().map(|edge| edge.count.saturating_add(1)).collect();
        counts.sort_unstable();
        let too_low = counts.partition_point(|&min_count| match self {
            Self::Mmd => view.write_mermaid(min_count, &mut block, |_| Ok(())).is_err(),
            _ => view.write_picture(min_count, &mut block, |_| Ok(())).is_err(),
        });
        counts.get(too_low).copied().filter(|&least| view.row(0).any(|edge| edge.count >= least))
    }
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
        let printed = self.print.as_deref().map(|name| {
            let known = Vec::from_iter(Format::value_variants().iter().map(|it| it.name()));
            let format = Format::from_str(name, true).ok();
            format.with_context(|| format!("--print: the format is one of {}", known.join(" ")))
        });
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
            match format {
                Format::Txt => file.replaces_only("a model's table", listing::is_start)?,
                Format::Json => file.replaces_only("a model", files::is_one_json_object)?,
                _ => {}
            }
            outputs.files.push((file, format, stem));
        }
        for format in outputs.formats().filter(|format| format.is_drawn()) {
            graphviz::require(&format.name())?;
        }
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
        if self.formats().any(|format| format == Format::Dot) {
            warn_of_numbers(model);
            warn_for_learnlib(model);
        }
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
        model.with_view(|view| format.render(view, Style { stem, min_count: self.min_count }))
    }
}

/// LearnLib's parser reads Latin-1 only, and cuts a Mealy machine's label at every `/`. It undoes no
/// escape, so none would help.
fn warn_for_learnlib(model: &Model) {
    let separator = model.separator.as_deref();
    let misread = model.symbols.names().find(|name| {
        let response = separator.and_then(|s| name.split_once(s)).map(|(_, response)| response);
        name.chars().any(|letter| letter > '\u{ff}' || letter.is_control())
            || response.is_some_and(|text| text.is_empty() || text.contains('/'))
    });
    if let Some(name) = misread.map(excerpt) {
        console::note(format_args!(
            "note: LearnLib cannot read the symbol `{name}` in a .dot file"
        ));
    }
}

/// AALpy turns a label of digits into a number.
fn warn_of_numbers(model: &Model) {
    let separator = model.separator.as_deref();
    let names = model
        .symbols
        .names()
        .map(|name| separator.and_then(|s| name.split_once(s)).map_or(name, |pair| pair.0));
    let mut numbers = HashMap::default();
    for name in
        names.filter(|name| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit()))
    {
        let first = *numbers.entry(name.trim_start_matches('0')).or_insert(name);
        if first != name {
            return console::note(format_args!(
                "warning: AALpy reads `{first}` and `{name}` in a .dot file as the same number"
            ));
        }
    }
}
