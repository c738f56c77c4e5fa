//! Random words of a model, for C.

use core::ffi::c_void;

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use super::arguments::{array, deliver, noting_need, output};
use super::handle::{self, Handle};
use super::model::{PosigramModel, tell};
use super::{Status, status};
use crate::dfa::Generator;
use crate::limits::HANDLE_BYTES;
use crate::memory::Arena;
use crate::model::Sampler;
use crate::{Model, Symbol};

/// How many walks may break a limit on a loop, or mix up senders, before a call gives up.
const ATTEMPTS: usize = 10_000;

/// Draws words that a model accepts, by a seeded random walk.
pub struct PosigramGenerator {
    model: PosigramModel,
    walk: Walk,
    rng: Pcg32,
}

#[allow(clippy::large_enum_variant, reason = "there is no heap, and the handle has room")]
enum Walk {
    Even(Generator<'static>),
    ByCounts(Sampler<'static>),
}

impl Handle for PosigramGenerator {
    const TAG: [u8; 4] = *b"walk";
}

unsafe fn create(
    (memory, size): (*mut c_void, usize),
    model: *const PosigramModel,
    seed: u64,
    generator: *mut *mut PosigramGenerator,
    prepare: fn(Model<'static>, Arena<'static>) -> crate::Result<Walk>,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        match PosigramModel::whole_beside(model, memory, size).map(|whole| (*model, whole)) {
            Err(refusal) => refusal,
            Ok((model, whole)) => handle::create(memory, size, generator, |arena| {
                let walk = noting_need(memory, size, prepare(whole, arena))?;
                Ok(PosigramGenerator { model, walk, rng: Pcg32::seed_from_u64(seed) })
            }),
        }
    }
}

/// The bytes that `posigram_generator_create` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_generator_memory(
    model: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { tell(model, size, |dfa| Ok(HANDLE_BYTES + Generator::memory_for(dfa))) }
}

/// Makes a generator in `memory` that picks evenly among the edges. What the model views must
/// outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_generator_create(
    memory: *mut c_void,
    size: usize,
    model: *const PosigramModel,
    seed: u64,
    generator: *mut *mut PosigramGenerator,
) -> Status {
    let prepare =
        |model: Model<'static>, arena| Generator::in_arena(model.dfa(), arena).map(Walk::Even);
    // SAFETY: the caller vouches for the pointers.
    unsafe { create((memory, size), model, seed, generator, prepare) }
}

/// The bytes that `posigram_generator_create_by_counts` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_generator_by_counts_memory(
    model: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?.write(HANDLE_BYTES + Sampler::memory_for(PosigramModel::whole(model)?));
        Ok(())
    })
}

/// Makes one that takes each edge, and stops in each state, as often as the traces did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_generator_create_by_counts(
    memory: *mut c_void,
    size: usize,
    model: *const PosigramModel,
    seed: u64,
    generator: *mut *mut PosigramGenerator,
) -> Status {
    let prepare = |model, arena| Sampler::in_arena(model, arena).map(Walk::ByCounts);
    // SAFETY: the caller vouches for the pointers.
    unsafe { create((memory, size), model, seed, generator, prepare) }
}

/// Draws the next word. If it does not fit, the next call draws it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_generator_next(
    generator: *mut PosigramGenerator,
    word: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the model is checked before it is walked.
    unsafe {
        handle::change(generator, |this| {
            let (model, mut rng) = (PosigramModel::whole(&this.model)?, this.rng.clone());
            for _ in 0..ATTEMPTS {
                match &this.walk {
                    Walk::Even(walk) => deliver(walk.word(&mut rng), word, capacity, length),
                    Walk::ByCounts(walk) => deliver(walk.word(&mut rng), word, capacity, length),
                }?;
                if let Some(accepted) = model.accepted_length(array(word, *length)?) {
                    (*length, this.rng) = (accepted, rng);
                    return Ok(());
                }
            }
            Err(Status::BudgetSpent)
        })
    }
}
