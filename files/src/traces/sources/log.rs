//! Any text log, whose lines a regular expression takes apart.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use regex::{CaptureLocations, Regex};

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
    let schema = Schema { names, may_lack_case: true, ..Schema::default() };
    let mut pipeline = Pipeline::new(&schema, "line", traces)?;
    let (mut lines, mut groups) = (TextLines::new(text), pattern.capture_locations());
    while let Some(bytes) = lines.next(&mut pipeline.traces().line)? {
        let line = as_shown(bytes);
        // So that `$` finds the end of the last word.
        let line = line.trim_end();
        if line.is_empty() {
        } else if pattern.captures_read(&mut groups, line).is_some() {
            pipeline.take(&Match { bytes, line, groups: &groups })?;
        } else {
            pipeline.skip("that --pattern does not match");
        }
    }
    pipeline.close()
}

struct Match<'a> {
    bytes: &'a [u8],
    line: &'a str,
    groups: &'a CaptureLocations,
}

impl Row for Match<'_> {
    fn append(&self, group: usize, out: &mut String) -> Result<()> {
        let Some((start, end)) = self.groups.get(group) else { return Ok(()) };
        // Bytes that are no text do harm only in a field that is used, or where they end one.
        if !self.bytes.is_ascii() {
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
