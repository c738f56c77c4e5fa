//! The monitor of live traffic and the table of keys, for C.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use super::arguments::{check, noting_need, output};
use super::handle::{self, Handle};
use super::view::PosigramModel;
use super::{Outcome, Status, status};
use crate::live::{Keys, Kind, Monitor};
use crate::{State, Symbol};

/// The model has never seen this identifier or symbol.
pub const POSIGRAM_ALARM_UNKNOWN: u32 = 1;
/// The symbol may not come here.
pub const POSIGRAM_ALARM_UNEXPECTED: u32 = 2;
/// The trace may not end here.
pub const POSIGRAM_ALARM_UNFINISHED: u32 = 3;
/// The event came too soon.
pub const POSIGRAM_ALARM_TOO_EARLY: u32 = 4;
/// The event came too late.
pub const POSIGRAM_ALARM_TOO_LATE: u32 = 5;
/// A loop has run too many times, or a burst has too many events.
pub const POSIGRAM_ALARM_TOO_OFTEN: u32 = 6;
/// The burst before this event lacked some of its own.
pub const POSIGRAM_ALARM_TOO_SELDOM: u32 = 7;
/// An event should have come by now.
pub const POSIGRAM_ALARM_OVERDUE: u32 = 8;

const _: () = assert!(POSIGRAM_ALARM_OVERDUE == Kind::Overdue as u32);

/// In an alarm: there is no such symbol, or no such state.
pub const POSIGRAM_NONE: u16 = 65535;

/// A departure from the model. A call that has one gives `POSIGRAM_REJECTED`, and describes it here
/// unless the pointer is null.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramAlarm {
    /// One of `POSIGRAM_ALARM_*`.
    pub kind: u32,
    /// The case that it concerns.
    pub case_id: u32,
    /// The raw identifier of `symbol`, if there is one.
    pub key: u32,
    /// The ticks that passed or, for a loop or a burst, the count. It is zero for alarms of order.
    pub found: u32,
    /// The nearest value that is allowed.
    pub limit: u32,
    /// The symbol that came or is overdue, or `POSIGRAM_NONE` if it is none of the model's.
    pub symbol: Symbol,
    /// The state that the traffic was in. It is `POSIGRAM_NONE` if the monitor could not tell yet, or
    /// if the alarm is about a symbol's period.
    pub state: State,
}

/// Runs the body of a call that may have an alarm to give.
#[inline(always)]
pub(super) unsafe fn with_place<T: Handle>(
    handle: *mut T,
    place: *mut PosigramAlarm,
    body: impl FnOnce(&mut T) -> Outcome,
) -> Status {
    // SAFETY: the caller vouches for the handle.
    if place.is_aligned() { unsafe { handle::update(handle, body) } } else { Status::Misaligned }
}

/// Gives C the alarm that a check has left in `monitor`, if there is one.
#[inline(always)]
pub(super) unsafe fn verdict(monitor: &mut Monitor, place: *mut PosigramAlarm) -> Outcome {
    if monitor.alarm.is_none() {
        return Ok(());
    }
    // SAFETY: the caller vouches for the place.
    unsafe { describe(monitor, place) };
    Err(Status::Rejected)
}

#[cold]
#[inline(never)]
unsafe fn describe(monitor: &mut Monitor, place: *mut PosigramAlarm) {
    // SAFETY: the caller vouches for the place.
    if let (Some(alarm), Ok(place)) = (&monitor.alarm, unsafe { output(place) }) {
        place.write(PosigramAlarm {
            kind: alarm.kind as u32,
            case_id: alarm.case,
            key: alarm.symbol.map_or(0, |symbol| monitor.key(symbol)),
            found: alarm.found,
            limit: alarm.limit,
            symbol: alarm.symbol.unwrap_or(POSIGRAM_NONE),
            state: alarm.state.unwrap_or(POSIGRAM_NONE),
        });
    }
    monitor.alarm = None;
}

/// Watches live traffic with a model of any mode, and with its keys, senders and timing. In a stream
/// it joins anywhere, and finds its place again after each alarm.
pub struct PosigramLiveMonitor(Monitor<'static>);

impl Handle for PosigramLiveMonitor {
    const TAG: [u8; 4] = *b"live";
    const BYTES: usize = (size_of::<Self>() + 40).next_multiple_of(8);
}

/// It has a frame of its own, so that no copy of a monitor lies under the deep calls that follow.
#[inline(never)]
fn blank(place: &mut MaybeUninit<PosigramLiveMonitor>) -> &mut Monitor<'static> {
    &mut place.write(PosigramLiveMonitor(Monitor::default())).0
}

