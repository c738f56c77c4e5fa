//! Grammars and their learner.

mod alphabets;
mod errors;
mod exact;
mod grammars;
mod pac;
mod partitions;
mod support;
