//! How a counterexample becomes test words, as few as will do.

use core::ops::Range;

use super::counterexample::CULPRIT;
use super::hypothesis::DRAFT;
use super::queries::WORD;
use super::{Mode, Run};
use crate::grammar::{Nonterminal, Recognizer, START};
use crate::{Error, Result};

/// If no part up to this length is misjudged, it pays to shorten the counterexample first.
const LONG: usize = 32;

impl Run<'_, '_> {
    /// Adds to the test words the shortest part of [`CULPRIT`] on which a nonterminal is wrong.
    pub(super) fn learn_from_counterexample(&mut self) -> Result<()> {
        if self.store.len(CULPRIT) == 0 {
            self.empty_word = true;
            return Ok(());
        }
        if !self.find_misjudged_part(LONG)? {
            self.shorten()?;
            if !self.find_misjudged_part(usize::MAX)? {
                return Err(Error::TeacherContradicts);
            }
        }
        // The draft is right on every test word, unless an answer has changed.
        if self.store.add_test_words(WORD)? {
            self.fit_table()
        } else {
            Err(Error::TeacherContradicts)
        }
    }

    /// Makes [`WORD`] the shortest part of [`CULPRIT`] and its end mark on which a nonterminal is
    /// wrong, if there is one of at most `longest` symbols.
    fn find_misjudged_part(&mut self, longest: usize) -> Result<bool> {
        let unmarked = self.store.len(CULPRIT);
        self.mark_end(CULPRIT)?;
        let total = self.store.len(CULPRIT);
        let mut parts = (1..=total.min(longest))
            .flat_map(|length| (length..=total).map(move |end| end - length..end));
        let found = loop {
            let Some(part) = parts.next() else { break false };
            if self.is_misjudged(part.clone())? {
                self.store.clear(WORD);
                self.store.append(WORD, CULPRIT, part)?;
                break true;
            }
        };
        self.store.truncate(CULPRIT, unmarked);
        Ok(found)
    }

    /// Cuts ever smaller pieces out of a long [`CULPRIT`], wherever it stays a counterexample.
    fn shorten(&mut self) -> Result<()> {
        let original = self.store.len(CULPRIT);
        let mut piece = original / 2;
        self.refuted = true;
        while piece > 0 && self.store.len(CULPRIT) > LONG {
            let mut start = 0;
            while start + piece <= self.store.len(CULPRIT) && piece < self.store.len(CULPRIT) {
                let before = self.store.len(CULPRIT);
                self.store.assign(WORD, CULPRIT)?;
                self.store.remove(WORD, start..start + piece);
                self.examine(None)?;
                start += if self.store.len(CULPRIT) == before { piece } else { 0 };
            }
            piece -= piece / 8 + 1;
        }
        if self.store.len(CULPRIT) < original { self.store_counterexample() } else { Ok(()) }
    }

    /// Whether some nonterminal of the draft is wrong on `part` of [`CULPRIT`], given that each is
    /// right on the shorter parts.
    fn is_misjudged(&mut self, part: Range<usize>) -> Result<bool> {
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
    fn derives(&mut self, name: Nonterminal, part: Range<usize>) -> Result<Option<bool>> {
        let general = self.report.mode == Mode::General;
        self.store.with_scratch(DRAFT, CULPRIT, |draft, culprit, block| {
            let mut recognizer = Recognizer::starting_at(name, draft, block)?;
            let read = recognizer.read(culprit.get(part.clone()).unwrap_or_default())?;
            let complete = recognizer.may_end();
            Ok((read || !complete || general).then_some(read && complete))
        })
    }
}
