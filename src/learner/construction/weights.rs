//! Weights: how much evidence the copies of a trace are.
//!
//! A trace that is likely comes again by chance, and each copy is evidence. A script or a test
//! suite also replays traces that are far too unlikely for that. Where the log shows such replay,
//! a trace weighs no more than the copies that chance would give it.
//!
//! A bigram model is the first judge of what is likely, since it is quick. If it sees replay, a
//! draft of the graph is made with its weights, and that graph is the second judge.

use bytemuck::Zeroable;

use crate::learner::statistics::nats::{LN_2, Nats, ln};
use crate::learner::store::graph::{BEGIN, Graph, NOWHERE, ORIGIN};
use crate::learner::store::record::{Header, Kind, level_of, power};
use crate::learner::store::text::Text;
use crate::learner::store::token::Token;
use crate::learner::tuning::*;
use crate::learner::work::{Meter, floor_power, quotient, raise, scatter};
use crate::{State, Symbol};

/// With fewer distinct traces, their copies are evidence of a fixed shape, and count in full.
const FEW: u32 = 50;

/// Replay is looked for in about this many bytes of the text.
const SAMPLED: u32 = 1 << 16;

/// What the log holds, and how its records are weighed.
#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(in crate::learner) struct Weights {
    /// They are only good for a draft of the graph.
    pub are_provisional: bool,
    /// The records of good traffic that have come since the last compaction.
    pub records: u32,
    /// The place of the first of them, and that of the last record of any kind.
    pub first: u32,
    pub last: u32,
    /// So many copies count as one: every record has at least as many.
    pub unit: u32,
    /// Those that have no copy.
    singles: u32,
    /// The copies of all.
    copies: u32,
    /// If the traffic is replayed, how often on average, in quarters. Otherwise zero.
    replays: u32,
}

impl Weights {
    /// Whether every trace is so common that holding out a part of the traffic would hide none.
    pub fn are_all_common(&self) -> bool {
        self.singles == 0 && self.records < FEW
    }

    pub fn of(&self, header: &Header) -> u32 {
        if header.is_retained || header.count == 1 {
            return header.count;
        }
        let mut copies = quotient(header.count, self.unit);
        if self.replays > 0 {
            copies = quotient(4 * copies, self.replays).min(power(header.level));
        }
        copies.max(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Pass {
    Clear,
    /// Count the records, and the bigrams of a sample of them.
    Count,
    /// See whether the sample's unlikely records have copies.
    Detect,
    /// Write into each header the copies that are expected.
    Cap,
}

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    Header,
    Skip,
    Predict,
}

/// If the weights that it is given are provisional, the graph is their draft, and is the judge.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Weigh {
    pass: Pass,
    step: Step,
    has_draft: bool,
    /// The last symbol, or the state of the draft.
    context: State,
    /// The record that is being read: its header, its place and its surprise so far.
    header: Header,
    record: u32,
    surprise: Nats,
    place: u32,
    /// The counts of the bigrams fill so many words of the scratch.
    slots: u32,
    most_copies: u32,
    /// The sampled records that are too unlikely to come twice, those that did, and the copies of all.
    unlikely: u32,
    copied: u32,
    copies: u32,
}

impl Weigh {
    /// Does a little, and says whether the weights are known.
    #[inline(never)]
    pub fn step(
        &mut self,
        (text, graph): (&mut Text, &Graph),
        weights: &mut Weights,
        meter: &mut Meter,
    ) -> bool {
        text.charge(1, meter);
        match self.step {
            _ if self.pass == Pass::Clear => self.prepare(text, weights),
            Step::Header if self.place >= text.len() => return self.end_pass(weights),
            Step::Header => self.begin(text, graph, weights),
            Step::Skip if text.skip(&mut self.place) => self.step = Step::Header,
            Step::Skip => {}
            Step::Predict => {
                meter.charge(2);
                let token = text.token(&mut self.place);
                if let Token::Symbol(symbol) = token {
                    let surprise = match self.has_draft {
                        true => self.by_draft(symbol, graph, weights),
                        false => self.bigram(BEGIN, text) - self.bigram(symbol, text),
                    };
                    self.surprise = (self.surprise + surprise.max(0)).min(1 << 30);
                }
                if token.is_last() {
                    self.conclude(text, weights);
                }
            }
        }
        false
    }

