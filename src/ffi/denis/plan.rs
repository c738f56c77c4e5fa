//! The settings of algorithm T, and their plan.

use crate::denis::{Plan, Settings};
use crate::ffi::arguments::{Growable, check, read_options, write_report};
use crate::ffi::{Outcome, Status, status};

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
    /// Unless zero, a threshold that works is searched for, and a serves only in the formulas.
    pub search: u64,
    /// Unless zero, the words that there are in all. The phases share them, and N2 is ignored.
    pub examples: u64,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramDenisSettings {}

#[inline(never)]
pub(super) unsafe fn read_plan(settings: *const PosigramDenisSettings) -> Outcome<Plan> {
    check(settings)?;
    // SAFETY: the caller vouches for the settings.
    let given = unsafe { read_options(settings) }?;
    let usual = Settings::new(given.max_states as usize, given.alphabet as usize);
    let real = |value: f64| (value != 0.).then_some(value);
    let count = |value: u64| (value != 0).then_some(value);
    let settings = Settings {
        delta: real(given.delta).unwrap_or(usual.delta),
        c3: real(given.c3).unwrap_or(usual.c3),
        c4: real(given.c4).unwrap_or(usual.c4),
        threshold: real(given.threshold),
        phase_one: count(given.phase_one),
        phase_two: count(given.phase_two),
        search: given.search != 0,
        ..usual
    };
    let plan = match given.examples {
        0 => Plan::new(&settings),
        total => Plan::for_sample(&settings, total),
    };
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

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramDenisPlan {}

/// Works out the draws and the memory for these settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_plan(
    settings: *const PosigramDenisSettings,
    plan: *mut PosigramDenisPlan,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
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
