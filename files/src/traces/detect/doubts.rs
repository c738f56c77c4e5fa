//! What the words of a text say about its format.
//!
//! Any text can be read as lines of symbols, so one that has another shape would be learned as
//! nonsense. Such a text gets a question.

use foldhash::HashSet;

use crate::symbols::{EMPTY_TRACE, Symbols};
use crate::traces::format::Format;
use crate::traces::head::Head;
use crate::traces::notation::is_time;
use crate::traces::sources::lines::{TITLE_LINES, number};
use crate::traces::words::is_blank;

pub const JSON_ADVICE: &str = "; `jq -c '.[]'` turns an array of events into JSON Lines";

const TABLE: &str = "this looks like a table: pass --format csv if each row is an event, with \
    --no-header --case 1 --event 2 if it has no header, or --format rows if each row is a trace";

/// The words of each line that has any.
pub struct Sample<'a> {
    head: &'a Head,
    lines: Vec<Vec<&'a str>>,
}

impl<'a> Sample<'a> {
    pub fn new(head: &'a Head) -> Self {
        let words = |line| str::split(line, is_blank).filter(|word| !word.is_empty()).collect();
        let lines = head.lines().map(words).filter(|line: &Vec<_>| !line.is_empty()).collect();
        Self { head, lines }
    }

    /// Why this may not be lines of symbols.
    pub fn doubt(&self) -> Option<String> {
        let (start, counted) = (self.head.text.trim_start(), self.counted());
        let begins = |openings: &[&str]| openings.iter().any(|&it| start.starts_with(it));
        let doubt = if start.contains('\0') {
            // The reader names the line, and the cure.
            return None;
        } else if counted.is_likely() {
            return Some(format!("this looks like --format {}, with lengths", counted.format));
        } else if self.lines.len() >= 3 && self.lines.iter().all(|line| is_mark(line[0])) {
            "this looks like --format stamina, with labels"
        } else if begins(&["{\n \"", "{\n  ", "{\n\t", "[{\"", "[\n  {", "[[\""]) {
            return Some(format!("this looks like a JSON document{JSON_ADVICE}"));
        } else if begins(&["<?xml", "digraph "]) {
            "this looks like XML or DOT, which is not read as traces"
        } else if self.is_separated_by(',') || self.is_separated_by(';') {
            TABLE
        } else if self.has_times() {
            "this looks like a raw log, with times: take its lines apart with --pattern, \
             as in --pattern '(?<case>\\d+) (?<event>\\w+)'"
        } else if self.has_columns() {
            TABLE
        } else if self.has_comment() {
            "a line that begins with `#` looks like a comment, which would be learned: take it out"
        } else if self.is_one_a_line() && self.has_blocks() {
            "blank lines divide lines of one word: pass --format blocks if each block is a trace"
        } else if self.is_one_a_line() && self.is_spelled() {
            "each line is one word of a few different characters: pass --format chars if each \
             is a symbol, or --split-on SYMBOL or --format recording if the file is one recording"
        } else {
            return None;
        };
        Some(doubt.to_owned())
    }

    pub fn is_made_of(&self, known: &Symbols) -> bool {
        self.mostly(|line| {
            line.iter().all(|&word| word == EMPTY_TRACE || known.get(word).is_some())
        })
    }

    /// Whether most lines are known symbols, and some line has several.
    pub fn is_traces_of(&self, known: &Symbols) -> bool {
        self.is_made_of(known) && self.lines.iter().any(|line| line.len() > 1)
    }

    /// Whether lines begin with a mark. Operators in prefix notation would also stand further on.
    pub fn is_stamina(&self) -> bool {
        self.mostly(|line| is_mark(line[0]))
            && !self.lines.iter().flat_map(|line| &line[1..]).any(|word| is_mark(word))
    }

    pub fn is_one_a_line(&self) -> bool {
        self.lines.len() >= 3 && self.lines.iter().all(|line| line.len() == 1)
    }

    fn mostly(&self, test: impl Fn(&[&str]) -> bool) -> bool {
        2 * self.lines.iter().filter(|line| test(line)).count() > self.lines.len()
    }

    fn has_blocks(&self) -> bool {
        let ranks: Vec<_> = self.head.numbered().map(|(rank, _)| rank).collect();
        let blocks: Vec<_> = ranks.chunk_by(|above, below| above + 1 == *below).collect();
        (2..ranks.len()).contains(&blocks.len())
    }

    /// Whether there are more words than characters to spell them with, and of several lengths.
    fn is_spelled(&self) -> bool {
        let words: HashSet<&str> = self.lines.iter().map(|line| line[0]).collect();
        let letters: HashSet<char> = words.iter().flat_map(|word| word.chars()).collect();
        let lengths: HashSet<usize> = words.iter().map(|word| word.len()).collect();
        words.len() > letters.len() && (lengths.len() >= 3 || letters.len() <= 4)
    }

    /// Whether `separator` divides most lines, and is not just part of a few symbols like `SYN,ACK`.
    fn is_separated_by(&self, separator: char) -> bool {
        let divides = |word: &&str| {
            let bare = word.split(['(', '[', '{']).next().unwrap_or_default();
            bare.contains(separator) && word.chars().any(char::is_alphanumeric)
        };
        let dividing: HashSet<&str> =
            self.lines.iter().flatten().copied().filter(divides).collect();
        let is_all_cells =
            |line: &Vec<&str>| line.iter().rev().skip(1).all(|w| w.ends_with(separator));
        self.mostly(|line| line.iter().any(divides))
            && (self.lines.iter().all(is_all_cells)
                || dividing.len() > (self.lines.len() / 3).max(2))
    }

