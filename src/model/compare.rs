//! Comparing two models whose symbols are matched by name.

use super::Model;
use super::tree::{self, Node};
use crate::dfa::{Difference, Matching};
use crate::memory::{Arena, Cells};
use crate::{Result, Symbol};

impl Model<'_> {
    /// The bytes that [`Self::difference`] needs, and that are the least for
    /// [`Self::word_outside`].
    pub fn memory_to_compare(&self, other: &Model) -> usize {
        let [ours, theirs] = self.names_to_match(other);
        Arena::bytes_for::<Node>(ours)
            + Arena::bytes_for::<Symbol>(ours)
            + Arena::bytes_for::<Symbol>(theirs)
            + self.dfa.memory_to_compare(&other.dfa)
    }

    /// A shortest word that exactly one of the two accepts, or `None` if their languages are the
    /// same. Symbols are matched by name if both have names, and else by number.
    pub fn difference<'b>(
        &self,
        other: &Model,
        block: &'b mut [u32],
    ) -> Result<Option<Difference<'b>>> {
        let mut arena = Arena::new(block);
        self.matching(other, &mut arena)?.difference(arena)
    }

    /// A shortest word that this model accepts and `other` does not. Its cost is that of
    /// [`Dfa::word_outside`](crate::Dfa::word_outside).
    pub fn word_outside<'b>(
        &self,
        other: &Model,
        block: &'b mut [u32],
    ) -> Result<Option<&'b [Symbol]>> {
        let mut arena = Arena::new(block);
        self.matching(other, &mut arena)?.word_outside(arena)
    }

    fn names_to_match(&self, other: &Model) -> [usize; 2] {
        let counts = [self.names.count(), other.names.count()];
        if counts.contains(&0) { [0; 2] } else { counts }
    }

    fn matching<'m, 'b: 'm>(
        &'m self,
        other: &'m Model,
        arena: &mut Arena<'b>,
    ) -> Result<Matching<'m>> {
        arena.require(self.memory_to_compare(other))?;
        let [ours, theirs] = self.names_to_match(other);
        let (nodes, to_theirs, to_ours) =
            (arena.take(ours)?, arena.take(ours)?, arena.take(theirs)?);
        for (rank, name) in self.names.iter().enumerate().take(ours) {
            let grown = nodes.get_mut(..=rank).unwrap_or_default();
            tree::insert(grown, tree::hash(name.iter().copied()), 0);
        }
        to_theirs.fill(Matching::UNMATCHED);
        to_ours.fill(Matching::UNMATCHED);
        for (their, name) in other.names.iter().enumerate().take(theirs) {
            // A name that is repeated is matched with its first repetition that is still free.
            let is_it = |our: usize, _| {
                to_theirs.at(our) == Matching::UNMATCHED
                    && self.names.get(our as Symbol) == Some(name)
            };
            if let Some(our) = tree::find(nodes, tree::hash(name.iter().copied()), is_it) {
                to_theirs.put(our, their as Symbol);
                to_ours.put(their, our as Symbol);
            }
        }
        Ok(Matching { ours: self.dfa, theirs: other.dfa, to_theirs, to_ours })
    }
}
