//! A packet as `tshark` prints it, and the fields that are worked out from it.

use std::fmt::Write;

use anyhow::Result;
use foldhash::HashMap;

use crate::traces::fields::{Preset, Row, Schema, integer};
use crate::traces::frame::{Logged, Time};

/// Stands between the values of a field that occurs several times in a packet.
pub const BETWEEN_VALUES: char = '\x1e';

/// What `tshark` is always asked for. The fields that flags name come after these.
pub const ASKED: [&str; 18] = [
    "frame.time_epoch",
    "frame.protocols",
    "frame.interface_name",
    "ip.src",
    "ipv6.src",
    "tcp.stream",
    "tcp.srcport",
    "tcp.dstport",
    "tcp.flags",
    "udp.stream",
    "udp.srcport",
    "udp.dstport",
    "can.id",
    "can.flags.xtd",
    "can.flags.rtr",
    "can.flags.err",
    "can.len",
    "data.data",
];

/// The flags of TCP, in the order in which a symbol has them.
const FLAGS: [(u64, &str); 6] =
    [(SYN, "SYN"), (0x01, "FIN"), (0x04, "RST"), (0x08, "PSH"), (ACK, "ACK"), (0x20, "URG")];
const SYN: u64 = 0x02;
const ACK: u64 = 0x10;

pub struct Packet<'a> {
    pub cells: Vec<&'a str>,
}

impl<'a> Packet<'a> {
    /// The outermost value of one of [`ASKED`].
    fn get(&self, name: &str) -> &'a str {
        let cell = ASKED.iter().position(|asked| *asked == name).map_or("", |at| self.cells[at]);
        cell.split(BETWEEN_VALUES).next().unwrap_or_default()
    }

    /// Every value in a cell.
    pub fn values(&self, column: usize) -> Vec<&'a str> {
        let cell = self.cells[column];
        cell.split(BETWEEN_VALUES).filter(|_| !cell.is_empty()).collect()
    }

    fn is_set(&self, name: &str) -> bool {
        matches!(self.get(name), "1" | "True")
    }

    pub fn layers(&self) -> &'a str {
        self.get("frame.protocols")
    }

    pub fn is_can(&self) -> bool {
        !self.get("can.len").is_empty()
    }

    pub fn is_tcp(&self) -> bool {
        !self.get("tcp.flags").is_empty()
    }

    /// Whether `frame` has as many bytes as the packet says.
    pub fn is_whole(&self, frame: &Logged) -> bool {
        frame.is_remote || self.get("can.len").parse() == Ok(frame.payload.length)
    }

    pub fn is_error_frame(&self) -> bool {
        self.is_set("can.flags.err")
    }

    pub fn frame(&self) -> Option<Logged<'a>> {
        let id = integer(self.get("can.id"), false)?.try_into().ok()?;
        let mut frame = Logged::new(id, self.is_set("can.flags.xtd"))?;
        frame.time = Time::Text(self.get("frame.time_epoch"));
        frame.bus = self.get("frame.interface_name");
        frame.is_remote = self.is_set("can.flags.rtr");
        frame.fill_packed(if frame.is_remote { "" } else { self.get("data.data") })?;
        Some(frame)
    }
}

/// The fields of a [`Segment`].
pub fn schema() -> Schema {
    Schema {
        names: ["time", "connection", "direction", "flags"].map(Into::into).into(),
        preset: Some(Preset {
            time: Some(0),
            case: Some(1),
            event: vec![2, 3],
            ..Preset::default()
        }),
        listing: Some("Wireshark's, and `time`, `connection`, `direction` and `flags`"),
        ..Schema::default()
    }
}

/// A packet's place in its connection, if it has one.
pub struct Segment<'a> {
    time: &'a str,
    /// `tcp` or `udp`, Wireshark's number for the stream, and whether the client sent this.
    connection: Option<(&'static str, u64, bool)>,
    flags: Option<u64>,
}

impl Segment<'_> {
    pub fn is_tcp(&self) -> bool {
        self.flags.is_some()
    }
}

/// For each connection, the address and the port of one end, and whether that is the client.
#[derive(Default)]
pub struct Connections(HashMap<(&'static str, u64), (String, u64, bool)>);

impl Connections {
    pub fn place<'a>(&mut self, packet: &Packet<'a>) -> Segment<'a> {
        let number = |name| integer(packet.get(name), false);
        let ends =
            |kind, stream, from, to| Some((kind, number(stream)?, number(from)?, number(to)?));
        let found = ends("tcp", "tcp.stream", "tcp.srcport", "tcp.dstport")
            .or_else(|| ends("udp", "udp.stream", "udp.srcport", "udp.dstport"))
            // An error of ICMP quotes the packet that caused it.
            .filter(|_| !packet.layers().contains(":icmp"));
        let flags = found.and_then(|_| number("tcp.flags"));
        let connection = found.map(|(kind, stream, from, to)| {
            let address = packet.get("ip.src").max(packet.get("ipv6.src"));
            let (first_address, first_port, is_client) =
                self.0.entry((kind, stream)).or_insert_with(|| {
                    // Without the handshake, the server is the one with the lower port.
                    let opening = flags.filter(|flags| flags & SYN != 0);
                    (address.to_owned(), from, opening.map_or(from >= to, |it| it & ACK == 0))
                });
            (kind, stream, (first_address == address && *first_port == from) == *is_client)
        });
        Segment { time: packet.get("frame.time_epoch"), connection, flags }
    }
}

impl Row for Segment<'_> {
    fn append(&self, field: usize, out: &mut String) -> Result<()> {
        match (field, self.connection, self.flags) {
            (0, ..) => out.push_str(self.time),
            (1, Some((kind, stream, _)), _) => write!(out, "{kind}.stream {stream}")?,
            (2, Some((.., is_client)), _) => {
                out.push_str(if is_client { "client" } else { "server" })
            }
            (3, _, Some(flags)) => {
                let set: Vec<_> =
                    FLAGS.iter().filter(|it| flags & it.0 != 0).map(|it| it.1).collect();
                out.push_str(&set.join("+"));
            }
            _ => {}
        }
        Ok(())
    }
}
