//! One thing that a check has found, in words and as JSON.

use posigram::Symbol;
use posigram::live::{Alarm, Kind};
use posigram::model::Mode;
use serde_json::{Value, json};

use crate::live::{duration, seconds};
use crate::model::Model;
use crate::symbols::Symbols;
use crate::text::count;
use crate::traces::{Label, Nanos, Place};

/// How many expected symbols a line names. JSON has them all.
const NAMED: usize = 12;

/// What is wrong.
#[derive(Clone, Debug)]
pub enum Fault {
    /// A trace that is labelled bad is accepted.
    Accepted,
    /// An alarm, with the time that it has found in nanoseconds, if it is about one.
    Alarm(Alarm, Nanos),
    /// A grammar allows only these symbols here, and perhaps the end.
    Rejected(Vec<Symbol>, bool),
}

/// Where a trace departs from a model or from its label. In a stream, it may stand for an incident.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What is wrong.
    pub fault: Fault,
    /// The name of the input.
    pub file: String,
    /// The line or packet, from 1.
    pub line: u64,
    /// The trace's rank in its file, from 1.
    pub trace: u64,
    /// Its case, if it has one.
    pub case: Option<String>,
    /// Whether the line alone does not tell the trace.
    pub is_cut: bool,
    /// Its label.
    pub label: Label,
    /// The event's rank in it, from 1.
    pub position: u64,
    /// The name of the event, unless something is overdue or the trace has ended.
    pub found: Option<String>,
    /// The time of the first alarm.
    pub time: Option<Nanos>,
    /// Once an incident has ended, the time from its first alarm to its last, or to the end of its silence.
    pub length: Nanos,
    /// How many alarms it has had.
    pub count: u32,
    /// How many symbols they were about.
    pub subjects: u32,
}

impl Finding {
    /// One that has no time, and is about no event yet.
    pub fn new(fault: Fault, place: Place, label: Label) -> Self {
        let Place { file, line, trace, case, is_cut } = place;
        let (file, case) = (file.into(), case.map(String::from));
        Self {
            fault,
            file,
            line,
            trace,
            case,
            is_cut,
            label,
            position: 0,
            found: None,
            time: None,
            length: 0,
            count: 1,
            subjects: 1,
        }
    }

