//! The grammar that the chosen rules make.

use super::choice::CHOICES;
use super::derivation::{DRAFT, Derivation};
use super::queries::{Asker, END, spend};
use super::settings::{Mode, Settings};
use super::store::{List, Place, Store};
use crate::grammar::recognizer::Recognizer;
use crate::grammar::rule::{NONE, Nonterminal, Rule, START};
use crate::grammar::rules::{Grammar, retain, sort};
use crate::grammar::tidy::{Pass, tidy, trim};
use crate::memory::{Arena, Cells, words};
use crate::{Error, Result, Symbol};

/// The language of the [`DRAFT`] as the caller sees it: tidy, and with no end mark.
pub(super) const HYPOTHESIS: List<Rule> = List::new(Place::Hypothesis);

/// The block that is lent to recognisers and generators.
pub(super) const SCRATCH: List<u32> = List::new(Place::Scratch);

/// The steps for each symbol of a word that are not charged, so that many examples cost nothing.
const FREE_WORK: u64 = 64;

/// What [`HYPOTHESIS`] lacks to be a grammar.
#[derive(Clone, Copy, Default)]
pub(super) struct Hypothesis {
    pub(super) empty_word: bool,
}

impl Hypothesis {
    /// Makes [`DRAFT`] and [`HYPOTHESIS`] of the choices.
    pub(super) fn build(store: &mut Store<'_>, settings: &Settings<'_>) -> Result<()> {
        store.resize(DRAFT, store.len(CHOICES))?;
        let (draft, choices) = store.two(DRAFT, CHOICES);
        draft.iter_mut().zip(choices).for_each(|(rule, choice)| *rule = choice.rule);
        sort(draft);

        // Merging can bring two rules into one block.
        for pass in [tidy, trim] {
            polish(store, pass)?;
            if respects_partition(store.get(HYPOTHESIS), settings)? {
                return store.spread_over_groups(HYPOTHESIS);
            }
        }
        Err(Error::NoGrammarInPartition)
    }

    /// The grammar whose rules are in `list`.
    pub(super) fn grammar<'s>(self, store: &'s Store<'_>, list: List<Rule>) -> Grammar<'s> {
        Grammar::trusted(store.get(list)).with_empty_word(self.empty_word)
    }

    /// Whether the hypothesis accepts the symbols at `range` in `list`.
    pub(super) fn accepts(
        self,
        asker: &mut Asker<'_, '_>,
        list: List<Symbol>,
        range: core::ops::Range<usize>,
    ) -> Result<bool> {
        if range.is_empty() {
            return Ok(self.empty_word);
        }
        if asker.is_deterministic() {
            let mut derivation = Derivation::new(asker.store, START);
            for at in range {
                if !derivation.read(derivation.store.get(list).at(at))? {
                    return Ok(false);
                }
            }
            let is_marked = asker.report.mode != Mode::Terminated || derivation.read(END)?;
            return Ok(is_marked && derivation.expected == NONE);
        }
        let (steps, limit) = (&mut asker.report.steps, asker.limit.steps);
        asker.store.with_scratch(HYPOTHESIS, list, |grammar, symbols, block| {
            let mut recognizer = Recognizer::new(grammar, block)?;
            for &symbol in symbols.get(range.clone()).unwrap_or_default() {
                let paid = recognizer.work().saturating_add(FREE_WORK);
                if !recognizer.push(symbol)? {
                    return Ok(false);
                }
                spend(steps, recognizer.work().saturating_sub(paid), limit)?;
            }
            Ok(recognizer.may_end())
        })
    }
}

fn respects_partition(rules: &[Rule], settings: &Settings<'_>) -> Result<bool> {
    for (at, &rule) in rules.iter().enumerate() {
        if settings.rival(rule, rules.iter().take(at).copied())?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Makes [`HYPOTHESIS`] of the draft. A nonterminal that can be just the end mark becomes
/// optional where it ends a rule.
fn polish(store: &mut Store<'_>, pass: Pass) -> Result<()> {
    store.assign(HYPOTHESIS, DRAFT)?;
    for at in 0..store.len(DRAFT) {
        let draft = store.get(DRAFT);
        let rule = draft.at(at);
        let may_end = |last| draft.binary_search(&Rule::new(last, END, [])).is_ok();
        if rule.tail().next_back().is_some_and(may_end) {
            let first = if rule.second == NONE { NONE } else { rule.first };
            store.push(HYPOTHESIS, Rule { first, second: NONE, ..rule })?;
        }
    }
    store.resize(SCRATCH, store.contexts().len())?;
    let (rules, spare) = store.two(HYPOTHESIS, SCRATCH);
    let rules = sort(retain(rules, |rule| rule.symbol != END));
    let count = pass(rules, Arena::new(spare).rest::<[Nonterminal; 2]>()).len();
    store.truncate(HYPOTHESIS, count);
    Ok(())
}

impl Store<'_> {
    /// Runs `task` on a grammar and a list of symbols, with a block as large as it asks for.
    pub(super) fn with_scratch<T>(
        &mut self,
        rules: List<Rule>,
        symbols: List<Symbol>,
        mut task: impl FnMut(Grammar<'_>, &mut [Symbol], &mut [u32]) -> Result<T>,
    ) -> Result<T> {
        loop {
            let (rules, symbols, block) = self.three(rules, symbols, SCRATCH);
            match task(Grammar::trusted(rules), symbols, block) {
                Err(Error::BlockTooSmall { needed }) => self.resize(SCRATCH, words(needed))?,
                outcome => return outcome,
            };
        }
    }
}
