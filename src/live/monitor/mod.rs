//! The monitor of live traffic.

mod limits;
mod lookup;
mod state;

// These add to `Monitor`.
mod beats;
mod checking;
mod conversations;
mod deadlines;

pub use state::Monitor;
