//! How large things can be. Past a limit, a call returns an error and changes nothing.

use crate::{Error, Result};

/// One event of a trace. Symbols are small integers; their names belong to the host.
pub type Symbol = u16;

/// A state of a model. The start state is 0.
pub type State = u16;

/// The highest symbol. The two values above it are reserved.
pub const MAX_SYMBOL: u16 = 65533;

/// The most states that a model can have.
pub const MAX_STATES: usize = 65535;

/// The most edges that a model can have.
pub const MAX_EDGES: usize = 100_000_000;

/// The most edges that the default learner holds, counting one for each accepting state.
pub const MAX_LEARNED_EDGES: usize = 1_000_000;

/// The most bytes of a block that the default learner uses.
pub const MAX_LEARNER_BYTES: usize = 2_000_000_000;

/// The longest name of a symbol in a saved model, in bytes of UTF-8.
pub const MAX_NAME_BYTES: usize = 65535;

/// The most symbols in all the tests of a conformance suite.
pub const MAX_SUITE_SYMBOLS: u64 = 100_000_000;

/// The bytes at the head of a learner's block that are set aside for its C handle.
///
/// Rust sets them aside too, so that one block size gives one model in every language and on
/// every target.
pub const HANDLE_BYTES: usize = 512;

/// Refuses the reserved symbols.
pub(crate) fn check_symbol(symbol: Symbol) -> Result<()> {
    if symbol <= MAX_SYMBOL { Ok(()) } else { Err(Error::SymbolOutOfRange) }
}