    fn prepare(&mut self, text: &mut Text, weights: &mut Weights) {
        self.slots = floor_power((text.scratch / 4).min(text.len()).min(SAMPLED) as usize) as u32;
        if weights.are_provisional {
            (self.has_draft, self.pass) = (true, Pass::Detect);
        } else if !text.clear_slots(&mut self.place, self.slots) {
            (self.pass, self.place, weights.unit) = (Pass::Count, 0, u32::MAX);
        }
    }

    /// Begins the next pass, or says that none is needed.
    fn end_pass(&mut self, weights: &mut Weights) -> bool {
        self.place = 0;
        match self.pass {
            Pass::Count => {
                if weights.records < FEW {
                    weights.unit = 1;
                }
                self.pass = Pass::Detect;
                weights.records < FEW && weights.singles < 6 || self.most_copies / 2 < weights.unit
            }
            Pass::Detect => {
                let is_replayed = self.copied > 1 + self.unlikely / 4;
                weights.replays = if is_replayed {
                    quotient(self.copies.min(1 << 29) * 4, self.unlikely)
                } else {
                    0
                };
                (weights.are_provisional, self.pass) = (is_replayed && !self.has_draft, Pass::Cap);
                !is_replayed
            }
            _ => true,
        }
    }

    fn begin(&mut self, text: &Text, graph: &Graph, weights: &mut Weights) {
        (self.record, self.surprise, self.step) = (self.place, 0, Step::Skip);
        self.header.read(text, &mut self.place);
        let count = self.header.count;
        weights.last = self.record;
        if self.header.is_retained {
            return;
        } else if self.pass == Pass::Count {
            if weights.records == 0 {
                weights.first = self.record;
            }
            (weights.records, weights.unit) = (weights.records + 1, weights.unit.min(count));
            weights.singles += u32::from(count == 1);
            raise(&mut weights.copies, count);
            self.most_copies = self.most_copies.max(count);
        }
        let is_read = match self.pass {
            Pass::Cap => count / 2 >= weights.unit,
            _ => {
                scatter(self.record) >> 16
                    & (floor_power((text.len() / SAMPLED + 1) as usize) as u32 - 1)
                    == 0
            }
        };
        if is_read {
            let is_in_draft = self.has_draft && self.header.kind == Kind::Trace;
            self.context = if is_in_draft { graph.target(ORIGIN, BEGIN) } else { NOWHERE };
            self.step = Step::Predict;
        }
    }

    /// The logarithm of the count of `symbol` after the last one, which it then is. `BEGIN` stands for
    /// all symbols. In the pass that counts, it is counted first.
    fn bigram(&mut self, symbol: Symbol, text: &mut Text) -> Nats {
        let key = u32::from(self.context) << 16 | u32::from(symbol);
        if symbol != BEGIN {
            self.context = symbol;
        }
        let count = text.slot(scatter(key) >> 4 & (self.slots - 1));
        *count += u32::from(self.pass == Pass::Count);
        ln(*count)
    }

    /// The surprise of a symbol in the draft. One that it lacks is as if only this record had it.
    fn by_draft(&mut self, symbol: Symbol, graph: &Graph, weights: &Weights) -> Nats {
        let edge = graph.live(self.context, symbol);
        let visits =
            if edge.is_live() { graph.node(self.context).total() } else { weights.records };
        self.context = edge.target;
        ln(visits) - ln(edge.total())
    }

    /// Ranks the record that has been read, or amends its header.
    fn conclude(&mut self, text: &mut Text, weights: &Weights) {
        self.step = Step::Header;
        let records = ln(weights.records);
        if self.pass == Pass::Cap {
            // The logarithm of the traces that there would be without replay.
            let traces = ln(weights.copies) - ln(weights.unit) - ln(weights.replays) + 2 * LN_2;
            self.header.level = level_of(traces.max(records) - self.surprise + LN_2);
            self.header.amend(text, self.record);
        } else if self.pass == Pass::Detect && self.surprise > records + UNLIKELY.nats() {
            let copies = quotient(self.header.count, weights.unit);
            (self.unlikely, self.copied) = (self.unlikely + 1, self.copied + u32::from(copies > 1));
            raise(&mut self.copies, copies);
        }
    }
}
