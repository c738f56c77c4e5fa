//! A grammar with names, as `check` and `generate` run it.

use anyhow::{Context, Result};
use posigram::grammar::{Generator, Grammar, Recognizer, Rule};
use posigram::rand_pcg::Pcg32;
use posigram::{Error, Symbol};
use posigram_files::memory;
use posigram_files::symbols::Symbols;

use crate::language::set::{Language, Rejection};

/// What stands between two symbols, unless a grammar says otherwise.
pub const BLANK: &str = " ";

/// The most memory that one trace may take.
const LARGEST_BLOCK: usize = 1 << 30;

/// A grammar that owns its rules.
pub struct Model {
    pub symbols: Symbols,
    /// What stands between two symbols in the text that the oracle judged.
    pub separator: String,
    rules: Vec<Rule>,
    empty_word: bool,
    /// Lent to the recogniser or the generator, and replaced when they ask for more.
    block: Vec<u32>,
}

impl Model {
    pub fn new(grammar: Grammar, symbols: Symbols, separator: &str) -> Self {
        let (rules, empty_word) = (grammar.rules().to_vec(), grammar.has_empty_word());
        Self { symbols, separator: separator.to_owned(), rules, empty_word, block: Vec::new() }
    }

    pub fn grammar(&self) -> Result<Grammar<'_>> {
        Ok(Grammar::from_sorted(&self.rules)?.with_empty_word(self.empty_word))
    }

    fn run<T>(
        &mut self,
        mut work: impl FnMut(Grammar, &mut [u32]) -> posigram::Result<T>,
    ) -> Result<T> {
        let grammar = Grammar::from_sorted(&self.rules)?.with_empty_word(self.empty_word);
        loop {
            match work(grammar, &mut self.block) {
                Err(Error::BlockTooSmall { needed }) if needed <= LARGEST_BLOCK => {
                    self.block = memory::block(needed.next_power_of_two())?;
                }
                outcome => return Ok(outcome?),
            }
        }
    }
}

/// A symbol as the oracle reads it. Where blanks separate symbols, that is as in a file of traces.
pub fn spell(symbols: &Symbols, symbol: Symbol, separator: &str) -> String {
    if separator == BLANK { symbols.word(symbol) } else { symbols.name(symbol).to_owned() }
}

impl Language for Model {
    fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    fn rejection(&mut self, trace: &[Symbol]) -> Result<Option<Rejection>> {
        let alphabet = 0..self.symbols.len() as Symbol;
        let outcome = self.run(|grammar, block| {
            let mut recognizer = Recognizer::new(grammar, block)?;
            let mut position = 0;
            while position < trace.len() && recognizer.push(trace[position])? {
                position += 1;
            }
            let may_end = recognizer.may_end();
            Ok((position < trace.len() || !may_end).then(|| {
                let expected = alphabet.clone().filter(|&next| recognizer.allows(next)).collect();
                Rejection { position, expected, may_end }
            }))
        });
        outcome.context("the trace is too long for so ambiguous a grammar")
    }

    fn generate(&mut self, rng: &mut Pcg32) -> Result<Vec<Symbol>> {
        self.run(|grammar, block| Ok(Generator::new(grammar, block)?.word(rng).to_vec()))
    }
}
