//! The default learner, for C.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use super::arguments::{
    Growable, array, check_apart, check_state, noting_need, output, read_options, write_report,
};
use super::callback::{PosigramWrite, sink};
use super::handle::{self, Handle};
use super::lease::Lease;
use super::view::PosigramModel;
use super::{Outcome, Status, status};
use crate::learner::{Learner, Settings};
use crate::limits::check_symbol;
use crate::memory::Arena;
use crate::{Dfa, State, Symbol, model};

/// Among the symbols of many traces, the end of one.
pub const POSIGRAM_END_OF_TRACE: u16 = 65535;

/// An edge with a lower count than this rests on thin evidence.
pub const POSIGRAM_THIN_COUNT: u32 = 10;

const _: () = assert!(POSIGRAM_THIN_COUNT == model::THIN_COUNT);

/// What can be chosen. Zeroes, or a null pointer for the whole, give the defaults.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramLearnerSettings {
    /// The size of this struct.
    pub size: u32,
    /// Unless zero, where a trace stops says nothing, and the model accepts every prefix.
    pub open_ended: u32,
    /// About the chance that one test tells a state from itself, from 1e-12 to 0.5. A lower value
    /// merges more. Zero means 0.05.
    pub risk: f32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramLearnerSettings {}

/// What a learner has been given, and what it has kept.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramLearnerStats {
    /// The size of this struct.
    pub size: u32,
    /// 1 if the automaton outgrew the block, so that states were merged although they differ.
    pub crowded: u32,
    /// The good traces that have ended.
    pub traces: u64,
    /// The symbols in good traces.
    pub symbols: u64,
    /// The traces labelled bad.
    pub bad_traces: u64,
    /// The symbols and ends of traces of which at most a count remains. While this is zero, the
    /// model accepts every good trace.
    pub forgotten: u64,
    /// The bytes of the block that hold evidence or that the latest work needed.
    pub memory_used: usize,
    /// The bytes that `posigram_learner_save` would write.
    pub snapshot_size: usize,
    /// 1 if the bound on the states made the latest model merge states that differ.
    pub bounded: u32,
    /// About how many of the forgotten traces the latest model rejects.
    pub lost: u32,
    /// One more than the highest symbol that has been given a request, or else zero.
    pub mealy_symbols: usize,
    /// The events and ends that the latest model leaves out as noise.
    pub set_aside: u64,
    /// 1 if the latest model is about as long as the labels that it explains, so that it may do little
    /// better than chance on other traces.
    pub memorised: u32,
    /// 1 if the block has room for the largest automaton that the learner can hold.
    pub at_limits: u32,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramLearnerStats {}

/// How far to trust a model.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PosigramLearnerTrust {
    /// The size of this struct.
    pub size: u32,
    /// An estimate of the chance that the model rejects the next good trace.
    pub rejection_chance: f32,
    /// How many edges have a count below `POSIGRAM_THIN_COUNT`.
    pub thin_edges: usize,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramLearnerTrust {}

/// The default learner.
pub struct PosigramLearner(Learner<'static>);

impl Handle for PosigramLearner {
    const TAG: [u8; 4] = *b"lrnr";
    const BYTES: usize = crate::learner::HANDLE;
    const LEAST: usize = Learner::SMALLEST_BLOCK;
}

// Here `cargo check` sees it too.
const _: () = assert!(handle::fits::<PosigramLearner>(), "raise learner::HANDLE");

/// It is out of line, so that its temporaries have left the stack before the learner starts.
#[inline(never)]
fn blank(place: &mut MaybeUninit<PosigramLearner>) -> &mut Learner<'static> {
    &mut place.write(PosigramLearner(Learner::blank())).0
}

/// Puts a blank learner at the head of `memory`, and lets `start` give it the rest.
unsafe fn create(
    memory: *mut c_void,
    size: usize,
    learner: *mut *mut PosigramLearner,
    start: impl FnOnce(&mut Learner<'static>, Arena<'static>) -> crate::Result<()>,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::occupy(memory, size, learner, |place, arena| {
            noting_need(memory, size, start(blank(place), arena))
        })
    }
}

