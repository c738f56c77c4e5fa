//! A rule in the paper's normal form.

use bytemuck::{Pod, Zeroable};

use crate::limits::check_symbol;
use crate::memory::Cells;
use crate::{Error, Result, Symbol};

/// The name of a nonterminal.
pub type Nonterminal = u16;

/// The nonterminal that derives the language.
pub const START: Nonterminal = 0;

/// Stands in a rule where it has no nonterminal.
pub const NONE: Nonterminal = 0xFFFF;

/// The length of the shortest word of a nonterminal that has none. True lengths stop short of it.
pub(super) const ENDLESS: u32 = u32::MAX;

/// A rule `A -> a`, `A -> a B` or `A -> a B C`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Rule {
    /// The nonterminal `A` that the rule rewrites.
    pub head: Nonterminal,
    /// The symbol `a` that it starts with.
    pub symbol: Symbol,
    /// The nonterminal `B`, or none.
    pub first: Nonterminal,
    /// The nonterminal `C`, or none. There is no `C` without a `B`.
    pub second: Nonterminal,
}

impl Rule {
    /// The rule `head → symbol tail`. A tail of more than two does not compile.
    ///
    /// ```
    /// use posigram::grammar::{NONE, Rule};
    ///
    /// let rule = Rule::new(0, 7, [1]);
    /// assert_eq!(rule, Rule { head: 0, symbol: 7, first: 1, second: NONE });
    /// assert!(rule.tail().eq([1]));
    /// ```
    pub const fn new<const N: usize>(
        head: Nonterminal,
        symbol: Symbol,
        tail: [Nonterminal; N],
    ) -> Self {
        const { assert!(N <= 2, "a rule has at most two nonterminals") };
        let (first, second) = match *tail.as_slice() {
            [first, second] => (first, second),
            [first] => (first, NONE),
            _ => (NONE, NONE),
        };
        Self { head, symbol, first, second }
    }

    /// The nonterminals after the symbol.
    pub fn tail(self) -> impl DoubleEndedIterator<Item = Nonterminal> + Clone {
        [self.first, self.second].into_iter().filter(|&name| name != NONE)
    }

    /// The same rule under other names.
    pub(super) fn renamed(self, rename: impl Fn(Nonterminal) -> Nonterminal) -> Self {
        let rename = |name| if name == NONE { NONE } else { rename(name) };
        let Self { head, symbol, first, second } = self;
        Self { head: rename(head), symbol, first: rename(first), second: rename(second) }
    }

    /// The length of the shortest word that the rule derives, given that of each nonterminal.
    pub(super) fn shortest(self, shortest: &[u32]) -> u32 {
        let add =
            |sum: u32, part: u32| sum.saturating_add(part).min(ENDLESS - 1).max(sum).max(part);
        self.tail().map(|name| shortest.at(name)).fold(1, add)
    }

    pub(super) fn check(self) -> Result<()> {
        if self.head == NONE || (self.first == NONE && self.second != NONE) {
            return Err(Error::Malformed);
        }
        check_symbol(self.symbol)
    }
}
