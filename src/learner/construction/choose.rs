//! Choosing an edge's target: the likeliest state that what follows the edge does not refute.

use bytemuck::Zeroable;

use super::brief::Brief;
use super::candidate::{Candidate, Rank, score};
use super::compare::Compare;
use super::distinguish::{Distinguish, followers_refute};
use super::screen::Screen;
use super::tree::{Gather, ROOT};
use super::workspace::Workspace;
use crate::State;
use crate::learner::statistics::nats::{Nats, ln};
use crate::learner::statistics::support::surprise;
use crate::learner::statistics::{Criterion, Thresholds};
use crate::learner::store::graph::{Graph, NOWHERE, ORIGIN, mark, signature};
use crate::learner::tuning::*;
use crate::learner::work::Meter;

/// The states that are looked at in one step.
const BATCH: u32 = 16;

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(u8)]
enum Step {
    Gather,
    /// These three go through the states: to clear their notes, to vote, and to be candidates.
    Clear,
    Vote,
    Next,
    Distinguish,
    Compare,
    Screen,
}

/// How a choice is to be made.
pub(super) struct Rules {
    pub criterion: Criterion,
    /// The most cells in the suffix tree, and passages in its sample.
    pub cells: u32,
    pub sample: u32,
    /// The budget is spent, so once some state will do, only near perfect matches are tried.
    pub is_hurried: bool,
    /// There is room for a new state, but none is to be made for now.
    pub is_rationed: bool,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Choose {
    step: Step,
    /// The edge keeps its target, unless another state absorbs that.
    only_absorbs: bool,
    /// No new state can be made, so a refuted one must do.
    is_forced: bool,
    is_hurried: bool,
    is_rationed: bool,
    /// The hub, unless it may be chosen.
    barred: State,
    /// The edge's target so far.
    present: State,
    /// The state that is tried first, since it is likely to win and so to cut the others short.
    favourite: State,
    candidate: Candidate,
    best: Candidate,
    compare: Compare,
    next: u32,
    /// The weight of the sample.
    pub sample: u32,
    /// The signatures of the symbols with which its suffixes begin, and with which many of them do. A
    /// state with `enough` visits is hopeless unless it has the second.
    starts: u32,
    common: u32,
    enough: u32,
    /// The score of the likelihood under the reference.
    reference: i32,
    thresholds: Thresholds,
    distinguish: Distinguish,
    gather: Gather,
    screen: Screen,
}

impl Choose {
    pub(super) fn start(
        &mut self,
        index: u32,
        rules: &Rules,
        work: &mut Workspace,
        brief: &Brief,
        meter: &mut Meter,
    ) {
        *self = Self::zeroed();
        let edge = work.graph.edge(index);
        (self.step, self.compare.edge) = (Step::Gather, index);
        (self.present, self.favourite) = (edge.target, edge.source);
        // Rates drift, so they are compared only within one log.
        let heeds_rates = edge.past == 0 && !edge.is_entry();
        self.compare.criterion = if heeds_rates { rules.criterion } else { Criterion::Support };
        self.only_absorbs = edge.is_entry() && edge.target != NOWHERE;
        (self.is_forced, self.is_hurried) = (brief.is_crowded(&work.graph), rules.is_hurried);
        if work.graph.sizes.is_stream && !self.is_forced {
            self.barred = work.graph.hub();
            self.compare.needs_overlap = work.graph.sizes.widest <= WIDE.count();
        }
        self.is_rationed = rules.is_rationed && !self.is_forced;
        self.is_forced |= self.is_rationed;
        meter.charge(8 + work.tree.slots.len() / 64);
        meter.spend(64);
        self.gather.start(
            edge,
            work.passages.heads.get(index),
            (rules.cells, rules.sample),
            &mut work.tree,
        );
    }

