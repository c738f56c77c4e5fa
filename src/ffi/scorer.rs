//! Scores, for C.

use core::ffi::c_void;

use super::arguments::{array, check_apart, deliver, noting_need, output};
use super::handle::{self, Handle};
use super::learner::POSIGRAM_END_OF_TRACE;
use super::model::{PosigramModel, traces};
use super::{Outcome, Status, status};
use crate::limits::HANDLE_BYTES;
use crate::model::{Cursor, Score, Scorer};
use crate::{State, Symbol};

/// Gives probabilities to traces, by a model's counts. Any number of threads can use one.
pub struct PosigramScorer {
    model: PosigramModel,
    scorer: Scorer<'static>,
}

impl Handle for PosigramScorer {
    const TAG: [u8; 4] = *b"scor";
}

/// What a model makes of a trace.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramScore {
    /// The natural logarithm of its probability. It is finite, also for a rejected trace.
    pub log_probability: f64,
    /// Whether the model accepts it.
    pub accepted: bool,
}

impl From<Score> for PosigramScore {
    fn from(Score { log_probability, accepted }: Score) -> Self {
        Self { log_probability, accepted }
    }
}

/// Something that may come next.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramPrediction {
    /// A symbol, or `POSIGRAM_END_OF_TRACE`.
    pub symbol: Symbol,
    /// Its probability.
    pub probability: f32,
}

/// How far a trace has come. All zero bits is the start of a trace. All one bits is anywhere, as
/// when a stream is joined.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PosigramCursor {
    /// The state.
    pub state: State,
    /// Private: the latest symbols.
    pub history: [u16; 5],
}

/// A scorer whose model is still good, and symbols that lie apart from `capacity` results.
unsafe fn open<'a, T>(
    scorer: *const PosigramScorer,
    (symbols, length): (*const Symbol, usize),
    (results, capacity): (*mut T, usize),
) -> Outcome<(&'a Scorer<'a>, &'a [Symbol])> {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let (this, symbols) = (handle::get(scorer)?, array(symbols, length)?);
        PosigramModel::dfa(&this.model)?;
        check_apart(symbols, results.cast(), capacity.saturating_mul(size_of::<T>()))?;
        Ok((&this.scorer, symbols))
    }
}

/// The bytes that `posigram_scorer_create` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_scorer_memory(
    model: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?.write(HANDLE_BYTES + Scorer::memory_for(PosigramModel::whole(model)?));
        Ok(())
    })
}

/// Makes a scorer in `memory`. What the model views must outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_scorer_create(
    memory: *mut c_void,
    size: usize,
    model: *const PosigramModel,
    scorer: *mut *mut PosigramScorer,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        match PosigramModel::whole_beside(model, memory, size).map(|whole| (*model, whole)) {
            Err(refusal) => refusal,
            Ok((model, whole)) => handle::create(memory, size, scorer, |arena| {
                let scorer = noting_need(memory, size, Scorer::in_arena(whole, arena))?;
                Ok(PosigramScorer { model, scorer })
            }),
        }
    }
}

/// Scores a whole trace. It may hold symbols that the model lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_scorer_score(
    scorer: *const PosigramScorer,
    trace: *const Symbol,
    length: usize,
    score: *mut PosigramScore,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (scorer, trace) = open(scorer, (trace, length), (score, 1))?;
        output(score)?.write(scorer.score(trace).into());
        Ok(())
    })
}

/// Scores many traces, each of which `POSIGRAM_END_OF_TRACE` ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_scorer_score_many(
    scorer: *const PosigramScorer,
    symbols: *const Symbol,
    length: usize,
    scores: *mut PosigramScore,
    capacity: usize,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (scorer, symbols) = open(scorer, (symbols, length), (scores, capacity))?;
        deliver(traces(symbols).map(|trace| scorer.score(trace).into()), scores, capacity, count)
    })
}

/// Minus the logarithm of the probability of each symbol of a trace and then, if traces are
/// sessions, of its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_scorer_surprises(
    scorer: *const PosigramScorer,
    trace: *const Symbol,
    length: usize,
    surprises: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (scorer, trace) = open(scorer, (trace, length), (surprises, capacity))?;
        let steps = scorer.steps_in(trace);
        deliver(core::iter::repeat_n(0., steps), surprises, capacity, count)?;
        if steps > 0 {
            // They have just been filled, so they are there, and hold numbers.
            scorer.write_surprises(trace, core::slice::from_raw_parts_mut(surprises, steps));
        }
        Ok(())
    })
}

/// The surprise of one symbol, or of `POSIGRAM_END_OF_TRACE`, for a trace that comes a symbol at a
/// time. `cursor` moves on with each symbol, and is at the start again after an end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_scorer_advance(
    scorer: *const PosigramScorer,
    cursor: *mut PosigramCursor,
    symbol: Symbol,
    surprise: *mut f32,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (scorer, _) = open(scorer, (&symbol, 1), (surprise, 1))?;
        let cursor: &mut Cursor = bytemuck::must_cast_mut(output(cursor)?.assume_init_mut());
        let place = output(surprise)?;
        place.write(match symbol {
            POSIGRAM_END_OF_TRACE => scorer.finish(core::mem::take(cursor)),
            _ => scorer.advance(cursor, symbol),
        });
        Ok(())
    })
}

/// The same by the state alone, without the model's contexts. `state` starts at zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_scorer_step(
    scorer: *const PosigramScorer,
    state: *mut State,
    symbol: Symbol,
    surprise: *mut f32,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (scorer, _) = open(scorer, (&symbol, 1), (surprise, 1))?;
        let (state, place) = (output(state)?.assume_init_mut(), output(surprise)?);
        place.write(match symbol {
            POSIGRAM_END_OF_TRACE => scorer.end(core::mem::take(state)),
            _ => scorer.step(state, symbol),
        });
        Ok(())
    })
}

/// The likeliest of what the model allows after `prefix`, the likeliest first. It gives no more
/// than `capacity`, and `count` says how many it gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_scorer_predict(
    scorer: *const PosigramScorer,
    prefix: *const Symbol,
    length: usize,
    predictions: *mut PosigramPrediction,
    capacity: usize,
    count: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (scorer, prefix) = open(scorer, (prefix, length), (predictions, capacity))?;
        let best = scorer.predict(prefix).take(capacity).map(|next| PosigramPrediction {
            symbol: next.symbol.unwrap_or(POSIGRAM_END_OF_TRACE),
            probability: next.probability,
        });
        deliver(best, predictions, capacity, count)
    })
}
