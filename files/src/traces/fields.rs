//! The fields of an event: finding them by name, and taking parts of them.

use std::fmt::Write;

use anyhow::{Context, Result, bail};

use super::piece::{Nanos, Payload};
use super::words::is_blank;
use crate::symbols::{canonical, excerpt};

/// An event, whose fields are numbered as its [`Schema`] names them.
pub trait Row {
    /// Adds the text of a field to `out`, or nothing if the event does not have it.
    fn append(&self, field: usize, out: &mut String) -> Result<()>;

    /// Whether the event does not even have an empty value there.
    fn lacks(&self, _field: usize) -> bool {
        false
    }

    /// Each value of a field that can have any number, as those of Wireshark can.
    fn values(&self, _field: usize) -> Option<&[&str]> {
        None
    }

    /// The event's identifier and bytes, if it is a CAN frame.
    fn payload(&self) -> Option<&Payload> {
        None
    }

    /// A field as a time, if that is quicker than its text.
    fn seconds(&self, _field: usize) -> Option<Nanos> {
        None
    }
}

/// A text is an event that has it in every field.
impl Row for str {
    fn append(&self, _field: usize, out: &mut String) -> Result<()> {
        out.push_str(self);
        Ok(())
    }
}

/// Whether `text` is plain words with single blanks between them.
#[inline]
pub fn is_tidy(text: &str) -> bool {
    let mut before = b' ';
    let fits = |byte: u8| {
        std::mem::replace(&mut before, byte) != b' ' && byte == b' ' || byte.is_ascii_graphic()
    };
    text.bytes().all(|byte| byte.is_ascii_graphic())
        || text.bytes().all(fits) && !text.ends_with(' ')
}

/// Adds `text` to `out`, with one blank for each run of blanks inside it and none around it.
pub fn append_tidy(text: &str, out: &mut String) {
    if is_tidy(text) {
        return out.push_str(text);
    }
    let words = text.split(is_blank).filter(|word| !word.is_empty());
    for (rank, word) in words.enumerate() {
        out.extend((rank > 0).then_some(' '));
        out.push_str(word);
    }
}

/// What a source says about its fields.
#[derive(Default)]
pub struct Schema {
    pub names: Vec<String>,
    /// The fields whose numbers are hexadecimal without a `0x`.
    pub hexadecimal: Vec<usize>,
    /// What its format decides. Without it, parts go to the fields with the usual names.
    pub preset: Option<Preset>,
    /// Whether a file with no case field is one recording, and no reason to ask.
    pub may_lack_case: bool,
    /// Whether numbers have a decimal comma.
    pub decimal_comma: bool,
    /// Whether events stay in the order of the file, even with `--time`.
    pub keeps_order: bool,
    /// How messages list the fields, if not by all their names.
    pub listing: Option<&'static str>,
}

/// The parts that fields play in a format that fixes them, unless flags say otherwise.
///
/// The events of such a format are in order, and their symbols leave empty fields out.
#[derive(Default)]
pub struct Preset {
    pub case: Option<usize>,
    pub event: Vec<usize>,
    pub time: Option<usize>,
    /// Whether each case ends before the next begins.
    pub is_grouped: bool,
    /// Whether times are the numbers of samples.
    pub counts_samples: bool,
    /// A field that keeps things apart which a user may not want mixed, such as two buses.
    pub telling: Option<usize>,
    /// In a log of CAN frames, the field with their identifiers.
    pub identifier: Option<usize>,
}

impl Schema {
    /// The field that `text`, the value of `--flag`, stands for.
    pub fn field(&self, flag: &str, text: &str) -> Result<Field> {
        let (name, part) = if self.names.iter().any(|name| name == text) {
            (text, Part::Whole)
        } else {
            Part::split_off(text)
        };
        match called(&self.names, name)[..] {
            [column] => {
                let is_hexadecimal = self.hexadecimal.contains(&column);
                Ok(Field { column, part, is_hexadecimal, title: excerpt(text) })
            }
            [] => bail!("--{flag}: no field is called `{}`; {}", excerpt(name), self.list()),
            _ => bail!("--{flag}: more than one is called `{}`; {}", excerpt(name), self.list()),
        }
    }

    pub fn whole(&self, column: usize) -> Field {
        let is_hexadecimal = self.hexadecimal.contains(&column);
        Field { column, part: Part::Whole, is_hexadecimal, title: excerpt(&self.names[column]) }
    }

    /// The fields, for a message.
    pub fn list(&self) -> String {
        let named = self.names.iter().filter(|name| !name.is_empty());
        let quoted: Vec<_> = named.take(100).map(|name| format!("`{}`", excerpt(name))).collect();
        format!("the fields are {}", self.listing.unwrap_or(&quoted.join(", ")))
    }
}

/// A field, or a part of one.
#[derive(Clone)]
pub struct Field {
    pub column: usize,
    pub is_hexadecimal: bool,
    /// What messages call it.
    pub title: String,
    part: Part,
}

