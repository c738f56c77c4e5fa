//! Choosing what is retained, in one pass over the log.
//!
//! Each trace, or stretch of a long one, has a random level that it keeps. Its passage over an edge
//! is wanted while the edge's count is below the quota times the power of that level. That is a
//! reservoir sample for each edge. It depends only on what came before the passage, since to choose
//! by what follows would make differences between states that are not there.

use bytemuck::Zeroable;

use super::stretch::{Checkpoint, LONGEST_LEAD_IN, LONGEST_PIECE, Output};
use crate::learner::array::NONE;
use crate::learner::construction::brief::Brief;
use crate::learner::construction::join::{Care, Join};
use crate::learner::construction::locate::Locate;
use crate::learner::construction::workspace::Workspace;
use crate::learner::statistics::nats::{LN_2, ln};
use crate::learner::store::graph::{BEGIN, END, NOWHERE, ORIGIN, mark};
use crate::learner::store::record::{Header, Kind, level_of, power};
use crate::learner::store::text::Text;
use crate::learner::store::token::Token;
use crate::learner::tuning::*;
use crate::learner::work::{Meter, quotient, scatter};
use crate::{State, Symbol};

#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Terms {
    /// The last record has not ended.
    pub is_open: bool,
    /// The new text is written, and not only measured.
    pub is_in_earnest: bool,
    /// The passages that are retained of each edge.
    pub quota: u32,
    /// The most bytes in the new text, and those of the records that are never forgotten.
    pub room: u32,
    pub permanent: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    Header,
    /// Copy a permanent record.
    Copy,
    Walk,
    Join,
    Locate,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Retain {
    pub(super) output: Output,
    step: Step,
    /// Something that was wanted had no room.
    pub is_short: bool,
    /// The state, and the edge that led there.
    state: State,
    /// The header of the old record. It is paused while the record is, and has the present level.
    header: Header,
    edge: u32,
    place: u32,
    pub terms: Terms,
    /// The most bytes that the new text can have so far, and those of permanent records in it.
    room: u32,
    permanent: u32,
    /// Differs from one compaction to the next.
    seed: u32,
    /// A lead-in begins at the first. The second is `since` symbols back.
    checkpoints: [Checkpoint; 2],
    since: u32,
    /// The passages in the new text that are fair samples, and the place after its last whole record.
    pub passages: u32,
    pub ended: u32,
    join: Join,
    locate: Locate,
}

impl Retain {
    /// The bytes of the new text.
    pub fn bytes(&self) -> u32 {
        self.output.bytes
    }

    /// Does a little, and says whether the whole log has been read.
    pub fn step(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) -> bool {
        let text = &mut work.text;
        // A text with repeats is needed until the end. A plain one is free up to the lead-in.
        let read = if text.fill.repeats == 0 { self.checkpoints[0].place } else { 0 };
        (self.room, self.seed) =
            (self.terms.room.min(text.scratch + read), scatter(brief.compactions));
        self.output.writable = if self.terms.is_in_earnest { self.room } else { 0 };
        if self.step == Step::Join {
            match self.join.run((text, &mut self.place), &mut work.graph, meter) {
                Some(NOWHERE) => self.step = Step::Header,
                Some(state) => self.set_out(state, text),
                None => {}
            }
            return false;
        } else if self.step == Step::Locate {
            if let Some(state) = self.locate.run(text, &work.graph, meter) {
                self.begin_recording(state, work, brief);
            }
            return false;
        } else if self.place == text.len() {
            self.finish(text);
            return true;
        }
        let before = self.output.bytes;
        text.charge(3, meter);
        if self.step == Step::Header {
            self.begin(work, brief);
        } else {
            let token = text.token(&mut self.place);
            match token {
                _ if self.step == Step::Copy => {
                    self.output.token(token, text);
                    self.permanent += self.output.bytes - before;
                    self.checkpoints[0].place = self.place;
                }
                Token::Symbol(symbol) => self.pass(symbol, work, brief),
                Token::Cut => self.output.close(text),
                Token::Pause => (self.header.is_paused, self.output.owed) = (true, 0),
                Token::Resume => {
                    self.header.is_paused = false;
                    self.offer(work, brief);
                }
            }
            if token.is_last() {
                self.step = Step::Header;
            }
        }
        meter.charge(self.output.bytes - before);
        false
    }

    fn begin(&mut self, work: &mut Workspace, brief: &Brief) {
        let (text, record) = (&mut work.text, self.place);
        self.header.read(text, &mut self.place);
        self.set_out(ORIGIN, text);
        match self.header.kind {
            Kind::Trace => self.pass(BEGIN, work, brief),
            Kind::Fragment => {
                let Token::Symbol(entry) = text.token(&mut self.place) else {
                    return text.guard.trip();
                };
                self.set_out(work.graph.target(ORIGIN, entry), text);
            }
            Kind::AfterGap if work.graph.sizes.is_stream => {
                (self.step, self.locate) = (Step::Locate, Locate::new(self.place, &work.graph));
            }
            Kind::AfterGap => (self.step, self.join.care) = (Step::Join, Care::Anchored),
            Kind::Bad | Kind::Request => {
                self.output.header(&self.header, text);
                (self.step, self.permanent) = (Step::Copy, self.permanent + self.place - record);
            }
        }
    }

