//! How a counterexample becomes test words, as few as will do.

use core::ops::Range;

use super::counterexample::{self};
use super::derivation::{DRAFT, Derivation};
use super::groups;
use super::queries::{Asker, WORD};
use super::sampling::{CULPRIT, Examiner};
use super::store::{List, Place, Store};
use super::test_words::WordId;
use crate::grammar::recognizer::Recognizer;
use crate::grammar::rule::{NONE, Nonterminal, START};
use crate::memory::Cells;
use crate::{Error, Result, Symbol};

/// If no part up to this length is misjudged, it pays to shorten the counterexample first.
const LONG: usize = 32;

/// A part brings more cells the longer it is, and the more rules there are. Under about this many,
/// to cut it takes more queries than it saves.
const FEW_CELLS: usize = 128;

/// A word on which a nonterminal of the draft is wrong. It is written as the mode has it.
const PART: List<Symbol> = List::new(Place::Part);

/// The nonterminal that a deterministic draft expects at each place of [`PART`] that it reaches.
const EXPECTED: List<Nonterminal> = List::new(Place::Expected);

/// Splits a group of symbols that [`CULPRIT`] tells apart, or else adds a short word on which a
/// nonterminal is wrong to the test words. Gives that word, which may be an old one.
pub(super) fn learn_from_culprit(mut examiner: Examiner<'_, '_, '_>) -> Result<Option<WordId>> {
    let known = examiner.table.asker.store.len(CULPRIT);
    if groups::split(examiner.table)? {
        return Ok(None);
    }
    let mut blamed = Mistake::narrow(&mut examiner.table.asker, LONG)?;
    if blamed.is_none() {
        shorten(&mut examiner)?;
        if examiner.table.asker.store.len(CULPRIT) < known {
            counterexample::keep(&mut examiner.table.asker, examiner.hypothesis)?;
        }
        blamed = Mistake::narrow(&mut examiner.table.asker, usize::MAX)?;
    }
    let (name, table) = (blamed.ok_or(Error::TeacherContradicts)?, examiner.table);
    let old = table.asker.store.test_words();
    let word = table.asker.store.add_test_words(PART)?;
    table.asker.store.note_phrase(word);
    table.fit()?;
    // Unless an answer has changed, the draft errs on an old test word only for want of a rule.
    let rule = table.asker.store.rule_for(name, table.asker.store.test_word(word).first);
    if old.contains(&word)
        && !(table.asker.is_deterministic() && rule.is_none() && table.holds(name, word)?)
    {
        return Err(Error::TeacherContradicts);
    }
    Ok(Some(word))
}

/// Cuts ever smaller pieces out of a long [`CULPRIT`], wherever it stays a counterexample.
fn shorten(examiner: &mut Examiner<'_, '_, '_>) -> Result<()> {
    let length = |examiner: &Examiner<'_, '_, '_>| examiner.table.asker.store.len(CULPRIT);
    let mut piece = length(examiner) / 2;
    examiner.refuted = true;
    while piece > 0 && length(examiner) > LONG {
        let mut start = 0;
        while start + piece <= length(examiner) && piece < length(examiner) {
            let before = length(examiner);
            examiner.table.asker.store.assign(WORD, CULPRIT)?;
            examiner.table.asker.store.remove(WORD, start..start + piece);
            examiner.examine(None)?;
            start += if length(examiner) == before { piece } else { 0 };
        }
        piece -= piece / 8 + 1;
    }
    Ok(())
}

/// A nonterminal that is wrong on [`PART`].
struct Mistake<'t, 'r, 'a> {
    asker: &'t mut Asker<'r, 'a>,
    name: Nonterminal,
}

