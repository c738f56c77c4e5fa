//! Handing what is read to the library's monitor, and saying where its alarms stand in the files.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use posigram::Symbol;
use posigram::live::{Alarm, Arrival, Kind, Monitor, Outcome};
use posigram::model::Mode;

use super::finding::{Fault, Finding};
use super::silence::Pace;
use super::totals::Totals;
use crate::live::{Clock, Senders};
use crate::model::Model;
use crate::symbols::Symbols;
use crate::traces::{Label, Nanos, Piece, Place};

/// What a check tells as it goes.
#[derive(Clone, Copy, Debug)]
pub enum Report<'a> {
    /// Something is amiss. If it opens an [incident](Finding::incident), that is closed later.
    Finding(&'a Finding),
    /// The same again, with its length and its count.
    Closed(&'a Finding),
    /// A trace has ended.
    Trace(Judged<'a>),
}

/// A trace, and what the model makes of it.
#[derive(Clone, Copy, Debug)]
pub struct Judged<'a> {
    /// Where it begins.
    pub place: Place<'a>,
    /// How many times it occurred.
    pub count: u64,
    /// Whether the model accepts it.
    pub outcome: Outcome,
    /// Its first alarm, whatever its label.
    pub finding: Option<&'a Finding>,
    /// Its symbols, if [`Settings::keeps_traces`](super::Settings) asks for them.
    pub symbols: &'a [Symbol],
    /// Their names. Those that the model lacks come after its own.
    pub names: &'a Symbols,
}

pub type Sink<'a> = &'a mut (dyn FnMut(Report) -> Result<()> + Send);

/// The trace in one of the monitor's slots.
#[derive(Default)]
struct Open {
    is_open: bool,
    key: u64,
    case: Option<String>,
    rank: u64,
    /// Its first line and its last.
    lines: [u64; 2],
    label: Option<Label>,
    count: u64,
    events: u64,
    time: Option<Nanos>,
    symbols: Vec<Symbol>,
    finding: Option<Box<Finding>>,
}

/// An event's line, and its time with the ticks for that.
#[derive(Clone, Copy, Default)]
struct Moment {
    line: u64,
    time: Option<Nanos>,
    ticks: u32,
}

pub struct Judge<'a> {
    monitor: Monitor<'a>,
    sink: Sink<'a>,
    pub totals: Totals,
    pub keeps_traces: bool,
    /// The nanoseconds in a tick, or zero if times are not checked, and whether they must be there.
    pub tick_nanos: u32,
    pub needs_times: bool,
    /// How a pipe keeps up with the computer's clock, if that is being watched.
    pub pace: Option<Pace>,
    is_live: bool,
    is_stream: bool,
    names: Symbols,
    senders: Senders,
    clock: Clock,
    /// The input: its rank and name, whether it is cut, and the cases that it has had.
    source: Option<usize>,
    file: String,
    is_cut: bool,
    cases: u64,
    open: Vec<Open>,
    /// The slot of the last event.
    slot: usize,
    /// The last three events, the latest first.
    moments: [Moment; 3],
    incidents: HashMap<u32, Finding>,
}

impl<'a> Judge<'a> {
    pub fn new(model: &Model, monitor: Monitor<'a>, sink: Sink<'a>) -> Self {
        let view = model.view();
        Self {
            monitor,
            sink,
            totals: Totals::default(),
            keeps_traces: false,
            tick_nanos: 0,
            needs_times: false,
            pace: None,
            is_live: view.is_live(),
            is_stream: view.mode() == Mode::Stream,
            names: model.symbols.clone(),
            senders: Senders::default(),
            clock: Clock::new(view.tick_nanos().unwrap_or(0), view.mode()),
            source: None,
            file: String::new(),
            is_cut: false,
            cases: 0,
            open: Vec::new(),
            slot: 0,
            moments: Default::default(),
            incidents: HashMap::default(),
        }
    }

