//! The times of one file, and the order of events that follows from them.
//!
//! Events change places only for times that are complete and that every reading orders alike.

use anyhow::{Context, Result, bail, ensure};

use super::case::Kept;
use super::roles::Roles;
use crate::symbols::excerpt;
use crate::traces::fields::Schema;
use crate::traces::notation::{self, Gap, Kind, ORDERS, Order, SECOND, Stamp, TimeUnit};
use crate::traces::options::Options;
use crate::traces::piece::Nanos;

const OR_ROWS: &str = "or keep the order of the file with --no-time";
const SAY_HOW: &str = "say how with --time-format, as in '%d/%m/%Y %H:%M'";

/// Dates without a year that lie further apart may lie closer across New Year.
const HALF_A_YEAR: Nanos = 182 * 86_400 * SECOND;
/// No clock has counted as many seconds.
const TOO_MANY_SECONDS: Nanos = 100_000_000_000 * SECOND;

pub struct Times<'a> {
    options: &'a Options,
    unit: Option<TimeUnit>,
    decimal_comma: bool,
    counts_samples: bool,
    /// Whether they are the times of frames, for which whole seconds are too coarse.
    are_fine: bool,
    /// Unused fields that may hold the rest of a time: one with a day, one with a time of day.
    other_day: Option<String>,
    other_clock: Option<String>,
    /// The first value, its kind, and whether the order of its date is open.
    first: Option<(String, Kind, bool)>,
    has_clock: bool,
    /// The orders in which all dates so far exist.
    orders: Vec<Order>,
    latest: Option<Stamp>,
    rise: bool,
}

impl<'a> Times<'a> {
    pub fn new(schema: &Schema, roles: &Roles, options: &'a Options) -> Result<Self> {
        let unused = |words| roles.unused(schema, words).filter(|_| options.time.is_empty());
        Ok(Self {
            options,
            unit: options.time_unit.as_deref().map(str::parse).transpose()?,
            decimal_comma: schema.decimal_comma,
            counts_samples: schema.preset.as_ref().is_some_and(|preset| preset.counts_samples),
            are_fine: schema.keeps_order,
            other_day: unused(&["date", "day", "month", "year"]),
            other_clock: unused(&["time", "clock", "hour"]),
            first: None,
            has_clock: false,
            orders: ORDERS.into(),
            latest: None,
            rise: true,
        })
    }

    /// Takes the time of the next event. A tab stands between the fields that it is made of.
    pub fn read(&mut self, text: &str) -> Result<Stamp> {
        let read = self.parse(text).filter(|(stamp, kind)| {
            let (_, first, is_ambiguous) =
                self.first.get_or_insert_with(|| (shown(text), kind.clone(), stamp.is_ambiguous()));
            self.orders.retain(|&order| stamp.read(order).is_some());
            kind == first && *is_ambiguous == stamp.is_ambiguous() && !self.orders.is_empty()
        });
        let Some((stamp, _)) = read else {
            let first = self.first.as_ref().map(|first| &first.0).filter(|it| **it != shown(text));
            let like = first.map_or(String::new(), |first| format!(" like `{first}`"));
            bail!("cannot read `{}` as a time{like}; {SAY_HOW}, {OR_ROWS}", shown(text));
        };
        self.has_clock = self.has_clock || text.contains([':', 'T']);
        if let Some(latest) = self.latest.replace(stamp).filter(|_| self.rise) {
            self.rise = self.orders.iter().all(|&order| latest.read(order) <= stamp.read(order));
        }
        Ok(stamp)
    }

    /// The same for a time that is known to be a number, unless its text is needed.
    #[inline]
    pub fn read_number(&mut self, nanos: Nanos) -> Option<Stamp> {
        let latest = self.latest.filter(|_| self.kind() == Some(&Kind::Number))?;
        self.rise &= latest.nanos <= nanos;
        self.latest = Some(Stamp::at(nanos));
        self.latest
    }

    fn parse(&self, text: &str) -> Option<(Stamp, Kind)> {
        let read = |text: &str| match &self.options.time_format {
            Some(pattern) => notation::read_as(pattern, text),
            None if self.decimal_comma && text.contains(',') => {
                notation::read(&text.replace(',', ".")).or_else(|| notation::read(text))
            }
            None => notation::read(text),
        };
        match text.rsplit_once('\t') {
            None => read(text),
            Some((day, time)) => read(&text.replace('\t', " ")).or_else(|| {
                notation::read_pair(day, time).filter(|_| self.options.time_format.is_none())
            }),
        }
    }

    /// Whether no time so far has been earlier than the one before it.
    pub fn rise(&self) -> bool {
        self.rise
    }

