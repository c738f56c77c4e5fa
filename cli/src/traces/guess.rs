//! Telling a file's format from its name and its start.
//!
//! Any text can be read as lines of symbols, so a wrong guess would be learned as nonsense. What
//! is surely another format is read as that; what only looks like one gets a question.

use anyhow::{Result, bail};
use foldhash::HashSet;

use super::columns::find_header;
use super::lines::{TITLE_LINES, number};
use super::times::is_time;
use super::words::is_blank;
use super::{Format, Options};
use crate::symbols::{EMPTY_TRACE, Symbols};

/// How much of a file is looked at.
pub const HEAD_BYTES: u64 = 1 << 16;
const HEAD_LINES: usize = 100;

/// What may stand between the cells of a table.
pub const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

/// The start of a file.
pub struct Head {
    text: String,
    /// Whether its last line may go on.
    is_cut: bool,
}

/// The words of a line that has any.
type Line<'a> = Vec<&'a str>;

impl Head {
    pub fn new(bytes: &[u8]) -> Self {
        let end = memchr::memchr_iter(b'\n', bytes).nth(HEAD_LINES);
        let text = String::from_utf8_lossy(&bytes[..end.unwrap_or(bytes.len())]).into_owned();
        Self { text, is_cut: end.is_none() && bytes.len() as u64 == HEAD_BYTES }
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines()
    }

    pub fn commonest_separator(&self) -> u8 {
        let count = |&separator: &u8| self.text.bytes().filter(|&byte| byte == separator).count();
        SEPARATORS.into_iter().rev().max_by_key(count).unwrap_or(b',')
    }

    /// The format of a file with this start. `known` holds the symbols that are expected in it.
    pub fn format(&self, extension: &str, options: &Options, known: &Symbols) -> Result<Format> {
        let words = |line| str::split(line, is_blank).filter(|word| !word.is_empty()).collect();
        let lines: Vec<Line> = self.lines().map(words).filter(|l: &Line| !l.is_empty()).collect();
        let counted = Counted::new(&lines, self.is_cut);
        let format = match extension {
            "csv" | "tsv" => Format::Csv,
            "abbadingo" | "dat" | "pautomac" | "stamina" if is_stamina(&lines) => Format::Stamina,
            "abbadingo" | "dat" | "pautomac" => counted.format,
            "stamina" => Format::Stamina,
            "json" | "jsonl" | "dot" | "dfa" | "xes" | "xml" | "xlsx" | "pcap" | "gz" | "zip" => {
                bail!(
                    "a .{extension} file is not read as traces; `--help` lists what --format takes"
                )
            }
            _ if counted.is_sure() => counted.format,
            _ if is_stamina(&lines) => Format::Stamina,
            _ if find_header(self, options).is_some_and(|header| header.is_sure) => Format::Csv,
            _ if options.split_on.is_some() && is_one_a_line(&lines) => Format::Recording,
            _ if options.describe_a_table() && self.doubt(&lines, &counted).is_some() => {
                Format::Csv
            }
            _ => {
                let is_known = |word: &&str| *word == EMPTY_TRACE || known.get(word).is_some();
                match self.doubt(&lines, &counted) {
                    Some(doubt) if !mostly(&lines, |line| line.iter().all(is_known)) => {
                        bail!("{doubt}; if it is plain lines of symbols, pass --format lines")
                    }
                    _ => Format::Lines,
                }
            }
        };
        Ok(format)
    }

    /// Why this may not be lines of symbols.
    fn doubt(&self, lines: &[Line], counted: &Counted) -> Option<String> {
        let start = self.text.trim_start();
        let doubt = if start.contains('\0') {
            // The reader names the line, and the cure.
            return None;
        } else if counted.is_likely() {
            return Some(format!("this looks like --format {}, with lengths", counted.format));
        } else if lines.len() >= 3 && lines.iter().all(|line| is_mark(line[0])) {
            "this looks like --format stamina, with labels"
        } else if ["{\"", "{\n", "[{", "[[\"", "[\"", "<?xml", "<log", "digraph "]
            .iter()
            .any(|opening| start.starts_with(opening) && !start.starts_with("{\n{"))
        {
            "this looks like JSON, XML or DOT, which is not read as traces"
        } else if [',', ';'].into_iter().any(|separator| is_separated_by(lines, separator))
            || has_heading(lines)
        {
            "this looks like a table: pass --format csv if each row is an event, \
             or --format rows if each row is a trace"
        } else if mostly(lines, |line| line.iter().take(12).any(|word| is_stamp(word))) {
            "this looks like a raw log, with times: make a table of it, \
             with a case and an event column"
        } else if has_comment(lines) {
            "a line that begins with `#` looks like a comment, which would be learned: take it out"
        } else if is_one_a_line(lines) {
            "each line has one word: pass --format chars if each character is a symbol, \
             or --split-on SYMBOL or --format recording if the file is one recording"
        } else {
            return None;
        };
        Some(doubt.to_owned())
    }
}

