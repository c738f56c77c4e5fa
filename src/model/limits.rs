//! The limits that a model sets on time. All times are in the model's ticks.

use bytemuck::{Pod, Zeroable};

/// The limits of one edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Step {
    /// The least time since the event before.
    pub least: u32,
    /// The most time since the event before.
    pub most: u32,
    /// How many times in a row its state may be left by this edge. That bounds a loop.
    pub loops: u32,
}

impl Step {
    /// No limits.
    pub const FREE: Self = Self { least: 0, most: u32::MAX, loops: u32::MAX };

    /// The limits that allow nothing, and that [`Self::or`] adds nothing to.
    pub(crate) const NEVER: Self = Self { least: u32::MAX, most: 0, loops: 0 };

    /// The same times, with no limit on a loop.
    pub(crate) fn without_loops(self) -> Self {
        Self { loops: u32::MAX, ..self }
    }

    /// The narrowest limits that allow what either does.
    pub fn or(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            loops: self.loops.max(other.loops),
        }
    }
}

/// The limits on the time between two occurrences of a symbol in a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Period {
    /// The least time since it last occurred.
    pub least: u32,
    /// The most time since it last occurred.
    pub most: u32,
    /// If it comes in bursts, a longer time than this begins a new one.
    pub pause: u32,
    /// Bit n says that a burst may have n + 1 events. It is zero if there are no bursts.
    pub bursts: u32,
}

impl Period {
    /// No limits.
    ///
    /// cbindgen:ignore
    pub const FREE: Self = Self { least: 0, most: u32::MAX, pause: 0, bursts: 0 };

    /// The narrowest limits that allow what either does. Bursts stay only if both agree about
    /// where one ends.
    pub fn or(self, other: Self) -> Self {
        if self.least > self.most || other.least > other.most {
            // One of them has seen no gap at all.
            return if self.least > self.most { other } else { self };
        }
        let agree = self.bursts != 0
            && other.bursts != 0
            && self.pause.abs_diff(other.pause) <= self.pause.min(other.pause) / 2;
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            pause: if agree { self.pause.midpoint(other.pause) } else { 0 },
            bursts: if agree { self.bursts | other.bursts } else { 0 },
        }
    }
}

/// The limits on a symbol of a stream over many of its occurrences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Rhythm {
    /// Its period if it is sent by a clock, and otherwise zero.
    pub every: u32,
    /// How far its mean period may be from that.
    pub drift: u32,
    /// How many events in a row may be half a period late, or early, by the sender's own clock.
    /// Jitter passes, while a lost or an extra event shifts all that follow.
    pub slip: u32,
    /// [`Self::SENT_ON_CHANGE`] or [`Self::PERHAPS_ON_CHANGE`] if [`Period::least`] does not hold when
    /// its payload has just changed. Otherwise it is the highest value.
    pub least_on_change: u32,
    /// The least that the mean of its latest gaps may be. Below that, it is a flood.
    pub flood: u32,
    /// 1 if it must come within twice [`Period::most`] of the start of the traffic, and otherwise 0.
    pub is_required: u32,
}

impl Rhythm {
    /// It has been seen to come early when its payload changed.
    pub const SENT_ON_CHANGE: u32 = 0;
    /// It is slow, and its payload has hardly changed, so it may do that too.
    pub const PERHAPS_ON_CHANGE: u32 = 1;

    /// No limits besides those of the [`Period`].
    ///
    /// cbindgen:ignore
    pub const FREE: Self = Self {
        every: 0,
        drift: u32::MAX,
        slip: u32::MAX,
        least_on_change: u32::MAX,
        flood: 0,
        is_required: 0,
    };

    /// The narrowest limits that allow what either does.
    pub fn or(self, other: Self) -> Self {
        let apart = self.every.abs_diff(other.every);
        let is_one_clock = self.every != 0 && apart <= self.every.min(other.every) / 4;
        let drift = self.drift.max(other.drift).saturating_add(apart.div_ceil(2));
        Self {
            every: if is_one_clock { self.every.midpoint(other.every) } else { 0 },
            drift: if is_one_clock { drift } else { u32::MAX },
            slip: if is_one_clock { self.slip.max(other.slip) } else { u32::MAX },
            least_on_change: self.least_on_change.min(other.least_on_change),
            flood: self.flood.min(other.flood),
            is_required: self.is_required.min(other.is_required),
        }
    }
}

/// What may happen to the whole of a stream at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Pauses(u32);

impl Pauses {
    const CLOCK: u32 = 1 << 31;

    /// Bit n says that all traffic may pause for at least 2ⁿ ticks and under twice that. Bit 31 says
    /// that the clock may step back.
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// What [`Self::from_bits`] takes.
    pub fn bits(self) -> u32 {
        self.0
    }

    /// The same with pauses from half as long as this one to twice as long, at the least.
    pub fn with_pause(self, ticks: u32) -> Self {
        let bit = Self::bit(ticks);
        Self(self.0 | (bit << 1 | bit | bit >> 1) & !Self::CLOCK)
    }

    /// The same with steps back of the clock.
    pub fn with_clock_steps(self) -> Self {
        Self(self.0 | Self::CLOCK)
    }

    /// Whether all traffic may pause for so long.
    pub fn allows(self, ticks: u32) -> bool {
        self.0 & Self::bit(ticks) != 0
    }

    /// Whether the clock may step back.
    pub fn allows_clock_steps(self) -> bool {
        self.0 & Self::CLOCK != 0
    }

    /// The longest pause that is allowed, or zero.
    pub fn longest(self) -> u32 {
        u32::MAX.checked_shr((self.0 & !Self::CLOCK).leading_zeros()).unwrap_or(0)
    }

    /// What either allows.
    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn bit(ticks: u32) -> u32 {
        1 << ticks.checked_ilog2().unwrap_or(0).min(30)
    }
}
