//! The rules that the search has chosen, and why.

use bytemuck::{Pod, Zeroable};

use super::store::{List, Place};
use super::test_words::WordId;
use crate::grammar::rule::Rule;

/// The chosen rules, oldest first.
pub(super) const CHOICES: List<Choice> = List::new(Place::Choices);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Choice {
    pub(super) rule: Rule,
    /// The word that it was chosen to cover.
    pub(super) goal: WordId,
    /// The earlier choices that ruled out some of the candidates before it.
    pub(super) blame: Blame,
}

/// A set of choices, by their place in the list. The top bit stands for all from there on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Blame(pub(super) u64);

impl Blame {
    const TOP: usize = 63;

    pub(super) fn add(&mut self, choice: usize) {
        self.0 |= 1 << choice.min(Self::TOP);
    }

    /// Takes out the latest choice, of the `count` that there are.
    pub(super) fn take_latest(&mut self, count: usize) -> Option<usize> {
        let bit = { self.0 }.checked_ilog2()? as usize;
        let latest = if bit == Self::TOP { count - 1 } else { bit };
        if latest == bit {
            self.0 &= !(1 << bit);
        }
        Some(latest)
    }
}