#[derive(Clone, Copy)]
enum Part {
    Whole,
    /// `NAME&F0`: these bits of a number.
    Bits(u64),
    /// `NAME[1:3]`: the characters from the first position up to the second.
    Characters(usize, usize),
}

impl Part {
    fn split_off(text: &str) -> (&str, Self) {
        let masked = || {
            let (name, mask) = text.rsplit_once('&')?;
            Some((name.trim_end(), Self::Bits(integer(mask.trim(), true)?)))
        };
        let sliced = || {
            let (name, range) = text.strip_suffix(']')?.rsplit_once('[')?;
            let (from, to) = range.split_once(':')?;
            let bound =
                |text: &str, open| if text.is_empty() { Some(open) } else { text.parse().ok() };
            Some((name, Self::Characters(bound(from, 0)?, bound(to, usize::MAX)?)))
        };
        masked().or_else(sliced).unwrap_or((text, Self::Whole))
    }
}

/// The name in `text`, without a mask or a range of characters.
pub fn plain_name(text: &str) -> &str {
    Part::split_off(text).0
}

impl Field {
    pub fn is_whole(&self) -> bool {
        matches!(self.part, Part::Whole)
    }

    /// Adds the field's value in `row` to `out`.
    #[inline]
    pub fn append(&self, row: &(impl Row + ?Sized), out: &mut String) -> Result<()> {
        let start = out.len();
        row.append(self.column, out)?;
        match self.part {
            Part::Whole => {}
            _ if out.len() == start => {}
            Part::Bits(mask) => self.mask(out, start, mask)?,
            Part::Characters(from, to) => {
                let offset = |rank| out[start..].char_indices().nth(rank).map(|(at, _)| start + at);
                let end = offset(to).unwrap_or(out.len());
                let begin = offset(from).unwrap_or(end).min(end);
                out.truncate(end);
                out.drain(start..begin);
            }
        }
        Ok(())
    }

    /// Masks the number that `out` has from `start` on, and keeps its base and its width.
    fn mask(&self, out: &mut String, start: usize, mask: u64) -> Result<()> {
        let text = &out[start..];
        let bits = integer(text, self.is_hexadecimal).with_context(|| {
            format!(
                "`{}` cannot mask `{}`, which is no number of 64 bits; take characters of it, \
                 as in NAME[0:2]",
                self.title,
                excerpt(text)
            )
        })? & mask;
        let prefix = hexadecimal_digits(text).map_or(0, |_| "0x".len());
        let width = text.len() - prefix;
        out.truncate(start + prefix);
        if self.is_hexadecimal || prefix > 0 {
            Ok(write!(out, "{bits:0width$X}")?)
        } else {
            Ok(write!(out, "{bits}")?)
        }
    }
}

/// Writes `fields` into `out` with `glue` between them, and says whether any has a value.
///
/// If `is_compact`, empty ones leave no glue behind.
#[inline(always)]
pub fn join(
    fields: &[Field],
    row: &(impl Row + ?Sized),
    glue: char,
    is_compact: bool,
    out: &mut String,
) -> Result<bool> {
    out.clear();
    match fields {
        [] => return Ok(false),
        [only] => return only.append(row, out).map(|()| !out.is_empty()),
        _ => {}
    }
    let mut has_value = false;
    for (rank, field) in fields.iter().enumerate() {
        let before = out.len();
        out.extend((has_value || rank > 0 && !is_compact).then_some(glue));
        let start = out.len();
        field.append(row, out)?;
        has_value |= out.len() > start;
        if is_compact && out.len() == start {
            out.truncate(before);
        }
    }
    Ok(has_value)
}

/// What messages call `fields`.
pub fn title(fields: &[Field]) -> String {
    fields.iter().map(|field| &*field.title).collect::<Vec<_>>().join(" + ")
}

/// The number in `text`, which is hexadecimal after `0x` in any case.
pub fn integer(text: &str, is_hexadecimal: bool) -> Option<u64> {
    match hexadecimal_digits(text) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => u64::from_str_radix(text, if is_hexadecimal { 16 } else { 10 }).ok(),
    }
}

pub fn hexadecimal_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// The fields called exactly `wanted`, or else those that differ in letter case or punctuation.
pub fn called(names: &[String], wanted: &str) -> Vec<usize> {
    let (exact, folded) = (matching(names, |name| name == wanted), fold(wanted));
    if exact.is_empty() && !folded.is_empty() {
        matching(names, |name| fold(name) == folded)
    } else {
        exact
    }
}

pub fn matching(names: &[String], test: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..names.len()).filter(|&at| test(&names[at])).collect()
}

/// A name in lower case, without punctuation.
pub fn fold(name: &str) -> String {
    let lower = if name.is_ascii() { name.to_lowercase() } else { canonical(name).to_lowercase() };
    lower.replace(|letter: char| !letter.is_alphanumeric(), "")
}
