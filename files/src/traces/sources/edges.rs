//! The untidy ends of a recording.
//!
//! A prompt or a banner above it is normal, and so is a first or a last line that was cut off.
//! Such lines are counted. Between two whole records, one that makes no sense is damage.

use anyhow::{Error, Result};

use crate::traces::assembler::Assembler;

/// The most lines that may make no sense above the first record, and below the last.
const ABOVE: usize = 100;
const BELOW: usize = 3;

#[derive(Default)]
pub struct Edges {
    has_begun: bool,
    /// How many lines have made no sense since the last record.
    strays: usize,
    /// The first of them, and what is wrong with it.
    first: Option<(u64, Error)>,
}

impl Edges {
    /// For records below a header, where only the end can be untidy.
    pub fn below_header() -> Self {
        Self { has_begun: true, ..Self::default() }
    }

    /// Call it before each whole record.
    #[inline]
    pub fn record(&mut self, traces: &mut Assembler) -> Result<()> {
        if self.strays > 0 {
            self.settle(!self.has_begun, "above the first whole record", traces)?;
        }
        self.has_begun = true;
        Ok(())
    }

    /// Takes a line that makes no sense.
    pub fn stray(&mut self, error: Error, traces: &mut Assembler) -> Result<()> {
        self.first.get_or_insert((traces.line, error));
        self.strays += 1;
        let most = if self.has_begun { BELOW } else { ABOVE };
        if self.strays > most { self.settle(false, "", traces) } else { Ok(()) }
    }

    /// Call it at the end of the file.
    pub fn end(mut self, traces: &mut Assembler) -> Result<()> {
        self.settle(self.has_begun, "below the last whole record", traces)
    }

    #[cold]
    fn settle(&mut self, is_normal: bool, place: &str, traces: &mut Assembler) -> Result<()> {
        if let Some((line, error)) = self.first.take().filter(|_| !is_normal) {
            traces.line = line;
            return Err(error);
        }
        (0..std::mem::take(&mut self.strays)).for_each(|_| traces.remarks.skip(place));
        Ok(())
    }
}
