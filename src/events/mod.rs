//! What is kept while events pass: the open cases, the clock of a stream, and each symbol's beat.
//!
//! Learning and monitoring both measure traffic with these, and none depends on a model's limits. So a
//! limit that covers what learning measured raises no alarm on the same traffic.

pub(crate) mod beat;
pub(crate) mod cases;
pub(crate) mod pace;
