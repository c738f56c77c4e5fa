//! What a model knows beside its table, and what C can add to that.

use core::ffi::{c_char, c_void};

use bytemuck::Contiguous;

use super::arguments::{Growable, array, check_apart, output, read_options, string, write_report};
use super::learner::{POSIGRAM_END_OF_TRACE, check_count};
use super::live::PosigramKeys;
use super::symbols::{PosigramName, PosigramSymbols};
use super::view::PosigramModel;
use super::{Outcome, Status, handle, status};
use crate::model::{Mode, Names, Payload, Period, Rhythm, Trust};
use crate::{Model, State, Symbol};

/// A trace is a whole session, from its start to its end.
pub const POSIGRAM_MODE_SESSIONS: u32 = 1;
/// A trace begins at the start, and may stop anywhere.
pub const POSIGRAM_MODE_OPEN_ENDED: u32 = 2;
/// Traffic has no start and no end.
pub const POSIGRAM_MODE_STREAM: u32 = 3;

/// What to add to a model as it is written or copied. Zeroes, or a null pointer for the whole,
/// keep what the model has.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramModelDetails {
    /// The size of this struct.
    pub size: u32,
    /// One of `POSIGRAM_MODE_*`.
    pub mode: u32,
    /// The names of the symbols, as a table.
    pub symbols: *const PosigramSymbols,
    /// Or as an array, for symbol 0, 1 and so on. There must be enough for every edge.
    pub names: *const PosigramName,
    /// The length of that array.
    pub name_count: usize,
    /// The passages over each edge, by state and then by symbol, and then the ends in each state.
    pub counts: *const u32,
    /// The length of that array.
    pub counts_length: usize,
    /// Makes it a Mealy machine, with this string between request and response in each name.
    pub separator: *const c_char,
    /// The raw identifiers of the symbols.
    pub keys: *const PosigramKeys,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers and raw pointers.
unsafe impl Growable for PosigramModelDetails {}

/// An array of names that have all been checked.
struct Checked<'a>(&'a [PosigramName]);

// SAFETY: the names are only read.
unsafe impl Sync for Checked<'_> {}

impl Names for Checked<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn name(&self, symbol: Symbol) -> Option<&[u8]> {
        // SAFETY: the texts outlive the call in which this list is made and used.
        unsafe { self.0.get(usize::from(symbol))?.bytes() }.ok()
    }
}

/// Lends `work` a caller's model with these details. None of it may lie in the `size` bytes at
/// `memory`, which `work` may write.
pub(super) unsafe fn with_details<T>(
    model: *const PosigramModel,
    details: *const PosigramModelDetails,
    (memory, size): (*mut c_void, usize),
    work: impl FnOnce(&Model) -> Outcome<T>,
) -> Outcome<T> {
    // SAFETY: the caller vouches for the pointers, and for those in the details.
    unsafe {
        let details = read_options(details)?;
        let listed = Checked(array(details.names, details.name_count)?);
        let mut model = PosigramModel::whole_beside(model, memory, size)?;
        if !details.symbols.is_null() {
            let table = &handle::get(details.symbols)?.0;
            check_apart(core::slice::from_ref(table), memory, size)?;
            check_apart(table.block(), memory, size)?;
            model = model.with_names(table)?;
        } else if !listed.0.is_empty() {
            check_apart(listed.0, memory, size)?;
            listed.0.iter().try_for_each(|name| check_apart(name.bytes()?, memory, size))?;
            model = model.with_names(&listed)?;
        }
        if let counts @ [_, ..] = array(details.counts, details.counts_length)? {
            check_apart(counts, memory, size)?;
            model = model.with_counts(counts)?;
        }
        if !details.separator.is_null() {
            let separator = string(details.separator)?;
            check_apart(separator.as_bytes(), memory, size)?;
            model = model.with_separator(separator);
        }
        if !details.keys.is_null() {
            let keys = handle::get(details.keys)?.0.as_slice();
            check_apart(keys, memory, size)?;
            model = model.with_keys(keys)?;
        }
        if let Some(number) = details.mode.checked_sub(POSIGRAM_MODE_SESSIONS) {
            let mode = number.try_into().ok().and_then(Mode::from_integer);
            model = model.with_mode(mode.ok_or(Status::InvalidSetting)?);
        }
        work(&model)
    }
}

