//! Gathering the alarms of one fault into one incident.
//!
//! An alarm belongs to an open incident that has lately had an alarm about the same symbol, or that has
//! only just begun. A silence also belongs to one that other silences keep open, if it may have begun
//! with them.

use bytemuck::{Contiguous, Pod, Zeroable};

use super::alarm::{Incident, Kind};
use crate::tables::Tables;

/// So many are kept apart. To leave room for a new one, the two oldest become one.
pub const MOST_INCIDENTS: usize = 8;

/// In nanoseconds: alarms this soon after the first are of one fault, and an incident ends after at
/// least this long without any.
const TOGETHER: u32 = 50_000_000;
const CALM: u32 = 1_000_000_000;

/// The period of a key that the model lacks is not known, so its incident waits so many times as long.
const STRANGER_CALM: u32 = 10;

/// Such keys are told apart by a hash of so many bits.
const STRANGER_BITS: u32 = 6;

// A subject's tag is zero, or has one more than the place of its incident and these flags.

const PLACE: u8 = 0x0F;
/// It is still silent.
const SILENT: u8 = 0x10;
/// It has had an alarm since the last sweep.
const FRESH: u8 = 0x20;
/// The two bits from this one on have the highest [`gravity`] of its alarms.
const GRAVITY: u8 = 0x40;

/// A fault that has lasted hides no graver one of the same subject.
fn gravity(kind: Kind) -> u8 {
    match kind {
        Kind::WrongLength | Kind::WrongCount | Kind::OutOfCycle | Kind::Frozen => 0,
        Kind::Overdue | Kind::Missing | Kind::Flood => 2,
        _ => 1,
    }
}

/// Whether alarms of these kinds about two subjects may have one cause.
fn are_related(one: u32, other: u32) -> bool {
    one == other
        || ![one, other].iter().any(|&it| it == Kind::Unknown as u32 || it == Kind::Missing as u32)
}

/// What an alarm is about.
#[derive(Clone, Copy, Debug)]
pub(super) enum Subject {
    AllTraffic,
    Stranger(u32),
    /// A symbol or, after all of those, a sender.
    Known(usize),
}

impl Subject {
    fn rank(self) -> usize {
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
    /// The ticks since it began, since it last showed, and since its tags were swept. They stop at their
    /// highest value.
    age: u32,
    rest: u32,
    unswept: u32,
    /// The rest that ends it.
    calm: u32,
    /// How many subjects it has had, and how many are still silent.
    subjects: u16,
    silent: u16,
    kind: u32,
}

impl Open {
    fn is_open(&self) -> bool {
        self.number != 0 && (self.silent > 0 || self.rest <= self.calm)
    }

    /// Its length stays the difference of its age and its rest.
    fn end(&mut self) {
        let length =
            if self.silent > 0 { self.age } else { self.age - self.rest }.min(u32::MAX - 1);
        (self.age, self.rest, self.calm, self.silent) = (length + 1, 1, 0, 0);
    }
}

#[derive(Debug, Default)]
pub(super) struct Incidents<'a> {
    /// How many places are taken.
    pub taken: usize,
    places: &'a mut [Open],
    /// For each subject.
    tags: &'a mut [u8],
    /// The number of the latest.
    latest: u32,
    together: u32,
    calm: u32,
}

impl<'a> Incidents<'a> {
    /// They must be cleared before they are used.
    pub fn carve(tables: &mut Tables<'a>, subjects: usize) -> Self {
        let (places, tags) =
            (tables.take(MOST_INCIDENTS), tables.take(Subject::Known(subjects).rank()));
        Self { places, tags, ..Self::default() }
    }

