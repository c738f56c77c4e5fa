//! The flags that say how to read traces. Most files need none.

use std::fmt;

use clap::ValueEnum;
use encoding_rs::Encoding;
use regex::Regex;

use super::pipeline::{Filter, Gap, TimeUnit, plain_name};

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
    /// One symbol a line, and a blank line between traces
    Blocks,
    /// A header, then `LABEL LENGTH SYMBOL...` a line
    Abbadingo,
    /// A header, then `LENGTH SYMBOL...` a line
    Pautomac,
    /// `+`, `-` or `?` and then the symbols, on each line
    Stamina,
    /// One event a line, and the line `trace` before each trace
    Mint,
    /// A table with one event a row, also with tabs or semicolons, or from Saleae Logic
    #[value(alias = "tsv", alias = "table", alias = "saleae")]
    Csv,
    /// JSON Lines: an object for each event, or an array for each trace
    #[value(alias = "ndjson")]
    Jsonl,
    /// An XES event log
    Xes,
    /// CAN frames as candump prints or logs them
    Candump,
    /// CAN frames from PCAN
    Trc,
    /// CAN frames from Vector's tools
    Asc,
    /// CAN frames from SavvyCAN
    Savvycan,
    /// The annotations that sigrok-cli prints
    Sigrok,
    /// Any capture that tshark reads
    #[value(alias = "pcapng")]
    Pcap,
    /// Any text log, whose lines --pattern takes apart
    Log,
}

impl Format {
    /// Whether it is made of CAN frames or of packets.
    pub(super) fn has_frames(self) -> bool {
        use Format::*;
        matches!(self, Candump | Trc | Asc | Savvycan | Pcap)
    }

    /// Whether it is made of events with fields, and not of bare symbols.
    pub(super) fn has_fields(self) -> bool {
        use Format::*;
        matches!(self, Csv | Jsonl | Xes | Candump | Trc | Asc | Savvycan | Sigrok | Pcap | Log)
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

    /// Read any text log: each line that matches is an event, and the named groups are its fields,
    /// as in '(?<case>\d+) (?<event>\w+)'
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = READING)]
    pub pattern: Option<Regex>,

    /// The encoding of files without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_parser = parse_encoding, help_heading = READING)]
    pub encoding: Option<&'static Encoding>,

    /// The table has no header; its columns are called 1, 2, 3...
    #[arg(long, help_heading = READING)]
    pub no_header: bool,

    /// Have tshark decode a port as a protocol, as in tcp.port==2525,smtp
    #[arg(long, value_name = "RULE", help_heading = READING)]
    pub decode_as: Vec<String>,

    /// Keep only the events with FIELD=VALUE, FIELD!=VALUE, FIELD~REGEX or FIELD!~REGEX; may be
    /// repeated
    #[arg(long = "where", value_name = "TEST", help_heading = FIELDS)]
    pub filters: Vec<Filter>,

    /// The field that is the symbol; repeat it to join several, with `/`. FIELD&F0 masks a number,
    /// and FIELD[0:2] keeps two characters
    #[arg(long, value_name = "FIELD", help_heading = FIELDS)]
    pub event: Vec<String>,

    /// The field that tells traces apart; repeat it to join several
    #[arg(long, value_name = "FIELD", help_heading = FIELDS)]
    pub case: Vec<String>,

    /// The whole file is one case
    #[arg(long, conflicts_with = "case", help_heading = FIELDS)]
    pub no_case: bool,

    /// The field that holds a whole trace, in a table with one trace a row
    #[arg(long, value_name = "FIELD", conflicts_with = "event", help_heading = FIELDS)]
    pub trace: Option<String>,

    /// What stands between the symbols in the field of --trace [default: blanks]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = FIELDS)]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub between: Option<String>,

    /// The field that says how many times a trace occurred; 1 for the first word of each line
    #[arg(long, value_name = "FIELD", help_heading = FIELDS)]
    pub count: Option<String>,

    /// The field that says whether a case is good or bad
    #[arg(long, value_name = "FIELD", help_heading = FIELDS)]
    pub label: Option<String>,

    /// The label of good traces, which makes the others bad; may be repeated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = FIELDS)]
    pub good_label: Vec<String>,

    /// Every trace is good, whatever its label
    #[arg(long, conflicts_with_all = ["label", "good_label"], help_heading = FIELDS)]
    pub no_label: bool,

    /// The field that orders the events of a case; repeat it to join a date and a time
    #[arg(long, value_name = "FIELD", help_heading = FIELDS)]
    pub time: Vec<String>,

    /// How times are written, in the manner of strptime, such as '%d/%m/%Y %H:%M'
    #[arg(long, value_name = "PATTERN", help_heading = FIELDS)]
    pub time_format: Option<String>,

    /// What times that are plain numbers count, such as ms, or a sample rate such as 4MHz
    /// [default: s]
    #[arg(long, value_name = "UNIT", help_heading = FIELDS)]
    pub time_unit: Option<TimeUnit>,

    /// Keep events in the order of the file, whatever their times
    #[arg(long, conflicts_with_all = ["time", "time_format", "split_gap"], help_heading = FIELDS)]
    pub no_time: bool,

    /// Cut the traces wherever SYMBOL occurs, and leave it out
    #[arg(long, value_name = "SYMBOL", allow_hyphen_values = true, help_heading = CUTTING)]
    pub split_on: Vec<String>,

    /// Begin a new trace with each SYMBOL
    #[arg(long, value_name = "SYMBOL", allow_hyphen_values = true, help_heading = CUTTING)]
    pub split_before: Vec<String>,

    /// End a trace with each SYMBOL
    #[arg(long, value_name = "SYMBOL", allow_hyphen_values = true, help_heading = CUTTING)]
    pub split_after: Vec<String>,

    /// Cut the traces at each pause that is longer than this, such as 5ms
    #[arg(long, value_name = "TIME", help_heading = CUTTING)]
    pub split_gap: Option<Gap>,

    /// What the caller wants of each event besides its symbol.
    #[arg(skip)]
    pub extras: Extras,
}