/// What a model knows of itself.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramModelInfo {
    /// The size of this struct.
    pub size: u32,
    /// One of `POSIGRAM_MODE_*`.
    pub mode: u32,
    /// 1 if it knows how often its edges were taken.
    pub has_counts: u32,
    /// 1 if its symbols have names.
    pub has_names: u32,
    /// An estimate of the chance that it rejects the next good trace, or -1 if there is none.
    pub rejection_chance: f32,
    /// 1 if that chance is for the next event instead.
    pub is_per_event: u32,
    /// How many states it has.
    pub states: usize,
    /// How many edges it has.
    pub edges: usize,
    /// How many symbols have a name or, if none has, one more than the highest on an edge.
    pub symbols: usize,
    /// How many edges have a count below `POSIGRAM_THIN_COUNT`.
    pub thin_edges: usize,
    /// What stands between request and response. It is empty unless this is a Mealy machine.
    pub separator: PosigramName,
    /// How many senders have a machine of their own, or zero.
    pub senders: u32,
    /// The nanoseconds in a tick of its timing, or zero if it has none.
    pub tick_nanos: u32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers and a raw pointer.
unsafe impl Growable for PosigramModelInfo {}

/// Describes a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_info(
    model: *const PosigramModel,
    info: *mut PosigramModelInfo,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let model = PosigramModel::whole(model)?;
        let report = PosigramModelInfo {
            size: 0,
            mode: POSIGRAM_MODE_SESSIONS + model.mode() as u32,
            has_counts: model.has_counts().into(),
            has_names: model.has_names().into(),
            rejection_chance: model.trust().map_or(-1.0, Trust::chance),
            is_per_event: model.trust().is_some_and(Trust::is_per_event).into(),
            states: model.dfa().states(),
            edges: model.dfa().edge_count(),
            symbols: model.alphabet(),
            thin_edges: model.thin_edges(),
            separator: PosigramName::of(model.separator().unwrap_or_default().as_bytes()),
            senders: if model.has_senders() { model.senders() as u32 } else { 0 },
            tick_nanos: model.tick_nanos().unwrap_or(0),
        };
        write_report(info, report)
    })
}

/// What a model knows of one symbol. Where it sets no limit, the least is zero and the most is
/// `UINT32_MAX`. Times are in its ticks.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramSymbolInfo {
    /// The size of this struct.
    pub size: u32,
    /// 1 if the model has raw identifiers.
    pub has_key: u32,
    /// That of this symbol.
    pub key: u32,
    /// The number of its sender, from 0.
    pub sender: u32,
    /// The time between two of its occurrences in a stream.
    pub period: Period,
    /// The limits over many of them.
    pub rhythm: Rhythm,
    /// The lengths and fields of its payloads.
    pub payload: Payload,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramSymbolInfo {}

/// Describes a symbol of a model. One that it lacks gives `POSIGRAM_SYMBOL_OUT_OF_RANGE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_symbol_info(
    model: *const PosigramModel,
    symbol: Symbol,
    info: *mut PosigramSymbolInfo,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let model = PosigramModel::whole(model)?;
        let key = model.keys().nth(symbol.into());
        if key.is_none() && usize::from(symbol) >= model.alphabet() {
            return Err(Status::SymbolOutOfRange);
        }
        let report = PosigramSymbolInfo {
            size: 0,
            has_key: key.is_some().into(),
            key: key.unwrap_or(0),
            sender: if model.has_senders() { model.sender(symbol) } else { 0 },
            period: model.period(symbol),
            rhythm: model.rhythm(symbol),
            payload: model.payload(symbol),
        };
        write_report(info, report)
    })
}

/// How often the traces read `symbol` in `state`. For `POSIGRAM_END_OF_TRACE`, how many ended
/// there. It is zero for a model without counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_count(
    model: *const PosigramModel,
    state: State,
    symbol: Symbol,
    count: *mut u32,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (count, model) = (output(count)?, PosigramModel::whole(model)?);
        check_count(model.dfa(), state, symbol)?;
        count.write(match symbol {
            POSIGRAM_END_OF_TRACE => model.end_count(state),
            _ => model.count(state, symbol),
        });
        Ok(())
    })
}
