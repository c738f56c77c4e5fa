//! Finding the contexts that hold for a trace.

use super::{CONTEXT_DEPTH, Context, Cursor};
use crate::Result;
use crate::memory::{Arena, Cells};
use crate::model::lists::Counts;
use crate::model::view::Model;

/// A hash table of a model's contexts. For a model that has none it takes no memory.
#[derive(Clone, Copy, Debug)]
pub(in crate::model) struct Index<'a> {
    records: Counts<'a>,
    /// One more than where a record begins, or zero. At least half are zero.
    slots: &'a [u32],
    /// By state: a bit for each depth at which it has a context.
    depths: &'a [u8],
}

/// The slots and the states that the index of `model` has.
fn size(model: Model) -> (usize, usize) {
    match model.contexts().count() {
        0 => (0, 0),
        contexts => ((2 * contexts).next_power_of_two(), model.dfa.states()),
    }
}

/// The slots in which a context may lie, in the order in which they are tried.
fn probes(place: Cursor, slots: usize) -> impl Iterator<Item = usize> {
    let first = ((u64::from(place.hash(0)) * slots as u64) >> 32) as usize;
    (first..slots).chain(0..first)
}

impl<'a> Index<'a> {
    pub fn memory_for(model: Model) -> usize {
        let (slots, states) = size(model);
        Arena::bytes_for::<u32>(slots) + Arena::bytes_for::<u8>(states)
    }

    pub fn new(model: Model<'a>, arena: &mut Arena<'a>) -> Result<Self> {
        let (slots, states) = size(model);
        let (slots, depths): (&mut [u32], &mut [u8]) = (arena.take(slots)?, arena.take(states)?);
        slots.fill(0);
        depths.fill(0);
        let mut offset = 0;
        for context @ Context { place, .. } in model.contexts() {
            if let Some(free) = probes(place, slots.len()).find(|&slot| slots.at(slot) == 0) {
                slots.put(free, offset as u32 + 1);
            }
            depths.put(place.state, depths.at(place.state) | 1 << place.depth());
            offset += context.len();
        }
        Ok(Self { records: model.contexts, slots, depths })
    }

    /// The contexts that hold at `cursor`, the shortest first.
    pub fn along(self, cursor: Cursor) -> impl DoubleEndedIterator<Item = Context<'a>> + Clone {
        let depths = self.depths.get(usize::from(cursor.state)).copied().unwrap_or(0);
        let known = if depths == 0 { 0 } else { cursor.depth().min(CONTEXT_DEPTH) };
        (1..known + 1)
            .filter(move |depth| depths >> depth & 1 == 1)
            .filter_map(move |depth| self.find(cursor.cut(depth)))
    }

    fn find(&self, place: Cursor) -> Option<Context<'a>> {
        probes(place, self.slots.len())
            .map_while(|slot| {
                Context::at(self.records, self.slots.at(slot).checked_sub(1)? as usize)
            })
            .find(|context| context.place == place)
    }
}
