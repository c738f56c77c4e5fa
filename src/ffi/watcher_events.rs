//! What C tells a watcher, or its half for an interrupt, of the traffic.

use super::Status;
use super::arguments::{array, output};
use super::handle;
use super::live::{PosigramAlarm, PosigramIncident, verdict};
use super::watcher::{Part, PosigramWatcher};
use crate::live::{Event, Note, Phase};

/// It is the one copy of the checks, which all the calls share.
#[inline(never)]
unsafe fn tell(watcher: *mut PosigramWatcher, note: &Note, alarm: *mut PosigramAlarm) -> Status {
    if !alarm.is_aligned() {
        return Status::Misaligned;
    }
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::alone(watcher, |this| match &mut this.0 {
            Part::Whole(whole) => {
                whole.note(*note)?;
                verdict(&mut whole.monitor, alarm)
            }
            Part::Checker(checker) => {
                checker.note(*note);
                verdict(checker.monitor, alarm)
            }
            Part::Trainer(_) => Err(Status::WrongOrder),
        })
    }
}

/// Takes an event, as `posigram_live_monitor_push` does, and keeps it to learn from. It never waits: if
/// learning is behind, that skips the event as a gap. While a whole watcher learns, a new key that there
/// is no room for gives `POSIGRAM_TOO_MANY_KEYS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_push(
    watcher: *mut PosigramWatcher,
    key: u32,
    time: u32,
    case_id: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { tell(watcher, &Note::Event(Event { key, time, case: case_id }, None), alarm) }
}

/// The same with the bytes that came with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_push_frame(
    watcher: *mut PosigramWatcher,
    key: u32,
    time: u32,
    case_id: u32,
    payload: *const u8,
    length: usize,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        match array(payload, length) {
            Ok(payload) => tell(
                watcher,
                &Note::Event(Event { key, time, case: case_id }, Some(payload)),
                alarm,
            ),
            Err(refusal) => refusal,
        }
    }
}

/// Ends a case, as `posigram_live_monitor_end` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_end(
    watcher: *mut PosigramWatcher,
    case_id: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { tell(watcher, &Note::End(case_id), alarm) }
}

/// Says that events of any case were lost here. No edge and no alarm comes of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_gap(watcher: *mut PosigramWatcher) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(watcher, &Note::Gap, core::ptr::null_mut()) }
}

/// Says that events of one case were lost here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_gap_in(
    watcher: *mut PosigramWatcher,
    case_id: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(watcher, &Note::GapIn(case_id), core::ptr::null_mut()) }
}

/// Drops a case, and what the learner has not yet taken of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_abandon(
    watcher: *mut PosigramWatcher,
    case_id: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(watcher, &Note::Abandon(case_id), core::ptr::null_mut()) }
}

/// Says what time it is, as `posigram_live_monitor_tick` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_tick(
    watcher: *mut PosigramWatcher,
    now: u32,
    alarm: *mut PosigramAlarm,
) -> Status {
    if !alarm.is_aligned() {
        return Status::Misaligned;
    }
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::alone(watcher, |this| match &mut this.0 {
            Part::Whole(whole) => {
                whole.note_time(now);
                verdict(&mut whole.monitor, alarm)
            }
            Part::Checker(checker) => {
                checker.note_time(now);
                verdict(checker.monitor, alarm)
            }
            Part::Trainer(_) => Err(Status::WrongOrder),
        })
    }
}

/// Gives an incident that has ended, as `posigram_live_monitor_closed` does. One of an earlier model is
/// never told.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_closed(
    watcher: *mut PosigramWatcher,
    incident: *mut PosigramIncident,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::alone(watcher, |this| {
            let place = output(incident)?;
            let closed = match &mut this.0 {
                Part::Whole(whole) => whole.closed(),
                Part::Checker(checker) => checker.closed(),
                Part::Trainer(_) => return Err(Status::WrongOrder),
            };
            closed
                .map(|closed| place.write(closed.into()))
                .map_or(Ok(()), |_| Err(Status::Rejected))
        })
    }
}

/// Says whether it has its finished model. For the half of an interrupt, that is whether its last verdict
/// came from that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_watcher_is_watching(
    watcher: *mut PosigramWatcher,
    is_watching: *mut bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::alone(watcher, |this| {
            output(is_watching)?.write(match &this.0 {
                Part::Whole(whole) => whole.status().phase == Phase::Watching,
                Part::Checker(checker) => checker.is_watching(),
                Part::Trainer(trainer) => trainer.status().phase == Phase::Watching,
            });
            Ok(())
        })
    }
}
