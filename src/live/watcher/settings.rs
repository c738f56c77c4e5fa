//! What a watcher learns, what it has room for, and the memory that this takes.

use crate::learner;
use crate::limits::{MAX_LEARNED_EDGES, MAX_STATES};
use crate::live::room::Room;
use crate::model::Mode;
use crate::traffic::{self, Senders};

/// What a [`Watcher`](super::Watcher) learns, and what it has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Settings {
    /// What the start and the end of a case mean. By default, the traffic is a stream.
    pub mode: Mode,
    /// The bits of a key that tell its sender, if each sender is to have its own machine. With all of
    /// them a stream has no order to learn, and takes no room for edges, a queue or a learner.
    pub sender_mask: u32,
    /// Whether to learn timing too.
    pub timing: bool,
    /// The nanoseconds in a tick of the events' times: 1,000.
    pub tick_nanos: u32,
    /// In how many bytes of each payload to look for counters and cycles, up to 64: none.
    pub payload: usize,
    /// Whether it gives only the alarm that opens each [incident](crate::live::Monitor::gather_incidents).
    pub incidents: bool,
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
        Self::DEFAULT
    }
}

impl Settings {
    /// The defaults, for a constant.
    pub const DEFAULT: Self = Self {
        mode: Mode::Stream,
        sender_mask: 0,
        timing: false,
        tick_nanos: 1000,
        payload: 0,
        incidents: false,
        one_in: 0,
        keys: 32,
        senders: 32,
        cases: 1,
        edges: 128,
        queue: 256,
        learner: 8 << 10,
    };

    /// Those for a classic CAN bus with so many identifiers: the timing and the payload of each, and
    /// incidents.
    pub const fn bus(keys: usize) -> Self {
        Self {
            sender_mask: u32::MAX,
            timing: true,
            payload: 8,
            incidents: true,
            keys,
            ..Self::DEFAULT
        }
    }

    pub(super) const fn is_stream(&self) -> bool {
        matches!(self.mode, Mode::Stream)
    }

    const fn has_order(&self) -> bool {
        !self.is_stream() || self.sender_mask != u32::MAX
    }

    const fn most_senders(&self) -> usize {
        match self.sender_mask {
            0 => 1,
            mask if mask != u32::MAX && self.senders < self.keys => self.senders,
            _ => self.keys,
        }
    }

    pub(super) fn for_traffic(&self) -> (traffic::Settings, traffic::Room) {
        let Self { mode, timing, tick_nanos, payload, cases, queue, learner, .. } = *self;
        let senders = match self.sender_mask {
            0 => Senders::One,
            u32::MAX => Senders::Each,
            mask => Senders::Mask(mask),
        };
        let settings =
            traffic::Settings { mode, senders, timing, tick_nanos, payload, ..Default::default() };
        let (symbols, senders, pairs) = (self.keys, self.senders, self.edges);
        (settings, traffic::Room { symbols, text: 0, senders, cases, pairs, queue, learner })
    }

