//! The changes from one model to another, in words and as JSON.

use anyhow::Result;
use posigram::model::{Change, Limit, Payload, Side};
use posigram::{Error, Symbol};
use serde_json::{Value, json};

use super::bus::{lengths, span};
use super::owned::Model;
use crate::memory;

/// The memory for the walk through both models. It has room for a million pairs of states, and two large
/// models can have thousands of times as many.
const WALK_BYTES: usize = 64 << 20;

/// The changes from one model to another.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// Each as a JSON object. Its `text` is a line for people.
    pub list: Vec<Value>,
    /// Whether the search was given up, so that there may be more.
    pub is_cut: bool,
}

impl Model {
    /// What has changed from this model to `newer`. See [`posigram::Model::changes`].
    pub fn changes(&self, newer: &Self) -> Result<Changes> {
        let (ours, theirs, mut changes) = (self.view(), newer.view(), Changes::default());
        let mut block = memory::block(ours.memory_for_changes(&theirs) + WALK_BYTES)?;
        let outcome = ours.changes(&theirs, &mut block, |change| {
            changes.list.push(describe([self, newer], change));
            Ok(())
        });
        changes.is_cut = matches!(outcome, Err(Error::BlockTooSmall { .. }));
        Ok(outcome
            .or_else(|error| if changes.is_cut { Ok(()) } else { Err(error) })
            .map(|()| changes)?)
    }
}

/// A change before it is told: what it is about, and its value in the two models if both have one.
struct Subject<'a> {
    kind: &'static str,
    /// The model that alone has it.
    side: Option<Side>,
    word: &'a [Symbol],
    words: String,
    values: Option<[(Value, String); 2]>,
}

fn describe(models: [&Model; 2], change: Change) -> Value {
    let Subject { kind, side, word, words, values } = subject(models, &change);
    let symbols = &side.unwrap_or(Side::First).of(models).symbols;
    let verb = side.map_or("changed", |side| side.of(["removed", "added"]));
    let (mut item, mut text) = (json!({"change": verb, "kind": kind}), format!("{verb}: {words}"));
    if let Some([(from, before), (to, after)]) = values {
        text += &format!(", from {before} to {after}");
        (item["from"], item["to"]) = (from, to);
    }
    let names = Vec::from_iter(word.iter().map(|&symbol| symbols.name(symbol)));
    match change {
        Change::Sender(side, symbol) => item["sender"] = sender(side.of(models), symbol).into(),
        Change::End(..) => {}
        _ => names.last().into_iter().for_each(|&name| item["symbol"] = name.into()),
    }
    if let Change::Edge(..)
    | Change::End(..)
    | Change::Limit { limit: Limit::LeastStep | Limit::MostStep | Limit::Loops, .. } = change
    {
        if word.len() + usize::from(kind == "end") > 2 {
            text += &format!(", as in: {}", symbols.line(word));
        }
        item["example"] = names.into();
    }
    item["text"] = text.into();
    item
}

fn subject<'a>(models: [&Model; 2], change: &'a Change) -> Subject<'a> {
    let only = |kind, side: &Side, word, words| Subject {
        kind,
        side: Some(*side),
        word,
        words,
        values: None,
    };
    let both =
        |kind, word, words, values| Subject { kind, side: None, word, words, values: Some(values) };
    let plain = |text: String| (text.as_str().into(), text);
    let rule = |kind, symbol: &'a Symbol, values| {
        let words = format!("the {kind} of {}", quoted(models[0], *symbol));
        both(kind, std::slice::from_ref(symbol), words, values)
    };
    let field = |mask: u8, text: String| match mask {
        0 => (Value::Null, "none".into()),
        _ => (text.as_str().into(), format!("\"{text}\"")),
    };
    match change {
        Change::Mode => both(
            "mode",
            &[],
            "the mode".into(),
            models.map(|it| plain(it.view().mode().name().into())),
        ),
        Change::Senders => {
            let senders =
                models.map(|it| if it.view().has_senders() { it.view().senders() } else { 0 });
            let words = "how the symbols are divided among senders".into();
            both(
                "senders",
                &[],
                words,
                senders.map(|it| (it.into(), crate::text::count(it, "sender"))),
            )
        }
        Change::Timing(side) => only("timing", side, &[], "all timing".into()),
        Change::Payloads(side) => only("payloads", side, &[], "all rules for payloads".into()),
        Change::Sender(side, symbol) => {
            let name = sender(side.of(models), *symbol);
            only("sender", side, &[], format!("the sender `{}`", posigram::text::visible(&name)))
        }
        Change::Symbol(side, symbol) => {
            only("symbol", side, std::slice::from_ref(symbol), quoted(side.of(models), *symbol))
        }
        Change::Edge(side, word) => only("edge", side, word, edge(side.of(models), word)),
        Change::End(side, word) => {
            only("end", side, word, format!("the end {}", after(side.of(models), word)))
        }
        Change::Limit { limit, word, values } => {
            let value = |value: Option<u64>| match value {
                None => (Value::Null, "no limit".into()),
                Some(0) if *limit == Limit::Pause => (0.into(), "none".into()),
                Some(nanos) if limit.is_time() => ((nanos as f64 / 1e9).into(), span(nanos)),
                Some(events) => (events.into(), events.to_string()),
            };
            let (kind, words) = limit_of(models[0], *limit, word);
            both(kind, word, words, values.map(value))
        }
        Change::Lengths(symbol, all) => {
            let numbers = |it: &Payload| Value::from_iter((0..64).filter(|&n| it.allows_length(n)));
            rule("length", symbol, all.map(|it| (numbers(&it), lengths(&it))))
        }
        Change::Counter(symbol, all) => {
            rule("counter", symbol, all.map(|it| field(it.counter.mask, it.counter.to_string())))
        }
        Change::Cycle(symbol, all) => {
            rule("cycle", symbol, all.map(|it| field(it.cycle.mask, it.cycle.to_string())))
        }
    }
}

/// What JSON calls a limit, and what people do.
fn limit_of(model: &Model, limit: Limit, word: &[Symbol]) -> (&'static str, String) {
    let (symbol, edge) =
        (word.last().map_or(String::new(), |&it| quoted(model, it)), edge(model, word));
    match limit {
        Limit::LeastStep => ("least_step", format!("the least time for {edge}")),
        Limit::MostStep => ("most_step", format!("the most time for {edge}")),
        Limit::Loops => ("loops", format!("the most repeats of {edge}")),
        Limit::Every => ("period", format!("the period of {symbol}")),
        Limit::LeastGap => ("least_gap", format!("the least time between two of {symbol}")),
        Limit::MostGap => ("most_gap", format!("the most time between two of {symbol}")),
        Limit::Burst => ("burst", format!("the events in a burst of {symbol}")),
        Limit::Repeats => ("repeats", format!("the most repeats of a payload of {symbol}")),
        Limit::Pause => ("pause", "the longest pause of all traffic".into()),
    }
}

/// "`RSET` after `HELO`"
fn edge(model: &Model, word: &[Symbol]) -> String {
    let named = |(&last, before)| format!("{} {}", quoted(model, last), after(model, before));
    word.split_last().map(named).unwrap_or_default()
}

fn after(model: &Model, word: &[Symbol]) -> String {
    word.last().map_or("at the start".into(), |&last| format!("after {}", quoted(model, last)))
}

fn quoted(model: &Model, symbol: Symbol) -> String {
    format!("`{}`", model.symbols.label(symbol))
}

fn sender(model: &Model, symbol: Symbol) -> String {
    String::from_utf8_lossy(model.view().sender_name(symbol)).into_owned()
}
