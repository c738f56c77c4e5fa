//! What `check` and `generate` ask of a model, be it an automaton or a grammar.

pub mod set;

use std::path::Path;

use anyhow::{Context, Result};
use posigram::dfa::Generator;
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Monitor, Symbol};
use posigram_files::model::Document;
use posigram_files::symbols::Symbols;
use posigram_files::{files, memory};

pub use self::set::{Language, Rejection};
use crate::grammar;

/// Lends the automaton or the grammar at `path` to `work`.
pub fn with<T>(path: &Path, work: impl FnOnce(&mut dyn Language) -> Result<T>) -> Result<T> {
    lend(crate::models::open(path)?, path, work)
}

/// The same for a `document` that was read from `path`.
pub fn lend<T>(
    document: Document,
    path: &Path,
    work: impl FnOnce(&mut dyn Language) -> Result<T>,
) -> Result<T> {
    match document {
        Document::Grammar(document) => {
            work(&mut *grammar::load(&document).with_context(|| files::input_name(path))?)
        }
        Document::Automaton(model) => {
            let dfa = model.view().dfa();
            let mut block = memory::block(Generator::memory_for(dfa))?;
            let generator = Generator::new(dfa, &mut block);
            work(&mut Automaton { symbols: &model.symbols, dfa, generator })
        }
    }
}

struct Automaton<'a> {
    symbols: &'a Symbols,
    dfa: Dfa<'a>,
    /// An automaton that accepts nothing has none, but can still reject.
    generator: posigram::Result<Generator<'a>>,
}

impl Language for Automaton<'_> {
    fn symbols(&self) -> &Symbols {
        self.symbols
    }

    fn rejection(&mut self, trace: &[Symbol]) -> Result<Option<Rejection>> {
        let mut monitor = Monitor::new(self.dfa);
        let position = trace.iter().take_while(|&&symbol| monitor.push(symbol)).count();
        let may_end = monitor.may_end();
        let is_rejected = position < trace.len() || !may_end;
        Ok(is_rejected.then(|| Rejection {
            position,
            expected: monitor.allowed().collect(),
            may_end,
        }))
    }

    fn generate(&mut self, rng: &mut Pcg32) -> Result<Vec<Symbol>> {
        Ok(self.generator.as_ref().map_err(|error| *error)?.word(rng).collect())
    }
}
