//! Reading one time, and lengths of time.

use std::str::FromStr;

use anyhow::{Context, Error, Result};
use bytemuck::{Pod, Zeroable};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::piece::Nanos;

pub const SECOND: Nanos = 1_000_000_000;

const NAMED_MONTHS: [&str; 8] = [
    "%d %b %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d/%b/%Y",
    "%b %d, %Y",
    "%b %d %Y",
    "%a %b %d %Y",
    "%b %d",
];

const CLOCKS: [&str; 6] =
    ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f %z", "%H:%M:%S%.f %:z"];

/// A time as far as it can be told by itself.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    pub nanos: Nanos,
    /// A date still to be added, once the order of its parts is known.
    pub digits: Digits,
}

/// The three numbers of a date like `01/02/03`, or zeros.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Digits([u8; 2], u16);

/// A way to read [`Digits`].
#[derive(Clone, Copy)]
pub enum Order {
    DayMonthYear,
    MonthDayYear,
    YearMonthDay,
}

/// Times of different kinds cannot be compared.
#[derive(Clone, PartialEq)]
pub enum Kind {
    /// Seconds, ticks or sequence numbers.
    Number,
    /// A day and a time within it, of which at least one is a bare number.
    Pair,
    /// A time of day.
    Clock,
    Yearless,
    /// A date, perhaps with a time of day and the name of a zone, but no offset from UTC.
    Local(String),
    Absolute,
}

impl Stamp {
    /// Stands for no time, where an `Option` cannot be kept.
    pub const MISSING: Self = Self { nanos: Nanos::MIN, digits: Digits([0; 2], 0) };

    pub fn at(nanos: Nanos) -> Self {
        Self { nanos, digits: Digits::default() }
    }

    pub fn is_ambiguous(self) -> bool {
        self.digits != Digits::default()
    }

    /// The time, if its date exists in that order.
    pub fn read(self, order: Order) -> Option<Nanos> {
        if !self.is_ambiguous() {
            return Some(self.nanos);
        }
        let Digits([a, b], c) = self.digits;
        let (year, month, day) = match order {
            Order::DayMonthYear => (c, b, a),
            Order::MonthDayYear => (c, a, b),
            Order::YearMonthDay => (a.into(), b, c.try_into().ok()?),
        };
        Some(self.nanos + midnight(date(year, month, day)?))
    }
}

/// Reads a number, ISO 8601, or a date with a time of day, of which either may be missing.
pub fn read(text: &str) -> Option<(Stamp, Kind)> {
    if let Some(nanos) = number(text) {
        return Some((Stamp::at(nanos), Kind::Number));
    }
    // Without these marks, a date and a time that are two numbers might be in any order.
    if text.contains(['-', 'T'])
        && let Ok(pieces) = Pieces::parse(text)
    {
        let time = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        return Some(zoned(Stamp::at(since_epoch(time)), pieces.to_numeric_offset(), ""));
    }
    let (text, zone) = match text.rsplit_once(' ') {
        Some((rest, zone)) if is_zone(zone) => (rest, zone),
        _ => (text, ""),
    };
    let (day, clock) = split_at_clock(text);
    let (within, offset) = if clock.is_empty() { (0, None) } else { time_of_day(clock)? };
    if day.is_empty() {
        return (!clock.is_empty()).then_some((Stamp::at(within), Kind::Clock));
    }
    let (mut stamp, has_year) =
        numbered_day(day).map(|it| (it, true)).or_else(|| named_day(day))?;
    stamp.nanos += within;
    Some(if has_year { zoned(stamp, offset, zone) } else { (stamp, Kind::Yearless) })
}

/// Reads a day and a time that stand in two fields and make no date together.
pub fn read_pair(day: &str, time: &str) -> Option<(Stamp, Kind)> {
    match read(time)? {
        (Stamp { nanos, .. }, Kind::Number | Kind::Clock) => {
            let day = read(day).filter(|(day, _)| !day.is_ambiguous())?.0.nanos / SECOND;
            Some((Stamp::at(day.checked_mul(1 << 90)?.checked_add(nanos)?), Kind::Pair))
        }
        // The time has a date of its own.
        whole => Some(whole),
    }
}

