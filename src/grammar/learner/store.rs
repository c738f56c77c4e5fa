//! Lists that all grow in one block.
//!
//! Nothing tells beforehand which of the learner's tables will be the large one. So they lie one
//! after another, each with some slack, and one that outgrows its place pushes the later ones up.
//! The cache comes last. It has whatever the others leave, and is emptied when they need that.

use core::cell::Cell;
use core::marker::PhantomData;
use core::ops::Range;

use bytemuck::Pod;

use crate::{Error, Result};

/// The number of lists.
const LISTS: usize = Place::Cache as usize + 1;

/// The most of a block that is used, in bytes, so that 32 bits count everything in it.
const MAX_BYTES: usize = 1 << 30;

/// Where each list lies, from the lowest to the highest.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Examples,
    Counterexamples,
    Leaders,
    Best,
    Mistake,
    Sample,
    Contexts,
    TestWords,
    Cells,
    Choices,
    IsNew,
    Remainders,
    Draft,
    Hypothesis,
    Culprit,
    Frame,
    Part,
    Expected,
    Stack,
    Word,
    Scratch,
    Cache,
}

/// The name of a list of `T`.
#[derive(Clone, Copy)]
pub(super) struct List<T>(Place, PhantomData<T>);

impl<T> List<T> {
    pub(super) const fn new(place: Place) -> Self {
        Self(place, PhantomData)
    }
}

/// The bytes of one list. It may grow up to the start of the next.
#[derive(Clone, Copy, Default)]
struct Span {
    start: usize,
    size: usize,
}

impl Span {
    fn bytes(self) -> Range<usize> {
        self.start..self.start + self.size
    }

    /// Its size, up to where another list could start.
    fn padded(self) -> usize {
        self.size.next_multiple_of(4)
    }
}

pub(super) struct Store<'a> {
    bytes: &'a mut [u8],
    spans: [Span; LISTS],
    /// The most that the lists but the cache have held at once.
    pub(super) peak: usize,
}

impl<'a> Store<'a> {
    pub(super) fn new(block: &'a mut [u32]) -> Self {
        let usable = block.len().min(MAX_BYTES / 4);
        let bytes = bytemuck::must_cast_slice_mut(block.get_mut(..usable).unwrap_or_default());
        Self { bytes, spans: [Span::default(); LISTS], peak: 0 }
    }

