//! What a model holds for watching live traffic: raw identifiers, senders and timing.

use bytemuck::{Pod, Zeroable};

use super::{Counts, Mode, Model};
use crate::{Error, Result, State, Symbol};

/// The limits of one edge. Times are in the model's ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Step {
    /// The least time since the event before.
    pub least: u32,
    /// The most time since the event before.
    pub most: u32,
    /// How many times in a row its state may be left by this edge. That bounds a loop.
    pub loops: u32,
}

impl Step {
    /// No limits.
    pub const FREE: Self = Self { least: 0, most: u32::MAX, loops: u32::MAX };

    /// The narrowest limits that allow what either does.
    pub fn or(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            loops: self.loops.max(other.loops),
        }
    }
}

/// The limits of one symbol in a stream, whatever comes between its occurrences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Period {
    /// The least time since it last occurred.
    pub least: u32,
    /// The most time since it last occurred.
    pub most: u32,
    /// If it comes in bursts, a longer time than this begins a new one.
    pub pause: u32,
    /// Bit n says that a burst may have n + 1 events. It is zero if there are no bursts.
    pub bursts: u32,
}

impl Period {
    /// No limits.
    pub const FREE: Self = Self { least: 0, most: u32::MAX, pause: 0, bursts: 0 };
}

/// Each part may be empty.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Live<'a> {
    pub keys: Counts<'a>,
    pub senders: Counts<'a>,
    pub field: &'a str,
    pub steps: Counts<'a>,
    pub periods: Counts<'a>,
    /// Zero without timing.
    pub tick_nanos: u32,
}

impl<'a> Counts<'a> {
    fn of<T: Pod>(items: &'a [T]) -> Self {
        Self { words: bytemuck::must_cast_slice(items), is_little_endian: false }
    }

    fn record<const N: usize>(&self, rank: usize) -> Option<[u32; N]> {
        (rank < self.words.len() / N).then(|| core::array::from_fn(|at| self.at(N * rank + at)))
    }
}

impl<'a> Model<'a> {
    /// With the raw identifier of symbol 0, 1 and so on: none, or enough for every edge.
    pub fn with_keys(mut self, keys: &'a [u32]) -> Result<Self> {
        self.set_keys(keys);
        self.check_live().map(|()| self)
    }

    /// With the sender of symbol 0, 1 and so on, numbered from 0. Each sender moves through the
    /// automaton by itself. `field` says what tells senders apart in a file, and may be empty.
    pub fn with_senders(mut self, senders: &'a [u32], field: &'a str) -> Result<Self> {
        self.set_senders(senders);
        self.live.field = field;
        self.check_live().map(|()| self)
    }

    /// With the limits of each edge, in the order of [`Self::transitions`], and perhaps those of
    /// each symbol. They count in ticks of `tick_nanos` nanoseconds.
    pub fn with_timing(
        mut self,
        tick_nanos: u32,
        steps: &'a [Step],
        periods: &'a [Period],
    ) -> Result<Self> {
        self.set_timing(tick_nanos, steps, periods);
        self.check_live().map(|()| self)
    }

    // A device has no stack for copies of a model. It sets the parts in place, and checks them once.

    pub(crate) fn set_keys(&mut self, keys: &'a [u32]) {
        self.live.keys = Counts::of(keys);
    }

    pub(crate) fn set_senders(&mut self, senders: &'a [u32]) {
        self.live.senders = Counts::of(senders);
    }

    #[inline(always)]
    pub(crate) fn set_timing(&mut self, tick_nanos: u32, steps: &'a [Step], periods: &'a [Period]) {
        (self.live.steps, self.live.periods) = (Counts::of(steps), Counts::of(periods));
        self.live.tick_nanos = tick_nanos;
    }

    /// Refuses keys, senders and timing that do not go with the automaton.
    pub(crate) fn check_live(&self) -> Result<()> {
        let Live { keys, senders, steps, periods, tick_nanos, .. } = &self.live;
        let alphabet = self.dfa.alphabet();
        let covers = |symbols: usize| symbols == 0 || (alphabet..0xFFFF).contains(&symbols);
        let edges = if *tick_nanos == 0 { 0 } else { self.dfa.edge_count() };
        let is_sound = covers(keys.words.len())
            && covers(senders.words.len())
            && self.senders() <= senders.words.len().max(1)
            && steps.words.len() == 3 * edges
            && periods.words.len().is_multiple_of(4)
            && (*tick_nanos > 0 || periods.words.is_empty());
        if is_sound { Ok(()) } else { Err(Error::Malformed) }
    }

    /// Whether it takes a [`live::Monitor`](crate::live::Monitor) to check all that it says.
    pub fn is_live(&self) -> bool {
        self.mode == Mode::Stream || self.has_senders() || self.live.tick_nanos > 0
    }

    /// The raw identifier of symbol 0, 1 and so on, if it has any.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = u32> + Clone + use<'a> {
        let keys = self.live.keys;
        (0..keys.words.len()).map(move |symbol| keys.at(symbol))
    }

    /// Whether its symbols belong to senders.
    pub fn has_senders(&self) -> bool {
        !self.live.senders.words.is_empty()
    }

    /// How many senders it tells apart, at least 1.
    pub fn senders(&self) -> usize {
        let senders = &self.live.senders;
        let highest = (0..senders.words.len()).fold(0, |most, symbol| senders.at(symbol).max(most));
        (highest as usize).saturating_add(1)
    }

    /// The sender of `symbol`.
    pub fn sender(&self, symbol: Symbol) -> u32 {
        self.live.senders.at(symbol.into())
    }

    /// The field that tells senders apart in a file, if it says so.
    pub fn sender_field(&self) -> Option<&'a str> {
        Some(self.live.field).filter(|field| !field.is_empty())
    }

    /// The nanoseconds in a tick, if it has timing.
    pub fn tick_nanos(&self) -> Option<u32> {
        Some(self.live.tick_nanos).filter(|&nanos| nanos > 0)
    }

    /// The limits of the edge that reads `symbol` in `state`.
    pub fn step(&self, state: State, symbol: Symbol) -> Step {
        self.dfa.edge_index(state, symbol).map_or(Step::FREE, |edge| self.step_at(edge))
    }

    pub(crate) fn step_at(&self, edge: usize) -> Step {
        self.live.steps.record::<3>(edge).map_or(Step::FREE, bytemuck::must_cast)
    }

    /// The limits of `symbol`.
    pub fn period(&self, symbol: Symbol) -> Period {
        self.live.periods.record::<4>(symbol.into()).map_or(Period::FREE, bytemuck::must_cast)
    }

    /// The same with the limits of the edges of another table.
    pub(super) fn with_steps(mut self, steps: &'a [Step]) -> Self {
        self.live.steps = Counts::of(steps);
        self
    }
}
