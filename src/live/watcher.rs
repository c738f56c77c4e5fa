//! Learning from live traffic while watching it.

use super::cases::Arrival;
use super::monitor::NO_SYMBOL;
use super::queue::{MOST_SYMBOLS, Queue};
use super::{Alarm, Event, Keys, Monitor, Room, Tables};
use crate::learner::{self, Learner};
use crate::limits::{MAX_LEARNED_EDGES, MAX_STATES};
use crate::memory::{Arena, Cells};
use crate::model::{Mode, Model};
use crate::{Dfa, Error, Result, Symbol};

/// The cells of the queue that one unit of a step's budget hands to the learner.
const CELLS_IN_UNIT: usize = 64;

/// What a [`Watcher`] learns, and what it has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Settings {
    /// What the start and the end of a case mean. By default, the traffic is a stream.
    pub mode: Mode,
    /// The bits of a key that tell its sender, if each sender is to have its own machine.
    pub sender_mask: u32,
    /// Whether to learn timing too.
    pub timing: bool,
    /// The nanoseconds in a tick of the events' times: 1,000. It is only saved with the model.
    pub tick_nanos: u32,
    /// Learning ends once the model raises an alarm on fewer than one in so many events of a stream,
    /// or traces. With zero, the default, it goes on until [`Watcher::advance`] is called.
    pub one_in: u32,
    /// The most keys: 32.
    pub keys: usize,
    /// The most senders, if there is a mask: 32.
    pub senders: usize,
    /// The most cases that are open at once: 1.
    pub cases: usize,
    /// The most edges in a model: 128.
    pub edges: usize,
    /// The most events that wait for the learner, from 16 to 65,535: 256.
    pub queue: usize,
    /// The bytes in the learner's block: 8 KiB.
    pub learner: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Stream,
            sender_mask: 0,
            timing: false,
            tick_nanos: 1000,
            one_in: 0,
            keys: 32,
            senders: 32,
            cases: 1,
            edges: 128,
            queue: 256,
            learner: 8 << 10,
        }
    }
}

impl Settings {
    fn room(&self) -> Room {
        Room {
            states: self.edges.min(MAX_STATES - 1) + 1,
            edges: self.edges,
            symbols: self.keys.min(MOST_SYMBOLS),
            senders: if self.sender_mask == 0 { 1 } else { self.senders.min(self.keys) },
            cases: self.cases,
            mode: self.mode,
            has_keys: true,
            has_timing: self.timing,
        }
    }

    /// The fewest events of a stream, or traces, between two models. A small processor takes seconds
    /// to make one and skips traffic meanwhile, so none is made that has too little to go on.
    fn shortest_round(&self) -> u32 {
        match (self.one_in, self.mode) {
            (0, Mode::Stream) => 8192,
            (0, _) => 256,
            (one_in, _) => one_in.saturating_mul(8),
        }
    }

    /// The learner's block, less the room for a handle that it does not have.
    fn learner_words(&self) -> usize {
        self.learner.saturating_sub(learner::HANDLE) / 4
    }

    fn are_in_range(&self) -> bool {
        (1..=MOST_SYMBOLS).contains(&self.keys)
            && (1..=MAX_LEARNED_EDGES).contains(&self.edges)
            && (16..=u16::MAX.into()).contains(&self.queue)
            && self.learner >= Learner::SMALLEST_BLOCK
            && self.room().lanes() > 0
            && self.tick_nanos > 0
    }
}

/// What a [`Watcher`] is doing. It goes through these in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Phase {
    /// It learns the order of events. Its alarms are those of a model that is not finished.
    #[default]
    Learning = 0,
    /// It makes its last model.
    Finishing = 1,
    /// It checks the order, and learns the timing for as long as it learned that.
    Timing = 2,
    /// It checks everything, and learns no more.
    Watching = 3,
}

/// How far a [`Watcher`] has come. The counts stop at their highest value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Status {
    /// What it is doing.
    pub phase: Phase,
    /// The events that it was given.
    pub events: u32,
    /// Those that the learner missed, since it was behind. The monitor misses none.
    pub skipped: u32,
    /// The cases that had to make way for others.
    pub evicted: u32,
    /// The models that it has made.
    pub models: u32,
    /// The events of a stream, or the traces, that the latest model has watched.
    pub tried: u32,
    /// The alarms that the latest model has raised.
    pub alarms: u32,
}

/// Where the making of the next model stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Request {
    #[default]
    None,
    /// The learner is to take the queue first.
    Due,
    Made,
}

