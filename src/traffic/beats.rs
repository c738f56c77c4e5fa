//! Learning the timing and the payloads of each symbol of a stream.

use bytemuck::{Pod, Zeroable};

use super::fields::{self, Candidates, HEAD, Head};
use super::profile::Profile;
use super::settings::{Room, Settings};
use crate::events::beat::Beat;
use crate::memory::Cells;
use crate::model::{Counter, Cycle, Mode, Payload, Period};
use crate::tables::{Tables, part, product};

/// How far the search for a symbol's fields has come.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Search {
    /// As in a [`Payload`].
    lengths: [u8; 8],
    /// The payloads in its [`Head`]. After those, its room holds [`Candidates`] or, if this is
    /// [`TAUGHT`], the rules of a model.
    kept: u8,
    shortest: u8,
    breaks: [u8; 2],
}

const TAUGHT: u8 = u8::MAX;

/// Each table has a row for each symbol, and is empty if nothing asks for it.
#[derive(Debug, Default)]
pub(super) struct Beats<'a> {
    /// With a column for each case.
    beats: &'a mut [Beat],
    pub profiles: &'a mut [Profile],
    pub searches: &'a mut [Search],
    pub rooms: &'a mut [u8],
    /// For each case, the time of its last gap.
    began: &'a mut [u32],
    /// The most bytes of a payload that are searched.
    bytes: usize,
    /// The longest time between two gaps so far.
    pub longest: u32,
}

impl<'a> Beats<'a> {
    pub fn carve(tables: &mut Tables<'a>, settings: &Settings, room: &Room) -> Self {
        let is_wanted = settings.timing || settings.payload > 0 || settings.is_unordered();
        let symbols = if is_wanted && settings.mode == Mode::Stream { room.symbols } else { 0 };
        let began = tables.take(room.cases);
        began.fill(0);
        Self {
            beats: tables.take(product(symbols, room.cases)),
            profiles: tables.take(symbols),
            searches: tables.take(symbols.min(product(symbols, settings.payload))),
            rooms: tables.take(product(symbols, fields::room_for(settings.payload))),
            began,
            bytes: settings.payload,
            longest: 0,
        }
    }

    /// Makes the rows of a new symbol.
    pub fn add(&mut self, symbol: usize) {
        let beats = part(self.beats, symbol, self.began.len());
        beats.iter_mut().zip(self.began.iter()).for_each(|(beat, &time)| *beat = Beat::new(time));
        part(self.profiles, symbol, 1).fill(Profile::new(self.longest));
        part(self.searches, symbol, 1).fill(Search { shortest: u8::MAX, ..Search::zeroed() });
        part(self.rooms, symbol, fields::room_for(self.bytes)).fill(0);
    }

    /// Has a new symbol measured as a model does, and its payloads checked in place of a search.
    pub fn teach(&mut self, symbol: usize, period: Period, rules: Payload) {
        self.profiles.get_mut(symbol).into_iter().for_each(|profile| profile.teach(period));
        let room = part(self.rooms, symbol, fields::room_for(self.bytes));
        if let (Some(search), Some(place)) = (self.searches.get_mut(symbol), view(room)) {
            (search.kept, search.lengths, *place) = (TAUGHT, rules.lengths, rules);
        }
    }

    #[inline]
    pub fn take(&mut self, symbol: usize, slot: usize, now: u32, payload: &[u8]) {
        let beat = self.beats.get_mut(symbol * self.began.len() + slot);
        let (Some(beat), Some(profile)) = (beat, self.profiles.get_mut(symbol)) else { return };
        let mut repeats = u8::MAX;
        if let Some(search) = self.searches.get_mut(symbol) {
            let room = part(self.rooms, symbol, fields::room_for(self.bytes));
            repeats = beat.take_payload(payload);
            search.take(room, self.bytes, beat, payload, repeats);
        }
        profile.events = profile.events.saturating_add(1);
        let gap = beat.take(now);
        profile.take(beat, gap, repeats);
    }

    /// Says that all traffic has paused.
    pub fn pause(&mut self, symbols: usize, now: u32, ticks: u32) {
        self.beats
            .iter_mut()
            .take(symbols * self.began.len())
            .for_each(|beat| beat.pause(now, ticks));
    }

    /// Notes how long each symbol has been silent in a case whose recording may end `now`.
    pub fn close(&mut self, symbols: usize, slot: usize, now: u32) {
        let beats = self.beats.iter().skip(slot).step_by(self.began.len().max(1)).take(symbols);
        self.profiles.iter_mut().zip(beats).for_each(|(profile, beat)| profile.close(beat, now));
        self.longest = self.longest.max(now.wrapping_sub(self.began.at(slot)));
    }

