//! Models as the command holds them, and the files that they are read from and written to.

mod graphviz;
mod listing;
mod live;
mod output;
mod read;
mod regex;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use posigram::dfa::Builder;
use posigram::limits::MAX_STATES;
use posigram::model::{Mode, Step, Trust};
use posigram::{Dfa, Error, State, Symbol};

pub use self::live::Live;
pub use self::output::{Format, OutputArgs, Outputs, Style};
pub use self::read::Document;
use crate::console::count;
use crate::live::key_name;
use crate::symbols::{Symbols, excerpt};
use crate::{files, memory};

/// The most edges that completing a model may lead to.
const MAX_COMPLETE_EDGES: usize = 10_000_000;

/// A model that owns its parts, and can be edited. [`Self::with_view`] gives it to the library,
/// which does all else. State 0 is the start, and a missing edge rejects.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The names of its symbols. Some may be on no edge.
    pub symbols: Symbols,
    /// Its states.
    pub rows: Vec<Row>,
    /// The estimated chance that it rejects the next good trace, if that is known.
    pub rejection_estimate: Option<f32>,
    /// Whether that is the chance for the next event instead.
    pub is_per_event: bool,
    /// What the start and the end of a trace mean.
    pub mode: Mode,
    /// What stands between request and response, if it is a Mealy machine.
    pub separator: Option<String>,
    /// Its keys, senders and timing.
    pub live: Box<Live>,
}

/// One state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// Whether a trace may end here.
    pub accepting: bool,
    /// How many traces ended here, if that is known.
    pub ends: Option<u64>,
    /// The edges out, in symbol order.
    pub edges: Vec<Edge>,
}

/// One edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The symbol that it reads.
    pub symbol: Symbol,
    /// The state that it leads to.
    pub target: State,
    /// How often it was taken, if that is known.
    pub count: Option<u64>,
    /// Whether it rests on thin evidence.
    pub thin: bool,
    /// Its limits, if the model has timing.
    pub step: Step,
}

impl Edge {
    /// An edge of which no more is known.
    pub fn new(symbol: Symbol, target: State) -> Self {
        Self { symbol, target, count: None, thin: false, step: Step::FREE }
    }
}

impl Model {
    /// Reads the automaton at `path`, and minimises it.
    pub fn load(path: &Path) -> Result<Self> {
        Document::load(path)?.automaton().with_context(|| files::input_name(path))
    }

