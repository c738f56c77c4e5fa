//! Finding a table's header, and the part that each of its columns plays.

use std::fmt;

use anyhow::{Result, bail, ensure};

use super::Options;
use super::guess::{Head, SEPARATORS};
use crate::symbols::{canonical, excerpt};

/// How far down the header may stand.
const HEADER_WITHIN: usize = 30;
/// A line with more cells is not taken for a header.
const MAX_COLUMNS: usize = 1000;

/// A part that a column can play.
struct Role {
    /// What it is called, and so its flag.
    name: &'static str,
    /// FlexFringe's word for it, as in `symb:method`.
    kind: &'static str,
    /// Its usual names, in lower case without punctuation. An earlier group wins over a later one.
    usual: &'static [&'static str],
}

const CASE: Role = Role {
    name: "case",
    kind: "id",
    usual: &[
        "caseconceptname ffid",
        "case caseid casename casenumber",
        "session sessionid trace traceid",
        "connection connectionid flow flowid stream streamid tcpstream run runid",
        "id",
    ],
};

const EVENT: Role = Role {
    name: "event",
    kind: "symb",
    usual: &[
        "conceptname ffsymb symb",
        "activity activityname event eventname eventtype symbol",
        "action operation command message messagetype",
    ],
};

const LABEL: Role = Role {
    name: "label",
    kind: "type",
    usual: &["ffttype fftype ttype", "label caselabel verdict"],
};

const TIME: Role = Role {
    name: "time",
    kind: "time",
    usual: &[
        "timetimestamp",
        "timestamp datetime eventtime eventtimestamp",
        "time ts",
        "starttime starttimestamp endtime endtimestamp completetime completetimestamp",
        "date eventdate createdat",
    ],
};

impl Role {
    /// The columns that the flags name, or else those with the best of the usual names.
    fn candidates(&self, names: &[String], flags: &[String]) -> Vec<usize> {
        if !flags.is_empty() {
            return flags.iter().flat_map(|flag| called(names, flag)).collect();
        }
        let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
        let in_group =
            |group: &&str| matching(&folded, |name| group.split(' ').any(|usual| usual == name));
        let mut groups = [self.of_kind(names)].into_iter().chain(self.usual.iter().map(in_group));
        groups.find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    fn of_kind(&self, names: &[String]) -> Vec<usize> {
        let is_kind = |kind: &str| fold(kind).trim_start_matches("ff") == self.kind;
        matching(names, |name| name.split_once(':').is_some_and(|(kind, _)| is_kind(kind)))
    }

    /// The columns that play this part, which may be none.
    fn choose(&self, names: &[String], flags: &[String]) -> Result<Vec<usize>> {
        let role = self.name;
        for flag in flags {
            let found = called(names, flag).len();
            let many = if found == 0 { "no" } else { "more than one" };
            ensure!(found == 1, "--{role}: {many} column is called `{flag}`; {}", listing(names));
        }
        let columns = self.candidates(names, flags);
        if flags.is_empty() && columns.len() > 1 && self.of_kind(names).is_empty() {
            let (a, b) = (&names[columns[0]], &names[columns[1]]);
            bail!("either `{a}` or `{b}` could be the {role} column; choose with --{role} COLUMN");
        }
        Ok(columns)
    }

    fn require(&self, names: &[String], flags: &[String], or: &str) -> Result<Vec<usize>> {
        let (role, columns) = (self.name, self.choose(names, flags)?);
        ensure!(
            !columns.is_empty(),
            "cannot tell which column holds the {role}; {}. Name it with --{role} COLUMN, or {or}",
            listing(names)
        );
        Ok(columns)
    }
}

/// The line that names the columns.
pub struct Header {
    /// How many lines stand above it.
    pub line: usize,
    pub separator: u8,
    /// Whether it names both a case and an event column.
    pub is_sure: bool,
}

/// The line that is most like a header, if there is any text.
///
/// That is the first which names a case and an event column, or else the best known and widest.
pub fn find_header(head: &Head, options: &Options) -> Option<Header> {
    let lines: Vec<_> = head.lines().enumerate().filter(|(_, l)| !l.trim().is_empty()).collect();
    let mut best = Header { line: lines.first()?.0, separator: b',', is_sure: false };
    let mut best_rank = (0, 1);
    for (at, &(line, text)) in lines.iter().enumerate().take(HEADER_WITHIN) {
        for separator in SEPARATORS.into_iter().chain([b'|', b' ']) {
            let cells = |text| rough_cells(text, separator);
            let (width, below) = (cells(text).count(), lines[at + 1..].iter().map(|&(_, l)| l));
            // A title or a trace has words too, but not as many as each line below it.
            let is_aligned =
                || below.len() >= 2 && below.clone().all(|row| cells(row).count() == width);
            if !(2..=MAX_COLUMNS).contains(&width) || separator == b' ' && !is_aligned() {
                continue;
            }
            let names: Vec<_> = cells(text).map(str::to_owned).collect();
            let (case, event) =
                (CASE.candidates(&names, &options.case), EVENT.candidates(&names, &options.event));
            if let (Some(_), Some(&event)) = (case.first(), event.first()) {
                // In lines of symbols, the symbol that looks like a column's name would recur.
                let mut others = lines.iter().filter(|&&(_, other)| other != text);
                let recurs = others.any(|&(_, row)| cells(row).any(|cell| cell == names[event]));
                let is_blank = separator.is_ascii_whitespace();
                return Some(Header { line, separator, is_sure: !(is_blank && recurs) });
            }
            let rank = (usize::from(!case.is_empty() || !event.is_empty()), width);
            if rank > best_rank && (separator != b' ' || rank.0 > 0) {
                (best, best_rank) = (Header { line, separator, is_sure: false }, rank);
            }
        }
    }
    Some(best)
}

/// The cells that are not empty, without regard for separators between quotes.
fn rough_cells(line: &str, separator: u8) -> impl Iterator<Item = &str> {
    let cells = line.split(char::from(separator)).map(|cell| cell.trim().trim_matches('"'));
    cells.filter(|cell| !cell.is_empty())
}

/// The columns that play each part, by their index.
pub struct Columns<'a> {
    names: &'a [String],
    pub case: Vec<usize>,
    pub event: Vec<usize>,
    pub time: Vec<usize>,
    pub label: Option<usize>,
}

