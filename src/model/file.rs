//! The sections in which a `.dfa` file keeps the rest of a model. `docs/formats.md` gives their
//! bytes.

use bytemuck::Contiguous;

use super::live::Live;
use super::names::{INDEX_STRIDE, NameView};
use super::{Counts, Mode, Model, Trust};
use crate::dfa::{Sink, Tag};
use crate::{Error, ModelFile, Result};

const COUNTS: Tag = *b"CNTS";
const FIELD: Tag = *b"FELD";
const KEYS: Tag = *b"KEYS";
const MEALY: Tag = *b"MEAL";
const MODE: Tag = *b"MODE";
const NAME_INDEX: Tag = *b"NIDX";
const PERIODS: Tag = *b"PERI";
const SENDERS: Tag = *b"SNDR";
const STEPS: Tag = *b"STEP";
const TICK: Tag = *b"TICK";
const TRUST: Tag = *b"TRST";

impl<'a> Model<'a> {
    /// Checks every byte of a saved model of any version, and copies none. It may lie at any
    /// address.
    pub fn load(bytes: &'a [u8]) -> Result<Self> {
        let model = Self::of_file(ModelFile::load(bytes)?)?.checked_live()?;
        match model.names {
            NameView::Saved { index: index @ [_, ..], .. }
                if !index.iter().map(|word| u32::from_le_bytes(*word)).eq(model.name_index()) =>
            {
                Err(Error::Malformed)
            }
            _ => Ok(model),
        }
    }

    /// The same for a model that other bytes may follow, as in a device's flash.
    pub fn load_front(bytes: &'a [u8]) -> Result<Self> {
        Self::load(bytes.get(..ModelFile::length(bytes)).ok_or(Error::Truncated)?)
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
                (KEYS, _, []) => model.live.keys = numbers,
                (SENDERS, _, []) => model.live.senders = numbers,
                (STEPS, _, []) => model.live.steps = numbers,
                (PERIODS, _, []) => model.live.periods = numbers,
                (TICK, &[nanos], []) => model.live.tick_nanos = u32::from_le_bytes(nanos),
                (FIELD, ..) => {
                    model.live.field = str::from_utf8(bytes).or(Err(Error::Malformed))?
                }
                (COUNTS | MEALY | MODE | NAME_INDEX | TRUST, ..)
                | (KEYS | SENDERS | STEPS | PERIODS | TICK, ..) => return Err(Error::Malformed),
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
        let sections = |write: Sink| self.write_sections(write);
        ModelFile::save_with(self.dfa, self.names.iter(), &sections, &mut write)
    }

    fn write_sections(&self, write: Sink) -> Result<()> {
        let mut words = |tag: Tag, count: usize, words: &mut dyn Iterator<Item = u32>| {
            let head = [u32::from_le_bytes(tag), 4 * count as u32];
            let mut all = head.into_iter().chain(words);
            if count == 0 { Ok(()) } else { all.try_for_each(|word| write(&word.to_le_bytes())) }
        };
        words(MODE, usize::from(self.mode != Mode::Sessions), &mut [self.mode as u32].into_iter())?;
        if let Some(trust) = self.trust {
            let fields = [trust.is_per_event().into(), trust.chance().to_bits()];
            words(TRUST, fields.len(), &mut fields.into_iter())?;
        }
        let Live { keys, senders, field, steps, periods, tick_nanos } = &self.live;
        words(TICK, usize::from(*tick_nanos > 0), &mut [*tick_nanos].into_iter())?;
        let tags = [COUNTS, KEYS, SENDERS, STEPS, PERIODS];
        for (tag, list) in tags.into_iter().zip([&self.counts, keys, senders, steps, periods]) {
            let count = list.words.len();
            words(tag, count, &mut (0..count).map(|index| list.at(index)))?;
        }
        words(NAME_INDEX, self.name_index().count(), &mut self.name_index())?;
        // These come last, as their sizes alone need not be multiples of four.
        for (tag, text) in [(MEALY, self.separator), (FIELD, field)] {
            if !text.is_empty() {
                let size = (text.len() as u32).to_le_bytes();
                [&tag, &size, text.as_bytes()].into_iter().try_for_each(&mut *write)?;
            }
        }
        Ok(())
    }

    /// Where the names of symbol 16, 32 and so on begin in the list of a file.
    fn name_index(&self) -> impl Iterator<Item = u32> {
        let mut end = 0u32;
        self.names.iter().enumerate().filter_map(move |(symbol, name)| {
            let start = end;
            end = end.wrapping_add(2 + name.len() as u32);
            (symbol > 0 && symbol % INDEX_STRIDE == 0).then_some(start)
        })
    }
}
