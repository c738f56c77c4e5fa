//! Making the graph the automaton that the tree holds.

use super::score::{FIRST_SYMBOL, GOOD};
use super::tree::Tree;
use crate::State;
use crate::learner::store::graph::{BEGIN, END, Edge, Graph, NOWHERE, ORIGIN};
use crate::learner::work::Meter;

#[derive(Clone, Copy, Debug)]
enum Step {
    /// The buckets before this one are cleared.
    Clear(u32),
    States,
    /// Add the edge into this node, and then those of its siblings.
    Edges(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Adopt {
    step: Step,
    /// The state of the graph whose edges are being added. It is one more than that of the tree.
    source: State,
    /// The marks that each edge gets.
    marks: u8,
}

impl Adopt {
    /// The graph has no kept edges, and has room for those of the tree.
    pub fn new(marks: u8, graph: &mut Graph) -> Self {
        *graph.sizes = Default::default();
        Self { step: Step::Clear(0), source: ORIGIN, marks }
    }

    #[inline(never)]
    pub fn run(&mut self, tree: &Tree, graph: &mut Graph, meter: &mut Meter) -> bool {
        while meter.tick() {
            self.step = match self.step {
                Step::Clear(mut next) => {
                    if graph.clear_buckets(&mut next) {
                        Step::Clear(next)
                    } else {
                        Step::States
                    }
                }
                Step::States if graph.sizes.states <= tree.sizes.states => {
                    graph.add_number();
                    graph.take_state((graph.sizes.states - 1) as State);
                    Step::States
                }
                Step::States => {
                    self.add(Edge::new(ORIGIN, BEGIN, 1), graph);
                    Step::Edges(0)
                }
                Step::Edges(0) if u32::from(self.source) == tree.sizes.states => return true,
                Step::Edges(0) => {
                    self.source += 1;
                    Step::Edges(tree.node(tree.red(u32::from(self.source) - 1)).child)
                }
                Step::Edges(index) => {
                    let node = tree.node(index);
                    if node.count > 0 {
                        let edge = match node.letter {
                            GOOD => Edge::new(self.source, END, NOWHERE),
                            letter => Edge::new(
                                self.source,
                                letter - FIRST_SYMBOL,
                                node.state as State + 1,
                            ),
                        };
                        self.add(Edge { weight: node.count, ..edge }, graph);
                        meter.charge(4);
                    }
                    Step::Edges(node.sibling)
                }
            };
        }
        false
    }

    fn add(&self, edge: Edge, graph: &mut Graph) {
        let index = graph.add(&Edge { marks: self.marks, kept_target: NOWHERE, ..edge });
        graph.enliven(index)
    }
}
