//! Holding interleaved cases until their file ends, in bounded memory.
//!
//! Events are gathered by case in a batch. A batch that is full goes to a temporary file, sorted by
//! the names of its cases. In the end those batches are merged, which brings the parts of each case
//! together, and are sorted in the same way once more, by where each case began.

use anyhow::Result;
use foldhash::HashMap;

use super::case::{Case, Kept, KeptFrame};
use super::spill::Spill;

/// About how many bytes of cases and events a batch holds.
const BATCH_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Cases {
    batch: Vec<Case>,
    bytes: usize,
    by_name: HashMap<String, usize>,
    /// The case of the last event, which the next is likely to share.
    latest: usize,
    spill: Option<Spill>,
    /// How many cases there are. One that is in several batches counts for each until `gather`.
    pub cases: u64,
    pub events: u64,
}

impl Cases {
    /// Adds an event to the case called `name`, and returns the case.
    #[inline]
    pub fn add(&mut self, name: &str, event: Kept, frame: Option<&KeptFrame>) -> Result<&mut Case> {
        if self.bytes >= BATCH_BYTES {
            self.put_aside(by_name)?;
        }
        if self.batch.get(self.latest).is_none_or(|case| case.name != name) {
            self.latest = self.by_name.get(name).copied().unwrap_or_else(|| self.begin(name));
        }
        self.bytes += size_of::<Kept>() + frame.map_or(0, size_of_val);
        self.events += 1;
        let case = &mut self.batch[self.latest];
        case.events.push(event);
        if let Some(frame) = frame {
            case.frames.push(*frame);
        }
        Ok(case)
    }

    fn begin(&mut self, name: &str) -> usize {
        let case = Case { name: name.to_owned(), rank: self.events, ..Case::default() };
        self.bytes += 2 * case.bytes();
        self.cases += 1;
        self.by_name.insert(name.to_owned(), self.batch.len());
        self.batch.push(case);
        self.batch.len() - 1
    }

    /// Gives all parts of a case one rank. Call it after the last event.
    pub fn gather(&mut self) -> Result<()> {
        if self.spill.is_some() {
            self.put_aside(by_name)?;
        }
        let Some(spill) = self.spill.take() else { return Ok(()) };
        let mut latest: Option<(String, u64)> = None;
        self.cases = 0;
        spill.merge(by_name, |mut part| {
            match &latest {
                Some((name, rank)) if *name == part.name => part.rank = *rank,
                _ => (latest, self.cases) = (Some((part.name.clone(), part.rank)), self.cases + 1),
            }
            self.bytes += part.bytes();
            self.batch.push(part);
            if self.bytes >= BATCH_BYTES { self.put_aside(by_rank) } else { Ok(()) }
        })?;
        self.put_aside(by_rank)
    }

    /// Hands over the cases in the order of their first events, and forgets them.
    ///
    /// Unless they must be `whole`, a long case comes in parts, and `sink` is told which is last.
    pub fn drain(
        &mut self,
        whole: bool,
        mut sink: impl FnMut(Case, bool) -> Result<()>,
    ) -> Result<()> {
        let Self { batch, spill, .. } = std::mem::take(self);
        let Some(spill) = spill else {
            return batch.into_iter().try_for_each(|case| sink(case, true));
        };
        let mut held: Option<Case> = None;
        spill.merge(by_rank, |mut part| {
            let goes_on = held.as_ref().is_some_and(|held| held.rank == part.rank);
            if let Some(held) = held.as_mut().filter(|_| goes_on && whole) {
                held.events.append(&mut part.events);
                held.frames.append(&mut part.frames);
                return held.claim(part.label, part.count);
            }
            held.replace(part).map_or(Ok(()), |case| sink(case, !goes_on))
        })?;
        held.map_or(Ok(()), |case| sink(case, true))
    }

    fn put_aside(&mut self, order: fn(&Case) -> (u64, &str)) -> Result<()> {
        self.batch.sort_by(|a, b| order(a).cmp(&order(b)));
        let spill = match &mut self.spill {
            Some(spill) => spill,
            none => none.insert(Spill::new()?),
        };
        spill.write(self.batch.drain(..))?;
        self.by_name.clear();
        self.bytes = 0;
        Ok(())
    }
}

fn by_name(case: &Case) -> (u64, &str) {
    (case.name.len() as u64, &case.name)
}

fn by_rank(case: &Case) -> (u64, &str) {
    (case.rank, "")
}
