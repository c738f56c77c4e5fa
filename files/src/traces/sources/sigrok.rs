//! The annotations that `sigrok-cli` prints, `1200-1280 i2c-1: Address write: 15`, and that
//! PulseView exports, `1200-1280 I²C: Address/Data: Address write: 15`.

use std::borrow::Cow;
use std::fmt::Write;
use std::io::Read;

use anyhow::{Result, anyhow};

use super::edges::Edges;
use crate::symbols::excerpt;
use crate::text::utf8;
use crate::traces::assembler::Assembler;
use crate::traces::fields::{Preset, Row, Schema, append_tidy};
use crate::traces::head::Head;
use crate::traces::pipeline::Pipeline;
use crate::traces::text_lines::{TextLines, as_shown};
use crate::traces::words::split_at_byte;

pub const FIELDS: [&str; 6] = ["time", "decoder", "name", "word", "value", "text"];
const TIME: usize = 0;
const DECODER: usize = 1;
const NAME: usize = 2;
const WORD: usize = 3;
const VALUE: usize = 4;

pub fn begins(head: &Head) -> bool {
    let fits = |line: &&str| Annotation::parse(&as_shown(line.as_bytes())).is_some();
    2 * head.lines().filter(fits).count() > head.lines().count()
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
    let mut edges = Edges::default();
    while let Some(line) = lines.next(&mut pipeline.traces().line)? {
        let shown = as_shown(line);
        if matches!(shown, Cow::Owned(_)) {
            utf8(line)?;
        }
        let line = shown.trim_ascii();
        if line.is_empty() {
            continue;
        }
        let Some(mut annotation) = Annotation::parse(line) else {
            let error = anyhow!("`{}` is not an annotation such as `i2c-1: Start`", excerpt(line));
            edges.stray(error, pipeline.traces())?;
            continue;
        };
        edges.record(pipeline.traces())?;
        // A decoder may tell of a part, such as one bit, before the whole.
        latest = annotation.sample.max(latest);
        annotation.sample = latest;
        let is_i2c = annotation.decoder.starts_with("i2c-") || annotation.decoder == "I²C";
        let edge = if is_i2c && !options.delimit_traces() { annotation.text } else { "" };
        if is_i2c && matches!(annotation.text, "0" | "1") {
            pipeline.skip("of single bits");
            continue;
        }
        if edge == "Start" {
            transfer.end(&mut pipeline)?;
            transfer.is_held = !options.extras.at_once;
        }
        if annotation.is_bytes() {
            let mut bytes =
                annotation.text.split(' ').map(|text| Annotation { text, ..annotation });
            bytes.try_for_each(|byte| transfer.add(&byte, &mut pipeline))?;
        } else {
            transfer.add(&annotation, &mut pipeline)?;
        }
        if edge == "Stop" {
            transfer.end(&mut pipeline)?;
            transfer.has_stopped = true;
        }
    }
    edges.end(pipeline.traces())?;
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
        let (source, text) = split_at_byte(line, b':')?;
        let is_range = |(_, end): &(&str, &str)| end.bytes().all(|byte| byte.is_ascii_digit());
        let (sample, decoder) = match split_at_byte(source, b' ') {
            Some((range, decoder)) => {
                (Some(range.split_once('-').filter(is_range)?.0.parse().ok()?), decoder)
            }
            None => (None, source),
        };
        let is_instance = decoder.rsplit_once('-').is_some_and(|(name, number)| {
            name.starts_with(|letter: char| letter.is_ascii_lowercase())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                && number.parse::<u16>().is_ok()
        });
        // PulseView writes the decoder's title, and then that of the row.
        let text = if is_instance { text } else { sample.and(split_at_byte(text, b':'))?.1 };
        let is_apart = text.is_empty() || text.starts_with(' ');
        is_apart.then(|| Self { sample, decoder, text: text.trim_start() })
    }

    /// Whether it is several bytes and nothing else, as in `05 0A`.
    fn is_bytes(&self) -> bool {
        let is_byte = |word: &str| word.len() == 2 && word.bytes().all(|it| it.is_ascii_hexdigit());
        self.text.as_bytes().get(2) == Some(&b' ') && self.text.split(' ').all(is_byte)
    }

    /// What kind of thing it tells of, and the data: after a colon, in brackets, or a lone number.
    fn parts(&self) -> (&'a str, &'a str) {
        let text = self.text;
        match text.find([':', '[', '(']).filter(|&at| at > 0) {
            Some(at) => (&text[..at], text[at..].trim_matches([':', '[', ']', ' '])),
            None => match split_at_byte(text, b' ') {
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
            // A blank that was sent is all that an annotation has.
            _ if self.text.is_empty() && field != VALUE => return " ".append(field, out),
            // A sender or a receiver is part of what happens, and no data.
            NAME if self.text.starts_with("Address") => self.text,
            NAME => self.parts().0,
            WORD => {
                self.text.split([' ', ':']).next().filter(|it| !it.is_empty()).unwrap_or(self.text)
            }
            VALUE => self.parts().1,
            _ => self.text,
        };
        append_tidy(text, out);
        Ok(())
    }
}
