//! What our JSON says of live traffic. To ignore a fault here would change what the model allows.

use anyhow::{Context, Result, ensure};
use posigram::model::{Counter, Cycle, Pauses, Payload, Period, Rhythm};
use serde::Deserialize;
use serde_json::Value;

use super::value::{limit, name, number, optional, shown};
use crate::symbols::Symbols;

/// The lists that a model of the library borrows.
pub struct Limits {
    keys: Vec<u32>,
    senders: Vec<u32>,
    field: String,
    tick_nanos: u32,
    periods: Vec<Period>,
    rhythms: Vec<Rhythm>,
    pauses: Pauses,
    payloads: Vec<Payload>,
    reading: String,
}

impl Limits {
    pub fn read(document: &Value, symbols: &Symbols) -> Result<Self> {
        let numbers = |key| -> Result<Vec<u32>> {
            let numbers = optional(document, key)?;
            let is_whole = numbers.is_empty() || numbers.len() == symbols.len();
            ensure!(is_whole, "\"{key}\" does not have one number for each symbol");
            numbers.iter().map(number).collect()
        };
        let limits = Self {
            keys: numbers("keys")?,
            senders: numbers("senders")?,
            field: document["per"].as_str().unwrap_or_default().to_owned(),
            tick_nanos: document.get("tick_nanos").map_or(Ok(0), number)?,
            periods: by_symbol(document, "period", symbols, Period::FREE, period)?,
            rhythms: by_symbol(document, "rhythm", symbols, Rhythm::FREE, rhythm)?,
            pauses: document
                .get("pauses")
                .map_or(Ok(Pauses::default()), pauses)
                .context("\"pauses\"")?,
            payloads: by_symbol(document, "payload", symbols, Payload::FREE, payload)?,
            reading: optional(document, "reading")?.iter().map(option).collect::<Result<_>>()?,
        };
        let has_times =
            limits.periods.len() + limits.rhythms.len() > 0 || limits.pauses.bits() != 0;
        ensure!(limits.tick_nanos > 0 || !has_times, "there is no \"tick_nanos\"");
        Ok(limits)
    }

    pub fn add_to<'a>(&'a self, model: posigram::Model<'a>) -> Result<posigram::Model<'a>> {
        let model = model.with_keys(&self.keys)?.with_senders(&self.senders, &self.field);
        let model = model.context("\"senders\" must be numbered from 0")?;
        let model = model.with_timing(self.tick_nanos, &[], &self.periods)?;
        let model = model.with_rhythms(&self.rhythms, self.pauses)?;
        Ok(model.with_payloads(&self.payloads).with_reading(&self.reading)?)
    }
}

/// The list that is named after `noun`, up to the highest symbol in it.
fn by_symbol<T: Clone>(
    document: &Value,
    noun: &str,
    symbols: &Symbols,
    free: T,
    read: fn(&Value) -> Result<T>,
) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for item in optional(document, &format!("{noun}s"))? {
        let about = || format!("the {noun} {}", shown(item));
        let symbol = name(item.get(0).unwrap_or(&item["symbol"])).ok();
        let symbol = symbol.and_then(|name| symbols.get(&name));
        let symbol = usize::from(symbol.with_context(|| about() + " is of no symbol")?);
        all.resize(all.len().max(symbol + 1), free.clone());
        all[symbol] = read(item).with_context(about)?;
    }
    Ok(all)
}

fn period(item: &Value) -> Result<Period> {
    let mut period = Period { least: number(&item[1])?, most: limit(&item[2])?, ..Period::FREE };
    for length in item[4].as_array().into_iter().flatten() {
        let bit = 1u32.checked_shl(number(length)?.wrapping_sub(1));
        period.bursts |=
            bit.with_context(|| format!("a burst has 1 to 32 events, not {length}"))?;
        period.pause = number(&item[3])?;
    }
    Ok(period)
}

