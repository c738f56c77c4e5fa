//! Finding the fields of a symbol's payloads that run through a cycle.
//!
//! The first payloads are kept. They propose a few counters and cycles, which then take their room, and
//! which every later payload must bear out. At the end one of each is chosen.

use core::cmp::Reverse;

use bytemuck::{Pod, Zeroable};

use crate::model::{Counter, Cycle, Payload};

/// So many payloads make the proposals. They hold two rounds of the longest cycle.
pub(super) const HEAD: usize = 16;

/// A field must have gone round so many times, and in so many events. A cycle is likelier than a
/// counter to be a signal that only seems to repeat, and needs twice the events.
const ROUNDS: u32 = 4;
const EVENTS: u32 = 32;

/// A count that moves by more at once is taken for no counter.
const MOST_LEAP: u32 = 3;

/// Where a field has held for as long again as the head and has then broken, the payload must still keep
/// changing, if it has in so many events never come again more than so many times.
const LIVELY_EVENTS: u32 = 256;
const LIVELY_REPEATS: u8 = 3;

/// The bytes that the search of one symbol takes, for payloads of up to `bytes` bytes.
pub(super) fn room_for(bytes: usize) -> usize {
    if bytes == 0 { 0 } else { (HEAD * bytes).max(size_of::<Candidates>()) }
}

/// What a counter of one width has done.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Width {
    first: u8,
    end: u8,
    top: u8,
    /// The most that the count has moved at once. To stand still is the most of all.
    leap: u8,
}

/// The counters of 2 to 8 bits that have one lowest bit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Counting {
    byte: u8,
    shift: u8,
    is_down: u8,
    step: u8,
    /// The last count, if `is_known`.
    count: u8,
    is_known: u8,
    /// Sets of widths: those that may be counters, those that have only stepped or started again at
    /// one count, and those that have started again.
    alive: u8,
    strict: u8,
    restarted: u8,
    widths: [Width; 7],
}

impl Counting {
    fn new(byte: usize, shift: u8, is_down: bool, step: u8) -> Self {
        let (byte, is_down, all) = (byte as u8, is_down.into(), 0x7F >> shift);
        let widths = [Width { end: u8::MAX, ..Width::zeroed() }; 7];
        Self { byte, shift, is_down, step, alive: all, strict: all, widths, ..Self::zeroed() }
    }

    #[inline]
    fn take(&mut self, payload: &[u8], is_interrupted: bool) {
        match payload.get(usize::from(self.byte)) {
            Some(&byte) if self.alive != 0 => self.take_byte(byte, is_interrupted),
            _ => self.is_known = 0,
        }
    }

    #[inline]
    fn take_byte(&mut self, byte: u8, is_interrupted: bool) {
        let was_known = self.is_known != 0 && !is_interrupted;
        let count = (if self.is_down == 0 { byte } else { !byte }).wrapping_shr(self.shift.into());
        let before = core::mem::replace(&mut self.count, count);
        self.is_known = 1;
        // Whole words are quicker than bytes on a small processor.
        let [before, count, step] = [before as u32, count as u32, self.step as u32];
        let (mut bit, mut highest) = (1, 3u32);
        for width in &mut self.widths {
            if u32::from(self.alive) < bit || !was_known {
                break;
            }
            let (before, count) = (before & highest, count & highest);
            let leap = count.wrapping_sub(before) & highest;
            width.top = u32::from(width.top).max(before).max(count) as u8;
            width.leap = if leap == 0 { u8::MAX } else { u32::from(width.leap).max(leap) as u8 };
            if leap != step & highest {
                let bit = bit as u8;
                if count >= before || self.restarted & bit != 0 && count != width.first.into() {
                    self.strict &= !bit;
                }
                (width.first, width.end) = (count as u8, width.end.min(before as u8));
                self.restarted |= bit;
                let most = MOST_LEAP.min(highest / 2 + 1);
                if self.strict & bit == 0 && (step != 1 || u32::from(width.leap) > most) {
                    self.alive &= !bit;
                }
            }
            (bit, highest) = (2 * bit, 2 * highest + 1);
        }
    }

