//! Live traffic: streams, gaps, raw identifiers, many conversations, senders, timing and payloads.
//!
//! A [`Monitor`] watches with a model that it is given. A [`Watcher`] learns that model from the
//! traffic itself, and never holds the traffic up. `docs/live.md` explains both.
//!

mod alarm;
mod edges;
mod incidents;
mod monitor;
mod order;
mod room;
mod watcher;

pub use alarm::{Alarm, Event, Incident, Kind};
pub use incidents::MOST_INCIDENTS;
pub use monitor::Monitor;
#[cfg(feature = "ffi")]
pub(crate) use watcher::Note;
pub use watcher::{BACKLOG, Checker, Link, Phase, Settings, Status, Trainer, Watcher};

pub use crate::events::cases::{Arrival, Outcome, Turn};
pub use crate::model::Keys;
