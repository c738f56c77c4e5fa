//! The binary model format. `docs/formats.md` gives its bytes.

use super::table::{Dfa, Edge, Word};
use crate::crc::Crc32;
use crate::envelope::{Sink, Writer, split_part};
use crate::limits::{MAX_EDGES, MAX_NAME_BYTES, MAX_STATES, MAX_SYMBOL};
use crate::{Error, Result};

const MAGIC: Word = *b"PDFA";

/// The version of a file that has only a table and names.
const BARE: u32 = 1;

/// The latest version. From 2 on, a file also has sections.
const LATEST: u32 = 3;

/// The CRC-32 of any bytes that end in their own CRC-32.
const SUM_WITH_CHECKSUM: u32 = 0x2144_DF1C;

/// How many symbols there are.
const ALPHABET: usize = MAX_SYMBOL as usize + 1;

/// The table and the names of a saved model, which is all that a device needs to monitor.
/// [`Model::load`](crate::Model::load) reads the rest too.
///
/// ```
/// use posigram::{Dfa, ModelFile};
///
/// let mut bytes = Vec::new();
/// ModelFile::save(Dfa::EMPTY, ["HELO", "QUIT"], |part| Ok(bytes.extend(part)))?;
///
/// let file = ModelFile::load(&bytes)?;
/// assert_eq!(file.dfa(), Dfa::EMPTY);
/// assert!(file.names().eq([b"HELO", b"QUIT"]));
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ModelFile<'a> {
    dfa: Dfa<'a>,
    names: &'a [u8],
    sections: &'a [u8],
}

impl<'a> ModelFile<'a> {
    /// Checks a saved model, and copies nothing. It may lie at any address.
    #[inline(always)]
    pub fn load(bytes: &'a [u8]) -> Result<Self> {
        let file = Self::load_table(bytes)?;
        let mut unread = SavedNames(file.names);
        let count = unread.by_ref().count();
        let has_all = count == 0 || (file.dfa.alphabet()..=ALPHABET).contains(&count);
        if has_all && unread.0.is_empty() { Ok(file) } else { Err(Error::Malformed) }
    }

    /// The same, where only the checksum vouches for the names.
    #[inline(always)]
    pub(crate) fn load_table(bytes: &'a [u8]) -> Result<Self> {
        let file = Self::divide(bytes)?;
        if Crc32::of(bytes) != SUM_WITH_CHECKSUM {
            return Err(Error::BadChecksum);
        }
        if file.dfa.is_well_formed() { Ok(file) } else { Err(Error::Malformed) }
    }

    /// Finds the parts of a file, and looks inside none.
    #[inline(always)]
    pub(crate) fn divide(bytes: &'a [u8]) -> Result<Self> {
        if bytes.len() >= MAGIC.len() && number_at(bytes, 0) != u32::from_le_bytes(MAGIC) {
            return Err(Error::BadMagic);
        }
        let mut rest = bytes.get(16..).ok_or(Error::Truncated)?;
        let version = number_at(bytes, 4);
        if !(BARE..=LATEST).contains(&version) {
            return Err(Error::UnsupportedVersion);
        }
        let table = take(&mut rest, number_at(bytes, 8)).ok_or(Error::Truncated)?;
        let names = take(&mut rest, number_at(bytes, 12)).ok_or(Error::Truncated)?;
        let sections = if version == BARE { Some(&[][..]) } else { take_sized(&mut rest) };
        match (sections, rest.len()) {
            (None, _) | (_, ..4) => Err(Error::Truncated),
            (Some(sections), 4) if table.len().is_multiple_of(4) => {
                Ok(Self { dfa: Dfa::trusted(table), names, sections })
            }
            _ => Err(Error::Malformed),
        }
    }

    /// How many bytes the file has that `bytes` begin with, by its own account.
    pub(crate) fn length(bytes: &[u8]) -> usize {
        let after = |start: usize, at| start.saturating_add(number_at(bytes, at) as usize);
        let names_end = after(after(16, 8), 12);
        let is_bare = number_at(bytes, 4) == BARE;
        if is_bare { names_end } else { after(names_end, names_end).saturating_add(4) }
            .saturating_add(4)
    }

