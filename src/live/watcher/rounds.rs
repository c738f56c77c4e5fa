//! The watcher's work between events: feeding the learner, making models, and changing phase.

use super::Watcher;
use crate::Result;
use crate::model::Mode;

/// The cells of the queue that one unit of a step's budget hands to the learner.
const CELLS_IN_UNIT: usize = 64;

/// What a [`Watcher`] is doing. It goes through these in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Phase {
    /// It learns the order of events. Its alarms are those of a model that is not finished.
    #[default]
    Learning = 0,
    /// It makes its last model.
    Finishing = 1,
    /// It checks the order, and learns the timing for as long as it learned that.
    Timing = 2,
    /// It checks everything, and learns no more.
    Watching = 3,
}

/// How far a [`Watcher`] has come. The counts stop at their highest value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Status {
    /// What it is doing.
    pub phase: Phase,
    /// The events that it was given.
    pub events: u32,
    /// Those that the learner missed, since it was behind. The monitor misses none.
    pub skipped: u32,
    /// The cases that had to make way for others.
    pub evicted: u32,
    /// The models that it has made.
    pub models: u32,
    /// The events of a stream, or the traces, that the latest model has watched.
    pub tried: u32,
    /// The alarms that the latest model has raised.
    pub alarms: u32,
}

/// Where the making of the next model stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Request {
    #[default]
    None,
    /// The learner is to take the queue first.
    Due,
    Made,
}

impl Watcher<'_> {
    /// Does some of the pending work, and says whether any is left. The budget is that of
    /// [`Learner::step`](crate::learner::Learner::step).
    ///
    /// If a model does not fit, it fails with [`AutomatonDoesNotFit`](crate::Error::AutomatonDoesNotFit), and the last one stays.
    /// If that was to be the final one, the watcher goes on learning.
    #[inline(always)]
    pub fn step(&mut self, budget: u32) -> Result<bool> {
        if self.is_learning() {
            let worked = self.learner.step(budget).and_then(|is_busy| match is_busy {
                true => Ok(()),
                false => self.attend(budget),
            });
            worked.inspect_err(|_| self.give_up_round())?;
        }
        Ok(self.plan())
    }

    #[inline(always)]
    pub(super) fn is_learning(&self) -> bool {
        matches!(self.status.phase, Phase::Learning | Phase::Finishing)
    }

    /// Gives an idle learner its next task.
    #[inline(never)]
    fn attend(&mut self, budget: u32) -> Result<()> {
        if self.request == Request::Made {
            return self.adopt();
        }
        let cells = (budget.max(1) as usize).saturating_mul(CELLS_IN_UNIT);
        self.queue.drain(&mut self.learner, cells)?;
        if self.request == Request::Due
            && self.queue.is_empty()
            && self.learner.request_model().is_ok()
        {
            self.request = Request::Made;
        }
        Ok(())
    }

    #[inline(never)]
    fn adopt(&mut self) -> Result<()> {
        self.monitor.load(self.learner.model()?.dfa())?;
        self.status.models = self.status.models.saturating_add(1);
        self.end_round();
        (self.status.alarms, self.request) = (0, Request::None);
        if self.status.phase == Phase::Finishing {
            self.status.phase = Phase::Watching;
            if self.settings.timing {
                self.status.phase = Phase::Timing;
                self.monitor.begin_fitting(self.settings.tick_nanos);
            }
        }
        Ok(())
    }

    fn give_up_round(&mut self) {
        (self.request, self.status.phase) = (Request::None, Phase::Learning);
        self.gap();
        self.end_round();
    }

    fn end_round(&mut self) {
        self.learned = self.learned.saturating_add(core::mem::take(&mut self.status.tried));
    }

    /// Sees whether a round or a phase is over, and says whether there is work.
    #[inline(never)]
    fn plan(&mut self) -> bool {
        let Status { phase, tried, alarms, models, .. } = self.status;
        let one_in = self.settings.one_in;
        // By the rule of three, so few alarms are unlikely to be luck.
        let is_trusted = models > 0 && tried / one_in.max(1) >= alarms.saturating_add(3);
        // Each round is half as long as all before it, so models take a bounded share of the work.
        let is_round_over = tried >= self.settings.shortest_round().max(self.learned / 2);
        match phase {
            Phase::Learning if one_in > 0 && is_trusted => self.advance(),
            Phase::Learning if is_round_over && self.request == Request::None => {
                if self.settings.mode == Mode::Stream {
                    self.queue.flush();
                }
                self.request = Request::Due;
            }
            Phase::Timing if one_in > 0 && tried >= self.learned => self.advance(),
            _ => {}
        }
        self.is_learning()
            && (self.request != Request::None || self.queue.has_work() || self.learner.is_busy())
    }

    /// Ends the learning of order or, once that is finished, of timing. The last model is work for
    /// [`step`](Self::step).
    pub fn advance(&mut self) {
        match self.status.phase {
            Phase::Learning => {
                self.queue.flush();
                (self.status.phase, self.request) = (Phase::Finishing, Request::Due);
            }
            Phase::Timing => {
                self.monitor.end_fitting();
                self.status.phase = Phase::Watching;
            }
            Phase::Finishing | Phase::Watching => {}
        }
    }
}
