//! Algorithm A: one state for each class of prefixes that pair with the same suffixes.

use core::iter::successors;

use bytemuck::{Pod, Zeroable};

use super::check::Lesson;
use super::forest::{PREFIXES, SUFFIXES, Word};
use super::pairs::Shape;
use super::{Flaw, PairSet, Refusal};
use crate::dfa::Builder;
use crate::limits::MAX_STATES;
use crate::memory::{Arena, Cells};
use crate::{Dfa, Error, State, Symbol};

/// No node, and no state.
const NONE: u32 = u32::MAX;

/// The bytes that algorithm A needs for a table of this shape.
pub(super) const fn memory_for(shape: Shape) -> usize {
    // A row makes at most one state and one edge.
    Builder::memory_for(shape.rows, shape.rows)
        .saturating_add(Arena::bytes_for::<Member>(shape.rows))
        .saturating_add(Arena::bytes_for::<u32>(shape.rows))
        .saturating_add(Arena::bytes_for::<State>(shape.nodes()))
}

impl<'a> PairSet<'a> {
    /// Algorithm A: the trimmed minimal automaton of the language that this set teaches.
    ///
    /// The paper defines A on positive teaching sets alone. This checks its own answer against
    /// Definition 8, so it succeeds on exactly those, and never guesses. `block` needs
    /// [`Self::memory_for_automaton`] bytes.
    ///
    /// ```
    /// use posigram::denis::PairSet;
    ///
    /// let pairs: [(&[u16], &[u16]); 4] =
    ///     [(&[], &[]), (&[], &[4, 5]), (&[4], &[5]), (&[4, 5], &[])];
    /// let (mut store, mut block) = ([0; 64], [0; 64]);
    ///
    /// let set = PairSet::new(&pairs, &mut store)?;
    /// assert!(set.automaton(&mut block)?.accepts(&[4, 5]));
    ///
    /// let set = PairSet::new(&[pairs[0], pairs[1], pairs[3]], &mut store)?;
    /// let refusal = set.automaton(&mut block).unwrap_err();
    /// assert!(refusal.to_string().ends_with("no pair has the prefix `4`"));
    /// # Ok::<(), posigram::Error>(())
    /// ```
    pub fn automaton(self, block: &mut [u32]) -> Result<Dfa<'_>, Refusal<'a>> {
        let shape = Shape::of(Word::all(self.nodes));
        let mut arena = Arena::new(block);
        arena.require(memory_for(shape))?;
        self.check_empty_words()?;

        let table = arena.take(Builder::memory_for(shape.rows, shape.rows) / 4)?;
        let queue = arena.take(shape.rows)?;
        let mut classes = Classes::new(self, arena.take(shape.rows)?, queue);
        let states = classes.number(queue)?;
        let queue = queue.get_mut(..states).unwrap_or_default();
        let dfa = classes.write(queue, Builder::new(table, states)?)?;

        // A prefix can miss its own class only behind a gap in the set.
        let lesson = Lesson::new(self, dfa, arena.take(shape.nodes())?, queue);
        let strays = self.prefixes().filter(|&u| classes.state(u) != lesson.state(u).into());
        if let Some(prefix) = strays.flat_map(Word::lineage).find(|&u| !self.has_prefix(u)) {
            return Err(Flaw::MissingPrefix { prefix }.into());
        }
        // Items 3 to 5 hold by construction.
        lesson.check_pairs()?;
        Ok(dfa)
    }

    /// The bytes that [`Self::automaton`] needs.
    pub fn memory_for_automaton(self) -> usize {
        memory_for(Shape::of(Word::all(self.nodes)))
    }
}

/// A prefix's place in its class.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Member {
    /// The node of the class's first prefix, which stands for the class.
    leader: u32,
    /// The node of another member, or 0 after the last.
    next: u32,
    /// For a leader, the class's state once it has been reached.
    state: u32,
}

/// The quotient of the prefixes by ~.
struct Classes<'a, 'w> {
    set: PairSet<'a>,
    /// By row.
    members: &'w mut [Member],
}

