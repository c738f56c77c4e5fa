//! Any text log, whose lines a regular expression takes apart.

use std::borrow::Cow;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use regex::{CaptureLocations, Regex};

use super::can::columns::Columns;
use super::edges::Edges;
use crate::text::utf8;
use crate::traces::assembler::Assembler;
use crate::traces::fields::{Row, Schema, append_tidy};
use crate::traces::options::Options;
use crate::traces::pipeline::Pipeline;
use crate::traces::text_lines::{TextLines, as_shown};

const EXAMPLE: &str = r"as in --pattern '(?<case>\d+) (?<event>\w+)'";

/// The pattern, and the names of its groups.
pub fn pattern(options: &Options) -> Result<(Regex, Vec<String>)> {
    let text =
        options.pattern.as_ref().with_context(|| format!("a log needs a pattern, {EXAMPLE}"))?;
    let pattern = Regex::new(text).context("--pattern")?;
    let names = pattern.capture_names().map(|it| it.unwrap_or_default().to_owned()).collect();
    Ok((pattern, names))
}

pub fn read(text: impl Read, traces: &mut Assembler) -> Result<()> {
    let (pattern, names) = pattern(traces.options)?;
    ensure!(names.iter().any(|name| !name.is_empty()), "--pattern needs named groups, {EXAMPLE}");
    let mut frames = Columns::find(&names, traces.options)?;
    let mut pipeline = match &frames {
        Some(columns) => columns.pipeline(&names, "line", traces)?,
        None => {
            let schema = Schema { names, may_lack_case: true, ..Schema::default() };
            Pipeline::new(&schema, "line", traces)?
        }
    };
    let (mut lines, mut groups) = (TextLines::new(text), pattern.capture_locations());
    let mut edges = Edges::default();
    while let Some((bytes, is_unended)) = lines.next_or_unended(&mut pipeline.traces().line)? {
        let line = as_shown(bytes);
        let may_be_broken = matches!(line, Cow::Owned(_));
        // So that `$` finds the end of the last word.
        let line = line.trim_end();
        if line.is_empty() {
            continue;
        } else if pattern.captures_read(&mut groups, line).is_none() {
            pipeline.skip("that --pattern does not match");
            continue;
        }
        let row = &Match { bytes, may_be_broken, line, groups: &groups };
        match &mut frames {
            Some(columns) => columns.take((row, is_unended), &mut edges, &mut pipeline)?,
            None => pipeline.take(row)?,
        }
    }
    edges.end(pipeline.traces())?;
    pipeline.close()
}

struct Match<'a> {
    bytes: &'a [u8],
    may_be_broken: bool,
    line: &'a str,
    groups: &'a CaptureLocations,
}

impl Row for Match<'_> {
    fn append(&self, group: usize, out: &mut String) -> Result<()> {
        let Some((start, end)) = self.groups.get(group) else { return Ok(()) };
        // Bytes that are no text do harm only in a field that is used, or where they end one.
        if self.may_be_broken {
            let field = &self.line[start..end];
            let mark = char::REPLACEMENT_CHARACTER;
            if field.contains(mark) || self.line[end..].starts_with(mark) {
                utf8(self.bytes)?;
            }
        }
        append_tidy(&self.line[start..end], out);
        Ok(())
    }
}
