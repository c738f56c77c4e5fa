//! Choosing what is retained, in one pass over the log.
//!
//! Each trace, or stretch of a long one, has a random level that it keeps. Its passage over an edge
//! is wanted while the edge's count is below the quota times the power of that level. That is a
//! reservoir sample for each edge. It depends only on what came before the passage, since to choose
//! by what follows would make differences between states that are not there.

use super::stretch::{Checkpoint, LONGEST_LEAD_IN, LONGEST_PIECE, Piece, Stretch};
use crate::State;
use crate::learner::construction::join::{Join, Joined};
use crate::learner::construction::weights::Weights;
use crate::learner::statistics::nats::ln;
use crate::learner::store::graph::{BEGIN, END, Graph, NOWHERE, ORIGIN, mark};
use crate::learner::store::log::{self, Fill};
use crate::learner::store::record::{Header, Kind, level_of, power};
use crate::learner::store::text::{Text, Token, Writer};
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Fault, Meter, scatter};

/// The scratch, and the log behind it. The new text is written from the front of the scratch, and
/// goes on over the part of the log that has been read.
pub(in crate::learner) struct Area<'a> {
    pub words: &'a mut [u32],
    /// The words in the scratch.
    pub scratch: usize,
    pub fill: Fill,
}

impl Area<'_> {
    pub fn text(&self) -> Checked<Text<'_>> {
        log::text(self.words.get(self.scratch..).ok_or(Fault)?, &self.fill)
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Terms {
    /// The most bytes in the new text, and those of the records that are never forgotten.
    pub room: usize,
    pub permanent: usize,
    pub weights: Weights,
    /// Differs from one compaction to the next.
    pub seed: u32,
    /// The last record has not ended.
    pub is_open: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Output {
    pub bytes: usize,
    /// The passages that are fair samples.
    pub passages: u32,
    /// Something that was wanted had no room.
    pub is_short: bool,
    /// The bytes that are kept free for permanent records still to come.
    reserved: usize,
}

/// What one step reads, and where it writes.
struct Scene<'s, 'a> {
    text: &'s Text<'s>,
    graph: &'s mut Graph<'a>,
    terms: &'s Terms,
    /// The most bytes that the new text can have so far.
    room: usize,
    piece: &'s mut Piece,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Header,
    /// Copy a permanent record.
    Copy,
    /// The state, and the edge that led there.
    Walk(State, Option<u32>),
    Join(Join),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Retain {
    step: Step,
    place: u32,
    quota: u32,
    is_trial: bool,
    /// The header of the old record. It is paused while the record is, and has the present level.
    header: Header,
    /// A lead-in begins at the first. The second is so many symbols back.
    checkpoints: [Checkpoint; 2],
    since: u8,
    stretch: Option<Stretch>,
    pub output: Output,
}

impl Retain {
    pub fn new(quota: u32, is_trial: bool, terms: &Terms) -> Self {
        Self {
            step: Step::Header,
            place: 0,
            quota,
            is_trial,
            header: Header::default(),
            checkpoints: Default::default(),
            since: 0,
            stretch: None,
            output: Output { reserved: terms.permanent, ..Output::default() },
        }
    }

    /// A trial stops at the first thing that has no room.
    #[inline(never)]
    pub fn run(
        &mut self,
        area: &mut Area,
        graph: &mut Graph,
        terms: &Terms,
        meter: &mut Meter,
    ) -> Checked<bool> {
        let (piece, mut is_done) = (&mut Piece::new(), false);
        while !is_done
            && meter.is_running()
            && !(self.is_trial && self.quota > 0 && self.output.is_short)
        {
            let Ok(text) = &area.text() else { return Err(Fault) };
            // A text with repeats is needed until the end. A plain one is free up to the lead-in.
            let read = if area.fill.repeats == 0 { self.checkpoints[0].place as usize } else { 0 };
            let room = terms.room.min(4 * area.scratch + read);
            piece.clear();
            is_done = self.advance(&mut Scene { text, graph, terms, room, piece }, meter)?;
            meter.charge(piece.bytes().len());
            if !self.is_trial {
                let bytes: &mut [u8] = bytemuck::must_cast_slice_mut(area.words);
                let writer = &mut Writer { bytes, len: &mut { self.output.bytes } };
                piece.bytes().iter().try_for_each(|&byte| writer.push(byte))?;
            }
            self.output.bytes += piece.bytes().len();
        }
        Ok(is_done)
    }

    fn advance(&mut self, scene: &mut Scene, meter: &mut Meter) -> Checked<bool> {
        let mut reader = scene.text.reader(self.place);
        if self.place == scene.text.len() && !matches!(self.step, Step::Join(_)) {
            self.close(scene.piece)?;
            if scene.terms.is_open {
                self.reopen(scene.text, scene.piece)?;
            }
            return Ok(true);
        }
        meter.charge(if let Step::Join(_) = self.step { 0 } else { 3 + scene.text.toll() });
        match &mut self.step {
            Step::Header => {
                let header = Header::read(&mut reader)?;
                (self.header, self.place) = (header, reader.place());
                self.set_out(ORIGIN, scene.terms);
                match header.kind {
                    Kind::Trace => self.pass(BEGIN, scene)?,
                    Kind::Fragment => {
                        let Token::Symbol(entry) = reader.token()? else { return Err(Fault) };
                        self.place = reader.place();
                        self.set_out(scene.graph.target(ORIGIN, entry)?, scene.terms);
                    }
                    Kind::AfterGap => {
                        self.step = Step::Join(Join::carefully(self.place).anchored(true))
                    }
                    Kind::Bad | Kind::Request => {
                        scene.piece.header(&header)?;
                        self.output.reserved =
                            self.output.reserved.saturating_sub(scene.piece.bytes().len());
                        self.step = Step::Copy;
                    }
                }
            }
            Step::Copy => {
                let token = reader.token()?;
                scene.piece.token(token)?;
                self.output.reserved = self.output.reserved.saturating_sub(token.len());
                self.place = reader.place();
                self.set_out(ORIGIN, scene.terms);
                self.step = if let Token::Symbol(_) = token { Step::Copy } else { Step::Header };
            }
            &mut Step::Walk(_, edge) => {
                let token = reader.token()?;
                self.place = reader.place();
                match token {
                    Token::Symbol(symbol) => self.pass(symbol, scene)?,
                    Token::End => self.pass(END, scene)?,
                    Token::Cut => {}
                    Token::Pause => {
                        self.header.is_paused = true;
                        self.stretch.iter_mut().for_each(|stretch| stretch.owed = 0);
                    }
                    Token::Resume => {
                        self.header.is_paused = false;
                        edge.map_or(Ok(()), |edge| self.offer(edge as usize, scene))?;
                    }
                }
                if let Token::End | Token::Cut = token {
                    self.close(scene.piece)?;
                    self.step = Step::Header;
                }
            }
            Step::Join(join) => {
                let Some(joined) = join.run(scene.text, scene.graph, meter)? else {
                    return Ok(false);
                };
                self.place = join.place;
                match joined {
                    Joined::At(state) => self.set_out(state, scene.terms),
                    Joined::Never => self.step = Step::Header,
                }
            }
        }
        Ok(false)
    }

    /// Begins to walk, here and in `state`.
    fn set_out(&mut self, state: State, terms: &Terms) {
        (self.checkpoints, self.since) = ([Checkpoint { place: self.place, state }; 2], 0);
        self.step = if state == NOWHERE {
            Step::Join(Join::quickly(self.place))
        } else {
            Step::Walk(state, None)
        };
        self.draw_level(terms);
    }

    /// A level of n or more has a chance of one in its power, for each copy of the trace.
    fn draw_level(&mut self, terms: &Terms) {
        if !self.header.is_retained {
            let rarity = ln(u32::MAX) - ln(scatter(scatter(terms.seed) ^ self.place))
                + ln(self.header.count);
            self.header.level = level_of(rarity);
        }
    }

    /// Takes the edge of the symbol that has just been read.
    fn pass(&mut self, symbol: u16, scene: &mut Scene) -> Checked {
        let Step::Walk(state, _) = self.step else { return Err(Fault) };
        let is_noise = scene.graph.is_noise(state, symbol)?;
        let Some(index) = scene.graph.find(state, symbol)?.filter(|_| !is_noise) else {
            self.set_out(NOWHERE, scene.terms);
            return self.close(scene.piece);
        };
        self.offer(index, scene)?;
        let state = scene.graph.edge(index)?.target;
        if state == NOWHERE {
            self.set_out(NOWHERE, scene.terms);
            return self.close(scene.piece);
        }
        (self.step, self.since) = (Step::Walk(state, Some(index as u32)), self.since + 1);
        if u32::from(self.since) > (DEPTH.count() / 2).min(LONGEST_LEAD_IN as u32 / 2 - 1) {
            (self.checkpoints, self.since) =
                ([self.checkpoints[1], Checkpoint { place: self.place, state }], 0);
            if self.stretch.is_some_and(|stretch| stretch.copied < self.checkpoints[0].place) {
                self.close(scene.piece)?;
            }
            if self.stretch.is_none() && self.checkpoints[0].state != ORIGIN {
                self.draw_level(scene.terms);
            }
        }
        Ok(())
    }

    /// Retains the passage that has just been made if it is owed, wanted or a witness.
    fn offer(&mut self, index: usize, scene: &mut Scene) -> Checked {
        let edge = scene.graph.edge_mut(index)?;
        let is_wanted = !self.header.is_paused
            && edge.symbol != END
            && edge.weight <= self.quota.saturating_mul(power(self.header.level));
        let is_owed = self.stretch.is_some_and(|stretch| stretch.owed > 0);
        if !is_wanted && !is_owed && edge.has(mark::WITNESSED) {
            return Ok(());
        }
        let from = self.checkpoints[0];
        let mut stretch = match self.stretch {
            Some(stretch) => stretch,
            None => {
                // A trace with many copies stands for as many as the sample would have drawn.
                let (weight, rate) =
                    (scene.terms.weights.of(&self.header), edge.weight / self.quota.max(1));
                let count =
                    if self.header.is_retained { weight } else { (weight / rate.max(1)).max(1) };
                let is_paused = !is_wanted || from.place < self.place;
                Stretch::begin(
                    from,
                    Header { is_paused, is_retained: true, count, ..self.header },
                    scene.piece,
                )?
            }
        };
        let has_ended = stretch.copy(scene.text, self.place, scene.piece)?;
        if is_wanted {
            stretch.resume(DEPTH.count() as u8, scene.piece)?;
        }
        let reserved = self.output.reserved + if scene.terms.is_open { LONGEST_PIECE } else { 1 };
        if self.output.bytes + scene.piece.bytes().len() + reserved > scene.room {
            self.output.is_short = true;
            scene.piece.clear();
            return self.close(scene.piece);
        }
        edge.marks |= mark::WITNESSED;
        self.output.passages += u32::from(is_owed);
        self.stretch = Some(stretch).filter(|_| !has_ended);
        Ok(())
    }

    fn close(&mut self, piece: &mut Piece) -> Checked {
        self.stretch.take().map_or(Ok(()), |_| piece.token(Token::Cut))
    }

    /// Begins the record in which the trace that has not ended goes on.
    #[inline(never)]
    fn reopen(&mut self, text: &Text, piece: &mut Piece) -> Checked {
        let header = Header { is_paused: true, is_retained: false, level: 0, ..self.header };
        let Step::Walk(..) = self.step else {
            return piece.header(&Header { kind: Kind::AfterGap, is_paused: false, ..header });
        };
        let mut stretch = Stretch::begin(self.checkpoints[0], header, piece)?;
        stretch.copy(text, self.place, piece)?;
        stretch.resume(0, piece)
    }
}
