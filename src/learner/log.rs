//! The log: the traces that the learner remembers, as a string of bytes.
//!
//! Each token is a number in LEB128, so that the first 124 symbols take one byte. The log opens
//! with a `Cut`, and a good trace begins after each `End` and `Cut`.

use crate::memory::Cells;
use crate::{State, Symbol};

/// The most bytes in a token.
pub(super) const LONGEST_TOKEN: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token {
    /// A good trace ends.
    End,
    /// The record of a trace stops, which says nothing about what could come next.
    Cut,
    /// A bad trace follows, up to the next `Cut`.
    Bad,
    /// The start of a long trace is forgotten, and the rest goes on from this state.
    Jump(State),
    Symbol(Symbol),
}

/// The number of the token for symbol 0. The lower numbers are the other tokens.
const SYMBOLS: u32 = 4;

impl Token {
    /// The token's length in bytes.
    pub(super) fn len(self) -> usize {
        match self {
            Self::Symbol(symbol) => number_len(u32::from(symbol) + SYMBOLS),
            Self::Jump(state) => 1 + number_len(state.into()),
            _ => 1,
        }
    }

    /// Reads the token at `at`, and moves `at` past it. Past the end there is none.
    #[inline]
    pub(super) fn read(log: &[u8], at: &mut usize) -> Option<Self> {
        Some(match read_number(log, at)? {
            number @ SYMBOLS.. => Self::Symbol((number - SYMBOLS) as Symbol),
            0 => Self::End,
            1 => Self::Cut,
            2 => Self::Bad,
            _ => Self::Jump(read_number(log, at)? as State),
        })
    }

    /// Writes the token at `at`, where there must be room, and moves `at` past it.
    #[inline]
    pub(super) fn write(self, log: &mut [u8], at: &mut usize) {
        let number = match self {
            Self::Symbol(symbol) => u32::from(symbol) + SYMBOLS,
            Self::End => 0,
            Self::Cut => 1,
            Self::Bad => 2,
            Self::Jump(state) => {
                log.put(*at, 3);
                *at += 1;
                state.into()
            }
        };
        write_number(number, log, at);
    }
}

/// The bytes in a number below 2^21.
pub(super) fn number_len(number: u32) -> usize {
    1 + usize::from(number >= 1 << 7) + usize::from(number >= 1 << 14)
}

#[inline]
pub(super) fn write_number(mut number: u32, bytes: &mut [u8], at: &mut usize) {
    while number >= 0x80 {
        bytes.put(*at, number as u8 | 0x80);
        (*at, number) = (*at + 1, number >> 7);
    }
    bytes.put(*at, number as u8);
    *at += 1;
}

#[inline]
pub(super) fn read_number(bytes: &[u8], at: &mut usize) -> Option<u32> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        number |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 || shift == 14 {
            return Some(number);
        }
        shift += 7;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_reads_back_at_its_stated_length() {
        let numbered = (0..=u16::MAX).flat_map(|n| [Token::Symbol(n), Token::Jump(n)]);
        for token in numbered.chain([Token::End, Token::Cut, Token::Bad]) {
            let (mut log, mut written, mut read) = ([0; LONGEST_TOKEN], 0, 0);
            token.write(&mut log, &mut written);
            assert_eq!(Token::read(&log, &mut read), Some(token));
            assert_eq!([written, read], [token.len(); 2]);
        }
    }
}
