//! PCAN's trace files, from version 1.0 to 3.0.

use super::log::{Dialect, ERROR_FRAME, Line, NO_FRAME, XL_FRAME};
use crate::traces::frame::{Logged, Time};
use crate::traces::head::Head;
use crate::traces::notation::number;

/// The columns before the data, by the letters of `$COLUMNS`: number, offset in milliseconds, type,
/// bus, identifier, direction, reserved, and the length in bytes (`l`) or as its code (`L`).
const LAYOUTS: [(&str, &str); 6] = [
    ("1.0", "NOIL"),
    ("1.1", "NOTIL"),
    ("1.2", "NOBTIL"),
    ("1.3", "NOBTIRL"),
    ("2.0", "NOTIdl"),
    ("2.1", "NOTBIdRL"),
];

/// The lengths that the codes from 9 up stand for in CAN FD.
const LONG: [usize; 7] = [12, 16, 20, 24, 32, 48, 64];

pub struct Trc {
    columns: String,
}

impl Default for Trc {
    /// The first version does not name itself.
    fn default() -> Self {
        Self { columns: LAYOUTS[0].1.into() }
    }
}

pub fn begins(head: &Head) -> bool {
    head.lines().any(|line| line.starts_with(";$FILEVERSION"))
}

impl Dialect for Trc {
    const EXAMPLE: &str = "1) 48.6 Rx 0123 2 00 FF";

    fn parse<'a>(&mut self, line: &'a str) -> Option<Line<'a>> {
        if let Some(comment) = line.trim_ascii_start().strip_prefix(';') {
            if let Some(version) = comment.strip_prefix("$FILEVERSION=") {
                let layout = LAYOUTS.iter().find(|(known, _)| *known == version);
                self.columns = layout.map_or("", |(_, columns)| columns).into();
            } else if let Some(columns) = comment.strip_prefix("$COLUMNS=") {
                self.columns = columns.replace([',', ' ', 'D'], "");
            }
            return Some(Line::Remark);
        }
        let mut words = line.split_ascii_whitespace();
        let (mut time, mut kind, mut bus, mut id, mut length) = ("", "DT", "", "", None);
        for column in self.columns.bytes() {
            let word = words.next()?;
            match (column, word) {
                (b'O', _) => time = word,
                (b'B', _) => bus = word,
                (b'T', "Rx" | "Tx" | "DT" | "RR" | "FD" | "FB" | "FE" | "BI") => kind = word,
                (b'T', "Error" | "ER") => return Some(Line::Skipped(ERROR_FRAME)),
                (b'T', "XL") => return Some(Line::Skipped(XL_FRAME)),
                (b'T', "Warng" | "ST" | "EC" | "EV" | "PE" | "OF" | "EN") | (b'I', "FFFFFFFF") => {
                    return Some(Line::Skipped(NO_FRAME));
                }
                (b'T', _) => return None,
                (b'I', _) => id = word,
                (b'l' | b'L', _) => length = Some((column, word.parse::<usize>().ok()?)),
                _ => {}
            }
        }
        let mut frame = Logged::new(u32::from_str_radix(id, 16).ok()?, id.len() > 4)?;
        (frame.time, frame.bus) = (Time::Nanos(number(time)? / 1000), bus);
        let length = match length? {
            (b'L', code @ 9..) if matches!(kind, "FD" | "FB" | "FE" | "BI") => {
                *LONG.get(code - 9)?
            }
            (b'L', code) => code.min(8),
            (_, length) => length,
        };
        match words.clone().next() {
            Some("ERROR") => return Some(Line::Skipped(ERROR_FRAME)),
            first if kind == "RR" || first == Some("RTR") => frame.is_remote = true,
            _ => frame.fill(words, length, 16)?,
        }
        Some(Line::Frame(frame))
    }
}
