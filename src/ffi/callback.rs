//! The callback that takes the bytes of a file.

use core::ffi::{c_int, c_void};

use super::arguments::{array, array_mut, check};
use super::{Outcome, Status};
use crate::Error;

/// Takes the next piece of a file. It returns zero, or anything else to stop.
pub type PosigramWrite =
    Option<unsafe extern "C" fn(context: *mut c_void, bytes: *const u8, size: usize) -> c_int>;

/// A caller's callback, as the library takes one.
pub(super) unsafe fn sink(
    write: PosigramWrite,
    context: *mut c_void,
) -> Outcome<impl FnMut(&[u8]) -> crate::Result<()>> {
    let write = write.ok_or(Status::NullPointer)?;
    // SAFETY: the caller gave this function for this context, and the bytes outlive the call.
    Ok(move |bytes: &[u8]| match unsafe { write(context, bytes.as_ptr(), bytes.len()) } {
        0 => Ok(()),
        _ => Err(Error::WriteFailed),
    })
}

/// Where `posigram_buffer_write` puts a file.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramBuffer {
    /// The room for it.
    pub bytes: *mut u8,
    /// How many bytes fit there.
    pub capacity: usize,
    /// How many have been written. Start at zero. It goes on counting past the capacity.
    pub written: usize,
}

impl PosigramBuffer {
    /// Keeps as much of `piece` as fits.
    pub(super) unsafe fn append(&mut self, piece: &[u8]) -> Outcome {
        let fitting = self.capacity.saturating_sub(self.written).min(piece.len());
        if fitting > 0 {
            check(self.bytes)?;
            // SAFETY: these bytes lie within the capacity, which the caller vouches for.
            let room = unsafe { array_mut(self.bytes.add(self.written), fitting) }?;
            room.iter_mut().zip(piece).for_each(|(place, byte)| *place = *byte);
        }
        self.written = self.written.saturating_add(piece.len());
        Ok(())
    }
}

/// A `PosigramWrite` whose context is a `PosigramBuffer`. The file is whole if `written` ends up
/// no higher than `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_buffer_write(
    buffer: *mut c_void,
    bytes: *const u8,
    size: usize,
) -> c_int {
    let buffer = buffer.cast::<PosigramBuffer>();
    // SAFETY: `buffer` is checked first, and the caller vouches for it and for the bytes.
    let outcome = check(buffer).and_then(|()| unsafe { (*buffer).append(array(bytes, size)?) });
    outcome.is_err().into()
}
