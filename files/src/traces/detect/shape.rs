//! Whether the words of a text look like traces.
//!
//! Any text can be read as lines of symbols, so one that has another shape would be learned as
//! nonsense. Lines of traces have blanks between symbols, those recur, and none is a clock.

use foldhash::{HashMap, HashSet};
use posigram::Symbol;

use crate::symbols::{EMPTY_TRACE, Symbols, excerpt};
use crate::traces::format::Format;
use crate::traces::head::Head;
use crate::traces::notation;
use crate::traces::sources::lines::{TITLE_LINES, number};
use crate::traces::words::is_blank;

/// How many lines it takes to tell that something is no accident.
const MANY: usize = 30;
/// How many positions of a line are looked at.
const POSITIONS: usize = 16;

const TABLE: &str = "pass --format csv if each row is an event, with --no-header --case 1 \
    --event 2 if there is no header, or --format rows if each row is a trace";
const LOG: &str = "take the lines of a raw log apart with --pattern, as in \
    '(?<case>\\d+) (?<event>\\w+)' or for CAN '(?<time>\\S+) (?<id>\\w+) \\d (?<data>.*)', \
    or pass --format csv for a table";
const SINGLES: &str = "pass --split-on SYMBOL or --format recording if the file is one recording, \
    --format blocks if blank lines divide its traces, or --format chars if each character is a symbol";

/// The words of each line that has any.
pub struct Sample<'a> {
    head: &'a Head,
    lines: Vec<Vec<&'a str>>,
    /// How often each word occurs.
    counts: HashMap<&'a str, usize>,
}

impl<'a> Sample<'a> {
    pub fn new(head: &'a Head) -> Self {
        let words = |line| str::split(line, is_blank).filter(|word| !word.is_empty()).collect();
        let lines: Vec<Vec<_>> =
            head.lines().map(words).filter(|it: &Vec<_>| !it.is_empty()).collect();
        let counts = tally(lines.iter().flatten());
        Self { head, lines, counts }
    }

