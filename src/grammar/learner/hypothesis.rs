//! The grammar that the chosen rules make.

use super::Run;
use super::queries::{END, spend};
use super::search::CHOICES;
use super::store::{List, Place, Store};
use crate::grammar::rules::{retain, sort};
use crate::grammar::tidy::{Pass, tidy, trim};
use crate::grammar::{Grammar, NONE, Nonterminal, Recognizer, Rule};
use crate::memory::{Arena, Cells, words};
use crate::{Error, Result, Symbol};

/// The chosen rules, sorted. Their nonterminals are contexts, and they may read the end mark.
pub(super) const DRAFT: List<Rule> = List::new(Place::Draft);

/// The same language as the caller sees it: tidy, and with no end mark.
pub(super) const HYPOTHESIS: List<Rule> = List::new(Place::Hypothesis);

/// The block that is lent to recognisers and generators.
const SCRATCH: List<u32> = List::new(Place::Scratch);

/// The steps for each symbol of a word that are not charged, so that many examples cost nothing.
const FREE_WORK: u64 = 64;

impl Run<'_, '_> {
    /// Makes [`DRAFT`] and [`HYPOTHESIS`] of the choices.
    pub(super) fn build_hypothesis(&mut self) -> Result<()> {
        self.store.resize(DRAFT, self.store.len(CHOICES))?;
        let (draft, choices) = self.store.two(DRAFT, CHOICES);
        draft.iter_mut().zip(choices).for_each(|(rule, choice)| *rule = choice.rule);
        sort(draft);

        // Merging can bring two rules into one block.
        for pass in [tidy, trim] {
            self.polish(pass)?;
            if self.respects_partition()? {
                return Ok(());
            }
        }
        Err(Error::NoGrammarInPartition)
    }

    fn respects_partition(&self) -> Result<bool> {
        let rules = self.store.get(HYPOTHESIS);
        for (at, &rule) in rules.iter().enumerate() {
            if self.settings.rival(rule, rules.iter().take(at).copied())?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Makes [`HYPOTHESIS`] of the draft. A nonterminal that can be just the end mark becomes
    /// optional where it ends a rule.
    fn polish(&mut self, pass: Pass) -> Result<()> {
        self.store.assign(HYPOTHESIS, DRAFT)?;
        for at in 0..self.store.len(DRAFT) {
            let draft = self.store.get(DRAFT);
            let rule = draft.at(at);
            if rule.tail().next_back().is_some_and(|last| draft.contains(&Rule::new(last, END, [])))
            {
                let first = if rule.second == NONE { NONE } else { rule.first };
                self.store.push(HYPOTHESIS, Rule { first, second: NONE, ..rule })?;
            }
        }
        self.store.resize(SCRATCH, self.contexts().len())?;
        let (rules, spare) = self.store.two(HYPOTHESIS, SCRATCH);
        let rules = sort(retain(rules, |rule| rule.symbol != END));
        let count = pass(rules, Arena::new(spare).rest::<[Nonterminal; 2]>()).len();
        self.store.truncate(HYPOTHESIS, count);
        Ok(())
    }

    /// Whether the hypothesis accepts the symbols at `range` in `list`.
    pub(super) fn accepts(
        &mut self,
        list: List<Symbol>,
        range: core::ops::Range<usize>,
    ) -> Result<bool> {
        if range.is_empty() {
            return Ok(self.empty_word);
        }
        let (steps, limit) = (&mut self.report.steps, self.limit.steps);
        self.store.with_scratch(HYPOTHESIS, list, |grammar, symbols, block| {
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
