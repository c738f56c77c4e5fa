//! Export: the graph as a canonical table, with its counts behind it.
//!
//! It reads only the graph's edges, so it has all the room before the log:
//!
//! ```text
//! | table, then counts | links | slots |
//! ```

use super::array::{Array, items};
use super::block::Block;
use super::knowledge::Knowledge;
use super::store::graph::{END, Edge, NOWHERE, ORIGIN, mark};
use super::work::Meter;
use crate::dfa::{self, Minimizer, NumberedEdges, Progress, Slot, Sorted};
use crate::{State, Symbol};

/// The passes, in their order.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Pass {
    AddStates,
    LinkToTargets,
    Refine,
    /// Clear the lists, and the room for the counts.
    Clear,
    LinkToSources,
    /// Write the table to find its size.
    Measure,
    /// Write it again, and add up the counts.
    Write,
}

const PASSES: [Pass; 7] = {
    use Pass::*;
    [AddStates, LinkToTargets, Refine, Clear, LinkToSources, Measure, Write]
};

/// What export finds out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Census {
    /// The edges and ends that have been seen once.
    pub singletons: u32,
    /// An edge leads to a state that the evidence refutes.
    pub is_forced: bool,
    /// The states and the edges of the table.
    pub size: (usize, usize),
    /// The words of the contexts, which follow the counts.
    pub contexts: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Export {
    cursor: Cursor,
    progress: Progress,
}

#[derive(Clone, Copy, Debug)]
struct Cursor {
    /// It comes first, and so need not move when the job ends.
    census: Census,
    pass: Pass,
    open_ended: bool,
    start: State,
    has_forgotten: bool,
    /// So many copies of a trace count as one.
    unit: u32,
    /// How many steps the pass has taken.
    steps: usize,
}

/// The bytes that export needs for a graph of this size.
fn memory_for(states: usize, edges: usize) -> usize {
    (8 + size_of::<Slot>()) * states + 12 * edges + 4
}

/// Whether the graph can be exported.
pub(super) fn has_room(Knowledge { sizes, layout, .. }: &Knowledge) -> bool {
    memory_for(sizes.states as usize, sizes.edges as usize) <= 4 * layout.log_start as usize
}

items!(Slot);

impl NumberedEdges for &Array<'_, Edge> {
    fn source(&self, index: usize) -> State {
        self[index as u32].source
    }

    fn symbol(&self, index: usize) -> Symbol {
        self[index as u32].symbol
    }

    fn target(&self, index: usize) -> State {
        self[index as u32].target
    }
}

impl Export {
    /// The graph must have room, by [`has_room`].
    pub fn new(known: &Knowledge, unit: u32) -> Self {
        let cursor = Cursor {
            has_forgotten: known.sizes.kept > 0,
            pass: Pass::AddStates,
            open_ended: known.settings.open_ended,
            start: NOWHERE,
            census: Census::default(),
            unit,
            steps: 0,
        };
        Self { cursor, progress: Progress::default() }
    }

    pub fn census(&self) -> Census {
        self.cursor.census
    }

    /// Works until the meter runs out, and says whether the model is finished. The weight of each
    /// edge is the count of all its passages.
    #[inline(never)]
    pub fn run(&mut self, block: &mut Block, known: &Knowledge, meter: &mut Meter) -> bool {
        let (room, edges) = &mut block.model_and_edges(known);
        let (states, count) = (known.sizes.states as usize, edges.len() as usize);
        let (output, links) = (room.words(2 * (states + count) + 1), room.words(count));
        let minimizer =
            Minimizer::new(&*edges, room.array(states).into_items(), links, &mut self.progress);
        let mut work = Work { minimizer, cursor: &mut self.cursor, output };
        while meter.tick() {
            if !work.step() {
                return true;
            }
        }
        false
    }
}

/// An [`Export`] with its room.
struct Work<'a> {
    minimizer: Minimizer<'a, &'a Array<'a, Edge>>,
    cursor: &'a mut Cursor,
    output: &'a mut [u32],
}

