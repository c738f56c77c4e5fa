//! Our own JSON.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::draft::{Draft, mode};
use crate::model::Model;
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
    let model = Model {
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
