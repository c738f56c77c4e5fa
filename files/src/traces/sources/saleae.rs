//! The tables that Saleae Logic exports from its analysers.
//!
//! Logic 2 writes `name,type,start_time,duration` and then the analyser's columns. Logic 1, and
//! Logic 2 for a single analyser, write `Time [s]`, and `Packet ID` where the bus has packets.

use std::io::Read;

use anyhow::Result;

use super::rows::Rows;
use crate::traces::assembler::Assembler;
use crate::traces::fields::{Preset, Row, Schema, called, fold};
use crate::traces::head::Head;
use crate::traces::options::Options;
use crate::traces::pipeline::Pipeline;
use crate::traces::pipeline::roles::are_named;

const OPENINGS: [&str; 3] = ["nametypestarttimeduration", "timespacketid", "timesvalue"];

/// The columns of the symbol. The first list whose last column exists is taken.
const SYMBOLS: [&[&str]; 6] = [
    &["type", "address", "read", "ack"],
    &["Address", "Read/Write", "ACK/NAK"],
    &["type", "mosi"],
    &["data"],
    &["value"],
    &["type"],
];

pub fn begins(head: &Head) -> bool {
    head.lines().next().is_some_and(|line| line.contains(',') && has_opening(line))
}

/// Whether this header is Saleae's, and not that of an event log with the same first columns.
pub fn is_header(names: &[String]) -> bool {
    has_opening(&names.concat()) && !are_named(names, &Options::default())
}

fn has_opening(header: &str) -> bool {
    let folded = fold(header);
    OPENINGS.iter().any(|opening| folded.starts_with(opening))
}

/// Reads the rows below the header, which has `names`.
pub fn read(mut rows: Rows<impl Read>, names: Vec<String>, traces: &mut Assembler) -> Result<()> {
    let options = traces.options;
    let column = |name: &&str| called(&names, name).pop();
    let symbol = SYMBOLS.iter().find(|list| list.last().and_then(column).is_some());
    let packet = column(&"Packet ID").filter(|_| options.case.is_empty() && !options.no_case);
    let kind = column(&"type").filter(|_| !options.delimit_traces());
    let byte = column(&"data").or(column(&"value"));
    let preset = Preset {
        case: packet,
        event: symbol.map_or(Vec::new(), |list| list.iter().filter_map(column).collect()),
        time: column(&"start_time").or(column(&"Time [s]")),
        is_grouped: true,
        telling: column(&"name"),
        ..Preset::default()
    };
    let schema = Schema { names, preset: Some(preset), ..Schema::default() };
    let mut pipeline = Pipeline::new(&schema, "row", traces)?;
    let (widths, mut latest) = (pipeline.reach()..=schema.names.len(), Vec::new());
    while rows.advance(&mut pipeline.traces().line)? {
        rows.check_width(widths.clone())?;
        if let Some(id) = packet.map(|column| rows.raw(column)).filter(|&id| id != latest) {
            pipeline.close()?;
            id.clone_into(&mut latest);
        }
        pipeline.take(&Decoded { rows: &rows, byte })?;
        if kind.is_some_and(|column| matches!(rows.raw(column).trim_ascii(), b"stop" | b"disable"))
        {
            pipeline.close()?;
        }
    }
    pipeline.close()
}

/// A row in which a lone blank is a byte that was sent.
struct Decoded<'a, R> {
    rows: &'a Rows<R>,
    /// The column of such bytes.
    byte: Option<usize>,
}

impl<R: Read> Row for Decoded<'_, R> {
    fn append(&self, column: usize, out: &mut String) -> Result<()> {
        if self.byte == Some(column) && self.rows.raw(column) == b" " {
            out.push(' ');
            return Ok(());
        }
        self.rows.append(column, out)
    }
}
