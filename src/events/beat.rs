//! What is kept of one symbol of a stream: when it came, how its sender's clock runs, and where the
//! fields of its payload are.
//!
//! The sender's clock is followed as by a phase-locked loop. Jitter moves single events off it. A lost
//! or an extra event moves all that follow by a whole period, which makes a *slip*.

use bytemuck::{Pod, Zeroable};

use crate::model::{Counter, Cycle};

/// So many gaps give a first period.
pub(crate) const WARM: u8 = 16;

/// After so many, the clock is known well enough to have slipped or drifted.
pub(crate) const SETTLED: u8 = 64;

/// A longer gap counts as this long in a period or a mean, which keeps their sums in range.
const LONGEST: u32 = 1 << 29;

/// Where the mean of the latest gaps begins. It takes some 70 events to come down to 5 ms.
const UNHURRIED: u32 = 1 << 26;

/// A sender may repeat a changed payload at once, this many times.
const REPEATS: u8 = 2;

// The flags of a beat.

/// It has come since the last gap. Otherwise its time is that of the gap.
const HEARD: u8 = 1;
/// All traffic has paused since it last came.
const PAUSED: u8 = 2;
/// It may still be catching up after that.
const SETTLING: u8 = 4;
/// Its silence has been told.
const TOLD: u8 = 8;
/// The last count of its counter is known.
const COUNTED: u8 = 16;
/// Its fields may have moved on in a pause, however short.
const BLIND: u8 = 32;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Beat {
    /// When it last came.
    pub time: u32,
    /// The period of its sender's clock, and how far its last event was behind that clock.
    pub period: u32,
    lag: i32,
    /// The mean of its latest gaps.
    pub recent: u32,
    /// Its gaps so far, up to 255.
    pub gaps: u8,
    /// How many events in a row were half a period late or, below zero, early.
    pub slip: i8,
    /// The events in its burst so far, or zero if that is not known.
    pub burst: u8,
    flags: u8,
    /// A hash of its last payload, and how many times in a row that has come again.
    digest: u8,
    repeats: u8,
    /// The count of its counter, and the places in its cycle that may come next.
    count: u8,
    places: u8,
}

/// The time since a symbol last came, and what it is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// It comes for the first time since a gap in the traffic, which was so long ago.
    First(u32),
    /// A pause of all traffic may have shortened it.
    Disturbed(u32),
    /// It is the first usual one after a pause, in which events were lost.
    AfterLoss(u32),
    Steady(u32),
}

impl Beat {
    /// That of a symbol that has not come in a recording that begins `now`.
    pub fn new(now: u32) -> Self {
        let places = Cycle::ANYWHERE;
        Self { time: now, recent: UNHURRIED, repeats: u8::MAX, places, ..Self::zeroed() }
    }

    #[inline(always)]
    pub fn is_heard(&self) -> bool {
        self.flags & HEARD != 0
    }

    #[inline(always)]
    pub fn is_told(&self) -> bool {
        self.flags & TOLD != 0
    }

    /// Whether its fields may have moved on unseen.
    #[inline(always)]
    pub fn is_interrupted(&self) -> bool {
        self.flags & (HEARD | BLIND) != HEARD
    }

    /// Says that events were lost until `now`.
    pub fn lose(&mut self, now: u32) {
        (self.time, self.flags) = (now, self.flags & TOLD);
    }

    /// Says that its silence has been told. When it comes again, that is as after a gap.
    pub fn tell(&mut self) {
        self.flags = TOLD;
    }

    /// Says that all traffic has paused at `now`. Its events may have been held back, or lost. A pause
    /// that is short beside its gaps just counts as time.
    pub fn pause(&mut self, now: u32, ticks: u32) {
        if ticks <= self.period.max(now.wrapping_sub(self.time)) / 8 {
            (self.time, self.flags) = (self.time.wrapping_sub(ticks), self.flags | BLIND);
        } else {
            self.lag = self.lag.saturating_add_unsigned(ticks);
            self.flags |= BLIND | PAUSED | SETTLING;
        }
    }

    /// Takes its last event to have been on time, and lets the next come at any time.
    pub fn rephase(&mut self) {
        (self.lag, self.slip) = (0, 0);
        self.flags |= SETTLING;
    }

    /// Whether its last event was early by its sender's clock, and not just soon after a late one.
    pub fn is_ahead(&self) -> bool {
        self.gaps < WARM || self.lag < -((self.period / 4) as i32)
    }

    /// Takes an occurrence.
    #[inline(always)]
    pub fn take(&mut self, now: u32) -> Gap {
        let gap = now.wrapping_sub(core::mem::replace(&mut self.time, now));
        let ticks = gap.min(LONGEST);
        let error = self.lag.saturating_add(ticks as i32 - self.period.min(LONGEST) as i32);
        if self.flags & !COUNTED != HEARD
            && let Some(gap) = self.resume(gap, error)
        {
            return gap;
        }
        self.recent = self.recent - self.recent / 8 + ticks / 8;
        if self.gaps < WARM {
            self.warm_up(ticks);
        } else {
            self.follow(ticks, error);
        }
        Gap::Steady(gap)
    }

