//! Weights: how much evidence the copies of a trace are.
//!
//! A trace that is likely comes again by chance, and each copy is evidence. A script or a test
//! suite also replays traces that are far too unlikely for that. Where the log shows such replay,
//! a trace weighs no more than the copies that chance would give it.
//!
//! A bigram model is the first judge of what is likely, since it is quick. If it sees replay, a
//! draft of the graph is made with its weights, and that graph is the second judge.

use crate::State;
use crate::learner::statistics::nats::{LN_2, Nats, ln};
use crate::learner::store::graph::{BEGIN, END, Graph, NOWHERE, ORIGIN};
use crate::learner::store::log::Log;
use crate::learner::store::record::{Header, Kind, level_of, power};
use crate::learner::store::text::Token;
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Fault, Meter, Table, clear, floor_power, scatter};

/// With fewer distinct traces, their copies are evidence of a fixed shape, and count in full.
const FEW: u32 = 50;

/// Replay is looked for in about this many bytes of the text.
const SAMPLED: u32 = 1 << 16;

/// What the log holds, and how its records are weighed.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Weights {
    /// The records of good traffic that have come since the last compaction.
    pub records: u32,
    /// The place of the first of them.
    pub first: u32,
    /// So many copies count as one: every record has at least as many.
    pub unit: u32,
    /// Those that have no copy.
    singles: u32,
    /// The copies of all.
    copies: u32,
    /// If the traffic is replayed, how often on average, in quarters.
    replays: Option<u32>,
    /// They are only good for a draft of the graph.
    pub are_provisional: bool,
}

impl Weights {
    /// Whether every trace is so common that holding out a part of the traffic would hide none.
    pub fn are_all_common(&self) -> bool {
        self.singles == 0 && self.records < FEW
    }

    #[inline]
    pub fn of(&self, header: &Header) -> u32 {
        if header.is_retained || header.count == 1 {
            return header.count;
        }
        let copies = header.count.checked_div(self.unit).unwrap_or(0).max(1);
        let fair = |replays: u32| {
            (4 * copies).checked_div(replays).unwrap_or(0).min(power(header.level)).max(1)
        };
        self.replays.map_or(copies, fair)
    }
}

/// The sampled records that are too unlikely to come twice.
#[derive(Clone, Copy, Debug, Default)]
struct Unlikely {
    records: u32,
    /// Those that did, and the copies of all.
    copied: u32,
    copies: u32,
}

