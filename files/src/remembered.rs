//! How input was read, as a model or a state keeps it: names and values, with a NUL after each.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use crate::traces::Options;

/// The text of the options that are worth remembering, and of these further pairs.
pub fn write(options: &Options, more: &[(&str, &str)]) -> String {
    let mut text = String::new();
    let mut add = |name: &str, value: &str| text.extend([name, "\0", value, "\0"]);
    for (name, value) in options.worth_remembering().to_json().as_object().into_iter().flatten() {
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            // A flag that takes no value has the empty one.
            add(name, value.as_str().unwrap_or_default());
        }
    }
    more.iter().for_each(|(name, value)| add(name, value));
    text
}

/// The pairs in such a text.
pub fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut parts = text.split('\0');
    std::iter::from_fn(move || parts.next().zip(parts.next()))
}

/// `given`, and those of the stored options that it does not overrule. `others` are names in `text` that
/// are no options of the readers.
pub fn apply(given: &Options, text: &str, others: &[&str]) -> Result<Options> {
    let mut stored = Map::new();
    for (name, value) in pairs(text).filter(|(name, _)| !others.contains(name)) {
        let value = if value.is_empty() { Value::Bool(true) } else { value.into() };
        let all = match stored.remove(name) {
            None => value,
            Some(Value::Array(earlier)) => earlier.into_iter().chain([value]).collect(),
            Some(first) => [first, value].into(),
        };
        stored.insert(name.into(), all);
    }
    let stored =
        Options::from_json(&stored.into()).context("what it remembers of its input is wrong")?;
    Ok(given.or(&stored))
}