/// What a [`Piece`](super::Piece) carries only on request, since it takes time to read.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Whether to give each event's time, where the file has times.
    pub times: bool,
    /// Whether those times are only to be shown, so that one that cannot be measured is left out.
    pub times_are_optional: bool,
    /// A field, written as for `--event`, whose value each event is to bring along.
    pub key: Option<String>,
    /// Whether events are handed on as they come, with cases interleaved and nothing sorted.
    pub(super) at_once: bool,
}

const READING: &str = "Reading files";
const FIELDS: &str = "Choosing fields";
const CUTTING: &str = "Cutting recordings into traces";

impl Options {
    /// The fields that flags give a part to, as written.
    pub(super) fn role_fields(&self) -> impl Iterator<Item = &str> {
        let lists = self.case.iter().chain(&self.event).chain(&self.time);
        lists.chain(&self.trace).chain(&self.label).chain(&self.extras.key).map(String::as_str)
    }

    /// The name of every field that a flag speaks of.
    pub(super) fn field_names(&self) -> impl Iterator<Item = &str> {
        let tested = self.filters.iter().filter(|filter| !filter.is_on_symbol()).map(Filter::field);
        self.role_fields().chain(self.count.as_deref()).chain(tested).map(plain_name)
    }

    /// Whether a flag is set that makes sense only where events have fields.
    pub(super) fn need_fields(&self) -> bool {
        self.role_fields().next().is_some() || self.no_case || self.no_header
    }

    /// Each symbol at which traces are cut, after the flag that names it.
    pub(super) fn markers(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let on = self.split_on.iter().map(|symbol| ("--split-on", symbol));
        let before = self.split_before.iter().map(|symbol| ("--split-before", symbol));
        on.chain(before).chain(self.split_after.iter().map(|symbol| ("--split-after", symbol)))
    }

    /// Whether a `--split` flag is given.
    pub(super) fn cut(&self) -> bool {
        self.markers().next().is_some() || self.split_gap.is_some()
    }

    /// Whether flags say what a trace is, so that a format's own boundaries do not apply.
    pub(super) fn delimit_traces(&self) -> bool {
        self.cut() || !self.case.is_empty() || self.no_case
    }
}

fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("try utf-8, utf-16le, windows-1252 or shift_jis")
}
