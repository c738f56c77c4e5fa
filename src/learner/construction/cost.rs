//! The cost of a graph: the length of a message that gives the graph, and then the traffic by its means.
//!
//! Of two graphs for the same traffic, the one that costs less explains it better.

use bytemuck::Zeroable;

use crate::Symbol;
use crate::learner::statistics::nats::{NAT, ln};
use crate::learner::store::graph::{Graph, NOWHERE, ORIGIN};
use crate::learner::tuning::SATURATED;
use crate::learner::work::Meter;

/// Adds up the cost of a graph whose weights are up to date.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Cost {
    /// The edges are read twice: first to note in each state a symbol that leads there.
    is_noted: bool,
    next: u32,
    highest_symbol: Symbol,
    /// Some edge is so rare that more traffic may well bring news.
    pub has_rare_edge: bool,
    /// In units of 1 / [`NAT`].
    pub total: i64,
}

impl Cost {
    /// Does a little, and says whether the total is known.
    pub fn step(&mut self, graph: &mut Graph, meter: &mut Meter) -> bool {
        meter.charge(4);
        if self.next == graph.sizes.edges {
            self.next = 0;
            return core::mem::replace(&mut self.is_noted, true);
        }
        let edge = *graph.edge(self.next);
        self.next += 1;
        if !edge.is_live() || edge.source == ORIGIN {
        } else if self.is_noted {
            let (node, count) = (graph.node(edge.source), edge.total());
            let symbol = ln(u32::from(self.highest_symbol) + 2) - ln(node.degree.into()) + NAT;
            let rate = if node.degree > 1 { ln(count) / 2 } else { 0 };
            let is_usual = edge.target == NOWHERE || graph.node(edge.target).note == edge.symbol;
            let target = if is_usual { 0 } else { ln(graph.sizes.taken) };
            let passages = i64::from(count) * i64::from(ln(node.total()) - ln(count));
            self.total += i64::from(symbol + rate + target) + passages;
            self.has_rare_edge |= edge.weight < SATURATED.count();
        } else if edge.target != NOWHERE {
            self.highest_symbol = self.highest_symbol.max(edge.symbol);
            graph.node_mut(edge.target).note = edge.symbol;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learner::store::graph::with_graph;

    fn cost(edges: &[(u16, u16, u16, u32)]) -> i64 {
        let (mut cost, meter) = (Cost::zeroed(), &mut Meter::default());
        with_graph(edges, |graph| while !cost.step(graph, meter) {});
        cost.total
    }

    #[test]
    fn a_state_pays_only_if_it_explains_enough_traffic() {
        let merged = |count| cost(&[(1, 0, 1, count), (1, 1, 1, count)]);
        assert!(cost(&[(1, 0, 2, 100), (2, 1, 1, 100)]) < merged(100) / 10);
        assert!(cost(&[(1, 0, 2, 50), (1, 1, 1, 50), (2, 0, 2, 50), (2, 1, 1, 50)]) > merged(100));
    }
}
