//! Choosing an edge's target: the likeliest state that its futures do not refute.

use super::bad::Screen;
use super::compare::{Apart, Compare, Question};
use super::futures::{Cell, Gather};
use super::graph::NOWHERE;
use super::nats::{Nats, ln};
use super::weigh::{Evidence, Lens, surprise};
use super::work::{BATCH, Workspace};
use crate::State;
use crate::memory::Cells;

/// The votes for a state when the edge's symbol leads there from one other state.
const VOTE: u8 = 4;
/// The votes that all states share, and those for staying in the same state.
const COMMON_VOTES: u32 = 4;
const LOOP_VOTES: u8 = 1;
const OWN_VOTES: u8 = 1;

/// How much likelier another state must be for a decided edge to move there, by lens.
const RATES_INERTIA: Nats = 32768;
const SUPPORT_INERTIA: Nats = 196608;

/// How much less evidence than for support it takes to split on rates. `Support` undoes mistakes.
const RATES_DISCOUNT: Nats = 65536;

/// Evidence this far beyond the threshold is not expected to come back under it.
const HOPELESS: Nats = 393216;

/// What a choice comes to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Choice {
    State(State),
    /// Every state is refuted.
    New,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Choose {
    question: Question,
    /// There is no room for a new state, so a refuted one must do.
    forced: bool,
    /// The place of the last bad trace, or zero.
    bad: usize,
    /// The state tried first, since it is likely to win and so to cut the others short.
    favourite: State,
    /// How many states have had their turn after the favourite.
    tried: usize,
    /// The commonest first symbol of the futures.
    commonest: u16,
    futures: u16,
    rival: Rival,
    best: Rival,
    phase: Phase,
}

#[derive(Clone, Copy, Debug)]
struct Rival {
    state: State,
    /// The state is busier than the edge's present target, and cannot be told from it.
    absorbs: bool,
    refuted: bool,
    /// The logarithm of its prior weight, plus its likelihood once that is known.
    score: i64,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Gather(Gather),
    /// The states before this one have voted.
    Vote(usize),
    Next,
    Apart(Apart),
    Compare(Compare),
    Screen(Screen),
}

impl Choose {
    pub(super) fn new(
        work: &mut Workspace,
        edge: usize,
        lens: Lens,
        forced: bool,
        bad: usize,
    ) -> Self {
        let none = Rival { state: NOWHERE, absorbs: false, refuted: false, score: i64::MIN / 2 };
        Self {
            question: Question { edge, lens, cells: 0, dirty: false },
            forced,
            bad,
            favourite: work.graph.edge(edge).source,
            tried: 0,
            commonest: 0,
            futures: 0,
            rival: none,
            best: none,
            phase: Phase::Gather(Gather::new(work, edge)),
        }
    }

    pub(super) fn edge(&self) -> usize {
        self.question.edge
    }

    /// Whether the state chosen is one that the evidence speaks against.
    pub(super) fn is_refuted(&self) -> bool {
        self.best.refuted
    }

    pub(super) fn step(&mut self, work: &mut Workspace) -> Option<Choice> {
        match &mut self.phase {
            Phase::Gather(gather) => {
                if gather.step(work) {
                    self.question.cells = gather.cells;
                    self.find_commonest(work);
                    self.phase = Phase::Vote(0);
                }
            }
            &mut Phase::Vote(from) => self.vote(work, from),
            Phase::Next if self.tried == work.graph.sizes.states => {
                let best = self.best.state;
                return Some(if best == NOWHERE { Choice::New } else { Choice::State(best) });
            }
            Phase::Next => {
                let state = self.tried as State;
                self.tried += 1;
                if state != self.favourite {
                    self.consider(work, state);
                }
            }
            Phase::Apart(apart) => {
                self.rival.absorbs = !apart.step(work)?;
                self.begin_comparing(work);
            }
            Phase::Compare(compare) => {
                let done = compare.step(work, &mut self.question);
                let evidence = compare.evidence;
                self.judge(work, &evidence, done);
            }
            Phase::Screen(screen) => {
                if !screen.step(work)? {
                    self.best = self.rival;
                }
                self.phase = Phase::Next;
            }
        }
        None
    }

