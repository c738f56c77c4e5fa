//! Putting a table's events in time order.
//!
//! Every notation that reads all of the column's values so far is kept. If several are left at the
//! end and they order some case differently, the times are ambiguous.

use anyhow::{Result, ensure};
use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::symbols::excerpt;

/// Nanoseconds from some origin.
type Instant = i128;

const DATES: [&str; 16] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d.%m.%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%y/%m/%d",
    "%d.%m.%y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%b %d, %Y",
];

const CLOCKS: [&str; 6] =
    ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f %z", "%H:%M:%S%.f %:z"];

const ADVICE: &str = "say how with --time-format, as in '%d/%m/%Y %H:%M', \
                      or keep the order of the rows with --no-time";

/// A way to write times.
enum Notation {
    /// Seconds, ticks or sequence numbers.
    Number { decimal_comma: bool },
    /// ISO 8601.
    Iso,
    /// Patterns for strptime, which differ only in how they write the time of day.
    Patterns(Vec<String>),
}

/// A value of the column.
#[derive(Clone, Copy)]
struct Moment {
    instant: Instant,
    kind: Kind,
}

/// Moments of different kinds cannot be compared.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Absolute,
    /// Without an offset from UTC.
    Local,
    /// Without a date.
    TimeOfDay,
}

/// The column as one notation reads it.
struct Reading {
    notation: Notation,
    kind: Option<Kind>,
    instants: Vec<Instant>,
}

pub struct Times {
    readings: Vec<Reading>,
    first_value: Option<String>,
}

impl Times {
    pub fn new(pattern: Option<&str>, decimal_comma: bool) -> Self {
        let notations = match pattern {
            Some(pattern) => vec![Notation::Patterns(vec![pattern.to_owned()])],
            None => {
                let dated = DATES.map(|date| {
                    let with_clock = CLOCKS.map(|clock| format!("{date} {clock}"));
                    Notation::Patterns(with_clock.into_iter().chain([date.to_owned()]).collect())
                });
                let undated = Notation::Patterns(CLOCKS.map(str::to_owned).into());
                let mut all = vec![Notation::Number { decimal_comma }, Notation::Iso, undated];
                all.extend(dated);
                all
            }
        };
        let start = |notation| Reading { notation, kind: None, instants: Vec::new() };
        Self { readings: notations.into_iter().map(start).collect(), first_value: None }
    }

    /// Takes the time of the next row.
    pub fn push(&mut self, value: &str) -> Result<()> {
        self.readings.retain_mut(|reading| {
            let moment = reading.notation.read(value);
            let moment = moment.filter(|new| *reading.kind.get_or_insert(new.kind) == new.kind);
            moment.map(|moment| reading.instants.push(moment.instant)).is_some()
        });
        let first = self.first_value.get_or_insert_with(|| value.to_owned());
        ensure!(!self.readings.is_empty(), {
            let (value, first) = (excerpt(value), excerpt(first));
            let like = if value == first { String::new() } else { format!(" like `{first}`") };
            format!("cannot read `{value}` as a time{like}; {ADVICE}")
        });
        Ok(())
    }

    /// Sorts the rows of one case. Those with the same time keep their order.
    pub fn sort(&self, rows: &mut [u32]) -> Result<()> {
        let (Some(example), Some((reading, others))) =
            (&self.first_value, self.readings.split_first())
        else {
            return Ok(());
        };
        let example = excerpt(example);
        ensure!(
            reading.kind != Some(Kind::TimeOfDay) || rows.is_sorted_by_key(|row| reading.key(row)),
            "times such as `{example}` have no date and do not rise, so either the rows are out of \
             order or midnight passes; add the date's column with --time DATE --time TIME, \
             or keep the order of the rows with --no-time"
        );
        rows.sort_by_key(|row| reading.key(row));
        ensure!(
            others.iter().all(|other| rows.is_sorted_by_key(|row| other.key(row))),
            "the order of events depends on whether times such as `{example}` begin with the day, \
             the month or the year; {ADVICE}"
        );
        Ok(())
    }
}

/// Whether `word` is a date or a time of day, as at the start of a line of a raw log.
pub fn is_time(word: &str) -> bool {
    word.contains(['-', ':', '/'])
        && word.len() >= "hh:mm:ss".len()
        && Times::new(None, false).push(word).is_ok()
}

impl Reading {
    fn key(&self, &row: &u32) -> (Instant, u32) {
        (self.instants[row as usize], row)
    }
}

impl Notation {
    fn read(&self, value: &str) -> Option<Moment> {
        match self {
            Self::Number { decimal_comma: true } => number(&value.replace(',', ".")),
            Self::Number { .. } => number(value),
            Self::Iso => {
                let in_utc = value.strip_suffix(" UTC");
                let pieces = Pieces::parse(in_utc.unwrap_or(value)).ok()?;
                let offset = pieces.to_numeric_offset().or(in_utc.map(|_| Offset::UTC));
                Some(dated(pieces.date().to_datetime(pieces.time().unwrap_or_default()), offset))
            }
            Self::Patterns(patterns) => patterns.iter().find_map(|one| by_pattern(one, value)),
        }
    }
}

fn number(value: &str) -> Option<Moment> {
    let whole = value.parse::<i64>().map(|whole| Instant::from(whole) * 1_000_000_000);
    let fraction = || value.parse().ok().filter(|number: &f64| number.is_finite());
    let instant = whole.ok().or_else(|| Some((fraction()? * 1e9).round() as Instant))?;
    Some(Moment { instant, kind: Kind::Absolute })
}

fn by_pattern(pattern: &str, value: &str) -> Option<Moment> {
    let mut fields = BrokenDownTime::parse(pattern, value).ok()?;
    if fields.year().is_none() && fields.day().is_some() {
        // As in syslog. A leap year has every day.
        fields.set_year(Some(2000)).ok()?;
    }
    if let Some(time) = fields.timestamp() {
        return Some(Moment { instant: time.as_nanosecond(), kind: Kind::Absolute });
    }
    match fields.year() {
        // `%Y` would take the 14 of `01/02/14` for a year of antiquity.
        Some(year) => (year >= 1000).then_some(dated(fields.to_datetime().ok()?, fields.offset())),
        None => {
            let instant = fields.to_time().ok()?.duration_since(Time::midnight()).as_nanos();
            Some(Moment { instant, kind: Kind::TimeOfDay })
        }
    }
}

fn dated(time: DateTime, offset: Option<Offset>) -> Moment {
    let east = offset.unwrap_or(Offset::UTC).duration_since(Offset::UTC);
    let instant = (time.duration_since(DateTime::ZERO) - east).as_nanos();
    Moment { instant, kind: if offset.is_some() { Kind::Absolute } else { Kind::Local } }
}
