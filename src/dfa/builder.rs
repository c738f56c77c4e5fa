//! Writing a table, row by row.

use super::table::{Dfa, Edge, Entry, Word, search};
use crate::limits::{MAX_EDGES, MAX_STATES, check_symbol};
use crate::memory::Cells;
use crate::{Error, Result, State, Symbol};

/// Writes a [`Dfa`] at the head of a block, one state after another.
///
/// ```
/// use posigram::dfa::Builder;
///
/// // Symbol 7, then any number of 3.
/// let mut block = [0; Builder::memory_for(2, 2) / 4];
/// let mut builder = Builder::new(&mut block, 2)?;
/// builder.state(false)?;
/// builder.edge(7, 1)?;
/// builder.state(true)?;
/// builder.edge(3, 1)?;
/// let dfa = builder.finish()?;
///
/// assert!(dfa.accepts(&[7, 3, 3]));
/// assert!(!dfa.accepts(&[3]));
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Debug)]
pub struct Builder<'a> {
    words: &'a mut [Word],
    mark: Bookmark,
}

/// How far a [`Builder`] has come. It holds no borrow, so it can be kept between steps of work.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bookmark {
    states: usize,
    begun: usize,
    end: usize,
}

impl<'a> Builder<'a> {
    /// The bytes in a table of this size.
    pub const fn memory_for(states: usize, edges: usize) -> usize {
        states.saturating_add(edges).saturating_add(1).saturating_mul(4)
    }

    /// Begins a table of `states` states, of which there must be at least one.
    pub fn new(block: &'a mut [u32], states: usize) -> Result<Self> {
        match states {
            0 => Err(Error::StateOutOfRange),
            _ if states > MAX_STATES => Err(Error::TooManyStates),
            _ if states >= block.len() => {
                Err(Error::BlockTooSmall { needed: Self::memory_for(states, 0) })
            }
            _ => Ok(Self::resume(block, Bookmark { states, begun: 0, end: states + 1 })),
        }
    }

    /// Where to [`resume`](Self::resume).
    pub(crate) fn bookmark(&self) -> Bookmark {
        self.mark
    }

    /// Goes on with the table in `block`.
    pub(crate) fn resume(block: &'a mut [u32], mark: Bookmark) -> Self {
        Self { words: bytemuck::must_cast_slice_mut(block), mark }
    }

    /// Begins the row of the next state. States are numbered from 0 in the order of these calls.
    pub fn state(&mut self, accepting: bool) -> Result<()> {
        let Bookmark { states, begun, end } = self.mark;
        if begun == states {
            return Err(Error::StateOutOfRange);
        }
        self.words.put(begun, Entry { start: end, accepting }.encode());
        self.mark.begun += 1;
        Ok(())
    }

    /// Adds an edge out of the state begun last. Any order will do; rising symbols are quickest.
    pub fn edge(&mut self, symbol: Symbol, target: State) -> Result<()> {
        let Bookmark { states, begun, end } = self.mark;
        let state = begun.checked_sub(1).ok_or(Error::WrongOrder)?;
        check_symbol(symbol)?;
        if usize::from(target) >= states {
            return Err(Error::StateOutOfRange);
        }
        if end - states > MAX_EDGES {
            return Err(Error::TooManyEdges);
        }
        let start = Entry::decode(self.words.at(state)).start;
        let Some((mut gap, row)) = self.words.get_mut(start..=end).and_then(<[_]>::split_last_mut)
        else {
            return Err(Error::BlockTooSmall { needed: 4 * (end + 1) });
        };
        if search(row, symbol).is_some() {
            return Err(Error::RepeatedEdge);
        }
        for later in row.iter_mut().rev().take_while(|word| Edge::decode(**word).symbol > symbol) {
            *gap = *later;
            gap = later;
        }
        *gap = Edge { symbol, target }.encode();
        self.mark.end += 1;
        Ok(())
    }

    /// Ends the table. Every state must have been begun.
    pub fn finish(self) -> Result<Dfa<'a>> {
        let Bookmark { states, begun, end } = self.mark;
        if begun < states {
            return Err(Error::WrongOrder);
        }
        self.words.put(states, Entry { start: end, accepting: false }.encode());
        Ok(Dfa { words: self.words.get(..end).unwrap_or_default() })
    }
}
