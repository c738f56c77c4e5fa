//! The parts of a JSON document, or an error that shows what is there instead.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::symbols::excerpt;

pub fn list<'a>(document: &'a Value, key: &str) -> Result<&'a Vec<Value>> {
    document[key].as_array().with_context(|| format!("there is no list \"{key}\""))
}

/// States and symbols may be strings or whole numbers.
pub fn name(value: &Value) -> Result<String> {
    match value {
        Value::String(name) => Ok(name.clone()),
        Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
        _ => bail!("{} is neither a string nor a whole number", shown(value)),
    }
}

/// A list that may be missing.
pub fn optional<'a>(document: &'a Value, key: &str) -> Result<&'a [Value]> {
    document.get(key).map_or(Ok(&[]), |_| Ok(list(document, key)?))
}

pub fn number(value: &Value) -> Result<u32> {
    let number = value.as_u64().and_then(|number| number.try_into().ok());
    number.with_context(|| format!("{} is no number from 0 to {}", shown(value), u32::MAX))
}

/// A number, or `null` for no limit.
pub fn limit(value: &Value) -> Result<u32> {
    if value.is_null() { Ok(u32::MAX) } else { number(value) }
}

pub fn shown(value: &Value) -> String {
    excerpt(&value.to_string())
}
