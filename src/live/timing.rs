//! Checking times, loops and bursts against their limits.

use bytemuck::{Pod, Zeroable};

use super::{Alarm, Kind, Room, Tables};
use crate::Symbol;
use crate::memory::Cells;
use crate::model::{Mode, Period, Step};

/// By which symbol a state was last left in a case, and how many times in a row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Run {
    pub symbol: Symbol,
    pub length: u16,
}

impl Run {
    /// The state has not been left since the session began.
    pub const NONE: Self = Self { symbol: Symbol::MAX - 1, length: 0 };
    /// The state may have been left unseen.
    pub const UNKNOWN: Self = Self { symbol: Symbol::MAX, length: 0 };

    /// Counts a passage, and gives the number of those before it.
    #[inline(always)]
    pub fn extend(&mut self, symbol: Symbol) -> u32 {
        if self.symbol != symbol {
            *self = Self { symbol, length: 0 };
        }
        let before = self.length;
        if let Some(length) = before.checked_add(1) {
            self.length = length;
        }
        before.into()
    }
}

/// When a symbol last occurred in a stream.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Beat {
    pub time: u32,
    /// The events of its burst so far, or one of the two values below.
    pub burst: u32,
}

/// The time is known, but not where the burst began.
pub(super) const MID_BURST: u32 = 0;
/// Not even the time is known.
pub(super) const SILENT: u32 = u32::MAX;

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Timing<'a> {
    /// For each edge. All of these tables are empty without timing.
    pub steps: &'a mut [Step],
    /// For each case and state.
    pub runs: &'a mut [Run],
    /// For each symbol, in a stream.
    pub periods: &'a mut [Period],
    /// For each case and symbol, in a stream.
    pub beats: &'a mut [Beat],
    /// For each state, the longest that the next event may take.
    pub patience: &'a mut [u32],
    /// The shortest of all upper limits. Nothing can become overdue sooner after it happens.
    pub soonest: u32,
    /// Nothing is overdue for `quiet` ticks from `checked` on.
    pub checked: u32,
    pub quiet: u32,
}

impl<'a> Timing<'a> {
    pub fn start(&mut self, tables: &mut Tables<'a>, room: &Room) {
        if room.has_timing {
            let symbols = if room.mode == Mode::Stream { room.symbols } else { 0 };
            self.steps = tables.take(room.edges);
            self.runs = tables.take(room.cases.saturating_mul(room.states));
            self.periods = tables.take(symbols);
            self.beats = tables.take(room.cases.saturating_mul(symbols));
            self.patience = tables.take(room.states);
        }
    }

    /// Forgets how often the loops of a case have run.
    pub fn reset_runs(&mut self, slot: usize, run: Run) {
        let states = self.patience.len();
        (0..states).for_each(|state| self.runs.put(slot * states + state, run));
    }

    /// Lets the loops of a case run on until they end. Else each edge of one would raise its alarm.
    #[inline(never)]
    pub fn excuse_runs(&mut self, slot: usize) {
        let states = self.patience.len();
        self.runs.iter_mut().skip(slot * states).take(states).for_each(|run| run.length = u16::MAX);
    }

    pub fn reset_beats(&mut self, slot: usize) {
        let (symbols, beat) = (self.periods.len(), Beat { time: 0, burst: SILENT });
        (0..symbols).for_each(|symbol| self.beats.put(slot * symbols + symbol, beat));
    }

    /// Whether something that happened at `time` has waited longer than `most`. If not, the monitor
    /// need not look again before it has.
    pub fn is_overdue(&mut self, time: u32, most: u32) -> Option<Alarm> {
        // An event may be stamped a little later than the clock was read.
        let waited = (self.checked.wrapping_sub(time) as i32).max(0) as u32;
        match most.checked_sub(waited) {
            Some(left) => self.quiet = self.quiet.min(left),
            None => return Some(Alarm::new(Kind::Overdue, waited, most)),
        }
        None
    }
}

/// The alarm for a time that is not from `least` to `most`.
pub(super) fn mistimed(gap: u32, least: u32, most: u32) -> Alarm {
    let (kind, limit) = if gap < least { (Kind::TooEarly, least) } else { (Kind::TooLate, most) };
    Alarm::new(kind, gap, limit)
}

impl Beat {
    /// Takes the symbol's next occurrence. If that breaks a limit, it says so and changes nothing.
    #[inline(always)]
    pub fn follow(&mut self, period: &Period, time: u32) -> bool {
        let (gap, burst) = (time.wrapping_sub(self.time), self.burst);
        if burst == SILENT {
            self.burst = MID_BURST;
        } else if gap < period.least || gap > period.most {
            return false;
        } else if period.bursts != 0 {
            // The lowest bit is for a burst that ends here, and the others are for longer ones.
            let lengths = period.bursts.wrapping_shr(burst.wrapping_sub(1));
            self.burst = match (gap > period.pause, burst == MID_BURST) {
                (is_new, true) => is_new.into(),
                (true, false) if lengths & 1 == 1 => 1,
                (false, false) if lengths > 1 => burst + 1,
                _ => return false,
            };
        }
        self.time = time;
        true
    }

    /// Takes an occurrence that [`Self::follow`] has refused, and says why.
    pub fn recover(&mut self, period: &Period, time: u32) -> Alarm {
        let (gap, burst) = (time.wrapping_sub(self.time), self.burst);
        let is_new = gap > period.pause;
        *self = Self { time, burst: is_new.into() };
        if gap < period.least || gap > period.most {
            mistimed(gap, period.least, period.most)
        } else if is_new {
            let longer = period.bursts.wrapping_shr(burst);
            Alarm::new(Kind::TooSeldom, burst, burst + 1 + longer.trailing_zeros())
        } else {
            Alarm::new(Kind::TooOften, burst + 1, burst)
        }
    }
}
