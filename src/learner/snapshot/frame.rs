//! The frame that all versions share: a header, edges, a log, one more part, and a checksum.

use crate::crc::Crc32;
use crate::learner::store::graph::Edge;
use crate::{Error, Result};

pub(super) const MAGIC: u32 = u32::from_le_bytes(*b"PGSN");
pub(super) const VERSION: u32 = 2;

/// The words in a header of version 1.
const HEADER_1: usize = 17;

type Word = [u8; 4];

/// An edge or a repeat.
pub(super) type Item = [Word; 3];

#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn number(word: &Word) -> u32 {
    u32::from_le_bytes(*word)
}

pub(super) fn words([first, second, third]: &Item) -> [u32; 3] {
    [number(first), number(second), number(third)]
}

pub(super) fn encode(edge: &Edge) -> [u32; 3] {
    let label = u32::from(edge.source) | u32::from(edge.symbol) << 16;
    [label, u32::from(edge.kept_target) | u32::from(edge.kept_marks) << 16, edge.past]
}

pub(super) fn decode(item: &Item) -> Edge {
    let [label, target, past] = words(item);
    Edge {
        past,
        kept_marks: (target >> 16) as u8,
        ..Edge::new(label as u16, (label >> 16) as u16, target as u16)
    }
}

/// Where a snapshot goes. Once the callback has failed, it is not called again.
pub(super) struct Output<'w> {
    pub crc: Crc32,
    pub write: &'w mut dyn FnMut(&[u8]) -> Result<()>,
    pub outcome: Result<()>,
}

impl Output<'_> {
    #[inline(never)]
    pub fn bytes(&mut self, bytes: &[u8]) {
        if self.outcome.is_ok() && !bytes.is_empty() {
            self.crc.update(bytes);
            self.outcome = (self.write)(bytes);
        }
    }

    #[inline(never)]
    pub fn words(&mut self, words: &[u32]) {
        words.iter().for_each(|word| self.bytes(&word.to_le_bytes()));
    }
}

/// The parts of a whole, undamaged snapshot.
pub(super) struct Frame<'s> {
    pub header: &'s [Word],
    pub edges: &'s [Item],
    pub log: &'s [u8],
    /// The repeats, or in version 1 the archive.
    pub rest: &'s [u8],
    pub length: usize,
}

impl<'s> Frame<'s> {
    pub fn repeats(&self) -> &'s [Item] {
        self.rest.as_chunks().0.as_chunks().0
    }

    /// `header` is the words in a header of the present version.
    #[inline(never)]
    pub fn open(snapshot: &'s [u8], header: usize) -> Result<Self> {
        let word =
            |index: usize| snapshot.as_chunks().0.get(index).map(number).ok_or(Error::Truncated);
        if word(0)? != MAGIC {
            return Err(Error::BadMagic);
        }
        let (header, item) = match word(1)? {
            1 => (HEADER_1, 1),
            VERSION => (header, size_of::<Item>()),
            _ => return Err(Error::UnsupportedVersion),
        };
        let mut rest = snapshot;
        let mut take = |count: u32, size: usize| {
            rest.split_off(..(count as usize).saturating_mul(size)).ok_or(Error::Truncated)
        };
        let header = take(4, header)?.as_chunks().0;
        let edges = take(word(2)?, size_of::<Item>())?.as_chunks().0.as_chunks().0;
        let (log, last, checksum) = (take(word(3)?, 1)?, take(word(4)?, item)?, take(4, 1)?);
        let length = snapshot.len() - rest.len();
        if checksum.first_chunk().map(number)
            != Some(Crc32::of(snapshot.get(..length - 4).unwrap_or_default()))
        {
            return Err(Error::BadChecksum);
        }
        Ok(Self { header, edges, log, rest: last, length })
    }
}
