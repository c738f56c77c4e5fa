//! The arrays of the search. They lie where the passages did, which construction no longer needs.
//!
//! ```text
//! | letters | events | table | prefix tree and beam |
//! ```

use bytemuck::{Pod, Zeroable};

use super::sample::{Event, LENGTHS, Letter, Sample, Shape};
use super::table::{Cell, Change, Row, Table, Traffic};
use super::tree::{self, Node, Red, Sizes, Tree};
use crate::learner::array::{Array, Cutter, items};

/// The most letters, and the most states.
const LETTERS: usize = 1024;
const STATES: usize = 4096;

/// The smallest room that is of use, in bytes.
const LEAST: usize = 128 * LENGTHS;

/// A hypothesis of the beam: an earlier one, and the decision that the edge into a blue node leads
/// to a state. If that state is new, the node is promoted to it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Hypothesis {
    pub earlier: u32,
    pub blue: u32,
    pub state: u32,
    pub score: tree::Score,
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

pub(super) struct Room<'a> {
    pub sample: Sample<'a>,
    pub table: Table<'a>,
    pub tree: Tree<'a>,
    pub hypotheses: Array<'a, Hypothesis>,
    pub levels: Array<'a, Level>,
}

impl<'a> Room<'a> {
    /// Whether so many bytes are enough to be of use.
    pub fn fits(bytes: usize) -> bool {
        bytes >= LEAST
    }

    #[inline(never)]
    pub fn new(cutter: &mut Cutter<'a>, shape: &'a mut Shape, sizes: &'a mut Sizes) -> Self {
        let part = size_of_val(cutter.rest) / 64;
        let cells = 10 * part / (size_of::<Cell>() + size_of::<Traffic>() + size_of::<Change>());
        Self {
            sample: Sample {
                letters: cutter.array(LETTERS.min(part / size_of::<Letter>())),
                lengths: cutter.array(LENGTHS),
                events: cutter.array(13 * part / size_of::<Event>()),
                shape,
            },
            table: Table {
                rows: cutter.array(STATES.min(part / size_of::<Row>())),
                cells: cutter.array(cells),
                traffic: cutter.array(cells),
                changes: cutter.array(cells),
            },
            tree: Tree {
                nodes: cutter.array(16 * part / size_of::<Node>()),
                sizes,
                reds: cutter.array(STATES.min(part / size_of::<Red>())),
                changes: cutter.array(13 * part / size_of::<tree::Change>()),
                pending: cutter.array(part / size_of::<[u32; 2]>()),
            },
            hypotheses: cutter.array(5 * part / size_of::<Hypothesis>()),
            levels: cutter.array(part / size_of::<Level>()),
        }
    }
}
