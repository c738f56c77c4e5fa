//! A CAN frame, and its fields.

use std::fmt::Write;

use anyhow::Result;

use crate::traces::Nanos;
use crate::traces::pipeline::{Preset, Row, SECOND, Schema};

/// As in CAN FD.
const MAX_BYTES: usize = 64;

const FIELDS: [&str; 9] =
    ["time", "bus", "length", "remote", "pgn", "id", "source", "destination", "data"];
const TIME: usize = 0;
const BUS: usize = 1;
const LENGTH: usize = 2;
const REMOTE: usize = 3;
const PGN: usize = 4;
/// From here on they are hexadecimal.
const ID: usize = 5;
const SOURCE: usize = 6;
const DESTINATION: usize = 7;
const DATA: usize = 8;

pub fn schema() -> Schema {
    let bytes = (0..MAX_BYTES).map(|rank| format!("b{rank}"));
    let names: Vec<_> = FIELDS.map(String::from).into_iter().chain(bytes).collect();
    let preset =
        Preset { event: vec![ID], time: Some(TIME), telling: Some(BUS), ..Preset::default() };
    Schema {
        hexadecimal: (ID..names.len()).collect(),
        names,
        preset: Some(preset),
        listing: Some(
            "`time`, `bus`, `id`, `length`, `remote`, `data` and `b0`, `b1`..., \
             and for 29-bit identifiers `pgn`, `source` and `destination`",
        ),
        ..Schema::default()
    }
}

#[derive(Clone, Copy)]
pub enum Time<'a> {
    /// Seconds, a date with a time of day, or nothing.
    Text(&'a str),
    Nanos(Nanos),
}

pub struct Frame<'a> {
    pub time: Time<'a>,
    pub bus: &'a str,
    pub is_remote: bool,
    id: u32,
    is_extended: bool,
    length: usize,
    data: [u8; MAX_BYTES],
}

impl Frame<'_> {
    /// A frame with no data so far, if `id` has at most 29 bits.
    pub fn new(id: u32, is_extended: bool) -> Option<Self> {
        let (time, is_extended) = (Time::Text(""), is_extended || id >= 1 << 11);
        let data = [0; MAX_BYTES];
        (id < 1 << 29).then_some(Self {
            time,
            bus: "",
            is_remote: false,
            id,
            is_extended,
            length: 0,
            data,
        })
    }

    /// Adds `length` bytes, each a word in base `radix`.
    pub fn fill<'w>(
        &mut self,
        mut words: impl Iterator<Item = &'w str>,
        length: usize,
        radix: u32,
    ) -> Option<()> {
        for byte in self.data.get_mut(..length)? {
            *byte = u8::from_str_radix(words.next()?, radix).ok()?;
        }
        self.length = length;
        Some(())
    }

    /// Adds bytes that are pairs of hexadecimal digits, perhaps with dots or colons between them.
    pub fn fill_packed(&mut self, text: &str) -> Option<()> {
        let mut digits = text.bytes().filter(|&byte| byte != b'.' && byte != b':');
        let value = |digit: u8| char::from(digit).to_digit(16);
        while let Some(high) = digits.next() {
            *self.data.get_mut(self.length)? = (value(high)? << 4 | value(digits.next()?)?) as u8;
            self.length += 1;
        }
        Some(())
    }

    /// The parameter group of J1939 and NMEA 2000, and the address that the frame goes to.
    fn group(&self) -> (u32, u32) {
        let group = self.id >> 8 & 0x3_ffff;
        let is_broadcast = group >> 8 & 0xff >= 0xf0;
        if is_broadcast { (group, 0xff) } else { (group & !0xff, group & 0xff) }
    }
}

impl Row for Frame<'_> {
    fn append(&self, field: usize, out: &mut String) -> Result<()> {
        let data = &self.data[..self.length];
        match field {
            TIME => match self.time {
                Time::Text(text) => out.push_str(text),
                Time::Nanos(nanos) => {
                    let (sign, nanos) = (if nanos < 0 { "-" } else { "" }, nanos.abs());
                    write!(out, "{sign}{}.{:09}", nanos / SECOND, nanos % SECOND)?;
                }
            },
            BUS => out.push_str(self.bus),
            LENGTH => write!(out, "{}", self.length)?,
            REMOTE => out.push(if self.is_remote { '1' } else { '0' }),
            ID => hexadecimal(self.id, if self.is_extended { 8 } else { 3 }, out),
            PGN | SOURCE | DESTINATION if !self.is_extended => {}
            PGN => write!(out, "{}", self.group().0)?,
            SOURCE => hexadecimal(self.id, 2, out),
            DESTINATION => hexadecimal(self.group().1, 2, out),
            DATA => data.iter().for_each(|&byte| hexadecimal(byte.into(), 2, out)),
            _ => {
                if let Some(&byte) = data.get(field - FIELDS.len()) {
                    hexadecimal(byte.into(), 2, out);
                }
            }
        }
        Ok(())
    }
}

/// Adds the last `digits` of `number`.
fn hexadecimal(number: u32, digits: u32, out: &mut String) {
    for rank in (0..digits).rev() {
        out.push(char::from(b"0123456789ABCDEF"[(number >> (4 * rank) & 0xf) as usize] & 0x7f));
    }
}
