//! The formats whose symbols stand between blanks, and lines of characters.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

use crate::symbols::{EMPTY_TRACE, excerpt};
use crate::text::{count, utf8};
use crate::traces::assembler::Assembler;
use crate::traces::format::Format;
use crate::traces::labels::{ABBADINGO, STAMINA, occurrences};
use crate::traces::text_lines::TextLines;
use crate::traces::words::{self, Listener, Word, is_blank};

/// How many lines of title may stand above the header of Abbadingo or PAutomaC.
pub const TITLE_LINES: usize = 3;

const OR_LINES: &str = "for plain lines of symbols, pass --format lines";

/// Reads lines, a recording, Abbadingo, PAutomaC or STAMINA.
pub fn read(text: impl Read, format: Format, traces: &mut Assembler) -> Result<()> {
    let header = matches!(format, Format::Abbadingo | Format::Pautomac).then(Header::default);
    traces.line = 1;
    let mut reader = Reader {
        traces,
        format,
        header,
        next: Field::Header,
        length: 0,
        stated: 0,
        attributes: false,
    };
    reader.next = reader.first_field();
    words::split(text, &mut reader)?;
    if let Some(header) = &reader.header {
        reader.traces.line = 0;
        ensure!(header.titles == 0, "there is no header `COUNT ALPHABET_SIZE`; {OR_LINES}");
    }
    reader.traces.end_if_begun()
}

/// Reads one trace a line, each character a symbol. Blanks at either end of a line do not count.
pub fn read_chars(text: impl Read, traces: &mut Assembler) -> Result<()> {
    let mut lines = TextLines::new(text);
    while let Some(line) = lines.next(&mut traces.line)? {
        match utf8(line)?.trim_matches(is_blank) {
            "" => {}
            EMPTY_TRACE => traces.end()?,
            letters => {
                for letter in letters.nfc() {
                    traces.push(Word::new(letter.encode_utf8(&mut [0; 4]).as_bytes()))?;
                }
                traces.end()?;
            }
        }
    }
    Ok(())
}

/// The number in `7` or, with FlexFringe's attributes, in `7:0.5,2` or `7/data`.
#[inline]
pub fn number(word: &[u8]) -> Option<u64> {
    let mut number = None;
    for &byte in word.iter().take_while(|&&byte| byte != b':' && byte != b'/') {
        let digit = char::from(byte).to_digit(10)?;
        number = Some(number.unwrap_or(0u64).checked_mul(10)?.checked_add(digit.into())?);
    }
    number
}

/// What the next word of a line is.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Header,
    Count,
    Label,
    Length,
    /// The first symbol, or the `ε` of an empty trace.
    First,
    /// The word after an `ε`, which makes that an ordinary symbol.
    AfterEpsilon,
    Symbol,
    SymbolWithAttributes,
}

/// What has been seen while the header is awaited.
#[derive(Default)]
struct Header {
    titles: usize,
    words: usize,
    numbers: usize,
}

struct Reader<'a, 'b> {
    traces: &'a mut Assembler<'b>,
    format: Format,
    header: Option<Header>,
    next: Field,
    /// The symbols on this line so far, and how many its length field promised.
    length: u64,
    stated: u64,
    /// Whether the file has shown FlexFringe's attributes. Until then a colon is part of a name.
    attributes: bool,
}

impl Listener for Reader<'_, '_> {
    #[inline(always)]
    fn word(&mut self, word: Word) -> Result<()> {
        if self.next == Field::Symbol {
            self.length += 1;
            self.traces.push(word)
        } else {
            self.field(word)
        }
    }

    fn line_end(&mut self) -> Result<()> {
        match (self.format, self.next) {
            (_, Field::Header) => self.end_header_line()?,
            (Format::Recording, _) => {}
            (_, next) if next == self.first_field() => {}
            (_, Field::Length) => bail!("a length must follow the label; {OR_LINES}"),
            (Format::Abbadingo | Format::Pautomac, _) if self.length != self.stated => bail!(
                "the length field says {}, but the line has {}; {OR_LINES}",
                self.stated,
                count(self.length, "symbol")
            ),
            _ => self.traces.end()?,
        }
        self.traces.line += 1;
        self.length = 0;
        self.next = self.first_field();
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        self.traces.pause()
    }
}

impl Reader<'_, '_> {
    fn first_field(&self) -> Field {
        match self.format {
            _ if self.header.is_some() => Field::Header,
            Format::Abbadingo | Format::Stamina => Field::Label,
            Format::Pautomac => Field::Length,
            Format::Recording => Field::Symbol,
            _ if self.traces.options.count.is_some() => Field::Count,
            _ => Field::First,
        }
    }

    /// Takes any word but a plain symbol.
    fn field(&mut self, word: Word) -> Result<()> {
        let shown = || excerpt(&String::from_utf8_lossy(word.bytes));
        match self.next {
            Field::Header => {
                let header = self.header.get_or_insert_default();
                let is_number = number(word.bytes).is_some();
                header.words += 1;
                header.numbers += usize::from(is_number);
                self.attributes = is_number && word.bytes.contains(&b':');
            }
            Field::Count => {
                self.traces.open.count = occurrences(utf8(word.bytes)?)?;
                self.next = Field::First;
            }
            Field::Label => {
                let is_stamina = self.format == Format::Stamina;
                let vocabulary = if is_stamina { &STAMINA } else { &ABBADINGO };
                self.traces.open.label = self.traces.labels.read(word.bytes, vocabulary)?;
                self.next = if is_stamina { Field::First } else { Field::Length };
            }
            Field::Length => {
                self.stated = number(word.bytes)
                    .with_context(|| format!("`{}` is not a length; {OR_LINES}", shown()))?;
                self.attributes |= word.bytes.contains(&b':');
                self.next =
                    if self.attributes { Field::SymbolWithAttributes } else { Field::Symbol };
            }
            Field::First if word.bytes == EMPTY_TRACE.as_bytes() => self.next = Field::AfterEpsilon,
            Field::First | Field::AfterEpsilon | Field::Symbol => {
                if self.next == Field::AfterEpsilon {
                    self.traces.push(Word::new(EMPTY_TRACE.as_bytes()))?;
                }
                self.next = Field::Symbol;
                self.traces.push(word)?;
            }
            Field::SymbolWithAttributes => {
                self.length += 1;
                self.traces.push(Word::new(without_attributes(utf8(word.bytes)?).as_bytes()))?;
            }
        }
        Ok(())
    }

    fn end_header_line(&mut self) -> Result<()> {
        match self.header.take().unwrap_or_default() {
            Header { words: 2, numbers: 2, .. } => {}
            blank @ Header { words: 0, .. } => self.header = Some(blank),
            // A line with two numbers or more might be a trace, which must not be skipped.
            Header { titles, words, numbers } if titles < TITLE_LINES && numbers < words.min(2) => {
                self.header = Some(Header { titles: titles + 1, ..Header::default() });
            }
            _ => bail!("the header `COUNT ALPHABET_SIZE` must come first; {OR_LINES}"),
        }
        Ok(())
    }
}

/// `a:0.5,2` is the symbol `a`, and `a:0.5,2/x` is `a/x`.
fn without_attributes(word: &str) -> String {
    let Some((name, rest)) = word.split_once(':') else { return word.to_owned() };
    format!("{name}{}", rest.find('/').map_or("", |output| &rest[output..]))
}
