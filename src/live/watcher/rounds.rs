//! The learning of a watcher: a model after each round of traffic, until one is good enough.

use super::note::Note;
use super::settings::Settings;
use super::status::{Phase, Status, Tally};
use crate::live::monitor::Monitor;
use crate::memory::Arena;
use crate::traffic::Traffic;
use crate::{Dfa, Error, Model, Result};

/// Where the making of the next model stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Request {
    None,
    /// The learner is to take what waits for it first.
    Due,
    Made,
}

#[derive(Debug)]
#[repr(C)]
pub(super) struct Rounds<'a> {
    /// Of its counts, it keeps those that the tally lacks.
    status: Status,
    request: Request,
    /// After so many trials, the next model is due.
    due_at: u32,
    pub settings: Settings,
    /// Where a model is put together.
    scratch: &'a mut [u32],
    traffic: Traffic<'a>,
}

impl<'a> Rounds<'a> {
    #[inline(always)]
    pub fn blank() -> Self {
        let (status, settings) = (Status::default(), Settings::DEFAULT);
        Self {
            status,
            request: Request::None,
            due_at: 0,
            settings,
            scratch: &mut [],
            traffic: Traffic::blank(),
        }
    }

    /// The arena has room for a model and for the traffic. It gives the room of the traffic.
    pub fn prepare(&mut self, mut arena: Arena<'a>, settings: &Settings) -> Result<Arena<'a>> {
        (self.settings, self.due_at) = (*settings, settings.shortest_round());
        self.scratch = arena.take(settings.model_bytes() as usize / 4)?;
        Ok(arena)
    }

    pub fn start(&mut self, arena: Arena<'a>) -> Result<()> {
        let (settings, room) = &self.settings.for_traffic();
        self.traffic.start(arena, settings, room)
    }

    pub fn resume(&mut self, arena: Arena<'a>, snapshot: &[u8]) -> Result<()> {
        let (settings, room) = &self.settings.for_traffic();
        self.traffic.resume(arena, settings, room, snapshot)?;
        self.request = Request::Due;
        // Without its keys, nothing says what the symbols stand for.
        let has_keys = !self.traffic.keys().is_empty() || self.traffic.stats().events == 0;
        if has_keys { Ok(()) } else { Err(Error::Malformed) }
    }

    /// Gives a monitor its tables, and a model that has nothing in it.
    pub fn carve_monitor(&self, monitor: &mut Monitor<'a>, arena: Arena<'a>) -> Result<()> {
        monitor.make_room(&self.settings.for_monitor(), None, arena)?;
        monitor.load(&Model::new(Dfa::EMPTY).with_mode(self.settings.mode))
    }

    pub fn phase(&self) -> Phase {
        self.status.phase
    }

    /// It fails with [`Error::TooManyKeys`] for an event that it has no room for.
    #[inline(always)]
    pub fn take(&mut self, note: Note) -> Result<()> {
        match note {
            _ if self.status.phase != Phase::Learning => {}
            Note::Event(event, payload) => match self.traffic.symbol_of_key(event.key) {
                Ok(symbol) => self.traffic.offer(
                    symbol,
                    event.time,
                    event.case.into(),
                    payload.unwrap_or_default(),
                )?,
                Err(error) => return Err(error).inspect_err(|_| self.turn_away(event.case)),
            },
            Note::End(case) => self.traffic.end(case.into()),
            Note::Abandon(case) => self.traffic.abandon(case.into()),
            Note::GapIn(case) => self.traffic.gap_in(case.into()),
            Note::Gap => self.traffic.gap(),
        }
        Ok(())
    }

    #[cold]
    fn turn_away(&mut self, case: u32) {
        self.status.homeless = self.status.homeless.saturating_add(1);
        if self.traffic.learner().is_some() {
            self.traffic.gap_in(case.into());
        }
    }

    /// Does a piece of work, and says whether that has put a new model in `monitor`.
    #[inline(always)]
    pub fn step(&mut self, budget: u32, tally: &Tally, monitor: &mut Monitor) -> Result<bool> {
        if self.status.phase == Phase::Watching {
            return Ok(false);
        }
        let is_ready = self.request == Request::Made && !self.traffic.is_learner_busy();
        let outcome =
            if is_ready { self.hand_over(monitor) } else { self.traffic.step(budget).map(drop) };
        if is_ready || outcome.is_err() {
            self.end_round(tally, outcome.is_ok());
        } else if self.request == Request::Due && self.traffic.ask_learner() {
            self.request = Request::Made;
        }
        outcome.map(|()| is_ready)
    }

    #[inline(never)]
    fn hand_over(&mut self, monitor: &mut Monitor) -> Result<()> {
        let model = &self.traffic.ready_model(Arena::new(self.scratch)).map_err(too_large)?;
        let (dfa, room) = (model.dfa(), self.settings.for_monitor());
        if room.states > 0 && (dfa.states() > room.states || dfa.edge_count() > room.edges) {
            return Err(Error::AutomatonDoesNotFit);
        }
        monitor.load(model)?;
        if self.settings.incidents {
            monitor.gather_incidents();
        }
        Ok(())
    }

    #[inline(never)]
    fn end_round(&mut self, tally: &Tally, has_model: bool) {
        // Each round is half as long as all before it, so models take a bounded share of the work.
        let trials = tally.trials.get();
        self.due_at = trials.saturating_add(self.settings.shortest_round().max(trials / 2));
        self.request = Request::None;
        let status = &mut self.status;
        let count = if has_model { &mut status.models } else { &mut status.dropped };
        *count = count.saturating_add(1);
        if status.phase == Phase::Finishing {
            status.phase = if has_model { Phase::Watching } else { Phase::Learning };
        }
        if status.phase == Phase::Learning && !has_model {
            // It has not followed the traffic while it was finishing.
            self.traffic.gap();
        }
    }

    /// Sees whether a round or all learning is over, and says whether there is work. The tally must be
    /// that of the latest model.
    #[inline(never)]
    pub fn plan(&mut self, tally: &Tally) -> bool {
        if self.status.phase == Phase::Learning && self.request == Request::None {
            let ((tried, alarms), one_in) = (tally.record(), self.settings.one_in);
            // By the rule of three, so few alarms are unlikely to be luck.
            let is_trusted = self.status.models > 0
                && tried.checked_div(one_in) >= Some(alarms.saturating_add(3));
            let is_over = tally.trials.get() >= self.due_at;
            // After a model that did not fit, the next is not tried at once.
            if is_trusted && (is_over || self.status.dropped == 0) {
                self.advance();
            } else if is_over {
                self.request_model();
            }
        }
        self.status.phase != Phase::Watching
            && (self.request != Request::None || self.traffic.is_busy())
    }

    fn request_model(&mut self) {
        self.traffic.hand_on();
        self.request = Request::Due;
    }

    pub fn advance(&mut self) {
        if self.status.phase == Phase::Learning {
            self.status.phase = Phase::Finishing;
            self.request_model();
        }
    }

    /// `record` is the trials and the alarms of the latest model.
    pub fn status(&self, tally: &Tally, (tried, alarms): (u32, u32)) -> Status {
        let (stats, low) =
            (self.traffic.stats(), |count: u64| count.try_into().unwrap_or(u32::MAX));
        Status {
            events: tally.events.get(),
            skipped: tally.skipped.get().saturating_add(low(stats.skipped)),
            evicted: tally.evicted.get().max(low(stats.evicted)),
            tried,
            alarms,
            is_crowded: self.traffic.learner().is_some_and(|learner| learner.stats().crowded),
            ..self.status
        }
    }

    pub fn save(&mut self, write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if self.request == Request::Made || self.traffic.is_busy() {
            Err(Error::Busy)
        } else {
            self.traffic.save(write)
        }
    }

    #[inline(always)]
    pub fn model(&mut self) -> Result<Model<'_>> {
        if self.status.phase != Phase::Watching {
            return Err(Error::WrongOrder);
        }
        self.traffic.ready_model(Arena::new(self.scratch))
    }
}

fn too_large(error: Error) -> Error {
    if matches!(error, Error::BlockTooSmall { .. }) { Error::AutomatonDoesNotFit } else { error }
}
