//! The record of a model that lies in a learner's block.
//!
//! C's view of such a model points here, and not at the table. It carries the lease's stamp, which
//! moves on when the learner changes, so a view that has gone stale never reaches the block.

use core::{ptr, slice};

use bytemuck::Contiguous;

use super::{Outcome, Status};
use crate::model::{Mode, Trust};
use crate::{Dfa, Model};

/// It has to fit beside a learner in a handle, so its pointers are distances from itself.
#[repr(C)]
pub(super) struct Lease {
    /// Odd while the lease runs.
    stamp: u32,
    /// Between leases, it may tell the size that the block needs.
    table: u32,
    table_size: u32,
    /// Zero if there are none.
    counts: u32,
    /// No number if there is no estimate.
    chance: f32,
    is_per_event: u8,
    mode: u8,
}

impl Lease {
    /// Starts the stamps of a new handle at a value that other memory is unlikely to hold.
    pub(super) fn begin(&mut self, seed: u32) {
        self.stamp = seed << 1;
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
        self.table = needed.try_into().unwrap_or(u32::MAX);
    }

    /// Records `model`, whose parts must follow the lease in its block.
    pub(super) fn grant(&mut self, model: &Model) -> Outcome {
        let here = ptr::from_mut(self).addr();
        let distance = |part: &[u8]| match part {
            [] => Ok(0),
            _ => u32::try_from(part.as_ptr().expose_provenance().wrapping_sub(here))
                .or(Err(Status::BadSize)),
        };
        let (table, trust) = (model.dfa().as_bytes(), model.trust());
        // The empty table is a static, and lies outside the block.
        let table = if table.as_ptr() == Dfa::EMPTY.as_bytes().as_ptr() { &[] } else { table };
        *self = Self {
            table: distance(table)?,
            stamp: self.stamp | 1,
            table_size: table.len() as u32,
            counts: distance(model.count_bytes())?,
            chance: trust.map_or(f32::NAN, Trust::chance),
            is_per_event: trust.is_some_and(Trust::is_per_event).into(),
            mode: model.mode() as u8,
        };
        Ok(())
    }

    /// The lease must be running.
    #[inline(always)]
    pub(super) unsafe fn dfa<'a>(&self) -> Dfa<'a> {
        // SAFETY: `grant` recorded these bytes, and nothing changes them while the lease runs.
        match unsafe { self.part(self.table, self.table_size as usize) } {
            [] => Dfa::EMPTY,
            table => Dfa::trusted(table),
        }
    }

    /// The lease must be running.
    pub(super) unsafe fn model<'a>(&self) -> Model<'a> {
        // SAFETY: as for the table. The counts are aligned, and as many as the table says.
        let model = unsafe {
            let dfa = self.dfa();
            let counts = if self.counts == 0 { 0 } else { dfa.as_bytes().len() / 4 - 1 };
            Model::counted(dfa, self.part(self.counts, counts))
        };
        let trust = Trust::new(self.chance, self.is_per_event != 0);
        model.with_mode(Mode::from_integer(self.mode).unwrap_or_default()).with_trust(Some(trust))
    }

    #[inline(always)]
    unsafe fn part<'a, T>(&self, distance: u32, count: usize) -> &'a [T] {
        let start = ptr::with_exposed_provenance(ptr::from_ref(self).addr() + distance as usize);
        // SAFETY: the caller names a part that `grant` exposed, or no items at this lease.
        unsafe { slice::from_raw_parts(start, count) }
    }
}
