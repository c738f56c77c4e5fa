//! A model as a machine that has an answer to every input in every state.

use crate::dfa::Edge;
use crate::memory::{Arena, Cells};
use crate::model::SymbolTable;
use crate::sort::sort;
use crate::{Dfa, Error, Model, Result, State, Symbol};

/// What a test gives to an implementation: a symbol or, for a Mealy machine, the number of a request.
pub(super) type Input = u16;

/// An input that has no edge leads to the sink, a state after the model's own that accepts nothing.
#[derive(Debug)]
pub(super) struct Machine<'a> {
    dfa: Dfa<'a>,
    pub inputs: usize,
    pub is_mealy: bool,
    /// For a Mealy machine, the request of each symbol, and the first symbol of each request.
    requests: &'a [Input],
    examples: &'a [Symbol],
    /// For a Mealy machine, each state's edges as a request and a symbol, in that order.
    rows: &'a [[u16; 2]],
}

/// The start of a symbol's name, to the end of the separator.
fn request_of<'a>(model: &Model<'a>, symbol: Symbol) -> Option<&'a [u8]> {
    let (name, (_, response)) = (model.given_name(symbol)?, model.pair(symbol)?);
    name.get(..name.len().checked_sub(response.len())?)
}

fn memory_for_requests(model: &Model) -> usize {
    let text = model.symbols().filter_map(|symbol| request_of(model, symbol)).map(<[_]>::len).sum();
    SymbolTable::memory_for(model.alphabet(), text)
}

impl<'a> Machine<'a> {
    pub fn memory_for(model: &Model) -> usize {
        model.separator().map_or(0, |_| {
            memory_for_requests(model)
                + 2 * Arena::bytes_for::<Symbol>(model.alphabet())
                + Arena::bytes_for::<[u16; 2]>(model.dfa().edge_count())
        })
    }

    pub fn new(model: &Model<'a>, arena: &mut Arena<'a>) -> Result<Self> {
        let (dfa, inputs) = (model.dfa(), model.alphabet());
        if model.separator().is_none() {
            return Ok(Self {
                dfa,
                inputs,
                is_mealy: false,
                requests: &[],
                examples: &[],
                rows: &[],
            });
        }
        let mut names = SymbolTable::new(arena.take(memory_for_requests(model) / 4)?);
        let (requests, examples, mut inputs) = (arena.take(inputs)?, arena.take(inputs)?, 0);
        for symbol in model.symbols() {
            let request = names.intern(request_of(model, symbol).ok_or(Error::NotMealy)?)?;
            requests.put(symbol, request);
            if usize::from(request) == inputs {
                examples.put(request, symbol);
                inputs += 1;
            }
        }
        let rows: &mut [[u16; 2]] = arena.take(dfa.edge_count())?;
        for state in model.states() {
            let row = rows.get_mut(Self::row(dfa, state)).unwrap_or_default();
            for (cell, Edge { symbol, .. }) in row.iter_mut().zip(dfa.edges(state)) {
                *cell = [*requests.get(usize::from(symbol)).ok_or(Error::NotMealy)?, symbol];
            }
            let row = &*sort(row);
            if row.iter().zip(row.iter().skip(1)).any(|(one, next)| one[0] == next[0]) {
                return Err(Error::ConflictingResponses);
            }
        }
        Ok(Self { dfa, inputs, is_mealy: true, requests, examples, rows })
    }

    fn row(dfa: Dfa, state: State) -> core::ops::Range<usize> {
        let start = dfa.edges_before(state);
        start..start + dfa.edges(state).len()
    }

    pub fn sink(&self) -> State {
        self.dfa.states() as State
    }

    /// Whether a test that ends in `state` is a good trace.
    pub fn is_good(&self, state: State) -> bool {
        if self.is_mealy { state != self.sink() } else { self.dfa.is_accepting(state) }
    }

    /// The edge for `input`. If that leads to the sink, it has any symbol of the request.
    pub fn step(&self, state: State, input: Input) -> Edge {
        let mut symbol = input;
        if self.is_mealy {
            let row = self.rows.get(Self::row(self.dfa, state)).unwrap_or_default();
            let found = row.get(row.partition_point(|cell| cell[0] < input));
            symbol = found
                .filter(|cell| cell[0] == input)
                .map_or(self.examples.at(input), |cell| cell[1]);
        }
        Edge { symbol, target: self.dfa.next(state, symbol).unwrap_or(self.sink()) }
    }

    /// The inputs that the model has an edge for in `state`, and where they lead.
    pub fn edges(&self, state: State) -> impl ExactSizeIterator<Item = (Input, State)> {
        let input = |symbol| if self.is_mealy { self.requests.at(symbol) } else { symbol };
        self.dfa.edges(state).map(move |edge| (input(edge.symbol), edge.target))
    }
}
