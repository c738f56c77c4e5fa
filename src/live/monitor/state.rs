//! The tables of a monitor, and the alarm that it has to give.

use bytemuck::{Pod, Zeroable};

use super::limits::Limits;
use super::lookup::Lookup;
use crate::events::beat::Beat;
use crate::events::cases::{Cases, Outcome};
use crate::events::pace::Pace;
use crate::live::alarm::{Alarm, Incident, Kind};
use crate::live::incidents::{Incidents, Subject};
use crate::live::order::{Order, UNSURE};
use crate::live::room::Room;
use crate::memory::Arena;
use crate::model::{Lists, Mode, Model, Pauses};
use crate::tables::{Tables, product};
use crate::{Error, Result, State, Symbol};

/// Watches live traffic with a model of any mode, and with its keys, senders, timing and payloads.
///
/// In a stream it joins anywhere, and finds its place again after each alarm. In a session, the
/// first wrong symbol is the last alarm.
#[derive(Debug, Default)]
// What every event needs comes first, where a small processor reaches it in one instruction.
#[repr(C)]
pub struct Monitor<'a> {
    /// Whether `case` is open, and was the last to be entered.
    pub(super) is_entered: bool,
    /// Whether it checks times, and whether it gives only the alarms that open an incident.
    pub(super) is_timed: bool,
    pub(super) gathers: bool,
    /// The event at hand: its symbol, and its time, which in a stream leaves the pauses out.
    pub(super) symbol: usize,
    pub(super) time: u32,
    pub(super) pace: Pace,
    pub(super) case: u64,
    /// Where the tables of that case begin.
    pub(super) first_beat: usize,
    pub(super) lookup: Lookup<'a>,
    /// For each case and symbol of a stream.
    pub(super) beats: &'a mut [Beat],
    pub(super) lists: Limits<'a>,
    /// Where a check leaves its alarm to be taken, so that a good event copies none.
    pub(crate) alarm: Option<Alarm>,
    pub(super) room: Room,
    pub(super) deadlines: Deadlines,
    pub(super) lull: Lull,
    pub(super) incidents: Incidents<'a>,
    /// The slot of `case`.
    pub(super) slot: usize,
    /// That of the case that the last alarm was about.
    pub(super) alarmed_slot: usize,
    pub(super) order: Order<'a>,
    /// For each case and state, and for each state the longest that the next event may take.
    pub(super) runs: &'a mut [Run],
    pub(super) patience: &'a mut [u32],
    pub(super) cases: Cases<'a>,
    /// The key of an event that has no symbol.
    pub(crate) stranger: u32,
    alarms: u64,
}

/// By which symbol a state was last left in a case, and how many times in a row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Run {
    pub symbol: Symbol,
    pub length: u16,
}

impl Run {
    pub const NONE: Self = Self { symbol: Symbol::MAX, length: 0 };
}

/// When the monitor has to look for what is overdue.
#[derive(Debug, Default)]
pub(super) struct Deadlines {
    /// The shortest of all upper limits. Nothing can become overdue sooner after it happens.
    pub soonest: u32,
    /// Nothing is overdue for `quiet` ticks from `checked` on.
    pub checked: u32,
    pub quiet: u32,
}

/// What is known of the pauses of all traffic.
#[derive(Debug, Default)]
pub(super) struct Lull {
    /// A long one that has ended, and is told unless the clock turns out to have jumped.
    pub untold: u32,
    /// The last one, if it was short but is not allowed. It is told if it turns out to have lost events.
    pub doubted: u32,
    /// Whether the one under way has been told, and whether the clock has just stepped back.
    pub is_told: bool,
    pub has_stepped: bool,
    pub stepped_at: u32,
    /// How much of it ticks have shown, and the time of the first tick if no event has come yet.
    pub waited: u32,
    pub start: Option<u32>,
    pub allowed: Pauses,
    /// The longest that all traffic can be silent with nothing overdue.
    pub patience: u32,
}

