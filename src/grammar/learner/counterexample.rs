//! Where a counterexample comes from.

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use super::evidence;
use super::hypothesis::{HYPOTHESIS, Hypothesis};
use super::queries::{Asker, Judge, WORD, check_word};
use super::records::{COUNTEREXAMPLES, EXAMPLES, HELD_OUT, MEMBER, Record, Records, USED};
use super::sampling::{CULPRIT, Examiner};
use super::settings::Mode;
use super::store::{List, Place};
use super::table::Table;
use crate::grammar::rule::Rule;
use crate::{Error, Result, Symbol};

/// The best hypothesis that was refuted, and the word that did it.
pub(super) const BEST: List<Rule> = List::new(Place::Best);
pub(super) const MISTAKE: List<Symbol> = List::new(Place::Mistake);

/// Finds fault with one hypothesis after another, and remembers the best.
pub(super) struct Critic {
    rng: Pcg32,
    /// The tests that have come to random words.
    tests: u64,
    /// Whether the examples that are held out have yet to be looked at.
    holding_out: bool,
    pub(super) best: Option<Hypothesis>,
    /// The best was right on every stored word that is shorter than this.
    record: usize,
}

impl Critic {
    pub(super) fn new(asker: &mut Asker<'_, '_>) -> Self {
        let mut rng = Pcg32::seed_from_u64(asker.judge.accuracy().map_or(0, |it| it.seed));
        let holding_out = evidence::hold_out(asker.store, &asker.judge, &mut rng);
        asker.store.clear(COUNTEREXAMPLES.0);
        asker.store.clear(BEST);
        asker.store.clear(MISTAKE);
        Self { rng, tests: 0, holding_out, best: None, record: 0 }
    }

    /// Looks for a word that the hypothesis gets wrong, and leaves it in [`CULPRIT`].
    pub(super) fn refute(
        &mut self,
        table: &mut Table<'_, '_>,
        hypothesis: Hypothesis,
    ) -> Result<bool> {
        let score = if self.recall(&mut table.asker, hypothesis)? {
            table.asker.store.len(CULPRIT)
        } else if self.ask(table, hypothesis)?
            || core::mem::take(&mut self.holding_out)
                && self.recall(&mut table.asker, hypothesis)?
        {
            usize::MAX
        } else {
            return Ok(false);
        };
        if score >= self.record {
            self.best = None;
            table.asker.store.assign(BEST, HYPOTHESIS)?;
            table.asker.store.assign(MISTAKE, CULPRIT)?;
            (self.best, self.record) = (Some(hypothesis), score);
        }
        Ok(true)
    }

    pub(super) fn examiner<'t, 'r, 'a>(
        &'t mut self,
        table: &'t mut Table<'r, 'a>,
        hypothesis: Hypothesis,
    ) -> Examiner<'t, 'r, 'a> {
        Examiner { table, hypothesis, rng: &mut self.rng, tests: &mut self.tests, refuted: false }
    }

    /// Finds the shortest stored word that the hypothesis gets wrong.
    fn recall(&self, asker: &mut Asker<'_, '_>, hypothesis: Hypothesis) -> Result<bool> {
        let mut shortest: Option<(Records, Record)> = None;
        for records in [COUNTEREXAMPLES, EXAMPLES] {
            let mut next = records.next(asker.store, None);
            while let Some(record) = next {
                if !(self.holding_out && record.is(HELD_OUT))
                    && shortest.is_none_or(|(_, known)| record.len() < known.len())
                    && hypothesis.accepts(asker, records.0, record.symbols())? != record.is(MEMBER)
                {
                    shortest = Some((records, record));
                }
                next = records.next(asker.store, next);
            }
        }
        let Some((records, record)) = shortest else { return Ok(false) };
        records.reflag(asker.store, record, 0, USED);
        confirm(asker, records, record).map(|()| true)
    }

    /// The equivalence query. Its answer is stored.
    fn ask(&mut self, table: &mut Table<'_, '_>, hypothesis: Hypothesis) -> Result<bool> {
        let Asker { store, judge, report, symbols, .. } = &mut table.asker;
        report.equivalence_queries += 1;
        match judge {
            Judge::Teacher(teacher) => {
                let answer = teacher.counterexample(hypothesis.grammar(store, HYPOTHESIS))?;
                let Some(word) = answer else { return Ok(false) };
                check_word(word, *symbols)?;
                store.clear(CULPRIT);
                store.extend(CULPRIT, word)?;
            }
            &mut (Judge::Source(_, accuracy) | Judge::Oracle(_, accuracy)) => {
                if !self.examiner(table, hypothesis).test(accuracy)? {
                    return Ok(false);
                }
            }
        }
        keep(&mut table.asker, hypothesis).map(|()| true)
    }
}

/// Stores [`CULPRIT`] with the label that the hypothesis does not give it, and confirms that.
pub(super) fn keep(asker: &mut Asker<'_, '_>, hypothesis: Hypothesis) -> Result<()> {
    let accepted = hypothesis.accepts(asker, CULPRIT, 0..asker.store.len(CULPRIT))?;
    let flags = if accepted { 0 } else { MEMBER };
    let record = COUNTEREXAMPLES.push_from(asker.store, flags, CULPRIT)?;
    confirm(asker, COUNTEREXAMPLES, record)
}

/// Copies a stored word to [`CULPRIT`] and [`WORD`], and checks its label with the oracle. A word
/// with the wrong label is dropped.
pub(super) fn confirm(asker: &mut Asker<'_, '_>, records: Records, record: Record) -> Result<()> {
    asker.store.clear(CULPRIT);
    asker.store.append(CULPRIT, records.0, record.symbols())?;
    asker.store.assign(WORD, CULPRIT)?;
    if asker.ask()? != record.is(MEMBER) {
        records.remove(asker.store, record);
        return Err(Error::TeacherContradicts);
    }
    if record.is(MEMBER) && asker.report.mode == Mode::Simple {
        for length in 1..record.len() {
            if asker.ask_prefix(length)? {
                return Err(Error::NotSimple);
            }
        }
    }
    Ok(())
}
