//! Minimisation to the canonical table: trimmed, minimal, and numbered breadth-first in symbol
//! order.
//!
//! This is Hopcroft's algorithm for partial automata. Each class in turn splits the others by the
//! edges into it, one symbol at a time. A split gives the next number to the smaller part, so
//! taking the classes in order of number reads each edge O(log n) times. A heap puts the edges in
//! symbol order, for a further log n at worst, so that no memory depends on the alphabet.

use super::partition::{Class, Counts, Partition};
use super::survey::{self, DEAD, Survey};
use super::{Bookmark, Builder, Dfa, Edges};
use crate::memory::{Arena, Cells};
use crate::{Result, State};

/// The work in one step, in edges. A step finishes the row or the split that it has begun.
const STEP: usize = 64;

impl Dfa<'_> {
    /// The bytes that [`Self::minimize`] needs.
    pub fn memory_to_minimize(&self) -> usize {
        workspace_for(self.states(), self.edge_count())
    }

    /// Writes the canonical table of this automaton's language at the head of `block`.
    ///
    /// ```
    /// # use posigram::dfa::Builder;
    /// // Two states that both accept any number of symbol 0.
    /// let mut table = [0; 5];
    /// let mut builder = Builder::new(&mut table, 2)?;
    /// for target in [1, 0] {
    ///     builder.state(true)?;
    ///     builder.edge(0, target)?;
    /// }
    /// assert_eq!(builder.finish()?.minimize(&mut [0; 32])?.states(), 1);
    /// # Ok::<(), posigram::Error>(())
    /// ```
    pub fn minimize<'b>(&self, block: &'b mut [u32]) -> Result<Dfa<'b>> {
        Arena::new(block).require(self.memory_to_minimize())?;
        Minimizer::default().open(*self, block).run(usize::MAX)?;
        Ok(Dfa::at_head(block))
    }
}

const fn workspace_for(states: usize, edges: usize) -> usize {
    Survey::memory_for(states, edges) + Partition::memory_for(states)
}

/// Minimisation in bounded steps, of the table that a [`Builder`] finished at the head of a block.
///
/// It borrows nothing, and every call must be given the same block. The input stays as it is, and
/// the output follows it directly.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Minimizer {
    survey: survey::Progress,
    partition: Counts,
    cursor: Cursor,
}

#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    phase: Phase,
    /// The splitter to load or, later, the output state to work on.
    next: usize,
    /// How many of the splitter's states are loaded.
    loaded: usize,
    /// How many classes have a number in the output.
    numbered: usize,
    output: Bookmark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Survey,
    /// Gather the edges into the next class.
    Load,
    /// Mark the sources of the gathered edges that have the lowest symbol.
    Mark,
    /// Split each class that has marked states.
    Split,
    /// Number the classes breadth-first.
    Number,
    /// Write their rows, over the reversed table.
    Write,
    Done,
}

impl Minimizer {
    /// Does one step, and says whether the output is finished.
    pub(crate) fn step(&mut self, block: &mut [u32]) -> Result<bool> {
        let (input, workspace) = split_input(block)?;
        self.open(input, workspace).run(STEP)
    }

    /// The finished output.
    pub(crate) fn output(block: &[u32]) -> Dfa<'_> {
        Dfa::at_head(block.get(Dfa::at_head(block).words.len()..).unwrap_or_default())
    }

    /// The output state with the same future as the input's `state`, if there is one.
    pub(crate) fn image(&mut self, block: &mut [u32], state: State) -> Option<State> {
        let (input, workspace) = split_input(block).ok()?;
        let work = self.open(input, workspace);
        work.number(work.class_of(state)?)
    }

    /// `workspace` must be large enough.
    #[inline(never)]
    fn open<'a>(&'a mut self, input: Dfa<'a>, workspace: &'a mut [u32]) -> Work<'a> {
        let mut arena = Arena::new(workspace);
        Work {
            survey: Survey::new(input, &mut arena, &mut self.survey),
            partition: Partition::new(&mut arena, input.states(), &mut self.partition),
            cursor: &mut self.cursor,
        }
    }
}

fn split_input(block: &mut [u32]) -> Result<(Dfa<'_>, &mut [u32])> {
    let input = Dfa::at_head(block);
    let (length, workspace) = (input.words.len(), input.memory_to_minimize());
    let mut arena = Arena::new(block);
    let input = Dfa::at_head(arena.carve(length));
    arena.require(workspace)?;
    Ok((input, arena.rest()))
}

/// A [`Minimizer`] with its block.
///
/// Once the classes are final, no state is marked. The partition's `marked` then holds each
/// class's output number plus one, and its `touched` lists the classes by that number.
struct Work<'a> {
    survey: Survey<'a>,
    partition: Partition<'a>,
    cursor: &'a mut Cursor,
}

impl<'a> Work<'a> {
    /// Works until `budget` is spent, and says whether the output is finished.
    fn run(&mut self, mut budget: usize) -> Result<bool> {
        while budget > 0 && self.cursor.phase != Phase::Done {
            budget = budget.saturating_sub(1 + self.advance()?);
        }
        Ok(self.cursor.phase == Phase::Done)
    }

    /// Does a little work, and says how much beyond the least.
    #[cfg_attr(target_os = "none", inline(never))]
    fn advance(&mut self) -> Result<usize> {
        match self.cursor.phase {
            Phase::Survey => match self.survey.advance() {
                Some(work) => return Ok(work - 1),
                None if *self.survey.live == 0 => self.begin_numbering(),
                None => {
                    self.partition.start(&self.survey);
                    self.cursor.phase = Phase::Split;
                    return Ok(*self.survey.live);
                }
            },
            Phase::Load => self.load(),
            Phase::Mark => self.mark(),
            Phase::Split => match self.partition.split(&self.survey) {
                Some(moved) => return Ok(moved),
                None if self.survey.merge.peek().is_some() => self.cursor.phase = Phase::Mark,
                None if self.cursor.next < self.partition.counts.classes => {
                    self.cursor.phase = Phase::Load;
                }
                None => self.begin_numbering(),
            },
            Phase::Number => return self.number_successors(),
            Phase::Write => return self.write_row(),
            Phase::Done => {}
        }
        Ok(0)
    }

