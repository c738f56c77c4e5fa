//! Finding a table's separator and its header.
//!
//! The header is the table's first full row: the first line with as many cells as most have.

use foldhash::HashMap;

use super::can::columns::Columns;
use crate::traces::format::Format;
use crate::traces::head::Head;
use crate::traces::notation::{is_time, number};
use crate::traces::options::Options;
use crate::traces::pipeline::roles::are_named;

/// What may stand between cells. Of two that fit as well, the earlier wins.
const SEPARATORS: [u8; 5] = *b"\t;,| ";

/// What Zeek writes before the names of its columns.
pub const ZEEK: &str = "#fields";

pub struct Header {
    /// How many lines stand above it.
    pub line: usize,
    pub separator: u8,
    pub names: Vec<String>,
    /// Whether it shows that the text is a table.
    pub is_sure: bool,
}

pub fn find(head: &Head, options: &Options) -> Header {
    let separator = separator(head);
    let width = |line| filled_cells(line, separator).count();
    let usual = commonest(head.numbered().map(|(_, line)| width(line)).filter(|&it| it > 1)).0;
    let header = |(line, text): (usize, &str)| {
        let cells = cells(text, separator).filter(|cell| *cell != ZEEK);
        let mut names: Vec<_> =
            cells.filter(|cell| separator != b' ' || !cell.is_empty()).map(str::to_owned).collect();
        if options.no_header {
            names = (1..=names.len()).map(|column| column.to_string()).collect();
        }
        let options = &options.fit(Format::Csv, Some(&Columns::fields(names.clone(), options)));
        let is_named = are_named(&names, options)
            || Columns::find(&names, options).is_ok_and(|it| it.is_some());
        // In lines of symbols, the widths differ, and what looks like the name of a column recurs.
        let below = || head.numbered().filter(|row| row.0 > line && row.1 != text).map(|row| row.1);
        let recurs =
            |row| filled_cells(row, separator).any(|it| names.iter().any(|name| name == it));
        let is_aligned = || below().count() >= 2 && below().all(|row| width(row) == names.len());
        let is_table = !separator.is_ascii_whitespace()
            || (separator == b'\t' || is_aligned())
                && (options.need_fields() || !below().any(recurs));
        let is_sure = !options.no_header && (is_named && is_table || text.starts_with(ZEEK));
        Header { line, separator, names, is_sure }
    };
    let mut full = head.numbered().filter(|&(_, line)| options.no_header || width(line) >= usual);
    let zeek = head.numbered().find(|(_, line)| line.starts_with(ZEEK));
    let first = header(zeek.or(full.clone().next()).unwrap_or_default());
    if first.is_sure || options.no_header {
        return first;
    }
    // A title may be as wide. It has a number or a date, unless flags name the columns.
    let is_value = |cell: &str| number(cell).is_some() || is_time(cell);
    let has_value = |&(_, line): &(usize, &str)| cells(line, separator).any(is_value);
    let later = match options.given().event.is_empty() {
        true => full.find(|row| !has_value(row)).map(header),
        false => full.filter(|row| !has_value(row)).map(header).find(|header| header.is_sure),
    };
    later.filter(|header| header.is_sure).unwrap_or(first)
}

/// What divides most lines into the same number of cells. Blanks do only if nothing else divides
/// half of them.
fn separator(head: &Head) -> u8 {
    let evenness = |&separator: &u8| {
        let widths = head.numbered().map(|(_, line)| cells(line, separator).count());
        let (width, lines) = commonest(widths.filter(|&width| width > 1));
        (separator != b' ' && 2 * lines >= head.lines().count(), lines, width)
    };
    let best = SEPARATORS.into_iter().rev().max_by_key(evenness);
    best.filter(|separator| evenness(separator).1 > 0).unwrap_or(b',')
}

/// What stands between the symbols of `--format rows`.
pub fn commonest_separator(head: &Head) -> u8 {
    let count = |&separator: &u8| head.text.bytes().filter(|&byte| byte == separator).count();
    b"\t;,".iter().copied().max_by_key(count).unwrap_or(b',')
}

/// The value that occurs most often, the largest if several do, and how often.
fn commonest(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = HashMap::default();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(value, count)| (count, value)).unwrap_or_default()
}

fn cells(line: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let divides = move |letter: char| {
        is_quoted ^= letter == '"';
        !is_quoted && letter == char::from(separator)
    };
    line.split(divides).map(|cell| cell.trim().trim_matches('"'))
}

fn filled_cells(line: &str, separator: u8) -> impl Iterator<Item = &str> {
    cells(line, separator).filter(|cell| !cell.is_empty())
}
