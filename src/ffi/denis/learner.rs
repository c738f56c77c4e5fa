//! Algorithm T.

use core::ffi::{c_int, c_void};

use super::plan::{PosigramDenisSettings, read_plan};
use super::set::{PosigramDenisFlaw, PosigramDenisSet, explain};
use crate::denis::{Learner, Phase, Plan};
use crate::ffi::arguments::{
    Growable, array, check_apart, deliver, noting_need, output, write_report,
};
use crate::ffi::callback::{PosigramWrite, sink};
use crate::ffi::handle::{self, Handle};
use crate::ffi::model::PosigramModel;
use crate::ffi::{Outcome, Status, status};
use crate::memory::Arena;
use crate::{Error, Result, Symbol};

/// Denis's algorithm T, with room to run algorithm A on its output.
pub struct PosigramDenis {
    learner: Learner<'static>,
    /// What the latest `POSIGRAM_BLOCK_TOO_SMALL` asked for.
    needed: usize,
}

impl Handle for PosigramDenis {
    const TAG: [u8; 4] = *b"dnsT";
}

impl PosigramDenis {
    fn note_need(&mut self, outcome: Result<()>) -> Result<()> {
        if let Err(Error::BlockTooSmall { needed }) = outcome {
            self.needed = needed;
        }
        outcome
    }
}

/// Runs a call that takes words or works on them, and notes the memory that it lacked.
#[inline(always)]
unsafe fn change(
    denis: *mut PosigramDenis,
    call: impl FnOnce(&mut Learner<'static>) -> Result<()>,
) -> Outcome {
    let body = |this: &mut PosigramDenis| {
        let outcome = call(&mut this.learner);
        this.note_need(outcome)
    };
    // SAFETY: the caller vouches for the handle.
    unsafe { handle::change_noting_need(denis, 0, body) }
}

/// Puts a blank learner at the head of `memory`, and lets `start` give it the rest.
unsafe fn create(
    (memory, size): (*mut c_void, usize),
    plan: &Plan,
    denis: *mut *mut PosigramDenis,
    start: impl FnOnce(&mut Learner<'static>, Arena<'static>) -> Result<()>,
) -> Outcome {
    // SAFETY: the caller vouches for the pointers, and the learner is written before it starts.
    let status = unsafe {
        handle::occupy(memory, size, denis, |place, arena| {
            let this = place.write(PosigramDenis { learner: Learner::blank(plan), needed: 0 });
            noting_need(memory, size, start(&mut this.learner, arena))
        })
    };
    if status == Status::Ok { Ok(()) } else { Err(status) }
}

/// Starts algorithm T in `memory`, which may be smaller than the plan's figure. A word for which
/// it is then too small gets `POSIGRAM_BLOCK_TOO_SMALL`, and the progress says what would do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_create(
    memory: *mut c_void,
    size: usize,
    settings: *const PosigramDenisSettings,
    denis: *mut *mut PosigramDenis,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe { create((memory, size), &read_plan(settings)?, denis, Learner::start) })
}

/// Takes one example. One of more than 2n - 1 symbols counts as a draw, and serves only to check
/// the model. A word that fails does not count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_push(
    denis: *mut PosigramDenis,
    word: *const Symbol,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let word = array(word, length)?;
        change(denis, |learner| learner.push(word))
    })
}

/// Takes the next symbol of an example, which can be of any length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_push_symbol(
    denis: *mut PosigramDenis,
    symbol: Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe { change(denis, |learner| learner.push_symbol(symbol)) })
}

/// Ends the example that came symbol by symbol, and takes it as `posigram_denis_push` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_end_word(denis: *mut PosigramDenis) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe { change(denis, Learner::end_word) })
}

/// Takes the next symbol at once. While work is pending it gives `POSIGRAM_BUSY` and does not take
/// the symbol: call `posigram_denis_step`, and offer the symbol again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_try_push_symbol(
    denis: *mut PosigramDenis,
    symbol: Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe { change(denis, |learner| learner.try_push_symbol(symbol)) })
}

/// Ends the example at once, or gives `POSIGRAM_BUSY` as `posigram_denis_try_push_symbol` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_try_end_word(denis: *mut PosigramDenis) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe { change(denis, Learner::try_end_word) })
}

/// Asks `posigram_denis_step` to make the model, so that `posigram_denis_model` then returns at
/// once. While other work is pending it gives `POSIGRAM_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_request_model(denis: *mut PosigramDenis) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        if handle::is_lending(denis) { Ok(()) } else { change(denis, Learner::request_model) }
    })
}

/// Does some of the pending work, and says whether any is left. A unit of `budget` is some
/// thousands of instructions, and zero counts as one. It fails only if the table does not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_step(
    denis: *mut PosigramDenis,
    budget: u32,
    pending: *mut bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let pending = output(pending)?;
        // A model that has been made leaves no work, and must stay good.
        if handle::is_lending(denis) {
            pending.write(false);
            return Ok(());
        }
        change(denis, |learner| learner.step(budget).map(|is_left| _ = pending.write(is_left)))
    })
}

/// Draws an example: writes it to `word`, sets `length` and returns 0. Of a word longer than
/// `capacity` only the length matters. Any other return value stops the run.
pub type PosigramDenisOracle = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        word: *mut Symbol,
        capacity: usize,
        length: *mut usize,
    ) -> c_int,
>;

