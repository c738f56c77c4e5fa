//! The whole model: an automaton with its names, counts, trust and mode.
//!
//! A [`Model`] is a view, like the [`Dfa`](crate::Dfa) inside it. It can be saved, written as text, compared
//! by name, pruned, and asked how likely a trace is.
//!
//! ```
//! use posigram::learner::{Learner, Settings};
//! use posigram::model::{Scorer, SymbolTable};
//!
//! let (mut block, mut room) = ([0; 1024], [0; 64]);
//! let mut learner = Learner::new(&mut block, Settings::default())?;
//! let mut symbols = SymbolTable::new(&mut room);
//! for _ in 0..100 {
//!     learner.feed(&[symbols.intern("open")?, symbols.intern("close")?])?;
//! }
//! let model = learner.model()?.with_names(&symbols)?;
//!
//! let mut dot = Vec::new();
//! model.write_dot(|part| Ok(dot.extend(part)))?;
//! assert!(String::from_utf8(dot).unwrap().contains("s0 -> s1 [label=\"open\""));
//!
//! let mut tables = [0; 64];
//! let scorer = Scorer::new(model, &mut tables)?;
//! assert!(scorer.score(&[0, 1]).log_probability > scorer.score(&[1, 0]).log_probability);
//! # Ok::<(), posigram::Error>(())
//! ```

mod busy;
mod changes;
mod compare;
pub(crate) mod contexts;
mod file;
mod keys;
mod limits;
mod lists;
mod live;
mod mealy;
mod merge;
mod name_list;
mod names;
mod pairing;
mod payload;
mod prune;
mod reading;
mod sample;
mod score;
mod sets;
mod symbols;
pub(crate) mod tree;
mod verdict;
mod view;
mod write;

pub use changes::{Change, Limit};
pub use contexts::{CONTEXT_DEPTH, Context, Cursor};
pub use keys::Keys;
pub use limits::{Pauses, Period, Rhythm, Step};
pub(crate) use live::Lists;
pub use mealy::Response;
pub use name_list::{Name, Names};
pub use pairing::Side;
pub use payload::{Counter, Cycle, Payload};
pub use sample::Sampler;
pub use score::{Prediction, Score, Scorer};
pub use symbols::SymbolTable;
pub use verdict::Verdict;
pub use view::{Mode, Model, THIN_COUNT, Transition, Trust};
pub use write::{DOT_START, MAX_ARROWS, MAX_MERMAID_BYTES};
