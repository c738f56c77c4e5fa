//! Saving, loading, copying and pruning models, for C.

use core::ffi::c_void;
use core::ptr;

use super::arguments::{array, block, deliver, noting_need, output};
use super::callback::PosigramBuffer;
use super::details::{PosigramModelDetails, with_details};
use super::symbols::PosigramName;
use super::view::PosigramModel;
use super::{Outcome, Status, status};
use crate::memory::{Arena, words};
use crate::{Error, Model, ModelFile};

/// Checks a saved model, and makes a view of it. Nothing is copied, so the bytes may lie in flash,
/// at any address, and must outlive the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_load(
    bytes: *const c_void,
    size: usize,
    model: *mut PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (place, bytes) = (output(model)?, array(bytes.cast(), size)?);
        // A monitor pays no flash for the rest. The functions that use it check it. Nor does it pay
        // for the table that gives every error its status.
        ModelFile::load_table(bytes).map_err(|error| match error {
            Error::BadMagic => Status::BadMagic,
            Error::UnsupportedVersion => Status::UnsupportedVersion,
            Error::BadChecksum => Status::BadChecksum,
            Error::Truncated => Status::Truncated,
            _ => Status::Malformed,
        })?;
        place.write(PosigramModel::of_file(bytes));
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
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let saved = ModelFile::load(array(bytes.cast(), size)?)?.names();
        deliver(saved.map(PosigramName::of), names, capacity, count)
    })
}

/// Saves as much of `model` as fits in the `capacity` bytes at `memory`, and gives its size.
unsafe fn save(model: &Model, memory: *mut c_void, capacity: usize) -> Outcome<usize> {
    let mut buffer = PosigramBuffer { bytes: memory.cast(), capacity, written: 0 };
    let mut outcome = Ok(());
    model.save(|part| {
        // SAFETY: the caller vouches for the buffer, and for its lying apart from the model.
        outcome = outcome.and_then(|()| unsafe { buffer.append(part) });
        Ok(())
    })?;
    outcome.map(|()| buffer.written)
}

pub(super) fn saved_size(model: &Model) -> Outcome<usize> {
    // SAFETY: nothing is written to a buffer without capacity.
    unsafe { save(model, ptr::null_mut(), 0) }
}

/// Saves `model` in `room`, which is large enough, and views it there.
pub(super) fn store(model: &Model, room: &mut [u32]) -> Outcome<PosigramModel> {
    // SAFETY: `room` is borrowed to be changed, so nothing else lies in it.
    let size = unsafe { save(model, room.as_mut_ptr().cast(), size_of_val(room)) }?;
    Ok(PosigramModel::of_file(bytemuck::must_cast_slice(room).get(..size).ok_or(Status::Internal)?))
}

/// Saves all of a model as a `.dfa` file. `names` are those of symbol 0, 1 and so on: give enough
/// for every edge, or none to keep the model's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_save(
    model: *const PosigramModel,
    names: *const PosigramName,
    name_count: usize,
    buffer: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> Status {
    // SAFETY: zeroes are valid details, and the caller vouches for the pointers.
    status(|| unsafe {
        let own_size = size_of::<PosigramModelDetails>() as u32;
        let details =
            PosigramModelDetails { size: own_size, names, name_count, ..core::mem::zeroed() };
        let size = output(size)?;
        let total = with_details(model, &details, (buffer, capacity), |model| {
            save(model, buffer, capacity)
        })?;
        size.write(total);
        if total <= capacity { Ok(()) } else { Err(Status::BufferTooSmall) }
    })
}

/// The bytes that `posigram_model_copy` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_copy_memory(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let saved = with_details(model, details, (ptr::null_mut(), 0), saved_size)?;
        output(size)?.write(Arena::bytes_for::<u8>(saved));
        Ok(())
    })
}

/// Copies all of a model into `memory`, with `details`, which may be null. The copy outlives the
/// learner and the names that it came from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_copy(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    memory: *mut c_void,
    size: usize,
    copy: *mut PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let made = with_details(model, details, (memory, size), |model| {
            let room = Arena::new(block(memory, size)?).take(words(saved_size(model)?));
            store(model, noting_need(memory, size, room)?)
        })?;
        output(copy)?.write(made);
        Ok(())
    })
}

/// The bytes that `posigram_model_prune` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_prune_memory(
    model: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let model = PosigramModel::whole(model)?;
        output(size)?.write(Arena::bytes_for::<u8>(saved_size(&model)?) + model.memory_to_prune());
        Ok(())
    })
}

/// Writes in `memory` the minimal model without the edges and ends that were taken fewer than
/// `min_count` times. It keeps the names, counts and mode. With zero, it only minimises.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_prune(
    model: *const PosigramModel,
    min_count: u32,
    memory: *mut c_void,
    size: usize,
    pruned: *mut PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let model = PosigramModel::whole_beside(model, memory, size)?;
        let (file, mut arena) = (words(saved_size(&model)?), Arena::new(block(memory, size)?));
        noting_need(memory, size, arena.require(4 * file + model.memory_to_prune()))?;
        let room = arena.take(file)?;
        let made = store(&model.prune(min_count, arena.rest())?, room)?;
        output(pruned)?.write(made);
        Ok(())
    })
}

/// The least bytes that `posigram_model_merge` needs. They are enough for models that are much alike.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_merge_memory(
    first: *const PosigramModel,
    second: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let least = PosigramModel::whole(first)?.memory_to_merge(&PosigramModel::whole(second)?);
        output(size)?.write(least.saturating_mul(2));
        Ok(())
    })
}

/// Writes in `memory` the minimal model that accepts what either does, with the sums of their counts
/// and the wider of their limits. Symbols are matched by name, else by key, else by number, and those
/// of `first` keep their numbers.
///
/// After `POSIGRAM_BLOCK_TOO_SMALL`, `posigram_block_needed` gives a larger size to try.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_merge(
    first: *const PosigramModel,
    second: *const PosigramModel,
    memory: *mut c_void,
    size: usize,
    merged: *mut PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let first = PosigramModel::whole_beside(first, memory, size)?;
        let second = PosigramModel::whole_beside(second, memory, size)?;
        // One half is for the work, and the other for the file.
        let mut arena = Arena::new(block(memory, size)?);
        let (room, work) = (arena.take(size / 8)?, arena.rest());
        let made = first.merge(&second, work).map_err(|error| match error {
            Error::BlockTooSmall { needed } => {
                Error::BlockTooSmall { needed: needed.saturating_mul(2) }
            }
            _ => error,
        });
        let made = store(&noting_need(memory, size, made)?, room)?;
        output(merged)?.write(made);
        Ok(())
    })
}