/// Draws all the remaining examples from `oracle`. If that stops, the status is
/// `POSIGRAM_TEACHER_FAILED`, and a later call goes on from there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_run(
    denis: *mut PosigramDenis,
    oracle: PosigramDenisOracle,
    context: *mut c_void,
) -> Status {
    let Some(oracle) = oracle else { return Status::NullPointer };
    let draw = |word: &mut [Symbol]| {
        let mut length = 0;
        // SAFETY: the caller gave this function for this context, and the buffer has that length.
        match unsafe { oracle(context, word.as_mut_ptr(), word.len(), &raw mut length) } {
            0 => Ok(length),
            _ => Err(Error::TeacherFailed),
        }
    };
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe { change(denis, |learner| learner.run(draw)) })
}

/// T counts the prefixes and suffixes of the next word.
pub const POSIGRAM_DENIS_PHASE_ONE: u32 = 1;

/// T marks the next word in its table.
pub const POSIGRAM_DENIS_PHASE_TWO: u32 = 2;

/// T has all the words that were planned. More are welcome, and count as in phase two.
pub const POSIGRAM_DENIS_DONE: u32 = 3;

/// How far T has come.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramDenisProgress {
    /// The size of this struct.
    pub size: u32,
    /// `POSIGRAM_DENIS_PHASE_ONE`, `POSIGRAM_DENIS_PHASE_TWO` or `POSIGRAM_DENIS_DONE`.
    pub phase: u32,
    /// The words still needed, in both phases together.
    pub remaining: u64,
    /// The words taken so far.
    pub drawn: u64,
    /// Those of them that were skipped for having more than 2n - 1 symbols.
    pub skipped: u64,
    /// The most by which a count of phase one can be too high.
    pub count_error: u64,
    /// After `POSIGRAM_BLOCK_TOO_SMALL`, a size of block that would do. Zero until then.
    pub memory_needed: usize,
    /// The draws of phase two that a model is sure to accept.
    pub checked: u64,
    /// The threshold a. In a search, the one that gave the latest model or refusal.
    pub threshold: f64,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramDenisProgress {}

/// The phase, and how many words are still needed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_progress(
    denis: *const PosigramDenis,
    progress: *mut PosigramDenisProgress,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::read(denis, |this| {
            let now = this.learner.progress();
            let report = PosigramDenisProgress {
                size: 0,
                phase: match now.phase {
                    Phase::One => POSIGRAM_DENIS_PHASE_ONE,
                    Phase::Two => POSIGRAM_DENIS_PHASE_TWO,
                    Phase::Done => POSIGRAM_DENIS_DONE,
                },
                remaining: now.remaining,
                drawn: now.drawn,
                skipped: now.skipped,
                count_error: now.count_error.into(),
                memory_needed: this.needed,
                checked: now.checked,
                threshold: this.learner.threshold(),
            };
            write_report(progress, report)
        })
    }
}

/// The output of T so far, good until the next word. `POSIGRAM_WRONG_ORDER` before the first word
/// of phase two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_pairs(
    denis: *const PosigramDenis,
    set: *mut PosigramDenisSet,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::read(denis, |this| {
            output(set)?.write(this.learner.pairs()?.into());
            Ok(())
        })
    }
}

/// Runs algorithm A on the output of T, and checks the automaton on the words of phase two. The
/// model lies in the learner's block. Once the learner is fed again, it gives
/// `POSIGRAM_STALE_MODEL`. To keep it, copy or save it.
///
/// With `POSIGRAM_NO_TEACHING_SET`, `flaw` says why unless it is null; its words are those of
/// `posigram_denis_pairs`. `POSIGRAM_TOO_MANY_STATES` means more than n, and
/// `POSIGRAM_REJECTS_DRAWN_WORDS` that the pairs teach only a part of the language.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_model(
    denis: *mut PosigramDenis,
    model: *mut PosigramModel,
    flaw: *mut PosigramDenisFlaw,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let lent = status(|| {
            let model = output(model)?;
            handle::unless_lending(denis, |this, lease| {
                explain(flaw, || this.learner.model()).map(|dfa| lease.grant(dfa))
            })?;
            model.write(PosigramModel::of_lease(handle::lease(denis)));
            Ok(())
        });
        // The refusal stands until the next word, so asking again only notes its size.
        if lent == Status::BlockTooSmall {
            return status(|| change(denis, |learner| Ok(learner.model().map(drop)?)));
        }
        lent
    }
}

/// After `POSIGRAM_REJECTS_DRAWN_WORDS`, and until the next word, one that was rejected. At any
/// other time the status is `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_rejected_word(
    denis: *const PosigramDenis,
    word: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::read(denis, |this| {
            deliver(this.learner.rejected_word().ok_or(Status::WrongOrder)?, word, capacity, length)
        })
    }
}

/// Hands a snapshot of the learner to `write`, in pieces. While work is pending it gives
/// `POSIGRAM_BUSY`, and inside a word `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_save(
    denis: *mut PosigramDenis,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::inspect(denis, |this| Ok(this.learner.save(sink(write, context)?)?)) }
}

/// Resumes from a snapshot, with its settings. Bytes after its end are ignored. In a block of the
/// same size, the learner goes on exactly as the saved one would have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_restore(
    memory: *mut c_void,
    size: usize,
    snapshot: *const u8,
    snapshot_size: usize,
    denis: *mut *mut PosigramDenis,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let snapshot = array(snapshot, snapshot_size)?;
        check_apart(snapshot, memory, size)?;
        let plan = Learner::saved_plan(snapshot)?;
        create((memory, size), &plan, denis, |learner, arena| learner.resume(arena, snapshot))
    })
}
