//! The store: the text of the log, and the graph.

pub(super) mod arrange;
pub(super) mod compress;
pub(super) mod followers;
pub(super) mod graph;
pub(super) mod index;
pub(super) mod links;
pub(super) mod record;
pub(super) mod text;
pub(super) mod token;
