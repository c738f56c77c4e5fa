//! The events of a file as the library takes them: symbols that belong to senders, and times in ticks.

mod clock;
mod senders;

pub use self::clock::{Clock, duration, seconds};
pub use self::senders::{Senders, has_senders_in_names};
