//! Checking an event: its order, then its step, and then its period.
//!
//! The work for a good event in step is inlined into one function, and all else is kept out of it.
//! What the rest needs to know lies in the monitor, so that a processor with few registers spills none.

use super::Monitor;
use crate::Symbol;
use crate::live::edges::EdgeId;
use crate::live::order::{Cursor, IN_STEP, Order, SPOILED, UNSURE};
use crate::live::timing::{Breach, Run};
use crate::live::{Alarm, Event, Kind};
use crate::memory::Cells;
use crate::model::{Mode, Step};

/// The symbol of a key that has none.
const NO_SYMBOL: usize = Symbol::MAX as usize;

/// The gap before an event, where the time of the one before is not known.
pub(super) const NO_GAP: u32 = u32::MAX;

impl Monitor<'_> {
    /// Takes an event. It has at most one alarm, which is for its order before its timing.
    #[inline(always)]
    pub fn push(&mut self, event: Event) -> Option<Alarm> {
        self.check_key(event.key, event.time, event.case);
        self.take_alarm()
    }

    /// The same for an event that is known by its symbol, even if the model has keys.
    pub fn push_symbol(&mut self, symbol: Symbol, time: u32, case: u32) -> Option<Alarm> {
        self.check_symbol(symbol, time, case);
        self.take_alarm()
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn check_key(&mut self, key: u32, time: u32, case: u32) {
        self.turn_to(case, time);
        let symbol = self.keys.guess(key).unwrap_or_else(|| self.symbol(key));
        let edge = self.follow(symbol);
        self.check_timing(edge);
    }

    pub(crate) fn check_symbol(&mut self, symbol: Symbol, time: u32, case: u32) {
        self.turn_to(case, time);
        let edge = self.follow(symbol.into());
        self.check_timing(edge);
    }

    #[inline(always)]
    fn turn_to(&mut self, case: u32, time: u32) {
        self.time = time;
        if self.case != case || !self.is_entered {
            self.enter(case);
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn symbol(&self, key: u32) -> usize {
        if self.room.has_keys {
            self.keys.get(key).map_or(NO_SYMBOL, usize::from)
        } else {
            key as usize
        }
    }

    /// Moves the sender's lane on, and gives the edge that it took.
    #[inline(always)]
    fn follow(&mut self, symbol: usize) -> EdgeId {
        self.symbol = symbol;
        let Order { cursors, edges, .. } = &mut self.order;
        if let Some(sender) = edges.sender(symbol)
            && let Some(cursor) = cursors.get_mut(self.first_lane + sender)
            && let Some(link) = edges.guess(cursor.place as usize, symbol)
        {
            (self.source, self.gap) = (link.source, self.time.wrapping_sub(cursor.time));
            *cursor = Cursor::new(self.time, link.target, IN_STEP);
            return link.edge;
        }
        self.search()
    }

    /// The same where the edge has to be looked for, or the lane is not in step.
    #[cfg_attr(target_os = "none", inline(never))]
    fn search(&mut self) -> EdgeId {
        let Self { symbol, time, .. } = *self;
        let Some(sender) = self.order.edges.sender(symbol) else { return self.unknown() };
        let lane = self.first_lane + sender;
        let Some(cursor) = self.order.cursors.get_mut(lane) else { return EdgeId::NONE };
        if cursor.state() != UNSURE {
            if let Some(link) = self.order.edges.find(cursor.state(), symbol) {
                let is_timed = cursor.standing() == IN_STEP;
                self.source = link.source;
                self.gap = if is_timed { time.wrapping_sub(cursor.time) } else { NO_GAP };
                *cursor = Cursor::new(time, link.target, IN_STEP);
                return link.edge;
            }
        } else if cursor.standing() == SPOILED || self.order.narrow(lane, symbol, time) {
            return EdgeId::NONE;
        }
        let is_known = !self.order.edges.of(symbol).is_empty();
        self.go_wrong(lane, if is_known { Kind::Unexpected } else { Kind::Unknown });
        EdgeId::NONE
    }

    /// Takes a symbol that the model lacks. Among several senders, nothing says whose it is.
    #[cold]
    fn unknown(&mut self) -> EdgeId {
        if self.room.senders > 1 {
            self.raise(&Breach::of_order(Kind::Unknown), UNSURE);
        } else if self.order.cursors.at(self.slot).standing() != SPOILED {
            self.go_wrong(self.slot, Kind::Unknown);
        }
        EdgeId::NONE
    }

    fn go_wrong(&mut self, lane: usize, kind: Kind) {
        self.raise(&Breach::of_order(kind), self.order.cursors.at(lane).state());
        if self.room.mode == Mode::Stream {
            self.order.cursors.put(lane, Cursor::ANYWHERE);
            self.timing.runs_of(self.slot).fill(Run::UNKNOWN);
        } else {
            self.order.cursors.put(lane, Cursor::SPOILED);
        }
    }

    #[inline(always)]
    fn check_timing(&mut self, edge: EdgeId) {
        if self.is_fitting {
            return self.fit(edge);
        }
        if let Some(step) = self.timing.steps.get(edge.rank())
            && (edge.is_counted() || self.gap < step.least || self.gap > step.most)
        {
            self.check_step(edge);
        }
        if let Some(period) = self.timing.periods.get(self.symbol)
            && let Some(beat) = self.timing.beats.get_mut(self.first_beat + self.symbol)
            && !beat.follow(period, self.time)
        {
            self.miss_beat();
        }
    }

    /// Takes a step that is out of its times, or out of a state whose loops are counted.
    #[inline(never)]
    fn check_step(&mut self, edge: EdgeId) {
        let Some(&Step { least, most, loops }) = self.timing.steps.get(edge.rank()) else { return };
        let run = self.timing.runs.get_mut(self.first_run + usize::from(self.source));
        let breach = if run.is_some_and(|run| run.extend(self.symbol as Symbol) == loops) {
            // Else each edge of the loop would raise its alarm.
            self.timing.runs_of(self.slot).iter_mut().for_each(Run::excuse);
            Breach { kind: Kind::TooOften, found: loops + 1, limit: loops }
        } else if (self.gap < least || self.gap > most) && self.gap != NO_GAP {
            Breach::of_time(self.gap, least, most)
        } else {
            return;
        };
        self.raise(&breach, self.source);
    }

    #[cold]
    #[inline(never)]
    fn miss_beat(&mut self) {
        if let Some(period) = self.timing.periods.get(self.symbol)
            && let Some(beat) = self.timing.beats.get_mut(self.first_beat + self.symbol)
            && let Some(breach) = beat.recover(period, self.time)
        {
            // A burst or a period says more than one step does, but less than the order.
            if !matches!(self.alarm, Some(Alarm { kind: Kind::Unknown | Kind::Unexpected, .. })) {
                self.raise(&breach, UNSURE);
            }
        }
    }
}
