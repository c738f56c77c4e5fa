//! What traffic keeps, its symbols, and the work that it leaves for later.

use super::alphabet::Alphabet;
use super::beats::Beats;
use super::pairs::Pairs;
use super::queue::Queue;
use super::settings::{Room, Settings};
use crate::events::cases::{Cases, Outcome};
use crate::events::pace::Pace;
use crate::learner::{self, Learner};
use crate::memory::Arena;
use crate::model::{Mode, Names, Pauses};
use crate::tables::{Tables, product};
use crate::{Error, Result, Symbol};

/// The cells of the queue that one unit of a step's budget hands to the learner.
const CELLS_IN_UNIT: usize = 64;

/// What traffic has been given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Stats {
    /// The events of good traffic.
    pub events: u64,
    /// The good traces that have ended, or the recordings of a stream that have begun.
    pub traces: u64,
    /// How long the recordings of a timed stream are, in ticks, without the pauses of all traffic.
    pub ticks: u64,
    /// The events that the learner missed, since it was behind when they were [offered](Traffic::offer).
    pub skipped: u64,
    /// The cases that had to make way for others, and went on as after a gap.
    pub evicted: u64,
}

/// Learns a model from events, in one block of memory.
///
/// [`push`](Self::push), [`feed`](Self::feed) and [`model`](Self::model) do whatever work is due. Where
/// every call must be short, use [`offer`](Self::offer) and [`request_model`](Self::request_model), and
/// leave the work to [`step`](Self::step).
#[derive(Debug)]
#[repr(C)]
pub struct Traffic<'a> {
    /// The case of the last event and its slot, if that is still open.
    pub(super) entered: Option<(u64, usize)>,
    pub(super) pace: Pace,
    pub(super) settings: Settings,
    pub(super) stats: Stats,
    pub(super) pauses: Pauses,
    /// The shortest gap above zero.
    pub(super) grain: u32,
    pub(super) room_for_cases: usize,
    /// The learner knows the requests of the symbols below this.
    pub(super) requests_told: usize,
    pub(super) is_taught: bool,
    pub(super) beats: Beats<'a>,
    pub(super) pairs: Pairs<'a>,
    pub(super) queue: Queue<'a>,
    pub(super) cases: Cases<'a>,
    pub(super) alphabet: Alphabet<'a>,
    /// It stays blank if there is no order to learn.
    pub(super) learner: Learner<'a>,
}

impl<'a> Traffic<'a> {
    /// The bytes that [`Self::new`] needs.
    pub fn memory_for(settings: &Settings, room: &Room) -> usize {
        let tables = &mut Tables::measuring();
        Alphabet::carve(tables, settings, room);
        Cases::carve(tables, room.cases);
        Beats::carve(tables, settings, room);
        Pairs::carve(tables, settings, room);
        Self::carve_order(tables, settings, room);
        tables.bytes
    }

    /// Traffic that has had no event.
    pub fn new(block: &'a mut [u32], settings: &Settings, room: &Room) -> Result<Self> {
        let mut traffic = Self::blank();
        traffic.start(Arena::new(block), settings, room).map(|()| traffic)
    }

    /// Traffic without a block, which can be put in its place before it is started or resumed.
    #[inline(always)]
    pub(crate) fn blank() -> Self {
        Self {
            entered: None,
            pace: Pace::default(),
            settings: Settings::default(),
            stats: Stats::default(),
            pauses: Pauses::default(),
            grain: u32::MAX,
            room_for_cases: 0,
            requests_told: 0,
            is_taught: false,
            beats: Beats::default(),
            pairs: Pairs::default(),
            queue: Queue::default(),
            cases: Cases::default(),
            alphabet: Alphabet::default(),
            learner: Learner::blank(),
        }
    }

    /// Gives blank traffic its block.
    pub(crate) fn start(
        &mut self,
        arena: Arena<'a>,
        settings: &Settings,
        room: &Room,
    ) -> Result<()> {
        let arena = self.divide(arena, settings, room)?;
        if settings.is_unordered() {
            Ok(())
        } else {
            self.learner.start(arena, settings.for_learner())
        }
    }

