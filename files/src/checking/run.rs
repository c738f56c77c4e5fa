//! One check, from the files to the totals.

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use posigram::live::Monitor;
use posigram::model::Period;

use super::judge::{Judge, Report};
use super::silence::{self, Pace};
use super::totals::Totals;
use crate::live::has_senders_in_names;
use crate::model::Model;
use crate::symbols::Symbols;
use crate::traces::{Piece, Traces};
use crate::{memory, remembered};

/// The most cases that a pipe can have open, if their tables fit in [`memory::CEILING`].
const OPEN_CASES: usize = 16_384;

/// How to check.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Every alarm of a stream is a finding, and not only the first of each incident.
    pub each_alarm: bool,
    /// Each event is judged as soon as it has been read, as on a pipe that may never end. Nothing is
    /// sorted by time then, and while the pipe is silent the computer's clock says what is overdue.
    pub at_once: bool,
    /// Each [`Report::Trace`] has its symbols.
    pub keeps_traces: bool,
}

/// Checks `traces`, which are read as the model's input was unless their options say otherwise.
pub fn check(
    model: &Model,
    traces: &mut Traces,
    settings: &Settings,
    report: &mut (dyn FnMut(Report) -> Result<()> + Send),
) -> Result<Totals> {
    let view = model.view();
    traces.options =
        remembered::apply(&traces.options, view.reading_text(), &[]).context("the model")?;
    let tick_nanos = view.tick_nanos().filter(|_| !traces.options.no_time).unwrap_or(0);
    let extras = &mut traces.options.extras;
    (extras.times, extras.times_are_optional) =
        (view.is_live() || settings.at_once, tick_nanos == 0);
    extras.sender = view
        .sender_field()
        .filter(|_| has_senders_in_names(model.symbols.names()))
        .map(String::from);
    extras.frames = view.has_payloads();

    let room = memory::CEILING / Monitor::memory_for(&view, 1);
    let cases = if settings.at_once { room.clamp(1, OPEN_CASES) } else { 1 };
    let mut block = memory::block(Monitor::memory_in_place(&view, cases))?;
    let mut monitor = Monitor::in_place(&view, cases, &mut block)?;
    if !settings.each_alarm {
        monitor.gather_incidents();
    }
    if tick_nanos == 0 {
        monitor.ignore_times();
    }
    let mut judge = Judge::new(model, monitor, report);
    let is_limited = |period: Period| period.least > 0 || period.bursts > 0;
    let needs_times = view
        .transitions()
        .any(|it| view.step(it.source, it.symbol).least > 0 || is_limited(view.period(it.symbol)));
    (judge.tick_nanos, judge.needs_times) = (tick_nanos, tick_nanos > 0 && needs_times);
    judge.keeps_traces = settings.keeps_traces;

    let symbols = &mut Symbols::default();
    judge.totals.readings = if settings.at_once && tick_nanos > 0 {
        judge.pace = Some(Pace::default());
        let shared = Mutex::new(&mut judge);
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        silence::while_looking(
            |now| lock().wait(now),
            || traces.for_each_event(symbols, |piece| lock().take(&piece)),
        )?
    } else if settings.at_once {
        traces.for_each_event(symbols, |piece: Piece| judge.take(&piece))?
    } else {
        traces.for_each_piece(symbols, |piece| judge.take(&piece))?
    };
    judge.finish()?;
    Ok(judge.totals)
}
