//! Replay: the traces of the log run through the graph, and are counted on its edges.
//!
//! A trace makes the edges that it lacks. It waits at an edge that has no target yet, and is
//! released when that is decided.

use super::join::{Join, Joined};
use super::passages::{Passage, Passages};
use super::weights::Weights;
use crate::learner::store::graph::{BEGIN, END, Edge, Graph, NOWHERE, ORIGIN, mark};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::{Reader, Text, Token};
use crate::learner::work::{Checked, Meter, scatter};
use crate::{State, Symbol};

/// A whole share of the traffic, in the units of [`Selection::share`].
pub(in crate::learner) const ALL: u32 = 1 << 10;

/// Which traffic is replayed, and how.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Selection {
    /// None to count each passage that has come since the last compaction.
    pub weights: Option<Weights>,
    /// The share of the traces, or if they are long, of the text.
    pub share: u32,
    /// The traces are few and long.
    pub is_long: bool,
    /// When a trace that waits is released, it runs on until its place has all of these bits. From
    /// there it is joined again at once, so that all of a long trace is evidence.
    pub stretch: u32,
}

impl Selection {
    pub const COUNTS: Self = Self { weights: None, share: ALL, is_long: false, stretch: u32::MAX };

    /// The weight of the record at `place`. None if it is left out.
    #[inline]
    pub fn weight(&self, header: &Header, place: u32) -> Option<u32> {
        let Some(weights) = &self.weights else {
            return Some(if header.is_retained { 0 } else { header.count });
        };
        let weight = weights.of(header);
        if self.is_long {
            return Some(weight);
        }
        Some((weight * self.share + (scatter(!place) >> 22)) / ALL).filter(|&weight| weight > 0)
    }

    /// The place at which the selected text ends.
    pub fn limit(&self, text: &Text) -> u32 {
        let part = (text.len() >> 10) * self.share + (text.len() % ALL * self.share) / ALL;
        if self.is_long && self.share < ALL { part } else { u32::MAX }
    }
}

/// What replay has come upon.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Findings {
    /// The traces that found no room to wait.
    unlisted: u32,
    /// A trace has waited, and one has been joined. The second may have missed edges for that.
    has_waited: bool,
    has_joined: bool,
    /// The weight of the traces for whose edges there was no room.
    pub unplaced: u32,
    /// The bytes of the records that follow a gap and never reach a known state.
    pub unjoined: u32,
    /// A good trace takes an edge that a bad one has ruled out.
    pub is_contradicted: bool,
}

impl Findings {
    /// Whether all traffic has been counted. When time is up, or the graph is full, what is still
    /// missing may never be, and counts as unplaced.
    pub fn is_complete(&mut self, is_late: bool) -> bool {
        let gives_up = is_late && (self.unplaced > 0 || self.has_joined);
        self.unplaced = self.unplaced.saturating_add(if gives_up { self.unlisted } else { 0 });
        gives_up || self.unlisted == 0 && !(self.has_waited && self.has_joined)
    }
}

/// What a trace runs through.
pub(in crate::learner) struct Course<'w, 'a> {
    pub text: &'w Text<'a>,
    pub graph: &'w mut Graph<'a>,
    pub passages: &'w mut Passages<'a>,
    pub findings: &'w mut Findings,
    /// Traces make the edges that they lack.
    pub grows: bool,
}

/// One trace on its way.
#[derive(Clone, Copy, Debug, Default)]
struct Walk {
    passage: Passage,
    state: State,
    /// The edge that it took last.
    edge: Option<u32>,
    /// An entry in the pool that it can wait in.
    entry: Option<u32>,
}

#[derive(PartialEq)]
enum Halt {
    /// The record has ended.
    Ended,
    Waits,
    /// It cannot go on.
    Stuck,
}

