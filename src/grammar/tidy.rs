//! Trimming, merging and numbering, so that a grammar reads well.

use super::rule::{NONE, Nonterminal, Rule, START};
use super::rules::{Grammar, retain, sort};
use crate::Result;
use crate::memory::{Arena, Cells};

impl Grammar<'_> {
    /// The bytes that [`Self::trim`] and [`Self::tidy`] need.
    pub fn memory_to_tidy(&self) -> usize {
        Arena::bytes_for::<Rule>(self.rules().len())
            + Arena::bytes_for::<[Nonterminal; 2]>(self.nonterminals())
    }

    /// The same language without the rules that no word uses. Its nonterminals are numbered
    /// breadth-first.
    ///
    /// # Errors
    ///
    /// [`crate::Error::BlockTooSmall`].
    pub fn trim<'b>(&self, block: &'b mut [u32]) -> Result<Grammar<'b>> {
        self.rewrite(block, trim)
    }

    /// Trims, and also merges nonterminals whose rules are the same once they are merged. The time
    /// is at worst cubic in the number of nonterminals.
    ///
    /// ```
    /// use posigram::grammar::{Grammar, Rule};
    ///
    /// // S → a A | b, A → a S | b | c B, where B derives nothing.
    /// let mut rules = [
    ///     Rule::new(0, 0, [1]),
    ///     Rule::new(0, 1, []),
    ///     Rule::new(1, 0, [0]),
    ///     Rule::new(1, 1, []),
    ///     Rule::new(1, 2, [2]),
    /// ];
    /// let mut block = [0; 16];
    /// let tidy = Grammar::new(&mut rules)?.tidy(&mut block)?;
    /// assert_eq!(tidy.rules(), [Rule::new(0, 0, [0]), Rule::new(0, 1, [])]);
    /// # Ok::<(), posigram::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`crate::Error::BlockTooSmall`].
    pub fn tidy<'b>(&self, block: &'b mut [u32]) -> Result<Grammar<'b>> {
        self.rewrite(block, tidy)
    }

    /// Copies the rules to `block`, and lets `pass` change them.
    fn rewrite<'b>(&self, block: &'b mut [u32], pass: Pass) -> Result<Grammar<'b>> {
        let mut arena = Arena::new(block);
        arena.require(self.memory_to_tidy())?;
        let rules = arena.take(self.rules().len())?;
        rules.iter_mut().zip(self.rules()).for_each(|(place, &rule)| *place = rule);
        let rules = pass(rules, arena.take(self.nonterminals())?);
        Ok(Grammar::trusted(rules).with_empty_word(self.has_empty_word()))
    }
}

/// Rewrites sorted rules in place, and returns those that are left, sorted. It gets two spare
/// cells for each nonterminal.
pub(super) type Pass = for<'r> fn(&'r mut [Rule], &mut [[Nonterminal; 2]]) -> &'r mut [Rule];

/// The [`Pass`] behind [`Grammar::trim`].
pub(super) fn trim<'r>(rules: &'r mut [Rule], spare: &mut [[Nonterminal; 2]]) -> &'r mut [Rule] {
    renumber(drop_dead(rules, halves(spare).0), spare)
}

/// The [`Pass`] behind [`Grammar::tidy`].
pub(super) fn tidy<'r>(rules: &'r mut [Rule], spare: &mut [[Nonterminal; 2]]) -> &'r mut [Rule] {
    renumber(merge(trim(rules, spare), spare), spare)
}

/// Two arrays with a cell for each nonterminal.
fn halves(spare: &mut [[Nonterminal; 2]]) -> (&mut [Nonterminal], &mut [Nonterminal]) {
    let count = spare.len();
    spare.as_flattened_mut().split_at_mut_checked(count).unwrap_or_default()
}

/// Drops the rules that derive no word.
fn drop_dead<'r>(rules: &'r mut [Rule], live: &mut [Nonterminal]) -> &'r mut [Rule] {
    let derives = |rule: Rule, live: &[Nonterminal]| rule.tail().all(|name| live.at(name) != NONE);
    live.fill(NONE);
    let mut settled = false;
    while !settled {
        settled = true;
        for &rule in rules.iter().rev() {
            if live.at(rule.head) == NONE && derives(rule, live) {
                live.put(rule.head, rule.head);
                settled = false;
            }
        }
    }
    retain(rules, |rule| derives(rule, live))
}

/// Numbers the nonterminals breadth-first, and drops those that the start does not reach.
fn renumber<'r>(rules: &'r mut [Rule], spare: &mut [[Nonterminal; 2]]) -> &'r mut [Rule] {
    let (number, queue) = halves(spare);
    number.fill(NONE);
    number.put(START, START);
    queue.put(START, START);
    let grammar = Grammar::trusted(rules);
    let (mut visited, mut found): (Nonterminal, Nonterminal) = (0, 1);
    while visited < found {
        for name in grammar.rules_of(queue.at(visited)).iter().flat_map(|rule| rule.tail()) {
            if number.at(name) == NONE {
                number.put(name, found);
                queue.put(found, name);
                found += 1;
            }
        }
        visited += 1;
    }
    rename(retain(rules, |rule| number.at(rule.head) != NONE), number)
}

/// Starts with one class of all nonterminals, and splits it until the members of each class have
/// the same rules. A class is named after its first member.
fn merge<'r>(rules: &'r mut [Rule], spare: &mut [[Nonterminal; 2]]) -> &'r mut [Rule] {
    let grammar = Grammar::trusted(rules);
    let (mut class, mut refined) = halves(spare);
    class.fill(START);
    let mut settled = false;
    while !settled {
        let blur = |rule: &Rule| rule.renamed(|name| class.at(name));
        let within = |a, b| {
            let has = |rule: &Rule| {
                grammar.rules_for(b, rule.symbol).iter().any(|other| blur(other) == blur(rule))
            };
            grammar.rules_of(a).iter().all(has)
        };
        settled = true;
        for a in 0..grammar.nonterminals() as Nonterminal {
            let same = |&b: &Nonterminal| refined.at(b) == b && within(a, b) && within(b, a);
            let first = (class.at(a)..a).find(same).unwrap_or(a);
            refined.put(a, first);
            settled &= first == class.at(a);
        }
        core::mem::swap(&mut class, &mut refined);
    }
    rename(rules, class)
}

fn rename<'r>(rules: &'r mut [Rule], names: &[Nonterminal]) -> &'r mut [Rule] {
    rules.iter_mut().for_each(|rule| *rule = rule.renamed(|name| names.at(name)));
    sort(rules)
}