    /// Takes an occurrence after something has happened. It gives none if that is over.
    #[inline(never)]
    fn resume(&mut self, gap: u32, error: i32) -> Option<Gap> {
        self.flags &= !BLIND;
        if self.flags & !COUNTED == HEARD {
            return None;
        }
        let (flags, half) = (self.flags, (self.period / 2) as i32);
        (self.flags, self.lag, self.slip, self.burst) = (HEARD | flags & COUNTED, 0, 0, 0);
        if flags & HEARD == 0 {
            self.recent = UNHURRIED;
            Some(Gap::First(gap))
        } else if flags & PAUSED != 0 || gap < half as u32 && error > -half {
            (self.flags, self.lag) = (self.flags | SETTLING, error);
            Some(Gap::Disturbed(gap))
        } else if gap < half as u32 {
            None
        } else if error > half && self.gaps > 0 {
            Some(Gap::AfterLoss(gap))
        } else {
            Some(Gap::Disturbed(gap))
        }
    }

    #[inline(never)]
    fn warm_up(&mut self, gap: u32) {
        self.gaps += 1;
        let change = (gap as i32 - self.period.min(LONGEST) as i32).checked_div(self.gaps.into());
        self.period = self.period.wrapping_add_signed(change.unwrap_or(0));
    }

    /// Pulls the clock an eighth of the way to the event, and its period much less.
    #[inline(always)]
    fn follow(&mut self, gap: u32, error: i32) {
        let half = (self.period.min(LONGEST) / 2) as i32;
        let mut pull = error;
        if error > half {
            // Events that were held back come at once, and say nothing.
            self.slip = self.slip.max(0).saturating_add((gap >= half as u32).into());
            (self.lag, pull) = (error.min(4 * half), half);
        } else if error < -half {
            self.slip = self.slip.min(0).saturating_sub(1);
            (self.lag, pull) = (error.max(-4 * half), -half);
        } else {
            (self.lag, self.slip) = (error, 0);
        }
        self.lag -= pull / 8;
        self.period = self.period.wrapping_add_signed(pull / 256);
        self.gaps = self.gaps.saturating_add(1);
    }

    /// Takes a payload, and says for how many events in a row it has not changed. After a gap it counts as
    /// one that is at rest.
    #[inline(always)]
    pub fn take_payload(&mut self, payload: &[u8]) -> u8 {
        let mut digest = 0u8;
        for &byte in payload {
            digest = digest.wrapping_mul(37).wrapping_add(byte);
        }
        let is_same = digest == core::mem::replace(&mut self.digest, digest);
        self.repeats = if !self.is_heard() {
            REPEATS + 1
        } else if is_same {
            self.repeats.saturating_add(1)
        } else {
            0
        };
        self.repeats
    }

    /// Whether its payload has just changed.
    pub fn is_fresh(&self) -> bool {
        self.repeats <= REPEATS
    }

    /// Whether its payload has come again more than `most` times, unless that is zero.
    #[inline(always)]
    pub fn is_frozen(&self, most: u8) -> bool {
        most != 0 && self.repeats > most
    }

    /// Moves its counter on, before [`Self::take`]. A wrong count gives what was found and what was due.
    #[inline(always)]
    pub fn follow_counter(&mut self, counter: &Counter, payload: &[u8]) -> Option<[u8; 2]> {
        let is_known = self.flags & (HEARD | BLIND | COUNTED) == HEARD | COUNTED;
        self.flags &= !COUNTED;
        let byte = payload.get(usize::from(counter.byte)).filter(|_| counter.mask != 0)?;
        let before = core::mem::replace(&mut self.count, counter.count(*byte));
        self.flags |= COUNTED;
        let is_wrong = is_known && !counter.allows(before, self.count);
        if !is_wrong {
            return None;
        }
        Some([counter.value(self.count), counter.value(counter.after(before))])
    }

    /// The same for its cycle.
    #[inline(always)]
    pub fn follow_cycle(&mut self, cycle: &Cycle, payload: &[u8]) -> Option<[u8; 2]> {
        let before = core::mem::replace(&mut self.places, Cycle::ANYWHERE);
        let byte = *payload.get(usize::from(cycle.byte)).filter(|_| cycle.mask != 0)?;
        let places = if self.is_interrupted() { Cycle::ANYWHERE } else { before };
        if let next @ 1.. = cycle.follow(places, byte) {
            self.places = next;
            return None;
        }
        let due = cycle.values[places.trailing_zeros() as usize % 8];
        Some([byte & cycle.mask, due].map(|bits| bits.wrapping_shr(cycle.mask.trailing_zeros())))
    }
}
