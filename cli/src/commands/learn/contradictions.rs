//! Finding a trace that is labelled both good and bad.
//!
//! Only the bad traces are remembered, by a hash, and the good ones are then read again. So files
//! without bad labels cost nothing.

use std::hash::{DefaultHasher, Hasher};

use anyhow::{Result, bail};
use foldhash::HashMap;
use posigram::Symbol;

use crate::symbols::Symbols;
use crate::traces::{Label, Place, Traces};

/// Where each distinct bad trace first stands.
#[derive(Default)]
pub struct BadTraces(HashMap<u64, String>);

impl BadTraces {
    pub fn add(&mut self, trace: &[Symbol], place: Place) {
        let mut hasher = DefaultHasher::new();
        trace.iter().for_each(|&symbol| hasher.write_u16(symbol));
        self.0.entry(hasher.finish()).or_insert_with(|| place.to_string());
    }

    /// Refuses a good trace that is also bad. If ends are open, so is each start of a good trace.
    pub fn check(&self, traces: &Traces, symbols: &mut Symbols, open_ended: bool) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut hasher = DefaultHasher::new();
        traces.for_each_piece(symbols, |piece| {
            if piece.label != Label::Good {
                return Ok(());
            }
            if piece.first {
                hasher = DefaultHasher::new();
            }
            for &symbol in piece.symbols {
                if open_ended && let Some(bad) = self.0.get(&hasher.finish()) {
                    bail!(
                        "with --open-ended each start of this trace is good, \
                         but {bad} labels one bad"
                    );
                }
                hasher.write_u16(symbol);
            }
            match self.0.get(&hasher.finish()).filter(|_| piece.last) {
                Some(bad) => bail!("this trace is good here, but labelled bad at {bad}"),
                None => Ok(()),
            }
        })?;
        Ok(())
    }
}
