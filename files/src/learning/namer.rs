//! Giving each event that is read its symbol in the library's traffic.

use anyhow::{Context, Result, anyhow};
use posigram::model::Mode;
use posigram::traffic::{self, Traffic};
use posigram::{Error, Symbol};

use crate::live::Senders;
use crate::symbols::excerpt;
use crate::traces::{Piece, frame_key};

/// How traffic knows its symbols. One that comes from a device has no names.
#[derive(Clone, Copy)]
enum Naming {
    Names { has_keys: bool },
    Keys,
    Numbers,
}

/// Gives each event its symbol.
pub struct Namer {
    naming: Naming,
    senders: Senders,
    /// The symbols of the last piece.
    pub symbols: Vec<Symbol>,
}

impl Namer {
    pub fn new(traffic: &Traffic, has_frames: bool) -> Self {
        let settings = traffic.settings();
        let is_live = settings.mode == Mode::Stream
            || settings.senders != traffic::Senders::One
            || settings.timing;
        let naming = if traffic.name(0).is_some()
            || traffic.symbols() as u64 + traffic.stats().events == 0
        {
            Naming::Names { has_keys: has_frames && is_live }
        } else if traffic.keys().is_empty() {
            Naming::Numbers
        } else {
            Naming::Keys
        };
        Self { naming, senders: Senders::default(), symbols: Vec::new() }
    }

    /// The same for another reading, which numbers its symbols anew.
    pub fn anew(&self) -> Self {
        Self { naming: self.naming, senders: Senders::default(), symbols: Vec::new() }
    }

    /// Finds the symbols of `piece`.
    #[inline]
    pub fn take(&mut self, traffic: &mut Traffic, piece: &Piece) -> Result<()> {
        self.symbols.clear();
        for &event in piece.symbols {
            let naming = self.naming;
            self.symbols
                .push(self.senders.symbol(piece, event, |name| naming.symbol(traffic, name))?);
        }
        Ok(())
    }

    /// The symbols with these whole names.
    pub fn trace(&self, traffic: &mut Traffic, names: &[String]) -> Result<Vec<Symbol>> {
        names.iter().map(|name| self.naming.symbol(traffic, name)).collect()
    }
}

impl Naming {
    fn symbol(self, traffic: &mut Traffic, name: &str) -> Result<Symbol> {
        let lacks = |what| {
            format!("a device's snapshot has no names, so `{}` must be {what}", excerpt(name))
        };
        let symbol = match self {
            // The identifier is the event, or else the sender.
            Self::Names { has_keys } => {
                traffic.symbol(name, name.split('@').find_map(frame_key).filter(|_| has_keys))
            }
            Self::Keys => {
                traffic.symbol_of_key(frame_key(name).with_context(|| lacks("a CAN identifier"))?)
            }
            Self::Numbers => return name.parse().with_context(|| lacks("a symbol's number")),
        };
        symbol.map_err(|error| match (error, traffic.separator()) {
            (Error::NotMealy, Some(separator)) => anyhow!(
                "`{}` has no `{}` between request and response; name the separator with --mealy=SEPARATOR",
                excerpt(name),
                excerpt(separator)
            ),
            (Error::SymbolOutOfRange | Error::TooManyKeys, _) => {
                anyhow!("there are more than {} distinct symbols, such as `{}`", traffic.symbols(), excerpt(name))
            }
            _ => error.into(),
        })
    }
}