    /// The table of a file that was loaded before. Other bytes give wrong answers, but safely.
    #[inline(always)]
    pub(crate) fn table_of(bytes: &'a [u8]) -> Dfa<'a> {
        let table = bytes.get(16..).and_then(|mut rest| take(&mut rest, number_at(bytes, 8)));
        Dfa::trusted(table.unwrap_or_default())
    }

    /// Hands the bytes of a file of version 1 to `write`, a part at a time.
    ///
    /// `names` are those of symbol 0, 1 and so on, in UTF-8. Give none, or enough for every edge.
    pub fn save<N: AsRef<[u8]>>(
        dfa: Dfa,
        names: impl IntoIterator<Item = N, IntoIter: Clone>,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        Self::save_with(dfa, names, BARE, |_| {}, &mut write)
    }

    /// The same with what `sections` writes, in this `version` unless that is nothing.
    pub(crate) fn save_with<N: AsRef<[u8]>>(
        dfa: Dfa,
        names: impl IntoIterator<Item = N, IntoIter: Clone>,
        version: u32,
        sections: impl Fn(&mut Writer),
        write: Sink,
    ) -> Result<()> {
        let names = names.into_iter();
        let (mut count, mut names_size) = (0, 0u32);
        for name in names.clone() {
            let length = name.as_ref().len();
            match names_size.checked_add(2 + length.min(MAX_NAME_BYTES) as u32) {
                Some(size) if length <= MAX_NAME_BYTES => (count, names_size) = (count + 1, size),
                _ => return Err(Error::NameTooLong),
            }
        }
        if count > ALPHABET || (1..dfa.alphabet()).contains(&count) {
            return Err(Error::SymbolOutOfRange);
        }
        let sections_size = Writer::size_of(&sections) as u32;
        let out = &mut Writer::new(Some(write));
        out.word(u32::from_le_bytes(MAGIC));
        out.word(if sections_size == 0 { BARE } else { version });
        out.word(dfa.as_bytes().len() as u32);
        out.word(names_size);
        out.bytes(dfa.as_bytes());
        for name in names {
            out.bytes(&(name.as_ref().len() as u16).to_le_bytes());
            out.bytes(name.as_ref());
        }
        if sections_size > 0 {
            out.word(sections_size);
            sections(out);
        }
        out.finish()
    }

    /// The automaton.
    pub fn dfa(&self) -> Dfa<'a> {
        self.dfa
    }

    /// The names of symbol 0, 1 and so on, as the bytes that were saved.
    pub fn names(&self) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
        SavedNames(self.names)
    }

    /// The same, as the file has them.
    pub(crate) fn name_list(&self) -> &'a [u8] {
        self.names
    }

    /// The tag and the contents of each section, known or not.
    pub fn sections(&self) -> impl Iterator<Item = Result<([u8; 4], &'a [u8])>> + use<'a> {
        let mut rest = self.sections;
        core::iter::from_fn(move || {
            let mut all = Some(core::mem::take(&mut rest)).filter(|all| !all.is_empty())?;
            Some(split_part(&mut all).inspect(|_| rest = all).ok_or(Error::Malformed))
        })
    }
}

/// The number that begins at `at`, or zero if it is cut off. A small processor reads it a byte at a
/// time, so that is written once.
#[cfg_attr(target_os = "none", inline(never))]
fn number_at(bytes: &[u8], at: usize) -> u32 {
    match bytes.get(at..) {
        Some(&[a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]),
        _ => 0,
    }
}

/// Splits off `size` bytes.
#[inline(always)]
fn take<'a>(rest: &mut &'a [u8], size: u32) -> Option<&'a [u8]> {
    let taken;
    (taken, *rest) = rest.split_at_checked(size as usize)?;
    Some(taken)
}

/// Splits off a size, and as many bytes as it says.
#[inline(always)]
fn take_sized<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let size = number_at(rest, 0);
    take(rest, 4)?;
    take(rest, size)
}

/// The names not yet read.
#[derive(Clone)]
pub(crate) struct SavedNames<'a>(pub(crate) &'a [u8]);

impl<'a> Iterator for SavedNames<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let (length, rest) = self.0.split_first_chunk()?;
        let (name, rest) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
        self.0 = rest;
        Some(name)
    }
}

impl Dfa<'_> {
    /// Whether a [`Builder`](super::Builder) could have written this table.
    pub(crate) fn is_well_formed(&self) -> bool {
        let states = self.states();
        let last = self.entry(states);
        if states == 0
            || states > MAX_STATES
            || self.words.len() > states + 1 + MAX_EDGES
            || last.start != self.words.len()
            || last.accepting
        {
            return false;
        }
        (0..states).all(|state| {
            let mut lowest = 0;
            let row = self.words.get(self.entry(state).start..self.entry(state + 1).start);
            row.is_some_and(|row| {
                row.iter().copied().map(Edge::decode).all(|Edge { symbol, target }| {
                    let in_order = (lowest..ALPHABET).contains(&symbol.into());
                    lowest = usize::from(symbol) + 1;
                    in_order && usize::from(target) < states
                })
            })
        })
    }
}
