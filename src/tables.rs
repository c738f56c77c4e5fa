//! Tables whose sizes come from a model or from settings.

use crate::memory::Arena;

/// Hands out the tables of a block or, without one, only adds up their sizes. So the size that is
/// asked for and the tables that are made come from one description.
pub(crate) struct Tables<'a> {
    arena: Option<Arena<'a>>,
    pub bytes: usize,
}

impl<'a> Tables<'a> {
    pub fn measuring() -> Self {
        Self { arena: None, bytes: 0 }
    }

    /// The arena must have room for all that is taken.
    pub fn of(arena: Arena<'a>) -> Self {
        Self { arena: Some(arena), bytes: 0 }
    }

    /// Takes `count` items, which hold whatever the block held.
    #[inline(never)]
    pub fn take<T: bytemuck::Pod>(&mut self, count: usize) -> &'a mut [T] {
        let bytes = self.bytes(count, size_of::<T>());
        bytemuck::try_cast_slice_mut(bytes).unwrap_or_default()
    }

    #[inline(never)]
    fn bytes(&mut self, count: usize, size: usize) -> &'a mut [u8] {
        let bytes = product(count, size);
        self.bytes = self.bytes.saturating_add(Arena::bytes_for::<u8>(bytes));
        self.arena.as_mut().map(|arena| arena.carve(bytes)).unwrap_or_default()
    }
}

/// The size of a table of `rows` by `columns`. One that is past all memory stays so.
#[inline(never)]
pub(crate) fn product(rows: usize, columns: usize) -> usize {
    rows.saturating_mul(columns)
}

/// One row of a table that has `columns` items in each.
#[cfg_attr(target_os = "none", inline(never))]
pub(crate) fn part<T>(table: &mut [T], row: usize, columns: usize) -> &mut [T] {
    table.get_mut(row * columns..(row + 1) * columns).unwrap_or_default()
}
