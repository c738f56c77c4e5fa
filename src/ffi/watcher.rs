//! Learning from live traffic while watching it, for C: making a watcher, and what a task does with it.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use bytemuck::Contiguous;

use super::arguments::{
    Growable, array, check_apart, check_range_apart, noting_need, output, read_options,
    write_report,
};
use super::callback::{PosigramWrite, sink};
use super::details::POSIGRAM_MODE_SESSIONS;
use super::handle::{self, Handle};
use super::{Outcome, Status, status};
use crate::live::{BACKLOG, Checker, Link, Phase, Settings, Trainer, Watcher};
use crate::memory::Arena;
use crate::model::Mode;

/// It learns. It has no alarms yet, or those of a model that is not finished.
pub const POSIGRAM_PHASE_LEARNING: u32 = 0;
/// It makes its last model.
pub const POSIGRAM_PHASE_FINISHING: u32 = 1;
/// It checks everything, and learns no more. Only now does no alarm mean that all is well.
pub const POSIGRAM_PHASE_WATCHING: u32 = 3;

/// So many events with up to 8 bytes can wait between the halves of a watcher.
pub const POSIGRAM_BACKLOG: u32 = 64;

const _: () = assert!(
    POSIGRAM_PHASE_WATCHING == Phase::Watching as u32 && POSIGRAM_BACKLOG == BACKLOG as u32
);

/// What a watcher learns, and what it has room for. Zeroes, or a null pointer, give the defaults.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramWatcherSettings {
    /// The size of this struct.
    pub size: u32,
    /// One of `POSIGRAM_MODE_*`. By default, the traffic is a stream.
    pub mode: u32,
    /// The bits of a key that tell its sender, if each sender is to have its own machine. With all of
    /// them a stream has no order to learn, and takes no room for edges, a queue or a learner.
    pub sender_mask: u32,
    /// Unless zero, it learns timing too.
    pub timing: u32,
    /// The nanoseconds in a tick of the events' times: 1000.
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
    /// In how many bytes of each payload to look for counters and cycles, up to 64: none.
    pub payload: u32,
    /// Unless zero, it gives only the alarm that opens each incident.
    pub incidents: u32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramWatcherSettings {}

#[inline(never)]
unsafe fn read_settings(settings: *const PosigramWatcherSettings) -> Outcome<Settings> {
    // SAFETY: the caller vouches for the pointer.
    let (given, usual) = (unsafe { read_options(settings) }?, Settings::DEFAULT);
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
        payload: given.payload as usize,
        incidents: given.incidents != 0,
        one_in: given.one_in,
        keys: or(given.keys, usual.keys),
        senders: or(given.senders, usual.senders),
        cases: or(given.cases, usual.cases),
        edges: or(given.edges, usual.edges),
        queue: or(given.queue, usual.queue),
        learner: or(given.learner, usual.learner),
    })
}

/// How far a watcher has come, and what holds it back. The counts stop at their highest value.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramWatcherStatus {
    /// The size of this struct.
    pub size: u32,
    /// One of `POSIGRAM_PHASE_*`.
    pub phase: u32,
    /// The events that it was given.
    pub events: u32,
    /// Those that were not learned from, since learning was behind. The monitor misses none.
    pub skipped: u32,
    /// The cases that had to make way for others.
    pub evicted: u32,
    /// The models that it has made.
    pub models: u32,
    /// The events of a stream, or the traces, that the latest model has watched.
    pub tried: u32,
    /// The alarms that the latest model has raised.
    pub alarms: u32,
    /// The events whose keys or senders it had no room for. Every model takes those for unknown.
    pub homeless: u32,
    /// The models that it had to drop, since they had more edges than there is room for.
    pub dropped: u32,
    /// Unless zero, the automaton has outgrown the learner's block, so that the model accepts too much.
    pub is_crowded: u32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramWatcherStatus {}

/// Learns from live traffic, watches it with the last model while it learns the next, and goes over
/// to watching alone when that is good enough. It may also be one half of a watcher that has been split.
/// A call while another is under way on the same handle gives `POSIGRAM_BUSY`, and does nothing.
pub struct PosigramWatcher(pub(super) Part);

