//! The draft of a deterministic mode, run on a stack.

use super::store::{List, Place, Store};
use crate::grammar::rule::{NONE, Nonterminal, Rule};
use crate::memory::Cells;
use crate::{Result, Symbol};

/// The chosen rules, sorted. Their nonterminals are contexts, and they may read the end mark.
pub(super) const DRAFT: List<Rule> = List::new(Place::Draft);

/// The nonterminals that wait behind the one that is expected, the next one last.
const STACK: List<Nonterminal> = List::new(Place::Stack);

/// The one derivation that the draft has for the symbols so far.
pub(super) struct Derivation<'s, 'a> {
    pub(super) store: &'s mut Store<'a>,
    /// The nonterminal that must derive what comes next, or [`NONE`] after a whole word.
    pub(super) expected: Nonterminal,
    /// How much of the stack is in use.
    depth: usize,
}

impl<'s, 'a> Derivation<'s, 'a> {
    pub(super) fn new(store: &'s mut Store<'a>, start: Nonterminal) -> Self {
        Self { store, expected: start, depth: 0 }
    }

    /// Reads `symbol`, if a rule allows it or its leader.
    pub(super) fn read(&mut self, symbol: Symbol) -> Result<bool> {
        let Some(rule) = self.store.rule_for(self.expected, self.store.leader(symbol)) else {
            return Ok(false);
        };
        self.expected = rule.first;
        if rule.second != NONE {
            if self.depth == self.store.len(STACK) {
                self.store.grow(STACK, 1)?;
            }
            self.store.get_mut(STACK).put(self.depth, rule.second);
            self.depth += 1;
        } else if rule.first == NONE && self.depth > 0 {
            self.depth -= 1;
            self.expected = self.store.get(STACK).at(self.depth);
        }
        Ok(true)
    }
}

impl Store<'_> {
    /// A rule of the draft that rewrites `head` and starts with `symbol`.
    pub(super) fn rule_for(&self, head: Nonterminal, symbol: Symbol) -> Option<Rule> {
        let draft = self.get(DRAFT);
        let key = |head, symbol| u32::from(head) << 16 | u32::from(symbol);
        let at = draft.binary_search_by_key(&key(head, symbol), |rule| key(rule.head, rule.symbol));
        draft.get(at.ok()?).copied()
    }
}
