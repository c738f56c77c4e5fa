//! The start of a text, which tells its format and its layout.

use std::io::{self, ErrorKind, Read};

/// How much of a text is looked at.
const BYTES: usize = 1 << 16;
const LINES: usize = 100;

/// Its first hundred lines.
#[derive(Default)]
pub struct Head {
    pub text: String,
    /// Whether its last line may go on.
    pub is_cut: bool,
}

impl Head {
    /// Reads the start of `text`, and returns it with all the bytes that were taken.
    ///
    /// A pipe may deliver no more for a long time, so this stops once the complete lines so far
    /// are `enough`.
    pub fn read(
        text: &mut impl Read,
        mut enough: impl FnMut(&Self) -> bool,
    ) -> io::Result<(Self, Vec<u8>)> {
        let (mut bytes, mut length) = (vec![0; BYTES], 0);
        let head = loop {
            let read = match text.read(&mut bytes[length..]) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                read => read?,
            };
            length += read;
            let end_mark = if bytes[..length].contains(&b'\n') { b'\n' } else { b'\r' };
            if let Some(end) = memchr::memchr_iter(end_mark, &bytes[..length]).nth(LINES - 1) {
                break Self::of(&bytes[..end], false);
            }
            if read == 0 || length == BYTES {
                break Self::of(&bytes[..length], read > 0);
            }
            if let Some(end) = memchr::memrchr(end_mark, &bytes[length - read..length]) {
                let head = Self::of(&bytes[..length - read + end], false);
                if enough(&head) {
                    break head;
                }
            }
        };
        bytes.truncate(length);
        Ok((head, bytes))
    }

    fn of(bytes: &[u8], is_cut: bool) -> Self {
        let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n");
        Self { text, is_cut }
    }

    /// The lines that are not blank, each with the number of lines above it.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty())
    }

    /// The lines that are not blank, without blanks at their ends.
    pub fn lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.numbered().map(|(_, line)| line.trim())
    }
}
