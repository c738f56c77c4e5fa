//! Learning from live traffic while watching it.

mod rounds;
mod settings;
mod traffic;

use self::rounds::Request;
pub use self::rounds::{Phase, Status};
pub use self::settings::Settings;
use super::queue::Queue;
use super::{Keys, Monitor, Tables};
use crate::learner::{self, Learner};
use crate::memory::Arena;
use crate::model::{Mode, Model};
use crate::{Dfa, Error, Result};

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
    pub(crate) monitor: Monitor<'a>,
    queue: Queue<'a>,
    senders: Keys<'a>,
    /// The sender of each symbol, as a model lists them. It is empty without a mask.
    sender_list: &'a mut [u32],
    request: Request,
    /// The events of a stream, or the traces, that have come before the latest model.
    learned: u32,
    learner: Learner<'a>,
}

impl<'a> Watcher<'a> {
    /// The bytes that [`Self::new`] needs.
    pub fn memory_for(settings: Settings) -> usize {
        Self::bytes_for(&settings)
    }

    fn bytes_for(settings: &Settings) -> usize {
        let (room, mut sizes) = (settings.room(), Tables::measuring());
        Keys::default().start(&mut sizes, room.senders);
        Queue::default().start(&mut sizes, settings.queue, room.lanes());
        sizes.take::<u32>(settings.listed_senders());
        sizes.take::<u32>(settings.learner_words());
        sizes.bytes.saturating_add(Monitor::bytes_for(&room))
    }

    /// A watcher that has seen nothing.
    pub fn new(block: &'a mut [u32], settings: Settings) -> Result<Self> {
        let mut watcher = Self::blank();
        watcher.start(Arena::new(block), &settings).map(|()| watcher)
    }

    /// Goes on learning from what [`Self::save`] wrote, as after a gap. Bytes after that are ignored.
    pub fn restore(block: &'a mut [u32], settings: Settings, snapshot: &[u8]) -> Result<Self> {
        let mut watcher = Self::blank();
        watcher.resume(Arena::new(block), &settings, snapshot).map(|()| watcher)
    }

    /// A watcher without a block, which can be put in its place before it is started or resumed.
    #[inline(always)]
    pub(crate) fn blank() -> Self {
        Self {
            monitor: Monitor::default(),
            status: Status::default(),
            queue: Queue::default(),
            senders: Keys::default(),
            sender_list: &mut [],
            settings: Settings::default(),
            request: Request::None,
            learned: 0,
            learner: Learner::blank(),
        }
    }

    #[inline(always)]
    pub(crate) fn start(&mut self, mut arena: Arena<'a>, settings: &Settings) -> Result<()> {
        self.divide(&mut arena, settings)?;
        let open_ended = settings.mode != Mode::Sessions;
        self.learner.start(arena, learner::Settings { open_ended, ..Default::default() })
    }

    #[inline(always)]
    pub(crate) fn resume(
        &mut self,
        mut arena: Arena<'a>,
        settings: &Settings,
        snapshot: &[u8],
    ) -> Result<()> {
        self.divide(&mut arena, settings)?;
        self.learner.resume(arena, snapshot)?;
        if self.learner.settings().open_ended != (settings.mode != Mode::Sessions) {
            return Err(Error::InvalidSetting);
        }
        self.resume_keys(snapshot)
    }

    /// Makes the tables, and leaves the learner's block in `arena`.
    #[inline(never)]
    fn divide(&mut self, arena: &mut Arena<'a>, settings: &Settings) -> Result<()> {
        let room = &settings.room();
        if !settings.are_in_range() || room.lanes() == 0 {
            return Err(Error::InvalidSetting);
        }
        arena.require(Self::bytes_for(settings))?;
        let tables = &mut Tables::of(core::mem::replace(arena, Arena::new(&mut [])));
        self.settings = *settings;
        self.monitor.carve(tables, room);
        self.senders.start(tables, room.senders);
        self.sender_list = tables.take(settings.listed_senders());
        self.queue.start(tables, settings.queue, room.lanes());
        self.queue.is_stream = settings.mode == Mode::Stream;
        *arena = Arena::behind(tables.take(settings.learner_words()), learner::HANDLE);
        self.monitor.load(Dfa::EMPTY)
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
        let mut model = self.learner.model()?;
        let keys = self.monitor.keys.as_slice();
        model.mode = self.settings.mode;
        model.set_keys(keys);
        model.set_senders(self.sender_list.get(..keys.len()).unwrap_or_default());
        self.monitor.lend_limits(&mut model);
        model.check_live().map(|()| model)
    }
}