/// Reads `text` with a pattern for strptime.
pub fn read_as(pattern: &str, text: &str) -> Option<(Stamp, Kind)> {
    let mut fields = BrokenDownTime::parse(pattern, text).ok()?;
    if let Some(time) = fields.timestamp() {
        return Some((Stamp::at(time.as_nanosecond()), Kind::Absolute));
    }
    let has_year = fields.year().is_some();
    if !has_year && fields.day().is_none() {
        return Some((Stamp::at(since_midnight(fields.to_time().ok()?)), Kind::Clock));
    }
    // `%Y` would take the 14 of `01/02/14` for a year of antiquity. A leap year has every day.
    fields
        .set_year(Some(fields.year().map_or(Some(2000), |it| (it >= 1000).then_some(it))?))
        .ok()?;
    let stamp = Stamp::at(since_epoch(fields.to_datetime().ok()?));
    Some(if has_year { zoned(stamp, fields.offset(), "") } else { (stamp, Kind::Yearless) })
}

/// Whether `word` is a date or a time of day, as on each line of a raw log.
pub fn is_time(word: &str) -> bool {
    word.len() >= "hh:mm:ss".len()
        && word.starts_with(|letter: char| letter.is_ascii_digit())
        && word.contains(['-', ':', '/'])
        && read(word).is_some_and(|(stamp, _)| ORDERS.iter().any(|&it| stamp.read(it).is_some()))
}

pub const ORDERS: [Order; 3] = [Order::DayMonthYear, Order::MonthDayYear, Order::YearMonthDay];

/// A decimal number, in billionths. Its digits count exactly, however many there are.
#[inline]
pub fn number(text: &str) -> Option<Nanos> {
    let (whole, length) = leading_digits(text.as_bytes(), 19);
    let billionths = match &text.as_bytes()[length..] {
        [] if length > 0 => 0,
        [b'.', fraction @ ..] if length > 0 => {
            let (value, places) = leading_digits(fraction, 9);
            if !fraction[places..].iter().all(u8::is_ascii_digit) {
                return float(text);
            }
            value * 10u64.pow(9 - places as u32)
        }
        [b'-' | b':', ..] if length > 0 => return None,
        _ => return float(text),
    };
    Some(Nanos::from(whole) * SECOND + Nanos::from(billionths))
}

/// The value of up to `most` digits, and how many there are.
#[inline]
fn leading_digits(text: &[u8], most: usize) -> (u64, usize) {
    let digits = text.iter().take(most).take_while(|byte| byte.is_ascii_digit());
    digits.fold((0, 0), |(value, length), digit| (value * 10 + u64::from(digit - b'0'), length + 1))
}

fn float(text: &str) -> Option<Nanos> {
    let float = text.parse().ok().filter(|number: &f64| number.abs() < 1e20)?;
    Some((float * 1e9).round() as Nanos)
}