unsafe fn change(
    learner: *mut PosigramLearner,
    body: impl FnOnce(&mut Learner<'static>) -> Outcome,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::change(learner, |this| body(&mut this.0)) }
}

/// The ways to work towards a model.
enum Task {
    Request,
    Step(u32),
    /// Make all of it, and lend it.
    Lend,
}

/// Does `task`, unless a model is lent. That leaves no work, and must stay good.
#[inline(never)]
unsafe fn work(learner: *mut PosigramLearner, task: Task) -> Outcome {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        handle::unless_lending(learner, |PosigramLearner(learner), lease| {
            match task {
                Task::Request => learner.request_model()?,
                Task::Step(budget) => _ = learner.step(budget)?,
                Task::Lend => learner.make_model().and_then(|()| lend(learner, lease))?,
            }
            Ok(())
        })
    }
}

/// It is out of line, so that the model takes no room on the stack while it is made.
#[inline(never)]
fn lend(learner: &Learner, lease: &mut Lease) -> crate::Result<()> {
    lease.grant_learned(&learner.finished_model()?, learner.settings().open_ended);
    Ok(())
}

/// The bytes in a block that has room for an automaton of `edges` edges, and that forgets nothing
/// of `traces` traces with `symbols` symbols in all, each below `alphabet`.
///
/// A stream of any length can be learned in the block for no traces and ten symbols an edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_memory(
    edges: usize,
    alphabet: usize,
    traces: usize,
    symbols: usize,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?.write(Learner::memory_for(edges, alphabet, traces, symbols));
        Ok(())
    })
}

/// Starts a learner in `memory`, which must have at least 2048 bytes. `settings` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_create(
    memory: *mut c_void,
    size: usize,
    settings: *const PosigramLearnerSettings,
    learner: *mut *mut PosigramLearner,
) -> Status {
    // SAFETY: the caller vouches for the settings.
    let given = match unsafe { read_options(settings) } {
        Ok(given) => given,
        Err(refusal) => return refusal,
    };
    let risk = if given.risk.to_bits() == 0 { Settings::default().risk } else { given.risk };
    let settings = Settings { open_ended: given.open_ended != 0, risk };
    // SAFETY: the caller vouches for the pointers.
    unsafe { create(memory, size, learner, |learner, arena| learner.start(arena, settings)) }
}

/// Bounds the states of the models from now on. Where the traces tell more states apart, the
/// busiest are kept, and `bounded` in the learner's stats says so. Zero gives
/// `POSIGRAM_INVALID_SETTING`, and pending work `POSIGRAM_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_set_max_states(
    learner: *mut PosigramLearner,
    states: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.set_max_states(states)?)) }
}

/// From now on, rare edges that dropped, repeated, swapped or stray events explain are left out of
/// the model. `share` is the share of the events that is noise, from 1e-9 to 0.2, or zero to have it
/// estimated. Any other gives `POSIGRAM_INVALID_SETTING`, and pending work `POSIGRAM_BUSY`.
///
/// Firmware without an operating system must call this again after `posigram_learner_restore`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_set_noise(
    learner: *mut PosigramLearner,
    share: f32,
) -> Status {
    let share = (share.to_bits() != 0).then_some(share);
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.set_noise(share)?)) }
}

/// Whether the models from now on have contexts, which only scores heed. They have by default, except
/// in firmware without an operating system. Pending work gives `POSIGRAM_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_set_contexts(
    learner: *mut PosigramLearner,
    are_wanted: bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.set_contexts(are_wanted)?)) }
}

/// Takes a good trace, or the rest of one. If a symbol is out of range, none is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_feed(
    learner: *mut PosigramLearner,
    trace: *const Symbol,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.feed(array(trace, length)?)?)) }
}

/// Takes a good trace that occurred `count` times. Inside a trace it gives `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_feed_counted(
    learner: *mut PosigramLearner,
    trace: *const Symbol,
    length: usize,
    count: u32,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.feed_counted(array(trace, length)?, count)?)) }
}

