//! The monitor of live traffic: its tables, and the alarm that it has to give.

mod checking;
mod conversations;
mod deadlines;
mod limits;

use self::deadlines::Deadlines;
use super::cases::Cases;
use super::fitting::Fitting;
use super::order::{Order, UNSURE};
use super::timing::{Breach, Timing};
use super::{Alarm, Keys, Kind, Room, Tables};
use crate::memory::Arena;
use crate::model::Model;
use crate::{Dfa, Error, Result, State, Symbol};

/// Watches live traffic with a model of any mode, and with its keys, senders and timing.
///
/// In a stream it joins anywhere, and finds its place again after each alarm. In a session, the
/// first wrong symbol is the last alarm. It keeps a copy of the model in its block, so the learner
/// that made the model can go on.
#[derive(Debug, Default)]
// What every event needs comes first, where a small processor reaches it in one instruction.
#[repr(C)]
pub struct Monitor<'a> {
    is_fitting: bool,
    /// Whether `case` is open, and was the last to be entered.
    is_entered: bool,
    /// The event at hand: the state that it leaves, and the time since its sender's event before.
    source: State,
    gap: u32,
    symbol: usize,
    time: u32,
    case: u32,
    /// Where the tables of that case begin.
    pub(super) first_lane: usize,
    first_beat: usize,
    pub(super) keys: Keys<'a>,
    timing: Timing<'a>,
    pub(super) order: Order<'a>,
    first_run: usize,
    /// The slot of `case`.
    pub(super) slot: usize,
    pub(super) cases: Cases<'a>,
    room: Room,
    deadlines: Deadlines,
    fitting: Fitting<'a>,
    tick_nanos: u32,
    /// Where a check leaves its alarm to be taken, so that a good event copies none.
    pub(crate) alarm: Option<Alarm>,
}

impl<'a> Monitor<'a> {
    /// The bytes that [`Self::new`] needs.
    pub fn memory_for(model: &Model, cases: usize) -> usize {
        Self::bytes_for(&Room::of(model, cases))
    }

    /// A monitor for `cases` conversations at once, which must be at least 1. When one more begins,
    /// the one that has been silent longest makes way. If that comes back, it goes on as after a gap.
    pub fn new(model: &Model, cases: usize, block: &'a mut [u32]) -> Result<Self> {
        let mut monitor = Self::default();
        monitor.start(model, &Room::of(model, cases), Arena::new(block)).map(|()| monitor)
    }

    #[inline(never)]
    pub(super) fn bytes_for(room: &Room) -> usize {
        let mut tables = Tables::measuring();
        Monitor::default().carve(&mut tables, room);
        tables.bytes
    }

    #[cfg(feature = "ffi")]
    pub(crate) fn start_in(&mut self, model: &Model, cases: usize, arena: Arena<'a>) -> Result<()> {
        self.start(model, &Room::of(model, cases), arena)
    }

    fn start(&mut self, model: &Model, room: &Room, arena: Arena<'a>) -> Result<()> {
        if room.cases == 0 {
            return Err(Error::InvalidSetting);
        }
        arena.require(Self::bytes_for(room))?;
        self.carve(&mut Tables::of(arena), room);
        for (symbol, key) in model.keys().enumerate() {
            if usize::from(self.keys.intern(key)?) != symbol {
                return Err(Error::Malformed);
            }
        }
        self.load(model.dfa())?;
        for symbol in 0..room.symbols {
            self.order.edges.set_sender(symbol, model.sender(symbol as Symbol) as u16);
        }
        (0..).zip(self.timing.steps.iter_mut()).for_each(|(edge, to)| *to = model.step_at(edge));
        (0..).zip(self.timing.periods.iter_mut()).for_each(|(at, to)| *to = model.period(at));
        self.tick_nanos = model.tick_nanos().unwrap_or(0);
        self.apply_limits();
        Ok(())
    }

    #[inline(never)]
    pub(super) fn carve(&mut self, tables: &mut Tables<'a>, room: &Room) {
        self.room = *room;
        self.keys.start(tables, if room.has_keys { room.symbols } else { 0 });
        self.cases.start(tables, room.cases);
        self.order.start(tables, room);
        self.timing.start(tables, room);
        self.fitting.start(tables, room);
    }

    /// Takes another automaton over the same symbols. Open cases find their places in it.
    pub(super) fn load(&mut self, dfa: Dfa) -> Result<()> {
        let Room { states, edges, symbols, .. } = self.room;
        if dfa.states() > states || dfa.edge_count() > edges || dfa.alphabet() > symbols {
            return Err(Error::AutomatonDoesNotFit);
        }
        self.order.load(dfa);
        self.lose_places();
        Ok(())
    }

    /// Leaves an alarm for the event at hand, in a state that may be [`UNSURE`].
    #[cold]
    #[inline(never)]
    fn raise(&mut self, &Breach { kind, found, limit }: &Breach, state: State) -> &mut Alarm {
        let symbol = (kind != Kind::Unknown).then_some(self.symbol as Symbol);
        let state = (state != UNSURE).then_some(state);
        self.alarm.insert(Alarm { kind, case: self.case, symbol, state, found, limit })
    }

    #[inline(always)]
    pub(super) fn take_alarm(&mut self) -> Option<Alarm> {
        if self.alarm.is_some() { self.alarm.take() } else { None }
    }

    /// The raw identifier of `symbol` or, if the model has none, the symbol itself.
    pub fn key(&self, symbol: Symbol) -> u32 {
        self.keys.as_slice().get(usize::from(symbol)).copied().unwrap_or(symbol.into())
    }
}