    /// Does a little, and says whether the choice is made.
    #[inline(never)]
    pub fn step(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) -> bool {
        let is_left = self.next < work.graph.sizes.states;
        match self.step {
            Step::Gather => {
                let Workspace { text, graph, passages, tree, .. } = work;
                if self.gather.run((text, graph, passages), tree, meter) {
                    self.survey(work, brief.surprise);
                }
            }
            Step::Clear | Step::Vote | Step::Next if is_left => {
                meter.charge(3);
                meter.spend(3);
                self.visit_states(work);
            }
            Step::Clear => (self.step, self.next) = (Step::Vote, 1),
            Step::Vote => {
                if self.present != NOWHERE {
                    self.favourite = self.present;
                }
                self.next = 1;
                self.consider(self.favourite, work);
            }
            Step::Next => return true,
            Step::Distinguish => {
                if let Some(differ) = self.distinguish.step(work, brief.surprise, meter) {
                    self.candidate.rank = if differ { Rank::Stands } else { Rank::Absorbs };
                    self.begin_comparing(work);
                }
            }
            Step::Compare => match self.compare.step(work, meter) {
                Some(true) => self.judge(&work.graph, meter),
                Some(false) => self.step = Step::Next,
                None => {}
            },
            Step::Screen => {
                let (screen, candidate) = (&mut self.screen, &mut self.candidate);
                if brief
                    .screen
                    .is_none_or(|run| run(screen, self.compare.edge, candidate, work, meter))
                {
                    self.conclude();
                }
            }
        }
        false
    }

    /// Turns the edge to the best state, or if every state is refuted, to a new one. It gives the edge's
    /// number and its old target.
    pub fn apply(&self, graph: &mut Graph) -> (u32, State) {
        let (index, best) = (self.compare.edge, self.best);
        let edge = *graph.edge(index);
        // An edge gains nothing by leaving a state that it has nearly to itself.
        let stays = edge.target != NOWHERE
            && (edge.is_entry() || edge.total() >= graph.node(edge.target).total() / 4 * 3);
        let (target, is_forced) = match best.rank {
            Rank::Stands | Rank::Absorbs => (best.state, false),
            Rank::Refuted if self.is_rationed => (best.state, false),
            _ if stays => (edge.target, false),
            Rank::Refuted => (best.state, true),
            Rank::Absent => (graph.new_state(), false),
        };
        let turned = graph.edge_mut(index);
        turned.target = if target == NOWHERE { edge.source.max(1) } else { target };
        turned.marks = edge.marks & !mark::FORCED | (u8::from(is_forced) * mark::FORCED);
        (index, edge.target)
    }

    /// Takes what is needed from the first row of the tree. `risk` is ln(1/δ).
    #[inline(never)]
    fn survey(&mut self, work: &Workspace, risk: Nats) {
        let root = &work.tree.cells[ROOT];
        let (mut next, mut rarest) = (root.child, u32::MAX);
        while next != ROOT {
            let cell = &work.tree.cells[next];
            next = cell.sibling;
            self.sample += u32::from(cell.count);
            self.starts |= signature(cell.symbol);
            if cell.count > 2 + root.count / 32 && !self.is_forced {
                self.common |= signature(cell.symbol);
                rarest = rarest.min(cell.count.into());
            }
        }
        self.enough = 2;
        while self.enough < 1 << 31
            && self.common != 0
            && surprise(rarest, self.sample, self.enough) <= risk + DECISIVE.nats()
        {
            self.enough *= 2;
        }
        self.thresholds =
            Thresholds::new(self.compare.criterion, risk, work.graph.sizes.edges, self.sample);
        self.step = Step::Clear;
    }

    /// Does the present step for a few states. It stops at a candidate that is worth comparing.
    fn visit_states(&mut self, work: &mut Workspace) {
        let last = work.graph.sizes.states.min(self.next + BATCH);
        while self.next < last {
            let (state, node) = (self.next as State, &mut work.graph.nodes[self.next]);
            self.next += 1;
            match self.step {
                Step::Clear => node.note = 0,
                Step::Vote => self.vote(state, &mut work.graph),
                _ if self.common & !node.symbols != 0 && node.total() >= self.enough => {}
                _ if node.degree == 0 || state == self.favourite => {}
                _ => return self.consider(state, work),
            }
        }
    }

