//! What construction works on.

use super::passages::Passages;
use super::requests::Requests;
use super::tree::Tree;
use crate::learner::array::Array;
use crate::learner::statistics::Row;
use crate::learner::store::graph::Graph;
use crate::learner::store::text::Text;

/// The parts of the block, in the order in which they lie there, but for the graph's edges.
#[repr(C)]
pub(in crate::learner) struct Workspace<'a> {
    pub graph: Graph<'a>,
    pub passages: Passages<'a>,
    pub requests: Requests<'a>,
    pub tree: Tree<'a>,
    pub row: Row<'a>,
    /// Room for the pairs of states that are still to be compared.
    pub queue: Array<'a, u32>,
    pub text: Text<'a>,
}
