//! Making the graph the automaton that the table holds.

use bytemuck::Zeroable;

use super::sample::{FIRST_SYMBOL, START, STOP, Shape};
use super::table::{GOOD, Table, Terms};
use crate::learner::store::graph::{BEGIN, END, Edge, Graph, NOWHERE, mark};
use crate::learner::work::Meter;
use crate::{State, Symbol};

/// The symbol of the graph for a letter.
pub(super) fn symbol_of(letter: u16) -> Symbol {
    match letter {
        STOP => END,
        START => BEGIN,
        _ => letter - FIRST_SYMBOL,
    }
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Adopt {
    /// The marks that each edge gets.
    marks: u8,
    /// The cell whose edge is the next to be added.
    source: State,
    letter: u16,
    /// The buckets that have been cleared.
    cleared: u32,
    /// The good traces whose end has been given up.
    pub exceptions: u32,
}

impl Adopt {
    /// The graph has no kept edges, and has room for those of the table.
    pub fn new(marks: u8, graph: &mut Graph) -> Self {
        *graph.sizes = Zeroable::zeroed();
        Self { marks, ..Self::zeroed() }
    }

    /// Does a little, and says whether the graph is whole.
    pub fn step(
        &mut self,
        (table, terms, shape): (&Table, &Terms, &Shape),
        graph: &mut Graph,
        meter: &mut Meter,
    ) -> bool {
        meter.charge(3);
        if graph.clear_buckets(&mut self.cleared) {
        } else if graph.sizes.states < terms.rows {
            graph.add_number();
        } else if u32::from(self.letter) == shape.letters {
            (self.source, self.letter) = (self.source + 1, 0);
        } else {
            let cell = &table.cells[terms.index(self.source, self.letter)];
            if let weight @ 1.. = cell.passages[GOOD] {
                let target = if self.letter == STOP { NOWHERE } else { cell.target };
                let edge = Edge::new(self.source, symbol_of(self.letter), NOWHERE);
                graph.take_state(self.source);
                graph.take_state(target);
                let index = graph.add(&Edge { marks: self.marks, target, weight, ..edge });
                if self.letter == STOP && table.rows[self.source].wrong > weight {
                    // The good traces are the exceptions here.
                    graph.edge_mut(index).marks = mark::BANNED;
                    self.exceptions += weight;
                } else {
                    graph.enliven(index);
                }
            }
            self.letter += 1;
        }
        u32::from(self.source) == terms.rows
    }
}
