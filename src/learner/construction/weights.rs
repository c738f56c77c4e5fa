//! Weights: how much evidence the copies of a trace are.
//!
//! A trace that is likely comes again by chance, and each copy is evidence. A script or a test
//! suite also replays traces that are far too unlikely for that. Where the log shows such replay,
//! a trace weighs no more than the copies that a bigram model expects of it.

use crate::learner::statistics::nats::{LN_2, Nats, ln};
use crate::learner::store::log::Log;
use crate::learner::store::record::{Header, TOP_LEVEL, power};
use crate::learner::store::text::Token;
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Meter, Table, scatter};

/// With fewer distinct traces, their copies are evidence of a fixed shape, and count in full.
const FEW: u32 = 50;

/// The bigram model is made from about this many bytes of the text.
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
    is_replayed: bool,
}

impl Weights {
    #[inline]
    pub fn of(&self, header: &Header) -> u32 {
        if header.is_retained || header.count == 1 {
            return header.count;
        }
        let copies = header.count.checked_div(self.unit).unwrap_or(0).max(1);
        if self.is_replayed { copies.min(power(header.level)) } else { copies }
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
    pass: Pass,
    place: u32,
    most_copies: u32,
    /// The record that is being read, its place, and whether its tokens matter.
    record: Option<(Header, u32, bool)>,
    context: u32,
    surprise: Nats,
    /// The unlikely records of the sample, and those of them that have copies.
    unlikely: [u32; 2],
}

impl Weigh {
    #[inline(never)]
    pub fn run(&mut self, log: &mut Log, table: &mut [u32], meter: &mut Meter) -> Checked<bool> {
        let len = log.text()?.len();
        let slots = 1 << table.len().min(len.min(SAMPLED) as usize * 4).max(1).ilog2();
        let table = table.get_mut(..slots).unwrap_or_default();
        while meter.is_running() {
            if self.pass == Pass::Clear {
                table.iter_mut().skip(self.place as usize).take(32).for_each(|slot| *slot = 0);
                meter.charge(2);
                self.place += 32;
                if self.place as usize >= slots {
                    (self.pass, self.place, self.weights.unit) = (Pass::Count, 0, u32::MAX);
                }
            } else if self.place < len || self.record.is_some() {
                if let Some((header, place)) = self.read(log, table, meter)? {
                    log.amend(place, &header)?;
                }
            } else {
                let weights = &mut self.weights;
                if weights.records < FEW {
                    weights.unit = 1;
                }
                let [unlikely, copied] = self.unlikely;
                weights.is_replayed = copied > 2 + unlikely / X_A.count().max(4);
                (self.pass, self.place) = match self.pass {
                    Pass::Count
                        if weights.records >= FEW && self.most_copies / 2 >= weights.unit =>
                    {
                        (Pass::Detect, 0)
                    }
                    Pass::Detect if weights.is_replayed => (Pass::Cap, 0),
                    _ => return Ok(true),
                };
            }
        }
        Ok(false)
    }

    /// Reads on, and stops at a header that is to be replaced.
    fn read(
        &mut self,
        log: &Log,
        table: &mut [u32],
        meter: &mut Meter,
    ) -> Checked<Option<(Header, u32)>> {
        let text = log.text()?;
        let (mut reader, mut amended) = (text.reader(self.place), None);
        let shift = (text.len() / SAMPLED + 1).ilog2();
        while amended.is_none()
            && (reader.place() < text.len() || self.record.is_some())
            && meter.tick()
        {
            meter.charge(text.toll());
            let Some((header, place, is_read)) = self.record else {
                let (place, header) = (reader.place(), Header::read(&mut reader)?);
                let is_fresh = header.kind.is_good() && !header.is_retained;
                if is_fresh && self.pass == Pass::Count {
                    self.weights.first =
                        if self.weights.records == 0 { place } else { self.weights.first };
                    self.weights.records += 1;
                    self.weights.unit = self.weights.unit.min(header.count);
                    self.most_copies = self.most_copies.max(header.count);
                }
                let is_read = match self.pass {
                    Pass::Cap => header.count / 2 >= self.weights.unit,
                    _ => scatter(place) >> 1 >> (31 - shift) == 0,
                };
                (self.record, self.context, self.surprise) =
                    (Some((header, place, is_fresh && is_read)), 0, 0);
                continue;
            };
            if !is_read {
                self.record = self.record.filter(|_| !reader.skip().unwrap_or(true));
                continue;
            }
            let token = reader.token()?;
            self.learn_or_predict(token, table)?;
            if let Token::End | Token::Cut = token {
                // The logarithm of the copies that are expected.
                let expected = ln(self.weights.records) - self.surprise;
                if self.pass == Pass::Cap {
                    let level = (expected + REPLAY_SLACK.nats()).max(0) / (LN_2 / 4);
                    amended = Some((
                        Header { level: level.min(TOP_LEVEL.into()) as u8, ..header },
                        place,
                    ));
                } else if self.pass == Pass::Detect && expected < -ln(self.weights.records) {
                    self.unlikely[0] += 1;
                    self.unlikely[1] += u32::from(header.count / 2 >= self.weights.unit);
                }
                self.record = None;
            }
        }
        self.place = reader.place();
        Ok(amended)
    }

    fn learn_or_predict(&mut self, token: Token, table: &mut [u32]) -> Checked {
        let code = if let Token::Symbol(symbol) = token { u32::from(symbol) + 2 } else { 1 };
        let mut counts = [0; 2];
        for (count, key) in counts.iter_mut().zip([self.context, scatter(self.context) ^ code]) {
            let slot =
                table.item_mut((scatter(key) >> 4) as usize & table.len().wrapping_sub(1))?;
            *slot += u32::from(self.pass == Pass::Count);
            *count = *slot;
        }
        if self.pass != Pass::Count {
            self.surprise = self.surprise.saturating_add((ln(counts[0]) - ln(counts[1])).max(0));
        }
        self.context = if CONTEXT.get() == 1 { code } else { self.context << 16 | code & 0xFFFF };
        Ok(())
    }
}
