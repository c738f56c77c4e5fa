//! The names of symbols that belong to senders, and of those that stand for raw identifiers.
//!
//! No two senders share a symbol. The event `E` of the sender `S` is called `E@S`, or just `E` if
//! the two are the same, as with `--per id`.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use posigram::Symbol;

use crate::symbols::{Symbols, canonical};
use crate::traces::Piece;

const MARK: char = '@';
/// Stands for the mark within the name of a sender.
const OTHER_MARK: &str = "＠";

/// The highest CAN identifier that is written with three digits.
const HIGHEST_SHORT_KEY: u32 = 0x7FF;

/// Gives each event of each sender its symbol.
pub struct Senders {
    /// The names of those symbols.
    pub symbols: Symbols,
    numbers: HashMap<Box<str>, usize>,
    known: HashMap<(usize, Symbol), Symbol>,
}

impl Senders {
    /// New symbols are numbered after `symbols`.
    pub fn over(symbols: &Symbols) -> Self {
        Self { symbols: symbols.clone(), numbers: HashMap::default(), known: HashMap::default() }
    }

    /// The sender of `piece`, numbered as they come, and its own symbol for `event`.
    pub fn symbol(&mut self, piece: &Piece, event: Symbol) -> Result<(usize, Symbol)> {
        let (key, next) = (piece.sender.unwrap_or_default(), self.numbers.len());
        let number = match self.numbers.get(key) {
            Some(&number) => number,
            None => *self.numbers.entry(key.into()).or_insert(next),
        };
        if let Some(&symbol) = self.known.get(&(number, event)) {
            return Ok((number, symbol));
        }
        let (name, sender) = (piece.names.name(event), canonical(key).replace(MARK, OTHER_MARK));
        let own = if name == sender { sender } else { format!("{name}{MARK}{sender}") };
        let symbol = self.symbols.intern(&own)?;
        self.known.insert((number, event), symbol);
        Ok((number, symbol))
    }
}

/// The sender of each symbol, numbered from 0.
pub fn senders_of(symbols: &Symbols) -> Vec<u32> {
    let mut numbers = HashMap::default();
    let number = |name| {
        let (sender, next) = (str::rsplit(name, MARK).next(), numbers.len() as u32);
        *numbers.entry(sender).or_insert(next)
    };
    symbols.names().map(number).collect()
}

/// The CAN identifier of each symbol, if each is named after one of its own.
pub fn keys_of(symbols: &Symbols) -> Option<Vec<u32>> {
    let mut seen = HashSet::default();
    let key = |name: &str| {
        let digits = name.split(MARK).next().filter(|digits| matches!(digits.len(), 3 | 8))?;
        u32::from_str_radix(digits, 16).ok().filter(|&key| seen.insert(key))
    };
    symbols.names().map(key).collect()
}

/// A raw identifier, written as in a CAN log.
pub fn key_name(key: u32) -> String {
    if key <= HIGHEST_SHORT_KEY { format!("{key:03X}") } else { format!("{key:08X}") }
}
