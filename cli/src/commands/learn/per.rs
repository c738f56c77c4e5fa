//! `--per`: a machine for each sender, learned one after another in the same block, and then joined.
//!
//! The machines share no symbol. So one automaton can hold them all, under a start state that has the
//! first edges of each.

use anyhow::{Context, Result, ensure};
use posigram::learner::{Learner, Stats};
use posigram::limits::MAX_STATES;
use posigram::model::Trust;
use posigram::{Error, State, Symbol};
use posigram_files::live::{Senders, senders_of};
use posigram_files::memory::advise;
use posigram_files::model::{Edge, Model, Row, Table};
use posigram_files::symbols::Symbols;
use posigram_files::traces::{Label, Traces};

use super::default::feed_counted;
use crate::console::{self, count};

/// The traces of one sender, end to end.
#[derive(Default)]
struct Traffic {
    symbols: Vec<Symbol>,
    /// Where each trace ends, and how many times it occurred.
    ends: Vec<(usize, u64)>,
}

impl Traffic {
    fn is_between_traces(&self) -> bool {
        self.ends.last().map_or(0, |&(end, _)| end) == self.symbols.len()
    }

    fn feed(&self, learner: &mut Learner, is_stream: bool) -> posigram::Result<()> {
        let mut start = 0;
        self.ends.iter().try_for_each(|&(end, count)| {
            let trace = &self.symbols[std::mem::replace(&mut start, end)..end];
            if is_stream {
                learner.gap()?;
                trace.iter().try_for_each(|&symbol| learner.push(symbol))
            } else {
                feed_counted(learner, trace, count)
            }
        })
    }
}

/// `start` makes a new learner in the block.
pub fn learn(
    traces: &mut Traces,
    (field, is_stream): (&str, bool),
    block: &mut [u32],
    start: impl Fn(&mut [u32]) -> Result<Learner>,
) -> Result<(Model, Stats)> {
    traces.options.extras.sender = Some(field.to_owned());
    let (symbols, senders) = read(traces)?;
    let progress = console::spinner("learning");
    let mut whole = Table { rows: vec![Row::default()], has_steps: false };
    let (mut totals, mut rejected, mut tried) = (None, 0.0, 0.0);
    for traffic in &senders {
        let mut learner = start(block)?;
        traffic.feed(&mut learner, is_stream).map_err(advise)?;
        let part = learner.model().map_err(advise)?;
        let (chance, part) = (part.rejection_chance(), Table::of(part));
        let stats = learner.stats();
        let weight = if is_stream { stats.symbols } else { stats.traces } as f64;
        rejected += weight * f64::from(chance);
        tried += weight;
        totals = Some(totals.map_or(stats, |totals| add(totals, stats)));
        adjoin(&mut whole, part)?;
    }
    drop(progress);
    let totals = totals.context("there is no good trace to learn from")?;
    console::note(format_args!("There are {}, by `{field}`.", count(senders.len(), "sender")));
    whole.rows[0].edges.sort_by_key(|edge| edge.symbol);
    let senders = senders_of(&symbols);
    let whole = whole.model(symbols)?.pruned(0)?;
    let unit = if is_stream { Trust::PerEvent } else { Trust::PerTrace };
    let view = whole.view().with_trust(Some(unit((rejected / tried) as f32)));
    Ok((whole.with(view.with_senders(&senders, field)?)?, totals))
}

fn read(traces: &Traces) -> Result<(Symbols, Vec<Traffic>)> {
    let mut senders = Senders::over(&Symbols::default());
    let (mut traffic, mut active) = (Vec::<Traffic>::new(), Vec::new());
    let readings = traces.for_each_piece(&mut Symbols::default(), |piece| {
        ensure!(piece.label == Label::Good, "--per takes only traces that are labelled good");
        for &event in piece.symbols {
            let (sender, symbol) = senders.symbol(&piece, event)?;
            traffic.resize_with(traffic.len().max(sender + 1), Traffic::default);
            active.extend(traffic[sender].is_between_traces().then_some(sender));
            traffic[sender].symbols.push(symbol);
        }
        for sender in active.drain(..if piece.last { active.len() } else { 0 }) {
            let Traffic { symbols, ends } = &mut traffic[sender];
            ends.push((symbols.len(), piece.count));
        }
        Ok(())
    })?;
    readings.iter().for_each(console::note);
    Ok((senders.symbols, traffic))
}

/// Adds the states of `part`, and its first edges to the start state.
fn adjoin(whole: &mut Table, part: Table) -> Result<()> {
    let offset = whole.rows.len();
    ensure!(offset + part.rows.len() <= MAX_STATES, Error::TooManyStates);
    let is_start_revisited =
        part.rows.iter().flat_map(|row| &row.edges).any(|edge| edge.target == 0);
    whole.rows.extend(part.rows);
    for edge in whole.rows[offset..].iter_mut().flat_map(|row| &mut row.edges) {
        edge.target += offset as State;
    }
    // The passages are counted once, in the sender's own start state if that stays.
    let Row { accepting, edges, .. } = whole.rows[offset].clone();
    let uncounted = |edge: Edge| Edge::new(edge.symbol, edge.target);
    let edges =
        edges.into_iter().map(|edge| if is_start_revisited { uncounted(edge) } else { edge });
    whole.rows[0].edges.extend(edges);
    whole.rows[0].accepting |= accepting;
    Ok(())
}

fn add(mut totals: Stats, more: Stats) -> Stats {
    totals.traces += more.traces;
    totals.symbols += more.symbols;
    totals.forgotten += more.forgotten;
    totals.lost = totals.lost.saturating_add(more.lost);
    totals.set_aside = totals.set_aside.saturating_add(more.set_aside);
    totals.memory_used = totals.memory_used.max(more.memory_used);
    totals.crowded |= more.crowded;
    totals.bounded |= more.bounded;
    totals
}
