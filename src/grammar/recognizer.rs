//! Whether a grammar derives a word.

use super::chart::Chart;
use super::rule::{Nonterminal, START};
use super::rules::Grammar;
use crate::memory::{Arena, Cells};
use crate::{Error, Result, Symbol};

/// Reads a word a symbol at a time.
///
/// A simple grammar needs a stack, of two bytes for each level of nesting. Any other needs a
/// chart, which grows with the word: in proportion to it when the grammar is nearly
/// deterministic, and with its square at worst.
///
/// ```
/// use posigram::grammar::{Grammar, Recognizer, Rule};
///
/// // S → a S S | b
/// let (a, b) = (0, 1);
/// let mut rules = [Rule::new(0, a, [0, 0]), Rule::new(0, b, [])];
/// let mut block = [0; 4];
/// let mut recognizer = Recognizer::new(Grammar::new(&mut rules)?, &mut block)?;
///
/// assert!(recognizer.push(a)? && recognizer.push(b)?);
/// assert!(!recognizer.may_end());
/// assert!(recognizer.push(b)?);
/// assert!(recognizer.may_end());
/// assert!(!recognizer.push(b)?);
/// # Ok::<(), posigram::Error>(())
/// ```
pub struct Recognizer<'a> {
    grammar: Grammar<'a>,
    memory: Memory<'a>,
    block_bytes: usize,
    may_end: bool,
}

enum Memory<'a> {
    Stack(Stack<'a>),
    Chart(Chart<'a>),
}

impl<'a> Recognizer<'a> {
    /// The bytes that are enough for any word of up to `length` symbols.
    pub fn memory_for(grammar: Grammar<'_>, length: usize) -> usize {
        if grammar.is_simple() {
            Arena::bytes_for::<Nonterminal>(length.saturating_add(1))
        } else {
            Chart::memory_for(grammar, length)
        }
    }

    /// A recogniser at the start of a word.
    ///
    /// # Errors
    ///
    /// [`Error::BlockTooSmall`] if the block is too small for even the empty word.
    pub fn new(grammar: Grammar<'a>, block: &'a mut [u32]) -> Result<Self> {
        Self::starting_at(START, grammar, block)
    }

    /// A recogniser of the words that `start` derives.
    pub(super) fn starting_at(
        start: Nonterminal,
        grammar: Grammar<'a>,
        block: &'a mut [u32],
    ) -> Result<Self> {
        let block_bytes = size_of_val(block);
        let memory = if grammar.is_simple() {
            Stack::new(start, block).map(Memory::Stack)
        } else {
            Chart::new(start, block).map(Memory::Chart)
        };
        let memory = memory.ok_or(Error::BlockTooSmall { needed: Self::memory_for(grammar, 0) })?;
        Ok(Self { grammar, memory, block_bytes, may_end: grammar.has_empty_word() })
    }

    /// Reads `symbol` and returns true, or returns false and changes nothing if no rule allows it.
    ///
    /// # Errors
    ///
    /// [`Error::BlockTooSmall`], with twice the present size as the one to try. Nothing changes.
    pub fn push(&mut self, symbol: Symbol) -> Result<bool> {
        if !self.allows(symbol) {
            return Ok(false);
        }
        let complete = match &mut self.memory {
            Memory::Stack(stack) => stack.push(self.grammar, symbol),
            Memory::Chart(chart) => chart.push(self.grammar, symbol),
        };
        let needed = self.block_bytes.saturating_mul(2);
        self.may_end = complete.ok_or(Error::BlockTooSmall { needed })?;
        Ok(true)
    }

    /// Whether a rule can read `symbol` next.
    pub fn allows(&self, symbol: Symbol) -> bool {
        let reads = |head| !self.grammar.rules_for(head, symbol).is_empty();
        match &self.memory {
            Memory::Stack(stack) => stack.top().is_some_and(reads),
            Memory::Chart(chart) => chart.expected().any(reads),
        }
    }

    /// Whether the symbols read so far are a word of the language.
    pub fn may_end(&self) -> bool {
        self.may_end
    }

    /// The steps that a chart has taken, which ambiguity can make cubic in the length of a word.
    pub(super) fn work(&self) -> u64 {
        match &self.memory {
            Memory::Stack(_) => 0,
            Memory::Chart(chart) => chart.work,
        }
    }

    /// Reads symbols up to the first that is not allowed, and returns whether there was none.
    pub(super) fn read(&mut self, symbols: &[Symbol]) -> Result<bool> {
        for &symbol in symbols {
            if !self.push(symbol)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Grammar<'_> {
    /// Whether `word` is in the language.
    ///
    /// # Errors
    ///
    /// [`Error::BlockTooSmall`], which a block of [`Recognizer::memory_for`] rules out.
    pub fn accepts(&self, word: &[Symbol], block: &mut [u32]) -> Result<bool> {
        let mut recognizer = Recognizer::new(*self, block)?;
        Ok(recognizer.read(word)? && recognizer.may_end())
    }
}

/// The nonterminals that a simple grammar has yet to derive, the next one last.
struct Stack<'a> {
    items: &'a mut [Nonterminal],
    depth: usize,
}

impl<'a> Stack<'a> {
    fn new(start: Nonterminal, block: &'a mut [u32]) -> Option<Self> {
        let items = Arena::new(block).rest();
        *items.first_mut()? = start;
        Some(Self { items, depth: 1 })
    }

    fn top(&self) -> Option<Nonterminal> {
        Some(self.items.at(self.depth.checked_sub(1)?))
    }

    /// Reads a symbol that is allowed. Returns whether a word ends here, or `None` when full.
    fn push(&mut self, grammar: Grammar<'_>, symbol: Symbol) -> Option<bool> {
        let tail = grammar.rules_for(self.top()?, symbol).first()?.tail();
        let depth = self.depth - 1 + tail.clone().count();
        for (place, name) in self.items.get_mut(self.depth - 1..depth)?.iter_mut().zip(tail.rev()) {
            *place = name;
        }
        self.depth = depth;
        Some(depth == 0)
    }
}
