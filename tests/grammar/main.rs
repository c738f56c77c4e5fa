//! Grammars and their learner.

mod errors;
mod exact;
mod grammars;
mod pac;
mod partitions;
mod support;
