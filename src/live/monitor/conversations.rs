//! The opening and the end of cases, and gaps in them.

use core::ops::Range;

use super::state::{Breach, Monitor, Run};
use crate::events::beat::Beat;
use crate::events::cases::{Arrival, Outcome, Turn};
use crate::live::alarm::{Alarm, Kind};
use crate::live::incidents::Subject;
use crate::live::order::Cursor;
use crate::memory::Cells;
use crate::model::Mode;
use crate::tables::part;

impl Monitor<'_> {
    /// Opens `case` if need be, and says where it is. Each event does this for its own case, so only a
    /// caller that keeps something for each slot, or counts outcomes, has a use for it.
    #[inline(never)]
    pub fn turn_to(&mut self, case: u64) -> Turn {
        let is_stream = self.room.mode == Mode::Stream;
        if self.is_entered && !is_stream && self.unfinished(self.slot).is_none() {
            self.cases.settle(self.slot);
        } else if self.cases.are_all_closed() {
            self.pace.restart();
        }
        let turn = self.cases.enter(case);
        (self.is_entered, self.case, self.slot) = (true, case, turn.slot);
        self.first_beat = turn.slot * self.room.symbols;
        if turn.arrival != Arrival::Open {
            self.reset(turn.slot, turn.arrival == Arrival::New && !is_stream);
            part(self.beats, turn.slot, self.room.symbols).fill(Beat::new(self.pace.now));
        }
        turn
    }

    /// The slot of an open case.
    pub fn slot(&self, case: u64) -> Option<usize> {
        self.cases.slot(case)
    }

    /// The slot of the case that the last alarm was about.
    pub fn alarmed_slot(&self) -> usize {
        self.alarmed_slot
    }

    /// What is known of the case in this slot, or of the one that has just ended there.
    pub fn outcome(&self, slot: usize) -> Outcome {
        if slot < self.cases.used() { self.cases.outcome(slot) } else { Outcome::Unknown }
    }

    /// Puts a case at the start, or else anywhere.
    fn reset(&mut self, slot: usize, is_at_start: bool) {
        let cursor = if is_at_start { Cursor::FRESH } else { Cursor::ANYWHERE };
        part(self.order.cursors, slot, self.room.senders).fill(cursor);
        part(self.runs, slot, self.patience.len()).fill(Run::NONE);
    }

    pub(super) fn lanes(&self, slot: usize) -> Range<usize> {
        slot * self.room.senders..(slot + 1) * self.room.senders
    }

    /// A lane of a case that may not end where it is.
    fn unfinished(&self, slot: usize) -> Option<usize> {
        let is_empty = |lane| self.room.has_senders && self.order.cursors.at(lane).is_fresh();
        self.lanes(slot).find(|&lane| {
            self.room.mode == Mode::Sessions && !self.order.may_end(lane) && !is_empty(lane)
        })
    }

    /// Ends a case, and frees its room. Only a session can end too soon. The end of a stream's last open
    /// recording ends all incidents.
    pub fn end(&mut self, case: u32) -> Option<Alarm> {
        self.end_case(case.into())
    }

    /// The same for a case of 64 bits.
    pub fn end_case(&mut self, case: u64) -> Option<Alarm> {
        self.check_end(case);
        self.take_alarm()
    }

    pub(crate) fn check_end(&mut self, case: u64) {
        if self.case != case || !self.is_entered {
            self.turn_to(case);
        }
        if let Some(lane) = self.unfinished(self.slot) {
            let state = self.order.cursors.at(lane).state();
            self.raise_about(
                Breach::of_order(Kind::Unfinished),
                (None, state),
                Subject::AllTraffic,
                None,
            );
        }
        self.tell_pause();
        self.close(self.slot);
    }

    /// Drops a case without a verdict, and frees its room.
    pub fn abandon(&mut self, case: u32) {
        if let Some(slot) = self.cases.slot(case.into()) {
            self.close(slot);
        }
    }

    fn close(&mut self, slot: usize) {
        self.cases.close(slot);
        self.is_entered &= slot != self.slot;
        if self.cases.are_all_closed() {
            self.incidents.finish();
            (self.lull.is_told, self.lull.waited, self.lull.start) = (false, 0, None);
            self.pace.restart();
        }
    }

    /// Says that events of any case were lost here. Each open case finds its place again, and so do
    /// as many new ones as there is room for, since they may have begun in the gap.
    pub fn gap(&mut self) {
        self.lose_places();
        self.cases.doubt();
        self.forget_pace();
    }

    /// Says that events of one case were lost here.
    pub fn gap_in(&mut self, case: u32) {
        self.gap_in_case(case.into());
    }

    /// The same for a case of 64 bits.
    pub fn gap_in_case(&mut self, case: u64) {
        let slot = self.turn_to(case).slot;
        self.lose_place(slot);
        if self.cases.used() == 1 {
            self.forget_pace();
        }
    }

    /// The time that passes in a gap is no pause of all traffic.
    fn forget_pace(&mut self) {
        self.pace.restart();
        self.lull.start = None;
    }

    pub(super) fn lose_places(&mut self) {
        (0..self.cases.used()).for_each(|slot| self.lose_place(slot));
    }

    fn lose_place(&mut self, slot: usize) {
        self.reset(slot, false);
        part(self.beats, slot, self.room.symbols)
            .iter_mut()
            .for_each(|beat| beat.lose(self.pace.now));
        if self.room.mode != Mode::Stream {
            self.cases.worsen(slot, Outcome::Unknown);
        }
    }

    /// How many cases have had to make way for others.
    pub fn evicted(&self) -> u32 {
        self.cases.evicted.try_into().unwrap_or(u32::MAX)
    }
}
