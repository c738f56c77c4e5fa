//! Those whom the learner asks.
//!
//! An error from any of them ends the learning and comes back unchanged. The one meant for that is
//! [`crate::Error::TeacherFailed`].

use crate::grammar::rules::Grammar;
use crate::{Result, Symbol};

/// Answers membership queries. A closure from a word to a `bool` is an oracle that cannot fail.
pub trait Oracle {
    /// Whether `word` is in the language. It is empty only if an example or counterexample was.
    fn is_member(&mut self, word: &[Symbol]) -> Result<bool>;
}

impl<F: FnMut(&[Symbol]) -> bool> Oracle for F {
    fn is_member(&mut self, word: &[Symbol]) -> Result<bool> {
        Ok(self(word))
    }
}

/// An oracle that also answers equivalence queries.
pub trait Teacher: Oracle {
    /// A word on which `hypothesis` is wrong, or `None` if it is right. Short ones save queries.
    fn counterexample(&mut self, hypothesis: Grammar<'_>) -> Result<Option<&[Symbol]>>;
}

/// An oracle that also has an endless supply of random examples.
pub trait Source: Oracle {
    /// A member of the language, drawn independently of the earlier ones.
    fn draw(&mut self) -> Result<&[Symbol]>;
}
