//! From raw identifiers to dense symbols.

use super::Tables;
use crate::limits::MAX_SYMBOL;
use crate::memory::Arena;
use crate::{Error, Result, Symbol};

/// The symbol of an empty slot.
const VACANT: Symbol = Symbol::MAX;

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
    /// A hash table of symbols, at most half full. Its size is a power of two.
    slots: &'a mut [Symbol],
    keys: &'a mut [u32],
    /// Leaves as many bits of a hash as number the slots.
    shift: u32,
    len: usize,
}

impl<'a> Keys<'a> {
    /// The bytes in a table for `capacity` keys: 8 to 12 for each.
    pub fn memory_for(capacity: usize) -> usize {
        let mut tables = Tables::measuring();
        Keys::default().start(&mut tables, capacity);
        tables.bytes
    }

    /// An empty table for `capacity` keys, or as many as there are symbols.
    pub fn new(block: &'a mut [u32], capacity: usize) -> Result<Self> {
        Self::in_arena(Arena::new(block), capacity)
    }

    pub(crate) fn in_arena(arena: Arena<'a>, capacity: usize) -> Result<Self> {
        let mut keys = Self::default();
        arena.require(Self::memory_for(capacity))?;
        keys.start(&mut Tables::of(arena), capacity);
        Ok(keys)
    }

    pub(super) fn start(&mut self, tables: &mut Tables<'a>, capacity: usize) {
        let capacity = capacity.min(usize::from(MAX_SYMBOL) + 1);
        self.shift = 31;
        while 1usize << (31 - self.shift) < capacity {
            self.shift -= 1;
        }
        self.slots = tables.take(if capacity == 0 { 0 } else { 2 << (31 - self.shift) });
        self.keys = tables.take(capacity);
        self.slots.fill(VACANT);
    }

    /// The symbol of `key`, if it has one.
    #[inline(always)]
    pub fn get(&self, key: u32) -> Option<Symbol> {
        self.slots.get(self.slot(key)).copied().filter(|&symbol| symbol != VACANT)
    }

    /// The same if it lies where it is looked for first, as most do.
    #[inline(always)]
    pub(super) fn guess(&self, key: u32) -> Option<usize> {
        let symbol = usize::from(*self.slots.get(self.home(key))?);
        (*self.keys.get(symbol)? == key).then_some(symbol)
    }

    /// The symbol of `key`, which gets the next one if it is new. If the table is full, that fails
    /// with [`Error::TooManyKeys`].
    pub fn intern(&mut self, key: u32) -> Result<Symbol> {
        let slot = self.slot(key);
        let symbol = self.slots.get_mut(slot).ok_or(Error::TooManyKeys)?;
        if *symbol == VACANT {
            *self.keys.get_mut(self.len).ok_or(Error::TooManyKeys)? = key;
            *symbol = self.len as Symbol;
            self.len += 1;
        }
        Ok(*symbol)
    }

    /// The key of symbol 0, 1 and so on, as [`Model::with_keys`](crate::Model::with_keys) takes them.
    pub fn as_slice(&self) -> &[u32] {
        self.keys.get(..self.len).unwrap_or_default()
    }

    #[inline(always)]
    fn home(&self, key: u32) -> usize {
        key.wrapping_mul(0x9E37_79B1).wrapping_shr(self.shift) as usize
    }

    /// The slot that has the symbol of `key`, or else the vacant one for it.
    #[inline(always)]
    fn slot(&self, key: u32) -> usize {
        let mut slot = self.home(key);
        while let Some(&symbol) = self.slots.get(slot)
            && self.keys.get(usize::from(symbol)).is_some_and(|&other| other != key)
        {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }
}
