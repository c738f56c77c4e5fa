//! Finding a trace that is labelled both good and bad.
//!
//! Only the bad traces are remembered, by a hash, and the good ones are then read again. So files
//! without bad labels cost nothing.

use std::hash::{DefaultHasher, Hasher};

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use posigram::Symbol;
use posigram_files::symbols::Symbols;
use posigram_files::traces::{Label, Place, Traces};

use super::noise::LISTED;
use crate::console::{self, count};

/// Under `--noise`, one label in so many may be contradicted, and always one.
const FEW: usize = 10;

#[derive(Default)]
pub struct BadTraces {
    /// Where each distinct bad trace first stands.
    places: HashMap<u64, String>,
    /// Under `--noise`, the bad traces wait here, with their hashes, until they have been checked.
    held: Option<Vec<(u64, Vec<Symbol>)>>,
}

impl BadTraces {
    pub fn new(is_noisy: bool) -> Self {
        Self { held: is_noisy.then(Vec::new), ..Self::default() }
    }

    /// Says whether it holds `for_learner` back, which is `trace` as the learner numbers it.
    pub fn add(&mut self, trace: &[Symbol], for_learner: &[Symbol], place: Place) -> bool {
        let mut hasher = DefaultHasher::new();
        trace.iter().for_each(|&symbol| hasher.write_u16(symbol));
        self.places.entry(hasher.finish()).or_insert_with(|| place.to_string());
        self.held.as_mut().map(|held| held.push((hasher.finish(), for_learner.to_vec()))).is_some()
    }

    /// Refuses a good trace that is also bad. If ends are open, so is each start of a good trace.
    ///
    /// Under `--noise` a few such bad labels are set aside, and it returns the other bad traces.
    pub fn check(
        mut self,
        traces: &Traces,
        symbols: &mut Symbols,
        open_ended: bool,
    ) -> Result<Vec<Vec<Symbol>>> {
        if self.places.is_empty() {
            return Ok(Vec::new());
        }
        let (mut hasher, mut good, mut set_aside) = (DefaultHasher::new(), 0, Vec::new());
        traces.for_each_piece(symbols, |piece| {
            if piece.label != Label::Good {
                return Ok(());
            }
            if piece.first {
                (hasher, good) = (DefaultHasher::new(), good + 1);
            }
            let mut check = |hash: u64, is_whole: bool| {
                let Some(bad) = self.places.remove(&hash) else { return Ok(()) };
                match self.held {
                    Some(_) => set_aside.push(format!("  {bad}: it is good at {}", piece.place)),
                    None if is_whole => bail!(
                        "this trace is good here, but labelled bad at {bad}; \
                         if a few labels are wrong, pass --noise"
                    ),
                    None => bail!(
                        "with --open-ended each start of this trace is good, \
                         but {bad} labels one bad"
                    ),
                }
                Ok(())
            };
            for &symbol in piece.symbols {
                if open_ended {
                    check(hasher.finish(), false)?;
                }
                hasher.write_u16(symbol);
            }
            if piece.last { check(hasher.finish(), true) } else { Ok(()) }
        })?;

        let held = self.held.unwrap_or_default();
        if !set_aside.is_empty() {
            let labels = count(set_aside.len(), "bad label");
            ensure!(
                set_aside.len() <= ((good + held.len()) / FEW).max(1),
                "good traces contradict {labels}, which is too many to be noise; the first is\n{}",
                set_aside[0]
            );
            console::note(format_args!("Noise: set aside {labels}."));
            set_aside.iter().take(LISTED).for_each(console::note);
        }
        let sound = held.into_iter().filter(|(hash, _)| self.places.contains_key(hash));
        Ok(sound.map(|(_, trace)| trace).collect())
    }
}
