//! Traffic as the library's [live monitor](posigram::live::Monitor) takes it: symbols that belong to
//! senders, and times in ticks.

mod clock;
mod senders;

use anyhow::Result;
use posigram::Symbol;

pub use self::clock::{Clock, duration, seconds};
pub use self::senders::{Senders, key_name, keys_of, senders_of};
use crate::model::Model;
use crate::symbols::Symbols;
use crate::traces::{Piece, Reading, Traces};

/// A piece of a trace, in the terms of a model.
#[derive(Clone, Copy)]
pub struct Events<'a> {
    /// What was read.
    pub piece: Piece<'a>,
    /// Its symbols, which `names` has. Those that the model lacks come after its own.
    pub symbols: &'a [Symbol],
    /// The names of all symbols so far.
    pub names: &'a Symbols,
    /// Its time.
    pub ticks: u32,
}

/// Asks `traces` for the fields that `model` needs.
pub fn prepare(traces: &mut Traces, model: &Model) {
    traces.options.extras.times = true;
    traces.options.extras.times_are_optional = model.view().tick_nanos().is_none();
    traces.options.extras.sender = model.view().sender_field().map(String::from);
}

/// Passes each piece of `traces`, which have been [prepared](prepare), to `sink`. With `at_once`,
/// cases interleave, as in [`Traces::for_each_event`].
pub fn replay(
    traces: &Traces,
    model: &Model,
    (clock, at_once): (&mut Clock, bool),
    mut sink: impl FnMut(Events) -> Result<()>,
) -> Result<Vec<Reading>> {
    let mut senders = traces.options.extras.sender.as_ref().map(|_| Senders::over(&model.symbols));
    let mut read = if senders.is_some() { Symbols::default() } else { model.symbols.clone() };
    let mut own = Vec::new();
    let take = |piece: Piece| {
        if piece.first && (!at_once || piece.place.trace == 1) {
            clock.restart();
        }
        let ticks = clock.ticks(piece.time);
        let Some(senders) = &mut senders else {
            return sink(Events { piece, symbols: piece.symbols, names: piece.names, ticks });
        };
        own.clear();
        for &symbol in piece.symbols {
            own.push(senders.symbol(&piece, symbol)?.1);
        }
        sink(Events { piece, symbols: &own, names: &senders.symbols, ticks })
    };
    if at_once {
        traces.for_each_event(&mut read, take)
    } else {
        traces.for_each_piece(&mut read, take)
    }
}
