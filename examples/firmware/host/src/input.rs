//! What the host sends to a board. `c/wire.h` is the other end.

use posigram::Symbol;
use posigram::denis::Settings;

const END_OF_TRACE: u32 = 0;
const START_WATCHING: u32 = 1;
const QUIT: u32 = 2;
const FIRST_SYMBOL: u32 = 3;

/// The emulated microbit runs 125,000 instructions in this time.
pub const WATCHDOG_MICROSECONDS: u32 = 16_000;

/// The symbols of one trace.
pub type Trace = Vec<Symbol>;

/// The settings of a program, then the traces to learn from, then those to watch.
#[derive(Default)]
pub struct Input(Vec<u8>);

impl Input {
    /// For the default learner, in a block of `memory` bytes. It starts to watch by itself when
    /// the chance of rejecting a good trace is down to `enough`.
    pub fn learner(memory: usize, open_ended: bool, enough: Option<f32>) -> Self {
        Self(Vec::new()).with([memory as u32, open_ended.into(), enough.map_or(0, f32::to_bits)])
    }

    /// For T and A on so many `traces`, in a block of `memory` bytes, with a watchdog that waits
    /// `patience` microseconds.
    pub fn denis(memory: usize, settings: &Settings, traces: usize, patience: u32) -> Self {
        let threshold = settings.threshold.map_or(0, f64::to_bits);
        Self(Vec::new())
            .with([memory, settings.max_states, settings.alphabet, traces].map(|size| size as u32))
            .with([threshold as u32, (threshold >> 32) as u32, patience])
    }

    /// For a program whose one setting is a size: that of its block, or of the model in flash.
    pub fn sized(size: usize) -> Self {
        Self(Vec::new()).with([size as u32])
    }

    /// Adds all the traffic.
    pub fn traffic(self, learned: &[Trace], watched: &[Trace]) -> Self {
        self.with(messages(learned)).with([START_WATCHING]).with(messages(watched)).with([QUIT])
    }

    /// What the board reads.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn with(mut self, numbers: impl IntoIterator<Item = u32>) -> Self {
        for mut number in numbers {
            while number >= 0x80 {
                self.0.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.0.push(number as u8);
        }
        self
    }
}

fn messages(traces: &[Trace]) -> impl Iterator<Item = u32> {
    traces.iter().flat_map(|trace| {
        trace.iter().map(|&symbol| FIRST_SYMBOL + u32::from(symbol)).chain([END_OF_TRACE])
    })
}