/// What they refer to lies in the block behind the handle.
pub(super) enum Part {
    Whole(&'static mut Watcher<'static>),
    Checker(Checker<'static>),
    Trainer(Trainer<'static>),
}

impl Handle for PosigramWatcher {
    const TAG: [u8; 4] = *b"wtch";
    const BYTES: usize = (size_of::<Self>() + 40).next_multiple_of(8);
}

/// The bytes that [`place`] takes.
const fn bytes_for<T>() -> usize {
    size_of::<T>() + align_of::<T>() - 4
}

/// Takes the room for a `T`.
fn place<T>(arena: &mut Arena<'static>) -> crate::Result<&'static mut MaybeUninit<T>> {
    let words = arena.take::<u32>(bytes_for::<T>() / 4)?.as_mut_ptr();
    // SAFETY: the words are ours, and hold a `T` from their first address that is aligned for one.
    Ok(unsafe { &mut *words.map_addr(|at| at.next_multiple_of(align_of::<T>())).cast() })
}

unsafe fn create(
    (memory, size): (*mut c_void, usize),
    settings: *const PosigramWatcherSettings,
    watcher: *mut *mut PosigramWatcher,
    begin: impl FnOnce(&mut Watcher<'static>, Arena<'static>, &Settings) -> crate::Result<()>,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let settings = &match read_settings(settings) {
            Ok(settings) => settings,
            Err(refusal) => return refusal,
        };
        let start = |mut arena: Arena<'static>| {
            arena.require(bytes_for::<Watcher>().saturating_add(Watcher::memory_for(*settings)))?;
            let watcher = Watcher::blank_in(place(&mut arena)?);
            begin(watcher, arena, settings).map(|()| watcher)
        };
        handle::occupy(memory, size, watcher, |handle, arena| {
            handle.write(PosigramWatcher(Part::Whole(noting_need(memory, size, start(arena))?)));
            Ok(())
        })
    }
}

/// Runs `$body` with whichever part learns.
macro_rules! learning {
    ($handle:expr, |$part:ident| $body:expr) => {
        handle::alone($handle, |this: &mut PosigramWatcher| match &mut this.0 {
            Part::Whole($part) => $body,
            Part::Trainer($part) => $body,
            Part::Checker(_) => Err(Status::WrongOrder),
        })
    };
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
        output(size)?
            .write((PosigramWatcher::BYTES + bytes_for::<Watcher>()).saturating_add(tables));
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

/// Goes on learning from what `posigram_watcher_save` wrote, and first makes a model of that. Bytes after
/// its end are ignored.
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
            Ok(snapshot) => create((memory, size), settings, watcher, |it, arena, settings| {
                it.resume(arena, settings, snapshot)
            }),
        }
    }
}

/// The bytes that `posigram_watcher_split` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_split_memory(
    watcher: *mut PosigramWatcher,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::alone(watcher, |PosigramWatcher(part)| {
            let Part::Whole(whole) = part else { return Err(Status::WrongOrder) };
            output(size)?.write(
                PosigramWatcher::BYTES + bytes_for::<Link>() + Link::memory_for(whole.settings()),
            );
            Ok(())
        })
    }
}

/// Splits a watcher, so that an interrupt can check events while a task learns. The two share no lock.
///
/// `checker` gets the half for the interrupt, which needs `memory` too. It takes `_push`, `_push_frame`,
/// `_tick`, `_closed`, `_end`, `_gap`, `_gap_in` and `_abandon`. `watcher` becomes the half for the task,
/// and takes `_step`, `_advance`, `_status`, `_save` and `_save_model`. A call on the other half gives
/// `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_split(
    watcher: *mut PosigramWatcher,
    memory: *mut c_void,
    size: usize,
    checker: *mut *mut PosigramWatcher,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to be no part of the watcher's.
    unsafe {
        handle::alone(watcher, |PosigramWatcher(part)| {
            let Part::Whole(whole) = part else { return Err(Status::WrongOrder) };
            let settings = whole.settings();
            let own =
                PosigramWatcher::BYTES + bytes_for::<Watcher>() + Watcher::memory_for(settings);
            check_range_apart(watcher.addr(), own, memory, size)?;
            let whole: *mut Watcher<'static> = *whole;
            let split = |mut arena: Arena<'static>| {
                arena.require(bytes_for::<Link>() + Link::memory_for(settings))?;
                // Once this succeeds, the halves take the place of the reference to the whole.
                (*whole).split_in(place(&mut arena)?.write(Link::new()), arena)
            };
            match handle::occupy(memory, size, checker, |handle, arena| {
                let (checker, trainer) = noting_need(memory, size, split(arena))?;
                *part = Part::Trainer(trainer);
                handle.write(PosigramWatcher(Part::Checker(checker)));
                Ok(())
            }) {
                Status::Ok => Ok(()),
                refusal => Err(refusal),
            }
        })
    }
}

/// Does some of the pending work, as `posigram_learner_step` does, and says whether any is left. While it
/// learns, call it whenever there is time. If a model does not fit, it gives
/// `POSIGRAM_AUTOMATON_DOES_NOT_FIT`, keeps the last one, and goes on learning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_step(
    watcher: *mut PosigramWatcher,
    budget: u32,
    pending: *mut bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { learning!(watcher, |part| Ok(_ = output(pending)?.write(part.step(budget)?))) }
}

/// Ends learning. The last model is work for `posigram_watcher_step`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_advance(watcher: *mut PosigramWatcher) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        learning!(watcher, |part| {
            part.advance();
            Ok(())
        })
    }
}

/// Says how far the watcher has come.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_status(
    watcher: *const PosigramWatcher,
    status: *mut PosigramWatcherStatus,
) -> Status {
    let report = |all: crate::live::Status| PosigramWatcherStatus {
        size: 0,
        phase: all.phase as u32,
        events: all.events,
        skipped: all.skipped,
        evicted: all.evicted,
        models: all.models,
        tried: all.tried,
        alarms: all.alarms,
        homeless: all.homeless,
        dropped: all.dropped,
        is_crowded: all.is_crowded.into(),
    };
    // SAFETY: the caller vouches for the pointers, and a handle lies in a block that can be written.
    unsafe { learning!(watcher.cast_mut(), |part| write_report(status, report(part.status()))) }
}

/// Hands a snapshot of all that it has learned to `write`, in pieces. While work is pending it may give
/// `POSIGRAM_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_save(
    watcher: *mut PosigramWatcher,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { learning!(watcher, |part| Ok(part.save(sink(write, context)?)?)) }
}

/// Hands the model that it watches with to `write`, as a `.dfa` file. Until learning is over, it gives
/// `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_save_model(
    watcher: *mut PosigramWatcher,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { learning!(watcher, |part| Ok(part.model()?.save(sink(write, context)?)?)) }
}
