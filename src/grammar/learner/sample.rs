//! The sample U: members of the language, which the contexts are cut from.

use super::contexts::{CONTEXTS, Context};
use super::queries::WORD;
use super::records::{Record, SAMPLE};
use super::settings::Mode;
use super::table::Table;
use super::test_words::EMPTY;
use crate::grammar::rule::{NONE, Nonterminal};
use crate::memory::Cells;
use crate::{Error, Result, Symbol};

/// Adds words to the sample, and their contexts to a table.
pub(super) struct Sample<'t, 'r, 'a> {
    pub(super) table: &'t mut Table<'r, 'a>,
}

impl Sample<'_, '_, '_> {
    /// Adds the shortest witness that brings a new context to the sample, if there is one.
    pub(super) fn grow(&mut self) -> Result<bool> {
        loop {
            let contexts = self.table.asker.store.get(CONTEXTS).iter().enumerate();
            let length = |context: &Context| {
                context.len()
                    + usize::from(self.table.asker.store.test_word(context.witness).length)
            };
            let shortest =
                contexts.filter(|(_, c)| c.witness != EMPTY).min_by_key(|(_, c)| length(c));
            let Some((name, &context)) = shortest else { return Ok(false) };
            let name = name as Nonterminal;
            self.table.asker.store.mark(name, EMPTY, self.table.asker.store.is_dead(name));
            self.table.asker.store.spell_in(name, context.witness)?;
            if self.add()? {
                return Ok(true);
            }
        }
    }

    /// Adds the member [`WORD`] to the sample, and returns whether that brought a new context.
    pub(super) fn add(&mut self) -> Result<bool> {
        if SAMPLE.find(self.table.asker.store, self.table.asker.store.get(WORD)).is_some() {
            return Ok(false);
        }
        let word = SAMPLE.push_from(self.table.asker.store, 0, WORD)?;
        let old = self.table.asker.store.len(CONTEXTS);
        for end in word.start + 2..=word.end {
            if self.table.asker.report.mode == Mode::General {
                for start in word.start + 1..end {
                    self.add_context(Context::around(word, start, end), old)?;
                }
            } else {
                self.add_simple_contexts(word, end, old)?;
            }
        }
        self.table.fit()?;
        Ok(self.table.asker.store.len(CONTEXTS) > old)
    }

    /// Adds the contexts of the nonterminals of a simple grammar that may end at `end`.
    ///
    /// They all leave the same stack, so the shortest suffix of the word that completes it serves
    /// as their v. None of them starts where v would complete the word already.
    fn add_simple_contexts(&mut self, word: Record, end: usize, old: usize) -> Result<()> {
        let mut suffix = word.end;
        while suffix > end && !self.is_member_without(Context::around(word, end, suffix))? {
            suffix -= 1;
        }
        for start in (word.start + 1..end).rev() {
            let context = Context::around(word, start, suffix);
            if self.is_member_without(context)? {
                break;
            }
            self.add_context(context, old)?;
        }
        Ok(())
    }

    /// Whether uv is a member.
    fn is_member_without(&mut self, context: Context) -> Result<bool> {
        self.table.asker.store.surround(context, |_| Ok(()))?;
        self.table.asker.ask_marked()
    }

    /// Adds `context` unless it is there. Those after the first `old` are kept shortest first.
    fn add_context(&mut self, context: Context, old: usize) -> Result<()> {
        let mut at = self.table.asker.store.len(CONTEXTS);
        self.table.asker.step(at)?;
        let text = |context: &Context| -> [Option<&[Symbol]>; 2] {
            let ([left, right], sample) = (context.ends(), self.table.asker.store.get(SAMPLE.0));
            [sample.get(left), sample.get(right)]
        };
        if self.table.asker.store.get(CONTEXTS).iter().any(|known| text(known) == text(&context)) {
            return Ok(());
        }
        if at == NONE.into() {
            return Err(Error::TablesDoNotFit);
        }
        let contexts = self.table.asker.store.resize(CONTEXTS, at + 1)?;
        while at > old && contexts.at(at - 1).len() > context.len() {
            contexts.put(at, contexts.at(at - 1));
            at -= 1;
        }
        contexts.put(at, context);
        Ok(())
    }
}
