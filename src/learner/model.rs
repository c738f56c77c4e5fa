//! A finished model as it lies in the learner's block.

use crate::model::{Mode, Trust};
use crate::{Dfa, Model};

/// It is smaller than a whole [`Model`], so that a C handle can keep it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Learned<'a> {
    /// The table, the counts, and then so many words of contexts.
    pub words: &'a [u32],
    pub contexts: usize,
    pub chance: f32,
    pub is_per_event: bool,
}

impl<'a> Learned<'a> {
    /// The length of `words` for a table of so many words. All of those but the index's last have
    /// a count.
    pub fn words_for(table: usize) -> usize {
        (2 * table).wrapping_sub(1)
    }

    fn parts(&self) -> (&'a [u32], &'a [u32]) {
        let words = self.words.get(..self.words.len() - self.contexts).unwrap_or_default();
        words.split_at_checked(words.len().div_ceil(2)).unwrap_or_default()
    }

    pub fn dfa(&self) -> Dfa<'a> {
        Dfa::trusted(bytemuck::must_cast_slice(self.parts().0))
    }

    pub fn model(&self, is_open_ended: bool) -> Model<'a> {
        let mode = if is_open_ended { Mode::OpenEnded } else { Mode::Sessions };
        let trust = Trust::new(self.chance, self.is_per_event);
        let contexts = self.words.get(self.words.len() - self.contexts..).unwrap_or_default();
        let model = Model::counted(self.dfa(), self.parts().1).with_fitted_contexts(contexts);
        model.with_mode(mode).with_trust(Some(trust))
    }
}
