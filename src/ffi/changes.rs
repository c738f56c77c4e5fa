//! The changes from one model to another, for C.

use core::ffi::{c_int, c_void};
use core::slice;

use super::arguments::{block, noting_need, output};
use super::view::PosigramModel;
use super::{Status, status};
use crate::model::{Change, Limit, Side};
use crate::{Error, Symbol};

/// What has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum PosigramChangeKind {
    /// The modes differ.
    Mode = 0,
    /// The symbols are not divided among senders in the same way, or only one model has senders.
    Senders = 1,
    /// Only one model has timing.
    Timing = 2,
    /// Only one has rules for payloads.
    Payloads = 3,
    /// Only one has the sender of this symbol.
    Sender = 4,
    /// Only one has this symbol.
    Symbol = 5,
    /// Only one allows the last symbol of this word.
    Edge = 6,
    /// Only one lets a trace end after this word.
    End = 7,
    /// The least time before the last edge of this word.
    LeastStep = 8,
    /// The most time before it.
    MostStep = 9,
    /// How many times in a row it may be taken.
    Loops = 10,
    /// The period of this symbol.
    Every = 11,
    /// The least time between two of its occurrences.
    LeastGap = 12,
    /// The most time between them.
    MostGap = 13,
    /// The most events in one of its bursts.
    Burst = 14,
    /// The longest pause of all traffic.
    Pause = 15,
    /// The lengths of this symbol's payloads. Bit n of a value allows n bytes.
    Lengths = 16,
    /// Its counter. A value is 256 times its byte plus its mask, or zero for none.
    Counter = 17,
    /// Its cycle, with such values.
    Cycle = 18,
    /// How many times in a row its payload may come again unchanged.
    Repeats = 19,
}

/// One difference between two models.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramChange {
    /// What has changed.
    pub kind: PosigramChangeKind,
    /// Whether it is of something that only the second model has. The word is then in that model's
    /// symbols, and otherwise in those of the first.
    pub is_added: bool,
    /// The symbol or the shortest word that it is about, if any. It lasts until the callback returns.
    pub word: *const Symbol,
    /// Its length.
    pub length: usize,
    /// A limit in the first model and in the second. Times are in nanoseconds, and `UINT64_MAX` is none.
    pub values: [u64; 2],
}

/// Takes the next change. It returns zero, or anything else to stop.
pub type PosigramTellChange =
    Option<unsafe extern "C" fn(context: *mut c_void, change: *const PosigramChange) -> c_int>;

impl PosigramChange {
    fn of(change: &Change) -> Self {
        use PosigramChangeKind as Kind;
        let place = |byte: u8, mask: u8| u16::from_be_bytes([byte, mask]).into();
        let (one, first, none) = (slice::from_ref, &Side::First, [0; 2]);
        let (kind, side, word, values): (_, _, &[Symbol], _) = match change {
            Change::Mode => (Kind::Mode, first, &[], none),
            Change::Senders => (Kind::Senders, first, &[], none),
            Change::Timing(side) => (Kind::Timing, side, &[], none),
            Change::Payloads(side) => (Kind::Payloads, side, &[], none),
            Change::Sender(side, symbol) => (Kind::Sender, side, one(symbol), none),
            Change::Symbol(side, symbol) => (Kind::Symbol, side, one(symbol), none),
            Change::Edge(side, word) => (Kind::Edge, side, word, none),
            Change::End(side, word) => (Kind::End, side, word, none),
            Change::Limit { limit, word, values } => {
                let kind = match limit {
                    Limit::LeastStep => Kind::LeastStep,
                    Limit::MostStep => Kind::MostStep,
                    Limit::Loops => Kind::Loops,
                    Limit::Every => Kind::Every,
                    Limit::LeastGap => Kind::LeastGap,
                    Limit::MostGap => Kind::MostGap,
                    Limit::Burst => Kind::Burst,
                    Limit::Pause => Kind::Pause,
                    Limit::Repeats => Kind::Repeats,
                };
                (kind, first, word, values.map(|value| value.unwrap_or(u64::MAX)))
            }
            Change::Lengths(symbol, all) => {
                (Kind::Lengths, first, one(symbol), all.map(|it| u64::from_le_bytes(it.lengths)))
            }
            Change::Counter(symbol, all) => (
                Kind::Counter,
                first,
                one(symbol),
                all.map(|it| place(it.counter.byte, it.counter.mask)),
            ),
            Change::Cycle(symbol, all) => {
                (Kind::Cycle, first, one(symbol), all.map(|it| place(it.cycle.byte, it.cycle.mask)))
            }
        };
        Self {
            kind,
            is_added: *side == Side::Second,
            word: word.as_ptr(),
            length: word.len(),
            values,
        }
    }
}

/// The least bytes that `posigram_model_changes` needs. They are enough for models that are much alike.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_changes_memory(
    first: *const PosigramModel,
    second: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?
            .write(PosigramModel::whole(first)?.memory_for_changes(&PosigramModel::whole(second)?));
        Ok(())
    })
}

/// Tells each change from `first` to `second`: modes, senders, symbols, edges, and limits that have moved
/// by more than those from two recordings of one system would. `tell` must not touch `memory`.
///
/// If `tell` stops it, the status is `POSIGRAM_WRITE_FAILED`. After `POSIGRAM_BLOCK_TOO_SMALL` the changes
/// so far are true but not all, and `posigram_block_needed` gives a larger size to try.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_model_changes(
    first: *const PosigramModel,
    second: *const PosigramModel,
    memory: *mut c_void,
    size: usize,
    tell: PosigramTellChange,
    context: *mut c_void,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and gave this function for this context. The block is
    // checked to hold no input.
    status(|| unsafe {
        let tell = tell.ok_or(Status::NullPointer)?;
        let first = PosigramModel::whole_beside(first, memory, size)?;
        let second = PosigramModel::whole_beside(second, memory, size)?;
        let outcome = first.changes(&second, block(memory, size)?, |change| {
            if tell(context, &PosigramChange::of(&change)) == 0 {
                Ok(())
            } else {
                Err(Error::WriteFailed)
            }
        });
        noting_need(memory, size, outcome)
    })
}
