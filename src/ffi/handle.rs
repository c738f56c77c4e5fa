//! Handles, which live at the head of the caller's block.
//!
//! A seal before each one depends on its type and its address. So memory that was never a handle,
//! a handle of another type, and a block that was copied elsewhere all give a status.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use super::arguments::{self, check, noting_need, output};
use super::lease::Lease;
use super::view::PosigramModel;
use super::{Outcome, Status, status};
use crate::limits::HANDLE_BYTES;
use crate::memory::{Arena, words};
use crate::{Error, Model};

/// A type that C knows only by pointer.
pub(super) trait Handle: Sized {
    /// Four letters that no other handle has.
    const TAG: [u8; 4];
    /// The bytes at the head of the block that are set aside for it.
    const BYTES: usize = HANDLE_BYTES;
    /// The size to try in place of a block that has no room even for that.
    const LEAST: usize = Self::BYTES;
}

/// What a C pointer to a handle really points to. The value follows, as soon as it is aligned.
#[repr(C)]
struct Head {
    seal: u32,
    lease: Lease,
}

/// The seal of a handle at rest. During a call that changes the handle, it is inverted.
#[inline(always)]
fn seal<T: Handle>(head: *const Head) -> u32 {
    let address = head.addr() as u64;
    u32::from_le_bytes(T::TAG) ^ address as u32 ^ (address >> 32) as u32
}

fn value<T: Handle>(head: *mut Head) -> *mut T {
    const { assert!(size_of::<Head>() + align_of::<T>() + size_of::<T>() <= T::BYTES + 4) };
    // A head is aligned, so only a value that needs more may have to be moved up.
    let after = head.wrapping_add(1);
    if align_of::<T>() <= align_of::<Head>() {
        after
    } else {
        after.map_addr(|at| at.next_multiple_of(align_of::<T>()))
    }
    .cast()
}

