//! A word of the hypothesis with a hole where a given nonterminal stands.
//!
//! The nonterminal's own context would not do: the hypothesis may derive that by other rules.

use super::choice::{CHOICES, Choice};
use super::queries::WORD;
use super::store::{List, Place, Store};
use super::table::Table;
use super::test_words::{EMPTY, WordId};
use crate::grammar::rule::{NONE, Nonterminal};
use crate::memory::Cells;
use crate::{Result, Symbol};

const FRAME: List<Symbol> = List::new(Place::Frame);

/// The method of slices would keep a bounds check, which can panic, in a build for size.
fn reverse(mut word: &mut [Symbol]) {
    while let [first, middle @ .., last] = word {
        core::mem::swap(first, last);
        word = middle;
    }
}

/// The place of the hole in [`FRAME`].
#[derive(Clone, Copy)]
pub(super) struct Frame(usize);

impl Frame {
    /// Follows the rules that brought `name` in, back to the start.
    pub(super) fn of(table: &mut Table<'_, '_>, name: Nonterminal) -> Result<Self> {
        table.asker.store.clear(FRAME);
        // From the inside out, what comes before the hole is met backwards.
        climb(table, name, |store, symbol, [before, _]| {
            let start = store.len(FRAME);
            store.push(FRAME, symbol)?;
            store.spell(FRAME, before)?;
            reverse(store.get_mut(FRAME).get_mut(start..).unwrap_or_default());
            Ok(())
        })?;
        reverse(table.asker.store.get_mut(FRAME));
        let hole = table.asker.store.len(FRAME);
        climb(table, name, |store, _, [_, after]| store.spell(FRAME, after)).map(|()| Self(hole))
    }

    /// Makes [`WORD`] the frame, around what `middle` appends.
    pub(super) fn fill<'a>(
        self,
        store: &mut Store<'a>,
        middle: impl FnOnce(&mut Store<'a>) -> Result<()>,
    ) -> Result<()> {
        store.clear(WORD);
        store.append(WORD, FRAME, 0..self.0)?;
        middle(store)?;
        store.append(WORD, FRAME, self.0..store.len(FRAME))
    }
}

/// Visits each of those rules: its symbol, and what its goal has between that and the nonterminal,
/// and after it.
fn climb(
    table: &mut Table<'_, '_>,
    mut name: Nonterminal,
    mut visit: impl FnMut(&mut Store<'_>, Symbol, [WordId; 2]) -> Result<()>,
) -> Result<()> {
    while let Some(at) = table.asker.store.introducer(name) {
        let choice @ Choice { rule, .. } = table.asker.store.get(CHOICES).at(at);
        let [left, right] = halves(table, choice)?;
        let around = if rule.first == name { [EMPTY, right] } else { [left, EMPTY] };
        visit(table.asker.store, rule.symbol, around)?;
        name = rule.head;
    }
    Ok(())
}

/// The parts of the goal of `choice` that the two nonterminals of its tail derive.
pub(super) fn halves(table: &mut Table<'_, '_>, choice: Choice) -> Result<[WordId; 2]> {
    let (rule, rest) = (choice.rule, table.asker.store.test_word(choice.goal).rest);
    let mut halves = [rest, EMPTY];
    if rule.second != NONE {
        table.any_prefix(rest, |table, left| {
            let right = table.asker.store.after(left, rest);
            halves = [left, right];
            Ok(table.holds(rule.first, left)? && table.holds(rule.second, right)?)
        })?;
    }
    Ok(halves)
}