    /// Drops them all. Without ticks, time is counted in events, and only the same alarm in a row is one
    /// incident.
    pub fn clear(&mut self, tick_nanos: u32) {
        self.places.fill(Open::zeroed());
        self.tags.fill(0);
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
            for it in self.places.iter_mut().filter(|it| it.number != 0) {
                (it.age, it.rest) = (it.age.saturating_add(ticks), it.rest.saturating_add(ticks));
                it.unswept = it.unswept.saturating_add(ticks);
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
        let own = self.own_place(subject, gravity(kind));
        let is_with = |it: &Open| {
            let has_begun_with = it.silent > 0 && silence.is_some_and(|ticks| ticks >= it.age);
            it.is_open()
                && are_related(it.kind, kind as u32)
                && (it.age <= self.together || has_begun_with)
        };
        let joined = own.or_else(|| self.places.iter().position(is_with));
        let place = joined.or_else(|| self.open(kind))?;
        let (it, tag) = (self.places.get_mut(place)?, self.tags.get_mut(subject.rank())?);
        let gravity = gravity(kind).max(own.map_or(0, |_| *tag / GRAVITY));
        *tag = place as u8 + 1 + FRESH + SILENT * u8::from(silence.is_some()) + GRAVITY * gravity;
        let is_stranger = matches!(subject, Subject::Stranger(_)) && self.together > 0;
        it.calm =
            it.calm.max(if is_stranger { self.calm.saturating_mul(STRANGER_CALM) } else { period });
        it.subjects = it.subjects.saturating_add(own.is_none().into());
        it.silent = it.silent.saturating_add(silence.is_some().into());
        (it.alarms, it.rest) = (it.alarms.saturating_add(1), 0);
        joined.is_none().then_some(it.number)
    }

    /// The place of the open incident that `subject` is part of.
    fn own_place(&mut self, subject: Subject, gravity: u8) -> Option<usize> {
        let place = usize::from(self.tags.get(subject.rank())? & PLACE).checked_sub(1)?;
        let it = self.places.get_mut(place).filter(|it| it.is_open())?;
        let Open { age, calm, unswept, .. } = *it;
        if unswept > calm {
            // A subject leaves it once it has been calm for about as long as would end it.
            it.unswept = 0;
            let stays = if unswept / 2 > calm { SILENT } else { SILENT | FRESH };
            self.retag(place, |tag| if tag & stays == 0 { 0 } else { tag & !FRESH });
        }
        let tag = *self.tags.get(subject.rank())?;
        (tag != 0 && (gravity <= tag / GRAVITY || age <= calm)).then_some(place)
    }

    /// Gives the place of a new incident.
    fn open(&mut self, kind: Kind) -> Option<usize> {
        if self.places.iter().filter(|it| it.is_open()).count() + 1 >= MOST_INCIDENTS {
            self.fold();
        }
        // One that has ended is kept for as long as can be.
        let ended = self.places.iter_mut().enumerate().filter(|(_, it)| !it.is_open());
        let (place, it) = ended.min_by_key(|(_, it)| it.number)?;
        self.taken += usize::from(it.number == 0);
        self.latest = self.latest.wrapping_add(1).max(1);
        *it = Open { number: self.latest, kind: kind as u32, calm: self.calm, ..Open::zeroed() };
        self.retag(place, |_| 0);
        Some(place)
    }

    /// Ends the second oldest incident, and leaves its subjects to the oldest.
    fn fold(&mut self) -> Option<()> {
        let oldest_after = |number: u32| {
            let open = self
                .places
                .iter()
                .copied()
                .enumerate()
                .filter(|(_, it)| it.is_open() && it.number > number);
            open.min_by_key(|(_, it)| it.number)
        };
        let (to, oldest) = oldest_after(0)?;
        let (from, second) = oldest_after(oldest.number)?;
        self.places.get_mut(from)?.end();
        let heir = self.places.get_mut(to)?;
        (heir.silent, heir.calm) =
            (heir.silent.saturating_add(second.silent), heir.calm.max(second.calm));
        (heir.subjects, heir.rest) =
            (heir.subjects.saturating_add(second.subjects), heir.rest.min(second.rest));
        heir.unswept = 0;
        self.retag(from, |tag| tag & !PLACE | (to as u8 + 1));
        Some(())
    }

    fn retag(&mut self, place: usize, change: impl Fn(u8) -> u8) {
        self.tags
            .iter_mut()
            .filter(|tag| usize::from(**tag & PLACE) == place + 1)
            .for_each(|tag| *tag = change(*tag));
    }

    /// Says that a subject whose silence was an alarm has come again.
    pub fn resume(&mut self, subject: Subject) {
        if let Some(tag) = self.tags.get_mut(subject.rank()).filter(|tag| **tag & SILENT != 0)
            && let Some(it) = self
                .places
                .get_mut(usize::from(*tag & PLACE).wrapping_sub(1))
                .filter(|it| it.is_open())
        {
            (*tag, it.silent, it.rest) = (*tag & !SILENT | FRESH, it.silent.saturating_sub(1), 0);
            it.unswept = it.unswept.min(it.calm);
        }
    }

    /// Ends them all, as at the end of a recording.
    pub fn finish(&mut self) {
        self.places.iter_mut().for_each(Open::end);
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
            kind: Kind::from_integer(kind)?,
            alarms,
            subjects: subjects.into(),
            length: age - rest,
        })
    }
}
