//! Records: the text is a row of them. Each is a header, and then tokens up to an end or a cut.

use super::text::{CONTROL, Reader, Writer};
use crate::learner::statistics::nats::{LN_2, Nats};
use crate::learner::work::{Checked, Fault};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::learner) enum Kind {
    /// A good trace, from its start.
    #[default]
    Trace,
    /// A part of a good trace. Its first token is the state in which it begins.
    Fragment,
    /// The part of a good trace that follows a gap, so that its first state is unknown.
    AfterGap,
    /// A trace that the model must reject.
    Bad,
    /// Two symbols: one of a Mealy machine, and the number of its request.
    Request,
}

impl Kind {
    const ALL: [Self; 5] = [Self::Trace, Self::Fragment, Self::AfterGap, Self::Bad, Self::Request];

    /// Whether it records good traffic. Records of the other kinds are never forgotten.
    pub fn is_good(self) -> bool {
        !matches!(self, Self::Bad | Self::Request)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::learner) struct Header {
    pub kind: Kind,
    /// The record begins as after a [`Pause`](super::text::Token::Pause).
    pub is_paused: bool,
    /// The record has outlasted a compaction, so the graph's counts have its passages already.
    pub is_retained: bool,
    /// A [`power`]. For a retained record it is the priority with which it stays in the sample.
    /// For any other it is the most that its copies weigh if the traffic is replayed.
    pub level: u8,
    /// How often the trace occurred. For a retained record, its weight.
    pub count: u32,
}

/// The bytes of a header with a count.
pub(in crate::learner) type Stored = [u8; Header::LONGEST];

/// A count as it is stored: seven bits in each byte, the lowest first.
#[inline(always)]
fn digits(count: u32) -> [u8; 3] {
    [CONTROL | count as u8, CONTROL | (count >> 7) as u8, CONTROL | (count >> 14) as u8]
}

#[inline(always)]
fn number(&[low, middle, high]: &[u8; 3]) -> u32 {
    u32::from(low & !CONTROL) | u32::from(middle & !CONTROL) << 7 | u32::from(high & !CONTROL) << 14
}

const PAUSED: u8 = 8;
const RETAINED: u8 = 16;
const COUNTED: u8 = 32;

impl Header {
    /// The bytes in a header with a count. All are control bytes, so none is part of a repeat.
    pub const LONGEST: usize = 5;
    pub const SHORTEST: usize = 2;
    pub const MOST_COUNT: u32 = (1 << 21) - 1;

    /// A retained record of weight one needs no count.
    #[inline(always)]
    pub fn write(&self, writer: &mut Writer) -> Checked {
        let is_counted = !self.is_retained || self.count > 1;
        let flags = u8::from(self.is_paused) * PAUSED
            + u8::from(self.is_retained) * RETAINED
            + u8::from(is_counted) * COUNTED;
        writer.put([CONTROL | flags | self.kind as u8, CONTROL | self.level])?;
        if is_counted { writer.put(digits(self.count)) } else { Ok(()) }
    }

    /// The stored header of two equal records as one, if they can be one. Both have a count.
    #[inline(always)]
    pub fn sum(first: &Stored, copy: &Stored) -> Option<Stored> {
        let (&[flags, level, ref ours @ ..], [other_flags, _, theirs @ ..]) = (first, copy);
        let count = number(ours) + number(theirs);
        let [low, middle, high] = digits(count);
        (flags == *other_flags && count <= Self::MOST_COUNT)
            .then_some([flags, level, low, middle, high])
    }

    #[inline]
    pub fn read(reader: &mut Reader) -> Checked<Self> {
        let (flags, level) = (reader.byte()?, reader.byte()? & !CONTROL);
        let mut count = 1;
        if flags & COUNTED != 0 {
            count = number(&[reader.byte()?, reader.byte()?, reader.byte()?]);
        }
        Ok(Self {
            kind: *Kind::ALL.get(usize::from(flags & 7)).ok_or(Fault)?,
            is_paused: flags & PAUSED != 0,
            is_retained: flags & RETAINED != 0,
            level,
            count,
        })
    }
}

/// The highest [`power`] that is at most exp(`log`), as far as a header can hold it.
pub(in crate::learner) fn level_of(log: Nats) -> u8 {
    (log.max(0) as u32 / (LN_2 as u32 / 4)).min(TOP_LEVEL.into()) as u8
}

/// The highest level that a header can hold.
const TOP_LEVEL: u8 = 127;

/// Two to the power of a quarter of `level`, rounded down.
pub(in crate::learner) fn power(level: u8) -> u32 {
    const QUARTERS: [u32; 4] = [0x8000_0000, 0x9837_F051, 0xB504_F333, 0xD744_FCCA];
    QUARTERS[usize::from(level & 3)] >> (31 - (level >> 2 & 31))
}