impl<'t, 'r, 'a> Mistake<'t, 'r, 'a> {
    /// Makes a short [`PART`] of [`CULPRIT`], and gives the nonterminal that is wrong on it. There
    /// is none if all are right on the parts of up to `longest` symbols.
    fn narrow(asker: &'t mut Asker<'r, 'a>, longest: usize) -> Result<Option<Nonterminal>> {
        asker.store.assign(PART, CULPRIT)?;
        asker.mark_end(PART)?;
        let mut mistake = Self { asker, name: START };
        while mistake.take_shortest_part(longest)? {
            if !mistake.cut_out_the_middle()? {
                return Ok(Some(mistake.name));
            }
        }
        Ok(None)
    }

    /// Moves on to the shortest part on which a nonterminal is wrong, if there is one.
    fn take_shortest_part(&mut self, longest: usize) -> Result<bool> {
        let total = self.asker.store.len(PART);
        let starts = if self.asker.is_deterministic() { self.note_expected()? } else { total };
        for length in 1..=total.min(longest) {
            for start in 0..starts.min(total - length + 1) {
                if let Some(name) = self.misjudger(start..start + length)? {
                    self.asker.store.truncate(PART, start + length);
                    self.asker.store.remove(PART, 0..start);
                    self.name = name;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Keeps only the two ends of the part, as short as they can be while it is misjudged.
    fn cut_out_the_middle(&mut self) -> Result<bool> {
        let total = self.asker.store.len(PART);
        if total.saturating_mul(total + self.asker.store.len(DRAFT)) < FEW_CELLS {
            return Ok(false);
        }
        for kept in 2..total.min(LONG) {
            for front in 1..kept {
                let ends = [0..front, total - (kept - front)..total];
                if self.is_wrong(self.name, &ends)? {
                    self.asker.store.remove(PART, front..total - (kept - front));
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Fills [`EXPECTED`], and gives its length.
    fn note_expected(&mut self) -> Result<usize> {
        self.asker.store.clear(EXPECTED);
        let mut derivation = Derivation::new(self.asker.store, self.name);
        for at in 0..derivation.store.len(PART) {
            derivation.store.push(EXPECTED, derivation.expected)?;
            if !derivation.read(derivation.store.get(PART).at(at))? || derivation.expected == NONE {
                break;
            }
        }
        Ok(self.asker.store.len(EXPECTED))
    }

    /// A nonterminal that is wrong on `piece` of the part. Of a deterministic draft, only the one
    /// that is expected there matters.
    fn misjudger(&mut self, piece: Range<usize>) -> Result<Option<Nonterminal>> {
        if self.asker.is_deterministic() {
            let name = self.asker.store.get(EXPECTED).at(piece.start);
            return Ok(self.is_wrong(name, &[piece, 0..0])?.then_some(name));
        }
        let (mut next, pieces) = (Some(START), [piece, 0..0]);
        while let Some(name) = next
            && !self.is_wrong(name, &pieces)?
        {
            let draft = self.asker.store.get(DRAFT);
            next = draft.get(draft.partition_point(|rule| rule.head <= name)).map(|rule| rule.head);
        }
        Ok(next)
    }

    /// Whether `name` is wrong on the word that these `pieces` of the part make.
    fn is_wrong(&mut self, name: Nonterminal, pieces: &[Range<usize>; 2]) -> Result<bool> {
        let append = |store: &mut Store<'_>| {
            pieces.iter().try_for_each(|piece| store.append(WORD, PART, piece.clone()))
        };
        self.asker.store.clear(WORD);
        append(self.asker.store)?;
        self.asker.step(self.asker.store.len(WORD))?;
        let (is_read, is_complete) =
            self.asker.store.with_scratch(DRAFT, WORD, |draft, word, block| {
                let mut recognizer = Recognizer::starting_at(name, draft, block)?;
                Ok((recognizer.read(word)?, recognizer.may_end()))
            })?;
        // If it derives a shorter prefix, the cell is 0 whatever the oracle says.
        if is_complete && !is_read && self.asker.is_deterministic() {
            return Ok(false);
        }
        self.asker.store.surround(self.asker.store.context(name), append)?;
        Ok(self.asker.ask_marked()? != (is_read && is_complete))
    }
}
