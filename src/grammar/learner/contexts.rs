//! The contexts C, which are the candidate nonterminals, and the sample that they come from.

use bytemuck::{Pod, Zeroable};

use super::queries::WORD;
use super::records::{Record, SAMPLE};
use super::store::{List, Place};
use super::test_words::{EMPTY, WordId};
use super::{Mode, Run};
use crate::grammar::{NONE, Nonterminal};
use crate::memory::Cells;
use crate::{Error, Result, Symbol};

/// The root comes first, so it is the start.
pub(super) const CONTEXTS: List<Context> = List::new(Place::Contexts);

/// A pair (u, v): the two ends of a sample word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Context {
    /// Where u starts and ends in the sample.
    left: [u32; 2],
    /// Where v does.
    right: [u32; 2],
    /// A word of its row for which the search found no rule, or [`EMPTY`].
    witness: WordId,
    /// Not zero if the search must not use it.
    dead: u32,
}

impl Context {
    /// All of `word` but the symbols from `start` to `end`.
    fn around(word: Record, start: usize, end: usize) -> Self {
        let (left, right) = ([word.start as u32, start as u32], [end as u32, word.end as u32]);
        Self { left, right, witness: EMPTY, dead: 0 }
    }

    fn ends(self) -> [core::ops::Range<usize>; 2] {
        let range = |[start, end]: [u32; 2]| start as usize..end as usize;
        [range(self.left), range(self.right)]
    }

    fn len(self) -> usize {
        self.ends().iter().map(|end| end.len()).sum()
    }
}

impl Run<'_, '_> {
    pub(super) fn context(&self, name: Nonterminal) -> Context {
        self.store.get(CONTEXTS).at(name)
    }

    pub(super) fn contexts(&self) -> core::ops::Range<Nonterminal> {
        0..self.store.len(CONTEXTS) as Nonterminal
    }

    pub(super) fn is_dead(&self, name: Nonterminal) -> bool {
        self.context(name).dead != 0
    }

    /// Records what the search has found out about a context.
    pub(super) fn mark(&mut self, name: Nonterminal, witness: WordId, dead: bool) {
        let context = Context { witness, dead: dead.into(), ..self.context(name) };
        self.store.get_mut(CONTEXTS).put(name, context);
    }

    /// Adds the context with two empty ends.
    pub(super) fn add_root(&mut self) -> Result<()> {
        self.store.push(CONTEXTS, Context::zeroed())
    }

    /// Makes [`WORD`] the two ends of `context`, around what `middle` appends.
    pub(super) fn surround(
        &mut self,
        context: Context,
        middle: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let [left, right] = context.ends();
        self.store.clear(WORD);
        self.store.append(WORD, SAMPLE.0, left)?;
        middle(self)?;
        self.store.append(WORD, SAMPLE.0, right)
    }

    /// Adds the shortest witness that brings a new context to the sample, if there is one.
    pub(super) fn grow_sample(&mut self) -> Result<bool> {
        loop {
            let contexts = self.store.get(CONTEXTS).iter().enumerate();
            let length = |context: &Context| {
                context.len() + usize::from(self.store.test_word(context.witness).length)
            };
            let shortest =
                contexts.filter(|(_, c)| c.witness != EMPTY).min_by_key(|(_, c)| length(c));
            let Some((name, &context)) = shortest else { return Ok(false) };
            self.store.get_mut(CONTEXTS).put(name, Context { witness: EMPTY, ..context });
            self.surround(context, |run| run.store.spell(WORD, context.witness))?;
            if self.add_to_sample()? {
                return Ok(true);
            }
        }
    }

    /// Adds the member [`WORD`] to the sample, and returns whether that brought a new context.
    pub(super) fn add_to_sample(&mut self) -> Result<bool> {
        if SAMPLE.find(self.store, self.store.get(WORD)).is_some() {
            return Ok(false);
        }
        let word = SAMPLE.push_from(self.store, 0, WORD)?;
        let old = self.store.len(CONTEXTS);
        for end in word.start + 2..=word.end {
            if self.report.mode == Mode::General {
                for start in word.start + 1..end {
                    self.add_context(Context::around(word, start, end), old)?;
                }
            } else {
                self.add_simple_contexts(word, end, old)?;
            }
        }
        self.fit_table()?;
        Ok(self.store.len(CONTEXTS) > old)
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
        self.surround(context, |_| Ok(()))?;
        self.ask_marked()
    }

    /// Adds `context` unless it is there. Those after the first `old` are kept shortest first.
    fn add_context(&mut self, context: Context, old: usize) -> Result<()> {
        let mut at = self.store.len(CONTEXTS);
        self.step(at)?;
        let text = |context: &Context| -> [Option<&[Symbol]>; 2] {
            let ([left, right], sample) = (context.ends(), self.store.get(SAMPLE.0));
            [sample.get(left), sample.get(right)]
        };
        if self.store.get(CONTEXTS).iter().any(|known| text(known) == text(&context)) {
            return Ok(());
        }
        if at == NONE.into() {
            return Err(Error::TablesDoNotFit);
        }
        let contexts = self.store.resize(CONTEXTS, at + 1)?;
        while at > old && contexts.at(at - 1).len() > context.len() {
            contexts.put(at, contexts.at(at - 1));
            at -= 1;
        }
        contexts.put(at, context);
        Ok(())
    }
}
