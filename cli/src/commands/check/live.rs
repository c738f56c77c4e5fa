//! Checking a stream, senders or timing: each alarm is told as it happens.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use foldhash::HashMap;
use indicatif::HumanCount;
use posigram::Symbol;
use posigram::live::{Alarm, Kind, Monitor};
use posigram::model::{Mode, Step};
use posigram_files::live::{self, Clock, Events, duration, seconds};
use posigram_files::memory;
use posigram_files::model::Model;
use posigram_files::symbols::Symbols;
use posigram_files::traces::{Label, Nanos, Place, Traces};
use serde_json::{Value, json};

use super::silence::{self, Pace};
use super::{Findings, Tally, about, options};
use crate::console::count;

/// The most cases that a pipe can have open, if their tables fit in [`memory::CEILING`].
const OPEN_CASES: usize = 4096;

/// Says whether nothing was found amiss.
pub fn run(mut model: Model, mut traces: Traces, mut findings: Findings) -> Result<bool> {
    if traces.options.no_time {
        model = forget_times(&model)?;
    }
    let view = model.view();
    let needs_times = view.transitions().any(|edge| view.step(edge.source, edge.symbol).least > 0)
        || view.symbols().map(|it| view.period(it)).any(|it| it.least > 0 || it.bursts > 0);
    live::prepare(&mut traces, &model);
    let at_once = findings.is_live;
    let mut judge = Judge {
        model: &model,
        findings: &mut findings,
        open: HashMap::default(),
        tally: Tally::default(),
        events: 0,
        alarms: BTreeMap::new(),
    };
    let (readings, evicted) = model.with_view(|view| {
        let room = memory::CEILING / Monitor::memory_for(&view, 1);
        let cases = if at_once { room.clamp(1, OPEN_CASES) } else { 1 };
        let mut block = memory::block(Monitor::memory_for(&view, cases))?;
        let mut monitor = Monitor::new(&view, cases, &mut block)?;
        let clock = &mut Clock::new(view.tick_nanos().unwrap_or(0));
        let mut replay = |take: &mut dyn FnMut(Events) -> Result<()>| {
            live::replay(&traces, &model, (clock, at_once), |events| {
                ensure!(
                    !needs_times || events.piece.time.is_some() || events.symbols.is_empty(),
                    "the model has timing, and this event has no time; name its field with --time, \
                     or pass --no-time to check the rest"
                );
                take(events)
            })
        };
        let readings = if at_once && view.tick_nanos().unwrap_or(0) > 0 {
            let shared = Mutex::new((&mut judge, &mut monitor, Latest::default()));
            let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
            let look = |now| {
                let (judge, monitor, latest) = &mut *lock();
                judge.wait(monitor, latest, now)
            };
            silence::while_looking(look, || {
                replay(&mut |events| {
                    let (judge, monitor, latest) = &mut *lock();
                    latest.note(&events);
                    judge.take(monitor, events)
                })
            })?
        } else {
            replay(&mut |events| judge.take(&mut monitor, events))?
        };
        let (mut cases, names): (Vec<_>, _) =
            (judge.open.keys().copied().collect(), &model.symbols);
        cases.sort_unstable();
        for case in cases {
            let file = readings.last().map_or("", |reading| reading.file());
            let place = Place { file, line: 0, trace: 0, case: None, is_cut: false };
            if let Some(alarm) = monitor.end(case) {
                let moment = Moment { place, label: Label::Good, time: None, names };
                judge.tell(alarm, judge.open[&case].events + 1, &moment)?;
            }
            judge.tally.add(Label::Good, 1, !judge.open[&case].has_alarm);
        }
        Ok((readings, monitor.evicted()))
    })?;

    let Judge { tally, events, alarms, .. } = judge;
    let total: u64 = alarms.values().sum();
    let mut totals = tally.as_json();
    (totals["events"], totals["alarms"]) = (json!(events), json!(total));
    let mut summary = tally.as_text();
    if view.mode() == Mode::Stream {
        let share = 1000.0 * total as f64 / events.max(1) as f64;
        let (events, alarms) = (count(events, "event"), count(total, "alarm"));
        summary = format!("A stream of {events}: {alarms} ({share:.2} in 1,000).");
    }
    if total > 0 {
        let kinds = alarms.iter().map(|(kind, &times)| format!("{} {kind}", HumanCount(times)));
        summary += &format!(" By kind: {}.", kinds.collect::<Vec<_>>().join(", "));
    }
    if evicted > 0 {
        let cases = count(evicted, "silent case");
        summary += &format!(" {cases} made way for others, and went on as after a gap.");
    }
    findings.finish(&tally, &totals, &readings, &summary)
}

