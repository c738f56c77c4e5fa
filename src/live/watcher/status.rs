//! How far a watcher has come.

use core::sync::atomic::{AtomicU32, Ordering};

/// What a watcher is doing. It goes through these in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Phase {
    /// It learns. It has no alarms yet, or those of a model that is not finished.
    #[default]
    Learning = 0,
    /// It makes its last model.
    Finishing = 1,
    /// It checks everything, and learns no more. Only now does no alarm mean that all is well.
    Watching = 3,
}

/// How far a watcher has come, and what holds it back. The counts stop at their highest value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Status {
    /// What it is doing.
    pub phase: Phase,
    /// The events that it was given.
    pub events: u32,
    /// Those that were not learned from, since learning was behind. The monitor misses none.
    pub skipped: u32,
    /// The cases that had to make way for others.
    pub evicted: u32,
    /// The models that it has made.
    pub models: u32,
    /// The events of a stream, or the traces, that the latest model has watched.
    pub tried: u32,
    /// The alarms that the latest model has raised.
    pub alarms: u32,
    /// The events whose keys or senders it had no room for. Every model takes those for unknown.
    pub homeless: u32,
    /// The models that it had to drop, since they had more edges than there is room for.
    pub dropped: u32,
    /// Whether the automaton has outgrown the learner's block, so that the model accepts too much.
    pub is_crowded: bool,
}

/// A number that one context changes and any may read. That needs no compare-and-swap.
#[derive(Debug, Default)]
pub(super) struct Count(AtomicU32);

impl Count {
    #[inline(always)]
    pub fn get(&self) -> u32 {
        self.0.load(Ordering::Acquire)
    }

    #[inline(always)]
    pub fn set(&self, count: u32) {
        self.0.store(count, Ordering::Release);
    }

    #[inline(always)]
    pub fn add(&self, more: u32) {
        self.set(self.0.load(Ordering::Relaxed).saturating_add(more));
    }
}

/// What is counted where events arrive.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub events: Count,
    /// The events of a stream, or the traces.
    pub trials: Count,
    /// Those before the model at hand, and its alarms.
    pub earlier_trials: Count,
    pub alarms: Count,
    /// The events that the link had no room for.
    pub skipped: Count,
    pub evicted: Count,
}

impl Tally {
    /// The trials of the model at hand, and its alarms in at least those.
    pub fn record(&self) -> (u32, u32) {
        (self.trials.get().saturating_sub(self.earlier_trials.get()), self.alarms.get())
    }
}
