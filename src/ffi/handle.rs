//! Handles, which live at the head of the caller's block.
//!
//! A seal before each one depends on its type and its address. So memory that was never a handle,
//! a handle of another type, and a block that was copied elsewhere all give a status.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use super::arguments::{self, check, output};
use super::{Outcome, Status, status};
use crate::limits::HANDLE_BYTES;
use crate::memory::{Arena, words};

/// A type that C knows only by pointer.
pub(super) trait Handle: Sized {
    /// Four letters that no other handle has.
    const TAG: [u8; 4];
}

/// What a C pointer to a handle really points to.
#[repr(C)]
struct Sealed<T> {
    seal: usize,
    value: T,
}

/// The seal of a handle at rest. During a call that changes the handle, it is inverted.
fn seal<T: Handle>(place: *const Sealed<T>) -> usize {
    u32::from_le_bytes(T::TAG) as usize ^ place.addr()
}

/// Makes a handle in the `size` bytes at `memory`. `make` gets the block behind the handle.
pub(super) unsafe fn create<T: Handle>(
    memory: *mut c_void,
    size: usize,
    handle: *mut *mut T,
    make: impl FnOnce(Arena<'static>) -> Outcome<T>,
) -> Status {
    unsafe {
        occupy(memory, size, handle, |place, arena| {
            place.write(make(arena)?);
            Ok(())
        })
    }
}

/// The same without copies on the stack, where `fill` must write the handle if it succeeds.
pub(super) unsafe fn occupy<T: Handle>(
    memory: *mut c_void,
    size: usize,
    handle: *mut *mut T,
    fill: impl FnOnce(&mut MaybeUninit<T>, Arena<'static>) -> Outcome,
) -> Status {
    const { assert!(size_of::<Sealed<T>>() + align_of::<Sealed<T>>() <= HANDLE_BYTES + 4) };
    status(|| unsafe {
        let handle = output(handle)?;
        let (head, rest) = arguments::block(memory, size)?
            .split_at_mut_checked(words(HANDLE_BYTES))
            .ok_or(Status::BlockTooSmall)?;
        // Whatever lived in this block ends here, even if `fill` fails.
        head.fill(0);
        let place = memory.map_addr(|at| at.next_multiple_of(align_of::<Sealed<T>>()));
        let place = place.cast::<Sealed<T>>();
        fill(output(&raw mut (*place).value)?, Arena::behind_handle(rest))?;
        (*place).seal = seal(place);
        handle.write(place.cast());
        Ok(())
    })
}

/// Checks that `handle` is a live `T` that no call is changing.
unsafe fn open<T: Handle>(handle: *const T) -> Outcome<*mut Sealed<T>> {
    let place = handle.cast::<Sealed<T>>();
    check(place)?;
    match unsafe { (*place).seal } ^ seal(place) {
        0 => Ok(place.cast_mut()),
        usize::MAX => Err(Status::Busy),
        _ => Err(Status::BadHandle),
    }
}

/// Runs the body of a C function that only reads a handle.
pub(super) unsafe fn read<T: Handle>(handle: *const T, body: impl FnOnce(&T) -> Outcome) -> Status {
    status(|| unsafe { body(&(*open(handle)?).value) })
}

/// Runs the body of a C function that changes a handle or calls back. A callback that uses the
/// same handle gets [`Status::Busy`].
pub(super) unsafe fn change<T: Handle>(
    handle: *mut T,
    body: impl FnOnce(&mut T) -> Outcome,
) -> Status {
    status(|| unsafe {
        let place = open(handle)?;
        (*place).seal = !seal(place);
        let outcome = body(&mut (*place).value);
        (*place).seal = seal(place);
        outcome
    })
}
