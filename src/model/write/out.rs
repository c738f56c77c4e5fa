//! Text on its way to a callback.

use crate::Result;
use crate::envelope::Sink;
use crate::text::{self, Digits};

/// Stands for a blank inside a word.
const BLANK: char = '␣';

/// Gathers text into pieces. It keeps the first failure for [`Self::flush`], so that a writer need
/// not ask after each call.
pub struct Out<'a> {
    write: Sink<'a>,
    outcome: Result<()>,
    buffer: [u8; 64],
    len: usize,
}

impl<'a> Out<'a> {
    pub fn new(write: Sink<'a>) -> Self {
        Self { write, outcome: Ok(()), buffer: [0; 64], len: 0 }
    }

    pub fn flush(&mut self) -> Result<()> {
        if let (Ok(()), Some(piece @ [_, ..])) = (self.outcome, self.buffer.get(..self.len)) {
            self.outcome = (self.write)(piece);
        }
        self.len = 0;
        self.outcome
    }

    pub fn byte(&mut self, byte: u8) -> &mut Self {
        if self.len == self.buffer.len() {
            _ = self.flush();
        }
        self.buffer[self.len % 64] = byte;
        self.len += 1;
        self
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        bytes.iter().fold(self, |out, &byte| out.byte(byte))
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    pub fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.text(text) } else { self }
    }

    pub fn letter(&mut self, letter: char) -> &mut Self {
        self.text(letter.encode_utf8(&mut [0; 4]))
    }

    pub fn number(&mut self, number: impl Into<u32>) -> &mut Self {
        self.bytes(Digits::of(number.into()).as_bytes())
    }

    /// A number of tenths, with its point.
    pub fn tenths(&mut self, tenths: u32) -> &mut Self {
        self.number(tenths / 10).text(".").number(tenths % 10)
    }

    /// A number and its noun: "1 edge", "1,200 edges".
    pub fn count(&mut self, number: usize, noun: &str) -> &mut Self {
        let digits = Digits::of(number as u32);
        let mut left = digits.as_bytes().len();
        for &digit in digits.as_bytes() {
            left -= 1;
            self.byte(digit).text_if(left > 0 && left.is_multiple_of(3), ",");
        }
        self.text(" ").text(noun).text_if(number != 1, "s")
    }

    /// A letter of a name, with nothing invisible in it. A blank shows only in a `word`.
    pub fn visible(&mut self, letter: char, word: bool, put: fn(&mut Self, char)) {
        let letter = if word && letter == ' ' { BLANK } else { letter };
        text::show(letter, &mut |shown| put(self, shown));
    }
}

/// Whether a name must be shown as a word, since a blank at either end would be lost.
pub fn has_outer_blank(name: &str) -> bool {
    [name.as_bytes().first(), name.as_bytes().last()].contains(&Some(&b' '))
}

/// Each letter of `text`, with the bytes from that letter on.
pub fn letters(text: &str) -> impl Iterator<Item = (char, &[u8])> {
    text.char_indices().map(|(at, letter)| (letter, text.as_bytes().get(at..).unwrap_or_default()))
}
