//! Our own JSON.

use anyhow::{Context, Result, bail, ensure};
use posigram::model::{Period, Step};
use serde_json::Value;

use super::draft::{Draft, mode};
use crate::model::{Live, Model};
use crate::symbols::{Symbols, excerpt};

/// Needs `start`, `accept` and `edges`. Keys and counts that are not as we write them are ignored.
pub fn read(document: &Value, symbols: Symbols) -> Result<Model> {
    let start = name(document.get("start").context("there is no \"start\"")?)?;
    let mut draft = Draft::default();
    draft.symbols = symbols;
    for symbol in list(document, "symbols").into_iter().flatten().filter_map(Value::as_str) {
        draft.symbols.intern(symbol)?;
    }
    for state in list(document, "accept")? {
        draft.row(&name(state)?)?.accepting = true;
    }
    for item in list(document, "edges")? {
        let Some([from, symbol, to, more @ ..]) = item.as_array().map(Vec::as_slice) else {
            bail!("the edge {} is not [FROM, SYMBOL, TO]", excerpt(&item.to_string()));
        };
        draft.edge(&name(from)?, &name(symbol)?, &name(to)?)?.count =
            more.first().and_then(Value::as_u64);
    }
    for end in list(document, "ends").into_iter().flatten() {
        if let (Ok(state), Some(count)) = (name(&end[0]), end[1].as_u64()) {
            draft.row(&state)?.ends = Some(count);
        }
    }
    let live = live(document, &mut draft)?.into();
    let model = Model {
        live,
        rejection_estimate: document["rejection_estimate"].as_f64().map(|chance| chance as f32),
        is_per_event: document["rejection_estimate_per"] == "event",
        mode: document["mode"].as_str().map(mode).transpose()?.unwrap_or_default(),
        ..draft.finish(&start)?
    };
    match document["mealy"].as_str() {
        Some(separator) => model.into_mealy(separator),
        None => Ok(model),
    }
}

/// Keys, senders and timing. To ignore a fault in these would change what the model allows.
fn live(document: &Value, draft: &mut Draft) -> Result<Live> {
    let optional = |key| {
        document.get(key).map_or(anyhow::Ok(&[][..]), |_| Ok(list(document, key)?.as_slice()))
    };
    let for_each_symbol = |key| -> Result<Vec<u32>> {
        let numbers: &[Value] = optional(key)?;
        let is_whole = numbers.is_empty() || numbers.len() == draft.symbols.len();
        ensure!(is_whole, "\"{key}\" does not have one number for each symbol");
        numbers.iter().map(number).collect()
    };
    let mut live = Live {
        keys: for_each_symbol("keys")?,
        senders: for_each_symbol("senders")?,
        sender_field: document["per"].as_str().unwrap_or_default().to_owned(),
        tick_nanos: document.get("tick_nanos").map_or(Ok(0), number)?,
        periods: Vec::new(),
    };
    let (steps, periods) = (optional("steps")?, optional("periods")?);
    ensure!(live.tick_nanos > 0 || steps.len() + periods.len() == 0, "there is no \"tick_nanos\"");
    let limit = |value: &Value| if value.is_null() { Ok(u32::MAX) } else { number(value) };
    let shown = |item: &Value| excerpt(&item.to_string());
    for item in steps {
        let step =
            Step { least: number(&item[2])?, most: limit(&item[3])?, loops: limit(&item[4])? };
        let edge = draft.find(&name(&item[0])?, &name(&item[1])?);
        edge.with_context(|| format!("the step {} is of no edge", shown(item)))?.step = step;
    }
    live.periods.resize(if periods.is_empty() { 0 } else { draft.symbols.len() }, Period::FREE);
    for item in periods {
        let mut period =
            Period { least: number(&item[1])?, most: limit(&item[2])?, ..Period::FREE };
        for length in item[4].as_array().into_iter().flatten() {
            let bit = 1u32.checked_shl(number(length)?.wrapping_sub(1));
            period.bursts |=
                bit.with_context(|| format!("a burst has 1 to 32 events, not {length}"))?;
            period.pause = number(&item[3])?;
        }
        let symbol = draft.symbols.get(&name(&item[0])?);
        let symbol =
            symbol.with_context(|| format!("the period {} is of no symbol", shown(item)))?;
        live.periods[usize::from(symbol)] = period;
    }
    Ok(live)
}

fn number(value: &Value) -> Result<u32> {
    let number = value.as_u64().and_then(|number| number.try_into().ok());
    number.with_context(|| {
        format!("{} is no number from 0 to {}", excerpt(&value.to_string()), u32::MAX)
    })
}

pub fn list<'a>(document: &'a Value, key: &str) -> Result<&'a Vec<Value>> {
    document[key].as_array().with_context(|| format!("there is no list \"{key}\""))
}

/// States and symbols may be strings or whole numbers.
pub fn name(value: &Value) -> Result<String> {
    match value {
        Value::String(name) => Ok(name.clone()),
        Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
        _ => bail!("{} is neither a string nor a whole number", excerpt(&value.to_string())),
    }
}
