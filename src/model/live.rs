//! What a model holds for watching live traffic: raw identifiers, senders, timing and payloads.

use super::limits::{Pauses, Period, Rhythm, Step};
use super::lists::{Counts, Live};
use super::payload::Payload;
use super::view::{Mode, Model};
use crate::{Error, Result, State, Symbol};

/// The lists of a model that a monitor reads for each event.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Lists<'a> {
    pub keys: &'a [u32],
    pub periods: &'a [Period],
    pub rhythms: &'a [Rhythm],
    pub payloads: &'a [Payload],
    pub steps: &'a [Step],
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

    /// With the field that tells its senders apart in a file.
    pub fn with_sender_field(mut self, field: &'a str) -> Self {
        self.live.field = field;
        self
    }

    /// With the limits of each edge, in the order of [`Self::transitions`], and those of each
    /// symbol. Either list may be empty. They count in ticks of `tick_nanos` nanoseconds.
    pub fn with_timing(
        mut self,
        tick_nanos: u32,
        steps: &'a [Step],
        periods: &'a [Period],
    ) -> Result<Self> {
        self.set_timing(tick_nanos, steps, periods);
        self.check_live().map(|()| self)
    }

    /// With the rhythm of symbol 0, 1 and so on, and what may happen to all traffic at once. These go
    /// with the timing of a stream. A monitor then tells a stall of the logger from late events.
    pub fn with_rhythms(mut self, rhythms: &'a [Rhythm], pauses: Pauses) -> Result<Self> {
        self.set_rhythms(rhythms, pauses);
        self.check_live().map(|()| self)
    }

    /// With the rules for the payloads of symbol 0, 1 and so on.
    pub fn with_payloads(mut self, payloads: &'a [Payload]) -> Self {
        self.set_payloads(payloads);
        self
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

    pub(crate) fn set_rhythms(&mut self, rhythms: &'a [Rhythm], pauses: Pauses) {
        (self.live.rhythms, self.live.pauses) = (Counts::of(rhythms), pauses);
    }

    pub(crate) fn set_payloads(&mut self, payloads: &'a [Payload]) {
        self.live.payloads = bytemuck::must_cast_slice(payloads);
    }

    /// Refuses keys, senders and timing that do not go with the automaton.
    pub(crate) fn check_live(&self) -> Result<()> {
        let Live { keys, senders, steps, periods, rhythms, payloads, tick_nanos, .. } = &self.live;
        let alphabet = self.dfa.alphabet();
        let covers = |symbols: usize| symbols == 0 || (alphabet..0xFFFF).contains(&symbols);
        let edges = if *tick_nanos == 0 { 0 } else { self.dfa.edge_count() };
        let is_sound = covers(keys.words.len())
            && covers(senders.words.len())
            && self.senders() <= senders.words.len().max(1)
            && (steps.words.is_empty() || steps.words.len() == 3 * edges)
            && payloads.len().is_multiple_of(size_of::<Payload>())
            && rhythms.words.len().is_multiple_of(6)
            && periods.words.len().is_multiple_of(4)
            && (*tick_nanos > 0 || periods.words.len() + rhythms.words.len() == 0);
        if is_sound { Ok(()) } else { Err(Error::Malformed) }
    }

    /// Whether it takes a [`live::Monitor`](crate::live::Monitor) to check all that it says.
    pub fn is_live(&self) -> bool {
        self.mode == Mode::Stream
            || self.has_senders()
            || self.live.tick_nanos > 0
            || self.has_payloads()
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

    /// For how many symbols it lists a sender.
    pub(super) fn listed_symbols(&self) -> usize {
        self.live.senders.words.len()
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

    /// Whether it has a list of limits for its edges.
    pub fn has_steps(&self) -> bool {
        !self.live.steps.words.is_empty()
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

    /// Whether it has a list of rhythms.
    pub fn has_rhythms(&self) -> bool {
        !self.live.rhythms.words.is_empty()
    }

    /// The limits of `symbol` over many of its occurrences.
    pub fn rhythm(&self, symbol: Symbol) -> Rhythm {
        self.live.rhythms.record::<6>(symbol.into()).map_or(Rhythm::FREE, bytemuck::must_cast)
    }

    /// What may happen to all traffic at once.
    pub fn pauses(&self) -> Pauses {
        self.live.pauses
    }

    /// Whether it has a list of rules for payloads.
    pub fn has_payloads(&self) -> bool {
        !self.live.payloads.is_empty()
    }

    /// The rules for the payloads of `symbol`.
    pub fn payload(&self, symbol: Symbol) -> Payload {
        let mut all = self.live.payloads.chunks_exact(size_of::<Payload>());
        let bytes = all.nth(symbol.into()).unwrap_or_default();
        bytemuck::try_pod_read_unaligned(bytes).unwrap_or(Payload::FREE)
    }

    /// Its lists where they lie, if this processor can read them there.
    pub(crate) fn lists(&self) -> Option<Lists<'a>> {
        let Live { periods, rhythms, payloads, steps, .. } = &self.live;
        Some(Lists {
            keys: self.live.keys.in_place()?,
            periods: periods.in_place()?,
            rhythms: rhythms.in_place()?,
            payloads: bytemuck::try_cast_slice(payloads).ok()?,
            steps: steps.in_place()?,
        })
    }

    /// The same with the limits of the edges of another table.
    pub(super) fn with_steps(mut self, steps: &'a [Step]) -> Self {
        self.live.steps = Counts::of(steps);
        self
    }
}
