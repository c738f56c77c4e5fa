//! Captures, which `tshark` dissects.
//!
//! An event has the fields of a CAN frame if the capture holds such, and else those of a place in
//! a connection. After them come the fields of Wireshark that flags name.

mod advice;
mod messages;
mod packet;
mod tshark;

use std::collections::VecDeque;
use std::path::Path;
use std::{io, thread};

use anyhow::{Context, Result, ensure};

use self::advice::{Protocols, is_carrier};
use self::packet::{ASKED, BETWEEN_VALUES, Connections, Packet};
use self::tshark::{Companion, Tshark};
use super::can::log::{ERROR_FRAME, NO_FRAME};
use crate::text::{self, Bytes};
use crate::traces::assembler::Assembler;
use crate::traces::fields::{Row, append_tidy, plain_name};
use crate::traces::frame;
use crate::traces::piece::Payload;
use crate::traces::pipeline::Pipeline;

/// pcap with microseconds and with nanoseconds, and pcapng, in either byte order.
const MAGIC: [u32; 3] = [0xa1b2_c3d4, 0xa1b2_3c4d, 0x0a0d_0d0a];

/// How many packets may come before the first CAN frame of a capture that is read as a bus.
/// The other runs of `tshark` wait meanwhile, so this must be below their backlog.
const LOOKAHEAD: usize = 200;

/// Whether a file with this `start` is of the kinds that `tshark` can read from a pipe.
pub fn is_pcap(start: &[u8]) -> bool {
    MAGIC
        .iter()
        .any(|it| start.starts_with(&it.to_be_bytes()) || start.starts_with(&it.to_le_bytes()))
}

/// `file` is where the capture can be read again, if anywhere.
pub fn read(capture: Bytes, file: Option<&Path>, traces: &mut Assembler) -> Result<()> {
    let (start, mut capture) = text::peek(capture, 4)?;
    let is_streamed = is_pcap(&start);
    if !is_streamed && file.is_none() {
        let mut copy = tempfile::NamedTempFile::new().context("cannot make a temporary copy")?;
        io::copy(&mut capture, &mut copy)?;
        return read(Box::new(&start[..]), Some(copy.path()), traces);
    }
    let options = traces.options;
    let own = [frame::schema().names, packet::schema().names].concat();
    let mut named: Vec<_> =
        options.field_names().filter(|name| !own.iter().any(|it| it == name)).collect();
    named.sort_unstable();
    named.dedup();
    // A field that is asked for twice is printed only once.
    let mut asked = ASKED.to_vec();
    asked.extend(named.iter().filter(|name| !ASKED.contains(name)));
    let inner: Vec<_> =
        named.iter().map(|name| protocol(name)).filter(|it| !is_carrier(it)).collect();

    let is_live = file.is_none();
    let arguments = |words: &[&str], is_decoded: bool| {
        let rules = options.decode_as.iter().filter(|_| is_decoded).flat_map(|rule| ["-d", rule]);
        words
            .iter()
            .copied()
            .chain(rules)
            .chain(is_live.then_some("-l"))
            .map(String::from)
            .collect()
    };
    let aggregator = format!("aggregator={BETWEEN_VALUES}");
    let fields = asked.iter().flat_map(|field| ["-e", field]);
    let words: Vec<_> = ["-T", "fields", "-E", &aggregator].into_iter().chain(fields).collect();
    let main: Vec<_> = arguments(&words, true);
    let tree = arguments(&["-T", "pdml", "-J", &inner.join(" ")], true);
    let bytes = arguments(&["-T", "fields", "-e", "data.data"], false);
    let mut reader = Reader {
        main: Tshark::start(file.filter(|_| !is_streamed), &main)?,
        tree: Companion::new(file, tree, Some("</packet>")),
        bytes: Companion::new(file, bytes, None),
        asked: &asked,
        named: &named,
        is_live,
    };
    let mut inlets = Vec::new();
    if is_live && inner.len() > 1 {
        inlets.push(reader.tree.inlet()?);
    }
    if is_live && options.decode_as.iter().any(|rule| rule.starts_with("can.")) {
        inlets.push(reader.bytes.inlet()?);
    }
    inlets.extend(is_streamed.then(|| reader.main.inlet()).transpose()?);
    thread::scope(|scope| {
        let feeder = scope.spawn(move || is_streamed.then(|| tshark::feed(capture, &inlets)));
        let outcome = reader.read(traces);
        outcome.and(feeder.join().ok().flatten().unwrap_or(Ok(())).map_err(Into::into))
    })
}

/// The protocol that a field of Wireshark belongs to.
fn protocol(field: &str) -> &str {
    field.split('.').next().unwrap_or(field)
}

struct Reader<'a> {
    /// Prints the fields `asked` of each packet on a line. Events get those that are `named`.
    main: Tshark,
    asked: &'a [&'a str],
    named: &'a [&'a str],
    /// Prints the tree of each packet.
    tree: Companion<'a>,
    /// Prints the bytes of each CAN frame, which `--decode-as` may hide from the others.
    bytes: Companion<'a>,
    is_live: bool,
}

