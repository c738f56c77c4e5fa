//! The monitor of live traffic.

use super::cases::{Arrival, Cases};
use super::fitting::Fitting;
use super::order::{ANYWHERE, Cursor, FRESH, Link, Order, SPOILED, UNSURE};
use super::timing::{Run, SILENT, Timing, mistimed};
use super::{Alarm, Event, Keys, Kind, Room, Tables};
use crate::memory::{Arena, Cells};
use crate::model::{Mode, Model, Period, Step};
use crate::{Dfa, Error, Result, State, Symbol};

/// The symbol of a key that has none.
pub(super) const NO_SYMBOL: usize = Symbol::MAX as usize;

/// The gap before an event, where the time of the one before is not known.
const UNTIMED: u32 = u32::MAX;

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
    /// The state that the event at hand leaves, and its time.
    source: State,
    time: u32,
    case: u32,
    /// Where the tables of that case begin.
    first_lane: usize,
    first_run: usize,
    first_beat: usize,
    pub(super) senders: &'a mut [u32],
    pub(super) keys: Keys<'a>,
    order: Order<'a>,
    timing: Timing<'a>,
    slot: usize,
    pub(super) cases: Cases<'a>,
    pub(super) room: Room,
    fitting: Fitting<'a>,
    tick_nanos: u32,
    /// The alarm of the event at hand.
    pub(crate) alarm: Option<Alarm>,
}

impl<'a> Monitor<'a> {
    /// The bytes that [`Self::new`] needs.
    pub fn memory_for(model: &Model, cases: usize) -> usize {
        Self::bytes_for(Room::of(model, cases))
    }

    /// A monitor for `cases` conversations at once, which must be at least 1. When one more begins,
    /// the one that has been silent longest makes way. If that comes back, it goes on as after a gap.
    pub fn new(model: &Model, cases: usize, block: &'a mut [u32]) -> Result<Self> {
        let mut monitor = Self::default();
        monitor.start(model, Room::of(model, cases), Arena::new(block)).map(|()| monitor)
    }

    /// The bytes that [`Self::fitting`] needs.
    pub fn memory_to_fit(model: &Model, cases: usize) -> usize {
        Self::bytes_for(Room { has_timing: true, ..Room::of(model, cases) })
    }

    /// A monitor that checks order alone, and meanwhile notes the timing of what it is shown, in
    /// ticks of `tick_nanos` nanoseconds. [`Self::end_fitting`] turns that into limits.
    pub fn fitting(
        model: &Model,
        cases: usize,
        tick_nanos: u32,
        block: &'a mut [u32],
    ) -> Result<Self> {
        let mut monitor = Self::default();
        let room = Room { has_timing: true, ..Room::of(model, cases) };
        monitor.start(model, room, Arena::new(block))?;
        monitor.begin_fitting(tick_nanos.max(1));
        Ok(monitor)
    }

    #[inline(never)]
    pub(super) fn bytes_for(room: Room) -> usize {
        let mut tables = Tables::measuring();
        Monitor::default().carve(&mut tables, room);
        tables.bytes
    }

    #[cfg(feature = "ffi")]
    pub(crate) fn start_in(&mut self, model: &Model, cases: usize, arena: Arena<'a>) -> Result<()> {
        self.start(model, Room::of(model, cases), arena)
    }

    fn start(&mut self, model: &Model, room: Room, arena: Arena<'a>) -> Result<()> {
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
        (0..).zip(self.senders.iter_mut()).for_each(|(symbol, to)| *to = model.sender(symbol));
        (0..).zip(self.timing.steps.iter_mut()).for_each(|(edge, to)| *to = model.step_at(edge));
        (0..).zip(self.timing.periods.iter_mut()).for_each(|(at, to)| *to = model.period(at));
        self.tick_nanos = model.tick_nanos().unwrap_or(0);
        self.set_deadlines();
        Ok(())
    }

