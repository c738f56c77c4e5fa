//! Joining a trace whose state is unknown: it is run from all states at once, until they agree.

use crate::State;
use crate::learner::store::graph::{Graph, NOWHERE, ORIGIN};
use crate::learner::store::text::{Text, Token};
use crate::learner::work::{Checked, Meter};

/// Some automata have no short synchronising word. After this many symbols any state will do that
/// has read them all.
const PATIENCE: u8 = 64;

/// The note of each state says where the run from it has come to.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Join {
    pub place: u32,
    /// The symbol that the runs are taking. None while they begin.
    symbol: Option<u16>,
    symbols: u8,
    /// The runs must agree on this many symbols, so that they hardly do so by chance.
    least: u8,
    next: usize,
    /// Where the first run that is left has come to, and whether another has come elsewhere.
    first: Option<State>,
    is_split: bool,
}

pub(in crate::learner) enum Joined {
    At(State),
    /// The record has ended, and `place` is past it.
    Never,
}

impl Join {
    /// Joins as soon as one state is left.
    pub fn quickly(place: u32) -> Self {
        Self { place, ..Self::default() }
    }

    /// Joins with care, since the edges that the trace makes from there on will stay.
    pub fn carefully(place: u32) -> Self {
        Self { place, least: 4, ..Self::default() }
    }

    fn afresh(&self) -> Self {
        Self { place: self.place, least: self.least, ..Self::default() }
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        text: &Text,
        graph: &mut Graph,
        meter: &mut Meter,
    ) -> Checked<Option<Joined>> {
        while meter.tick() {
            if self.next < graph.sizes.states {
                let (state, node) = (self.next as State, graph.node(self.next as State)?);
                let reached = match self.symbol {
                    None if state != ORIGIN && node.is_taken() => state,
                    Some(symbol) if node.note != NOWHERE => match graph.find(node.note, symbol)? {
                        Some(edge) => graph.edge(edge)?.target,
                        None => NOWHERE,
                    },
                    _ => NOWHERE,
                };
                graph.node_mut(state)?.note = reached;
                self.is_split |=
                    reached != NOWHERE && reached != *self.first.get_or_insert(reached);
                self.next += 1;
                continue;
            }
            match self.first {
                Some(state)
                    if !self.is_split && self.symbols >= self.least || self.symbols == PATIENCE =>
                {
                    return Ok(Some(Joined::At(state)));
                }
                None if self.symbol.is_some() => *self = self.afresh(),
                _ => {
                    let mut reader = text.reader(self.place);
                    let token = reader.token()?;
                    self.place = reader.place();
                    match token {
                        Token::Symbol(symbol) => {
                            let symbols = self.symbols.saturating_add(1);
                            *self = Self { symbol: Some(symbol), symbols, ..self.afresh() };
                        }
                        Token::End | Token::Cut => return Ok(Some(Joined::Never)),
                        Token::Pause | Token::Resume => {}
                    }
                }
            }
        }
        Ok(None)
    }
}
