//! Turning a file's bytes into UTF-8 with `\n` line ends.

use std::io::{self, Read};

use anyhow::{Result, anyhow};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::symbols::excerpt;

/// Decodes `bytes` as their byte-order mark says, else as `encoding`.
///
/// Without either they pass unchecked, so that readers can leave [`utf8`] to each distinct symbol.
pub fn decode(bytes: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    let text = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    LineEnds { text, after_return: false }
}

/// The whole of a text that is already in memory.
pub fn decode_all(bytes: &[u8]) -> Result<String> {
    let mut text = String::new();
    decode(bytes, None).read_to_string(&mut text)?;
    Ok(text)
}

/// Checks a part of what [`decode`] gave.
pub fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| {
        anyhow!(
            "`{}` is not UTF-8; name the file's encoding, as in --encoding windows-1252",
            excerpt(&String::from_utf8_lossy(bytes))
        )
    })
}

/// Turns `\r\n` and a lone `\r` into `\n`, so that every reader counts lines alike.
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
