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

/// Watches live traffic with a model of any mode, and with its keys, senders and timing.
///
/// In a stream it joins anywhere, and finds its place again after each alarm. In a session, the
/// first wrong symbol is the last alarm. It keeps a copy of the model in its block, so the learner
/// that made the model can go on.
#[derive(Debug, Default)]
// What every event needs comes first, where a small processor reaches it in one instruction.
#[repr(C)]
pub struct Monitor<'a> {
    pub(super) is_fitting: bool,
    pub(super) senders: &'a mut [u32],
    order: Order<'a>,
    pub(super) keys: Keys<'a>,
    timing: Timing<'a>,
    pub(super) cases: Cases<'a>,
    pub(super) room: Room,
    fitting: Fitting<'a>,
    tick_nanos: u32,
    /// The alarm of the event at hand.
    alarm: Option<Alarm>,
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
    pub fn push(&mut self, Event { key, time, case }: Event) -> Option<Alarm> {
        let symbol = match self.keys.get(key) {
            Some(symbol) => symbol.into(),
            None if self.room.has_keys => NO_SYMBOL,
            None => key as usize,
        };
        self.take(case, symbol, time)
    }

    /// The same for an event that is known by its symbol, even if the model has keys.
    pub fn push_symbol(&mut self, symbol: Symbol, time: u32, case: u32) -> Option<Alarm> {
        self.take(case, symbol.into(), time)
    }

    #[inline(always)]
    fn take(&mut self, case: u32, symbol: usize, time: u32) -> Option<Alarm> {
        let slot = match self.cases.latest {
            Some((latest, slot)) if latest == case => slot,
            _ => self.enter(case).0,
        };
        if self.check(slot, symbol, time) { None } else { self.alarm(case, symbol) }
    }

    pub(super) fn alarm(&mut self, case: u32, symbol: usize) -> Option<Alarm> {
        let alarm = self.alarm.take()?;
        let symbol = (alarm.kind != Kind::Unknown).then_some(symbol as Symbol);
        Some(Alarm { case, symbol, ..alarm })
    }

    #[inline(never)]
    pub(super) fn enter(&mut self, case: u32) -> (usize, Arrival) {
        let (slot, arrival) = self.cases.enter(case);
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

    /// Says whether the event has no alarm.
    #[inline(never)]
    pub(super) fn check(&mut self, slot: usize, symbol: usize, time: u32) -> bool {
        let Some(&sender) = self.senders.get(symbol) else { return self.unknown(slot) };
        let lane = slot * self.room.senders + sender as usize;
        let Some(&Cursor { state, .. }) = self.order.cursors.get(lane) else { return true };
        let is_in_step = match self.order.link(state, symbol) {
            Some(link) => self.follow(slot, lane, link, symbol, time),
            None => self.search(slot, lane, symbol, time),
        };
        let Timing { periods, beats, .. } = &mut self.timing;
        let beat = beats.get_mut(slot * periods.len() + symbol);
        match (periods.get_mut(symbol), beat) {
            (Some(period), Some(beat)) if self.is_fitting => {
                self.fitting.beat(symbol, period, beat, time);
            }
            (Some(period), Some(beat)) => {
                let is_in_time = beat.follow(period, time);
                if !is_in_time {
                    // A burst or a period says more than one step does.
                    let alarm = beat.recover(period, time);
                    self.alarm =
                        self.alarm.filter(|it| it.kind == Kind::Unexpected).or(Some(alarm));
                    return false;
                }
            }
            _ => {}
        }
        is_in_step
    }

    /// Takes an edge.
    #[inline(always)]
    fn follow(&mut self, slot: usize, lane: usize, link: Link, symbol: usize, time: u32) -> bool {
        let Some(cursor) = self.order.cursors.get_mut(lane) else { return true };
        let (gap, is_timed) = (time.wrapping_sub(cursor.time), cursor.is_timed != 0);
        (cursor.state, cursor.time, cursor.is_timed) = (link.target, time, 1);
        let Timing { steps, runs, patience, .. } = &mut self.timing;
        let Some(step) = steps.get_mut(link.edge as usize) else { return true };
        let Some(run) = runs.get_mut(slot * patience.len() + usize::from(link.source)) else {
            return true;
        };
        if self.is_fitting {
            self.fitting.step((step, run), is_timed.then_some(gap), symbol as Symbol, self.senders);
            return true;
        }
        let alarm = if run.extend(symbol as Symbol) - 1 == step.loops {
            let alarm = Alarm::new(Kind::TooOften, step.loops + 1, step.loops);
            self.timing.excuse_runs(slot);
            alarm
        } else if is_timed && (gap < step.least || gap > step.most) {
            mistimed(gap, step.least, step.most)
        } else {
            return true;
        };
        self.alarm = Some(Alarm { state: Some(link.source), ..alarm });
        false
    }

    /// Takes a symbol for which the lane's state has no edge, or is not known.
    #[inline(never)]
    fn search(&mut self, slot: usize, lane: usize, symbol: usize, time: u32) -> bool {
        let Cursor { state, doubt, .. } = self.order.cursors.at(lane);
        if state == UNSURE && doubt == FRESH {
            self.order.cursors.put(lane, Cursor { state: 0, ..Cursor::unsure(FRESH) });
            if let Some(link) = self.order.link(0, symbol) {
                return self.follow(slot, lane, link, symbol, time);
            }
        } else if state == UNSURE && doubt == SPOILED {
            return true;
        } else if state == UNSURE && self.order.narrow(lane, symbol) {
            self.order
                .cursors
                .put(lane, Cursor { time, is_timed: 1, ..self.order.cursors.at(lane) });
            return true;
        }
        let is_known = self.order.has_edges(symbol as Symbol);
        self.go_wrong(slot, lane, if is_known { Kind::Unexpected } else { Kind::Unknown })
    }

    /// Takes a symbol that the model lacks. Among several senders, nothing says whose it is.
    #[inline(never)]
    fn unknown(&mut self, slot: usize) -> bool {
        if self.room.senders > 1 {
            self.alarm = Some(Alarm::new(Kind::Unknown, 0, 0));
            return false;
        }
        let Cursor { state, doubt, .. } = self.order.cursors.at(slot);
        (state, doubt) == (UNSURE, SPOILED) || self.go_wrong(slot, slot, Kind::Unknown)
    }

    fn go_wrong(&mut self, slot: usize, lane: usize, kind: Kind) -> bool {
        self.alarm = Some(Alarm { state: self.state(lane), ..Alarm::new(kind, 0, 0) });
        let is_stream = self.room.mode == Mode::Stream;
        self.order.cursors.put(lane, Cursor::unsure(if is_stream { ANYWHERE } else { SPOILED }));
        if is_stream {
            self.timing.reset_runs(slot, Run::UNKNOWN);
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
        let (slot, _) = self.cases.enter(case);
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
        for link in self.order.all_links() {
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
            if let Some((_, slot)) = self.cases.latest {
                self.note_silences(slot);
            }
            self.is_fitting = false;
            self.fitting.end(&mut self.timing, self.order.all_links());
            self.set_deadlines();
            (0..self.cases.used()).for_each(|slot| self.timing.reset_beats(slot));
        }
    }

    /// `model`, which must be the one that it watches with, and the limits that it checks.
    pub fn with_limits<'m>(&'m self, model: Model<'m>) -> Result<Model<'m>> {
        if self.is_fitting || self.tick_nanos == 0 {
            return Ok(model);
        }
        let Timing { steps, periods, .. } = &self.timing;
        let steps = steps.get(..model.dfa().edge_count()).ok_or(Error::Malformed)?;
        let periods = periods.get(..model.dfa().alphabet()).unwrap_or_default();
        model.with_timing(self.tick_nanos, steps, periods)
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
