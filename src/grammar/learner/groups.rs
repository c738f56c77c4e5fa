//! Groups of symbols that the oracle treats alike, such as the digits.
//!
//! Only one symbol of a group, its *leader*, stands in test words, and the hypothesis gives
//! the others the leader's rules. So a large alphabet costs little more than its groups. A group is
//! a guess from a few examples. It splits when a counterexample tells two members apart, which
//! leaves the table as true as it was.

use super::hypothesis::SCRATCH;
use super::queries::{Asker, WORD};
use super::records::{EXAMPLES, HELD_OUT, Record, USED};
use super::sampling::CULPRIT;
use super::store::{List, Place, Store};
use super::table::Table;
use crate::grammar::rule::Rule;
use crate::grammar::rules::sort;
use crate::memory::Cells;
use crate::{Result, Symbol};

/// The leader of each symbol. While it is empty, each leads itself.
pub(super) const LEADERS: List<Symbol> = List::new(Place::Leaders);

/// With fewer symbols, to guess their groups takes more queries than it can save.
pub(super) const LEAST_ALPHABET: u16 = 5;

/// In how many of a symbol's places another must be valid, to be taken as alike.
const SWAPS: usize = 4;

/// Marks a symbol that is in no example.
const NOWHERE: u32 = u32::MAX;

impl Store<'_> {
    pub(super) fn leader(&self, symbol: Symbol) -> Symbol {
        self.get(LEADERS).get(usize::from(symbol)).copied().unwrap_or(symbol)
    }

    /// Gives each symbol the rules of its leader, in a sorted `list`.
    pub(super) fn spread_over_groups(&mut self, list: List<Rule>) -> Result<()> {
        let rules = self.len(list);
        for symbol in 0..self.len(LEADERS) as Symbol {
            let leader = self.leader(symbol);
            for at in (0..rules).take_while(|_| leader != symbol) {
                let rule = self.get(list).at(at);
                if rule.symbol == leader {
                    self.push(list, Rule { symbol, ..rule })?;
                }
            }
        }
        if self.len(list) > rules {
            sort(self.get_mut(list));
        }
        Ok(())
    }

    /// The shortest example that has `symbol`, once [`guess`] has listed them.
    fn example_of(&self, symbol: Symbol) -> Option<Record> {
        let place = Some(self.get(SCRATCH).at(symbol)).filter(|&place| place != NOWHERE)?;
        EXAMPLES.at(self, place as usize)
    }
}

/// Puts each symbol with the first leader that it can swap places with, in the shortest example
/// of each.
pub(super) fn guess(asker: &mut Asker<'_, '_>) -> Result<()> {
    let store = &mut *asker.store;
    store.resize(SCRATCH, asker.symbols.into())?.fill(NOWHERE);
    let mut next = EXAMPLES.next(store, None);
    while let Some(example) = next {
        for at in example.symbols().filter(|_| !example.is(HELD_OUT)) {
            let symbol = store.get(EXAMPLES.0).at(at);
            if store.example_of(symbol).is_none_or(|known| example.len() < known.len()) {
                store.get_mut(SCRATCH).put(symbol, example.place() as u32);
            }
        }
        next = EXAMPLES.next(store, next);
    }
    let leaders = store.resize(LEADERS, asker.symbols.into())?;
    (0..).zip(leaders).for_each(|(symbol, leader)| *leader = symbol);
    // A symbol that is in no example leads no other, and so comes last.
    for has_example in [true, false] {
        for symbol in 0..asker.symbols {
            if asker.store.example_of(symbol).is_some() == has_example {
                join(asker, symbol, if has_example { symbol } else { asker.symbols })?;
            }
        }
    }
    Ok(())
}

/// Gives `symbol` the first leader below `end` that it is like.
fn join(asker: &mut Asker<'_, '_>, symbol: Symbol, end: Symbol) -> Result<()> {
    for other in 0..end {
        asker.step(1)?;
        let leads = asker.store.leader(other) == other && asker.store.example_of(other).is_some();
        if leads && replaces(asker, symbol, other)? && replaces(asker, other, symbol)? {
            asker.store.get_mut(LEADERS).put(symbol, other);
            break;
        }
    }
    Ok(())
}

/// Whether any example of `old` stays valid with `new` in each of its first few places.
fn replaces(asker: &mut Asker<'_, '_>, new: Symbol, old: Symbol) -> Result<bool> {
    let Some(example) = asker.store.example_of(old) else { return Ok(true) };
    EXAMPLES.reflag(asker.store, example, 0, USED);
    asker.step(example.len())?;
    asker.store.clear(WORD);
    asker.store.append(WORD, EXAMPLES.0, example.symbols())?;
    let mut swaps = 0;
    for at in 0..example.len() {
        if swaps < SWAPS && asker.store.get(WORD).at(at) == old {
            if !ask_with(asker, at, new)? {
                return Ok(false);
            }
            asker.store.get_mut(WORD).put(at, old);
            swaps += 1;
        }
    }
    Ok(true)
}

/// Spells [`CULPRIT`] with leaders alone, if the oracle says the same of that. If not, splits the
/// group that is to blame and returns true.
pub(super) fn split(table: &mut Table<'_, '_>) -> Result<bool> {
    let asker = &mut table.asker;
    asker.store.assign(WORD, CULPRIT)?;
    let answer = asker.ask()?;
    let (word, leaders) = asker.store.two(WORD, LEADERS);
    word.iter_mut().for_each(|x| *x = leaders.get(usize::from(*x)).copied().unwrap_or(*x));
    if asker.store.get(WORD) == asker.store.get(CULPRIT) || asker.ask()? == answer {
        return asker.store.assign(CULPRIT, WORD).map(|()| false);
    }
    asker.store.assign(WORD, CULPRIT)?;
    for at in 0..asker.store.len(WORD) {
        let symbol = asker.store.get(WORD).at(at);
        let old = asker.store.leader(symbol);
        if old == symbol || ask_with(asker, at, old)? == answer {
            continue;
        }
        let mut new = None;
        for member in (0..asker.symbols).filter(|&member| member != old) {
            if asker.store.leader(member) == old && ask_with(asker, at, member)? == answer {
                asker.store.get_mut(LEADERS).put(member, *new.get_or_insert(member));
            }
        }
        let Some(new) = new else { break };
        asker.store.add_letter(new)?;
        return table.fit().map(|()| true);
    }
    Err(crate::Error::TeacherContradicts)
}

/// Puts `symbol` in [`WORD`], and asks about that.
fn ask_with(asker: &mut Asker<'_, '_>, at: usize, symbol: Symbol) -> Result<bool> {
    asker.store.get_mut(WORD).put(at, symbol);
    asker.ask()
}
