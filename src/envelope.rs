//! The envelope of every snapshot: a version, tagged parts, and a checksum.
//!
//! Each thing that can be saved writes its own part, so a snapshot of traffic holds that of its
//! learner. `docs/snapshots.md` gives the bytes.

use crate::crc::Crc32;
use crate::{Error, Result};

const MAGIC: [u8; 4] = *b"PGSN";

/// Versions 1 and 2 had no parts, and held only the default learner.
const VERSION: u32 = 3;

/// The last part, which holds the checksum of all bytes before that.
const END: Tag = *b"CSUM";

/// The four letters that say what a part of a snapshot, or a section of a model, holds.
pub(crate) type Tag = [u8; 4];

/// Takes the next bytes of a file.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Writes the parts of a file or, with no sink, only adds up their sizes. After a failure it writes
/// no more, so the outcome need only be looked at in the end.
pub(crate) struct Writer<'a> {
    sink: Option<Sink<'a>>,
    size: usize,
    crc: Crc32,
    outcome: Result<()>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(sink: Option<Sink<'a>>) -> Self {
        Self { sink, size: 0, crc: Crc32::default(), outcome: Ok(()) }
    }

    /// The bytes that `write` gives to a writer.
    pub(crate) fn size_of(write: &dyn Fn(&mut Writer)) -> usize {
        let out = &mut Writer::new(None);
        write(out);
        out.size
    }

    #[inline(never)]
    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.size = self.size.saturating_add(bytes.len());
        if let Some(sink) = self.sink.as_mut().filter(|_| !bytes.is_empty()) {
            self.crc.update(bytes);
            if let Err(error) = sink(bytes) {
                (self.sink, self.outcome) = (None, Err(error));
            }
        }
    }

    pub(crate) fn word(&mut self, word: u32) {
        self.bytes(&word.to_le_bytes());
    }

    pub(crate) fn words(&mut self, words: &[u32]) {
        if cfg!(target_endian = "little") {
            return self.bytes(bytemuck::must_cast_slice(words));
        }
        words.iter().for_each(|&word| self.word(word));
    }

    /// Writes a tag, a size, and what `write` gives. An empty part is left out.
    pub(crate) fn part(&mut self, tag: Tag, write: &dyn Fn(&mut Writer)) {
        let size = Self::size_of(write);
        if size > 0 {
            self.bytes(&tag);
            self.word(size as u32);
            write(self);
        }
    }

    /// Ends the file with the checksum of all that was written.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.word(self.crc.value());
        self.outcome
    }
}

/// Splits the next tag and its contents off `rest`.
pub(crate) fn split_part<'a>(rest: &mut &'a [u8]) -> Option<(Tag, &'a [u8])> {
    let (tag, after) = rest.split_first_chunk()?;
    let (size, after) = after.split_first_chunk()?;
    let contents;
    (contents, *rest) = after.split_at_checked(u32::from_le_bytes(*size) as usize)?;
    Some((*tag, contents))
}

/// The parts of a whole, undamaged snapshot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope<'a> {
    /// From the first part to the checksum.
    parts: &'a [u8],
}

impl<'a> Envelope<'a> {
    /// The bytes that an envelope adds to its parts.
    pub(crate) const OVERHEAD: usize = 20;

    /// Hands `sink` a snapshot of what `parts` writes.
    pub(crate) fn save(sink: Sink, parts: &dyn Fn(&mut Writer)) -> Result<()> {
        let out = &mut Writer::new(Some(sink));
        out.bytes(&MAGIC);
        out.word(VERSION);
        parts(out);
        out.bytes(&END);
        out.word(4);
        out.finish()
    }

    /// Opens the snapshot with which `bytes` begin. An older one, which has no envelope, gives
    /// [`Error::UnsupportedVersion`] or [`Error::BadMagic`].
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self> {
        let (magic, rest) = bytes.split_first_chunk().ok_or(Error::Truncated)?;
        if *magic != MAGIC {
            return Err(Error::BadMagic);
        }
        let (version, parts) = rest.split_first_chunk().ok_or(Error::Truncated)?;
        if u32::from_le_bytes(*version) != VERSION {
            return Err(Error::UnsupportedVersion);
        }
        let mut rest = parts;
        loop {
            if let (END, sum) = split_part(&mut rest).ok_or(Error::Truncated)? {
                let summed = bytes.get(..bytes.len() - rest.len() - sum.len()).unwrap_or_default();
                if *sum != Crc32::of(summed).to_le_bytes() {
                    return Err(Error::BadChecksum);
                }
                return Ok(Self {
                    parts: parts.get(..parts.len() - rest.len()).unwrap_or_default(),
                });
            }
        }
    }

    /// The bytes in the snapshot.
    pub(crate) fn length(&self) -> usize {
        8 + self.parts.len()
    }

    /// The contents of the part with this tag, which are empty if there is none.
    pub(crate) fn part(&self, tag: Tag) -> &'a [u8] {
        let mut rest = self.parts;
        let mut parts = core::iter::from_fn(|| split_part(&mut rest));
        parts.find(|part| part.0 == tag).map_or(&[], |part| part.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(out: &mut Writer) {
        out.part(*b"ONE ", &|out| out.bytes(b"abc"));
        out.part(*b"NONE", &|_| {});
        out.part(*b"TWO ", &|out| out.words(&[1, 2]));
    }

    fn saved() -> Vec<u8> {
        let mut bytes = Vec::<u8>::new();
        Envelope::save(
            &mut |part| {
                bytes.extend(part);
                Ok(())
            },
            &parts,
        )
        .unwrap();
        bytes
    }

    #[test]
    fn parts_are_found_by_tag_and_later_bytes_are_ignored() {
        let padded = [saved(), vec![0xFF; 9]].concat();
        let envelope = Envelope::open(&padded).unwrap();
        assert_eq!(envelope.length(), saved().len());
        assert_eq!(envelope.length(), Envelope::OVERHEAD + Writer::size_of(&parts));
        assert_eq!(envelope.part(*b"ONE "), b"abc");
        assert_eq!(envelope.part(*b"TWO "), [1, 0, 0, 0, 2, 0, 0, 0]);
        assert_eq!(envelope.part(*b"NONE"), []);
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_refused() {
        let bytes = saved();
        for at in 0..bytes.len() {
            assert_eq!(Envelope::open(&bytes[..at]).err(), Some(Error::Truncated));
            let mut spoiled = bytes.clone();
            spoiled[at] ^= 1;
            assert!(Envelope::open(&spoiled).is_err(), "byte {at}");
        }
    }
}
