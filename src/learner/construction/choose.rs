//! Choosing an edge's target: the likeliest state that what follows the edge does not refute.

use super::compare::{Compare, Evidence, Question};
use super::distinguish::Distinguish;
use super::screen::Screen;
use super::tree::Gather;
use super::workspace::{Hooks, Workspace};
use crate::learner::statistics::nats::{Nats, ln};
use crate::learner::statistics::support::{surprise, temper};
use crate::learner::statistics::{Criterion, Thresholds};
use crate::learner::store::graph::{Edge, Graph, NOWHERE, ORIGIN, mark};
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Meter};
use crate::{State, Symbol};

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Terms {
    pub criterion: Criterion,
    /// ln(1/δ), for the risk δ.
    pub surprise: Nats,
    pub most_cells: usize,
    /// The edge keeps its target, unless another state absorbs that.
    pub only_absorbs: bool,
    /// No new state can be made, so a refuted one must do.
    pub is_forced: bool,
}

/// A state as the edge's target. The greater is the better.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(in crate::learner) struct Candidate {
    /// The evidence does not speak against it.
    pub stands: bool,
    /// It is busier than the edge's present target, and cannot be told from it. Putting such a
    /// state first in time empties the lesser of two twins.
    absorbs: bool,
    /// The logarithm of its prior weight, plus its log likelihood once that is known.
    score: i64,
    pub state: State,
}

const NONE: Candidate =
    Candidate { stands: false, absorbs: false, score: i64::MIN / 2, state: NOWHERE };

#[derive(Clone, Copy, Debug)]
enum Step {
    Gather(Gather),
    /// The notes of the states before this one are cleared.
    Clear(usize),
    /// The states before this one have voted.
    Vote(usize),
    Next,
    Distinguish(Distinguish),
    Compare(Compare),
    Screen(Screen),
}

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Choose {
    pub question: Question,
    terms: Terms,
    thresholds: Thresholds,
    /// The state that is tried first, since it is likely to win and so to cut the others short.
    favourite: State,
    /// The next state to try after that.
    next: usize,
    /// The weight of the sample, and the count and symbol of its commonest start.
    pub sample: u32,
    commonest: (u16, Symbol),
    /// The log likelihood under the reference.
    reference: i64,
    candidate: Candidate,
    pub best: Candidate,
    step: Step,
}

impl Choose {
    #[inline(always)]
    pub fn new(edge: usize, terms: Terms, work: &mut Workspace) -> Checked<Self> {
        Ok(Self {
            question: Question {
                edge,
                criterion: terms.criterion,
                has_reference: false,
                has_waiting: false,
            },
            terms,
            thresholds: Thresholds::default(),
            favourite: work.graph.edge(edge)?.source,
            next: 1,
            sample: 0,
            commonest: (0, 0),
            reference: 0,
            candidate: NONE,
            best: NONE,
            step: Step::Gather(Gather::new(
                edge,
                terms.most_cells,
                (&work.graph, &work.passages),
                &mut work.tree,
            )?),
        })
    }

    #[inline(never)]
    pub fn run(&mut self, work: &mut Workspace, hooks: &Hooks, meter: &mut Meter) -> Checked<bool> {
        while meter.is_running() {
            let Workspace { text, graph, passages, tree, pairs, queue } = work;
            let evidence = Evidence { text, graph, passages };
            match &mut self.step {
                Step::Gather(gather) => {
                    if gather.run(self.question.edge, (text, graph, passages), tree, meter)? {
                        self.survey(work)?;
                    }
                }
                Step::Clear(next) if *next < graph.sizes.states => {
                    graph
                        .nodes
                        .iter_mut()
                        .take(graph.sizes.states)
                        .skip(*next)
                        .take(16)
                        .for_each(|node| node.note = 0);
                    *next += 16;
                    meter.charge(2);
                }
                Step::Clear(_) => self.step = Step::Vote(1),
                Step::Vote(next) if *next < graph.sizes.states => {
                    let voter = *next as State;
                    *next += 1;
                    meter.charge(1);
                    self.vote(voter, graph)?;
                }
                Step::Vote(_) => {
                    let present = graph.edge(self.question.edge)?.target;
                    self.favourite = if present == NOWHERE { self.favourite } else { present };
                    self.consider(self.favourite, work)?;
                }
                Step::Next if self.next >= graph.sizes.states => return Ok(true),
                Step::Next => {
                    let state = self.next as State;
                    self.next += 1;
                    meter.charge(2);
                    if state != self.favourite && self.may_match(state, graph)? {
                        self.consider(state, work)?;
                    }
                }
                Step::Distinguish(search) => {
                    if let Some(differ) =
                        search.step((graph, self.terms.surprise), (queue, pairs), meter)?
                    {
                        self.candidate.absorbs = !differ;
                        self.begin_comparing(work)?;
                    }
                }
                Step::Compare(compare) => {
                    let is_done =
                        compare.step(&mut self.question, evidence, (tree, pairs), meter)?;
                    let compare = *compare;
                    self.judge(&compare, is_done, evidence)?;
                }
                Step::Screen(screen) => {
                    let outcome = hooks
                        .bad
                        .map_or(Ok(Some(false)), |bad| (bad.screen)(screen, evidence, meter))?;
                    if let Some(lets_through) = outcome {
                        self.candidate.stands &= !lets_through;
                        self.conclude();
                    }
                }
            }
        }
        Ok(false)
    }

