//! Choosing an edge's target: the likeliest state that its futures do not refute.

use super::bad::Screen;
use super::compare::{Apart, Compare, Question};
use super::futures::Gather;
use super::graph::{NOWHERE, ORIGIN};
use super::nats::{Nats, ln, tenths};
use super::weigh::{Evidence, Lens, surprise, temper};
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
const RATES_INERTIA: Nats = tenths(6);
const SUPPORT_INERTIA: Nats = tenths(40);

/// The risk is shared among the edges, so more edges raise the bar. This is the logarithm of the
/// number at which each test takes the whole risk.
const USUAL_EDGES: Nats = tenths(44);
/// How much less evidence it takes to split under [`Lens::Rates`]. The other lens undoes mistakes.
const RATES_DISCOUNT: Nats = tenths(12);
/// Any two paths to a state differ a little, and a large sample shows it. So the bar rises with the
/// logarithm of the sample: by half of what that is above the first of these under
/// [`Lens::Support`], and for rates by a quarter of what it is above the second.
const SUPPORT_SAMPLE: Nats = tenths(30);
const RATES_SAMPLE: Nats = tenths(47);
/// With a bar of zero, every edge would get a state of its own.
const LOWEST_BAR: Nats = tenths(4);

/// Evidence this far beyond the threshold is not expected to come back under it.
const HOPELESS: Nats = tenths(60);

/// With this many forgotten passages, an edge leaves a state that it has to itself only if it must.
const SETTLED: u32 = 1000;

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
                    work.futures.change(0, |root| root.fair = self.futures as u16);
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
                if let Some(lets_through) =
                    work.bad.map_or(Some(false), |bad| (bad.screen)(screen, work))
                {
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
            && temper(surprise(count.into(), self.futures, visits)) > work.threshold + HOPELESS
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
        let shared = work.threshold + ln(work.graph.sizes.edges as u32) - USUAL_EDGES;
        let bar = match terms.lens {
            Lens::Rates => shared - RATES_DISCOUNT,
            Lens::Support => shared + (ln(self.futures) - SUPPORT_SAMPLE) / 2,
        };
        let mut against = evidence.support() - bar.max(LOWEST_BAR);
        rival.refuted = against > 0;
        if terms.lens == Lens::Rates && done {
            let bar = bar + (ln(self.futures) - RATES_SAMPLE) / 4;
            against = against.max(evidence.rates - bar.max(LOWEST_BAR));
        }
        let score = rival.score + evidence.fit;
        let is_beaten = (rival.absorbs, score) <= (best.absorbs, best.score);
        let is_out = against > if done { 0 } else { HOPELESS };
        if is_beaten || is_out && (!terms.forced || rival.absorbs) {
            self.phase = Phase::Next;
        } else if done {
            rival.score = score;
            let edge = work.graph.edge(self.question.edge);
            let stays = edge.forgotten > 0 && rival.state == edge.target;
            // To move an edge from a state that it has to itself would only lose what that has seen.
            terms.only_absorb |= stays && edge.forgotten >= SETTLED && work.graph.dominates(&edge);
            // Nor does a bad trace turn an edge with a past. The model leaves that trace out.
            let bad = if terms.forced || stays { 0 } else { terms.bad };
            self.phase = Phase::Screen(Screen::new(bad, self.question.edge, rival.state));
        }
    }
}
