//! Where a counterexample comes from, and how it becomes test words.

use super::hypothesis::{DRAFT, HYPOTHESIS};
use super::queries::{END, WORD};
use super::records::{COUNTEREXAMPLES, EXAMPLES, HELD_OUT, MEMBER, Record, Records, USED};
use super::run::Judge;
use super::store::{List, Place};
use super::{Mode, Run, check_word};
use crate::grammar::{Grammar, Nonterminal, Recognizer, START};
use crate::{Error, Result, Symbol};

/// The word that the hypothesis gets wrong.
pub(super) const CULPRIT: List<Symbol> = List::new(Place::Culprit);

impl Run<'_, '_> {
    /// Looks for a word that the hypothesis gets wrong, and leaves it in [`CULPRIT`].
    pub(super) fn find_counterexample(&mut self) -> Result<bool> {
        if self.recall_counterexample()? || self.ask_for_counterexample()? {
            return Ok(true);
        }
        Ok(core::mem::take(&mut self.holding_out) && self.recall_counterexample()?)
    }

    fn recall_counterexample(&mut self) -> Result<bool> {
        let Some((records, record)) = self.shortest_misjudged()? else { return Ok(false) };
        records.reflag(self.store, record, 0, USED);
        self.confirm(records, record).map(|()| true)
    }

    /// The equivalence query. Its answer is stored.
    fn ask_for_counterexample(&mut self) -> Result<bool> {
        self.report.equivalence_queries += 1;
        let found = match &mut self.judge {
            Judge::Teacher(teacher) => {
                let hypothesis = Grammar::trusted(self.store.get(HYPOTHESIS));
                let answer = teacher.counterexample(hypothesis.with_empty_word(self.empty_word))?;
                let Some(word) = answer else { return Ok(false) };
                check_word(word, self.symbols)?;
                self.store.clear(CULPRIT);
                self.store.extend(CULPRIT, word)?;
                true
            }
            &mut (Judge::Source(_, accuracy) | Judge::Oracle(_, accuracy)) => {
                self.test(accuracy)?
            }
        };
        if found {
            let accepted = self.accepts(CULPRIT, 0..self.store.len(CULPRIT))?;
            let flags = if accepted { 0 } else { MEMBER };
            let record = COUNTEREXAMPLES.push_from(self.store, flags, CULPRIT)?;
            self.confirm(COUNTEREXAMPLES, record)?;
        }
        Ok(found)
    }

    /// The shortest stored word that the hypothesis gets wrong.
    fn shortest_misjudged(&mut self) -> Result<Option<(Records, Record)>> {
        let mut shortest: Option<(Records, Record)> = None;
        for records in [COUNTEREXAMPLES, EXAMPLES] {
            let mut next = records.next(self.store, None);
            while let Some(record) = next {
                if !(self.holding_out && record.is(HELD_OUT))
                    && shortest.is_none_or(|(_, known)| record.len() < known.len())
                    && self.accepts(records.0, record.symbols())? != record.is(MEMBER)
                {
                    shortest = Some((records, record));
                }
                next = records.next(self.store, next);
            }
        }
        Ok(shortest)
    }

    /// Copies a stored word to [`CULPRIT`] and [`WORD`], and checks its label with the oracle. A
    /// word with the wrong label is dropped.
    pub(super) fn confirm(&mut self, records: Records, record: Record) -> Result<()> {
        self.store.clear(CULPRIT);
        self.store.append(CULPRIT, records.0, record.symbols())?;
        self.store.assign(WORD, CULPRIT)?;
        if self.ask()? != record.is(MEMBER) {
            records.remove(self.store, record);
            return Err(Error::TeacherContradicts);
        }
        if record.is(MEMBER) && self.report.mode == Mode::Simple {
            for length in 1..record.len() {
                if self.ask_prefix(length)? {
                    return Err(Error::NotSimple);
                }
            }
        }
        Ok(())
    }

    /// Adds to the test words the shortest part of [`CULPRIT`] on which a nonterminal is wrong.
    pub(super) fn learn_from_counterexample(&mut self) -> Result<()> {
        if self.store.len(CULPRIT) == 0 {
            self.empty_word = true;
            return Ok(());
        }
        if self.report.mode == Mode::Terminated {
            self.store.push(CULPRIT, END)?;
        }
        let total = self.store.len(CULPRIT);
        for length in 1..=total {
            for start in 0..=total - length {
                if self.is_misjudged(start..start + length)? {
                    self.store.clear(WORD);
                    self.store.append(WORD, CULPRIT, start..start + length)?;
                    // The draft is right on every test word, unless an answer has changed.
                    let new = self.store.add_test_words(WORD)?;
                    return if new { self.fit_table() } else { Err(Error::TeacherContradicts) };
                }
            }
        }
        Err(Error::TeacherContradicts)
    }

    /// Whether some nonterminal of the draft is wrong on `part` of [`CULPRIT`], given that each is
    /// right on the shorter parts.
    fn is_misjudged(&mut self, part: core::ops::Range<usize>) -> Result<bool> {
        let mut next = Some(START);
        while let Some(name) = next {
            self.step(part.len())?;
            if let Some(derived) = self.derives(name, part.clone())? {
                let middle = |run: &mut Self| run.store.append(WORD, CULPRIT, part.clone());
                self.surround(self.context(name), middle)?;
                if self.ask_marked()? != derived {
                    return Ok(true);
                }
            }
            next = self.store.get(DRAFT).iter().map(|rule| rule.head).find(|&head| head > name);
        }
        Ok(false)
    }

    /// Whether `name` derives `part` of [`CULPRIT`]. It is `None` if the cell is 0 whatever the
    /// oracle says, because `name` derives a shorter prefix.
    fn derives(
        &mut self,
        name: Nonterminal,
        part: core::ops::Range<usize>,
    ) -> Result<Option<bool>> {
        let general = self.report.mode == Mode::General;
        self.store.with_scratch(DRAFT, CULPRIT, |draft, culprit, block| {
            let mut recognizer = Recognizer::starting_at(name, draft, block)?;
            let read = recognizer.read(culprit.get(part.clone()).unwrap_or_default())?;
            let complete = recognizer.may_end();
            Ok((read || !complete || general).then_some(read && complete))
        })
    }
}
