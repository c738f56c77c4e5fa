//! Models, for C: reading, running, building, minimising and comparing.

use core::ffi::c_void;

use super::arguments::{array, block, check_apart, check_state, deliver, noting_need, output};
use super::learner::POSIGRAM_END_OF_TRACE;
pub use super::view::PosigramModel;
use super::{Outcome, Status, status};
use crate::dfa::{Builder, Difference, Edge};
use crate::limits::{MAX_EDGES, MAX_STATES, check_symbol};
use crate::memory::Arena;
use crate::model::Verdict;
use crate::{Dfa, State, Symbol};

/// Writes one fact about a model.
pub(super) unsafe fn tell<T>(
    model: *const PosigramModel,
    answer: *mut T,
    fact: impl FnOnce(Dfa) -> Outcome<T>,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(answer)?.write(fact(PosigramModel::dfa(model)?)?);
        Ok(())
    })
}

/// The number of states. They are numbered from 0, which is the start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_states(
    model: *const PosigramModel,
    states: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { tell(model, states, |dfa| Ok(dfa.states())) }
}

/// Whether a trace may end in `state`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_is_accepting(
    model: *const PosigramModel,
    state: State,
    accepting: *mut bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        tell(model, accepting, |dfa| check_state(dfa, state).map(|()| dfa.is_accepting(state)))
    }
}

/// The edges out of `state`, in symbol order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_edges(
    model: *const PosigramModel,
    state: State,
    edges: *mut Edge,
    capacity: usize,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let dfa = PosigramModel::dfa(model)?;
        check_state(dfa, state)?;
        deliver(dfa.edges(state), edges, capacity, count)
    })
}

/// Runs a whole trace, as the model's mode and senders say. `POSIGRAM_OK` if the model accepts it, `POSIGRAM_REJECTED` if not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_accepts(
    model: *const PosigramModel,
    trace: *const Symbol,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let trace = array(trace, length)?;
        if PosigramModel::whole(model)?.accepts(trace) {
            return Ok(());
        }
        trace.iter().copied().try_for_each(check_symbol)?;
        Err(Status::Rejected)
    })
}

/// What a model says of a trace.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramVerdict {
    /// How many of its symbols are good.
    pub position: usize,
    /// The state that those lead to.
    pub state: State,
    /// Whether the model accepts it.
    pub accepted: bool,
}

/// The traces in `symbols`, each of which `POSIGRAM_END_OF_TRACE` ends. The last may lack it.
pub(super) fn traces(symbols: &[Symbol]) -> impl Iterator<Item = &[Symbol]> {
    let parts = symbols.split_inclusive(|&symbol| symbol == POSIGRAM_END_OF_TRACE);
    parts.map(|trace| trace.strip_suffix(&[POSIGRAM_END_OF_TRACE]).unwrap_or(trace))
}

/// Runs many traces, each of which `POSIGRAM_END_OF_TRACE` ends, and gives a verdict on each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_check_many(
    model: *const PosigramModel,
    symbols: *const Symbol,
    length: usize,
    verdicts: *mut PosigramVerdict,
    capacity: usize,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (model, symbols) = (PosigramModel::whole(model)?, array(symbols, length)?);
        check_apart(
            symbols,
            verdicts.cast(),
            capacity.saturating_mul(size_of::<PosigramVerdict>()),
        )?;
        let judge = |trace: &[Symbol]| {
            let Verdict { position, state, accepted } = model.check(trace);
            PosigramVerdict { position, state, accepted }
        };
        deliver(traces(symbols).map(judge), verdicts, capacity, count)
    })
}

/// An edge, with the state that it leaves.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramTransition {
    /// The state that it leaves.
    pub source: State,
    /// The symbol that it reads.
    pub symbol: Symbol,
    /// The state that it leads to.
    pub target: State,
}

/// The bytes that `posigram_model_build` needs.
#[unsafe(no_mangle)]
pub extern "C" fn posigram_model_build_memory(states: usize, transitions: usize) -> usize {
    Builder::memory_for(states, transitions)
}

