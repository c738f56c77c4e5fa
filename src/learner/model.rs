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

/// What a model says beside its tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    /// The edges and ends of the graph that have been seen once.
    singletons: u32,
    traces: u64,
}

impl<'a> Model<'a> {
    /// The automaton: trimmed, minimal and numbered breadth-first.
    pub fn dfa(&self) -> Dfa<'a> {
        self.dfa
    }

    /// The passages over each edge in the table's order, and then the ends in each state.
    pub fn counts(&self) -> &'a [u32] {
        self.counts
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
    /// been seen yet. A device can start to watch when this is low enough. While many edges are
    /// [thin](Self::thin_edges), the true chance can be about twice as high.
    pub fn rejection_chance(&self) -> f32 {
        let Summary { singletons, traces } = self.summary;
        let unseen = u64::from(singletons) + 1;
        fraction(unseen, unseen + traces.min(u32::MAX.into()))
    }
}

/// `part / whole`, rounded down, for a `part` from 1 to `whole`. It is long division, since the
/// routines for floats would cost a Cortex-M0 a kilobyte of flash.
fn fraction(mut part: u64, whole: u64) -> f32 {
    let (mut digits, mut exponent) = (0u32, 127 + 23);
    while digits >> 23 == 0 {
        let digit = part >= whole;
        part = 2 * (part - if digit { whole } else { 0 });
        (digits, exponent) = (2 * digits + u32::from(digit), exponent - 1);
    }
    // The leading digit, which a float leaves out, adds the last one to the exponent.
    f32::from_bits((exponent << 23) + digits)
}

/// Writes the model over the scratch that construction no longer needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Export {
    phase: Phase,
    minimizer: Minimizer,
    pub summary: Summary,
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
    Minimize,
    /// Add up the counts, from this edge on.
    Count(usize),
}

/// The room for counts, and that for the tables. If the counts do not fit, no table does.
fn divide<'a>(graph: &Graph, scratch: &mut Arena<'a>) -> (&'a mut [u32], &'a mut [u32]) {
    let words = scratch.carve(scratch.remaining() / 4);
    words.split_at_mut_checked(graph.sizes.edges + graph.sizes.states).unwrap_or_default()
}

impl Export {
    pub(super) fn new(traces: u64) -> Self {
        let summary = Summary { singletons: 0, traces };
        Self { phase: Phase::Start, minimizer: Minimizer::default(), summary }
    }

    /// Does a few times [`BATCH`] work.
    #[inline(never)]
    pub(super) fn step(&mut self, block: &mut [u32], context: &mut Context) -> Result<bool> {
        let Parts { graph, scratch, .. } = &mut context.layout.divide(block, &mut context.sizes);
        let (counts, tables) = divide(graph, scratch);
        self.advance(graph, counts, tables, context.open_ended).or(Err(Error::AutomatonDoesNotFit))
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
                        self.phase = Phase::Minimize;
                        return Ok(false);
                    }
                }
                *table = builder.bookmark();
            }
            Phase::Minimize => {
                if self.minimizer.step(tables)? {
                    self.phase = Phase::Count(0);
                }
            }
            Phase::Count(next) => {
                let until = graph.sizes.edges.min(*next + BATCH / 4);
                for edge in
                    (*next..until).map(|edge| graph.edge(edge)).filter(|edge| edge.is_live())
                {
                    let Some(state) = self.minimizer.image(tables, edge.source) else { continue };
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
}

impl Summary {
    /// The model that the finished [`Export`] left in `block`.
    #[inline(never)]
    pub(super) fn model<'a>(self, block: &'a mut [u32], context: &'a mut Context) -> Model<'a> {
        let Parts { graph, scratch, .. } = &mut context.layout.divide(block, &mut context.sizes);
        let (counts, tables) = divide(graph, scratch);
        let dfa = Minimizer::output(tables);
        let counts = counts.get(..dfa.edge_count() + dfa.states()).unwrap_or_default();
        Model { dfa, counts, summary: self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fraction_is_the_float_just_below_the_quotient() {
        let sizes = [1, 2, 3, 7, 400, 401, 1 << 24, (1 << 24) + 1, 1 << 32];
        for (part, rest) in sizes.iter().flat_map(|&part| sizes.map(|size| (part, size - 1))) {
            let (float, exact) = (fraction(part, part + rest), part as f64 / (part + rest) as f64);
            assert!((f64::from(float)..f64::from(float.next_up())).contains(&exact), "{exact}");
        }
    }
}
