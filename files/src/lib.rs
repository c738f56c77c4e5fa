//! Files of [`traces`] and of [`model`]s, for the `posigram` command, Python and Rust programs.

#![forbid(unsafe_code)]

pub mod files;
pub mod live;
pub mod memory;
pub mod model;
pub mod state;
pub mod symbols;
pub mod text;
pub mod traces;
