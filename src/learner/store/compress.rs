//! Compression: long repeats in the latest literals become back-references. It loses nothing.
//!
//! For each string of [`WINDOW`] bytes, a hash table gives two sources to try: its first place, and
//! the latest repeat that began with it. Neither is deep inside a repeat, so making the table takes
//! time only for what is stored.

use super::log::Log;
use super::text::{CONTROL, DEEPEST, Repeat, Text};
use crate::learner::work::{Checked, Fault, Meter, Table, clear, floor_power, scatter};

/// The bytes that the rolling hash covers.
const WINDOW: u32 = 16;
/// A shorter repeat would save too little beside its entry in the table.
const SHORTEST: u32 = 2 * size_of::<Repeat>() as u32;

/// The job runs twice. The first time it changes nothing, and only finds whether it is worth while.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Compress {
    is_trial: bool,
    /// The table had no room for a repeat. It has once the literals have closed up.
    was_cramped: bool,
    /// The bytes that are still to be freed for it to be worth while.
    wanted: usize,
    cleared: usize,
    /// The next place to hash, and the hash of the `run` bytes of symbols before it.
    place: u32,
    hash: u32,
    run: u32,
    /// No new repeat starts before this place.
    floor: u32,
    /// A repeat that is being extended: its place, its source and its length so far.
    found: Option<[u32; 3]>,
    /// The same for the other source. Its length is zero until it has been tried.
    other: Option<[u32; 3]>,
    /// As [`Text::gap`].
    gap: [u32; 2],
}

impl Compress {
    pub fn new(wanted: usize) -> Self {
        Self { is_trial: true, wanted, ..Self::default() }
    }

    #[inline(never)]
    pub fn run(&mut self, log: &mut Log, table: &mut [u32], meter: &mut Meter) -> Checked<bool> {
        let slots = floor_power(table.len().min(2 * log.fill.literals).max(2));
        let table = table.get_mut(..slots).ok_or(Fault)?;
        meter.repeat(|meter| self.step(log, table, meter))
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn step(&mut self, log: &mut Log, table: &mut [u32], meter: &mut Meter) -> Checked<bool> {
        let text = Text { gap: self.gap, ..log.text()? };
        meter.charge(3 + text.toll());
        if self.cleared < table.len() {
            if self.cleared == 0 {
                let latest = text.repeats.first().copied().unwrap_or_default();
                self.floor = latest.place + latest.saved - text.saved(1);
                (self.gap[0], self.place, self.run) = (self.floor, 0, 0);
                // The latest repeat may go on in the new literals.
                let so_far = [latest.place, latest.source, self.floor - latest.place];
                self.found = Some(so_far).filter(|_| self.floor > 0);
            }
            clear(table, self.cleared, 32);
            self.cleared += 32;
        } else if self.is_trial && self.wanted == 0 {
            *self = Self::default();
        } else if self.gap[0] < self.settled(&text) {
            // Literals that no repeat can take any more close up.
            let offset = (self.gap[0] - text.saved(0)) as usize;
            let byte = *log.bytes().item(offset + self.gap[1] as usize)?;
            *log.bytes().item_mut(offset)? = byte;
            self.gap[0] += 1;
        } else if let Some(found) = self.found {
            if !self.extend(&text, found)? {
                self.found = None;
                match self.other.take() {
                    Some(untried @ [.., 0]) if found[2] > 0 => {
                        (self.found, self.other) = (Some(untried), Some(found))
                    }
                    Some(other) if other[2] > found[2] || found[2] == 0 => {
                        self.take_out(log, other)?
                    }
                    _ => self.take_out(log, found)?,
                }
            }
        } else if self.place < text.len() {
            self.scan(&text, table)?;
        } else {
            log.fill.literals -= self.gap[1] as usize;
            if !self.was_cramped || self.gap[1] == 0 {
                return Ok(true);
            }
            *self = Self::default();
        }
        Ok(false)
    }

    /// The place before which no further repeat will start.
    fn settled(&self, text: &Text) -> u32 {
        match self.found {
            Some([place, ..]) => place,
            None if self.place == text.len() => self.place,
            None => self.place.saturating_sub(WINDOW),
        }
    }

    fn slot(&self, table: &[u32]) -> usize {
        (scatter(self.hash) >> 4) as usize & table.len().wrapping_sub(2)
    }

    /// Hashes one more byte, and looks the window up.
    fn scan(&mut self, text: &Text, table: &mut [u32]) -> Checked {
        let index = text.repeats.partition_point(|repeat| repeat.place + WINDOW > self.place);
        if let Some(repeat) = text.repeats.get(index) {
            let last = (repeat.place + repeat.saved - text.saved(index + 1)).saturating_sub(WINDOW);
            if self.place == repeat.place + WINDOW && self.run >= WINDOW {
                *table.item_mut(self.slot(table) | 1)? = repeat.place + 1;
            }
            if self.place < last {
                (self.place, self.run) = (last, 0);
            }
        }
        let byte = text.reader(self.place).byte()?;
        self.place += 1;
        self.hash = (self.hash << (32 / WINDOW)).wrapping_add(scatter(byte.into()));
        self.run = if byte < CONTROL { self.run + 1 } else { 0 };
        if self.run >= WINDOW {
            let (start, latest) =
                (self.place - WINDOW, table.item(self.slot(table) | 1)?.checked_sub(1));
            let slot = table.item_mut(self.slot(table))?;
            match slot.checked_sub(1) {
                None => *slot = start + 1,
                Some(source) if start >= self.floor => {
                    (self.found, self.other) =
                        (Some([start, source, 0]), latest.map(|latest| [start, latest, 0]));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    /// Makes the repeat one byte longer, if it can be.
    fn extend(&mut self, text: &Text, [place, source, length]: [u32; 3]) -> Checked<bool> {
        let earlier = source + length.checked_rem(place.wrapping_sub(source)).ok_or(Fault)?;
        let (run, byte) = (text.locate(earlier)?, text.reader(place + length).byte()?);
        self.found = Some([place, source, length + 1]);
        Ok(byte < CONTROL && byte == *text.literals.item(run.offset)? && run.depth < DEEPEST)
    }

    /// Replaces the literals of a repeat by an entry in the table, if that pays.
    fn take_out(&mut self, log: &mut Log, [place, source, length]: [u32; 3]) -> Checked {
        let (is_new, end) = (place >= self.floor, place + length);
        let entry = if is_new { size_of::<Repeat>() } else { 0 };
        if is_new && length < SHORTEST {
            return Ok(());
        }
        let gain = end - place.max(self.floor);
        if self.is_trial {
            self.wanted = self.wanted.saturating_sub(gain as usize - entry);
        } else if log.fill.bytes() + entry > size_of_val(log.words) {
            (self.was_cramped, self.place) = (true, log.len() - self.gap[1]);
            return Ok(());
        } else {
            let saved = log.len() - log.fill.literals as u32 + gain;
            *log.latest_repeat(is_new)? = Repeat { place, source, saved };
            self.gap[1] += gain;
        }
        if self.is_trial && is_new && self.place < end - WINDOW {
            (self.place, self.run) = (end - WINDOW, 0);
        }
        (self.floor, self.gap[0]) = (end, end);
        Ok(())
    }
}
