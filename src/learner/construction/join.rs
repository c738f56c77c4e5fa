//! Joining a trace whose state is unknown: it is run from all states at once, until they agree.

use bytemuck::Zeroable;

use crate::learner::store::graph::{Graph, NOWHERE, ORIGIN};
use crate::learner::store::text::Text;
use crate::learner::store::token::Token;
use crate::learner::tuning::CONFIRMATION;
use crate::learner::work::Meter;
use crate::{State, Symbol};

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
pub(in crate::learner) enum Care {
    /// It joins as soon as one state is left.
    #[default]
    Quick,
    /// It waits to be sure, since the edges that the trace makes from there on will stay.
    Careful,
    /// The same, but only along edges that other traffic has taken. Else a record could be joined to
    /// states that only itself keeps alive, and that no longer connect to the start.
    Anchored,
}

/// The notes of the first states list where the runs have come to.
#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(in crate::learner) struct Join {
    pub care: Care,
    /// The symbol that the runs are taking, and how many they have been given.
    symbol: Symbol,
    symbols: u32,
    /// The runs, the next to take the symbol, and those that have taken it.
    runs: u32,
    next: u32,
    left: u32,
}

impl Join {
    pub fn new(care: Care) -> Self {
        Self { care, ..Self::zeroed() }
    }

    fn stop(&mut self) {
        (self.runs, self.left) = (0, 0);
    }

    /// Reads on from `place`, and gives the state once it is known. That is `NOWHERE` if the record
    /// has ended first. It is then ready for another trace.
    pub fn run(
        &mut self,
        (text, place): (&Text, &mut u32),
        graph: &mut Graph,
        meter: &mut Meter,
    ) -> Option<State> {
        while meter.tick() {
            if self.next < self.runs {
                self.advance(graph);
            } else if self.left == 1
                && (self.care == Care::Quick || self.symbols >= CONFIRMATION.count())
            {
                self.stop();
                return Some(graph.node(0).note);
            } else {
                text.charge(0, meter);
                match text.token(place) {
                    Token::END | Token::Cut => {
                        self.stop();
                        return Some(NOWHERE);
                    }
                    Token::Symbol(symbol) => {
                        (self.symbol, self.runs, self.next) = (symbol, self.left, 0);
                        if core::mem::take(&mut self.left) == 0 {
                            (self.symbols, self.runs, self.next) =
                                (0, graph.sizes.states, u32::from(ORIGIN) + 1);
                        }
                        self.symbols += 1;
                        meter.spend(self.runs + 1);
                    }
                    Token::Pause | Token::Resume => {}
                }
            }
        }
        None
    }

    /// Has one run take the symbol. For the first symbol there is a run in each state.
    fn advance(&mut self, graph: &mut Graph) {
        let from = if self.symbols == 1 { self.next as State } else { graph.nodes[self.next].note };
        self.next += 1;
        let index = graph.find(from, self.symbol);
        let edge = graph.edge(index);
        let reached = edge.target;
        if reached != NOWHERE
            && (self.care != Care::Anchored || index < graph.sizes.kept || edge.is_live())
            && (self.left == 0 || graph.node(0).note != reached)
        {
            graph.nodes[self.left].note = reached;
            self.left += 1;
        }
    }
}
