//! The teacher's side: the canonical teaching set, the sources of examples, and the encoding.

use core::ffi::c_void;

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use super::set::PosigramDenisSet;
use crate::Symbol;
use crate::denis::{Teacher, encoding, sources};
use crate::ffi::arguments::{array, array_mut, block, check_apart, deliver, noting_need, output};
use crate::ffi::handle::{self, Handle};
use crate::ffi::model::{PosigramModel, tell};
use crate::ffi::{Status, status};
use crate::limits::HANDLE_BYTES;

/// One who knows a language: its canonical positive teaching set, and seeded examples of it.
pub struct PosigramDenisTeacher {
    teacher: Teacher<'static>,
    rng: Pcg32,
}

impl Handle for PosigramDenisTeacher {
    const TAG: [u8; 4] = *b"dnsS";
}

/// The bytes that `posigram_denis_teacher_create` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_teacher_memory(
    model: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { tell(model, size, |dfa| Ok(Teacher::memory_for(dfa).saturating_add(HANDLE_BYTES))) }
}

/// Makes a teacher of a model's language in `memory`. It keeps its own copy of the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_teacher_create(
    memory: *mut c_void,
    size: usize,
    model: *const PosigramModel,
    seed: u64,
    teacher: *mut *mut PosigramDenisTeacher,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        match PosigramModel::beside(model, memory, size) {
            Err(refusal) => refusal,
            Ok(dfa) => handle::create(memory, size, teacher, |arena| {
                let teacher = noting_need(memory, size, Teacher::in_arena(dfa, arena))?;
                Ok(PosigramDenisTeacher { teacher, rng: Pcg32::seed_from_u64(seed) })
            }),
        }
    }
}

/// The canonical positive teaching set, which lies in the teacher's block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_teacher_set(
    teacher: *const PosigramDenisTeacher,
    set: *mut PosigramDenisSet,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::read(teacher, |this| {
            output(set)?.write(this.teacher.teaching_set().into());
            Ok(())
        })
    }
}

/// Draws a word that has a short description given the model: a computable stand-in for the
/// paper's distribution. A word that does not fit is gone; an oracle can pass on its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_teacher_draw_simple(
    teacher: *mut PosigramDenisTeacher,
    word: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::change(teacher, |this| {
            let (word, length) = (array_mut(word, capacity)?, output(length)?);
            let drawn = *length.write(sources::simple(&this.teacher, &mut this.rng, word));
            if drawn <= capacity { Ok(()) } else { Err(Status::BufferTooSmall) }
        })
    }
}

/// Draws a word of at most `capacity` symbols that has a short description in itself, over the
/// letters below `alphabet`: a stand-in for the Solomonoff-Levin distribution. The model only
/// says yes or no. `POSIGRAM_BUDGET_SPENT` after ten million words that it rejects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_teacher_draw_blind(
    teacher: *mut PosigramDenisTeacher,
    alphabet: usize,
    word: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::change(teacher, |this| {
            let (word, length) = (array_mut(word, capacity)?, output(length)?);
            let accepts = |word: &[Symbol]| this.teacher.target().accepts(word);
            length.write(sources::blind(alphabet, accepts, &mut this.rng, word)?);
            Ok(())
        })
    }
}

/// The paper's code c(A) of a model over the letters below `alphabet`, as symbols 0 and 1.
/// `POSIGRAM_MALFORMED` unless the states are numbered breadth-first, as a learned model's are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_encode(
    model: *const PosigramModel,
    alphabet: usize,
    code: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        deliver(encoding::encode(PosigramModel::intact(model)?, alphabet)?, code, capacity, length)
    })
}

/// Writes the model that has this code in `memory`. Four bytes for each symbol of the code are
/// enough. A word that is no code gives `POSIGRAM_TRUNCATED` or
/// `POSIGRAM_MALFORMED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_decode(
    code: *const Symbol,
    length: usize,
    alphabet: usize,
    memory: *mut c_void,
    size: usize,
    model: *mut PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let code = array(code, length)?;
        check_apart(code, memory, size)?;
        let dfa = encoding::decode(code, alphabet, block(memory, size)?);
        output(model)?.write(noting_need(memory, size, dfa)?.into());
        Ok(())
    })
}