    /// Like [`Self::load`], from the bytes of a file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Document::parse(bytes, Path::new(""))?.automaton()
    }

    /// A copy of `dfa`, without traffic. `symbols` must name every symbol on its edges.
    pub fn new(dfa: Dfa, symbols: Symbols) -> Self {
        Self::of(posigram::Model::new(dfa), symbols)
    }

    /// A copy of what the default learner has learned, with its traffic.
    pub fn learned(learned: posigram::Model, symbols: Symbols) -> Self {
        Self::of(learned, symbols)
    }

    /// A copy of a model of the library. A symbol without a name is called by its key, or else by its
    /// number.
    pub fn copy(view: posigram::Model) -> Result<Self> {
        if !view.has_names() && view.keys().len() > 0 {
            return Ok(Self::of(view, Symbols::from_names(view.keys().map(key_name))?));
        }
        let names =
            view.symbols().map(|symbol| String::from_utf8(view.name(symbol).as_bytes().into()));
        let names = names.collect::<Result<Vec<_>, _>>().context("a symbol's name is not UTF-8")?;
        Ok(Self::of(view, Symbols::from_names(names)?))
    }

    /// A copy of a model of the library, with these names in place of its own.
    pub fn of(view: posigram::Model, symbols: Symbols) -> Self {
        let known = |count: u32| (count > 0).then_some(count.into());
        let edge = |edge: posigram::model::Transition| Edge {
            count: known(edge.count),
            thin: edge.is_thin(),
            step: view.tick_nanos().map_or(Step::FREE, |_| view.step(edge.source, edge.symbol)),
            ..Edge::new(edge.symbol, edge.target)
        };
        let row = |state| Row {
            accepting: view.dfa().is_accepting(state),
            ends: known(view.end_count(state)),
            edges: view.row(state).map(edge).collect(),
        };
        Self {
            symbols,
            rows: view.states().map(row).collect(),
            rejection_estimate: view.trust().map(Trust::chance),
            is_per_event: view.trust().is_some_and(Trust::is_per_event),
            mode: view.mode(),
            separator: view.separator().map(String::from),
            live: Live::of(&view).into(),
        }
    }

    /// Lends the library's table of this model to `work`.
    pub fn with_dfa<T>(&self, work: impl FnOnce(Dfa) -> Result<T>) -> Result<T> {
        let mut block = memory::block(Builder::memory_for(self.rows.len(), self.edges().count()))?;
        let mut builder = Builder::new(&mut block, self.rows.len())?;
        for row in &self.rows {
            builder.state(row.accepting)?;
            row.edges.iter().try_for_each(|edge| builder.edge(edge.symbol, edge.target))?;
        }
        work(builder.finish()?)
    }

    /// Lends the library's view of all of this model to `work`.
    pub fn with_view<T>(&self, work: impl FnOnce(posigram::Model) -> Result<T>) -> Result<T> {
        let known =
            self.edges().map(|(_, edge)| edge.count).chain(self.rows.iter().map(|row| row.ends));
        let mut counts: Vec<u32> =
            known.map(|count| count.unwrap_or(0).try_into().unwrap_or(u32::MAX)).collect();
        if counts.iter().all(|&count| count == 0) {
            counts.clear();
        }
        let names: &[&str] = &self.symbols.names().collect::<Vec<_>>();
        let unit = if self.is_per_event { Trust::PerEvent } else { Trust::PerTrace };
        let Live { keys, senders, sender_field, tick_nanos, periods } = &*self.live;
        let timed = self.edges().take_while(|_| *tick_nanos > 0);
        let steps: Vec<_> = timed.map(|(_, edge)| edge.step).collect();
        self.with_dfa(|dfa| {
            let view = posigram::Model::new(dfa).with_names(&names)?.with_counts(&counts)?;
            let view = view.with_mode(self.mode).with_trust(self.rejection_estimate.map(unit));
            let view = view.with_keys(keys)?.with_senders(senders, sender_field)?;
            let view = view.with_timing(*tick_nanos, &steps, periods)?;
            work(view.with_separator(self.separator.as_deref().unwrap_or_default()))
        })
    }

    /// Every edge, with the state that it leaves.
    pub fn edges(&self) -> impl Iterator<Item = (usize, &Edge)> {
        let rows = self.rows.iter().enumerate();
        rows.flat_map(|(state, row)| row.edges.iter().map(move |edge| (state, edge)))
    }

    /// Whether it takes the live monitor to check all that it says.
    pub fn is_live(&self) -> bool {
        self.mode == Mode::Stream || !self.live.senders.is_empty() || self.live.tick_nanos > 0
    }

    /// Its size in words: "8 states, 18 edges".
    pub fn size(&self) -> String {
        format!("{}, {}", count(self.rows.len(), "state"), count(self.edges().count(), "edge"))
    }

    /// The same automaton with each symbol called by its number, as on a device that has no names.
    pub fn named_by_number(self) -> Result<Self> {
        let highest = self.edges().map(|(_, edge)| edge.symbol).max();
        let numbers = highest.into_iter().flat_map(|highest| 0..=highest);
        Ok(Self { symbols: Symbols::from_names(numbers.map(|number| number.to_string()))?, ..self })
    }

    /// The same automaton as a Mealy machine, if each state has one response to each request.
    pub fn into_mealy(self, separator: &str) -> Result<Self> {
        ensure!(!separator.is_empty(), "the separator of a Mealy machine cannot be empty");
        let mut responses = HashMap::default();
        for (state, edge) in self.edges() {
            let name = self.symbols.name(edge.symbol);
            let (request, _) = name.split_once(separator).with_context(|| {
                format!(
                    "`{}` has no `{}` between request and response",
                    excerpt(name),
                    excerpt(separator)
                )
            })?;
            if let Some(other) = responses.insert((state, request), name) {
                let (one, other) = (excerpt(other), excerpt(name));
                bail!("a state has both `{one}` and `{other}`, so this is no Mealy machine");
            }
        }
        Ok(Self { separator: Some(separator.into()), ..self })
    }

    /// The same language with an edge for every symbol from every state. The new edges lead to a
    /// new, rejecting state.
    pub fn completed(mut self) -> Result<Self> {
        ensure!(self.separator.is_none(), "a Mealy machine has no responses to be completed with");
        let alphabet = self.symbols.len();
        if self.rows.iter().all(|row| row.edges.len() == alphabet) {
            return Ok(self);
        }
        let sink = self.rows.len();
        ensure!(sink < MAX_STATES, Error::TooManyStates);
        ensure!((sink + 1).saturating_mul(alphabet) <= MAX_COMPLETE_EDGES, {
            let (states, symbols) = (count(sink + 1, "state"), count(alphabet, "symbol"));
            format!("{states} times {symbols} is more than {}", count(MAX_COMPLETE_EDGES, "edge"))
        });
        self.rows.push(Row::default());
        for row in &mut self.rows {
            let to_sink = |symbol| Edge::new(symbol as Symbol, sink as State);
            let partial = std::mem::replace(&mut row.edges, (0..alphabet).map(to_sink).collect());
            partial.into_iter().for_each(|edge| row.edges[usize::from(edge.symbol)] = edge);
        }
        Ok(self)
    }

    /// The minimal model without what was taken fewer than `min_count` times. With zero, it loses
    /// only dead and twin states, so that a trace is rejected where it goes wrong.
    pub fn pruned(self, min_count: u32) -> Result<Self> {
        let smaller = self.with_view(|view| {
            let mut block = memory::block(view.memory_to_prune())?;
            Ok(Self::of(view.prune(min_count, &mut block)?, Symbols::default()))
        })?;
        Ok(Self { symbols: self.symbols, ..smaller })
    }
}
