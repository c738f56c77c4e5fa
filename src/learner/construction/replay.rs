//! Replay: the traces of the log run through the graph, and are counted on its edges.
//!
//! A trace makes the edges that it lacks. It waits at an edge that has no target yet, and is
//! released when that is decided. So a replay of traffic that the graph has not learned from is also a
//! *trial*: what makes a new edge would have been rejected.

use bytemuck::{Pod, Zeroable};

use super::join::{Care, Join};
use super::locate::Locate;
use super::passages::Passage;
use super::stage::{ALL, Stage, part};
use super::weights::Weights;
use super::workspace::Workspace;
use crate::learner::array::NONE;
use crate::learner::store::graph::{BEGIN, END, Edge, NOWHERE, ORIGIN, mark};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::token::Token;
use crate::learner::tuning::*;
use crate::learner::work::{Meter, raise, scatter};
use crate::{State, Symbol};

/// What was tried, and how much of it was rejected.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(in crate::learner) struct Score {
    pub traces: [u32; 2],
    pub events: [u32; 2],
}

/// What replay has come upon.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Findings {
    /// A trace has waited, and one has been joined. The second may have missed edges for that.
    has_waited: bool,
    has_joined: bool,
    /// A good trace takes an edge that a bad one has ruled out.
    pub is_contradicted: bool,
    /// The traces that found no room to wait.
    unlisted: u32,
    /// The weight of the traces for whose edges there was no room.
    pub unplaced: u32,
    /// The bytes of the records that follow a gap and never reach a known state.
    pub unjoined: u32,
    /// All traces that have come since the last compaction count as tried.
    pub score: Score,
}

/// What a trace does at an edge that has no target.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
pub(super) enum Manner {
    Wait,
    /// It leads the edge to where the symbol led last, or else to a new state.
    Guess,
    /// The same, and the reserve keeps its room. From no edges at all, that gives the graph of pairs.
    Pairs,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    Header,
    /// Find where a long trace ends.
    Measure,
    Walk,
    Skip,
    /// Pass over the symbols up to `until`, and join the trace after them.
    Leave,
    Join,
    Locate,
    /// Take the next of the traces that are released.
    Release,
}

/// Replays the whole log after a sweep, or else the traces that have waited at an edge. When it is
/// zeroed, it counts the passages.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Replay {
    step: Step,
    is_releasing: bool,
    /// The trace has made a new edge.
    is_rejected: bool,
    header: Header,
    /// The trace that is on its way, and the edge that it took last. The state is a whole word, which
    /// some processors read back sooner after it was written.
    state: u32,
    passage: Passage,
    edge: u32,
    pub(super) stage: Stage,
    pub(super) manner: Manner,
    /// When a trace that waits is released, it runs on until its place has all of these bits. From
    /// there it is joined again at once, so that all of a long trace is evidence.
    stretch: u32,
    /// The events from this place on are tried. The record ends at `end`, if that is known.
    tried_from: u32,
    most_states: u32,
    end: u32,
    pub findings: Findings,
    /// No symbol is taken that ends after `limit`.
    limit: u32,
    until: u32,
    /// The edges from this one on are new.
    first_new: u32,
    /// The edge whose traces are released, the entry in the pool of the present one, and the next.
    released: u32,
    entry: u32,
    waiting: u32,
    join: Join,
    locate: Locate,
}

impl Replay {
    /// Begins with the first record.
    pub fn start(&mut self, most_states: u32, work: &mut Workspace, meter: &mut Meter) {
        let edges = work.graph.sizes.edges;
        self.most_states = most_states;
        meter.spend(3 * edges);
        if self.manner != Manner::Wait {
            meter.charge(work.tree.slots.len() / 64);
            work.tree.slots.clear();
        }
        (self.step, self.is_releasing, self.passage.place) = (Step::Header, false, 0);
        (self.findings, self.first_new) = (Findings::zeroed(), edges);
        if self.stage.untried > 0 && self.stage.is_long {
            // A trial does not see the events of a stretch.
            self.stretch = 7;
        }
    }

    pub(super) fn set_stage(&mut self, stage: Stage) {
        (self.stage, self.stretch) =
            (stage, if stage.is_long { STRETCH.count() - 1 } else { u32::MAX });
    }

    /// Whether all traffic has been counted. If not, the next replay gets further.
    pub(super) fn is_whole(&mut self, is_waiting: bool, is_late: bool) -> bool {
        let Findings { unlisted, has_waited, has_joined, .. } = self.findings;
        if !is_waiting && unlisted == 0 && !(has_waited && has_joined) {
            self.manner = Manner::Wait;
            self.set_stage(self.stage);
            return true;
        } else if is_late || self.stage.is_long && self.stretch >= LONGEST_STRETCH.count() {
            self.manner = Manner::Guess;
        }
        self.stretch = self.stretch << 1 | (STRETCH.count() - 1);
        false
    }

