//! Posigram watches good traces and learns the state machine behind them, in memory that the
//! caller lends. It needs no allocator and no operating system.

#![cfg_attr(not(test), no_std)]
#![deny(unsafe_code)]
#![warn(missing_docs)]

mod crc;
pub mod denis;
pub mod dfa;
mod error;
#[cfg(feature = "ffi")]
pub mod ffi;
pub mod grammar;
pub mod learner;
pub mod limits;
pub mod memory;
mod random;

pub use dfa::{Dfa, ModelFile, Monitor};
pub use error::{Error, Result};
pub use limits::{State, Symbol};
pub use {rand_core, rand_pcg};
