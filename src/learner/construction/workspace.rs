//! What construction works on.

use super::passages::Passages;
use super::tree::Tree;
use crate::Symbol;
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

/// For each symbol, its request plus one, or zero. It is empty unless a Mealy machine is learned.
pub(in crate::learner) struct Requests<'a>(pub Array<'a, u16>);

impl Requests<'_> {
    pub fn are_given(&self) -> bool {
        self.0.len() > 0
    }

    /// The request plus one. A symbol that was given none has zero, and no rival.
    pub fn of(&self, symbol: Symbol) -> u16 {
        self.0.items().get(usize::from(symbol)).copied().unwrap_or(0)
    }
}