    /// Whether all lines are as wide, and have a heading, or begin with what numbers their cases.
    fn has_columns(&self) -> bool {
        let [first, rows @ ..] = &self.lines[..] else { return false };
        let tabs = |(_, line): (usize, &str)| line.trim_end_matches(' ').matches('\t').count();
        let tabs: HashSet<_> = self.head.numbered().map(tabs).collect();
        let is_tabbed = tabs.len() == 1 && !tabs.contains(&0);
        let width = rows.first().map_or(0, Vec::len);
        let is_even = width >= 2 && rows.iter().all(|row| row.len() == width);
        let is_number = |at: usize| rows.iter().all(|row| row[at].parse::<f64>().is_ok());
        let is_apart = |words: &[&str], others: &[Vec<&str>], from: usize| {
            !others.iter().flat_map(|row| &row[from..]).any(|word| words.contains(word))
        };
        let has_heading = rows.len() >= 4 && first.len() >= 2 && is_apart(first, rows, 0);
        let leading: Vec<_> = rows.iter().map(|row| row[0]).collect();
        let has_cases = leading.iter().all(|word| word.contains(|it: char| it.is_ascii_digit()))
            && is_apart(&leading, rows, 1);
        let varies = leading.iter().any(|&word| word != first[0]);
        rows.len() >= 2
            && (is_tabbed && has_cases
                || is_even && (has_heading || varies && is_number(0) && !(1..width).all(is_number)))
    }

    /// Whether most lines hold a date or a time of day, or begin with a number that rises.
    fn has_times(&self) -> bool {
        let bare = |word: &'a str| word.trim_matches(['[', ']', '(', ')', ':', ',']);
        let leading = |line: &Vec<&'a str>| {
            line.iter().map(|word| bare(word)).find(|word| !word.is_empty())?.parse::<f64>().ok()
        };
        let numbers: Option<Vec<_>> = self.lines.iter().map(leading).collect();
        let is_clock = numbers.is_some_and(|numbers| {
            let is_fine = numbers.iter().any(|&number| number.fract() != 0.0 || number >= 1e9);
            numbers.len() >= 3 && is_fine && numbers.is_sorted() && numbers.first() < numbers.last()
        });
        let stamped = |line: &&Vec<&'a str>| line.iter().take(12).any(|word| is_time(bare(word)));
        is_clock || 2 * self.lines.iter().filter(stamped).count() > self.lines.len()
    }

    /// Whether some lines begin with `#`, and are mostly words that no other line has.
    fn has_comment(&self) -> bool {
        let (marked, others): (Vec<_>, Vec<_>) =
            self.lines.iter().partition(|line| line[0].starts_with('#'));
        let symbols: HashSet<_> = others.into_iter().flatten().collect();
        let is_prose = |line: &&Vec<&str>| {
            2 * line.iter().filter(|word| symbols.contains(word)).count() < line.len()
        };
        !symbols.is_empty()
            && !symbols.iter().any(|word| word.starts_with('#'))
            && marked.iter().any(is_prose)
    }

    /// How well the lines fit Abbadingo or PAutomaC, whichever fits better.
    pub fn counted(&self) -> Counted {
        let value = |line: &[&str], at: usize| number(line.get(at)?.as_bytes());
        let mut titles = self.lines.iter().take(TITLE_LINES + 1);
        let lines = &self.lines[titles.position(|line| value(line, 0).is_some()).unwrap_or(0)..];
        let header = lines.first().filter(|line| line.len() == 2 && value(line, 1).is_some());
        let (stated, rows) = (header.and_then(|it| value(it, 0)), &lines[header.iter().len()..]);
        let fit = |format, field: usize| {
            let length = |(at, row): (usize, &Vec<&str>)| {
                let (length, found) = (value(row, field)?, (row.len() - field - 1) as u64);
                let goes_on = self.head.is_cut && at + 1 == rows.len() && length > found;
                (length == found || goes_on).then_some(length)
            };
            let lengths: Vec<u64> = rows.iter().enumerate().filter_map(length).collect();
            let long = lengths.iter().filter(|&&length| length > 1).collect::<HashSet<_>>().len();
            Counted { format, stated, rows: rows.len(), fitting: lengths.len(), long }
        };
        let (labelled, bare) = (fit(Format::Abbadingo, 1), fit(Format::Pautomac, 0));
        if bare.fitting > labelled.fitting.max(bare.rows / 2) { bare } else { labelled }
    }
}

/// How well lines fit a format with a length on each.
pub struct Counted {
    pub format: Format,
    /// The number of traces that the header gives, if there is a header.
    stated: Option<u64>,
    rows: usize,
    /// The rows whose length field is right.
    fitting: usize,
    /// How many different lengths above 1 those have. Lines of 0 and 1 fit only shorter ones.
    long: usize,
}

impl Counted {
    pub fn is_sure(&self) -> bool {
        let is_exact = self.stated == Some(self.rows as u64) && (self.long > 0 || self.rows > 1);
        let is_ample = self.stated.is_some() && self.long > 0 && self.rows >= 3;
        self.fitting == self.rows && (is_exact || is_ample)
    }

    fn is_likely(&self) -> bool {
        self.long > usize::from(self.stated.is_none()) && 2 * self.fitting > self.rows
    }
}

fn is_mark(word: &str) -> bool {
    matches!(word, "+" | "-" | "?")
}