impl<'a, 'w> Classes<'a, 'w> {
    /// `leaders` is scratch for a hash table, with an item for each row.
    fn new(set: PairSet<'a>, members: &'w mut [Member], leaders: &mut [u32]) -> Self {
        leaders.fill(NONE);
        for u in set.prefixes() {
            let start = (set.fingerprint(u) as usize).checked_rem(leaders.len()).unwrap_or(0);
            let (before, after) = leaders.split_at_mut_checked(start).unwrap_or_default();
            let suits = |id: u32| id == NONE || set.alike(set.word(id as usize), u);
            let Some(leader) = after.iter_mut().chain(before).find(|id| suits(**id)) else { break };
            if *leader == NONE {
                *leader = u.number();
                members.put(u.value(), Member { leader: *leader, next: 0, state: NONE });
            } else {
                let row = set.word(*leader as usize).value();
                members.put(u.value(), members.at(row));
                members.put(row, Member { next: u.number(), ..members.at(row) });
            }
        }
        Self { set, members }
    }

    /// Numbers the classes breadth-first from λ's, lists their leaders in `queue` in that order,
    /// and says how many were reached.
    fn number(&mut self, queue: &mut [u32]) -> Result<usize, Refusal<'a>> {
        let (mut done, mut reached) = (0, 0);
        self.reach(self.set.word(PREFIXES), queue, &mut reached);
        while done < reached {
            let (leader, mut letter) = (self.set.word(queue.at(done) as usize), None);
            while let Some(target) = self.edge_after(leader, letter)? {
                self.reach(target, queue, &mut reached);
                letter = Some(target.symbol());
            }
            done += 1;
        }
        if reached > MAX_STATES { Err(Error::TooManyStates.into()) } else { Ok(reached) }
    }

    fn reach(&mut self, prefix: Word<'a>, queue: &mut [u32], reached: &mut usize) {
        let row = self.leader(prefix).value();
        let head = self.members.at(row);
        if head.state == NONE {
            self.members.put(row, Member { state: *reached as u32, ..head });
            queue.put(*reached, head.leader);
            *reached += 1;
        }
    }

    fn write<'b>(&self, queue: &[u32], mut builder: Builder<'b>) -> Result<Dfa<'b>, Refusal<'a>> {
        for &leader in queue {
            let (leader, mut letter) = (self.set.word(leader as usize), None);
            builder.state(self.set.holds(leader, self.set.word(SUFFIXES)))?;
            while let Some(target) = self.edge_after(leader, letter)? {
                builder.edge(target.symbol(), self.state(target) as State)?;
                letter = Some(target.symbol());
            }
        }
        Ok(builder.finish()?)
    }

    /// A prefix ux with u in the class of `leader`, for the least letter x above `after`.
    fn edge_after(
        &self,
        leader: Word<'a>,
        after: Option<Symbol>,
    ) -> Result<Option<Word<'a>>, Flaw<'a>> {
        let mut least: Option<Word<'a>> = None;
        for ux in self.class(leader).flat_map(Word::children) {
            if Some(ux.symbol()) <= after || !self.set.has_prefix(ux) {
                continue;
            }
            match least {
                Some(vx) if vx.symbol() == ux.symbol() && !self.set.alike(vx, ux) => {
                    let (first, second, letter) = (vx.parent(), ux.parent(), ux.symbol());
                    return Err(Flaw::Conflict { first, second, letter });
                }
                Some(vx) if vx.symbol() <= ux.symbol() => {}
                _ => least = Some(ux),
            }
        }
        Ok(least)
    }

    fn state(&self, prefix: Word<'a>) -> u32 {
        self.members.at(self.leader(prefix).value()).state
    }

    fn leader(&self, prefix: Word<'a>) -> Word<'a> {
        self.set.word(self.members.at(prefix.value()).leader as usize)
    }

    fn class(&self, leader: Word<'a>) -> impl Iterator<Item = Word<'a>> {
        successors(Some(leader), |u| match self.members.at(u.value()).next {
            0 => None,
            next => Some(self.set.word(next as usize)),
        })
    }
}
