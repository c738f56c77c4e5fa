//! An automaton that can be edited.

use anyhow::{Result, ensure};
use posigram::dfa::Builder;
use posigram::limits::MAX_STATES;
use posigram::model::{Mode, Step, Transition};
use posigram::{Error, State, Symbol};

use super::owned::Model;
use crate::memory;
use crate::symbols::Symbols;
use crate::text::count;

/// The most edges that completing a model may lead to.
const MAX_COMPLETE_EDGES: usize = 10_000_000;

/// States and edges, with their counts and limits. State 0 is the start, and a missing edge rejects.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Its states.
    pub rows: Vec<Row>,
    /// Whether the limits of its edges are a part of it.
    pub has_steps: bool,
}

/// One state.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Whether a trace may end here.
    pub accepting: bool,
    /// How many traces ended here. Zero if that is not known.
    pub ends: u32,
    /// The edges out, in symbol order.
    pub edges: Vec<Edge>,
}

/// One edge.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The symbol that it reads.
    pub symbol: Symbol,
    /// The state that it leads to.
    pub target: State,
    /// How often it was taken. Zero if that is not known.
    pub count: u32,
    /// Its limits.
    pub step: Step,
}

impl Edge {
    /// An edge of which no more is known.
    pub fn new(symbol: Symbol, target: State) -> Self {
        Self { symbol, target, count: 0, step: Step::FREE }
    }
}

impl Table {
    /// The states and edges of a model.
    pub fn of(view: posigram::Model) -> Self {
        let edge = |Transition { source, symbol, target, count }| Edge {
            symbol,
            target,
            count,
            step: view.step(source, symbol),
        };
        let row = |state| Row {
            accepting: view.dfa().is_accepting(state),
            ends: view.end_count(state),
            edges: view.row(state).map(edge).collect(),
        };
        Self { rows: view.states().map(row).collect(), has_steps: view.has_steps() }
    }

    /// The model of sessions that has this table and these names.
    pub fn model(&self, symbols: Symbols) -> Result<Model> {
        self.model_like(posigram::Model::new(posigram::Dfa::EMPTY), symbols)
    }

    /// The model that has this table and these names, and is otherwise as `other` is.
    pub fn model_like(&self, other: posigram::Model, symbols: Symbols) -> Result<Model> {
        let edges = || self.rows.iter().flat_map(|row| &row.edges);
        let mut block = memory::block(Builder::memory_for(self.rows.len(), edges().count()))?;
        let mut builder = Builder::new(&mut block, self.rows.len())?;
        for row in &self.rows {
            builder.state(row.accepting)?;
            row.edges.iter().try_for_each(|edge| builder.edge(edge.symbol, edge.target))?;
        }
        let ends = self.rows.iter().map(|row| row.ends);
        let mut counts = Vec::from_iter(edges().map(|edge| edge.count).chain(ends));
        if counts.iter().all(|&count| count == 0) {
            counts.clear();
        }
        let steps = Vec::from_iter(edges().filter(|_| self.has_steps).map(|edge| edge.step));
        Model::of(other.with_table(builder.finish()?, &counts, &steps)?, symbols)
    }
}

impl Model {
    /// The same language with an edge for every symbol from every state. The new edges lead to a
    /// new, rejecting state. A stream could be joined there, so it becomes open-ended.
    pub fn completed(self) -> Result<Self> {
        let (view, alphabet) = (self.view(), self.symbols.len());
        ensure!(
            view.separator().is_none(),
            "a Mealy machine has no responses to be completed with"
        );
        let mut table = Table::of(view);
        if table.rows.iter().all(|row| row.edges.len() == alphabet) {
            return Ok(self);
        }
        let sink = table.rows.len();
        ensure!(sink < MAX_STATES, Error::TooManyStates);
        ensure!((sink + 1).saturating_mul(alphabet) <= MAX_COMPLETE_EDGES, {
            let (states, symbols) = (count(sink + 1, "state"), count(alphabet, "symbol"));
            format!("{states} times {symbols} is more than {}", count(MAX_COMPLETE_EDGES, "edge"))
        });
        table.rows.push(Row::default());
        for row in &mut table.rows {
            let to_sink = |symbol| Edge::new(symbol as Symbol, sink as State);
            let partial = std::mem::replace(&mut row.edges, (0..alphabet).map(to_sink).collect());
            partial.into_iter().for_each(|edge| row.edges[usize::from(edge.symbol)] = edge);
        }
        let mode = if view.mode() == Mode::Stream { Mode::OpenEnded } else { view.mode() };
        table.model_like(view.with_mode(mode), self.symbols.clone())
    }
}
