//! The status that C functions return.

use core::ffi::{CStr, c_char};

use bytemuck::Contiguous;

use crate::Error;

/// What the body of a C function returns. `?` turns a [`crate::Error`] into its status.
pub(super) type Outcome<T = ()> = Result<T, Status>;

/// How a call ended. A number keeps its meaning in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Contiguous)]
#[repr(i32)]
pub enum Status {
    /// Success.
    Ok = 0,
    /// The model rejects the trace.
    Rejected = 1,
    /// A pointer is null.
    NullPointer = 2,
    /// A pointer is misaligned.
    Misaligned = 3,
    /// The handle is uninitialised, has been moved, or is of another type.
    BadHandle = 4,
    /// A length, or the size field of a struct, is impossible.
    BadSize = 5,
    /// The output buffer is too small.
    BufferTooSmall = 6,
    /// The block of memory is too small.
    BlockTooSmall = 7,
    /// The automaton does not fit in the block of memory.
    AutomatonDoesNotFit = 8,
    /// A symbol is out of range.
    SymbolOutOfRange = 9,
    /// A state is out of range.
    StateOutOfRange = 10,
    /// The automaton has more states than allowed.
    TooManyStates = 11,
    /// The automaton has more edges than allowed.
    TooManyEdges = 12,
    /// A state has two edges with the same symbol.
    RepeatedEdge = 13,
    /// A word is longer than there is room for.
    WordTooLong = 14,
    /// The name of a symbol is too long.
    NameTooLong = 15,
    /// The model accepts no word.
    EmptyLanguage = 16,
    /// Work is pending, or another call is under way.
    Busy = 17,
    /// A setting is out of range.
    InvalidSetting = 18,
    /// The call is not allowed at this point.
    WrongOrder = 19,
    /// The same trace is labelled both good and bad.
    ConflictingLabels = 20,
    /// The write callback failed.
    WriteFailed = 21,
    /// The data is not in the expected Posigram format.
    BadMagic = 22,
    /// The data is in a format version that this release cannot read.
    UnsupportedVersion = 23,
    /// The data is damaged: its checksum is wrong.
    BadChecksum = 24,
    /// The data is cut off.
    Truncated = 25,
    /// The data is malformed.
    Malformed = 26,
    /// The examples are not a positive teaching set.
    NoTeachingSet = 27,
    /// The hypothesis rejects words that were drawn.
    RejectsDrawnWords = 28,
    /// The budget of queries, rounds or steps is spent.
    BudgetSpent = 29,
    /// The sample does not cover the grammar.
    IncompleteSample = 30,
    /// The teacher failed to answer.
    TeacherFailed = 31,
    /// The teacher contradicts itself.
    TeacherContradicts = 32,
    /// No grammar with at most one rule from each block was found.
    NoGrammarInPartition = 33,
    /// The grammar learner's tables do not fit in the block of memory.
    TablesDoNotFit = 34,
    /// The language has no simple grammar: a member starts with a shorter one.
    NotSimple = 35,
    /// The rules of the grammar are not sorted, or one is repeated.
    RulesOutOfOrder = 36,
    /// The memory to be written holds something that the call reads.
    Overlap = 37,
    /// The same requests have two different responses.
    ConflictingResponses = 38,
    /// An index inside the library was out of range. This is a bug, or the block was overwritten.
    Internal = 39,
    /// The name of a symbol is empty, or is not UTF-8.
    BadName = 40,
    /// The model has no counts.
    NoCounts = 41,
    /// The model has no separator, or a symbol's name lacks it.
    NotMealy = 42,
    /// The picture would have too many arrows, or too much text.
    PictureTooLarge = 43,
    /// The model lies in the block of a learner that has been fed since.
    StaleModel = 44,
    /// The table of raw identifiers, or of senders, is full.
    TooManyKeys = 45,
    /// The test suite would have too many symbols.
    SuiteTooLarge = 46,
    /// The model is of a stream or by sender, so its traces have no common start to test from.
    NoCommonStart = 47,
    /// The models differ in their mode.
    DifferentModes = 48,
    /// The models do not divide their symbols among senders in the same way.
    DifferentSenders = 49,
}

/// Pairs each [`Error`] with the status of the same name, and gives the other statuses a message.
macro_rules! statuses {
    (own: [$($own:ident => $message:literal,)*] errors: [$($name:ident $({$field:ident})?,)*]) => {
        impl From<Error> for Status {
            fn from(error: Error) -> Self {
                match error {
                    $(Error::$name { .. } => Self::$name,)*
                }
            }
        }

        impl Status {
            fn message(self) -> &'static CStr {
                match self {
                    $(Self::$own => $message,)*
                    $(Self::$name => const { Error::$name { $($field: 0)? }.message() },)*
                }
            }
        }
    };
}

statuses! {
    own: [
        Ok => c"success",
        Rejected => c"the model rejects the trace",
        NullPointer => c"a pointer is null",
        Misaligned => c"a pointer is misaligned",
        BadHandle => c"the handle is uninitialised, has been moved, or is of another type",
        BadSize => c"a length, or the size field of a struct, is impossible",
        BufferTooSmall => c"the output buffer is too small",
        Overlap => c"the memory to be written holds something that the call reads",
        StaleModel => c"the model lies in the block of a learner that has been fed since",
    ]
    errors: [
        BlockTooSmall { needed }, AutomatonDoesNotFit, SymbolOutOfRange, StateOutOfRange,
        TooManyStates, TooManyEdges, RepeatedEdge, WordTooLong, NameTooLong, EmptyLanguage, Busy,
        InvalidSetting, WrongOrder, ConflictingLabels, WriteFailed, BadMagic, UnsupportedVersion,
        BadChecksum, Truncated, Malformed, NoTeachingSet, RejectsDrawnWords, BudgetSpent,
        IncompleteSample, TeacherFailed, TeacherContradicts, NoGrammarInPartition,
        TablesDoNotFit, NotSimple, RulesOutOfOrder, ConflictingResponses, Internal, BadName,
        NoCounts, NotMealy, PictureTooLarge, TooManyKeys, SuiteTooLarge, NoCommonStart, DifferentModes, DifferentSenders,
    ]
}

/// A status in words. The string is static, and never null.
#[unsafe(no_mangle)]
pub extern "C" fn posigram_status_message(status: i32) -> *const c_char {
    Status::from_integer(status).map_or(c"unknown status", Status::message).as_ptr()
}
