//! A partition of the live states into classes that can be split.

use core::ops::Range;

use super::survey::{Survey, halves};
use crate::State;
use crate::memory::{Arena, Cells};

/// The number of a class.
pub(super) type Class = u16;

/// The lengths of a [`Partition`]'s lists.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub(super) classes: usize,
    touched: usize,
}

/// Each class is a stretch of a survey's `order`, with its marked states first.
pub(super) struct Partition<'a> {
    /// By state: its class.
    pub(super) class: &'a mut [Class],
    /// By class: where its stretch starts and ends.
    stretch: &'a mut [[u16; 2]],
    /// By class: how many of its states are marked.
    pub(super) marked: &'a mut [u16],
    /// The classes that have a marked state.
    pub(super) touched: &'a mut [Class],
    pub(super) counts: &'a mut Counts,
}

impl<'a> Partition<'a> {
    pub(super) const fn memory_for(states: usize) -> usize {
        4 * states + 3 * halves(states)
    }

    pub(super) fn new(arena: &mut Arena<'a>, states: usize, counts: &'a mut Counts) -> Self {
        Self {
            class: arena.carve(states),
            stretch: arena.carve(states),
            marked: arena.carve(states),
            touched: arena.carve(states),
            counts,
        }
    }

    /// Makes one class of all live states, with the accepting ones marked.
    pub(super) fn start(&mut self, survey: &Survey) {
        self.add_class(survey, [0, *survey.live as u16]);
        self.marked.put(0usize, *survey.accepting as u16);
        self.touch(0);
    }

    /// The places in `order` of the states of `class`.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(super) fn members(&self, class: Class) -> Range<usize> {
        let [start, end] = self.stretch.at(class);
        start.into()..end.into()
    }

    /// Marks a live state that is not marked yet.
    pub(super) fn mark(&mut self, survey: &mut Survey, state: State) {
        let class = self.class.at(state);
        let marked = self.marked.at(class);
        let (old, new) = (survey.rank.at(state), self.stretch.at(class)[0] + marked);
        let displaced = survey.order.at(new);
        survey.place(displaced, old);
        survey.place(state, new);
        self.marked.put(class, marked + 1);
        if marked == 0 {
            self.touch(class);
        }
    }

    /// Parts the marked states of one class from the others, and says how many states moved.
    /// The smaller part gets the new number. `None` when no state is marked.
    pub(super) fn split(&mut self, survey: &Survey) -> Option<usize> {
        self.counts.touched = self.counts.touched.checked_sub(1)?;
        let class = self.touched.at(self.counts.touched);
        let [start, end] = self.stretch.at(class);
        let cut = start + self.marked.at(class);
        self.marked.put(class, 0);
        if cut == end {
            return Some(0);
        }
        let (front, back) = ([start, cut], [cut, end]);
        let (small, large) = if cut - start <= end - cut { (front, back) } else { (back, front) };
        self.stretch.put(class, large);
        Some(self.add_class(survey, small))
    }

    fn touch(&mut self, class: Class) {
        self.touched.put(self.counts.touched, class);
        self.counts.touched += 1;
    }

    fn add_class(&mut self, survey: &Survey, stretch: [u16; 2]) -> usize {
        let class = self.counts.classes as Class;
        self.counts.classes += 1;
        self.stretch.put(class, stretch);
        self.marked.put(class, 0);
        for place in self.members(class) {
            self.class.put(survey.order.at(place), class);
        }
        self.members(class).len()
    }
}
