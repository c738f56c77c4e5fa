//! A live bus for a board: frames with their times. `c/bus.h` is the other end.

use crate::board::Board;
use crate::input::Input;

/// The simulated processor runs one instruction in each cycle.
const INSTRUCTIONS_IN_MILLISECOND: f64 = 16_000.0;

/// A logger may stamp many frames alike. On the wire, a frame of 8 bytes takes this long at 1 Mbit/s.
const SHORTEST_MICROS: u32 = 111;

/// What the host sends after the settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum News {
    /// A raw identifier, the microseconds since the frame before by a clock that may step back, and a
    /// payload.
    Frame(u32, u32, Vec<u8>),
    /// The recorder has lost frames.
    Gap,
    /// A recording has ended.
    End,
    /// Finish learning. The bus pauses for that.
    Watch,
}

/// The settings of `c/live.c`, as `PosigramWatcherSettings` has them. Zero is the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub sender_mask: u32,
    pub timing: bool,
    pub payload: u32,
    pub one_in: u32,
    pub keys: u32,
    pub senders: u32,
    pub edges: u32,
    /// By default, all the RAM that is left.
    pub learner: u32,
}

impl Input {
    /// For the firmware that learns a live bus while it watches.
    pub fn watcher(settings: Settings) -> Self {
        let Settings { sender_mask, timing, payload, one_in, keys, senders, edges, learner } =
            settings;
        Self::default().with([
            sender_mask,
            timing.into(),
            payload,
            one_in,
            keys,
            senders,
            edges,
            learner,
        ])
    }

    /// For the one that only learns.
    pub fn bus_learner(settings: Settings) -> Self {
        Self::default().with([settings.timing.into(), settings.payload, settings.keys])
    }

    /// Adds all the traffic of a bus.
    pub fn bus(self, board: Board, news: &[News]) -> Self {
        const QUIT: u32 = 5;
        let ticks = (board.ticks_per_instruction() * INSTRUCTIONS_IN_MILLISECOND).round() as u32;
        // How far the frames have fallen behind their stamps, by taking their time on the wire.
        let mut behind = 0;
        let messages = news.iter().flat_map(|news| match news {
            News::Frame(id, micros, payload) => {
                let gap = (*micros as i32).max(0) as u32;
                let wait = gap.saturating_sub(behind).max(SHORTEST_MICROS);
                behind = behind + wait - gap;
                let head = [0, *id, *micros, wait, payload.len() as u32];
                head.into_iter().chain(payload.iter().map(|&byte| byte.into())).collect()
            }
            News::Gap => vec![1],
            News::End => vec![3],
            News::Watch => vec![4],
        });
        self.with([ticks]).with(messages).with([QUIT])
    }
}
