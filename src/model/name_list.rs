//! A list of names, wherever it lies.

use core::fmt;
use core::ops::Deref;

use crate::dfa::SavedNames;
use crate::limits::MAX_SYMBOL;
use crate::text::Digits;
use crate::{Result, Symbol};

/// A file's index has the position of one name in this many.
pub(super) const INDEX_STRIDE: usize = 16;

/// The names of symbol 0, 1 and so on, in UTF-8. They should all differ.
///
/// An array or a slice of strings is such a list, and so is a [`SymbolTable`](super::SymbolTable).
pub trait Names: Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// The name of `symbol`, if it has one.
    fn name(&self, symbol: Symbol) -> Option<&[u8]>;
}

impl<T: AsRef<[u8]> + Sync> Names for &[T] {
    fn count(&self) -> usize {
        self.len()
    }

    fn name(&self, symbol: Symbol) -> Option<&[u8]> {
        self.get(usize::from(symbol)).map(T::as_ref)
    }
}

impl<T: AsRef<[u8]> + Sync, const N: usize> Names for [T; N] {
    fn count(&self) -> usize {
        N
    }

    fn name(&self, symbol: Symbol) -> Option<&[u8]> {
        self.get(usize::from(symbol)).map(T::as_ref)
    }
}

/// Where a model's names are.
#[derive(Clone, Copy)]
pub(super) enum NameView<'a> {
    /// Nowhere: each symbol is called by its number.
    Numbers,
    /// In a file. The index may be empty.
    Saved {
        list: &'a [u8],
        index: &'a [[u8; 4]],
    },
    Lent(&'a dyn Names),
}

impl fmt::Debug for NameView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..=MAX_SYMBOL).map_while(|s| self.get(s)).map(text)).finish()
    }
}

impl<'a> NameView<'a> {
    pub(super) fn get(&self, symbol: Symbol) -> Option<&'a [u8]> {
        match *self {
            Self::Numbers => None,
            Self::Saved { list, index } => {
                let (passed, mut rest) = seek(list, index, symbol.into());
                rest.nth(usize::from(symbol) - passed)
            }
            Self::Lent(names) => names.name(symbol),
        }
    }

    pub(super) fn count(&self) -> usize {
        match *self {
            Self::Numbers => 0,
            Self::Saved { list, index } => {
                let (passed, rest) = seek(list, index, usize::MAX);
                passed + rest.count()
            }
            Self::Lent(names) => names.count(),
        }
    }

    pub(super) fn iter(&self) -> AllNames<'a> {
        let list = if let Self::Saved { list, .. } = *self { list } else { &[] };
        let lent = if let Self::Lent(names) = *self { Some(names) } else { None };
        AllNames { saved: SavedNames(list), lent, symbol: 0 }
    }
}

/// The names of symbol 0, 1 and so on, wherever they are.
#[derive(Clone)]
pub(super) struct AllNames<'a> {
    saved: SavedNames<'a>,
    lent: Option<&'a dyn Names>,
    symbol: Symbol,
}

impl<'a> Iterator for AllNames<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        if self.symbol > MAX_SYMBOL {
            return None;
        }
        self.symbol += 1;
        match self.lent {
            Some(names) => names.name(self.symbol - 1),
            None => self.saved.next(),
        }
    }
}

/// How many names before `symbol` the index can pass over, and the names from there on.
fn seek<'a>(list: &'a [u8], index: &[[u8; 4]], symbol: usize) -> (usize, SavedNames<'a>) {
    let strides = index.len().min(symbol / INDEX_STRIDE);
    let start = index.get(strides.wrapping_sub(1)).map_or(0, |word| u32::from_le_bytes(*word));
    (strides * INDEX_STRIDE, SavedNames(list.get(start as usize..).unwrap_or_default()))
}

pub(super) fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

/// What a symbol is called: its name or, if it has none, its number. It dereferences to `str`.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a>(pub(super) Result<&'a [u8], Digits>);

impl Name<'_> {
    /// The name as it was given, which is not checked to be UTF-8.
    pub fn as_bytes(&self) -> &[u8] {
        match &self.0 {
            Ok(given) => given,
            Err(number) => number.as_bytes(),
        }
    }
}

impl Deref for Name<'_> {
    type Target = str;

    /// A name that is not UTF-8 is empty.
    fn deref(&self) -> &str {
        text(self.as_bytes())
    }
}
