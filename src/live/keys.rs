//! From raw identifiers to dense symbols.

use super::Tables;
use crate::limits::MAX_SYMBOL;
use crate::memory::{Arena, Cells};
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
        self.find(key).ok()
    }

    /// The symbol of `key`, which gets the next one if it is new. If the table is full, that fails
    /// with [`Error::TooManyKeys`].
    pub fn intern(&mut self, key: u32) -> Result<Symbol> {
        self.find(key).or_else(|slot| {
            *self.keys.get_mut(self.len).ok_or(Error::TooManyKeys)? = key;
            self.slots.put(slot, self.len as Symbol);
            self.len += 1;
            Ok(self.len as Symbol - 1)
        })
    }

    /// The key of symbol 0, 1 and so on, as [`Model::with_keys`](crate::Model::with_keys) takes them.
    pub fn as_slice(&self) -> &[u32] {
        self.keys.get(..self.len).unwrap_or_default()
    }

    /// The symbol, or else the slot for it.
    #[inline(always)]
    fn find(&self, key: u32) -> core::result::Result<Symbol, usize> {
        let mut slot = key.wrapping_mul(0x9E37_79B1).wrapping_shr(self.shift) as usize;
        loop {
            let symbol = *self.slots.get(slot).ok_or(slot)?;
            if *self.keys.get(usize::from(symbol)).ok_or(slot)? == key {
                return Ok(symbol);
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }
}
