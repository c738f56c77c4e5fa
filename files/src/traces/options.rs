//! The flags that say how to read traces. Most files need none.

use serde::{Deserialize, Serialize};

use super::fields::plain_name;
use super::filter::{SYMBOL, tested_field};
use super::format::Format;

/// How to read traces. Each field is one of the command's flags, and takes the same text.
// The comments are also the command's help, where backquotes would show.
#[allow(rustdoc::broken_intra_doc_links, rustdoc::invalid_html_tags)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), group(skip))]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The format of the traces [default: told from each file's name and start]
    #[cfg_attr(feature = "clap", arg(long, ignore_case = true, help_heading = READING))]
    pub format: Option<Format>,

    /// Read any text log: each line that matches is an event, and the named groups are its fields,
    /// as in '(?<case>\d+) (?<event>\w+)'
    #[cfg_attr(feature = "clap", arg(long, value_name = "REGEX", allow_hyphen_values = true))]
    #[cfg_attr(feature = "clap", arg(help_heading = READING))]
    pub pattern: Option<String>,

    /// The encoding of files without a byte-order mark, such as windows-1252 [default: utf-8]
    #[cfg_attr(feature = "clap", arg(long, help_heading = READING))]
    pub encoding: Option<String>,

    /// The table has no header; its columns are called 1, 2, 3...
    #[cfg_attr(feature = "clap", arg(long, help_heading = READING))]
    pub no_header: bool,

    /// Have tshark decode a port as a protocol, as in tcp.port==2525,smtp
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULE", help_heading = READING))]
    pub decode_as: Vec<String>,

    /// Keep only the events with FIELD=VALUE, FIELD!=VALUE, FIELD~REGEX or FIELD!~REGEX; may be
    /// repeated
    #[cfg_attr(feature = "clap", arg(long = "where", value_name = "TEST", help_heading = FIELDS))]
    #[serde(rename = "where")]
    pub filters: Vec<String>,

    /// The field that is the symbol; repeat it to join several, with `/`. FIELD&F0 masks a number,
    /// and FIELD[0:2] keeps two characters
    #[cfg_attr(feature = "clap", arg(long, value_name = "FIELD", help_heading = FIELDS))]
    pub event: Vec<String>,

    /// The field that tells traces apart; repeat it to join several
    #[cfg_attr(feature = "clap", arg(long, value_name = "FIELD", help_heading = FIELDS))]
    pub case: Vec<String>,

    /// The whole file is one case
    #[cfg_attr(feature = "clap", arg(long, help_heading = FIELDS))]
    pub no_case: bool,

    /// The field with the identifier, in a table or a log of CAN frames
    #[cfg_attr(feature = "clap", arg(long, value_name = "FIELD", help_heading = FIELDS))]
    pub id: Option<String>,

    /// The field with the bytes of such a frame, or the first of several such as D1, D2...
    #[cfg_attr(feature = "clap", arg(long, value_name = "FIELD", help_heading = FIELDS))]
    pub data: Option<String>,

    /// The field that holds a whole trace, in a table with one trace a row
    #[cfg_attr(feature = "clap", arg(long, value_name = "FIELD", help_heading = FIELDS))]
    pub trace: Option<String>,

    /// What stands between the symbols in the field of --trace [default: blanks]
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT", allow_hyphen_values = true))]
    #[cfg_attr(feature = "clap", arg(help_heading = FIELDS))]
    pub between: Option<String>,

    /// The field that says how many times a trace occurred; 1 for the first word of each line
    #[cfg_attr(feature = "clap", arg(long, value_name = "FIELD", help_heading = FIELDS))]
    pub count: Option<String>,

    /// The field that says whether a case is good or bad
    #[cfg_attr(feature = "clap", arg(long, value_name = "FIELD", help_heading = FIELDS))]
    pub label: Option<String>,

    /// The label of good traces, which makes the others bad; may be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "VALUE", allow_hyphen_values = true))]
    #[cfg_attr(feature = "clap", arg(help_heading = FIELDS))]
    pub good_label: Vec<String>,

    /// Every trace is good, whatever its label
    #[cfg_attr(feature = "clap", arg(long, help_heading = FIELDS))]
    pub no_label: bool,

    /// The field that orders the events of a case; repeat it to join a date and a time
    #[cfg_attr(feature = "clap", arg(long, value_name = "FIELD", help_heading = FIELDS))]
    pub time: Vec<String>,

    /// How times are written, in the manner of strptime, such as '%d/%m/%Y %H:%M'
    #[cfg_attr(feature = "clap", arg(long, value_name = "PATTERN", help_heading = FIELDS))]
    pub time_format: Option<String>,

    /// What times that are plain numbers count, such as ms, or a sample rate such as 4MHz
    /// [default: s]
    #[cfg_attr(feature = "clap", arg(long, value_name = "UNIT", help_heading = FIELDS))]
    pub time_unit: Option<String>,

    /// Keep events in the order of the file, whatever their times
    #[cfg_attr(feature = "clap", arg(long, help_heading = FIELDS))]
    pub no_time: bool,

    /// Cut the traces wherever SYMBOL occurs, and leave it out
    #[cfg_attr(feature = "clap", arg(long, value_name = "SYMBOL", allow_hyphen_values = true))]
    #[cfg_attr(feature = "clap", arg(help_heading = CUTTING))]
    pub split_on: Vec<String>,

    /// Begin a new trace with each SYMBOL
    #[cfg_attr(feature = "clap", arg(long, value_name = "SYMBOL", allow_hyphen_values = true))]
    #[cfg_attr(feature = "clap", arg(help_heading = CUTTING))]
    pub split_before: Vec<String>,

    /// End a trace with each SYMBOL
    #[cfg_attr(feature = "clap", arg(long, value_name = "SYMBOL", allow_hyphen_values = true))]
    #[cfg_attr(feature = "clap", arg(help_heading = CUTTING))]
    pub split_after: Vec<String>,

    /// Cut the traces at each pause that is longer than this, such as 5ms
    #[cfg_attr(feature = "clap", arg(long, value_name = "TIME", help_heading = CUTTING))]
    pub split_gap: Option<String>,

    /// What the caller wants of each event besides its symbol.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub extras: Extras,

    /// The options that [`Self::or`] took from stored ones, by their keys in JSON. They apply only
    /// to files where they have a use.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub inherited: Vec<String>,
}

