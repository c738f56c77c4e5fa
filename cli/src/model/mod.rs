//! An automaton with names and traffic, and the files that it is read from and written to.

mod dot;
mod dot_reader;
mod draft;
mod header;
mod json;
mod listing;
mod mermaid;
mod output;
mod picture;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use posigram::dfa::Builder;
use posigram::limits::MAX_STATES;
use posigram::{Dfa, Error, ModelFile, State, Symbol, learner};
use serde_json::Value;

pub use self::output::{OutputArgs, Outputs};
use crate::console::count;
use crate::symbols::Symbols;
use crate::{files, memory, text};

/// The most edges that completing a model may lead to.
const MAX_COMPLETE_EDGES: usize = 10_000_000;

/// An automaton as the command holds it. State 0 is the start, and a missing edge rejects.
#[derive(Clone, Debug)]
pub struct Model {
    /// The names of its symbols. Some may be on no edge.
    pub symbols: Symbols,
    /// Its states.
    pub rows: Vec<Row>,
    /// The estimated chance that it rejects the next good trace, if that is known.
    pub rejection_estimate: Option<f32>,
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

/// What a model file can hold.
pub enum Document {
    /// An automaton.
    Automaton(Model),
    /// The JSON of a grammar.
    Grammar(Value),
}

impl Document {
    /// Reads the file at `path`.
    pub fn load(path: &Path) -> Result<Self> {
        let parse = || Self::parse(&files::read(path)?);
        parse().with_context(|| files::input_name(path))
    }

    /// Tells the format by the content, so that it may come through a pipe.
    fn parse(bytes: &[u8]) -> Result<Self> {
        match ModelFile::load(bytes) {
            Ok(file) => return Ok(Self::Automaton(Model::from_file(file)?.minimal()?)),
            Err(_) if bytes.trim_ascii().is_empty() => bail!("the file is empty"),
            // A text that is shorter than the binary header counts as cut off, but has no NUL.
            Err(error) if error == Error::BadMagic || !bytes.contains(&0) => {}
            Err(error) => return Err(error.into()),
        }
        let not_a_model = "this is not a model in JSON, DOT or .dfa format";
        let text = text::decode_all(bytes).context(not_a_model)?;
        let model = if text.trim_start().starts_with('{') {
            let document: Value = serde_json::from_str(&text).context("malformed JSON")?;
            if document.get("rules").is_some() {
                return Ok(Self::Grammar(document));
            }
            json::read(&document)?
        } else if text.contains("digraph") {
            dot_reader::read(&text)?
        } else {
            bail!("{not_a_model}; the model comes first, then the traces")
        };
        Ok(Self::Automaton(model.minimal()?))
    }

    fn automaton(self) -> Result<Model> {
        match self {
            Self::Automaton(model) => Ok(model),
            Self::Grammar(_) => bail!("this is a grammar, and only an automaton will do here"),
        }
    }
}

impl Model {
    /// Reads the automaton at `path`, and minimises it.
    pub fn load(path: &Path) -> Result<Self> {
        Document::load(path)?.automaton().with_context(|| files::input_name(path))
    }

    /// Like [`Self::load`], from the bytes of a file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        Document::parse(bytes)?.automaton()
    }

    /// A copy of `dfa`, without traffic. `symbols` must name every symbol on its edges.
    pub fn new(dfa: Dfa, symbols: Symbols) -> Self {
        let row = |state| Row {
            accepting: dfa.is_accepting(state),
            ends: None,
            edges: dfa.edges(state).map(|edge| Edge::new(edge.symbol, edge.target)).collect(),
        };
        let rows = (0..dfa.states() as State).map(row).collect();
        Self { symbols, rows, rejection_estimate: None }
    }

    /// A copy of what the default learner has learned, with its traffic.
    pub fn learned(learned: learner::Model, symbols: Symbols) -> Self {
        let mut model = Self::new(learned.dfa(), symbols);
        for (row, state) in model.rows.iter_mut().zip(0..=State::MAX) {
            row.ends = Some(learned.end_count(state).into()).filter(|&ends| ends > 0);
            for edge in &mut row.edges {
                let count = learned.count(state, edge.symbol);
                (edge.count, edge.thin) = (Some(count.into()), count < learner::THIN_COUNT);
            }
        }
        Self { rejection_estimate: Some(learned.rejection_chance()), ..model }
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

    /// The same automaton with each symbol called by its number, as on a device that has no names.
    pub fn named_by_number(self) -> Result<Self> {
        let highest = self.edges().map(|(_, edge)| edge.symbol).max();
        let numbers = highest.into_iter().flat_map(|highest| 0..=highest);
        Ok(Self { symbols: Symbols::from_names(numbers.map(|number| number.to_string()))?, ..self })
    }

    /// The same automaton over `symbols`, which gains the names that it lacks.
    pub fn renumbered(mut self, mut symbols: Symbols) -> Result<Self> {
        let numbers = self.symbols.names().map(|name| symbols.intern(name));
        let numbers = numbers.collect::<Result<Vec<_>>>()?;
        for row in &mut self.rows {
            row.edges.iter_mut().for_each(|edge| edge.symbol = numbers[usize::from(edge.symbol)]);
            row.edges.sort_by_key(|edge| edge.symbol);
        }
        Ok(Self { symbols, ..self })
    }

    /// The same language with an edge for every symbol from every state. The new edges lead to a
    /// new, rejecting state.
    pub fn completed(mut self) -> Result<Self> {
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

    /// Without dead or twin states, so that a trace is rejected where it goes wrong. The traffic
    /// stays if the automaton does.
    fn minimal(self) -> Result<Self> {
        let smaller = self.with_dfa(|dfa| {
            let mut block = memory::block(dfa.memory_to_minimize())?;
            let minimal = dfa.minimize(&mut block)?;
            Ok((minimal != dfa).then(|| Self::new(minimal, self.symbols.clone())))
        })?;
        Ok(smaller.unwrap_or(self))
    }

    fn from_file(file: ModelFile) -> Result<Self> {
        let symbols = Symbols::of_file(&file)?;
        let model = Self::new(file.dfa(), symbols);
        if model.symbols.is_empty() { model.named_by_number() } else { Ok(model) }
    }
}