    /// The score of the replay that has just ended, if it was a trial.
    pub(super) fn end_trial(&mut self) -> Option<Score> {
        let (mut score, share) = (self.findings.score, core::mem::take(&mut self.stage.untried));
        score.traces[0] = part(score.traces[0], share).max(score.traces[1]);
        (share > 0).then_some(score)
    }

    /// Lets the traces that wait at an edge go on, now that it has a target.
    pub fn release(&mut self, edge: u32, work: &mut Workspace) {
        (self.step, self.is_releasing, self.released) = (Step::Release, true, edge);
        self.waiting = work.passages.heads.get(edge);
        work.passages.heads.set(edge, NONE);
    }

    /// Works until the meter runs out, and says whether the replay is done.
    #[inline(never)]
    pub fn run(&mut self, work: &mut Workspace, weights: &Weights, meter: &mut Meter) -> bool {
        meter.repeat(|meter| self.step(work, weights, meter))
    }

    fn step(&mut self, work: &mut Workspace, weights: &Weights, meter: &mut Meter) -> bool {
        let (text, place) = (&work.text, &mut self.passage.place);
        match self.step {
            Step::Release if self.waiting == NONE => return true,
            Step::Release => {
                (self.entry, self.edge) = (self.waiting, self.released);
                self.passage = *work.passages.read(&mut self.waiting);
                self.state = work.graph.edge(self.released).target.into();
                self.limit = self.passage.place | self.stretch;
                self.step = Step::Walk;
            }
            Step::Walk => {
                let from = self.passage.place;
                while self.step == Step::Walk && meter.is_running() {
                    self.stride(work, meter);
                    work.text.charge(1, meter);
                    self.step = self.walk(work);
                }
                meter.spend(2 * (self.passage.place - from));
                if self.is_releasing && self.step != Step::Walk {
                    self.step = Step::Release;
                }
            }
            Step::Header => {
                if self.passage.place >= text.len() {
                    return true;
                }
                text.charge(3, meter);
                meter.spend(3);
                self.step = self.read_header(work, weights);
            }
            Step::Measure => {
                text.charge(1, meter);
                if self.end == text.len() || text.skip(&mut self.end) {
                    let length = self.end - *place;
                    // Each recording may be of another sender. Sessions are of one kind, and how they end
                    // is not to be held out, so a share of those is the front of the text.
                    let front = |share| match work.graph.sizes.is_stream {
                        true => *place + Stage::front(length, share),
                        false => part(text.len(), share),
                    };
                    self.tried_from = front(ALL - self.stage.untried);
                    self.limit = front(self.stage.share);
                    self.step = self.begin(work);
                }
            }
            Step::Skip | Step::Leave if *place > self.limit => {
                (*place, self.step) = (self.end, Step::Header)
            }
            Step::Skip => {
                text.charge(1, meter);
                if text.skip(place) {
                    self.step = Step::Header;
                }
            }
            Step::Leave => {
                text.charge(1, meter);
                if text.token(place).is_last() {
                    self.step = Step::Header;
                } else if *place > self.until {
                    (self.step, self.join.care) = (Step::Join, Care::Quick);
                }
            }
            Step::Locate => {
                let Some(state) = self.locate.run(text, &work.graph, meter) else { return false };
                self.findings.has_joined = true;
                (self.state, self.step) = (state.into(), Step::Walk);
                if state == work.graph.hub() {
                    self.state = ORIGIN.into();
                    self.step = self.take(BEGIN, work);
                }
            }
            Step::Join => {
                self.findings.has_joined = true;
                let Some(state) = self.join.run((text, place), &mut work.graph, meter) else {
                    return false;
                };
                // A record that ends this soon after its gap had no chance to join.
                if state == NOWHERE && self.state == ORIGIN.into() && *place - self.until > 32 {
                    raise(&mut self.findings.unjoined, *place - self.until);
                }
                (self.state, self.edge) = (state.into(), NONE);
                self.step = if state == NOWHERE { Step::Header } else { Step::Walk };
            }
        }
        false
    }

