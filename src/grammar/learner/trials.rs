//! The order in which a hypothesis is put to the test.

use super::near_misses::NearMisses;
use super::queries::Judge;
use super::sampling::Examiner;
use super::settings::Accuracy;
use crate::Result;

impl Examiner<'_, '_, '_> {
    /// Looks for a word that the hypothesis gets wrong. It is the shortest of the first trial that
    /// finds one. The cheap trials come first. They are charged to the budget, but not to the turn.
    pub(super) fn test(&mut self, accuracy: Accuracy) -> Result<bool> {
        let report = &mut *self.table.asker.report;
        (report.own_words, report.near_misses) = (0, 0);
        let size = accuracy.test_size(*self.tests + 1)?;
        let trials: [fn(&mut Self, u64) -> Result<()>; 11] = [
            Self::try_examples,
            |examiner, _| examiner.try_answers(true),
            |examiner, _| examiner.try_answers(false),
            |examiner, _| NearMisses(examiner).try_splices(),
            |examiner, _| NearMisses(examiner).try_grafts(),
            |examiner, _| NearMisses(examiner).try_rivals(),
            |examiner, _| NearMisses(examiner).try_pumping(),
            |examiner, _| NearMisses(examiner).try_other_symbols(),
            Self::try_own_words,
            |examiner, size| NearMisses(examiner).try_changes(size),
            |examiner, size| NearMisses(examiner).try_changed_examples(size),
        ];
        let turn = self.table.asker.interrupt_turn();
        for trial in trials {
            if !self.refuted {
                trial(self, size)?;
            }
        }
        let asker = &mut self.table.asker;
        // Only a test that drew words has had a chance to pass by luck.
        let is_random = asker.report.own_words > 0 || matches!(asker.judge, Judge::Source(..));
        *self.tests += u64::from(is_random);
        asker.begin_turn(turn);
        Ok(self.refuted)
    }
}
