//! What the learner hands out: the automaton, its counts, and how far to trust it.

use super::store::graph::THIN_COUNT;
use crate::{Dfa, State, Symbol};

/// What has been learned, and how far to trust it. It lies in the learner's block.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    /// The table, and then the counts.
    pub(crate) words: &'a [u32],
    pub(crate) chance: f32,
    pub(crate) is_per_event: bool,
}

impl<'a> Model<'a> {
    /// The length of `words` for a table of so many words. All of those but the index's last have
    /// a count.
    pub(crate) fn words_for(table: usize) -> usize {
        (2 * table).wrapping_sub(1)
    }

    fn parts(&self) -> (&'a [u32], &'a [u32]) {
        self.words.split_at_checked(self.words.len().div_ceil(2)).unwrap_or_default()
    }

    /// The automaton: trimmed, minimal and numbered breadth-first.
    pub fn dfa(&self) -> Dfa<'a> {
        Dfa::trusted(bytemuck::must_cast_slice(self.parts().0))
    }

    /// The passages over each edge in the table's order, and then the ends in each state.
    pub fn counts(&self) -> &'a [u32] {
        self.parts().1
    }

    /// How often the good traces read `symbol` in `state`.
    pub fn count(&self, state: State, symbol: Symbol) -> u32 {
        self.dfa()
            .edge_index(state, symbol)
            .and_then(|index| self.counts().get(index))
            .copied()
            .unwrap_or(0)
    }

    /// How many good traces ended in `state`. It is zero for open-ended traces.
    pub fn end_count(&self, state: State) -> u32 {
        self.counts().get(self.dfa().edge_count() + usize::from(state)).copied().unwrap_or(0)
    }

    /// How many edges have a count below [`THIN_COUNT`].
    pub fn thin_edges(&self) -> usize {
        self.counts()
            .iter()
            .take(self.dfa().edge_count())
            .filter(|&&count| count < THIN_COUNT)
            .count()
    }

    /// An estimate of the chance that the model rejects the next good trace, or if
    /// [`is_per_event`](Self::is_per_event), the next event.
    ///
    /// It rests on how the learner's models fared on traffic that they had not yet learned from,
    /// and counts in what was lost for want of room. A device can start to watch when it is low.
    pub fn rejection_chance(&self) -> f32 {
        self.chance
    }

    /// Whether the model was learned from one long trace, so that its trust is given per event.
    pub fn is_per_event(&self) -> bool {
        self.is_per_event
    }
}
