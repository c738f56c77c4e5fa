//! Users' text, shown so that it stays text on a terminal or in a picture.

use core::fmt::{self, Write};

/// Where Unicode's pictures of the control characters begin.
const PICTURES: u32 = 0x2400;

/// Whether `letter` has no picture of its own, yet steers a terminal, breaks a line, changes the
/// direction of the text around it, or takes no room. Joiners are left out, since scripts and
/// emoji need them.
pub fn is_hidden(letter: char) -> bool {
    matches!(letter, '\u{80}'..='\u{9f}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}'
        | '\u{2028}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with nothing invisible in it. An ASCII control character becomes its
/// picture, and one that [is hidden](is_hidden) becomes its code.
///
/// ```
/// assert_eq!(posigram::text::visible("a\x1b\u{202e}b").to_string(), "a␛<U+202E>b");
/// ```
pub fn visible(text: &str) -> impl fmt::Display {
    Visible(text)
}

struct Visible<'a>(&'a str);

impl fmt::Display for Visible<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut outcome = Ok(());
        for letter in self.0.chars() {
            show(letter, &mut |shown| outcome = outcome.and_then(|()| f.write_char(shown)));
        }
        outcome
    }
}

/// Gives `put` the characters that stand for `letter`.
pub(crate) fn show(letter: char, put: &mut dyn FnMut(char)) {
    match letter {
        '\0'..='\x1f' => put(char::from_u32(PICTURES + u32::from(letter)).unwrap_or(letter)),
        '\x7f' => put('␡'),
        _ if is_hidden(letter) => {
            let code = hexadecimal(letter as u16).map(char::from);
            "<U+".chars().chain(code).chain(['>']).for_each(put);
        }
        _ => put(letter),
    }
}

/// Four digits, in upper case.
pub(crate) fn hexadecimal(code: u16) -> [u8; 4] {
    [12, 8, 4, 0].map(|shift| b"0123456789ABCDEF"[usize::from(code >> shift & 15)])
}

/// The decimal digits of a number. `core::fmt` would cost a device more flash, and can panic.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Digits {
    bytes: [u8; 10],
    start: u8,
}

impl Digits {
    pub(crate) fn of(mut number: u32) -> Self {
        let (mut bytes, mut start) = ([0; 10], 10);
        for place in bytes.iter_mut().rev() {
            (*place, number, start) = (b'0' + (number % 10) as u8, number / 10, start - 1);
            if number == 0 {
                break;
            }
        }
        Self { bytes, start }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.bytes.get(self.start.into()..).unwrap_or_default()
    }
}
