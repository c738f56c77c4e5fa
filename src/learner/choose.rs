//! Choosing an edge's target: the likeliest state that its futures do not refute.

use super::bad::Screen;
use super::compare::{Apart, Compare, Question};
use super::futures::Gather;
use super::graph::{NOWHERE, ORIGIN};
use super::nats::{Nats, ln, tenths};
use super::weigh::{Evidence, Lens, surprise};
use super::work::{BATCH, Workspace};
use crate::{State, Symbol};

/// The prior favours where the edge's symbol leads from other states. Each of them has this many
/// votes. One that loops votes for a loop, and a little for itself.
const VOTES: u8 = 6;
const LOOP_VOTES: u8 = 1;
/// The votes for a loop, and those that all states share, before any state has voted.
const OWN_VOTES: u8 = 2;
const COMMON_VOTES: u32 = 8;

/// How much likelier another state must be for a decided edge to move there, by lens.
const RATES_INERTIA: Nats = tenths(9);
const SUPPORT_INERTIA: Nats = tenths(34);

/// How much less evidence it takes to split on rates, since the other lens undoes mistakes.
const RATES_DISCOUNT: Nats = tenths(10);

/// Evidence this far beyond the threshold is no accident.
const SURPRISING: Nats = tenths(30);
/// Evidence this far beyond it is not expected to come back under it.
const HOPELESS: Nats = tenths(60);

const OFFSET: Nats = tenths(6);
const ROOM_S: Nats = 0;
const ROOM_R: Nats = 0;
const FLOOR: Nats = tenths(2);
const FLOOR_R: Nats = tenths(5);
const OFFSET_RATES: Nats = tenths(-8);
const PER_FUTURE: i32 = -1;
const PER_EDGE: i32 = 18;
const PER_FUTURE_R: i32 = 6;
const PER_EDGE_R: i32 = 18;

#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    pub lens: Lens,
    /// The edge keeps its target, unless another state absorbs that.
    pub only_absorb: bool,
    /// There is no room for a new state, so a refuted one must do.
    pub forced: bool,
    /// The place of the last bad trace, or zero.
    pub bad: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Choose {
    question: Question,
    terms: Terms,
    /// The state tried first, since it is likely to win and so to cut the others short.
    favourite: State,
    /// The edge's present target was refuted, and by far.
    surprised: bool,
/// The present target allows what forgotten traces did next, and is not refuted by it.
is_sound: bool,
    /// How many states have had their turn after the favourite.
    tried: usize,
    /// How many futures there are, and the count and symbol of their commonest start.
    futures: u32,
    commonest: (u16, Symbol),
    rival: Rival,
    best: Rival,
    phase: Phase,
}

#[derive(Clone, Copy, Debug)]
struct Rival {
    state: State,
    /// The state is busier than the edge's present target, and cannot be told from it. Such a
    /// state comes before all others, which in time empties the lesser twin.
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
    pub(super) fn new(work: &mut Workspace, edge: usize, terms: Terms) -> Self {
        let none = Rival { state: NOWHERE, absorbs: false, refuted: false, score: i64::MIN / 2 };
        Self {
            question: Question { edge, lens: terms.lens, cells: 0, dirty: false },
            terms,
            favourite: work.graph.edge(edge).source,
            surprised: false, is_sound: false,
            tried: 0,
            futures: 0,
            commonest: (0, 0),
            rival: none,
            best: none,
            phase: Phase::Gather(Gather::new(work, edge, true)),
        }
    }

    pub(super) fn edge(&self) -> usize {
        self.question.edge
    }

    /// The state chosen, unless all are refuted.
    pub(super) fn best(&self) -> Option<State> {
        Some(self.best.state).filter(|&state| state != NOWHERE)
    }

    /// Whether the state chosen is one that the evidence speaks against.
    pub(super) fn is_refuted(&self) -> bool {
        self.best.refuted
    }

    pub(super) fn is_surprised(&self) -> bool {
        self.surprised
    }

    #[inline(never)]
    pub(super) fn step(&mut self, work: &mut Workspace) -> bool {
        match &mut self.phase {
            Phase::Gather(gather) => {
                if gather.step(work) {
                    self.question.cells = gather.cells;
                    for cell in work.futures.children(0) {
                        self.futures += u32::from(cell.count);
                        self.commonest = self.commonest.max((cell.count, cell.symbol));
                    }
                    self.phase = Phase::Vote(0);
                }
            }
            &mut Phase::Vote(from) => self.vote(work, from),
            Phase::Next if self.tried == work.graph.sizes.states => return true,
            Phase::Next => {
                let state = self.tried as State;
                self.tried += 1;
                if state != self.favourite {
                    self.consider(work, state);
                }
            }
            Phase::Apart(apart) => {
                if let Some(apart) = apart.step(work) {
                    self.rival.absorbs = !apart;
                    self.begin_comparing(work);
                }
            }
            Phase::Compare(compare) => {
                let done = compare.step(work, &mut self.question);
                let evidence = compare.evidence;
                self.judge(work, &evidence, done);
            }
            Phase::Screen(screen) => {
                if let Some(lets_through) = screen.step(work) {
                    if !lets_through {
                        self.best = self.rival;
                    }
                    self.phase = Phase::Next;
                }
            }
        }
        false
    }