fn is_zone(word: &str) -> bool {
    (3..=5).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

fn zoned(mut stamp: Stamp, offset: Option<Offset>, zone: &str) -> (Stamp, Kind) {
    match offset.or(matches!(zone, "UTC" | "GMT").then_some(Offset::UTC)) {
        Some(offset) => {
            stamp.nanos -= Nanos::from(offset.seconds()) * SECOND;
            (stamp, Kind::Absolute)
        }
        None => (stamp, Kind::Local(zone.to_owned())),
    }
}

/// Divides `text` before its hour.
fn split_at_clock(text: &str) -> (&str, &str) {
    let Some(colon) = text.find(':') else { return (text, "") };
    let before = text[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    // In a web server's log a colon follows the year.
    let start = if colon - before > 2 { colon + 1 } else { before };
    (text[..start].trim_end_matches([' ', ',', ':', 'T']), &text[start..])
}

fn time_of_day(clock: &str) -> Option<(Nanos, Option<Offset>)> {
    // Some loggers put a colon before the fraction.
    if let Some((whole, fraction)) = clock.split_at_checked("hh:mm:ss".len())
        && let Some(fraction) = fraction.strip_prefix(':')
    {
        return Some((since_midnight(format!("{whole}.{fraction}").parse().ok()?), None));
    }
    if let Ok(time) = clock.parse()
        && !clock.contains(['+', '-'])
    {
        return Some((since_midnight(time), None));
    }
    let fields = CLOCKS.iter().find_map(|pattern| BrokenDownTime::parse(pattern, clock).ok())?;
    Some((since_midnight(fields.to_time().ok()?), fields.offset()))
}

/// A long year in front is followed by the month, and with dots the day comes first.
fn numbered_day(day: &str) -> Option<Stamp> {
    let mut parts = day.split(['/', '-', '.']);
    let (first, second, third) = (parts.next()?, parts.next()?.parse().ok()?, parts.next()?);
    let date = match (first.len(), third.len(), parts.next()) {
        (4, _, None) => date(first.parse().ok()?, second, third.parse().ok()?)?,
        (_, 2 | 4, None) if day.contains('.') => {
            date(third.parse().ok()?, second, first.parse().ok()?)?
        }
        (_, 2 | 4, None) if second > 0 => {
            let digits = Digits([first.parse().ok()?, second], third.parse().ok()?);
            return Some(Stamp { nanos: 0, digits });
        }
        _ => return None,
    };
    Some(Stamp::at(midnight(date)))
}

/// The day, and whether it has a year.
fn named_day(day: &str) -> Option<(Stamp, bool)> {
    let (stamp, kind) = NAMED_MONTHS.iter().find_map(|pattern| read_as(pattern, day))?;
    Some((stamp, kind != Kind::Yearless))
}

/// Years of two digits are those from 1969 to 2068, as in POSIX.
fn date(year: u16, month: u8, day: u8) -> Option<Date> {
    let century = match year {
        0..69 => 2000,
        69..100 => 1900,
        _ => 0,
    };
    Date::new((year + century).try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

fn midnight(date: Date) -> Nanos {
    since_epoch(date.into())
}

fn since_epoch(time: DateTime) -> Nanos {
    time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_nanos()
}

fn since_midnight(time: Time) -> Nanos {
    time.duration_since(Time::midnight()).as_nanos()
}

/// The value of `--split-gap`.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub nanos: Nanos,
    /// A bare number is in the unit of the file's times.
    pub has_unit: bool,
}

impl FromStr for Gap {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bare = number(text).map(|nanos| Self { nanos, has_unit: false });
        let gap = bare.or_else(|| Some(Self { nanos: duration(text)?, has_unit: true }));
        gap.filter(|gap| gap.nanos >= 0)
            .context("--split-gap: write a time such as 500us, 5ms, 2s, 30min or 24h")
    }
}

/// The value of `--time-unit`: this many seconds, as a fraction.
#[derive(Clone, Copy, Debug)]
pub struct TimeUnit(Nanos, Nanos);

impl TimeUnit {
    /// The length of `billionths` of this unit.
    pub fn times(self, billionths: Nanos) -> Nanos {
        billionths.saturating_mul(self.0) / self.1
    }
}

impl FromStr for TimeUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rates = [("GHz", SECOND), ("MHz", 1_000_000), ("kHz", 1000), ("Hz", 1)];
        let rate = |&(name, hertz): &(&str, Nanos)| {
            Some(Self(SECOND, number(text.strip_suffix(name)?.trim())?.checked_mul(hertz)?))
        };
        let length = || duration(text).or_else(|| duration(&format!("1{text}")));
        let unit = rates.iter().find_map(rate).or_else(|| Some(Self(length()?, SECOND)));
        let unit = unit.filter(|unit| unit.0 > 0 && unit.1 > 0);
        unit.context("--time-unit: write a unit such as ms or 100ns, or a sample rate such as 4MHz")
    }
}

fn duration(text: &str) -> Option<Nanos> {
    text.parse().ok().map(|length: SignedDuration| length.as_nanos())
}
