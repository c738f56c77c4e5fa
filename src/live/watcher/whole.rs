//! The watcher in one piece.

use core::mem::MaybeUninit;

use super::front::Front;
use super::halves::{Checker, Trainer};
use super::link::Link;
use super::note::Note;
use super::rounds::Rounds;
use super::settings::Settings;
use super::status::{Status, Tally};
use crate::live::alarm::{Alarm, Event, Incident};
use crate::live::monitor::Monitor;
use crate::memory::Arena;
use crate::{Error, Model, Result};

/// Learns from live traffic, watches it with the last model while it learns the next, and goes over
/// to watching alone when that is good enough.
///
/// [`push`](Self::push) never refuses an event, and [`step`](Self::step) does the long work. When the
/// learner is behind, it skips events as a gap. To have it learn from every event, call `step` until no
/// work is left after each. To push from an interrupt, [`split`](Self::split) it.
#[derive(Debug)]
#[repr(C)]
pub struct Watcher<'a> {
    front: Front,
    tally: Tally,
    pub(crate) monitor: Monitor<'a>,
    rounds: Rounds<'a>,
}

impl<'a> Watcher<'a> {
    /// The bytes that [`Self::new`] needs.
    pub const fn memory_for(settings: Settings) -> usize {
        if !settings.are_in_range() {
            return 0;
        }
        Settings::size(
            settings
                .traffic_bytes()
                .saturating_add(settings.model_bytes() + settings.monitor_bytes()),
        )
    }

    /// A watcher that has seen nothing.
    ///
    /// It is returned through the stack. On a device, [`owned::Watcher`](crate::owned::Watcher) is made in
    /// its place.
    pub fn new(block: &'a mut [u32], settings: Settings) -> Result<Self> {
        let mut watcher = Self::blank();
        watcher.start(Arena::new(block), &settings).map(|()| watcher)
    }

    /// Goes on learning from what [`Self::save`] wrote, and first makes a model of that. Bytes after its end
    /// are ignored.
    pub fn restore(block: &'a mut [u32], settings: Settings, snapshot: &[u8]) -> Result<Self> {
        let mut watcher = Self::blank();
        watcher.resume(Arena::new(block), &settings, snapshot).map(|()| watcher)
    }

    /// A watcher without a block, which has yet to be started.
    #[inline(always)]
    fn blank() -> Self {
        Self {
            front: Front::default(),
            tally: Tally::default(),
            monitor: Monitor::default(),
            rounds: Rounds::blank(),
        }
    }

    /// The same in its place. It has a frame of its own, so that no copy lies under the deep calls that follow.
    #[inline(never)]
    pub(crate) fn blank_in(place: &mut MaybeUninit<Self>) -> &mut Self {
        place.write(Self::blank())
    }

    pub(crate) fn start(&mut self, arena: Arena<'a>, settings: &Settings) -> Result<()> {
        let arena = self.prepare(arena, settings)?;
        self.rounds.start(arena)
    }

    pub(crate) fn resume(
        &mut self,
        arena: Arena<'a>,
        settings: &Settings,
        snapshot: &[u8],
    ) -> Result<()> {
        let arena = self.prepare(arena, settings)?;
        self.rounds.resume(arena, snapshot)
    }

