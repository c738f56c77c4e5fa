//! Snapshots of traffic: its own parts beside its learner's. `docs/snapshots.md` gives their bytes.

use bytemuck::{Contiguous, Pod, Zeroable};

use super::settings::{Room, Senders, Settings};
use super::state::Traffic;
use crate::dfa::SavedNames;
use crate::envelope::{Envelope, Tag, Writer};
use crate::learner::Learner;
use crate::memory::Arena;
use crate::model::{Mode, Pauses};
use crate::{Error, Model, Result, Symbol};

const TRAFFIC: Tag = *b"TRAF";
const NAMES: Tag = *b"NAME";
const KEYS: Tag = *b"KEYS";
const SEPARATOR: Tag = *b"MEAL";
const PROFILES: Tag = *b"PROF";
const SEARCHES: Tag = *b"SRCH";
const FIELDS: Tag = *b"FLDS";
const PAIR_KEYS: Tag = *b"PKEY";
const PAIRS: Tag = *b"PAIR";
const SILENCES: Tag = *b"SLNC";
const READING: Tag = *b"READ";

/// How many words a profile and a pair begin with. The rest of each is bytes.
const PROFILE_WORDS: usize = 12;
const PAIR_WORDS: usize = 3;

/// A number of 64 bits is its low word first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    mode: u32,
    senders: u32,
    mask: u32,
    timing: u32,
    tick_nanos: u32,
    payload: u32,
    risk: u32,
    symbols: u32,
    pauses: u32,
    grain: u32,
    longest_recording: u32,
    /// 1 if the learner is inside the session of this case.
    is_open: u32,
    case: [u32; 2],
    /// The events, traces, ticks and skipped events.
    totals: [[u32; 2]; 4],
}

const HEADER_WORDS: usize = size_of::<Header>() / 4;

impl Header {
    /// None for a snapshot of a learner alone.
    fn of(snapshot: &[u8]) -> Result<Option<(Self, Envelope<'_>)>> {
        let envelope = match Envelope::open(snapshot) {
            Err(Error::UnsupportedVersion) => {
                return Learner::snapshot_length(snapshot).map(|_| None);
            }
            opened => opened?,
        };
        let mut header = [Self::zeroed()];
        match envelope.part(TRAFFIC) {
            [] => Ok(None),
            part => read(&mut header, 1, HEADER_WORDS, part).map(|()| Some((header[0], envelope))),
        }
    }

    fn settings(&self) -> Option<Settings> {
        let senders = [Senders::One, Senders::Each, Senders::Mask(self.mask), Senders::Named];
        Some(Settings {
            mode: Mode::from_integer(self.mode.try_into().ok()?)?,
            senders: *senders.get(self.senders as usize)?,
            timing: self.timing != 0,
            tick_nanos: self.tick_nanos,
            payload: self.payload as usize,
            risk: f32::from_bits(self.risk),
        })
    }
}

impl Settings {
    /// Those with which a snapshot of traffic was made. One of a learner alone has none.
    pub fn saved(snapshot: &[u8]) -> Result<Option<Self>> {
        Header::of(snapshot)?
            .map(|(header, _)| header.settings().ok_or(Error::Malformed))
            .transpose()
    }
}

impl<'a> Traffic<'a> {
    /// Hands a snapshot to `write`, in pieces, after doing whatever work is due.
    ///
    /// Restored, a stream goes on with a new recording. A session that is open goes on if there is room
    /// for only one case and sender, and is otherwise not in the snapshot. Traffic that has been
    /// [taught](Self::teach) cannot be saved, which gives [`Error::WrongOrder`].
    pub fn save(&mut self, write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.save_with_reading("", write)
    }

    /// The same with the options of the readers of files, as [`Model::with_reading`] takes them.
    pub fn save_with_reading(
        &mut self,
        reading: &str,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        if self.is_taught {
            return Err(Error::WrongOrder);
        } else if self.settings.mode == Mode::Stream {
            self.queue.flush();
        }
        self.settle()?;
        self.note_open_silences();
        Envelope::save(&mut write, &|out| {
            self.write_parts(out);
            out.part(READING, &|out| out.bytes(reading.as_bytes()));
        })
    }

    /// What [`Self::save_with_reading`] was given for this snapshot.
    pub fn saved_reading(snapshot: &[u8]) -> Result<&str> {
        let part = Header::of(snapshot)?.map_or(&[][..], |(_, envelope)| envelope.part(READING));
        str::from_utf8(part).or(Err(Error::Malformed))
    }