    /// Begins a recording or, if it is not new, goes on after a gap in it.
    pub fn begin(&mut self, symbols: usize, slot: usize, now: u32, is_new: bool) {
        self.began.put(slot, now);
        for beat in self.beats.iter_mut().skip(slot).step_by(self.began.len().max(1)).take(symbols)
        {
            if is_new { *beat = Beat::new(now) } else { beat.lose(now) }
        }
    }

    /// The bytes of [`Self::rooms`] for each symbol.
    pub fn room(&self) -> usize {
        fields::room_for(self.bytes)
    }

    /// Gives up the rooms of the search: the rules of so many symbols take their front, and the rest is free.
    pub fn end_search(&mut self, symbols: usize) -> (&'a [Payload], &'a mut [u32]) {
        for symbol in 0..symbols {
            // Rules are shorter than a room, so they never reach one that has yet to be read.
            let rules = self.payload(symbol);
            view(part(self.rooms, symbol, size_of::<Payload>()))
                .into_iter()
                .for_each(|place| *place = rules);
        }
        let rooms = core::mem::take(&mut self.rooms);
        let (rules, rest) =
            rooms.split_at_mut_checked(symbols * size_of::<Payload>()).unwrap_or_default();
        let words = bytemuck::try_cast_slice_mut(rest.as_chunks_mut::<4>().0);
        (bytemuck::try_cast_slice(rules).unwrap_or_default(), words.unwrap_or_default())
    }

    /// The rules for the payloads of `symbol`.
    pub fn payload(&mut self, symbol: usize) -> Payload {
        let (Search { lengths, kept, .. }, events) =
            (self.searches.at(symbol), self.profiles.at(symbol).events);
        let room = part(self.rooms, symbol, fields::room_for(self.bytes));
        let fields = match usize::from(kept) {
            ..HEAD => None,
            HEAD => view(room).map(|it: &mut Candidates| it.chosen(events)),
            _ => view(room).map(|it: &mut Payload| *it),
        };
        Payload {
            lengths: if lengths == [0; 8] { Payload::FREE.lengths } else { lengths },
            ..fields.unwrap_or(Payload::FREE)
        }
    }
}

impl Search {
    #[inline]
    fn take(
        &mut self,
        room: &mut [u8],
        bytes: usize,
        beat: &mut Beat,
        payload: &[u8],
        repeats: u8,
    ) {
        let mut rules = Payload { lengths: self.lengths, ..Payload::FREE };
        rules.allow_length(payload.len());
        self.lengths = rules.lengths;
        match usize::from(self.kept) {
            ..HEAD => self.keep(room, bytes, payload, beat.is_interrupted()),
            HEAD => view(room)
                .into_iter()
                .for_each(|it: &mut Candidates| it.take(payload, beat.is_interrupted(), repeats)),
            _ => view(room).into_iter().for_each(|rules: &mut Payload| {
                if beat.follow_counter(&rules.counter, payload).is_some() {
                    rules.counter = Counter::NONE;
                }
                if beat.follow_cycle(&rules.cycle, payload).is_some() {
                    rules.cycle = Cycle::NONE;
                }
                if beat.is_frozen(rules.repeats) {
                    rules.repeats = 0;
                }
            }),
        }
    }

    #[inline(never)]
    fn keep(&mut self, room: &mut [u8], bytes: usize, payload: &[u8], is_interrupted: bool) {
        part(room, self.kept.into(), bytes)
            .iter_mut()
            .zip(payload)
            .for_each(|(to, byte)| *to = *byte);
        let breaks =
            u16::from_le_bytes(self.breaks) | u16::from(is_interrupted) << (self.kept % 16);
        (self.breaks, self.kept) = (breaks.to_le_bytes(), self.kept + 1);
        self.shortest = self.shortest.min(payload.len().min(bytes) as u8);
        if usize::from(self.kept) == HEAD {
            let bytes = room.get(..HEAD * bytes).unwrap_or_default();
            let candidates =
                Candidates::proposed_by(&Head { bytes, length: self.shortest.into(), breaks });
            view(room).into_iter().for_each(|place| *place = candidates);
        }
    }
}

/// The front of a symbol's room, as something that is made of bytes.
#[inline(always)]
fn view<T: Pod>(room: &mut [u8]) -> Option<&mut T> {
    bytemuck::try_from_bytes_mut(room.get_mut(..size_of::<T>())?).ok()
}
