//! From raw identifiers to dense symbols.

use super::tree::Tree;
use crate::limits::MAX_SYMBOL;
use crate::memory::{Arena, Cells};
use crate::tables::Tables;
use crate::{Error, Result, Symbol};

/// Numbers 32-bit keys, such as CAN identifiers, from 0 in the order in which they come.
///
/// ```
/// use posigram::{Error, live::Keys};
///
/// let mut block = [0; 8];
/// let mut keys = Keys::new(&mut block, 2)?;
/// assert_eq!([keys.intern(0x18FEF100)?, keys.intern(0x7E0)?], [0, 1]);
/// assert_eq!(keys.intern(0x7E8), Err(Error::TooManyKeys));
/// assert_eq!(keys.get(0x7E0), Some(1));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Keys<'a> {
    tree: Tree<'a>,
    keys: &'a mut [u32],
}

impl<'a> Keys<'a> {
    /// The bytes in a table for `capacity` keys: 12 for each.
    pub fn memory_for(capacity: usize) -> usize {
        let mut tables = Tables::measuring();
        Keys::carve(&mut tables, capacity);
        tables.bytes
    }

    /// An empty table for `capacity` keys, or as many as there are symbols.
    pub fn new(block: &'a mut [u32], capacity: usize) -> Result<Self> {
        Self::in_arena(Arena::new(block), capacity)
    }

    pub(crate) fn in_arena(arena: Arena<'a>, capacity: usize) -> Result<Self> {
        arena.require(Self::memory_for(capacity))?;
        Ok(Self::carve(&mut Tables::of(arena), capacity))
    }

    pub(crate) fn carve(tables: &mut Tables<'a>, capacity: usize) -> Self {
        let capacity = capacity.min(usize::from(MAX_SYMBOL) + 1);
        Self { tree: Tree::new(tables.take(capacity)), keys: tables.take(capacity) }
    }

    /// The symbol of `key`, if it has one.
    #[inline]
    pub fn get(&self, key: u32) -> Option<Symbol> {
        self.tree.rank(key).map(|rank| rank as Symbol)
    }

    /// The symbol of `key`, which gets the next one if it is new. If the table is full, that fails
    /// with [`Error::TooManyKeys`].
    pub fn intern(&mut self, key: u32) -> Result<Symbol> {
        let rank = self.tree.intern(key).ok_or(Error::TooManyKeys)?;
        self.keys.put(rank, key);
        Ok(rank as Symbol)
    }

    /// The key of symbol 0, 1 and so on, as [`Model::with_keys`](crate::Model::with_keys) takes them.
    pub fn as_slice(&self) -> &[u32] {
        self.keys.get(..self.tree.len()).unwrap_or_default()
    }
}
