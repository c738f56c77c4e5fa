//! Learning from traffic, for C.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use bytemuck::Contiguous;

use super::arguments::{
    Growable, array, block, check_apart, noting_need, output, read_options, string, write_report,
};
use super::callback::{PosigramWrite, sink};
use super::details::POSIGRAM_MODE_SESSIONS;
use super::file::{saved_size, store};
use super::handle::{self, Handle};
use super::learner::{POSIGRAM_END_OF_TRACE, PosigramLearnerStats, stats_of};
use super::model::traces;
use super::symbols::PosigramName;
use super::view::PosigramModel;
use super::{Outcome, Status, status};
use crate::memory::{Arena, words};
use crate::model::Mode;
use crate::traffic::{Room, Senders, Settings, Stats, Traffic};
use crate::{Error, Symbol};

/// All traffic is that of one sender.
pub const POSIGRAM_SENDERS_ONE: u32 = 0;
/// Each symbol is a sender. In a stream that leaves no order to learn, only timing and payloads.
pub const POSIGRAM_SENDERS_EACH: u32 = 1;
/// The bits of a key that are set in `sender_mask` tell its sender.
pub const POSIGRAM_SENDERS_MASK: u32 = 2;
/// The event `E` of the sender `S` is called `E@S`, or just `E` if the two are the same.
pub const POSIGRAM_SENDERS_NAMED: u32 = 3;

/// What is learned, and how much room there is for it. Zeroes, or a null pointer for the whole, give
/// the defaults, which learn the order of events in sessions.
///
/// For a CAN bus, choose `POSIGRAM_MODE_STREAM`, `POSIGRAM_SENDERS_EACH`, timing and a payload of 8.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramTrafficSettings {
    /// The size of this struct.
    pub size: u32,
    /// One of `POSIGRAM_MODE_*`.
    pub mode: u32,
    /// One of `POSIGRAM_SENDERS_*`. Each sender has a machine of its own.
    pub senders: u32,
    /// The mask for `POSIGRAM_SENDERS_MASK`.
    pub sender_mask: u32,
    /// Unless zero, it learns limits on times and loops.
    pub timing: u32,
    /// The nanoseconds in a tick of the events' times: 1,000.
    pub tick_nanos: u32,
    /// In how many bytes of each payload to look for fields, up to 64. That takes a stream of one case.
    pub payload: u32,
    /// As in `PosigramLearnerSettings`.
    pub risk: f32,
    /// The most symbols: 32.
    pub symbols: u32,
    /// The bytes in all their names: none.
    pub text: u32,
    /// The most senders, if a mask or names tell them apart: 32.
    pub most_senders: u32,
    /// The most cases that are open at once: 1.
    pub cases: u32,
    /// The most pairs of symbols whose times are measured: 128. Others get no limits.
    pub pairs: u32,
    /// The most events that wait for the learner, at least 16: 256. Senders and open cases wait there
    /// for their turn.
    pub queue: u32,
    /// The bytes in the learner's block: 8 KiB.
    pub learner_bytes: u32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramTrafficSettings {}

impl PosigramTrafficSettings {
    /// A caller's settings, as the library has them.
    pub(super) unsafe fn read(settings: *const Self) -> Outcome<(Settings, Room)> {
        // SAFETY: the caller vouches for the pointer.
        let given = unsafe { read_options(settings) }?;
        let (usual, room) = (Settings::default(), Room::default());
        let or = |number: u32, usual: usize| if number == 0 { usual } else { number as usize };
        let mode = given.mode.saturating_sub(POSIGRAM_MODE_SESSIONS).try_into().ok();
        let settings = Settings {
            mode: mode.and_then(Mode::from_integer).ok_or(Status::InvalidSetting)?,
            senders: match given.senders {
                POSIGRAM_SENDERS_ONE => Senders::One,
                POSIGRAM_SENDERS_EACH => Senders::Each,
                POSIGRAM_SENDERS_MASK => Senders::Mask(given.sender_mask),
                POSIGRAM_SENDERS_NAMED => Senders::Named,
                _ => return Err(Status::InvalidSetting),
            },
            timing: given.timing != 0,
            tick_nanos: if given.tick_nanos == 0 { usual.tick_nanos } else { given.tick_nanos },
            payload: given.payload as usize,
            risk: if given.risk.to_bits() == 0 { usual.risk } else { given.risk },
        };
        let room = Room {
            symbols: or(given.symbols, room.symbols),
            text: given.text as usize,
            senders: or(given.most_senders, room.senders),
            cases: or(given.cases, room.cases),
            pairs: or(given.pairs, room.pairs),
            queue: or(given.queue, room.queue),
            learner: or(given.learner_bytes, room.learner),
        };
        Ok((settings, room))
    }

