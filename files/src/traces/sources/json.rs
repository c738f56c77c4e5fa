//! JSON Lines: an object for each event, or an array for each trace.
//!
//! The field `b` of an inner object `a` is called `a.b`. Numbers keep their digits.

use std::borrow::Cow;
use std::fmt;
use std::io::Read;

use anyhow::{Result, anyhow, ensure};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::edges::Edges;
use super::keyed::Keyed;
use crate::symbols::excerpt;
use crate::text::utf8;
use crate::traces::assembler::Assembler;
use crate::traces::fields::Schema;
use crate::traces::filter::Tests;
use crate::traces::head::Head;
use crate::traces::pipeline::Pipeline;
use crate::traces::text_lines::TextLines;
use crate::traces::words::{Word, is_blank};

/// Objects that lie deeper are not taken apart.
const MAX_DEPTH: usize = 8;
/// How many fields of the first lines can be found by their usual names.
const MAX_FIELDS: usize = 200;

pub fn begins(head: &Head) -> bool {
    // The first line may be cut off, but not be the start of a document.
    let is_start = head.text.trim_start().starts_with(['{', '[']);
    head.lines().take(if is_start { 1 } else { 2 }).any(|line| {
        let inside = line.strip_prefix(['{', '[']).unwrap_or_default();
        // With a blank after the bracket, the line may be a trace of JSON's tokens.
        inside.starts_with('"') && serde_json::from_str::<&RawValue>(line).is_ok()
    })
}

/// Whether its lines are traces, and not events.
pub fn has_arrays(head: &Head) -> bool {
    head.lines().next().is_none_or(|first| first.starts_with('['))
}

pub fn read(text: impl Read, head: &Head, traces: &mut Assembler) -> Result<()> {
    if has_arrays(head) { read_traces(text, traces) } else { read_events(text, head, traces) }
}

fn read_traces(text: impl Read, traces: &mut Assembler) -> Result<()> {
    let options = traces.options;
    ensure!(
        !options.need_fields() && options.count.is_none() && options.split_gap.is_none(),
        "these lines are arrays of symbols, which have no fields"
    );
    traces.tests = Tests::of_symbols(&options.filters)?;
    let mut lines = TextLines::new(text);
    while let Some(line) = lines.next(&mut traces.line)? {
        let line = utf8(line)?.trim_matches(is_blank);
        if line.is_empty() {
            continue;
        }
        for item in serde_json::from_str::<Vec<&RawValue>>(line).map_err(explain)? {
            ensure!(
                !item.get().starts_with(['{', '[', 'n']),
                "`{}` is no symbol; `jq -c '.[]'` turns one array into JSON Lines",
                excerpt(item.get())
            );
            traces.push(Word::new(plain(item).map_err(explain)?.as_bytes()))?;
        }
        traces.end()?;
    }
    Ok(())
}

fn read_events(text: impl Read, head: &Head, traces: &mut Assembler) -> Result<()> {
    let (mut names, mut path, mut fault) = (Vec::new(), String::new(), None);
    for (above, line) in head.numbered() {
        let outcome = walk(line.trim_matches(is_blank), &mut path, 0, &mut |key, _| {
            if names.len() < MAX_FIELDS && !names.iter().any(|name| name == key) {
                names.push(key.to_owned());
            }
            Ok(())
        });
        fault = fault.or(outcome.err().map(|error| (above, error)));
    }
    // Any other fault is told when the reader gets there.
    if let Some((above, error)) = fault.filter(|_| names.is_empty() && !head.is_cut) {
        traces.line = above as u64 + 1;
        return Err(explain(error));
    }
    let mut event = Keyed::new(names, traces.options);
    let schema = Schema { names: event.names.clone(), ..Schema::default() };
    let mut pipeline = Pipeline::new(&schema, "line", traces)?;
    let is_used: Vec<_> = (0..schema.names.len()).map(|field| pipeline.uses(field)).collect();
    let (mut lines, mut edges) = (TextLines::new(text), Edges::default());
    while let Some(line) = lines.next(&mut pipeline.traces().line)? {
        let line = utf8(line)?.trim_matches(is_blank);
        if line.is_empty() {
            continue;
        }
        event.clear(|_| true);
        let mut set = |key: &str, value: &RawValue| {
            if let Some(field) =
                event.find(key).filter(|&field| is_used[field] && value.get() != "null")
            {
                event.set(field, &plain(value)?);
            }
            Ok(())
        };
        match walk(line, &mut path, 0, &mut set) {
            Ok(()) => edges.record(pipeline.traces()).and_then(|()| pipeline.take(&event))?,
            // A line that was cut off lacks its start or its end.
            Err(error) if error.is_eof() || !line.starts_with('{') => {
                edges.stray(explain(error), pipeline.traces())?;
            }
            Err(error) => return Err(explain(error)),
        }
    }
    edges.end(pipeline.traces())?;
    pipeline.traces().line = 0;
    event.check_all_occurred()?;
    pipeline.close()
}

/// Is told the name and the value of each field.
type Listener<'a> = dyn FnMut(&str, &RawValue) -> serde_json::Result<()> + 'a;

/// Goes through the fields of `object`, whose own name is in `path` unless `depth` is 0.
fn walk(
    object: &str,
    path: &mut String,
    depth: usize,
    listener: &mut Listener,
) -> serde_json::Result<()> {
    let mut parser = serde_json::Deserializer::from_str(object);
    parser.deserialize_map(Fields { path, depth, listener })??;
    parser.end()
}

struct Fields<'a, 'b> {
    path: &'a mut String,
    depth: usize,
    listener: &'a mut Listener<'b>,
}

impl<'de> Visitor<'de> for Fields<'_, '_> {
    type Value = serde_json::Result<()>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let Self { path, depth, listener } = self;
        let stem = if depth == 0 { 0 } else { path.len() };
        let mut outcome = Ok(());
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            outcome = outcome.and_then(|()| {
                path.truncate(stem);
                path.extend((depth > 0).then_some('.'));
                path.push_str(&plain(key)?);
                match value.get() {
                    inner if inner.starts_with('{') && depth < MAX_DEPTH => {
                        walk(inner, path, depth + 1, listener)
                    }
                    _ => listener(path, value),
                }
            });
        }
        Ok(outcome)
    }
}

/// A string without its quotes, and any other value as it is written.
fn plain(value: &RawValue) -> serde_json::Result<Cow<'_, str>> {
    Ok(match value.get() {
        text if !text.starts_with('"') => text.into(),
        text if text.contains('\\') => serde_json::from_str::<String>(text)?.into(),
        text => text[1..text.len() - 1].into(),
    })
}

/// The parser sees one line at a time, so its own number for the line is left out.
fn explain(error: serde_json::Error) -> anyhow::Error {
    anyhow!("this is not JSON Lines: {}", error.to_string().replace(" line 1 column ", " column "))
}