/// Learns from live traffic, watches it with the last model while it learns the next, and goes over
/// to watching alone when that is good enough.
///
/// [`push`](Self::push) is short and never refuses an event, and [`step`](Self::step) does the work.
/// When the learner is behind, it skips events as a gap. To have it learn from every event, call
/// `step` until no work is left after each.
#[derive(Debug)]
#[repr(C)]
pub struct Watcher<'a> {
    status: Status,
    settings: Settings,
    monitor: Monitor<'a>,
    queue: Queue<'a>,
    senders: Keys<'a>,
    request: Request,
    /// The events of a stream, or the traces, that have come before the latest model.
    learned: u32,
    learner: Learner<'a>,
}

impl<'a> Watcher<'a> {
    /// The bytes that [`Self::new`] needs.
    pub fn memory_for(settings: Settings) -> usize {
        let (room, mut sizes) = (settings.room(), Tables::measuring());
        Keys::default().start(&mut sizes, room.senders);
        Queue::default().start(&mut sizes, settings.queue, room.lanes());
        sizes.take::<u32>(settings.learner_words());
        sizes.bytes.saturating_add(Monitor::bytes_for(room))
    }

    /// A watcher that has seen nothing.
    pub fn new(block: &'a mut [u32], settings: Settings) -> Result<Self> {
        let mut watcher = Self::blank();
        watcher.start(Arena::new(block), settings).map(|()| watcher)
    }

    /// Goes on learning from what [`Self::save`] wrote, as after a gap. Bytes after that are ignored.
    pub fn restore(block: &'a mut [u32], settings: Settings, snapshot: &[u8]) -> Result<Self> {
        let mut watcher = Self::blank();
        watcher.resume(Arena::new(block), settings, snapshot).map(|()| watcher)
    }

    #[inline(always)]
    pub(crate) fn blank() -> Self {
        Self {
            monitor: Monitor::default(),
            status: Status::default(),
            queue: Queue::default(),
            senders: Keys::default(),
            settings: Settings::default(),
            request: Request::None,
            learned: 0,
            learner: Learner::blank(),
        }
    }

    #[inline(always)]
    pub(crate) fn start(&mut self, arena: Arena<'a>, settings: Settings) -> Result<()> {
        let open_ended = settings.mode != Mode::Sessions;
        let block = self.divide(arena, settings)?;
        self.learner.start(block, learner::Settings { open_ended, ..Default::default() })
    }

    #[inline(always)]
    pub(crate) fn resume(
        &mut self,
        arena: Arena<'a>,
        settings: Settings,
        snapshot: &[u8],
    ) -> Result<()> {
        let block = self.divide(arena, settings)?;
        self.learner.resume(block, snapshot)?;
        if self.learner.settings().open_ended != (settings.mode != Mode::Sessions) {
            return Err(Error::InvalidSetting);
        }
        self.resume_keys(snapshot)
    }

