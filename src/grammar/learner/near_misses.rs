//! Words at the edge of the hypothesis, where what it lacks is most likely to show.

use core::ops::Range;

use super::choice::{CHOICES, Choice};
use super::frame::{Frame, halves};
use super::queries::{Asker, WORD};
use super::sampling::Examiner;
use super::store::Store;
use super::test_words::{EMPTY, WordId};
use crate::Result;
use crate::grammar::rule::{NONE, Nonterminal, Rule};
use crate::memory::Cells;

/// The most symbols that are spliced into a word, and that they replace.
const SPLICED: u16 = 8;

/// About the most pairs of rules whose grafts are tried even if the hypothesis accepts them.
const GRAFTED_PAIRS: usize = 40_000;

/// Tries words that are made from those of the rules.
pub(super) struct NearMisses<'e, 't, 'r, 'a>(pub(super) &'e mut Examiner<'t, 'r, 'a>);

impl<'a> NearMisses<'_, '_, '_, 'a> {
    /// Tries the starts of other rules' words where a nonterminal has no rule for them. That finds
    /// the loops and the optional parts that it lacks.
    pub(super) fn try_splices(&mut self) -> Result<()> {
        for at in self.choices() {
            let (host, frame) = self.host(at)?;
            self.0.table.asker.step(self.choices().len())?;
            if self.is_first_of_its_head(at) {
                self.splice(host, frame, None)?;
            }
            // What follows a symbol in one rule often may in another.
            for other in self.choices() {
                let other = self.choice(other).rule;
                if are_rivals(host.rule, other) {
                    self.splice(host, frame, Some(other.first))?;
                }
            }
        }
        Ok(())
    }

    /// Splices into the word of `host`: from the words of a `donor` after its first symbol, or
    /// else from all words before that.
    fn splice(&mut self, host: Choice, frame: Frame, donor: Option<Nonterminal>) -> Result<()> {
        let (name, end) = match donor {
            Some(_) => (host.rule.first, self.store().test_word(host.goal).rest),
            None => (host.rule.head, host.goal),
        };
        self.0.table.asker.step(self.choices().len())?;
        for at in self.choices() {
            let (Choice { rule, goal, .. }, store) = (self.choice(at), self.store());
            if donor.is_some_and(|it| it != rule.head)
                || store.rule_for(name, rule.symbol).is_some()
            {
                continue;
            }
            let whole = store.test_word(goal).length;
            let (starts, ends) = (whole.min(SPLICED), store.test_word(end).length.min(SPLICED));
            for (length, dropped) in (1..=starts).flat_map(|it| (0..=ends).map(move |n| (it, n))) {
                self.try_in(frame, true, |store| {
                    if donor.is_some() {
                        store.push(WORD, host.rule.symbol)?;
                    }
                    store.spell(WORD, goal)?;
                    store.truncate(WORD, store.len(WORD) - usize::from(whole - length));
                    store.spell(WORD, (0..dropped).fold(end, |it, _| store.test_word(it).rest))
                })?;
            }
        }
        Ok(())
    }

    /// Where a rule has a rival, it may have taken a nonterminal that only looks like the right one.
    /// So this tries it with each two rules that can follow it.
    pub(super) fn try_rivals(&mut self) -> Result<()> {
        for at in self.choices() {
            let rule = self.choice(at).rule;
            self.0.table.asker.step(self.choices().len())?;
            if !self.store().get(CHOICES).iter().any(|other| are_rivals(rule, other.rule)) {
                continue;
            }
            let (host, frame) = self.host(at)?;
            for next in self.choices() {
                let next = self.choice(next);
                if next.rule.head == rule.first && next.rule.first != rule.first {
                    self.try_after([host, next], frame)?;
                }
            }
        }
        Ok(())
    }

    /// Tries each rule that can follow these two.
    fn try_after(&mut self, path: [Choice; 2], frame: Frame) -> Result<()> {
        let [[_, outer], [_, inner]] =
            [halves(self.0.table, path[0])?, halves(self.0.table, path[1])?];
        let (name, ends) = match path[1].rule.first {
            NONE => (path[0].rule.second, [EMPTY; 2]),
            first => (first, [inner, outer]),
        };
        self.0.table.asker.step(self.choices().len())?;
        for last in self.choices() {
            let Choice { rule, goal, .. } = self.choice(last);
            if rule.head == name {
                self.try_in(frame, true, |store| {
                    store.extend(WORD, &path.map(|choice| choice.rule.symbol))?;
                    [goal].into_iter().chain(ends).try_for_each(|word| store.spell(WORD, word))
                })?;
            }
        }
        Ok(())
    }

    /// Tries each rule's word with a part that some nonterminal derives swapped for each of that
    /// nonterminal's words. What may stand in one place often may in all that look alike.
    pub(super) fn try_grafts(&mut self) -> Result<()> {
        for host in self.choices() {
            let (Choice { goal: mut front, .. }, frame) = self.host(host)?;
            while front != EMPTY {
                let mut part = front;
                while part != EMPTY {
                    self.graft(host, frame, front, part)?;
                    part = self.store().test_word(part).rest;
                }
                front = self.store().test_word(front).prefix;
            }
        }
        Ok(())
    }

    /// Tries the swaps for `part`, which ends `front`, which starts the goal of the choice `host`.
    fn graft(&mut self, host: usize, frame: Frame, front: WordId, part: WordId) -> Result<()> {
        let (goal, count) = (self.choice(host).goal, self.choices().len());
        let stride = count.saturating_mul(count) / GRAFTED_PAIRS + 1;
        for at in self.choices() {
            let donor = self.choice(at);
            if self.0.table.holds(donor.rule.head, part)? {
                self.try_in(frame, (host + at).is_multiple_of(stride), |store| {
                    store.spell(WORD, front)?;
                    store.truncate(
                        WORD,
                        store.len(WORD) - usize::from(store.test_word(part).length),
                    );
                    store.spell(WORD, donor.goal)?;
                    store.spell(WORD, store.after(front, goal))
                })?;
            }
        }
        Ok(())
    }

    /// Tries the symbols that are not leaders, of which the table knows nothing. Each starts the
    /// word of each of its leader's rules. For each nonterminal, it also stands alone and starts
    /// the word of the first rule.
    pub(super) fn try_other_symbols(&mut self) -> Result<()> {
        for at in self.choices() {
            let (Choice { rule, goal, .. }, frame) = self.host(at)?;
            let (rest, is_first) =
                (self.store().test_word(goal).rest, self.is_first_of_its_head(at));
            for symbol in 0..self.0.table.asker.symbols {
                let leader = self.store().leader(symbol);
                for (end, is_due) in [(rest, is_first || leader == rule.symbol), (EMPTY, is_first)]
                {
                    if is_due && leader != symbol {
                        let spell = |store: &mut Store<'_>| {
                            store.push(WORD, symbol).and_then(|()| store.spell(WORD, end))
                        };
                        self.try_in(frame, true, spell)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Tries what `middle` appends, in `frame`.
    fn try_in(
        &mut self,
        frame: Frame,
        even_if_accepted: bool,
        middle: impl FnOnce(&mut Store<'a>) -> Result<()>,
    ) -> Result<()> {
        let (asker, hypothesis) = (&mut self.0.table.asker, self.0.hypothesis);
        frame.fill(asker.store, middle)?;
        let is_wanted = unmark(asker)
            && (even_if_accepted || !hypothesis.accepts(asker, WORD, 0..asker.store.len(WORD))?);
        if is_wanted { self.try_word() } else { Ok(()) }
    }

    pub(super) fn try_word(&mut self) -> Result<()> {
        self.0.table.asker.report.near_misses += 1;
        self.0.examine(None)
    }

    pub(super) fn store(&self) -> &Store<'a> {
        self.0.table.asker.store
    }

    pub(super) fn choices(&self) -> Range<usize> {
        0..self.store().len(CHOICES)
    }

    fn choice(&self, at: usize) -> Choice {
        self.store().get(CHOICES).at(at)
    }

    /// The choice at `at`, and the frame of its head.
    pub(super) fn host(&mut self, at: usize) -> Result<(Choice, Frame)> {
        let choice = self.choice(at);
        Ok((choice, Frame::of(self.0.table, choice.rule.head)?))
    }

    fn is_first_of_its_head(&self, at: usize) -> bool {
        let Rule { head, .. } = self.choice(at).rule;
        self.store().get(CHOICES).iter().take(at).all(|earlier| earlier.rule.head != head)
    }
}

/// Whether `other` reads the symbol of `rule`, and goes on with another nonterminal.
fn are_rivals(rule: Rule, other: Rule) -> bool {
    other.symbol == rule.symbol && other.first != rule.first && other.first != NONE
}

/// Takes the end mark off [`WORD`], and returns whether it had just the marks that it should.
pub(super) fn unmark(asker: &mut Asker<'_, '_>) -> bool {
    asker.unmarked_length().map(|length| asker.store.truncate(WORD, length)).is_some()
}
