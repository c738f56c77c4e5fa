//! What goes into a monitor, and what comes out.

use crate::{State, Symbol};

/// One event of live traffic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Event {
    /// Its raw identifier or, for a model that has none, its symbol.
    pub key: u32,
    /// When it happened, in ticks of a clock that may wrap around.
    pub time: u32,
    /// Any number that tells its conversation from the others that are open.
    pub case: u32,
}

impl Event {
    /// An event of traffic that has one conversation at a time.
    pub fn new(key: u32, time: u32) -> Self {
        Self { key, time, case: 0 }
    }
}

/// What is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Contiguous)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(u8)]
pub enum Kind {
    /// The model has never seen this identifier or symbol.
    Unknown = 1,
    /// The symbol may not come here.
    Unexpected = 2,
    /// The trace may not end here.
    Unfinished = 3,
    /// The event came too soon.
    TooEarly = 4,
    /// The event came too late.
    TooLate = 5,
    /// A loop has run too many times, or a burst has too many events.
    TooOften = 6,
    /// The burst before this event lacked some of its own.
    TooSeldom = 7,
    /// An event should have come by now.
    Overdue = 8,
}

impl Kind {
    /// What the command calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Unexpected => "unexpected",
            Self::Unfinished => "unfinished",
            Self::TooEarly => "too early",
            Self::TooLate => "too late",
            Self::TooOften => "too often",
            Self::TooSeldom => "too seldom",
            Self::Overdue => "overdue",
        }
    }
}

/// A departure from the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Alarm {
    /// What is wrong.
    pub kind: Kind,
    /// The case that it concerns.
    pub case: u32,
    /// The symbol that came or is overdue, if it is one of the model.
    pub symbol: Option<Symbol>,
    /// The state that the traffic was in. There is none if the monitor could not tell yet, or if
    /// the alarm is about a symbol's period, which does not depend on it.
    pub state: Option<State>,
    /// The ticks that passed or, for a loop or a burst, the count. It is zero for alarms of order.
    pub found: u32,
    /// The nearest value that is allowed.
    pub limit: u32,
}
