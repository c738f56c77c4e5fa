//! Reading a CAN log line by line, in any dialect.

use std::io::Read;

use anyhow::{Result, anyhow};

use crate::symbols::excerpt;
use crate::traces::assembler::Assembler;
use crate::traces::frame::{Logged, schema};
use crate::traces::head::Head;
use crate::traces::piece::Payload;
use crate::traces::pipeline::Pipeline;
use crate::traces::sources::edges::Edges;
use crate::traces::text_lines::{TextLines, as_shown};

pub const ERROR_FRAME: &str = "with an error frame";
pub const XL_FRAME: &str = "with a CAN XL frame";
pub const NO_FRAME: &str = "with no CAN frame";

/// What a line of a log holds.
pub enum Line<'a> {
    Frame(Logged<'a>),
    /// Something else that happened. The text goes on from "skipped 3 lines".
    Skipped(&'static str),
    /// The recorder says that it has lost frames.
    Gap,
    /// A comment or a part of the header.
    Remark,
}

/// A format of CAN logs.
pub trait Dialect {
    /// A frame in this format, for a message.
    const EXAMPLE: &str;

    /// Reads a line that is not blank. `None` if it makes no sense.
    fn parse<'a>(&mut self, line: &'a str) -> Option<Line<'a>>;
}

/// Whether a line of `head` is a frame in this dialect.
pub fn has_frame(head: &Head, mut dialect: impl Dialect) -> bool {
    head.lines()
        .any(|line| matches!(dialect.parse(&as_shown(line.as_bytes())), Some(Line::Frame(_))))
}

pub fn read<D: Dialect>(text: impl Read, mut dialect: D, traces: &mut Assembler) -> Result<()> {
    let mut pipeline = Pipeline::new(&schema(), "line", traces)?;
    let (mut lines, mut edges) = (TextLines::new(text), Edges::default());
    let mut lengths = Lengths::new();
    while let Some((bytes, is_unended)) = lines.next_or_unended(&mut pipeline.traces().line)? {
        // Only comments and dates can be other than ASCII, in whatever encoding.
        let line = as_shown(bytes);
        let line = line.trim_ascii_end();
        let parsed = if line.is_empty() { Some(Line::Remark) } else { dialect.parse(line) };
        match &parsed {
            Some(Line::Frame(frame))
                if !lengths.is_cut_off(frame, is_unended && line.contains('#')) =>
            {
                edges.record(pipeline.traces())?;
                pipeline.take(frame)?;
            }
            Some(Line::Skipped(why)) => pipeline.skip(why),
            Some(Line::Gap) => {
                pipeline.skip("with a count of dropped frames");
                pipeline.gap();
            }
            Some(Line::Remark) => {}
            Some(Line::Frame(_)) | None => {
                let line = excerpt(line.trim_start());
                let error = anyhow!("`{line}` is not a whole CAN frame such as `{}`", D::EXAMPLE);
                edges.stray(error, pipeline.traces())?;
            }
        }
    }
    edges.end(pipeline.traces())?;
    pipeline.close()
}

/// A prime above the number of short identifiers.
const SLOTS: usize = 2053;

/// For each identifier its last length, and how often in a row that came. Of two that share a slot,
/// the later has it.
pub struct Lengths(Vec<(u32, u32, u8)>);

impl Lengths {
    pub fn new() -> Self {
        Self(vec![(0, 0, 0); SLOTS])
    }

    /// A line that does not give its length can be cut between two bytes and still make sense. So
    /// where the file ends in a frame, that must not be shorter than the last three of its kind.
    #[inline]
    pub fn is_cut_off(&mut self, frame: &Logged, is_unended: bool) -> bool {
        let Payload { key, length, .. } = frame.payload;
        let slot = &mut self.0[key as usize % SLOTS];
        let (last_key, usual, times) = *slot;
        let times_now =
            if (last_key, usual) == (key, length) { times.saturating_add(1) } else { 1 };
        *slot = (key, length, times_now);
        is_unended && !frame.is_remote && last_key == key && length < usual && times >= 3
    }
}
