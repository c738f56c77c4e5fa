//! What files show of themselves before they are learned: whether they are a stream, and how fine their
//! clock must be.

use anyhow::{Result, bail};
use foldhash::HashMap;

use crate::symbols::Symbols;
use crate::traces::{Label, Nanos, Piece, Traces};

/// A lone trace with so many events is a stream.
const LONG: usize = 100;

/// The tick that devices are likeliest to have, and so the one to keep if it will do.
pub const MICROSECOND: u32 = 1000;

/// With its margin, a gap of so many ticks is still a limit that a 32-bit clock can check.
const MOST_TICKS: Nanos = 1 << 29;

/// What all of the files are. Each is judged by itself, so that one run gives what several do.
#[derive(Clone, Copy, Debug)]
pub struct Survey {
    /// One long trace, or a capture with no cases.
    pub is_stream: bool,
    /// A CAN log.
    pub has_frames: bool,
}

impl Survey {
    /// Reads no further than it takes to tell. An error is left for the real reading to report.
    pub fn of(traces: &Traces) -> Self {
        let mut all = Self { is_stream: true, has_frames: true };
        for rank in 0..traces.paths.len() {
            let (mut case, mut events, mut is_one, mut is_capture) = (None, 0, true, false);
            traces.peek(rank, &mut |Piece {
                                        symbols,
                                        label,
                                        count,
                                        place,
                                        source,
                                        case: own,
                                        ..
                                    }| {
                is_one &= *case.get_or_insert(own) == own && place.trace <= 1 && !place.is_cut;
                is_one &= label == Label::Good && count == 1;
                is_capture = (source.has_frames || source.has_packets) && !source.has_cases;
                (all.has_frames, events) =
                    (all.has_frames && source.has_frames, events + symbols.len());
                if !all.is_stream || !is_one || source.has_frames {
                    bail!("that is enough to tell");
                }
                Ok(())
            });
            all.is_stream &= is_one && (is_capture || events >= LONG);
            if !all.is_stream && !all.has_frames {
                break;
            }
        }
        all
    }
}

/// The nanoseconds in a tick that can measure the gaps of each sender and, in a stream, of each symbol.
pub fn tick_nanos(traces: &Traces, is_stream: bool) -> Result<u32> {
    let (mut senders, mut symbols) = (HashMap::<String, Nanos>::default(), HashMap::default());
    let (mut longest, mut is_fine) = (0, false);
    traces.for_each_piece(&mut Symbols::default(), |piece| {
        if piece.first {
            senders.clear();
            symbols.clear();
        }
        let (Some(time), Some(&symbol)) = (piece.time, piece.symbols.first()) else {
            return Ok(());
        };
        let sender = senders.insert(piece.sender.unwrap_or_default().to_owned(), time);
        for before in
            [sender, symbols.insert(symbol, time).filter(|_| is_stream)].into_iter().flatten()
        {
            longest = longest.max(time - before);
            // Whole microseconds would blur it.
            is_fine |= (1..4000).contains(&(time - before)) && (time - before) % 1000 != 0;
        }
        Ok(())
    })?;
    let mut ticks = [1, MICROSECOND, 1_000_000].into_iter().skip(usize::from(!is_fine));
    Ok(ticks.find(|&tick| longest / Nanos::from(tick) <= MOST_TICKS).unwrap_or(1_000_000_000))
}
