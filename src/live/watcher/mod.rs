//! Learning from live traffic while watching it.

// Each module imports only from those above it.
mod note;
mod queue;
mod settings;
mod status;

mod front;
mod link;
mod rounds;

mod halves;
mod whole;

pub use halves::{Checker, Trainer};
pub use link::{BACKLOG, Link};
pub use settings::Settings;
pub use status::{Phase, Status};
pub use whole::Watcher;

#[cfg(feature = "ffi")]
pub(crate) use note::Note;
