//! The flags that say how to read traces. Most files need none.

use std::fmt;

use clap::ValueEnum;
use encoding_rs::Encoding;

/// A way to write traces down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// One trace a line, blanks between symbols
    Lines,
    /// One trace a line, each character a symbol
    Chars,
    /// One trace a line, commas, semicolons or tabs between symbols
    Rows,
    /// The whole file is one trace, blanks or line ends between symbols
    Recording,
    /// A header, then `LABEL LENGTH SYMBOL...` a line
    Abbadingo,
    /// A header, then `LENGTH SYMBOL...` a line
    Pautomac,
    /// `+`, `-` or `?` and then the symbols, on each line
    Stamina,
    /// A table with a header and one event a row, also with tabs or semicolons
    #[value(alias = "tsv", alias = "table")]
    Csv,
}

impl Format {
    /// Whether a separator divides its lines into cells.
    pub(super) fn has_cells(self) -> bool {
        matches!(self, Self::Csv | Self::Rows)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// How to read traces.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(skip)]
pub struct Options {
    /// The format of the traces [default: told from each file's name and start]
    #[arg(long, ignore_case = true, help_heading = READING)]
    pub format: Option<Format>,

    /// Cut the traces wherever SYMBOL occurs, and leave it out
    #[arg(long, value_name = "SYMBOL", allow_hyphen_values = true, help_heading = READING)]
    pub split_on: Option<String>,

    /// The encoding of files without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_parser = parse_encoding, help_heading = READING)]
    pub encoding: Option<&'static Encoding>,

    /// The column that tells traces apart; repeat it to join several
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    pub case: Vec<String>,

    /// The column of symbols; repeat it to join several into one symbol, with `/`
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    pub event: Vec<String>,

    /// The column that says whether a case is good or bad
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    pub label: Option<String>,

    /// The column that orders the events of a case; repeat it to join a date and a time
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    pub time: Vec<String>,

    /// How times are written, in the manner of strptime, such as '%d/%m/%Y %H:%M'
    #[arg(long, value_name = "PATTERN", help_heading = TABLES)]
    pub time_format: Option<String>,

    /// The whole table is one trace
    #[arg(long, conflicts_with = "case", help_heading = TABLES)]
    pub no_case: bool,

    /// Every case is good, whatever a label column says
    #[arg(long, conflicts_with = "label", help_heading = TABLES)]
    pub no_label: bool,

    /// Keep events in the order of the rows, whatever a time column says
    #[arg(long, conflicts_with_all = ["time", "time_format"], help_heading = TABLES)]
    pub no_time: bool,
}

const READING: &str = "Reading traces";
const TABLES: &str = "Reading tables";

impl Options {
    /// Whether a flag is set that makes sense only for a table.
    pub(super) fn describe_a_table(&self) -> bool {
        let named = [&self.case, &self.event, &self.time].iter().any(|names| !names.is_empty());
        named || self.label.is_some() || self.no_case
    }
}

fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("try utf-8, utf-16le, windows-1252 or shift_jis")
}
