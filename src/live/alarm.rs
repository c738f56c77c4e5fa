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
// A whole word, so that what holds one has no padding for a small processor to copy.
#[repr(u32)]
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
    /// An event should have come by now. With no symbol and no state, all traffic is or was silent.
    Overdue = 8,
    /// A symbol that is always there has not come since the traffic began.
    Missing = 9,
    /// Its events have fallen a period behind their sender's clock, so one was lost.
    Lost = 10,
    /// They have run a period ahead of it, so one was added.
    Extra = 11,
    /// Its period has changed.
    Drifted = 12,
    /// It has been coming far faster than ever.
    Flood = 13,
    /// Its payload has a length that it never had.
    WrongLength = 14,
    /// The counter in its payload has not gone on as it should.
    WrongCount = 15,
    /// The bits of its payload that run through a cycle have left it.
    OutOfCycle = 16,
    /// The clock has stepped back.
    Clock = 17,
    /// A payload that keeps changing has stood still.
    Frozen = 18,
}

impl Kind {
    /// Whether what an alarm of this kind has found, and its limit, are in ticks.
    pub fn is_about_time(self) -> bool {
        use Kind::*;
        matches!(self, TooEarly | TooLate | Overdue | Missing | Drifted | Flood | Clock)
    }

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
            Self::Missing => "missing",
            Self::Lost => "lost",
            Self::Extra => "extra",
            Self::Drifted => "drifted",
            Self::Flood => "flood",
            Self::WrongLength => "wrong length",
            Self::WrongCount => "wrong count",
            Self::OutOfCycle => "out of cycle",
            Self::Clock => "clock",
            Self::Frozen => "frozen",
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
    /// The ticks that passed or, for a loop, a burst, a slip or a payload, the count or the value. It is
    /// zero for alarms of order.
    pub found: u32,
    /// The nearest value that is allowed.
    pub limit: u32,
    /// The number of the incident that it opens, from 1. It is zero unless the monitor gathers those.
    pub incident: u32,
}

/// The alarms of one fault, once it is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Incident {
    /// That which its first alarm had.
    pub number: u32,
    /// The kind of that alarm.
    pub kind: Kind,
    /// How many alarms it had.
    pub alarms: u32,
    /// How many symbols they were about.
    pub subjects: u32,
    /// The ticks from its first alarm to its last, or to the end of its silence. Where there are no
    /// times, it counts events.
    pub length: u32,
}
