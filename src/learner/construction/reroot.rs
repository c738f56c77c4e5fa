//! Taking away the start state of a stream, where the graph is whole without it.
//!
//! That is so if each of its edges has a *twin*, with the same symbol and target but another source.
//! Where an edge leads on through states with one edge each, its twin may be a path with the same
//! symbols and the same end. The source of one twin becomes the start, if the others can be reached from it.

use bytemuck::Zeroable;

use crate::State;
use crate::learner::array::NONE;
use crate::learner::store::graph::{BEGIN, Edge, Graph, NOWHERE, ORIGIN};
use crate::learner::work::{Meter, raise};

/// The most edges in such a path, which keeps a step short.
const LONGEST_PATH: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Pass {
    /// Clear the notes.
    #[default]
    Begin,
    /// Note the states that can be reached, in a breadth-first search: from the start, and the second
    /// time from the root.
    Flood,
    /// Find a twin among them for each edge of the start.
    Match,
    /// Give the twins the passages of the start's edges.
    Move,
}

/// A state's note is the next state in the queue of the search, or `NOWHERE` for the last.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Reroot {
    pass: Pass,
    /// The state that is to be the start, and whether that choice is now being checked.
    root: State,
    is_chosen: bool,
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
            Pass::Begin if is_past_all => {
                let first = if self.is_chosen { self.root } else { start };
                (self.pass, self.edge) = (Pass::Flood, graph.first_edge(first));
                (self.state, self.last) = (first, first);
                graph.node_mut(first).note = NOWHERE;
            }
            Pass::Begin => {
                graph.node_mut(self.state).note = 0;
                self.state += 1;
            }
            Pass::Match if self.edge == NONE && self.root == ORIGIN => return true,
            Pass::Match if self.edge == NONE => match core::mem::replace(&mut self.is_chosen, true)
            {
                true => self.begin(Pass::Move, graph.first_edge(start)),
                false => (self.pass, self.state) = (Pass::Begin, ORIGIN),
            },
            Pass::Move if self.edge == NONE => {
                graph.edge_mut(graph.find(ORIGIN, BEGIN)).target = self.root;
                return true;
            }
            Pass::Match | Pass::Move if is_past_all => return true,
            Pass::Match | Pass::Move => self.try_twin(graph),
            Pass::Flood => self.flood(graph, start),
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
            let is_other = self.state != edge.source && graph.node(self.state).note != 0;
            if !is_other || !follow(graph, edge, self.state, |_, _, _| {}) {
                self.state += 1;
                return;
            } else if self.pass == Pass::Move {
                follow(graph, edge, self.state, |graph, own, twin| {
                    raise(&mut graph.edge_mut(graph.find(twin, own.symbol)).weight, edge.weight);
                    if own.source != edge.source {
                        let weight = own.weight.saturating_sub(edge.weight).max(1);
                        graph.edge_mut(graph.find(own.source, own.symbol)).weight = weight;
                    }
                });
            } else if !self.is_chosen {
                self.root = self.state;
            }
        }
        self.begin(self.pass, next);
    }

    fn flood(&mut self, graph: &mut Graph, start: State) {
        if self.edge != NONE {
            let edge = *graph.next_edge(&mut self.edge);
            if edge.is_live() && edge.target != NOWHERE && graph.node(edge.target).note == 0 {
                graph.node_mut(self.last).note = edge.target;
                (graph.node_mut(edge.target).note, self.last) = (NOWHERE, edge.target);
            }
        } else if self.state == self.last {
            self.begin(Pass::Match, graph.first_edge(start));
        } else {
            self.state = graph.node(self.state).note;
            self.edge = graph.first_edge(self.state);
        }
    }
}

/// Whether the path that begins with `own` has a twin from `state`. It calls `visit` with each of its
/// edges and the state from which the twin takes that.
fn follow(
    graph: &mut Graph,
    mut own: Edge,
    mut state: State,
    mut visit: impl FnMut(&mut Graph, Edge, State),
) -> bool {
    for _ in 0..LONGEST_PATH {
        let target = graph.target(state, own.symbol);
        if target == NOWHERE {
            return target == own.target;
        }
        visit(graph, own, state);
        if target == own.target {
            return true;
        }
        let Some(next) = only_edge(graph, own.target) else { break };
        (own, state) = (next, target);
    }
    false
}

fn only_edge(graph: &Graph, state: State) -> Option<Edge> {
    let mut next = if state == NOWHERE { NONE } else { graph.first_edge(state) };
    let edges = core::iter::from_fn(|| (next != NONE).then(|| *graph.next_edge(&mut next)));
    let mut live = edges.filter(Edge::is_live);
    live.next().filter(|_| live.next().is_none())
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

    #[test]
    fn a_path_from_the_hub_goes_if_the_rest_can_read_it() {
        let path = |second| [(1, 1, 4, 1), (4, second, 2, 1)];
        assert_eq!((start(&path(0)) == 1, start(&path(2)) == 1), (false, true));
    }

    #[test]
    fn states_that_nothing_leads_to_play_no_part() {
        assert_eq!(start(&[(4, 0, 2, 9), (5, 2, 4, 9)]), 3);
    }
}
