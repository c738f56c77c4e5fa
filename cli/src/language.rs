//! What `check` and `generate` ask of a model, be it an automaton or a grammar.

pub mod set;

use std::path::Path;

use anyhow::{Context, Result};
use posigram::dfa::Generator;
use posigram::model::{Mode, Verdict};
use posigram::rand_pcg::Pcg32;
use posigram::{Model, Symbol};
use posigram_files::model::Document;
use posigram_files::symbols::Symbols;
use posigram_files::{files, memory};

pub use self::set::{Language, Rejection};
use crate::grammar;

/// How many random walks may fail to give a trace.
const ATTEMPTS: usize = 10_000;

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
            let (view, dfa) = (model.view(), model.view().dfa());
            let mut block = memory::block(Generator::memory_for(dfa))?;
            let generator = Generator::new(dfa, &mut block);
            work(&mut Automaton { symbols: &model.symbols, view, generator })
        }
    }
}

struct Automaton<'a> {
    symbols: &'a Symbols,
    view: Model<'a>,
    /// An automaton that accepts nothing has none, but can still reject.
    generator: posigram::Result<Generator<'a>>,
}

impl Language for Automaton<'_> {
    fn symbols(&self) -> &Symbols {
        self.symbols
    }

    fn rejection(&mut self, trace: &[Symbol]) -> Result<Option<Rejection>> {
        let (view, Verdict { accepted, position, state }) = (self.view, self.view.check(trace));
        let sender = trace.get(position).map(|&symbol| view.sender(symbol));
        let allowed = view.row(state).map(|edge| edge.symbol).filter(|&symbol| {
            trace.get(position) != Some(&symbol)
                && sender.is_none_or(|it| view.sender(symbol) == it)
        });
        let may_end = view.mode() != Mode::Stream && view.dfa().is_accepting(state);
        Ok((!accepted).then(|| Rejection { position, expected: allowed.collect(), may_end }))
    }

    fn generate(&mut self, rng: &mut Pcg32) -> Result<Vec<Symbol>> {
        let generator = self.generator?;
        accepted(self.view, || generator.word(rng).collect())
    }
}

/// The first of some walks through a model's table that gives a trace of the model.
pub fn accepted(view: Model, mut walk: impl FnMut() -> Vec<Symbol>) -> Result<Vec<Symbol>> {
    let found = (0..ATTEMPTS).map(|_| walk()).find_map(|mut word| {
        word.truncate(view.accepted_length(&word)?);
        Some(word)
    });
    found.context("every random walk broke a limit on a loop, or mixed up senders")
}
