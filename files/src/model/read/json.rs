//! Our own JSON.

use anyhow::{Context, Result, bail, ensure};
use posigram::Dfa;
use posigram::model::{self, CONTEXT_DEPTH, Step, Trust};
use serde_json::Value;

use super::draft::{Draft, counted, mode};
use super::limits::Limits;
use super::value::{limit, list, name, number, optional, shown};
use crate::model::owned::Model;
use crate::model::table::Table;
use crate::symbols::Symbols;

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
            bail!("the edge {} is not [FROM, SYMBOL, TO]", shown(item));
        };
        draft.edge(&name(from)?, &name(symbol)?, &name(to)?)?.count =
            counted(more.first().and_then(Value::as_u64));
    }
    for end in list(document, "ends").into_iter().flatten() {
        if let (Ok(state), Some(count)) = (name(&end[0]), end[1].as_u64()) {
            draft.row(&state)?.ends = counted(Some(count));
        }
    }
    read_steps(document, &mut draft)?;
    let table = draft.table(&start)?;
    let limits = Limits::read(document, &draft.symbols)?;
    let per_event = document["rejection_estimate_per"] == "event";
    let unit = if per_event { Trust::PerEvent } else { Trust::PerTrace };
    let model = posigram::Model::new(Dfa::EMPTY)
        .with_trust(document["rejection_estimate"].as_f64().map(|chance| unit(chance as f32)))
        .with_mode(document["mode"].as_str().map(mode).transpose()?.unwrap_or_default());
    let contexts = list(document, "contexts").into_iter().flatten();
    let contexts = Vec::from_iter(contexts.filter_map(|it| context(it, &draft, &table)).flatten());
    let mut model = table.model_like(limits.add_to(model)?, draft.symbols)?;
    if !contexts.is_empty() {
        model = model.with(model.view().with_contexts(&contexts)?)?;
    }
    match document["mealy"].as_str() {
        Some(separator) => model.into_mealy(separator),
        None => Ok(model),
    }
}

/// The words of a context. What it counts of edges that an edit has taken out is left out too.
fn context(item: &Value, draft: &Draft, table: &Table) -> Option<Vec<u32>> {
    let symbol = |value: &Value| match value {
        Value::Null => Some(None),
        _ => draft.symbols.get(&name(value).ok()?).map(Some),
    };
    let state = draft.number(&name(&item[0]).ok()?)?;
    let after: Vec<_> = item[1].as_array()?.iter().map(symbol).collect::<Option<_>>()?;
    let weight = u16::try_from(item[2].as_u64()?).ok().filter(|&weight| weight > 0)?;
    let row = &table.rows[usize::from(state)];
    let outcome = |pair: &Value| {
        let next = symbol(&pair[0])?;
        let has_edge = |next| row.edges.binary_search_by_key(&next, |edge| edge.symbol).is_ok();
        next.map_or(row.accepting, has_edge).then_some((next, counted(pair[1].as_u64())))
    };
    let counts =
        Vec::from_iter(item[3].as_array()?.iter().filter_map(outcome).take(row.edges.len() + 1));
    let fits = (1..=CONTEXT_DEPTH).contains(&after.len());
    fits.then(|| model::Context::words(state, &after, weight, &counts).collect())
}

fn read_steps(document: &Value, draft: &mut Draft) -> Result<()> {
    let steps = optional(document, "steps")?;
    let is_timed = document.get("tick_nanos").is_some_and(|nanos| *nanos != 0);
    ensure!(is_timed || steps.is_empty(), "there is no \"tick_nanos\"");
    draft.has_steps = is_timed && document.get("steps").is_some();
    for item in steps {
        let step =
            Step { least: number(&item[2])?, most: limit(&item[3])?, loops: limit(&item[4])? };
        let edge = draft.find(&name(&item[0])?, &name(&item[1])?);
        edge.with_context(|| format!("the step {} is of no edge", shown(item)))?.step = step;
    }
    Ok(())
}
