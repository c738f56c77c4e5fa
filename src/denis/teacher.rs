//! Definition 9: the canonical positive teaching set of a language.

use super::forest::{Forest, PREFIXES, Word};
use super::pairs::{PairSet, Shape, Table};
use super::separation::Separation;
use crate::memory::{Arena, Cells};
use crate::{Dfa, Error, Result, State};

/// One who knows the target: its trimmed minimal automaton and its canonical teaching set, S_A.
///
/// ```
/// use posigram::denis::{Teacher, encoding::decode};
///
/// // The words that end in 1.
/// let code = [1, 1, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1, 0, 1];
/// let (mut table, mut block, mut scratch) = ([0; 8], [0; 128], [0; 64]);
/// let target = decode(&code, 2, &mut table)?;
///
/// let set = Teacher::new(target, &mut block)?.teaching_set();
/// assert_eq!(set.iter().count(), 7);
/// set.check(target, &mut scratch)?;
/// assert_eq!(set.automaton(&mut scratch)?, target);
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Teacher<'a> {
    target: Dfa<'a>,
    set: PairSet<'a>,
    /// For each state, the node of the first word that leads to it.
    access: &'a [u32],
}

impl<'a> Teacher<'a> {
    /// The bytes that [`Self::new`] needs. They grow with states times edges.
    pub fn memory_for(dfa: Dfa<'_>) -> usize {
        let table = Shape { rows: dfa.edge_count() + 1, columns: dfa.states() };
        dfa.memory_to_minimize()
            .saturating_add(Arena::bytes_for::<u32>(dfa.states()))
            .saturating_add(Separation::memory_for(dfa.states()))
            .saturating_add(table.bytes(0))
    }

    /// Prepares to teach the language of `dfa`, which need not be minimal.
    ///
    /// # Errors
    ///
    /// [`Error::EmptyLanguage`], which has no examples, and [`Error::BlockTooSmall`].
    pub fn new(dfa: Dfa<'_>, block: &'a mut [u32]) -> Result<Self> {
        Self::in_arena(dfa, Arena::new(block))
    }

    pub(crate) fn in_arena(dfa: Dfa<'_>, mut arena: Arena<'a>) -> Result<Self> {
        arena.require(Self::memory_for(dfa))?;
        let target = dfa.minimize(arena.take(dfa.memory_to_minimize() / 4)?)?;
        if target == Dfa::EMPTY {
            return Err(Error::EmptyLanguage);
        }
        Self::prepare(target, arena)
    }

    // Not inlined, so that its stack does not add to that of minimisation.
    #[inline(never)]
    fn prepare(target: Dfa<'a>, mut arena: Arena<'a>) -> Result<Self> {
        let access = arena.take(target.states())?;
        let mut scratch = Arena::new(arena.take(Separation::memory_for(target.states()) / 4)?);
        let mut forest = Forest::new(arena.rest());
        let separation = Separation::new(target, &mut forest, &mut scratch)?;

        // States are numbered breadth-first, so the first edge into each ends its first word.
        let edges = (0..target.states() as State)
            .flat_map(|state| target.edges(state).map(move |edge| (state, edge)));
        let (first_edge, mut newest) = (forest.nodes().len(), 0);
        access.put(newest, PREFIXES as u32);
        for (state, edge) in edges.clone() {
            let node = forest.extend(access.at(state) as usize, edge.symbol);
            if edge.target > newest {
                newest = edge.target;
                access.put(newest, node as u32);
            }
        }

        let mut table = Table::new(forest);
        let prefixes = (first_edge..).zip(edges.map(|(_, edge)| edge.target));
        for (prefix, state) in prefixes.chain([(PREFIXES, 0)]) {
            for suffix in separation.suffixes_of(state) {
                table.insert(table.word(prefix), table.word(suffix));
            }
        }
        Ok(Self { target, set: table.into_set(), access })
    }

    /// The trimmed minimal automaton of the language.
    pub fn target(&self) -> Dfa<'a> {
        self.target
    }

    /// S_A. Its prefixes are U_A and its suffixes V_A, both shortest first.
    pub fn teaching_set(&self) -> PairSet<'a> {
        self.set
    }

    /// u_q, the first word that leads to `state`.
    pub(super) fn first_word_to(&self, state: State) -> Word<'a> {
        self.set.word(self.access.at(state) as usize)
    }
}
