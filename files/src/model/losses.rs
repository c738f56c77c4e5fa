//! What of a model's meaning is lost where only a part of it is kept.

use posigram::model::Mode;

/// How much of a model is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kept {
    /// Its automaton and names.
    Automaton,
    /// Those, its mode, senders and keys, and whether it is a Mealy machine.
    Structure,
}

impl Kept {
    /// A warning that `holder` loses something on which a verdict or a response depends, if it does.
    pub fn warning(self, holder: &str, view: posigram::Model) -> Option<String> {
        let is_bare = self == Self::Automaton;
        let parts = [
            (
                is_bare && view.mode() == Mode::Stream,
                "that it is a stream, which may be joined anywhere",
            ),
            (is_bare && view.mode() == Mode::OpenEnded, "that it is open-ended"),
            (is_bare && view.separator().is_some(), "that it is a Mealy machine"),
            (is_bare && view.has_senders(), "its senders"),
            (is_bare && view.keys().len() > 0, "its keys"),
            (view.tick_nanos().is_some(), "its timing"),
            (view.has_payloads(), "its rules for payloads"),
            (!view.reading_text().is_empty(), "the flags with which its input was read"),
        ];
        let lost =
            Vec::from_iter(parts.into_iter().filter_map(|(is_lost, part)| is_lost.then_some(part)));
        (!lost.is_empty()).then(|| {
            format!(
                "warning: {holder} loses {}. A whole .json or .dfa file keeps all",
                lost.join("; ")
            )
        })
    }
}
