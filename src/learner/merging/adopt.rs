//! Making the graph the automaton that the tree holds.

use bytemuck::Zeroable;

use super::score::{FIRST_SYMBOL, GOOD};
use super::tree::Tree;
use crate::learner::store::graph::{BEGIN, END, Edge, Graph, NOWHERE, ORIGIN};
use crate::learner::work::Meter;
use crate::{State, Symbol};

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(C)]
pub(super) struct Adopt {
    /// The marks that each edge gets.
    marks: u8,
    /// The state of the graph whose edges are being added. It is one more than that of the tree.
    source: State,
    /// The buckets that have been cleared.
    cleared: u32,
    /// The node whose edge is the next to be added.
    next: u32,
}

impl Adopt {
    /// The graph has no kept edges, and has room for those of the tree.
    pub fn start(&mut self, marks: u8, graph: &mut Graph) {
        (*graph.sizes, *self) = (Zeroable::zeroed(), Self { marks, ..Self::zeroed() });
    }

    /// Does a little, and says whether the graph is whole.
    #[inline(never)]
    pub fn step(&mut self, tree: &Tree, graph: &mut Graph, meter: &mut Meter) -> bool {
        meter.charge(3);
        if graph.clear_buckets(&mut self.cleared) {
        } else if graph.sizes.states <= tree.sizes.states {
            graph.new_state();
        } else if self.next != 0 {
            let node = tree.node(self.next);
            self.next = node.sibling;
            match node.letter {
                _ if node.count == 0 => {}
                GOOD => self.add(END, NOWHERE, node.count, graph),
                letter => {
                    self.add(letter - FIRST_SYMBOL, node.state as State + 1, node.count, graph)
                }
            }
        } else if u32::from(self.source) == tree.sizes.states {
            return true;
        } else {
            if self.source == ORIGIN {
                self.add(BEGIN, ORIGIN + 1, 0, graph);
            }
            self.next = tree.node(tree.red(self.source.into())).child;
            self.source += 1;
        }
        false
    }

    #[inline(never)]
    fn add(&self, symbol: Symbol, target: State, weight: u32, graph: &mut Graph) {
        let edge =
            Edge { marks: self.marks, target, weight, ..Edge::new(self.source, symbol, NOWHERE) };
        let index = graph.add(&edge);
        graph.enliven(index);
    }
}