    /// Makes a caller's settings learn as `learned` do, in the room that they have.
    unsafe fn adopt(settings: *mut Self, learned: Settings) -> Outcome {
        let (senders, sender_mask) = match learned.senders {
            Senders::One => (POSIGRAM_SENDERS_ONE, 0),
            Senders::Each => (POSIGRAM_SENDERS_EACH, 0),
            Senders::Mask(mask) => (POSIGRAM_SENDERS_MASK, mask),
            Senders::Named => (POSIGRAM_SENDERS_NAMED, 0),
        };
        let Settings { mode, timing, tick_nanos, payload, risk, .. } = learned;
        let (mode, timing, payload) =
            (POSIGRAM_MODE_SESSIONS + mode as u32, timing.into(), payload as u32);
        // SAFETY: the caller vouches for the pointer.
        unsafe {
            let room = read_options(settings)?;
            let both =
                Self { mode, senders, sender_mask, timing, tick_nanos, payload, risk, ..room };
            write_report(settings, both)
        }
    }
}

/// What traffic has been given.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramTrafficStats {
    /// The size of this struct.
    pub size: u32,
    /// How many symbols it has.
    pub symbols: u32,
    /// The events of good traffic.
    pub events: u64,
    /// The good traces that have ended, or the recordings of a stream that have begun.
    pub traces: u64,
    /// How long the recordings of a timed stream are, in ticks, without the pauses of all traffic.
    pub ticks: u64,
    /// The events that the learner missed, since it was behind when they were offered.
    pub skipped: u64,
    /// The cases that had to make way for others, and went on as after a gap.
    pub evicted: u64,
    /// What stands between request and response. It is empty unless it learns a Mealy machine.
    pub separator: PosigramName,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers and a raw pointer.
unsafe impl Growable for PosigramTrafficStats {}

/// Learns a model from events: recordings, gaps, cases, senders, times and payloads.
pub struct PosigramTraffic(Traffic<'static>);

impl Handle for PosigramTraffic {
    const TAG: [u8; 4] = *b"trfc";
    const BYTES: usize = (size_of::<Self>() + 40).next_multiple_of(8);
}

/// It is out of line, so that its temporaries have left the stack before the traffic starts.
#[inline(never)]
fn blank(place: &mut MaybeUninit<PosigramTraffic>) -> &mut Traffic<'static> {
    &mut place.write(PosigramTraffic(Traffic::blank())).0
}

/// Puts blank traffic at the head of `memory`, and lets `start` give it the rest.
unsafe fn create(
    (memory, size): (*mut c_void, usize),
    settings: *const PosigramTrafficSettings,
    traffic: *mut *mut PosigramTraffic,
    start: impl FnOnce(&mut Traffic<'static>, Arena<'static>, &Settings, &Room) -> crate::Result<()>,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        match &PosigramTrafficSettings::read(settings) {
            Err(refusal) => *refusal,
            Ok((settings, room)) => handle::occupy(memory, size, traffic, |place, arena| {
                noting_need(memory, size, start(blank(place), arena, settings, room))
            }),
        }
    }
}

#[inline(always)]
unsafe fn update(
    traffic: *mut PosigramTraffic,
    body: impl FnOnce(&mut Traffic<'static>) -> Outcome,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { handle::update(traffic, |this| body(&mut this.0)) }
}

/// The same for a call that cannot fail.
unsafe fn tell(traffic: *mut PosigramTraffic, body: impl FnOnce(&mut Traffic<'static>)) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        update(traffic, |traffic| {
            body(traffic);
            Ok(())
        })
    }
}

/// The same for a call that has one result.
#[inline(always)]
unsafe fn ask<T>(
    traffic: *mut PosigramTraffic,
    answer: *mut T,
    body: impl FnOnce(&mut Traffic<'static>) -> Outcome<T>,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        update(traffic, |traffic| {
            let place = output(answer)?;
            place.write(body(traffic)?);
            Ok(())
        })
    }
}

