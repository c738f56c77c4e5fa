//! What a model holds for live traffic, besides the limits of its edges.

use posigram::model::Period;

/// Each part may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Live {
    /// The raw identifier of each symbol.
    pub keys: Vec<u32>,
    /// The sender of each symbol.
    pub senders: Vec<u32>,
    /// The field that tells senders apart.
    pub sender_field: String,
    /// The nanoseconds in a tick, or zero without timing.
    pub tick_nanos: u32,
    /// The limits of each symbol.
    pub periods: Vec<Period>,
}

impl Live {
    pub(super) fn of(view: &posigram::Model) -> Self {
        let symbols = 0..view.alphabet().max(view.keys().len()) as posigram::Symbol;
        let senders =
            symbols.clone().filter(|_| view.has_senders()).map(|symbol| view.sender(symbol));
        let mut periods: Vec<_> = symbols.map(|symbol| view.period(symbol)).collect();
        while periods.pop_if(|period| *period == Period::FREE).is_some() {}
        Self {
            keys: view.keys().collect(),
            senders: senders.collect(),
            sender_field: view.sender_field().unwrap_or_default().to_owned(),
            tick_nanos: view.tick_nanos().unwrap_or(0),
            periods,
        }
    }
}
