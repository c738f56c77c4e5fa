//! The model: the graph as a canonical table, with its counts beside it.

use super::graph::{BEGIN, END, Graph, NOWHERE, ORIGIN};
use super::layout::Parts;
use super::work::{BATCH, Context};
use crate::dfa::{Bookmark, Builder, Minimizer};
use crate::memory::{Arena, Cells};
use crate::{Dfa, Error, Result, State, Symbol};

/// An edge with fewer passages than this rests on thin evidence: they are too few to be sure
/// where it leads.
pub const THIN_COUNT: u32 = 10;

/// What has been learned, and how far to trust it. It lies in the learner's block.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    dfa: Dfa<'a>,
    /// For each edge its passages, and then for each state the traces that ended there.
    counts: &'a [u32],
    summary: Summary,
}

#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    /// The edges and ends of the graph that have been seen once.
    singletons: u32,
    traces: u64,
}

impl<'a> Model<'a> {
    /// The automaton: trimmed, minimal and numbered breadth-first.
    pub fn dfa(&self) -> Dfa<'a> {
        self.dfa
    }

    /// How often the good traces read `symbol` in `state`.
    pub fn count(&self, state: State, symbol: Symbol) -> u32 {
        self.dfa.edge_index(state, symbol).map_or(0, |index| self.counts.at(index))
    }

    /// How many good traces ended in `state`. It is zero for open-ended traces.
    pub fn end_count(&self, state: State) -> u32 {
        self.counts.get(self.dfa.edge_count() + usize::from(state)).copied().unwrap_or(0)
    }

    /// How many edges have a count below [`THIN_COUNT`].
    pub fn thin_edges(&self) -> usize {
        self.counts.iter().take(self.dfa.edge_count()).filter(|&&count| count < THIN_COUNT).count()
    }

    /// An estimate of the chance that the model rejects the next good trace.
    ///
    /// It is Good and Turing's: what has been seen just once is about as common as what has not
    /// been seen yet. A device can start to watch when this is low enough.
    pub fn rejection_chance(&self) -> f32 {
        let Summary { singletons, traces } = self.summary;
        let unseen = (singletons + 1) as f32;
        unseen / (unseen + u32::try_from(traces).unwrap_or(u32::MAX) as f32)
    }
}

/// Writes the model over the scratch that construction no longer needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Export {
    phase: Phase,
    summary: Summary,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Start,
    /// Write the edge of `state` that comes after `previous`.
    Write {
        table: Bookmark,
        state: State,
        previous: Option<usize>,
    },
    Minimize(Minimizer),
    /// Add up the counts, from this edge on.
    Count(Minimizer, usize),
}

/// The room for counts, and that for the tables.
fn divide<'a>(graph: &Graph, mut arena: Arena<'a>) -> Result<(&'a mut [u32], &'a mut [u32])> {
    Ok((arena.take(graph.sizes.edges + graph.sizes.states)?, arena.rest()))
}

impl Export {
    pub(super) fn new(traces: u64) -> Self {
        Self { phase: Phase::Start, summary: Summary { singletons: 0, traces } }
    }

    /// Does a few times [`BATCH`] work.
    pub(super) fn step(&mut self, block: &mut [u32], context: &mut Context) -> Result<bool> {
        let Parts { graph, scratch: arena, .. } =
            context.layout.divide(block, &mut context.sizes)?;
        divide(&graph, arena)
            .and_then(|(counts, tables)| self.advance(&graph, counts, tables, context.open_ended))
            .or(Err(Error::AutomatonDoesNotFit))
    }

    fn advance(
        &mut self,
        graph: &Graph,
        counts: &mut [u32],
        tables: &mut [u32],
        open_ended: bool,
    ) -> Result<bool> {
        // A table starts in state 0, so that gets the row of the start state.
        let row = |state| if state == ORIGIN { graph.target(ORIGIN, BEGIN) } else { state };
        let accepts = |state| match graph.find(row(state), END) {
            Some(edge) => graph.edge(edge).is_live(),
            None => open_ended && row(state) != NOWHERE,
        };
        match &mut self.phase {
            Phase::Start => {
                counts.fill(0);
                let mut builder = Builder::new(tables, graph.sizes.states)?;
                builder.state(accepts(0))?;
                self.phase = Phase::Write { table: builder.bookmark(), state: 0, previous: None };
            }
            Phase::Write { table, state, previous } => {
                let mut builder = Builder::resume(tables, *table);
                for _ in 0..BATCH / 2 {
                    *previous = graph.next_edge(row(*state), *previous);
                    if let Some(edge) = previous.map(|edge| graph.edge(edge)) {
                        if edge.is_live() && edge.symbol != END {
                            builder.edge(edge.symbol, edge.target)?;
                        }
                    } else if usize::from(*state) + 1 < graph.sizes.states {
                        *state += 1;
                        builder.state(accepts(*state))?;
                    } else {
                        builder.finish()?;
                        self.phase = Phase::Minimize(Minimizer::default());
                        return Ok(false);
                    }
                }
                *table = builder.bookmark();
            }
            Phase::Minimize(minimizer) => {
                if minimizer.step(tables)? {
                    self.phase = Phase::Count(*minimizer, 0);
                }
            }
            Phase::Count(minimizer, next) => {
                let until = graph.sizes.edges.min(*next + BATCH / 4);
                for edge in
                    (*next..until).map(|edge| graph.edge(edge)).filter(|edge| edge.is_live())
                {
                    let Some(state) = minimizer.image(tables, edge.source) else { continue };
                    let dfa = Minimizer::output(tables);
                    let index = match edge.symbol {
                        END => Some(dfa.edge_count() + usize::from(state)),
                        symbol => dfa.edge_index(state, symbol),
                    };
                    if let Some(count) = index.and_then(|index| counts.get_mut(index)) {
                        *count = count.saturating_add(edge.count);
                        self.summary.singletons += u32::from(edge.count == 1);
                    }
                }
                *next = until;
                return Ok(until == graph.sizes.edges);
            }
        }
        Ok(false)
    }

    /// The model, once [`Self::step`] has finished.
    pub(super) fn model<'a>(
        &self,
        block: &'a mut [u32],
        context: &'a mut Context,
    ) -> Result<Model<'a>> {
        let Parts { graph, scratch: arena, .. } =
            context.layout.divide(block, &mut context.sizes)?;
        let (counts, tables) = divide(&graph, arena)?;
        let dfa = Minimizer::output(tables);
        let counts = counts.get(..dfa.edge_count() + dfa.states()).unwrap_or_default();
        Ok(Model { dfa, counts, summary: self.summary })
    }
}
