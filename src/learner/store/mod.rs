//! The store: the traces that the learner remembers, and the graph that counts them.

pub(super) mod compress;
pub(super) mod graph;
pub(super) mod index;
pub(super) mod links;
pub(super) mod log;
pub(super) mod record;
pub(super) mod text;
