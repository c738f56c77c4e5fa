//! What the tables of a monitor have room for.

use crate::model::{Mode, Model};
use crate::tables::product;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Room {
    /// These three are zero if the symbols may come in any order.
    pub states: usize,
    pub edges: usize,
    pub senders: usize,
    pub symbols: usize,
    pub cases: usize,
    pub mode: Mode,
    pub has_senders: bool,
    pub has_keys: bool,
    pub has_steps: bool,
    pub has_periods: bool,
    pub has_rhythms: bool,
    pub has_payloads: bool,
}

impl Room {
    pub fn of(model: &Model, cases: usize) -> Self {
        let (dfa, is_stream) = (model.dfa(), model.mode() == Mode::Stream);
        let symbols = dfa.alphabet().max(model.keys().len());
        let is_unordered =
            is_stream && dfa.states() == 1 && dfa.edge_count() == symbols && !model.has_steps();
        let if_ordered = |count| if is_unordered { 0 } else { count };
        Self {
            states: if_ordered(dfa.states()),
            edges: if_ordered(dfa.edge_count()),
            senders: if_ordered(model.senders()),
            symbols,
            cases,
            mode: model.mode(),
            has_senders: model.has_senders(),
            has_keys: model.keys().len() > 0,
            has_steps: model.has_steps(),
            has_periods: is_stream && model.tick_nanos().is_some(),
            has_rhythms: model.has_rhythms(),
            has_payloads: model.has_payloads(),
        }
    }

    pub const fn has_beats(&self) -> bool {
        matches!(self.mode, Mode::Stream) && (self.has_periods || self.has_payloads)
    }

    /// A lane is the traffic of one sender in one case.
    pub fn lanes(&self) -> usize {
        product(self.cases, self.senders)
    }
}
