//! Numbering names as they come.

use super::name_list::Names;
use super::tree::{self, Node};
use crate::limits::{MAX_NAME_BYTES, MAX_SYMBOL};
use crate::memory::words;
use crate::{Error, Result, Symbol};

/// Numbers names from 0, in the order of their first appearance, and keeps a copy of each.
///
/// ```
/// let mut block = [0; 16];
/// let mut symbols = posigram::model::SymbolTable::new(&mut block);
/// assert_eq!([symbols.intern("open")?, symbols.intern("close")?], [0, 1]);
/// assert_eq!(symbols.find("close"), Some(1));
/// assert_eq!(symbols.find("read"), None);
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct SymbolTable<'a> {
    /// A node for each symbol from the front, and the texts from the back. A node's value is how
    /// far from the back its text begins.
    block: &'a mut [u32],
    count: usize,
}

impl<'a> SymbolTable<'a> {
    /// The bytes for `symbols` names that have `text` bytes in all.
    pub const fn memory_for(symbols: usize, text: usize) -> usize {
        symbols.saturating_mul(size_of::<Node>()).saturating_add(words(text).saturating_mul(4))
    }

    /// A table with no names.
    pub fn new(block: &'a mut [u32]) -> Self {
        let usable = block.len().min(u32::MAX as usize / 4);
        Self { block: block.get_mut(..usable).unwrap_or_default(), count: 0 }
    }

    /// The symbol called `name`, if there is one.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<Symbol> {
        let name = name.as_ref();
        let is_it = |rank, _| self.name(rank as Symbol) == Some(name);
        tree::find(self.nodes(), tree::hash(name.iter().copied()), is_it).map(|rank| rank as Symbol)
    }

    /// The symbol called `name`, which gets the next number if it is new. A name is UTF-8, and is
    /// not empty.
    pub fn intern(&mut self, name: impl AsRef<[u8]>) -> Result<Symbol> {
        let name = name.as_ref();
        self.find(name).map_or_else(|| self.add(name), Ok)
    }

    /// Refuses a new name that it could not take.
    pub(crate) fn check(&self, name: &[u8]) -> Result<()> {
        if name.len() > MAX_NAME_BYTES {
            return Err(Error::NameTooLong);
        } else if name.is_empty() || str::from_utf8(name).is_err() {
            return Err(Error::BadName);
        } else if self.count > MAX_SYMBOL.into() {
            return Err(Error::SymbolOutOfRange);
        }
        let needed = Self::memory_for(self.count + 1, self.text_before(self.count) + name.len());
        if needed > size_of_val(self.block) { Err(Error::BlockTooSmall { needed }) } else { Ok(()) }
    }

    fn add(&mut self, name: &[u8]) -> Result<Symbol> {
        self.check(name)?;
        let text = self.text_before(self.count) + name.len();
        let bytes: &mut [u8] = bytemuck::must_cast_slice_mut(self.block);
        let start = bytes.len() - text;
        bytes.iter_mut().skip(start).zip(name).for_each(|(place, byte)| *place = *byte);
        self.count += 1;
        let front = self.block.get_mut(..2 * self.count).unwrap_or_default();
        let nodes = bytemuck::try_cast_slice_mut(front).unwrap_or_default();
        tree::insert(nodes, tree::hash(name.iter().copied()), text as u32);
        Ok((self.count - 1) as Symbol)
    }

    /// The memory that it was lent.
    #[cfg(feature = "ffi")]
    pub(crate) fn block(&self) -> &[u32] {
        self.block
    }

    fn nodes(&self) -> &[Node] {
        let front = self.block.get(..2 * self.count).unwrap_or_default();
        bytemuck::try_cast_slice(front).unwrap_or_default()
    }

    /// The bytes in the names below `symbol`.
    fn text_before(&self, symbol: usize) -> usize {
        self.nodes().get(symbol.wrapping_sub(1)).map_or(0, |node| node.value as usize)
    }
}

impl Names for SymbolTable<'_> {
    fn count(&self) -> usize {
        self.count
    }

    fn name(&self, symbol: Symbol) -> Option<&[u8]> {
        let bytes: &[u8] = bytemuck::must_cast_slice(self.block);
        let start =
            bytes.len().checked_sub(self.nodes().get(usize::from(symbol))?.value as usize)?;
        bytes.get(start..bytes.len().checked_sub(self.text_before(symbol.into()))?)
    }
}
