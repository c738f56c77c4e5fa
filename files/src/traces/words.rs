//! Splitting text into words at blanks. Nearly all the time of reading is spent here.

use std::io::{ErrorKind, Read};

use anyhow::Result;

use crate::symbols::too_long;

/// How much text is split at a time. No word can be longer.
const WINDOW: usize = 1 << 16;
/// How many bytes share one mask of separators.
const BLOCK: usize = 64;

/// A run of bytes without a blank.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub bytes: &'a [u8],
    /// The first eight bytes from the start of the word, whatever follows it included.
    window: u64,
}

impl<'a> Word<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let window = bytes.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Self { bytes, window }
    }

    /// A word of up to seven bytes as one number, which no other word has.
    #[inline]
    pub fn packed(self) -> Option<u64> {
        let length = self.bytes.len();
        (length < 8).then(|| {
            let end_mark = 1 << (8 * length);
            self.window & (end_mark - 1) | end_mark
        })
    }
}

/// What is told of each word and each line end, in order.
pub trait Listener {
    fn word(&mut self, word: Word) -> Result<()>;
    fn line_end(&mut self) -> Result<()>;
    /// All that has arrived has been told, and more may be long in coming.
    fn pause(&mut self) -> Result<()>;
}

/// Splits `text`, and tells of a line end after it.
pub fn split(text: impl Read, listener: &mut impl Listener) -> Result<()> {
    let mut text = text.chain(&b"\n"[..]);
    // The spare block lets the last block and the last word be read at full width.
    let mut buffer = vec![0; WINDOW + BLOCK];
    let mut held = 0;
    loop {
        match text.read(&mut buffer[held..WINDOW]) {
            Ok(0) if held == 0 => return Ok(()),
            Ok(0) => return Err(too_long(&String::from_utf8_lossy(&buffer[..held]))),
            Ok(read) => held += read,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error.into()),
        }
        plain_blanks(&mut buffer[..held]);
        let done = split_window(&buffer, held, listener)?;
        buffer.copy_within(done..held, 0);
        held -= done;
        listener.pause()?;
    }
}

/// Tells of each word that ends in the first `length` bytes, and returns where the next begins.
#[inline(never)]
fn split_window(buffer: &[u8], length: usize, listener: &mut impl Listener) -> Result<usize> {
    let mut start = 0;
    for (base, block) in (0..length).step_by(BLOCK).zip(buffer.as_chunks().0) {
        let mut candidates = low_bytes(block) & u64::MAX >> (base + BLOCK).saturating_sub(length);
        while candidates != 0 {
            let offset = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let (end, byte) = (base + offset, block[offset]);
            if !matches!(byte, b' ' | b'\t'..=b'\r') {
                continue;
            }
            if end > start {
                let window = buffer[start..].first_chunk().map_or(0, |&b| u64::from_le_bytes(b));
                listener.word(Word { bytes: &buffer[start..end], window })?;
            }
            if byte == b'\n' {
                listener.line_end()?;
            }
            start = end + 1;
        }
    }
    Ok(start)
}

/// A bit for each byte that is a blank or a control character.
#[inline]
fn low_bytes(block: &[u8; BLOCK]) -> u64 {
    // The comparisons compile to vector instructions; a product gathers eight of them in a byte.
    let flags = block.map(|byte| u8::from(byte <= b' '));
    let gather = |flags| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, &eight| mask << 8 | gather(eight))
}

/// Overwrites Unicode's other blanks, and the byte-order marks of joined files, with plain blanks.
fn plain_blanks(text: &mut [u8]) {
    for base in (0..text.len()).step_by(BLOCK) {
        let end = text.len().min(base + BLOCK);
        if text[base..end].is_ascii() {
            continue;
        }
        for at in base..end {
            let width = match text[at] {
                0xc2 => 2,
                0xe1..=0xe3 | 0xef => 3,
                _ => continue,
            };
            if let Some(bytes) = text.get_mut(at..at + width)
                && str::from_utf8(bytes).is_ok_and(|letter| letter.starts_with(is_blank))
            {
                bytes.fill(b' ');
            }
        }
    }
}

/// Whether `letter` separates words.
pub fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

/// The text before the first `byte` and the text after it. On a short way, this is quicker
/// than `split_once`.
#[inline]
pub fn split_at_byte(text: &str, byte: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|it| it == byte)?;
    Some((&text[..at], &text[at + 1..]))
}
