//! Minimising a table, all at once.

use super::minimize::{Minimizer, NumberedEdges, Progress};
use super::partition::Slot;
use super::table::{Dfa, Edge, Entry, Word};
use crate::memory::{Arena, Cells};
use crate::{Result, State, Symbol};

impl Dfa<'_> {
    /// The bytes that [`Self::minimize`] needs.
    pub fn memory_to_minimize(&self) -> usize {
        let states = self.states();
        self.as_bytes().len() + size_of::<Slot>() * states + Arena::bytes_for::<State>(states)
    }

    /// Writes the canonical table of this automaton's language at the head of `block`.
    ///
    /// ```
    /// # use posigram::dfa::Builder;
    /// // Two states that both accept any number of symbol 0.
    /// let mut table = [0; 5];
    /// let mut builder = Builder::new(&mut table, 2)?;
    /// for target in [1, 0] {
    ///     builder.state(true)?;
    ///     builder.edge(0, target)?;
    /// }
    /// assert_eq!(builder.finish()?.minimize(&mut [0; 32])?.states(), 1);
    /// # Ok::<(), posigram::Error>(())
    /// ```
    pub fn minimize<'b>(&self, block: &'b mut [u32]) -> Result<Dfa<'b>> {
        self.minimize_from(0, block)
    }

    /// The same for the language that begins in `start`.
    pub(crate) fn minimize_from<'b>(&self, start: State, block: &'b mut [u32]) -> Result<Dfa<'b>> {
        let mut arena = Arena::new(block);
        arena.require(self.memory_to_minimize())?;
        let (table, slots) = (arena.carve(self.words.len()), arena.carve(self.states()));
        let (edges, progress) =
            (Ranked::new(*self, arena.carve(self.states())), &mut Progress::default());
        // The rows are in order already, so the output can take the place of the lists.
        let mut minimizer = Minimizer::new(edges, slots, table, progress);
        let mut index = 0;
        for state in 0..self.states() {
            minimizer.add_state(state);
        }
        for state in 0..self.states() as State {
            if self.is_accepting(state) {
                minimizer.accept(state.into());
            }
            for edge in self.edges(state) {
                minimizer.link(edge.target.into(), index);
                index += 1;
            }
        }
        while minimizer.refine() {}
        let output = minimizer.take_links();
        for _ in 0..2 {
            minimizer.begin_table(start);
            while minimizer.begin_row(output) {
                self.edges(minimizer.member()).for_each(|edge| _ = minimizer.write(edge, output));
            }
        }
        Ok(Dfa::at_head(table))
    }
}

/// The edges of a table by their rank.
struct Ranked<'a> {
    /// Where each row ends, and the rows.
    ends: &'a [Word],
    rows: &'a [Word],
    /// The source of every 2^`shift`th edge, which narrows the search for the others.
    sources: &'a [State],
    shift: u32,
}

impl<'a> Ranked<'a> {
    /// `sources` has room for as many items as there are states.
    fn new(dfa: Dfa<'a>, sources: &'a mut [State]) -> Self {
        let (index, rows) = dfa.words.split_at_checked(dfa.states() + 1).unwrap_or_default();
        let shift = (0..).take_while(|shift| rows.len() >> shift >= dfa.states().max(1)).count();
        let mut state = 0;
        for (rank, source) in sources.iter_mut().enumerate() {
            while state + 1 < dfa.states() && dfa.edges_before(state as State + 1) <= rank << shift
            {
                state += 1;
            }
            *source = state as State;
        }
        Self { ends: index.get(1..).unwrap_or_default(), rows, sources, shift: shift as u32 }
    }
}

impl NumberedEdges for Ranked<'_> {
    fn source(&self, index: usize) -> State {
        let first = self.sources.at(index >> self.shift);
        let last =
            self.sources.get((index >> self.shift) + 1).map_or(self.ends.len(), |&s| s.into());
        let ends = self.ends.get(first.into()..last).unwrap_or_default();
        let word = self.ends.len() + 1 + index;
        first + ends.partition_point(|&end| Entry::decode(end).start <= word) as State
    }

    fn symbol(&self, index: usize) -> Symbol {
        Edge::decode(self.rows.at(index)).symbol
    }

    fn target(&self, index: usize) -> State {
        Edge::decode(self.rows.at(index)).target
    }
}
