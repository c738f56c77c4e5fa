//! The C ABI. `include/posigram.h` is generated from this module.
//!
//! Each function checks its arguments, converts them, and delegates to the safe library.
//!
//! # Safety
//!
//! One contract holds for every function, and the header opens with it: a pointer is null or
//! points to as much memory as its type or its length says, and a block stays alive, in place and
//! untouched for as long as anything made in it is used. A comment that says "the caller vouches"
//! rests on this contract.

#![allow(unsafe_code, clippy::missing_safety_doc)]
#![deny(clippy::undocumented_unsafe_blocks)]

mod arguments;
mod handle;
mod lease;
mod status;
mod view;

// The header declares things in this order.
pub mod version;

pub mod model;

pub mod callback;
pub mod symbols;

pub mod changes;
pub mod details;
pub mod file;
pub mod generator;
pub mod monitor;
pub mod scorer;
pub mod suite;
pub mod write;

pub mod learner;

pub mod traffic;

pub mod live;
pub mod watcher;
pub mod watcher_events;

pub mod denis;
pub mod grammar;

pub use arguments::posigram_block_needed;
use status::Outcome;
pub use status::{Status, posigram_status_message};

/// Runs the body of a C function.
fn status(body: impl FnOnce() -> Outcome) -> Status {
    body().err().unwrap_or(Status::Ok)
}
