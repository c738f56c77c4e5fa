//! Checking traces as they happen.

use super::{Dfa, search};
use crate::{State, Symbol};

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
    pub(crate) place: Place,
}

/// Where a [`Monitor`] is. C holds one in its own memory, so any bits are a valid value.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Place {
    state: State,
    phase: u16,
}

const FOLLOWING: u16 = 0;
const GONE_WRONG: u16 = 1;
const ENDED: u16 = 2;

impl<'a> Monitor<'a> {
    /// A monitor at the start of a trace.
    pub fn new(dfa: Dfa<'a>) -> Self {
        Self { dfa, place: Place::default() }
    }

    /// Takes the next symbol, and says whether the trace is still good.
    #[inline]
    pub fn push(&mut self, symbol: Symbol) -> bool {
        if !self.is_following() {
            return false;
        }
        match search(self.dfa.row(self.place.state), symbol) {
            Some((_, target)) => self.place.state = target,
            None => self.place.phase = GONE_WRONG,
        }
        self.place.phase == FOLLOWING
    }

    /// Ends the trace, and says whether the model accepts it. The next `push` or `end` begins
    /// another.
    pub fn end(&mut self) -> bool {
        let accepted = self.is_following() && self.may_end();
        self.place.phase = ENDED;
        accepted
    }

    /// Drops the trace, and goes back to the start.
    pub fn reset(&mut self) {
        self.place = Place::default();
    }

    /// The state that the good part of the trace led to.
    pub fn state(&self) -> State {
        self.place.state
    }

    /// The symbols that may follow the good part of the trace, in order.
    pub fn allowed(&self) -> impl ExactSizeIterator<Item = Symbol> + use<'a> {
        self.dfa.edges(self.place.state).map(|edge| edge.symbol)
    }

    /// Whether the end may follow the good part of the trace.
    pub fn may_end(&self) -> bool {
        self.dfa.is_accepting(self.place.state)
    }

    /// Begins a new trace if the last one ended, and says whether the current one is still good.
    #[inline]
    fn is_following(&mut self) -> bool {
        match self.place.phase {
            FOLLOWING => true,
            ENDED => {
                self.reset();
                true
            }
            _ => false,
        }
    }
}
