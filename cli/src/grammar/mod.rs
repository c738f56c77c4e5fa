//! `posigram grammar`, and grammars as models.

mod file;
mod learn;
mod model;
mod oracle;
mod program;
mod teacher;

pub use self::file::load;
pub use self::learn::{Args, run};
