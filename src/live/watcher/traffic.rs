//! What the watcher is told of the traffic, which goes to its monitor and into the learner's queue.

use super::{Phase, Watcher};
use crate::live::cases::Arrival;
use crate::live::{Alarm, Event};
use crate::model::Mode;
use crate::{Error, Result, Symbol};

impl Watcher<'_> {
    /// Takes an event, and gives the alarm that the latest model has for it.
    ///
    /// While it learns, a new key that there is no room for fails with [`Error::TooManyKeys`], and
    /// counts as a gap. Later, any new key is an alarm.
    #[inline(always)]
    pub fn push(&mut self, event: Event) -> Result<Option<Alarm>> {
        self.check_key(event.key, event.time, event.case)?;
        Ok(self.take_alarm())
    }

    /// The same, but it leaves the alarm in the monitor.
    #[inline(always)]
    pub(crate) fn check_key(&mut self, key: u32, time: u32, case: u32) -> Result<()> {
        self.status.events = self.status.events.saturating_add(1);
        if self.settings.mode == Mode::Stream {
            self.status.tried = self.status.tried.saturating_add(1);
        }
        let has_room = !self.is_learning() || self.learn(key, case);
        self.monitor.check_key(key, time, case);
        if !has_room {
            self.monitor.alarm = None;
            return Err(Error::TooManyKeys);
        }
        Ok(())
    }

    /// Queues an event for the learner, and says whether there is room for its key.
    #[inline(never)]
    fn learn(&mut self, key: u32, case: u32) -> bool {
        let arrival = self.monitor.enter(case);
        let is_stream = self.settings.mode == Mode::Stream;
        if arrival != Arrival::Open {
            self.cut(self.monitor.slot, arrival == Arrival::New && !is_stream);
        }
        if self.status.phase != Phase::Learning {
            return true;
        }
        let (first_lane, senders) = (self.monitor.first_lane, self.senders.as_slice().len());
        let Ok(symbol) = self.intern(key) else {
            if let Some(sender) = self.senders.get(key & self.settings.sender_mask) {
                self.queue.cut(first_lane + usize::from(sender), false);
            }
            return false;
        };
        let sender = self.monitor.order.edges.sender(symbol.into()).unwrap_or(0);
        // A sender's machine is rooted where its recording begins.
        if is_stream && sender == senders {
            self.queue.cut(first_lane + sender, true);
        }
        if !self.queue.push(first_lane + sender, symbol) {
            self.status.skipped = self.status.skipped.saturating_add(1);
        }
        true
    }

    /// The symbol of `key`. A new one also gets its sender.
    pub(super) fn intern(&mut self, key: u32) -> Result<Symbol> {
        if let Some(symbol) = self.monitor.keys.get(key) {
            return Ok(symbol);
        } else if self.monitor.keys.as_slice().len() == self.settings.keys {
            return Err(Error::TooManyKeys);
        }
        let sender = self.senders.intern(key & self.settings.sender_mask)?;
        let symbol = self.monitor.keys.intern(key)?;
        self.monitor.order.edges.set_sender(symbol.into(), sender);
        if let Some(listed) = self.sender_list.get_mut(usize::from(symbol)) {
            *listed = sender.into();
        }
        Ok(symbol)
    }

    fn cut(&mut self, slot: usize, is_at_start: bool) {
        self.monitor.lanes(slot).for_each(|lane| self.queue.cut(lane, is_at_start));
    }

    #[inline(always)]
    fn take_alarm(&mut self) -> Option<Alarm> {
        self.count_alarm();
        self.monitor.take_alarm()
    }

    /// Counts the alarm that the monitor has left, if any. Before the first model there is none.
    #[inline(always)]
    pub(crate) fn count_alarm(&mut self) {
        if self.monitor.alarm.is_some() {
            match self.status.models {
                0 => self.monitor.alarm = None,
                _ => self.status.alarms = self.status.alarms.saturating_add(1),
            }
        }
    }

    /// Ends a case, as [`Monitor::end`](crate::live::Monitor::end) does.
    pub fn end(&mut self, case: u32) -> Option<Alarm> {
        self.check_end(case);
        self.take_alarm()
    }

    pub(crate) fn check_end(&mut self, case: u32) {
        let is_stream = self.settings.mode == Mode::Stream;
        if let (Phase::Learning, Some(slot)) = (self.status.phase, self.monitor.cases.slot(case)) {
            for lane in self.monitor.lanes(slot) {
                if is_stream { self.queue.cut(lane, false) } else { self.queue.end(lane) }
            }
        }
        self.monitor.check_end(case);
        self.status.tried = self.status.tried.saturating_add((!is_stream).into());
    }

    /// Drops a case, and what the learner has not yet taken of it.
    pub fn abandon(&mut self, case: u32) {
        if let (Phase::Learning, Some(slot)) = (self.status.phase, self.monitor.cases.slot(case)) {
            self.monitor.lanes(slot).for_each(|lane| self.queue.abandon(lane));
        }
        self.monitor.abandon(case);
    }

    /// Says that events of any case were lost here, as [`Monitor::gap`](crate::live::Monitor::gap)
    /// does.
    pub fn gap(&mut self) {
        (0..self.monitor.cases.used()).for_each(|slot| self.cut(slot, false));
        self.monitor.gap();
    }

    /// Says that events of one case were lost here.
    pub fn gap_in(&mut self, case: u32) {
        self.monitor.gap_in(case);
        self.cut(self.monitor.slot, false);
    }

    /// Says what time it is, as [`Monitor::tick`](crate::live::Monitor::tick) does.
    #[inline]
    pub fn tick(&mut self, now: u32) -> Option<Alarm> {
        self.monitor.check_time(now);
        self.take_alarm()
    }
}
