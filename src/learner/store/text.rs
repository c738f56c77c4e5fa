//! The text: the remembered traces as one string of tokens, in which long repeats are stored once.
//!
//! A *place* is an offset into the text as it would be if every repeat were written out. The bytes
//! that are stored are the *literals*, and a table of back-references supplies the others, as in
//! LZ77. So a reader is just a place, and can begin anywhere.

use bytemuck::{Pod, Zeroable};

use crate::Symbol;
use crate::learner::work::{Checked, Fault, Table};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::learner) enum Token {
    Symbol(Symbol),
    /// The trace ends.
    End,
    /// The record stops, which says nothing about what came next.
    Cut,
    /// What follows was kept because of where it leads, so it is no fair sample of the traffic. It
    /// only shows that its edges exist.
    Pause,
    /// What follows is a fair sample again.
    Resume,
}

/// A byte below this is the last of a symbol.
const LEADING: u8 = 0x60;
/// A byte from this on is no part of a symbol.
pub(in crate::learner) const CONTROL: u8 = 0x80;
const END: u8 = CONTROL;
const CUT: u8 = CONTROL + 1;
const PAUSE: u8 = CONTROL + 2;
const RESUME: u8 = CONTROL + 3;

impl Token {
    /// The most bytes in a token.
    pub const LONGEST: usize = 3;

    /// The byte of a symbol that has only one.
    #[inline(always)]
    pub fn short(symbol: Symbol) -> Option<u8> {
        (symbol < LEADING.into()).then_some(symbol as u8)
    }

    pub fn len(self) -> usize {
        match self {
            Self::Symbol(3072..) => 3,
            Self::Symbol(96..) => 2,
            _ => 1,
        }
    }

    #[inline]
    pub fn write(self, writer: &mut Writer) -> Checked {
        let last = match self {
            Self::Symbol(symbol @ ..96) => symbol as u8,
            Self::Symbol(symbol) => {
                // This divides by 96 without the routine that a Cortex-M0 would need.
                let high = (u32::from(symbol) * 43_691) >> 22;
                if high >= 32 {
                    writer.push(LEADING + (high >> 5) as u8)?;
                }
                writer.push(LEADING + (high & 31) as u8)?;
                (u32::from(symbol) - 96 * high) as u8
            }
            Self::End => END,
            Self::Cut => CUT,
            Self::Pause => PAUSE,
            Self::Resume => RESUME,
        };
        writer.push(last)
    }
}

/// Room for bytes, of which the first `len` have been written.
pub(in crate::learner) struct Writer<'a> {
    pub bytes: &'a mut [u8],
    pub len: &'a mut usize,
}

impl Writer<'_> {
    #[inline(always)]
    pub fn put<const N: usize>(&mut self, bytes: [u8; N]) -> Checked {
        let at = *self.len;
        *self.len = at + N;
        *self.bytes.get_mut(at..).and_then(<[_]>::first_chunk_mut).ok_or(Fault)? = bytes;
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) -> Checked {
        let at = *self.len;
        *self.bytes.item_mut(at)? = byte;
        *self.len = at + 1;
        Ok(())
    }
}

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
pub(in crate::learner) const DEEPEST: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Text<'a> {
    pub literals: &'a [u8],
    /// The latest comes first.
    pub repeats: &'a [Repeat],
    /// While repeats are being taken out, the literals from place `gap[0]` on lie `gap[1]` bytes
    /// further on than they will.
    pub gap: [u32; 2],
}

/// Where some bytes of the text are stored.
pub(in crate::learner) struct Run {
    pub offset: usize,
    pub len: usize,
    /// How many repeats lead there.
    pub depth: u32,
}