    /// Where it stands.
    pub fn place(&self) -> Place<'_> {
        let Self { line, trace, is_cut, .. } = *self;
        Place { file: &self.file, line, trace, case: self.case.as_deref(), is_cut }
    }

    /// The number of the incident that it opens, or zero.
    pub fn incident(&self) -> u32 {
        if let Fault::Alarm(alarm, _) = self.fault { alarm.incident } else { 0 }
    }

    /// Its line.
    pub fn text(&self, model: &Model) -> String {
        self.text_with(&model.symbols, Some(model))
    }

    /// The same where there may be no automaton, as for a grammar.
    pub fn text_with(&self, names: &Symbols, model: Option<&Model>) -> String {
        let (expected, may_end) = self.expected(model);
        let expected = choices(&expected, may_end, names);
        let what = match (&self.fault, model) {
            (Fault::Accepted, _) => return format!("{}: accepted, but labelled bad", self.place()),
            (Fault::Alarm(alarm, nanos), Some(model)) => {
                self.describe(alarm, *nanos, model, &expected)
            }
            _ => format!("found {}, expected {expected}", self.name()),
        };
        let rank = if self.is_cut { format!("trace {}, ", self.trace) } else { String::new() };
        let when = self
            .time
            .map_or(format!("position {}", self.position), |it| format!("at {} s", seconds(it)));
        let label = if self.label == Label::Unknown { " (label unknown)" } else { "" };
        format!("{}: {rank}{when}: {what}{label}", self.place())
    }

    /// The line that closes an incident, unless its first one has said all.
    pub fn closing_text(&self, model: &Model) -> Option<String> {
        let Fault::Alarm(alarm, _) = &self.fault else { return None };
        let is_silence = matches!(alarm.kind, Kind::Overdue | Kind::Missing);
        let subject = match (&self.found, alarm.symbol) {
            (Some(_), _) => self.name(),
            (None, Some(symbol)) => format!("`{}`", model.symbols.label(symbol)),
            (None, None) => "all traffic".into(),
        };
        let others = if self.subjects > 1 {
            format!(" and {}", count(self.subjects - 1, "other"))
        } else {
            String::new()
        };
        let (what, alarms) = (
            format!("{}: the incident of {subject}{others}", self.file),
            count(self.count, "alarm"),
        );
        (self.count > 1 || is_silence && self.length > 0 && alarm.symbol.is_some()).then(|| {
            match self.time {
                Some(time) => format!(
                    "{what} at {} s lasted {}, with {alarms}",
                    seconds(time),
                    duration(self.length)
                ),
                None => format!("{what} at position {} had {alarms}", self.position),
            }
        })
    }

    /// The event, or the end.
    fn name(&self) -> String {
        self.found
            .as_ref()
            .map_or("the end".into(), |name| format!("`{}`", Symbols::label_of(name)))
    }

    /// The symbols that may come instead, and whether the end may.
    pub fn expected(&self, model: Option<&Model>) -> (Vec<Symbol>, bool) {
        let (Alarm { kind, state, symbol, .. }, view) = match (&self.fault, model) {
            (Fault::Alarm(alarm, _), Some(model)) => (*alarm, model.view()),
            (Fault::Rejected(expected, may_end), _) => return (expected.clone(), *may_end),
            _ => return (Vec::new(), false),
        };
        let Some(state) = state else {
            return (
                symbol
                    .into_iter()
                    .filter(|_| matches!(kind, Kind::Overdue | Kind::Missing))
                    .collect(),
                false,
            );
        };
        let is_own =
            |&other: &Symbol| symbol.is_none_or(|it| view.sender(it) == view.sender(other));
        let may_end = view.dfa().is_accepting(state) && view.mode() != Mode::Stream;
        (view.row(state).map(|edge| edge.symbol).filter(is_own).collect(), may_end)
    }

    fn describe(&self, alarm: &Alarm, nanos: Nanos, model: &Model, expected: &str) -> String {
        let (Alarm { kind, state, symbol, found, limit, .. }, view) = (*alarm, model.view());
        let (name, time) = (self.name(), duration(nanos));
        let bound = duration(Nanos::from(limit) * Nanos::from(view.tick_nanos().unwrap_or(0)));
        let since = if state.is_some() { "the event before" } else { "the last one" };
        let payload = view.payload(symbol.unwrap_or(0));
        match (kind, state) {
            (Kind::Unknown, None) => format!("found {name}, which the model has never seen"),
            (Kind::Unexpected | Kind::Unfinished, None) => {
                format!("found {name}, which cannot follow the events before it")
            }
            (Kind::Unknown | Kind::Unexpected | Kind::Unfinished, _) => {
                format!("found {name}, expected {expected}")
            }
            (Kind::TooEarly, _) => {
                format!("{name} is too early: {time} after {since}, under {bound}")
            }
            (Kind::TooLate, _) => format!("{name} is too late: {time} after {since}, over {bound}"),
            (Kind::TooOften, Some(_)) => {
                format!("{name} is too often: its loop has run over {limit} times")
            }
            (Kind::TooOften, None) => {
                format!("{name} is too often: its burst has over {}", count(limit, "event"))
            }
            (Kind::TooSeldom, _) => format!(
                "{name} is too seldom: its last burst had {}, not {limit}",
                count(found, "event")
            ),
            (Kind::Overdue, None) if symbol.is_none() => {
                format!("all traffic is overdue: nothing for {time} by its clock")
            }
            (Kind::Overdue, _) => {
                format!("{expected} is overdue: {time} after {since}, over {bound}")
            }
            (Kind::Missing, _) => format!("{expected} is missing: it has not come in {time}"),
            (Kind::Lost, _) => {
                format!("{name} has lost an event: its last {found} are a period late")
            }
            (Kind::Extra, _) => {
                format!("{name} has an extra event: its last {found} are a period early")
            }
            (Kind::Drifted, _) => {
                format!("{name} has drifted: it comes every {time}, not every {bound}")
            }
            (Kind::Flood, _) => format!("{name} is flooding: it comes every {time}"),
            (Kind::WrongLength, _) => {
                format!("{name} has {}, which it never had", count(found, "byte"))
            }
            (Kind::WrongCount, _) => {
                format!("{name} counts {found}, not {limit}; {}", payload.counter)
            }
            (Kind::OutOfCycle, _) => format!("{name} has {found}, not {limit}; {}", payload.cycle),
            (Kind::Frozen, _) => {
                format!("{name} is frozen: its payload has come again over {limit} times")
            }
            (Kind::Clock, _) => format!("the clock has stepped back by {time}"),
        }
    }

    /// Its object. That for a model of live traffic has its kind, its times and its count too.
    pub fn json(&self, names: &Symbols, model: Option<&Model>) -> Value {
        let label = match self.label {
            Label::Good => "good",
            Label::Bad => "bad",
            Label::Unknown => "unknown",
        };
        let is_accepted = matches!(self.fault, Fault::Accepted);
        let Self { file, line, trace, case, .. } = self;
        let mut all = json!({"file": file, "line": line, "trace": trace, "case": case, "label": label, "accepted": is_accepted});
        if !is_accepted {
            let (expected, may_end) = self.expected(model);
            (all["position"], all["found"], all["may_end"]) =
                (json!(self.position), json!(self.found), json!(may_end));
            all["expected"] = expected.iter().map(|&symbol| names.name(symbol)).collect();
        }
        let view = model.map(Model::view).filter(|view| view.is_live());
        let (&Fault::Alarm(Alarm { kind, found, limit, .. }, nanos), Some(view)) =
            (&self.fault, view)
        else {
            return all;
        };
        let seconds = |nanos: Nanos| nanos as f64 / 1e9;
        (all["kind"], all["count"]) = (json!(kind.name()), json!(self.count));
        (all["time"], all["until"]) =
            (json!(self.time.map(seconds)), json!(self.time.map(|it| seconds(it + self.length))));
        (all["value"], all["limit"]) = match kind {
            Kind::Unknown | Kind::Unexpected | Kind::Unfinished => return all,
            _ if kind.is_about_time() => (
                json!(seconds(nanos)),
                json!(seconds(Nanos::from(limit) * Nanos::from(view.tick_nanos().unwrap_or(0)))),
            ),
            _ => (json!(found), json!(limit)),
        };
        all
    }
}

/// What may come next, in words: "`a`, `b` or the end".
pub fn choices(symbols: &[Symbol], may_end: bool, names: &Symbols) -> String {
    let quoted = |&symbol| format!("`{}`", names.label(symbol));
    let mut options: Vec<_> = symbols.iter().take(NAMED).map(quoted).collect();
    options.extend((symbols.len() > NAMED).then(|| count(symbols.len() - NAMED, "other")));
    options.extend(may_end.then(|| "the end".to_owned()));
    match options.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}
