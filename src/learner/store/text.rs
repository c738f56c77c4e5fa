//! The text: the remembered traces as one string of tokens, in which long repeats are stored once.
//!
//! A *place* is an offset into the text as it would be if every repeat were written out. The bytes
//! that are stored are the *literals*, and a table of back-references supplies the others, as in
//! LZ77. So reading needs only a place, and can begin anywhere.
//!
//! The literals fill the log from the front, and the table fills it from the back.

use core::cell::Cell;

use bytemuck::{Pod, Zeroable};

use super::token::{CONTROL, CUT, Token, Writer, is_last};
use crate::Symbol;
use crate::learner::array::Guard;
use crate::learner::work::{Meter, clear, quotient};

/// A stretch of the text that repeats an earlier one, which it may overlap.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(in crate::learner) struct Repeat {
    pub place: u32,
    pub source: u32,
    /// The bytes in this repeat and all earlier ones.
    pub saved: u32,
}

/// Reading a byte follows at most this many repeats, which bounds its time.
pub(super) const DEEPEST: u32 = 8;

/// How much of the log is in use.
#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(in crate::learner) struct Fill {
    pub literals: u32,
    pub repeats: u32,
    /// The bytes in all repeats.
    pub saved: u32,
}

impl Fill {
    pub fn bytes(&self) -> usize {
        self.literals as usize + self.repeats as usize * size_of::<Repeat>()
    }

    /// The place after the last byte.
    pub fn len(&self) -> u32 {
        self.literals + self.saved
    }
}

/// Places whose bytes lie together.
#[derive(Clone, Copy, Default)]
struct Run {
    first: u32,
    len: u32,
    /// Where the first lies among the words, in bytes.
    offset: u32,
    /// How many repeats lead there.
    depth: u32,
}

pub(in crate::learner) struct Text<'a> {
    /// The run that was read last.
    run: Cell<Run>,
    /// Scratch, for a job that has it all to itself, and then the log.
    pub words: &'a mut [u32],
    /// The bytes of that scratch.
    pub scratch: u32,
    /// Where the literals begin among the words, in bytes. That is behind the scratch, but for a copy.
    pub start: u32,
    pub fill: &'a mut Fill,
    pub guard: &'a Guard,
    spare: u32,
}

impl<'a> Text<'a> {
    pub fn new(words: &'a mut [u32], scratch: u32, fill: &'a mut Fill, guard: &'a Guard) -> Self {
        Self { run: Cell::default(), words, scratch, start: scratch, fill, guard, spare: 0 }
    }

    pub fn len(&self) -> u32 {
        self.fill.len()
    }

    /// Charges for a step that reads the text. Among repeats that takes more than the `work` given.
    pub fn charge(&self, work: u32, meter: &mut Meter) {
        meter.charge(if self.fill.repeats == 0 { work } else { work + 3 });
    }

    /// The repeats are numbered from 1, the oldest first. Any other number gives an empty one.
    pub fn repeat(&self, number: u32) -> &Repeat {
        let front = self.words.len().wrapping_sub(number.wrapping_mul(3) as usize);
        let words = self.words.get(front..).and_then(<[_]>::first_chunk::<3>);
        bytemuck::must_cast_ref(words.unwrap_or(&[0; 3]))
    }

    /// The number of the last repeat that begins at `place` or before it.
    fn repeat_before(&self, place: u32) -> u32 {
        let (mut low, mut high) = (0, self.fill.repeats);
        while low < high {
            let middle = (low + high).div_ceil(2);
            if self.repeat(middle).place <= place { low = middle } else { high = middle - 1 }
        }
        low
    }

    /// Finds the run of `place`, unless that is past the end.
    #[inline(never)]
    fn locate(&self, first: u32) -> bool {
        if first >= self.len() {
            return false;
        }
        let (mut place, mut len) = (first, self.len() - first);
        for depth in 0..DEEPEST + 1 {
            let number = self.repeat_before(place);
            let repeat = self.repeat(number);
            let into = place - repeat.place;
            let length = repeat.saved - self.repeat(number.wrapping_sub(1)).saved;
            if into >= length {
                if number < self.fill.repeats {
                    len = len.min(self.repeat(number + 1).place - place);
                }
                // Where there is no repeat, one run is the whole text.
                let back = if number == 0 && depth == 0 { place } else { 0 };
                let offset = self.start + place - repeat.saved - back;
                self.run.set(Run { first: first - back, len: len + back, offset, depth });
                return true;
            }
            let period = repeat.place - repeat.source;
            let phase = into - quotient(into, period) * period;
            (place, len) = (repeat.source + phase, len.min(length - into).min(period - phase));
        }
        self.guard.trip();
        false
    }

    /// The bytes from `place` on, as far as they lie together.
    #[inline(always)]
    pub fn run(&self, place: u32) -> &[u8] {
        let Run { first, len, .. } = self.run.get();
        if place.wrapping_sub(first) >= len && !self.locate(place) {
            return &[];
        }
        let Run { first, len, offset, .. } = self.run.get();
        let range = (offset + (place - first)) as usize..(offset + len) as usize;
        bytemuck::must_cast_slice(self.words).get(range).unwrap_or_else(|| {
            self.guard.trip();
            &[]
        })
    }

