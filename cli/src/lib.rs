//! The `posigram` command, as a library, so that the Python package can run it too.
//!
//! [`commands`] has a module for each subcommand. They parse flags, call the crates `posigram` and
//! `posigram_files`, and print.

#![forbid(unsafe_code)]

pub mod commands;
pub mod console;
pub mod denis;
pub mod grammar;
pub mod language;
pub mod models;
