//! The lines of a text, one at a time.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::words::is_blank;

/// A longer line is refused, so that a file without line ends cannot fill the memory.
const MAX_LINE_BYTES: usize = 64 << 20;

static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("the pattern is well formed"));

pub fn without_colours(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') { COLOUR.replace_all(text, "") } else { text.into() }
}

/// A line of a raw log as a terminal shows it: without colour codes, with plain blanks, and with
/// the replacement character for bytes that are no text.
#[inline]
pub fn as_shown(line: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(line) {
        Ok(text) if text.is_ascii() && memchr::memchr(0x1b, line).is_none() => text.into(),
        _ => {
            let is_odd_blank = |letter: char| !letter.is_ascii() && is_blank(letter);
            without_colours(&String::from_utf8_lossy(line)).replace(is_odd_blank, " ").into()
        }
    }
}

pub struct TextLines<R> {
    text: R,
    buffer: Vec<u8>,
    /// The part of `buffer` that is yet to be handed out.
    start: usize,
    end: usize,
    /// Whether the text has ended without a line end.
    is_unended: bool,
}

impl<R: Read> TextLines<R> {
    pub fn new(text: R) -> Self {
        Self { text, buffer: vec![0; 1 << 16], start: 0, end: 0, is_unended: false }
    }

    /// The next line without its line end, which `number` counts.
    #[inline]
    pub fn next(&mut self, number: &mut u64) -> Result<Option<&[u8]>> {
        Ok(self.next_or_unended(number)?.map(|(line, _)| line))
    }

    /// The same, and whether the text ends in that line, which may then be cut off.
    #[inline]
    pub fn next_or_unended(&mut self, number: &mut u64) -> Result<Option<(&[u8], bool)>> {
        *number += 1;
        let mut searched = 0;
        loop {
            let rest = &self.buffer[self.start + searched..self.end];
            if let Some(length) = memchr::memchr(b'\n', rest) {
                let line = self.start..self.start + searched + length;
                self.start = line.end + 1;
                return Ok(Some((&self.buffer[line], false)));
            }
            searched = self.end - self.start;
            if self.is_unended || !self.fill()? {
                let line = std::mem::replace(&mut self.start, self.end)..self.end;
                self.is_unended = !line.is_empty();
                *number -= u64::from(line.is_empty());
                return Ok(self.is_unended.then(|| (&self.buffer[line], true)));
            }
        }
    }

    /// Reads on, and says whether there was more.
    fn fill(&mut self) -> Result<bool> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.end == self.buffer.len() {
            ensure!(
                self.end < MAX_LINE_BYTES,
                "this line has {} MiB or more",
                MAX_LINE_BYTES >> 20
            );
            self.buffer.resize(2 * self.end, 0);
        }
        match self.text.read(&mut self.buffer[self.end..]) {
            Ok(0) => return Ok(false),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            read => self.end += read?,
        }
        Ok(true)
    }
}
