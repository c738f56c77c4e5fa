//! Construction: from the log to a graph in which every edge has a target.
//!
//! [`schedule`] says what is done when. The other modules are its tasks, and what those work on.

mod audit;
pub(super) mod brief;
mod candidate;
mod choose;
mod compare;
mod cost;
mod distinguish;
pub(super) mod exclude;
mod frontier;
pub(super) mod join;
pub(super) mod locate;
pub(super) mod passages;
mod phase;
pub(super) mod replay;
pub(super) mod requests;
pub(super) mod reroot;
pub(super) mod schedule;
pub(super) mod screen;
mod stage;
pub(super) mod sweep;
pub(super) mod tree;
pub(super) mod weights;
pub(super) mod workspace;
