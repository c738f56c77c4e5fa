//! The monitor of live traffic and the table of keys, for C.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use bytemuck::Contiguous;

use super::arguments::{array, check, noting_need, output};
use super::handle::{self, Handle};
use super::view::PosigramModel;
use super::{Outcome, Status, status};
use crate::live::{Incident, Keys, Kind, Monitor};
use crate::{Model, State, Symbol};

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
/// An event should have come by now. With no symbol and no state, all traffic is or was silent.
pub const POSIGRAM_ALARM_OVERDUE: u32 = 8;
/// A symbol that is always there has not come since the traffic began.
pub const POSIGRAM_ALARM_MISSING: u32 = 9;
/// Its events have fallen a period behind their sender's clock, so one was lost.
pub const POSIGRAM_ALARM_LOST: u32 = 10;
/// They have run a period ahead of it, so one was added.
pub const POSIGRAM_ALARM_EXTRA: u32 = 11;
/// Its period has changed.
pub const POSIGRAM_ALARM_DRIFTED: u32 = 12;
/// It has been coming far faster than ever.
pub const POSIGRAM_ALARM_FLOOD: u32 = 13;
/// Its payload has a length that it never had.
pub const POSIGRAM_ALARM_WRONG_LENGTH: u32 = 14;
/// The counter in its payload has not gone on as it should.
pub const POSIGRAM_ALARM_WRONG_COUNT: u32 = 15;
/// The bits of its payload that run through a cycle have left it.
pub const POSIGRAM_ALARM_OUT_OF_CYCLE: u32 = 16;
/// The clock has stepped back.
pub const POSIGRAM_ALARM_CLOCK: u32 = 17;
/// A payload that keeps changing has stood still.
pub const POSIGRAM_ALARM_FROZEN: u32 = 18;

const _: () = assert!(POSIGRAM_ALARM_FROZEN == Kind::MAX_VALUE);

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
    /// The raw identifier of `symbol`, or the one that the model does not know.
    pub key: u32,
    /// The ticks that passed or, for a loop, a burst, a slip or a payload, the count or the value. It is
    /// zero for alarms of order.
    pub found: u32,
    /// The nearest value that is allowed.
    pub limit: u32,
    /// The symbol that came or is overdue, or `POSIGRAM_NONE` if it is none of the model's.
    pub symbol: Symbol,
    /// The state that the traffic was in. It is `POSIGRAM_NONE` if the monitor could not tell yet, or
    /// if the alarm is about a symbol's period.
    pub state: State,
    /// The number of the incident that it opens, from 1. It is zero unless the monitor gathers those.
    pub incident: u32,
}

/// The alarms of one fault, once it is over.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramIncident {
    /// That which its first alarm had.
    pub number: u32,
    /// The kind of that alarm.
    pub kind: u32,
    /// How many alarms it had.
    pub alarms: u32,
    /// How many symbols they were about.
    pub subjects: u32,
    /// The ticks from its first alarm to its last, or to the end of its silence. Where there are no
    /// times, it counts events.
    pub length: u32,
}

impl From<Incident> for PosigramIncident {
    fn from(Incident { number, kind, alarms, subjects, length }: Incident) -> Self {
        Self { number, kind: kind as u32, alarms, subjects, length }
    }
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
            key: match alarm.symbol {
                Some(symbol) => monitor.key(symbol),
                None if alarm.kind == Kind::Unknown => monitor.stranger,
                None => 0,
            },
            found: alarm.found,
            limit: alarm.limit,
            symbol: alarm.symbol.unwrap_or(POSIGRAM_NONE),
            state: alarm.state.unwrap_or(POSIGRAM_NONE),
            incident: alarm.incident,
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

unsafe fn measure(
    model: *const PosigramModel,
    size: *mut usize,
    tables: impl FnOnce(&Model) -> usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let tables = tables(&PosigramModel::whole(model)?);
        output(size)?.write(PosigramLiveMonitor::BYTES.saturating_add(tables));
        Ok(())
    })
}