    #[inline]
    pub fn take(&mut self, piece: &Piece) -> Result<()> {
        let is_same = self.open.get(self.slot).is_some_and(|it| it.is_open && it.key == piece.case);
        if (!is_same || self.source != Some(piece.source.rank)) && !self.turn_to(piece)? {
            return Ok(());
        }
        if piece.after_gap {
            self.monitor.gap_in_case(piece.case);
        }
        let ticks = self.note_time(piece)?;
        let payload = piece.frame.map(|frame| frame.payload);
        for &event in piece.symbols {
            let symbol = self.senders.symbol(piece, event, |name| self.names.intern(name))?;
            let open = &mut self.open[self.slot];
            open.events += 1;
            if self.keeps_traces {
                open.symbols.push(symbol);
            }
            if let Some(alarm) = self.monitor.take(symbol, ticks, piece.case, payload) {
                self.tell(alarm, Some(symbol))?;
            }
        }
        self.totals.events += piece.symbols.len() as u64;
        // A session that has ended waits for nothing.
        if piece.last && !self.is_stream {
            self.end(self.slot)?;
        }
        self.tick(ticks)?;
        if piece.last && self.is_stream { self.end(self.slot) } else { Ok(()) }
    }

    /// Makes the case of `piece` the present one, and says whether there is anything to take.
    fn turn_to(&mut self, piece: &Piece) -> Result<bool> {
        if self.source != Some(piece.source.rank) {
            self.finish()?;
            (self.source, self.file, self.cases) =
                (Some(piece.source.rank), piece.place.file.into(), 0);
            self.pace = self.pace.take().map(|_| Pace::default());
            self.clock.restart();
        }
        if piece.source.interleaves
            && piece.symbols.is_empty()
            && self.monitor.slot(piece.case).is_none()
        {
            return Ok(false);
        } else if !piece.source.interleaves {
            self.clock.restart();
        }
        let turn = self.monitor.turn_to(piece.case);
        self.open.resize_with(self.open.len().max(turn.slot + 1), Open::default);
        turn.displaced.map(|outcome| self.report(turn.slot, outcome)).transpose()?;
        (self.slot, self.is_cut) = (turn.slot, piece.place.is_cut);
        if let Arrival::Back(outcome) = turn.arrival {
            self.totals.add(piece.label, outcome, -1);
        }
        if turn.arrival != Arrival::Open {
            self.cases += 1;
            let open = &mut self.open[turn.slot];
            open.symbols.clear();
            *open = Open {
                is_open: true,
                key: piece.case,
                case: piece.place.case.map(String::from),
                rank: if piece.source.interleaves { self.cases } else { piece.place.trace },
                lines: [piece.place.line; 2],
                label: Some(piece.label),
                count: piece.count,
                symbols: std::mem::take(&mut open.symbols),
                ..Open::default()
            };
        }
        Ok(true)
    }

    #[inline]
    fn note_time(&mut self, piece: &Piece) -> Result<u32> {
        let (open, Piece { time, place, .. }) = (&mut self.open[self.slot], *piece);
        if piece.symbols.is_empty() {
            return Ok(self.moments[0].ticks);
        }
        ensure!(
            time.is_some() || !self.needs_times,
            "the model has timing, and this event has no time; name its field with --time, \
             or pass --no-time to check the rest"
        );
        ensure!(
            !piece.source.interleaves || self.is_stream || time.is_none() || time >= open.time,
            "this event is earlier than the last of its case, and a pipe cannot be sorted; \
             check a file, or pass --no-time to keep this order"
        );
        (open.lines[1], open.time) = (place.line, time);
        let ticks = if self.tick_nanos > 0 { self.clock.ticks(time) } else { 0 };
        self.moments = [Moment { line: place.line, time, ticks }, self.moments[0], self.moments[1]];
        if let (Some(pace), Some(time)) = (&mut self.pace, time) {
            pace.hear(time);
        }
        Ok(ticks)
    }

    /// Lets time pass if the pipe has fallen silent by `now`, on the computer's clock.
    pub fn wait(&mut self, now: Nanos) -> Result<()> {
        let Some(silence) = self.pace.as_mut().and_then(|pace| pace.look(now)) else {
            return Ok(());
        };
        let last = self.moments[0];
        self.moments[0].time = last.time.map(|time| time + silence);
        let told = self.tick(Clock::after(last.ticks, silence / Nanos::from(self.tick_nanos)));
        self.moments[0] = last;
        told
    }

    #[inline]
    fn tick(&mut self, ticks: u32) -> Result<()> {
        while let Some(alarm) = self.monitor.tick(ticks) {
            self.tell(alarm, None)?;
        }
        self.close_incidents()
    }

