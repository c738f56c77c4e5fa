//! Checking traces as they happen.

use super::table::{Dfa, SINK};
use crate::memory::{Arena, Cells};
use crate::{Error, Result, State, Symbol};

/// Follows one trace after another through a model, a symbol at a time.
///
/// Once a trace has gone wrong the monitor stays where it did, so that [`Self::allowed`] and
/// [`Self::may_end`] tell what was expected. With a learned or minimised model, that is at the
/// first symbol after which no ending is accepted.
///
/// ```
/// # use posigram::{Monitor, dfa::Builder};
/// # let mut table = [0; 4];
/// # let mut builder = Builder::new(&mut table, 2)?;
/// # builder.state(false)?;
/// # builder.edge(7, 1)?;
/// # builder.state(true)?;
/// # let only_seven = builder.finish()?;
/// let mut monitor = Monitor::new(only_seven);
/// assert!(!monitor.push(3));
/// assert!(monitor.allowed().eq([7]));
/// assert!(!monitor.end());
///
/// assert!(monitor.push(7) && monitor.end());
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Monitor<'a> {
    dfa: Dfa<'a>,
    pub(crate) index: Index<'a>,
    pub(crate) place: Place,
}

/// The target of every symbol from every state, by symbol and then by state. It may be empty.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Index<'a> {
    pub(crate) targets: &'a [State],
    pub(crate) states: usize,
}

/// Where a [`Monitor`] is. C holds one in its own memory, so any bits are a valid value.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Place {
    /// The state that takes the next symbol, or [`SINK`].
    next: State,
    /// The state that the good part of the latest trace led to.
    last: State,
}

impl Place {
    /// Follows an edge if `index` has it.
    #[inline(always)]
    pub(crate) fn follow(&mut self, index: Index, symbol: Symbol) -> bool {
        let state = usize::from(self.next);
        let cell = usize::from(symbol).wrapping_mul(index.states).wrapping_add(state);
        match index.targets.get(cell) {
            Some(&target) if state < index.states && target != SINK => {
                *self = Self { next: target, last: target };
                true
            }
            _ => false,
        }
    }

    /// Takes a symbol by a search of its row, or the end for `None`. It says whether that is good.
    #[inline(always)]
    pub(crate) fn take(&mut self, dfa: Dfa, symbol: Option<Symbol>) -> bool {
        let state = self.next;
        if state != SINK {
            self.last = state;
        }
        let Some(symbol) = symbol else {
            self.next = 0;
            return dfa.is_accepting(state);
        };
        let target = dfa.next(state, symbol);
        self.next = target.unwrap_or(SINK);
        self.last = target.unwrap_or(self.last);
        target.is_some()
    }
}

impl<'a> Monitor<'a> {
    /// A monitor at the start of a trace. It finds each edge by a binary search of its row.
    pub fn new(dfa: Dfa<'a>) -> Self {
        Self { dfa, index: Index::default(), place: Place::default() }
    }

    /// The bytes that [`Self::indexed`] needs: two for each state and each symbol up to the
    /// highest.
    pub fn index_memory(dfa: Dfa) -> usize {
        Arena::bytes_for::<State>(index_cells(dfa))
    }

    /// A monitor that finds each edge in constant time, by an index that it keeps in `block`.
    pub fn indexed(dfa: Dfa<'a>, block: &'a mut [u32]) -> Result<Self> {
        let (cells, states) = (index_cells(dfa), dfa.states());
        let Some(targets) = bytemuck::must_cast_slice_mut(block).get_mut(..cells) else {
            return Err(Error::BlockTooSmall { needed: Arena::bytes_for::<State>(cells) });
        };
        targets.fill(SINK);
        for state in 0..states {
            for edge in dfa.edges(state as State) {
                targets.put(usize::from(edge.symbol) * states + state, edge.target);
            }
        }
        Ok(Self { index: Index { targets, states }, ..Self::new(dfa) })
    }

    /// Takes the next symbol, and says whether the trace is still good.
    #[inline]
    pub fn push(&mut self, symbol: Symbol) -> bool {
        self.place.follow(self.index, symbol) || self.search(symbol)
    }

    fn search(&mut self, symbol: Symbol) -> bool {
        self.place.take(self.dfa, Some(symbol))
    }

    /// Ends the trace, and says whether the model accepts it. The next `push` or `end` begins
    /// another.
    pub fn end(&mut self) -> bool {
        self.place.take(self.dfa, None)
    }

    /// Drops the trace, and goes back to the start.
    pub fn reset(&mut self) {
        self.place = Place::default();
    }

    /// The state that the good part of the trace led to.
    pub fn state(&self) -> State {
        self.place.last
    }

    /// The symbols that may follow the good part of the trace, in order.
    pub fn allowed(&self) -> impl ExactSizeIterator<Item = Symbol> + use<'a> {
        self.dfa.edges(self.state()).map(|edge| edge.symbol)
    }

    /// Whether the end may follow the good part of the trace.
    pub fn may_end(&self) -> bool {
        self.dfa.is_accepting(self.state())
    }
}

fn index_cells(dfa: Dfa) -> usize {
    dfa.alphabet() * dfa.states()
}