    /// The widest of them that `is_proven`, and whose highest bit moves. One that skips comes last.
    fn best(&self, is_proven: impl Fn(&Counter) -> bool) -> Option<Counter> {
        let counters = self.widths.iter().enumerate().filter_map(|(rank, width)| {
            let (bit, highest) = (1 << rank, u8::MAX >> (6 - rank));
            let Self { byte, is_down, step, .. } = *self;
            let (mask, step) = (highest.wrapping_shl(self.shift.into()), step & highest);
            let (top, end) = (highest, highest);
            let whole = Counter { byte, mask, is_down, step, top, first: 0, end, skips: 0 };
            let Width { first, end, top, leap } = *width;
            let counter = match (self.strict & bit != 0, self.restarted & bit != 0) {
                (false, _) => Counter { skips: leap.saturating_sub(1), ..whole },
                (true, false) => whole,
                (true, true) if end == top => Counter { first, end, top, ..whole },
                // Messages that have had several lengths may have others.
                (true, true) => Counter { first, end: first.saturating_add(1), ..whole },
            };
            let moves = counter.first <= highest / 2 && top > highest / 2;
            (self.alive & bit != 0 && moves && is_proven(&counter)).then_some(counter)
        });
        counters.max_by_key(|counter| counter.skips == 0)
    }
}

/// How much a counter looks like one, and not like a checksum of one while the rest stands still.
fn merit(counter: &Counter) -> impl Ord + use<> {
    let Counter { byte, is_down, step, first, skips, .. } = *counter;
    (skips == 0, step == 1, is_down == 0, first == 0, counter.round(), Reverse(byte))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Cycling {
    cycle: Cycle,
    /// The places that may come next.
    places: u8,
}

impl Cycling {
    /// Bits that break the cycle are taken out of it.
    #[inline]
    fn take(&mut self, payload: &[u8], is_interrupted: bool) {
        let (cycle, before) =
            (&mut self.cycle, core::mem::replace(&mut self.places, Cycle::ANYWHERE));
        let Some(&byte) = payload.get(usize::from(cycle.byte)).filter(|_| cycle.mask != 0) else {
            return;
        };
        let places = if is_interrupted { Cycle::ANYWHERE } else { before };
        self.places = cycle.follow(places, byte);
        if self.places == 0 {
            cycle.mask &= !(byte ^ cycle.values[places.trailing_zeros() as usize % 8]);
            cycle.values = cycle.values.map(|value| value & cycle.mask);
            self.places = cycle.follow(places, byte);
        }
    }
}

/// The first payloads of a symbol.
pub(super) struct Head<'a> {
    /// A payload in each of [`HEAD`] equal parts.
    pub bytes: &'a [u8],
    /// The length of the shortest.
    pub length: usize,
    /// Bit n says that events may have been lost before payload n.
    pub breaks: u16,
}

impl Head<'_> {
    fn payloads(&self) -> impl Iterator<Item = (&[u8], bool)> {
        (0..HEAD).map(|rank| {
            let start = rank * (self.bytes.len() / HEAD);
            let payload = self.bytes.get(start..start + self.length).unwrap_or_default();
            (payload, self.is_interrupted(rank))
        })
    }

    fn is_interrupted(&self, rank: usize) -> bool {
        self.breaks >> (rank % HEAD) & 1 == 1
    }

    fn column(&self, byte: usize) -> [u8; HEAD] {
        let (mut column, mut at) = ([0; HEAD], byte);
        for place in column.iter_mut().filter(|_| byte < self.length) {
            *place = self.bytes.get(at).copied().unwrap_or(0);
            at += self.bytes.len() / HEAD;
        }
        column
    }

    /// The best counter whose lowest bit is this one, of the byte whose `column` this is.
    fn counting(&self, column: &[u8; HEAD], byte: usize, shift: u8) -> Option<(Counting, Counter)> {
        let (mut flips, mut before) = (0, column[0]);
        for &value in column {
            flips +=
                usize::from((value ^ core::mem::replace(&mut before, value)) >> (shift % 8) & 1);
        }
        if flips <= HEAD / 2 {
            return None;
        }
        let counts = [column[0] >> (shift % 8), column[1] >> (shift % 8)];
        let steps = [(false, counts[1].wrapping_sub(counts[0]) | 1), (true, 1), (false, 1)];
        let repeated = usize::from(steps[0] == steps[2]);
        let tried = steps.into_iter().skip(repeated).filter_map(|(is_down, step)| {
            let mut counting = Counting::new(byte, shift, is_down, step);
            for (rank, &value) in column.iter().enumerate() {
                counting.take_byte(value, self.is_interrupted(rank));
                if counting.alive == 0 {
                    return None;
                }
            }
            Some((counting, counting.best(|_| true)?))
        });
        tried.max_by_key(|(_, counter)| (counter.skips == 0, counter.mask))
    }

    /// The cycle that the most bits of a byte keep to, but for those that are `taken`.
    fn cycling(&self, byte: usize, taken: u8) -> Option<Cycling> {
        let bytes = self.column(byte);
        let changes = |distance| {
            bytes.iter().zip(bytes.iter().skip(distance)).fold(0, |all, (a, b)| all | (a ^ b))
        };
        let moving = Some(changes(1) & !taken).filter(|&bits| bits != 0)?;
        let masks = (2..=8).rev().map(|length| (length, moving & !changes(length)));
        let (length, mask) =
            masks.max_by_key(|(_, mask)| mask.count_ones()).filter(|it| it.1 != 0)?;
        let values = core::array::from_fn(|at| if at < length { bytes[at] & mask } else { 0 });
        let cycle = Cycle { byte: byte as u8, mask, length: length as u8, values };
        let mut cycling = Cycling { cycle, places: Cycle::ANYWHERE };
        self.payloads().for_each(|(payload, is_interrupted)| cycling.take(payload, is_interrupted));
        Some(cycling)
    }
}

