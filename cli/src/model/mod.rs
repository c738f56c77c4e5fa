//! An automaton with names and traffic, and the files that it is read from and written to.

use anyhow::Result;
use posigram::dfa::Builder;
use posigram::{Dfa, State, Symbol};

use crate::console::count;
use crate::memory;
use crate::symbols::Symbols;

/// An automaton as the command holds it. State 0 is the start, and a missing edge rejects.
#[derive(Clone, Debug)]
pub struct Model {
    /// The names of its symbols. Some may be on no edge.
    pub symbols: Symbols,
    /// Its states.
    pub rows: Vec<Row>,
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
}

impl Edge {
    fn new(symbol: Symbol, target: State) -> Self {
        Self { symbol, target, count: None, thin: false }
    }
}

impl Model {
    /// A copy of `dfa`, without traffic. `symbols` must name every symbol on its edges.
    pub fn new(dfa: Dfa, symbols: Symbols) -> Self {
        let row = |state| Row {
            accepting: dfa.is_accepting(state),
            ends: None,
            edges: dfa.edges(state).map(|edge| Edge::new(edge.symbol, edge.target)).collect(),
        };
        Self { symbols, rows: (0..dfa.states() as State).map(row).collect() }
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

    /// Every edge, with the state that it leaves.
    pub fn edges(&self) -> impl Iterator<Item = (usize, &Edge)> {
        let rows = self.rows.iter().enumerate();
        rows.flat_map(|(state, row)| row.edges.iter().map(move |edge| (state, edge)))
    }

    /// Its size in words: "8 states, 18 edges".
    pub fn size(&self) -> String {
        format!("{}, {}", count(self.rows.len(), "state"), count(self.edges().count(), "edge"))
    }
}
