//! Turning a file's bytes into UTF-8 with `\n` line ends, and numbers into words.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use anyhow::{Result, anyhow};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use crate::symbols::excerpt;

/// The contents of a file or a pipe.
pub type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// Stands for bytes that mean nothing in their encoding. It is never part of UTF-8.
const MALFORMED: u8 = 0xff;

/// At least the first `length` bytes, and all of `bytes` again.
///
/// There are fewer if the input ends, or has to wait after a shorter line.
pub fn peek(mut bytes: Bytes, length: usize) -> io::Result<(Vec<u8>, Bytes)> {
    let (mut start, mut filled) = (vec![0; 1 << 16], 0);
    while filled < length && !start[..filled].iter().skip(1).any(|&byte| byte == b'\n') {
        match bytes.read(&mut start[filled..]) {
            Ok(0) => break,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            read => filled += read?,
        }
    }
    start.truncate(filled);
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// Decodes `bytes` as their byte-order mark says, else as `encoding`, else as UTF-8.
///
/// Malformed bytes stay malformed, so that readers can leave [`utf8`] to each distinct symbol, and
/// know its line.
pub fn decode<'a>(bytes: Bytes<'a>, encoding: Option<&'static Encoding>) -> io::Result<Bytes<'a>> {
    let (start, mut text) = peek(bytes, 3)?;
    let (encoding, mark) = Encoding::for_bom(&start).unwrap_or((encoding.unwrap_or(UTF_8), 0));
    text.read_exact(&mut [0; 3][..mark])?;
    if encoding != UTF_8 {
        let decoder = Some(encoding.new_decoder_without_bom_handling());
        text = Box::new(Decoded { bytes: BufReader::new(text), decoder, ready: Cursor::default() });
    }
    Ok(text)
}

/// Turns `\r\n` and a lone `\r` into `\n`, so that every reader counts lines alike.
pub fn with_plain_line_ends(text: Bytes) -> Bytes {
    Box::new(LineEnds { text, after_return: false })
}

/// Whether the `start` of a text has letters beyond ASCII, and all as UTF-8 writes them.
pub fn is_plainly_utf8(start: &[u8]) -> bool {
    let mut chunks = start.utf8_chunks();
    chunks.next().is_some_and(|chunk| !chunk.valid().is_ascii()) && chunks.next().is_none()
}

/// The whole of a text that is already in memory.
pub fn decode_all(bytes: &[u8]) -> Result<String> {
    Ok(io::read_to_string(with_plain_line_ends(decode(Box::new(bytes), None)?))?)
}

/// Checks a part of what [`decode`] gave.
#[inline]
pub fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| {
        anyhow!(
            "`{}` is not UTF-8, or not in the encoding that was given; \
             name the file's encoding, as in --encoding windows-1252",
            excerpt(&String::from_utf8_lossy(bytes))
        )
    })
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// A number and its noun: "1 trace", "1,200 traces".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Text in another encoding, as UTF-8.
struct Decoded<R> {
    bytes: R,
    /// Until the input has ended.
    decoder: Option<Decoder>,
    ready: Cursor<Vec<u8>>,
}

impl<R: BufRead> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder
            && self.ready.fill_buf()?.is_empty()
        {
            let (bytes, mut text) = (self.bytes.fill_buf()?, vec![0; 1 << 14]);
            let (outcome, read, written) =
                decoder.decode_to_utf8_without_replacement(bytes, &mut text, bytes.is_empty());
            text.truncate(written);
            match outcome {
                DecoderResult::Malformed(..) => text.push(MALFORMED),
                DecoderResult::InputEmpty if bytes.is_empty() => self.decoder = None,
                _ => {}
            }
            self.bytes.consume(read);
            self.ready = Cursor::new(text);
        }
        self.ready.read(buffer)
    }
}

struct LineEnds<R> {
    text: R,
    after_return: bool,
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.text.read(buffer)?;
            if read == 0 || !self.after_return && memchr::memchr(b'\r', &buffer[..read]).is_none() {
                return Ok(read);
            }
            let mut kept = 0;
            for at in 0..read {
                let byte = buffer[at];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}
