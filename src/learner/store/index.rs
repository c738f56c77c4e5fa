//! The index of the records, by which a trace that comes again is stored as a count.
//!
//! Records are *filed* in their order, and the result is the same whenever that is done. The index is a
//! hash table in the scratch, so all are filed anew after any other job has used that.

use bytemuck::Zeroable;

use super::record::Header;
use super::text::Text;
use super::token::is_last;
use crate::learner::work::{Meter, floor_power, scatter};

/// A search gives up after this many slots. Two equal records then cost room, and no more.
const MOST_PROBES: u32 = 16;

/// The bytes that are hashed, compared or moved in one step.
const BATCH: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    /// The scratch has been written over.
    #[default]
    Discarded,
    Clear,
    Header,
    Hash,
    Probe,
    Compare,
    /// Move the text up to `place` over the gap.
    Move,
}

#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(in crate::learner) struct Index {
    step: Step,
    /// The header of the record that is being filed.
    header: Header,
    /// The place of that record, and how far it has been read.
    record: u32,
    place: u32,
    /// The place after the last record that has ended.
    pub ended: u32,
    /// A mask of the bits that a place plus one can have. A slot has those, and the rest of the hash.
    pub places: u32,
    /// The slots in use. They follow from the number of records alone, and so do the searches.
    slots: u32,
    records: u32,
    hash: u32,
    probe: u32,
    /// How far the record that it is compared with lies before it, and how far the two are equal.
    distance: u32,
    compared: u32,
    /// The bytes of the copies that have been taken out before it.
    gap: u32,
}

impl Index {
    /// Whether each record that has ended is filed.
    pub fn is_complete(&self) -> bool {
        self.step == Step::Header && self.record == self.ended
    }

    /// Notes that the scratch has been written over.
    pub fn discard(&mut self) {
        self.step = Step::Discarded;
    }

    /// Does a little, and says whether it is complete. A copy of a record becomes a count there.
    pub fn step(&mut self, text: &mut Text, meter: &mut Meter) -> bool {
        text.charge(4, meter);
        let is_crowded = 2 * self.records >= self.slots && 8 * self.slots <= text.scratch;
        match self.step {
            Step::Discarded => self.grow(64, text),
            Step::Clear if text.clear_slots(&mut self.place, self.slots) => {}
            Step::Clear => self.step = Step::Header,
            Step::Header if self.record < self.ended && !is_crowded => {
                (self.step, self.place, self.hash, self.probe) = (Step::Hash, self.record, 0, 0);
                self.header.read(text, &mut self.place);
            }
            Step::Header if self.gap > 0 && self.record < text.len() => {
                (self.step, self.place) = (Step::Move, text.len());
            }
            Step::Header => {
                self.ended -= self.gap;
                text.truncate(text.len() - core::mem::take(&mut self.gap));
                self.record = self.ended;
                if !is_crowded {
                    return true;
                }
                self.grow(8 * self.slots, text);
            }
            Step::Hash => self.hash(text),
            Step::Probe => self.probe(text),
            Step::Compare => self.compare(text),
            Step::Move => self.close_up(text),
        }
        false
    }

    /// Starts again with so many slots, or as many as there is room for.
    fn grow(&mut self, slots: u32, text: &Text) {
        self.slots = slots.min(floor_power(text.scratch as usize / 4) as u32);
        (self.step, self.records, self.record, self.place) = (Step::Clear, 0, 0, 0);
    }

    fn hash(&mut self, text: &Text) {
        let run = text.run(self.place);
        for &byte in run.get(..BATCH).unwrap_or(run) {
            self.hash = (self.hash.rotate_left(5) ^ u32::from(!byte)).wrapping_mul(0x9E37_79B1);
            self.place += 1;
            if is_last(byte) {
                self.step = Step::Probe;
                break;
            }
        }
    }

    fn probe(&mut self, text: &mut Text) {
        if self.header.is_retained || self.probe == MOST_PROBES {
            self.step = Step::Move;
            return;
        }
        // Only what lies behind the last repeat can be taken out.
        let is_movable = text.repeat(text.fill.repeats).place < self.record;
        let slot = text.slot((scatter(self.hash) >> 4).wrapping_add(self.probe) & (self.slots - 1));
        self.probe += 1;
        if *slot == 0 {
            *slot = self.hash & !self.places | (self.record - self.gap + 1);
            (self.step, self.records) = (Step::Move, self.records + 1);
        } else if (*slot ^ self.hash) & !self.places == 0 && is_movable {
            self.distance = (self.record + 1).wrapping_sub(*slot & self.places);
            (self.step, self.compared) = (Step::Compare, self.record + Header::LONGEST as u32);
        }
    }

    /// Compares some more of the record with the earlier one.
    fn compare(&mut self, text: &mut Text) {
        let (theirs, ours) =
            (text.run(self.compared.wrapping_sub(self.distance)), text.run(self.compared));
        let bytes = theirs.len().min(BATCH).min((self.place - self.compared) as usize);
        self.compared += bytes as u32;
        if theirs.iter().zip(ours).take(bytes).any(|(one, other)| one != other) {
            self.step = Step::Probe;
        } else if self.compared == self.place {
            let earlier = self.record - self.distance;
            let mut header = Header::at(text, &mut { earlier });
            header.count += self.header.count;
            self.step = Step::Probe;
            if (header.kind, header.is_paused) == (self.header.kind, self.header.is_paused)
                && header.count <= Header::MOST_COUNT
            {
                header.amend(text, earlier);
                self.gap += self.place - self.record;
                (self.step, self.record) = (Step::Header, self.place);
            }
        }
    }

    fn close_up(&mut self, text: &mut Text) {
        if self.gap == 0 || self.record == self.place {
            (self.step, self.record) = (Step::Header, self.place);
            return;
        }
        let (last, offset) =
            (self.place.min(self.record + 8), &mut (text.offset(self.record) - self.gap));
        while self.record < last {
            let byte = text.byte(&mut { self.record });
            self.record += 1;
            text.writer(offset).byte(byte);
        }
    }
}
