//! Tokens, and the bytes in which they are stored.

use crate::Symbol;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub(in crate::learner) enum Token {
    /// A symbol, or [`END`].
    Symbol(Symbol),
    /// The record stops, which says nothing about what came next.
    Cut,
    /// What follows was kept because of where it leads, so it is no fair sample of the traffic. It
    /// only shows that its edges exist.
    Pause,
    /// What follows is a fair sample again.
    Resume,
}

/// The symbol with which a trace ends. Its edge counts the traces which end in a state.
pub(in crate::learner) const END: Symbol = Symbol::MAX;

/// A byte below this is the last of a symbol.
const LEADING: u8 = 0x60;
/// A byte from this on is no part of a symbol.
pub(in crate::learner) const CONTROL: u8 = 0x80;
const ENDED: u8 = CONTROL;
pub(super) const CUT: u8 = CONTROL + 1;
const PAUSE: u8 = CONTROL + 2;
const RESUME: u8 = CONTROL + 3;

/// Whether a byte of a token is the last of its record.
pub(super) fn is_last(byte: u8) -> bool {
    matches!(byte, ENDED | CUT)
}

impl Token {
    /// The most bytes in a token.
    pub const LONGEST: usize = 3;

    pub const END: Self = Self::Symbol(END);

    pub fn len(self) -> usize {
        match self {
            Self::Symbol(..96 | END) | Self::Cut | Self::Pause | Self::Resume => 1,
            Self::Symbol(96..3072) => 2,
            Self::Symbol(_) => 3,
        }
    }

    /// Whether it is the last of its record.
    pub fn is_last(self) -> bool {
        matches!(self, Self::END | Self::Cut)
    }

    /// The symbol with which `bytes` begin and its length, if that is one or two.
    #[inline(always)]
    pub fn short_symbol(bytes: &[u8]) -> Option<(Symbol, usize)> {
        match *bytes {
            [last @ ..LEADING, ..] => Some((last.into(), 1)),
            [high @ ..CONTROL, last @ ..LEADING, ..] => {
                Some((96 * Symbol::from(high - LEADING) + Symbol::from(last), 2))
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn read(mut byte: impl FnMut() -> u8) -> Self {
        let mut high = 0u32;
        loop {
            return match byte() {
                last @ ..LEADING => {
                    Self::Symbol(high.wrapping_mul(96).wrapping_add(last.into()) as u16)
                }
                leading @ ..CONTROL => {
                    high = high << 5 | u32::from(leading - LEADING);
                    continue;
                }
                ENDED => Self::END,
                PAUSE => Self::Pause,
                RESUME => Self::Resume,
                _ => Self::Cut,
            };
        }
    }
}

/// Writes into `bytes` from offset `len` on. What has no room is only counted.
pub(in crate::learner) struct Writer<'a> {
    pub bytes: &'a mut [u8],
    pub len: &'a mut u32,
}

impl Writer<'_> {
    pub fn byte(&mut self, byte: u8) {
        if let Some(place) = self.bytes.get_mut(*self.len as usize) {
            *place = byte;
        }
        *self.len += 1;
    }

    pub fn symbols(&mut self, symbols: &[Symbol]) {
        // A length of its own stays in a register.
        let mut len = *self.len;
        let writer = &mut Writer { bytes: self.bytes, len: &mut len };
        symbols.iter().for_each(|&symbol| writer.token(Token::Symbol(symbol)));
        *self.len = len;
    }

    #[inline]
    pub fn token(&mut self, token: Token) {
        let last = match token {
            Token::Symbol(symbol @ ..96) => symbol as u8,
            Token::END => ENDED,
            Token::Symbol(symbol) => {
                let high = symbol / 96;
                if high >= 32 {
                    self.byte(LEADING + (high >> 5) as u8);
                }
                self.byte(LEADING + (high & 31) as u8);
                (symbol % 96) as u8
            }
            Token::Cut => CUT,
            Token::Pause => PAUSE,
            Token::Resume => RESUME,
        };
        self.byte(last);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_reads_back_at_its_stated_length() {
        let controls = [Token::Cut, Token::Pause, Token::Resume];
        for token in (0..=u16::MAX).map(Token::Symbol).chain(controls) {
            let (mut bytes, mut len) = ([0; Token::LONGEST], 0);
            Writer { bytes: &mut bytes, len: &mut len }.token(token);
            let mut written = bytes[..len as usize].iter();
            assert_eq!(Token::read(|| *written.next().unwrap()), token);
            assert_eq!((written.len(), len as usize), (0, token.len()));
        }
    }
}