/// What is wrong, and by how much: an [`Alarm`] that does not yet say where.
#[derive(Clone, Copy)]
pub(super) struct Breach {
    pub kind: Kind,
    pub found: u32,
    pub limit: u32,
}

impl Breach {
    pub fn of_order(kind: Kind) -> Self {
        Self { kind, found: 0, limit: 0 }
    }

    /// For a time that is not from `least` to `most`.
    pub fn of_time(gap: u32, least: u32, most: u32) -> Self {
        let (kind, limit) =
            if gap < least { (Kind::TooEarly, least) } else { (Kind::TooLate, most) };
        Self { kind, found: gap, limit }
    }
}

impl<'a> Monitor<'a> {
    /// The bytes that [`Self::new`] needs.
    pub fn memory_for(model: &Model, cases: usize) -> usize {
        Self::bytes_for(&Room::of(model, cases), false)
    }

    /// A monitor for `cases` conversations at once, which must be at least 1. When one more begins, one
    /// that has been silent for long makes way. If that comes back, it goes on as after a gap.
    ///
    /// It copies what it needs of the model, so the learner that made that can go on.
    pub fn new(model: &Model, cases: usize, block: &'a mut [u32]) -> Result<Self> {
        let mut monitor = Self::default();
        monitor.start(model, None, cases, Arena::new(block)).map(|()| monitor)
    }

    /// The bytes that [`Self::in_place`] needs.
    pub fn memory_in_place(model: &Model, cases: usize) -> usize {
        Self::bytes_for(&Room::of(model, cases), model.lists().is_some())
    }

    /// The same as [`Self::new`], but it reads the limits where they lie, as in a device's flash. That
    /// takes a file that is aligned to four bytes; of any other it makes a copy.
    pub fn in_place(model: &Model<'a>, cases: usize, block: &'a mut [u32]) -> Result<Self> {
        let mut monitor = Self::default();
        monitor.start(model, model.lists(), cases, Arena::new(block)).map(|()| monitor)
    }

    #[inline(never)]
    pub(in crate::live) fn bytes_for(room: &Room, is_in_place: bool) -> usize {
        let tables = &mut Tables::measuring();
        Monitor::default().carve(tables, room, is_in_place.then(Lists::default));
        tables.bytes
    }

    /// Gives a default monitor its model and its block. Without `lists`, it copies those of the model.
    pub(crate) fn start(
        &mut self,
        model: &Model,
        lists: Option<Lists<'a>>,
        cases: usize,
        arena: Arena<'a>,
    ) -> Result<()> {
        self.make_room(&Room::of(model, cases), lists, arena)?;
        self.load(model)
    }

    /// Gives a default monitor its tables.
    pub(in crate::live) fn make_room(
        &mut self,
        room: &Room,
        lists: Option<Lists<'a>>,
        arena: Arena<'a>,
    ) -> Result<()> {
        if !(1..1 << 24).contains(&room.cases) {
            return Err(Error::InvalidSetting);
        }
        arena.require(Self::bytes_for(room, lists.is_some()))?;
        self.carve(&mut Tables::of(arena), room, lists);
        Ok(())
    }

    #[inline(never)]
    fn carve(&mut self, tables: &mut Tables<'a>, room: &Room, lists: Option<Lists<'a>>) {
        let Room { states, symbols, senders, cases, .. } = *room;
        let timed_states = if room.has_steps { states } else { 0 };
        self.room = *room;
        self.lists = lists.map_or_else(|| Limits::carve(tables, room), Limits::lent);
        self.lookup = Lookup::carve(tables, if room.has_keys { symbols } else { 0 });
        self.beats = tables.take(if room.has_beats() { product(cases, symbols) } else { 0 });
        self.runs = tables.take(product(cases, timed_states));
        self.patience = tables.take(timed_states);
        self.cases = Cases::carve(tables, cases);
        self.order.start(tables, room);
        if room.mode == Mode::Stream {
            self.incidents = Incidents::carve(tables, symbols + senders);
        }
    }

