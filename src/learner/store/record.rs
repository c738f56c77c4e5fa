//! Records: the text is a row of them. Each is a header, and then tokens up to an end or a cut.

use bytemuck::Zeroable;

use super::text::Text;
use super::token::{CONTROL, Writer};
use crate::learner::statistics::nats::{LN_2, Nats};

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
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
    /// Whether it records good traffic. Records of the other kinds are never forgotten.
    pub fn is_good(self) -> bool {
        !matches!(self, Self::Bad | Self::Request)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
pub(in crate::learner) struct Header {
    pub kind: Kind,
    /// The record begins as after a [`Pause`](super::token::Token::Pause).
    pub is_paused: bool,
    /// The record has outlasted a compaction, so the graph's counts have its passages already. Or
    /// else it is not of good traffic.
    pub is_retained: bool,
    /// A [`power`]. For a retained record it is the priority with which it stays in the sample.
    /// For any other it is the most that its copies weigh if the traffic is replayed.
    pub level: u8,
    /// How often the trace occurred. For a retained record, its weight.
    pub count: u32,
}

const PAUSED: u8 = 8;
const RETAINED: u8 = 16;
const COUNTED: u8 = 32;

impl Header {
    /// The bytes in a header with a count. All are control bytes, so none is part of a repeat.
    pub const LONGEST: usize = 5;
    pub const SHORTEST: usize = 2;
    /// A count is stored in three bytes of seven bits, the lowest first.
    pub const MOST_COUNT: u32 = (1 << 21) - 1;

    /// A retained record of weight one needs no count.
    pub fn write(&self, writer: &mut Writer) {
        let is_counted = !self.is_retained || self.count > 1;
        let flags = u8::from(self.is_paused) * PAUSED
            + u8::from(self.is_retained) * RETAINED
            + u8::from(is_counted) * COUNTED;
        writer.byte(CONTROL | flags | self.kind as u8);
        writer.byte(CONTROL | self.level);
        if is_counted {
            writer.byte(CONTROL | self.count as u8);
            writer.byte(CONTROL | (self.count >> 7) as u8);
            writer.byte(CONTROL | (self.count >> 14) as u8);
        }
    }

    /// Becomes the header at `place`.
    #[inline]
    pub fn read(&mut self, text: &Text, place: &mut u32) {
        // A header lies together, since no part of it is in a repeat.
        let run = text.run(*place);
        let byte = |index: usize| run.get(index).map_or(0, |byte| byte & !CONTROL);
        let flags = byte(0);
        self.kind = match flags & 7 {
            0 => Kind::Trace,
            1 => Kind::Fragment,
            2 => Kind::AfterGap,
            3 => Kind::Bad,
            _ => Kind::Request,
        };
        (self.is_paused, self.is_retained) = (flags & PAUSED != 0, flags & RETAINED != 0);
        let count = u32::from(byte(2)) | u32::from(byte(3)) << 7 | u32::from(byte(4)) << 14;
        let (count, bytes) =
            if flags & COUNTED == 0 { (1, Self::SHORTEST) } else { (count, Self::LONGEST) };
        (self.level, self.count) = (byte(1), count);
        *place += bytes.min(run.len()) as u32;
    }

    pub fn at(text: &Text, place: &mut u32) -> Self {
        let mut header = Self::default();
        header.read(text, place);
        header
    }

    /// Takes the place of the header at `place`, which is as long.
    pub fn amend(&self, text: &mut Text, place: u32) {
        let offset = &mut text.offset(place);
        self.write(&mut text.writer(offset));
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
