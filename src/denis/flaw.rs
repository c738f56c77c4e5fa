//! Why a set of pairs is not a positive teaching set.

use core::fmt;

use super::forest::{Node, Word};
use crate::{Error, State, Symbol};

/// A breach of Definition 8.
///
/// "The language" is the one given to [`PairSet::check`](super::PairSet::check), or for algorithm
/// A the only one that the set could teach.
#[derive(Clone, Copy, Debug)]
pub enum Flaw<'a> {
    /// Two prefixes pair with the same suffixes, and after one more letter they do not. So their
    /// state would have two edges for that letter. Only algorithm A finds this.
    Conflict {
        /// One prefix.
        first: Word<'a>,
        /// The other.
        second: Word<'a>,
        /// The letter that tells them apart.
        letter: Symbol,
    },
    /// A word that must begin a pair does not: λ (item 2), or one that leads to other prefixes.
    MissingPrefix {
        /// The word.
        prefix: Word<'a>,
    },
    /// No pair ends in λ (item 2).
    MissingEmptySuffix,
    /// A prefix and a suffix of the set make a word of the language, but no pair (item 1).
    MissingPair {
        /// The prefix.
        prefix: Word<'a>,
        /// The suffix.
        suffix: Word<'a>,
    },
    /// A pair makes a word outside the language (item 1). For algorithm A, this means that the
    /// prefixes or pairs that would spell out its path are missing.
    RejectedPair {
        /// The prefix.
        prefix: Word<'a>,
        /// The suffix.
        suffix: Word<'a>,
    },
    /// No prefix leads to a state (item 3).
    MissingState {
        /// The state.
        state: State,
    },
    /// Two prefixes lead to different states, and no suffix tells them apart (item 4).
    Unseparated {
        /// One prefix.
        first: Word<'a>,
        /// The other.
        second: Word<'a>,
    },
    /// No prefix shows one of the edges (item 5).
    MissingEdge {
        /// A prefix that leads to the edge's state.
        prefix: Word<'a>,
        /// The edge's letter.
        letter: Symbol,
    },
}

impl<'a> Flaw<'a> {
    /// The flaw in words, with each symbol written as `name` gives it.
    pub fn describe<N: fmt::Display>(self, name: impl Fn(Symbol) -> N) -> impl fmt::Display {
        Description { flaw: self, name }
    }

    /// The same flaw, with the words of other `nodes`.
    fn within(self, nodes: &[Node]) -> Flaw<'_> {
        let at = |word: Word<'_>| word.within(nodes);
        match self {
            Self::Conflict { first, second, letter } => {
                Flaw::Conflict { first: at(first), second: at(second), letter }
            }
            Self::MissingPrefix { prefix } => Flaw::MissingPrefix { prefix: at(prefix) },
            Self::MissingEmptySuffix => Flaw::MissingEmptySuffix,
            Self::MissingPair { prefix, suffix } => {
                Flaw::MissingPair { prefix: at(prefix), suffix: at(suffix) }
            }
            Self::RejectedPair { prefix, suffix } => {
                Flaw::RejectedPair { prefix: at(prefix), suffix: at(suffix) }
            }
            Self::MissingState { state } => Flaw::MissingState { state },
            Self::Unseparated { first, second } => {
                Flaw::Unseparated { first: at(first), second: at(second) }
            }
            Self::MissingEdge { prefix, letter } => {
                Flaw::MissingEdge { prefix: at(prefix), letter }
            }
        }
    }
}

struct Description<'a, F> {
    flaw: Flaw<'a>,
    name: F,
}

impl<N: fmt::Display, F: Fn(Symbol) -> N> fmt::Display for Description<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        let spell = |word| Spelling { word, name };
        match self.flaw {
            Flaw::Conflict { first, second, letter } => write!(
                f,
                "the prefixes `{}` and `{}` pair with the same suffixes, but not after `{}`",
                spell(first),
                spell(second),
                name(letter)
            ),
            Flaw::MissingPrefix { prefix } => {
                write!(f, "no pair has the prefix `{}`", spell(prefix))
            }
            Flaw::MissingEmptySuffix => f.write_str("no pair has the suffix `ε`"),
            Flaw::MissingPair { prefix, suffix } => write!(
                f,
                "the pair (`{}`, `{}`) is missing, though the automaton accepts its word",
                spell(prefix),
                spell(suffix)
            ),
            Flaw::RejectedPair { prefix, suffix } => write!(
                f,
                "the automaton has no accepting path for the pair (`{}`, `{}`)",
                spell(prefix),
                spell(suffix)
            ),
            Flaw::MissingState { state } => write!(f, "no prefix leads to state {state}"),
            Flaw::Unseparated { first, second } => write!(
                f,
                "no suffix tells the states after `{}` and `{}` apart",
                spell(first),
                spell(second)
            ),
            Flaw::MissingEdge { prefix, letter } => write!(
                f,
                "no prefix shows the edge for `{}` from the state after `{}`",
                name(letter),
                spell(prefix)
            ),
        }
    }
}

/// A word as the names of its symbols.
struct Spelling<'a, F> {
    word: Word<'a>,
    name: F,
}

impl<N: fmt::Display, F: Fn(Symbol) -> N> fmt::Display for Spelling<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = self.word.symbols().map(&self.name);
        let Some(first) = names.next() else { return f.write_str("ε") };
        write!(f, "{first}")?;
        names.try_for_each(|name| write!(f, " {name}"))
    }
}

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Spelling { word: *self, name: |symbol| symbol }.fmt(f)
    }
}

impl fmt::Display for Flaw<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.describe(|symbol| symbol).fmt(f)
    }
}

/// Why a set of pairs was not accepted. `?` turns it into an [`Error`].
#[derive(Clone, Copy, Debug)]
pub enum Refusal<'a> {
    /// It is not a positive teaching set. As an error, this is [`Error::NoTeachingSet`].
    Flaw(Flaw<'a>),
    /// Anything else.
    Error(Error),
}

impl Refusal<'_> {
    /// The same, with the words of other `nodes`. With none, it can be kept between steps of work.
    pub(super) fn within(self, nodes: &[Node]) -> Refusal<'_> {
        match self {
            Self::Flaw(flaw) => Refusal::Flaw(flaw.within(nodes)),
            Self::Error(error) => Refusal::Error(error),
        }
    }
}

impl<'a> From<Flaw<'a>> for Refusal<'a> {
    fn from(flaw: Flaw<'a>) -> Self {
        Self::Flaw(flaw)
    }
}

impl From<Error> for Refusal<'_> {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Refusal<'_>> for Error {
    fn from(refusal: Refusal<'_>) -> Self {
        match refusal {
            Refusal::Flaw(_) => Self::NoTeachingSet,
            Refusal::Error(error) => error,
        }
    }
}

impl fmt::Display for Refusal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flaw(flaw) => write!(f, "{}: {flaw}", Error::NoTeachingSet),
            Self::Error(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Refusal<'_> {}
