//! What automata and grammars have in common.

use anyhow::Result;
use posigram::Symbol;
use posigram::rand_pcg::Pcg32;
use posigram_files::symbols::Symbols;

/// A set of traces.
pub trait Language {
    /// The names of its symbols.
    fn symbols(&self) -> &Symbols;

    /// Why `trace` is not in the set, or `None` if it is. The trace may hold symbols beyond
    /// [`Self::symbols`], which nothing accepts.
    fn rejection(&mut self, trace: &[Symbol]) -> Result<Option<Rejection>>;

    /// A random trace of the set.
    fn generate(&mut self, rng: &mut Pcg32) -> Result<Vec<Symbol>>;
}

/// Where a trace goes wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// How many symbols are right: the index of the wrong one, or the length of a trace that ends
    /// too early.
    pub position: usize,
    /// The symbols that are allowed there.
    pub expected: Vec<Symbol>,
    /// Whether a trace may end there.
    pub may_end: bool,
}