impl<'a> Text<'a> {
    /// The place after the last byte.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn len(&self) -> u32 {
        (self.literals.len() as u32).wrapping_add(self.saved(0)).wrapping_sub(self.gap[1])
    }

    /// Whether the literals are the whole text.
    #[inline(always)]
    fn is_plain(&self) -> bool {
        self.repeats.is_empty() && self.gap[1] == 0
    }

    #[inline]
    pub fn reader(&self, place: u32) -> Reader<'_, 'a> {
        let run =
            self.literals.get(place as usize..).filter(|_| self.is_plain()).unwrap_or_default();
        Reader { text: self, run, run_end: place + run.len() as u32 }
    }

    /// The bytes that the repeats from number `index` of the table on have saved.
    pub fn saved(&self, index: usize) -> u32 {
        self.repeats.get(index).map_or(0, |repeat| repeat.saved)
    }

    /// Finds the bytes from `place` on, as far as they lie together.
    pub fn locate(&self, mut place: u32) -> Checked<Run> {
        let mut len = self.len().checked_sub(place).ok_or(Fault)?;
        for depth in 0..DEEPEST + 1 {
            let index = self.repeats.partition_point(|repeat| repeat.place > place);
            let repeat = self.repeats.get(index).copied().unwrap_or_default();
            let into = place - repeat.place;
            let length = repeat.saved.wrapping_sub(self.saved(index + 1));
            if into < length {
                let period = repeat.place.wrapping_sub(repeat.source);
                let phase = into.checked_rem(period).ok_or(Fault)?;
                len = len.min(length - into).min(period - phase);
                place = repeat.source + phase;
                continue;
            }
            if let Some(next) = index.checked_sub(1) {
                len = len.min(self.repeats.item(next)?.place - place);
            }
            let mut offset = place.wrapping_sub(repeat.saved);
            match self.gap[0].checked_sub(place) {
                Some(before @ 1..) => len = len.min(before),
                _ => offset = offset.wrapping_add(self.gap[1]),
            }
            return Ok(Run { offset: offset as usize, len: len as usize, depth });
        }
        Err(Fault)
    }

    /// Where the byte at `place` lies among the literals.
    #[inline(always)]
    pub fn offset(&self, place: u32) -> Checked<usize> {
        if self.is_plain() { Ok(place as usize) } else { Ok(self.locate(place)?.offset) }
    }

    /// The bytes from `place` on, as far as they lie together.
    #[inline(never)]
    pub fn run(&self, place: u32) -> Checked<&'a [u8]> {
        if self.is_plain() {
            return self.literals.get(place as usize..).ok_or(Fault);
        }
        let Run { offset, len, .. } = self.locate(place)?;
        self.literals.get(offset..).and_then(|rest| rest.get(..len)).ok_or(Fault)
    }

    /// The work of reading a token, beyond that of a plain text.
    pub fn toll(&self) -> usize {
        if self.repeats.is_empty() { 0 } else { 3 }
    }
}

pub(in crate::learner) struct Reader<'t, 'a> {
    pub text: &'t Text<'a>,
    run: &'a [u8],
    run_end: u32,
}

impl Reader<'_, '_> {
    #[inline(always)]
    pub fn place(&self) -> u32 {
        self.run_end - self.run.len() as u32
    }

    /// The next byte. At the end of the text, where the last record may be open, that is a cut.
    #[inline]
    pub fn byte(&mut self) -> Checked<u8> {
        if self.run.is_empty() {
            self.run = self.text.run(self.run_end)?;
            self.run_end += self.run.len() as u32;
        }
        Ok(self.run.split_off_first().copied().unwrap_or(CUT))
    }

    #[inline]
    pub fn token(&mut self) -> Checked<Token> {
        let mut high = 0u16;
        loop {
            return Ok(match self.byte()? {
                last @ ..LEADING => Token::Symbol(high.wrapping_mul(96).wrapping_add(last.into())),
                leading @ ..CONTROL => {
                    high = high << 5 | u16::from(leading - LEADING);
                    continue;
                }
                END => Token::End,
                PAUSE => Token::Pause,
                RESUME => Token::Resume,
                _ => Token::Cut,
            });
        }
    }

    /// Passes over some of a record's tokens, and says whether that was the last.
    #[inline]
    pub fn skip(&mut self) -> Checked<bool> {
        let symbols = self.run.iter().take(16).take_while(|&&byte| byte < CONTROL).count();
        self.run = self.run.get(symbols..).ok_or(Fault)?;
        Ok(matches!(self.byte()?, END | CUT))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_reads_back_at_its_stated_length() {
        let controls = [Token::End, Token::Cut, Token::Pause, Token::Resume];
        for token in (0..=u16::MAX).map(Token::Symbol).chain(controls) {
            let (mut bytes, mut len) = ([0; Token::LONGEST], 0);
            token.write(&mut Writer { bytes: &mut bytes, len: &mut len }).unwrap();
            let text = Text { literals: &bytes[..len], repeats: &[], gap: [0; 2] };
            assert_eq!((text.reader(0).token(), len), (Ok(token), token.len()));
        }
    }

    #[test]
    fn repeats_may_overlap_their_source_and_each_other() {
        let repeats =
            [Repeat { place: 8, source: 5, saved: 8 }, Repeat { place: 2, source: 0, saved: 5 }];
        let text = Text { literals: b"ABCD", repeats: &repeats, gap: [0; 2] };
        for place in 0..text.len() {
            assert_eq!(text.reader(place).byte(), Ok(b"ABABABACBACD"[place as usize]));
        }
        assert_eq!(text.reader(text.len() + 1).byte(), Err(Fault));
    }
}
