//! Tables: event logs with one event a row, and traces with one symbol a cell.

use std::io::Read;

use anyhow::{Result, anyhow, ensure};

use super::can::columns::Columns;
use super::edges::Edges;
use super::header::ZEEK;
use super::rows::Rows;
use super::{header, saleae};
use crate::symbols::EMPTY_TRACE;
use crate::text::count;
use crate::traces::assembler::Assembler;
use crate::traces::fields::Schema;
use crate::traces::head::Head;
use crate::traces::notation::number;
use crate::traces::pipeline::Pipeline;
use crate::traces::words::Word;

const MAX_COLUMNS: usize = 1000;

/// Reads an event log.
pub fn read(text: impl Read, head: &Head, traces: &mut Assembler) -> Result<()> {
    let options = traces.options;
    let header = header::find(head, options);
    let mut rows = Rows::new(text, header.separator, header.line)?;
    if !rows.advance(&mut traces.line)? {
        return Ok(());
    }
    let mut names = rows.cells()?;
    let is_zeek = names.len() > 1 && names[0] == ZEEK;
    if is_zeek {
        names.remove(0);
        rows.unset = Some(b"-");
    }
    let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    ensure!(
        width <= MAX_COLUMNS,
        "the table has {}, and the most is {}",
        count(width, "column"),
        count(MAX_COLUMNS, "column")
    );
    if !options.no_header && saleae::is_header(&names) {
        return saleae::read(rows, names, traces);
    }
    let may_be_data = !options.no_header && names.iter().any(|name| number(name).is_some());
    if options.no_header {
        names = (1..=names.len()).map(|column| column.to_string()).collect();
    }
    let mut frames = Columns::find(&names, options)?;
    // Spreadsheets separate with semicolons where the comma is the decimal sign.
    let schema = Schema { names, decimal_comma: header.separator == b';', ..Schema::default() };
    let names = &schema.names;
    let mut pipeline = match &frames {
        Some(columns) => columns.pipeline(names, "row", traces)?,
        None => Pipeline::new(&schema, "row", traces).map_err(|error| match may_be_data {
            true => anyhow!("{error}. If this row is no header, pass --no-header"),
            false => error,
        })?,
    };
    let least = if frames.is_some() { 0 } else { pipeline.reach() };
    let (last, mut edges) = (width.saturating_sub(1), Edges::below_header());
    let mut is_at_row = options.no_header;
    while std::mem::take(&mut is_at_row) || rows.advance(&mut pipeline.traces().line)? {
        // Exports that were joined end to end repeat their header.
        let may_repeat = !options.no_header && is_spelled_like(rows.raw(last), &names[last]);
        if is_zeek && rows.raw(0).starts_with(b"#")
            || may_repeat && rows.cells().ok().as_ref() == Some(names)
        {
            continue;
        }
        // The last cell that is used is whole if another follows, where the table has another.
        let least = least + usize::from(rows.is_unended() && (1..width).contains(&least));
        match (rows.check_width(least..=names.len()), &mut frames) {
            (Err(error), _) if rows.len() < least => edges.stray(error, pipeline.traces())?,
            (Err(error), _) => return Err(error),
            (Ok(()), Some(columns)) => {
                columns.take((&rows, rows.is_unended()), &mut edges, &mut pipeline)?;
            }
            (Ok(()), None) => {
                edges.record(pipeline.traces()).and_then(|()| pipeline.take(&rows))?
            }
        }
    }
    edges.end(pipeline.traces())?;
    pipeline.close()
}

/// Whether `cell` may be `name` before it is tidied.
fn is_spelled_like(cell: &[u8], name: &str) -> bool {
    let letters = cell.iter().copied().filter(u8::is_ascii_alphanumeric);
    letters.eq(name.bytes().filter(u8::is_ascii_alphanumeric))
}

/// Reads one trace a row, each cell a symbol.
pub fn read_rows(text: impl Read, head: &Head, traces: &mut Assembler) -> Result<()> {
    let mut rows = Rows::new(text, header::commonest_separator(head), 0)?;
    while rows.advance(&mut traces.line)? {
        let mut cells = rows.cells()?;
        cells.retain(|cell| !cell.is_empty());
        if cells != [EMPTY_TRACE] {
            cells.iter().try_for_each(|cell| traces.push(Word::new(cell.as_bytes())))?;
        }
        traces.end()?;
    }
    Ok(())
}
