//! Finding the state in which a recording of a stream begins.
//!
//! It is the state from which the graph reads most of the recording, if earlier traffic has visited that.
//! Any other recording begins in the hub. So each
//! recording is learned whole, and every state stays reachable.

use bytemuck::Zeroable;

use crate::State;
use crate::learner::array::NONE;
use crate::learner::statistics::nats::ln;
use crate::learner::store::graph::{Edge, Graph, NOWHERE, ORIGIN, THIN_COUNT, mark};
use crate::learner::store::text::Text;
use crate::learner::store::token::Token;
use crate::learner::tuning::CONFIRMATION;
use crate::learner::work::Meter;

/// The states challenge the best so far in turn. Both read the recording until they meet or one fails.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Locate {
    best: State,
    challenger: State,
    /// Where the two have come to, and after how many symbols.
    runs: [State; 2],
    symbols: u32,
    /// The place of the recording's first token, and of the next.
    first: u32,
    place: u32,
    /// By how much the challenger's edges are busier, as a sum of logarithms.
    lead: i32,
}

impl Locate {
    /// The recording's tokens begin at `place`.
    pub fn new(place: u32, graph: &Graph) -> Self {
        Self { best: graph.hub(), first: place, ..Self::zeroed() }
    }

    /// Works until the meter runs out, and gives the state once it is known.
    pub fn run(&mut self, text: &Text, graph: &Graph, meter: &mut Meter) -> Option<State> {
        while meter.tick() {
            meter.spend(1);
            if self.runs[1] != ORIGIN {
                text.charge(2, meter);
                if let Some(wins) = self.read(text, graph) {
                    self.best = if wins { self.challenger } else { self.best };
                    self.runs[1] = ORIGIN;
                }
                continue;
            }
            self.challenger += 1;
            if u32::from(self.challenger) >= graph.sizes.states {
                return Some(if graph.node(self.best).total() > 0 {
                    self.best
                } else {
                    graph.hub()
                });
            } else if graph.first_edge(self.challenger) != NONE && self.challenger != self.best {
                (self.runs, self.place) = ([self.best, self.challenger], self.first);
                (self.symbols, self.lead) = (0, 0);
            }
        }
        None
    }

    /// Has both runs take a symbol, and says whether the challenger wins, once that is known.
    fn read(&mut self, text: &Text, graph: &Graph) -> Option<bool> {
        let is_hub = self.best == graph.hub();
        let Token::Symbol(symbol) = text.token(&mut self.place) else {
            return Some(is_hub || self.lead > 0);
        };
        let [theirs, ours]: [&Edge; 2] = self.runs.map(|run| graph.edge(graph.find(run, symbol)));
        (self.runs, self.symbols) = ([theirs.target, ours.target], self.symbols + 1);
        self.lead = self.lead.saturating_add(busyness(ours) - busyness(theirs));
        if ours.target == NOWHERE {
            Some(false)
        } else if ours.target == theirs.target {
            Some(is_hub || self.lead > 0)
        } else {
            // A few symbols may fit by chance, and the edges that the recording then makes would stay.
            let is_sure = !is_hub || self.symbols >= CONFIRMATION.count();
            (theirs.target == NOWHERE && is_sure).then_some(true)
        }
    }
}

/// The logarithm of an edge's count so far, or of the least that it had in the replay before.
fn busyness(edge: &Edge) -> i32 {
    ln(edge.total().saturating_add(if edge.has(mark::WITNESSED) { THIN_COUNT } else { 1 })) >> 8
}
