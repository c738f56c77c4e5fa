//! Snapshots of version 1. Their edges are kept with their counts, and their log is fed anew.

use super::Needs;
use super::frame::Frame;
use crate::learner::Learner;
use crate::learner::knowledge::{Position, RESERVE, Totals};
use crate::learner::store::graph::mark;
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::token::Token;
use crate::limits::MAX_SYMBOL;
use crate::{Error, Result, Symbol};

/// The numbers in the log. The others stand for symbols.
const END: u32 = 0;
const CUT: u32 = 1;
const BAD: u32 = 2;
const JUMP: u32 = 3;
const SYMBOLS: u32 = 4;

/// Takes a number in LEB128 off the front of `log`. If there is none, it gives one that means nothing.
fn number(log: &mut &[u8]) -> u32 {
    let (mut number, mut shift) = (0, 0);
    while shift < 21
        && let Some(&byte) = log.split_off_first()
    {
        number |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
    u32::MAX
}

fn symbol(number: u32) -> Option<Symbol> {
    number.try_into().ok().filter(|&symbol| symbol <= MAX_SYMBOL)
}

/// The bytes that the bad trace at the front of `log` will take.
fn bad_bytes(mut log: &[u8]) -> Option<usize> {
    let mut bytes = Header::SHORTEST + 1;
    loop {
        match number(&mut log) {
            CUT => return Some(bytes),
            other => bytes += Token::Symbol(symbol(other.wrapping_sub(SYMBOLS))?).len(),
        }
    }
}

impl Learner<'_> {
    #[inline(never)]
    pub(super) fn migrate(&mut self, frame: &Frame, needs: &mut Needs) -> Result<()> {
        let mut log = frame.log;
        while !log.is_empty() {
            match number(&mut log) {
                BAD => needs.permanent += bad_bytes(log).ok_or(Error::Malformed)?,
                JUMP => _ = number(&mut log),
                _ => {}
            }
        }
        needs.log = RESERVE;
        self.make_layout(needs)?;
        // No trace in the log may bear witness to the edges.
        self.load_edges(frame, needs.states, mark::PINNED)?;
        self.known.totals.permanent_bytes = needs.permanent as u32;

        let Totals { traces, symbols, forgotten, .. } = self.known.totals;
        log = frame.log;
        if number(&mut log) != CUT {
            return Err(Error::Malformed);
        }
        while !log.is_empty() {
            self.migrate_next(&mut log)?;
        }
        let totals = &mut self.known.totals;
        (totals.traces, totals.symbols) = (traces, symbols);
        totals.forgotten = totals.forgotten.min(traces + symbols).max(forgotten);
        Ok(())
    }

    /// Feeds what is at the front of `log`.
    #[inline(never)]
    fn migrate_next(&mut self, log: &mut &[u8]) -> Result<()> {
        let (first, open_ended) = (number(log), self.known.settings.open_ended);
        let bytes = if first == BAD { bad_bytes(log).ok_or(Error::Malformed)? } else { 0 };
        self.insist_on_room(bytes)?;
        let is_between = self.known.position == Position::Between;
        match first {
            END if !open_ended => self.finish(1),
            CUT if open_ended => self.finish(1),
            CUT if is_between => {}
            CUT => self.close(Token::Cut, 1),
            BAD if is_between && !(open_ended && bytes == Header::SHORTEST + 1) => {
                let next = || symbol(number(log).wrapping_sub(SYMBOLS));
                self.write_permanent(Kind::Bad, &mut core::iter::from_fn(next));
                self.known.totals.bad_traces += 1;
                self.agenda.heed_constraints();
            }
            JUMP if is_between => {
                self.begin_record(Kind::Fragment, 1);
                self.append(Token::Symbol(symbol(number(log)).ok_or(Error::Malformed)?), 1);
            }
            other => {
                return self.try_push(symbol(other.wrapping_sub(SYMBOLS)).ok_or(Error::Malformed)?);
            }
        }
        Ok(())
    }
}
