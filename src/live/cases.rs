//! Which conversations are open, and in which slots.

use bytemuck::{Pod, Zeroable};

use super::{Tables, product};
use crate::memory::Cells;

/// So many cases are remembered as pushed out, for each that can be open.
const REMEMBERED: usize = 4;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    case: u32,
    /// The turn in which it was last used, which is odd, or zero if it is free.
    turn: u32,
}

/// How a case came by its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrival {
    /// It was open.
    Open,
    /// It begins now.
    New,
    /// It may have begun unseen.
    Midway,
}

#[derive(Debug, Default)]
pub(super) struct Cases<'a> {
    slots: &'a mut [Slot],
    /// The slots from here on have never been written.
    used: usize,
    turn: u32,
    /// The cases that were pushed out and have not come back, the oldest first.
    absent: &'a mut [u32],
    absentees: usize,
    /// So many of the next new cases may have begun in a gap.
    doubted: usize,
    /// How many cases were pushed out.
    pub evicted: u32,
}

impl<'a> Cases<'a> {
    pub fn start(&mut self, tables: &mut Tables<'a>, cases: usize) {
        self.slots = tables.take(cases);
        self.absent = tables.take(product(cases, REMEMBERED));
    }

    /// The case that is open in a slot that has been in use.
    pub fn case(&self, slot: usize) -> Option<u32> {
        self.slots.get(slot).filter(|slot| slot.turn != 0).map(|slot| slot.case)
    }

    /// Every slot below this has been in use.
    pub fn used(&self) -> usize {
        self.used
    }

    pub fn slot(&self, case: u32) -> Option<usize> {
        self.slots.get(..self.used)?.iter().position(|slot| slot.case == case && slot.turn != 0)
    }

    /// Gives `case` a slot. If none is free, it takes that of the case that has been silent longest.
    pub fn enter(&mut self, case: u32) -> (usize, Arrival) {
        let (slot, arrival) = match self.slot(case) {
            Some(slot) => (slot, Arrival::Open),
            None => {
                let arrival = self.arrival(case);
                (self.vacate(), arrival)
            }
        };
        self.turn = self.turn.wrapping_add(2) | 1;
        self.slots.put(slot, Slot { case, turn: self.turn });
        (slot, arrival)
    }

    /// How a case that is not open would arrive. It is no longer awaited after this.
    pub fn arrival(&mut self, case: u32) -> Arrival {
        if let Some(rank) = self.absent.iter().take(self.absentees).position(|&it| it == case) {
            self.forget(rank);
        } else if self.doubted > 0 {
            self.doubted -= 1;
        } else {
            return Arrival::New;
        }
        Arrival::Midway
    }

    pub fn close(&mut self, slot: usize) {
        self.slots.put(slot, Slot::zeroed());
    }

    /// Says that the first events of some cases may have been lost.
    pub fn doubt(&mut self) {
        self.doubted = self.slots.len();
    }

    fn vacate(&mut self) -> usize {
        let silence = |slot: &Slot| match slot.turn {
            0 => u32::MAX,
            turn => self.turn.wrapping_sub(turn),
        };
        let slots = self.slots.iter().copied().take(self.used).enumerate();
        match slots.max_by_key(|(_, slot)| silence(slot)) {
            Some((at, Slot { turn: 0, .. })) => at,
            Some((at, Slot { case, .. })) if self.used == self.slots.len() => {
                if self.absentees == self.absent.len() {
                    self.forget(0);
                }
                self.absent.put(self.absentees, case);
                self.absentees += 1;
                self.evicted = self.evicted.saturating_add(1);
                at
            }
            _ => {
                self.used += 1;
                self.used - 1
            }
        }
    }

    fn forget(&mut self, rank: usize) {
        self.absentees -= 1;
        (rank..self.absentees).for_each(|at| self.absent.put(at, self.absent.at(at + 1)));
    }
}
