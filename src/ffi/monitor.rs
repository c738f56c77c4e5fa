//! The monitor, for C.

use super::arguments::{array, check, deliver, output};
use super::model::PosigramModel;
use super::{Outcome, Status, status};
use crate::limits::check_symbol;
use crate::{Monitor, Symbol};

/// Follows one trace after another through a model. Its fields are private.
///
/// Once a trace has gone wrong the monitor stays where it did, and rejects the rest of it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramMonitor {
    model: PosigramModel,
    place: [u16; 2],
}

#[inline]
unsafe fn open<'a>(monitor: *const PosigramMonitor) -> Outcome<Monitor<'a>> {
    check(monitor)?;
    let mut opened = Monitor::new(unsafe { PosigramModel::dfa(&raw const (*monitor).model) }?);
    opened.place = bytemuck::must_cast(unsafe { (*monitor).place });
    Ok(opened)
}

/// Runs the body of a function that moves a monitor.
#[inline]
unsafe fn advance(
    monitor: *mut PosigramMonitor,
    body: impl FnOnce(&mut Monitor) -> Outcome,
) -> Status {
    status(|| unsafe {
        let mut opened = open(monitor)?;
        let outcome = body(&mut opened);
        (*monitor).place = bytemuck::must_cast(opened.place);
        outcome
    })
}

#[inline]
fn push(monitor: &mut Monitor, symbol: Symbol) -> Outcome {
    if monitor.push(symbol) {
        return Ok(());
    }
    check_symbol(symbol)?;
    Err(Status::Rejected)
}

/// Puts a monitor at the start of a trace. The model's table must outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_init(
    monitor: *mut PosigramMonitor,
    model: *const PosigramModel,
) -> Status {
    status(|| unsafe {
        let dfa = PosigramModel::dfa(model)?;
        let place = bytemuck::must_cast(Monitor::new(dfa).place);
        output(monitor)?.write(PosigramMonitor { model: dfa.into(), place });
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
    unsafe { advance(monitor, |monitor| push(monitor, symbol)) }
}

/// Takes symbols up to the first that is rejected. `good` gets the number before that one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_push_many(
    monitor: *mut PosigramMonitor,
    symbols: *const Symbol,
    count: usize,
    good: *mut usize,
) -> Status {
    unsafe {
        advance(monitor, |monitor| {
            let (symbols, good) = (array(symbols, count)?, output(good)?.write(0));
            symbols.iter().try_for_each(|&symbol| push(monitor, symbol).map(|()| *good += 1))
        })
    }
}

/// Ends the trace. `POSIGRAM_REJECTED` if the model does not accept it. The next push or end
/// begins another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_monitor_end(monitor: *mut PosigramMonitor) -> Status {
    unsafe { advance(monitor, |monitor| monitor.end().then_some(()).ok_or(Status::Rejected)) }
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
    status(|| unsafe {
        let monitor = open(monitor)?;
        output(may_end)?.write(monitor.may_end());
        deliver(monitor.allowed(), symbols, capacity, count)
    })
}
