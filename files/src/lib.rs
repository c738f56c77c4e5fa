//! Files of [`traces`] and of [`model`]s, for the `posigram` command, Python and Rust programs.

#![forbid(unsafe_code)]

/// The manual's example is compiled as a test.
#[cfg(doctest)]
#[doc = include_str!("../../docs/input.md")]
mod manual {}

pub mod checking;
pub mod files;
pub mod learning;
pub mod live;
pub mod memory;
pub mod model;
mod remembered;
pub mod symbols;
pub mod text;
pub mod traces;
