//! Good traces as the example oracle: in a random order that their order in the files does not
//! affect.

use anyhow::Result;
use foldhash::HashMap;
use posigram::Symbol;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg64Mcg;
use posigram_files::symbols::Symbols;
use posigram_files::traces::{Label, Traces};

/// Of more traces than this, each is drawn in proportion, and at least once.
const MOST_DRAWS: u128 = 20_000_000;

/// Traces, and the order in which they are drawn.
pub struct Sample {
    distinct: Vec<Box<[Symbol]>>,
    draws: Vec<u32>,
}

/// How often each trace stands in the input.
#[derive(Default)]
struct Counts(HashMap<Box<[Symbol]>, u128>);

impl Counts {
    fn add(&mut self, trace: &[Symbol], times: u64) {
        match self.0.get_mut(trace) {
            Some(count) => *count += u128::from(times),
            None => _ = self.0.insert(trace.into(), times.into()),
        }
    }

    fn shuffle(self, symbols: &Symbols) -> Sample {
        // The numbers of the symbols depend on the order of the input, and their names do not.
        let mut by_name = Vec::from_iter(0..symbols.len() as Symbol);
        by_name.sort_by_key(|&symbol| symbols.name(symbol));
        let mut rank = by_name.clone();
        (0..).zip(by_name).for_each(|(place, symbol)| rank[usize::from(symbol)] = place);
        let ranked = |&symbol: &Symbol| rank[usize::from(symbol)];
        let mut counts = Vec::from_iter(self.0);
        counts.sort_unstable_by(|(a, _), (b, _)| a.iter().map(ranked).cmp(b.iter().map(ranked)));

        let total = counts.iter().map(|(_, count)| count).sum::<u128>().max(MOST_DRAWS);
        let times = |count: u128| (count * MOST_DRAWS).div_ceil(total) as usize;
        let repeats = (0..).zip(&counts).map(|(id, it)| std::iter::repeat_n(id, times(it.1)));
        let (mut draws, mut rng) = (Vec::from_iter(repeats.flatten()), Pcg64Mcg::seed_from_u64(0));
        for last in 1..draws.len() {
            draws.swap(last, (rng.next_u64() % (last as u64 + 1)) as usize);
        }
        Sample { distinct: counts.into_iter().map(|(trace, _)| trace).collect(), draws }
    }
}

impl Sample {
    /// A sample of `traces`, whose symbols have these names.
    pub fn new(traces: &[Vec<Symbol>], symbols: &Symbols) -> Self {
        let mut counts = Counts::default();
        traces.iter().for_each(|trace| counts.add(trace, 1));
        counts.shuffle(symbols)
    }

    /// The good traces of the input.
    pub(super) fn read(traces: &Traces, symbols: &mut Symbols) -> Result<Self> {
        let mut counts = Counts::default();
        traces.for_each_counted(symbols, |trace| {
            if trace.label == Label::Good {
                counts.add(trace.symbols, trace.count);
            }
            Ok(())
        })?;
        Ok(counts.shuffle(symbols))
    }

    /// The traces, as they are drawn.
    pub fn draws(&self) -> impl Iterator<Item = &[Symbol]> + Clone {
        self.draws.iter().map(|&id| &*self.distinct[id as usize])
    }

    /// The number of draws.
    pub(super) fn len(&self) -> u64 {
        self.draws.len() as u64
    }

    /// Each trace once.
    pub(super) fn distinct(&self) -> impl Iterator<Item = &[Symbol]> {
        self.distinct.iter().map(|trace| &**trace)
    }
}
