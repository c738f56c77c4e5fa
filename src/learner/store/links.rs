//! Arrays of links that are no wider than the block needs.

use crate::learner::work::{Checked, Fault, Table};
use crate::memory::Arena;

/// Each link is an index or nothing. It is stored as the index plus one.
pub(in crate::learner) enum Links<'a> {
    Narrow(&'a mut [u16]),
    Wide(&'a mut [u32]),
}

impl<'a> Links<'a> {
    /// `count` links of `width` bytes each.
    #[inline(never)]
    pub fn carve(arena: &mut Arena<'a>, count: usize, width: usize) -> Self {
        if width == 2 { Self::Narrow(arena.carve(count)) } else { Self::Wide(arena.carve(count)) }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Narrow(links) => links.len(),
            Self::Wide(links) => links.len(),
        }
    }

    #[inline]
    pub fn get(&self, at: usize) -> Checked<Option<usize>> {
        let link = match self {
            Self::Narrow(links) => usize::from(*links.item(at)?),
            Self::Wide(links) => *links.item(at)? as usize,
        };
        Ok(link.checked_sub(1))
    }

    #[inline]
    pub fn set(&mut self, at: usize, to: Option<usize>) -> Checked {
        let link = to.map_or(0, |index| index + 1);
        match self {
            Self::Narrow(links) => *links.item_mut(at)? = link.try_into().or(Err(Fault))?,
            Self::Wide(links) => *links.item_mut(at)? = link as u32,
        }
        Ok(())
    }
}
