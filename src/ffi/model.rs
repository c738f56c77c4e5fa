//! Models, for C: reading, running, building, minimising and comparing.

use core::ffi::c_void;

use super::arguments::{array, block, check, check_apart, deliver, output};
use super::{Outcome, Status, status};
use crate::dfa::{Builder, Edge};
use crate::limits::check_symbol;
use crate::{Dfa, State, Symbol};

/// A view of a model's table, which lies in a learner's block or in the bytes that were loaded.
///
/// It can be copied freely, and is good for as long as the table is. Its fields are private.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramModel {
    table: *const u8,
    size: usize,
    seal: usize,
}

impl PosigramModel {
    /// The automaton behind a caller's model. The seal tells a model from uninitialised memory.
    #[inline(never)]
    pub(super) unsafe fn dfa<'a>(model: *const Self) -> Outcome<Dfa<'a>> {
        check(model)?;
        let Self { table, size, seal } = unsafe { *model };
        if seal != table.addr() ^ size || table.is_null() {
            return Err(Status::BadHandle);
        }
        Ok(Dfa::trusted(unsafe { core::slice::from_raw_parts(table, size) }))
    }

    /// The same, for work that relies on the whole table: it may have been written over since.
    pub(super) unsafe fn intact<'a>(model: *const Self) -> Outcome<Dfa<'a>> {
        let dfa = unsafe { Self::dfa(model) }?;
        dfa.is_well_formed().then_some(dfa).ok_or(Status::BadHandle)
    }

    /// The same, for work in `size` bytes at `memory`, which must not hold the table.
    pub(super) unsafe fn beside<'a>(
        model: *const Self,
        memory: *const c_void,
        size: usize,
    ) -> Outcome<Dfa<'a>> {
        let dfa = unsafe { Self::intact(model) }?;
        check_apart(dfa.as_bytes(), memory, size).map(|()| dfa)
    }
}

impl From<Dfa<'_>> for PosigramModel {
    fn from(dfa: Dfa<'_>) -> Self {
        let (table, size) = (dfa.as_bytes().as_ptr(), dfa.as_bytes().len());
        Self { table, size, seal: table.addr() ^ size }
    }
}

/// Writes one fact about a model.
pub(super) unsafe fn tell<T>(
    model: *const PosigramModel,
    answer: *mut T,
    fact: impl FnOnce(Dfa) -> Outcome<T>,
) -> Status {
    status(|| unsafe {
        output(answer)?.write(fact(PosigramModel::dfa(model)?)?);
        Ok(())
    })
}

fn check_state(dfa: Dfa, state: State) -> Outcome {
    (usize::from(state) < dfa.states()).then_some(()).ok_or(Status::StateOutOfRange)
}

/// The number of states. They are numbered from 0, which is the start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_states(
    model: *const PosigramModel,
    states: *mut usize,
) -> Status {
    unsafe { tell(model, states, |dfa| Ok(dfa.states())) }
}

/// Whether a trace may end in `state`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_is_accepting(
    model: *const PosigramModel,
    state: State,
    accepting: *mut bool,
) -> Status {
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
    status(|| unsafe {
        let dfa = PosigramModel::dfa(model)?;
        check_state(dfa, state)?;
        deliver(dfa.edges(state), edges, capacity, count)
    })
}

/// Runs a whole trace. `POSIGRAM_OK` if the model accepts it, `POSIGRAM_REJECTED` if not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_accepts(
    model: *const PosigramModel,
    trace: *const Symbol,
    length: usize,
) -> Status {
    status(|| unsafe {
        let trace = array(trace, length)?;
        if PosigramModel::dfa(model)?.accepts(trace) {
            return Ok(());
        }
        trace.iter().copied().try_for_each(check_symbol)?;
        Err(Status::Rejected)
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
    status(|| unsafe {
        let model = output(model)?;
        let mut builder = Builder::new(block(memory, size)?, states)?;
        let mut transitions = array(transitions, count)?.iter().peekable();
        for (state, &accepting) in array(accepting, states)?.iter().enumerate() {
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
    unsafe { tell(model, size, |dfa| Ok(dfa.memory_to_minimize())) }
}

/// Writes the canonical table of a model's language in `memory`: trimmed, minimal, and numbered
/// breadth-first. A learned model is canonical already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_minimize(
    model: *const PosigramModel,
    memory: *mut c_void,
    size: usize,
    minimal: *mut PosigramModel,
) -> Status {
    status(|| unsafe {
        let dfa = PosigramModel::beside(model, memory, size)?;
        output(minimal)?.write(dfa.minimize(block(memory, size)?)?.into());
        Ok(())
    })
}

/// The result of a comparison.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramDifference {
    /// Whether there is a word on which the models differ.
    pub found: bool,
    /// The first of the shortest such words. It lies in the memory that the comparison was given.
    pub word: *const Symbol,
    /// Its length.
    pub length: usize,
}

/// Looks for a word that `first` accepts and `second` does not or, with `both_ways` not zero,
/// that exactly one of them accepts.
///
/// It takes 22 bytes for each pair of states that it meets: one pair a state for minimal models
/// of one language, and all pairs at worst. On `POSIGRAM_BLOCK_TOO_SMALL`, try twice the size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_compare(
    first: *const PosigramModel,
    second: *const PosigramModel,
    both_ways: u8,
    memory: *mut c_void,
    size: usize,
    difference: *mut PosigramDifference,
) -> Status {
    status(|| unsafe {
        let difference = output(difference)?;
        let first = PosigramModel::beside(first, memory, size)?;
        let second = PosigramModel::beside(second, memory, size)?;
        let compare = if both_ways == 0 { Dfa::word_outside } else { Dfa::difference };
        let found = compare(&first, &second, block(memory, size)?)?;
        let word = found.unwrap_or_default();
        difference.write(PosigramDifference {
            found: found.is_some(),
            word: word.as_ptr(),
            length: word.len(),
        });
        Ok(())
    })
}
