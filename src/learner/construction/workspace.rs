//! What construction works on.

use super::passages::Passages;
use super::requests::Requests;
use super::tree::Tree;
use crate::learner::array::Array;
use crate::learner::statistics::Row;
use crate::learner::store::graph::Graph;
use crate::learner::store::text::Text;

/// The views of the block that a job is lent. Those that are used most come first, where a small
/// processor reaches them in fewer instructions.
pub(in crate::learner) struct Workspace<'a> {
    pub graph: Graph<'a>,
    pub text: Text<'a>,
    pub passages: Passages<'a>,
    pub tree: Tree<'a>,
    pub row: Row<'a>,
    /// Room for the pairs of states that are still to be compared.
    pub queue: Array<'a, u32>,
    pub requests: Requests<'a>,
}
