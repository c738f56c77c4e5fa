//! The clock of a stream. It stands still while all traffic does, so that a stall of the logger or a
//! sleeping bus makes no sender late.

/// The longest that a logger is taken to hold events back, in nanoseconds.
const LONGEST_STALL: u32 = 250_000_000;

/// So many gaps above zero show what is usual.
const WARM: u8 = 4;

/// What lies between two events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lapse {
    Usual,
    /// All traffic stood still for so many ticks.
    Pause(u32),
    /// The clock stepped back by so many.
    Back(u32),
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Pace {
    /// The time without the pauses.
    pub now: u32,
    /// The time of the latest event, as it was given.
    pub latest: u32,
    /// About the longest gap of the last few hundred.
    usual: u32,
    /// The gaps above zero so far, and one more once there has been an event.
    gaps: u8,
    /// Whether it tells pauses from other gaps.
    finds_pauses: bool,
    /// [`LONGEST_STALL`] in ticks.
    pub longest_stall: u32,
}

impl Pace {
    pub fn new(tick_nanos: u32, finds_pauses: bool) -> Self {
        Self { finds_pauses, longest_stall: LONGEST_STALL / tick_nanos.max(1), ..Self::default() }
    }

    /// Says that the next time has nothing to do with those before.
    pub fn restart(&mut self) {
        (self.usual, self.gaps) = (0, 0);
    }

    pub fn has_begun(&self) -> bool {
        self.gaps > 0
    }

    /// The longest gap that is no pause.
    #[inline(always)]
    pub fn longest_gap(&self) -> u32 {
        self.usual.saturating_add(self.usual).saturating_add(self.usual / 2)
    }

    /// Takes the time of an event.
    #[inline(always)]
    pub fn advance(&mut self, time: u32) -> Lapse {
        let gap = time.wrapping_sub(self.latest);
        if gap > self.usual || self.gaps <= WARM {
            return self.leap(time, gap);
        }
        (self.latest, self.now) = (time, self.now.wrapping_add(gap));
        self.usual -= self.usual / 512;
        Lapse::Usual
    }

    #[inline(never)]
    fn leap(&mut self, time: u32, gap: u32) -> Lapse {
        if !self.has_begun() {
            (self.latest, self.gaps) = (time, 1);
        } else if gap > i32::MAX as u32 {
            // The events of several interfaces may be logged a little out of order.
            if gap.wrapping_neg() > self.longest_gap().min(self.longest_stall) {
                self.latest = time;
                return Lapse::Back(gap.wrapping_neg());
            }
        } else if gap > self.longest_gap() && self.gaps > WARM && self.finds_pauses {
            // Pauses that keep coming become usual.
            (self.latest, self.usual) = (time, self.usual.saturating_mul(2));
            return Lapse::Pause(gap);
        } else {
            (self.latest, self.now) = (time, self.now.wrapping_add(gap));
            self.usual = self.usual.max(gap);
            self.gaps += u8::from(gap > 0 && self.gaps <= WARM);
        }
        Lapse::Usual
    }
}
