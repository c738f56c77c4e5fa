//! Live traffic: streams, gaps, raw identifiers, many conversations, senders and timing.
//!
//! A [`Monitor`] watches with a model that it is given. A [`Watcher`] learns that model from the
//! traffic itself, and never holds the traffic up. `docs/live.md` explains both.
//!
//! ```
//! use posigram::live::{Event, Kind, Phase, Settings, Watcher};
//!
//! let settings = Settings { timing: true, one_in: 100, ..Settings::default() };
//! let mut block = vec![0; Watcher::memory_for(settings) / 4];
//! let mut watcher = Watcher::new(&mut block, settings)?;
//!
//! // Two identifiers take turns, 5 ms apart.
//! let mut frames = (0..).map(|n| Event::new([0x0C0, 0x1A0][n % 2], 5000 * n as u32));
//! while watcher.status().phase != Phase::Watching {
//!     watcher.push(frames.next().unwrap())?;
//!     watcher.step(1)?;
//! }
//!
//! assert_eq!(watcher.push(frames.next().unwrap())?, None);
//! let after_a_loss = frames.nth(1).unwrap();
//! assert_eq!(watcher.push(after_a_loss)?.unwrap().kind, Kind::Unexpected);
//! # Ok::<(), posigram::Error>(())
//! ```

mod alarm;
mod cases;
mod edges;
mod fitting;
mod keys;
mod monitor;
mod order;
mod queue;
mod timing;
mod watcher;

pub use alarm::{Alarm, Event, Kind};
pub use keys::Keys;
pub use monitor::Monitor;
pub use watcher::{Phase, Settings, Status, Watcher};

use crate::memory::Arena;
use crate::model::{Mode, Model};

/// What the tables of a monitor have room for.
#[derive(Clone, Copy, Debug, Default)]
struct Room {
    states: usize,
    edges: usize,
    symbols: usize,
    senders: usize,
    cases: usize,
    mode: Mode,
    has_keys: bool,
    has_timing: bool,
}

impl Room {
    fn of(model: &Model, cases: usize) -> Self {
        Self {
            states: model.dfa().states(),
            edges: model.dfa().edge_count(),
            symbols: model.dfa().alphabet().max(model.keys().len()),
            senders: model.senders(),
            cases,
            mode: model.mode(),
            has_keys: model.keys().len() > 0,
            has_timing: model.tick_nanos().is_some(),
        }
    }

    /// A lane is the traffic of one sender in one case.
    fn lanes(&self) -> usize {
        product(self.cases, self.senders)
    }
}

/// Hands out the tables of a block or, without one, only adds up their sizes. So the size that is
/// asked for and the tables that are made come from one description.
struct Tables<'a> {
    arena: Option<Arena<'a>>,
    bytes: usize,
}

impl<'a> Tables<'a> {
    fn measuring() -> Self {
        Self { arena: None, bytes: 0 }
    }

    /// The arena must have room for all that is taken.
    fn of(arena: Arena<'a>) -> Self {
        Self { arena: Some(arena), bytes: 0 }
    }

    /// Takes `count` items, which hold whatever the block held.
    #[inline(never)]
    fn take<T: bytemuck::Pod>(&mut self, count: usize) -> &'a mut [T] {
        let bytes = self.bytes(count, size_of::<T>());
        bytemuck::try_cast_slice_mut(bytes).unwrap_or_default()
    }

    #[inline(never)]
    fn bytes(&mut self, count: usize, size: usize) -> &'a mut [u8] {
        let bytes = product(count, size);
        self.bytes = self.bytes.saturating_add(Arena::bytes_for::<u8>(bytes));
        self.arena.as_mut().map(|arena| arena.carve(bytes)).unwrap_or_default()
    }
}

/// The size of a table of `rows` by `columns`. One that is past all memory stays so.
#[inline(never)]
fn product(rows: usize, columns: usize) -> usize {
    rows.saturating_mul(columns)
}

/// One row of a table that has `columns` items in each.
#[cfg_attr(target_os = "none", inline(never))]
fn part<T>(table: &mut [T], row: usize, columns: usize) -> &mut [T] {
    table.get_mut(row * columns..(row + 1) * columns).unwrap_or_default()
}
