//! Sets of pairs, algorithm A, and the check of Definition 8.

use core::ffi::c_void;
use core::slice;

use crate::denis::{Flaw, PairSet, Refusal, Word};
use crate::ffi::arguments::{array, block, check, check_apart, deliver, noting_need, output};
use crate::ffi::model::PosigramModel;
use crate::ffi::{Outcome, Status, status};
use crate::memory::Arena;
use crate::{Error, State, Symbol};

/// A view of a set of (prefix, suffix) pairs, which lies in a block.
///
/// It can be copied freely, and is good for as long as the block is. Its fields are private.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramDenisSet {
    tries: *const u32,
    table: *const u32,
    tries_length: usize,
    table_length: usize,
    sizes: [usize; 3],
    seal: usize,
}

impl PosigramDenisSet {
    /// The seal that tells a set from uninitialised memory.
    fn expected_seal(&self) -> usize {
        [self.tries.addr(), self.table.addr(), self.tries_length, self.table_length]
            .iter()
            .chain(&self.sizes)
            .fold(0x5E7, |seal: usize, field| seal.rotate_left(7).wrapping_add(*field))
    }

    /// The pairs behind a caller's set.
    unsafe fn open(set: *const Self) -> Outcome<PairSet<'static>> {
        check(set)?;
        // SAFETY: the pointer is checked, and any bits are a valid value of each field.
        let set = unsafe { &*set };
        if set.seal != set.expected_seal() {
            return Err(Status::BadHandle);
        }
        // SAFETY: the seal shows that these were slices, and the caller vouches for their block.
        let (tries, table) = unsafe {
            let tries = slice::from_raw_parts(set.tries, set.tries_length);
            (tries, slice::from_raw_parts(set.table, set.table_length))
        };
        Ok(PairSet::from_parts(tries, table, set.sizes))
    }

    /// The same, for work in `size` bytes at `memory`, which must not hold the set.
    unsafe fn beside(
        set: *const Self,
        memory: *const c_void,
        size: usize,
    ) -> Outcome<PairSet<'static>> {
        // SAFETY: the caller vouches for the set.
        let pairs = unsafe { Self::open(set) }?;
        let (tries, table, _) = pairs.into_parts();
        check_apart(tries, memory, size)?;
        check_apart(table, memory, size)?;
        Ok(pairs)
    }
}

impl From<PairSet<'_>> for PosigramDenisSet {
    fn from(pairs: PairSet<'_>) -> Self {
        let (tries, table, sizes) = pairs.into_parts();
        let (tries_length, table_length) = (tries.len(), table.len());
        let (tries, table) = (tries.as_ptr(), table.as_ptr());
        let set = Self { tries, table, tries_length, table_length, sizes, seal: 0 };
        Self { seal: set.expected_seal(), ..set }
    }
}

/// A pair, spelled out.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramDenisPair {
    /// The symbols of the prefix.
    pub prefix: *const Symbol,
    /// How many there are.
    pub prefix_length: usize,
    /// The symbols of the suffix.
    pub suffix: *const Symbol,
    /// How many there are.
    pub suffix_length: usize,
}

impl PosigramDenisPair {
    unsafe fn words<'a>(&self) -> Outcome<(&'a [Symbol], &'a [Symbol])> {
        // SAFETY: the caller vouches for both words.
        unsafe {
            Ok((array(self.prefix, self.prefix_length)?, array(self.suffix, self.suffix_length)?))
        }
    }
}

/// Stores any pairs in `memory`. Their order and their repeats do not matter.
///
/// With `POSIGRAM_BLOCK_TOO_SMALL`, `needed` gets the size to try. That can happen twice: the size
/// of the table is known only once the words fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_set_build(
    pairs: *const PosigramDenisPair,
    count: usize,
    memory: *mut c_void,
    size: usize,
    set: *mut PosigramDenisSet,
    needed: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let (set, place) = (output(set)?, output(needed)?);
        let pairs = array(pairs, count)?;
        check_apart(pairs, memory, size)?;
        for pair in pairs {
            let (prefix, suffix) = pair.words()?;
            check_apart(prefix, memory, size).and(check_apart(suffix, memory, size))?;
        }
        let words = pairs.iter().filter_map(|pair| pair.words().ok());
        let built = PairSet::collect(words, block(memory, size)?);
        if let Err(Error::BlockTooSmall { needed }) = built {
            place.write(needed);
        }
        set.write(noting_need(memory, size, built)?.into());
        Ok(())
    })
}

/// A pair, as the numbers that `posigram_denis_set_word` spells out.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramDenisCell {
    /// The prefix.
    pub prefix: u32,
    /// The suffix.
    pub suffix: u32,
}

/// The pairs of a set, grouped by prefix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_set_cells(
    set: *const PosigramDenisSet,
    cells: *mut PosigramDenisCell,
    capacity: usize,
    count: *mut usize,
) -> Status {
    let cell = |(u, v): (Word, Word)| PosigramDenisCell { prefix: u.number(), suffix: v.number() };
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        deliver(PosigramDenisSet::open(set)?.iter().map(cell), cells, capacity, count)
    })
}

/// The symbols of the prefix or suffix that a cell or a flaw names. `POSIGRAM_BAD_SIZE` if the set
/// has no word of that number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_set_word(
    set: *const PosigramDenisSet,
    number: u32,
    word: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let found = PosigramDenisSet::open(set)?.numbered(number).ok_or(Status::BadSize)?;
        deliver(found.symbols(), word, capacity, length)
    })
}

