//! The contexts C, which are the candidate nonterminals.

use bytemuck::{Pod, Zeroable};

use super::queries::WORD;
use super::records::{Record, SAMPLE};
use super::store::{List, Place, Store};
use super::test_words::{EMPTY, WordId};
use crate::grammar::rule::Nonterminal;
use crate::memory::Cells;
use crate::{Result, Symbol};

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
    pub(super) witness: WordId,
    /// Not zero if the search must not use it.
    dead: u32,
}

impl Context {
    /// All of `word` but the symbols from `start` to `end`.
    pub(super) fn around(word: Record, start: usize, end: usize) -> Self {
        let (left, right) = ([word.start as u32, start as u32], [end as u32, word.end as u32]);
        Self { left, right, witness: EMPTY, dead: 0 }
    }

    pub(super) fn ends(self) -> [core::ops::Range<usize>; 2] {
        let range = |[start, end]: [u32; 2]| start as usize..end as usize;
        [range(self.left), range(self.right)]
    }

    pub(super) fn len(self) -> usize {
        self.ends().iter().map(|end| end.len()).sum()
    }
}

impl Store<'_> {
    pub(super) fn context(&self, name: Nonterminal) -> Context {
        self.get(CONTEXTS).at(name)
    }

    pub(super) fn contexts(&self) -> core::ops::Range<Nonterminal> {
        0..self.len(CONTEXTS) as Nonterminal
    }

    /// The last symbol of u.
    pub(super) fn symbol_before(&self, name: Nonterminal) -> Option<Symbol> {
        let [left, _] = self.context(name).ends();
        self.get(SAMPLE.0).get(left)?.last().copied()
    }

    pub(super) fn is_dead(&self, name: Nonterminal) -> bool {
        self.context(name).dead != 0
    }

    /// Records what the search has found out about a context.
    pub(super) fn mark(&mut self, name: Nonterminal, witness: WordId, dead: bool) {
        let context = Context { witness, dead: dead.into(), ..self.context(name) };
        self.get_mut(CONTEXTS).put(name, context);
    }

    /// Adds the context with two empty ends.
    pub(super) fn add_root(&mut self) -> Result<()> {
        self.push(CONTEXTS, Context::zeroed())
    }

    /// Makes [`WORD`] the two ends of `context`, around what `middle` appends.
    pub(super) fn surround(
        &mut self,
        context: Context,
        middle: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let [left, right] = context.ends();
        self.clear(WORD);
        self.append(WORD, SAMPLE.0, left)?;
        middle(self)?;
        self.append(WORD, SAMPLE.0, right)
    }

    /// Makes [`WORD`] a test word in the context `name`.
    pub(super) fn spell_in(&mut self, name: Nonterminal, word: WordId) -> Result<()> {
        self.surround(self.context(name), |store| store.spell(WORD, word))
    }
}