    /// How many repeats led to the byte that was read last.
    pub fn depth(&self) -> u32 {
        self.run.get().depth
    }

    /// Where the byte at `place` lies among the words.
    pub fn offset(&self, place: u32) -> u32 {
        self.run(place);
        let Run { first, offset, .. } = self.run.get();
        offset.wrapping_add(place).wrapping_sub(first)
    }

    /// Reads a byte. At the end of the text, where the last record may be open, that is a cut.
    #[inline]
    pub fn byte(&self, place: &mut u32) -> u8 {
        let Some(&byte) = self.run(*place).first() else { return CUT };
        *place += 1;
        byte
    }

    #[inline(always)]
    pub fn token(&self, place: &mut u32) -> Token {
        let Some((symbol, bytes)) = Token::short_symbol(self.run(*place)) else {
            return self.any_token(place);
        };
        *place += bytes as u32;
        Token::Symbol(symbol)
    }

    fn any_token(&self, place: &mut u32) -> Token {
        Token::read(|| self.byte(place))
    }

    /// Reads symbols into `batch`, up to the next control token, and gives them.
    pub fn symbols<'b>(&self, place: &mut u32, batch: &'b mut [Symbol]) -> &'b mut [Symbol] {
        let (mut run, mut count) = (self.run(*place), 0);
        while let Some(symbol) = batch.get_mut(count) {
            let bytes;
            (*symbol, bytes) = match Token::short_symbol(run) {
                Some(short) => short,
                None if count > 0 || run.first().is_none_or(|&byte| byte >= CONTROL) => break,
                None => match self.any_token(&mut { *place }) {
                    token @ Token::Symbol(long) => (long, token.len()),
                    _ => break,
                },
            };
            (run, count) = (run.get(bytes..).unwrap_or_default(), count + 1);
            *place += bytes as u32;
        }
        batch.get_mut(..count).unwrap_or_default()
    }

    /// Passes over some of a record's tokens, and says whether that was the last.
    pub fn skip(&self, place: &mut u32) -> bool {
        *place +=
            self.run(*place).iter().take(32).take_while(|&&byte| byte < CONTROL).count() as u32;
        is_last(self.byte(place))
    }

    /// Clears some of the first `slots` words of the scratch, from `next` on. Says whether any were left.
    pub fn clear_slots(&mut self, next: &mut u32, slots: u32) -> bool {
        clear(self.words, next, slots)
    }

    /// Word `index` of the scratch.
    pub fn slot(&mut self, index: u32) -> &mut u32 {
        match self.words.get_mut(index as usize) {
            Some(slot) if index < self.scratch / 4 => slot,
            _ => {
                self.guard.trip();
                &mut self.spare
            }
        }
    }

    /// The log up to the table of repeats.
    pub fn room_for_literals(&mut self) -> &mut [u32] {
        let end = self.words.len().wrapping_sub(3 * self.fill.repeats as usize);
        self.words.get_mut(self.scratch as usize / 4..end).unwrap_or_default()
    }

    /// Writes among the words, from the byte at `offset` on.
    pub fn writer<'w>(&'w mut self, offset: &'w mut u32) -> Writer<'w> {
        Writer { bytes: bytemuck::must_cast_slice_mut(self.words), len: offset }
    }

    /// Removes the text from `place` on, which is not inside a repeat.
    pub fn truncate(&mut self, place: u32) {
        let repeats = self.repeat_before(place);
        let saved = self.repeat(repeats).saved;
        *self.fill = Fill { literals: place - saved, repeats, saved };
        self.run.get_mut().len = 0;
    }

    /// Appends `length` bytes that repeat those from `source` on. The log must have room.
    pub fn append_repeat(&mut self, source: u32, length: u32) {
        let place = self.len();
        self.fill.saved += length;
        self.fill.repeats += 1;
        let front = self.words.len().wrapping_sub(3 * self.fill.repeats as usize);
        match self.words.get_mut(front..).and_then(<[_]>::first_chunk_mut::<3>) {
            Some(words) => {
                *words = bytemuck::must_cast(Repeat { place, source, saved: self.fill.saved })
            }
            None => self.guard.trip(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_may_overlap_their_source_and_each_other() {
        let mut words = [u32::from_ne_bytes(*b"ABCD"), 0, 0, 0, 0, 0, 0];
        let (fill, guard) = (&mut Fill { literals: 2, ..Fill::default() }, &Guard::default());
        let mut text = Text::new(&mut words, 0, fill, guard);
        text.append_repeat(0, 5);
        text.fill.literals += 1;
        text.append_repeat(5, 3);
        text.fill.literals += 1;
        for place in (0..text.len()).chain((0..text.len()).rev()) {
            assert_eq!(text.byte(&mut { place }), b"ABABABACBACD"[place as usize]);
        }
        assert_eq!((text.token(&mut 12), guard.check()), (Token::Cut, Ok(())));
    }
}