/// Writes a model in `memory`. `accepting` has an item for each state, not zero if it accepts.
/// The transitions must be sorted by source, or the status is `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_build(
    accepting: *const u8,
    states: usize,
    transitions: *const PosigramTransition,
    count: usize,
    memory: *mut c_void,
    size: usize,
    model: *mut PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let (accepting, transitions) = (array(accepting, states)?, array(transitions, count)?);
        check_apart(accepting, memory, size)?;
        check_apart(transitions, memory, size)?;
        let (model, block) = (output(model)?, block(memory, size)?);
        if states <= MAX_STATES && count <= MAX_EDGES {
            noting_need(
                memory,
                size,
                Arena::new(block).require(Builder::memory_for(states, count)),
            )?;
        }
        let mut builder = Builder::new(block, states)?;
        let mut transitions = transitions.iter().peekable();
        for (state, &accepting) in accepting.iter().enumerate() {
            builder.state(accepting != 0)?;
            while let Some(edge) = transitions.next_if(|edge| usize::from(edge.source) == state) {
                builder.edge(edge.symbol, edge.target)?;
            }
        }
        let dfa = builder.finish()?;
        if let Some(stray) = transitions.next() {
            check_state(dfa, stray.source)?;
            return Err(Status::WrongOrder);
        }
        model.write(dfa.into());
        Ok(())
    })
}

/// The bytes that `posigram_model_minimize` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_minimize_memory(
    model: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { tell(model, size, |dfa| Ok(dfa.memory_to_minimize())) }
}

/// Writes the canonical table of a model's language in `memory`: trimmed, minimal, and numbered
/// breadth-first. A learned model is canonical already. The result is a bare table:
/// `posigram_model_prune` keeps the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_minimize(
    model: *const PosigramModel,
    memory: *mut c_void,
    size: usize,
    minimal: *mut PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let dfa = PosigramModel::beside(model, memory, size)?;
        output(minimal)?
            .write(noting_need(memory, size, dfa.minimize(block(memory, size)?))?.into());
        Ok(())
    })
}

/// The result of a comparison.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramDifference {
    /// Whether there is a word on which the models differ.
    pub found: bool,
    /// Whether it is the first model that accepts the word. The word is in the symbols of the one
    /// that does.
    pub first_accepts: bool,
    /// The first of the shortest such words. It lies in the memory that the comparison was given.
    pub word: *const Symbol,
    /// Its length.
    pub length: usize,
}

/// The least bytes for `posigram_model_compare`. They are enough for both ways, unless a model is of a
/// stream or has senders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_compare_memory(
    first: *const PosigramModel,
    second: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?
            .write(PosigramModel::whole(first)?.memory_to_compare(&PosigramModel::whole(second)?));
        Ok(())
    })
}

/// Looks for a word that `first` accepts and `second` does not or, with `both_ways` not zero,
/// that exactly one of them accepts. Streams are joined anywhere, and each sender is compared by
/// itself. Symbols are matched by name if both have names, else by key, and else by number.
///
/// One way alone takes 22 bytes for each pair of states that it meets, and at worst meets all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_compare(
    first: *const PosigramModel,
    second: *const PosigramModel,
    both_ways: u8,
    memory: *mut c_void,
    size: usize,
    difference: *mut PosigramDifference,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let difference = output(difference)?;
        let first = PosigramModel::whole_beside(first, memory, size)?;
        let (second, block) =
            (PosigramModel::whole_beside(second, memory, size)?, block(memory, size)?);
        let found = if both_ways == 0 {
            let word = first.word_outside(&second, block);
            word.map(|word| word.map(|word| Difference { word, first_accepts: true }))
        } else {
            first.difference(&second, block)
        };
        let found = noting_need(memory, size, found)?;
        let Difference { word, first_accepts } =
            found.unwrap_or(Difference { word: &[], first_accepts: false });
        let (word, length) = (word.as_ptr(), word.len());
        difference.write(PosigramDifference {
            found: found.is_some(),
            first_accepts,
            word,
            length,
        });
        Ok(())
    })
}
