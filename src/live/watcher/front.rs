//! Checking the traffic with the latest model, and counting how that does.

use super::note::Note;
use super::status::Tally;
use crate::live::monitor::Monitor;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Front {
    pub is_stream: bool,
    /// Until then the monitor only follows the cases, and its alarms mean nothing.
    has_model: bool,
}

impl Front {
    pub fn new(is_stream: bool) -> Self {
        Self { is_stream, has_model: false }
    }

    /// It leaves any alarm in the monitor.
    #[inline(always)]
    pub fn check(self, monitor: &mut Monitor, tally: &Tally, note: Note) {
        match note {
            Note::Event(event, payload) => {
                monitor.check_key(event.key, event.time, event.case, payload)
            }
            Note::End(case) => monitor.check_end(case.into()),
            Note::Abandon(case) => monitor.abandon(case),
            Note::GapIn(case) => monitor.gap_in(case),
            Note::Gap => monitor.gap(),
        }
        self.count_alarms(monitor, tally);
        let is_event = matches!(note, Note::Event(..));
        tally.events.add(is_event.into());
        tally
            .trials
            .add(if self.is_stream { is_event } else { matches!(note, Note::End(_)) }.into());
        tally.evicted.set(monitor.evicted());
    }

    #[inline(always)]
    pub fn check_time(self, monitor: &mut Monitor, tally: &Tally, now: u32) {
        monitor.check_time(now);
        self.count_alarms(monitor, tally);
    }

    #[inline(always)]
    fn count_alarms(self, monitor: &mut Monitor, tally: &Tally) {
        if self.has_model {
            tally.alarms.set(monitor.alarms().try_into().unwrap_or(u32::MAX));
        } else {
            monitor.alarm = None;
        }
    }

    /// Goes over to a monitor that has seen nothing, and so has missed the start of any open case.
    pub fn go_over(&mut self, monitor: &mut Monitor, tally: &Tally, has_open_cases: bool) {
        if has_open_cases {
            monitor.gap();
        }
        self.has_model = true;
        tally.alarms.set(0);
        tally.earlier_trials.set(tally.trials.get());
    }
}
