//! The two halves of a watcher that has been split.

use super::front::Front;
use super::link::{Far, Near, Pieces};
use super::note::Note;
use super::rounds::Rounds;
use super::status::{Phase, Status, Tally};
use crate::live::alarm::{Alarm, Event, Incident};
use crate::live::monitor::Monitor;
use crate::{Model, Result};

/// The half of a watcher for an interrupt. It checks each event against the latest model, and queues it
/// for the [`Trainer`]. No call waits, or does any learning.
pub struct Checker<'a> {
    front: Front,
    is_watching: bool,
    has_payloads: bool,
    pub(crate) monitor: &'a mut Monitor<'a>,
    tally: &'a Tally,
    link: Near<'a>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(
        front: Front,
        monitor: &'a mut Monitor<'a>,
        tally: &'a Tally,
        rounds: &Rounds,
        link: Near<'a>,
    ) -> Self {
        let (is_watching, has_payloads) =
            (rounds.phase() == Phase::Watching, rounds.settings.payload > 0);
        Self { front, is_watching, has_payloads, monitor, tally, link }
    }

    /// It leaves any alarm in the monitor.
    #[inline(always)]
    pub(crate) fn note(&mut self, note: Note) {
        self.renew();
        self.front.check(self.monitor, self.tally, note);
        let note = match note {
            Note::Event(event, _) if !self.has_payloads => Note::Event(event, None),
            other => other,
        };
        if !self.is_watching && !self.link.send(note) {
            self.tally.skipped.add(matches!(note, Note::Event(..)).into());
        }
    }

    #[inline(always)]
    pub(crate) fn note_time(&mut self, now: u32) {
        self.renew();
        self.front.check_time(self.monitor, self.tally, now);
    }

    /// Goes over to the next model, if there is one.
    #[inline(always)]
    fn renew(&mut self) {
        if !self.is_watching
            && let Some((fresh, is_last)) = self.link.take_fresh()
        {
            self.replace(fresh, is_last);
        }
    }

    #[cold]
    fn replace(&mut self, fresh: &'a mut Monitor<'a>, is_last: bool) {
        let used = core::mem::replace(&mut self.monitor, fresh);
        self.front.go_over(self.monitor, self.tally, used.has_open_cases());
        self.is_watching = is_last;
        self.link.give_back(used);
    }

    /// Takes an event, and gives the alarm that the latest model has for it.
    pub fn push(&mut self, event: Event) -> Option<Alarm> {
        self.note(Note::Event(event, None));
        self.monitor.alarm.take()
    }

    /// The same with the bytes that came with it.
    pub fn push_frame(&mut self, event: Event, payload: &[u8]) -> Option<Alarm> {
        self.note(Note::Event(event, Some(payload)));
        self.monitor.alarm.take()
    }

    /// Ends a case, as [`Monitor::end`] does.
    pub fn end(&mut self, case: u32) -> Option<Alarm> {
        self.note(Note::End(case));
        self.monitor.alarm.take()
    }

    /// Drops a case, and what the learner has not yet taken of it.
    pub fn abandon(&mut self, case: u32) {
        self.note(Note::Abandon(case));
    }

    /// Says that events of any case were lost here, as [`Monitor::gap`] does.
    pub fn gap(&mut self) {
        self.note(Note::Gap);
    }

    /// Says that events of one case were lost here.
    pub fn gap_in(&mut self, case: u32) {
        self.note(Note::GapIn(case));
    }

    /// Says what time it is, as [`Monitor::tick`] does.
    pub fn tick(&mut self, now: u32) -> Option<Alarm> {
        self.note_time(now);
        self.monitor.alarm.take()
    }

    /// An incident that has ended, as [`Monitor::closed`] gives. One of an earlier model is never told.
    pub fn closed(&mut self) -> Option<Incident> {
        self.monitor.closed()
    }

    /// Whether its last verdict was that of the finished model.
    pub fn is_watching(&self) -> bool {
        self.is_watching
    }

    /// Its monitor, which knows the raw identifier of each symbol.
    pub fn monitor(&self) -> &Monitor<'a> {
        self.monitor
    }
}

/// The half of a watcher for a task. It learns from what the [`Checker`] has queued, and hands it each new
/// model.
pub struct Trainer<'a> {
    rounds: &'a mut Rounds<'a>,
    /// It has none from when it hands a model over until the checker's next call.
    spare: Option<&'a mut Monitor<'a>>,
    tally: &'a Tally,
    link: Far<'a>,
    pieces: Pieces,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(
        rounds: &'a mut Rounds<'a>,
        spare: &'a mut Monitor<'a>,
        tally: &'a Tally,
        link: Far<'a>,
    ) -> Self {
        Self { rounds, spare: Some(spare), tally, link, pieces: Pieces::NONE }
    }

    /// Takes what has been queued, and does what [`Watcher::step`](super::Watcher::step) does. It says whether
    /// any work is left. If none is, call it again before [`BACKLOG`](super::BACKLOG) more events have come.
    #[inline(always)]
    pub fn step(&mut self, budget: u32) -> Result<bool> {
        self.receive();
        let Some(spare) = &mut self.spare else { return Ok(self.link.waiting() > 0) };
        if !self.rounds.step(budget, self.tally, spare)? {
            return Ok(self.rounds.plan(self.tally) || self.link.waiting() > 0);
        }
        if let Some(fresh) = self.spare.take() {
            self.link.hand_over(fresh, self.rounds.phase() == Phase::Watching);
        }
        Ok(true)
    }

    #[inline(never)]
    fn receive(&mut self) {
        for _ in 0..self.link.waiting() {
            if let Some(note) = self.link.receive(&mut self.pieces) {
                // The status counts the keys that there is no room for.
                _ = self.rounds.take(note);
            }
        }
        if self.spare.is_none() {
            self.spare = self.link.take_used();
        }
    }

    /// Ends learning after what has been queued so far. The last model is work for [`step`](Self::step).
    pub fn advance(&mut self) {
        self.receive();
        self.rounds.advance();
    }

    /// How far the watcher has come.
    pub fn status(&self) -> Status {
        let is_taken = self.spare.is_some() || self.link.has_used();
        self.rounds.status(self.tally, if is_taken { self.tally.record() } else { (0, 0) })
    }

    /// The same as [`Watcher::save`](super::Watcher::save).
    pub fn save(&mut self, write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.rounds.save(write)
    }

    /// The same as [`Watcher::model`](super::Watcher::model).
    #[inline(always)]
    pub fn model(&mut self) -> Result<Model<'_>> {
        self.rounds.model()
    }
}
