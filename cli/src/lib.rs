//! The `posigram` command, as a library, so that its readers can be tested and fuzzed.
//!
//! [`commands`] has a module for each subcommand. They read [`traces`], hand them to the `posigram`
//! crate, and write a [`model`] or question a [`language`].

#![forbid(unsafe_code)]

pub mod commands;
pub mod console;
pub mod denis;
pub mod files;
pub mod grammar;
pub mod language;
pub mod live;
pub mod memory;
pub mod model;
pub mod state;
pub mod symbols;
pub mod text;
pub mod traces;
