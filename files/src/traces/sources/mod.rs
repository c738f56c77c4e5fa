//! A reader for each format.

mod blocks;
pub mod can;
pub mod capture;
mod edges;
pub mod header;
mod json;
mod keyed;
pub mod lines;
pub mod log;
mod rows;
pub mod saleae;
mod sigrok;
mod table;
pub mod xes;

use std::path::Path;

use anyhow::{Result, ensure};

use self::can::columns::Columns;
use super::assembler::Assembler;
use super::filter::Tests;
use super::format::Format;
use super::frame;
use super::head::Head;
use super::options::Options;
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
    /// All of it. Unless it is a capture, that is UTF-8.
    pub bytes: Bytes<'a>,
    pub is_empty: bool,
}

impl Input<'_> {
    /// The names of its fields, unless those show only as it is read.
    pub fn fields(&self, options: &Options) -> Option<Vec<String>> {
        Some(match self.format {
            Format::Jsonl if json::has_arrays(&self.head) => Vec::new(),
            Format::Jsonl | Format::Xes | Format::Pcap => return None,
            Format::Csv => Columns::fields(header::find(&self.head, options).names, options),
            Format::Log => Columns::fields(log::pattern(options).ok()?.1, options),
            Format::Sigrok => sigrok::FIELDS.map(Into::into).into(),
            format if format.has_fields() => frame::schema().names,
            _ => Vec::new(),
        })
    }
}

/// `file` is where the input can be read again, if anywhere.
pub fn read(input: Input, file: Option<&Path>, traces: &mut Assembler) -> Result<()> {
    let Input { format, head, bytes, is_empty } = input;
    if is_empty {
        traces.remarks.is_empty = true;
        return Ok(());
    }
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
        Format::Candump => can::log::read(bytes, can::candump::Candump::new(&head), traces),
        Format::Trc => can::log::read(bytes, can::trc::Trc::default(), traces),
        Format::Asc => can::log::read(bytes, can::asc::Asc::default(), traces),
        Format::Savvycan => can::log::read(bytes, can::savvycan::SavvyCan, traces),
        Format::Sigrok => sigrok::read(bytes, traces),
        Format::Pcap => capture::read(bytes, file, traces),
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
