//! A table from words to what they mean, built for one look-up for each event of a file.

use foldhash::HashMap;

use super::words::Word;

/// Slots in the front table, as a power of two. They fit a core's first cache.
const SLOT_BITS: u32 = 10;

pub struct Spellings<T> {
    /// For each hash, the short word that was last looked up, packed. No word packs to 0.
    front: Box<[(u64, T); 1 << SLOT_BITS]>,
    all: HashMap<Box<[u8]>, T>,
}

impl<T: Copy + Default> Spellings<T> {
    pub fn new() -> Self {
        Self { front: Box::new([(0, T::default()); 1 << SLOT_BITS]), all: HashMap::default() }
    }

    #[inline(always)]
    pub fn get(&mut self, word: Word) -> Option<T> {
        let Some(packed) = word.packed() else { return self.look_up(word.bytes) };
        let slot = (packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize;
        if self.front[slot].0 != packed {
            self.front[slot] = (packed, self.look_up(word.bytes)?);
        }
        Some(self.front[slot].1)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn insert(&mut self, word: Word, meaning: T) {
        self.all.insert(word.bytes.into(), meaning);
    }

    #[inline(never)]
    fn look_up(&self, bytes: &[u8]) -> Option<T> {
        self.all.get(bytes).copied()
    }
}
