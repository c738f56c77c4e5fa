//! The formats of traces.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A way to write traces down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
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
    #[serde(alias = "tsv", alias = "table", alias = "saleae")]
    #[cfg_attr(feature = "clap", value(alias = "tsv", alias = "table", alias = "saleae"))]
    Csv,
    /// JSON Lines: an object for each event, or an array for each trace
    #[serde(alias = "ndjson")]
    #[cfg_attr(feature = "clap", value(alias = "ndjson"))]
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
    #[serde(alias = "pcapng")]
    #[cfg_attr(feature = "clap", value(alias = "pcapng"))]
    Pcap,
    /// Any text log, whose lines --pattern takes apart
    Log,
}

impl Format {
    /// Whether it is made of events with fields, and not of bare symbols.
    pub(super) fn has_fields(self) -> bool {
        use Format::*;
        matches!(self, Csv | Jsonl | Xes | Candump | Trc | Asc | Savvycan | Sigrok | Pcap | Log)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
