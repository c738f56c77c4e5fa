//! The tables of the search. They lie where the passages did, which construction no longer needs.

use bytemuck::{Pod, Zeroable};

use super::score::{Letter, Score};
use super::tree::{Change, Node, Red, Sizes, Tree};
use crate::learner::array::{Array, items};
use crate::learner::construction::passages::Passage;

/// Lengths are counted up to this one. There are at most so many letters.
pub(super) const LENGTHS: usize = 64;
const LETTERS: usize = 1024;

/// The smallest room that is of use, in bytes.
const LEAST: usize = 128 * LENGTHS;

/// A hypothesis: an earlier one, and the decision that the edge into a blue node leads to a state.
/// If that state is new, the node is promoted to it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Hypothesis {
    pub earlier: u32,
    pub blue: u32,
    pub state: u32,
    pub score: Score,
}

/// A decision that has been applied to the tree, with what it takes to undo it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Level {
    pub hypothesis: u32,
    pub changes: u32,
    pub states: u32,
}

items!(Hypothesis, Level);

#[repr(C)]
pub(super) struct Room<'a> {
    pub tree: Tree<'a>,
    pub hypotheses: Array<'a, Hypothesis>,
    pub levels: Array<'a, Level>,
    /// How many good traces have each length.
    pub lengths: Array<'a, u32>,
}

impl<'a> Room<'a> {
    /// Whether a pool is large enough to be of use.
    pub fn fits(pool: &Array<Passage>) -> bool {
        size_of_val(pool.items()) >= LEAST
    }

    #[inline(never)]
    pub fn new(pool: &'a mut Array<Passage>, sizes: &'a mut Sizes) -> Self {
        let part = size_of_val(pool.items()) / 32;
        let cutter = &mut pool.cutter();
        Self {
            tree: Tree {
                nodes: cutter.array(10 * part / size_of::<Node>()),
                sizes,
                letters: cutter.array(LETTERS.min(part / size_of::<Letter>())),
                reds: cutter.array(part / size_of::<Red>()),
                changes: cutter.array(13 * part / size_of::<Change>()),
                pending: cutter.array(part / size_of::<[u32; 2]>()),
            },
            hypotheses: cutter.array(4 * part / size_of::<Hypothesis>()),
            levels: cutter.array(part / size_of::<Level>()),
            lengths: cutter.array(LENGTHS),
        }
    }
}
