//! Learning from traffic: recordings, gaps, cases, senders, times and payloads.
//!
//! [`Traffic`] makes traces of events for the [default learner](crate::learner), measures what an
//! automaton cannot hold, and gives one [`Model`](crate::Model) of it all. The command, Python, C and the
//! watcher all learn through it.
//!
//! ```
//! use posigram::traffic::{Room, Settings, Traffic};
//!
//! let (settings, room) = (Settings::bus(8), Room::default());
//! let mut block = vec![0; Traffic::memory_for(&settings, &room) / 4];
//! let mut traffic = Traffic::new(&mut block, &settings, &room)?;
//!
//! // A frame every 10 ms, with a counter in the low bits of its second byte.
//! for n in 0..100 {
//!     let symbol = traffic.symbol_of_key(0x1DB)?;
//!     traffic.push(symbol, 10_000 * n, 0, &[7, n as u8 % 4])?;
//! }
//!
//! let mut block = vec![0; traffic.memory_for_model()? / 4];
//! let model = traffic.model(&mut block)?;
//! assert_eq!(model.rhythm(0).every, 10_000);
//! assert_eq!(model.payload(0).counter.to_string(), "byte 1, bits 0-1 count 0 to 3");
//! # Ok::<(), posigram::Error>(())
//! ```

// Each module imports only from those above it.
mod fields;
mod margins;
mod profile;
mod queue;
mod settings;

mod alphabet;
mod beats;
mod pairs;

mod state;

// These add to `Traffic`.
mod feeding;
mod modelling;
mod rounds;
mod snapshot;

pub use settings::{Room, Senders, Settings};
pub use state::{Stats, Traffic};