/// The bytes that `posigram_traffic_create` and `posigram_traffic_restore` need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_memory(
    settings: *const PosigramTrafficSettings,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let (settings, room) = PosigramTrafficSettings::read(settings)?;
        let tables = Traffic::memory_for(&settings, &room);
        output(size)?.write(PosigramTraffic::BYTES.saturating_add(tables));
        Ok(())
    })
}

/// Starts traffic that has had no event. `settings` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_create(
    memory: *mut c_void,
    size: usize,
    settings: *const PosigramTrafficSettings,
    traffic: *mut *mut PosigramTraffic,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { create((memory, size), settings, traffic, Traffic::start) }
}

/// Goes on from a snapshot. `settings` must learn what it has learned, and may have any room that
/// holds it. The snapshot of a learner will do too, if they agree on whether traces are sessions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_restore(
    memory: *mut c_void,
    size: usize,
    settings: *const PosigramTrafficSettings,
    snapshot: *const u8,
    snapshot_size: usize,
    traffic: *mut *mut PosigramTraffic,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked not to hold the snapshot.
    unsafe {
        let given = array(snapshot, snapshot_size);
        match given.and_then(|snapshot| check_apart(snapshot, memory, size).map(|()| snapshot)) {
            Err(refusal) => refusal,
            Ok(snapshot) => {
                create((memory, size), settings, traffic, |it, arena, settings, room| {
                    it.resume(arena, settings, room, snapshot)
                })
            }
        }
    }
}

/// Sets the fields of `settings` from `mode` to `risk` as a snapshot of traffic has them. That of a
/// learner has none, and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_saved_settings(
    snapshot: *const u8,
    snapshot_size: usize,
    settings: *mut PosigramTrafficSettings,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(settings)?;
        let saved = Settings::saved(array(snapshot, snapshot_size)?)?;
        saved.map_or(Ok(()), |saved| PosigramTrafficSettings::adopt(settings, saved))
    })
}

/// Sets the same fields so that they give a model of the same kind as this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_settings_of(
    model: *const PosigramModel,
    settings: *mut PosigramTrafficSettings,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        PosigramTrafficSettings::adopt(settings, Settings::of(&PosigramModel::whole(model)?))
    })
}

/// As `posigram_learner_set_max_states`. With several senders, the bound is for all of them together.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_set_max_states(
    traffic: *mut PosigramTraffic,
    states: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { update(traffic, |traffic| Ok(traffic.configure(|it| it.set_max_states(states))?)) }
}

/// As `posigram_learner_set_noise`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_set_noise(
    traffic: *mut PosigramTraffic,
    share: f32,
) -> Status {
    let share = (share.to_bits() != 0).then_some(share);
    // SAFETY: the caller vouches for the pointer.
    unsafe { update(traffic, |traffic| Ok(traffic.configure(|it| it.set_noise(share))?)) }
}

/// As `posigram_learner_set_contexts`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_set_contexts(
    traffic: *mut PosigramTraffic,
    are_wanted: bool,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { update(traffic, |traffic| Ok(traffic.configure(|it| it.set_contexts(are_wanted))?)) }
}

/// Makes the model a Mealy machine. The name of each symbol is then a request, `separator` and its
/// response, or gives `POSIGRAM_NOT_MEALY`. The separator has 1 to 32 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_set_mealy(
    traffic: *mut PosigramTraffic,
    separator: *const c_char,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { update(traffic, |traffic| Ok(traffic.set_mealy(string(separator)?)?)) }
}

/// Gives new traffic the symbols, bursts and fields of `model`, so that even a short recording can add
/// to it. Pass the same model to `posigram_traffic_model`, and merge it with what that gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_teach(
    traffic: *mut PosigramTraffic,
    model: *const PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { update(traffic, |traffic| Ok(traffic.teach(&PosigramModel::whole(model)?)?)) }
}

/// The symbol of a name, which gets the next number if it is new. `key` points to its raw identifier, or
/// is null. All symbols have names or none has: otherwise it gives `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_symbol(
    traffic: *mut PosigramTraffic,
    name: *const c_char,
    length: usize,
    key: *const u32,
    symbol: *mut Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        ask(traffic, symbol, |traffic| {
            let key = array(key, usize::from(!key.is_null()))?.first().copied();
            Ok(traffic.symbol(array(name.cast::<u8>(), length)?, key)?)
        })
    }
}

