//! Learning the limits of timing from good traffic, and adding them to a model.

use super::Monitor;
use super::checking::NO_GAP;
use crate::live::edges::EdgeId;
use crate::live::timing::{Beat, Timing};
use crate::live::{Room, part};
use crate::memory::Arena;
use crate::model::{Mode, Model};
use crate::{Result, Symbol};

impl<'a> Monitor<'a> {
    /// The bytes that [`Self::fitting`] needs.
    pub fn memory_to_fit(model: &Model, cases: usize) -> usize {
        Self::bytes_for(&Room { has_timing: true, ..Room::of(model, cases) })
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
        monitor.start(model, &room, Arena::new(block))?;
        monitor.begin_fitting(tick_nanos.max(1));
        Ok(monitor)
    }

    pub(in crate::live) fn begin_fitting(&mut self, tick_nanos: u32) {
        (self.is_fitting, self.tick_nanos) = (true, tick_nanos);
        self.fitting.begin(&mut self.timing);
    }

    /// Notes the timing of the event at hand, which took `edge`.
    #[cold]
    #[inline(never)]
    pub(super) fn fit(&mut self, edge: EdgeId) {
        let Self { symbol, time, source, gap, .. } = *self;
        let Timing { steps, runs, periods, beats, .. } = &mut self.timing;
        if let Some(step) = steps.get_mut(edge.rank())
            && let Some(run) = runs.get_mut(self.first_run + usize::from(source))
        {
            let gap = (gap != NO_GAP).then_some(gap);
            self.fitting.step((step, run), gap, symbol as Symbol, &self.order.edges);
        }
        if let Some(period) = periods.get_mut(symbol)
            && let Some(beat) = beats.get_mut(self.first_beat + symbol)
        {
            self.fitting.beat(symbol, period, beat, time);
        }
    }

    pub(super) fn note_silences(&mut self, slot: usize) {
        if self.is_fitting && self.room.mode == Mode::Stream {
            let cursors = part(self.order.cursors, slot, self.room.senders);
            self.fitting.close(&mut self.timing, slot, cursors);
        }
    }

    /// Sets limits by the timing that it has noted, and checks them from now on.
    pub fn end_fitting(&mut self) {
        if self.is_fitting {
            if self.is_entered {
                self.note_silences(self.slot);
            }
            self.is_fitting = false;
            self.fitting.end(&mut self.timing, self.order.edges.all());
            self.apply_limits();
            (0..self.cases.used()).for_each(|slot| self.timing.beats_of(slot).fill(Beat::SILENT));
        }
    }

    /// Prepares to check the limits that are in the tables.
    pub(super) fn apply_limits(&mut self) {
        self.order.count_loops(self.timing.steps);
        self.set_deadlines();
    }

    pub(super) fn has_limits(&self) -> bool {
        !self.is_fitting && self.tick_nanos > 0
    }

    /// `model`, which must be the one that it watches with, and the limits that it checks.
    pub fn with_limits<'m>(&'m self, mut model: Model<'m>) -> Result<Model<'m>> {
        self.lend_limits(&mut model);
        model.check_live().map(|()| model)
    }

    pub(in crate::live) fn lend_limits<'m>(&'m self, model: &mut Model<'m>) {
        if self.has_limits() {
            let Timing { steps, periods, .. } = &self.timing;
            let steps = steps.get(..model.dfa().edge_count()).unwrap_or_default();
            let periods = periods.get(..model.dfa().alphabet()).unwrap_or_default();
            model.set_timing(self.tick_nanos, steps, periods);
        }
    }
}
