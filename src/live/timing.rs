//! Checking times, loops and bursts against their limits.

use bytemuck::{Pod, Zeroable};

use super::{Kind, Room, Tables, part, product};
use crate::Symbol;
use crate::model::{Mode, Period, Step};

/// By which symbol a state was last left in a case, and how many times in a row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(4))]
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
        let before = if self.symbol == symbol { u32::from(self.length) } else { 0 };
        *self = Self { symbol, length: (before + 1).min(u16::MAX.into()) as u16 };
        before
    }

    /// Lets it go on until it ends.
    pub fn excuse(&mut self) {
        self.length = u16::MAX;
    }
}

/// When a symbol last occurred in a stream.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Beat {
    pub time: u32,
    /// The length of its burst so far, as its bit of [`Period::bursts`], or one of the values below.
    pub burst: u32,
}

/// The time is known, but not where the burst began.
pub(super) const MID_BURST: u32 = 0;
/// Not even the time is known.
const SILENT: u32 = u32::MAX;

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
}

impl<'a> Timing<'a> {
    pub fn start(&mut self, tables: &mut Tables<'a>, room: &Room) {
        if room.has_timing {
            let symbols = if room.mode == Mode::Stream { room.symbols } else { 0 };
            self.steps = tables.take(room.edges);
            self.runs = tables.take(product(room.cases, room.states));
            self.periods = tables.take(symbols);
            self.beats = tables.take(product(room.cases, symbols));
            self.patience = tables.take(room.states);
            self.steps.fill(Step::FREE);
            self.periods.fill(Period::FREE);
        }
    }

    pub fn runs_of(&mut self, slot: usize) -> &mut [Run] {
        part(self.runs, slot, self.patience.len())
    }

    pub fn beats_of(&mut self, slot: usize) -> &mut [Beat] {
        part(self.beats, slot, self.periods.len())
    }
}

/// What is wrong, and by how much: an [`Alarm`](super::Alarm) that does not yet say where.
pub(super) struct Breach {
    pub kind: Kind,
    pub found: u32,
    pub limit: u32,
}

impl Breach {
    pub fn of_order(kind: Kind) -> Self {
        Self { kind, found: 0, limit: 0 }
    }

    /// For a time that is not from `least` to `most`.
    pub fn of_time(gap: u32, least: u32, most: u32) -> Self {
        let (kind, limit) =
            if gap < least { (Kind::TooEarly, least) } else { (Kind::TooLate, most) };
        Self { kind, found: gap, limit }
    }
}

impl Beat {
    pub const SILENT: Self = Self { time: 0, burst: SILENT };

    #[inline(always)]
    pub fn is_silent(&self) -> bool {
        self.burst == SILENT
    }

    /// Takes the symbol's next occurrence. If that may break a limit, it says so and changes nothing.
    #[inline(always)]
    pub fn follow(&mut self, period: &Period, time: u32) -> bool {
        let gap = time.wrapping_sub(self.time);
        if gap < period.least || gap > period.most {
            return false;
        }
        let (burst, allowed) = (self.burst, period.bursts);
        self.burst = if allowed == 0 {
            MID_BURST
        } else if gap <= period.pause {
            // Some length that is allowed must be longer.
            if burst > allowed >> 1 {
                return false;
            }
            burst << 1
        } else {
            if burst & !allowed != 0 || burst == SILENT {
                return false;
            }
            1
        };
        self.time = time;
        true
    }

    /// Takes an occurrence that [`Self::follow`] has refused, and says why, unless it is the first.
    pub fn recover(&mut self, period: &Period, time: u32) -> Option<Breach> {
        let (gap, burst) = (time.wrapping_sub(self.time), self.burst);
        let is_new = burst != SILENT && gap > period.pause;
        *self = Self { time, burst: is_new.into() };
        if burst == SILENT {
            return None;
        } else if gap < period.least || gap > period.most {
            return Some(Breach::of_time(gap, period.least, period.most));
        }
        let length = shortest(burst);
        Some(if is_new {
            let limit = shortest(period.bursts & burst.wrapping_neg());
            Breach { kind: Kind::TooSeldom, found: length, limit }
        } else {
            Breach { kind: Kind::TooOften, found: length + 1, limit: length }
        })
    }
}

/// The least of some lengths of burst, which are given as bits.
#[inline(never)]
fn shortest(lengths: u32) -> u32 {
    lengths.trailing_zeros() + 1
}
