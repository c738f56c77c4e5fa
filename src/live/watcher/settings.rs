//! What a watcher learns, and what it has room for.

use crate::learner::{self, Learner};
use crate::limits::{MAX_LEARNED_EDGES, MAX_STATES};
use crate::live::Room;
use crate::live::queue::MOST_SYMBOLS;
use crate::model::Mode;

/// What a [`Watcher`](super::Watcher) learns, and what it has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Settings {
    /// What the start and the end of a case mean. By default, the traffic is a stream.
    pub mode: Mode,
    /// The bits of a key that tell its sender, if each sender is to have its own machine.
    pub sender_mask: u32,
    /// Whether to learn timing too.
    pub timing: bool,
    /// The nanoseconds in a tick of the events' times: 1,000. It is only saved with the model.
    pub tick_nanos: u32,
    /// Learning ends once the model raises an alarm on fewer than one in so many events of a stream,
    /// or traces. With zero, the default, it goes on until [`advance`](super::Watcher::advance) is called.
    pub one_in: u32,
    /// The most keys: 32.
    pub keys: usize,
    /// The most senders, if there is a mask: 32.
    pub senders: usize,
    /// The most cases that are open at once: 1.
    pub cases: usize,
    /// The most edges in a model: 128.
    pub edges: usize,
    /// The most events that wait for the learner, from 16 to 65,535: 256.
    pub queue: usize,
    /// The bytes in the learner's block: 8 KiB.
    pub learner: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Stream,
            sender_mask: 0,
            timing: false,
            tick_nanos: 1000,
            one_in: 0,
            keys: 32,
            senders: 32,
            cases: 1,
            edges: 128,
            queue: 256,
            learner: 8 << 10,
        }
    }
}

impl Settings {
    pub(super) fn room(&self) -> Room {
        Room {
            states: self.edges.min(MAX_STATES - 1) + 1,
            edges: self.edges,
            symbols: self.keys.min(MOST_SYMBOLS),
            senders: if self.sender_mask == 0 { 1 } else { self.senders.min(self.keys) },
            cases: self.cases,
            mode: self.mode,
            has_keys: true,
            has_timing: self.timing,
        }
    }

    /// For how many symbols its model may have to list a sender.
    pub(super) fn listed_senders(&self) -> usize {
        if self.sender_mask == 0 { 0 } else { self.keys }
    }

    /// The fewest events of a stream, or traces, between two models. A small processor takes seconds
    /// to make one and skips traffic meanwhile, so none is made that has too little to go on.
    pub(super) fn shortest_round(&self) -> u32 {
        match (self.one_in, self.mode) {
            (0, Mode::Stream) => 8192,
            (0, _) => 256,
            (one_in, _) => one_in.saturating_mul(8),
        }
    }

    /// The learner's block, less the room for a handle that it does not have.
    pub(super) fn learner_words(&self) -> usize {
        self.learner.saturating_sub(learner::HANDLE) / 4
    }

    pub(super) fn are_in_range(&self) -> bool {
        (1..MOST_SYMBOLS + 1).contains(&self.keys)
            && (1..MAX_LEARNED_EDGES + 1).contains(&self.edges)
            && (16..1 << 16).contains(&self.queue)
            && self.learner >= Learner::SMALLEST_BLOCK
            && self.tick_nanos > 0
    }
}
