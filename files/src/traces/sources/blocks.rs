//! The formats with one symbol a line, and a line of some other kind between traces.

use std::io::Read;

use anyhow::{Result, ensure};

use crate::text::utf8;
use crate::traces::assembler::Assembler;
use crate::traces::fields::append_tidy;
use crate::traces::head::Head;
use crate::traces::piece::Label;
use crate::traces::text_lines::TextLines;
use crate::traces::words::{Word, is_blank};

/// Reads traces that blank lines divide.
pub fn read(text: impl Read, traces: &mut Assembler) -> Result<()> {
    let (mut lines, mut name) = (TextLines::new(text), String::new());
    while let Some(line) = lines.next(&mut traces.line)? {
        name.clear();
        append_tidy(utf8(line)?, &mut name);
        if name.is_empty() {
            traces.end_if_begun()?;
        } else {
            traces.push(Word::new(name.as_bytes()))?;
            traces.pause()?;
        }
    }
    traces.end_if_begun()
}

pub fn begins_as_mint(head: &Head) -> bool {
    head.lines().next() == Some("types") && head.lines().any(|line| line == "trace")
}

/// Reads MINT's format. An event is the first word of its line; the values after it are dropped.
pub fn read_mint(text: impl Read, traces: &mut Assembler) -> Result<()> {
    let mut lines = TextLines::new(text);
    let (mut has_types, mut has_trace) = (false, false);
    while let Some(line) = lines.next(&mut traces.line)? {
        let line = utf8(line)?.trim_matches(is_blank);
        match line {
            "" => {}
            "trace" | "negtrace" => {
                if std::mem::replace(&mut has_trace, true) {
                    traces.end()?;
                }
                traces.open.label = if line == "trace" { Label::Good } else { Label::Bad };
            }
            _ if has_trace => {
                traces.push(Word::new(line.split(is_blank).next().unwrap_or(line).as_bytes()))?;
                traces.pause()?;
            }
            "types" => has_types = true,
            _ => ensure!(has_types, "the line `types` or `trace` must come first"),
        }
    }
    if has_trace { traces.end() } else { Ok(()) }
}