    /// Begins to walk a recording in `state`, unless an edge of the start needs it as its witness.
    fn begin_recording(&mut self, state: State, work: &mut Workspace, brief: &Brief) {
        let (graph, start) = (&work.graph, work.graph.hub());
        let is_needed = match work.text.token(&mut { self.place }) {
            Token::Symbol(symbol) => {
                graph.live(start, symbol).marks & mark::WITNESSED == 0
                    && graph.live(start, symbol).is_live()
            }
            _ => false,
        };
        if state == start || is_needed {
            self.step = Step::Walk;
            self.pass(BEGIN, work, brief);
        } else {
            self.set_out(state, &mut work.text);
        }
    }

    /// Ends the stretch, and begins to walk from here in `state`. From `NOWHERE` it joins first.
    fn set_out(&mut self, state: State, text: &mut Text) {
        self.output.close(text);
        (self.checkpoints, self.since) = ([Checkpoint { place: self.place, state }; 2], 0);
        (self.step, self.state, self.edge) = (Step::Walk, state, NONE);
        if state == NOWHERE {
            (self.step, self.join.care) = (Step::Join, Care::Quick);
        }
        self.draw_level();
    }

    /// A level of n or more has a chance of one in its power, for each copy of the trace.
    fn draw_level(&mut self) {
        if !self.header.is_retained {
            let rarity = 32 * LN_2 - ln(scatter(self.seed ^ self.place)) + ln(self.header.count);
            self.header.level = level_of(rarity);
        }
    }

    /// Takes the edge of the symbol that has just been read.
    fn pass(&mut self, symbol: Symbol, work: &mut Workspace, brief: &Brief) {
        if self.terms.is_in_earnest && self.edge != NONE {
            // A retained passage has been counted, but its bit may have been cleared since.
            let (weight, luck) = (
                if self.header.is_retained { 0 } else { brief.weights.of(&self.header) },
                scatter(self.seed ^ !self.place),
            );
            work.graph.edge_mut(self.edge).followers.add(symbol, weight, luck);
        }
        self.edge = work.graph.find(self.state, symbol);
        self.offer(work, brief);
        self.state = work.graph.edge(self.edge).target;
        self.since += 1;
        if self.state == NOWHERE {
            self.set_out(NOWHERE, &mut work.text);
        } else if self.since > (DEPTH.count() / 2).min(LONGEST_LEAD_IN / 2 - 1) {
            (self.checkpoints[0], self.since) = (self.checkpoints[1], 0);
            self.checkpoints[1] = Checkpoint { place: self.place, state: self.state };
            if self.output.copied < self.checkpoints[0].place {
                self.output.close(&mut work.text);
            }
            if !self.output.is_begun && self.checkpoints[0].state != ORIGIN {
                self.draw_level();
            }
        }
    }

    /// Retains the passage that has just been made if it is owed, wanted or a witness.
    fn offer(&mut self, work: &mut Workspace, brief: &Brief) {
        let (edge, text, output) = (work.graph.edge(self.edge), &mut work.text, &mut self.output);
        let (quota, is_owed) = (self.terms.quota, output.owed > 0);
        let is_wanted = !self.header.is_paused
            && edge.symbol != END
            && quotient(edge.weight.saturating_sub(1), power(self.header.level)) < quota;
        if self.edge == NONE
            || edge.has(mark::NOISE)
            || edge.has(mark::WITNESSED) && !is_wanted && !is_owed
        {
            return;
        }
        let (before, was_begun) = (output.bytes, output.is_begun);
        if !was_begun {
            let mut header = self.header;
            if !header.is_retained {
                // A trace with many copies stands for as many as the sample would have drawn.
                let rate = quotient(edge.weight, quota.max(1));
                header.count = quotient(brief.weights.of(&header), rate.max(1)).max(1);
            }
            header.is_retained = true;
            header.is_paused = !is_wanted || self.checkpoints[0].place < self.place;
            output.begin(&self.checkpoints[0], &mut header, text);
        }
        let has_ended = output.copy(self.place, text);
        if is_wanted {
            output.resume(text);
            output.owed = DEPTH.count() as u8;
        }
        let reserved = self.terms.permanent.saturating_sub(self.permanent)
            + if self.terms.is_open { LONGEST_PIECE } else { 1 };
        if output.bytes + reserved > self.room {
            (self.is_short, output.bytes, output.is_begun) = (true, before, was_begun);
            return output.close(text);
        }
        work.graph.edge_mut(self.edge).marks |= mark::WITNESSED;
        self.passages += u32::from(is_owed);
        output.is_begun = !has_ended;
    }

    /// Ends the new text. If a trace has not ended, it begins the record in which that goes on.
    fn finish(&mut self, text: &mut Text) {
        let (output, header) = (&mut self.output, &mut self.header);
        output.close(text);
        self.ended = output.bytes;
        if self.terms.is_open {
            (header.is_retained, header.level, header.is_paused) =
                (false, 0, self.step == Step::Walk);
            if header.is_paused {
                output.begin(&self.checkpoints[0], header, text);
                output.copy(self.place, text);
                output.resume(text);
            } else {
                header.kind = Kind::AfterGap;
                output.header(header, text);
            }
        }
        if output.bytes > self.room {
            text.guard.trip();
        }
    }
}
