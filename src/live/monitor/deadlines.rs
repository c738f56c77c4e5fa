//! The passing of time: pauses of all traffic, steps of the clock, and what is overdue.

use super::state::{Breach, Deadlines, Monitor};
use crate::events::pace::Lapse;
use crate::live::alarm::{Alarm, Kind};
use crate::live::incidents::Subject;
use crate::live::order::{IN_STEP, UNSURE};
use crate::memory::Cells;
use crate::model::Mode;
use crate::tables::part;
use crate::{State, Symbol};

impl Deadlines {
    /// Whether something that happened at `time` has waited longer than `most`. If not, the monitor
    /// need not look again before it has.
    #[inline(always)]
    fn breach(&mut self, time: u32, most: u32) -> Option<Breach> {
        // An event may be stamped a little later than the clock was read.
        let waited = (self.checked.wrapping_sub(time) as i32).max(0) as u32;
        self.quiet = self.quiet.min(most.saturating_sub(waited));
        (waited > most).then_some(Breach { kind: Kind::Overdue, found: waited, limit: most })
    }
}

impl Monitor<'_> {
    /// Moves the clock of a stream on to an event. It says whether an earlier pause is to be told now.
    #[inline(always)]
    pub(super) fn pass_time(&mut self, time: u32) -> bool {
        if !self.is_timed {
            self.incidents.pass(1);
            return false;
        }
        let before = self.pace.now;
        let lapse = self.pace.advance(time);
        self.time = self.pace.now;
        if lapse != Lapse::Usual || self.lull.waited > 0 {
            return self.take_lapse(lapse, self.time.wrapping_sub(before));
        }
        self.incidents.pass(self.time.wrapping_sub(before));
        self.lull.untold > 0
    }

    #[inline(never)]
    fn take_lapse(&mut self, lapse: Lapse, gap: u32) -> bool {
        let gap = if let Lapse::Pause(ticks) = lapse { ticks } else { gap };
        let (was_told, waited) =
            (core::mem::take(&mut self.lull.is_told), core::mem::take(&mut self.lull.waited));
        // A clock that was wrong for a moment steps twice, in either order.
        let is_return =
            core::mem::take(&mut self.lull.has_stepped) && self.time == self.lull.stepped_at;
        self.incidents.pass(if is_return { 0 } else { gap.saturating_sub(waited) });
        if was_told {
            self.incidents.resume(Subject::AllTraffic);
        }
        match lapse {
            Lapse::Usual => return self.lull.untold > 0,
            Lapse::Back(ticks) => {
                (self.lull.untold, self.lull.has_stepped, self.lull.stepped_at) =
                    (0, true, self.time);
                self.lose_places();
                if !self.lull.allowed.allows_clock_steps() {
                    self.raise_of_all(Breach { kind: Kind::Clock, found: ticks, limit: 0 }, None);
                }
            }
            Lapse::Pause(ticks) => {
                self.tell_pause();
                let is_allowed = self.lull.allowed.allows(ticks) || ticks <= self.lull.patience;
                self.lull.doubted = 0;
                if is_allowed || ticks <= self.pace.longest_stall {
                    // That brings the deadlines of slow symbols nearer.
                    self.deadlines.quiet = 0;
                    self.lull.doubted = if is_allowed { 0 } else { ticks };
                    self.beats
                        .iter_mut()
                        .take(self.cases.used() * self.room.symbols)
                        .for_each(|it| it.pause(self.time, ticks));
                    let cursors =
                        self.order.cursors.iter_mut().take(self.cases.used() * self.room.senders);
                    cursors.for_each(|cursor| cursor.forget_time());
                } else {
                    self.lull.untold = if was_told || is_return { 0 } else { ticks };
                    self.lose_places();
                }
            }
        }
        false
    }

    /// Tells of a pause that has ended, if there is one and no other alarm waits.
    #[inline(never)]
    pub(super) fn tell_pause(&mut self) {
        if self.lull.untold > 0 && self.alarm.is_none() {
            let found = core::mem::take(&mut self.lull.untold);
            // Even a short pause may have swallowed an event of a slow symbol.
            self.lose_places();
            self.raise_of_all(
                Breach { kind: Kind::Overdue, found, limit: self.lull.patience },
                None,
            );
        }
    }

    fn raise_of_all(&mut self, breach: Breach, silence: Option<u32>) {
        self.raise_about(breach, (None, UNSURE), Subject::AllTraffic, silence);
    }

    /// Says what time it is, and gives an alarm for something that should have happened by now.
    /// Call it until there is none. Each silence is told once, and its end is not too late as well.
    #[inline]
    pub fn tick(&mut self, now: u32) -> Option<Alarm> {
        self.check_time(now);
        self.take_alarm()
    }

    #[inline(always)]
    pub(crate) fn check_time(&mut self, mut now: u32) {
        if !self.is_timed {
            return;
        } else if self.room.mode == Mode::Stream {
            let is_later = now != self.pace.latest || !self.pace.has_begun();
            now = self.pace.now.wrapping_add(if is_later { self.wait(now) } else { 0 });
        }
        if now.wrapping_sub(self.deadlines.checked) >= self.deadlines.quiet {
            self.find_overdue(now);
        }
    }

    /// Lets time pass with no event in a stream, and gives how much of it counts against each symbol.
    #[inline(never)]
    fn wait(&mut self, now: u32) -> u32 {
        let since = if self.pace.has_begun() {
            self.pace.latest
        } else {
            *self.lull.start.get_or_insert(now)
        };
        let waited = (now.wrapping_sub(since) as i32).max(0) as u32;
        if waited > self.lull.waited {
            self.incidents.pass(waited - self.lull.waited);
            self.lull.waited = waited;
            self.tell_pause();
        }
        if self.lists.rhythms.is_empty() {
            return waited;
        }
        let limit =
            self.lull.patience.max(self.lull.allowed.longest()).max(self.pace.longest_gap());
        if waited > limit.max(self.pace.longest_stall) && !self.lull.is_told && self.alarm.is_none()
        {
            if !self.is_entered {
                self.turn_to(self.case);
            }
            self.lull.is_told = true;
            self.raise_of_all(
                Breach { kind: Kind::Overdue, found: waited, limit: self.lull.patience },
                Some(waited),
            );
        }
        0
    }

    /// Goes on until it has an alarm to give, or has looked at everything.
    #[inline(never)]
    fn find_overdue(&mut self, now: u32) {
        (self.deadlines.checked, self.deadlines.quiet) = (now, self.deadlines.soonest);
        let (entered, mut next) = (self.slot, self.cases.next_waiting(None));
        while let Some(slot) = next.filter(|_| self.alarm.is_none()) {
            self.slot = slot;
            self.find_overdue_symbols();
            self.find_overdue_steps();
            next = self.cases.next_waiting(next);
        }
        if self.alarm.is_some() {
            self.deadlines.quiet = 0;
        }
        self.slot = entered;
    }

    #[inline(never)]
    fn find_overdue_symbols(&mut self) {
        for symbol in 0..self.room.symbols {
            let Some(period) = self.lists.periods.get(symbol) else { return };
            let Some(beat) = self.beats.get_mut(self.slot * self.room.symbols + symbol) else {
                return;
            };
            let is_required =
                || self.lists.rhythms.get(symbol).is_some_and(|it| it.is_required != 0);
            let (kind, most) = match beat.is_heard() {
                true => (Kind::Overdue, period.most),
                false if !beat.is_told() && is_required() => {
                    (Kind::Missing, period.most.saturating_mul(2))
                }
                false => continue,
            };
            let Some(breach) = self.deadlines.breach(beat.time, most) else { continue };
            if self.alarm.is_some() {
                return;
            }
            beat.tell();
            let lane = self.lanes(self.slot).start + self.order.edges.sender(symbol).unwrap_or(0);
            self.order.cursors.get_mut(lane).into_iter().for_each(|cursor| cursor.forget_time());
            let about = (Some(symbol as Symbol), UNSURE);
            self.raise_about(
                Breach { kind, ..breach },
                about,
                Subject::Known(symbol),
                Some(breach.found),
            );
        }
    }

    #[inline(never)]
    fn find_overdue_steps(&mut self) {
        for sender in 0..self.room.senders {
            let Some(cursor) =
                part(self.order.cursors, self.slot, self.room.senders).get_mut(sender)
            else {
                return;
            };
            let state = cursor.state();
            if cursor.standing() == IN_STEP
                && self.alarm.is_none()
                && let Some(&most) = self.patience.get(usize::from(state))
                && let Some(breach) = self.deadlines.breach(cursor.time, most)
            {
                cursor.forget_time();
                self.raise_about(
                    breach,
                    (None, state),
                    Subject::Known(self.room.symbols + sender),
                    None,
                );
            }
        }
    }

    /// Finds how long each state may wait, and all traffic. A state in which a trace may stop can wait
    /// for ever.
    pub(super) fn set_deadlines(&mut self) {
        self.patience.fill(0);
        for link in self.order.edges.all() {
            if let Some(most) = self.patience.get_mut(usize::from(link.source)) {
                *most = self.lists.steps.at(link.edge.rank()).most.max(*most);
            }
        }
        let mut soonest = u32::MAX / 2;
        for (state, most) in self.patience.iter_mut().enumerate() {
            let may_stop =
                self.room.mode != Mode::Stream && self.order.is_accepting(state as State);
            if *most == 0 || may_stop {
                *most = u32::MAX;
            }
            soonest = soonest.min(*most);
        }
        let periods = self.lists.periods.iter();
        self.deadlines.soonest = periods.clone().fold(soonest, |least, it| least.min(it.most));
        let required =
            periods.zip(self.lists.rhythms.iter()).filter(|(_, rhythm)| rhythm.is_required != 0);
        self.lull.patience = required.fold(u32::MAX, |least, (period, _)| least.min(period.most));
    }
}