unsafe fn create(
    (memory, size): (*mut c_void, usize),
    model: *const PosigramModel,
    cases: usize,
    is_in_place: bool,
    monitor: *mut *mut PosigramLiveMonitor,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input. Only a
    // model in the caller's own bytes has lists to borrow, so no learner can change them.
    unsafe {
        match &PosigramModel::whole_beside(model, memory, size) {
            Err(refusal) => *refusal,
            Ok(model) => handle::occupy(memory, size, monitor, |place, arena| {
                let lists = model.lists().filter(|_| is_in_place);
                noting_need(memory, size, blank(place).start(model, lists, cases, arena))
            }),
        }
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
    unsafe { measure(model, size, |model| Monitor::memory_for(model, cases)) }
}

/// Makes a monitor for `cases` conversations at once, at least 1. When one more begins, one that has
/// been silent for long makes way. The monitor copies the model, which need not outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_create(
    memory: *mut c_void,
    size: usize,
    model: *const PosigramModel,
    cases: usize,
    monitor: *mut *mut PosigramLiveMonitor,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { create((memory, size), model, cases, false, monitor) }
}

/// The bytes that `posigram_live_monitor_create_in_place` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_memory_in_place(
    model: *const PosigramModel,
    cases: usize,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { measure(model, size, |model| Monitor::memory_in_place(model, cases)) }
}

/// Makes a monitor that reads the model's limits where they lie, as in a device's flash. The model's
/// bytes must outlive it and stay as they are. Unless they are aligned to four, it makes a copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_create_in_place(
    memory: *mut c_void,
    size: usize,
    model: *const PosigramModel,
    cases: usize,
    monitor: *mut *mut PosigramLiveMonitor,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { create((memory, size), model, cases, true, monitor) }
}

/// From now on it gives only the alarm that opens each incident of a stream, so that a flood cannot fill
/// a log. `posigram_live_monitor_closed` tells how each ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_gather_incidents(
    monitor: *mut PosigramLiveMonitor,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(monitor, Monitor::gather_incidents) }
}

/// From now on it checks all but times, for traffic that has none. Call it before the first event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_ignore_times(
    monitor: *mut PosigramLiveMonitor,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(monitor, Monitor::ignore_times) }
}

/// Takes an event, and checks no payload. `key` is its raw identifier or, if the model has none, its
/// symbol. `time` is in the model's ticks, and may wrap around. `case_id` tells its conversation from
/// others that are open.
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
        judge(monitor, alarm, |monitor| monitor.check_symbol(symbol, time, case_id.into(), None))
    }
}

/// The same as `posigram_live_monitor_push`, with the `length` bytes that came with the event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_push_frame(
    monitor: *mut PosigramLiveMonitor,
    key: u32,
    time: u32,
    case_id: u32,
    payload: *const u8,
    length: usize,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        with_place(monitor, alarm, |PosigramLiveMonitor(monitor)| {
            monitor.check_key(key, time, case_id, Some(array(payload, length)?));
            verdict(monitor, alarm)
        })
    }
}

/// The same for an event that is known by its symbol.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_push_symbol_frame(
    monitor: *mut PosigramLiveMonitor,
    symbol: Symbol,
    time: u32,
    case_id: u32,
    payload: *const u8,
    length: usize,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        with_place(monitor, alarm, |PosigramLiveMonitor(monitor)| {
            monitor.check_symbol(symbol, time, case_id.into(), Some(array(payload, length)?));
            verdict(monitor, alarm)
        })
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

/// Gives `POSIGRAM_REJECTED` with an incident that has ended, if there is one. Call it after
/// `posigram_live_monitor_tick` or `posigram_live_monitor_end`, until it gives `POSIGRAM_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_live_monitor_closed(
    monitor: *mut PosigramLiveMonitor,
    incident: *mut PosigramIncident,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::update(monitor, |this| {
            let place = output(incident)?;
            let Some(closed) = this.0.closed() else { return Ok(()) };
            place.write(closed.into());
            Err(Status::Rejected)
        })
    }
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
