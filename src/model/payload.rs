//! What a model says of the bytes that come with a symbol: their lengths, and the fields in them
//! that run through a cycle.

use core::fmt;

use bytemuck::{Pod, Zeroable};

/// The rules for the payloads of one symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Payload {
    /// Bit n of these little-endian bytes says that it may have n bytes. Bit 63 stands for longer
    /// ones too.
    pub lengths: [u8; 8],
    /// A field that counts, unless its mask is zero.
    pub counter: Counter,
    /// A field that repeats a few values, unless its mask is zero.
    pub cycle: Cycle,
    /// How many times in a row it may come again unchanged, or zero for no limit. That is for a sender
    /// which shows that it is alive, but not regularly enough for a counter or a cycle.
    pub repeats: u8,
}

impl Payload {
    /// No rules.
    pub const FREE: Self =
        Self { lengths: [0xFF; 8], counter: Counter::NONE, cycle: Cycle::NONE, repeats: 0 };

    /// The most bytes of a payload in which fields are looked for.
    pub const MOST_BYTES: usize = 64;

    /// Whether it may have so many bytes.
    pub fn allows_length(&self, length: usize) -> bool {
        let length = length.min(63);
        self.lengths[length / 8] >> (length % 8) & 1 == 1
    }

    /// Lets it have so many bytes.
    pub fn allow_length(&mut self, length: usize) {
        let length = length.min(63);
        self.lengths[length / 8] |= 1 << (length % 8);
    }

    /// Whether a field shows an event that is lost, added, replayed or frozen.
    pub fn has_fields(&self) -> bool {
        self.counter.mask != 0 || self.cycle.mask != 0
    }

    /// The narrowest rules that allow what either does.
    pub fn or(self, other: Self) -> Self {
        Self {
            lengths: core::array::from_fn(|at| self.lengths[at] | other.lengths[at]),
            counter: self.counter.or(other.counter),
            cycle: self.cycle.or(other.cycle),
            repeats: if self.repeats.min(other.repeats) == 0 {
                0
            } else {
                self.repeats.max(other.repeats)
            },
        }
    }
}

/// Neighbouring bits of one byte that count: a rolling counter, the index of a multiplexed message,
/// or that of a piece of a long one.
///
/// Its *count* is the number in those bits or, if it runs down, how far that is below the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Counter {
    /// Which byte it is in, from 0.
    pub byte: u8,
    /// Its bits.
    pub mask: u8,
    /// 1 if it runs down, and otherwise 0.
    pub is_down: u8,
    /// What each event adds to the count, which wraps around with its bits.
    pub step: u8,
    /// The highest count.
    pub top: u8,
    /// The count at which it starts again.
    pub first: u8,
    /// The lowest count after which it may start again.
    pub end: u8,
    /// How many counts it may skip, for a sender whose events do not all arrive.
    pub skips: u8,
}

impl Counter {
    /// No counter.
    pub const NONE: Self = bytemuck::zeroed();

    /// The highest number that its bits hold.
    #[inline(always)]
    pub fn highest(&self) -> u8 {
        self.mask.wrapping_shr(self.mask.trailing_zeros())
    }

    /// The count in `byte`.
    #[inline]
    pub fn count(&self, byte: u8) -> u8 {
        let byte = if self.is_down == 0 { byte } else { !byte };
        (byte & self.mask).wrapping_shr(self.mask.trailing_zeros())
    }

    /// The number that its bits hold at this count.
    pub fn value(&self, count: u8) -> u8 {
        (if self.is_down == 0 { count } else { !count }) & self.highest()
    }

    /// The count that is due after `count`.
    pub fn after(&self, count: u8) -> u8 {
        let next = count.wrapping_add(self.step) & self.highest();
        if next > self.top || count == self.top && self.step == 1 { self.first } else { next }
    }

    /// Whether the count `next` may follow `count`.
    #[inline(always)]
    pub fn allows(&self, count: u8, next: u8) -> bool {
        let skipped = next.wrapping_sub(count).wrapping_sub(self.step) & self.highest();
        skipped <= self.skips && next <= self.top
            || next == self.first && count >= self.end && next != count
    }

    /// Whether its rounds differ in length, as when it counts the pieces of messages.
    pub fn counts_pieces(&self) -> bool {
        self.end < self.top && self.step == 1
    }

    /// How many events one round of it has, at most.
    pub fn round(&self) -> u32 {
        let step = if self.end < self.highest() { self.step.max(1) } else { 1 };
        u32::from(self.top.saturating_sub(self.first) / step) + 1
    }

