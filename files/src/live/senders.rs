//! The names of symbols that belong to senders.
//!
//! No two senders share a symbol. The event `E` of the sender `S` is called `E@S`, or just `E` if
//! the two are the same, as with `--per id`.

use anyhow::Result;
use foldhash::HashMap;
use posigram::Symbol;

use crate::symbols::canonical;
use crate::traces::Piece;

const MARK: char = '@';
/// Stands for the mark within the name of a sender.
const OTHER_MARK: &str = "＠";

/// Remembers the symbol that each event of each sender has been given.
#[derive(Default)]
pub struct Senders {
    /// By the reader's symbol: those of events with no sender, and those of each sender.
    plain: Vec<Option<Symbol>>,
    known: HashMap<Box<str>, HashMap<Symbol, Symbol>>,
}

impl Senders {
    /// The symbol for an `event` of `piece`. For a new one, `number` is given its whole name.
    #[inline]
    pub fn symbol(
        &mut self,
        piece: &Piece,
        event: Symbol,
        number: impl FnOnce(&str) -> Result<Symbol>,
    ) -> Result<Symbol> {
        let known = match piece.sender {
            None => self.plain.get(usize::from(event)).copied().flatten(),
            Some(sender) => self.known.get(sender).and_then(|own| own.get(&event)).copied(),
        };
        known.map_or_else(|| self.add(piece, event, number), Ok)
    }

    #[cold]
    fn add(
        &mut self,
        piece: &Piece,
        event: Symbol,
        number: impl FnOnce(&str) -> Result<Symbol>,
    ) -> Result<Symbol> {
        let name = piece.names.name(event);
        let Some(given) = piece.sender else {
            self.plain.resize(piece.names.len(), None);
            return Ok(*self.plain[usize::from(event)].insert(number(name)?));
        };
        let sender = canonical(given).replace(MARK, OTHER_MARK);
        let symbol =
            number(&if name == sender { sender } else { format!("{name}{MARK}{sender}") })?;
        self.known.entry(given.into()).or_default().insert(event, symbol);
        Ok(symbol)
    }
}

/// Whether some event is not a sender by itself, so that the sender of each must be read.
pub fn has_senders_in_names<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    names.any(|name| name.contains(MARK))
}
