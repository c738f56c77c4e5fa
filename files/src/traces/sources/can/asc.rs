//! Vector's ASCII logs.
//!
//! ```text
//! base hex  timestamps absolute
//!    0.000100 1  18FEF100x  Rx   d 2 00 FF
//!    0.000200 CANFD 1 Rx 123  Name 1 0 2 2 00 FF ...
//! ```

use std::str::SplitAsciiWhitespace;

use super::log::{Dialect, ERROR_FRAME, Line, NO_FRAME};
use crate::traces::frame::{Logged, Time};
use crate::traces::head::Head;
use crate::traces::notation::number;
use crate::traces::piece::Nanos;

/// Among the flags of a `CANFD` line.
const REMOTE_FLAG: u32 = 0x10;

/// How the lines of the header and of comments begin.
const REMARKS: [&str; 7] = ["date", "base", "internal", "no", "begin", "end", "//"];

#[derive(Default)]
pub struct Asc {
    is_decimal: bool,
    /// Whether each time counts from the line before it.
    is_relative: bool,
    now: Nanos,
}

pub fn begins(head: &Head) -> bool {
    let is_base = |line: &str| {
        let words: Vec<_> = line.split_ascii_whitespace().take(3).collect();
        matches!(words[..], ["base", "hex" | "dec", "timestamps" | "no" | "internal"])
    };
    head.lines().any(is_base)
}

impl Dialect for Asc {
    const EXAMPLE: &str = "0.000100 1 123 Rx d 2 00 FF";

    fn parse<'a>(&mut self, line: &'a str) -> Option<Line<'a>> {
        let mut words = line.split_ascii_whitespace();
        let first = words.next()?;
        if first == "base" {
            self.is_decimal = words.next() == Some("dec");
            self.is_relative = words.any(|word| word == "relative");
        }
        if !first.trim_start_matches('-').starts_with(|letter: char| letter.is_ascii_digit()) {
            let is_known = REMARKS.iter().any(|it| first.to_ascii_lowercase().starts_with(it));
            return Some(if is_known { Line::Remark } else { Line::Skipped(NO_FRAME) });
        }
        self.now = number(first)?.checked_add(if self.is_relative { self.now } else { 0 })?;
        let (bus, id, direction) = match (words.next()?, words.next(), words.next()) {
            (_, Some("ErrorFrame"), _) => return Some(Line::Skipped(ERROR_FRAME)),
            ("CANFD", Some(bus), Some(direction)) => (bus, None, direction),
            (bus, Some(id), Some(direction)) => (bus, Some(id), direction),
            _ => return Some(Line::Skipped(NO_FRAME)),
        };
        // Other buses, statistics, and requests to send have lines too.
        if !matches!(direction, "Rx" | "Tx") || bus.parse::<u16>().is_err() {
            return Some(Line::Skipped(NO_FRAME));
        }
        let mut frame = match id {
            Some(id) => self.classic(id, words, line)?,
            None if words.clone().next() == Some("ErrorFrame") => {
                return Some(Line::Skipped(ERROR_FRAME));
            }
            None => self.flexible(words)?,
        };
        (frame.time, frame.bus) = (Time::Nanos(self.now), bus);
        Some(Line::Frame(frame))
    }
}

impl Asc {
    fn radix(&self) -> u32 {
        if self.is_decimal { 10 } else { 16 }
    }

    /// Reads `d LENGTH BYTES...` or `r`.
    fn classic<'a>(
        &self,
        id: &str,
        mut words: SplitAsciiWhitespace,
        line: &str,
    ) -> Option<Logged<'a>> {
        // Where a database has put a name for the identifier, its number ends the line.
        let named = || identified(line.rsplit_once("ID = ")?.1.split(' ').next()?, 10);
        let may_be_name = !id.starts_with(|letter: char| letter.is_ascii_digit());
        let mut frame =
            may_be_name.then(named).flatten().or_else(|| identified(id, self.radix()))?;
        match words.next()? {
            "r" | "R" => frame.is_remote = true,
            "d" | "D" => {
                let length = usize::from_str_radix(words.next()?, self.radix()).ok()?;
                frame.fill(words, length.min(8), self.radix())?;
            }
            _ => return None,
        }
        Some(frame)
    }

    /// Reads `ID [NAME] BRS ESI CODE LENGTH BYTES... DURATION BITS FLAGS`.
    fn flexible<'a>(&self, mut words: SplitAsciiWhitespace) -> Option<Logged<'a>> {
        let mut frame = identified(words.next()?, self.radix())?;
        let mut words = words.skip_while(|word| !matches!(*word, "0" | "1"));
        let length = words.nth(3)?.parse().ok()?;
        frame.fill(&mut words, length, self.radix())?;
        let flags = words.nth(2).and_then(|word| u32::from_str_radix(word, 16).ok());
        frame.is_remote = flags.is_some_and(|flags| flags & REMOTE_FLAG != 0);
        Some(frame)
    }
}

/// An `x` ends an identifier of 29 bits.
fn identified<'a>(word: &str, radix: u32) -> Option<Logged<'a>> {
    let digits = word.strip_suffix(['x', 'X']);
    Logged::new(u32::from_str_radix(digits.unwrap_or(word), radix).ok()?, digits.is_some())
}
