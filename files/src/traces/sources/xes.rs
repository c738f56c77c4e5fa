//! XES event logs.
//!
//! An event's fields are its attributes, and those of its trace with `case:` before their keys.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Result, anyhow, bail, ensure};
use encoding_rs::Encoding;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::keyed::Keyed;
use crate::traces::assembler::{Assembler, Open};
use crate::traces::fields::{Preset, Schema};
use crate::traces::head::Head;
use crate::traces::pipeline::Pipeline;
use crate::traces::pipeline::roles::LIFECYCLE;

const OF_TRACE: &str = "case:";
const STANDARD: [&str; 4] = ["case:concept:name", "concept:name", "time:timestamp", LIFECYCLE];

pub fn begins(head: &Head) -> bool {
    let mut tags = head.text.split('<').skip(1).filter(|tag| !tag.starts_with(['?', '!']));
    let is_log = |tag: &str| tag.split(['>', ' ', '\t', '\n']).next() == Some("log");
    head.text.trim_start().starts_with('<') && tags.next().is_some_and(is_log)
}

/// The encoding in an XML declaration at the `start` of a file.
pub fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(start).read_event() else { return None };
    Encoding::for_label_no_replacement(declaration.encoding()?.ok()?.as_bytes())
}

pub fn read(text: impl Read, traces: &mut Assembler) -> Result<()> {
    let options = traces.options;
    let fields = Keyed::new(STANDARD.map(Into::into).into(), options);
    let preset = Preset {
        case: Some(0),
        event: vec![1],
        time: Some(2),
        telling: Some(3),
        is_grouped: true,
        ..Preset::default()
    };
    let schema = Schema { names: fields.names.clone(), preset: Some(preset), ..Schema::default() };
    let mut log = Log {
        pipeline: Pipeline::new(&schema, "event", traces)?,
        has_own_cases: options.case.is_empty() && !options.no_case,
        fields,
        open: Vec::new(),
        key: String::new(),
        is_trace_empty: true,
    };
    let mut reader =
        Reader::from_reader(Counted { text: BufReader::with_capacity(1 << 16, text), ends: 0 });
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        let item = reader.read_event_into(&mut buffer);
        let line = reader.get_ref().ends + 1;
        log.pipeline.traces().line = line;
        match item.map_err(explain)? {
            Event::Start(tag) => log.enter(&tag, line)?,
            Event::Empty(tag) => log.enter(&tag, line).and_then(|()| log.leave())?,
            Event::End(_) => log.leave()?,
            Event::Eof => break,
            _ => {}
        }
    }
    log.pipeline.traces().line = 0;
    ensure!(log.open.is_empty(), "the file ends before `</log>`");
    log.fields.check_all_occurred()?;
    log.pipeline.close()
}

#[derive(Clone, Copy)]
enum Element {
    Log,
    Trace,
    /// With its line.
    Event(u64),
    Other,
}

struct Log<'a, 'b> {
    pipeline: Pipeline<'a, 'b>,
    /// Whether each `<trace>` is a case.
    has_own_cases: bool,
    fields: Keyed,
    /// The elements around the reader, the outermost first.
    open: Vec<Element>,
    key: String,
    is_trace_empty: bool,
}

impl Log<'_, '_> {
    fn enter(&mut self, tag: &BytesStart, line: u64) -> Result<()> {
        let element = match (self.open.last(), tag.local_name().into_inner()) {
            (None, "log") => Element::Log,
            (None, _) => bail!("an XES log must begin with `<log>`"),
            (Some(Element::Log), "trace") => Element::Trace,
            (Some(Element::Log | Element::Trace), "event") => Element::Event(line),
            (Some(Element::Trace), _) => self.attribute(OF_TRACE, tag)?,
            (Some(Element::Event(_)), _) => self.attribute("", tag)?,
            _ => Element::Other,
        };
        if let Element::Trace = element {
            self.is_trace_empty = true;
        }
        self.open.push(element);
        Ok(())
    }

    fn leave(&mut self) -> Result<()> {
        match self.open.pop() {
            Some(Element::Event(line)) => {
                self.pipeline.traces().line = line;
                self.pipeline.take(&self.fields)?;
                self.fields.clear(|name| !name.starts_with(OF_TRACE));
                self.is_trace_empty = false;
            }
            Some(Element::Trace) => {
                self.fields.clear(|_| true);
                if self.has_own_cases {
                    self.end_case()?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end_case(&mut self) -> Result<()> {
        self.pipeline.close()?;
        let traces = self.pipeline.traces();
        // Only events pass through the filters, and bring a label or a count along.
        let options = traces.options;
        let is_plain =
            options.filters.is_empty() && options.label.is_none() && options.count.is_none();
        if self.is_trace_empty && is_plain {
            traces.open = Open::new(None);
            traces.end()?;
        }
        Ok(())
    }

    /// Takes `<string key="..." value="..."/>`, or the like of another type.
    fn attribute(&mut self, prefix: &str, tag: &BytesStart) -> Result<Element> {
        let (mut key, mut value) = (None, None);
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| explain(error.into()))?;
            match attribute.key.into_inner() {
                "key" => key = Some(attribute),
                "value" => value = Some(attribute),
                _ => {}
            }
        }
        if let (Some(key), Some(value)) = (key, value) {
            prefix.clone_into(&mut self.key);
            self.key += &key.normalized_value(XmlVersion::Implicit1_0).map_err(explain)?;
            if let Some(field) = self.fields.find(&self.key) {
                let value = value.normalized_value(XmlVersion::Implicit1_0).map_err(explain)?;
                self.fields.set(field, &value);
            }
        }
        Ok(Element::Other)
    }
}

fn explain(error: quick_xml::Error) -> anyhow::Error {
    match error {
        quick_xml::Error::Encoding(_) => {
            anyhow!("this is not UTF-8; name the file's encoding, as in --encoding windows-1252")
        }
        quick_xml::Error::Io(error) => anyhow!("{error}"),
        error => anyhow!("this is not well-formed XML: {error}"),
    }
}

/// Counts the line ends that the parser has passed.
struct Counted<R> {
    text: BufReader<R>,
    ends: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

impl<R: Read> BufRead for Counted<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.text.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        let passed = self.text.buffer().iter().take(length);
        self.ends += passed.filter(|&&byte| byte == b'\n').count() as u64;
        self.text.consume(length);
    }
}