impl Work<'_> {
    /// Does a little, unless the model is finished.
    fn step(&mut self) -> bool {
        let Cursor { pass, steps, .. } = *self.cursor;
        self.cursor.steps += 1;
        let goes_on = match pass {
            Pass::AddStates => {
                steps < self.minimizer.states() && {
                    self.minimizer.add_state(steps);
                    if self.cursor.open_ended {
                        self.minimizer.accept(steps);
                    }
                    true
                }
            }
            Pass::LinkToTargets | Pass::LinkToSources => self.link(steps),
            Pass::Refine => self.minimizer.refine(),
            Pass::Clear => {
                self.minimizer.unlink(steps);
                self.output.get_mut(steps).map(|word| *word = 0).is_some()
            }
            Pass::Measure | Pass::Write => self.write(),
        };
        if !goes_on {
            let Some(&next) = PASSES.get(pass as usize + 1) else { return false };
            (self.cursor.pass, self.cursor.steps) = (next, 0);
            if let Pass::Measure | Pass::Write = next {
                self.cursor.census.size = self.minimizer.written();
                self.minimizer.begin_table(self.cursor.start);
            }
        }
        true
    }

    /// Puts the edge with this number into a list, if there is such an edge.
    fn link(&mut self, index: usize) -> bool {
        let Some(edge) = self.minimizer.edges.items().get(index) else { return false };
        if !edge.is_live() || edge.is_entry() {
        } else if edge.source == ORIGIN {
            self.cursor.start = edge.target;
        } else if self.cursor.pass == Pass::LinkToSources {
            self.minimizer.link(edge.source.into(), index);
        } else if edge.symbol != END {
            self.minimizer.link(edge.target.into(), index);
        } else if !self.cursor.open_ended {
            self.minimizer.accept(edge.source.into());
        }
        true
    }

    /// Does a little to write the table, unless it is whole. The edges of all the states of a class
    /// come in symbol order, so that those which become one add up their counts.
    fn write(&mut self) -> bool {
        let index = match self.minimizer.sort() {
            Sorted::Working => return true,
            Sorted::Symbol => {
                return self.minimizer.next_symbol() || self.minimizer.begin_row(self.output);
            }
            Sorted::Edge(index) => index,
        };
        let edge = &self.minimizer.edges[index as u32];
        self.minimizer.link(edge.source.into(), index);
        let (states, edges) = self.cursor.census.size;
        let rank = match edge.symbol {
            END => Some(edges + self.minimizer.written().0 - 1),
            symbol => self.minimizer.write(dfa::Edge { symbol, target: edge.target }, self.output),
        };
        if self.cursor.pass == Pass::Write
            && let Some(count) =
                rank.and_then(|rank| self.output.get_mut(states + edges + 1 + rank))
        {
            let Cursor { census, has_forgotten, unit, .. } = self.cursor;
            // The passages of a retained trace may be counted on the edges that it took before.
            let passages = edge.weight.max((*has_forgotten).into());
            *count = count.saturating_add(passages);
            census.singletons += u32::from(passages > 0 && passages / 2 < *unit);
            census.is_forced |= edge.has(mark::FORCED);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::super::layout::{Layout, SMALLEST};
    use super::*;

    #[test]
    fn every_layout_has_room_to_export_a_full_graph() {
        let ladder = |from: usize, to| {
            core::iter::successors(Some(from), move |&n| (n < to).then_some(n + n / 16 + 1))
        };
        for first in ladder(SMALLEST, 1 << 28).map(Layout::new) {
            for edges in ladder(1, first.bytes / 20) {
                // Each state but the origin has an edge into it.
                for states in [1, edges / 2, edges + 1] {
                    let mut layout = first;
                    if !layout.hold(edges, states, 0) {
                        continue;
                    }
                    let needed = memory_for(layout.states, layout.edges);
                    assert!(
                        needed <= 4 * layout.log_start as usize,
                        "{needed} bytes in {layout:?}"
                    );
                }
            }
        }
    }
}
