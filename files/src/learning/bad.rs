//! Bad traces: finding one that is also good, and among several senders the one that went wrong.
//!
//! They wait here while the good ones are read again, so files without bad labels cost nothing.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use posigram::Symbol;
use posigram::model::Mode;
use posigram::traffic::Traffic;

use super::namer::Namer;
use super::noise::LISTED;
use crate::memory::{self, advise};
use crate::symbols::Symbols;
use crate::text::count;
use crate::traces::{Label, Traces};

/// Under `--noise`, one label in so many may be contradicted, and always one.
const FEW: usize = 10;

/// A bad trace, as the events of each of its senders.
struct Bad {
    parts: Vec<Vec<Symbol>>,
    place: String,
}

#[derive(Default)]
pub struct BadTraces(Vec<(Vec<Symbol>, String)>);

impl BadTraces {
    pub fn add(&mut self, trace: Vec<Symbol>, place: String) {
        self.0.push((trace, place));
    }

    /// Gives them to `traffic`, which has had the good `traces`, and returns what there is to say.
    ///
    /// It refuses one that is also good. Under `--noise`, a few such labels are set aside.
    pub fn feed(
        self,
        traffic: &mut Traffic,
        traces: &Traces,
        namer: &mut Namer,
    ) -> Result<Vec<String>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let split = |(trace, place): (Vec<Symbol>, String)| {
            let mut parts = BTreeMap::<_, Vec<_>>::new();
            trace
                .iter()
                .for_each(|&symbol| parts.entry(traffic.sender(symbol)).or_default().push(symbol));
            Bad {
                parts: if parts.is_empty() { vec![trace] } else { parts.into_values().collect() },
                place,
            }
        };
        let mut all: Vec<_> = self.0.into_iter().map(split).collect();
        let mut good =
            all.iter().flat_map(|bad| &bad.parts).map(|part| (hash(part), None)).collect();
        let labels = all.len() + find_good(traffic, traces, namer, &mut good)?;

        let (is_noisy, mut notes) =
            (traffic.learner().is_some_and(|it| it.allows_for_noise()), Vec::new());
        for Bad { parts, place } in &mut all {
            let witness = good[&hash(&parts[0])].clone();
            parts.retain(|part| good[&hash(part)].is_none());
            match witness.filter(|_| parts.is_empty()) {
                Some((there, _)) if is_noisy => {
                    notes.push(format!("  {place}: it is good at {there}"))
                }
                Some((there, true)) => bail!(
                    "{there}: this trace is good here, but labelled bad at {place}; if a few labels are wrong, pass --noise"
                ),
                Some((there, false)) => {
                    bail!(
                        "{there}: with --open-ended each start of this trace is good, but {place} labels one bad"
                    )
                }
                None => {}
            }
        }
        if let Some(first) = notes.first() {
            let aside = count(notes.len(), "bad label");
            ensure!(
                notes.len() <= (labels / FEW).max(1),
                "good traces contradict {aside}, which is too many to be noise; the first is\n{first}"
            );
            notes.truncate(LISTED);
            notes.insert(0, format!("Noise: set aside {aside}."));
        }
        blame(traffic, &mut all)?;
        all.iter()
            .flat_map(|bad| &bad.parts)
            .try_for_each(|part| traffic.feed_bad(part))
            .map_err(advise)?;
        Ok(notes)
    }
}

/// Notes, for each hash in `wanted`, where a sender's part of a good trace has it, and whether that is
/// the whole part. If ends are open, each start of one counts. It gives the number of good traces.
fn find_good(
    traffic: &mut Traffic,
    traces: &Traces,
    namer: &mut Namer,
    wanted: &mut HashMap<u64, Option<(String, bool)>>,
) -> Result<usize> {
    let is_open_ended = traffic.settings().mode != Mode::Sessions;
    let (mut hashers, mut good) = (HashMap::<usize, DefaultHasher>::default(), 0);
    traces.for_each_piece(&mut Symbols::default(), |piece| {
        if piece.label != Label::Good {
            return Ok(());
        }
        let mut note = |hasher: &DefaultHasher, is_whole| {
            if let Some(place @ None) = wanted.get_mut(&hasher.finish()) {
                *place = Some((piece.place.to_string(), is_whole));
            }
        };
        namer.take(traffic, &piece)?;
        for &symbol in &namer.symbols {
            let hasher = hashers.entry(traffic.sender(symbol)).or_default();
            if is_open_ended {
                note(hasher, false);
            }
            hasher.write_u16(symbol);
        }
        if piece.last {
            if hashers.is_empty() {
                note(&DefaultHasher::new(), true);
            }
            hashers.drain().for_each(|(_, hasher)| note(&hasher, true));
            good += 1;
        }
        Ok(())
    })?;
    Ok(good)
}

/// Leaves one part of each trace: one that the model of the good traces rejects, or else the longest.
fn blame(traffic: &mut Traffic, all: &mut [Bad]) -> Result<()> {
    if all.iter().any(|bad| bad.parts.len() > 1) {
        let mut block = memory::block(traffic.memory_for_model().map_err(advise)?)?;
        let model = traffic.model(&mut block)?;
        for Bad { parts, .. } in all {
            parts.sort_by_key(|part| (model.accepts(part), usize::MAX - part.len()));
            parts.truncate(1);
        }
    }
    Ok(())
}

fn hash(trace: &[Symbol]) -> u64 {
    let mut hasher = DefaultHasher::new();
    trace.iter().for_each(|&symbol| hasher.write_u16(symbol));
    hasher.finish()
}