/// Keeps only the limits on loops.
fn forget_times(model: &Model) -> Result<Model> {
    let view = model.view();
    let loops = view.transitions().map(|edge| view.step(edge.source, edge.symbol).loops);
    let steps = Vec::from_iter(loops.map(|loops| Step { loops, ..Step::FREE }));
    model.with(view.tick_nanos().map_or(Ok(view), |nanos| view.with_timing(nanos, &steps, &[]))?)
}

/// A trace that is under way.
#[derive(Clone, Default)]
struct Open {
    events: u64,
    has_alarm: bool,
    is_bad: bool,
    case: Option<String>,
}

/// The last event of a pipe that had a time, from which a silence is reckoned.
#[derive(Default)]
struct Latest {
    file: String,
    line: u64,
    is_cut: bool,
    time: Nanos,
    ticks: u32,
    pace: Pace,
}

impl Latest {
    fn note(&mut self, &Events { piece, ticks, .. }: &Events) {
        let Some(time) = piece.time else { return };
        if piece.place.file != self.file {
            *self = Self { file: piece.place.file.to_owned(), ..Self::default() };
        }
        (self.line, self.is_cut) = (piece.place.line, piece.place.is_cut);
        (self.time, self.ticks) = (time, ticks);
        self.pace.hear(time);
    }
}

/// Where and when an alarm is raised. For an overdue one, the place may be of another case.
#[derive(Clone, Copy)]
struct Moment<'a> {
    place: Place<'a>,
    label: Label,
    time: Option<Nanos>,
    names: &'a Symbols,
}

struct Judge<'a> {
    model: &'a Model,
    findings: &'a mut Findings,
    /// By their ranks, which are the monitor's cases.
    open: HashMap<u32, Open>,
    tally: Tally,
    events: u64,
    alarms: BTreeMap<&'static str, u64>,
}

impl Judge<'_> {
    fn take(&mut self, monitor: &mut Monitor, events: Events) -> Result<()> {
        let (piece, case) = (events.piece, events.piece.case as u32);
        let moment = &Moment {
            place: piece.place,
            label: piece.label,
            time: piece.time,
            names: events.names,
        };
        let open = self.open.entry(case).or_insert_with(|| Open {
            is_bad: piece.label == Label::Bad,
            case: piece.place.case.map(String::from),
            ..Open::default()
        });
        let before = open.events;
        open.events += events.symbols.len() as u64;
        self.events += events.symbols.len() as u64;
        let mut position = before;
        for &symbol in events.symbols {
            position += 1;
            if let Some(alarm) = monitor.push_symbol(symbol, events.ticks, case) {
                self.tell(Alarm { symbol: Some(symbol), ..alarm }, position, moment)?;
            }
        }
        if piece.last {
            if let Some(alarm) = monitor.end(case) {
                self.tell(alarm, position + 1, moment)?;
            }
            let is_accepted = self.open.remove(&case).is_some_and(|open| !open.has_alarm);
            self.tally.add(piece.label, piece.count, is_accepted);
            if is_accepted && piece.label == Label::Bad {
                let text = || format!("{}: accepted, but labelled bad", piece.place);
                self.findings.add(text, || about(piece.place, piece.label, true))?;
            }
        }
        self.tick(monitor, events.ticks, moment)
    }

    /// Lets time pass if the pipe has fallen silent by `now`, on the computer's clock.
    fn wait(&mut self, monitor: &mut Monitor, latest: &mut Latest, now: Nanos) -> Result<()> {
        let Some(silence) = latest.pace.look(now) else { return Ok(()) };
        let Latest { line, is_cut, time, ticks, .. } = *latest;
        let place = Place { file: &latest.file, line, trace: 0, case: None, is_cut };
        let (time, names) = (Some(time + silence), &self.model.symbols);
        let ticks =
            Clock::after(ticks, silence / Nanos::from(self.model.view().tick_nanos().unwrap_or(0)));
        self.tick(monitor, ticks, &Moment { place, label: Label::Good, time, names })
    }

    fn tick(&mut self, monitor: &mut Monitor, ticks: u32, moment: &Moment) -> Result<()> {
        while let Some(alarm) = monitor.tick(ticks) {
            let position = self.open.get(&alarm.case).map_or(0, |open| open.events);
            self.tell(alarm, position + 1, moment)?;
        }
        Ok(())
    }

    fn tell(&mut self, alarm: Alarm, position: u64, moment: &Moment) -> Result<()> {
        let open = self.open.entry(alarm.case).or_default();
        open.has_alarm = true;
        if open.is_bad {
            return Ok(());
        }
        *self.alarms.entry(alarm.kind.name()).or_default() += 1;
        let Moment { mut place, label, time, names } = *moment;
        (place.trace, place.case) = (alarm.case.into(), open.case.as_deref());
        let told = Told { alarm, model: self.model, names };
        let text = || {
            let rank =
                if place.is_cut { format!("trace {}, ", place.trace) } else { String::new() };
            let when =
                time.map_or(format!("position {position}"), |it| format!("at {} s", seconds(it)));
            format!("{place}: {rank}{when}: {}", told.as_text())
        };
        self.findings.add(text, || {
            let mut finding = about(place, label, false);
            finding["position"] = json!(position);
            finding["time"] = json!(time.map(|nanos| nanos as f64 / 1e9));
            told.add_to(&mut finding);
            finding
        })
    }
}