    /// Makes all but the traffic, and gives the room for that.
    #[inline(never)]
    fn prepare(&mut self, mut arena: Arena<'a>, settings: &Settings) -> Result<Arena<'a>> {
        if !settings.are_in_range() {
            return Err(Error::InvalidSetting);
        }
        arena.require(Self::memory_for(*settings))?;
        let tables = arena.take(settings.monitor_bytes() as usize / 4)?;
        self.front = Front::new(settings.is_stream());
        let arena = self.rounds.prepare(arena, settings)?;
        self.rounds.carve_monitor(&mut self.monitor, Arena::new(tables)).map(|()| arena)
    }

    /// Gives a half for an interrupt, which checks and queues each event, and a half for a task, which
    /// learns. They share no lock. `block` has [`Link::memory_for`] bytes.
    ///
    /// For RV32IMC, build with `--cfg has_atomic_load_store`, or it fails with [`Error::InvalidSetting`].
    ///
    /// ```
    /// use posigram::live::{Event, Link, Phase, Settings, Watcher};
    ///
    /// const SETTINGS: Settings = Settings { one_in: 10, ..Settings::bus(4) };
    /// let mut block = [0; Watcher::memory_for(SETTINGS) / 4];
    /// let (mut link, mut spare) = (Link::new(), [0; Link::memory_for(SETTINGS) / 4]);
    /// let mut watcher = Watcher::new(&mut block, SETTINGS)?;
    /// let (mut checker, mut trainer) = watcher.split(&mut link, &mut spare)?;
    ///
    /// for n in 0..200 {
    ///     assert_eq!(checker.push_frame(Event::new(0x1DB, 10_000 * n), &[n as u8 % 4]), None);
    ///     while trainer.step(1)? {}
    /// }
    /// assert_eq!(trainer.status().phase, Phase::Watching);
    /// assert!(checker.push_frame(Event::new(0x1DB, 2_000_000), &[2]).is_some());
    /// # Ok::<(), posigram::Error>(())
    /// ```
    ///
    /// The halves borrow it for good, so it cannot be used beside them or after them:
    ///
    /// ```compile_fail,E0499
    /// # use posigram::live::{Event, Link, Settings, Watcher};
    /// # let (mut block, mut link, mut spare) = ([0; 4096], Link::new(), [0; 1024]);
    /// let mut watcher = Watcher::new(&mut block, Settings::DEFAULT)?;
    /// let (mut checker, mut trainer) = watcher.split(&mut link, &mut spare)?;
    /// watcher.step(1)?;
    /// # Ok::<(), posigram::Error>(())
    /// ```
    pub fn split(
        &'a mut self,
        link: &'a mut Link<'a>,
        block: &'a mut [u32],
    ) -> Result<(Checker<'a>, Trainer<'a>)> {
        self.split_in(link, Arena::new(block))
    }

    pub(crate) fn split_in(
        &'a mut self,
        link: &'a mut Link<'a>,
        arena: Arena<'a>,
    ) -> Result<(Checker<'a>, Trainer<'a>)> {
        let Self { front, tally, monitor, rounds } = self;
        let (spare, near, far) = link.open().ok_or(Error::InvalidSetting)?;
        rounds.carve_monitor(spare, arena)?;
        Ok((
            Checker::new(*front, monitor, tally, rounds, near),
            Trainer::new(rounds, spare, tally, far),
        ))
    }

    /// Those that it was made with.
    pub fn settings(&self) -> Settings {
        self.rounds.settings
    }

    /// It leaves any alarm in the monitor.
    #[inline(always)]
    pub(crate) fn note(&mut self, note: Note) -> Result<()> {
        self.front.check(&mut self.monitor, &self.tally, note);
        self.rounds.take(note).inspect_err(|_| self.monitor.alarm = None)
    }

    #[inline(always)]
    pub(crate) fn note_time(&mut self, now: u32) {
        self.front.check_time(&mut self.monitor, &self.tally, now);
    }

    /// Takes an event, and gives the alarm that the latest model has for it.
    ///
    /// While it learns, a new key that there is no room for fails with [`Error::TooManyKeys`]. Later, any
    /// new key is an alarm.
    pub fn push(&mut self, event: Event) -> Result<Option<Alarm>> {
        self.note(Note::Event(event, None)).map(|()| self.monitor.alarm.take())
    }

    /// The same with the bytes that came with it.
    pub fn push_frame(&mut self, event: Event, payload: &[u8]) -> Result<Option<Alarm>> {
        self.note(Note::Event(event, Some(payload))).map(|()| self.monitor.alarm.take())
    }

    /// Ends a case, as [`Monitor::end`] does.
    pub fn end(&mut self, case: u32) -> Option<Alarm> {
        _ = self.note(Note::End(case));
        self.monitor.alarm.take()
    }

    /// Drops a case, and what the learner has not yet taken of it.
    pub fn abandon(&mut self, case: u32) {
        _ = self.note(Note::Abandon(case));
    }

    /// Says that events of any case were lost here, as [`Monitor::gap`] does.
    pub fn gap(&mut self) {
        _ = self.note(Note::Gap);
    }

    /// Says that events of one case were lost here.
    pub fn gap_in(&mut self, case: u32) {
        _ = self.note(Note::GapIn(case));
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

    /// Does some of the pending work, and says whether any is left. The budget is that of
    /// [`Learner::step`](crate::learner::Learner::step).
    ///
    /// If a model does not fit, it fails with [`Error::AutomatonDoesNotFit`], and the last one stays. If
    /// that was to be the final one, the watcher goes on learning.
    #[inline(always)]
    pub fn step(&mut self, budget: u32) -> Result<bool> {
        let has_open_cases = self.monitor.has_open_cases();
        if self.rounds.step(budget, &self.tally, &mut self.monitor)? {
            self.front.go_over(&mut self.monitor, &self.tally, has_open_cases);
        }
        Ok(self.rounds.plan(&self.tally))
    }

    /// Ends learning. The last model is work for [`step`](Self::step).
    pub fn advance(&mut self) {
        self.rounds.advance();
    }

    /// How far it has come.
    pub fn status(&self) -> Status {
        self.rounds.status(&self.tally, self.tally.record())
    }

    /// Its monitor, which knows the raw identifier of each symbol.
    pub fn monitor(&self) -> &Monitor<'a> {
        &self.monitor
    }

    /// Hands a snapshot of all that it has learned to `write`, in pieces. While work is pending, it may
    /// fail with [`Error::Busy`].
    pub fn save(&mut self, write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.rounds.save(write)
    }

    /// The model that it watches with. Until learning is over, this fails with [`Error::WrongOrder`].
    #[inline(always)]
    pub fn model(&mut self) -> Result<Model<'_>> {
        self.rounds.model()
    }
}