/// The same for a raw identifier. Without room for it or its sender, it gives `POSIGRAM_TOO_MANY_KEYS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_symbol_of_key(
    traffic: *mut PosigramTraffic,
    key: u32,
    symbol: *mut Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { ask(traffic, symbol, |traffic| Ok(traffic.symbol_of_key(key)?)) }
}

/// The name of `symbol`, which lies in the block. It is empty if it has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_name(
    traffic: *mut PosigramTraffic,
    symbol: Symbol,
    name: *mut PosigramName,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { ask(traffic, name, |it| Ok(PosigramName::of(it.name(symbol).unwrap_or_default()))) }
}

/// Takes an event of good traffic, after doing whatever work is due. `time` is in ticks of a clock that
/// may wrap around, or zero. `case_id` tells its conversation or recording from others that are open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_push(
    traffic: *mut PosigramTraffic,
    symbol: Symbol,
    time: u32,
    case_id: u32,
    payload: *const u8,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        update(traffic, |it| Ok(it.push(symbol, time, case_id.into(), array(payload, length)?)?))
    }
}

/// The same, but it leaves all long work to `posigram_traffic_step`. While the learner is behind, it
/// misses events as in a gap, and `skipped` counts them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_offer(
    traffic: *mut PosigramTraffic,
    symbol: Symbol,
    time: u32,
    case_id: u32,
    payload: *const u8,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        update(traffic, |it| Ok(it.offer(symbol, time, case_id.into(), array(payload, length)?)?))
    }
}

/// Takes a whole good trace, or recording, that has no times and occurred `count` times. While a case
/// is open it gives `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_feed(
    traffic: *mut PosigramTraffic,
    trace: *const Symbol,
    length: usize,
    count: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { update(traffic, |traffic| Ok(traffic.feed(array(trace, length)?, count)?)) }
}

/// Takes a stretch of case 0 that has no times, in which `POSIGRAM_END_OF_TRACE` ends each trace. It may
/// begin and stop inside one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_feed_many(
    traffic: *mut PosigramTraffic,
    symbols: *const Symbol,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        update(traffic, |traffic| {
            let symbols = array(symbols, length)?;
            let ended = symbols.iter().rposition(|&it| it == POSIGRAM_END_OF_TRACE);
            let (whole, rest) =
                symbols.split_at_checked(ended.map_or(0, |at| at + 1)).unwrap_or_default();
            for trace in traces(whole) {
                match traffic.feed(trace, 1) {
                    Err(Error::WrongOrder) => {
                        trace.iter().try_for_each(|&symbol| traffic.push(symbol, 0, 0, &[]))?;
                        traffic.end(0);
                    }
                    outcome => outcome?,
                }
            }
            Ok(rest.iter().try_for_each(|&symbol| traffic.push(symbol, 0, 0, &[]))?)
        })
    }
}

/// As `posigram_learner_feed_bad`. Among several senders, give the events of the one that went wrong. A
/// trace of more than one, or of a stream, gives `POSIGRAM_INVALID_SETTING`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_feed_bad(
    traffic: *mut PosigramTraffic,
    trace: *const Symbol,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { update(traffic, |traffic| Ok(traffic.feed_bad(array(trace, length)?)?)) }
}

/// Ends a case: a trace, or a recording of a stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_end(
    traffic: *mut PosigramTraffic,
    case_id: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(traffic, |traffic| traffic.end(case_id.into())) }
}

/// Drops a case, and what the learner has not yet taken of it. Its times have been measured.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_abandon(
    traffic: *mut PosigramTraffic,
    case_id: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(traffic, |traffic| traffic.abandon(case_id.into())) }
}

/// Says that events of any case were lost here, so that no edge and no time is learned across them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_gap(traffic: *mut PosigramTraffic) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(traffic, Traffic::gap) }
}

/// Says that events of one case were lost here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_gap_in(
    traffic: *mut PosigramTraffic,
    case_id: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { tell(traffic, |traffic| traffic.gap_in(case_id.into())) }
}

/// As `posigram_learner_step`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_step(
    traffic: *mut PosigramTraffic,
    budget: u32,
    pending: *mut bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { ask(traffic, pending, |traffic| Ok(traffic.step(budget)?)) }
}