    fn read_header(&mut self, work: &mut Workspace, weights: &Weights) -> Step {
        let is_last = self.passage.place == weights.last;
        (self.limit, self.entry) = (u32::MAX, NONE);
        let luck = scatter(!self.passage.place) >> 16;
        self.header.read(&work.text, &mut self.passage.place);
        let (header, share) = (&self.header, self.stage.share);
        let (mut weight, mut marks) = (header.count, mark::FRESH);
        if share > 0 {
            weight = weights.of(header);
            if !self.stage.is_long && header.kind != Kind::Bad {
                weight = ((u64::from(weight) * u64::from(share) + u64::from(luck)) / u64::from(ALL))
                    as u32;
            }
            if weight == 0 {
                return Step::Skip;
            }
        }
        if header.is_retained {
            (weight, marks) = (
                if share > 0 { weight } else { 0 },
                u8::from(header.kind == Kind::Bad) * mark::BAD,
            );
        } else {
            raise(&mut self.findings.score.traces[0], weight);
        }
        self.passage = Passage::new(self.passage.place, weight, marks);
        self.passage.pause(header.is_paused);
        (self.state, self.edge, self.until, self.is_rejected) =
            (ORIGIN.into(), NONE, self.passage.place, false);
        self.tried_from = if header.is_retained { u32::MAX } else { 0 };
        if self.stage.is_long && !header.is_retained && (share < ALL || self.stage.untried > 0) {
            self.end = if is_last { work.text.len() } else { self.passage.place };
            return Step::Measure;
        }
        self.begin(work)
    }

    fn begin(&mut self, work: &mut Workspace) -> Step {
        match self.header.kind {
            Kind::Request => Step::Skip,
            Kind::Bad if self.stage.share == 0 => Step::Skip,
            Kind::AfterGap if work.graph.sizes.is_stream => {
                self.locate = Locate::new(self.passage.place, &work.graph);
                Step::Locate
            }
            Kind::AfterGap => {
                // While a trace waits, edges that it would take are not yet marked as taken.
                self.join.care =
                    if self.findings.has_waited { Care::Careful } else { Care::Anchored };
                Step::Join
            }
            Kind::Fragment => Step::Walk,
            Kind::Trace | Kind::Bad => match self.take(BEGIN, work) {
                Step::Walk => Step::Walk,
                _ => Step::Skip,
            },
        }
    }

    /// Takes some of the next symbols, as long as all that they need is to be counted. Most are such.
    fn stride(&mut self, work: &mut Workspace, meter: &mut Meter) {
        let Workspace { text, graph, passages, .. } = work;
        let (mut passage, mut state, mut index) = (self.passage, self.state as State, self.edge);
        if self.manner != Manner::Wait || passage.is_bad() || passage.is_paused() {
            return;
        }
        let run = text.run(passage.place);
        let most = self.limit.saturating_sub(passage.place).min(32) as usize;
        let (mut rest, mut tried) = (run.get(..most).unwrap_or(run), 0);
        while let Some((symbol, bytes)) = Token::short_symbol(rest)
            && let Some((number, edge)) = graph.find_mut(state, symbol)
            && edge.marks & (mark::LIVE | mark::BANNED | mark::NOISE) == mark::LIVE
            && edge.target != NOWHERE
        {
            (rest, passage.place) =
                (rest.get(bytes..).unwrap_or_default(), passage.place + bytes as u32);
            tried += u32::from(passage.place > self.tried_from);
            edge.marks |= passage.marks();
            raise(&mut edge.weight, passage.weight());
            let Edge { target, thinning, .. } = *edge;
            raise(&mut graph.nodes[state].weight, passage.weight());
            passages.sample(number, &passage, thinning);
            (state, index) = (target, number);
        }
        meter.charge(2 * (passage.place - self.passage.place));
        self.findings.score.events[0] += tried;
        (self.passage, self.state, self.edge) = (passage, state.into(), index);
    }

    /// Takes the next token.
    fn walk(&mut self, work: &mut Workspace) -> Step {
        match work.text.token(&mut self.passage.place) {
            Token::Cut => return Step::Header,
            Token::Symbol(symbol) if self.passage.place > self.limit && symbol != END => {
                return Step::Skip;
            }
            Token::Symbol(symbol) => {
                let step = self.take(symbol, work);
                return if symbol == END { Step::Header } else { step };
            }
            Token::Pause => self.passage.pause(true),
            Token::Resume => {
                self.passage.pause(false);
                work.passages.sample(self.edge, &self.passage, work.graph.edge(self.edge).thinning);
            }
        }
        Step::Walk
    }

