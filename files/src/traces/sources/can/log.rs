//! Reading a CAN log line by line, in any dialect.

use std::io::Read;

use anyhow::{Result, bail};

use crate::symbols::excerpt;
use crate::traces::assembler::Assembler;
use crate::traces::frame::{Logged, schema};
use crate::traces::pipeline::Pipeline;
use crate::traces::text_lines::{TextLines, as_shown};

pub const ERROR_FRAME: &str = "with an error frame";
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

    /// Why the lines so far cannot be used.
    fn objection(&self) -> Option<&'static str> {
        None
    }
}

pub fn read<D: Dialect>(text: impl Read, mut dialect: D, traces: &mut Assembler) -> Result<()> {
    let mut pipeline = Pipeline::new(&schema(), "line", traces)?;
    let mut lines = TextLines::new(text);
    while let Some(bytes) = lines.next(&mut pipeline.traces().line)? {
        // Only comments and dates can be other than ASCII, in whatever encoding.
        let line = as_shown(bytes);
        let line = line.trim_ascii_end();
        let parsed = if line.is_empty() { Some(Line::Remark) } else { dialect.parse(line) };
        if let Some(objection) = dialect.objection() {
            bail!(objection);
        }
        match parsed {
            Some(Line::Frame(frame)) => pipeline.take(&frame)?,
            Some(Line::Skipped(why)) => pipeline.skip(why),
            Some(Line::Gap) => {
                pipeline.skip("with a count of dropped frames");
                pipeline.gap();
            }
            Some(Line::Remark) => {}
            None => bail!(
                "`{}` is not a whole CAN frame such as `{}`",
                excerpt(line.trim_start()),
                D::EXAMPLE
            ),
        }
    }
    pipeline.close()
}
