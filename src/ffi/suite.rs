//! A conformance suite, for C.

use core::ffi::c_void;

use super::arguments::{Growable, noting_need, output, write_report};
use super::handle::{self, Handle};
use super::view::PosigramModel;
use super::{Status, status};
use crate::Symbol;
use crate::limits::HANDLE_BYTES;
use crate::suite::{Size, Suite};

/// The tests that tell a model from every other machine of up to so many more states.
pub struct PosigramSuite {
    model: PosigramModel,
    suite: Suite<'static>,
}

impl Handle for PosigramSuite {
    const TAG: [u8; 4] = *b"test";
}

/// How large a suite is. For one that is too large, the tests and symbols may be more than this.
#[repr(C)]
pub struct PosigramSuiteSize {
    /// Set it to the size of this struct.
    pub size: u32,
    /// The most states that an implementation may have, for the suite to find all its faults.
    pub states: u32,
    /// The tests.
    pub tests: u64,
    /// The symbols in all of them.
    pub symbols: u64,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only integers with no padding.
unsafe impl Growable for PosigramSuiteSize {}

/// A trace to try on an implementation, from its start.
#[repr(C)]
pub struct PosigramTest {
    /// They lie in the suite's block until its next test. For a Mealy machine, each is a request with
    /// the response to expect.
    pub symbols: *const Symbol,
    /// How many there are.
    pub length: usize,
    /// Whether it must be accepted. A bad test of a Mealy machine ends in a request that must get no
    /// response, and that last symbol stands only for its request.
    pub is_good: bool,
}

/// The bytes that `posigram_suite_create` needs, however large the suite is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_suite_memory(
    model: *const PosigramModel,
    extra_states: u8,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?
            .write(HANDLE_BYTES + Suite::memory_for(&PosigramModel::whole(model)?, extra_states));
        Ok(())
    })
}

/// Makes in `memory` the suite for implementations with up to `extra_states` more states than the
/// model needs. What the model views must outlive it. One of a stream or by sender has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_suite_create(
    memory: *mut c_void,
    size: usize,
    model: *const PosigramModel,
    extra_states: u8,
    suite: *mut *mut PosigramSuite,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        match PosigramModel::whole_beside(model, memory, size).map(|whole| (*model, whole)) {
            Err(refusal) => refusal,
            Ok((model, whole)) => handle::create(memory, size, suite, |arena| {
                let suite =
                    noting_need(memory, size, Suite::in_arena(&whole, extra_states, arena))?;
                Ok(PosigramSuite { model, suite })
            }),
        }
    }
}

/// How large it is, which is known before any test is made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_suite_size(
    suite: *const PosigramSuite,
    report: *mut PosigramSuiteSize,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the model is checked before it is read.
    unsafe {
        handle::read(suite, |this| {
            PosigramModel::dfa(&this.model)?;
            let Size { tests, symbols, states } = this.suite.size();
            write_report(
                report,
                PosigramSuiteSize { size: 0, states: states as u32, tests, symbols },
            )
        })
    }
}

/// Gives the next test, and sets `found` unless all have been given. A suite of more than
/// `POSIGRAM_MAX_SUITE_SYMBOLS` gives `POSIGRAM_SUITE_TOO_LARGE` instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_suite_next(
    suite: *mut PosigramSuite,
    test: *mut PosigramTest,
    found: *mut bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the model is checked before it is read.
    unsafe {
        handle::change(suite, |this| {
            PosigramModel::dfa(&this.model)?;
            let (place, found, next) = (output(test)?, output(found)?, this.suite.next_test()?);
            found.write(next.is_some());
            if let Some(test) = next {
                let (symbols, length) = (test.symbols.as_ptr(), test.symbols.len());
                place.write(PosigramTest { symbols, length, is_good: test.is_good });
            }
            Ok(())
        })
    }
}
