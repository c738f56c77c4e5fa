//! Saving and loading models, for C.

use core::ffi::{c_char, c_void};

use super::arguments::{array, array_mut, deliver, output};
use super::model::PosigramModel;
use super::{Outcome, Status, status};
use crate::ModelFile;

/// The name of a symbol, in UTF-8. It is not terminated.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramName {
    /// Its first byte.
    pub text: *const c_char,
    /// How many bytes it has.
    pub length: usize,
}

impl PosigramName {
    unsafe fn bytes<'a>(&self) -> Outcome<&'a [u8]> {
        unsafe { array(self.text.cast(), self.length) }
    }
}

/// Checks every byte of a saved model, and makes a view of it. Nothing is copied, so the bytes
/// may lie in flash, at any address, and must outlive the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_load(
    bytes: *const c_void,
    size: usize,
    model: *mut PosigramModel,
) -> Status {
    status(|| unsafe {
        output(model)?.write(ModelFile::load_table(array(bytes.cast(), size)?)?.dfa().into());
        Ok(())
    })
}

/// The names of symbol 0, 1 and so on in a saved model, if it has any. They point into `bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_load_names(
    bytes: *const c_void,
    size: usize,
    names: *mut PosigramName,
    capacity: usize,
    count: *mut usize,
) -> Status {
    status(|| unsafe {
        let saved = ModelFile::load(array(bytes.cast(), size)?)?.names();
        let views =
            saved.map(|name| PosigramName { text: name.as_ptr().cast(), length: name.len() });
        deliver(views, names, capacity, count)
    })
}

/// Saves a model, with the names of symbol 0, 1 and so on. Give no names, or enough for every
/// edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_save(
    model: *const PosigramModel,
    names: *const PosigramName,
    name_count: usize,
    buffer: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> Status {
    status(|| unsafe {
        let (dfa, size) = (PosigramModel::beside(model, buffer, capacity)?, output(size)?);
        let (names, buffer) = (array(names, name_count)?, array_mut(buffer.cast(), capacity)?);
        names.iter().try_for_each(|name| name.bytes().map(drop))?;

        let mut total = 0usize;
        ModelFile::save(dfa, names.iter().flat_map(|name| name.bytes()), |part| {
            let room = buffer.iter_mut().skip(total);
            room.zip(part).for_each(|(place, &byte): (&mut u8, _)| *place = byte);
            total = total.saturating_add(part.len());
            Ok(())
        })?;
        size.write(total);
        if total <= capacity { Ok(()) } else { Err(Status::BufferTooSmall) }
    })
}
