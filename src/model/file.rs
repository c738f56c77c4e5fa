//! The sections in which a `.dfa` file keeps the rest of a model. `docs/formats.md` gives their
//! bytes.

use bytemuck::Contiguous;

use super::limits::Pauses;
use super::lists::{Counts, Live};
use super::name_list::{INDEX_STRIDE, NameView};
use super::view::{Mode, Model, Trust};
use crate::envelope::{Tag, Writer};
use crate::{Error, ModelFile, Result};

const CONTEXTS: Tag = *b"CTXT";
const COUNTS: Tag = *b"CNTS";
const FIELD: Tag = *b"FELD";
const KEYS: Tag = *b"KEYS";
const MEALY: Tag = *b"MEAL";
const MODE: Tag = *b"MODE";
const NAME_INDEX: Tag = *b"NIDX";
const PADDING: Tag = *b"PADS";
const PAUSES: Tag = *b"PAUS";
const PAYLOADS: Tag = *b"LOAD";
const READING: Tag = *b"READ";
const RHYTHMS: Tag = *b"RHYT";
const PERIODS: Tag = *b"PERI";
const SENDERS: Tag = *b"SNDR";
const STEPS: Tag = *b"STEP";
const TICK: Tag = *b"TICK";
const TRUST: Tag = *b"TRST";

impl<'a> Model<'a> {
    /// Checks every byte of a saved model of any version, and copies none. It may lie at any
    /// address.
    pub fn load(bytes: &'a [u8]) -> Result<Self> {
        let model = Self::of_file(ModelFile::load(bytes)?)?;
        model.check_live()?;
        model.check_contexts()?;
        if let NameView::Saved { index: index @ [_, ..], .. } = model.names {
            let (mut saved, mut is_right) = (index.iter(), true);
            model.index_names(|start| is_right &= saved.next() == Some(&start.to_le_bytes()));
            if !is_right || saved.next().is_some() {
                return Err(Error::Malformed);
            }
        }
        Ok(model)
    }

    /// The same for a model that other bytes may follow, as in a device's flash.
    pub fn load_front(bytes: &'a [u8]) -> Result<Self> {
        Self::load(bytes.get(..ModelFile::length(bytes)).ok_or(Error::Truncated)?)
    }

    /// The model in bytes that [`Self::load`] has accepted or [`Self::save`] has written, in a time
    /// that does not depend on their number. Other bytes give wrong answers, but safely.
    pub fn reload(bytes: &'a [u8]) -> Result<Self> {
        Self::of_file(ModelFile::divide(bytes)?)
    }

    /// The model in `file`, in a time that does not depend on its size.
    pub(crate) fn of_file(file: ModelFile<'a>) -> Result<Self> {
        let mut model = Self::new(file.dfa());
        let mut index = &[][..];
        for section in file.sections() {
            let (tag, bytes) = section?;
            let (words, odd) = bytes.as_chunks::<4>();
            let numbers = Counts { words, is_little_endian: true };
            match (tag, words, odd) {
                (COUNTS, _, []) if words.len() == model.dfa.edge_count() + model.dfa.states() => {
                    model.counts = numbers;
                }
                (MEALY, ..) if !bytes.is_empty() => {
                    model.separator = str::from_utf8(bytes).or(Err(Error::Malformed))?;
                }
                (MODE, &[[mode, 0, 0, 0]], []) => {
                    model.mode = Mode::from_integer(mode).ok_or(Error::UnsupportedVersion)?;
                }
                (NAME_INDEX, _, []) => index = words,
                (TRUST, &[[unit @ (0 | 1), 0, 0, 0], chance], []) => {
                    let trust = Trust::new(f32::from_le_bytes(chance), unit == 1);
                    model.trust =
                        Some(model.with_trust(Some(trust)).trust.ok_or(Error::Malformed)?);
                }
                (CONTEXTS, _, []) => model.contexts = numbers,
                (KEYS, _, []) => model.live.keys = numbers,
                (SENDERS, _, []) => model.live.senders = numbers,
                (STEPS, _, []) => model.live.steps = numbers,
                (PERIODS, _, []) => model.live.periods = numbers,
                (RHYTHMS, _, []) => model.live.rhythms = numbers,
                (PAUSES, &[bits], []) => {
                    model.live.pauses = Pauses::from_bits(u32::from_le_bytes(bits));
                }
                (PAYLOADS, ..) => model.live.payloads = bytes,
                (READING, ..) => model.reading = str::from_utf8(bytes).or(Err(Error::Malformed))?,
                (TICK, &[nanos], []) => model.live.tick_nanos = u32::from_le_bytes(nanos),
                (FIELD, ..) => {
                    model.live.field = str::from_utf8(bytes).or(Err(Error::Malformed))?
                }
                (CONTEXTS | COUNTS | MEALY | MODE | NAME_INDEX | TRUST, ..)
                | (KEYS | SENDERS | STEPS | PERIODS | RHYTHMS | PAUSES | TICK, ..) => {
                    return Err(Error::Malformed);
                }
                _ => {}
            }
        }
        if !file.name_list().is_empty() {
            model.names = NameView::Saved { list: file.name_list(), index };
        }
        Ok(model)
    }

