//! Taking away the start state of a stream, where the graph is whole without it.
//!
//! That is so if each of its edges has a *twin*, with the same symbol and target but another source,
//! and if all states can be reached from the source of the first twin. That becomes the start.

use bytemuck::Zeroable;

use crate::State;
use crate::learner::array::NONE;
use crate::learner::store::graph::{BEGIN, Edge, Graph, NOWHERE, ORIGIN};
use crate::learner::work::{Meter, raise};

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Pass {
    /// Clear the notes.
    #[default]
    Begin,
    /// Find a twin for each edge of the start.
    Match,
    /// Note the states that can be reached, in a breadth-first search.
    Flood,
    /// See that each state has a note.
    Check,
    /// Give the twins the passages of the start's edges.
    Move,
}

/// A state's note is the next state in the queue of the search, or `NOWHERE` for the last.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Reroot {
    pass: Pass,
    root: State,
    /// The state that is being looked at, and the last in the queue.
    state: State,
    last: State,
    edge: u32,
}

impl Reroot {
    /// Does a little, and says whether it is done.
    pub fn step(&mut self, graph: &mut Graph, meter: &mut Meter) -> bool {
        meter.charge(2);
        let start = graph.target(ORIGIN, BEGIN);
        let is_past_all = u32::from(self.state) >= graph.sizes.states;
        match self.pass {
            Pass::Begin if start == NOWHERE => return true,
            Pass::Begin if is_past_all => self.begin(Pass::Match, graph.first_edge(start)),
            Pass::Begin => {
                graph.node_mut(self.state).note = 0;
                self.state += 1;
            }
            Pass::Match if self.edge == NONE && self.root == ORIGIN => return true,
            Pass::Match if self.edge == NONE => {
                (self.pass, self.edge) = (Pass::Flood, graph.first_edge(self.root));
                (self.state, self.last) = (self.root, self.root);
                graph.node_mut(self.root).note = NOWHERE;
            }
            Pass::Move if self.edge == NONE => {
                graph.edge_mut(graph.find(ORIGIN, BEGIN)).target = self.root;
                return true;
            }
            Pass::Match | Pass::Move if is_past_all => return true,
            Pass::Match | Pass::Move => self.try_twin(graph),
            Pass::Flood => self.flood(graph),
            Pass::Check if is_past_all => self.begin(Pass::Move, graph.first_edge(start)),
            Pass::Check => {
                let node = graph.node(self.state);
                if node.degree > 0 && (node.note == 0) != (self.state == start) {
                    return true;
                }
                self.state += 1;
            }
        }
        false
    }

    fn begin(&mut self, pass: Pass, edge: u32) {
        (self.pass, self.edge, self.state) = (pass, edge, ORIGIN + 1);
    }

    /// Looks for the edge's twin in one state, and goes on to the next edge if it is there.
    fn try_twin(&mut self, graph: &mut Graph) {
        let mut next = self.edge;
        let edge: Edge = *graph.next_edge(&mut next);
        if edge.is_live() {
            if self.state == edge.source || graph.target(self.state, edge.symbol) != edge.target {
                self.state += 1;
                return;
            } else if self.pass == Pass::Match {
                self.root = self.state;
            } else {
                raise(&mut graph.edge_mut(graph.find(self.state, edge.symbol)).weight, edge.weight);
            }
        }
        self.begin(self.pass, next);
    }

    fn flood(&mut self, graph: &mut Graph) {
        if self.edge != NONE {
            let edge = *graph.next_edge(&mut self.edge);
            if edge.is_live() && edge.target != NOWHERE && graph.node(edge.target).note == 0 {
                graph.node_mut(self.last).note = edge.target;
                (graph.node_mut(edge.target).note, self.last) = (NOWHERE, edge.target);
            }
        } else if self.state == self.last {
            self.begin(Pass::Check, NONE);
        } else {
            self.state = graph.node(self.state).note;
            self.edge = graph.first_edge(self.state);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learner::store::graph::with_graph;

    fn start(more: &[(u16, u16, u16, u32)]) -> State {
        let cycle = [(ORIGIN, BEGIN, 1, 1), (1, 0, 2, 1), (2, 1, 3, 9), (3, 0, 2, 9)];
        with_graph(&[&cycle, more].concat(), |graph| {
            let (mut reroot, meter) = (Reroot::zeroed(), &mut Meter::default());
            while !reroot.step(graph, meter) {}
            graph.target(ORIGIN, BEGIN)
        })
    }

    #[test]
    fn the_hub_stays_only_if_it_holds_parts_together() {
        assert_eq!((start(&[]), start(&[(1, 2, 4, 1), (4, 2, 4, 9)])), (3, 1));
    }
}
