//! A grammar, as a sorted list of rules.

use super::rule::{ENDLESS, Nonterminal, Rule, START};
use crate::memory::Cells;
use crate::{Error, Result, Symbol};

/// A context-free grammar: a view of sorted rules, which may lie in flash.
///
/// No rule derives the empty word, so a flag says whether the language has it.
///
/// ```
/// use posigram::grammar::{Grammar, Rule};
///
/// // S → a A, A → a A B | b, B → b
/// let (a, b) = (0, 1);
/// let mut rules =
///     [Rule::new(2, b, []), Rule::new(1, b, []), Rule::new(1, a, [1, 2]), Rule::new(0, a, [1])];
/// let grammar = Grammar::new(&mut rules)?;
///
/// assert!(grammar.is_simple());
/// assert!(grammar.accepts(&[a, a, b, b], &mut [0; 8])?);
/// assert!(!grammar.accepts(&[a, a, b], &mut [0; 8])?);
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grammar<'a> {
    rules: &'a [Rule],
    nonterminals: usize,
    simple: bool,
    empty_word: bool,
}

impl<'a> Grammar<'a> {
    /// The grammar of `rules`, which it sorts in place. A repeated rule counts once.
    ///
    /// # Errors
    ///
    /// [`Error::SymbolOutOfRange`], or [`Error::Malformed`] for [`super::NONE`] in the wrong place.
    pub fn new(rules: &'a mut [Rule]) -> Result<Self> {
        Self::from_sorted(sort(rules))
    }

    /// The grammar of rules that are in order already, as those of [`Self::rules`] are.
    ///
    /// # Errors
    ///
    /// Those of [`Self::new`], and [`Error::RulesOutOfOrder`].
    pub fn from_sorted(rules: &'a [Rule]) -> Result<Self> {
        rules.iter().try_for_each(|rule| rule.check())?;
        if !rules.is_sorted_by(|a, b| a < b) {
            return Err(Error::RulesOutOfOrder);
        }
        Ok(Self::trusted(rules))
    }

    /// The same for rules that are known to be right, though they may use reserved symbols.
    pub(super) fn trusted(rules: &'a [Rule]) -> Self {
        let names = rules.iter().flat_map(|rule| rule.tail().chain([rule.head]));
        Self {
            rules,
            nonterminals: usize::from(names.max().unwrap_or(START)) + 1,
            simple: rules.is_sorted_by(|a, b| (a.head, a.symbol) != (b.head, b.symbol)),
            empty_word: false,
        }
    }

    /// The same rules, with or without the empty word in the language.
    #[must_use]
    pub fn with_empty_word(self, empty_word: bool) -> Self {
        Self { empty_word, ..self }
    }

    /// Whether the language has the empty word.
    pub fn has_empty_word(&self) -> bool {
        self.empty_word
    }

    /// One more than the highest nonterminal.
    pub fn nonterminals(&self) -> usize {
        self.nonterminals
    }

    /// Whether there is at most one rule for each nonterminal and symbol.
    pub fn is_simple(&self) -> bool {
        self.simple
    }

    /// All rules, in order.
    pub fn rules(&self) -> &'a [Rule] {
        self.rules
    }

    /// The rules that rewrite `head`.
    pub fn rules_of(&self, head: Nonterminal) -> &'a [Rule] {
        run_of(self.rules, head, |rule| rule.head)
    }

    /// The rules that rewrite `head` and start with `symbol`.
    pub(super) fn rules_for(&self, head: Nonterminal, symbol: Symbol) -> &'a [Rule] {
        run_of(self.rules, (head, symbol), |rule| (rule.head, rule.symbol))
    }

    /// Sets the length of each nonterminal's shortest word.
    pub(super) fn measure(&self, shortest: &mut [u32]) {
        shortest.fill(ENDLESS);
        let mut settled = false;
        while !settled {
            settled = true;
            for rule in self.rules.iter().rev() {
                let length = rule.shortest(shortest);
                if length < shortest.at(rule.head) {
                    shortest.put(rule.head, length);
                    settled = false;
                }
            }
        }
    }
}

/// The sorted `rules` whose `key` is `wanted`.
fn run_of<K: Ord>(rules: &[Rule], wanted: K, key: impl Fn(&Rule) -> K) -> &[Rule] {
    let rest = rules.get(rules.partition_point(|rule| key(rule) < wanted)..).unwrap_or_default();
    rest.get(..rest.iter().take_while(|rule| key(rule) == wanted).count()).unwrap_or_default()
}

/// Sorts `rules` and returns the distinct ones.
pub(super) fn sort(rules: &mut [Rule]) -> &mut [Rule] {
    let mut previous = None;
    retain(crate::sort::sort(rules), |rule| previous.replace(rule) != Some(rule))
}

/// Moves the rules to `keep` to the front, and returns them.
pub(super) fn retain(rules: &mut [Rule], mut keep: impl FnMut(Rule) -> bool) -> &mut [Rule] {
    let mut kept = 0;
    for at in 0..rules.len() {
        if keep(rules.at(at)) {
            rules.put(kept, rules.at(at));
            kept += 1;
        }
    }
    rules.get_mut(..kept).unwrap_or_default()
}
