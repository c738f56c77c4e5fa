//! Files of [`traces`] and of [`model`]s, for the `posigram` command, Python and Rust programs.

#![forbid(unsafe_code)]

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
