//! Tables: event logs with one event a row, and traces with one symbol a cell.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use posigram::Symbol;

use super::assembler::Assembler;
use super::columns::{self, Columns};
use super::guess::Head;
use super::rows::Rows;
use super::times::Times;
use super::words::Word;
use super::{Label, Options};
use crate::symbols::{EMPTY_TRACE, Symbols, canonical, excerpt};

/// Reads an event log, and says which columns it used. Cases may interleave, so it holds them all.
pub fn read(
    text: impl Read,
    head: &Head,
    options: &Options,
    traces: &mut Assembler,
) -> Result<String> {
    traces.line = 0;
    let Some(header) = columns::find_header(head, options) else { return Ok(String::new()) };
    let mut rows = Rows::new(text, header.separator, header.line)?;
    rows.advance(&mut traces.line)?;
    let names = rows.cells()?;
    let columns = Columns::choose(&names, options)?;
    let mut log = Log::new(options, header.separator);
    let (first, repeated) = (columns.event[0], &names[columns.event[0]]);
    while rows.advance(&mut traces.line)? {
        rows.check_width(columns.reach()..=names.len())?;
        // Exports that were joined end to end repeat their header.
        if rows.cell(first)? != *repeated || rows.cells()? != names {
            log.add(&rows, &columns, traces.line)?;
        }
    }
    traces.line = 0;
    ensure!(
        !options.case.is_empty() || log.events.len() < 4 || log.cases.len() < log.events.len(),
        "no two rows have the same `{}`, so that is not the case; \
         name the right column with --case, or pass --no-case if the table is one recording",
        columns.name(&columns.case)
    );
    log.hand_over(&columns, traces)?;
    Ok(columns.to_string())
}

/// Reads one trace a row, each cell a symbol.
pub fn read_rows(text: impl Read, head: &Head, traces: &mut Assembler) -> Result<()> {
    let mut rows = Rows::new(text, head.commonest_separator(), 0)?;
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

/// The events of a table, in the order of its rows.
struct Log {
    events: Vec<Event>,
    /// The time of each event, if the table has times.
    times: Times,
    cases: Vec<Case>,
    case_numbers: HashMap<String, u32>,
    /// Numbered by row. The assembler numbers them anew, by trace.
    names: Symbols,
}

struct Event {
    case: u32,
    line: u32,
    name: Symbol,
}

struct Case {
    name: String,
    /// Its label, and the line that first gave it.
    label: Option<(Label, u64)>,
}

impl Log {
    fn new(options: &Options, separator: u8) -> Self {
        Self {
            events: Vec::new(),
            // Spreadsheets separate with semicolons where the comma is the decimal sign.
            times: Times::new(options.time_format.as_deref(), separator == b';'),
            cases: Vec::new(),
            case_numbers: HashMap::default(),
            names: Symbols::default(),
        }
    }

    fn add(&mut self, row: &Rows<impl Read>, columns: &Columns, line: u64) -> Result<()> {
        let filled = |wanted: &[usize], glue: &str, advice: &str| {
            let joined = row.joined(wanted, glue)?;
            let is_empty = !wanted.is_empty() && joined.len() == (wanted.len() - 1) * glue.len();
            ensure!(!is_empty, "the column `{}` is empty{advice}", columns.name(wanted));
            Ok(joined)
        };
        // No cell holds a tab, so no two cases can be joined to the same name.
        let case = self.case(&filled(&columns.case, "\t", "")?);
        let name = self.names.intern(&filled(&columns.event, "/", "")?)?;
        if !columns.time.is_empty() {
            self.times.push(&filled(
                &columns.time,
                " ",
                "; --no-time keeps the order of the rows",
            )?)?;
        }
        if let Some(column) = columns.label {
            self.cases[case as usize].set_label(&row.cell(column)?, line)?;
        }
        let line = line.try_into().context("the table has too many rows")?;
        self.events.push(Event { case, line, name });
        Ok(())
    }

    fn case(&mut self, name: &str) -> u32 {
        if let Some(&case) = self.case_numbers.get(name) {
            return case;
        }
        *self.case_numbers.entry(canonical(name)).or_insert_with_key(|name| {
            self.cases.push(Case { name: name.replace('\t', "/"), label: None });
            self.cases.len() as u32 - 1
        })
    }

    /// Passes the cases on in the order of their first rows, each one's events in time order.
    fn hand_over(self, columns: &Columns, traces: &mut Assembler) -> Result<()> {
        let event = |row: &u32| &self.events[*row as usize];
        let mut order: Vec<u32> = (0..self.events.len() as u32).collect();
        order.sort_by_key(|row| event(row).case);
        let same_case = |a: &u32, b: &u32| event(a).case == event(b).case;
        for (rows, case) in order.chunk_by_mut(same_case).zip(self.cases) {
            traces.line = event(&rows[0]).line.into();
            self.times.sort(rows).with_context(|| format!("case {}", excerpt(&case.name)))?;
            traces.case = (!columns.case.is_empty()).then_some(case.name);
            traces.label = match case.label {
                Some((label, _)) => label,
                None if columns.label.is_some() => Label::Unknown,
                None => Label::Good,
            };
            for event in rows.iter().map(event) {
                traces.line = event.line.into();
                traces.push(Word::new(self.names.name(event.name).as_bytes()))?;
            }
            traces.end()?;
        }
        Ok(())
    }
}

impl Case {
    /// One row's label is enough, but all that have one must agree.
    fn set_label(&mut self, cell: &str, line: u64) -> Result<()> {
        let label = match &*cell.to_lowercase() {
            "" => return Ok(()),
            "1" | "1.0" | "+" | "good" | "true" | "yes" | "ok" | "normal" | "positive"
            | "valid" | "accept" | "accepted" | "pass" => Label::Good,
            "0" | "0.0" | "-" | "bad" | "false" | "no" | "anomaly" | "abnormal" | "negative"
            | "invalid" | "reject" | "rejected" | "fail" => Label::Bad,
            "-1" | "-1.0" | "?" | "unknown" => Label::Unknown,
            _ => bail!(
                "the label `{}` is none of good, bad, unknown, 1, 0 and -1; \
                 name another column with --label, or pass --no-label",
                excerpt(cell)
            ),
        };
        let (first, first_line) = *self.label.get_or_insert((label, line));
        ensure!(
            first == label,
            "case {} has another label on line {first_line}; if that column does not label \
             whole cases, name another with --label, or pass --no-label",
            excerpt(&self.name)
        );
        Ok(())
    }
}
