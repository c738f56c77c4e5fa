//! Smaller models that keep their counts.

use super::limits::Step;
use super::view::Model;
use crate::dfa::Builder;
use crate::memory::{Arena, Cells, words};
use crate::{Dfa, Error, Result, State};

/// The image of a state that the minimal automaton does not have.
const NOWHERE: State = State::MAX;

impl<'a> Model<'a> {
    /// The same with another automaton over its symbols. The lists are as [`Self::with_counts`] and
    /// [`Self::with_timing`] take them. The contexts of scores go.
    pub fn with_table(self, dfa: Dfa<'a>, counts: &'a [u32], steps: &'a [Step]) -> Result<Self> {
        let model = Self { dfa, contexts: Default::default(), ..self }.with_steps(steps);
        model.check_live()?;
        model.with_counts(counts)
    }

    /// The bytes that [`Self::prune`] and [`Self::minimize`] need.
    pub fn memory_to_prune(&self) -> usize {
        let table = Builder::memory_for(self.dfa.states(), self.dfa.edge_count());
        let lists = 3 * Arena::bytes_for::<State>(self.dfa.states())
            + Arena::bytes_for::<Step>(self.timed_edges(self.dfa));
        2 * table + lists + self.memory_for_busy_part() + self.dfa.memory_to_minimize()
    }

    /// How many limits a table of this model has.
    fn timed_edges(&self, dfa: Dfa) -> usize {
        if self.has_steps() { dfa.edge_count() } else { 0 }
    }

    /// The model with the canonical table of its language. States that become one add up their
    /// counts, and keep the wider of their limits.
    pub fn minimize(&self, block: &'a mut [u32]) -> Result<Self> {
        self.prune(0, block)
    }

    /// The minimal model without the edges that were taken fewer than `min_count` times, the ends
    /// that were that rare, and what then lies on no accepted trace. Of a stream, every busy edge stays,
    /// and so does a rare one that is the only way from some of those to others.
    ///
    /// If that takes anything away, the estimate of trust no longer holds, and goes too. The
    /// contexts stay only if the table does.
    pub fn prune(&self, min_count: u32, block: &'a mut [u32]) -> Result<Self> {
        if min_count > 0 && !self.has_counts() {
            return Err(Error::NoCounts);
        }
        let mut arena = Arena::new(block);
        arena.require(self.memory_to_prune())?;
        let (states, table) = (self.dfa.states(), words(self.dfa.as_bytes().len()));
        let (kept, start) = self.busy_part(min_count, arena.take(table)?, &mut arena)?;
        let counts = arena.take(table)?;
        let lists = [arena.take(states)?, arena.take(states)?, arena.take(states)?];
        let steps = arena.take(self.timed_edges(self.dfa))?;
        let minimal = kept.minimize_from(start, arena.rest())?;

        let size = if self.has_counts() { minimal.edge_count() + minimal.states() } else { 0 };
        let counts = counts.get_mut(..size).unwrap_or_default();
        let steps = steps.get_mut(..self.timed_edges(minimal)).unwrap_or_default();
        self.add_up((kept, start), minimal, (counts, steps), lists);
        let trust = self.trust.filter(|_| kept == self.dfa && start == 0);
        let contexts =
            if minimal == self.dfa && start == 0 { self.contexts } else { Default::default() };
        Self { dfa: minimal, trust, contexts, ..*self }.with_steps(steps).with_counts(counts)
    }

    /// Walks `kept` and `minimal` side by side, and adds each count to that of its image.
    fn add_up(
        &self,
        (kept, start): (Dfa, State),
        minimal: Dfa,
        (counts, steps): (&mut [u32], &mut [Step]),
        [images, queue, twins]: [&mut [State]; 3],
    ) {
        images.fill(NOWHERE);
        twins.fill(0);
        images.put(start, 0);
        queue.put(0usize, start);
        let (mut done, mut reached) = (0usize, 1usize);
        while done < reached {
            let state = queue.at(done);
            let image = images.at(state);
            twins.put(image, twins.at(image) + 1);
            for edge in kept.edges(state) {
                let Some(target) = minimal.next(image, edge.symbol) else { continue };
                if images.at(edge.target) == NOWHERE {
                    images.put(edge.target, target);
                    queue.put(reached, edge.target);
                    reached += 1;
                }
            }
            done += 1;
        }

        counts.fill(0);
        steps.fill(Step::NEVER);
        let mut add = |index: usize, more: u32| {
            counts.get_mut(index).into_iter().for_each(|sum| *sum = sum.saturating_add(more));
        };
        for &state in queue.iter().take(reached) {
            let image = images.at(state);
            if kept.is_accepting(state) {
                add(minimal.edge_count() + usize::from(image), self.end_count(state));
            }
            for edge in kept.edges(state) {
                let Some(index) = minimal.edge_index(image, edge.symbol) else { continue };
                add(index, self.count(state, edge.symbol));
                if let Some(sum) = steps.get_mut(index) {
                    // The runs of two twins would be counted as one.
                    let keeps_runs = twins.at(image) == 1 || edge.target == state;
                    let step = self.step(state, edge.symbol);
                    *sum = sum.or(if keeps_runs { step } else { step.without_loops() });
                }
            }
        }
    }
}
