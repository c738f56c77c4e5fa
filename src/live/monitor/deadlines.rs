//! Finding what is overdue.

use super::Monitor;
use crate::live::order::{IN_STEP, UNSURE};
use crate::live::timing::{Beat, Breach, Timing};
use crate::live::{Alarm, Kind, part};
use crate::memory::Cells;
use crate::model::Mode;
use crate::{State, Symbol};

/// When the monitor has to look for what is overdue.
#[derive(Debug, Default)]
pub(super) struct Deadlines {
    /// The shortest of all upper limits. Nothing can become overdue sooner after it happens.
    soonest: u32,
    /// Nothing is overdue for `quiet` ticks from `checked` on.
    checked: u32,
    quiet: u32,
}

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
    /// Says what time it is, and gives an alarm for something that should have happened by now.
    /// Call it until there is none. Each silence is told once, and its end is not too late as well.
    #[inline]
    pub fn tick(&mut self, now: u32) -> Option<Alarm> {
        self.check_time(now);
        self.take_alarm()
    }

    #[inline(always)]
    pub(crate) fn check_time(&mut self, now: u32) {
        if now.wrapping_sub(self.deadlines.checked) >= self.deadlines.quiet {
            self.find_overdue(now);
        }
    }

    #[inline(never)]
    fn find_overdue(&mut self, now: u32) {
        if !self.has_limits() {
            return;
        }
        (self.deadlines.checked, self.deadlines.quiet) = (now, self.deadlines.soonest);
        for slot in 0..self.cases.used() {
            if let Some(case) = self.cases.case(slot)
                && (self.has_overdue_symbol(slot) || self.has_overdue_step(slot))
            {
                self.alarm.iter_mut().for_each(|alarm| alarm.case = case);
                return;
            }
        }
    }

    #[inline(never)]
    fn has_overdue_symbol(&mut self, slot: usize) -> bool {
        let Timing { periods, beats, .. } = &mut self.timing;
        let beats = part(beats, slot, periods.len());
        for (symbol, (beat, period)) in beats.iter_mut().zip(periods.iter()).enumerate() {
            if !beat.is_silent()
                && let Some(breach) = self.deadlines.breach(beat.time, period.most)
            {
                *beat = Beat::SILENT;
                let lane = self.lanes(slot).start + self.order.edges.sender(symbol).unwrap_or(0);
                if let Some(cursor) = self.order.cursors.get_mut(lane) {
                    cursor.forget_time();
                }
                self.raise(&breach, UNSURE).symbol = Some(symbol as Symbol);
                return true;
            }
        }
        false
    }

    #[inline(never)]
    fn has_overdue_step(&mut self, slot: usize) -> bool {
        for cursor in part(self.order.cursors, slot, self.room.senders) {
            let state = cursor.state();
            if cursor.standing() == IN_STEP
                && let Some(&most) = self.timing.patience.get(usize::from(state))
                && let Some(breach) = self.deadlines.breach(cursor.time, most)
            {
                cursor.forget_time();
                self.raise(&breach, state).symbol = None;
                return true;
            }
        }
        false
    }

    /// Finds how long each state may wait. One in which a trace may stop can wait for ever.
    pub(super) fn set_deadlines(&mut self) {
        let Timing { steps, periods, patience, .. } = &mut self.timing;
        patience.fill(0);
        for link in self.order.edges.all() {
            if let Some(most) = patience.get_mut(usize::from(link.source)) {
                *most = steps.at(link.edge.rank()).most.max(*most);
            }
        }
        let mut soonest = u32::MAX / 2;
        for (state, most) in patience.iter_mut().enumerate() {
            let may_stop =
                self.room.mode != Mode::Stream && self.order.is_accepting(state as State);
            if *most == 0 || may_stop {
                *most = u32::MAX;
            }
            soonest = soonest.min(*most);
        }
        self.deadlines.soonest = periods.iter().fold(soonest, |least, it| least.min(it.most));
        self.deadlines.quiet = 0;
    }
}
