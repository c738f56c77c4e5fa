//! `--timing`: a second pass over the traces, which fits limits to the model.

use anyhow::Result;
use foldhash::HashMap;
use posigram::live::Monitor;
use posigram::model::{Mode, Period, Step};
use posigram_files::live::{self, Clock, duration};
use posigram_files::memory;
use posigram_files::model::Model;
use posigram_files::traces::{Label, Nanos, Traces};

use crate::console::{self, count};

/// The tick that devices are likeliest to have, and so the one to keep if it will do.
const MICROSECOND: u32 = 1000;

/// With its margin, a gap of so many ticks is still a limit that a 32-bit clock can check.
const MOST_TICKS: Nanos = 1 << 29;

pub fn fit(mut model: Model, traces: &mut Traces) -> Result<Model> {
    model = model.with(model.view().with_timing(MICROSECOND, &[], &[])?)?;
    live::prepare(traces, &model);
    let (mut timed, gaps) = pass(&model, traces)?;
    if gaps.tick_nanos() != MICROSECOND {
        model = model.with(model.view().with_timing(gaps.tick_nanos(), &[], &[])?)?;
        timed = pass(&model, traces)?.0;
    }
    report(&timed, gaps.longest > 0);
    Ok(timed)
}

fn pass(model: &Model, traces: &Traces) -> Result<(Model, Gaps)> {
    let (tick_nanos, mut gaps) = (model.view().tick_nanos().unwrap_or(0), Gaps::default());
    let timed = model.with_view(|view| {
        let mut block = memory::block(Monitor::memory_to_fit(&view, 1))?;
        let mut monitor = Monitor::fitting(&view, 1, tick_nanos, &mut block)?;
        live::replay(traces, model, (&mut Clock::new(tick_nanos), false), |events| {
            if events.piece.first {
                gaps.latest.clear();
                monitor.abandon(0);
            }
            for &symbol in events.symbols.iter().filter(|_| events.piece.label == Label::Good) {
                monitor.push_symbol(symbol, events.ticks, 0);
                if let Some(time) = events.piece.time {
                    gaps.note(u32::MAX - view.sender(symbol), time);
                    if view.mode() == Mode::Stream {
                        gaps.note(symbol.into(), time);
                    }
                }
            }
            Ok(())
        })?;
        monitor.end_fitting();
        model.with(monitor.with_limits(view)?)
    })?;
    Ok((timed, gaps))
}

/// The range of the gaps that limits are fitted to.
#[derive(Default)]
struct Gaps {
    /// The last time of each symbol and, counting down from the highest number, of each sender.
    latest: HashMap<u32, Nanos>,
    longest: Nanos,
    /// Whether a gap is so short that whole microseconds would blur it.
    is_fine: bool,
}

impl Gaps {
    fn note(&mut self, of: u32, time: Nanos) {
        let gap = time - self.latest.insert(of, time).unwrap_or(time);
        self.longest = self.longest.max(gap);
        self.is_fine |= (1..4000).contains(&gap) && gap % 1000 != 0;
    }

    fn tick_nanos(&self) -> u32 {
        let ticks = [1, MICROSECOND, 1_000_000].into_iter().skip(usize::from(!self.is_fine));
        let mut fitting = ticks.filter(|&tick| self.longest / Nanos::from(tick) <= MOST_TICKS);
        fitting.next().unwrap_or(1_000_000_000)
    }
}

fn report(model: &Model, has_times: bool) {
    let view = model.view();
    let steps = |is_limited: fn(&Step) -> bool| {
        view.transitions().filter(|it| is_limited(&view.step(it.source, it.symbol))).count()
    };
    let loops = count(steps(|step| step.loops < u32::MAX), "loop");
    if !has_times {
        return console::note(format_args!("Timing: limits on {loops}. The traces have no times."));
    }
    let periods = view.symbols().filter(|&it| view.period(it) != Period::FREE).count();
    console::note(format_args!(
        "Timing: limits on {}, {loops} and {}, in ticks of {}.",
        count(steps(|step| step.most < u32::MAX), "step"),
        count(periods, "period"),
        duration(1, model.view().tick_nanos().unwrap_or(0))
    ));
}