/// Asks `posigram_traffic_step` to make the automaton, so that `posigram_traffic_model` then has little
/// left to do. Until the steps have given the learner all that waits, it gives `POSIGRAM_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_request_model(traffic: *mut PosigramTraffic) -> Status {
    // SAFETY: the caller vouches for the pointer.
    unsafe { update(traffic, |traffic| Ok(traffic.request_model()?)) }
}

/// At least the bytes of the file whose limits take `work` bytes to make.
#[inline(never)]
fn file_size(traffic: &mut Traffic, work: usize) -> Outcome<usize> {
    /// The heads of all sections, the separator, and the numbers that stand alone.
    const FIXED: usize = 256;
    /// For each symbol: its key, its sender, and the length, the end and the index of its name.
    const LISTED: usize = 16;

    let mut automaton = 0;
    traffic.configure(|learner| {
        automaton = saved_size(&learner.model()?).or(Err(Error::Internal))?;
        Ok(())
    })?;
    let symbols = (0..=Symbol::MAX).take(traffic.symbols());
    let named = symbols.map(|symbol| LISTED + traffic.name(symbol).map_or(0, <[u8]>::len));
    Ok(Arena::bytes_for::<u8>(FIXED + automaton + work + named.sum::<usize>()))
}

/// Enough bytes for `posigram_traffic_model`, until the next event. It makes the automaton, and fails as
/// `posigram_learner_model` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_model_memory(
    traffic: *mut PosigramTraffic,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        ask(traffic, size, |traffic| {
            let work = traffic.memory_for_model()?;
            Ok(file_size(traffic, work)? + work)
        })
    }
}

/// Writes the model of all that it has been given in `memory`, which must lie outside its block. Learning
/// can go on afterwards. `taught` is null unless `posigram_traffic_teach` was called.
///
/// The model is a `.dfa` file at the start of `memory`, of the size that `posigram_model_copy_memory`
/// tells. The rest is free again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_model(
    traffic: *mut PosigramTraffic,
    taught: *const PosigramModel,
    memory: *mut c_void,
    size: usize,
    model: *mut PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    unsafe {
        ask(traffic, model, |traffic| {
            check_apart(core::slice::from_ref(traffic), memory, size)?;
            let taught = (!taught.is_null())
                .then(|| PosigramModel::whole_beside(taught, memory, size))
                .transpose()?;
            let (block, work) = (block(memory, size)?, traffic.memory_for_model()?);
            let front = block.len().checked_sub(words(work));
            if let Some((file, work)) = front.and_then(|front| block.split_at_mut_checked(front)) {
                let made = traffic.assemble(taught.as_ref(), Arena::new(work))?;
                if saved_size(&made)? <= size_of_val(file) {
                    return store(&made, file);
                }
            }
            let needed = file_size(traffic, work)? + work;
            noting_need(memory, size, Err(Error::BlockTooSmall { needed }))
        })
    }
}

/// Says what it has been given. `learner` may be null. Otherwise it gets the stats of the learner, which
/// are zero if there is no order to learn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_stats(
    traffic: *const PosigramTraffic,
    stats: *mut PosigramTrafficStats,
    learner: *mut PosigramLearnerStats,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::read(traffic, |PosigramTraffic(traffic)| {
            if !learner.is_null() {
                write_report(learner, traffic.learner().map(stats_of).unwrap_or_default())?;
            }
            let Stats { events, traces, ticks, skipped, evicted } = traffic.stats();
            let separator = PosigramName::of(traffic.separator().unwrap_or_default().as_bytes());
            let (size, symbols) = (0, traffic.symbols() as u32);
            let report = PosigramTrafficStats {
                size,
                symbols,
                events,
                traces,
                ticks,
                skipped,
                evicted,
                separator,
            };
            write_report(stats, report)
        })
    }
}

/// Hands a snapshot to `write`, in pieces, after doing whatever work is due. The command takes it as a
/// `--state` file. Traffic that has been taught gives `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_save(
    traffic: *mut PosigramTraffic,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::change(traffic, |this| Ok(this.0.save(sink(write, context)?)?)) }
}

/// Hands the model of a bus to `write`, as a `.dfa` file, after which the traffic is of no more use. It
/// needs no other block, so a small device can learn a larger bus. Unless the traffic is a stream with
/// `POSIGRAM_SENDERS_EACH` and payloads, it gives `POSIGRAM_INVALID_SETTING` and stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_traffic_finish(
    traffic: *mut PosigramTraffic,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::change(traffic, |this| Ok(this.0.finish(sink(write, context)?)?)) }
}
