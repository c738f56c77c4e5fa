//! Denis's algorithms T and A, for C.

pub mod learner;
pub mod set;
pub mod teacher;

use core::ffi::c_void;

use super::{Outcome, Status};

/// Refuses input that lies in the `size` bytes at `memory`, which the call is about to write.
fn check_apart<T>(input: &[T], memory: *const c_void, size: usize) -> Outcome {
    let range = input.as_ptr_range();
    let apart = range.end.addr() <= memory.addr()
        || memory.addr().saturating_add(size) <= range.start.addr();
    if apart || input.is_empty() { Ok(()) } else { Err(Status::Overlap) }
}