impl Unlikely {
    /// Their mean copies, in quarters, if many of them have some.
    fn replays(&self) -> Option<u32> {
        let is_replayed = self.copied > 1 + self.records / 4;
        self.copies.saturating_mul(4).checked_div(self.records).filter(|_| is_replayed)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Pass {
    #[default]
    Clear,
    /// Count the records, and the bigrams of a sample of them.
    Count,
    /// See whether the sample's unlikely records have copies.
    Detect,
    /// Write into each header the copies that are expected.
    Cap,
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Weigh {
    pub weights: Weights,
    /// The draft of the graph is the judge.
    has_draft: bool,
    pass: Pass,
    place: u32,
    most_copies: u32,
    /// The record that is being read, its place, and whether its tokens matter.
    record: Option<(Header, u32, bool)>,
    /// The last symbol, or the state of the draft.
    context: State,
    surprise: Nats,
    unlikely: Unlikely,
}

impl Weigh {
    /// Weighs again, now that there is a draft.
    pub fn again(weights: Weights) -> Self {
        Self { weights, has_draft: true, ..Self::default() }
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        (log, graph): (&mut Log, &Graph),
        table: &mut [u32],
        meter: &mut Meter,
    ) -> Checked<bool> {
        let len = log.len();
        let bigrams = floor_power(table.len().min(len.min(SAMPLED) as usize));
        let table = table.get_mut(..bigrams).ok_or(Fault)?;
        while meter.is_running() {
            if self.pass == Pass::Clear {
                clear(table, self.place as usize, 32);
                meter.charge(2);
                self.place += 32;
                if self.has_draft {
                    (self.pass, self.place) = (Pass::Detect, 0);
                } else if self.place as usize >= table.len() {
                    (self.pass, self.place, self.weights.unit) = (Pass::Count, 0, u32::MAX);
                }
            } else if self.place < len || self.record.is_some() {
                if let Some((header, place)) = self.read((log, graph), table, meter)? {
                    log.amend(place, &header)?;
                }
            } else {
                let weights = &mut self.weights;
                weights.unit = if weights.records < FEW { 1 } else { weights.unit };
                weights.replays = self.unlikely.replays();
                weights.are_provisional = weights.replays.is_some() && !self.has_draft;
                let has_copies = (weights.records >= FEW || weights.singles >= 6)
                    && self.most_copies / 2 >= weights.unit;
                (self.pass, self.place) = match self.pass {
                    Pass::Count if has_copies => (Pass::Detect, 0),
                    Pass::Detect if weights.replays.is_some() => (Pass::Cap, 0),
                    _ => return Ok(true),
                };
            }
        }
        Ok(false)
    }

    /// Reads on, and stops at a header that is to be replaced.
    #[inline(never)]
    fn read(
        &mut self,
        (log, graph): (&Log, &Graph),
        table: &mut [u32],
        meter: &mut Meter,
    ) -> Checked<Option<(Header, u32)>> {
        let Ok(text) = &log.text() else { return Err(Fault) };
        let (mut reader, mut amended) = (text.reader(self.place), None);
        while amended.is_none()
            && (reader.place() < text.len() || self.record.is_some())
            && meter.tick()
        {
            meter.charge(text.toll());
            match self.record {
                None => {
                    self.begin(reader.place(), Header::read(&mut reader)?, text.len(), graph)?
                }
                Some((_, _, false)) if reader.skip()? => self.record = None,
                Some((_, _, false)) => {}
                Some((header, place, true)) => {
                    let token = reader.token()?;
                    self.predict(token, graph, table)?;
                    meter.charge(2);
                    if let Token::End | Token::Cut = token {
                        self.record = None;
                        amended = self.conclude(header).map(|header| (header, place));
                    }
                }
            }
        }
        self.place = reader.place();
        Ok(amended)
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn begin(&mut self, place: u32, header: Header, length: u32, graph: &Graph) -> Checked {
        let (weights, is_fresh) = (&mut self.weights, header.kind.is_good() && !header.is_retained);
        if is_fresh && self.pass == Pass::Count {
            weights.first = if weights.records == 0 { place } else { weights.first };
            (weights.records, weights.unit) = (weights.records + 1, weights.unit.min(header.count));
            weights.singles += u32::from(header.count == 1);
            weights.copies = weights.copies.saturating_add(header.count);
            self.most_copies = self.most_copies.max(header.count);
        }
        let is_read = match self.pass {
            Pass::Cap => header.count / 2 >= weights.unit,
            _ => scatter(place) >> 1 >> (31 - (length / SAMPLED + 1).ilog2()) == 0,
        };
        (self.record, self.surprise) = (Some((header, place, is_fresh && is_read)), 0);
        let is_in_draft = self.has_draft && header.kind == Kind::Trace;
        self.context = if is_in_draft { graph.target(ORIGIN, BEGIN)? } else { NOWHERE };
        Ok(())
    }

    /// Adds the surprise of a token. In the pass that counts, it also adds the bigram.
    #[cfg_attr(target_os = "none", inline(never))]
    fn predict(&mut self, token: Token, graph: &Graph, table: &mut [u32]) -> Checked {
        let symbol = match token {
            Token::Symbol(symbol) => symbol,
            Token::End => END,
            _ => return Ok(()),
        };
        let mut counts = [0; 2];
        if !self.has_draft {
            let context = u32::from(core::mem::replace(&mut self.context, symbol)) << 16;
            for (count, key) in counts.iter_mut().zip([BEGIN, symbol]) {
                let slot = (scatter(context | u32::from(key)) >> 4) as usize & (table.len() - 1);
                let slot = table.item_mut(slot)?;
                *slot += u32::from(self.pass == Pass::Count);
                *count = *slot;
            }
        } else if let Some(edge) = graph.live(self.context, symbol)? {
            (counts, self.context) =
                ([graph.node(self.context)?.total(), edge.total()], edge.target);
        } else {
            (counts, self.context) = ([self.weights.records, 1], NOWHERE);
        }
        self.surprise = self.surprise.saturating_add((ln(counts[0]) - ln(counts[1])).max(0));
        Ok(())
    }

    /// Ranks the record that has been read, or gives its new header.
    fn conclude(&mut self, header: Header) -> Option<Header> {
        let Weights { copies, unit, replays, .. } = self.weights;
        let traces = copies
            .checked_div(unit.saturating_mul(replays.unwrap_or(4)))
            .unwrap_or(0)
            .saturating_mul(4);
        // The logarithm of the copies that are expected.
        let expected = ln(traces.max(self.weights.records)) - self.surprise;
        if self.pass == Pass::Detect && self.surprise > ln(self.weights.records) + UNLIKELY.nats() {
            let (unlikely, copies) =
                (&mut self.unlikely, header.count.checked_div(unit).unwrap_or(0));
            (unlikely.records, unlikely.copied) =
                (unlikely.records + 1, unlikely.copied + u32::from(copies > 1));
            unlikely.copies = unlikely.copies.saturating_add(copies);
        }
        let level = level_of(expected + LN_2);
        (self.pass == Pass::Cap).then_some(Header { level, ..header })
    }
}
