//! A CAN frame, and its fields.

use std::fmt::Write;

use anyhow::Result;

use super::fields::{Preset, Row, Schema, hexadecimal_digits};
use super::notation::{SECOND, number};
use super::piece::{Frame, Nanos, Payload};

/// As in CAN FD.
const MAX_BYTES: usize = 64;

/// The highest identifier that has 11 bits.
const HIGHEST_SHORT: u32 = 0x7ff;

/// The mark on the key of a frame with 29 bits whose identifier would fit in 11.
const EXTENDED: u32 = 1 << 31;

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
    let preset = Preset {
        event: vec![ID],
        time: Some(TIME),
        telling: Some(BUS),
        identifier: Some(ID),
        ..Preset::default()
    };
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

/// A frame as a log has it.
pub struct Logged<'a> {
    pub time: Time<'a>,
    pub bus: &'a str,
    pub is_remote: bool,
    pub payload: Payload,
}

/// The symbol of the frames with this [key](super::Frame::key): `180`, or `00000180` with 29 bits.
pub fn frame_name(key: u32) -> String {
    let mut name = String::new();
    append_name(key, &mut name);
    name
}

/// The [key](super::Frame::key) of the frames that are called `name`, if any are.
pub fn frame_key(name: &str) -> Option<u32> {
    let key = Logged::new(u32::from_str_radix(name, 16).ok()?, name.len() > 3)?.payload.key;
    (frame_name(key) == name).then_some(key)
}

fn append_name(key: u32, out: &mut String) {
    hexadecimal(key & !EXTENDED, if key <= HIGHEST_SHORT { 3 } else { 8 }, out);
}

impl Logged<'_> {
    /// A frame with no data so far, if `id` has at most 29 bits.
    #[inline]
    pub fn new(id: u32, is_extended: bool) -> Option<Self> {
        let key = if is_extended && id <= HIGHEST_SHORT { id | EXTENDED } else { id };
        let payload = Payload { key, length: 0, bytes: [0; MAX_BYTES] };
        (id < 1 << 29).then_some(Self { time: Time::Text(""), bus: "", is_remote: false, payload })
    }

    /// Adds `length` bytes, each a word in base `radix`.
    pub fn fill<'w>(
        &mut self,
        mut words: impl Iterator<Item = &'w str>,
        length: usize,
        radix: u32,
    ) -> Option<()> {
        for byte in self.payload.bytes.get_mut(..length)? {
            *byte = u8::from_str_radix(words.next()?, radix).ok()?;
        }
        self.payload.length = length as u32;
        Some(())
    }

    /// Adds the bytes that `text` begins with, and gives the rest. They are pairs of hexadecimal
    /// digits, perhaps with dots or colons between them.
    #[inline]
    pub fn fill_packed<'t>(&mut self, text: &'t str) -> Option<&'t str> {
        let (mut rest, mut length) = (text.as_bytes(), self.payload.length as usize);
        loop {
            rest = match *rest {
                [high, low, ref rest @ ..] if digit(high) | digit(low) < 16 => {
                    *self.payload.bytes.get_mut(length)? = digit(high) << 4 | digit(low);
                    length += 1;
                    rest
                }
                [b'.' | b':', ref rest @ ..] => rest,
                _ => break,
            };
        }
        self.payload.length = length as u32;
        text.get(text.len() - rest.len()..)
    }

    /// Adds the bytes in `0A1B`, `0A 1B`, `A 1B` or `0x0A,0x1B`.
    pub fn fill_written(&mut self, text: &str) -> Option<()> {
        for word in text.split([' ', ',', '-', '[', ']']).filter(|word| !word.is_empty()) {
            let digits = hexadecimal_digits(word).unwrap_or(word);
            if let [only] = *digits.as_bytes() {
                let byte = self.payload.bytes.get_mut(self.payload.length as usize)?;
                *byte = Some(digit(only)).filter(|&value| value < 16)?;
                self.payload.length += 1;
            } else {
                self.fill_packed(digits).filter(|rest| rest.is_empty())?;
            }
        }
        Some(())
    }

    /// The parameter group of J1939 and NMEA 2000, and the address that the frame goes to.
    fn group(&self) -> (u32, u32) {
        let group = self.payload.key >> 8 & 0x3_ffff;
        let is_broadcast = group >> 8 & 0xff >= 0xf0;
        if is_broadcast { (group, 0xff) } else { (group & !0xff, group & 0xff) }
    }
}

impl Row for Logged<'_> {
    fn append(&self, field: usize, out: &mut String) -> Result<()> {
        let Frame { key, payload: data } = self.payload.as_frame();
        match field {
            TIME => match self.time {
                Time::Text(text) => out.push_str(text),
                Time::Nanos(nanos) => {
                    let (sign, nanos) = (if nanos < 0 { "-" } else { "" }, nanos.abs());
                    write!(out, "{sign}{}.{:09}", nanos / SECOND, nanos % SECOND)?;
                }
            },
            BUS => out.push_str(self.bus),
            LENGTH => write!(out, "{}", data.len())?,
            REMOTE => out.push(if self.is_remote { '1' } else { '0' }),
            ID => append_name(key, out),
            PGN | SOURCE | DESTINATION if key <= HIGHEST_SHORT => {}
            PGN => write!(out, "{}", self.group().0)?,
            SOURCE => hexadecimal(key, 2, out),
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

    fn payload(&self) -> Option<&Payload> {
        Some(&self.payload)
    }

    #[inline]
    fn seconds(&self, field: usize) -> Option<Nanos> {
        match self.time {
            _ if field != TIME => None,
            Time::Text(text) => number(text),
            Time::Nanos(nanos) => Some(nanos),
        }
    }
}

/// The value of a hexadecimal digit, and 16 or more for any other byte.
#[inline]
pub fn digit(byte: u8) -> u8 {
    const VALUES: [u8; 256] = {
        let (mut values, mut byte) = ([u8::MAX; 256], 0);
        while byte < 128 {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value as u8;
            }
            byte += 1;
        }
        values
    };
    VALUES[usize::from(byte)]
}

/// Adds the last `digits` of `number`.
fn hexadecimal(number: u32, digits: u32, out: &mut String) {
    for rank in (0..digits).rev() {
        out.push(char::from(b"0123456789ABCDEF"[(number >> (4 * rank) & 0xf) as usize] & 0x7f));
    }
}
