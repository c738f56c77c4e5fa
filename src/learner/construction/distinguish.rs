//! Looking for a word that leads from two states to two that plainly allow different symbols.
//!
//! The suffix tree of an edge thins out with depth, and the counts of states do not. So this keeps
//! states apart whose difference lies too far ahead for the tree.

use super::compare::PAIR_WORK;
use crate::State;
use crate::learner::statistics::nats::Nats;
use crate::learner::statistics::support::EValues;
use crate::learner::statistics::{Pair, Row};
use crate::learner::store::graph::{Graph, NOWHERE, THIN_COUNT};
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Meter, Table};

/// A breadth-first search through pairs of states. The pairs lie in a borrowed queue.
#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Distinguish {
    found: u16,
    done: u16,
}

impl Distinguish {
    pub fn new(states: [State; 2], queue: &mut [[State; 2]]) -> Checked<Self> {
        queue.item_mut(0).map(|first| *first = states).map(|()| Self { found: 1, done: 0 })
    }

    /// Compares one pair of states. Says whether the first two differ, once that is known.
    #[inline(never)]
    pub fn step(
        &mut self,
        (graph, surprise): (&Graph, Nats),
        (queue, pairs): (&mut [[State; 2]], &mut [Pair]),
        meter: &mut Meter,
    ) -> Checked<Option<bool>> {
        let states = *queue.item(self.done.into())?;
        let (ours, theirs) = (graph.node(states[0])?, graph.node(states[1])?);
        let (mut length, mut unlisted) = (0, u32::from(ours.degree) + u32::from(theirs.degree));
        for (side, [one, other]) in [states, [states[1], states[0]]].into_iter().enumerate() {
            let mut next = graph.first_edge(one)?;
            for _ in 0..pairs.len() / 2 {
                let Some(index) = next else { break };
                next = graph.next_edge(index)?;
                let edge = graph.edge(index)?;
                let pair = match (side, graph.live(other, edge.symbol)?) {
                    _ if !edge.is_live() => continue,
                    (0, None) => Pair { ours: edge.total(), theirs: 0 },
                    (_, None) => Pair { ours: 0, theirs: edge.total() },
                    (0, Some(twin)) => {
                        if edge.total().min(twin.total()) >= THIN_COUNT {
                            self.add([edge.target, twin.target], queue);
                        }
                        unlisted = unlisted.saturating_sub(1);
                        Pair { ours: edge.total(), theirs: twin.total() }
                    }
                    _ => continue,
                };
                *pairs.item_mut(length)? = pair;
                (length, unlisted) = (length + 1, unlisted.saturating_sub(1));
            }
        }
        meter.charge(4 + PAIR_WORK * length);
        let (pairs, mut values) = (pairs.get(..length).unwrap_or_default(), EValues::default());
        let totals = Pair { ours: ours.total(), theirs: theirs.total() };
        let enough = surprise + if self.done == 0 { 0 } else { DECISIVE.nats() };
        values.add(
            &Row { pairs, totals, unlisted, depth: 0, fair: u32::MAX, is_sparse: false },
            enough,
        );
        let differ = values.evidence() > enough;
        self.done += 1;
        Ok((differ || self.done == self.found).then_some(differ))
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn add(&mut self, pair: [State; 2], queue: &mut [[State; 2]]) {
        let mut known = queue.iter().take(self.found.into());
        let is_known = known.any(|&known| known == pair || known == [pair[1], pair[0]]);
        let is_new = !is_known && pair[0] != pair[1] && pair[0].max(pair[1]) != NOWHERE;
        if let Some(place) = queue.get_mut(usize::from(self.found)).filter(|_| is_new) {
            *place = pair;
            self.found += 1;
        }
    }
}