    #[inline(never)]
    pub(super) fn carve(&mut self, tables: &mut Tables<'a>, room: Room) {
        self.room = room;
        self.senders = tables.take(room.symbols);
        self.keys.start(tables, if room.has_keys { room.symbols } else { 0 });
        self.cases.start(tables, room.cases);
        self.order.start(tables, &room);
        self.timing.start(tables, &room);
        self.fitting.start(tables, &room);
        self.timing.steps.fill(Step::FREE);
        self.timing.periods.fill(Period::FREE);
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

    /// Takes an event. It has at most one alarm, which is for its order before its timing.
    #[inline(always)]
    pub fn push(&mut self, event: Event) -> Option<Alarm> {
        if self.is_good(event) { None } else { self.alarm.take() }
    }

    /// The same for an event that is known by its symbol, even if the model has keys.
    pub fn push_symbol(&mut self, symbol: Symbol, time: u32, case: u32) -> Option<Alarm> {
        self.turn_to(case, time);
        if self.check(symbol.into()) { None } else { self.alarm.take() }
    }

    /// Takes an event, and leaves its alarm, if it has one, to be taken.
    #[inline(always)]
    pub(crate) fn is_good(&mut self, Event { key, time, case }: Event) -> bool {
        self.turn_to(case, time);
        let symbol = self.symbol(key);
        self.check(symbol)
    }

    #[inline(always)]
    pub(super) fn turn_to(&mut self, case: u32, time: u32) {
        self.time = time;
        if self.case != case || !self.is_entered {
            self.enter(case);
        }
    }

    #[inline(never)]
    pub(super) fn symbol(&self, key: u32) -> usize {
        match self.keys.get(key) {
            Some(symbol) => symbol.into(),
            None if self.room.has_keys => NO_SYMBOL,
            None => key as usize,
        }
    }

    #[cold]
    #[inline(never)]
    fn complete_alarm(&mut self, symbol: usize) {
        if let Some(alarm) = &mut self.alarm {
            alarm.case = self.case;
            alarm.symbol = (alarm.kind != Kind::Unknown).then_some(symbol as Symbol);
        }
    }

    #[inline(never)]
    pub(super) fn enter(&mut self, case: u32) -> (usize, Arrival) {
        let (slot, arrival) = self.cases.enter(case);
        (self.is_entered, self.case, self.slot) = (true, case, slot);
        self.first_lane = slot * self.room.senders;
        (self.first_run, self.first_beat) =
            (slot * self.timing.patience.len(), slot * self.timing.periods.len());
        if arrival != Arrival::Open {
            self.reset(slot, arrival == Arrival::New && self.room.mode != Mode::Stream);
        }
        (slot, arrival)
    }

    /// Puts a case at the start, or else anywhere.
    fn reset(&mut self, slot: usize, is_at_start: bool) {
        let cursor = Cursor::unsure(if is_at_start { FRESH } else { ANYWHERE });
        self.lanes(slot).for_each(|lane| self.order.cursors.put(lane, cursor));
        let is_session = is_at_start && self.room.mode == Mode::Sessions;
        self.timing.reset_runs(slot, if is_session { Run::NONE } else { Run::UNKNOWN });
        self.timing.reset_beats(slot);
    }

    pub(super) fn lanes(&self, slot: usize) -> core::ops::Range<usize> {
        slot * self.room.senders..(slot + 1) * self.room.senders
    }

    /// Takes an event of the case that was entered last, and says whether it has no alarm.
    ///
    /// The work for a good event is split into short functions, and all else is kept out of them,
    /// since a processor with few registers would spend half of its time on spilling those.
    #[inline(always)]
    pub(super) fn check(&mut self, symbol: usize) -> bool {
        let is_good = self.check_order(symbol) & self.check_period(symbol);
        if !is_good {
            self.complete_alarm(symbol);
        }
        is_good
    }

    #[inline(never)]
    fn check_order(&mut self, symbol: usize) -> bool {
        let Some(&sender) = self.senders.get(symbol) else { return self.unknown() };
        let lane = self.first_lane + sender as usize;
        let Order { cursors, edges, .. } = &mut self.order;
        if lane >= cursors.len() {
            return true;
        }
        let cursor = &mut cursors[lane];
        let Some(&Link { target, edge, .. }) = edges.find(cursor.state, symbol) else {
            return self.search(lane, symbol);
        };
        let gap = if cursor.is_timed == 0 { UNTIMED } else { self.time.wrapping_sub(cursor.time) };
        self.source = cursor.state;
        (cursor.state, cursor.time, cursor.is_timed) = (target, self.time, 1);
        self.check_step(symbol, edge as usize, gap)
    }

    #[inline(never)]
    fn check_step(&mut self, symbol: usize, edge: usize, gap: u32) -> bool {
        let Some(step) = self.timing.steps.get(edge) else { return true };
        if self.is_fitting {
            return self.fit_step(symbol, edge, gap);
        }
        let Some(run) = self.timing.runs.get_mut(self.first_run + usize::from(self.source)) else {
            return true;
        };
        if run.extend(symbol as Symbol) == step.loops {
            return self.overrun(edge);
        }
        gap >= step.least && gap <= step.most || self.mistime(edge, gap)
    }

    #[inline(never)]
    fn check_period(&mut self, symbol: usize) -> bool {
        let Some(period) = self.timing.periods.get(symbol) else { return true };
        let Some(beat) = self.timing.beats.get_mut(self.first_beat + symbol) else { return true };
        !self.is_fitting && beat.follow(period, self.time) || self.fit_or_miss_beat(symbol)
    }

    #[cold]
    #[inline(never)]
    fn fit_step(&mut self, symbol: usize, edge: usize, gap: u32) -> bool {
        let run = self.timing.runs.get_mut(self.first_run + usize::from(self.source));
        if let Some(tables) = self.timing.steps.get_mut(edge).zip(run) {
            self.fitting.step(
                tables,
                (gap != UNTIMED).then_some(gap),
                symbol as Symbol,
                self.senders,
            );
        }
        true
    }

    #[cold]
    #[inline(never)]
    fn overrun(&mut self, edge: usize) -> bool {
        let loops = self.timing.steps.at(edge).loops;
        self.timing.excuse_runs(self.slot);
        self.alarm = Some(Alarm {
            state: Some(self.source),
            ..Alarm::new(Kind::TooOften, loops + 1, loops)
        });
        false
    }

    #[cold]
    #[inline(never)]
    fn mistime(&mut self, edge: usize, gap: u32) -> bool {
        if gap != UNTIMED {
            let Step { least, most, .. } = self.timing.steps.at(edge);
            self.alarm = Some(Alarm { state: Some(self.source), ..mistimed(gap, least, most) });
        }
        gap == UNTIMED
    }

    #[cold]
    #[inline(never)]
    fn fit_or_miss_beat(&mut self, symbol: usize) -> bool {
        let beat = self.timing.beats.get_mut(self.first_beat + symbol);
        let Some((period, beat)) = self.timing.periods.get_mut(symbol).zip(beat) else {
            return true;
        };
        if self.is_fitting {
            self.fitting.beat(symbol, period, beat, self.time);
        } else {
            // A burst or a period says more than one step does.
            let alarm = beat.recover(period, self.time);
            let of_order =
                self.alarm.filter(|it| matches!(it.kind, Kind::Unknown | Kind::Unexpected));
            self.alarm = of_order.or(Some(alarm));
        }
        self.is_fitting
    }

    /// Takes a symbol for which the lane's state has no edge, or is not known.
    #[cold]
    #[inline(never)]
    fn search(&mut self, lane: usize, symbol: usize) -> bool {
        let Cursor { state, doubt, .. } = self.order.cursors.at(lane);
        if state == UNSURE && doubt == FRESH {
            self.order.cursors.put(lane, Cursor { state: 0, ..Cursor::unsure(FRESH) });
            return self.check_order(symbol);
        } else if state == UNSURE
            && (doubt == SPOILED || self.order.narrow(lane, symbol, self.time))
        {
            return true;
        }
        let is_known = !self.order.edges.of(symbol).is_empty();
        self.go_wrong(lane, if is_known { Kind::Unexpected } else { Kind::Unknown })
    }

    /// Takes a symbol that the model lacks. Among several senders, nothing says whose it is.
    #[cold]
    #[inline(never)]
    fn unknown(&mut self) -> bool {
        if self.room.senders > 1 {
            self.alarm = Some(Alarm::new(Kind::Unknown, 0, 0));
            return false;
        }
        let Cursor { state, doubt, .. } = self.order.cursors.at(self.slot);
        (state, doubt) == (UNSURE, SPOILED) || self.go_wrong(self.slot, Kind::Unknown)
    }

    fn go_wrong(&mut self, lane: usize, kind: Kind) -> bool {
        self.alarm = Some(Alarm { state: self.state(lane), ..Alarm::new(kind, 0, 0) });
        let is_stream = self.room.mode == Mode::Stream;
        self.order.cursors.put(lane, Cursor::unsure(if is_stream { ANYWHERE } else { SPOILED }));
        if is_stream {
            self.timing.reset_runs(self.slot, Run::UNKNOWN);
        }
        false
    }

    fn state(&self, lane: usize) -> Option<State> {
        match self.order.cursors.at(lane) {
            Cursor { state: UNSURE, doubt, .. } => (doubt == FRESH).then_some(0),
            Cursor { state, .. } => Some(state),
        }
    }

    /// Ends a case, and frees its room. Only a session can end too soon.
    pub fn end(&mut self, case: u32) -> Option<Alarm> {
        let state = match self.cases.slot(case) {
            Some(slot) => {
                self.close(slot);
                self.state(self.lanes(slot).find(|&lane| !self.order.may_end(lane))?)
            }
            None if self.cases.arrival(case) == Arrival::Midway => return None,
            None if self.room.senders > 1 || self.order.is_accepting(0) => return None,
            None => Some(0),
        };
        let alarm = Alarm { case, state, ..Alarm::new(Kind::Unfinished, 0, 0) };
        (self.room.mode == Mode::Sessions).then_some(alarm)
    }

    /// Drops a case without a verdict, and frees its room.
    pub fn abandon(&mut self, case: u32) {
        match self.cases.slot(case) {
            Some(slot) => self.close(slot),
            None => _ = self.cases.arrival(case),
        }
    }

    fn close(&mut self, slot: usize) {
        self.note_silences(slot);
        self.cases.close(slot);
        self.is_entered = false;
    }

    fn note_silences(&mut self, slot: usize) {
        if self.is_fitting && self.room.mode == Mode::Stream {
            let cursors = self.order.cursors.get(self.lanes(slot)).unwrap_or_default();
            self.fitting.close(&mut self.timing, slot, cursors);
        }
    }

    /// Says that events of any case were lost here. Each open case finds its place again, and so do
    /// as many new ones as there is room for, since they may have begun in the gap.
    pub fn gap(&mut self) {
        self.lose_places();
        self.cases.doubt();
    }

    /// Says that events of one case were lost here.
    pub fn gap_in(&mut self, case: u32) {
        let (slot, _) = self.enter(case);
        self.reset(slot, false);
    }

    fn lose_places(&mut self) {
        (0..self.cases.used()).for_each(|slot| self.reset(slot, false));
    }

    /// Says what time it is, and gives an alarm for something that should have happened by now.
    /// Call it until there is none. Each silence is told once, and its end is not too late as well.
    #[inline]
    pub fn tick(&mut self, now: u32) -> Option<Alarm> {
        let is_quiet = now.wrapping_sub(self.timing.checked) < self.timing.quiet;
        if is_quiet || self.is_fitting || self.tick_nanos == 0 { None } else { self.overdue(now) }
    }

    #[inline(never)]
    fn overdue(&mut self, now: u32) -> Option<Alarm> {
        let Self { timing, order, senders, cases, room, .. } = self;
        (timing.checked, timing.quiet) = (now, timing.soonest);
        let alarm = cases.open().find_map(|(slot, case)| {
            let (first_lane, symbols) = (slot * room.senders, timing.periods.len());
            for symbol in 0..symbols {
                let beat = timing.beats.at(slot * symbols + symbol);
                if beat.burst != SILENT
                    && let Some(alarm) =
                        timing.is_overdue(beat.time, timing.periods.at(symbol).most)
                {
                    timing.beats.get_mut(slot * symbols + symbol)?.burst = SILENT;
                    order.cursors.get_mut(first_lane + senders.at(symbol) as usize)?.is_timed = 0;
                    return Some(Alarm { case, symbol: Some(symbol as Symbol), ..alarm });
                }
            }
            order.cursors.iter_mut().skip(first_lane).take(room.senders).find_map(|cursor| {
                let most = timing.patience.get(usize::from(cursor.state));
                let alarm =
                    timing.is_overdue(cursor.time, *most.filter(|_| cursor.is_timed != 0)?)?;
                cursor.is_timed = 0;
                Some(Alarm { case, state: Some(cursor.state), ..alarm })
            })
        });
        alarm.inspect(|_| timing.quiet = 0)
    }

    /// Finds how long each state may wait. One in which a trace may stop can wait for ever.
    fn set_deadlines(&mut self) {
        let Timing { steps, periods, patience, .. } = &mut self.timing;
        patience.fill(0);
        for link in self.order.edges.all() {
            if let Some(most) = patience.get_mut(usize::from(link.source)) {
                *most = steps.at(link.edge as usize).most.max(*most);
            }
        }
        for (state, most) in (0..=State::MAX).zip(patience.iter_mut()) {
            if *most == 0 || self.room.mode != Mode::Stream && self.order.is_accepting(state) {
                *most = u32::MAX;
            }
        }
        let limits = patience.iter().copied().chain(periods.iter().map(|period| period.most));
        (self.timing.soonest, self.timing.quiet) = (limits.fold(u32::MAX / 2, u32::min), 0);
    }

    pub(super) fn begin_fitting(&mut self, tick_nanos: u32) {
        (self.is_fitting, self.tick_nanos) = (true, tick_nanos);
        self.fitting.begin(&mut self.timing);
    }

    /// Sets limits by the timing that it has noted, and checks them from now on.
    pub fn end_fitting(&mut self) {
        if self.is_fitting {
            if self.is_entered {
                self.note_silences(self.slot);
            }
            self.is_fitting = false;
            self.fitting.end(&mut self.timing, self.order.edges.all());
            self.set_deadlines();
            (0..self.cases.used()).for_each(|slot| self.timing.reset_beats(slot));
        }
    }

    /// `model`, which must be the one that it watches with, and the limits that it checks.
    pub fn with_limits<'m>(&'m self, mut model: Model<'m>) -> Result<Model<'m>> {
        self.lend_limits(&mut model);
        model.check_live().map(|()| model)
    }

    pub(super) fn lend_limits<'m>(&'m self, model: &mut Model<'m>) {
        if !self.is_fitting && self.tick_nanos > 0 {
            let Timing { steps, periods, .. } = &self.timing;
            let steps = steps.get(..model.dfa().edge_count()).unwrap_or_default();
            let periods = periods.get(..model.dfa().alphabet()).unwrap_or_default();
            model.set_timing(self.tick_nanos, steps, periods);
        }
    }

    /// The raw identifier of `symbol` or, if the model has none, the symbol itself.
    pub fn key(&self, symbol: Symbol) -> u32 {
        self.keys.as_slice().get(usize::from(symbol)).copied().unwrap_or(symbol.into())
    }

    /// How many cases have had to make way for others.
    pub fn evicted(&self) -> u32 {
        self.cases.evicted
    }
}
