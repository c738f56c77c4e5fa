//! Checked views of what C passes: arrays, blocks, outputs and structs that can grow.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use core::{ptr, slice};

use super::status::{Outcome, Status};
use crate::{Dfa, Error, State};

/// Refuses a null or misaligned pointer.
#[inline(always)]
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
#[inline(always)]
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
    // SAFETY: the start is aligned and not null, the size is possible, and the caller vouches for
    // the items.
    Ok(unsafe { slice::from_raw_parts(array_start(items, count)?, count) })
}

/// An array to write, of items for which any bytes are a valid value. C need not have initialised
/// them.
pub(super) unsafe fn array_mut<'a, T>(items: *mut T, count: usize) -> Outcome<&'a mut [T]> {
    let start = array_start(items, count)?.cast_mut();
    freeze(start.cast());
    // SAFETY: as for `array`, and the bytes now count as initialised.
    Ok(unsafe { slice::from_raw_parts_mut(start, count) })
}

/// Makes the memory at `start` count as initialised, without touching it.
///
/// Rust allows no `&mut [u32]` over memory that was never written, and to clear a block would make
/// every page of it cost. But the compiler must assume that assembly which is given a pointer has
/// written whatever the memory then holds. Apart from a [`leftover`], the library reads no word
/// before it has written it; the tests have Valgrind check that.
#[inline(always)]
fn freeze(start: *mut u8) {
    #[cfg(any(
        target_arch = "x86",
        target_arch = "x86_64",
        target_arch = "arm",
        target_arch = "aarch64",
        target_arch = "riscv32",
        target_arch = "riscv64"
    ))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("/* {0} */", in(reg) start, options(nostack, preserves_flags));
    }
    // Elsewhere Rust has no stable assembly. WebAssembly has no uninitialised memory either.
    #[cfg(not(any(
        target_arch = "x86",
        target_arch = "x86_64",
        target_arch = "arm",
        target_arch = "aarch64",
        target_arch = "riscv32",
        target_arch = "riscv64"
    )))]
    core::hint::black_box(start);
}

/// What an earlier use has left in a word of a block, where any value will do.
pub(super) fn leftover(word: &u32) -> u32 {
    // This is `VALGRIND_MAKE_MEM_DEFINED` of `memcheck.h`, so that a block from `malloc` is no error.
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a processor rotates one register by 128 bits, and swaps another with itself.
    unsafe {
        let request = [0x4D43_0002, ptr::from_ref(word).addr(), size_of_val(word), 0, 0, 0];
        core::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") &raw const request, inout("rdx") 0 => _, options(nostack),
        );
    }
    // SAFETY: it is a reference. The read is volatile so that it comes after the request.
    unsafe { ptr::read_volatile(word) }
}

/// A block of `size` bytes, aligned to four.
pub(super) unsafe fn block<'a>(memory: *mut c_void, size: usize) -> Outcome<&'a mut [u32]> {
    check(memory.cast::<u32>())?;
    // SAFETY: the caller vouches for the block, and any bytes are a valid `u32`.
    unsafe { array_mut(memory.cast(), size / 4) }
}

/// What a block that was too small begins with: two zeroes, which end any handle and any lease in
/// it, and the size that is needed.
type Need = [u32; 3];

/// The outcome of work in a checked block. If that was too small, it is told what is needed.
#[inline(always)]
pub(super) unsafe fn noting_need<T>(
    memory: *mut c_void,
    size: usize,
    result: crate::Result<T>,
) -> Outcome<T> {
    // SAFETY: the caller vouches for the block.
    result.map_err(|error| unsafe { refuse(memory, size, error) })
}

unsafe fn refuse(memory: *mut c_void, size: usize, error: Error) -> Status {
    if let Error::BlockTooSmall { needed } = error
        && size >= size_of::<Need>()
    {
        // SAFETY: the block has these words, and the work that borrowed it has failed.
        unsafe { memory.cast::<Need>().write([0, 0, needed.try_into().unwrap_or(u32::MAX)]) };
    }
    error.into()
}

/// Right after `POSIGRAM_BLOCK_TOO_SMALL`: the size to try in place of this block. The call has
/// left it in the block, so one of under 12 bytes gives zero.
///
/// A block for a handle must have had `POSIGRAM_HANDLE_BYTES` to learn of more than that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_block_needed(memory: *const c_void, size: usize) -> usize {
    // SAFETY: the caller vouches for the block.
    let note = unsafe { array(memory.cast::<Need>(), usize::from(size >= size_of::<Need>())) };
    note.ok().and_then(<[_]>::first).map_or(0, |&[.., needed]| needed as usize)
}

/// A string that ends in a NUL, and is UTF-8.
pub(super) unsafe fn string<'a>(text: *const c_char) -> Outcome<&'a str> {
    check(text)?;
    // SAFETY: the caller vouches for the bytes up to the NUL. They are read as volatile so that
    // the loop does not become a call of `strlen`, which a device may lack.
    let bytes = unsafe {
        let length = (0..usize::MAX).take_while(|&at| text.add(at).read_volatile() != 0).count();
        array(text.cast(), length)?
    };
    str::from_utf8(bytes).or(Err(Status::BadName))
}

/// Refuses input that lies in the `size` bytes at `memory`, which the call is about to write.
#[inline(always)]
pub(super) fn check_apart<T>(input: &[T], memory: *const c_void, size: usize) -> Outcome {
    check_range_apart(input.as_ptr().addr(), size_of_val(input), memory, size)
}

/// The same for the `length` bytes at an address.
#[inline(always)]
pub(super) fn check_range_apart(
    start: usize,
    length: usize,
    memory: *const c_void,
    size: usize,
) -> Outcome {
    if are_apart(start, length, memory.addr(), size) { Ok(()) } else { Err(Status::Overlap) }
}

#[inline(never)]
fn are_apart(input: usize, length: usize, memory: usize, size: usize) -> bool {
    input.max(memory) >= (input + length).min(memory.saturating_add(size))
}

/// A place for a result. Check it before the work, and `write` to it on success.
#[inline(always)]
pub(super) unsafe fn output<'a, T>(place: *mut T) -> Outcome<&'a mut MaybeUninit<T>> {
    check(place)?;
    // SAFETY: the pointer is checked, the caller vouches for the place, and it may hold anything.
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
    // SAFETY: the caller vouches for the pointers.
    let (count, buffer) =
        unsafe { (output(count)?, array_mut(buffer.cast::<MaybeUninit<T>>(), capacity)?) };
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
/// The struct is `repr(C)`, its first field is a `u32`, and any bytes are a valid value. To be able
/// to grow, it must not end in padding.
pub(super) unsafe trait Growable: Sized {}

/// How many bytes of the struct the caller knows.
unsafe fn declared_size<T: Growable>(value: *const T) -> Outcome<usize> {
    check(value)?;
    // SAFETY: the pointer is checked, and every version of the struct begins with a `u32`.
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
    // SAFETY: the size is within both structs, and any bytes are a valid `T`.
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
    // SAFETY: the size is at least 4 and within both structs, and the report is our own.
    unsafe {
        let size = declared_size(place)?;
        let fields = (&raw const report).cast::<u8>().add(4);
        ptr::copy_nonoverlapping(fields, place.cast::<u8>().add(4), size - 4);
    }
    Ok(())
}

pub(super) fn check_state(dfa: Dfa, state: State) -> Outcome {
    (usize::from(state) < dfa.states()).then_some(()).ok_or(Status::StateOutOfRange)
}
