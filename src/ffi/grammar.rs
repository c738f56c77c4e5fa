//! Grammars and their learner, for C.

pub mod learner;
pub mod rules;
pub mod teacher;