/// The fields that may still be a symbol's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidates {
    counters: [Counting; 2],
    cycles: [Cycling; 3],
    /// For how many payloads after the head some field has held, and the most times in a row that the
    /// payload has come again. Both stop at 255.
    held: u8,
    repeats: u8,
}

impl Candidates {
    pub fn proposed_by(head: &Head) -> Self {
        let (mut all, mut counters) = (Self::zeroed(), [None::<Counter>; 2]);
        for byte in 0..head.length {
            let column = &head.column(byte);
            for (mut counting, counter) in
                (0..7).filter_map(|shift| head.counting(column, byte, shift))
            {
                let mut counter = Some(counter);
                for (place, kept) in all.counters.iter_mut().zip(&mut counters) {
                    if counter.as_ref().map(merit) > kept.as_ref().map(merit) {
                        core::mem::swap(place, &mut counting);
                        core::mem::swap(kept, &mut counter);
                    }
                }
            }
        }
        let best = counters[0].unwrap_or(Counter::NONE);
        let taken = |byte| if usize::from(best.byte) == byte { best.mask } else { 0 };
        let cycles = (0..head.length).filter_map(|byte| head.cycling(byte, taken(byte)));
        all.cycles.iter_mut().zip(cycles).for_each(|(place, cycling)| *place = cycling);
        all
    }

    #[inline]
    pub fn take(&mut self, payload: &[u8], is_interrupted: bool, repeats: u8) {
        let holds = self.counters.iter().any(|it| it.alive != 0)
            || self.cycles.iter().any(|it| it.cycle.mask != 0);
        self.held = self.held.saturating_add(holds.into());
        self.repeats = self.repeats.max(if is_interrupted { 0 } else { repeats });
        self.counters.iter_mut().for_each(|it| it.take(payload, is_interrupted));
        self.cycles.iter_mut().for_each(|it| it.take(payload, is_interrupted));
    }

    /// The rules that so many events have borne out.
    pub fn chosen(&self, events: u32) -> Payload {
        let is_proven = |round: u32, least| events >= (ROUNDS * round).max(least);
        let counters =
            self.counters.iter().filter_map(|it| it.best(|it| is_proven(it.round(), EVENTS)));
        let counter = counters.max_by_key(merit).unwrap_or(Counter::NONE);
        let mut cycles = self.cycles.iter().filter_map(|Cycling { cycle, .. }| {
            let free = if cycle.byte == counter.byte { !counter.mask } else { u8::MAX };
            let masks = [free].into_iter().chain((0..8).map(|bit| free & 1 << bit));
            masks.map(|mask| cycle.narrowed(mask)).find(is_even)
        });
        // One in step with a counter shows nothing more, and may be its checksum or what it multiplexes.
        let is_own = |cycle: &Cycle| {
            counter.mask == 0
                || !counter.counts_pieces() && !counter.round().is_multiple_of(cycle.length.into())
        };
        let cycle = cycles.find(|it| is_proven(it.length.into(), 2 * EVENTS) && is_own(it));
        let rules = Payload { counter, cycle: cycle.unwrap_or(Cycle::NONE), ..Payload::FREE };
        let is_lively = !rules.has_fields()
            && usize::from(self.held) >= HEAD
            && events >= LIVELY_EVENTS
            && self.repeats <= LIVELY_REPEATS;
        // No run within the head can have been as long as this.
        Payload { repeats: if is_lively { HEAD as u8 } else { 0 }, ..rules }
    }
}

/// Whether a cycle has each of its values once a round, and holds each for as long. Signals at rest that
/// are multiplexed make cycles too, but seldom such ones.
fn is_even(cycle: &Cycle) -> bool {
    let values = cycle.round();
    let hold = values.iter().take_while(|&value| Some(value) == values.first()).count();
    let is_held = |(at, value): (usize, &u8)| {
        let first = at.checked_div(hold).and_then(|run| values.get(run * hold));
        first == Some(value) && values.iter().filter(|&it| it == value).count() == hold
    };
    hold > 0 && values.iter().enumerate().all(is_held)
}