    /// The same lists in a block that has the same contents, or in none.
    pub(super) fn moved_to(self, block: &mut [u32]) -> Store<'_> {
        Store { spans: self.spans, peak: self.peak, ..Store::new(block) }
    }

    pub(super) fn get<T: Pod>(&self, list: List<T>) -> &[T] {
        let bytes = self.bytes.get(self.span(list).bytes()).unwrap_or_default();
        bytemuck::try_cast_slice(bytes).unwrap_or_default()
    }

    pub(super) fn get_mut<T: Pod>(&mut self, list: List<T>) -> &mut [T] {
        let span = self.span(list);
        cast(self.bytes.get_mut(span.bytes()).unwrap_or_default())
    }

    /// Two different lists at once.
    pub(super) fn two<A: Pod, B: Pod>(&mut self, a: List<A>, b: List<B>) -> (&mut [A], &mut [B]) {
        let ranges = [self.span(a).bytes(), self.span(b).bytes()];
        let [a, b] = self.bytes.get_disjoint_mut(ranges).unwrap_or_default();
        (cast(a), cast(b))
    }

    /// Three different lists at once.
    pub(super) fn three<A: Pod, B: Pod, C: Pod>(
        &mut self,
        a: List<A>,
        b: List<B>,
        c: List<C>,
    ) -> (&mut [A], &mut [B], &mut [C]) {
        let ranges = [self.span(a).bytes(), self.span(b).bytes(), self.span(c).bytes()];
        let [a, b, c] = self.bytes.get_disjoint_mut(ranges).unwrap_or_default();
        (cast(a), cast(b), cast(c))
    }

    pub(super) fn len<T>(&self, list: List<T>) -> usize {
        self.span(list).size / size_of::<T>()
    }

    pub(super) fn truncate<T: Pod>(&mut self, list: List<T>, len: usize) {
        self.spans[list.0 as usize].size = self.len(list).min(len) * size_of::<T>();
    }

    pub(super) fn clear<T: Pod>(&mut self, list: List<T>) {
        self.truncate(list, 0);
    }

    /// Empties every list that belongs to one mode's attempt.
    pub(super) fn clear_tables(&mut self) {
        let tables = &mut self.spans[Place::Sample as usize..Place::Cache as usize];
        tables.iter_mut().for_each(|span| span.size = 0);
    }

    /// Makes `list` hold `len` items. New ones hold whatever the block held.
    pub(super) fn resize<T: Pod>(&mut self, list: List<T>, len: usize) -> Result<&mut [T]> {
        self.set_size(list.0, len.saturating_mul(size_of::<T>()))?;
        Ok(self.get_mut(list))
    }

    /// Appends `count` items, which hold whatever the block held, and returns them.
    pub(super) fn grow<T: Pod>(&mut self, list: List<T>, count: usize) -> Result<&mut [T]> {
        let len = self.len(list);
        Ok(self.resize(list, len.saturating_add(count))?.get_mut(len..).unwrap_or_default())
    }

    pub(super) fn push<T: Pod>(&mut self, list: List<T>, item: T) -> Result<()> {
        self.grow(list, 1).map(|new| new.fill(item))
    }

    pub(super) fn extend<T: Pod>(&mut self, list: List<T>, items: &[T]) -> Result<()> {
        let new = self.grow(list, items.len())?;
        new.iter_mut().zip(items).for_each(|(place, &item)| *place = item);
        Ok(())
    }

    /// Appends the `items` of the list `from`.
    pub(super) fn append<T: Pod>(
        &mut self,
        list: List<T>,
        from: List<T>,
        items: Range<usize>,
    ) -> Result<()> {
        let end = self.span(list).size;
        self.grow(list, items.len())?;
        let start = self.span(from).start + items.start * size_of::<T>();
        self.copy(Span { start, size: items.len() * size_of::<T>() }, self.span(list).start + end);
        Ok(())
    }

    /// Makes `list` a copy of the list `from`.
    pub(super) fn assign<T: Pod>(&mut self, list: List<T>, from: List<T>) -> Result<()> {
        self.clear(list);
        self.append(list, from, 0..self.len(from))
    }

    /// Removes some `items`, and closes the gap.
    pub(super) fn remove<T: Pod>(&mut self, list: List<T>, items: Range<usize>) {
        let Span { start, size } = self.span(list);
        let (gap, rest) = (items.start * size_of::<T>(), items.end * size_of::<T>());
        self.copy(Span { start: start + rest, size: size - rest }, start + gap);
        self.truncate(list, self.len(list) - items.len());
    }

    fn span<T>(&self, list: List<T>) -> Span {
        self.spans[list.0 as usize]
    }

    fn set_size(&mut self, place: Place, size: usize) -> Result<()> {
        if size > self.capacity(place) {
            self.make_room(place, size)?;
        }
        self.spans[place as usize].size = size;
        let [tables @ .., _cache] = &self.spans;
        self.peak = self.peak.max(tables.iter().map(|span| span.padded()).sum());
        Ok(())
    }

    fn capacity(&self, place: Place) -> usize {
        let next = self.spans.get(place as usize + 1);
        next.map_or(self.bytes.len(), |next| next.start) - self.spans[place as usize].start
    }

    /// The bytes above the last list.
    fn free(&self) -> usize {
        self.capacity(Place::Cache) - self.spans[Place::Cache as usize].size
    }

    /// Widens `place` to at least `size` bytes.
    fn make_room(&mut self, place: Place, size: usize) -> Result<()> {
        if matches!(place, Place::Cache) || size > self.bytes.len() {
            return Err(Error::TablesDoNotFit);
        }
        let size = size.next_multiple_of(4);
        if size - self.capacity(place) > self.free() {
            self.remove_slack();
        }
        let missing = size - self.capacity(place);
        if missing > self.capacity(Place::Cache) {
            return Err(Error::TablesDoNotFit);
        }
        if missing > self.free() {
            self.spans[Place::Cache as usize].size = 0;
        }
        let slack = (size / 2).min((self.free() - missing) / 4) & !3;
        for later in (place as usize + 1..LISTS).rev() {
            self.relocate(later, |start| start + missing + slack);
        }
        Ok(())
    }

    fn remove_slack(&mut self) {
        let mut end = 0;
        for list in 0..LISTS {
            end += self.relocate(list, |_| end);
        }
    }

    /// Moves the list at `index`, and returns its padded size.
    fn relocate(&mut self, index: usize, to: impl FnOnce(usize) -> usize) -> usize {
        let Some(span) = self.spans.get_mut(index) else { return 0 };
        let (old, start) = (*span, to(span.start));
        span.start = start;
        self.copy(old, start);
        old.padded()
    }

    /// `copy_within`, in a form that the compiler can see never panics.
    fn copy(&mut self, from: Span, to: usize) {
        let bytes = Cell::from_mut(&mut *self.bytes).as_slice_of_cells();
        let span = |start: usize| bytes.get(start..start + from.size).unwrap_or_default();
        let pairs = span(to).iter().zip(span(from.start));
        let copy = |(place, byte): (&Cell<u8>, &Cell<u8>)| place.set(byte.get());
        if to < from.start { pairs.for_each(copy) } else { pairs.rev().for_each(copy) }
    }
}

fn cast<T: Pod>(bytes: &mut [u8]) -> &mut [T] {
    bytemuck::try_cast_slice_mut(bytes).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SOME: [List<u16>; 3] =
        [List::new(Place::Examples), List::new(Place::Cells), List::new(Place::Scratch)];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn lists_keep_their_items_and_fill_the_whole_block(
            changes in prop::collection::vec((0..3usize, 0..20usize, any::<u16>()), 0..60),
        ) {
            let mut block = [u32::MAX; 50];
            let mut store = Store::new(&mut block);
            let mut models = [const { Vec::new() }; 3];
            for (which, count, item) in changes {
                let _ = store.push(List::new(Place::Cache), 7u32);
                if count < 4 {
                    let items = 0..models[which].len() / 2;
                    store.remove(SOME[which], items.clone());
                    models[which].drain(items);
                } else {
                    let mut longer = models.clone();
                    longer[which].extend(vec![item; count]);
                    let fits = longer.iter().map(|list| list.len().div_ceil(2)).sum::<usize>() <= 50;
                    prop_assert_eq!(store.extend(SOME[which], &vec![item; count]).is_ok(), fits);
                    models = if fits { longer } else { models };
                }
                prop_assert_eq!(SOME.map(|list| store.get(list).to_vec()), models.clone());
                prop_assert!(store.get(List::<u32>::new(Place::Cache)).iter().all(|&item| item == 7));
            }
        }
    }
}