/// Makes a handle in the `size` bytes at `memory`. `make` gets the block behind the handle.
pub(super) unsafe fn create<T: Handle>(
    memory: *mut c_void,
    size: usize,
    handle: *mut *mut T,
    make: impl FnOnce(Arena<'static>) -> Outcome<T>,
) -> Status {
    let fill = |place: &mut MaybeUninit<T>, arena| make(arena).map(|made| _ = place.write(made));
    // SAFETY: `fill` writes the handle when it succeeds, and the caller vouches for the pointers.
    unsafe { occupy(memory, size, handle, fill) }
}

/// The same without copies on the stack, where `fill` must write the handle if it succeeds.
pub(super) unsafe fn occupy<T: Handle>(
    memory: *mut c_void,
    size: usize,
    handle: *mut *mut T,
    fill: impl FnOnce(&mut MaybeUninit<T>, Arena<'static>) -> Outcome,
) -> Status {
    // SAFETY: the caller lends the block for as long as the handle is used. The head and the value
    // lie in its first `T::BYTES`, which the arena leaves out.
    status(|| unsafe {
        let handle = output(handle)?;
        let parts = arguments::block(memory, size)?.split_at_mut_checked(words(T::BYTES));
        let short = Error::BlockTooSmall { needed: T::LEAST };
        let (front, rest) = noting_need(memory, size, parts.ok_or(short))?;
        // Whatever lived in this block ends here, even if `fill` fails.
        front.fill(0);
        let head = memory.cast::<Head>();
        fill(&mut *value::<T>(head).cast::<MaybeUninit<T>>(), Arena::behind(rest, T::BYTES))?;
        (*head).seal = seal::<T>(head);
        (*head).lease.begin(seal::<T>(head));
        handle.write(head.cast());
        Ok(())
    })
}

/// Checks that `handle` is a live `T` that no call is changing.
unsafe fn open<T: Handle>(handle: *const T) -> Outcome<*mut Head> {
    let head = handle.cast::<Head>();
    check(head)?;
    // SAFETY: a pointer that is not null leads to a block, and any bits are a valid seal.
    match unsafe { (*head).seal } ^ seal::<T>(head) {
        0 => Ok(head.cast_mut()),
        u32::MAX => Err(Status::Busy),
        _ => Err(Status::BadHandle),
    }
}

/// The value of a handle, for a call that only reads it.
pub(super) unsafe fn get<'a, T: Handle>(handle: *const T) -> Outcome<&'a T> {
    // SAFETY: the seal shows that a `T` was made here, and that no call is changing it.
    unsafe { Ok(&*value(open(handle)?)) }
}

/// Runs the body of a C function that only reads a handle.
pub(super) unsafe fn read<T: Handle>(handle: *const T, body: impl FnOnce(&T) -> Outcome) -> Status {
    // SAFETY: the caller vouches for the pointer.
    status(|| body(unsafe { get(handle) }?))
}

/// Runs `body` with the seal inverted, so that a callback that uses the handle gets
/// [`Status::Busy`].
#[inline(always)]
unsafe fn hold<T: Handle, R>(
    handle: *const T,
    body: impl FnOnce(*mut Head) -> Outcome<R>,
) -> Outcome<R> {
    // SAFETY: `open` shows that this is a head, and a handle is used by one thread at a time.
    unsafe {
        let head = open(handle)?;
        (*head).seal = !(*head).seal;
        let outcome = body(head);
        (*head).seal = !(*head).seal;
        outcome
    }
}

/// Runs the body of a C function that calls back, and changes nothing.
pub(super) unsafe fn inspect<T: Handle>(
    handle: *mut T,
    body: impl FnOnce(&T) -> Outcome,
) -> Status {
    // SAFETY: while the handle is held, no other call reaches its value.
    status(|| unsafe { hold(handle, |head| body(&*value(head))) })
}

/// Runs the body of a C function that changes a handle. A model that it has lent goes stale.
pub(super) unsafe fn change<T: Handle>(
    handle: *mut T,
    body: impl FnOnce(&mut T) -> Outcome,
) -> Status {
    // SAFETY: while the handle is held, no other call reaches its value, and once the lease has
    // ended, no model reaches its block.
    status(|| unsafe {
        hold(handle, |head| {
            (*head).lease.end();
            body(&mut *value(head))
        })
    })
}

/// The same for a handle that lends no model, in a call that does not call back. It takes the fewest
/// instructions.
#[inline(always)]
pub(super) unsafe fn update<T: Handle>(
    handle: *mut T,
    body: impl FnOnce(&mut T) -> Outcome,
) -> Status {
    let head = handle.cast::<Head>();
    // SAFETY: the pointer is checked before the seal is read. That shows that a `T` was made here,
    // and a handle is used by one thread at a time.
    let outcome = unsafe {
        if check(head).is_ok() && (*head).seal == seal::<T>(head) {
            body(&mut *value(head))
        } else {
            open(handle).map(drop)
        }
    };
    if let Err(status) = outcome { status } else { Status::Ok }
}

/// The same as [`change`] for a call that does not call back, in the fewest instructions.
#[inline(always)]
pub(super) unsafe fn offer<T: Handle>(
    handle: *mut T,
    body: impl FnOnce(&mut T) -> crate::Result<()>,
) -> Status {
    let head = handle.cast::<Head>();
    // SAFETY: as in `open` and `change`. No other call begins while `body` runs.
    unsafe {
        if check(head).is_err() || (*head).seal != seal::<T>(head) {
            return status(|| open(handle).map(drop));
        }
        (*head).lease.end();
        body(&mut *value(head)).map_or_else(Status::from, |()| Status::Ok)
    }
}

/// The same as [`change`] for a call that may find the block too small. It leaves the size that is needed, with
/// `extra` bytes, for `posigram_block_needed`.
pub(super) unsafe fn change_noting_need<T: Handle>(
    handle: *mut T,
    extra: usize,
    body: impl FnOnce(&mut T) -> crate::Result<()>,
) -> Outcome {
    // SAFETY: as in `change`.
    unsafe {
        hold(handle, |head| {
            (*head).lease.end();
            let outcome = body(&mut *value(head));
            if let Err(Error::BlockTooSmall { needed }) = outcome {
                (*head).lease.note_need(needed.saturating_add(extra));
            }
            Ok(outcome?)
        })
    }
}

/// Whether `handle` is live, and has not changed since it lent a model.
pub(super) unsafe fn is_lending<T: Handle>(handle: *const T) -> bool {
    // SAFETY: `open` shows that this is a head.
    unsafe { open(handle).is_ok_and(|head| (*head).lease.is_running()) }
}

/// The lease of the model in a handle's block. `make` is called only if none is running, so the
/// block is never borrowed to be changed under a model that is still good.
#[inline(always)]
pub(super) unsafe fn lease<'a, T: Handle>(
    handle: *mut T,
    make: impl FnOnce(&mut T) -> Outcome<Model<'_>>,
) -> Outcome<&'a Lease> {
    // SAFETY: the value is borrowed as in `change`, and the lease lies outside it.
    unsafe {
        hold(handle, |head| {
            if !(*head).lease.is_running() {
                (*head).lease.grant(&make(&mut *value(head))?)?;
            }
            Ok(&(*head).lease)
        })
    }
}

/// Gives C that model, which is good until the handle next changes.
pub(super) unsafe fn lend<T: Handle>(
    handle: *mut T,
    model: *mut PosigramModel,
    make: impl FnOnce(&mut T) -> Outcome<Model<'_>>,
) -> Status {
    // SAFETY: the caller vouches for both pointers, and `lease` has checked the handle.
    status(|| unsafe {
        let place = output(model)?;
        let stamp = lease(handle, make)?.stamp();
        place.write(PosigramModel::of_lease(&raw const (*handle.cast::<Head>()).lease, stamp));
        Ok(())
    })
}
