//! Deterministic finite automata: what the learners produce, and what can be done with one.

mod builder;
mod canonical;
mod compare;
mod file;
mod generate;
mod minimize;
mod monitor;
mod partition;
mod sorter;
mod survey;
mod table;

pub(crate) use builder::Bookmark;
pub use builder::Builder;
pub use compare::Difference;
pub(crate) use compare::Matching;
pub use file::ModelFile;
pub(crate) use file::SavedNames;
pub use generate::Generator;
pub(crate) use minimize::{Minimizer, NumberedEdges, Progress, Sorted};
pub use monitor::Monitor;
#[cfg(feature = "ffi")]
pub(crate) use monitor::{Index, Place};
pub(crate) use partition::Slot;
pub use table::{Dfa, Edge, Edges};
