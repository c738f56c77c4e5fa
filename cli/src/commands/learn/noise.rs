//! `--noise`: listing what was set aside, and without the flag, noticing that it may help.

use anyhow::Result;
use foldhash::HashSet;
use indicatif::HumanCount;
use posigram::learner::{Learner, Stats};
use posigram::model::{Mode, Transition};
use posigram::{State, Symbol};
use posigram_files::live::Senders;
use posigram_files::model::Model;
use posigram_files::symbols::excerpt;
use posigram_files::traces::{Label, Traces};

use crate::console::{self, count};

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
    let ends = if model.view().mode() == Mode::Sessions { stats.traces } else { 0 };
    let odds = HumanCount((stats.symbols + ends) / u64::from(stats.set_aside));
    let events = count(stats.set_aside, "event");
    console::note(format_args!("Noise: set aside {events}, about 1 in {odds}."));

    let mut senders = model.view().has_senders().then(|| Senders::over(&model.symbols));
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
        if model.view().mode() == Mode::Stream { Self::Lost } else { Self::In(vec![0]) }
    }

    /// Says whether `symbol` is in its place.
    fn take(&mut self, symbol: Symbol, model: &Model) -> bool {
        let view = model.view();
        let next = |state| view.dfa().next(state, symbol);
        match self {
            Self::Spoiled => *self = Self::Lost,
            Self::Lost => *self = Self::In(view.states().filter_map(next).collect()),
            Self::In(states) => {
                states.retain_mut(|at| next(*at).map(|to| *at = to).is_some());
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
        states.iter().any(|&state| model.view().dfa().is_accepting(state))
    }
}

/// Names the flag if many edges are rare, and are where a dropped or repeated event would put them.
pub fn hint(model: &Model) {
    let view = model.view();
    let passages = |state| view.row(state).map(|edge| u64::from(edge.count)).sum::<u64>();
    let visits =
        Vec::from_iter(view.states().map(|it| passages(it) + u64::from(view.end_count(it))));
    let is_rare = |edge: &Transition| {
        edge.count > 0 && u64::from(edge.count) * RARE <= visits[usize::from(edge.source)]
    };
    let usual = |state| view.row(state).filter(|edge| !is_rare(edge));
    let repeats =
        HashSet::from_iter(view.states().flat_map(usual).map(|it| (it.target, it.symbol)));
    let mut odd = Vec::new();
    for state in view.states() {
        let mut rare = view.row(state).filter(|edge| edge.is_thin() && is_rare(edge));
        if let Some(first) = rare.next() {
            let later = usual(state).flat_map(|edge| usual(edge.target));
            let drops = HashSet::from_iter(later.map(|edge| edge.symbol));
            let explained = [first].into_iter().chain(rare).filter(|edge| {
                drops.contains(&edge.symbol) || repeats.contains(&(state, edge.symbol))
            });
            odd.extend(explained.map(|edge| u64::from(edge.count)));
        }
    }
    if odd.len() >= 3.max(view.dfa().edge_count() / 10) {
        let (events, edges) = (count(odd.iter().sum::<u64>(), "event"), count(odd.len(), "edge"));
        console::note(format_args!(
            "hint: {events} look like noise, and alone account for {edges}; \
             if events can be lost or repeated, pass --noise"
        ));
    }
}
