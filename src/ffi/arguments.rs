//! Checked views of what C passes: arrays, blocks, outputs and structs that can grow.

use core::ffi::c_void;
use core::mem::MaybeUninit;
use core::{ptr, slice};

use super::{Outcome, Status};

/// Refuses a null or misaligned pointer.
pub(super) fn check<T>(pointer: *const T) -> Outcome {
    if pointer.is_null() {
        Err(Status::NullPointer)
    } else if !pointer.is_aligned() {
        Err(Status::Misaligned)
    } else {
        Ok(())
    }
}

/// Where an array of `count` items starts. Null with a count of zero is the empty array.
fn array_start<T>(items: *const T, count: usize) -> Outcome<*const T> {
    if count == 0 {
        return Ok(ptr::dangling());
    }
    check(items)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Status::BadSize);
    }
    Ok(items)
}

/// An array to read.
pub(super) unsafe fn array<'a, T>(items: *const T, count: usize) -> Outcome<&'a [T]> {
    Ok(unsafe { slice::from_raw_parts(array_start(items, count)?, count) })
}

/// An array to write.
pub(super) unsafe fn array_mut<'a, T>(items: *mut T, count: usize) -> Outcome<&'a mut [T]> {
    Ok(unsafe { slice::from_raw_parts_mut(array_start(items, count)?.cast_mut(), count) })
}

/// A block of `size` bytes, aligned to four.
pub(super) unsafe fn block<'a>(memory: *mut c_void, size: usize) -> Outcome<&'a mut [u32]> {
    check(memory.cast::<u32>())?;
    unsafe { array_mut(memory.cast(), size / 4) }
}

/// Refuses input that lies in the `size` bytes at `memory`, which the call is about to write.
pub(super) fn check_apart<T>(input: &[T], memory: *const c_void, size: usize) -> Outcome {
    let range = input.as_ptr_range();
    let apart = range.end.addr() <= memory.addr()
        || memory.addr().saturating_add(size) <= range.start.addr();
    if apart || input.is_empty() { Ok(()) } else { Err(Status::Overlap) }
}

/// A place for a result. Check it before the work, and `write` to it on success.
#[inline(always)]
pub(super) unsafe fn output<'a, T>(place: *mut T) -> Outcome<&'a mut MaybeUninit<T>> {
    check(place)?;
    Ok(unsafe { &mut *place.cast() })
}

/// Copies `items` to a caller's buffer. `count` gets their number even if they do not fit, so
/// that a null buffer of capacity zero asks for the size.
pub(super) unsafe fn deliver<T>(
    items: impl IntoIterator<Item = T>,
    buffer: *mut T,
    capacity: usize,
    count: *mut usize,
) -> Outcome {
    let count = unsafe { output(count) }?;
    let buffer = unsafe { array_mut(buffer.cast::<MaybeUninit<T>>(), capacity) }?;
    let mut total = 0;
    for item in items {
        if let Some(place) = buffer.get_mut(total) {
            place.write(item);
        }
        total += 1;
    }
    count.write(total);
    if total <= capacity { Ok(()) } else { Err(Status::BufferTooSmall) }
}

/// A struct that later releases may extend. The caller sets its first field to its size.
///
/// # Safety
///
/// The struct is `repr(C)`, its first field is a `u32`, and any bytes are a valid value.
pub(super) unsafe trait Growable: Sized {}

/// How many bytes of the struct the caller knows.
unsafe fn declared_size<T: Growable>(value: *const T) -> Outcome<usize> {
    check(value)?;
    let size = unsafe { value.cast::<u32>().read() } as usize;
    if size != 0 && size <= size_of::<T>() && size.is_multiple_of(4) {
        Ok(size)
    } else {
        Err(Status::BadSize)
    }
}

/// Reads a caller's options. Fields that the caller does not know are zero, as all are for null.
pub(super) unsafe fn read_options<T: Growable>(options: *const T) -> Outcome<T> {
    let mut known = MaybeUninit::<T>::zeroed();
    unsafe {
        if !options.is_null() {
            let size = declared_size(options)?;
            ptr::copy_nonoverlapping(options.cast::<u8>(), known.as_mut_ptr().cast(), size);
        }
        Ok(known.assume_init())
    }
}

/// Fills the fields of a report that the caller knows, and leaves its size as it is.
pub(super) unsafe fn write_report<T: Growable>(place: *mut T, report: T) -> Outcome {
    unsafe {
        let size = declared_size(place)?;
        let fields = (&raw const report).cast::<u8>().add(4);
        ptr::copy_nonoverlapping(fields, place.cast::<u8>().add(4), size - 4);
    }
    Ok(())
}
