//! The annotations that `sigrok-cli` prints: `1200-1280 i2c-1: Address write: 15`.

use std::fmt::Write;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use crate::symbols::excerpt;
use crate::text::utf8;
use crate::traces::assembler::Assembler;
use crate::traces::fields::{Preset, Row, Schema, append_tidy};
use crate::traces::head::Head;
use crate::traces::pipeline::Pipeline;
use crate::traces::text_lines::TextLines;
use crate::traces::words::is_blank;

pub const FIELDS: [&str; 6] = ["time", "decoder", "name", "word", "value", "text"];
const TIME: usize = 0;
const DECODER: usize = 1;
const NAME: usize = 2;
const WORD: usize = 3;
const VALUE: usize = 4;

/// What to do with the recording at `path`.
pub fn command(path: &Path) -> String {
    let file = format!("'{}'", path.display().to_string().replace('\'', r"'\''"));
    format!(
        "this is a recording of signals, which must be decoded first. For I2C:\n  \
         sigrok-cli -i {file} -P i2c:scl=SCL:sda=SDA -A i2c=addr-data \
         --protocol-decoder-samplenum | posigram learn -\n\
         `sigrok-cli -i {file} --show` names its channels, and `sigrok-cli -L` the other decoders"
    )
}

pub fn begins(head: &Head) -> bool {
    head.lines().next().is_some() && head.lines().all(|line| Annotation::parse(line).is_some())
}

pub fn read(text: impl Read, traces: &mut Assembler) -> Result<()> {
    let options = traces.options;
    let preset = Preset {
        event: vec![NAME],
        time: Some(TIME),
        counts_samples: true,
        telling: Some(DECODER),
        ..Preset::default()
    };
    let names = FIELDS.map(Into::into).into();
    let schema =
        Schema { names, hexadecimal: vec![VALUE], preset: Some(preset), ..Schema::default() };
    traces.source.has_packets = true;
    let mut pipeline = Pipeline::new(&schema, "annotation", traces)?;
    let (mut lines, mut transfer, mut latest) = (TextLines::new(text), Transfer::default(), None);
    while let Some(line) = lines.next(&mut pipeline.traces().line)? {
        let line = utf8(line)?.trim_matches(is_blank);
        if line.is_empty() {
            continue;
        }
        let mut annotation = Annotation::parse(line).with_context(|| {
            format!("`{}` is not an annotation such as `i2c-1: Start`", excerpt(line))
        })?;
        // A decoder may tell of a part, such as one bit, before the whole.
        latest = annotation.sample.max(latest);
        annotation.sample = latest;
        let is_i2c = annotation.decoder.starts_with("i2c-");
        let edge = if is_i2c && !options.delimit_traces() { annotation.text } else { "" };
        if is_i2c && matches!(annotation.text, "0" | "1") {
            pipeline.skip("of single bits");
            continue;
        }
        if edge == "Start" {
            transfer.end(&mut pipeline)?;
            transfer.is_held = !options.extras.at_once;
        }
        transfer.add(&annotation, &mut pipeline)?;
        if edge == "Stop" {
            transfer.end(&mut pipeline)?;
            transfer.has_stopped = true;
        }
    }
    if transfer.has_stopped {
        transfer.held.drain(..).for_each(|_| pipeline.skip("of a transfer that the end cuts off"));
    }
    transfer.end(&mut pipeline)
}

/// An I2C transfer. It is held back until its end, since a part of one is no good trace.
#[derive(Default)]
struct Transfer {
    is_held: bool,
    /// Whether the file has shown a `Stop`.
    has_stopped: bool,
    /// For each annotation its line, its sample, and where its decoder and its text end in `texts`.
    held: Vec<(u64, Option<u64>, usize, usize)>,
    texts: String,
}

impl Transfer {
    fn add(&mut self, annotation: &Annotation, pipeline: &mut Pipeline) -> Result<()> {
        if !self.is_held {
            return pipeline.take(annotation);
        }
        self.texts += annotation.decoder;
        let middle = self.texts.len();
        self.texts += annotation.text;
        self.held.push((pipeline.traces().line, annotation.sample, middle, self.texts.len()));
        Ok(())
    }

    fn end(&mut self, pipeline: &mut Pipeline) -> Result<()> {
        let (current, mut start) = (pipeline.traces().line, 0);
        for (line, sample, middle, end) in self.held.drain(..) {
            let (decoder, text) = (&self.texts[start..middle], &self.texts[middle..end]);
            (pipeline.traces().line, start) = (line, end);
            pipeline.take(&Annotation { sample, decoder, text })?;
        }
        self.texts.clear();
        self.is_held = false;
        pipeline.traces().line = current;
        pipeline.close()
    }
}

struct Annotation<'a> {
    sample: Option<u64>,
    decoder: &'a str,
    text: &'a str,
}

impl<'a> Annotation<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (source, text) = line.split_once(':')?;
        let (sample, decoder) = match source.split_once(' ') {
            Some((range, decoder)) => (Some(range.split_once('-')?.0.parse().ok()?), decoder),
            None => (None, source),
        };
        let (name, instance) = decoder.rsplit_once('-')?;
        let is_name = name.starts_with(|letter: char| letter.is_ascii_lowercase())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_apart = text.is_empty() || text.starts_with(' ');
        (is_name && is_apart && instance.parse::<u16>().is_ok()).then(|| Self {
            sample,
            decoder,
            text: text.trim_start(),
        })
    }

    /// What kind of thing it tells of, and the data: after a colon, in brackets, or a lone number.
    fn parts(&self) -> (&'a str, &'a str) {
        let text = self.text;
        match text.find([':', '[', '(']).filter(|&at| at > 0) {
            Some(at) => (&text[..at], text[at..].trim_matches([':', '[', ']', ' '])),
            None => match text.split_once(' ') {
                Some(parts) if parts.1.bytes().all(|byte| byte.is_ascii_digit()) => parts,
                _ => (text, ""),
            },
        }
    }
}

impl Row for Annotation<'_> {
    fn append(&self, field: usize, out: &mut String) -> Result<()> {
        let text = match field {
            TIME => return Ok(self.sample.map_or(Ok(()), |sample| write!(out, "{sample}"))?),
            DECODER => self.decoder,
            // A sender or a receiver is part of what happens, and no data.
            NAME if self.text.starts_with("Address") => self.text,
            NAME => self.parts().0,
            WORD => self.text.split([' ', ':']).next().unwrap_or_default(),
            VALUE => self.parts().1,
            _ => self.text,
        };
        append_tidy(text, out);
        Ok(())
    }
}
