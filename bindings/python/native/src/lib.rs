//! The native part of the Python package: the C ABI, and one more function that reaches the
//! crate of files. So Python reads and writes files with no parser of its own.

#![deny(clippy::undocumented_unsafe_blocks)]

mod interrupt;
mod jobs;

use std::ffi::c_void;
use std::{panic, ptr, slice};

use posigram::ffi::Status;
use posigram::ffi::callback::PosigramWrite;
use posigram::ffi::symbols::PosigramName;

/// Runs the job that the first argument names, and calls `write` once for each of its results.
/// After a failure, the only result is the message. During long work it also calls `write` with a null
/// pointer, so that Python can notice an interrupt and refuse.
///
/// # Safety
///
/// There are `count` arguments, each with as many bytes as it says, and no pointer to them is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_python_call(
    arguments: *const PosigramName,
    count: usize,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    let Some(write) = write else { return Status::NullPointer };
    // SAFETY: the caller vouches for the arguments.
    let arguments: Vec<&[u8]> = unsafe {
        let bytes = |name: &PosigramName| slice::from_raw_parts(name.text.cast(), name.length);
        slice::from_raw_parts(arguments, count).iter().map(bytes).collect()
    };
    // SAFETY: the caller gave this function for this context, and it is asked only during this call.
    interrupt::ask(Some(Box::new(move || unsafe { write(context, ptr::null(), 0) } != 0)));
    let outcome = panic::catch_unwind(|| jobs::run(&arguments));
    interrupt::ask(None);
    let (status, results) = match outcome.unwrap_or_else(|_| Err(posigram::Error::Internal.into()))
    {
        Ok(results) => (Status::Ok, results),
        Err(error) => {
            let cause = error.downcast_ref::<posigram::Error>();
            let status = cause.map_or(Status::Malformed, |&cause| cause.into());
            (status, vec![format!("{error:#}").into_bytes()])
        }
    };
    // SAFETY: the caller gave this function for this context, and the bytes outlive the call.
    let taken =
        results.iter().all(|part| unsafe { write(context, part.as_ptr(), part.len()) } == 0);
    if taken { status } else { Status::WriteFailed }
}
