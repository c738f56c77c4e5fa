//! The frames that go to a board, and where each came from.

use anyhow::Result;
use posigram::Symbol;
use posigram::model::Mode;
use posigram_board::bus::News;
use posigram_files::live::Clock;
use posigram_files::symbols::Symbols;
use posigram_files::traces::{Traces, frame_key, frame_name};

/// A board's tick, in nanoseconds.
pub const MICROSECOND: u32 = 1000;

/// Its frames' identifiers are still symbols.
#[derive(Default)]
pub struct Recording {
    pub symbols: Symbols,
    pub news: Vec<News>,
    pub places: Vec<String>,
    /// Whether any event is no CAN frame, or has no time.
    pub has_other_events: bool,
    pub lacks_times: bool,
    /// The bytes in the longest payload.
    pub payload: usize,
}

impl Recording {
    /// Events without times come at `rate` a second.
    pub fn read(&mut self, traces: &mut Traces, rate: u32) -> Result<()> {
        let extras = &mut traces.options.extras;
        (extras.times, extras.times_are_optional, extras.frames) = (true, true, true);
        let (mut clock, mut latest, mut position) = (Clock::new(MICROSECOND, Mode::Stream), 0, 0);
        traces.for_each_piece(&mut self.symbols, |piece| {
            if piece.first {
                clock.restart();
                position = 0;
            } else if piece.after_gap {
                self.news.push(News::Gap);
            }
            let elapsed = clock.ticks(piece.time).wrapping_sub(latest);
            latest = latest.wrapping_add(elapsed);
            let payload = piece.frame.map_or(&[][..], |frame| frame.payload);
            for &symbol in piece.symbols {
                position += 1;
                let (micros, place) = match piece.time {
                    Some(_) => (elapsed, piece.place.to_string()),
                    None => (1_000_000 / rate, format!("{}: position {position}", piece.place)),
                };
                self.news.push(News::Frame(symbol.into(), micros, payload.to_vec()));
                self.places.push(place);
                self.has_other_events |= piece.frame.is_none();
                self.lacks_times |= piece.time.is_none();
                self.payload = self.payload.max(payload.len());
            }
            self.news.extend(piece.last.then_some(News::End));
            Ok(())
        })?;
        Ok(())
    }

    /// The identifier of each symbol, if all are CAN identifiers.
    pub fn identifiers(&self) -> Option<Vec<u32>> {
        self.symbols
            .names()
            .map(|name| frame_key(name).filter(|_| !self.has_other_events))
            .collect()
    }

    pub fn numbers(&self) -> Vec<u32> {
        (0..self.symbols.len() as u32).collect()
    }

    /// Its news, with `keys` in place of symbols.
    pub fn with(&self, keys: &[u32]) -> Vec<News> {
        let raw = |news| match news {
            News::Frame(symbol, micros, payload) => {
                News::Frame(keys[symbol as usize], micros, payload)
            }
            other => other,
        };
        self.news.iter().cloned().map(raw).collect()
    }

    pub fn name(&self, keys: &[u32], key: u32) -> String {
        let symbol = keys.iter().position(|&known| known == key);
        symbol.map_or(frame_name(key), |symbol| self.symbols.name(symbol as Symbol).to_owned())
    }
}
