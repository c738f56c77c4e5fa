//! The opening and the end of cases, and gaps in them.

use core::ops::Range;

use super::Monitor;
use crate::live::cases::Arrival;
use crate::live::order::Cursor;
use crate::live::timing::{Beat, Breach, Run};
use crate::live::{Alarm, Kind, part};
use crate::memory::Cells;
use crate::model::Mode;

impl Monitor<'_> {
    /// Makes `case` the one that events belong to, in [`Self::slot`].
    #[inline(never)]
    pub(in crate::live) fn enter(&mut self, case: u32) -> Arrival {
        let (slot, arrival) = self.cases.enter(case);
        (self.is_entered, self.case, self.slot) = (true, case, slot);
        self.first_lane = slot * self.room.senders;
        self.first_run = slot * self.timing.patience.len();
        self.first_beat = slot * self.timing.periods.len();
        if arrival != Arrival::Open {
            self.reset(slot, arrival == Arrival::New && self.room.mode != Mode::Stream);
        }
        arrival
    }

    /// Puts a case at the start, or else anywhere.
    fn reset(&mut self, slot: usize, is_at_start: bool) {
        let cursor = if is_at_start { Cursor::FRESH } else { Cursor::ANYWHERE };
        part(self.order.cursors, slot, self.room.senders).fill(cursor);
        let is_session = is_at_start && self.room.mode == Mode::Sessions;
        self.timing.runs_of(slot).fill(if is_session { Run::NONE } else { Run::UNKNOWN });
        self.timing.beats_of(slot).fill(Beat::SILENT);
    }

    pub(in crate::live) fn lanes(&self, slot: usize) -> Range<usize> {
        slot * self.room.senders..(slot + 1) * self.room.senders
    }

    /// Ends a case, and frees its room. Only a session can end too soon.
    pub fn end(&mut self, case: u32) -> Option<Alarm> {
        self.check_end(case);
        self.take_alarm()
    }

    pub(crate) fn check_end(&mut self, case: u32) {
        let state = match self.cases.slot(case) {
            Some(slot) => {
                self.close(slot);
                let unfinished = self.lanes(slot).find(|&lane| !self.order.may_end(lane));
                let Some(lane) = unfinished else { return };
                self.order.cursors.at(lane).state()
            }
            None if self.cases.arrival(case) == Arrival::Midway => return,
            None if self.room.senders > 1 || self.order.is_accepting(0) => return,
            None => 0,
        };
        if self.room.mode == Mode::Sessions {
            let alarm = self.raise(&Breach::of_order(Kind::Unfinished), state);
            (alarm.case, alarm.symbol) = (case, None);
        }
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

    /// Says that events of any case were lost here. Each open case finds its place again, and so do
    /// as many new ones as there is room for, since they may have begun in the gap.
    pub fn gap(&mut self) {
        self.lose_places();
        self.cases.doubt();
    }

    /// Says that events of one case were lost here.
    pub fn gap_in(&mut self, case: u32) {
        self.enter(case);
        self.reset(self.slot, false);
    }

    pub(super) fn lose_places(&mut self) {
        (0..self.cases.used()).for_each(|slot| self.reset(slot, false));
    }

    /// How many cases have had to make way for others.
    pub fn evicted(&self) -> u32 {
        self.cases.evicted
    }
}