#[inline(always)]
unsafe fn judge(
    monitor: *mut PosigramLiveMonitor,
    alarm: *mut PosigramAlarm,
    body: impl FnOnce(&mut Monitor<'static>),
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        with_place(monitor, alarm, |PosigramLiveMonitor(monitor)| {
            body(monitor);
            verdict(monitor, alarm)
        })
    }
}

unsafe fn tell(
    monitor: *mut PosigramLiveMonitor,
    body: impl FnOnce(&mut Monitor<'static>),
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        handle::update(monitor, |this| {
            body(&mut this.0);
            Ok(())
        })
    }
}

/// The bytes that `posigram_live_monitor_create` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_memory(
    model: *const PosigramModel,
    cases: usize,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let tables = Monitor::memory_for(&PosigramModel::whole(model)?, cases);
        output(size)?.write(PosigramLiveMonitor::BYTES.saturating_add(tables));
        Ok(())
    })
}

/// Makes a monitor for `cases` conversations at once, at least 1. When one more begins, the one that
/// has been silent longest makes way. The monitor copies the model, which need not outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_create(
    memory: *mut c_void,
    size: usize,
    model: *const PosigramModel,
    cases: usize,
    monitor: *mut *mut PosigramLiveMonitor,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        match &PosigramModel::whole_beside(model, memory, size) {
            Err(refusal) => *refusal,
            Ok(model) => handle::occupy(memory, size, monitor, |place, arena| {
                noting_need(memory, size, blank(place).start(model, None, cases, arena))
            }),
        }
    }
}

/// Takes an event. `key` is its raw identifier or, if the model has none, its symbol. `time` is in
/// the model's ticks, and may wrap around. `case_id` tells its conversation from others that are open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_push(
    monitor: *mut PosigramLiveMonitor,
    key: u32,
    time: u32,
    case_id: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { judge(monitor, alarm, |monitor| monitor.check_key(key, time, case_id, None)) }
}

/// The same for an event that is known by its symbol, even if the model has raw identifiers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_push_symbol(
    monitor: *mut PosigramLiveMonitor,
    symbol: Symbol,
    time: u32,
    case_id: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        judge(monitor, alarm, |monitor| monitor.check(symbol.into(), time, case_id.into(), None))
    }
}

/// Ends a case, and frees its room. Only a session can end too soon.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_end(
    monitor: *mut PosigramLiveMonitor,
    case_id: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { judge(monitor, alarm, |monitor| monitor.check_end(case_id.into())) }
}

/// Says what time it is, and gives an alarm for something that should have happened by now. Call it
/// until it gives `POSIGRAM_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_tick(
    monitor: *mut PosigramLiveMonitor,
    now: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { judge(monitor, alarm, |monitor| monitor.check_time(now)) }
}

/// Says that events of any case were lost here. No alarm comes of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_gap(monitor: *mut PosigramLiveMonitor) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(monitor, Monitor::gap) }
}

/// Says that events of one case were lost here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_gap_in(
    monitor: *mut PosigramLiveMonitor,
    case_id: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(monitor, |monitor| monitor.gap_in(case_id)) }
}

/// Drops a case without a verdict, and frees its room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_abandon(
    monitor: *mut PosigramLiveMonitor,
    case_id: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(monitor, |monitor| monitor.abandon(case_id)) }
}

/// Numbers raw 32-bit identifiers from 0, in the order in which they come.
pub struct PosigramKeys(pub(super) Keys<'static>);

impl Handle for PosigramKeys {
    const TAG: [u8; 4] = *b"keys";
    const BYTES: usize = 96;
}

/// The bytes in a table for `capacity` keys.
#[unsafe(no_mangle)]
pub extern "C" fn posigram_keys_memory(capacity: usize) -> usize {
    PosigramKeys::BYTES + Keys::memory_for(capacity)
}

/// Makes an empty table for `capacity` keys. `PosigramModelDetails` saves it with a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_keys_create(
    memory: *mut c_void,
    size: usize,
    capacity: usize,
    keys: *mut *mut PosigramKeys,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::create(memory, size, keys, |arena| {
            noting_need(memory, size, Keys::in_arena(arena, capacity)).map(PosigramKeys)
        })
    }
}

/// The symbol of `key`, which gets the next one if it is new. A full table gives
/// `POSIGRAM_TOO_MANY_KEYS` for a new key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_keys_intern(
    keys: *mut PosigramKeys,
    key: u32,
    symbol: *mut Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::update(keys, |this| {
            check(symbol)?;
            symbol.write(this.0.intern(key)?);
            Ok(())
        })
    }
}
