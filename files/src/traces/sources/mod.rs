//! A reader for each format.

mod blocks;
mod can;
mod capture;
pub mod header;
mod json;
mod keyed;
mod lines;
mod log;
mod rows;
mod saleae;
mod sigrok;
mod table;
mod text_lines;
mod words;
mod xes;

use anyhow::{Result, ensure};

pub use self::lines::{TITLE_LINES, number};
pub use self::sigrok::command as sigrok_command;
pub use self::words::{Word, is_blank};
use super::Format;
use super::assembler::Assembler;
use super::head::Head;
use super::pipeline::Tests;
use crate::text::Bytes;

/// Whether a text begins as only one format does.
type Signature = fn(&Head) -> bool;

pub const SIGNATURES: [(Format, Signature); 9] = [
    (Format::Candump, can::candump::begins),
    (Format::Trc, can::trc::begins),
    (Format::Asc, can::asc::begins),
    (Format::Savvycan, can::savvycan::begins),
    (Format::Csv, saleae::begins),
    (Format::Sigrok, sigrok::begins),
    (Format::Xes, xes::begins),
    (Format::Jsonl, json::begins),
    (Format::Mint, blocks::begins_as_mint),
];

/// A file whose format is known.
pub struct Input<'a> {
    pub format: Format,
    pub head: Head,
    /// All of it. Unless it is a capture, that is UTF-8 which ends with a line end.
    pub bytes: Bytes<'a>,
}

pub fn read(Input { format, head, bytes }: Input, traces: &mut Assembler) -> Result<()> {
    if !format.has_fields() {
        expect_bare_symbols(format, traces)?;
    }
    match format {
        Format::Lines | Format::Recording => lines::read(bytes, format, traces),
        Format::Abbadingo | Format::Pautomac | Format::Stamina => {
            lines::read(bytes, format, traces)
        }
        Format::Chars => lines::read_chars(bytes, traces),
        Format::Rows => table::read_rows(bytes, &head, traces),
        Format::Blocks => blocks::read(bytes, traces),
        Format::Mint => blocks::read_mint(bytes, traces),
        Format::Csv => table::read(bytes, &head, traces),
        Format::Jsonl => json::read(bytes, &head, traces),
        Format::Xes => xes::read(bytes, traces),
        Format::Candump => can::read(bytes, can::candump::Candump::new(traces.options), traces),
        Format::Trc => can::read(bytes, can::trc::Trc::default(), traces),
        Format::Asc => can::read(bytes, can::asc::Asc::default(), traces),
        Format::Savvycan => can::read(bytes, can::savvycan::SavvyCan, traces),
        Format::Sigrok => sigrok::read(bytes, traces),
        Format::Pcap => capture::read(bytes, traces),
        Format::Log => log::read(bytes, traces),
    }
}

/// Refuses the flags that symbols without fields cannot obey, and sets up the filters.
fn expect_bare_symbols(format: Format, traces: &mut Assembler) -> Result<()> {
    let options = traces.options;
    ensure!(options.split_gap.is_none(), "--split-gap needs times, and this was read as {format}");
    ensure!(
        options.count.as_ref().is_none_or(|field| field == "1" && format == Format::Lines),
        "this was read as {format}; --count takes a column of a table, or 1 for the first word \
         of each line with --format lines"
    );
    traces.tests = Tests::of_symbols(&options.filters)?;
    Ok(())
}
