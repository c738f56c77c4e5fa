//! The paper's encoding c(A) of an automaton as a word over {0, 1}, and its inverse.
//!
//! A code is these parts in a row. A count is in unary, as that many 1s and a 0. A state takes
//! max(1, ⌈log n⌉) bits and a letter max(1, ⌈log k⌉), highest bit first.
//!
//! 1. The count of states, and the start state.
//! 2. The count of edges, and for each its source, its letter and its target.
//! 3. The count of accepting states, and each of them.
//!
//! c(A) is the smallest such word, which is the one that numbers the states breadth-first and
//! sorts both lists.
//!
//! ```
//! use posigram::denis::encoding::{decode, encode};
//!
//! // Example 1 of the paper: the words that end in 1.
//! let code: Vec<u16> = "110011110000011100111101".bytes().map(|c| (c - b'0').into()).collect();
//! let mut block = [0; 8];
//! let dfa = decode(&code, 2, &mut block)?;
//! assert!(dfa.accepts(&[0, 0, 1]));
//! assert!(encode(dfa, 2)?.eq(code));
//! # Ok::<(), posigram::Error>(())
//! ```

use super::plan::check_alphabet;
use crate::dfa::Builder;
use crate::limits::MAX_STATES;
use crate::{Dfa, Error, Result, State, Symbol};

/// The bits of c(A), for an automaton over the letters from 0 to `alphabet` − 1.
///
/// # Errors
///
/// [`Error::Malformed`] unless the states of `dfa` are numbered breadth-first, as a model's are.
/// [`Error::SymbolOutOfRange`] for a letter outside the alphabet, and [`Error::InvalidSetting`]
/// for an impossible alphabet.
pub fn encode(dfa: Dfa<'_>, alphabet: usize) -> Result<impl Iterator<Item = Symbol>> {
    let widths = Widths::new(dfa.states(), alphabet)?;
    check_encodable(dfa, alphabet)?;
    let states = 0..dfa.states() as State;
    let edges = states.clone().flat_map(move |q| dfa.edges(q).map(move |edge| (q, edge)));
    let accepting = states.filter(move |&q| dfa.is_accepting(q));

    let fields = [Field::Count(dfa.states()), widths.state(0), Field::Count(dfa.edge_count())]
        .into_iter()
        .chain(edges.map(move |(q, edge)| widths.edge(q, edge.symbol, edge.target)))
        .chain([Field::Count(accepting.clone().count())])
        .chain(accepting.map(move |q| widths.state(q)));
    Ok(fields.flat_map(Field::bits))
}

/// The automaton whose code is `code`. It is written to `block`.
///
/// # Errors
///
/// [`Error::Truncated`] or [`Error::Malformed`] for a word that is no automaton's code,
/// [`Error::BlockTooSmall`], and [`Error::InvalidSetting`] for an impossible alphabet.
pub fn decode<'a>(code: &[Symbol], alphabet: usize, block: &'a mut [u32]) -> Result<Dfa<'a>> {
    let mut reader = Reader(code);
    let states = reader.count()?;
    let widths = Widths::new(states, alphabet)?;
    reader.split(1, widths.state)?;
    let edge_count = reader.count()?;
    let mut edges = reader.split(edge_count, 2 * widths.state + widths.letter)?;
    let accepting_count = reader.count()?;
    let mut accepting = reader.split(accepting_count, widths.state)?;

    if states > MAX_STATES {
        return Err(Error::TooManyStates);
    }
    let needed = Builder::memory_for(states, edge_count);
    if size_of_val(block) < needed {
        return Err(Error::BlockTooSmall { needed });
    }
    let mut build = |mut builder: Builder<'a>| {
        for state in 0..states as State {
            builder.state(accepting.skip(state, widths.state))?;
            while edges.skip(state, widths.state) {
                builder.edge(edges.number(widths.letter)?, edges.number(widths.state)?)?;
            }
        }
        builder.finish()
    };
    // Whatever the reading lets pass makes the word differ from the automaton's code.
    let is_coded = |&dfa: &Dfa<'_>| encode(dfa, alphabet).is_ok_and(|c| c.eq(code.iter().copied()));
    Builder::new(block, states).and_then(&mut build).ok().filter(is_coded).ok_or(Error::Malformed)
}

fn check_encodable(dfa: Dfa<'_>, alphabet: usize) -> Result<()> {
    let mut newest = 0;
    for state in 0..dfa.states() as State {
        if state > newest {
            return Err(Error::Malformed);
        }
        for edge in dfa.edges(state) {
            if usize::from(edge.symbol) >= alphabet {
                return Err(Error::SymbolOutOfRange);
            }
            if edge.target.saturating_sub(newest) > 1 {
                return Err(Error::Malformed);
            }
            newest = newest.max(edge.target);
        }
    }
    Ok(())
}

/// The bits in the code of a state, and of a letter.
#[derive(Clone, Copy)]
struct Widths {
    state: usize,
    letter: usize,
}

impl Widths {
    fn new(states: usize, alphabet: usize) -> Result<Self> {
        check_alphabet(alphabet)?;
        let width = |count: usize| (count.saturating_sub(1) | 1).ilog2() as usize + 1;
        Ok(Self { state: width(states), letter: width(alphabet) })
    }

    fn state(self, state: State) -> Field {
        Field::Number { value: state.into(), width: self.state }
    }

    fn edge(self, source: State, letter: Symbol, target: State) -> Field {
        let front = u64::from(source) << self.letter | u64::from(letter);
        let value = front << self.state | u64::from(target);
        Field::Number { value, width: 2 * self.state + self.letter }
    }
}

/// One part of a code.
#[derive(Clone, Copy)]
enum Field {
    Count(usize),
    Number { value: u64, width: usize },
}

impl Field {
    fn bits(self) -> impl Iterator<Item = Symbol> {
        let length = match self {
            Self::Count(count) => count + 1,
            Self::Number { width, .. } => width,
        };
        (0..length).rev().map(move |place| match self {
            Self::Count(_) => Symbol::from(place > 0),
            Self::Number { value, .. } => (value >> place & 1) as Symbol,
        })
    }
}

/// The part of a code that has not been read.
#[derive(Clone, Copy)]
struct Reader<'a>(&'a [Symbol]);

impl Reader<'_> {
    fn count(&mut self) -> Result<usize> {
        let count = self.0.iter().take_while(|&&bit| bit == 1).count();
        self.split(count + 1, 1)?;
        Ok(count)
    }

    fn number(&mut self, width: usize) -> Result<u16> {
        Ok(self.split(1, width)?.0.iter().fold(0, |number, bit| number << 1 | bit))
    }

    /// Reads a number if it is `expected`.
    fn skip(&mut self, expected: u16, width: usize) -> bool {
        let mut ahead = *self;
        let found = ahead.number(width) == Ok(expected);
        if found {
            *self = ahead;
        }
        found
    }

    /// Sets `count` items aside, to be read on their own.
    fn split(&mut self, count: usize, width: usize) -> Result<Self> {
        let parts = self.0.split_at_checked(count.saturating_mul(width));
        let (front, rest) = parts.ok_or(Error::Truncated)?;
        self.0 = rest;
        Ok(Self(front))
    }
}