    /// Sorts the events of one case. Those with the same time keep their order.
    pub fn sort(&self, events: &mut [Kept]) -> Result<()> {
        let Some((example, kind, is_ambiguous)) = &self.first else { return Ok(()) };
        let orders = if *is_ambiguous { &self.orders[..] } else { &self.orders[..1] };
        let key = |order| move |event: &Kept| (event.stamp().read(order), event.line);
        if orders.iter().all(|&order| events.is_sorted_by_key(key(order))) {
            return Ok(());
        }
        events.sort_by_key(key(orders[0]));
        ensure!(
            orders.iter().all(|&order| events.is_sorted_by_key(key(order))),
            self.ambiguity("order of events")
        );
        let span = events[events.len() - 1].stamp().nanos.saturating_sub(events[0].stamp().nanos);
        let join = "join the fields with --time DATE --time TIME";
        let (lack, cure) = match (kind, &self.other_day, &self.other_clock) {
            (Kind::Clock, ..) => ("have no date, so midnight may pass".into(), join),
            (Kind::Yearless, ..) if span > HALF_A_YEAR => {
                ("have no year, so New Year may pass".into(), "add the year")
            }
            (Kind::Pair, ..) if self.options.time.is_empty() => {
                ("may be dates in any order".into(), "say how they are written with --time-format")
            }
            (Kind::Number, Some(other), _) => (format!("leave out `{other}`"), join),
            (Kind::Local(_), _, Some(other)) if !self.has_clock => {
                (format!("leave out `{other}`"), join)
            }
            _ => return Ok(()),
        };
        bail!("times such as `{example}` do not rise, and they {lack}; {cure}, {OR_ROWS}")
    }

    /// Whether more than `gap` passes from `earlier` to `later`.
    pub fn are_apart(&self, earlier: Stamp, later: Stamp, gap: Gap) -> Result<bool> {
        let is_apart = |order| -> Result<bool> {
            let (Some(earlier), Some(later)) = (earlier.read(order), later.read(order)) else {
                return Ok(false);
            };
            let (earlier, later) = match gap.has_unit {
                true => (self.in_seconds(earlier)?, self.in_seconds(later)?),
                false => (earlier, later),
            };
            Ok(self.within_a_day(later.saturating_sub(earlier)) > gap.nanos)
        };
        self.check_is_measure()?;
        let answer = is_apart(self.orders[0])?;
        for &order in self.orders.iter().skip(1).filter(|_| later.is_ambiguous()) {
            ensure!(is_apart(order)? == answer, self.ambiguity("length of a pause"));
        }
        Ok(answer)
    }

    /// The time of an event, for whoever measures with it.
    #[inline]
    pub fn nanos(&self, stamp: Stamp) -> Result<Nanos> {
        self.check_is_measure()?;
        if !stamp.is_ambiguous() {
            return self.in_seconds(stamp.nanos);
        }
        let nanos = stamp.read(self.orders[0]);
        let is_agreed = self.orders.iter().all(|&order| stamp.read(order) == nanos);
        self.in_seconds(nanos.filter(|_| is_agreed).with_context(|| self.ambiguity("time"))?)
    }

    fn kind(&self) -> Option<&Kind> {
        self.first.as_ref().map(|(_, kind, _)| kind)
    }

    /// A time of day that falls by hours has passed midnight.
    fn within_a_day(&self, pause: Nanos) -> Nanos {
        let has_wrapped = self.kind() == Some(&Kind::Clock) && pause < -3600 * SECOND;
        if has_wrapped { pause + 86_400 * SECOND } else { pause }
    }

    fn check_is_measure(&self) -> Result<()> {
        ensure!(
            self.kind() != Some(&Kind::Pair),
            "pauses cannot be measured in these times; {SAY_HOW}"
        );
        Ok(())
    }

    fn in_seconds(&self, nanos: Nanos) -> Result<Nanos> {
        match self.unit {
            _ if self.kind() != Some(&Kind::Number) => Ok(nanos),
            Some(unit) => Ok(unit.times(nanos)),
            None if self.counts_samples => {
                bail!("these times count samples; give the sample rate, as in --time-unit 4MHz")
            }
            None if self.are_fine && self.first.as_ref().is_some_and(|it| is_whole(&it.0)) => {
                bail!("these times are whole numbers; give their unit, as in --time-unit ms")
            }
            None if nanos >= TOO_MANY_SECONDS => {
                bail!("these times cannot be seconds; give their unit, as in --time-unit ms")
            }
            None => Ok(nanos),
        }
    }

    fn ambiguity(&self, what: &str) -> String {
        let example = self.first.as_ref().map_or("", |(example, ..)| example);
        format!(
            "the {what} depends on whether times such as `{example}` begin with the day, \
             the month or the year; {SAY_HOW}, {OR_ROWS}"
        )
    }
}

fn is_whole(text: &str) -> bool {
    text.parse().is_ok_and(|number: i64| number != 0)
}

fn shown(text: &str) -> String {
    excerpt(&text.replace('\t', " "))
}