    #[inline]
    fn close_incidents(&mut self) -> Result<()> {
        while let Some(incident) = self.monitor.closed() {
            if let Some(mut finding) = self.incidents.remove(&incident.number) {
                self.totals.alarms += u64::from(incident.alarms - 1);
                (finding.count, finding.subjects) = (incident.alarms, incident.subjects);
                finding.length += Nanos::from(incident.length) * Nanos::from(self.tick_nanos);
                (self.sink)(Report::Closed(&finding))?;
            }
        }
        Ok(())
    }

    /// Ends the cases that are open, the one that has been silent longest first.
    pub fn finish(&mut self) -> Result<()> {
        let mut slots =
            Vec::from_iter((0..self.open.len()).filter(|&slot| self.open[slot].is_open));
        slots.sort_by_key(|&slot| self.open[slot].lines[1]);
        slots.into_iter().try_for_each(|slot| {
            let Open { lines: [_, line], time, .. } = self.open[slot];
            self.moments[0] = Moment { line, time, ..self.moments[0] };
            self.end(slot)
        })
    }

    fn end(&mut self, slot: usize) -> Result<()> {
        self.moments[0].line = self.open[slot].lines[1];
        if let Some(alarm) = self.monitor.end_case(self.open[slot].key) {
            self.tell(alarm, None)?;
        }
        self.close_incidents()?;
        self.report(slot, self.monitor.outcome(slot))
    }

    /// Counts a trace that has left its slot.
    fn report(&mut self, slot: usize, outcome: Outcome) -> Result<()> {
        self.open[slot].is_open = false;
        let Open { case, rank, lines, label, count, symbols, finding, .. } = &self.open[slot];
        let place = Place {
            file: &self.file,
            line: lines[0],
            trace: *rank,
            case: case.as_deref(),
            is_cut: self.is_cut,
        };
        let (label, count, finding) = (label.unwrap_or(Label::Good), *count, finding.as_deref());
        self.totals.add(label, outcome, count.try_into().unwrap_or(i64::MAX));
        if outcome == Outcome::Accepted && label == Label::Bad {
            (self.sink)(Report::Finding(&Finding::new(Fault::Accepted, place, label)))?;
        }
        (self.sink)(Report::Trace(Judged {
            place,
            count,
            outcome,
            finding,
            symbols,
            names: &self.names,
        }))
    }

    /// Tells an alarm of the monitor, which `event` has raised if there is one.
    #[cold]
    fn tell(&mut self, alarm: Alarm, event: Option<Symbol>) -> Result<()> {
        let is_of_all = alarm.kind == Kind::Clock
            || alarm.kind == Kind::Overdue && alarm.symbol.is_none() && alarm.state.is_none();
        let (event, tick) = (event.filter(|_| !is_of_all), Nanos::from(self.tick_nanos));
        let (Moment { mut line, mut time, .. }, mut nanos, mut length) =
            (self.moments[0], Nanos::from(alarm.found) * tick, 0);
        // A step of all traffic is told up to one event late, and may be longer than ticks can say.
        for pair in self.moments.windows(2).filter(|_| is_of_all) {
            let ticks = pair[0].ticks.wrapping_sub(pair[1].ticks) as i32;
            if let (true, Some(to), Some(from)) =
                (ticks.unsigned_abs() == alarm.found, pair[0].time, pair[1].time)
            {
                let due = if to < from { to } else { from + Nanos::from(alarm.limit) * tick };
                (line, time, nanos, length) =
                    (pair[0].line, Some(due), (to - from).abs(), to - due);
                break;
            }
        }
        let open = &mut self.open[self.monitor.alarmed_slot()];
        let place = Place {
            file: &self.file,
            line,
            trace: open.rank,
            case: open.case.as_deref(),
            is_cut: self.is_cut,
        };
        let finding = Finding {
            position: open.events + u64::from(event.is_none()),
            found: event.map(|symbol| self.names.name(symbol).into()),
            time: time.filter(|_| self.is_live),
            length,
            ..Finding::new(Fault::Alarm(alarm, nanos), place, open.label.unwrap_or(Label::Good))
        };
        if finding.label != Label::Bad {
            self.totals.alarms += 1;
            *self.totals.kinds.entry(alarm.kind.name()).or_default() += 1;
            (self.sink)(Report::Finding(&finding))?;
            self.incidents.extend((alarm.incident > 0).then(|| (alarm.incident, finding.clone())));
        }
        open.finding.get_or_insert_with(|| finding.into());
        Ok(())
    }
}
