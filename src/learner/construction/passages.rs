//! Passages: for some edges, a list of the places in the text where a trace has just taken them.
//!
//! The list of an undecided edge holds the traces that wait there. That of a decided edge is a
//! sample for its audit.

use bytemuck::{Pod, Zeroable};

use crate::learner::array::{Array, NONE, items};
use crate::learner::store::graph::mark;
use crate::learner::store::links::Links;
use crate::learner::work::scatter;

/// A trace on its way through the graph.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(in crate::learner) struct Passage {
    pub place: u32,
    /// The weight, and in the low byte the marks that it leaves on edges, and `PAUSED`.
    load: u32,
}

items!(Passage);

const PAUSED: u32 = 0x80;

impl Passage {
    pub fn new(place: u32, weight: u32, marks: u8) -> Self {
        Self { place, load: weight << 8 | u32::from(marks) }
    }

    pub fn weight(self) -> u32 {
        self.load >> 8
    }

    pub fn marks(self) -> u8 {
        (self.load & !PAUSED) as u8
    }

    pub fn is_bad(self) -> bool {
        self.marks() & mark::BAD != 0
    }

    pub fn is_paused(self) -> bool {
        self.load & PAUSED != 0
    }

    pub fn pause(&mut self, is_paused: bool) {
        self.load = self.load & !PAUSED | (u32::from(is_paused) * PAUSED);
    }

    /// The weight over 2^`shift`, rounded at random. What is zero stays so for any greater shift.
    pub fn thinned(self, shift: u32) -> u32 {
        (self.weight() + (scatter(self.place) >> 1 >> (31 - shift))) >> shift
    }
}

/// The shift that thins `weight` to at most `most`.
pub(in crate::learner) fn shift_for(weight: u32, most: u32) -> u32 {
    let mut shift = 0;
    while weight >> shift > most && shift < 31 {
        shift += 1;
    }
    shift
}

pub(in crate::learner) struct Passages<'a> {
    /// For each edge, the latest passage of its list.
    pub heads: Links<'a>,
    /// For each passage, the next of its list.
    pub links: Links<'a>,
    pub pool: Array<'a, Passage>,
    pub used: &'a mut u32,
}

impl Passages<'_> {
    /// The room for samples. The rest is kept for traces that wait.
    pub fn room_for_samples(&self) -> u32 {
        self.pool.len() - self.pool.len() / 8
    }

    /// Adds a passage to the list of `edge`, and says whether there was room. It is put in `entry`, or
    /// if that is `NONE`, in a free one below `room`.
    pub fn list(&mut self, edge: u32, passage: &Passage, mut entry: u32, room: u32) -> bool {
        if entry == NONE {
            entry = *self.used;
            if entry >= room {
                return false;
            }
            *self.used += 1;
        }
        self.pool[entry] = *passage;
        self.links.set(entry, self.heads.get(edge));
        self.heads.set(edge, entry);
        true
    }

    /// Adds a passage to the sample of an edge with this `thinning`, if it is drawn.
    #[inline(always)]
    pub fn sample(&mut self, edge: u32, passage: &Passage, thinning: u8) {
        if thinning > 0 && passage.thinned(u32::from(thinning) - 1) > 0 {
            self.list(edge, passage, NONE, self.room_for_samples());
        }
    }

    /// The passage at `cursor`, which moves on to the next, or to `NONE`.
    pub fn read(&self, cursor: &mut u32) -> &Passage {
        let entry = *cursor;
        *cursor = self.links.get(entry);
        &self.pool[entry]
    }
}
