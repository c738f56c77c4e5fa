//! Models as files, through a callback, for C.

use core::ffi::{c_char, c_void};
use core::ptr;

use super::arguments::{block, check_apart, noting_need, output, string};
use super::callback::{PosigramWrite, sink};
use super::details::{PosigramModelDetails, with_details};
use super::view::PosigramModel;
use super::{Outcome, Status, status};
use crate::Model;
use crate::envelope::Sink;

/// What a writer that needs no block is given.
const NO_BLOCK: (*mut c_void, usize) = (ptr::null_mut(), 0);

/// Runs a writer on a caller's model, with a caller's callback.
unsafe fn emit(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    memory: (*mut c_void, usize),
    (write, context): (PosigramWrite, *mut c_void),
    writer: &dyn Fn(&Model, Sink) -> Outcome,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and its callback leaves the model alone.
    status(|| unsafe {
        let mut write = sink(write, context)?;
        with_details(model, details, memory, |model| writer(model, &mut write))
    })
}

/// Hands all of a model to `write` as a `.dfa` file, in pieces. `details` may be null.
///
/// Each format has a function of its own, so that firmware links only the one that it calls. If
/// `write` stops one, it gives `POSIGRAM_WRITE_FAILED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_write_dfa(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { emit(model, details, NO_BLOCK, (write, context), &|model, out| Ok(model.save(out)?)) }
}

/// Writes JSON, which holds all of the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_write_json(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        emit(model, details, NO_BLOCK, (write, context), &|model, out| Ok(model.write_json(out)?))
    }
}

/// Writes DOT that Graphviz draws, and that AALpy and LearnLib load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_write_dot(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        emit(model, details, NO_BLOCK, (write, context), &|model, out| Ok(model.write_dot(out)?))
    }
}

/// Writes an acceptor in OpenFst's text format, with names as labels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_write_att(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        emit(model, details, NO_BLOCK, (write, context), &|model, out| Ok(model.write_att(out)?))
    }
}

/// Writes the symbol table that OpenFst needs beside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_write_att_symbols(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        emit(model, details, NO_BLOCK, (write, context), &|model, out| {
            Ok(model.write_att_symbols(out)?)
        })
    }
}

/// The bytes that are enough for each writer that takes a block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_write_memory(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?
            .write(with_details(model, details, NO_BLOCK, |model| Ok(model.memory_to_write()))?);
        Ok(())
    })
}

/// Writes a C99 header that monitors traces by itself. Its identifiers begin with `stem`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_write_header(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    stem: *const c_char,
    memory: *mut c_void,
    size: usize,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        emit(model, details, (memory, size), (write, context), &|model, out| {
            let stem = string(stem)?;
            check_apart(stem.as_bytes(), memory, size)?;
            noting_need(memory, size, model.write_header(stem, block(memory, size)?, out))
        })
    }
}

/// Writes a Mermaid flowchart, without the edges that were taken fewer than `min_count` times.
/// Past 499 arrows or 50,000 bytes it gives `POSIGRAM_PICTURE_TOO_LARGE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_write_mermaid(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    min_count: u32,
    memory: *mut c_void,
    size: usize,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        emit(model, details, (memory, size), (write, context), &|model, out| {
            noting_need(memory, size, model.write_mermaid(min_count, block(memory, size)?, out))
        })
    }
}

/// Writes the same picture as DOT, for Graphviz to draw and not for a tool to load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_write_picture(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    min_count: u32,
    memory: *mut c_void,
    size: usize,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        emit(model, details, (memory, size), (write, context), &|model, out| {
            noting_need(memory, size, model.write_picture(min_count, block(memory, size)?, out))
        })
    }
}