impl Walk {
    /// Goes on up to the place `limit`. None if the meter ran out.
    #[inline]
    fn run(&mut self, course: &mut Course, limit: u32, meter: &mut Meter) -> Checked<Option<Halt>> {
        let text = course.text;
        let (mut reader, toll) = (text.reader(self.passage.place), text.toll());
        while meter.tick() {
            meter.charge(toll);
            let token = reader.token()?;
            self.passage.place = reader.place();
            let halt = match token {
                Token::Cut => Some(Halt::Ended),
                Token::End => self.take(END, course).map(|_| Some(Halt::Ended))?,
                Token::Symbol(_) if reader.place() > limit => Some(Halt::Stuck),
                Token::Symbol(symbol) => self.take(symbol, course)?,
                Token::Pause | Token::Resume => {
                    self.passage.pause(token == Token::Pause);
                    if let Some(edge) = self.edge.filter(|_| token == Token::Resume) {
                        self.sample(
                            edge as usize,
                            course.graph.edge(edge as usize)?.thinning,
                            course,
                        )?;
                    }
                    None
                }
            };
            if halt.is_some() {
                return Ok(halt);
            }
        }
        Ok(None)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    fn take(&mut self, symbol: Symbol, course: &mut Course) -> Checked<Option<Halt>> {
        let found = course.graph.find(self.state, symbol)?;
        let Some(index) = found.map_or_else(|| self.make(symbol, course), |edge| Ok(Some(edge)))?
        else {
            return Ok(Some(Halt::Stuck));
        };
        let passage = self.passage;
        let edge = course.graph.edge_mut(index)?;
        edge.marks |= passage.marks();
        let (Edge { target, thinning, marks, .. }, is_fair) = (*edge, !passage.is_paused());
        if marks & (mark::BANNED | mark::BAD) == mark::BANNED {
            return Ok(Some(Halt::Stuck));
        } else if !passage.is_bad() {
            let weight = if is_fair { passage.weight() } else { 0 };
            edge.weight = edge.weight.saturating_add(weight);
            if marks & mark::NOISE != 0 {
                return Ok(Some(Halt::Stuck));
            }
            let node = course.graph.node_mut(self.state)?;
            node.weight = node.weight.saturating_add(weight);
            if marks & mark::LIVE == 0 {
                course.findings.is_contradicted |= marks & mark::BANNED != 0;
                course.graph.enliven(index)?;
            }
        }
        if target == NOWHERE {
            return if symbol == END { Ok(None) } else { self.wait(index, course).map(Some) };
        } else if is_fair {
            self.sample(index, thinning, course)?;
        }
        (self.state, self.edge) = (target, Some(index as u32));
        Ok(None)
    }

    #[inline(never)]
    fn make(&self, symbol: Symbol, course: &mut Course) -> Checked<Option<usize>> {
        let Course { graph, passages, findings, grows, .. } = course;
        if !*grows || self.passage.is_bad() && graph.sizes.edges >= graph.edges.len() / 2 {
            return Ok(None);
        }
        // A fragment begins where it began at the last compaction, until an audit says otherwise.
        let is_known = self.state == ORIGIN
            && (1..graph.sizes.states).contains(&symbol.into())
            && graph.node(symbol)?.is_taken();
        let target = if is_known { symbol } else { NOWHERE };
        let made = graph.add(Edge { target, ..Edge::new(self.state, symbol, NOWHERE) })?;
        match made {
            Some(index) => passages.heads.set(index, None)?,
            None => {
                findings.unplaced = findings.unplaced.saturating_add(self.passage.weight().max(1))
            }
        }
        Ok(made)
    }

    #[inline(never)]
    fn wait(&mut self, edge: usize, course: &mut Course) -> Checked<Halt> {
        let passages = &mut *course.passages;
        let own = self.entry.map(|entry| entry as usize);
        let room =
            if self.passage.is_bad() { passages.room_for_samples() } else { passages.pool.len() };
        course.findings.has_waited |= !self.passage.is_bad();
        match own.or_else(|| passages.entry(room)) {
            Some(entry) => passages.list(edge, entry, self.passage)?,
            None => course.findings.unlisted += u32::from(!self.passage.is_bad()),
        }
        Ok(Halt::Waits)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    fn sample(&self, edge: usize, thinning: u8, course: &mut Course) -> Checked {
        if thinning > 0 && self.passage.thinned(u32::from(thinning) - 1) > 0 {
            let passages = &mut *course.passages;
            if let Some(entry) = passages.entry(passages.room_for_samples()) {
                passages.list(edge, entry, self.passage)?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default)]
enum Step {
    #[default]
    Header,
    Walk,
    Skip,
    /// Pass over the stretch that a waiting trace will run when it is released.
    Leave(u32),
    Join(Join),
}

/// Replays the whole log, after a sweep.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Replay {
    step: Step,
    walk: Walk,
}

impl Replay {
    #[inline(never)]
    pub fn run(
        &mut self,
        course: &mut Course,
        selection: &Selection,
        meter: &mut Meter,
    ) -> Checked<bool> {
        let limit = selection.limit(course.text);
        meter.repeat(|meter| self.step(course, selection, limit, meter))
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn step(
        &mut self,
        course: &mut Course,
        selection: &Selection,
        limit: u32,
        meter: &mut Meter,
    ) -> Checked<bool> {
        let text = course.text;
        let place = self.walk.passage.place;
        self.step = match &mut self.step {
            Step::Header if place >= text.len().min(limit) => return Ok(true),
            Step::Header => {
                meter.charge(2 + 2 * text.toll());
                self.begin(text.reader(place), course, selection)?
            }
            Step::Walk => match self.walk.run(course, limit, meter)? {
                None => Step::Walk,
                Some(Halt::Ended) => Step::Header,
                Some(_) if self.walk.passage.place > limit => return Ok(true),
                Some(_) if self.walk.passage.is_bad() => Step::Skip,
                Some(Halt::Waits) if selection.stretch == u32::MAX => Step::Skip,
                Some(Halt::Waits) => Step::Leave(self.walk.passage.place | selection.stretch),
                // If noise has stopped it, the next symbol may be out of place too.
                Some(_) => Step::Leave(self.walk.passage.place),
            },
            &mut Step::Leave(until) => {
                meter.charge(1 + text.toll());
                let mut reader = text.reader(place);
                let token = reader.token()?;
                self.walk.passage.place = reader.place();
                match token {
                    Token::End | Token::Cut => Step::Header,
                    _ if reader.place() > limit => return Ok(true),
                    _ if reader.place() > until => Step::Join(Join::quickly(reader.place())),
                    _ => Step::Leave(until),
                }
            }
            Step::Skip => {
                let (mut reader, mut is_past) = (text.reader(place), false);
                while !is_past && meter.tick() {
                    meter.charge(text.toll());
                    is_past = reader.skip()?;
                }
                self.walk.passage.place = reader.place();
                if is_past { Step::Header } else { Step::Skip }
            }
            Step::Join(join) => {
                course.findings.has_joined = true;
                let Some(joined) = join.run(text, course.graph, meter)? else { return Ok(false) };
                let passed =
                    join.place - core::mem::replace(&mut self.walk.passage.place, join.place);
                let Joined::At(state) = joined else {
                    // A record that ends this soon after its gap had no chance to join.
                    if self.walk.state == ORIGIN && passed > 32 {
                        course.findings.unjoined = course.findings.unjoined.saturating_add(passed);
                    }
                    self.step = Step::Header;
                    return Ok(false);
                };
                (self.walk.state, self.walk.edge) = (state, None);
                Step::Walk
            }
        };
        Ok(false)
    }

    #[inline]
    fn begin(
        &mut self,
        mut reader: Reader,
        course: &mut Course,
        selection: &Selection,
    ) -> Checked<Step> {
        let (place, header) = (reader.place(), Header::read(&mut reader)?);
        let (weight, marks) = match header.kind {
            Kind::Bad => (Some(1).filter(|_| selection.weights.is_some()), mark::BAD),
            Kind::Request => (None, 0),
            _ => {
                (selection.weight(&header, place), if header.is_retained { 0 } else { mark::FRESH })
            }
        };
        let mut passage = Passage::new(reader.place(), weight.unwrap_or(0), marks);
        passage.pause(header.is_paused);
        self.walk = Walk { passage, state: ORIGIN, ..Walk::default() };
        Ok(match header.kind {
            _ if weight.is_none() => Step::Skip,
            // While a trace waits, edges that it would take are not yet marked as taken.
            Kind::AfterGap => {
                Step::Join(Join::carefully(passage.place).anchored(!course.findings.has_waited))
            }
            Kind::Fragment => Step::Walk,
            _ => self.walk.take(BEGIN, course)?.map_or(Step::Walk, |_| Step::Skip),
        })
    }
}

/// Lets the traces that wait at an edge go on, now that it has a target.
#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Release {
    edge: u32,
    next: Option<usize>,
    walk: Option<(Walk, u32)>,
}

impl Release {
    pub fn new(edge: usize, passages: &mut Passages) -> Checked<Self> {
        let next = passages.heads.get(edge)?;
        passages.heads.set(edge, None).map(|()| Self { edge: edge as u32, next, walk: None })
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        course: &mut Course,
        selection: &Selection,
        meter: &mut Meter,
    ) -> Checked<bool> {
        let (state, limit) =
            (course.graph.edge(self.edge as usize)?.target, selection.limit(course.text));
        loop {
            if let Some((walk, limit)) = &mut self.walk
                && walk.run(course, *limit, meter)?.is_none()
            {
                return Ok(false);
            }
            let entry = self.next.map(|entry| entry as u32);
            let Some(passage) = course.passages.read(&mut self.next)? else { return Ok(true) };
            let limit = limit.min(passage.place | selection.stretch);
            self.walk = Some((Walk { passage, state, edge: Some(self.edge), entry }, limit));
        }
    }
}
