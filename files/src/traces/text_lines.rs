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

/// A line of a raw log as a terminal shows it: without colour codes, with plain blanks, and with
/// the replacement character for bytes that are no text.
#[inline]
pub fn as_shown(line: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(line) {
        Ok(text) if text.is_ascii() && memchr::memchr(0x1b, line).is_none() => text.into(),
        _ => {
            let is_odd_blank = |letter: char| !letter.is_ascii() && is_blank(letter);
            COLOUR.replace_all(&String::from_utf8_lossy(line), "").replace(is_odd_blank, " ").into()
        }
    }
}

pub struct TextLines<R> {
    text: R,
    buffer: Vec<u8>,
    /// The part of `buffer` that is yet to be handed out.
    start: usize,
    end: usize,
}

impl<R: Read> TextLines<R> {
    /// `text` must end with a line end.
    pub fn new(text: R) -> Self {
        Self { text, buffer: vec![0; 1 << 16], start: 0, end: 0 }
    }

    /// The next line without its line end, which `number` counts.
    #[inline]
    pub fn next(&mut self, number: &mut u64) -> Result<Option<&[u8]>> {
        *number += 1;
        let mut searched = 0;
        loop {
            let rest = &self.buffer[self.start + searched..self.end];
            if let Some(length) = memchr::memchr(b'\n', rest) {
                let line = self.start..self.start + searched + length;
                self.start = line.end + 1;
                return Ok(Some(&self.buffer[line]));
            }
            searched = self.end - self.start;
            if !self.fill()? {
                *number -= 1;
                return Ok(None);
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
