//! How many traces T and A would need.
//!
//! The default learner guesses the automaton from far fewer. The threshold must be low enough for
//! a prefix to show each of its edges, and for suffixes to tell its states apart. Phase two must
//! then draw the rarest pair of that table.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use posigram::learner::{Learner, Settings};
use posigram::{Dfa, State, Symbol};
use posigram_files::memory;

use super::sample::Sample;

/// The draws that the forecast looks at, and the bytes for the default learner.
const DRAWS: usize = 20_000;
const BLOCK: usize = 4 << 20;

/// How often the rarest pair must be due among all the traces. It allows for the share of phase
/// one, for the other rare pairs, and for the gap between two thresholds of the search.
const MARGIN: f64 = 12.;

pub struct Forecast {
    /// The states of the guess.
    pub states: usize,
    pub traces: f64,
}

impl Forecast {
    /// There is none if the default learner fails.
    pub fn new(sample: &Sample, max_states: usize) -> Option<Self> {
        let draws = sample.draws().take(DRAWS);
        let mut block = memory::block(BLOCK).ok()?;
        let mut learner = Learner::new(&mut block, Settings::default()).ok()?;
        draws.clone().try_for_each(|trace| learner.feed(trace)).ok()?;
        let dfa = learner.model().ok()?.dfa();

        let n = max_states.max(dfa.states());
        let mut counts = Counts::default();
        draws.clone().filter(|trace| dfa.accepts(trace)).for_each(|it| counts.add(dfa, it, n));
        let total = draws.count() as f64;
        // With states to spare, the search also wants the words of one draw in 4n to bear it out.
        let depth = if n > dfa.states() { total / (4 * n) as f64 } else { total };
        let quorum = counts.for_edges(dfa).min(counts.for_states(dfa)).min(depth as u64);
        let traces = MARGIN * total / counts.rarest_pair(dfa, quorum)?;
        Some(Self { states: dfa.states(), traces })
    }
}

#[derive(Default)]
struct Counts<'a> {
    prefixes: HashMap<&'a [Symbol], u64>,
    suffixes: HashMap<&'a [Symbol], u64>,
    visits: HashMap<State, u64>,
    /// How often each state was left by each symbol, or by the end of the trace.
    moves: HashMap<(State, Option<Symbol>), u64>,
}

impl<'a> Counts<'a> {
    /// Counts a trace that `dfa` accepts, as T would with the bound `n`.
    fn add(&mut self, dfa: Dfa, trace: &'a [Symbol], n: usize) {
        let mut state = 0;
        for at in 0..=trace.len() {
            *self.visits.entry(state).or_default() += 1;
            *self.moves.entry((state, trace.get(at).copied())).or_default() += 1;
            state = trace.get(at).and_then(|&symbol| dfa.next(state, symbol)).unwrap_or(state);
            if trace.len() < 2 * n && at <= n {
                *self.prefixes.entry(&trace[..at]).or_default() += 1;
            }
            if trace.len() < 2 * n && at < n {
                *self.suffixes.entry(&trace[trace.len() - at..]).or_default() += 1;
            }
        }
    }

    /// The highest count at which a prefix ends in each edge.
    fn for_edges(&self, dfa: Dfa) -> u64 {
        let mut best = vec![0; dfa.edge_count()];
        for (prefix, &count) in &self.prefixes {
            let Some((&last, rest)) = prefix.split_last() else { continue };
            if let Some(edge) = walk(dfa, 0, rest).and_then(|state| dfa.edge_index(state, last)) {
                best[edge] = count.max(best[edge]);
            }
        }
        best.into_iter().min().unwrap_or(u64::MAX)
    }

    /// The highest count at which the suffixes tell each state from the others, and from none.
    fn for_states(&self, dfa: Dfa) -> u64 {
        let mut suffixes = Vec::from_iter(&self.suffixes);
        suffixes.sort_by_key(|&(_, &count)| Reverse(count));
        let mut classes = vec![0; dfa.states() + 1];
        for (suffix, &count) in suffixes {
            let mut numbers = HashMap::default();
            for (state, class) in classes.iter_mut().enumerate() {
                let end = walk(dfa, state as State, suffix);
                let (row, next) =
                    ((*class, end.is_some_and(|it| dfa.is_accepting(it))), numbers.len());
                *class = *numbers.entry(row).or_insert(next);
            }
            if numbers.len() == classes.len() {
                return count;
            }
        }
        0
    }

    /// How often the rarest pair of the words with at least the count `quorum` is due.
    fn rarest_pair(&self, dfa: Dfa, quorum: u64) -> Option<f64> {
        let frequent = |words: &HashMap<&'a [Symbol], u64>| {
            HashSet::from_iter(words.iter().filter(|it| *it.1 >= quorum).map(|it| *it.0))
        };
        let mut rarest = HashMap::default();
        for prefix in frequent(&self.prefixes) {
            let count = rarest.entry(walk(dfa, 0, prefix)?).or_insert(u64::MAX);
            *count = self.prefixes[prefix].min(*count);
        }
        let suffixes = frequent(&self.suffixes);
        let pairs = rarest.iter().flat_map(|(&state, &count)| {
            suffixes.iter().filter_map(move |v| Some(count as f64 * self.chance(dfa, state, v)?))
        });
        pairs.reduce(f64::min)
    }

    /// The chance that a trace goes on from `state` with just `suffix`, unless there is none.
    fn chance(&self, dfa: Dfa, mut state: State, suffix: &[Symbol]) -> Option<f64> {
        let share = |state, symbol| {
            Some(*self.moves.get(&(state, symbol))? as f64 / *self.visits.get(&state)? as f64)
        };
        let mut chance = 1.;
        for &symbol in suffix {
            chance *= share(state, Some(symbol))?;
            state = dfa.next(state, symbol)?;
        }
        Some(chance * share(state, None)?)
    }
}

fn walk(dfa: Dfa, from: State, word: &[Symbol]) -> Option<State> {
    word.iter().try_fold(from, |state, &symbol| dfa.next(state, symbol))
}
