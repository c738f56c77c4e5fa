//! An automaton as a text file gives it: states with any names, in any order.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use posigram::limits::MAX_STATES;
use posigram::model::Mode;
use posigram::{Dfa, State, Symbol};

use crate::model::owned::Model;
use crate::model::table::{Edge, Row, Table};
use crate::symbols::{Symbols, excerpt};

/// What other tools put between request and response.
pub const SEPARATOR: &str = "/";

/// The mode called `name`.
pub fn mode(name: &str) -> Result<Mode> {
    Mode::ALL.into_iter().find(|mode| mode.name() == name).with_context(|| {
        format!("the mode `{}` is none of {}", excerpt(name), Mode::ALL.map(Mode::name).join(", "))
    })
}

/// The library counts in 32 bits, and takes zero for a count that is not known.
pub fn counted(count: Option<u64>) -> u32 {
    count.unwrap_or(0).try_into().unwrap_or(u32::MAX)
}

#[derive(Default)]
pub struct Draft {
    pub symbols: Symbols,
    pub has_steps: bool,
    numbers: HashMap<String, State>,
    renumbered: HashMap<State, State>,
    /// Their edges are kept apart, until all are known.
    rows: Vec<Row>,
    edges: BTreeMap<(State, Symbol), Edge>,
}

impl Draft {
    /// The state called `name`.
    pub fn row(&mut self, name: &str) -> Result<&mut Row> {
        let state = self.state(name)?;
        Ok(&mut self.rows[usize::from(state)])
    }

    /// Adds an edge, unless it is there already.
    pub fn edge(&mut self, from: &str, name: &str, to: &str) -> Result<&mut Edge> {
        let (source, symbol) = (self.state(from)?, self.symbols.intern(name)?);
        let target = self.state(to)?;
        let edge = self.edges.entry((source, symbol)).or_insert(Edge::new(symbol, target));
        ensure!(
            edge.target == target,
            "state {} has two edges for `{}`, so this is no deterministic automaton",
            excerpt(from),
            excerpt(name)
        );
        Ok(edge)
    }

    /// The edge that reads `name` in the state called `from`.
    pub fn find(&mut self, from: &str, name: &str) -> Option<&mut Edge> {
        self.edges.get_mut(&(*self.numbers.get(from)?, self.symbols.get(name)?))
    }

    /// The model of the states that `start` leads to.
    pub fn finish(mut self, start: &str, mode: Mode) -> Result<Model> {
        let like = posigram::Model::new(Dfa::EMPTY).with_mode(mode);
        self.table(start)?.model_like(like, self.symbols)
    }

    /// The states that `start` leads to, numbered breadth-first.
    pub fn table(&mut self, start: &str) -> Result<Table> {
        let mut order = vec![self.state(start)?];
        let mut numbers = HashMap::from_iter([(order[0], 0)]);
        let mut rows = Vec::new();
        while let Some(&state) = order.get(rows.len()) {
            let renumber = |(_, edge): (_, &Edge)| {
                let target = *numbers.entry(edge.target).or_insert_with(|| {
                    order.push(edge.target);
                    (order.len() - 1) as State
                });
                Edge { target, ..*edge }
            };
            let edges = self.edges.range((state, 0)..=(state, Symbol::MAX)).map(renumber).collect();
            rows.push(Row { edges, ..self.rows[usize::from(state)] });
        }
        self.renumbered = numbers;
        Ok(Table { rows, has_steps: self.has_steps })
    }

    /// The number that [`Self::table`] has given to the state called `name`.
    pub fn number(&self, name: &str) -> Option<State> {
        self.renumbered.get(self.numbers.get(name)?).copied()
    }

    fn state(&mut self, name: &str) -> Result<State> {
        if let Some(&state) = self.numbers.get(name) {
            return Ok(state);
        }
        ensure!(self.rows.len() < MAX_STATES, "there are more than {MAX_STATES} states");
        let state = self.rows.len() as State;
        self.rows.push(Row::default());
        self.numbers.insert(name.to_owned(), state);
        Ok(state)
    }
}
