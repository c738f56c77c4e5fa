//! The ways in which two models can differ.

use crate::Symbol;
use crate::model::pairing::Side;
use crate::model::payload::Payload;

/// One difference between two models. Where it has two of something, the first model's comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    /// Their modes differ.
    Mode,
    /// They do not divide their symbols among senders in the same way, or only one has senders.
    Senders,
    /// Only this one has timing.
    Timing(Side),
    /// Only this one has rules for payloads.
    Payloads(Side),
    /// Only this one has the sender of this symbol of its own, which has several symbols.
    Sender(Side, Symbol),
    /// Only this one has an edge with this symbol of its own.
    Symbol(Side, Symbol),
    /// Both allow the start of this word, and only this one its last symbol. It is a shortest such word,
    /// in that model's symbols.
    Edge(Side, &'a [Symbol]),
    /// Both allow this word, and only this one lets a trace end after it.
    End(Side, &'a [Symbol]),
    /// A limit has moved.
    Limit {
        /// Which limit.
        limit: Limit,
        /// In the first model's symbols: a shortest word that ends with its edge, or its symbol alone. It is
        /// empty for a limit on all traffic.
        word: &'a [Symbol],
        /// Its two values. Times are in nanoseconds, and `None` is no limit.
        values: [Option<u64>; 2],
    },
    /// A symbol of the first model may have other lengths in the second.
    Lengths(Symbol, [Payload; 2]),
    /// Its counter is new, gone or another.
    Counter(Symbol, [Payload; 2]),
    /// Its cycle is.
    Cycle(Symbol, [Payload; 2]),
}

/// A limit of an edge, of a symbol, or of all traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Limit {
    /// The least time before an edge.
    LeastStep,
    /// The most time before an edge.
    MostStep,
    /// How many times in a row an edge may be taken.
    Loops,
    /// The period of a symbol that is sent by a clock.
    Every,
    /// The least time between two occurrences of a symbol.
    LeastGap,
    /// The most time between them.
    MostGap,
    /// The most events in a burst of a symbol.
    Burst,
    /// The longest pause of all traffic.
    Pause,
    /// How many times in a row the payload of a symbol may come again unchanged.
    Repeats,
}

impl Limit {
    /// Whether its values are times, and not numbers of events.
    pub fn is_time(self) -> bool {
        !matches!(self, Self::Loops | Self::Burst | Self::Repeats)
    }
}
