//! Context-free grammars, and Tajima and Kotani's way to learn one from a teacher.
//!
//! Nested formats are beyond any automaton. Given some examples and a parser that says whether a
//! word is valid, the [`Learner`] finds their [`Grammar`]. A [`Recognizer`] then checks words, and
//! a [`Generator`] makes new ones.
//!
//! ```
//! use posigram::grammar::{Accuracy, Learner, Settings};
//!
//! // Balanced brackets, where 0 opens and 1 closes.
//! let mut parser = |word: &[u16]| {
//!     let step = |depth: u32, &symbol| if symbol == 0 { Some(depth + 1) } else { depth.checked_sub(1) };
//!     word.iter().try_fold(0, step) == Some(0)
//! };
//!
//! let mut block = [0; 4096];
//! let mut learner = Learner::new(&mut block, 2)?;
//! learner.add_example(&[0, 1, 0, 0, 1, 1])?;
//! let grammar = learner.learn_from_examples(&mut parser, Accuracy::default(), &Settings::default())?;
//!
//! assert!(grammar.accepts(&[0, 0, 0, 1, 0, 1, 1, 1], &mut [0; 256])?);
//! assert!(!grammar.accepts(&[0, 0, 1], &mut [0; 256])?);
//! # Ok::<(), posigram::Error>(())
//! ```

mod chart;
mod generator;
mod learner;
mod recognizer;
mod rule;
mod rules;
mod tidy;

pub use generator::Generator;
pub use learner::{
    Accuracy, Budget, Learner, Mode, Oracle, Partition, Report, Settings, Source, Teacher,
};
pub use recognizer::Recognizer;
pub use rule::{NONE, Nonterminal, Rule, START};
pub use rules::Grammar;
