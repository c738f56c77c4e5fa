//! The names of symbols, for C.

use core::ffi::{c_char, c_void};

use super::arguments::{array, check_apart, output};
use super::handle::{self, Handle};
use super::view::PosigramModel;
use super::{Outcome, Status, status};
use crate::limits::{HANDLE_BYTES, MAX_SYMBOL};
use crate::model::{Names, SymbolTable};
use crate::{State, Symbol};

/// What stands for a name that is not known. Every model rejects it.
pub const POSIGRAM_UNKNOWN_SYMBOL: u16 = 65534;

const _: () = assert!(POSIGRAM_UNKNOWN_SYMBOL == MAX_SYMBOL + 1);

/// A name, in UTF-8. It is not terminated.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramName {
    /// Its first byte.
    pub text: *const c_char,
    /// How many bytes it has.
    pub length: usize,
}

impl PosigramName {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self { text: bytes.as_ptr().cast(), length: bytes.len() }
    }

    pub(super) unsafe fn bytes<'a>(&self) -> Outcome<&'a [u8]> {
        // SAFETY: the caller vouches for the text and its length.
        unsafe { array(self.text.cast(), self.length) }
    }
}

/// Numbers names from 0, in the order of their first appearance, and keeps a copy of each.
pub struct PosigramSymbols(pub(super) SymbolTable<'static>);

impl Handle for PosigramSymbols {
    const TAG: [u8; 4] = *b"syms";
}

/// The bytes for a table of `symbols` names that have `text` bytes in all.
#[unsafe(no_mangle)]
pub extern "C" fn posigram_symbols_memory(symbols: usize, text: usize) -> usize {
    SymbolTable::memory_for(symbols, text).saturating_add(HANDLE_BYTES)
}

/// Starts an empty table in `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_symbols_create(
    memory: *mut c_void,
    size: usize,
    symbols: *mut *mut PosigramSymbols,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::create(memory, size, symbols, |arena| {
            Ok(PosigramSymbols(SymbolTable::new(arena.rest())))
        })
    }
}

/// The symbol of a name, which gets the next number if it is new. A full table gives
/// `POSIGRAM_BLOCK_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_symbols_intern(
    symbols: *mut PosigramSymbols,
    name: *const c_char,
    length: usize,
    symbol: *mut Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers. A new name is checked to lie apart from the
    // table's block, before that is borrowed to be changed.
    status(|| unsafe {
        let (name, place) = (array(name.cast::<u8>(), length)?, output(symbol)?);
        let table = &handle::get(symbols)?.0;
        if let Some(known) = table.find(name) {
            place.write(known);
            return Ok(());
        }
        let (start, size) = (table.block().as_ptr().cast(), size_of_val(table.block()));
        check_apart(name, start, size)?;
        handle::change_noting_need(symbols, HANDLE_BYTES, |this| {
            this.0.intern(name).map(|new| _ = place.write(new))
        })
    })
}

/// The symbol of a name, or `POSIGRAM_UNKNOWN_SYMBOL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_symbols_find(
    symbols: *const PosigramSymbols,
    name: *const c_char,
    length: usize,
    symbol: *mut Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let found = handle::get(symbols)?.0.find(array(name.cast::<u8>(), length)?);
        output(symbol)?.write(found.unwrap_or(POSIGRAM_UNKNOWN_SYMBOL));
        Ok(())
    })
}

/// The name of a symbol, which lies in the table's block. Past the last symbol, it gives
/// `POSIGRAM_SYMBOL_OUT_OF_RANGE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_symbols_name(
    symbols: *const PosigramSymbols,
    symbol: Symbol,
    name: *mut PosigramName,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let text = handle::get(symbols)?.0.name(symbol).ok_or(Status::SymbolOutOfRange)?;
        output(name)?.write(PosigramName::of(text));
        Ok(())
    })
}

/// The symbol that a model has for a name, or `POSIGRAM_UNKNOWN_SYMBOL`. It reads the names in
/// turn, so for many names a table is quicker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_symbol(
    model: *const PosigramModel,
    name: *const c_char,
    length: usize,
    symbol: *mut Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let found = PosigramModel::whole(model)?.symbol(array(name.cast::<u8>(), length)?);
        output(symbol)?.write(found.unwrap_or(POSIGRAM_UNKNOWN_SYMBOL));
        Ok(())
    })
}

/// The name that a model has for a symbol. If it has none, `POSIGRAM_SYMBOL_OUT_OF_RANGE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_name(
    model: *const PosigramModel,
    symbol: Symbol,
    name: *mut PosigramName,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let text = PosigramModel::whole(model)?.given_name(symbol);
        output(name)?.write(PosigramName::of(text.ok_or(Status::SymbolOutOfRange)?));
        Ok(())
    })
}

/// What a Mealy machine does on a request.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramResponse {
    /// What it answers. The text lies among the model's names.
    pub text: PosigramName,
    /// The symbol of the request with this response.
    pub symbol: Symbol,
    /// The state that it goes to.
    pub target: State,
}

/// The response of a Mealy machine to a request in `state`. `POSIGRAM_REJECTED` if that request
/// was never seen there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_response(
    model: *const PosigramModel,
    state: State,
    request: *const c_char,
    length: usize,
    response: *mut PosigramResponse,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (place, request) = (output(response)?, array(request.cast::<u8>(), length)?);
        let found =
            PosigramModel::whole(model)?.response(state, request)?.ok_or(Status::Rejected)?;
        let text = PosigramName::of(found.text.as_bytes());
        place.write(PosigramResponse { text, symbol: found.symbol, target: found.target });
        Ok(())
    })
}
