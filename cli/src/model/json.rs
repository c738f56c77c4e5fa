//! Automata as JSON.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::draft::Draft;
use super::{Edge, Model};
use crate::symbols::excerpt;

/// What marks an edge that rests on thin evidence, after its count.
const THIN: &str = "thin";

/// One edge a line, so that two models can be compared as text.
pub fn write(model: &Model) -> String {
    let states = || model.rows.iter().enumerate();
    let accept: Value = states().filter(|(_, row)| row.accepting).map(|(state, _)| state).collect();
    let ends: Vec<_> =
        states().filter_map(|(state, row)| Some(json!([state, row.ends?]))).collect();
    let edge = |(state, edge): (usize, &Edge)| {
        let name = Value::from(model.symbols.name(edge.symbol));
        let count = edge.count.map_or(String::new(), |count| format!(", {count}"));
        let thin = if edge.thin { format!(", \"{THIN}\"") } else { String::new() };
        format!("\n    [{state}, {name}, {}{count}{thin}]", edge.target)
    };
    let mut members = vec![
        ("start", "0".to_owned()),
        ("accept", accept.to_string()),
        ("symbols", model.symbols.names().collect::<Value>().to_string()),
        ("edges", format!("[{}\n  ]", model.edges().map(edge).collect::<Vec<_>>().join(","))),
    ];
    if !ends.is_empty() {
        members.push(("ends", Value::from(ends).to_string()));
    }
    if let Some(estimate) = model.rejection_estimate.filter(|estimate| estimate.is_finite()) {
        members.push(("rejection_estimate", estimate.to_string()));
    }
    let lines: Vec<_> =
        members.iter().map(|(key, value)| format!("  \"{key}\": {value}")).collect();
    format!("{{\n{}\n}}\n", lines.join(",\n"))
}

/// Needs `start`, `accept` and `edges`. Whatever else is not as [`write`] has it is ignored.
pub fn read(document: &Value) -> Result<Model> {
    let list =
        |key| document[key].as_array().with_context(|| format!("there is no list \"{key}\""));
    let start = name(document.get("start").context("there is no \"start\"")?)?;
    let mut draft = Draft::default();
    for symbol in list("symbols").into_iter().flatten().filter_map(Value::as_str) {
        draft.symbols.intern(symbol)?;
    }
    for state in list("accept")? {
        draft.row(&name(state)?)?.accepting = true;
    }
    for item in list("edges")? {
        let Some([from, symbol, to, more @ ..]) = item.as_array().map(Vec::as_slice) else {
            bail!("the edge {} is not [FROM, SYMBOL, TO]", excerpt(&item.to_string()));
        };
        let edge = draft.edge(&name(from)?, &name(symbol)?, &name(to)?)?;
        edge.count = more.first().and_then(Value::as_u64);
        edge.thin = more.iter().any(|mark| mark == THIN);
    }
    for end in list("ends").into_iter().flatten() {
        if let (Ok(state), Some(count)) = (name(&end[0]), end[1].as_u64()) {
            draft.row(&state)?.ends = Some(count);
        }
    }
    let rejection_estimate = document["rejection_estimate"].as_f64().map(|chance| chance as f32);
    Ok(Model { rejection_estimate, ..draft.finish(&start)? })
}

/// States and symbols may be strings or whole numbers.
fn name(value: &Value) -> Result<String> {
    match value {
        Value::String(name) => Ok(name.clone()),
        Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
        _ => bail!("{} is neither a string nor a whole number", excerpt(&value.to_string())),
    }
}
