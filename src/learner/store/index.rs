//! The index of the records, by which a trace that comes again is stored as a count.
//!
//! It is a hash table in the scratch, so it is built anew after any other job has used that.

use super::log::{Fill, Log};
use super::record::Header;
use super::text::{Reader, Token, Writer};
use crate::learner::work::{Checked, Fault, Meter, Table, clear, floor_power, scatter};

/// A search gives up after this many slots. Two equal records then cost room, and no more.
const MOST_PROBES: u32 = 16;

/// The hash of a record, from that of its earlier tokens.
#[inline(always)]
pub(in crate::learner) fn extend(hash: u32, token: Token) -> u32 {
    let code = match token {
        Token::Symbol(symbol) => u32::from(symbol) + 2,
        _ => 1,
    };
    (hash.rotate_left(5) ^ code).wrapping_mul(0x9E37_79B1)
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Index {
    /// The slots in use, a power of two. Zero if the index must be built.
    slots: usize,
    /// The records that have ended.
    pub records: u32,
    /// The place of the last record, and the hash of its tokens so far.
    pub last: u32,
    pub hash: u32,
}

impl Index {
    pub fn is_built(&self) -> bool {
        self.slots > 0
    }

    /// Notes that the scratch has been written over.
    pub fn discard(&mut self) {
        self.slots = 0;
    }

    /// The slots for this many records. It depends on nothing else, so neither do the searches.
    fn slots_for(records: u32, room: usize) -> usize {
        let mut slots = 64;
        while slots / 2 <= records as usize && slots <= room {
            slots *= 8;
        }
        slots.min(floor_power(room))
    }

    #[inline(always)]
    fn slot(&self, probe: u32) -> usize {
        (scatter(self.hash) >> 4).wrapping_add(probe) as usize & (self.slots - 1)
    }

    /// What a slot holds: the place plus one, and above it as much of the hash as fits.
    fn entry(&self, places: u32) -> u32 {
        self.hash & !places | (self.last + 1)
    }
}

/// Builds the index. `places` is a mask of the bits that any place plus one can have.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Build {
    cleared: usize,
    place: u32,
    /// Inside a record, whether a later trace can be counted as a copy of it.
    inside: Option<bool>,
}

impl Build {
    #[inline(never)]
    pub fn run(
        &mut self,
        index: &mut Index,
        (log, table, places): (&Log, &mut [u32], u32),
        meter: &mut Meter,
    ) -> Checked<bool> {
        let slots = Index::slots_for(index.records, table.len());
        let table = table.get_mut(..slots).ok_or(Fault)?;
        while self.cleared < slots {
            if !meter.tick() {
                return Ok(false);
            }
            clear(table, self.cleared, 16);
            self.cleared += 16;
        }
        let Ok(text) = &log.text() else { return Err(Fault) };
        let mut reader = text.reader(self.place);
        index.slots = slots;
        while reader.place() < text.len() && meter.tick() {
            meter.charge(text.toll());
            self.step(&mut reader, index, table, places)?;
        }
        self.place = reader.place();
        let is_done = self.place == text.len();
        index.slots = if is_done { slots } else { 0 };
        Ok(is_done)
    }

    /// Reads a header or a token. At the end of a record, it enters that in the table.
    #[cfg_attr(target_os = "none", inline(never))]
    fn step(
        &mut self,
        reader: &mut Reader,
        index: &mut Index,
        table: &mut [u32],
        places: u32,
    ) -> Checked {
        let Some(is_wanted) = self.inside else {
            (index.last, index.hash) = (reader.place(), 0);
            self.inside = Some(!Header::read(reader)?.is_retained);
            return Ok(());
        };
        let token = reader.token()?;
        index.hash = extend(index.hash, token);
        if let Token::End | Token::Cut = token {
            self.inside = None;
            for probe in 0..if is_wanted { MOST_PROBES } else { 0 } {
                if let slot @ 0 = table.item_mut(index.slot(probe))? {
                    *slot = index.entry(places);
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Files the record that has just ended: as a further copy of an equal one, or else as new.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct File {
    probe: u32,
    /// How many bytes of the record in this slot are known to be equal.
    equal: u32,
}

impl File {
    #[inline]
    pub fn run(
        &mut self,
        index: &mut Index,
        (log, table, places): (&mut Log, &mut [u32], u32),
        meter: &mut Meter,
    ) -> Checked<bool> {
        while self.probe < MOST_PROBES {
            let slot = table.item_mut(index.slot(self.probe))?;
            if *slot == 0 {
                *slot = index.entry(places);
                break;
            } else if (*slot ^ index.hash) & !places == 0 {
                match self.merge((*slot & places).wrapping_sub(1), index.last, log, meter)? {
                    Some(false) => {}
                    outcome => return Ok(outcome.is_some()),
                }
            }
            *self = Self { probe: self.probe + 1, equal: 0 };
        }
        index.records += 1;
        if index.slots != Index::slots_for(index.records, table.len()) {
            index.discard();
        }
        Ok(true)
    }

    /// Whether the record at `new` is a copy of that at `old`, and has now become a count there.
    /// None if the meter ran out.
    fn merge(
        &mut self,
        old: u32,
        new: u32,
        log: &mut Log,
        meter: &mut Meter,
    ) -> Checked<Option<bool>> {
        const HEADER: u32 = Header::LONGEST as u32;
        let Ok(text) = &log.text() else { return Err(Fault) };
        let length = text.len() - new - HEADER;
        while self.equal < length {
            if !meter.tick() {
                return Ok(None);
            }
            let theirs = text.run(old + HEADER + self.equal)?;
            let ours = text.run(new + HEADER + self.equal)?;
            let bytes = theirs.len().min(ours.len()).min(32);
            if theirs
                .get(..bytes)
                .unwrap_or_default()
                .iter()
                .zip(ours)
                .any(|(one, other)| one != other)
            {
                return Ok(Some(false));
            }
            // Four bytes take about a unit of work.
            meter.charge(bytes / 4 + 2 * text.toll());
            self.equal += bytes as u32;
        }
        let stored = |at: usize| text.literals.get(at..).and_then(<[_]>::first_chunk).ok_or(Fault);
        let (mut first, rest) = (text.offset(old)?, Fill::before(new, text)?);
        let Some(sum) = Header::sum(stored(first)?, stored(rest.literals)?) else {
            return Ok(Some(false));
        };
        Writer { bytes: log.bytes(), len: &mut first }.put(sum)?;
        *log.fill = rest;
        Ok(Some(true))
    }
}
