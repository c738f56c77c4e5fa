//! Snapshots of version 1. Their edges are kept with their counts, and their log is fed anew.

use super::frame::Frame;
use crate::learner::Learner;
use crate::learner::knowledge::{Position, RESERVE, Totals};
use crate::learner::store::graph::mark;
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::Token;
use crate::limits::MAX_SYMBOL;
use crate::{Error, Result};

/// The numbers in the log. The others stand for symbols.
const END: u32 = 0;
const CUT: u32 = 1;
const BAD: u32 = 2;
const JUMP: u32 = 3;
const SYMBOLS: u32 = 4;

/// Takes a number in LEB128 off the front of `log`.
fn number(log: &mut &[u8]) -> Result<u32> {
    let mut number = 0;
    for shift in [0, 7, 14] {
        let byte = *log.split_off_first().ok_or(Error::Malformed)?;
        number |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(Error::Malformed)
}

fn symbol(number: u32) -> Result<u16> {
    number.try_into().ok().filter(|&symbol| symbol <= MAX_SYMBOL).ok_or(Error::Malformed)
}

/// The bytes that the bad trace at the front of `log` will take.
fn bad_bytes(mut log: &[u8]) -> Result<usize> {
    let mut bytes = Header::SHORTEST + 1;
    loop {
        match number(&mut log)? {
            CUT => return Ok(bytes),
            other => bytes += Token::Symbol(symbol(other.wrapping_sub(SYMBOLS))?).len(),
        }
    }
}

impl Learner<'_> {
    /// Divides the block, and takes over the edges.
    #[inline(never)]
    fn migrate_edges(&mut self, frame: &Frame, states: usize) -> Result<()> {
        let (mut log, mut permanent) = (frame.log, 0);
        while !log.is_empty() {
            match number(&mut log)? {
                BAD => permanent += bad_bytes(log)?,
                JUMP => _ = number(&mut log)?,
                _ => {}
            }
        }
        let needs = [frame.edges.len(), states, RESERVE];
        self.make_layout([0; 3], needs, &|layout| layout.room_for_permanent() >= permanent)?;
        // No trace in the log may bear witness to them.
        self.load_edges(frame.edges, states, |_| mark::PINNED)?;
        self.known.totals.permanent_bytes = permanent as u32;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn migrate(&mut self, frame: &Frame, states: usize) -> Result<()> {
        self.migrate_edges(frame, states)?;
        let Totals { traces, symbols, forgotten, .. } = self.known.totals;
        let log = &mut frame.log.strip_prefix(&[CUT as u8]).ok_or(Error::Malformed)?;
        while !log.is_empty() {
            let is_between = self.known.position == Position::Between;
            match number(log)? {
                END if !self.known.settings.open_ended => self.end()?,
                CUT if self.known.settings.open_ended => self.end()?,
                CUT => {
                    self.gap()?;
                    self.known.position = Position::Between;
                }
                BAD if is_between => self.migrate_bad_trace(log)?,
                JUMP if is_between => {
                    let state = symbol(number(log)?)?;
                    self.insist(|learner| learner.make_room(0))?;
                    self.begin_record(Kind::Fragment, 1)?;
                    self.append(&[state])?;
                }
                other => self.push(symbol(other.wrapping_sub(SYMBOLS))?)?,
            }
        }
        (self.known.totals.traces, self.known.totals.symbols) = (traces, symbols);
        self.known.totals.forgotten =
            self.known.totals.forgotten.min(traces + symbols).max(forgotten);
        Ok(())
    }

    fn migrate_bad_trace(&mut self, log: &mut &[u8]) -> Result<()> {
        let bytes = bad_bytes(log)?;
        if self.known.settings.open_ended && bytes == Header::SHORTEST + 1 {
            return Err(Error::Malformed);
        }
        let next = || number(log).ok()?.checked_sub(SYMBOLS).map(|symbol| symbol as u16);
        self.insist(|learner| learner.make_room(bytes))?;
        self.write_permanent(Kind::Bad, &mut core::iter::from_fn(next))?;
        self.known.totals.bad_traces += 1;
        self.agenda.heed_constraints(&mut self.known);
        Ok(())
    }
}
