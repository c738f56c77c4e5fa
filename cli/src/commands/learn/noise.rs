//! `--noise`: listing what was set aside, and without the flag, noticing that it may help.

use anyhow::Result;
use foldhash::HashSet;
use indicatif::HumanCount;
use posigram::learner::{Learner, Stats};
use posigram::model::Mode;
use posigram::{State, Symbol};
use posigram_files::console::{self, count};
use posigram_files::live::Senders;
use posigram_files::model::{Model, Row};
use posigram_files::symbols::excerpt;
use posigram_files::traces::{Label, Traces};

/// The most places that are listed.
pub const LISTED: usize = 20;

/// An edge is rare if it has no more than one in so many of its state's visits.
const RARE: u64 = 200;

/// Reads a share such as `0.001` or `0.1%`.
pub fn parse_share(text: &str) -> Result<f32, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let (least, most) = (Learner::LEAST_NOISE, Learner::MOST_NOISE);
    let share = number.parse().map(|number: f32| number / whole).ok();
    share.filter(|share| (least..=most).contains(share)).ok_or_else(|| {
        format!("it must be a share from {least:e} to {most}, such as 0.001 or 0.1%")
    })
}

/// Says how much was set aside, and reads the traces again to say where.
pub fn report(model: &Model, stats: Stats, traces: &Traces) -> Result<()> {
    if stats.set_aside == 0 {
        console::note("Noise: nothing was set aside.");
        return Ok(());
    }
    let ends = if model.mode == Mode::Sessions { stats.traces } else { 0 };
    let odds = HumanCount((stats.symbols + ends) / u64::from(stats.set_aside));
    let events = count(stats.set_aside, "event");
    console::note(format_args!("Noise: set aside {events}, about 1 in {odds}."));

    let mut senders = (!model.live.senders.is_empty()).then(|| Senders::over(&model.symbols));
    let (mut walks, mut position, mut places) = (Vec::<Walk>::new(), 0, 0);
    traces.for_each_piece(&mut model.symbols.clone(), |piece| {
        if piece.label != Label::Good {
            return Ok(());
        }
        let mut list = |what: std::fmt::Arguments| {
            places += 1;
            if places <= LISTED {
                console::note(format_args!("  {}: {what}", piece.place));
            }
        };
        if piece.first {
            (walks, position) = (vec![Walk::new(model)], 0);
        }
        for &event in piece.symbols {
            let (sender, symbol) =
                senders.as_mut().map_or(Ok((0, event)), |all| all.symbol(&piece, event))?;
            walks.resize_with(walks.len().max(sender + 1), || Walk::new(model));
            position += 1;
            if !walks[sender].take(symbol, model) {
                let name = excerpt(piece.names.name(event));
                list(format_args!("position {position}: `{name}` is out of place"));
            }
        }
        if piece.last && senders.is_none() && !walks[0].may_end(model) {
            list(format_args!("the trace ends too soon"));
        }
        Ok(())
    })?;
    if places > LISTED {
        let more = HumanCount((places - LISTED) as u64);
        console::note(format_args!("  and {more} more, which `posigram check` finds"));
    }
    Ok(())
}

/// A trace on its way through the model. After noise it finds its state again, as the learner does.
enum Walk {
    /// It is in one of these states.
    In(Vec<State>),
    /// The next symbol may be out of place too.
    Spoiled,
    Lost,
}

impl Walk {
    fn new(model: &Model) -> Self {
        if model.mode == Mode::Stream { Self::Lost } else { Self::In(vec![0]) }
    }

    /// Says whether `symbol` is in its place.
    fn take(&mut self, symbol: Symbol, model: &Model) -> bool {
        let next = |row: &Row| {
            let index = row.edges.binary_search_by_key(&symbol, |edge| edge.symbol).ok()?;
            Some(row.edges[index].target)
        };
        match self {
            Self::Spoiled => *self = Self::Lost,
            Self::Lost => *self = Self::In(model.rows.iter().filter_map(next).collect()),
            Self::In(states) => {
                states.retain_mut(|at| {
                    next(&model.rows[usize::from(*at)]).map(|to| *at = to).is_some()
                });
                states.sort_unstable();
                states.dedup();
            }
        }
        let is_stuck = matches!(self, Self::In(states) if states.is_empty());
        if is_stuck {
            *self = Self::Spoiled;
        }
        !is_stuck
    }

    fn may_end(&self, model: &Model) -> bool {
        let Self::In(states) = self else { return true };
        states.iter().any(|&state| model.rows[usize::from(state)].accepting)
    }
}

/// Names the flag if many edges are rare, and are where a dropped or repeated event would put them.
pub fn hint(model: &Model) {
    let passages = |row: &Row| row.edges.iter().filter_map(|edge| edge.count).sum::<u64>();
    let visits = Vec::from_iter(model.rows.iter().map(|row| passages(row) + row.ends.unwrap_or(0)));
    let is_rare =
        |state: usize, count: Option<u64>| count.is_some_and(|n| n * RARE <= visits[state]);
    let usual = |state: usize| {
        model.rows[state].edges.iter().filter(move |edge| !is_rare(state, edge.count))
    };
    let mut repeats = HashSet::default();
    for state in 0..model.rows.len() {
        repeats.extend(usual(state).map(|edge| (usize::from(edge.target), edge.symbol)));
    }
    let mut odd = Vec::new();
    for (state, row) in model.rows.iter().enumerate() {
        let mut rare = row.edges.iter().filter(|edge| edge.thin && is_rare(state, edge.count));
        if let Some(first) = rare.next() {
            let later = usual(state).flat_map(|edge| usual(edge.target.into()));
            let drops = HashSet::from_iter(later.map(|edge| edge.symbol));
            let explained = [first].into_iter().chain(rare).filter(|edge| {
                drops.contains(&edge.symbol) || repeats.contains(&(state, edge.symbol))
            });
            odd.extend(explained.filter_map(|edge| edge.count));
        }
    }
    if odd.len() >= 3.max(model.edges().count() / 10) {
        let (events, edges) = (count(odd.iter().sum::<u64>(), "event"), count(odd.len(), "edge"));
        console::note(format_args!(
            "hint: {events} look like noise, and alone account for {edges}; \
             if events can be lost or repeated, pass --noise"
        ));
    }
}
