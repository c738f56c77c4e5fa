//! Gathering the alarms of one fault into one incident.
//!
//! An alarm belongs to an open incident that has had an alarm about the same symbol, or that has only
//! just begun. A silence also belongs to one that other silences keep open, if it may have begun with them.

use bytemuck::{Contiguous, Pod, Zeroable};

use super::alarm::{Incident, Kind};
use crate::tables::{Tables, part};

/// So many can be open at once. Further alarms count towards the latest.
pub const MOST_INCIDENTS: usize = 8;

/// In nanoseconds: alarms this soon after the first are of one fault, and an incident ends after at
/// least this long without any.
const TOGETHER: u32 = 50_000_000;
const CALM: u32 = 1_000_000_000;

/// The keys that a model lacks are told apart by a hash of so many bits.
const STRANGER_BITS: u32 = 6;

/// What an alarm is about.
#[derive(Clone, Copy, Debug)]
pub(super) enum Subject {
    AllTraffic,
    Stranger(u32),
    /// A symbol or, after all of those, a sender.
    Known(usize),
}

impl Subject {
    fn bit(self) -> usize {
        match self {
            Self::AllTraffic => 0,
            Self::Stranger(key) => {
                1 + (key.wrapping_mul(0x9E37_79B1) >> (32 - STRANGER_BITS)) as usize
            }
            Self::Known(rank) => 1 + (1 << STRANGER_BITS) + rank,
        }
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Open {
    /// Zero if the place is free.
    number: u32,
    alarms: u32,
    /// The ticks since it began and since it last showed, which stop at their highest value.
    age: u32,
    rest: u32,
    /// The rest that ends it.
    calm: u32,
    /// How many subjects it has, and how many of those are still silent.
    subjects: u16,
    silent: u16,
    kind: u32,
}

impl Open {
    fn is_open(&self) -> bool {
        self.number != 0 && (self.silent > 0 || self.rest <= self.calm)
    }
}

#[derive(Debug, Default)]
pub(super) struct Incidents<'a> {
    /// How many places are taken.
    pub taken: usize,
    places: &'a mut [Open],
    /// For each place, a bit for each subject.
    members: &'a mut [u32],
    words: usize,
    /// The number of the latest.
    latest: u32,
    together: u32,
    calm: u32,
}

impl<'a> Incidents<'a> {
    pub fn carve(tables: &mut Tables<'a>, subjects: usize) -> Self {
        let words = Subject::Known(subjects).bit().div_ceil(32);
        let (places, members) = (tables.take(MOST_INCIDENTS), tables.take(MOST_INCIDENTS * words));
        Self { places, members, words, ..Self::default() }
    }

    /// Without ticks, time is counted in events, and only the same alarm in a row is one incident.
    pub fn clear(&mut self, tick_nanos: u32) {
        self.places.fill(Open::zeroed());
        let ticks = |nanos: u32| nanos.checked_div(tick_nanos);
        (self.together, self.calm) = (ticks(TOGETHER).unwrap_or(0), ticks(CALM).unwrap_or(1));
        (self.taken, self.latest) = (0, 0);
    }

    pub fn count_events(&mut self) {
        (self.together, self.calm) = (0, 1);
    }

    #[inline(always)]
    pub fn pass(&mut self, ticks: u32) {
        if self.taken > 0 {
            for it in self.places.iter_mut() {
                (it.age, it.rest) = (it.age.saturating_add(ticks), it.rest.saturating_add(ticks));
            }
        }
    }

    /// Takes an alarm, and gives the number of the incident that it opens, if it does.
    ///
    /// `silence` is for how long the subject has been silent, if it still is. `period` is the longest
    /// that it takes to show a lasting fault again.
    pub fn take(
        &mut self,
        kind: Kind,
        subject: Subject,
        silence: Option<u32>,
        period: u32,
    ) -> Option<u32> {
        let is_with = |it: &Open| {
            it.age <= self.together || it.silent > 0 && silence.is_some_and(|ticks| ticks >= it.age)
        };
        let joined = self.place_of(subject).or_else(|| self.find(|it| it.is_open() && is_with(it)));
        let free = self.find(|it| it.number == 0).or_else(|| self.find(|it| !it.is_open()));
        let place = joined.or(free).or_else(|| self.find(|it| it.number == self.latest))?;
        let is_new = joined.is_none() && free.is_some();
        let (it, members) = (self.places.get_mut(place)?, part(self.members, place, self.words));
        if is_new {
            self.taken += usize::from(it.number == 0);
            self.latest = self.latest.wrapping_add(1).max(1);
            *it =
                Open { number: self.latest, kind: kind as u32, calm: self.calm, ..Open::zeroed() };
            members.fill(0);
        }
        let (word, bit) = (members.get_mut(subject.bit() / 32)?, 1 << (subject.bit() % 32));
        it.subjects = it.subjects.saturating_add((*word & bit == 0).into());
        *word |= bit;
        it.silent = it.silent.saturating_add(silence.is_some().into());
        (it.alarms, it.rest, it.calm) = (it.alarms.saturating_add(1), 0, it.calm.max(period));
        is_new.then_some(it.number)
    }

    /// Says that a subject whose silence was an alarm has come again.
    pub fn resume(&mut self, subject: Subject) {
        if let Some(it) = self.place_of(subject).and_then(|place| self.places.get_mut(place)) {
            (it.silent, it.rest) = (it.silent.saturating_sub(1), 0);
        }
    }

    /// Ends them all, as at the end of a recording.
    pub fn finish(&mut self) {
        for it in self.places.iter_mut() {
            // Its length stays the difference of the two.
            let length = if it.silent > 0 { it.age } else { it.age - it.rest }.min(u32::MAX - 1);
            (it.age, it.rest, it.calm, it.silent) = (length + 1, 1, 0, 0);
        }
    }

    /// Gives the earliest that has ended, once.
    #[inline(never)]
    pub fn closed(&mut self) -> Option<Incident> {
        let ended = self.places.iter_mut().filter(|it| it.number != 0 && !it.is_open());
        let Open { number, alarms, age, rest, subjects, kind, .. } =
            core::mem::replace(ended.min_by_key(|it| it.number)?, Open::zeroed());
        self.taken -= 1;
        Some(Incident {
            number,
            kind: Kind::from_integer(kind as u8)?,
            alarms,
            subjects: subjects.into(),
            length: age - rest,
        })
    }

    fn find(&self, is_it: impl Fn(&Open) -> bool) -> Option<usize> {
        self.places.iter().position(is_it)
    }

    fn place_of(&self, subject: Subject) -> Option<usize> {
        let has = |place: usize| {
            let word = self.members.get(place * self.words + subject.bit() / 32);
            word.is_some_and(|word| word >> (subject.bit() % 32) & 1 == 1)
        };
        self.places.iter().enumerate().position(|(place, it)| it.is_open() && has(place))
    }
}