    /// Why these are not lines of traces, how they would be read, and what to do.
    pub fn question(&self) -> Option<String> {
        let position = |test: fn(&Self, &[&'a str]) -> bool| {
            let column = |at| self.lines.iter().filter_map(|it| it.get(at).copied()).collect();
            let mut columns = (0..POSITIONS).map(column);
            columns.position(|it: Vec<_>| 2 * it.len() > self.lines.len() && test(self, &it))
        };
        let counted = self.counted();
        let (why, advice): (String, String) = if counted.is_likely() {
            ("the lines give their lengths".into(), format!("pass --format {}", counted.format))
        } else if self.lines.len() >= 3 && self.lines.iter().all(|line| is_mark(line[0])) {
            ("the lines begin with labels".into(), "pass --format stamina".into())
        } else if self.is_separated_by(',') || self.is_separated_by(';') || self.has_columns() {
            ("this looks like a table".into(), TABLE.into())
        } else if let Some(at) = position(Self::is_clock) {
            (format!("word {} of each line is a clock or a counter", at + 1), LOG.into())
        } else if self.is_one_a_line() && self.is_more_than_single_events() {
            ("no line has two words".into(), SINGLES.into())
        } else if let Some(at) = position(Self::never_recurs) {
            (format!("word {} of each line never recurs", at + 1), LOG.into())
        } else if self.is_padded() {
            ("blanks line up words that seldom recur".into(), LOG.into())
        } else if self.has_comment() {
            ("a line that begins with `#` looks like a comment".into(), "take it out".into())
        } else {
            return None;
        };
        let words: Vec<_> = self.lines[0].iter().take(8).map(|it| excerpt(it)).collect();
        let more = if self.lines[0].len() > 8 { "…" } else { "" };
        Some(format!(
            "{why}; {advice}. With --format lines, the first trace is `{}`{more}",
            words.join("` `")
        ))
    }

    /// Whether most lines have only `known` symbols.
    pub fn is_made_of(&self, known: &Symbols) -> bool {
        self.mostly(|line| line.iter().all(|&it| it == EMPTY_TRACE || known.get(it).is_some()))
    }

    /// Whether lines begin with a mark. Operators in prefix notation would also stand further on.
    pub fn is_stamina(&self) -> bool {
        self.mostly(|line| is_mark(line[0]))
            && !self.lines.iter().flat_map(|line| &line[1..]).any(|word| is_mark(word))
    }

    pub fn has_long_line(&self) -> bool {
        self.lines.iter().any(|line| line.len() > 1)
    }

    pub fn is_one_a_line(&self) -> bool {
        self.lines.len() >= 3 && !self.has_long_line()
    }

    fn mostly(&self, test: impl Fn(&[&str]) -> bool) -> bool {
        2 * self.lines.iter().filter(|line| test(line)).count() > self.lines.len()
    }

    fn never_recurs(&self, column: &[&str]) -> bool {
        let singles = column.iter().filter(|word| self.counts[*word] == 1).count();
        column.len() >= MANY && 10 * singles >= 9 * column.len()
    }

    fn is_padded(&self) -> bool {
        let singles = self.counts.values().filter(|&&count| count == 1).count();
        let padded = self.head.lines().filter(|line| line.contains("   ")).count();
        padded >= MANY && 4 * singles > self.lines.len()
    }

    /// Whether the words at one position are times, or numbers of their own that keep rising.
    fn is_clock(&self, column: &[&'a str]) -> bool {
        let bare = column.iter().map(|word| word.trim_matches(['[', ']', '(', ')', ':', ',']));
        let numbers: Vec<_> = bare.clone().filter_map(notation::number).collect();
        let steps = numbers.len().saturating_sub(1);
        let rises = numbers.windows(2).filter(|pair| pair[0] < pair[1]).count();
        let falls = numbers.windows(2).filter(|pair| pair[0] > pair[1]).count();
        // A fraction, or the seconds since 1970, need less proof.
        let is_time = |&it: &i128| it % notation::SECOND != 0 || it > notation::SECOND.pow(2);
        // Traces of numbered symbols may be sorted. Among such, only steps of one count.
        let ones = numbers.windows(2).filter(|pair| pair[1] - pair[0] == notation::SECOND).count();
        let are_symbols = self.counts.keys().all(|word| word.parse::<Symbol>().is_ok());
        let proof = if are_symbols && ones < rises { 0 } else { rises };
        let is_rising = match numbers.iter().any(is_time) {
            true => steps >= 2 && rises > 0,
            false => proof >= 10 && 5 * proof >= steps && self.stands_apart(column),
        };
        2 * bare.filter(|word| notation::is_time(word)).count() > self.lines.len()
            || 2 * numbers.len() > self.lines.len() && 10 * falls <= rises && is_rising
    }

    /// Whether most of these words occur nowhere else.
    fn stands_apart(&self, words: &[&'a str]) -> bool {
        let own = tally(words);
        2 * own.iter().filter(|&(word, count)| self.counts[word] == *count).count() > own.len()
    }

    /// Whether lines of one word are too many to be traces, or stand in blocks, or have more words
    /// than characters to spell them with.
    fn is_more_than_single_events(&self) -> bool {
        let ranks: Vec<_> = self.head.numbered().map(|(rank, _)| rank).collect();
        let blocks = ranks.chunk_by(|above, below| above + 1 == *below).count();
        let letters: HashSet<char> = self.counts.keys().flat_map(|word| word.chars()).collect();
        ranks.len() >= MANY
            || (2..ranks.len()).contains(&blocks)
            || self.counts.len() > letters.len()
    }

    /// Whether `separator` divides most lines, and is not just part of a few symbols like `SYN,ACK`.
    fn is_separated_by(&self, separator: char) -> bool {
        let divides = |word: &&str| {
            let bare = word.split(['(', '[', '{']).next().unwrap_or_default();
            bare.contains(separator) && word.chars().any(char::is_alphanumeric)
        };
        let is_all_cells =
            |line: &Vec<&str>| line.iter().rev().skip(1).all(|w| w.ends_with(separator));
        let dividing = self.counts.keys().copied().filter(divides).count();
        self.mostly(|line| line.iter().any(divides))
            && (self.lines.iter().all(is_all_cells) || dividing > (self.lines.len() / 3).max(2))
    }

    /// Whether the lines are all as wide, and have a heading, or begin with the numbers of cases.
    fn has_columns(&self) -> bool {
        let [first, rows @ ..] = &self.lines[..] else { return false };
        let tabs: HashSet<_> = self.head.lines().map(|line| line.matches('\t').count()).collect();
        let is_even = rows.iter().all(|row| row.len() == rows[0].len() && row.len() >= 2)
            || tabs.len() == 1 && !tabs.contains(&0);
        let has_heading = rows.len() >= 4 && first.iter().all(|word| self.counts[word] == 1);
        let is_number = |word: &&str| number(word.as_bytes()).is_some();
        let has_cases =
            rows.iter().all(|row| is_number(&row[0]) && !row[1..].iter().all(is_number))
                && rows.iter().any(|row| row[0] != first[0])
                && self.stands_apart(&self.lines.iter().map(|row| row[0]).collect::<Vec<_>>());
        rows.len() >= 2 && first.len() >= 2 && is_even && (has_heading || has_cases)
    }

    /// Whether a line begins with `#`, and has mostly words of its own.
    fn has_comment(&self) -> bool {
        let is_marked = |line: &&Vec<&str>| line[0].starts_with('#');
        let mut unmarked = self.lines.iter().filter(|line| !is_marked(line)).flatten().peekable();
        unmarked.peek().is_some()
            && !unmarked.any(|word| word.starts_with('#'))
            && self.lines.iter().filter(is_marked).any(|line| self.stands_apart(line))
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

fn tally<'a, 'b: 'a>(words: impl IntoIterator<Item = &'a &'b str>) -> HashMap<&'b str, usize> {
    let mut counts = HashMap::default();
    words.into_iter().for_each(|&word| *counts.entry(word).or_default() += 1);
    counts
}
