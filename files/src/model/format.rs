//! The formats in which a model is written.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use foldhash::HashMap;
use posigram::Error;
use posigram::model::{MAX_ARROWS, MAX_MERMAID_BYTES, Mode, Transition};

use super::losses::Kept;
use super::owned::Model;
use super::{bus_picture, graphviz, listing, regex};
use crate::files::{self, OutputFile};
use crate::memory;
use crate::symbols::excerpt;
use crate::text::count;

/// The formats, each called by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A table for people.
    Txt,
    /// JSON, with counts.
    Json,
    /// The binary model, which a device can run from flash.
    Dfa,
    /// DOT for Graphviz, AALpy and LearnLib.
    Dot,
    /// A picture, drawn by Graphviz.
    Svg,
    /// The same as PNG.
    Png,
    /// The same as PDF.
    Pdf,
    /// A Mermaid flowchart.
    Mmd,
    /// A monitor as a stand-alone C99 header.
    H,
    /// OpenFst's text format.
    Att,
    /// The symbol table that OpenFst needs beside it.
    Syms,
    /// A regular expression for `grep -E`.
    Regex,
}

/// Each format with its extension, and any other name that it has.
const NAMES: [(Format, &[&str]); 12] = [
    (Format::Txt, &["txt", "table"]),
    (Format::Json, &["json"]),
    (Format::Dfa, &["dfa"]),
    (Format::Dot, &["dot", "gv"]),
    (Format::Svg, &["svg"]),
    (Format::Png, &["png"]),
    (Format::Pdf, &["pdf"]),
    (Format::Mmd, &["mmd", "mermaid"]),
    (Format::H, &["h"]),
    (Format::Att, &["att"]),
    (Format::Syms, &["syms"]),
    (Format::Regex, &["regex", "re"]),
];

/// What some formats take beside the model.
#[derive(Clone, Copy, Debug)]
pub struct Style<'a> {
    /// What the identifiers of a C header begin with.
    pub stem: &'a str,
    /// The edges that were taken less often are left out of pictures.
    pub min_count: u32,
}

impl Format {
    /// The format called `name`.
    pub fn named(name: &str) -> Result<Self> {
        let found = NAMES.iter().find(|(_, names)| names.contains(&&*name.to_ascii_lowercase()));
        let known = NAMES.map(|(_, names)| names[0]).join(" ");
        Ok(found.with_context(|| format!("the format is one of {known}"))?.0)
    }

    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        Self::named(&files::extension(path)).ok().with_context(|| {
            let known = NAMES.map(|(_, names)| names[0]).join(" .");
            let name = files::input_name(path);
            format!("{name}: the extension picks the format, and is one of .{known}")
        })
    }

    /// Its extension.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }

    /// Whether Graphviz draws it, which can take some seconds.
    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Svg | Self::Png | Self::Pdf)
    }

    /// Fails if it takes a program that is not installed.
    pub fn require_tools(self) -> Result<()> {
        if self.is_drawn() { graphviz::require(self.name()) } else { Ok(()) }
    }

    /// Refuses a file that is there, and holds something else with the same extension, such as traces.
    pub fn may_replace(self, file: &OutputFile) -> Result<()> {
        match self {
            Self::Txt => file.replaces_only("a model's table", listing::is_start),
            Self::Json => file.replaces_only("a model", files::is_one_json_object),
            _ => Ok(()),
        }
    }

    /// What the user should know of `model` in this format.
    pub fn notes(self, model: &Model) -> Vec<String> {
        let lost = |kept: Kept| kept.warning(&format!("a .{} file", self.name()), model.view());
        let notes = match self {
            Self::Dot => {
                vec![lost(Kept::Structure), same_numbers(model), misread_by_learnlib(model)]
            }
            Self::Att | Self::Regex => vec![lost(Kept::Automaton)],
            _ => Vec::new(),
        };
        notes.into_iter().flatten().collect()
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
        let is_picture = self.is_drawn() || self == Self::Mmd;
        if is_picture && view.has_senders() {
            let model = Model::copy(view)?;
            match self {
                _ if !model.is_bus() || model.protection().is_none() => {}
                Self::Mmd => return Ok(bus_picture::mermaid(&model, min_count)?.into()),
                _ => {
                    return graphviz::draw(
                        bus_picture::dot(&model, min_count)?.as_bytes(),
                        self.name(),
                    );
                }
            }
        }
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
        if self.is_drawn() { graphviz::draw(&bytes, self.name()) } else { Ok(bytes) }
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
        counts.get(too_low).copied().filter(|&least| {
            let is_first = |edge: &Transition| edge.source == 0 || view.mode() == Mode::Stream;
            view.transitions().filter(is_first).any(|edge| edge.count >= least)
        })
    }
}

/// LearnLib's parser reads Latin-1 only, and cuts a Mealy machine's label at every `/`. It undoes no
/// escape, so none would help.
fn misread_by_learnlib(model: &Model) -> Option<String> {
    let separator = model.view().separator();
    let misread = model.symbols.names().find(|name| {
        let response = separator.and_then(|s| name.split_once(s)).map(|(_, response)| response);
        name.chars().any(|letter| letter > '\u{ff}' || letter.is_control())
            || response.is_some_and(|text| text.is_empty() || text.contains('/'))
    });
    Some(format!("note: LearnLib cannot read the symbol `{}` in a .dot file", excerpt(misread?)))
}

/// AALpy turns a label of digits into a number.
fn same_numbers(model: &Model) -> Option<String> {
    let separator = model.view().separator();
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
            return Some(format!(
                "warning: AALpy reads `{first}` and `{name}` in a .dot file as the same number"
            ));
        }
    }
    None
}