    #[inline]
    fn take(&mut self, symbol: Symbol, work: &mut Workspace) -> Step {
        self.findings.score.events[0] += u32::from(self.passage.place > self.tried_from);
        self.edge = work.graph.find(self.state as State, symbol);
        if self.edge == NONE && !self.make(symbol, work) {
            return self.leave(0);
        }
        let (passage, edge) = (self.passage, work.graph.edge_mut(self.edge));
        edge.marks |= passage.marks();
        let Edge { target, thinning, marks, .. } = *edge;
        if marks & (mark::BANNED | mark::BAD) == mark::BANNED {
            return self.leave(0);
        } else if !passage.is_bad() {
            let weight = if passage.is_paused() { 0 } else { passage.weight() };
            raise(&mut edge.weight, weight);
            if marks & mark::NOISE != 0 {
                return self.leave(0);
            }
            raise(&mut work.graph.nodes[self.state].weight, weight);
            if marks & mark::LIVE == 0 {
                self.findings.is_contradicted |= marks & mark::BANNED != 0;
                work.graph.enliven(self.edge);
            }
        }
        let target = if self.manner != Manner::Wait && symbol != END {
            self.guess(symbol, work)
        } else {
            target
        };
        if target == NOWHERE {
            return self.wait(symbol, work);
        } else if !passage.is_paused() {
            work.passages.sample(self.edge, &self.passage, thinning);
        }
        self.state = target.into();
        Step::Walk
    }

    /// The target of the edge that the trace has taken, which is guessed if there is none.
    fn guess(&mut self, symbol: Symbol, work: &mut Workspace) -> State {
        let Workspace { graph, tree, .. } = work;
        let slot = u32::from(symbol) & (tree.slots.len() - 1);
        let (latest, mut target) = (&mut tree.slots[slot], graph.edge(self.edge).target);
        if target == NOWHERE {
            self.reject();
            let may_add = *latest == ORIGIN && graph.sizes.taken <= self.most_states;
            target = if may_add { graph.new_state() } else { *latest };
            let edge = graph.edge_mut(self.edge);
            if target == NOWHERE || target == ORIGIN {
                (target, edge.marks) = (edge.source.max(1), edge.marks | mark::FORCED);
            }
            edge.target = target;
        }
        if self.state != ORIGIN.into() {
            *latest = target;
        }
        target
    }

    /// Notes that the trace has taken an edge with no target, which is a rejection if the edge is new.
    fn reject(&mut self) {
        if self.edge >= self.first_new && self.passage.marks() == mark::FRESH {
            let score = &mut self.findings.score;
            score.events[1] += 1;
            score.traces[1] += u32::from(!core::mem::replace(&mut self.is_rejected, true));
        }
    }

    /// Passes over the rest of a `stretch`, and one symbol more: if noise has stopped the trace, the
    /// next symbol may be out of place too.
    fn leave(&mut self, stretch: u32) -> Step {
        self.until = self.passage.place | stretch;
        if self.passage.is_bad() || stretch == u32::MAX { Step::Skip } else { Step::Leave }
    }

    /// Makes the edge that the trace lacks, and says whether it could.
    #[cold]
    fn make(&mut self, symbol: Symbol, work: &mut Workspace) -> bool {
        let graph = &mut work.graph;
        if self.stage.share == 0
            || self.passage.is_bad() && graph.sizes.edges >= graph.edges.len() / 2
        {
            return false;
        }
        let mut edge = Edge::new(self.state as State, symbol, NOWHERE);
        // A fragment begins where it began at the last compaction, until an audit says otherwise.
        if self.state == ORIGIN.into()
            && (1..graph.sizes.states).contains(&symbol.into())
            && graph.node(symbol).is_taken()
        {
            edge.target = symbol;
        }
        let is_full = self.manner == Manner::Pairs
            && graph.sizes.edges + graph.sizes.reserved >= graph.edges.len();
        self.edge = if is_full { NONE } else { graph.add(&edge) };
        if self.edge == NONE {
            raise(&mut self.findings.unplaced, self.passage.weight().max(1));
        } else {
            work.passages.heads.set(self.edge, NONE);
        }
        self.edge != NONE
    }

    /// The edge that the trace has taken has no target.
    fn wait(&mut self, symbol: Symbol, work: &mut Workspace) -> Step {
        self.reject();
        let (passages, findings) = (&mut work.passages, &mut self.findings);
        if symbol == END {
            return Step::Header;
        } else if self.passage.is_bad() {
            passages.list(self.edge, &self.passage, self.entry, passages.room_for_samples());
        } else {
            findings.has_waited = true;
            findings.unlisted += u32::from(!passages.list(
                self.edge,
                &self.passage,
                self.entry,
                passages.pool.len(),
            ));
        }
        self.leave(if self.stage.share == 0 { u32::MAX } else { self.stretch })
    }
}
