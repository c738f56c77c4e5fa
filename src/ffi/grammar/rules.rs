//! Grammars: building, running, tidying and drawing from them.

use core::ffi::c_void;

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use crate::Symbol;
use crate::ffi::arguments::{
    array, array_mut, block, check, check_apart, deliver, noting_need, output,
};
use crate::ffi::handle::{self, Handle};
use crate::ffi::{Outcome, Status, status};
use crate::grammar::{Generator, Grammar, Recognizer, Rule};
use crate::limits::check_symbol;

/// A context-free grammar: a view of rules that are sorted by their fields, and distinct.
///
/// Read the fields to save it, and fill them to load it. The rules may lie in flash; each call
/// checks them.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramGrammar {
    /// The rules.
    pub rules: *const Rule,
    /// Their number.
    pub count: usize,
    /// Not zero if the language has the empty word, which no rule derives.
    pub empty_word: u8,
}

impl PosigramGrammar {
    unsafe fn read<'a>(grammar: *const Self) -> Outcome<Grammar<'a>> {
        check(grammar)?;
        // SAFETY: the pointer is checked, and the caller vouches for it and for the rules.
        let (rules, empty_word) = unsafe {
            let Self { rules, count, empty_word } = *grammar;
            (array(rules, count)?, empty_word != 0)
        };
        Ok(Grammar::from_sorted(rules)?.with_empty_word(empty_word))
    }

    /// The same, for work in `size` bytes at `memory`, which must not hold the rules.
    unsafe fn beside<'a>(
        grammar: *const Self,
        memory: *const c_void,
        size: usize,
    ) -> Outcome<Grammar<'a>> {
        // SAFETY: the caller vouches for the grammar.
        let grammar = unsafe { Self::read(grammar) }?;
        check_apart(grammar.rules(), memory, size).map(|()| grammar)
    }
}

impl From<Grammar<'_>> for PosigramGrammar {
    fn from(grammar: Grammar<'_>) -> Self {
        let (rules, empty_word) = (grammar.rules(), grammar.has_empty_word().into());
        Self { rules: rules.as_ptr(), count: rules.len(), empty_word }
    }
}

/// Makes a grammar of rules in any order. It sorts them in place, and points to them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_build(
    rules: *mut Rule,
    count: usize,
    empty_word: u8,
    grammar: *mut PosigramGrammar,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let place = output(grammar)?;
        place
            .write(Grammar::new(array_mut(rules, count)?)?.with_empty_word(empty_word != 0).into());
        Ok(())
    })
}

/// The bytes in which `posigram_grammar_accepts` can run any word of up to `length` symbols.
///
/// Unless the grammar is simple this grows with the square of the length, and most words need far
/// less: start small, and on `POSIGRAM_BLOCK_TOO_SMALL` ask `posigram_block_needed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_accepts_memory(
    grammar: *const PosigramGrammar,
    length: usize,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?.write(Recognizer::memory_for(PosigramGrammar::read(grammar)?, length));
        Ok(())
    })
}

/// Runs a word. `POSIGRAM_OK` if the grammar derives it, `POSIGRAM_REJECTED` if not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_accepts(
    grammar: *const PosigramGrammar,
    word: *const Symbol,
    length: usize,
    memory: *mut c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let (grammar, word) =
            (PosigramGrammar::beside(grammar, memory, size)?, array(word, length)?);
        check_apart(word, memory, size)?;
        word.iter().copied().try_for_each(check_symbol)?;
        let verdict = grammar.accepts(word, block(memory, size)?);
        noting_need(memory, size, verdict)?.then_some(()).ok_or(Status::Rejected)
    })
}

/// The bytes that `posigram_grammar_tidy` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_tidy_memory(
    grammar: *const PosigramGrammar,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?.write(PosigramGrammar::read(grammar)?.memory_to_tidy());
        Ok(())
    })
}

/// Writes the same language in `memory`: without useless rules, with nonterminals that have the
/// same rules merged, and numbered breadth-first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_tidy(
    grammar: *const PosigramGrammar,
    memory: *mut c_void,
    size: usize,
    tidy: *mut PosigramGrammar,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let grammar = PosigramGrammar::beside(grammar, memory, size)?;
        let made = grammar.tidy(block(memory, size)?);
        output(tidy)?.write(noting_need(memory, size, made)?.into());
        Ok(())
    })
}

/// Draws seeded words of a grammar.
pub struct PosigramGrammarGenerator {
    generator: Generator<'static>,
    rng: Pcg32,
}

impl Handle for PosigramGrammarGenerator {
    const TAG: [u8; 4] = *b"drve";
}

/// Makes a generator in `memory`. The rules must outlive it.
///
/// It takes `POSIGRAM_HANDLE_BYTES`, 8 bytes for each nonterminal, and 2 for each symbol of its
/// longest word. On `POSIGRAM_BLOCK_TOO_SMALL`, ask `posigram_block_needed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_generator_create(
    memory: *mut c_void,
    size: usize,
    grammar: *const PosigramGrammar,
    seed: u64,
    generator: *mut *mut PosigramGrammarGenerator,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        match PosigramGrammar::beside(grammar, memory, size) {
            Err(refusal) => refusal,
            Ok(grammar) => handle::create(memory, size, generator, |arena| {
                let generator = noting_need(memory, size, Generator::in_arena(grammar, arena))?;
                Ok(PosigramGrammarGenerator { generator, rng: Pcg32::seed_from_u64(seed) })
            }),
        }
    }
}

/// Draws the next word. If it does not fit, the next call draws it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_generator_next(
    generator: *mut PosigramGrammarGenerator,
    word: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::change(generator, |this| {
            let mut rng = this.rng.clone();
            deliver(this.generator.word(&mut rng).iter().copied(), word, capacity, length)?;
            this.rng = rng;
            Ok(())
        })
    }
}
