//! From a key to its symbol, in four bytes of RAM for each: the keys themselves can stay in flash.

use crate::Symbol;
use crate::tables::Tables;

const FREE: Symbol = Symbol::MAX;

/// A hash table of symbols that is under half full. It searches on from the place of a hash.
#[derive(Debug, Default)]
pub(super) struct Lookup<'a>(&'a mut [Symbol]);

impl<'a> Lookup<'a> {
    pub fn carve(tables: &mut Tables<'a>, keys: usize) -> Self {
        Self(tables.take(2 * keys + 1))
    }

    /// Takes the keys of symbol 0, 1 and so on, and says whether they all differ.
    pub fn load(&mut self, keys: &[u32]) -> bool {
        self.0.fill(FREE);
        keys.iter().zip(0..FREE).all(|(&key, symbol)| {
            let free = self.search(keys, key).err().and_then(|at| self.0.get_mut(at));
            free.map(|place| *place = symbol).is_some()
        })
    }

    /// The symbol of `key`, or else the place that it would have.
    #[inline(always)]
    pub fn search(&self, keys: &[u32], key: u32) -> Result<usize, usize> {
        // A table has under 2¹⁷ places, so the product has 32 bits.
        let mut at =
            ((key.wrapping_mul(0x9E37_79B1) >> 17) as usize).wrapping_mul(self.0.len()) >> 15;
        while let Some(symbol) = self.0.get(at).map(|&symbol| usize::from(symbol)) {
            match keys.get(symbol) {
                Some(&found) if found == key => return Ok(symbol),
                Some(_) => at = if at + 1 == self.0.len() { 0 } else { at + 1 },
                None => break,
            }
        }
        Err(at)
    }
}