/// What a [`Piece`](super::Piece) carries only on request, since it takes time to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// Whether to give each event's time, where the file has times.
    pub times: bool,
    /// Whether a time that cannot be measured is left out, and no error.
    pub times_are_optional: bool,
    /// A field, written as for `--event`, whose value each event is to bring along.
    pub sender: Option<String>,
    /// Whether to give the identifier and the payload of each CAN frame.
    pub frames: bool,
    /// Whether events are handed on as they come, as by
    /// [`for_each_event`](super::Traces::for_each_event).
    pub at_once: bool,
}

#[cfg(feature = "clap")]
const READING: &str = "Reading files";
#[cfg(feature = "clap")]
const FIELDS: &str = "Choosing fields";
#[cfg(feature = "clap")]
const CUTTING: &str = "Cutting recordings into traces";

impl Options {
    /// The fields that flags give a part to, as written.
    pub(super) fn role_fields(&self) -> impl Iterator<Item = &str> {
        let lists = self.case.iter().chain(&self.event).chain(&self.time);
        lists.chain(&self.trace).chain(&self.label).chain(&self.extras.sender).map(String::as_str)
    }

    /// The name of every field that a flag speaks of.
    pub(super) fn field_names(&self) -> impl Iterator<Item = &str> {
        let tested = self.filters.iter().map(|test| tested_field(test));
        let tested = tested.filter(|field| plain_name(field) != SYMBOL);
        self.role_fields().chain(self.count.as_deref()).chain(tested).map(plain_name)
    }

    /// Whether a flag is set that makes sense only where events have fields.
    pub(super) fn need_fields(&self) -> bool {
        // In a file without fields, the names of the events may hold their senders.
        self.role_fields().count() > usize::from(self.extras.sender.is_some())
            || self.no_case
            || self.no_header
            || self.id.is_some()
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
