//! One model that accepts what either of two does.

mod product;
mod symbols;
mod ticks;

use self::product::Product;
use super::pairing::Pairing;
use super::sets::{Move, within};
use super::view::{Model, Trust};
use crate::{Error, Result};

/// A first guess at the bytes for each state and each edge of the two models.
const BYTES_EACH: usize = 256;

impl<'a> Model<'a> {
    /// The bytes that [`Self::merge`] needs at the least. They are enough for models that are much alike.
    pub fn memory_to_merge(&self, other: &Model) -> usize {
        let size = |model: &Model| model.dfa.states() + model.dfa.edge_count() + 1;
        Pairing::memory_for([self, other])
            + Move::memory_for([self, other])
            + symbols::memory_for([self, other])
            + (size(self) + size(other)).saturating_mul(BYTES_EACH)
    }

    /// The minimal model that accepts what either does, for each sender. Its counts are the sums of
    /// theirs, and its limits are the narrowest that allow what either does.
    ///
    /// Symbols are matched by name if both have names, else by key, and else by number. This model's
    /// keep their numbers, and the way in which its input was read stays.
    ///
    /// It refuses models that differ in their mode or in how symbols are divided among senders, and Mealy
    /// machines that conflict. If the block is too small, the error names a larger size to try.
    pub fn merge(&self, other: &Self, block: &'a mut [u32]) -> Result<Self> {
        if self.mode != other.mode {
            return Err(Error::DifferentModes);
        } else if self.separator != other.separator {
            return Err(Error::NotMealy);
        }
        let merged = within(block, self.memory_to_merge(other), |mut arena| {
            let pairing = Pairing::new([self, other], &mut arena)?;
            if !pairing.senders_agree {
                return Err(Error::DifferentSenders);
            }
            let mut merged = Self { trust: self.joint_trust(other), ..*self };
            merged.join_symbols(&pairing, &mut arena)?;
            let (dfa, counts, steps) = Product::walk(&pairing, &mut arena)?.table(&mut arena)?;
            merged.with_table(dfa, counts, steps)?.minimize(arena.rest())
        })?;
        for edge in merged.transitions() {
            merged.pair(edge.symbol).map(|it| merged.response(edge.source, it.0)).transpose()?;
        }
        Ok(merged)
    }

    /// The mean of the two estimates, by their traffic.
    fn joint_trust(&self, other: &Self) -> Option<Trust> {
        let (ours, theirs) = (self.trust?, other.trust?);
        let [one, two] =
            [self, other].map(|it| it.counts().map(u64::from).sum::<u64>() as f32 + 1.0);
        let chance = ((ours.chance() * one + theirs.chance() * two) / (one + two)).min(1.0);
        (ours.is_per_event() == theirs.is_per_event())
            .then(|| Trust::new(chance, ours.is_per_event()))
    }
}
