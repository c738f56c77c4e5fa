//! Followers: the evidence about an edge that adds up across compactions.
//!
//! A small log holds only a few passages of each edge, and a few passages miss most symbols anyway. So
//! each edge also keeps a bit for every symbol that has followed it, and counts the passages that those
//! bits sum up. That sets an absence against all of that traffic.

use bytemuck::{Pod, Zeroable};

use crate::Symbol;

/// The bits for symbols. Several symbols share each.
const BITS: u32 = 24;

/// The count, in the byte above those bits, is in units of so many passages. It stops when it is full.
const UNIT: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::learner) struct Followers(pub u32);

impl Followers {
    pub fn bit(symbol: Symbol) -> u32 {
        1 << (u32::from(symbol) % BITS)
    }

    pub fn bits(self) -> u32 {
        self.0 % (1 << BITS)
    }

    pub fn passages(self) -> u32 {
        (self.0 >> BITS) * UNIT
    }

    /// Notes passages after which `symbol` came. `luck` is a random number, by which they are rounded.
    pub fn add(&mut self, symbol: Symbol, passages: u32, luck: u32) {
        let count = (self.0 >> BITS) + (passages + (luck >> 16) % UNIT) / UNIT;
        self.0 = count.min(u8::MAX.into()) << BITS | self.bits() | Self::bit(symbol);
    }
}