/// Takes a stretch of good traffic, in which `POSIGRAM_END_OF_TRACE` ends each trace. It may stop
/// inside a trace. If a symbol is out of range, none is taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_feed_many(
    learner: *mut PosigramLearner,
    symbols: *const Symbol,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        change(learner, |learner| {
            let symbols = array(symbols, length)?.iter().copied();
            symbols.clone().filter(|&s| s != POSIGRAM_END_OF_TRACE).try_for_each(check_symbol)?;
            for symbol in symbols {
                if symbol == POSIGRAM_END_OF_TRACE { learner.end() } else { learner.push(symbol) }?;
            }
            Ok(())
        })
    }
}

/// Takes a trace that the model must reject. Bad traces are never forgotten: when they would fill
/// their share of the block, this gives `POSIGRAM_BLOCK_TOO_SMALL`. Inside a good trace it gives
/// `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_feed_bad(
    learner: *mut PosigramLearner,
    trace: *const Symbol,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let trace = array(trace, length)?;
        handle::change_noting_need(learner, 0, |this| this.0.feed_bad(trace))
    })
}

/// Says that `symbol` stands for a response to the request with this number, which makes the model
/// a Mealy machine: no state has two symbols of one request. Call it once for each symbol, best
/// before that is fed, and number the symbols densely. It fails as `posigram_learner_feed_bad` does.
///
/// If two good traces have the same requests and different responses, `posigram_learner_model`
/// gives `POSIGRAM_CONFLICTING_RESPONSES`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_set_request(
    learner: *mut PosigramLearner,
    symbol: Symbol,
    request: Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointer.
    status(|| unsafe {
        handle::change_noting_need(learner, 0, |this| this.0.set_request(symbol, request))
    })
}

/// Takes the next symbol of a good trace, after doing whatever work is due.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_push(
    learner: *mut PosigramLearner,
    symbol: Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.push(symbol)?)) }
}

/// Ends a good trace, after doing whatever work is due.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_end(learner: *mut PosigramLearner) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.end()?)) }
}

/// Takes the next symbol at once. While work is pending it gives `POSIGRAM_BUSY` and does not take
/// the symbol: call `posigram_learner_step`, and offer the symbol again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_try_push(
    learner: *mut PosigramLearner,
    symbol: Symbol,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::offer(learner, |this| this.0.try_push(symbol)) }
}

/// Ends a good trace at once, or gives `POSIGRAM_BUSY` as `posigram_learner_try_push` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_try_end(learner: *mut PosigramLearner) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::offer(learner, |this| this.0.try_end()) }
}

/// Says that events were lost here, after doing whatever work is due. What comes next is learned from
/// once the learner has found the state again, so the gap makes no edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_gap(learner: *mut PosigramLearner) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.gap()?)) }
}

/// The same at once, or `POSIGRAM_BUSY` as from `posigram_learner_try_push`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_try_gap(learner: *mut PosigramLearner) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.try_gap()?)) }
}

/// Takes back the trace that has not ended, as far as it has come since the last gap, after doing
/// whatever work is due.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_abandon(learner: *mut PosigramLearner) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.abandon()?)) }
}

/// The same at once, or `POSIGRAM_BUSY` as from `posigram_learner_try_push`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_try_abandon(learner: *mut PosigramLearner) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { change(learner, |learner| Ok(learner.try_abandon()?)) }
}

/// Asks `posigram_learner_step` to make the model, so that `posigram_learner_model` then returns
/// at once. While other work is pending it gives `POSIGRAM_BUSY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_request_model(learner: *mut PosigramLearner) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe { work(learner, Task::Request) })
}

/// Does some of the pending work, and says whether any is left. A unit of `budget` is some tens of
/// thousands of instructions, and zero counts as one. It fails only in making a model, as
/// `posigram_learner_model` does, and no work is pending then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_step(
    learner: *mut PosigramLearner,
    budget: u32,
    pending: *mut bool,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let pending = output(pending)?;
        work(learner, Task::Step(budget))?;
        pending.write(handle::get(learner)?.0.is_busy());
        Ok(())
    })
}

