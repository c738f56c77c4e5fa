//! Export: the graph as a canonical table, with its counts beside it.

use super::layout::{Layout, Move};
use super::store::graph::{BEGIN, END, Edge, Graph, NOWHERE, ORIGIN, Sizes, mark};
use super::store::log::Fill;
use super::work::{Checked, Fault, Meter, Table, clear};
use crate::dfa::{Bookmark, Builder, Minimizer};
use crate::{Dfa, Error, Result, State};

/// The work in one step of the minimiser.
const MINIMIZER_STEP: usize = 64;

#[derive(Clone, Copy, Debug)]
enum Step {
    Start,
    /// Write the edges of `state`, from `next` on. This table lies in the scratch.
    Write {
        table: Bookmark,
        state: State,
        next: Option<usize>,
    },
    /// Move it to the front, over the graph's links.
    Move(Move),
    Minimize,
    /// Clear the counts, and then add them up, from this one on.
    Clear(usize),
    Count(usize),
}

/// What export sees of the edges.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Census {
    /// The edges and ends that have been seen once.
    pub singletons: u32,
    /// An edge leads to a state that the evidence refutes.
    pub is_forced: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Export {
    step: Step,
    minimizer: Minimizer,
    open_ended: bool,
    /// So many copies of a trace count as one.
    unit: u32,
    pub census: Census,
}

/// The room for the tables, and that for the counts. If the counts do not fit, no table does.
fn divide<'a>(room: &'a mut [u32], sizes: &Sizes) -> (&'a mut [u32], &'a mut [u32]) {
    room.split_at_mut_checked(room.len().wrapping_sub(sizes.edges + sizes.states))
        .unwrap_or_default()
}

/// The table and the counts that a finished export has left in the room for the model.
pub(super) fn finished<'a>(room: &'a mut [u32], sizes: &Sizes) -> Checked<(Dfa<'a>, &'a [u32])> {
    let (tables, counts) = divide(room, sizes);
    let dfa = Minimizer::output(tables);
    Ok((dfa, counts.get(..dfa.edge_count() + dfa.states()).ok_or(Fault)?))
}

impl Export {
    pub fn new(open_ended: bool, unit: u32) -> Self {
        Self {
            step: Step::Start,
            minimizer: Minimizer::default(),
            open_ended,
            unit,
            census: Census::default(),
        }
    }

    /// Does a little, and says whether the model is finished. The weight of each edge is the count
    /// of all its passages.
    #[inline(never)]
    pub fn step(
        &mut self,
        block: &mut [u32],
        layout: &Layout,
        (sizes, fill): (&mut Sizes, Fill),
        meter: &mut Meter,
    ) -> Result<bool> {
        let too_large =
            |error| if error == Error::Internal { error } else { Error::AutomatonDoesNotFit };
        if let Step::Start | Step::Write { .. } = self.step {
            let Ok((graph, _, area)) = &mut layout.divide(block, sizes, fill) else {
                return Err(Error::Internal);
            };
            let scratch = area.words.get_mut(..area.scratch).ok_or(Fault)?;
            if let Some(bytes) = self.write(graph, scratch, meter).map_err(too_large)? {
                self.step = Step::Move(Move { from: layout.starts()[0], to: 0, bytes });
            }
            return Ok(false);
        }
        let (room, edges) = layout.model_and_edges(block)?;
        if let Step::Move(shift) = &mut self.step {
            if shift.run(room, meter)? {
                self.step = Step::Minimize;
            }
            return Ok(false);
        }
        let (tables, counts) = divide(room, sizes);
        match self.step {
            Step::Clear(next) if next < counts.len() => {
                clear(counts, next, 64);
                meter.charge(4);
                self.step = Step::Clear(next + 64);
            }
            Step::Clear(_) => self.step = Step::Count(0),
            Step::Count(next) if next < sizes.edges => {
                let edge = edges.item(edges.len().wrapping_sub(next + 1))?;
                self.count(edge, sizes.kept > 0, tables, counts);
                meter.charge(8);
                self.step = Step::Count(next + 1);
            }
            Step::Count(_) => return Ok(true),
            _ => {
                meter.charge(MINIMIZER_STEP);
                if counts.is_empty() {
                    return Err(Error::AutomatonDoesNotFit);
                } else if self.minimizer.step(tables).map_err(too_large)? {
                    self.step = Step::Clear(0);
                }
            }
        }
        Ok(false)
    }

    /// Writes on, and gives the bytes of the table once it is whole.
    fn write(
        &mut self,
        graph: &Graph,
        scratch: &mut [u32],
        meter: &mut Meter,
    ) -> Result<Option<usize>> {
        // A table starts in state 0, so that gets the row of the start state.
        let start = graph.target(ORIGIN, BEGIN)?;
        let open_ended = self.open_ended;
        let begin = |state: State, builder: &mut Builder| -> Result<Option<usize>> {
            let row = if state == ORIGIN { start } else { state };
            builder.state(row != NOWHERE && (open_ended || graph.live(row, END)?.is_some()))?;
            Ok(if row == NOWHERE { None } else { graph.first_edge(row)? })
        };
        let (mut builder, mut state, mut next);
        if let Step::Write { table, state: at, next: edge } = self.step {
            (builder, state, next) = (Builder::resume(scratch, table), at, edge);
        } else {
            (builder, state) = (Builder::new(scratch, graph.sizes.states)?, ORIGIN);
            next = begin(state, &mut builder)?;
        }
        while meter.is_running() {
            meter.charge(3);
            if let Some(index) = next {
                let edge = graph.edge(index)?;
                if edge.is_live() && edge.target != NOWHERE {
                    builder.edge(edge.symbol, edge.target)?;
                }
                next = graph.next_edge(index)?;
            } else if usize::from(state) + 1 < graph.sizes.states {
                state += 1;
                next = begin(state, &mut builder)?;
            } else {
                return Ok(Some(builder.finish()?.as_bytes().len()));
            }
        }
        self.step = Step::Write { table: builder.bookmark(), state, next };
        Ok(None)
    }

    #[inline(never)]
    fn count(&mut self, edge: &Edge, has_forgotten: bool, tables: &mut [u32], counts: &mut [u32]) {
        if !edge.is_live() || edge.source == ORIGIN {
            return;
        }
        let Some(state) = self.minimizer.image(tables, edge.source) else { return };
        let dfa = Minimizer::output(tables);
        let index = match edge.symbol {
            END => Some(dfa.edge_count() + usize::from(state)),
            symbol => dfa.edge_index(state, symbol),
        };
        if let Some(count) = index.and_then(|index| counts.get_mut(index)) {
            // The passages of a retained trace may be counted on the edges that it took before.
            let passages = edge.weight.max(has_forgotten.into());
            *count = count.saturating_add(passages);
            self.census.singletons += u32::from(passages > 0 && passages / 2 < self.unit);
            self.census.is_forced |= edge.has(mark::FORCED);
        }
    }
}
