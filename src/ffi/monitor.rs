//! The monitor, for C.

use core::ffi::c_void;

use super::arguments::{array, block, check, deliver, noting_need, output};
use super::model::{PosigramModel, tell};
use super::{Outcome, Status, status};
use crate::dfa::{Index, Place};
use crate::limits::check_symbol;
use crate::{Monitor, State, Symbol};

/// Follows one trace after another through a model. Its fields are private.
///
/// Once a trace has gone wrong the monitor stays where it did, and rejects the rest of it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramMonitor {
    model: PosigramModel,
    place: [u16; 2],
    targets: *const State,
    cells: usize,
    states: usize,
    seal: usize,
}

/// No memory that is filled with one byte has this seal.
fn index_seal(targets: *const State, cells: usize) -> usize {
    (targets.addr() ^ cells).wrapping_add(0x5B)
}

impl PosigramMonitor {
    #[inline(always)]
    fn new(model: PosigramModel, Index { targets, states }: Index) -> Self {
        let (targets, cells) = (targets.as_ptr(), targets.len());
        let place = bytemuck::must_cast(Place::default());
        Self { model, place, targets, cells, states, seal: index_seal(targets, cells) }
    }

    /// Follows an edge if the monitor is sound and its index has the edge.
    #[inline(always)]
    unsafe fn follow(this: *mut Self, symbol: Symbol) -> bool {
        check(this).is_ok() && {
            // SAFETY: the pointer is checked, and any bits are a valid monitor.
            let Self { model, place, targets, cells, states, seal } = unsafe { &mut *this };
            // SAFETY: the model's block outlives the monitor.
            *seal == index_seal(*targets, *cells) && !unsafe { model.is_stale() } && {
                // SAFETY: the seal shows that these are an index, which the caller keeps alive.
                let targets = unsafe { core::slice::from_raw_parts(*targets, *cells) };
                let place: &mut Place = bytemuck::must_cast_mut(place);
                place.follow(Index { targets, states: *states }, symbol)
            }
        }
    }

    /// The monitor that C holds, without its index.
    #[inline(always)]
    unsafe fn open<'a>(this: *const Self) -> Outcome<Monitor<'a>> {
        // SAFETY: a monitor begins with its model, and `dfa` checks the pointer.
        let (dfa, place) = unsafe { (PosigramModel::dfa(this.cast())?, (*this).place) };
        let mut monitor = Monitor::new(dfa);
        monitor.place = bytemuck::must_cast(place);
        Ok(monitor)
    }

    /// Takes a symbol by a search, or the end for `None`.
    #[inline(never)]
    unsafe fn take(this: *mut Self, symbol: Option<Symbol>) -> Status {
        // SAFETY: a monitor begins with its model, and `dfa` checks the pointer.
        status(|| unsafe {
            let dfa = PosigramModel::dfa(this.cast())?;
            let good = bytemuck::must_cast_mut::<_, Place>(&mut (*this).place).take(dfa, symbol);
            symbol.map_or(Ok(()), check_symbol)?;
            good.then_some(()).ok_or(Status::Rejected)
        })
    }
}

/// Puts a monitor at the start of a trace. What the model views must outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_init(
    monitor: *mut PosigramMonitor,
    model: *const PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        PosigramModel::dfa(model)?;
        let fresh = PosigramMonitor::new((*model).by_fields(), Index::default());
        output(monitor)?.write(fresh);
        Ok(())
    })
}

/// The bytes that `posigram_monitor_init_indexed` needs: two for each state and each symbol up to
/// the highest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_index_memory(
    model: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { tell(model, size, |dfa| Ok(Monitor::index_memory(dfa))) }
}

/// The same as `posigram_monitor_init`, but the monitor keeps an index in `memory`, by which it
/// takes each good symbol in a short and constant time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_init_indexed(
    monitor: *mut PosigramMonitor,
    model: *const PosigramModel,
    memory: *mut c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let dfa = PosigramModel::beside(model, memory, size)?;
        let index = noting_need(memory, size, Monitor::indexed(dfa, block(memory, size)?))?.index;
        let fresh = PosigramMonitor::new((*model).by_fields(), index);
        output(monitor)?.write(fresh);
        Ok(())
    })
}

/// Takes the next symbol. `POSIGRAM_REJECTED` if the trace has gone wrong. A symbol out of range
/// has its own status, and spoils the trace too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_push(
    monitor: *mut PosigramMonitor,
    symbol: Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    if unsafe { PosigramMonitor::follow(monitor, symbol) } {
        return Status::Ok;
    }
    // SAFETY: the caller vouches for the pointers.
    unsafe { PosigramMonitor::take(monitor, Some(symbol)) }
}

/// Takes symbols up to the first that is rejected. `good` gets the number before that one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_push_many(
    monitor: *mut PosigramMonitor,
    symbols: *const Symbol,
    count: usize,
    good: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        PosigramMonitor::open(monitor)?;
        let (symbols, good) = (array(symbols, count)?, output(good)?.write(0));
        for &symbol in symbols {
            match posigram_monitor_push(monitor, symbol) {
                Status::Ok => *good += 1,
                refusal => return Err(refusal),
            }
        }
        Ok(())
    })
}

/// Ends the trace. `POSIGRAM_REJECTED` if the model does not accept it. The next push or end
/// begins another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_end(monitor: *mut PosigramMonitor) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { PosigramMonitor::take(monitor, None) }
}

/// What may follow the good part of the trace: these symbols and, if `may_end`, the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_allowed(
    monitor: *const PosigramMonitor,
    symbols: *mut Symbol,
    capacity: usize,
    count: *mut usize,
    may_end: *mut bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let monitor = PosigramMonitor::open(monitor)?;
        output(may_end)?.write(monitor.may_end());
        deliver(monitor.allowed(), symbols, capacity, count)
    })
}