    /// Makes the tables, and gives the learner's block.
    #[inline(never)]
    fn divide(&mut self, arena: Arena<'a>, settings: Settings) -> Result<Arena<'a>> {
        if !settings.are_in_range() {
            return Err(Error::InvalidSetting);
        }
        arena.require(Self::memory_for(settings))?;
        let (room, tables) = (settings.room(), &mut Tables::of(arena));
        self.settings = settings;
        self.monitor.carve(tables, room);
        self.monitor.senders.fill(0);
        self.monitor.load(Dfa::EMPTY)?;
        self.senders.start(tables, room.senders);
        self.queue.start(tables, settings.queue, room.lanes());
        self.queue.is_stream = settings.mode == Mode::Stream;
        Ok(Arena::behind(tables.take(settings.learner_words()), learner::HANDLE))
    }

    #[inline(never)]
    fn resume_keys(&mut self, snapshot: &[u8]) -> Result<()> {
        let rest = snapshot.get(Learner::snapshot_length(snapshot)?..).unwrap_or_default();
        Model::load_front(rest)?.keys().try_for_each(|key| self.intern(key).map(drop))?;
        // Without its keys, nothing says what the learner's symbols stand for.
        if self.monitor.keys.as_slice().is_empty() && self.learner.stats().symbols > 0 {
            return Err(Error::Malformed);
        }
        self.request = Request::Due;
        Ok(())
    }

    /// Hands the learner's snapshot and the keys to `write`, in pieces. The events that still wait
    /// for the learner are not in it. While the learner works, it fails with [`Error::Busy`].
    pub fn save(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.learner.save(&mut write)?;
        Model::new(Dfa::EMPTY).with_keys(self.monitor.keys.as_slice())?.save(write)
    }

    /// Takes an event, and gives the alarm that the latest model has for it.
    ///
    /// While it learns, a new key that there is no room for fails with [`Error::TooManyKeys`], and
    /// counts as a gap. Later, any new key is an alarm.
    #[inline(always)]
    pub fn push(&mut self, event: Event) -> Result<Option<Alarm>> {
        Ok(if self.is_good(event)? { None } else { self.take_alarm() })
    }

    /// The same, but it leaves the alarm to be taken.
    #[inline(always)]
    pub(crate) fn is_good(&mut self, event: Event) -> Result<bool> {
        self.status.events = self.status.events.saturating_add(1);
        if self.settings.mode == Mode::Stream {
            self.status.tried = self.status.tried.saturating_add(1);
        }
        if self.is_learning() { self.learn(event) } else { Ok(self.monitor.is_good(event)) }
    }

    pub(crate) fn take_alarm(&mut self) -> Option<Alarm> {
        let alarm = self.monitor.alarm.take();
        self.count(alarm)
    }

    #[inline(never)]
    fn learn(&mut self, Event { key, time, case }: Event) -> Result<bool> {
        let (slot, arrival) = self.monitor.enter(case);
        let is_stream = self.settings.mode == Mode::Stream;
        if arrival != Arrival::Open {
            self.cut(slot, arrival == Arrival::New && !is_stream);
        }
        let first_lane = self.monitor.lanes(slot).start;
        self.monitor.turn_to(case, time);
        let mut symbol = self.monitor.symbol(key);
        if self.status.phase == Phase::Learning {
            let senders = self.senders.as_slice().len();
            symbol = self.intern(key).inspect_err(|_| self.lose_key(slot, key))?.into();
            let sender = self.monitor.senders.at(symbol) as usize;
            // A sender's machine is rooted where its recording begins.
            if is_stream && sender == senders {
                self.queue.cut(first_lane + sender, true);
            }
            if !self.queue.push(first_lane + sender, symbol as Symbol) {
                self.status.skipped = self.status.skipped.saturating_add(1);
            }
        }
        Ok(self.monitor.check(symbol))
    }

    fn intern(&mut self, key: u32) -> Result<Symbol> {
        if let Some(symbol) = self.monitor.keys.get(key) {
            return Ok(symbol);
        } else if self.monitor.keys.as_slice().len() == self.settings.keys {
            return Err(Error::TooManyKeys);
        }
        let sender = self.senders.intern(key & self.settings.sender_mask)?;
        let symbol = self.monitor.keys.intern(key)?;
        self.monitor.senders.put(symbol, sender.into());
        Ok(symbol)
    }

    fn lose_key(&mut self, slot: usize, key: u32) {
        if let Some(sender) = self.senders.get(key & self.settings.sender_mask) {
            self.queue.cut(self.monitor.lanes(slot).start + usize::from(sender), false);
        }
        self.monitor.check(NO_SYMBOL);
        self.monitor.alarm = None;
    }

    fn cut(&mut self, slot: usize, is_at_start: bool) {
        self.monitor.lanes(slot).for_each(|lane| self.queue.cut(lane, is_at_start));
    }

    /// Counts an alarm. Before the first model there is none.
    fn count(&mut self, alarm: Option<Alarm>) -> Option<Alarm> {
        let alarm = alarm.filter(|_| self.status.models > 0)?;
        self.status.alarms = self.status.alarms.saturating_add(1);
        Some(alarm)
    }

    /// Ends a case, as [`Monitor::end`] does.
    pub fn end(&mut self, case: u32) -> Option<Alarm> {
        let is_stream = self.settings.mode == Mode::Stream;
        if let (Phase::Learning, Some(slot)) = (self.status.phase, self.monitor.cases.slot(case)) {
            for lane in self.monitor.lanes(slot) {
                if is_stream { self.queue.cut(lane, false) } else { self.queue.end(lane) }
            }
        }
        let alarm = self.monitor.end(case);
        self.status.tried = self.status.tried.saturating_add((!is_stream).into());
        self.count(alarm)
    }

    /// Drops a case, and what the learner has not yet taken of it.
    pub fn abandon(&mut self, case: u32) {
        if let (Phase::Learning, Some(slot)) = (self.status.phase, self.monitor.cases.slot(case)) {
            self.monitor.lanes(slot).for_each(|lane| self.queue.abandon(lane));
        }
        self.monitor.abandon(case);
    }

    /// Says that events of any case were lost here, as [`Monitor::gap`] does.
    pub fn gap(&mut self) {
        (0..self.monitor.cases.used()).for_each(|slot| self.cut(slot, false));
        self.monitor.gap();
    }

    /// Says that events of one case were lost here.
    pub fn gap_in(&mut self, case: u32) {
        let (slot, _) = self.monitor.enter(case);
        self.cut(slot, false);
        self.monitor.gap_in(case);
    }

    /// Says what time it is, as [`Monitor::tick`] does.
    #[inline]
    pub fn tick(&mut self, now: u32) -> Option<Alarm> {
        let alarm = self.monitor.tick(now);
        self.count(alarm)
    }

    /// Does some of the pending work, and says whether any is left. The budget is that of
    /// [`Learner::step`].
    ///
    /// If a model does not fit, it fails with [`Error::AutomatonDoesNotFit`], and the last one stays.
    /// If that was to be the final one, the watcher goes on learning.
    #[inline(always)]
    pub fn step(&mut self, budget: u32) -> Result<bool> {
        if self.is_learning() {
            let worked = self.learner.step(budget).and_then(|is_busy| match is_busy {
                true => Ok(()),
                false => self.attend(budget),
            });
            worked.inspect_err(|_| self.give_up_round())?;
        }
        Ok(self.plan())
    }

    #[inline(always)]
    fn is_learning(&self) -> bool {
        matches!(self.status.phase, Phase::Learning | Phase::Finishing)
    }

    /// Gives an idle learner its next task.
    #[inline(never)]
    fn attend(&mut self, budget: u32) -> Result<()> {
        if self.request == Request::Made {
            return self.adopt();
        }
        let cells = (budget.max(1) as usize).saturating_mul(CELLS_IN_UNIT);
        self.queue.drain(&mut self.learner, cells)?;
        if self.request == Request::Due
            && self.queue.is_empty()
            && self.learner.request_model().is_ok()
        {
            self.request = Request::Made;
        }
        Ok(())
    }

    #[inline(never)]
    fn adopt(&mut self) -> Result<()> {
        self.monitor.load(self.learner.model()?.dfa())?;
        self.status.models = self.status.models.saturating_add(1);
        self.end_round();
        (self.status.alarms, self.request) = (0, Request::None);
        if self.status.phase == Phase::Finishing {
            self.status.phase = Phase::Watching;
            if self.settings.timing {
                self.status.phase = Phase::Timing;
                self.monitor.begin_fitting(self.settings.tick_nanos);
            }
        }
        Ok(())
    }

    fn give_up_round(&mut self) {
        (self.request, self.status.phase) = (Request::None, Phase::Learning);
        self.gap();
        self.end_round();
    }

    fn end_round(&mut self) {
        self.learned = self.learned.saturating_add(core::mem::take(&mut self.status.tried));
    }

    /// Sees whether a round or a phase is over, and says whether there is work.
    #[inline(never)]
    fn plan(&mut self) -> bool {
        let Status { phase, tried, alarms, models, .. } = self.status;
        let one_in = self.settings.one_in;
        // By the rule of three, so few alarms are unlikely to be luck.
        let is_trusted = models > 0 && tried / one_in.max(1) >= alarms.saturating_add(3);
        // Each round is half as long as all before it, so models take a bounded share of the work.
        let is_round_over = tried >= self.settings.shortest_round().max(self.learned / 2);
        match phase {
            Phase::Learning if one_in > 0 && is_trusted => self.advance(),
            Phase::Learning if is_round_over && self.request == Request::None => {
                if self.settings.mode == Mode::Stream {
                    self.queue.flush();
                }
                self.request = Request::Due;
            }
            Phase::Timing if one_in > 0 && tried >= self.learned => self.advance(),
            _ => {}
        }
        self.is_learning()
            && (self.request != Request::None || self.queue.has_work() || self.learner.is_busy())
    }

    /// Ends the learning of order or, once that is finished, of timing. The last model is work for
    /// [`step`](Self::step).
    pub fn advance(&mut self) {
        match self.status.phase {
            Phase::Learning => {
                self.queue.flush();
                (self.status.phase, self.request) = (Phase::Finishing, Request::Due);
            }
            Phase::Timing => {
                self.monitor.end_fitting();
                self.status.phase = Phase::Watching;
            }
            Phase::Finishing | Phase::Watching => {}
        }
    }

    /// How far it has come.
    pub fn status(&self) -> Status {
        Status { evicted: self.monitor.evicted(), ..self.status }
    }

    /// Its monitor, which knows the raw identifier of each symbol.
    pub fn monitor(&self) -> &Monitor<'a> {
        &self.monitor
    }

    /// The model that it watches with, with its keys, senders and timing. Until the order is
    /// learned, this fails with [`Error::WrongOrder`].
    #[inline(always)]
    pub fn model(&mut self) -> Result<Model<'_>> {
        if self.is_learning() {
            return Err(Error::WrongOrder);
        }
        let mut model = Model::from(self.learner.model()?);
        let keys = self.monitor.keys.as_slice();
        model.mode = self.settings.mode;
        model.set_keys(keys);
        if self.settings.sender_mask != 0 {
            model.set_senders(self.monitor.senders.get(..keys.len()).unwrap_or_default());
        }
        self.monitor.lend_limits(&mut model);
        model.check_live().map(|()| model)
    }
}
