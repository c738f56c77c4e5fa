//! Where a counterexample comes from.

use super::hypothesis::HYPOTHESIS;
use super::queries::WORD;
use super::records::{COUNTEREXAMPLES, EXAMPLES, HELD_OUT, MEMBER, Record, Records, USED};
use super::run::Judge;
use super::store::{List, Place};
use super::{Mode, Run, check_word};
use crate::grammar::Grammar;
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
            self.store_counterexample()?;
        }
        Ok(found)
    }

    /// Stores [`CULPRIT`] with the label that the hypothesis does not give it, and confirms that.
    pub(super) fn store_counterexample(&mut self) -> Result<()> {
        let accepted = self.accepts(CULPRIT, 0..self.store.len(CULPRIT))?;
        let flags = if accepted { 0 } else { MEMBER };
        let record = COUNTEREXAMPLES.push_from(self.store, flags, CULPRIT)?;
        self.confirm(COUNTEREXAMPLES, record)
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
}
