//! Handles, which live at the head of the caller's block.
//!
//! A seal before each one depends on its type and its address. So memory that was never a handle,
//! a handle of another type, and a block that was copied elsewhere all give a status.

use core::ffi::c_void;
use core::mem::{MaybeUninit, offset_of};
use core::sync::atomic::{AtomicU32, Ordering};

use super::arguments::{self, check, noting_need};
use super::lease::Lease;
use super::{Outcome, Status, status};
use crate::Error;
use crate::limits::HANDLE_BYTES;
use crate::memory::{Arena, words};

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

/// Whether a `T` and its head have room in the bytes that are set aside for them.
pub(super) const fn fits<T: Handle>() -> bool {
    size_of::<Head>() + align_of::<T>() + size_of::<T>() <= T::BYTES + 4
}

fn value<T: Handle>(head: *mut Head) -> *mut T {
    const { assert!(fits::<T>()) };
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
    // SAFETY: `vacate` checks the pointers, and gives the block behind the value.
    status(|| unsafe {
        let arena = Arena::behind(vacate(memory, size, handle)?, T::BYTES);
        let head = memory.cast::<Head>();
        fill(&mut *value::<T>(head).cast::<MaybeUninit<T>>(), arena)?;
        (*head).seal = seal::<T>(head);
        handle.write(head.cast());
        Ok(())
    })
}

/// Checks the arguments of [`occupy`], ends whatever lived in the block, and gives the part of it
/// behind the handle.
unsafe fn vacate<T: Handle>(
    memory: *mut c_void,
    size: usize,
    handle: *mut *mut T,
) -> Outcome<&'static mut [u32]> {
    check(handle)?;
    // SAFETY: the caller lends the block for as long as the handle is used.
    unsafe {
        let parts = arguments::block(memory, size)?.split_at_mut_checked(words(T::BYTES));
        let short = Error::BlockTooSmall { needed: T::LEAST };
        let (front, rest) = noting_need(memory, size, parts.ok_or(short))?;
        let stamp = front.get(offset_of!(Head, lease) / 4).map_or(0, arguments::leftover);
        front.fill(0);
        (*front.as_mut_ptr().cast::<Head>()).lease.begin(stamp);
        Ok(rest)
    }
}

/// Checks that `handle` is a live `T` that no call is changing.
#[inline(always)]
unsafe fn open<T: Handle>(handle: *const T) -> Outcome<*mut Head> {
    let head = handle.cast::<Head>();
    // SAFETY: the caller vouches for the pointer.
    match unsafe { condition::<T>(head) } {
        Status::Ok => Ok(head.cast_mut()),
        refusal => Err(refusal),
    }
}

/// What a call that is given `head` for a `T` must answer before it begins.
#[cfg_attr(target_os = "none", inline(never))]
unsafe fn condition<T: Handle>(head: *const Head) -> Status {
    // SAFETY: a pointer that is not null leads to a block, and any bits are a valid seal.
    match check(head).map(|()| unsafe { (*head).seal } ^ seal::<T>(head)) {
        Ok(0) => Status::Ok,
        Ok(u32::MAX) => Status::Busy,
        Ok(_) => Status::BadHandle,
        Err(refusal) => refusal,
    }
}

/// The value of a handle, for a call that only reads it.
#[inline(always)]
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
    unsafe {
        if check(head).is_err() || (*head).seal != seal::<T>(head) {
            return condition::<T>(head);
        }
        if let Err(status) = body(&mut *value(head)) { status } else { Status::Ok }
    }
}

/// The same for a handle that interrupts or threads may come upon while it is in use. They get
/// [`Status::Busy`]. Every call on such a handle must go through here.
#[inline(always)]
pub(super) unsafe fn alone<T: Handle>(
    handle: *mut T,
    body: impl FnOnce(&mut T) -> Outcome,
) -> Status {
    let head = handle.cast::<Head>();
    // SAFETY: the pointer is checked before the seal is read. That shows that a `T` was made here, and
    // only one call at a time gets past it.
    status(|| unsafe {
        check(head)?;
        let (word, seal) = (AtomicU32::from_ptr(&raw mut (*head).seal), seal::<T>(head));
        invert(word, seal)
            .map_err(|found| if found == !seal { Status::Busy } else { Status::BadHandle })?;
        let outcome = body(&mut *value(head));
        word.store(seal, Ordering::Release);
        outcome
    })
}

/// Inverts a word that is `seal`, or else gives what it is.
#[inline(always)]
fn invert(word: &AtomicU32, seal: u32) -> Result<u32, u32> {
    #[cfg(target_has_atomic = "32")]
    return word.compare_exchange(seal, !seal, Ordering::Acquire, Ordering::Relaxed);
    // An interrupt between these two has ended before this call goes on. Only a switch of tasks just
    // there goes unnoticed.
    #[cfg(not(target_has_atomic = "32"))]
    match word.load(Ordering::Acquire) {
        found if found != seal => Err(found),
        _ => {
            word.store(!seal, Ordering::Relaxed);
            core::sync::atomic::compiler_fence(Ordering::SeqCst);
            Ok(seal)
        }
    }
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
            return condition::<T>(head);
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

/// Runs a call that works towards a model, which it may grant to the lease. While a lease runs, it
/// does nothing, so the block is never borrowed to be changed under a good model.
#[inline(always)]
pub(super) unsafe fn unless_lending<T: Handle>(
    handle: *mut T,
    body: impl FnOnce(&mut T, &mut Lease) -> Outcome,
) -> Outcome {
    // SAFETY: the value is borrowed as in `change`, and the lease lies outside it.
    unsafe {
        hold(handle, |head| match (*head).lease.is_running() {
            true => Ok(()),
            false => body(&mut *value(head), &mut (*head).lease),
        })
    }
}

/// The lease of a handle that has been checked.
pub(super) fn lease<T: Handle>(handle: *const T) -> *const Lease {
    handle.wrapping_byte_add(offset_of!(Head, lease)).cast()
}
