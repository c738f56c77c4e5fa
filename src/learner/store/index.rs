//! The index of the records, by which a trace that comes again is stored as a count.
//!
//! It is a hash table in the scratch, so all records are filed anew after any other job has used that.

use bytemuck::Zeroable;

use super::record::Header;
use super::text::Text;
use super::token::is_last;
use crate::learner::work::{Meter, clear, floor_power, scatter};

/// A search gives up after this many slots. Two equal records then cost room, and no more.
const MOST_PROBES: u32 = 16;

/// The bytes that are hashed or compared in one step.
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
}

#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(in crate::learner) struct Index {
    step: Step,
    /// The header of the record that is being filed.
    header: Header,
    /// The place after the last record that has ended.
    pub ended: u32,
    /// A mask of the bits that a place plus one can have. A slot has those, and the rest of the hash.
    pub places: u32,
    /// The slots in use. They follow from the number of records alone, and so do the searches.
    slots: u32,
    records: u32,
    /// The place of the record that is being filed, and how far it has been read.
    record: u32,
    place: u32,
    hash: u32,
    probe: u32,
    /// How far the record that it is compared with lies before it.
    distance: u32,
}

impl Index {
    /// Notes that the scratch has been written over.
    pub fn discard(&mut self) {
        self.step = Step::Discarded;
    }

    /// Files each record that has ended. If the last is a copy of another, it becomes a count there.
    #[inline]
    pub fn run(&mut self, text: &mut Text, meter: &mut Meter) -> bool {
        loop {
            if self.step == Step::Header && self.record == self.ended {
                return true;
            } else if !meter.tick() {
                return false;
            }
            self.step = match self.step {
                Step::Discarded => self.grow(64, text),
                Step::Clear if self.place < self.slots => {
                    let table = text.words.get_mut(..self.slots as usize).unwrap_or_default();
                    clear(table, self.place as usize, 16);
                    self.place += 16;
                    Step::Clear
                }
                Step::Clear => Step::Header,
                Step::Header => {
                    (self.place, self.hash, self.probe) = (self.record, 0, 0);
                    self.header.read(text, &mut self.place);
                    Step::Hash
                }
                Step::Hash => self.hash(text, meter),
                Step::Probe => self.probe(text),
                Step::Compare => self.compare(text, meter),
            };
        }
    }

    /// Starts again with so many slots, or as many as there is room for.
    fn grow(&mut self, slots: u32, text: &Text) -> Step {
        self.slots = slots.min(floor_power(text.scratch as usize / 4) as u32);
        (self.records, self.record, self.place) = (0, 0, 0);
        Step::Clear
    }

    fn hash(&mut self, text: &Text, meter: &mut Meter) -> Step {
        let (mut hash, mut read, mut step) = (self.hash, 0, Step::Hash);
        for &byte in text.run(self.place).iter().take(BATCH) {
            hash = (hash.rotate_left(5) ^ u32::from(byte) ^ 0x100).wrapping_mul(0x9E37_79B1);
            read += 1;
            if is_last(byte) {
                step = Step::Probe;
                break;
            }
        }
        (self.hash, self.place) = (hash, self.place + read);
        meter.charge(read / 8 + text.toll());
        step
    }

    fn probe(&mut self, text: &mut Text) -> Step {
        if !self.header.is_retained {
            if self.probe < MOST_PROBES {
                let index = (scatter(self.hash) >> 4).wrapping_add(self.probe) & (self.slots - 1);
                let is_last = self.place == text.len();
                let slot = text.slot(index);
                self.probe += 1;
                if *slot == 0 {
                    *slot = self.hash & !self.places | (self.record + 1);
                } else if (*slot ^ self.hash) & !self.places == 0 && is_last {
                    self.distance = (self.record + 1).wrapping_sub(*slot & self.places);
                    self.place = self.record + Header::LONGEST as u32;
                    return Step::Compare;
                } else {
                    return Step::Probe;
                }
            }
            self.records += 1;
        }
        self.record = self.place;
        if 2 * self.records >= self.slots && 8 * self.slots <= text.scratch {
            return self.grow(8 * self.slots, text);
        }
        Step::Header
    }

    /// Compares some more of the last record with the earlier one.
    fn compare(&mut self, text: &mut Text, meter: &mut Meter) -> Step {
        if self.place < self.ended {
            let (ours, theirs) =
                (text.run(self.place), text.run(self.place.wrapping_sub(self.distance)));
            let bytes = ours.len().min(theirs.len()).min(BATCH);
            let equal =
                ours.iter().zip(theirs).take(bytes).take_while(|(one, other)| one == other).count();
            meter.charge(equal as u32 / 4 + 2 * text.toll());
            self.place += bytes as u32;
            if equal == bytes {
                return Step::Compare;
            }
        } else {
            let earlier = self.record - self.distance;
            let mut header = Header::at(text, &mut { earlier });
            header.count += self.header.count;
            if (header.kind, header.is_paused) == (self.header.kind, self.header.is_paused)
                && header.count <= Header::MOST_COUNT
            {
                header.amend(text, earlier);
                text.truncate(self.record);
                self.ended = self.record;
                return Step::Header;
            }
        }
        self.place = self.ended;
        Step::Probe
    }
}
