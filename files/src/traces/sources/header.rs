//! Finding a table's separator and its header.
//!
//! The header is the first line that names the columns which are needed. If none does, it is the
//! first that is as wide as most rows, and a message lists its names.

use foldhash::HashMap;

use crate::traces::head::Head;
use crate::traces::notation::number;
use crate::traces::options::Options;
use crate::traces::pipeline::roles::are_named;

/// What may stand between cells. Of two that fit as well, the earlier wins.
const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// How many lines of title may stand above the header.
const TITLE_LINES: usize = 30;

pub struct Header {
    /// How many lines stand above it.
    pub line: usize,
    pub separator: u8,
    pub names: Vec<String>,
    /// Whether it shows that the text is a table.
    pub is_sure: bool,
}

pub fn find(head: &Head, options: &Options) -> Header {
    named(head, options).unwrap_or_else(|| {
        let separator = separator(head);
        let width = |line| filled_cells(line, separator).count();
        let widths = head.numbered().map(|(_, line)| width(line));
        let usual = if options.no_header { 0 } else { commonest(widths).0 };
        let first = head.numbered().find(|&(_, line)| width(line) >= usual);
        let (line, text) = first.unwrap_or_default();
        let name = |(rank, cell): (usize, &str)| match options.no_header {
            true => (rank + 1).to_string(),
            false => cell.to_owned(),
        };
        let names = cells(text, separator).enumerate().map(name).collect();
        Header { line, separator, names, is_sure: false }
    })
}

/// Whether the rest of the text cannot change what [`find`] says.
pub fn is_settled(head: &Head, options: &Options) -> bool {
    let is_marked = |separator: u8| !separator.is_ascii_whitespace() || options.format.is_some();
    match options.no_header {
        true => head.lines().next().is_some(),
        false => named(head, options).is_some_and(|header| is_marked(header.separator)),
    }
}

/// What divides most lines into the same number of cells. Blanks do only if nothing else does.
pub fn separator(head: &Head) -> u8 {
    let evenness = |&separator: &u8| {
        let widths = head.numbered().map(|(_, line)| cells(line, separator).count());
        let (width, lines) = commonest(widths.filter(|&width| width > 1));
        (lines > 0 && separator != b' ', lines, width)
    };
    let best = SEPARATORS.into_iter().rev().max_by_key(evenness);
    best.filter(|separator| evenness(separator).1 > 0).unwrap_or(b',')
}

/// What stands between the symbols of `--format rows`.
pub fn commonest_separator(head: &Head) -> u8 {
    let count = |&separator: &u8| head.text.bytes().filter(|&byte| byte == separator).count();
    b"\t;,".iter().copied().max_by_key(count).unwrap_or(b',')
}

fn named(head: &Head, options: &Options) -> Option<Header> {
    let lines: Vec<_> = head.numbered().filter(|_| !options.no_header).collect();
    // A single usual name, such as `action`, may well be a value.
    let rests_on_one_word = options.no_case && options.event.is_empty();
    let usual = separator(head);
    let try_line = |at: usize, separator: u8| {
        let (line, text) = lines[at];
        let width = |text| filled_cells(text, separator).count();
        let names: Vec<_> = filled_cells(text, separator).map(str::to_owned).collect();
        let below = &lines[at + 1..];
        // A title or a trace has words too, but not as many as each line below it.
        let is_aligned = || below.len() >= 2 && below.iter().all(|row| width(row.1) == names.len());
        let is_divided = names.len() > 1 && (separator != b' ' || is_aligned());
        let is_single = separator == if usual == b' ' { b',' } else { usual };
        if !(is_divided || names.len() == 1 && is_single) || !are_named(&names, options) {
            return None;
        }
        let follows_a_row = at > 0 && width(lines[at - 1].1) >= names.len();
        let has_number = names.iter().any(|name| number(name).is_some());
        if follows_a_row && (has_number || rests_on_one_word && lines[at - 1].0 + 1 == line) {
            return None;
        }
        // In lines of symbols, the symbols that look like the names of columns would recur.
        let has_name =
            |row| filled_cells(row, separator).any(|cell| names.iter().any(|it| it == cell));
        let recurs = || lines.iter().any(|&(_, row)| row != text && has_name(row));
        let is_sure = !separator.is_ascii_whitespace() || options.need_fields() || !recurs();
        Some(Header { line, separator, names, is_sure })
    };
    (0..lines.len().min(TITLE_LINES))
        .find_map(|at| SEPARATORS.into_iter().find_map(|separator| try_line(at, separator)))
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
