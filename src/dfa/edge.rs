//! An edge, and its word in a table.

use super::Word;
use crate::{State, Symbol};

/// A transition out of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Edge {
    /// The symbol that it reads.
    pub symbol: Symbol,
    /// The state that it leads to.
    pub target: State,
}

impl Edge {
    pub(super) fn decode([a, b, c, d]: Word) -> Self {
        Self { symbol: u16::from_le_bytes([a, b]), target: u16::from_le_bytes([c, d]) }
    }

    pub(super) fn encode(self) -> Word {
        (u32::from(self.symbol) | u32::from(self.target) << 16).to_le_bytes()
    }
}