/// How well the lines fit Abbadingo or PAutomaC, whichever fits better.
struct Counted {
    format: Format,
    /// The number of traces that the header gives.
    stated: Option<u64>,
    rows: usize,
    /// The rows whose length field is right.
    fitting: usize,
    /// How many different lengths above 1 those have. Lines of 0 and 1 fit only shorter ones.
    lengths: usize,
}

impl Counted {
    fn new(lines: &[Line], is_cut: bool) -> Self {
        let value = |line: &Line, at: usize| number(line.get(at)?.as_bytes());
        let numbered = lines.iter().take(TITLE_LINES + 1).position(|line| value(line, 0).is_some());
        let lines = &lines[numbered.unwrap_or(0)..];
        let header = lines.first().filter(|line| line.len() == 2 && value(line, 1).is_some());
        let rows = &lines[usize::from(header.is_some())..];
        let fit = |format, field: usize| {
            let length = |(at, row): (usize, &Line)| {
                let (length, found) = (value(row, field)?, (row.len() - field - 1) as u64);
                let goes_on = is_cut && at + 1 == rows.len() && found > 100;
                (length == found || goes_on && length > found).then_some(length)
            };
            let lengths: Vec<u64> = rows.iter().enumerate().filter_map(length).collect();
            Self {
                format,
                stated: header.and_then(|header| value(header, 0)),
                rows: rows.len(),
                fitting: lengths.len(),
                lengths: lengths.into_iter().filter(|&l| l > 1).collect::<HashSet<_>>().len(),
            }
        };
        let (labelled, bare) = (fit(Format::Abbadingo, 1), fit(Format::Pautomac, 0));
        if bare.fitting > labelled.fitting && 2 * bare.fitting > bare.rows {
            bare
        } else {
            labelled
        }
    }

    fn is_sure(&self) -> bool {
        let Some(stated) = self.stated else { return false };
        let is_exact = stated == self.rows as u64 && (self.lengths > 0 || self.rows > 1);
        let is_ample = self.lengths > 0 && self.rows >= 3;
        self.fitting == self.rows && (is_exact || is_ample)
            || self.lengths >= 3 && 10 * self.fitting >= 8 * self.rows
    }

    fn is_likely(&self) -> bool {
        match self.stated {
            Some(_) => self.lengths > 0 && 2 * self.fitting >= self.rows,
            None => self.lengths > 1 && 10 * self.fitting >= 9 * self.rows,
        }
    }
}

fn mostly(lines: &[Line], test: impl Fn(&Line) -> bool) -> bool {
    2 * lines.iter().filter(|line| test(line)).count() > lines.len()
}

fn is_mark(word: &str) -> bool {
    matches!(word, "+" | "-" | "?")
}

/// Whether lines begin with a mark. Operators in prefix notation would also stand further on.
fn is_stamina(lines: &[Line]) -> bool {
    mostly(lines, |line| is_mark(line[0]))
        && !lines.iter().flat_map(|line| &line[1..]).any(|word| is_mark(word))
}

fn is_stamp(word: &str) -> bool {
    let word = word.trim_matches(['[', ']', '(', ')', ':']);
    word.starts_with(|letter: char| letter.is_ascii_digit()) && is_time(word)
}

fn is_one_a_line(lines: &[Line]) -> bool {
    let is_long = |line: &Line| line[0].chars().nth(1).is_some();
    lines.iter().all(|line| line.len() == 1) && lines.len() >= 3 && lines.iter().any(is_long)
}

/// Whether `separator` divides most lines, and is not just part of a few symbols like `SYN,ACK`.
fn is_separated_by(lines: &[Line], separator: char) -> bool {
    let divides = |word: &&str| {
        let bare = word.split(['(', '[', '{']).next().unwrap_or_default();
        bare.contains(separator) && word.chars().any(char::is_alphanumeric)
    };
    let dividing: HashSet<&str> = lines.iter().flatten().copied().filter(divides).collect();
    let is_all_cells = |line: &Line| line[..line.len() - 1].iter().all(|w| w.ends_with(separator));
    mostly(lines, |line| line.iter().any(divides))
        && (lines.iter().all(is_all_cells) || dividing.len() > (lines.len() / 3).max(2))
}

/// Whether the lines below the first are all as wide, and have none of its words.
fn has_heading(lines: &[Line]) -> bool {
    let Some((heading, rows)) = lines.split_first() else { return false };
    (2..100).contains(&heading.len())
        && rows.len() >= 4
        && rows.iter().all(|row| row.len() == rows[0].len())
        && !rows.iter().flatten().any(|word| heading.contains(word))
}

/// Whether some lines begin with `#`, and are mostly words that no other line has.
fn has_comment(lines: &[Line]) -> bool {
    let (marked, others): (Vec<_>, Vec<_>) =
        lines.iter().partition(|line| line[0].starts_with('#'));
    let symbols: HashSet<_> = others.into_iter().flatten().collect();
    let is_prose =
        |line: &&Line| 2 * line.iter().filter(|w| symbols.contains(w)).count() < line.len();
    !symbols.is_empty()
        && !symbols.iter().any(|word| word.starts_with('#'))
        && marked.iter().any(is_prose)
}