/// The ways in which a set can fail Definition 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum PosigramDenisFlawKind {
    /// The prefixes `first` and `second` pair with the same suffixes, but not after `letter`.
    Conflict = 1,
    /// No pair has the prefix `first`, which is empty or leads to other prefixes.
    MissingPrefix = 2,
    /// No pair has the empty suffix.
    MissingEmptySuffix = 3,
    /// The prefix `first` and the suffix `second` make a word of the language, but no pair.
    MissingPair = 4,
    /// The pair of `first` and `second` makes a word outside the language.
    RejectedPair = 5,
    /// No prefix leads to `state`.
    MissingState = 6,
    /// The prefixes `first` and `second` lead to different states that no suffix tells apart.
    Unseparated = 7,
    /// No prefix shows the edge for `letter` from the state after the prefix `first`.
    MissingEdge = 8,
}

/// Why a set is not a positive teaching set. Fields that the kind does not mention are zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramDenisFlaw {
    /// What is wrong.
    pub kind: PosigramDenisFlawKind,
    /// A word, for `posigram_denis_set_word`.
    pub first: u32,
    /// Another.
    pub second: u32,
    /// A letter.
    pub letter: Symbol,
    /// A state of the model that the set was checked against.
    pub state: State,
}

impl From<Flaw<'_>> for PosigramDenisFlaw {
    fn from(flaw: Flaw<'_>) -> Self {
        use PosigramDenisFlawKind as Kind;
        let bare = |kind| Self { kind, first: 0, second: 0, letter: 0, state: 0 };
        let one = |kind, word: Word| Self { first: word.number(), ..bare(kind) };
        let two = |kind, first, word: Word| Self { second: word.number(), ..one(kind, first) };
        match flaw {
            Flaw::Conflict { first, second, letter } => {
                Self { letter, ..two(Kind::Conflict, first, second) }
            }
            Flaw::MissingPrefix { prefix } => one(Kind::MissingPrefix, prefix),
            Flaw::MissingEmptySuffix => bare(Kind::MissingEmptySuffix),
            Flaw::MissingPair { prefix, suffix } => two(Kind::MissingPair, prefix, suffix),
            Flaw::RejectedPair { prefix, suffix } => two(Kind::RejectedPair, prefix, suffix),
            Flaw::MissingState { state } => Self { state, ..bare(Kind::MissingState) },
            Flaw::Unseparated { first, second } => two(Kind::Unseparated, first, second),
            Flaw::MissingEdge { prefix, letter } => {
                Self { letter, ..one(Kind::MissingEdge, prefix) }
            }
        }
    }
}

/// Runs `work`, and writes the flaw that it finds to `place` unless that is null.
pub(super) unsafe fn explain<'a, T>(
    place: *mut PosigramDenisFlaw,
    work: impl FnOnce() -> Result<T, Refusal<'a>>,
) -> Outcome<T> {
    // SAFETY: the caller vouches for the place.
    let place = if place.is_null() { None } else { Some(unsafe { output(place) }?) };
    work().map_err(|refusal| {
        if let (Refusal::Flaw(flaw), Some(place)) = (refusal, place) {
            place.write(flaw.into());
        }
        Error::from(refusal).into()
    })
}

/// The caller's block, if it has the bytes that are `needed`.
unsafe fn block_for<'a>(needed: usize, memory: *mut c_void, size: usize) -> Outcome<&'a mut [u32]> {
    // SAFETY: the caller vouches for the block, which is written only if it is not given out.
    unsafe {
        let block = block(memory, size)?;
        noting_need(memory, size, Arena::new(block).require(needed))?;
        Ok(block)
    }
}

/// The bytes that `posigram_denis_set_automaton` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_set_automaton_memory(
    set: *const PosigramDenisSet,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        output(size)?.write(PosigramDenisSet::open(set)?.memory_for_automaton());
        Ok(())
    })
}

/// Denis's algorithm A: writes the model of the language that `set` teaches in `memory`.
///
/// Any set but a positive teaching set gives `POSIGRAM_NO_TEACHING_SET`, and `flaw` says why
/// unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_set_automaton(
    set: *const PosigramDenisSet,
    memory: *mut c_void,
    size: usize,
    model: *mut PosigramModel,
    flaw: *mut PosigramDenisFlaw,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let set = PosigramDenisSet::beside(set, memory, size)?;
        let block = block_for(set.memory_for_automaton(), memory, size)?;
        output(model)?.write(explain(flaw, || set.automaton(block))?.into());
        Ok(())
    })
}

/// The bytes that `posigram_denis_set_check` needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_set_check_memory(
    set: *const PosigramDenisSet,
    model: *const PosigramModel,
    size: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let set = PosigramDenisSet::open(set)?;
        output(size)?.write(set.memory_to_check(PosigramModel::dfa(model)?));
        Ok(())
    })
}

/// Checks that `set` is a positive teaching set for the language of a trimmed minimal `model`.
///
/// If it is not, the status is `POSIGRAM_NO_TEACHING_SET`, and `flaw` says why unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_denis_set_check(
    set: *const PosigramDenisSet,
    model: *const PosigramModel,
    memory: *mut c_void,
    size: usize,
    flaw: *mut PosigramDenisFlaw,
) -> Status {
    // SAFETY: the caller vouches for the pointers, and the block is checked to hold no input.
    status(|| unsafe {
        let set = PosigramDenisSet::beside(set, memory, size)?;
        let dfa = PosigramModel::beside(model, memory, size)?;
        let scratch = block_for(set.memory_to_check(dfa), memory, size)?;
        explain(flaw, || set.check(dfa, scratch))
    })
}
