//! The symbols of traffic: their names and keys, whose they are, and which request each answers.

use super::settings::{Room, Senders, Settings};
use crate::memory::{Cells, words};
use crate::model::tree::{self, Tree};
use crate::model::{Keys, Names, SymbolTable};
use crate::tables::Tables;
use crate::{Error, Result, Symbol};

/// Stands between an event and its sender in a name.
const MARK: u8 = b'@';

#[derive(Debug, Default)]
pub(super) struct Alphabet<'a> {
    /// Each has all the symbols, or else is of no use.
    pub names: SymbolTable<'a>,
    pub keys: Keys<'a>,
    pub len: usize,
    pub room: usize,
    pub has_room_for_names: bool,
    by: Senders,
    /// The sender of each symbol, unless there is but one.
    pub senders: &'a mut [u32],
    /// A node for each sender: the bits of its keys, or its first symbol.
    sender_tree: Tree<'a>,
    /// A node for each request, with its first symbol.
    requests: Tree<'a>,
    /// What stands between request and response. It is empty unless this is a Mealy machine.
    pub separator: heapless::String<32>,
}

impl<'a> Alphabet<'a> {
    pub fn carve(tables: &mut Tables<'a>, settings: &Settings, room: &Room) -> Self {
        let named = if room.text == 0 { 0 } else { room.symbols };
        let is_grouped = matches!(settings.senders, Senders::Mask(_) | Senders::Named);
        Self {
            names: SymbolTable::new(tables.take(words(SymbolTable::memory_for(named, room.text)))),
            keys: Keys::carve(tables, room.symbols),
            len: 0,
            room: room.symbols,
            has_room_for_names: named > 0,
            by: settings.senders,
            senders: tables.take(if settings.senders == Senders::One { 0 } else { room.symbols }),
            sender_tree: Tree::new(tables.take(if is_grouped {
                room.senders_for(settings)
            } else {
                0
            })),
            requests: Tree::new(tables.take(named)),
            separator: heapless::String::new(),
        }
    }

    pub fn sender_count(&self) -> usize {
        match self.by {
            Senders::One => 1,
            Senders::Each => self.len,
            Senders::Mask(_) | Senders::Named => self.sender_tree.len(),
        }
    }

    #[inline(always)]
    pub fn sender(&self, symbol: Symbol) -> usize {
        self.senders.get(usize::from(symbol)).map_or(0, |&sender| sender as usize)
    }

    pub fn has_names(&self) -> bool {
        self.names.count() == self.len
    }

    pub fn has_keys(&self) -> bool {
        self.keys.as_slice().len() == self.len
    }

    /// Adds a symbol. If it fails, nothing has changed.
    pub fn add(&mut self, name: Option<&[u8]>, key: Option<u32>) -> Result<Symbol> {
        if self.len == self.room {
            return Err(if key.is_some() { Error::TooManyKeys } else { Error::SymbolOutOfRange });
        } else if name.is_some() != (self.names.count() > 0) && self.len > 0 {
            return Err(Error::WrongOrder);
        } else if !self.separator.is_empty() && name.and_then(|it| self.request_in(it)).is_none() {
            return Err(Error::NotMealy);
        }
        name.map(|name| self.names.check(name)).transpose()?;
        let sender = match (self.by, name, key) {
            (Senders::One, ..) => Some(0),
            (Senders::Each, ..) => Some(self.len),
            (Senders::Mask(mask), _, Some(key)) => self.sender_tree.intern(key & mask),
            (Senders::Named, Some(name), _) => {
                let (names, sender) = (&self.names, sender_in(name));
                let is_it = |first: u32| names.name(first as Symbol).map(sender_in) == Some(sender);
                self.sender_tree.find_or_add(
                    tree::hash(sender.iter().copied()),
                    is_it,
                    self.len as u32,
                )
            }
            _ => return Err(Error::InvalidSetting),
        };
        let sender = sender.ok_or(Error::TooManyKeys)?;
        name.map(|name| self.names.intern(name)).transpose()?;
        key.filter(|_| self.has_keys()).map(|key| self.keys.intern(key)).transpose()?;
        if self.by != Senders::One {
            self.senders.put(self.len, sender as u32);
        }
        self.len += 1;
        Ok((self.len - 1) as Symbol)
    }

    /// The number of the request that `symbol` answers. Ask for each symbol in turn.
    pub fn request(&mut self, symbol: Symbol) -> Result<Symbol> {
        let mut requests = core::mem::take(&mut self.requests);
        let request =
            |symbol| Some((self.request_in(self.names.name(symbol)?)?, self.sender(symbol)));
        let number = request(symbol).and_then(|own| {
            let hash = tree::hash(own.0.iter().copied().chain((own.1 as u16).to_le_bytes()));
            requests.find_or_add(hash, |first| request(first as Symbol) == Some(own), symbol.into())
        });
        self.requests = requests;
        number.map(|number| number as Symbol).ok_or(Error::NotMealy)
    }

    fn request_in<'n>(&self, name: &'n [u8]) -> Option<&'n [u8]> {
        let separator = self.separator.as_bytes();
        name.get(..name.windows(separator.len().max(1)).position(|it| it == separator)?)
    }
}

fn sender_in(name: &[u8]) -> &[u8] {
    name.rsplit(|&byte| byte == MARK).next().unwrap_or(name)
}