impl Reader<'_> {
    fn next(&mut self) -> Result<Option<String>> {
        Ok(self.main.lines.next(&mut 0)?.map(|line| String::from_utf8_lossy(line).into_owned()))
    }

    /// Reads as many packets as it takes to tell whether the events are CAN frames.
    fn look_ahead(&mut self, of_symbol: &[usize], ahead: &mut VecDeque<String>) -> Result<bool> {
        while ahead.len() < LOOKAHEAD
            && let Some(line) = self.next()?
        {
            ahead.push_back(line);
            let packet = split(&ahead[ahead.len() - 1], self.asked)?;
            let has_symbol = of_symbol.iter().any(|&column| !packet.cells[column].is_empty());
            if has_symbol
                || packet.is_can() && of_symbol.is_empty()
                || self.is_live && packet.is_tcp()
            {
                return Ok(packet.is_can());
            }
        }
        Ok(ahead.front().is_some_and(|line| split(line, self.asked).is_ok_and(|it| it.is_can())))
    }

    fn read(mut self, traces: &mut Assembler) -> Result<()> {
        let (options, named, asked) = (traces.options, self.named, self.asked);
        let among = |flags: &[String], names: &[&str]| -> Vec<usize> {
            let rank = |flag: &String| names.iter().position(|name| *name == plain_name(flag));
            flags.iter().filter_map(rank).collect()
        };
        let columns: Vec<_> =
            named.iter().filter_map(|name| asked.iter().position(|it| it == name)).collect();
        let (of_symbol, of_case) = (among(&options.event, named), among(&options.case, named));
        let is_of_connection = |name| matches!(name, "connection" | "direction" | "flags");
        let mut ahead = VecDeque::new();
        let is_can = !options.field_names().any(is_of_connection)
            && self.look_ahead(&among(&options.event, asked), &mut ahead)?;
        let mut schema = if is_can { frame::schema() } else { packet::schema() };
        let own = schema.names.len();
        schema.names.extend(named.iter().map(|&name| name.to_owned()));

        traces.source.has_packets = !is_can;
        let mut pipeline = Pipeline::new(&schema, "packet", traces)?;
        let (mut connections, mut protocols) = (Connections::default(), Protocols::default());
        while let Some(line) = ahead.pop_front().map_or_else(|| self.next(), |it| Ok(Some(it)))? {
            pipeline.traces().line += 1;
            let (packet, number) = (split(&line, asked)?, pipeline.traces().line);
            let values: Vec<_> = columns.iter().map(|&column| packet.values(column)).collect();
            let counts: Vec<_> = values.iter().map(Vec::len).collect();
            let inner =
                named.iter().zip(&counts).filter(|it| *it.1 > 0 && !is_carrier(protocol(it.0)));
            let messages = match inner.count() {
                0 | 1 => messages::side_by_side(&counts, &of_symbol),
                _ => messages::by_tree(self.tree.about(number)?, named, &counts, &of_symbol)?,
            };
            if messages.len() > 1 {
                pipeline.traces().remarks.unit = "message";
            }
            let take = |base: &dyn Row, pipeline: &mut Pipeline| {
                messages.iter().try_for_each(|ranks| {
                    let own_values = |(ranks, values): (&Vec<usize>, &Vec<_>)| {
                        ranks.iter().map(|&rank| values[rank]).collect()
                    };
                    let mut values: Vec<Vec<_>> =
                        ranks.iter().zip(&values).map(own_values).collect();
                    // Both directions of a conversation are one case.
                    of_case.iter().for_each(|&field| values[field].sort_unstable());
                    pipeline.take(&Message { base, own, values })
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
            } else if let Some(mut frame) = packet.frame() {
                if !packet.is_whole(&frame) && !options.decode_as.is_empty() {
                    frame.payload.length = 0;
                    frame.fill_packed(self.bytes.about(number)?);
                }
                ensure!(packet.is_whole(&frame), "tshark does not give all bytes of this frame");
                take(&frame, &mut pipeline)?;
            } else {
                pipeline.skip(NO_FRAME);
            }
            if options.event.is_empty() {
                protocols.add(packet.layers());
            }
            self.tree.keep_up(number).and_then(|()| self.bytes.keep_up(number))?;
        }
        pipeline.traces().line = 0;
        if self.main.finish()? {
            pipeline.skip("that the end of the file cuts off");
        }
        pipeline.traces().remarks.notes.extend(protocols.suggestions());
        pipeline.close()
    }
}

fn split<'a>(line: &'a str, asked: &[&str]) -> Result<Packet<'a>> {
    let cells: Vec<_> = line.trim_end_matches('\r').split('\t').collect();
    ensure!(cells.len() == asked.len(), "tshark printed {} of {} fields", cells.len(), asked.len());
    Ok(Packet { cells })
}

/// One of the messages in a packet.
struct Message<'a> {
    /// Has the first `own` fields.
    base: &'a dyn Row,
    own: usize,
    /// The values of each further field.
    values: Vec<Vec<&'a str>>,
}

impl Row for Message<'_> {
    fn append(&self, field: usize, out: &mut String) -> Result<()> {
        match self.values(field) {
            Some(values) => append_tidy(&values.join(","), out),
            None => self.base.append(field, out)?,
        }
        Ok(())
    }

    fn values(&self, field: usize) -> Option<&[&str]> {
        Some(&self.values[field.checked_sub(self.own)?])
    }

    fn payload(&self) -> Option<&Payload> {
        self.base.payload()
    }
}
