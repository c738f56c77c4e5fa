//! Compression: long repeats in the latest literals become back-references. It loses nothing.
//!
//! The literals since the last repeat are taken off the text, and appended to it again, as literals or
//! as repeats. For each string of [`WINDOW`] bytes, a hash table gives two sources to try: its first
//! place, and the latest repeat that began with it. Neither is deep inside a repeat, so making the table
//! takes time only for what is stored.

use bytemuck::Zeroable;

use super::text::{DEEPEST, Repeat, Text};
use super::token::CONTROL;
use crate::learner::work::{Meter, floor_power, scatter};

/// The bytes that the rolling hash covers.
const WINDOW: u32 = 16;
/// The bytes in a repeat's entry in the table. A repeat that is not twice as long saves too little.
const ENTRY: u32 = size_of::<Repeat>() as u32;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    Begin,
    Clear,
    Hash,
    /// Measure the repeat from the first source, and then from the second.
    First,
    Second,
}

/// The job runs twice. The first time it changes nothing, and only finds whether it is worth while.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Compress {
    step: Step,
    is_in_earnest: bool,
    /// The table had no room for a repeat. It has once the literals have closed up.
    was_cramped: bool,
    /// The bytes that repeats have freed.
    freed: u32,
    slots: u32,
    /// The length of the whole text, and what the offset of a latest literal lacks of its place.
    len: u32,
    shift: u32,
    /// The text has been put together again up to this place.
    floor: u32,
    /// The repeats that `place` has passed.
    passed: u32,
    /// The start of the window, and how far it has been hashed.
    place: u32,
    hashed: u32,
    hash: u32,
    /// The place after the last control byte.
    clean: u32,
    /// The source that is being tried and the length so far, and the same for the best.
    source: u32,
    length: u32,
    best: [u32; 2],
}

impl Compress {
    /// Does a little, and says whether the job is done.
    #[inline(never)]
    pub fn step(&mut self, text: &mut Text, meter: &mut Meter) -> bool {
        text.charge(3, meter);
        let log = size_of_val(text.words) as u32 - text.scratch;
        match self.step {
            Step::Begin => self.begin(text),
            Step::Clear if text.clear_slots(&mut self.place, self.slots) => {}
            Step::Clear => (self.step, self.place) = (Step::Hash, 0),
            _ if !self.is_in_earnest && self.freed >= log / 8 => {
                (self.step, self.is_in_earnest) = (Step::Begin, true);
            }
            Step::Hash if self.place < self.len => self.look_up(text),
            Step::Hash if self.was_cramped && self.freed > 0 => self.step = Step::Begin,
            Step::Hash => return true,
            Step::First | Step::Second => self.extend(text),
        }
        false
    }

    fn begin(&mut self, text: &mut Text) {
        let repeats = text.fill.repeats;
        let latest = text.repeat(repeats);
        *self = Self {
            step: Step::Clear,
            is_in_earnest: self.is_in_earnest,
            slots: floor_power((text.scratch / 4).min(2 * text.fill.literals + 2) as usize) as u32,
            len: text.len(),
            shift: latest.saved.wrapping_sub(text.scratch),
            floor: latest.place + latest.saved - text.repeat(repeats.wrapping_sub(1)).saved,
            ..Self::zeroed()
        };
        if self.is_in_earnest {
            text.truncate(self.floor);
        }
    }

    /// The byte at `place`. Past the end it is a control byte.
    fn byte(&self, text: &Text, mut place: u32) -> u8 {
        if place < self.floor {
            return text.byte(&mut place);
        }
        let literal =
            bytemuck::must_cast_slice(text.words).get(place.wrapping_sub(self.shift) as usize);
        literal.copied().filter(|_| place < self.len).unwrap_or(CONTROL)
    }

    /// The slot for the first place of the window, or for the latest repeat that began with it.
    fn slot<'t>(&self, text: &'t mut Text, is_latest: bool) -> &'t mut u32 {
        text.slot(scatter(self.hash) >> 4 & (self.slots - 2) | u32::from(is_latest))
    }

    /// Hashes one more byte, and once the window is whole, looks it up.
    fn look_up(&mut self, text: &mut Text) {
        let byte = self.byte(text, self.hashed);
        self.hash = (self.hash << (32 / WINDOW)).wrapping_add(scatter(byte.into()));
        self.hashed += 1;
        if byte >= CONTROL {
            self.clean = self.hashed;
        }
        if self.hashed < self.place + WINDOW {
            return;
        } else if self.clean <= self.place {
            let first = self.slot(text, false);
            if *first == 0 {
                *first = self.place + 1;
            } else if self.place >= self.floor && !self.was_cramped {
                (self.step, self.source, self.length, self.best[1]) =
                    (Step::First, *first - 1, 0, 0);
                return;
            }
        }
        self.move_on(text);
    }

    /// Moves the window past an earlier repeat, or else by one byte, which stays a literal.
    fn move_on(&mut self, text: &mut Text) {
        let next = text.repeat(self.passed + 1);
        if self.passed < text.fill.repeats && next.place <= self.place {
            let end = next.place + next.saved - text.repeat(self.passed).saved;
            self.passed += 1;
            return self.pass_repeat(end, text);
        } else if self.place == self.floor {
            if self.is_in_earnest {
                let (byte, mut offset) =
                    (self.byte(text, self.place), text.scratch + text.fill.literals);
                text.writer(&mut offset).byte(byte);
                text.fill.literals += 1;
            }
            self.floor += 1;
        }
        self.place += 1;
    }

    /// Enters the repeat that begins with the window, and moves on to its last window.
    fn pass_repeat(&mut self, end: u32, text: &mut Text) {
        *self.slot(text, true) = self.place + 1;
        self.place = end.saturating_sub(WINDOW).max(self.place + 1);
        self.hashed = self.place;
    }

    /// Makes the repeat one byte longer, if it can be. Otherwise it tries the other source, or ends.
    fn extend(&mut self, text: &mut Text) {
        let (byte, earlier) =
            (self.byte(text, self.place + self.length), self.source + self.length);
        if byte < CONTROL
            && byte == self.byte(text, earlier)
            && (earlier >= self.floor || text.depth() < DEEPEST)
        {
            self.length += 1;
            return;
        } else if self.length > self.best[1] {
            self.best = [self.source, self.length];
        }
        let latest = *self.slot(text, true);
        if self.step == Step::First && latest > 0 {
            (self.step, self.source, self.length) = (Step::Second, latest - 1, 0);
            return;
        }
        self.step = Step::Hash;
        let [source, length] = self.best;
        if length < 2 * ENTRY {
            return self.move_on(text);
        } else if self.is_in_earnest {
            let last = self.len.wrapping_sub(self.shift);
            if last + ENTRY * (text.fill.repeats + 1) > size_of_val(text.words) as u32 {
                self.was_cramped = true;
                return self.move_on(text);
            }
            text.append_repeat(source, length);
            self.passed += 1;
        }
        (self.freed, self.floor) = (self.freed + length - ENTRY, self.place + length);
        self.pass_repeat(self.floor, text);
    }
}
