//! The plan and algorithm T.

use core::ffi::{c_int, c_void};

use super::set::{PosigramDenisFlaw, PosigramDenisSet, explain};
use crate::denis::{Learner, Phase, Plan, Settings};
use crate::ffi::arguments::{Growable, array, check, output, read_options, write_report};
use crate::ffi::handle::{self, Handle};
use crate::ffi::model::PosigramModel;
use crate::ffi::{Outcome, Status, status};
use crate::{Error, Result, Symbol};

/// The inputs of Denis's algorithm T. The bound on states and the alphabet are required. A field
/// out of range gives `POSIGRAM_INVALID_SETTING`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramDenisSettings {
    /// The size of this struct.
    pub size: u32,
    /// n, a bound on the target's states, from 1 to `POSIGRAM_MAX_STATES`.
    pub max_states: u32,
    /// k, the number of letters. They are the symbols from 0 to k - 1.
    pub alphabet: u32,
    /// The risk of a wrong answer, at most 1. Zero means 0.05.
    pub delta: f64,
    /// The constant that sets the threshold. Zero means 1.
    pub c3: f64,
    /// The constant that sets N2. Zero means 1.
    pub c4: f64,
    /// The threshold a, at most 1. Zero means the paper's formula.
    pub threshold: f64,
    /// N1, the draws of phase one, below 2^32 for a learner. Zero means the paper's formula.
    pub phase_one: u64,
    /// N2, the draws of phase two. Zero means the paper's formula.
    pub phase_two: u64,
}

unsafe impl Growable for PosigramDenisSettings {}

unsafe fn read_plan(settings: *const PosigramDenisSettings) -> Outcome<Plan> {
    check(settings)?;
    let given = unsafe { read_options(settings) }?;
    let usual = Settings::new(given.max_states as usize, given.alphabet as usize);
    let real = |value: f64| (value != 0.).then_some(value);
    let count = |value: u64| (value != 0).then_some(value);
    let plan = Plan::new(&Settings {
        delta: real(given.delta).unwrap_or(usual.delta),
        c3: real(given.c3).unwrap_or(usual.c3),
        c4: real(given.c4).unwrap_or(usual.c4),
        threshold: real(given.threshold),
        phase_one: count(given.phase_one),
        phase_two: count(given.phase_two),
        ..usual
    });
    plan.or(Err(Status::InvalidSetting))
}

/// What a run of T costs.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramDenisPlan {
    /// The size of this struct.
    pub size: u32,
    /// The threshold a.
    pub threshold: f64,
    /// N1, the draws of phase one.
    pub phase_one: u64,
    /// N2, the draws of phase two.
    pub phase_two: u64,
    /// The bytes in which T and A succeed whatever words come, or `SIZE_MAX` if there are more.
    /// Most sources need far fewer.
    pub memory: usize,
}

unsafe impl Growable for PosigramDenisPlan {}

/// Works out the draws and the memory for these settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_plan(
    settings: *const PosigramDenisSettings,
    plan: *mut PosigramDenisPlan,
) -> Status {
    status(|| unsafe {
        let found = read_plan(settings)?;
        let report = PosigramDenisPlan {
            size: 0,
            threshold: found.threshold(),
            phase_one: found.phase_one(),
            phase_two: found.phase_two(),
            memory: found.memory(),
        };
        write_report(plan, report)
    })
}

/// Denis's algorithm T, with room to run algorithm A on its output.
pub struct PosigramDenis {
    learner: Learner<'static>,
    /// What the latest `POSIGRAM_BLOCK_TOO_SMALL` asked for.
    needed: usize,
}

impl Handle for PosigramDenis {
    const TAG: [u8; 4] = *b"dnsT";
}

/// Runs a call that takes words, and notes the memory that it lacked.
unsafe fn feed(
    denis: *mut PosigramDenis,
    call: impl FnOnce(&mut Learner<'static>) -> Outcome<Result<()>>,
) -> Status {
    unsafe {
        handle::change(denis, |this| {
            let result = call(&mut this.learner)?;
            if let Err(Error::BlockTooSmall { needed }) = result {
                this.needed = needed;
            }
            Ok(result?)
        })
    }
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
    unsafe {
        match read_plan(settings) {
            Err(refusal) => refusal,
            Ok(plan) => handle::create(memory, size, denis, |arena| {
                Ok(PosigramDenis { learner: Learner::in_arena(&plan, arena)?, needed: 0 })
            }),
        }
    }
}

/// Takes one example. One of more than 2n - 1 symbols counts as a draw, and as nothing else. A
/// word that fails does not count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_push(
    denis: *mut PosigramDenis,
    word: *const Symbol,
    length: usize,
) -> Status {
    unsafe { feed(denis, |learner| Ok(learner.push(array(word, length)?))) }
}

/// Takes the next symbol of an example, which can be of any length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_push_symbol(
    denis: *mut PosigramDenis,
    symbol: Symbol,
) -> Status {
    unsafe { feed(denis, |learner| Ok(learner.push_symbol(symbol))) }
}

/// Ends the example that came symbol by symbol, and takes it as `posigram_denis_push` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_end_word(denis: *mut PosigramDenis) -> Status {
    unsafe { feed(denis, |learner| Ok(learner.end_word())) }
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
        match unsafe { oracle(context, word.as_mut_ptr(), word.len(), &raw mut length) } {
            0 => Ok(length),
            _ => Err(Error::TeacherFailed),
        }
    };
    unsafe { feed(denis, |learner| Ok(learner.run(draw))) }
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
}

unsafe impl Growable for PosigramDenisProgress {}

/// The phase, and how many words are still needed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_progress(
    denis: *const PosigramDenis,
    progress: *mut PosigramDenisProgress,
) -> Status {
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
    unsafe {
        handle::read(denis, |this| {
            output(set)?.write(this.learner.pairs()?.into());
            Ok(())
        })
    }
}

/// Runs algorithm A on the output of T, inside the learner's block. The model is good until this
/// is called again, and learning can go on.
///
/// With `POSIGRAM_NO_TEACHING_SET`, `flaw` says why unless it is null; its words are those of
/// `posigram_denis_pairs`. `POSIGRAM_TOO_MANY_STATES` means more than n.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_model(
    denis: *mut PosigramDenis,
    model: *mut PosigramModel,
    flaw: *mut PosigramDenisFlaw,
) -> Status {
    unsafe {
        handle::change(denis, |this| {
            output(model)?.write(explain(flaw, || this.learner.model())?.into());
            Ok(())
        })
    }
}
