//! The frame that all versions share: a header, edges, a log and one more part.

use crate::crc::Crc32;
use crate::envelope::{Envelope, Tag};
use crate::learner::store::graph::Edge;
use crate::{Error, Result};

/// The learner's part of a snapshot.
pub(super) const TAG: Tag = *b"LRNR";

/// The words in a header, and in one of version 1.
pub(super) const HEADER: usize = 25;
const HEADER_1: usize = 15;

type Word = [u8; 4];

/// An edge or a repeat.
pub(super) type Item = [Word; 3];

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

/// The parts of a whole, undamaged snapshot.
pub(super) struct Frame<'s> {
    pub header: &'s [Word],
    pub edges: &'s [Item],
    pub log: &'s [u8],
    /// The repeats, or in version 1 the archive.
    pub rest: &'s [u8],
    /// The followers of the edges, from version 3 on.
    pub followers: &'s [Word],
    /// The bytes in the whole snapshot.
    pub length: usize,
}

impl<'s> Frame<'s> {
    pub fn repeats(&self) -> &'s [Item] {
        self.rest.as_chunks().0.as_chunks().0
    }

    /// Opens the snapshot with which `bytes` begin.
    #[inline(never)]
    pub fn open(bytes: &'s [u8]) -> Result<Self> {
        match Envelope::open(bytes) {
            Ok(envelope) => {
                let mut part = envelope.part(TAG);
                let frame = Self::split(&mut part, HEADER).ok_or(Error::Malformed)?;
                if part.len() != 4 * frame.edges.len() {
                    return Err(Error::Malformed);
                }
                Ok(Self { length: envelope.length(), followers: part.as_chunks().0, ..frame })
            }
            Err(Error::UnsupportedVersion) => Self::open_older(bytes),
            Err(error) => Err(error),
        }
    }

    /// Versions 1 and 2 have no envelope, but only a magic and a version before, and a checksum after.
    fn open_older(bytes: &'s [u8]) -> Result<Self> {
        let header = match bytes.as_chunks().0.get(1).map(number) {
            Some(1) => HEADER_1,
            Some(2) => HEADER,
            _ => return Err(Error::UnsupportedVersion),
        };
        let mut rest = bytes.get(8..).unwrap_or_default();
        let frame = Self::split(&mut rest, header).ok_or(Error::Truncated)?;
        let summed = bytes.get(..bytes.len() - rest.len()).unwrap_or_default();
        if rest.first_chunk().map(number).ok_or(Error::Truncated)? != Crc32::of(summed) {
            return Err(Error::BadChecksum);
        }
        Ok(Self { length: summed.len() + 4, ..frame })
    }

    /// Takes a frame whose header has so many words off the front of `bytes`.
    fn split(bytes: &mut &'s [u8], words: usize) -> Option<Self> {
        let header = bytes.split_off(..4 * words)?.as_chunks().0;
        let mut take = |index: usize, size: usize| {
            bytes.split_off(..(number(header.get(index)?) as usize).saturating_mul(size))
        };
        let edges = take(0, size_of::<Item>())?.as_chunks().0.as_chunks().0;
        let log = take(1, 1)?;
        let rest = take(2, if words == HEADER_1 { 1 } else { size_of::<Item>() })?;
        Some(Self { header, edges, log, rest, followers: &[], length: 0 })
    }
}
