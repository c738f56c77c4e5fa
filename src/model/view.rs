//! The parts of a model, and its automaton with its counts.

use super::lists::{Counts, Live};
use super::name_list::NameView;
use crate::dfa::Edge;
use crate::{Dfa, Error, Result, State, Symbol};

/// An edge with fewer passages than this rests on thin evidence.
pub const THIN_COUNT: u32 = 10;

/// What the start and the end of a trace mean to a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Contiguous)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(u8)]
pub enum Mode {
    /// A trace is a whole session, from its start to its end.
    #[default]
    Sessions = 0,
    /// A trace begins at the start, and may stop anywhere.
    OpenEnded = 1,
    /// Traffic has no start and no end, and may be joined in any state.
    Stream = 2,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Sessions, Self::OpenEnded, Self::Stream];

    /// What JSON and DOT call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sessions => "sessions",
            Self::OpenEnded => "open-ended",
            Self::Stream => "stream",
        }
    }
}

/// An estimate of the chance that a model rejects good traffic.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Trust {
    /// The chance for the next trace.
    PerTrace(f32),
    /// The chance for the next event.
    PerEvent(f32),
}

impl Trust {
    /// The chance, in either unit.
    pub fn chance(self) -> f32 {
        let (Self::PerTrace(chance) | Self::PerEvent(chance)) = self;
        chance
    }

    /// Whether it is a chance for each event.
    pub fn is_per_event(self) -> bool {
        matches!(self, Self::PerEvent(_))
    }

    pub(crate) fn new(chance: f32, is_per_event: bool) -> Self {
        if is_per_event { Self::PerEvent(chance) } else { Self::PerTrace(chance) }
    }

    /// Floats from 0 up are ordered as their bits are, which spares a device their routines.
    fn is_a_chance(&self) -> bool {
        self.chance().to_bits() <= 1f32.to_bits()
    }
}

/// An edge, with the state that it leaves and its traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition {
    /// The state that it leaves.
    pub source: State,
    /// The symbol that it reads.
    pub symbol: Symbol,
    /// The state that it leads to.
    pub target: State,
    /// How often it was taken. Zero if that is not known.
    pub count: u32,
}

impl Transition {
    /// Whether it was taken, but fewer than [`THIN_COUNT`] times.
    pub fn is_thin(&self) -> bool {
        (1..THIN_COUNT).contains(&self.count)
    }
}

/// An automaton with all that is known about it. It borrows its parts, and is cheap to copy.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    pub(super) dfa: Dfa<'a>,
    pub(super) names: NameView<'a>,
    /// The passages over each edge in the table's order, and then the ends in each state.
    pub(super) counts: Counts<'a>,
    /// The records of the contexts.
    pub(super) contexts: Counts<'a>,
    pub(crate) mode: Mode,
    /// Empty unless it is a Mealy machine.
    pub(super) separator: &'a str,
    pub(super) trust: Option<Trust>,
    pub(super) live: Live<'a>,
    /// How its input was read: names and values in turn, with a NUL after each.
    pub(super) reading: &'a str,
}

impl<'a> Model<'a> {
    /// A model of sessions, with no counts, whose symbols are called by their numbers.
    pub fn new(dfa: Dfa<'a>) -> Self {
        let (names, counts) = (NameView::Numbers, Counts::default());
        let live = Live::default();
        Self {
            dfa,
            names,
            counts,
            contexts: Counts::default(),
            mode: Mode::Sessions,
            separator: "",
            trust: None,
            live,
            reading: "",
        }
    }

    /// The same with counts that are known to match the table.
    pub(crate) fn counted(dfa: Dfa<'a>, counts: &'a [u32]) -> Self {
        let counts = Counts { words: bytemuck::must_cast_slice(counts), is_little_endian: false };
        Self { counts, ..Self::new(dfa) }
    }

    /// With the passages over each edge, in the order of [`Self::transitions`], and then the
    /// traces that ended in each state. An empty list takes the counts away.
    pub fn with_counts(self, counts: &'a [u32]) -> Result<Self> {
        if !counts.is_empty() && counts.len() != self.dfa.edge_count() + self.dfa.states() {
            return Err(Error::Malformed);
        }
        Ok(Self { counts: Self::counted(self.dfa, counts).counts, ..self })
    }

    /// With this meaning of a trace's start and end. The automaton stays as it is.
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// With this estimate, unless it is no number from 0 to 1.
    pub fn with_trust(self, trust: Option<Trust>) -> Self {
        Self { trust: trust.filter(Trust::is_a_chance), ..self }
    }

    /// The bare table, which is all that a [`Monitor`](crate::Monitor) needs.
    pub fn dfa(&self) -> Dfa<'a> {
        self.dfa
    }

    /// What the start and the end of a trace mean.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The estimated chance that it rejects good traffic, if that is known.
    pub fn trust(&self) -> Option<Trust> {
        self.trust
    }

    /// The chance of [`Self::trust`], or 1 if that is not known. A device can start to watch when it
    /// is low.
    pub fn rejection_chance(&self) -> f32 {
        self.trust.map_or(1.0, Trust::chance)
    }

    /// Whether that is the chance for the next event, as for a model of one long trace.
    pub fn is_per_event(&self) -> bool {
        self.trust.is_some_and(Trust::is_per_event)
    }

    /// The passages over each edge in the table's order, and then the ends in each state.
    pub fn counts(&self) -> impl ExactSizeIterator<Item = u32> + use<'a> {
        let counts = self.counts;
        (0..counts.words.len()).map(move |index| counts.at(index))
    }

    /// Whether it knows how often its edges were taken.
    pub fn has_counts(&self) -> bool {
        !self.counts.words.is_empty()
    }

    /// How often the traces read `symbol` in `state`.
    pub fn count(&self, state: State, symbol: Symbol) -> u32 {
        self.dfa.edge_index(state, symbol).map_or(0, |index| self.counts.at(index))
    }

    /// How many traces ended in `state`.
    pub fn end_count(&self, state: State) -> u32 {
        self.counts.at(self.dfa.edge_count() + usize::from(state))
    }

    /// Every state, from the start state 0 on.
    pub fn states(&self) -> core::ops::Range<State> {
        0..self.dfa.states() as State
    }

    /// The edges out of `source`, in symbol order.
    pub fn row(&self, source: State) -> impl Iterator<Item = Transition> + Clone + use<'a> {
        let (counts, first) = (self.counts, self.dfa.edges_before(source));
        self.dfa.edges(source).enumerate().map(move |(rank, Edge { symbol, target })| Transition {
            source,
            symbol,
            target,
            count: counts.at(first + rank),
        })
    }

    /// Every edge, by state and then by symbol.
    pub fn transitions(&self) -> impl Iterator<Item = Transition> + Clone + use<'_, 'a> {
        self.states().flat_map(|state| self.row(state))
    }

    /// How many edges rest on thin evidence.
    pub fn thin_edges(&self) -> usize {
        self.transitions().filter(Transition::is_thin).count()
    }
}
