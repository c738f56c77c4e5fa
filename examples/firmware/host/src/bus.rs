//! A live bus for a board: frames with their times. `c/bus.h` is the other end.

use crate::board::Board;
use crate::input::Input;

/// The simulated processor runs one instruction in each cycle.
const INSTRUCTIONS_IN_MILLISECOND: f64 = 16_000.0;

/// What the host sends after the settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    /// A raw identifier, and the microseconds since the frame before.
    Frame(u32, u32),
    /// Another recording begins.
    Gap,
    /// End the present phase of learning.
    Advance,
    /// Finish learning. The bus pauses for that.
    Watch,
}

/// The settings of `c/live.c`, as `PosigramWatcherSettings` has them. Zero is the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub sender_mask: u32,
    pub timing: bool,
    pub one_in: u32,
    pub keys: u32,
    pub senders: u32,
    pub edges: u32,
    /// By default, all the RAM that is left.
    pub learner: u32,
}

impl Input {
    /// For the firmware that learns a live bus.
    pub fn watcher(settings: Settings) -> Self {
        let Settings { sender_mask, timing, one_in, keys, senders, edges, learner } = settings;
        Self::default().with([sender_mask, timing.into(), one_in, keys, senders, edges, learner])
    }

    /// Adds all the traffic of a bus.
    pub fn bus(self, board: Board, news: &[News]) -> Self {
        const QUIT: u32 = 5;
        let ticks = (board.ticks_per_instruction() * INSTRUCTIONS_IN_MILLISECOND).round() as u32;
        let messages = news.iter().flat_map(|news| match *news {
            News::Frame(id, micros) => vec![0, id, micros],
            News::Gap => vec![1],
            News::Advance => vec![3],
            News::Watch => vec![4],
        });
        self.with([ticks]).with(messages).with([QUIT])
    }
}