    fn load(&mut self) {
        let Survey { incoming, merge, order, .. } = &mut self.survey;
        match self.partition.members(self.cursor.next as Class).nth(self.cursor.loaded) {
            Some(place) => {
                merge.add(Dfa::at_head(incoming), order.at(place));
                self.cursor.loaded += 1;
            }
            None => {
                self.cursor.next += 1;
                self.cursor.loaded = 0;
                self.cursor.phase = Phase::Mark;
            }
        }
    }

    fn mark(&mut self) {
        let popped = self.survey.merge.pop(Dfa::at_head(self.survey.incoming));
        if let Some((_, reversed)) = popped {
            self.partition.mark(&mut self.survey, reversed.target);
            if self.survey.merge.peek() == Some(reversed.symbol) {
                return;
            }
        }
        self.cursor.phase = Phase::Split;
    }

    fn class_of(&self, state: State) -> Option<Class> {
        (*self.survey.rank.get(usize::from(state))? != DEAD).then(|| self.partition.class.at(state))
    }

    fn number(&self, class: Class) -> Option<State> {
        self.partition.marked.at(class).checked_sub(1)
    }

    /// Gives the class of `state` the next number, unless it has one or the state is dead.
    fn discover(&mut self, state: State) {
        if let Some(class) = self.class_of(state).filter(|&class| self.number(class).is_none()) {
            self.partition.touched.put(self.cursor.numbered, class);
            self.cursor.numbered += 1;
            self.partition.marked.put(class, self.cursor.numbered as u16);
        }
    }

    fn begin_numbering(&mut self) {
        (self.cursor.phase, self.cursor.next) = (Phase::Number, 0);
        self.discover(0);
    }

    /// Whether the next output state accepts, and the input edges of one of its members.
    fn next_row(&mut self) -> Option<(bool, Edges<'a>)> {
        let class = *self.partition.touched.get(..self.cursor.numbered)?.get(self.cursor.next)?;
        let member = self.survey.order.at(self.partition.members(class).start);
        self.cursor.next += 1;
        Some((self.survey.dfa.is_accepting(member), self.survey.dfa.edges(member)))
    }

    #[inline(never)]
    fn number_successors(&mut self) -> Result<usize> {
        let Some((_, edges)) = self.next_row() else {
            let mut builder = Builder::new(self.survey.incoming, self.cursor.numbered.max(1))?;
            if self.cursor.numbered == 0 {
                builder.state(false)?;
            }
            self.cursor.output = builder.bookmark();
            (self.cursor.phase, self.cursor.next) = (Phase::Write, 0);
            return Ok(0);
        };
        let work = edges.len();
        edges.for_each(|edge| self.discover(edge.target));
        Ok(work)
    }

    #[inline(never)]
    fn write_row(&mut self) -> Result<usize> {
        let Some((accepting, edges)) = self.next_row() else {
            self.cursor.phase = Phase::Done;
            return Builder::resume(self.survey.incoming, self.cursor.output).finish().map(|_| 0);
        };
        let work = edges.len();
        let block = core::mem::take(&mut self.survey.incoming);
        let mut builder = Builder::resume(block, self.cursor.output);
        builder.state(accepting)?;
        for edge in edges {
            if let Some(target) = self.class_of(edge.target).and_then(|class| self.number(class)) {
                builder.edge(edge.symbol, target)?;
            }
        }
        self.cursor.output = builder.bookmark();
        self.survey.incoming = block;
        Ok(work)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MEMORY: usize = Builder::memory_for(61, 250) + workspace_for(61, 250);

    /// A ring of 60 states on symbols 0 to 3 that accepts at every fifth, with ten more edges into
    /// the dead state 60.
    fn ring(block: &mut [u32]) -> Dfa<'_> {
        let mut builder = Builder::new(block, 61).unwrap();
        for state in 0..60 {
            builder.state(state % 5 == 0).unwrap();
            (0..4).for_each(|symbol| builder.edge(symbol, (state + symbol) % 60).unwrap());
            if state < 10 {
                builder.edge(9, 60).unwrap();
            }
        }
        builder.state(false).unwrap();
        builder.finish().unwrap()
    }

    #[test]
    fn steps_in_4_kib_give_the_blocking_result_and_the_image_of_each_state() {
        let mut block = [u32::MAX; MEMORY / 4];
        assert!(size_of_val(&block) <= 4096);
        let mut workspace = [0; 1024];
        let expected = ring(&mut block).minimize(&mut workspace).unwrap();

        let mut minimizer = Minimizer::default();
        let steps = (1..).find(|_| minimizer.step(&mut block).unwrap()).unwrap();
        assert!(steps > 10);
        assert_eq!(Minimizer::output(&block), expected);
        assert_eq!(expected.states(), 5);
        for state in 0..62 {
            assert_eq!(minimizer.image(&mut block, state), (state < 60).then_some(state % 5));
        }
    }

    #[test]
    fn a_short_block_is_told_its_whole_size() {
        let mut block = [0; 400];
        ring(&mut block);
        let needed = MEMORY;
        let refusal = crate::Error::BlockTooSmall { needed };
        assert_eq!(Minimizer::default().step(&mut block), Err(refusal));
    }
}
