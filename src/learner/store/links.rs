//! Arrays of links that are no wider than the block needs.

use crate::learner::array::{Cutter, Guard, NONE};

/// Each link is an index or [`NONE`]. It is stored plus one, so that cleared words hold no link.
pub(in crate::learner) struct Links<'a> {
    pub words: &'a mut [u32],
    is_narrow: bool,
    guard: &'a Guard,
}

impl<'a> Links<'a> {
    /// The words for `count` links. A narrow one has 16 bits.
    pub fn words_for(count: usize, is_narrow: bool) -> usize {
        (count + usize::from(is_narrow)) >> usize::from(is_narrow)
    }

    pub fn cut(cutter: &mut Cutter<'a>, count: usize, is_narrow: bool) -> Self {
        Self {
            words: cutter.words(Self::words_for(count, is_narrow)),
            is_narrow,
            guard: cutter.guard,
        }
    }

    #[inline]
    pub fn get(&self, at: u32) -> u32 {
        let link = match self.is_narrow {
            true => {
                bytemuck::must_cast_slice::<_, u16>(self.words).get(at as usize).map(|&l| l.into())
            }
            false => self.words.get(at as usize).copied(),
        };
        link.map(|link: u32| link.wrapping_sub(1)).unwrap_or_else(|| {
            self.guard.trip();
            NONE
        })
    }

    pub fn set(&mut self, at: u32, to: u32) {
        let (at, link) = (at as usize, to.wrapping_add(1));
        let is_set = match self.is_narrow {
            true => bytemuck::must_cast_slice_mut(self.words).get_mut(at).map(|l| *l = link as u16),
            false => self.words.get_mut(at).map(|place| *place = link),
        };
        is_set.unwrap_or_else(|| self.guard.trip());
    }
}
