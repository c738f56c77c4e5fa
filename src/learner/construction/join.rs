//! Joining a trace whose state is unknown: it is run from all states at once, until they agree.

use crate::State;
use crate::learner::store::graph::{Graph, NOWHERE, ORIGIN};
use crate::learner::store::text::{Text, Token};
use crate::learner::work::{Checked, Meter};

/// A careful join takes this many symbols at least, so that the runs hardly agree by chance.
const CONFIRMATION: u8 = 4;

/// The notes of the first states list where the runs have come to.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Join {
    pub place: u32,
    /// The symbol that the runs are taking. None while they begin.
    symbol: Option<u16>,
    symbols: u8,
    least: u8,
    is_anchored: bool,
    /// The runs, the next to take the symbol, and those that have taken it.
    runs: u16,
    next: u16,
    left: u16,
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
        Self { place, least: CONFIRMATION, ..Self::default() }
    }

    /// The same, but only along edges that other traffic has taken. Else a record could be joined to
    /// states that only itself keeps alive, and that no longer connect to the start.
    pub fn anchored(self, is_anchored: bool) -> Self {
        Self { is_anchored, ..self }
    }

    fn may_follow(&self, edge: usize, graph: &Graph) -> Checked<bool> {
        Ok(!self.is_anchored || edge < graph.sizes.kept || graph.edge(edge)?.is_live())
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        text: &Text,
        graph: &mut Graph,
        meter: &mut Meter,
    ) -> Checked<Option<Joined>> {
        while meter.tick() {
            if self.next < self.symbol.map_or(graph.sizes.states as u16, |_| self.runs) {
                let node = graph.node(self.next)?;
                let reached = match self.symbol {
                    None if self.next != ORIGIN && node.is_taken() => self.next,
                    None => NOWHERE,
                    Some(symbol) => match graph.find(node.note, symbol)? {
                        Some(edge) if self.may_follow(edge, graph)? => graph.edge(edge)?.target,
                        _ => NOWHERE,
                    },
                };
                if reached != NOWHERE && (self.left == 0 || graph.node(0)?.note != reached) {
                    graph.node_mut(self.left)?.note = reached;
                    self.left += 1;
                }
                self.next += 1;
            } else if self.left == 1 && self.symbols >= self.least {
                return Ok(Some(Joined::At(graph.node(0)?.note)));
            } else if self.left == 0 && self.symbol.is_some() {
                *self = Self { place: self.place, least: self.least, ..Self::default() }
                    .anchored(self.is_anchored);
            } else {
                let mut reader = text.reader(self.place);
                let token = reader.token()?;
                self.place = reader.place();
                match token {
                    Token::Symbol(symbol) => {
                        (self.symbol, self.symbols) =
                            (Some(symbol), self.symbols.saturating_add(1));
                        (self.runs, self.next, self.left) = (self.left, 0, 0);
                    }
                    Token::End | Token::Cut => return Ok(Some(Joined::Never)),
                    Token::Pause | Token::Resume => {}
                }
            }
        }
        Ok(None)
    }
}
