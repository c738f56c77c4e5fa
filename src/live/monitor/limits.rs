//! The lists of a model that a monitor reads for each event: where they lie, or in copies.

use core::ops::Deref;

use crate::Symbol;
use crate::live::room::Room;
use crate::model::{Lists, Model, Payload, Period, Rhythm, Step};
use crate::tables::Tables;

/// Both kinds are laid out alike, so reading one takes no test of which it is.
#[derive(Debug)]
pub(super) enum List<'a, T> {
    Lent(&'a [T]),
    Own(&'a mut [T]),
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self::Lent(&[])
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Lent(items) => items,
            Self::Own(items) => items,
        }
    }
}

impl<T> List<'_, T> {
    fn fill(&mut self, mut item: impl FnMut(usize) -> T) {
        if let Self::Own(items) = self {
            items.iter_mut().enumerate().for_each(|(rank, place)| *place = item(rank));
        }
    }
}

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Limits<'a> {
    pub keys: List<'a, u32>,
    pub periods: List<'a, Period>,
    pub rhythms: List<'a, Rhythm>,
    pub payloads: List<'a, Payload>,
    pub steps: List<'a, Step>,
}

impl<'a> Limits<'a> {
    pub fn lent(Lists { keys, periods, rhythms, payloads, steps }: Lists<'a>) -> Self {
        let (periods, rhythms) = (List::Lent(periods), List::Lent(rhythms));
        Self {
            keys: List::Lent(keys),
            periods,
            rhythms,
            payloads: List::Lent(payloads),
            steps: List::Lent(steps),
        }
    }

    pub fn carve(tables: &mut Tables<'a>, room: &Room) -> Self {
        let symbols_if = |has| if has { room.symbols } else { 0 };
        Self {
            keys: List::Own(tables.take(symbols_if(room.has_keys))),
            periods: List::Own(tables.take(symbols_if(room.has_periods))),
            rhythms: List::Own(tables.take(symbols_if(room.has_rhythms))),
            payloads: List::Own(tables.take(symbols_if(room.has_payloads))),
            steps: List::Own(tables.take(if room.has_steps { room.edges } else { 0 })),
        }
    }

    /// Fills the lists that it owns. What the model lacks has no limits.
    pub fn copy(&mut self, model: &Model) {
        let mut keys = model.keys();
        self.keys.fill(|_| keys.next().unwrap_or(0));
        self.periods.fill(|symbol| model.period(symbol as Symbol));
        self.rhythms.fill(|symbol| model.rhythm(symbol as Symbol));
        self.payloads.fill(|symbol| model.payload(symbol as Symbol));
        self.steps.fill(|edge| model.step_at(edge));
    }
}
