//! The names of a model's symbols.

use super::name_list::{Name, NameView, Names, text};
use super::view::{Model, Transition};
use crate::limits::{MAX_NAME_BYTES, MAX_SYMBOL};
use crate::text::Digits;
use crate::{Error, Result, Symbol};

impl<'a> Model<'a> {
    /// With these names: none, or enough for every edge.
    pub fn with_names(self, names: &'a dyn Names) -> Result<Self> {
        let names = if names.count() == 0 { NameView::Numbers } else { NameView::Lent(names) };
        let named = Self { names, ..self };
        named.check_name_limits().map(|()| named)
    }

    /// The same in place, for names that are known to be enough and not too long.
    pub(crate) fn set_names(&mut self, names: &'a dyn Names) {
        self.names = if names.count() == 0 { NameView::Numbers } else { NameView::Lent(names) };
    }

    /// Whether its symbols have names of their own.
    pub fn has_names(&self) -> bool {
        !matches!(self.names, NameView::Numbers)
    }

    /// How many symbols it has: those with a name or, if none has one, those up to the highest on
    /// an edge.
    pub fn alphabet(&self) -> usize {
        if self.has_names() { self.names.count() } else { self.dfa.alphabet() }
    }

    /// Every symbol of the [alphabet](Self::alphabet).
    pub fn symbols(&self) -> core::ops::Range<Symbol> {
        0..self.alphabet() as Symbol
    }

    /// What `symbol` is called.
    pub fn name(&self, symbol: Symbol) -> Name<'a> {
        Name(self.names.get(symbol).ok_or_else(|| Digits::of(symbol.into())))
    }

    /// The name that `symbol` was given, if any, for as long as the names are borrowed.
    pub fn given_name(&self, symbol: Symbol) -> Option<&'a [u8]> {
        self.names.get(symbol)
    }

    /// The symbol that was given `name`. This reads the names in turn: to look up many among many,
    /// put them in a [`SymbolTable`](super::SymbolTable).
    pub fn symbol(&self, name: impl AsRef<[u8]>) -> Option<Symbol> {
        self.names.iter().position(|known| known == name.as_ref()).map(|rank| rank as Symbol)
    }

    /// Refuses names that a file cannot hold, or that leave an edge without one.
    fn check_name_limits(&self) -> Result<()> {
        if !(self.dfa.alphabet()..=usize::from(MAX_SYMBOL) + 1).contains(&self.alphabet()) {
            Err(Error::SymbolOutOfRange)
        } else if self.names.iter().any(|name| name.len() > MAX_NAME_BYTES) {
            Err(Error::NameTooLong)
        } else {
            Ok(())
        }
    }

    /// Refuses names that a text cannot hold.
    pub(super) fn check_names_are_text(&self) -> Result<()> {
        self.check_name_limits()?;
        if self.names.iter().any(|name| text(name).is_empty()) {
            return Err(Error::BadName);
        }
        let is_pair = |edge: Transition| self.pair(edge.symbol).is_some();
        if self.separator.is_empty() || self.transitions().all(is_pair) {
            Ok(())
        } else {
            Err(Error::NotMealy)
        }
    }
}
