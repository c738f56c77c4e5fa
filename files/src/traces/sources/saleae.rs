//! The tables that Saleae Logic exports from its analysers.
//!
//! Logic 2 writes `name,type,start_time,duration` and then the analyser's columns. Logic 1, and
//! Logic 2 for a single analyser, write `Time [s]`, and `Packet ID` where the bus has packets.

use std::io::Read;

use anyhow::{Context, Result};

use super::edges::Edges;
use super::rows::Rows;
use crate::symbols::excerpt;
use crate::traces::assembler::Assembler;
use crate::traces::fields::{Preset, Row, Schema, called, integer};
use crate::traces::frame::{self, Logged, Time};
use crate::traces::head::Head;
use crate::traces::notation;
use crate::traces::options::Options;
use crate::traces::pipeline::Pipeline;
use crate::traces::pipeline::roles::are_named;

const NOT_WHOLE: &str = "that an error or an end of the file cuts off";

/// A header is Saleae's if it has all columns of one of these lists.
const OWN_COLUMNS: [&[&str]; 3] = [
    &["name", "type", "start_time", "duration"],
    &["Time [s]", "Packet ID"],
    &["Time [s]", "Value"],
];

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
    let names = |line: &str| line.split(',').map(String::from).collect::<Vec<_>>();
    head.lines().next().is_some_and(|line| is_header(&names(line)))
}

/// Whether this header is Saleae's, and not that of an event log with such columns among others.
pub fn is_header(names: &[String]) -> bool {
    OWN_COLUMNS.iter().any(|list| list.iter().all(|name| !called(names, name).is_empty()))
        && !are_named(names, &Options::default())
}

/// Reads the rows below the header, which has `names`.
pub fn read(mut rows: Rows<impl Read>, names: Vec<String>, traces: &mut Assembler) -> Result<()> {
    let options = traces.options;
    let column = |name: &&str| called(&names, name).pop();
    if column(&"identifier").is_some() && options.event.iter().all(|it| column(&&**it).is_none()) {
        return read_can(rows, &names, traces);
    }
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
    let mut edges = Edges::below_header();
    while rows.advance(&mut pipeline.traces().line)? {
        if let Err(error) = rows.check_width(widths.clone()) {
            edges.stray(error, pipeline.traces())?;
            continue;
        }
        edges.record(pipeline.traces())?;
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
    edges.end(pipeline.traces())?;
    pipeline.close()
}

/// Reads the table of the CAN analyser, which has a row for each part of a frame.
fn read_can(mut rows: Rows<impl Read>, names: &[String], traces: &mut Assembler) -> Result<()> {
    let columns = ["type", "start_time", "identifier", "extended", "remote_frame", "data"];
    let columns = columns.map(|name| called(names, name).pop().unwrap_or(usize::MAX));
    let mut pipeline = Pipeline::new(&frame::schema(), "frame", traces)?;
    let mut open: Option<Logged> = None;
    while rows.advance(&mut pipeline.traces().line)? {
        let [kind, time, id, extended, remote, byte] =
            columns.map(|column| str::from_utf8(rows.raw(column)).unwrap_or_default().trim());
        let wrong = |text| format!("`{}` is no part of a CAN frame; export numbers", excerpt(text));
        match (kind, &mut open) {
            ("identifier_field", _) => {
                let number = integer(id, false).and_then(|id| id.try_into().ok());
                let frame = number.and_then(|id| Logged::new(id, extended == "true"));
                let mut frame = frame.with_context(|| wrong(id))?;
                frame.is_remote = remote == "true";
                frame.time = Time::Nanos(notation::number(time).with_context(|| wrong(time))?);
                open.replace(frame).inspect(|_| pipeline.skip(NOT_WHOLE));
            }
            ("data_field", Some(frame)) => {
                let byte = integer(byte, false).map(|it| format!("{it:02X}"));
                byte.and_then(|it| frame.fill_written(&it)).with_context(|| wrong(kind))?;
            }
            ("crc_field", _) => match open.take() {
                Some(frame) => pipeline.take(&frame)?,
                None => pipeline.skip(NOT_WHOLE),
            },
            _ => {}
        }
    }
    open.inspect(|_| pipeline.skip(NOT_WHOLE));
    pipeline.close()
}

/// A row in which a blank or a line end is a byte that was sent.
struct Decoded<'a, R> {
    rows: &'a Rows<R>,
    /// The column of such bytes.
    byte: Option<usize>,
}

impl<R: Read> Row for Decoded<'_, R> {
    fn append(&self, column: usize, out: &mut String) -> Result<()> {
        let raw = self.rows.raw(column);
        if self.byte == Some(column) && raw.iter().all(u8::is_ascii_whitespace) {
            out.extend(raw.iter().copied().map(char::from));
            return Ok(());
        }
        self.rows.append(column, out)
    }
}
