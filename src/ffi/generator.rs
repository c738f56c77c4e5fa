//! Random words of a model, for C.

use core::ffi::c_void;

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use super::Status;
use super::arguments::deliver;
use super::handle::{self, Handle};
use super::model::{PosigramModel, tell};
use crate::Symbol;
use crate::dfa::Generator;
use crate::limits::HANDLE_BYTES;

/// Draws words that a model accepts, by a seeded random walk.
pub struct PosigramGenerator {
    generator: Generator<'static>,
    rng: Pcg32,
}

impl Handle for PosigramGenerator {
    const TAG: [u8; 4] = *b"walk";
}

/// The bytes that `posigram_generator_create` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_generator_memory(
    model: *const PosigramModel,
    size: *mut usize,
) -> Status {
    unsafe { tell(model, size, |dfa| Ok(HANDLE_BYTES + Generator::memory_for(dfa))) }
}

/// Makes a generator in `memory`. The model's table must outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_generator_create(
    memory: *mut c_void,
    size: usize,
    model: *const PosigramModel,
    seed: u64,
    generator: *mut *mut PosigramGenerator,
) -> Status {
    unsafe {
        match PosigramModel::beside(model, memory, size) {
            Err(refusal) => refusal,
            Ok(dfa) => handle::create(memory, size, generator, |arena| {
                let generator = Generator::in_arena(dfa, arena)?;
                Ok(PosigramGenerator { generator, rng: Pcg32::seed_from_u64(seed) })
            }),
        }
    }
}

/// Draws the next word. If it does not fit, the next call draws it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_generator_next(
    generator: *mut PosigramGenerator,
    word: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    unsafe {
        handle::change(generator, |this| {
            let mut rng = this.rng.clone();
            deliver(this.generator.word(&mut rng), word, capacity, length)?;
            this.rng = rng;
            Ok(())
        })
    }
}