    fn find_commonest(&mut self, work: &Workspace) {
        let cells = work.futures.cells.iter().take(self.question.cells).skip(1);
        let mut most = 0;
        for (index, cell) in cells.take_while(|cell| cell.depth == 1).enumerate() {
            self.futures += cell.count;
            if cell.count > most {
                (most, self.commonest) = (cell.count, index as u16 + 1);
            }
        }
    }

    /// Lets each state vote for where the edge's symbol leads from it. A loop votes for a loop.
    fn vote(&mut self, work: &mut Workspace, from: usize) {
        let graph = &mut work.graph;
        let asked = graph.edge(self.question.edge);
        let until = graph.sizes.states.min(from + BATCH);
        for voter in (from..until).map(|state| state as State) {
            let (state, votes) = match graph.live(voter, asked.symbol).map(|edge| edge.target) {
                _ if voter == asked.source => (voter, OWN_VOTES),
                None | Some(NOWHERE) => continue,
                Some(target) if target != voter => (target, VOTE),
                Some(_) => {
                    graph.change_node(voter, |node| {
                        node.votes = node.votes.saturating_add(LOOP_VOTES)
                    });
                    (asked.source, VOTE)
                }
            };
            graph.change_node(state, |node| node.votes = node.votes.saturating_add(votes));
            if graph.node(state).votes > graph.node(self.favourite).votes {
                self.favourite = state;
            }
        }
        work.spent += until - from;
        self.phase = Phase::Vote(until);
        if until == work.graph.sizes.states {
            if asked.target != NOWHERE {
                self.favourite = asked.target;
            }
            self.consider(work, self.favourite);
        }
    }

    /// Starts on a rival, unless it is plainly no match, and clears its votes.
    fn consider(&mut self, work: &mut Workspace, state: State) {
        let graph = &mut work.graph;
        let (node, present) = (graph.node(state), graph.edge(self.question.edge).target);
        graph.change_node(state, |node| node.votes = 0);
        work.spent += 2;
        self.phase = Phase::Next;
        if state != self.favourite && (node.visits == 0 || self.lacks_commonest(work, state)) {
            return;
        }
        let states = work.graph.sizes.states as u32;
        let inertia = match self.question.lens {
            _ if state != present => 0,
            Lens::Rates => RATES_INERTIA,
            Lens::Support => SUPPORT_INERTIA,
        };
        let score = i64::from(ln(u32::from(node.votes) * states + COMMON_VOTES) + inertia);
        self.rival = Rival { state, absorbs: false, refuted: false, score };

        // The start state cannot be emptied, so it counts as the busiest.
        let busier = present != NOWHERE
            && present != 0
            && (state == 0 || node.visits > work.graph.node(present).visits);
        if busier && self.question.lens == Lens::Support {
            self.phase = Phase::Apart(Apart::new(present, state));
        } else {
            self.begin_comparing(work);
        }
    }

    fn lacks_commonest(&self, work: &Workspace, state: State) -> bool {
        let Cell { symbol, count, .. } = work.futures.cells.at(self.commonest);
        count > 1
            && work.graph.live(state, symbol).is_none()
            && surprise(count.into(), self.futures.into(), work.graph.node(state).visits)
                > work.threshold + HOPELESS
    }

    fn begin_comparing(&mut self, work: &mut Workspace) {
        self.phase = Phase::Compare(Compare::new(work, &mut self.question, self.rival.state));
    }

    /// Drops the rival as soon as it cannot win, and at the end sees whether it has.
    fn judge(&mut self, work: &Workspace, evidence: &Evidence, done: bool) {
        let mut against = evidence.support() - work.threshold;
        self.rival.refuted = against > 0;
        if self.question.lens == Lens::Rates && done {
            against = against.max(evidence.rates + RATES_DISCOUNT - work.threshold);
        }
        let score = self.rival.score + evidence.fit;
        let beaten = (self.rival.absorbs, score) <= (self.best.absorbs, self.best.score);
        if beaten
            || against > if done { 0 } else { HOPELESS } && (!self.forced || self.rival.absorbs)
        {
            self.phase = Phase::Next;
        } else if done {
            self.rival.score = score;
            let last = if self.forced { 0 } else { self.bad };
            self.phase = Phase::Screen(Screen::new(last, self.question.edge, self.rival.state));
        }
    }
}
