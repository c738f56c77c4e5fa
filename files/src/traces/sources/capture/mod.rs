//! Captures, which `tshark` dissects.
//!
//! An event has the fields of a CAN frame if the first packet is one, and else those of a place in
//! a connection. After them come the fields of Wireshark that flags name.

mod advice;
mod packet;
mod tshark;

use std::io::Read;

use anyhow::{Result, ensure};

use self::advice::Protocols;
use self::packet::{ASKED, Connections, Packet};
use self::tshark::BETWEEN_VALUES;
use super::can::log::{ERROR_FRAME, NO_FRAME};
use crate::text::Bytes;
use crate::traces::assembler::Assembler;
use crate::traces::fields::{Row, append_tidy, plain_name};
use crate::traces::frame;
use crate::traces::piece::Payload;
use crate::traces::pipeline::Pipeline;
use crate::traces::text_lines::TextLines;

pub fn read(capture: Bytes, traces: &mut Assembler) -> Result<()> {
    let options = traces.options;
    let own = [frame::schema().names, packet::schema().names].concat();
    let mut named: Vec<_> =
        options.field_names().filter(|name| !own.iter().any(|it| it == name)).collect();
    named.sort_unstable();
    named.dedup();
    // A field that is asked for twice is printed only once.
    let mut asked = ASKED.to_vec();
    asked.extend(named.iter().filter(|name| !ASKED.contains(name)));
    tshark::run(capture, &asked, options, |printed| {
        let outcome = read_packets(printed, &asked, &named, traces);
        traces.line = if outcome.is_ok() { 0 } else { traces.line };
        outcome
    })
}

/// Reads lines with the fields `asked`, of which events get those that are `named`.
fn read_packets(
    printed: impl Read,
    asked: &[&str],
    named: &[&str],
    traces: &mut Assembler,
) -> Result<()> {
    let (options, mut lines) = (traces.options, TextLines::new(printed));
    let Some(first) = lines.next(&mut traces.line)? else { return Ok(()) };
    let mut line = String::from_utf8_lossy(first).into_owned();
    let is_can = split(&line, asked)?.is_can();
    let mut schema = if is_can { frame::schema() } else { packet::schema() };
    let own = schema.names.len();
    schema.names.extend(named.iter().map(|&name| name.to_owned()));
    let column = |name: &str| asked.iter().position(|asked| *asked == name);
    let columns: Vec<_> = named.iter().filter_map(|name| column(name)).collect();
    let of_symbol: Vec<_> = options.event.iter().filter_map(|it| column(plain_name(it))).collect();

    traces.source.has_packets = !is_can;
    let mut pipeline = Pipeline::new(&schema, "packet", traces)?;
    let (mut connections, mut protocols) = (Connections::default(), Protocols::default());
    loop {
        let packet = split(&line, asked)?;
        let values = |&column: &usize| packet.cells[column].split(BETWEEN_VALUES).count();
        let messages = of_symbol.iter().map(values).max().unwrap_or(1);
        let take = |base: &dyn Row, pipeline: &mut Pipeline| {
            (0..messages).try_for_each(|rank| {
                pipeline.take(&Message {
                    base,
                    own,
                    packet: &packet,
                    columns: &columns,
                    rank,
                    messages,
                })
            })
        };
        if !is_can {
            let segment = connections.place(&packet);
            match segment.is_tcp() || !options.event.is_empty() {
                true => take(&segment, &mut pipeline)?,
                false => pipeline.skip("without TCP"),
            }
        } else if packet.is_error_frame() {
            pipeline.skip(ERROR_FRAME);
        } else {
            match packet.frame() {
                Some(frame) => take(&frame, &mut pipeline)?,
                None => pipeline.skip(NO_FRAME),
            }
        }
        if options.event.is_empty() {
            protocols.add(packet.layers());
        }
        let Some(next) = lines.next(&mut pipeline.traces().line)? else { break };
        line = String::from_utf8_lossy(next).into_owned();
    }
    pipeline.traces().remarks.notes.extend(protocols.suggestions());
    pipeline.close()
}

fn split<'a>(line: &'a str, asked: &[&str]) -> Result<Packet<'a>> {
    let cells: Vec<_> = line.trim_end_matches('\r').split('\t').collect();
    ensure!(cells.len() == asked.len(), "tshark printed {} of {} fields", cells.len(), asked.len());
    Ok(Packet { cells })
}

/// One of the messages in a packet. There are as many as the symbol's fields have values.
struct Message<'a> {
    /// Has the first `own` fields.
    base: &'a dyn Row,
    own: usize,
    packet: &'a Packet<'a>,
    /// The cell of each further field.
    columns: &'a [usize],
    rank: usize,
    messages: usize,
}

impl Row for Message<'_> {
    fn append(&self, field: usize, out: &mut String) -> Result<()> {
        let Some(further) = field.checked_sub(self.own) else {
            return self.base.append(field, out);
        };
        let cell = self.packet.cells[self.columns[further]];
        let mut values = cell.split(BETWEEN_VALUES);
        if values.clone().count() == self.messages {
            append_tidy(values.nth(self.rank).unwrap_or_default(), out);
        } else {
            append_tidy(&cell.replace(BETWEEN_VALUES, ","), out);
        }
        Ok(())
    }

    fn payload(&self) -> Option<&Payload> {
        self.base.payload()
    }
}
