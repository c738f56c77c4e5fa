//! Choosing an edge's target: the likeliest state that what follows the edge does not refute.

use super::compare::{Compare, Evidence, Hope, Question};
use super::distinguish::Distinguish;
use super::screen::Screen;
use super::tree::Gather;
use super::workspace::{Hooks, Workspace};
use crate::State;
use crate::learner::statistics::nats::{Nats, ln};
use crate::learner::statistics::support::surprise;
use crate::learner::statistics::{Criterion, Thresholds};
use crate::learner::store::graph::{Edge, Graph, NOWHERE, ORIGIN, mark, signature};
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Fault, Meter, Table};

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Terms {
    pub criterion: Criterion,
    /// ln(1/δ), for the risk δ.
    pub surprise: Nats,
    pub most_cells: u16,
    /// The edge keeps its target, unless another state absorbs that.
    pub only_absorbs: bool,
    /// No new state can be made, so a refuted one must do.
    pub is_forced: bool,
    /// The budget is spent, so once some state will do, only near perfect matches are tried.
    pub is_hurried: bool,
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

/// A state with `enough` visits is hopeless unless it has these `symbols`, with which many of the
/// suffixes begin.
#[derive(Clone, Copy, Debug, Default)]
struct Filter {
    symbols: u32,
    enough: u32,
}

/// The states that are looked at for a unit or two of work.
const BATCH: usize = 16;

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
    /// The weight of the sample.
    pub sample: u32,
    /// The signatures of the symbols with which its suffixes begin.
    starts: u32,
    filter: Filter,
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
            starts: 0,
            filter: Filter::default(),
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

    /// Does a little, and says whether the choice is made.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn step(
        &mut self,
        work: &mut Workspace,
        hooks: &Hooks,
        meter: &mut Meter,
    ) -> Checked<bool> {
        let Workspace { text, graph, passages, tree, pairs, queue, requests } = work;
        let evidence = Evidence { text, graph, passages };
        match &mut self.step {
            Step::Gather(gather) => {
                if gather.run((text, graph, passages), tree, meter)? {
                    self.survey(work)?;
                }
            }
            Step::Clear(next) if *next < graph.sizes.states => {
                let batch = graph.nodes.get_mut(*next..graph.sizes.states.min(*next + BATCH));
                batch.ok_or(Fault)?.iter_mut().for_each(|node| node.note = 0);
                *next += BATCH;
                meter.charge(2);
            }
            Step::Clear(_) => self.step = Step::Vote(1),
            Step::Vote(next) if *next < graph.sizes.states => {
                let voters = *next..graph.sizes.states.min(*next + BATCH);
                *next = voters.end;
                meter.charge(4);
                voters.into_iter().try_for_each(|voter| self.vote(voter as State, graph))?;
            }
            Step::Vote(_) => {
                let present = graph.edge(self.question.edge)?.target;
                self.favourite = if present == NOWHERE { self.favourite } else { present };
                self.consider(self.favourite, work)?;
            }
            Step::Next if self.next >= graph.sizes.states => return Ok(true),
            Step::Next => {
                meter.charge(2);
                if let Some(state) = self.next_candidate(graph)? {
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
                match compare.step(&mut self.question, evidence, (tree, pairs), meter)? {
                    Some(true) => {
                        self.judge(evidence, !requests.0.is_empty() && hooks.noise.is_none())?
                    }
                    Some(false) => self.step = Step::Next,
                    None => {}
                }
            }
            Step::Screen(screen) => {
                if hooks.screen.map_or(Ok(true), |run| run(screen, work, meter))? {
                    self.candidate.stands &= !screen.refutes;
                    self.candidate.absorbs &= screen.penalty == 0;
                    self.candidate.score -= i64::from(screen.penalty);
                    self.conclude();
                }
            }
        }
        Ok(false)
    }

    /// Takes what is needed from the first row of the tree.
    #[inline(never)]
    fn survey(&mut self, work: &Workspace) -> Checked {
        let (root, mut rarest) = (work.tree.cell(0)?, u32::MAX);
        let mut next = root.child;
        while next != 0 {
            let cell = work.tree.cell(next)?;
            self.sample += u32::from(cell.count);
            self.starts |= signature(cell.symbol);
            if cell.count > 2 + root.count / 32 && !self.terms.is_forced {
                self.filter.symbols |= signature(cell.symbol);
                rarest = rarest.min(cell.count.into());
            }
            next = cell.sibling;
        }
        let hopeless = self.terms.surprise + DECISIVE.nats();
        let mut visits = (1..24).map(|bits| 1 << bits);
        let is_enough =
            |&visits: &u32| surprise(rarest.min(self.sample), self.sample, visits) > hopeless;
        self.filter.enough = visits.find(is_enough).unwrap_or(u32::MAX);
        let Terms { criterion, surprise, .. } = self.terms;
        self.thresholds =
            Thresholds::new(criterion, surprise, work.graph.sizes.edges as u32, self.sample);
        self.step = Step::Clear(0);
        Ok(())
    }

    /// The prior favours where the edge's symbol leads from other states. A state in which it loops
    /// votes for a loop.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    fn vote(&mut self, voter: State, graph: &mut Graph) -> Checked {
        let &Edge { source, symbol, .. } = graph.edge(self.question.edge)?;
        if graph.node(voter)?.symbols & signature(symbol) == 0 {
            return Ok(());
        }
        let votes = VOTES.count() as u16;
        let ballots = match graph.target(voter, symbol)? {
            _ if voter == source => return Ok(()),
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

    /// Finds the next state worth comparing, among a few. This spares most comparisons.
    #[cfg_attr(not(target_os = "none"), inline)]
    #[cfg_attr(target_os = "none", inline(never))]
    fn next_candidate(&mut self, graph: &Graph) -> Checked<Option<State>> {
        let Filter { symbols, enough } = self.filter;
        for _ in 0..BATCH.min(graph.sizes.states - self.next) {
            let (state, node) = (self.next as State, graph.nodes.item(self.next)?);
            self.next += 1;
            if (symbols & !node.symbols == 0 || node.total() < enough)
                && node.degree > 0
                && state != self.favourite
            {
                return Ok(Some(state));
            }
        }
        Ok(None)
    }

    fn consider(&mut self, state: State, work: &mut Workspace) -> Checked {
        let graph = &work.graph;
        let (node, present) = (graph.node(state)?, graph.edge(self.question.edge)?.target);
        let inertia = if state == present && self.terms.criterion == Criterion::Support {
            INERTIA.nats()
        } else {
            0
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
        let (candidate, best) = (self.candidate, self.best);
        if (self.terms.only_absorbs || best.absorbs) && !candidate.absorbs {
            self.step = Step::Next;
            return Ok(());
        }
        // Without a reference the likelihood only falls. Beside one it seldom gains much.
        let beam = if self.question.has_reference || !best.stands { DECISIVE.nats() } else { 0 };
        let lead = best.score - candidate.score - self.reference - i64::from(beam);
        let must_stand = !self.terms.is_forced || best.stands;
        let hope = Hope {
            likelihood: if candidate.absorbs && !best.absorbs {
                Nats::MIN
            } else {
                lead.clamp(Nats::MIN.into(), 0) as Nats
            },
            evidence: if must_stand {
                self.thresholds.support + DECISIVE.nats()
            } else {
                Nats::MAX
            },
        };
        self.step =
            Step::Compare(Compare::new(candidate.state, hope, &mut self.question, &mut work.tree)?);
        Ok(())
    }

    /// Sees whether a candidate that has been compared to the end has won.
    #[cfg_attr(target_os = "none", inline(never))]
    fn judge(&mut self, evidence: Evidence, is_mealy: bool) -> Checked {
        let Step::Compare(compare) = &self.step else { return Err(Fault) };
        let support = compare.support.evidence().max(compare.support.novelty());
        let stands = support <= self.thresholds.support && compare.rates <= self.thresholds.rates;
        let score = self.candidate.score + self.reference + compare.likelihood;
        self.candidate = Candidate {
            stands,
            absorbs: self.candidate.absorbs && stands,
            score,
            ..self.candidate
        };
        if stands && !self.question.has_reference {
            (self.question.has_reference, self.reference) = (true, compare.likelihood);
        }
        // A bad trace does not turn an edge with a past. The model leaves that trace out.
        let (edge, now) = (evidence.graph.edge(self.question.edge)?, self.candidate);
        let is_bad = edge.has(mark::BAD) && !(edge.past > 0 && edge.target == now.state);
        if now > self.best && (is_bad || is_mealy) {
            let passages = evidence.passages.heads.get(self.question.edge)?.filter(|_| is_bad);
            self.step =
                Step::Screen(Screen::new(self.question.edge, now.state, passages, is_mealy));
        } else {
            self.conclude();
        }
        Ok(())
    }

    fn conclude(&mut self) {
        if self.candidate > self.best && (self.candidate.stands || self.terms.is_forced) {
            self.best = self.candidate;
            if self.terms.is_hurried && self.best.stands {
                self.filter = Filter { symbols: self.starts, enough: 0 };
            }
        }
        self.step = Step::Next;
    }
}
