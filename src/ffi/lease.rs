//! The record of a model that lies in a learner's block.
//!
//! C's view of such a model points here, and not at the table. It carries the lease's stamp, which
//! moves on when the learner changes, so a view that has gone stale never reaches the block.
//!
//! A new handle goes on from the stamp that it finds in its block. That may have been wiped, so each
//! model also moves the stamp by a hash of itself, and an old view cannot come to show another model.

use core::slice;

use crate::learner::Learned;
use crate::{Dfa, Model};

/// It is packed because a block is aligned only to four bytes. Any bits are a valid value.
#[repr(C, packed(4))]
pub(super) struct Lease {
    /// Odd while the lease runs. It must be the first field.
    stamp: u32,
    /// The bytes in the table. Between leases, it may tell the size that the block needs.
    table_size: u32,
    table: *const u8,
    /// Unless this is zero, the model is the default learner's: counts follow the table, and the
    /// fields below are set.
    is_learned: u8,
    flags: u8,
    /// The pairs of words in the contexts, which follow the counts.
    contexts: u16,
    chance: f32,
}

/// The flags of a learned model.
const OPEN_ENDED: u8 = 1;
const PER_EVENT: u8 = 2;

impl Lease {
    /// Goes on from the `earlier` stamp of the block, whose lease it ends.
    pub(super) fn begin(&mut self, earlier: u32) {
        self.stamp = earlier;
        self.end();
    }

    pub(super) fn stamp(&self) -> u32 {
        self.stamp
    }

    pub(super) fn is_running(&self) -> bool {
        self.stamp & 1 == 1
    }

    #[inline(always)]
    pub(super) fn end(&mut self) {
        self.stamp = self.stamp.wrapping_add(self.stamp & 1);
    }

    /// The lease must have ended.
    pub(super) fn note_need(&mut self, needed: usize) {
        self.table_size = needed.try_into().unwrap_or(u32::MAX);
    }

    /// Records a bare table.
    pub(super) fn grant(&mut self, dfa: Dfa) {
        let table = dfa.as_bytes();
        (self.table, self.table_size) = (table.as_ptr(), table.len() as u32);
        (self.stamp, self.is_learned) = (self.stamp | 1, 0);
        self.stir(table);
    }

    /// Moves the stamp by a hash of `bytes` and their place. That is a multiple of four, so the leases
    /// of one model run through all 2³¹ stamps before they repeat.
    fn stir(&mut self, bytes: &[u8]) {
        let mix = |hash: u32, &word| {
            (hash ^ u32::from_ne_bytes(word)).wrapping_mul(0x9E37_79B1).rotate_left(15)
        };
        let hash = bytes.as_chunks().0.iter().fold(bytes.as_ptr().addr() as u32, mix);
        self.stamp = self.stamp.wrapping_add(hash << 2);
    }

    /// Records a model of the default learner.
    pub(super) fn grant_learned(&mut self, model: &Learned, is_open_ended: bool) {
        self.grant(model.dfa());
        // This pointer may reach the counts too.
        (self.table, self.is_learned) = (model.words.as_ptr().cast(), 1);
        (self.chance, self.contexts) = (model.chance, (model.contexts / 2) as u16);
        self.flags =
            u8::from(is_open_ended) * OPEN_ENDED + u8::from(model.is_per_event) * PER_EVENT;
        self.stir(bytemuck::must_cast_slice(model.words));
    }

    /// The table. The lease must be running, as for all that follows.
    #[inline(always)]
    pub(super) unsafe fn table<'a>(&self) -> &'a [u8] {
        // SAFETY: `grant` recorded these bytes, and nothing changes them while the lease runs.
        unsafe { slice::from_raw_parts(self.table, self.table_size as usize) }
    }

    /// The table with its counts, if it has any.
    pub(super) unsafe fn bytes<'a>(&self) -> &'a [u8] {
        // SAFETY: each arm reads what was granted.
        unsafe {
            match self.is_learned {
                0 => self.table(),
                _ => bytemuck::must_cast_slice(self.learned().words),
            }
        }
    }

    /// What [`Self::grant_learned`] recorded.
    unsafe fn learned<'a>(&self) -> Learned<'a> {
        let contexts = 2 * usize::from(self.contexts);
        let length = Learned::words_for(self.table_size as usize / 4) + contexts;
        // SAFETY: as for the table. These are the words that it was taken from.
        let words = unsafe { slice::from_raw_parts(self.table.cast(), length) };
        Learned { words, contexts, chance: self.chance, is_per_event: self.flags & PER_EVENT != 0 }
    }

    pub(super) unsafe fn model<'a>(&self) -> Model<'a> {
        // SAFETY: the lease runs.
        let dfa = Dfa::trusted(unsafe { self.table() });
        if self.is_learned == 0 {
            return Model::new(dfa);
        }
        // SAFETY: it was granted by `grant_learned`.
        unsafe { self.learned() }.model(self.flags & OPEN_ENDED != 0)
    }
}
