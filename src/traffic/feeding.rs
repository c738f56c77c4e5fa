//! How events and traces get into traffic.

use super::settings::Senders;
use super::state::Traffic;
use crate::events::cases::{Arrival, Outcome};
use crate::events::pace::Lapse;
use crate::model::Mode;
use crate::{Error, Result, Symbol};

impl Traffic<'_> {
    /// Takes an event of good traffic, after doing whatever work is due.
    ///
    /// `time` is in ticks of a clock that may wrap around, and is zero where there is none. `case` is any
    /// number that tells its conversation, or its recording of a stream, from others that are open.
    #[inline]
    pub fn push(&mut self, symbol: Symbol, time: u32, case: u64, payload: &[u8]) -> Result<()> {
        if self.separator().is_some() && self.settings.mode == Mode::Stream {
            self.tell_between_recordings()?;
        }
        let slot = self.measure(symbol, time, case, payload)?;
        if self.settings.is_unordered() {
            return Ok(());
        } else if self.queue.is_direct() {
            return self.learner.push(symbol);
        }
        self.settle()?;
        self.tell_requests()?;
        self.enqueue(symbol, slot);
        self.settle()
    }

    /// The learner hears of requests at the same point, whether or not a model was made there.
    #[inline(never)]
    fn tell_between_recordings(&mut self) -> Result<()> {
        if self.cases.are_all_closed() { self.prepare_model() } else { Ok(()) }
    }

    /// The same, but it leaves all long work to [`step`](Self::step). While the learner is behind, it
    /// misses events as in a gap, and [`Stats::skipped`](super::Stats::skipped) counts them.
    #[inline]
    pub fn offer(&mut self, symbol: Symbol, time: u32, case: u64, payload: &[u8]) -> Result<()> {
        let slot = self.measure(symbol, time, case, payload)?;
        if !self.settings.is_unordered() {
            self.enqueue(symbol, slot);
        }
        Ok(())
    }

    /// Takes a whole good trace, or recording, that has no times and occurred `count` times. While a case
    /// is open it fails with [`Error::WrongOrder`].
    pub fn feed(&mut self, trace: &[Symbol], count: u32) -> Result<()> {
        self.prepare(trace)?;
        let Self { settings, alphabet, queue, learner, pairs, stats, .. } = self;
        if settings.mode == Mode::Stream {
            return (0..count).try_for_each(|_| {
                trace.iter().try_for_each(|&symbol| self.push(symbol, 0, 0, &[]))?;
                self.end(0);
                Ok(())
            });
        } else if settings.senders == Senders::One {
            learner.feed_counted(trace, count)?;
        } else {
            let room = queue.scratch().get_mut(..trace.len()).ok_or(Error::WordTooLong)?;
            let senders = trace.iter().map(|&symbol| alphabet.sender(symbol));
            let mut last = None;
            while let Some(sender) = senders.clone().filter(|&it| Some(it) > last).min() {
                let own = trace.iter().filter(|&&symbol| alphabet.sender(symbol) == sender);
                let length =
                    room.iter_mut().zip(own).map(|(place, symbol)| *place = *symbol).count();
                learner.feed_counted(room.get(..length).unwrap_or_default(), count)?;
                last = Some(sender);
            }
        }
        if pairs.is_in_use() {
            pairs.begin(alphabet.sender_count(), alphabet.len, 0);
            trace
                .iter()
                .for_each(|&symbol| _ = pairs.take(alphabet.sender(symbol), 0, symbol, None));
        }
        stats.traces += u64::from(count);
        stats.events += trace.len() as u64 * u64::from(count);
        Ok(())
    }

    /// Takes a trace that the model must reject, as [`Learner::feed_bad`](crate::learner::Learner::feed_bad)
    /// does. Among several senders, give the events of the one that went wrong. A trace of more than one,
    /// or of a stream, gives [`Error::InvalidSetting`].
    pub fn feed_bad(&mut self, trace: &[Symbol]) -> Result<()> {
        self.prepare(trace)?;
        let first = trace.first().map(|&symbol| self.sender(symbol));
        let is_one_sender = trace.iter().all(|&symbol| Some(self.sender(symbol)) == first);
        if self.settings.mode == Mode::Stream || !is_one_sender {
            return Err(Error::InvalidSetting);
        }
        self.learner.feed_bad(trace)
    }

    /// Makes ready to give the learner a whole trace.
    #[inline]
    fn prepare(&mut self, trace: &[Symbol]) -> Result<()> {
        if !self.cases.are_all_closed() {
            return Err(Error::WrongOrder);
        }
        trace.iter().copied().max().map(|highest| self.admit(highest)).transpose()?;
        self.settle()?;
        if self.queue.is_unfinished() && self.settings.mode != Mode::Stream {
            self.queue.leave_trace();
            self.settle()?;
        }
        self.tell_requests().map(drop)
    }

    /// Ends a case: a trace, or a recording of a stream.
    pub fn end(&mut self, case: u64) {
        let is_stream = self.settings.mode == Mode::Stream;
        if is_stream && self.cases.slot(case).is_none() {
            return;
        }
        let slot = self.enter(case);
        if is_stream {
            self.cut(slot);
        } else {
            let may_be_empty = self.settings.senders == Senders::One;
            self.lanes(slot).for_each(|lane| self.queue.end(lane, may_be_empty));
            self.stats.traces += 1;
        }
        self.close(slot);
    }

    /// Drops a case, and what the learner has not yet taken of it. Its times have been measured.
    pub fn abandon(&mut self, case: u64) {
        if let Some(slot) = self.cases.slot(case) {
            self.lanes(slot).for_each(|lane| self.queue.abandon(lane));
            self.close(slot);
        }
    }

    /// Says that events of any case were lost here, so that no edge and no time is learned across them.
    pub fn gap(&mut self) {
        self.cut_all();
        self.cases.doubt();
    }

    /// Says that events of one case were lost here.
    pub fn gap_in(&mut self, case: u64) {
        let slot = self.enter(case);
        self.cut(slot);
    }

    /// Notes all of an event but its order, and gives the slot of its case.
    #[inline(always)]
    fn measure(&mut self, symbol: Symbol, time: u32, case: u64, payload: &[u8]) -> Result<usize> {
        self.admit(symbol)?;
        let slot = self.enter(case);
        self.stats.events += 1;
        let now = if self.settings.mode == Mode::Stream && self.settings.timing {
            self.pass(time)
        } else {
            time
        };
        self.beats.take(symbol.into(), slot, now, payload);
        if self.pairs.is_in_use() {
            let gap = self.pairs.take(self.sender(symbol), slot, symbol, Some(now));
            self.note_gap(gap.unwrap_or(0));
        }
        Ok(slot)
    }

    /// Moves the clock of a stream on, and gives its time.
    #[inline(always)]
    fn pass(&mut self, time: u32) -> u32 {
        let before = self.pace.now;
        match self.pace.advance(time) {
            Lapse::Usual => {
                let gap = self.pace.now.wrapping_sub(before);
                self.stats.ticks += u64::from(gap);
                self.note_gap(gap);
            }
            Lapse::Pause(ticks) => {
                self.pauses = self.pauses.with_pause(ticks);
                self.beats.pause(self.alphabet.len, before, ticks);
                for slot in (0..self.cases.used()).filter(|&slot| self.cases.is_open(slot)) {
                    self.pairs.close(self.alphabet.sender_count(), slot, before, false);
                }
            }
            Lapse::Back(_) => {
                self.pauses = self.pauses.with_clock_steps();
                self.cut_all();
            }
        }
        self.pace.now
    }

    #[inline(always)]
    fn note_gap(&mut self, gap: u32) {
        self.grain = self.grain.min(gap.wrapping_sub(1).saturating_add(1));
    }

    #[inline]
    fn enqueue(&mut self, symbol: Symbol, slot: usize) {
        if !self.queue.push(self.sender(symbol) * self.room_for_cases + slot, symbol) {
            self.stats.skipped += 1;
        }
    }

    /// Makes `case` the one that events belong to, and gives its slot.
    #[inline(always)]
    pub(super) fn enter(&mut self, case: u64) -> usize {
        match self.entered {
            Some((entered, slot)) if entered == case => slot,
            _ => self.turn_to(case),
        }
    }

    #[inline(never)]
    fn turn_to(&mut self, case: u64) -> usize {
        if self.cases.are_all_closed() {
            self.pace.restart();
        }
        let turn = self.cases.enter(case);
        let (slot, is_stream) = (turn.slot, self.settings.mode == Mode::Stream);
        if turn.displaced.is_some() {
            self.cut(slot);
        }
        if turn.arrival != Arrival::Open {
            self.stats.traces += u64::from(is_stream);
            self.beats.begin(self.alphabet.len, slot, self.pace.now, true);
            self.pairs.begin(self.senders(), self.alphabet.len, slot);
            let is_at_start = turn.arrival == Arrival::New && !is_stream;
            self.lanes(slot).for_each(|lane| self.queue.cut(lane, is_at_start));
        }
        self.entered = Some((case, slot));
        slot
    }

    fn close(&mut self, slot: usize) {
        self.cases.close(slot);
        self.entered = None;
    }

    fn cut_all(&mut self) {
        for slot in 0..self.cases.used() {
            if self.cases.is_open(slot) {
                self.cut(slot);
            }
        }
    }

    /// Makes a gap in one case.
    fn cut(&mut self, slot: usize) {
        self.note_silences(slot);
        self.cases.worsen(slot, Outcome::Unknown);
        self.beats.begin(self.alphabet.len, slot, self.pace.now, false);
        self.pairs.begin(self.senders(), self.alphabet.len, slot);
        self.lanes(slot).for_each(|lane| self.queue.cut(lane, false));
    }

    /// What has been silent in a stream until now may be so for as long again.
    pub(super) fn note_silences(&mut self, slot: usize) {
        if self.settings.mode == Mode::Stream {
            self.beats.close(self.alphabet.len, slot, self.pace.now);
            self.pairs.close(self.senders(), slot, self.pace.now, true);
        }
    }

    fn lanes(&self, slot: usize) -> impl Iterator<Item = usize> + use<> {
        let (senders, cases) =
            (if self.settings.is_unordered() { 0 } else { self.senders() }, self.room_for_cases);
        (0..senders).map(move |sender| sender * cases + slot)
    }
}
