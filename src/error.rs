//! The one error type of the library.

use core::ffi::CStr;
use core::fmt;

/// The result of a call that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// Why a call failed. Whatever it was called on stays usable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
// These are the numbers of the C statuses, so that a device needs no table from one to the other.
#[repr(u32)]
pub enum Error {
    /// The block of memory is too small.
    BlockTooSmall {
        /// The size to try, in bytes.
        needed: usize,
    } = 7,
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

impl Error {
    /// The cause in words, as Rust and C both give it.
    pub(crate) const fn message(self) -> &'static CStr {
        match self {
            Self::BlockTooSmall { .. } => c"the block of memory is too small",
            Self::AutomatonDoesNotFit => c"the automaton does not fit in the block of memory",
            Self::SymbolOutOfRange => c"a symbol is out of range",
            Self::StateOutOfRange => c"a state is out of range",
            Self::TooManyStates => c"the automaton has more states than allowed",
            Self::TooManyEdges => c"the automaton has more edges than allowed",
            Self::RepeatedEdge => c"a state has two edges with the same symbol",
            Self::WordTooLong => c"a word is longer than there is room for",
            Self::NameTooLong => c"the name of a symbol is too long",
            Self::EmptyLanguage => c"the model accepts no word",
            Self::Busy => c"work is pending, or another call is under way",
            Self::InvalidSetting => c"a setting is out of range",
            Self::WrongOrder => c"the call is not allowed at this point",
            Self::ConflictingLabels => c"the same trace is labelled both good and bad",
            Self::WriteFailed => c"the write callback failed",
            Self::BadMagic => c"the data is not in the expected Posigram format",
            Self::UnsupportedVersion => {
                c"the data is in a format version that this release cannot read"
            }
            Self::BadChecksum => c"the data is damaged: its checksum is wrong",
            Self::Truncated => c"the data is cut off",
            Self::Malformed => c"the data is malformed",
            Self::NoTeachingSet => c"the examples are not a positive teaching set",
            Self::RejectsDrawnWords => c"the hypothesis rejects words that were drawn",
            Self::BudgetSpent => c"the budget of queries, rounds or steps is spent",
            Self::IncompleteSample => c"the sample does not cover the grammar",
            Self::TeacherFailed => c"the teacher failed to answer",
            Self::TeacherContradicts => c"the teacher contradicts itself",
            Self::TablesDoNotFit => {
                c"the grammar learner's tables do not fit in the block of memory"
            }
            Self::NotSimple => {
                c"the language has no simple grammar: a member starts with a shorter one"
            }
            Self::RulesOutOfOrder => c"the rules of the grammar are not sorted, or one is repeated",
            Self::ConflictingResponses => c"the same requests have two different responses",
            Self::BadName => c"the name of a symbol is empty, or is not UTF-8",
            Self::NoCounts => c"the model has no counts",
            Self::NotMealy => c"the model has no separator, or a symbol's name lacks it",
            Self::PictureTooLarge => c"the picture would have too many arrows, or too much text",
            Self::TooManyKeys => c"the table of raw identifiers, or of senders, is full",
            Self::SuiteTooLarge => c"the test suite would have too many symbols",
            Self::NoCommonStart => {
                c"the model is of a stream or by sender, so its traces have no common start to test from"
            }
            Self::DifferentModes => c"the models differ in their mode: sessions, open-ended or stream",
            Self::DifferentSenders => c"the models do not divide their symbols among senders in the same way",
            Self::Internal => {
                c"an internal index is out of range: this is a bug, or the block was overwritten"
            }
            Self::NoGrammarInPartition => {
                c"no grammar with at most one rule from each block was found"
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message().to_str().map_err(|_| fmt::Error)?)?;
        match self {
            Self::BlockTooSmall { needed } => write!(f, ": {needed} bytes are needed"),
            _ => Ok(()),
        }
    }
}

impl core::error::Error for Error {}
