//! Handing what is read to the library's traffic.

use anyhow::{Result, ensure};
use posigram::Symbol;
use posigram::model::Mode;
use posigram::traffic::{self, Traffic};

use super::bad::BadTraces;
use super::namer::Namer;
use crate::live::Clock;
use crate::memory::advise;
use crate::traces::{Label, Piece};

/// Passes each piece of a trace on as its label says.
pub struct Feeder<'a, 'b> {
    pub traffic: &'a mut Traffic<'b>,
    pub namer: Namer,
    pub bad_traces: BadTraces,
    /// The traces labelled unknown, and whether any event had a time.
    pub unknown: u64,
    pub has_times: bool,
    clock: Clock,
    /// The trace so far, if it is bad or has a count. Traffic takes those whole.
    whole: Vec<Symbol>,
}

impl<'a, 'b> Feeder<'a, 'b> {
    pub fn new(traffic: &'a mut Traffic<'b>, has_frames: bool) -> Self {
        let traffic::Settings { tick_nanos, mode, .. } = traffic.settings();
        let (namer, clock) = (Namer::new(traffic, has_frames), Clock::new(tick_nanos, mode));
        Self {
            traffic,
            namer,
            bad_traces: BadTraces::default(),
            unknown: 0,
            has_times: false,
            clock,
            whole: Vec::new(),
        }
    }

    #[inline]
    pub fn take(&mut self, piece: &Piece) -> Result<()> {
        if piece.label == Label::Unknown {
            self.unknown += if piece.last { piece.count } else { 0 };
            return Ok(());
        }
        self.namer.take(self.traffic, piece)?;
        let is_whole = piece.first && piece.last && piece.time.is_none() && piece.frame.is_none();
        match piece.label {
            Label::Good if is_whole => {
                feed(self.traffic, &self.namer.symbols, piece.count).map_err(advise)
            }
            Label::Good => self.push(piece).map_err(advise),
            _ => {
                ensure!(
                    self.traffic.settings().mode != Mode::Stream,
                    "a stream takes only traces that are labelled good"
                );
                self.whole.extend_from_slice(&self.namer.symbols);
                if piece.last {
                    self.bad_traces.add(std::mem::take(&mut self.whole), piece.place.to_string());
                }
                Ok(())
            }
        }
    }

    #[inline]
    fn push(&mut self, piece: &Piece) -> posigram::Result<()> {
        if piece.first {
            self.clock.restart();
        } else if piece.after_gap {
            self.traffic.gap_in(0);
        }
        self.has_times |= piece.time.is_some();
        let (ticks, payload) =
            (self.clock.ticks(piece.time), piece.frame.map_or(&[][..], |it| it.payload));
        self.namer
            .symbols
            .iter()
            .try_for_each(|&symbol| self.traffic.push(symbol, ticks, 0, payload))?;
        if piece.count > 1 {
            self.whole.extend_from_slice(&self.namer.symbols);
        }
        if piece.last {
            self.traffic.end(0);
            feed(self.traffic, &std::mem::take(&mut self.whole), piece.count.saturating_sub(1))?;
        }
        Ok(())
    }
}

/// The library counts in 32 bits.
fn feed(traffic: &mut Traffic, trace: &[Symbol], mut count: u64) -> posigram::Result<()> {
    while count > 0 {
        let copies = count.try_into().unwrap_or(u32::MAX);
        traffic.feed(trace, copies)?;
        count -= u64::from(copies);
    }
    Ok(())
}
