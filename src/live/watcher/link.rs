//! What lies between the halves of a watcher.
//!
//! There are three queues, each with one writer and one reader, so they need only loads and stores. Notes
//! go to the trainer. A monitor with a new model comes back, and the one that it replaces goes to the
//! trainer, which puts the next model in it. A monitor is only ever in the hands of one half.

use core::mem::MaybeUninit;

use super::note::Note;
use super::queue::{Consumer, Producer, Queue, split};
use super::settings::Settings;
use crate::live::alarm::Event;
use crate::live::monitor::Monitor;
use crate::model::Payload;

/// So many events with up to 8 bytes can wait for the trainer. A longer one takes a place for each 8.
pub const BACKLOG: usize = 64;

const PIECE: usize = 8;

/// A note, or a piece of the payload of the event that follows.
#[derive(Clone, Copy, Debug)]
enum Item {
    Piece([u8; PIECE]),
    /// With the length of its payload, and the last piece of that.
    Event(Event, u8, [u8; PIECE]),
    End(u32),
    Abandon(u32),
    GapIn(u32),
    Gap,
}

/// A monitor with a new model, and whether that is the last.
type Fresh<'a> = (&'a mut Monitor<'a>, bool);

/// The room for what passes between a [`Checker`](super::Checker) and a [`Trainer`](super::Trainer).
#[derive(Debug)]
pub struct Link<'a> {
    // A queue holds one item less than its size. Nothing in them needs to be dropped.
    notes: MaybeUninit<Queue<Item, { BACKLOG + 1 }>>,
    fresh: MaybeUninit<Queue<Fresh<'a>, 2>>,
    used: MaybeUninit<Queue<&'a mut Monitor<'a>, 2>>,
    spare: MaybeUninit<Monitor<'a>>,
}

impl Default for Link<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Link<'a> {
    /// One that has yet to be used.
    pub const fn new() -> Self {
        let (notes, spare) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        Self { notes, fresh: MaybeUninit::uninit(), used: MaybeUninit::uninit(), spare }
    }

    /// The bytes that [`Watcher::split`](super::Watcher::split) needs, for a second monitor.
    pub const fn memory_for(settings: Settings) -> usize {
        if settings.are_in_range() { Settings::size(settings.monitor_bytes()) } else { 0 }
    }

    /// Gives a blank monitor, and the two ends, if this target has queues.
    #[inline(never)]
    pub(super) fn open(&'a mut self) -> Option<(&'a mut Monitor<'a>, Near<'a>, Far<'a>)> {
        let (notes, fresh, used) =
            (split(&mut self.notes)?, split(&mut self.fresh)?, split(&mut self.used)?);
        let near = Near { notes: notes.0, fresh: fresh.1, used: used.0, has_lost: false };
        let far = Far { notes: notes.1, fresh: fresh.0, used: used.1 };
        Some((self.spare.write(Monitor::default()), near, far))
    }
}

/// The checker's end.
pub(super) struct Near<'a> {
    notes: Producer<'a, Item>,
    fresh: Consumer<'a, Fresh<'a>>,
    used: Producer<'a, &'a mut Monitor<'a>>,
    /// The trainer has yet to be told of a gap.
    has_lost: bool,
}

impl<'a> Near<'a> {
    /// Queues all of a note or else none of it, and says which.
    #[inline(always)]
    pub fn send(&mut self, note: Note) -> bool {
        let payload = if let Note::Event(_, Some(bytes)) = note { bytes } else { &[] };
        let payload = payload.get(..Payload::MOST_BYTES).unwrap_or(payload);
        let (front, last) = payload
            .split_at_checked(payload.len().saturating_sub(1) / PIECE * PIECE)
            .unwrap_or_default();
        // After a loss it waits until half is free. Stretches of a few events would teach nothing.
        let needed = if self.has_lost { BACKLOG / 2 } else { 1 + front.len() / PIECE };
        shared();
        if BACKLOG - self.notes.len().min(BACKLOG) < needed {
            self.has_lost = true;
            return false;
        }
        if core::mem::take(&mut self.has_lost) {
            self.put(Item::Gap);
        }
        front.as_chunks().0.iter().for_each(|&piece| self.put(Item::Piece(piece)));
        self.put(match note {
            Note::Event(event, _) => {
                let mut piece = [0; PIECE];
                piece.iter_mut().zip(last).for_each(|(to, byte)| *to = *byte);
                Item::Event(event, payload.len() as u8, piece)
            }
            Note::End(case) => Item::End(case),
            Note::Abandon(case) => Item::Abandon(case),
            Note::GapIn(case) => Item::GapIn(case),
            Note::Gap => Item::Gap,
        });
        true
    }

    #[inline(always)]
    fn put(&mut self, item: Item) {
        shared();
        _ = self.notes.enqueue(item);
    }

    #[inline(always)]
    pub fn take_fresh(&mut self) -> Option<Fresh<'a>> {
        shared();
        self.fresh.dequeue()
    }

    /// There is room, since there are only two monitors.
    pub fn give_back(&mut self, monitor: &'a mut Monitor<'a>) {
        shared();
        _ = self.used.enqueue(monitor);
    }
}

/// The trainer's end.
pub(super) struct Far<'a> {
    notes: Consumer<'a, Item>,
    fresh: Producer<'a, Fresh<'a>>,
    used: Consumer<'a, &'a mut Monitor<'a>>,
}

/// The pieces of a payload that have come so far.
pub(super) struct Pieces {
    bytes: [[u8; PIECE]; Payload::MOST_BYTES / PIECE],
    count: usize,
}

impl Pieces {
    pub const NONE: Self = Self { bytes: [[0; PIECE]; Payload::MOST_BYTES / PIECE], count: 0 };

    fn add(&mut self, piece: [u8; PIECE]) {
        self.bytes.get_mut(self.count).into_iter().for_each(|place| *place = piece);
        self.count += 1;
    }
}

impl<'a> Far<'a> {
    /// How many places are taken.
    pub fn waiting(&self) -> usize {
        shared();
        self.notes.len()
    }

    /// Frees one place, and gives the note that this completes, if any.
    pub fn receive<'p>(&mut self, pieces: &'p mut Pieces) -> Option<Note<'p>> {
        shared();
        Some(match self.notes.dequeue()? {
            Item::Piece(piece) => {
                pieces.add(piece);
                return None;
            }
            Item::Event(event, length, piece) => {
                pieces.add(piece);
                pieces.count = 0;
                Note::Event(event, pieces.bytes.as_flattened().get(..length.into()))
            }
            Item::End(case) => Note::End(case),
            Item::Abandon(case) => Note::Abandon(case),
            Item::GapIn(case) => Note::GapIn(case),
            Item::Gap => Note::Gap,
        })
    }

    /// There is room, since there are only two monitors.
    pub fn hand_over(&mut self, monitor: &'a mut Monitor<'a>, is_last: bool) {
        shared();
        _ = self.fresh.enqueue((monitor, is_last));
    }

    #[allow(clippy::len_zero, reason = "the stand-in for a queue has only this")]
    pub fn has_used(&self) -> bool {
        shared();
        self.used.len() > 0
    }

    pub fn take_used(&mut self) -> Option<&'a mut Monitor<'a>> {
        shared();
        self.used.dequeue()
    }
}

/// Stands before each use of a queue, so that the tests can try every order of those.
#[inline(always)]
fn shared() {
    #[cfg(test)]
    tests::TURNS
        .with(|turns| turns.borrow().iter().for_each(|it| _ = it.fetch_add(1, tests::SeqCst)));
}

#[cfg(test)]
mod tests;
