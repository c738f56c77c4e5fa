//! The algorithms of François Denis, *Learning Regular Languages from Simple Positive Examples*,
//! as published and for any alphabet.
//!
//! Algorithm T, the [`Learner`], turns examples into a [`PairSet`]. Algorithm A,
//! [`PairSet::automaton`], turns a positive teaching set into its automaton, and names the
//! [`Flaw`] of any other set. A [`Plan`] says how many words and bytes that takes.
//!
//! The other side of the lesson is here too: the [`Teacher`], [`sources`] of simple examples, and
//! the paper's [`encoding`] of automata.
//!
//! ```
//! use posigram::denis::{Learner, Plan, Settings};
//!
//! // At most 2 states and 2 letters. With `search: true`, it would find a threshold by itself.
//! let settings = Settings { phase_one: Some(7), phase_two: Some(7), ..Settings::new(2, 2) };
//! let plan = Plan::new(&Settings { threshold: Some(0.1), ..settings })?;
//! let mut block = [0; 512];
//! let mut learner = Learner::new(&plan, &mut block)?;
//!
//! let examples: [&[u16]; 7] =
//!     [&[1], &[0, 1], &[1, 1], &[0, 0, 1], &[0, 1, 1], &[1, 0, 1], &[1, 1, 1]];
//! for word in examples.iter().chain(&examples) {
//!     learner.push(word)?;
//! }
//!
//! // The words that end in 1.
//! let model = learner.model()?;
//! assert!(model.accepts(&[0, 1, 1, 0, 0, 1]));
//! assert!(!model.accepts(&[1, 0]));
//! # Ok::<(), posigram::Error>(())
//! ```

mod bits;
mod check;
mod counters;
mod flaw;
mod forest;
mod fresh;
mod learner;
mod levels;
mod pairs;
mod plan;
mod quotient;
mod search;
mod selection;
mod separation;
mod snapshot;
mod tally;
mod teacher;

pub mod encoding;
pub mod sources;

pub use flaw::{Flaw, Refusal};
pub use forest::Word;
pub use learner::Learner;
pub use pairs::PairSet;
pub use plan::{BadSetting, MAX_PHASE_ONE, Plan, Settings};
pub use tally::{Phase, Progress};
pub use teacher::Teacher;