/// An alarm, with all that it takes to put it in words.
struct Told<'a> {
    alarm: Alarm,
    model: &'a Model,
    names: &'a Symbols,
}

impl Told<'_> {
    /// The symbols that may come instead, and whether the end may.
    fn expected(&self) -> (Vec<Symbol>, bool) {
        let Alarm { kind, state, symbol, .. } = self.alarm;
        let Some(state) = state else {
            return (symbol.into_iter().filter(|_| kind == Kind::Overdue).collect(), false);
        };
        let view = self.model.view();
        let sender =
            |symbol: Symbol| (usize::from(symbol) < view.alphabet()).then(|| view.sender(symbol));
        let own = symbol.and_then(sender);
        let symbols = view.row(state).map(|edge| edge.symbol);
        let symbols = symbols.filter(|&other| own.is_none() || sender(other) == own);
        (symbols.collect(), view.dfa().is_accepting(state) && view.mode() == Mode::Sessions)
    }

    fn as_text(&self) -> String {
        let Alarm { kind, state, symbol, found, limit, .. } = self.alarm;
        let names = self.names;
        let name = symbol.map_or("the end".to_owned(), |it| format!("`{}`", names.label(it)));
        let (expected, may_end) = self.expected();
        let expected = options(&expected, may_end, names);
        let [time, bound] = [found, limit]
            .map(|ticks| duration(ticks, self.model.view().tick_nanos().unwrap_or(0)));
        let since = if state.is_some() { "the event before" } else { "the last one" };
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
            (Kind::TooSeldom, _) => {
                format!(
                    "{name} is too seldom: its last burst had {}, not {limit}",
                    count(found, "event")
                )
            }
            (Kind::Overdue, _) => {
                format!("{expected} is overdue: {time} after {since}, over {bound}")
            }
        }
    }

    fn add_to(&self, finding: &mut Value) {
        let Alarm { kind, symbol, found, limit, .. } = self.alarm;
        let name = |symbol: &Symbol| self.names.name(*symbol);
        let (expected, may_end) = self.expected();
        finding["kind"] = json!(kind.name());
        finding["found"] = json!(symbol.as_ref().filter(|_| kind != Kind::Overdue).map(name));
        finding["expected"] = expected.iter().map(name).collect();
        finding["may_end"] = json!(may_end);
        let seconds =
            |ticks| f64::from(ticks) * f64::from(self.model.view().tick_nanos().unwrap_or(0)) / 1e9;
        (finding["value"], finding["limit"]) = match kind {
            Kind::TooEarly | Kind::TooLate | Kind::Overdue => {
                (json!(seconds(found)), json!(seconds(limit)))
            }
            Kind::TooOften | Kind::TooSeldom => (json!(found), json!(limit)),
            Kind::Unknown | Kind::Unexpected | Kind::Unfinished => return,
        };
    }
}