    /// The bytes in the snapshot with which `bytes` begin, of whichever version it is.
    pub fn snapshot_length(bytes: &[u8]) -> Result<usize> {
        Envelope::open(bytes).map(|it| it.length()).or_else(|_| Learner::snapshot_length(bytes))
    }

    fn header(&self) -> Header {
        let Settings { mode, senders, timing, tick_nanos, payload, risk } = self.settings;
        let (senders, mask) = match senders {
            Senders::One => (0, 0),
            Senders::Each => (1, 0),
            Senders::Mask(mask) => (2, mask),
            Senders::Named => (3, 0),
        };
        let halves = |total: u64| [total as u32, (total >> 32) as u32];
        let is_open = mode != Mode::Stream && self.queue.is_direct();
        Header {
            mode: mode as u32,
            senders,
            mask,
            timing: timing.into(),
            tick_nanos,
            payload: payload as u32,
            risk: risk.to_bits(),
            symbols: self.alphabet.len as u32,
            pauses: self.pauses.bits(),
            grain: self.grain,
            longest_recording: self.beats.longest,
            is_open: is_open.into(),
            case: halves(if is_open { self.cases.case(0) } else { 0 }),
            totals: [self.stats.events, self.stats.traces, self.stats.ticks, self.stats.skipped]
                .map(halves),
        }
    }

    fn write_parts(&self, out: &mut Writer) {
        let (Self { beats, pairs, .. }, symbols) = (self, self.alphabet.len);
        write(out, TRAFFIC, &[self.header()], 1, HEADER_WORDS);
        out.part(NAMES, &|out| {
            for name in (0..symbols).filter_map(|symbol| self.name(symbol as Symbol)) {
                out.bytes(&(name.len() as u16).to_le_bytes());
                out.bytes(name);
            }
        });
        write(out, KEYS, self.keys(), symbols, 1);
        out.part(SEPARATOR, &|out| out.bytes(self.alphabet.separator.as_bytes()));
        write(out, PROFILES, beats.profiles, symbols, PROFILE_WORDS);
        write(out, SEARCHES, beats.searches, symbols, 0);
        write(out, FIELDS, beats.rooms, symbols * beats.room(), 0);
        out.part(PAIR_KEYS, &|out| pairs.keys.nodes().iter().for_each(|node| out.word(node.value)));
        write(out, PAIRS, pairs.pairs, pairs.keys.len(), PAIR_WORDS);
        write(out, SILENCES, pairs.silences, symbols, 1);
        if let Some(learner) = self.learner() {
            learner.write_part(out);
        }
    }

    /// Goes on from a snapshot. Bytes after its end are ignored. Any room will do that holds what was saved.
    ///
    /// `settings` must be [those that it has](Settings::saved), or it fails with [`Error::InvalidSetting`].
    /// A snapshot of a learner alone, or one of an earlier release, will do too. It has only the order of
    /// events, so `settings` need only agree on whether traces are sessions.
    pub fn restore(
        block: &'a mut [u32],
        settings: &Settings,
        room: &Room,
        snapshot: &[u8],
    ) -> Result<Self> {
        let mut traffic = Self::blank();
        traffic.resume(Arena::new(block), settings, room, snapshot).map(|()| traffic)
    }

    /// Makes blank traffic that which was saved.
    pub(crate) fn resume(
        &mut self,
        arena: Arena<'a>,
        settings: &Settings,
        room: &Room,
        snapshot: &[u8],
    ) -> Result<()> {
        let arena = self.divide(arena, settings, room)?;
        if !settings.is_unordered() {
            self.learner.resume(arena, snapshot)?;
            if self.learner.settings().open_ended != settings.for_learner().open_ended {
                return Err(Error::InvalidSetting);
            }
            self.settings.risk = self.learner.settings().risk;
            self.queue.doubt_learner();
        }
        self.resume_parts(snapshot)
    }

