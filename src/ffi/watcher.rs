//! Learning from live traffic while watching it, for C.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use bytemuck::Contiguous;

use super::arguments::{
    Growable, array, check_apart, noting_need, output, read_options, write_report,
};
use super::callback::{PosigramWrite, sink};
use super::details::POSIGRAM_MODE_SESSIONS;
use super::handle::{self, Handle};
use super::live::{PosigramAlarm, verdict, with_place};
use super::{Outcome, Status, status};
use crate::live::{Phase, Settings, Watcher};
use crate::memory::Arena;
use crate::model::Mode;

/// It learns the order of events. Its alarms are those of a model that is not finished.
pub const POSIGRAM_PHASE_LEARNING: u32 = 0;
/// It makes its last model.
pub const POSIGRAM_PHASE_FINISHING: u32 = 1;
/// It checks the order, and learns the timing.
pub const POSIGRAM_PHASE_TIMING: u32 = 2;
/// It checks everything, and learns no more.
pub const POSIGRAM_PHASE_WATCHING: u32 = 3;

const _: () = assert!(POSIGRAM_PHASE_WATCHING == Phase::Watching as u32);

/// What a watcher learns, and what it has room for. Zeroes, or a null pointer, give the defaults.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramWatcherSettings {
    /// The size of this struct.
    pub size: u32,
    /// One of `POSIGRAM_MODE_*`. By default, the traffic is a stream.
    pub mode: u32,
    /// The bits of a key that tell its sender, if each sender is to have its own machine.
    pub sender_mask: u32,
    /// Unless zero, it learns timing too.
    pub timing: u32,
    /// The nanoseconds in a tick of the events' times: 1000. It is only saved with the model.
    pub tick_nanos: u32,
    /// Learning ends once the model raises an alarm on fewer than one in so many events of a stream,
    /// or traces. With zero, it goes on until `posigram_watcher_advance` is called.
    pub one_in: u32,
    /// The most keys: 32.
    pub keys: u32,
    /// The most senders, if there is a mask: 32.
    pub senders: u32,
    /// The most cases that are open at once: 1.
    pub cases: u32,
    /// The most edges in a model: 128.
    pub edges: u32,
    /// The most events that wait for the learner, from 16 to 65535: 256.
    pub queue: u32,
    /// The bytes in the learner's block: 8192.
    pub learner: u32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramWatcherSettings {}

#[inline(never)]
unsafe fn read_settings(settings: *const PosigramWatcherSettings) -> Outcome<Settings> {
    // SAFETY: the caller vouches for the pointer.
    let (given, usual) = (unsafe { read_options(settings) }?, Settings::default());
    let or = |given: u32, usual: usize| if given == 0 { usual } else { given as usize };
    let mode = match given.mode.checked_sub(POSIGRAM_MODE_SESSIONS) {
        Some(number) => number.try_into().ok().and_then(Mode::from_integer),
        None => Some(usual.mode),
    };
    Ok(Settings {
        mode: mode.ok_or(Status::InvalidSetting)?,
        sender_mask: given.sender_mask,
        timing: given.timing != 0,
        tick_nanos: or(given.tick_nanos, usual.tick_nanos as usize) as u32,
        one_in: given.one_in,
        keys: or(given.keys, usual.keys),
        senders: or(given.senders, usual.senders),
        cases: or(given.cases, usual.cases),
        edges: or(given.edges, usual.edges),
        queue: or(given.queue, usual.queue),
        learner: or(given.learner, usual.learner),
    })
}

/// How far a watcher has come. The counts stop at their highest value.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramWatcherStatus {
    /// The size of this struct.
    pub size: u32,
    /// One of `POSIGRAM_PHASE_*`.
    pub phase: u32,
    /// The events that it was given.
    pub events: u32,
    /// Those that the learner missed, since it was behind. The monitor misses none.
    pub skipped: u32,
    /// The cases that had to make way for others.
    pub evicted: u32,
    /// The models that it has made.
    pub models: u32,
    /// The events of a stream, or the traces, that the latest model has watched.
    pub tried: u32,
    /// The alarms that the latest model has raised.
    pub alarms: u32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramWatcherStatus {}

/// Learns from live traffic, watches it with the last model while it learns the next, and goes over
/// to watching alone when that is good enough.
pub struct PosigramWatcher(Watcher<'static>);

impl Handle for PosigramWatcher {
    const TAG: [u8; 4] = *b"wtch";
    const BYTES: usize = (size_of::<Self>() + 40).next_multiple_of(8);
}

#[inline(always)]
unsafe fn create(
    (memory, size): (*mut c_void, usize),
    settings: *const PosigramWatcherSettings,
    watcher: *mut *mut PosigramWatcher,
    start: impl FnOnce(&mut Watcher<'static>, Arena<'static>, &Settings) -> crate::Result<()>,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        match &read_settings(settings) {
            Err(refusal) => *refusal,
            Ok(settings) => handle::occupy(memory, size, watcher, |place, arena| {
                noting_need(memory, size, start(blank(place), arena, settings))
            }),
        }
    }
}

/// It has a frame of its own, so that no copy of a watcher lies under the deep calls that follow.
#[inline(never)]
fn blank(place: &mut MaybeUninit<PosigramWatcher>) -> &mut Watcher<'static> {
    &mut place.write(PosigramWatcher(Watcher::blank())).0
}

