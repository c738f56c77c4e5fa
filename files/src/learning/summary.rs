//! What was learned, and how far to trust it, in words.

use posigram::learner;
use posigram::model::{Mode, Period, Step};
use posigram::traffic::Traffic;

use super::plan::Plan;
use crate::live::duration;
use crate::memory::show_size;
use crate::model::Model;
use crate::symbols::excerpt;
use crate::text::{count, grouped};
use crate::traces::Nanos;

/// `unknown` is the number of traces with that label.
pub fn write(
    model: &Model,
    traffic: &Traffic,
    plan: &Plan,
    unknown: u64,
    has_times: bool,
) -> Vec<String> {
    let (view, stats, mut notes) = (model.view(), traffic.stats(), Vec::new());
    let learner = traffic.learner().map(|it| it.stats());
    let mut given =
        format!("{} of {}", count(stats.traces, "good trace"), count(stats.events, "event"));
    if view.mode() == Mode::Stream {
        given = format!("a stream of {}", count(stats.events, "event"));
        if stats.ticks > 0 {
            given += &format!(
                " in {}",
                duration(Nanos::from(stats.ticks) * Nanos::from(plan.settings.tick_nanos))
            );
        }
        let guess = if plan.is_guess { "; --no-stream takes it as whole sessions" } else { "" };
        notes
            .extend(learner.map(|_| format!("This is a stream, with no start and no end{guess}.")));
    }
    if let Some(bad @ 1..) = learner.map(|it| it.bad_traces) {
        given += &format!(", and {}", count(bad, "bad trace"));
    }
    if unknown > 0 {
        given += &format!("; skipped {} labelled unknown", grouped(unknown));
    }
    if let Some(field) = view.sender_field().filter(|_| learner.is_some()) {
        notes.push(format!("There are {}, by `{field}`.", count(view.senders(), "sender")));
    }
    let what = if learner.is_some() { model.size() } else { count(view.alphabet(), "identifier") };
    notes.push(format!("Learned {what} from {given}."));
    notes.extend(learner.into_iter().flat_map(|stats| of_learner(view, stats)));
    let tick = view.tick_nanos().filter(|_| learner.is_some() || stats.ticks == 0);
    notes.extend(tick.map(|tick| of_timing(view, tick, has_times || stats.ticks > 0)));
    notes.extend(model.protection());
    if let Some((one, other)) = model.symbols.lookalikes() {
        notes.push(format!(
            "warning: `{}` and `{}` look alike, and count as two symbols",
            excerpt(one),
            excerpt(other)
        ));
    }
    notes
}

fn of_learner(view: posigram::Model, stats: learner::Stats) -> Vec<String> {
    let forgotten = match stats.forgotten {
        0 if stats.lost > 0 => {
            format!(
                "about {} after a gap could not be placed, so the model may reject them",
                count(stats.lost, "event")
            )
        }
        0 => "nothing was forgotten".to_owned(),
        events if stats.lost == 0 => format!("forgot the detail of {}", count(events, "event")),
        events => format!(
            "forgot the detail of {}, so the model may reject some of these traces",
            count(events, "event")
        ),
    };
    let odds = match view.rejection_chance() {
        chance @ 0.001.. => format!("{:.1}%", 100.0 * chance),
        chance => format!("1 in {}", grouped(chance.recip() as u64)),
    };
    let (thin, next) = (
        count(view.thin_edges(), "thin edge"),
        if view.is_per_event() { "event" } else { "good trace" },
    );
    let mut notes = vec![
        format!("Memory: {} used; {forgotten}.", show_size(stats.memory_used)),
        format!("Trust: {thin}; the chance that the next {next} is rejected is about {odds}."),
    ];
    let merged = "states were merged that differ, so the model accepts too much";
    if stats.bounded {
        notes.push(format!("warning: to stay within --max-states, {merged}"));
    }
    if stats.crowded {
        let (bound, advice) = match stats.at_limits {
            true => ("the learner's limits", ""),
            false => ("the memory", "; pass a larger --memory"),
        };
        notes.push(format!("warning: the automaton outgrew {bound}, and {merged}{advice}"));
    }
    if stats.memorised {
        notes.push(
            "warning: no small automaton was found that explains the labels, so the model merely \
             memorises them, and may be wrong about many other traces"
                .into(),
        );
    }
    notes
}

fn of_timing(view: posigram::Model, tick_nanos: u32, has_times: bool) -> String {
    let steps = || view.transitions().map(|edge| view.step(edge.source, edge.symbol));
    let loops = count(steps().filter(|step| step.loops < Step::FREE.loops).count(), "loop");
    let periods =
        count(view.symbols().filter(|&it| view.period(it) != Period::FREE).count(), "period");
    let (steps, tick) = (
        count(steps().filter(|step| step.most < Step::FREE.most).count(), "step"),
        duration(tick_nanos.into()),
    );
    match (has_times, view.has_steps()) {
        (false, _) => format!("Timing: limits on {loops}. The traces have no times."),
        (true, true) => {
            format!("Timing: limits on {steps}, {loops} and {periods}, in ticks of {tick}.")
        }
        (true, false) => format!("Timing: limits on {periods}, in ticks of {tick}."),
    }
}
