//! `--noise`: listing what was set aside, and without the flag, noticing that it may help.

use anyhow::Result;
use foldhash::HashSet;
use posigram::learner::Stats;
use posigram::model::{Mode, Transition};
use posigram::{Model as View, State};

use crate::checking::{self, Finding, Report};
use crate::model::Model;
use crate::symbols::excerpt;
use crate::text::{count, grouped};
use crate::traces::{Label, Traces};

/// The most places that are listed.
pub const LISTED: usize = 20;

/// An edge is rare if it has no more than one in so many of its state's visits.
const RARE: u64 = 200;

/// Says how much was set aside, and checks the traces to say where.
pub fn report(model: &Model, stats: Stats, traces: &mut Traces) -> Result<Vec<String>> {
    if stats.set_aside == 0 {
        return Ok(vec!["Noise: nothing was set aside.".into()]);
    }
    let ends = if model.view().mode() == Mode::Sessions { stats.traces } else { 0 };
    let (events, odds) =
        (count(stats.set_aside, "event"), (stats.symbols + ends) / u64::from(stats.set_aside));
    let (mut notes, mut places) =
        (vec![format!("Noise: set aside {events}, about 1 in {}.", grouped(odds))], 0);
    let settings = checking::Settings { each_alarm: true, ..Default::default() };
    if !traces.paths.is_empty() {
        checking::check(model, traces, &settings, &mut |report| {
            if let Report::Finding(finding @ Finding { label: Label::Good, position, found, .. }) =
                report
            {
                places += 1;
                let what = found.as_ref().map_or("the trace ends too soon".into(), |name| {
                    format!("position {position}: `{}` is out of place", excerpt(name))
                });
                notes.extend((places <= LISTED).then(|| format!("  {}: {what}", finding.place())));
            }
            Ok(())
        })?;
    }
    if places > LISTED {
        notes.push(format!(
            "  and {} more, which `posigram check` finds",
            grouped((places - LISTED) as u64)
        ));
    }
    Ok(notes)
}

/// Names the flag if many edges are rare, and are where a dropped or repeated event would put them.
pub fn hint(model: View) -> Option<String> {
    let passages = |state| model.row(state).map(|edge| u64::from(edge.count)).sum::<u64>();
    let visits =
        Vec::from_iter(model.states().map(|it| passages(it) + u64::from(model.end_count(it))));
    let is_rare =
        |edge: &Transition| u64::from(edge.count) * RARE <= visits[usize::from(edge.source)];
    let usual = |state: State| model.row(state).filter(|edge| !is_rare(edge));
    let repeats =
        HashSet::from_iter(model.states().flat_map(usual).map(|edge| (edge.target, edge.symbol)));
    let mut odd = Vec::new();
    for state in model.states() {
        let mut rare = model.row(state).filter(|edge| edge.is_thin() && is_rare(edge)).peekable();
        if rare.peek().is_some() {
            let drops = HashSet::from_iter(
                usual(state).flat_map(|it| usual(it.target)).map(|it| it.symbol),
            );
            let explained = rare
                .filter(|it| drops.contains(&it.symbol) || repeats.contains(&(state, it.symbol)));
            odd.extend(explained.map(|edge| u64::from(edge.count)));
        }
    }
    let (events, edges) = (count(odd.iter().sum::<u64>(), "event"), count(odd.len(), "edge"));
    (odd.len() >= 3.max(model.dfa().edge_count() / 10)).then(|| {
        format!(
            "hint: {events} look like noise, and alone account for {edges}; \
             if events can be lost or repeated, pass --noise"
        )
    })
}
