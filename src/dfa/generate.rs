//! Random words of a language.

use rand_core::Rng;

use super::survey::{DEAD, memory_to_rank, rank_states};
use super::table::{Dfa, Edge};
use crate::memory::{Arena, Cells};
use crate::random::below;
use crate::{Error, Result, State, Symbol};

/// Draws accepted words by a random walk.
///
/// At each state the walk picks evenly among the edges that can still lead to acceptance and,
/// where the state accepts, stopping. So every edge of an accepted word can be drawn. A walk that
/// has not stopped after 64 symbols plus four for each state takes a shortest way out.
///
/// ```
/// use posigram::dfa::{Builder, Generator};
/// use posigram::{rand_core::SeedableRng, rand_pcg::Pcg32};
///
/// # let mut table = [0; 3];
/// # let mut builder = Builder::new(&mut table, 1)?;
/// # builder.state(true)?;
/// # builder.edge(5, 0)?;
/// # let dfa = builder.finish()?;
/// let mut block = [0; 64];
/// let generator = Generator::new(dfa, &mut block)?;
/// let word: Vec<_> = generator.word(&mut Pcg32::seed_from_u64(1)).collect();
/// assert!(dfa.accepts(&word));
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Generator<'a> {
    dfa: Dfa<'a>,
    /// By state: lower when nearer to acceptance.
    rank: &'a [u16],
}

impl<'a> Generator<'a> {
    /// The bytes that [`Self::new`] needs.
    pub fn memory_for(dfa: Dfa) -> usize {
        memory_to_rank(dfa)
    }

    /// Prepares to draw from `dfa`, which must accept some word.
    pub fn new(dfa: Dfa<'a>, block: &'a mut [u32]) -> Result<Self> {
        Self::in_arena(dfa, Arena::new(block))
    }

    pub(crate) fn in_arena(dfa: Dfa<'a>, arena: Arena<'a>) -> Result<Self> {
        arena.require(Self::memory_for(dfa))?;
        let rank = rank_states(dfa, arena);
        match rank.at(0usize) {
            DEAD => Err(Error::EmptyLanguage),
            _ => Ok(Self { dfa, rank }),
        }
    }

    /// No word is longer than this.
    pub fn max_length(&self) -> usize {
        self.patience() + self.dfa.states()
    }

    /// The symbols of one word.
    pub fn word<R: Rng + ?Sized>(&self, rng: &mut R) -> impl Iterator<Item = Symbol> {
        let mut state = 0;
        (0..self.max_length()).map_while(move |length| {
            let edge =
                if length < self.patience() { self.wander(state, rng) } else { self.leave(state) }?;
            state = edge.target;
            Some(edge.symbol)
        })
    }

    fn patience(&self) -> usize {
        64 + 4 * self.dfa.states()
    }

    fn rank(&self, state: State) -> u16 {
        self.rank.get(usize::from(state)).copied().unwrap_or(DEAD)
    }

    /// Whether some word is accepted from `state`.
    pub(crate) fn is_live(&self, state: State) -> bool {
        self.rank(state) != DEAD
    }

    /// A random edge, or `None` to stop.
    fn wander<R: Rng + ?Sized>(&self, state: State, rng: &mut R) -> Option<Edge> {
        let edges = self.dfa.edges(state);
        let stop = u32::from(self.dfa.is_accepting(state));
        let mut pick = |edges: usize| below(rng, edges as u32 + stop) as usize;
        let edge = edges.clone().nth(pick(edges.len()))?;
        if self.is_live(edge.target) {
            return Some(edge);
        }
        // Only an automaton that is not trimmed pays for a look at the whole row.
        let mut live = edges.filter(|edge| self.is_live(edge.target));
        live.nth(pick(live.clone().count()))
    }

    /// The first edge of a shortest way to acceptance, or `None` to stop.
    pub(crate) fn leave(&self, state: State) -> Option<Edge> {
        let nearest = self.dfa.edges(state).min_by_key(|edge| self.rank(edge.target));
        nearest.filter(|_| !self.dfa.is_accepting(state))
    }
}
