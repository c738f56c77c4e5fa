//! A partition of the states into classes that can be split.

use bytemuck::{Pod, Zeroable};

use super::sorter::List;

/// The class of the sink, where missing edges lead. Every state begins in it, and those from which
/// nothing is accepted stay.
pub(super) const DEAD: usize = 0;

/// One entry from each of several arrays, which are all as long as there are states.
///
/// The states stand in a row. Each class is a stretch of that row, with its marked states first.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slot {
    /// By state: its list of edges, its class, and its place in the row.
    pub(super) edges: List,
    pub(super) class: u16,
    place: u16,
    /// By place: the state that stands there.
    pub(super) member: u16,
    /// By class: where it starts, where its unmarked states start, and where it ends.
    pub(super) start: u16,
    cut: u16,
    pub(super) end: u16,
    /// By class: its state in the output plus one, or else zero.
    pub(super) number: u16,
    /// The list of classes: those that have a marked state, and in the end those of the output.
    pub(super) listed: u16,
}

/// What a [`Partition`] keeps beside its slots.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    /// The last slot, which all higher indices share. As a state, it is the sink.
    last: Slot,
    /// The highest class.
    pub(super) newest: usize,
    /// The length of the list of classes.
    pub(super) listed: usize,
    /// The places whose states have yet to be told that they are in the newest class.
    moving: (usize, usize),
}

pub(super) struct Partition<'a> {
    pub(super) slots: &'a mut [Slot],
    pub(super) tally: &'a mut Tally,
}

impl Partition<'_> {
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn slot(&mut self, index: usize) -> &mut Slot {
        self.slots.get_mut(index).unwrap_or(&mut self.tally.last)
    }

    /// Puts the next state into the class [`DEAD`].
    pub(super) fn add(&mut self, state: usize) {
        let (place, end) = (state as u16, self.slots.len() as u16);
        *self.slot(state) = Slot { place, member: place, end, ..Slot::zeroed() };
    }

    /// Marks a state that is not marked yet.
    pub(super) fn mark(&mut self, state: usize) {
        let Slot { class, place, .. } = *self.slot(state);
        let stretch = self.slot(class.into());
        let cut = stretch.cut;
        stretch.cut += 1;
        if cut == stretch.start {
            self.list(class);
        }
        let displaced = core::mem::replace(&mut self.slot(cut.into()).member, state as u16);
        self.slot(place.into()).member = displaced;
        self.slot(displaced.into()).place = place;
        self.slot(state).place = cut;
    }

    /// Appends `class` to the list.
    pub(super) fn list(&mut self, class: u16) {
        self.slot(self.tally.listed).listed = class;
        self.tally.listed += 1;
    }

    /// Does a little to part the marked states from the others, unless none is marked.
    ///
    /// The smaller part of a class becomes the newest class. The part with the sink counts as the
    /// larger, which can be wrong only once for each state.
    #[inline]
    pub(super) fn split(&mut self) -> bool {
        let Tally { newest, listed, moving: (place, end), .. } = *self.tally;
        if place < end {
            self.tally.moving.0 += 1;
            let state = self.slot(place).member;
            self.slot(state.into()).class = newest as u16;
            return true;
        }
        let Some(listed) = listed.checked_sub(1) else { return false };
        self.tally.listed = listed;
        let class = self.slot(listed).listed.into();
        let old = self.slot(class);
        let [mut start, cut, mut end] = [old.start.into(), old.cut.into(), usize::from(old.end)];
        if class == DEAD || 2 * cut <= start + end {
            (old.start, end) = (old.cut, cut);
        } else {
            (old.cut, old.end, start) = (old.start, old.cut, cut);
        }
        if start < end {
            (self.tally.newest, self.tally.moving) = (newest + 1, (start, end));
            let new = self.slot(newest + 1);
            (new.start, new.cut, new.end) = (start as u16, start as u16, end as u16);
        }
        true
    }
}