#[inline(always)]
unsafe fn judge(
    watcher: *mut PosigramWatcher,
    alarm: *mut PosigramAlarm,
    body: impl FnOnce(&mut Watcher<'static>) -> crate::Result<()>,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        with_place(watcher, alarm, |PosigramWatcher(watcher)| {
            body(watcher)?;
            watcher.count_alarm();
            verdict(&mut watcher.monitor, alarm)
        })
    }
}

unsafe fn tell(watcher: *mut PosigramWatcher, body: impl FnOnce(&mut Watcher<'static>)) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        handle::update(watcher, |this| {
            body(&mut this.0);
            Ok(())
        })
    }
}

/// The bytes that `posigram_watcher_create` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_memory(
    settings: *const PosigramWatcherSettings,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let tables = Watcher::memory_for(read_settings(settings)?);
        output(size)?.write(PosigramWatcher::BYTES.saturating_add(tables));
        Ok(())
    })
}

/// Starts a watcher that has seen nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_create(
    memory: *mut c_void,
    size: usize,
    settings: *const PosigramWatcherSettings,
    watcher: *mut *mut PosigramWatcher,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { create((memory, size), settings, watcher, Watcher::start) }
}

/// Goes on learning from what `posigram_watcher_save` wrote. Bytes after its end are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_restore(
    memory: *mut c_void,
    size: usize,
    settings: *const PosigramWatcherSettings,
    snapshot: *const u8,
    snapshot_size: usize,
    watcher: *mut *mut PosigramWatcher,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        match array(snapshot, snapshot_size)
            .and_then(|it| check_apart(it, memory, size).map(|()| it))
        {
            Err(refusal) => refusal,
            Ok(snapshot) => {
                create((memory, size), settings, watcher, |watcher, arena, settings| {
                    watcher.resume(arena, settings, snapshot)
                })
            }
        }
    }
}

/// Takes an event, as `posigram_live_monitor_push` does, and queues it for the learner. It never
/// waits: if the learner is behind, that skips the event as a gap. While it learns, a new key that
/// there is no room for gives `POSIGRAM_TOO_MANY_KEYS`, and counts as a gap too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_push(
    watcher: *mut PosigramWatcher,
    key: u32,
    time: u32,
    case_id: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { judge(watcher, alarm, |watcher| watcher.check_key(key, time, case_id)) }
}

/// Ends a case, as `posigram_live_monitor_end` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_end(
    watcher: *mut PosigramWatcher,
    case_id: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        judge(watcher, alarm, |watcher| {
            watcher.check_end(case_id);
            Ok(())
        })
    }
}

/// Says what time it is, as `posigram_live_monitor_tick` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_tick(
    watcher: *mut PosigramWatcher,
    now: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        judge(watcher, alarm, |watcher| {
            watcher.monitor.check_time(now);
            Ok(())
        })
    }
}

/// Says that events of any case were lost here. No edge and no alarm comes of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_gap(watcher: *mut PosigramWatcher) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(watcher, Watcher::gap) }
}

/// Says that events of one case were lost here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_gap_in(
    watcher: *mut PosigramWatcher,
    case_id: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(watcher, |watcher| watcher.gap_in(case_id)) }
}

/// Drops a case, and what the learner has not yet taken of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_abandon(
    watcher: *mut PosigramWatcher,
    case_id: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(watcher, |watcher| watcher.abandon(case_id)) }
}

/// Does some of the pending work, as `posigram_learner_step` does, and says whether any is left. Call
/// it whenever no event waits, and at least once after each while it learns. If a model does not
/// fit, it gives `POSIGRAM_AUTOMATON_DOES_NOT_FIT`, keeps the last one, and goes on learning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_step(
    watcher: *mut PosigramWatcher,
    budget: u32,
    pending: *mut bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::update(watcher, |this| {
            output(pending)?.write(this.0.step(budget)?);
            Ok(())
        })
    }
}

/// Ends the learning of order or, once that is finished, of timing. The last model is work for
/// `posigram_watcher_step`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_advance(watcher: *mut PosigramWatcher) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(watcher, Watcher::advance) }
}

/// Says how far the watcher has come.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_status(
    watcher: *const PosigramWatcher,
    status: *mut PosigramWatcherStatus,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::read(watcher, |this| {
            let crate::live::Status { phase, events, skipped, evicted, models, tried, alarms } =
                this.0.status();
            let phase = phase as u32;
            write_report(
                status,
                PosigramWatcherStatus {
                    size: 0,
                    phase,
                    events,
                    skipped,
                    evicted,
                    models,
                    tried,
                    alarms,
                },
            )
        })
    }
}

/// Hands the learner's snapshot and the keys to `write`, in pieces. While the learner works it gives
/// `POSIGRAM_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_save(
    watcher: *mut PosigramWatcher,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::inspect(watcher, |this| Ok(this.0.save(sink(write, context)?)?)) }
}

/// Hands the model that it watches with to `write`, as a `.dfa` file with keys, senders and timing.
/// Until the order is learned, it gives `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_save_model(
    watcher: *mut PosigramWatcher,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::change(watcher, |this| Ok(this.0.model()?.save(sink(write, context)?)?)) }
}