    /// Hands the bytes of a `.dfa` file to `write`, a part at a time.
    ///
    /// [`ModelFile::save`] writes the table and the names alone, which takes less flash.
    pub fn save(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let sections = |out: &mut Writer| self.write_sections(out);
        ModelFile::save_with(self.dfa, self.names.iter(), self.version(), sections, &mut write)
    }

    /// A release that would skip the rhythms or the payloads must refuse the file.
    fn version(&self) -> u32 {
        if self.has_rhythms() || self.has_payloads() { 3 } else { 2 }
    }

    fn write_sections(&self, out: &mut Writer) {
        let Live { keys, senders, field, steps, periods, rhythms, pauses, payloads, tick_nanos } =
            &self.live;
        if self.is_live() {
            // So a monitor can read the lists where they lie, if the file is aligned.
            let names = self.names.iter().fold(0usize, |size, it| size.wrapping_add(2 + it.len()));
            write_bytes(out, PADDING, [0; 3].get(..names.wrapping_neg() % 4).unwrap_or_default());
        }
        write_number(out, MODE, self.mode as u32);
        if let Some(trust) = self.trust {
            let words = [trust.is_per_event().into(), trust.chance().to_bits()];
            out.part(TRUST, &|out| out.words(&words));
        }
        write_number(out, TICK, *tick_nanos);
        write_list(out, COUNTS, &self.counts);
        write_list(out, CONTEXTS, &self.contexts);
        write_list(out, KEYS, keys);
        write_list(out, SENDERS, senders);
        write_list(out, STEPS, steps);
        write_list(out, PERIODS, periods);
        write_list(out, RHYTHMS, rhythms);
        write_number(out, PAUSES, pauses.bits());
        write_bytes(out, PAYLOADS, payloads);
        out.part(NAME_INDEX, &|out| self.index_names(|start| out.word(start)));
        // These come last, as their sizes alone need not be multiples of four.
        write_bytes(out, MEALY, self.separator.as_bytes());
        write_bytes(out, FIELD, field.as_bytes());
        write_bytes(out, READING, self.reading.as_bytes());
    }

    /// Tells where the names of symbol 16, 32 and so on begin in the list of a file.
    fn index_names(&self, mut tell: impl FnMut(u32)) {
        let mut start = 0u32;
        for (symbol, name) in self.names.iter().enumerate() {
            if symbol > 0 && symbol % INDEX_STRIDE == 0 {
                tell(start);
            }
            start = start.wrapping_add(2 + name.len() as u32);
        }
    }
}

/// Zero is the default, and takes no section.
fn write_number(out: &mut Writer, tag: Tag, number: u32) {
    if number != 0 {
        write_bytes(out, tag, &number.to_le_bytes());
    }
}

fn write_list(out: &mut Writer, tag: Tag, list: &Counts) {
    if cfg!(target_endian = "little") {
        return write_bytes(out, tag, list.words.as_flattened());
    }
    out.part(tag, &|out| (0..list.words.len()).for_each(|index| out.word(list.at(index))));
}

fn write_bytes(out: &mut Writer, tag: Tag, bytes: &[u8]) {
    out.part(tag, &|out| out.bytes(bytes));
}