    fn or(self, other: Self) -> Self {
        let shape = |it: &Self| (it.byte, it.is_down, it.step, it.first, it.mask.trailing_zeros());
        // The low bits of a counter that fills its own are such a counter too.
        let fills = |it: &Self| it.first == 0 && it.end == it.highest();
        if shape(&self) != shape(&other) {
            Self::NONE
        } else if self.mask == other.mask || fills(&self) && fills(&other) {
            let narrow = if self.mask < other.mask { self } else { other };
            let (top, skips) = (self.top.max(other.top), self.skips.max(other.skips));
            Self { top: top.min(narrow.highest()), end: self.end.min(other.end), skips, ..narrow }
        } else {
            Self::NONE
        }
    }
}

/// Bits of one byte that run through the same few values again and again, as a multiplexer or a bit
/// that shows a sender to be alive does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Cycle {
    /// Which byte it is in, from 0.
    pub byte: u8,
    /// Its bits.
    pub mask: u8,
    /// How many values there are, from 2 to 8.
    pub length: u8,
    /// The byte in each event of a round, with the other bits zero.
    pub values: [u8; 8],
}

impl Cycle {
    /// No cycle.
    pub const NONE: Self = bytemuck::zeroed();

    /// The set of all places in a round.
    pub(crate) const ANYWHERE: u8 = u8::MAX;

    /// The values of one round.
    pub fn round(&self) -> &[u8] {
        self.values.get(..self.length.into()).unwrap_or_default()
    }

    /// The places that may come next, as bits, after `byte` has come at one of `places`.
    #[inline]
    pub(crate) fn follow(&self, places: u8, byte: u8) -> u8 {
        let mut next = 0u32;
        for (place, &value) in self.round().iter().enumerate() {
            if places >> (place % 8) & 1 == 1 && value == byte & self.mask {
                next |= 2 << (place % 8);
            }
        }
        (next | next.wrapping_shr(self.length.into())) as u8
            & !u8::MAX.unbounded_shl(self.length.into())
    }

    /// The same with these bits alone, with its shortest round, and beginning with its least values.
    /// It is none if those bits stand still.
    pub(crate) fn narrowed(mut self, mask: u8) -> Self {
        let first = self.values[0];
        self.mask &= mask & self.round().iter().fold(0, |moving, value| moving | (value ^ first));
        let length = self.round().len();
        let turned = |turn: usize| -> [u8; 8] {
            let value = |at: usize| self.values[(at + turn) % length.max(1) % 8] & self.mask;
            core::array::from_fn(value)
        };
        let shortest = (1..length).find(|&turn| turned(turn) == turned(0)).unwrap_or(length);
        let mut values = (0..length).map(turned).min().unwrap_or_default();
        values.iter_mut().skip(shortest).for_each(|value| *value = 0);
        if self.mask == 0 { Self::NONE } else { Self { length: shortest as u8, values, ..self } }
    }

    fn or(self, other: Self) -> Self {
        let ours = self.narrowed(other.mask);
        if ours == other.narrowed(self.mask) { ours } else { Self::NONE }
    }
}

/// "byte 6, bits 0-1 count 0 to 3"
impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (self.value(self.first), self.value(self.top));
        write!(f, "{} count ", Bits(self.byte, self.mask))?;
        if self.counts_pieces() {
            write!(f, "the pieces of a message from {first}")?;
        } else if self.step > 1 && self.step == self.highest() {
            // To add the highest count is to take one away.
            return write!(f, "{last} to {first}");
        } else {
            write!(f, "{first} to {last}")?;
        }
        if self.step != 1 {
            write!(f, " in steps of {}", self.step)?;
        }
        if self.skips > 0 { write!(f, ", and may skip {}", self.skips) } else { Ok(()) }
    }
}

/// "byte 0, bits 4-5 run through 0, 0, 3, 3"
impl fmt::Display for Cycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.mask.is_power_of_two() { "runs" } else { "run" };
        write!(f, "{} {verb} through", Bits(self.byte, self.mask))?;
        self.round().iter().enumerate().try_for_each(|(rank, value)| {
            let value = value.wrapping_shr(self.mask.trailing_zeros());
            write!(f, "{} {value}", if rank > 0 { "," } else { "" })
        })
    }
}

/// A byte and a mask, in words. Bit 0 is the lowest.
struct Bits(u8, u8);

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(byte, mask) = *self;
        write!(f, "byte {byte}, {}", if mask.is_power_of_two() { "bit" } else { "bits" })?;
        let (mut rest, mut separator) = (u32::from(mask), " ");
        while rest != 0 {
            let low = rest.trailing_zeros();
            let high = low + (rest >> low).trailing_ones() - 1;
            write!(f, "{separator}{low}")?;
            if high > low {
                write!(f, "-{high}")?;
            }
            (rest, separator) = (rest >> high >> 1 << high << 1, " and ");
        }
        Ok(())
    }
}