    /// The prior favours where the edge's symbol leads from other states. A state in which it loops
    /// votes for a loop.
    fn vote(&mut self, voter: State, graph: &mut Graph) {
        let edge = graph.edge(self.compare.edge);
        let source = edge.source;
        if graph.node(voter).symbols & signature(edge.symbol) == 0 || voter == source {
            return;
        }
        match graph.target(voter, edge.symbol) {
            NOWHERE => {}
            target if target == voter => {
                self.add_votes(source, VOTES.count(), graph);
                self.add_votes(voter, 1, graph);
            }
            target => self.add_votes(target, VOTES.count(), graph),
        }
    }

    fn add_votes(&mut self, state: State, votes: u32, graph: &mut Graph) {
        let note = &mut graph.node_mut(state).note;
        let sum = (u32::from(*note) + votes).min(255) as u16;
        *note = sum;
        if sum > graph.node(self.favourite).note {
            self.favourite = state;
        }
    }

    #[inline(never)]
    fn consider(&mut self, state: State, work: &mut Workspace) {
        let (graph, present) = (&work.graph, self.present);
        let (node, is_by_support) =
            (graph.node(state), self.compare.criterion == Criterion::Support);
        let mut prior = ln(u32::from(node.note) * graph.sizes.taken + 8);
        if state == present && is_by_support {
            prior += INERTIA.nats();
        }
        self.candidate = Candidate { rank: Rank::Stands, state, score: score(prior) };
        self.step = Step::Next;
        let (ours, theirs) = (node.total(), graph.node(present).total());
        // Where nothing follows the edge, only the votes speak for a state.
        let is_a_guess = self.compare.needs_overlap && self.sample == 0 && node.note == 0;
        if state == ORIGIN || state != present && (state == self.barred || is_a_guess) {
        } else if is_by_support
            && present != NOWHERE
            && (ours > theirs || ours == theirs && present > state)
        {
            self.step = Step::Distinguish;
            self.distinguish.start(present, state, &mut work.queue);
        } else if self.only_absorbs && state == present {
            self.conclude();
        } else {
            self.begin_comparing(work);
        }
    }

    fn begin_comparing(&mut self, work: &mut Workspace) {
        let (candidate, best, compare) = (&self.candidate, &self.best, &mut self.compare);
        (compare.least_score, compare.most_evidence) = (i32::MIN, Nats::MAX);
        if candidate.rank != Rank::Absorbs && (self.only_absorbs || best.rank == Rank::Absorbs) {
            self.step = Step::Next;
            return;
        } else if best.rank != Rank::Absent
            && (candidate.rank != Rank::Absorbs || best.rank == Rank::Absorbs)
        {
            // Without a reference the likelihood only falls. Beside one it seldom gains much.
            let has_beam = compare.has_reference || best.rank == Rank::Refuted;
            let beam = if has_beam { score(DECISIVE.nats()) } else { 0 };
            compare.least_score = (best.score - candidate.score - self.reference - beam).min(0);
        }
        if !self.is_forced || best.rank >= Rank::Stands {
            compare.most_evidence = self.thresholds.support + DECISIVE.nats();
        }
        self.step = Step::Compare;
        compare.start(candidate.state, &mut work.tree);
    }

    /// Ranks a candidate that has been compared to the end.
    #[inline(never)]
    fn judge(&mut self, graph: &Graph, meter: &mut Meter) {
        meter.charge(4);
        let (tally, thresholds) = (&self.compare.tally, &self.thresholds);
        self.candidate.score += self.reference + tally.score;
        if tally.support.evidence() > thresholds.support
            || tally.support.novelty() > thresholds.support
            || tally.rates > thresholds.rates
            || followers_refute(graph.edge(self.compare.edge), self.candidate.state, graph)
        {
            self.candidate.rank = Rank::Refuted;
        } else if !self.compare.has_reference {
            (self.compare.has_reference, self.reference) = (true, tally.score);
        }
        self.step = if self.candidate.beats(&self.best) { Step::Screen } else { Step::Next };
    }

    fn conclude(&mut self) {
        self.step = Step::Next;
        let stands = self.candidate.rank >= Rank::Stands;
        if self.candidate.beats(&self.best) && (stands || self.is_forced) {
            self.best = self.candidate;
            if self.is_hurried && stands {
                (self.common, self.enough) = (self.starts, 0);
            }
        }
    }
}