impl<'a> Columns<'a> {
    pub fn choose(names: &'a [String], options: &Options) -> Result<Self> {
        let event = EVENT.require(
            names,
            &options.event,
            "pass --format rows or lines if each row is a trace",
        )?;
        let mut columns = Self { names, event, case: Vec::new(), time: Vec::new(), label: None };
        if !options.no_case {
            let or = "pass --no-case if the table is one recording";
            columns.case = CASE.require(names, &options.case, or)?;
        }
        if !options.no_time {
            columns.time = TIME.choose(names, &options.time)?;
            if options.time.is_empty() && fold(&columns.name(&columns.time)) == "time" {
                columns.time.splice(..0, called(names, "date"));
            }
        }
        if !options.no_label {
            let mut label = LABEL.choose(names, options.label.as_slice())?;
            // A bare `type` is a label only among FlexFringe's other names.
            if label.is_empty() && !called(names, EVENT.kind).is_empty() {
                label = called(names, LABEL.kind);
            }
            let is_free = |at: &usize| options.label.is_some() || !columns.event.contains(at);
            columns.label = label.into_iter().find(is_free);
        }
        Ok(columns)
    }

    /// How many cells a row needs to fill every column in use.
    pub fn reach(&self) -> usize {
        let used = self.case.iter().chain(&self.event).chain(&self.time).chain(&self.label);
        used.max().map_or(0, |last| last + 1)
    }

    /// What `columns` are called.
    pub fn name(&self, columns: &[usize]) -> String {
        columns.iter().map(|&at| excerpt(&self.names[at])).collect::<Vec<_>>().join(" + ")
    }
}

impl fmt::Display for Columns<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let used = [&self.case, &self.event, &self.time, self.label.as_slice()];
        let parts = [CASE, EVENT, TIME, LABEL].into_iter().zip(used).filter(|(_, c)| !c.is_empty());
        let parts: Vec<_> = parts.map(|(r, c)| format!("{} `{}`", r.name, self.name(c))).collect();
        f.write_str(&parts.join(", "))
    }
}

/// The columns called exactly `wanted`, or else those that differ in letter case or punctuation.
fn called(names: &[String], wanted: &str) -> Vec<usize> {
    let exact = matching(names, |name| name == wanted);
    if exact.is_empty() { matching(names, |name| fold(name) == fold(wanted)) } else { exact }
}

fn matching(names: &[String], test: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..names.len()).filter(|&at| test(&names[at])).collect()
}

fn fold(name: &str) -> String {
    let lower = if name.is_ascii() { name.to_lowercase() } else { canonical(name).to_lowercase() };
    lower.replace(|letter: char| !letter.is_alphanumeric(), "")
}

fn listing(names: &[String]) -> String {
    let named = names.iter().filter(|name| !name.is_empty());
    let quoted: Vec<_> = named.take(100).map(|name| format!("`{}`", excerpt(name))).collect();
    format!("the columns are {}", quoted.join(", "))
}
