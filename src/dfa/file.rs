//! The binary model format. `docs/formats.md` gives its bytes.

use super::{Dfa, Edge, Word};
use crate::crc::Crc32;
use crate::limits::{MAX_EDGES, MAX_NAME_BYTES, MAX_STATES, MAX_SYMBOL};
use crate::{Error, Result};

const MAGIC: Word = *b"PDFA";
const VERSION: u32 = 1;

/// The CRC-32 of any bytes that end in their own CRC-32.
const SUM_WITH_CHECKSUM: u32 = 0x2144_DF1C;

/// How many symbols there are.
const ALPHABET: usize = MAX_SYMBOL as usize + 1;

/// A saved model: a table and, if it was saved with them, the names of its symbols.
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
}

impl<'a> ModelFile<'a> {
    /// Checks every byte of a saved model, and copies none. It may lie at any address.
    #[inline(always)]
    pub fn load(bytes: &'a [u8]) -> Result<Self> {
        if bytes.first_chunk().is_some_and(|magic| *magic != MAGIC) {
            return Err(Error::BadMagic);
        }
        let (head, mut rest) = bytes.split_first_chunk::<16>().ok_or(Error::Truncated)?;
        let [_, version, table_size, names_size]: [Word; 4] = *bytemuck::must_cast_ref(head);
        if u32::from_le_bytes(version) != VERSION {
            return Err(Error::UnsupportedVersion);
        }
        let table =
            rest.split_off(..u32::from_le_bytes(table_size) as usize).ok_or(Error::Truncated)?;
        let names =
            rest.split_off(..u32::from_le_bytes(names_size) as usize).ok_or(Error::Truncated)?;
        match rest.len() {
            ..4 => return Err(Error::Truncated),
            4 if Crc32::of(bytes) == SUM_WITH_CHECKSUM => {}
            4 => return Err(Error::BadChecksum),
            _ => return Err(Error::Malformed),
        }

        let mut unread = Names(names);
        let alphabet = if names.is_empty() { ALPHABET } else { unread.by_ref().count() };
        let dfa = Dfa::trusted(table);
        let whole = unread.0.is_empty() && table.len().is_multiple_of(4);
        if whole && alphabet <= ALPHABET && dfa.is_well_formed(alphabet) {
            Ok(Self { dfa, names })
        } else {
            Err(Error::Malformed)
        }
    }

    /// Hands the bytes of a saved model to `write`, a part at a time.
    ///
    /// `names` are those of symbol 0, 1 and so on, in UTF-8. Give none, or enough for every edge.
    pub fn save<N: AsRef<[u8]>>(
        dfa: Dfa,
        names: impl IntoIterator<Item = N, IntoIter: Clone>,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let names = names.into_iter();
        let (mut count, mut names_size) = (0, 0u32);
        for name in names.clone() {
            let length = name.as_ref().len();
            let size = names_size.checked_add(2 + length.min(MAX_NAME_BYTES) as u32);
            names_size = size.filter(|_| length <= MAX_NAME_BYTES).ok_or(Error::NameTooLong)?;
            count += 1;
        }
        if count > ALPHABET || count > 0 && !dfa.is_well_formed(count) {
            return Err(Error::SymbolOutOfRange);
        }

        let mut crc = Crc32::default();
        let mut summed = |part: &[u8]| {
            crc.update(part);
            write(part)
        };
        let header = [VERSION, dfa.as_bytes().len() as u32, names_size].map(u32::to_le_bytes);
        for part in [&MAGIC, header.as_flattened(), dfa.as_bytes()] {
            summed(part)?;
        }
        for name in names {
            summed(&(name.as_ref().len() as u16).to_le_bytes())?;
            summed(name.as_ref())?;
        }
        write(&crc.value().to_le_bytes())
    }

    /// The automaton.
    pub fn dfa(&self) -> Dfa<'a> {
        self.dfa
    }

    /// The names of symbol 0, 1 and so on, as the bytes that were saved.
    pub fn names(&self) -> impl Iterator<Item = &'a [u8]> + Clone + use<'a> {
        Names(self.names)
    }
}

/// The names not yet read.
#[derive(Clone)]
struct Names<'a>(&'a [u8]);

impl<'a> Iterator for Names<'a> {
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
    /// Whether a [`Builder`](super::Builder) could have written this table, with symbols below
    /// `alphabet`.
    pub(crate) fn is_well_formed(&self, alphabet: usize) -> bool {
        let states = self.states();
        let last = self.entry(states);
        if states == 0
            || states > MAX_STATES
            || self.edge_count() > MAX_EDGES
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
                    let in_order = (lowest..alphabet).contains(&symbol.into());
                    lowest = usize::from(symbol) + 1;
                    in_order && usize::from(target) < states
                })
            })
        })
    }
}