    /// Forgets all that it has seen, and watches with `model`, for which its tables must have room.
    #[inline(never)]
    pub(in crate::live) fn load(&mut self, model: &Model) -> Result<()> {
        let tick_nanos = model.tick_nanos().unwrap_or(0);
        self.room = Room::of(model, self.room.cases);
        self.lists.copy(model);
        if !self.lookup.load(self.lists.keys.get(..model.keys().len()).unwrap_or_default()) {
            return Err(Error::Malformed);
        }
        if !self.order.cursors.is_empty() {
            self.order.load(model, &self.lists.steps);
        }
        self.cases.clear();
        self.incidents.clear(tick_nanos);
        (self.is_entered, self.is_timed, self.gathers) = (false, tick_nanos > 0, false);
        (self.alarm, self.alarms, self.deadlines) = (None, 0, Deadlines::default());
        self.pace = Pace::new(tick_nanos, model.has_rhythms());
        self.lull = Lull { allowed: model.pauses(), ..Lull::default() };
        self.set_deadlines();
        Ok(())
    }

    pub(in crate::live) fn has_open_cases(&self) -> bool {
        !self.cases.are_all_closed()
    }

    /// From now on it gives only the alarm that opens each incident of a stream, and [`Self::closed`]
    /// tells how each ends. So a flood cannot fill a log. In a session, every alarm stays one by itself.
    pub fn gather_incidents(&mut self) {
        self.gathers = self.room.mode == Mode::Stream;
    }

    /// From now on it checks all but times, for traffic that has none. Call it before the first event.
    pub fn ignore_times(&mut self) {
        self.is_timed = false;
        self.incidents.count_events();
    }

    /// An incident that has ended, if there is one. Call it after [`Self::tick`] until there is none. One
    /// that is not asked for makes way for a new one in time.
    #[inline]
    pub fn closed(&mut self) -> Option<Incident> {
        if self.incidents.taken > 0 { self.incidents.closed() } else { None }
    }

    /// How many alarms it has raised, with those that opened no incident.
    pub fn alarms(&self) -> u64 {
        self.alarms
    }

    /// The raw identifier of `symbol` or, if the model has none, the symbol itself.
    pub fn key(&self, symbol: Symbol) -> u32 {
        self.lists.keys.get(usize::from(symbol)).copied().unwrap_or(symbol.into())
    }

    /// Raises an alarm about the event at hand, in a state that may be [`UNSURE`].
    #[cold]
    #[inline(never)]
    pub(super) fn raise(&mut self, breach: Breach, state: State) {
        let symbol = (breach.kind != Kind::Unknown).then_some(self.symbol as Symbol);
        let subject =
            symbol.map_or(Subject::Stranger(self.stranger), |it| Subject::Known(it.into()));
        self.raise_about(breach, (symbol, state), subject, None);
    }

    /// Leaves an alarm about the case in [`Self::slot`] to be taken, unless it belongs to an open incident.
    #[cold]
    #[inline(never)]
    pub(super) fn raise_about(
        &mut self,
        Breach { kind, found, limit }: Breach,
        (symbol, state): (Option<Symbol>, State),
        subject: Subject,
        silence: Option<u32>,
    ) {
        (self.alarms, self.alarmed_slot) = (self.alarms + 1, self.slot);
        self.cases.worsen(self.slot, Outcome::Rejected);
        let period = symbol.and_then(|it| self.lists.periods.get(usize::from(it)));
        let period = period.map(|it| it.most).filter(|&most| most != u32::MAX && self.is_timed);
        let incident = match self.gathers {
            true => self.incidents.take(kind, subject, silence, period.unwrap_or(0)),
            false => Some(0),
        };
        if let Some(incident) = incident {
            let (case, state) =
                (self.cases.case(self.slot) as u32, (state != UNSURE).then_some(state));
            self.alarm = Some(Alarm { kind, case, symbol, state, found, limit, incident });
        }
    }

    #[inline(always)]
    pub(super) fn take_alarm(&mut self) -> Option<Alarm> {
        if self.alarm.is_some() { self.alarm.take() } else { None }
    }
}