    fn vote(&mut self, work: &mut Workspace, from: usize) {
        let graph = &mut work.graph;
        let asked = graph.edge(self.question.edge);
        let until = graph.sizes.states.min(from + BATCH);
        for voter in (from..until).map(|state| state as State) {
            let ballots = match graph.target(voter, asked.symbol) {
                _ if voter == asked.source => [(voter, OWN_VOTES), (voter, 0)],
                NOWHERE => continue,
                target if target == voter => [(asked.source, VOTES), (voter, LOOP_VOTES)],
                target => [(target, VOTES), (target, 0)],
            };
            for (state, votes) in ballots {
                graph.change_node(state, |node| node.votes = node.votes.saturating_add(votes));
                if graph.node(state).votes > graph.node(self.favourite).votes {
                    self.favourite = state;
                }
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
        let is_no_match = || node.visits == 0 || self.lacks_commonest(work, state);
        if state == ORIGIN || state != self.favourite && is_no_match() {
            return;
        }
        let inertia = match self.terms.lens {
            _ if state != present => 0,
            Lens::Rates => RATES_INERTIA,
            Lens::Support => SUPPORT_INERTIA,
        };
        let weight = u32::from(node.votes) * work.graph.sizes.states as u32 + COMMON_VOTES;
        let score = i64::from(ln(weight) + inertia);
        self.rival = Rival { state, absorbs: false, refuted: false, score };

        let is_busier = || (node.visits, present) > (work.graph.node(present).visits, state);
        if self.terms.lens == Lens::Support && present != NOWHERE && is_busier() {
            self.phase = Phase::Apart(Apart::new(present, state));
        } else if self.terms.only_absorb && state == present {
            self.best = self.rival;
        } else {
            self.begin_comparing(work);
        }
    }

    /// A quick test that spares most comparisons.
    fn lacks_commonest(&self, work: &Workspace, state: State) -> bool {
        let ((count, symbol), visits) = (self.commonest, work.graph.node(state).visits);
        count > 1
            && !self.terms.forced
            && work.graph.live(state, symbol).is_none()
            && surprise(count.into(), self.futures, visits) > work.threshold + HOPELESS
    }

    fn begin_comparing(&mut self, work: &mut Workspace) {
        self.phase = match self.terms.only_absorb && !self.rival.absorbs {
            true => Phase::Next,
            false => Phase::Compare(Compare::new(work, &mut self.question, self.rival.state)),
        };
    }

    /// Drops the rival as soon as it cannot win, and at the end sees whether it has.
    fn judge(&mut self, work: &Workspace, evidence: &Evidence, done: bool) {
        let Self { rival, best, terms, .. } = self;
        let (f, e) = ((ln(self.futures) - ln(50)) / 16, (ln(work.graph.sizes.edges as u32) - ln(100)) / 16);
        let stream = work.goal == super::work::Goal::Room || work.graph.sizes.kept > 0;
let mut against = evidence.support() - (work.threshold + if stream {ROOM_S} else {0} + if terms.lens == Lens::Rates {OFFSET_RATES} else {OFFSET} + f * PER_FUTURE + e * PER_EDGE).max(FLOOR);
        rival.refuted = against > 0;
        if rival.state == work.graph.edge(self.question.edge).target {
            self.surprised = against > SURPRISING;
self.is_sound = !rival.refuted && work.graph.edge(self.question.edge).forgotten > 0;
        }
        if terms.lens == Lens::Rates && done {
            against = against.max(evidence.rates - (work.threshold - RATES_DISCOUNT + if stream {ROOM_R} else {0} + f * PER_FUTURE_R + e * PER_EDGE_R).max(FLOOR_R));
        }
        let score = rival.score + evidence.fit;
        let is_beaten = (rival.absorbs, score) <= (best.absorbs, best.score);
        let would_lose = self.is_sound && evidence.lacking && !rival.absorbs && rival.state != self.favourite;
        let is_out = would_lose || against > if done { 0 } else { HOPELESS };
        if is_beaten || is_out && (!terms.forced || rival.absorbs) {
            self.phase = Phase::Next;
        } else if done {
            rival.score = score;
            let bad = if terms.forced { 0 } else { terms.bad };
            self.phase = Phase::Screen(Screen::new(bad, self.question.edge, rival.state));
        }
    }
}