/// The model of all that has been fed. It lies in the learner's block, with its counts. Once
/// the learner is fed again, it gives `POSIGRAM_STALE_MODEL`. To keep it, copy or save it.
///
/// It gives `POSIGRAM_AUTOMATON_DOES_NOT_FIT` if the block has no room for the edges that the
/// traces need, and `POSIGRAM_CONFLICTING_LABELS` if a trace is both good and bad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_model(
    learner: *mut PosigramLearner,
    model: *mut PosigramModel,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let model = output(model)?;
        work(learner, Task::Lend)?;
        model.write(PosigramModel::of_lease(handle::lease(learner)));
        Ok(())
    })
}

/// Says how far to trust the model, which it makes first if need be.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_trust(
    learner: *mut PosigramLearner,
    trust: *mut PosigramLearnerTrust,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        work(learner, Task::Lend)?;
        let model = (*handle::lease(learner)).model();
        let (rejection_chance, thin_edges) = (model.rejection_chance(), model.thin_edges());
        write_report(trust, PosigramLearnerTrust { size: 0, rejection_chance, thin_edges })
    })
}

/// How often the good traces read `symbol` in a state of the model, which it makes first if need
/// be. For `POSIGRAM_END_OF_TRACE`, how many ended there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_count(
    learner: *mut PosigramLearner,
    state: State,
    symbol: Symbol,
    count: *mut u32,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let count = output(count)?;
        work(learner, Task::Lend)?;
        let model = (*handle::lease(learner)).model();
        check_count(model.dfa(), state, symbol)?;
        count.write(match symbol {
            POSIGRAM_END_OF_TRACE => model.end_count(state),
            _ => model.count(state, symbol),
        });
        Ok(())
    })
}

/// Says what the learner has been given, and what it has kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_stats(
    learner: *const PosigramLearner,
    stats: *mut PosigramLearnerStats,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::read(learner, |this| write_report(stats, stats_of(&this.0))) }
}

pub(super) fn stats_of(learner: &Learner) -> PosigramLearnerStats {
    let known = learner.stats();
    PosigramLearnerStats {
        size: 0,
        crowded: known.crowded.into(),
        traces: known.traces,
        symbols: known.symbols,
        bad_traces: known.bad_traces,
        forgotten: known.forgotten,
        memory_used: known.memory_used,
        snapshot_size: learner.snapshot_size(),
        bounded: known.bounded.into(),
        lost: known.lost,
        mealy_symbols: known.mealy_symbols,
        set_aside: known.set_aside.into(),
        memorised: known.memorised.into(),
        at_limits: known.at_limits.into(),
    }
}

/// Hands a snapshot of the learner to `write`, in pieces. While work is pending it gives
/// `POSIGRAM_BUSY`, and if `write` stops it, `POSIGRAM_WRITE_FAILED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_save(
    learner: *mut PosigramLearner,
    write: PosigramWrite,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::inspect(learner, |this| Ok(this.0.save(sink(write, context)?)?)) }
}

/// Resumes from a snapshot, with its settings. Bytes after its end are ignored. In a block of the
/// same size, the learner goes on exactly as the saved one would have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_learner_restore(
    memory: *mut c_void,
    size: usize,
    snapshot: *const u8,
    snapshot_size: usize,
    learner: *mut *mut PosigramLearner,
) -> Status {
    // SAFETY: the caller vouches for the snapshot.
    let given = unsafe { array(snapshot, snapshot_size) };
    match given.and_then(|snapshot| check_apart(snapshot, memory, size).map(|()| snapshot)) {
        Err(refusal) => refusal,
        // SAFETY: the caller vouches for the block, which is checked not to hold the snapshot.
        Ok(snapshot) => unsafe {
            create(memory, size, learner, |learner, arena| learner.resume(arena, snapshot))
        },
    }
}

/// Checks the state, and the symbol or end, that a count is asked for.
#[inline(always)]
pub(super) fn check_count(dfa: Dfa, state: State, symbol: Symbol) -> Outcome {
    check_state(dfa, state)?;
    if symbol != POSIGRAM_END_OF_TRACE {
        check_symbol(symbol)?;
    }
    Ok(())
}
