//! The rows and cells of a table, with the lines that they stand on.

use std::io::{BufRead, BufReader, Chain, Read};
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use csv::{ByteRecord, ReaderBuilder};

use crate::symbols::excerpt;
use crate::text::{count, utf8};
use crate::traces::fields::{Row, append_tidy, is_tidy};
use crate::traces::words::is_blank;

type LineEnd = &'static [u8];

/// The rows of a table that are not blank.
pub struct Rows<R> {
    /// Two line ends follow the text. Only a row with an open quote can reach the second.
    reader: csv::Reader<Chain<Chain<BufReader<R>, LineEnd>, LineEnd>>,
    row: ByteRecord,
    separator: u8,
    skipped: u64,
    /// What stands for an empty cell.
    pub unset: Option<&'static [u8]>,
}

impl<R: Read> Rows<R> {
    /// Begins below the first `skipped` lines of `text`.
    pub fn new(text: R, separator: u8, skipped: usize) -> Result<Self> {
        let mut text = BufReader::new(text);
        for _ in 0..skipped {
            text.skip_until(b'\n')?;
        }
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_reader(text.chain(&b"\n"[..]).chain(&b"\n"[..]));
        Ok(Self { reader, row: ByteRecord::new(), separator, skipped: skipped as u64, unset: None })
    }

    /// Moves to the next row, if there is one, and sets `line` to where it begins.
    pub fn advance(&mut self, line: &mut u64) -> Result<bool> {
        let above = self.reader.position().line();
        while self.reader.read_byte_record(&mut self.row)? {
            let is_closed = !self.reader.get_ref().get_ref().1.is_empty();
            let inner_ends = match self.reader.position().line() - above {
                1 if is_closed => 0,
                _ => memchr::memchr_iter(b'\n', self.row.as_slice()).count() as u64,
            };
            *line =
                self.skipped + self.reader.position().line() - inner_ends - u64::from(is_closed);
            ensure!(is_closed, "a quote in this row is never closed");
            if self.separator == b' ' {
                self.row = self.row.iter().filter(|cell| !cell.is_empty()).collect();
            }
            let all = self.row.as_slice();
            if all.iter().any(u8::is_ascii_graphic) || !utf8(all)?.chars().all(is_blank) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn len(&self) -> usize {
        self.row.len()
    }

    /// Whether the text ends in this row without a line end, so that it may be cut off.
    pub fn is_unended(&self) -> bool {
        self.reader.get_ref().get_ref().0.get_ref().1.is_empty()
    }

    /// Refuses a row whose cells may have slipped. Empty cells at its end do no harm.
    pub fn check_width(&self, allowed: RangeInclusive<usize>) -> Result<()> {
        let mut extra = self.row.iter().skip(*allowed.end());
        ensure!(
            self.row.len() >= *allowed.start() && extra.all(|cell| cell.trim_ascii().is_empty()),
            "the row that begins `{}` has {}, and the first row {}; \
             a cell with a separator in it needs quotes",
            excerpt(&String::from_utf8_lossy(self.row.get(0).unwrap_or_default())),
            count(self.row.len(), "cell"),
            allowed.end()
        );
        Ok(())
    }

    /// A cell as it stands.
    pub fn raw(&self, column: usize) -> &[u8] {
        self.row.get(column).filter(|&cell| Some(cell) != self.unset).unwrap_or_default()
    }

    /// Every cell of the row.
    pub fn cells(&self) -> Result<Vec<String>> {
        let cell = |column| {
            let mut text = String::new();
            self.append(column, &mut text).map(|()| text)
        };
        (0..self.row.len()).map(cell).collect()
    }
}

impl<R: Read> Row for Rows<R> {
    /// A cell has one blank for each run of blanks inside it, and none around it.
    #[inline]
    fn append(&self, column: usize, out: &mut String) -> Result<()> {
        let raw = utf8(self.raw(column))?;
        if is_tidy(raw) {
            out.push_str(raw);
            return Ok(());
        }
        let is_row = |line: &str| line.contains(char::from(self.separator));
        ensure!(
            self.separator == b' ' || !raw.lines().skip(1).any(is_row),
            "the cell `{}` seems to hold several rows; a quote in a cell is written \"\"",
            excerpt(raw)
        );
        // After a blank, as in `1, "a"`, the parser takes quotes for text.
        let quoted = raw.strip_prefix(' ').and_then(|cell| cell.trim().strip_prefix('"'));
        let unquoted = quoted.and_then(|cell| Some(cell.strip_suffix('"')?.replace("\"\"", "\"")));
        append_tidy(unquoted.as_deref().unwrap_or(raw), out);
        Ok(())
    }
}
