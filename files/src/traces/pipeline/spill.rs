//! Sorted batches of cases in a temporary file, and merging them.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut, cast_slice, cast_slice_mut, zeroed_vec};

use super::case::Case;
use crate::traces::piece::Label;

const FAILURE: &str =
    "cannot keep the events in a temporary file; set TMPDIR to a folder with room";
const LABELS: [Label; 3] = [Label::Good, Label::Bad, Label::Unknown];

/// What stands before the name and the events of a case. A claim on line 0 is none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    rank: u64,
    label: [u64; 2],
    count: [u64; 2],
    name_bytes: usize,
    events: usize,
    frames: usize,
}

pub struct Spill {
    file: File,
    batches: Vec<Range<u64>>,
}

impl Spill {
    pub fn new() -> Result<Self> {
        Ok(Self { file: tempfile::tempfile().context(FAILURE)?, batches: Vec::new() })
    }

    pub fn write(&mut self, batch: impl Iterator<Item = Case>) -> Result<()> {
        let write = || -> io::Result<u64> {
            let mut out = BufWriter::with_capacity(1 << 16, &self.file);
            for Case { name, rank, label, count, events, frames } in batch {
                let label = label.map_or([0; 2], |(label, line)| [label as u64, line]);
                let count = count.map_or([0; 2], Into::into);
                let parts = [name.as_bytes(), cast_slice(&events), cast_slice(&frames)];
                let (name_bytes, events, frames) = (name.len(), events.len(), frames.len());
                out.write_all(bytes_of(&Header {
                    rank,
                    label,
                    count,
                    name_bytes,
                    events,
                    frames,
                }))?;
                parts.iter().try_for_each(|part| out.write_all(part))?;
            }
            out.stream_position()
        };
        let end = write().context(FAILURE)?;
        self.batches.push(self.batches.last().map_or(0, |batch| batch.end)..end);
        Ok(())
    }

    /// Passes all cases to `sink` in `order`, in which each batch is. Ties go to the earlier batch.
    pub fn merge(
        self,
        order: fn(&Case) -> (u64, &str),
        mut sink: impl FnMut(Case) -> Result<()>,
    ) -> Result<()> {
        let section = |range: &Range<u64>| Section { file: &self.file, rest: range.clone() };
        let mut batches: Vec<_> = self.batches.iter().map(section).map(BufReader::new).collect();
        let mut fronts = BinaryHeap::new();
        for (batch, bytes) in batches.iter_mut().enumerate() {
            fronts.extend(Front::read(bytes, batch, order).context(FAILURE)?);
        }
        while let Some(Front { mut case, events, frames, batch, .. }) = fronts.pop() {
            (case.events, case.frames) = (zeroed_vec(events), zeroed_vec(frames));
            batches[batch].read_exact(cast_slice_mut(&mut case.events)).context(FAILURE)?;
            batches[batch].read_exact(cast_slice_mut(&mut case.frames)).context(FAILURE)?;
            fronts.extend(Front::read(&mut batches[batch], batch, order).context(FAILURE)?);
            sink(case)?;
        }
        Ok(())
    }
}

/// The next case of a batch, whose events are yet to be read.
struct Front {
    case: Case,
    events: usize,
    frames: usize,
    batch: usize,
    order: fn(&Case) -> (u64, &str),
}

impl Front {
    fn read(
        bytes: &mut impl BufRead,
        batch: usize,
        order: fn(&Case) -> (u64, &str),
    ) -> Result<Option<Self>> {
        if bytes.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut header = Header::zeroed();
        bytes.read_exact(bytes_of_mut(&mut header))?;
        let Header { rank, label: [label, label_line], count, name_bytes, events, frames } = header;
        let mut name = vec![0; name_bytes];
        bytes.read_exact(&mut name)?;
        let label = (label_line > 0).then_some((LABELS[label as usize], label_line));
        let count = (count[1] > 0).then_some(count.into());
        let case = Case { name: String::from_utf8(name)?, rank, label, count, ..Case::default() };
        Ok(Some(Self { case, events, frames, batch, order }))
    }
}

/// Reversed, since a heap gives its greatest item first.
impl Ord for Front {
    fn cmp(&self, other: &Self) -> Ordering {
        ((self.order)(&other.case), other.batch).cmp(&((self.order)(&self.case), self.batch))
    }
}

impl PartialOrd for Front {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Front {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Front {}

/// A part of a file that others read too.
struct Section<'a> {
    file: &'a File,
    rest: Range<u64>,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.rest.start))?;
        let read = self.file.take(self.rest.end - self.rest.start).read(buffer)?;
        self.rest.start += read as u64;
        Ok(read)
    }
}