    /// Takes what is needed from the first row of the tree.
    fn survey(&mut self, work: &Workspace) -> Checked {
        let mut next = work.tree.cell(0)?.child;
        while next != 0 {
            let cell = work.tree.cell(next)?;
            self.sample += u32::from(cell.count);
            (self.commonest, next) = (self.commonest.max((cell.count, cell.symbol)), cell.sibling);
        }
        let Terms { criterion, surprise, .. } = self.terms;
        self.thresholds =
            Thresholds::new(criterion, surprise, work.graph.sizes.edges as u32, self.sample);
        self.step = Step::Clear(0);
        Ok(())
    }

    /// The prior favours where the edge's symbol leads from other states. A state in which it loops
    /// votes for a loop.
    fn vote(&mut self, voter: State, graph: &mut Graph) -> Checked {
        let &Edge { source, symbol, .. } = graph.edge(self.question.edge)?;
        let votes = VOTES.count() as u16;
        let ballots = match graph.target(voter, symbol)? {
            _ if voter == source => [(voter, OWN_VOTES.count() as u16), (voter, 0)],
            NOWHERE => return Ok(()),
            target if target == voter => [(source, votes), (voter, 1)],
            target => [(target, votes), (target, 0)],
        };
        for (state, votes) in ballots {
            let note = &mut graph.node_mut(state)?.note;
            *note = note.saturating_add(votes).min(255);
            if *note > graph.node(self.favourite)?.note {
                self.favourite = state;
            }
        }
        Ok(())
    }

    /// A quick test that spares most comparisons: a state must not plainly lack the commonest start.
    #[inline]
    fn may_match(&self, state: State, graph: &Graph) -> Checked<bool> {
        let ((count, symbol), node) = (self.commonest, graph.node(state)?);
        let is_hopeless = || {
            temper(surprise(count.into(), self.sample, node.total()))
                > self.terms.surprise + BEAM.nats()
        };
        Ok(node.degree > 0
            && (count < 2
                || self.terms.is_forced
                || graph.live(state, symbol)?.is_some()
                || !is_hopeless()))
    }

    fn consider(&mut self, state: State, work: &mut Workspace) -> Checked {
        let graph = &work.graph;
        let (node, present) = (graph.node(state)?, graph.edge(self.question.edge)?.target);
        let inertia = match self.terms.criterion {
            _ if state != present => 0,
            Criterion::Rates => RATES_INERTIA.nats(),
            Criterion::Support => SUPPORT_INERTIA.nats(),
        };
        let prior = ln(u32::from(node.note) * graph.sizes.taken as u32 + 8);
        self.candidate =
            Candidate { stands: true, absorbs: false, score: (prior + inertia).into(), state };
        let may_absorb = self.terms.criterion == Criterion::Support && present != NOWHERE;
        if state == ORIGIN {
            self.step = Step::Next;
        } else if may_absorb && (node.total(), present) > (graph.node(present)?.total(), state) {
            self.step = Step::Distinguish(Distinguish::new([present, state], work.queue)?);
        } else if self.terms.only_absorbs && state == present {
            self.conclude();
        } else {
            self.begin_comparing(work)?;
        }
        Ok(())
    }

    fn begin_comparing(&mut self, work: &mut Workspace) -> Checked {
        let is_in_vain = (self.terms.only_absorbs || self.best.stands && self.best.absorbs)
            && !self.candidate.absorbs;
        self.step = match is_in_vain {
            true => Step::Next,
            false => Step::Compare(Compare::new(
                self.candidate.state,
                &mut self.question,
                &mut work.tree,
            )?),
        };
        Ok(())
    }

    /// Drops the candidate as soon as it has no hope, and at the end sees whether it has won.
    #[inline]
    fn judge(&mut self, compare: &Compare, is_done: bool, evidence: Evidence) -> Checked {
        let mut against = compare.support.evidence().saturating_sub(self.thresholds.support);
        if is_done {
            against = against.max(compare.rates.saturating_sub(self.thresholds.rates));
        }
        let stands = against <= if is_done { 0 } else { BEAM.nats() };
        let score = self.candidate.score + self.reference + compare.likelihood;
        // Without a reference the likelihood only falls. Beside one it seldom gains much.
        let hope = if self.question.has_reference && !is_done { BEAM.nats().into() } else { 0 };
        let absorbs = self.candidate.absorbs && stands;
        let now = Candidate { stands, absorbs, score, ..self.candidate };
        if (Candidate { score: score + hope, state: 0, ..now }) < self.best
            || !stands && !self.terms.is_forced
        {
            self.step = Step::Next;
        } else if is_done {
            if stands && !self.question.has_reference {
                (self.question.has_reference, self.reference) = (true, compare.likelihood);
            }
            self.candidate = now;
            // A bad trace does not turn an edge with a past. The model leaves that trace out.
            let edge = evidence.graph.edge(self.question.edge)?;
            if edge.has(mark::BAD) && !(edge.past > 0 && edge.target == now.state) {
                self.step = Step::Screen(Screen::new(self.question.edge, now.state, evidence)?);
            } else {
                self.conclude();
            }
        }
        Ok(())
    }

    fn conclude(&mut self) {
        if self.candidate > self.best && (self.candidate.stands || self.terms.is_forced) {
            self.best = self.candidate;
        }
        self.step = Step::Next;
    }
}