    pub(super) const fn for_monitor(&self) -> Room {
        let (if_ordered, has_beats) = (self.has_order() as usize, self.is_stream() && self.timing);
        Room {
            states: if_ordered * if self.edges < MAX_STATES { self.edges + 1 } else { MAX_STATES },
            edges: if_ordered * self.edges,
            senders: if_ordered * self.most_senders(),
            symbols: self.keys,
            cases: self.cases,
            mode: self.mode,
            has_senders: self.sender_mask != 0,
            has_keys: true,
            has_steps: self.has_order() && self.timing,
            has_periods: has_beats,
            has_rhythms: has_beats,
            has_payloads: self.payload > 0,
        }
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

    /// Traffic checks the rest.
    pub(super) const fn are_in_range(&self) -> bool {
        let is_small = self.keys < 1 << 16
            && self.cases < 1 << 24
            && self.queue < 1 << 16
            && self.payload <= 64;
        is_small && self.edges > 0 && self.edges <= MAX_LEARNED_EDGES
    }

    // The tables measure themselves, but not in a constant. These give the same sums, in bytes for each
    // item, and a test keeps them so.

    /// The bytes in the tables of traffic.
    pub(super) const fn traffic_bytes(&self) -> u64 {
        let (keys, cases, senders) =
            (self.keys as u64, self.cases as u64, self.most_senders() as u64);
        let (queue, pairs) =
            (self.queue as u64, if self.edges < 1 << 16 { self.edges as u64 } else { 1 << 16 });
        let (has_mask, payload) = (self.sender_mask != 0, self.payload as u64);
        let has_beats = self.is_stream() && (self.timing || payload > 0 || !self.has_order());
        let search = if payload < 7 { 112 } else { 16 * payload };
        12 * keys
            + case_bytes(cases)
            + 4 * cases
            + when(has_mask, 4 * keys)
            + when(has_mask && self.sender_mask != u32::MAX, 8 * senders)
            + when(has_beats, keys * (24 * cases + 56))
            + when(has_beats && payload > 0, 12 * keys + whole(keys * search))
            + when(self.has_order(), whole(6 * queue) + 16 * senders * cases)
            + when(self.has_order(), self.learner.saturating_sub(learner::HANDLE) as u64 / 4 * 4)
            + when(
                self.has_order() && self.timing,
                24 * pairs + 4 * keys + cases * (8 * senders + 4 * keys),
            )
    }

    /// The bytes in which a model is put together.
    pub(super) const fn model_bytes(&self) -> u64 {
        let Room { states, edges, symbols, has_steps, .. } = self.for_monitor();
        let (states, edges, keys) = (states as u64, edges as u64, symbols as u64);
        self.limit_bytes()
            + when(!self.has_order(), 8 * keys + 16)
            + when(has_steps, 16 * edges + whole(2 * keys) + whole(2 * states))
    }

    /// The bytes in the tables of a monitor.
    pub(super) const fn monitor_bytes(&self) -> u64 {
        let room = self.for_monitor();
        let (keys, cases, senders) = (self.keys as u64, self.cases as u64, room.senders as u64);
        let (states, edges) = (room.states as u64, room.edges as u64);
        self.limit_bytes()
            + (8 * keys + 4)
            + case_bytes(cases)
            + when(room.has_beats(), 24 * keys * cases)
            + when(room.has_steps, 4 * states * (cases + 1))
            + when(self.has_order(), 8 * (keys + edges + senders * cases) + whole(2 * states))
            + 4 * states.div_ceil(32) * (2 + senders * cases)
            + when(self.is_stream(), 256 + whole(65 + keys + senders))
    }

    const fn limit_bytes(&self) -> u64 {
        let (room, keys) = (self.for_monitor(), self.keys as u64);
        when(room.has_periods, 40 * keys)
            + when(room.has_payloads, 28 * keys)
            + when(room.has_steps, 12 * room.edges as u64)
    }

    /// A size that no block has, if it is past all memory or the settings are out of range.
    pub(super) const fn size(bytes: u64) -> usize {
        if bytes < usize::MAX as u64 { bytes as usize } else { usize::MAX }
    }
}

const fn case_bytes(cases: u64) -> u64 {
    124 * cases + 36
}

const fn when(holds: bool, bytes: u64) -> u64 {
    if holds { bytes } else { 0 }
}

const fn whole(bytes: u64) -> u64 {
    bytes.div_ceil(4) * 4
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::Monitor;
    use crate::traffic::Traffic;

    #[test]
    fn the_constant_sizes_are_those_that_the_tables_measure() {
        for choice in 0..3 * 3 * 2 * 4 * 2 {
            let settings = Settings {
                mode: Mode::ALL[choice % 3],
                sender_mask: [0, 0xFF, u32::MAX][choice / 3 % 3],
                timing: choice / 9 % 2 == 1,
                payload: [0, 3, 8, 64][choice / 18 % 4],
                cases: [1, 5][choice / 72],
                keys: 3 + choice,
                edges: 70 + 3 * choice,
                queue: 17 + choice,
                ..Settings::DEFAULT
            };
            let (traffic, room) = settings.for_traffic();
            let measured = [
                Traffic::memory_for(&traffic, &room),
                Monitor::bytes_for(&settings.for_monitor(), false),
            ];
            assert_eq!(
                [settings.traffic_bytes(), settings.monitor_bytes()],
                measured.map(|it| it as u64),
                "{settings:?}"
            );
        }
    }
}