    #[inline(never)]
    fn resume_parts(&mut self, snapshot: &[u8]) -> Result<()> {
        let Some((header, envelope)) = Header::of(snapshot)? else { return self.migrate(snapshot) };
        if header.settings().ok_or(Error::Malformed)? != self.settings {
            return Err(Error::InvalidSetting);
        }
        let whole = |[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
        let stats = &mut self.stats;
        [stats.events, stats.traces, stats.ticks, stats.skipped] =
            header.totals.map(|it| whole(it) % (1 << 62));
        (self.pauses, self.grain) = (Pauses::from_bits(header.pauses), header.grain);
        self.beats.longest = header.longest_recording;
        let keys = envelope.part(KEYS).as_chunks().0.iter().map(|key| u32::from_le_bytes(*key));
        self.add_symbols(header.symbols as usize, &mut SavedNames(envelope.part(NAMES)), keys)?;
        if let separator @ [_, ..] = envelope.part(SEPARATOR) {
            self.set_mealy(str::from_utf8(separator).or(Err(Error::Malformed))?)?;
        }

        let (symbols, Self { beats, pairs, .. }) = (self.alphabet.len, &mut *self);
        read(beats.profiles, symbols, PROFILE_WORDS, envelope.part(PROFILES))?;
        read(beats.searches, symbols, 0, envelope.part(SEARCHES))?;
        let bytes = symbols * beats.room();
        read(beats.rooms, bytes, 0, envelope.part(FIELDS))?;
        read(pairs.silences, symbols, 1, envelope.part(SILENCES))?;
        for key in envelope.part(PAIR_KEYS).as_chunks().0 {
            pairs.pair(u32::from_le_bytes(*key)).ok_or(Error::TooManyKeys)?;
        }
        read(pairs.pairs, pairs.keys.len(), PAIR_WORDS, envelope.part(PAIRS))?;
        if header.is_open != 0 {
            self.adopt(whole(header.case));
        }
        Ok(())
    }

    /// Takes the names and keys that releases up to 0.2 wrote after a learner's snapshot, as a model.
    #[inline(never)]
    fn migrate(&mut self, snapshot: &[u8]) -> Result<()> {
        if let Some(stats) = self.learner().map(Learner::stats) {
            (self.stats.events, self.stats.traces) = (stats.symbols, stats.traces);
        }
        if self.settings.mode != Mode::Stream && self.learner.is_inside_trace() {
            self.adopt(0);
        }
        let rest = snapshot.get(Learner::snapshot_length(snapshot)?..).unwrap_or_default();
        // A dump of a device's flash is padded.
        if rest.iter().all(|&byte| matches!(byte, 0x00 | 0xff)) {
            return Ok(());
        }
        let model = Model::load_front(rest)?;
        let names = &mut model.symbols().map_while(|symbol| model.given_name(symbol));
        self.add_symbols(model.alphabet().max(model.keys().len()), names, model.keys())
    }

    /// Names are left out where there is no room for any and the keys say what the symbols are.
    fn add_symbols(
        &mut self,
        count: usize,
        names: &mut dyn Iterator<Item = &[u8]>,
        mut keys: impl ExactSizeIterator<Item = u32>,
    ) -> Result<()> {
        let keeps_names = self.alphabet.has_room_for_names || keys.len() < count;
        for symbol in 0..count {
            let name = names.next().filter(|_| keeps_names);
            if name.is_some_and(|name| self.alphabet.names.find(name).is_some())
                || usize::from(self.add_symbol(name, keys.next())?) != symbol
            {
                return Err(Error::Malformed);
            }
        }
        Ok(())
    }

    /// Goes on with the learner's open trace as this case, if nothing else can be open.
    fn adopt(&mut self, case: u64) {
        if self.room_for_cases == 1 && self.settings.senders == Senders::One {
            self.enter(case);
            self.queue.adopt();
        }
    }
}

/// Turns the first `words` of `item` from this processor's order of bytes to little-endian, or back.
fn swap<T: Pod>(item: &mut T, words: usize) {
    if cfg!(target_endian = "big") {
        bytemuck::bytes_of_mut(item).chunks_exact_mut(4).take(words).for_each(<[u8]>::reverse);
    }
}

/// Writes a part with the first `count` items of a table, which may be empty.
fn write<T: Pod>(out: &mut Writer, tag: Tag, table: &[T], count: usize, words: usize) {
    out.part(tag, &|out| {
        for mut item in table.iter().copied().take(count) {
            swap(&mut item, words);
            out.bytes(bytemuck::must_cast_slice(core::slice::from_ref(&item)));
        }
    });
}

/// Reads what [`write`] wrote.
fn read<T: Pod>(table: &mut [T], count: usize, words: usize, part: &[u8]) -> Result<()> {
    let items = table.get_mut(..count).unwrap_or_default();
    let bytes: &mut [u8] = bytemuck::must_cast_slice_mut(items);
    if bytes.len() != part.len() {
        return Err(Error::Malformed);
    }
    bytes.iter_mut().zip(part).for_each(|(to, byte)| *to = *byte);
    items.iter_mut().for_each(|item| swap(item, words));
    Ok(())
}
