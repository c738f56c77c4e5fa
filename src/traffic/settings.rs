//! What is learned from traffic, and how much room there is for it.

use crate::learner::{self};
use crate::limits::MAX_SYMBOL;
use crate::model::{Mode, Payload};

/// What tells senders apart. Each sender has a machine of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Senders {
    /// All traffic is that of one.
    #[default]
    One,
    /// Each symbol is a sender. In a stream that leaves no order to learn, only timing and payloads.
    Each,
    /// These bits of a key.
    Mask(u32),
    /// The end of a symbol's name: the event `E` of the sender `S` is called `E@S`, or just `E` if the
    /// two are the same.
    Named,
}

/// What is learned. The default is the order of events in sessions, and no more.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Settings {
    /// What the start and the end of a case mean.
    pub mode: Mode,
    /// What tells senders apart.
    pub senders: Senders,
    /// Whether to learn limits on times and loops.
    pub timing: bool,
    /// The nanoseconds in a tick of the events' times: 1,000.
    pub tick_nanos: u32,
    /// In how many bytes of each payload to look for fields, up to 64. With zero, payloads play no
    /// part. They need a stream of one case at a time.
    pub payload: usize,
    /// That of the [learner](learner::Settings::risk).
    pub risk: f32,
}

impl Default for Settings {
    fn default() -> Self {
        let (mode, risk) = (Mode::Sessions, learner::Settings::default().risk);
        Self { mode, senders: Senders::One, timing: false, tick_nanos: 1000, payload: 0, risk }
    }
}

impl Settings {
    /// Those for a bus on which each key is sent by itself, with payloads of up to `bytes` bytes.
    pub fn bus(bytes: usize) -> Self {
        let (mode, senders) = (Mode::Stream, Senders::Each);
        Self { mode, senders, timing: true, payload: bytes, ..Self::default() }
    }

    /// Whether there is no order to learn, and so no learner.
    pub const fn is_unordered(&self) -> bool {
        matches!((self.mode, self.senders), (Mode::Stream, Senders::Each))
    }

    pub(super) fn for_learner(&self) -> learner::Settings {
        learner::Settings { open_ended: self.mode != Mode::Sessions, risk: self.risk }
    }
}

/// How much there is room for. A host can ask for much, since only what is used is touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Room {
    /// The most symbols: 32.
    pub symbols: usize,
    /// The bytes in all their names: none.
    pub text: usize,
    /// The most senders, if a mask or names tell them apart: 32.
    pub senders: usize,
    /// The most cases that are open at once: 1.
    pub cases: usize,
    /// The most pairs of symbols whose times are measured: 128. Others get no limits.
    pub pairs: usize,
    /// The most events that wait for the learner, at least 16: 256. Senders and open cases wait there
    /// for their turn.
    pub queue: usize,
    /// The bytes in the learner's block: 8 KiB.
    pub learner: usize,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            symbols: 32,
            text: 0,
            senders: 32,
            cases: 1,
            pairs: 128,
            queue: 256,
            learner: 8 << 10,
        }
    }
}

impl Room {
    /// Room for all that a model can hold, beside a learner of so many bytes.
    pub fn ample(learner: usize) -> Self {
        let symbols = usize::from(MAX_SYMBOL) + 1;
        Self {
            symbols,
            text: 1 << 27,
            senders: symbols,
            cases: 1,
            pairs: 1 << 16,
            queue: 1 << 22,
            learner,
        }
    }

    pub(super) fn senders_for(&self, settings: &Settings) -> usize {
        match settings.senders {
            Senders::One => 1,
            Senders::Each => self.symbols,
            Senders::Mask(_) | Senders::Named => self.senders.min(self.symbols),
        }
    }

    pub(super) fn suits(&self, settings: &Settings) -> bool {
        let has_payloads = settings.mode == Mode::Stream && self.cases == 1;
        (1..=usize::from(MAX_SYMBOL) + 1).contains(&self.symbols)
            && self.senders_for(settings) > 0
            && (1..1 << 24).contains(&self.cases)
            && ((16..1 << 30).contains(&self.queue) || settings.is_unordered())
            && (settings.payload == 0 || has_payloads && settings.payload <= Payload::MOST_BYTES)
            && settings.tick_nanos > 0
    }
}