fn rhythm(item: &Value) -> Result<Rhythm> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
        #[serde(rename = "symbol")]
        _symbol: Value,
        every: Option<u32>,
        drift: Option<u32>,
        slip: Option<u32>,
        least_on_change: Option<u32>,
        flood: Option<u32>,
        required: Option<bool>,
    }
    let (it, free) = (Written::deserialize(item)?, Rhythm::FREE);
    Ok(Rhythm {
        every: it.every.unwrap_or(free.every),
        drift: it.drift.unwrap_or(free.drift),
        slip: it.slip.unwrap_or(free.slip),
        least_on_change: it.least_on_change.unwrap_or(free.least_on_change),
        flood: it.flood.unwrap_or(free.flood),
        is_required: it.required.unwrap_or_default().into(),
    })
}

fn pauses(item: &Value) -> Result<Pauses> {
    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Written {
        from: Vec<u32>,
        clock_steps: bool,
    }
    let Written { from, clock_steps } = Written::deserialize(item)?;
    let is_bound = |ticks: &u32| ticks.is_power_of_two() && *ticks <= 1 << 30;
    ensure!(from.iter().all(is_bound), "each of \"from\" is a power of two, up to 2^30");
    let pauses = Pauses::from_bits(from.iter().fold(0, |bits, ticks| bits | ticks));
    Ok(if clock_steps { pauses.with_clock_steps() } else { pauses })
}

fn payload(item: &Value) -> Result<Payload> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
        #[serde(rename = "symbol")]
        _symbol: Value,
        lengths: Option<Vec<usize>>,
        counter: Option<Value>,
        cycle: Option<Value>,
        #[serde(default)]
        repeats: u8,
    }
    let it = Written::deserialize(item)?;
    let mut payload = Payload {
        counter: it.counter.as_ref().map_or(Ok(Counter::NONE), counter)?,
        cycle: it.cycle.as_ref().map_or(Ok(Cycle::NONE), cycle)?,
        repeats: it.repeats,
        ..Payload::FREE
    };
    if let Some(lengths) = it.lengths {
        payload.lengths.fill(0);
        lengths.into_iter().for_each(|length| payload.allow_length(length));
    }
    let last = payload.counter.byte.max(payload.cycle.byte);
    ensure!(usize::from(last) < Payload::MOST_BYTES, "a field lies in the first 64 bytes");
    Ok(payload)
}

fn counter(item: &Value) -> Result<Counter> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
        byte: u8,
        mask: u8,
        #[serde(default)]
        down: bool,
        step: u8,
        first: u8,
        top: u8,
        end: u8,
        skips: u8,
    }
    let Written { byte, mask, down, step, first, top, end, skips } = Written::deserialize(item)?;
    let counter = Counter { byte, mask, is_down: down.into(), step, top, first, end, skips };
    let highest = counter.highest();
    ensure!(
        mask != 0 && highest.count_ones() == highest.trailing_ones(),
        "a counter's mask has neighbouring bits"
    );
    ensure!(first.max(top) <= highest, "these bits count up to {highest} at most");
    Ok(counter)
}

fn cycle(item: &Value) -> Result<Cycle> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Written {
        byte: u8,
        mask: u8,
        values: Vec<u8>,
    }
    let Written { byte, mask, values } = Written::deserialize(item)?;
    let mut cycle = Cycle { byte, mask, length: values.len() as u8, ..Cycle::NONE };
    ensure!((2..=cycle.values.len()).contains(&values.len()), "a cycle has 2 to 8 values");
    let is_within = values.iter().all(|value| value & !mask == 0);
    ensure!(mask != 0 && is_within, "a cycle's values have only the bits of its mask");
    cycle.values[..values.len()].copy_from_slice(&values);
    Ok(cycle)
}

/// One option of the readers, as the library keeps it.
fn option(item: &Value) -> Result<String> {
    let pair = <(String, String)>::deserialize(item).ok();
    let pair = pair.filter(|(name, value)| !name.contains('\0') && !value.contains('\0'));
    let (name, value) =
        pair.with_context(|| format!("{} in \"reading\" is not [NAME, VALUE]", shown(item)))?;
    Ok(format!("{name}\0{value}\0"))
}