    /// Makes the tables, and gives the learner's block.
    #[inline(never)]
    pub(super) fn divide(
        &mut self,
        arena: Arena<'a>,
        settings: &Settings,
        room: &Room,
    ) -> Result<Arena<'a>> {
        if !room.suits(settings) {
            return Err(Error::InvalidSetting);
        }
        arena.require(Self::memory_for(settings, room))?;
        let (tables, learner) = (&mut Tables::of(arena), &mut Default::default());
        (self.settings, self.room_for_cases) = (*settings, room.cases);
        self.pace = Pace::new(settings.tick_nanos, true);
        self.alphabet = Alphabet::carve(tables, settings, room);
        self.cases = Cases::carve(tables, room.cases);
        self.beats = Beats::carve(tables, settings, room);
        self.pairs = Pairs::carve(tables, settings, room);
        (self.queue, *learner) = Self::carve_order(tables, settings, room);
        (0..self.alphabet.sender_count()).for_each(|sender| self.add_sender(sender));
        Ok(Arena::behind(core::mem::take(learner), learner::HANDLE))
    }

    /// The queue, and the learner's block less the room for a handle that it does not have.
    fn carve_order(
        tables: &mut Tables<'a>,
        settings: &Settings,
        room: &Room,
    ) -> (Queue<'a>, &'a mut [u32]) {
        if settings.is_unordered() {
            return Default::default();
        }
        let queue =
            Queue::carve(tables, room.queue, product(room.senders_for(settings), room.cases));
        (queue, tables.take(room.learner.saturating_sub(learner::HANDLE) / 4))
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// What it has been given.
    pub fn stats(&self) -> Stats {
        Stats { evicted: self.cases.evicted, ..self.stats }
    }

    /// Its learner, unless there is [no order to learn](Settings::is_unordered).
    pub fn learner(&self) -> Option<&Learner<'a>> {
        (!self.settings.is_unordered()).then_some(&self.learner)
    }

    /// Lets `set` change the settings of its learner, if it has one, as with [`Learner::set_noise`].
    pub fn configure(&mut self, set: impl FnOnce(&mut Learner<'a>) -> Result<()>) -> Result<()> {
        self.settle()?;
        if self.settings.is_unordered() { Ok(()) } else { set(&mut self.learner) }
    }

    /// Makes the model a Mealy machine. The name of each symbol is then a request, `separator` and its
    /// response, and no state of a sender has two responses to one request.
    ///
    /// It fails with [`Error::InvalidSetting`] unless the separator has 1 to 32 bytes and is the first
    /// that it is given. A name without it gives [`Error::NotMealy`].
    pub fn set_mealy(&mut self, separator: &str) -> Result<()> {
        let own = &mut self.alphabet.separator;
        if separator.is_empty()
            || self.settings.is_unordered()
            || !own.is_empty() && own != separator
        {
            return Err(Error::InvalidSetting);
        }
        *own = separator.try_into().or(Err(Error::InvalidSetting))?;
        Ok(())
    }

    /// What [`Self::set_mealy`] was given.
    pub fn separator(&self) -> Option<&str> {
        Some(self.alphabet.separator.as_str()).filter(|separator| !separator.is_empty())
    }

    /// How many symbols it has.
    pub fn symbols(&self) -> usize {
        self.alphabet.len
    }

    /// How many senders it has.
    pub fn senders(&self) -> usize {
        self.alphabet.sender_count()
    }

    /// The sender of `symbol`, numbered from 0.
    pub fn sender(&self, symbol: Symbol) -> usize {
        self.alphabet.sender(symbol)
    }

    /// The name of `symbol`, if it has one.
    pub fn name(&self, symbol: Symbol) -> Option<&[u8]> {
        self.alphabet.names.name(symbol)
    }

    /// The key of symbol 0, 1 and so on, if each has one of its own.
    pub fn keys(&self) -> &[u32] {
        if self.alphabet.has_keys() { self.alphabet.keys.as_slice() } else { &[] }
    }

    /// The symbol called `name`, which gets the next number if it is new. The model has keys too if each
    /// symbol comes with one of its own.
    ///
    /// All symbols have names, or none has: otherwise it fails with [`Error::WrongOrder`].
    pub fn symbol(&mut self, name: impl AsRef<[u8]>, key: Option<u32>) -> Result<Symbol> {
        let name = name.as_ref();
        self.alphabet.names.find(name).map_or_else(|| self.add_symbol(Some(name), key), Ok)
    }

    /// The symbol of a raw identifier, which gets the next number if it is new. If there is no room for
    /// it, or for its sender, that fails with [`Error::TooManyKeys`].
    #[inline]
    pub fn symbol_of_key(&mut self, key: u32) -> Result<Symbol> {
        match self.alphabet.keys.get(key) {
            Some(symbol) => Ok(symbol),
            None if self.alphabet.has_keys() => self.add_symbol(None, Some(key)),
            None => Err(Error::WrongOrder),
        }
    }

    /// A symbol may also be just a number, where nothing needs its name or key.
    #[inline]
    pub(super) fn admit(&mut self, symbol: Symbol) -> Result<()> {
        while usize::from(symbol) >= self.alphabet.len {
            if usize::from(symbol) >= self.alphabet.room {
                return Err(Error::SymbolOutOfRange);
            }
            self.add_symbol(None, None).or(Err(Error::SymbolOutOfRange))?;
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn add_symbol(&mut self, name: Option<&[u8]>, key: Option<u32>) -> Result<Symbol> {
        let senders = self.senders();
        let symbol = self.alphabet.add(name, key)?;
        self.beats.add(symbol.into());
        self.pairs.add_symbol(symbol.into());
        if self.senders() > senders {
            self.add_sender(senders);
        }
        Ok(symbol)
    }

    fn add_sender(&mut self, sender: usize) {
        self.pairs.add_sender(sender);
        self.queue.add_sender(sender, self.room_for_cases);
        for slot in (0..self.cases.used()).filter(|&slot| self.cases.is_open(slot)) {
            let is_at_start =
                self.settings.mode != Mode::Stream && self.cases.outcome(slot) == Outcome::Accepted;
            self.queue.cut(sender * self.room_for_cases + slot, is_at_start);
        }
    }

    /// Does some of the pending work, and says whether any is left. The budget is that of
    /// [`Learner::step`], and it fails as that does.
    pub fn step(&mut self, budget: u32) -> Result<bool> {
        if self.learner.is_busy() {
            self.learner.step(budget)?;
        } else {
            let cells = (budget.max(1) as usize).saturating_mul(CELLS_IN_UNIT);
            self.queue.drain(&mut self.learner, Some(cells))?;
        }
        Ok(self.is_busy())
    }

    /// Whether [`step`](Self::step) has work to do.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.queue.ready() > 0 || self.queue.is_crowded() || self.learner.is_busy()
    }

    /// Does all pending work. A model that cannot be made is no reason to refuse an event.
    #[inline]
    pub(super) fn settle(&mut self) -> Result<()> {
        while self.is_busy() {
            if !self.learner.is_busy() {
                self.queue.drain(&mut self.learner, None)?;
            } else if self.learner.step(u32::MAX) == Err(Error::Internal) {
                return Err(Error::Internal);
            }
        }
        Ok(())
    }

    /// Tells the learner the requests of new symbols, and says whether it could. Inside a trace it cannot.
    pub(super) fn tell_requests(&mut self) -> Result<bool> {
        while self.requests_told < self.alphabet.len && self.separator().is_some() {
            let symbol = self.requests_told as Symbol;
            let request = self.alphabet.request(symbol)?;
            if self.requests_told >= self.learner.stats().mealy_symbols {
                match self.learner.set_request(symbol, request) {
                    Err(Error::WrongOrder) => return Ok(false),
                    outcome => outcome?,
                }
            }
            self.requests_told += 1;
        }
        Ok(true)
    }
}
