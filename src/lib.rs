#![doc = include_str!("../docs/rust.md")]
#![cfg_attr(not(test), no_std)]
#![deny(unsafe_code)]
#![warn(missing_docs)]

mod crc;
pub mod denis;
pub mod dfa;
mod envelope;
mod error;
mod events;
#[cfg(feature = "ffi")]
pub mod ffi;
pub mod grammar;
pub mod learner;
pub mod limits;
pub mod live;
pub mod memory;
pub mod model;
pub mod owned;
mod random;
mod sort;
pub mod suite;
mod tables;
pub mod text;
pub mod traffic;

pub use dfa::{Dfa, ModelFile, Monitor};
pub use error::{Error, Result};
pub use limits::{State, Symbol};
pub use model::Model;
pub use {rand_core, rand_pcg};
