//! From T's table to a model: algorithm A, and the checks on its answer.
//!
//! With a given threshold there is one table. A search takes the table of each level in turn. Its
//! automaton must have at most n states, and accept every word of phase two that is known. If it
//! has exactly n, no state can hide in another, and it is the answer. If it has fewer, it may accept
//! too much, so the tables below must bear it out.

use super::flaw::{Flaw, Refusal};
use super::forest::Word;
use super::levels::{LEVELS, Levels, level_of, magnitude};
use super::pairs::{PairSet, Shape};
use super::quotient::{Quotient, Workspace};
use super::tally::Tally;
use crate::{Error, State};

/// An automaton of fewer than n states must lack no pair of the words that have one in so many
/// times n of the draws. Rarer words are unlikely to be needed to tell n states apart.
const DEPTH: u64 = 4;

/// A table must have been quiet for so many doublings to overrule a smaller automaton that still
/// stands. Otherwise it may just spell out the words that happened to be drawn.
const OVERRULING: u8 = 2;

/// What the work reads and writes.
pub(super) struct Evidence<'a, 'w> {
    pub(super) tally: &'w Tally,
    /// The whole table.
    pub(super) set: PairSet<'a>,
    /// Only a search has them.
    pub(super) levels: Option<&'w mut Levels>,
    pub(super) fresh: &'w [u32],
    pub(super) work: Workspace<'a, 'w>,
}

/// A word of phase two that an automaton rejects.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rejected {
    /// The nodes of a prefix and a suffix.
    Pair([u32; 2]),
    /// The place of a fresh example.
    Example(usize),
}

/// The answer so far, and the table that it came from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub(super) outcome: Result<(), Refusal<'static>>,
    pub(super) rejected: Option<Rejected>,
    pub(super) level: u8,
    pub(super) shape: Shape,
}

/// That work, in short steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Search {
    task: Task,
    /// The table at hand.
    level: u8,
    shape: Shape,
    /// The most frequent pair that the automaton at hand accepts and the whole table lacks.
    missing: Option<[u32; 2]>,
    /// Whether an earlier automaton accepted every word, and was not refuted.
    has_rival: bool,
    pub(super) verdict: Verdict,
}

#[derive(Clone, Copy, Debug)]
enum Task {
    /// Find the shape of the level's table.
    Measure {
        at: usize,
        shape: Shape,
    },
    Build(Quotient),
    /// Try the fresh examples.
    Examples {
        at: usize,
        position: usize,
        state: State,
    },
    /// Try the whole table.
    Pairs {
        prefix: usize,
        suffix: usize,
    },
    /// Build the automaton of the verdict again, since later attempts have overwritten it.
    Rebuild(Quotient),
    Done,
}

impl Search {
    pub(super) const NEW: Self = {
        let shape = Shape { rows: 0, columns: 0 };
        let outcome = Err(Refusal::Error(Error::WrongOrder));
        Self {
            task: Task::Measure { at: 0, shape },
            level: 0,
            shape,
            missing: None,
            has_rival: false,
            verdict: Verdict { outcome, rejected: None, level: 0, shape },
        }
    };

    pub(super) fn is_done(&self) -> bool {
        matches!(self.task, Task::Done)
    }

    /// Does a little of the work.
    #[inline(never)]
    pub(super) fn advance(&mut self, on: &mut Evidence<'_, '_>) {
        on.work.set = on.set.within(self.shape);
        let is_last = matches!(self.task, Task::Rebuild(_));
        match &mut self.task {
            Task::Measure { at, shape } if *at < on.set.nodes.len() => {
                if on.set.word(*at).level() <= self.level {
                    shape.add(on.set.word(*at));
                }
                *at += 1;
            }
            Task::Measure { shape, .. } if *shape == self.shape => self.go_to(self.level + 1, on),
            Task::Measure { shape, .. } => {
                (self.shape, self.task) = (*shape, Task::Build(Quotient::default()));
            }
            Task::Build(quotient) | Task::Rebuild(quotient) => {
                match quotient.advance(&mut on.work) {
                    Ok(false) => {}
                    Ok(true) if is_last => self.task = Task::Done,
                    Ok(true) if on.work.dfa().states() > on.tally.plan.max_states => {
                        self.fail(&Error::TooManyStates.into(), None, on);
                    }
                    Ok(true) => self.task = Task::Examples { at: 0, position: 0, state: 0 },
                    Err(refusal) => self.fail(&refusal, None, on),
                }
            }
            &mut Task::Examples { at, position, state } => {
                self.try_example(at, position, state, on);
            }
            &mut Task::Pairs { prefix, .. } if prefix == on.set.nodes.len() => self.weigh(on),
            &mut Task::Pairs { prefix, suffix } => {
                self.try_pair(on.set.word(prefix), on.set.word(suffix), on);
            }
            Task::Done => {}
        }
    }

    /// Runs one symbol of a fresh example.
    #[inline(never)]
    fn try_example(&mut self, at: usize, position: usize, state: State, on: &mut Evidence<'_, '_>) {
        let Some(example) = on.tally.fresh.example(on.fresh, at) else {
            // A has tried the pairs of its own table.
            let Some(levels) = &mut on.levels else { return self.accept() };
            (levels.missing, self.missing) = ([0; LEVELS], None);
            self.task = Task::Pairs { prefix: 0, suffix: 0 };
            return;
        };
        let dfa = on.work.dfa();
        let next = if position < example.length {
            let state = dfa.next(state, example.symbol(position));
            state.map(|state| (at, position + 1, state))
        } else {
            dfa.is_accepting(state).then_some((example.next, 0, 0))
        };
        match next {
            Some((at, position, state)) => self.task = Task::Examples { at, position, state },
            None => self.reject(Rejected::Example(at), on),
        }
    }

    #[inline(never)]
    fn try_pair(&mut self, u: Word<'_>, v: Word<'_>, on: &mut Evidence<'_, '_>) {
        self.task = match u.is_prefix() && v.id() + 1 < on.set.nodes.len() {
            true => Task::Pairs { prefix: u.id(), suffix: v.id() + 1 },
            false => Task::Pairs { prefix: u.id() + 1, suffix: 0 },
        };
        if !u.is_prefix() || v.is_prefix() {
            return;
        }
        let pair = [u.number(), v.number()];
        match (on.set.holds(u, v), on.work.lesson().accepts(u, v), &mut on.levels) {
            (true, false, _) => self.reject(Rejected::Pair(pair), on),
            (false, true, Some(levels)) => {
                let level = level_of_pair(&on.set, pair);
                levels.note_missing(level);
                if self.missing.is_none_or(|first| level < level_of_pair(&on.set, first)) {
                    self.missing = Some(pair);
                }
            }
            _ => {}
        }
    }

    /// Decides on an automaton that accepts every word.
    #[inline(never)]
    fn weigh(&mut self, on: &mut Evidence<'_, '_>) {
        let (Tally { plan, quorum, .. }, draws) = (on.tally, on.tally.marked());
        let Some(levels) = on.levels.as_deref() else { return self.accept() };
        if self.has_rival && levels.quiet(self.level, draws) < OVERRULING {
            return self.go_to(self.level + 1, on);
        } else if on.work.dfa().states() == plan.max_states {
            return self.accept();
        }
        let depth = magnitude(DEPTH * plan.max_states as u64);
        let is_shallow = *quorum > 1 && level_of(*quorum, plan.phase_one()) < depth;
        let Some(pair) = self.missing else {
            self.accept();
            if is_shallow {
                self.verdict.outcome = Err(plan.lacks_memory().into());
            }
            return;
        };
        let [prefix, suffix] = pair.map(|id| Word::new(&[], id as usize));
        let level = level_of_pair(&on.set, pair);
        self.has_rival = !levels.refutes(draws);
        self.record(None);
        if !self.has_rival || level <= depth {
            self.verdict.outcome = Err(Flaw::MissingPair { prefix, suffix }.into());
        }
        self.go_to(level.max(self.level + 1), on);
    }

    fn accept(&mut self) {
        self.record(None);
        self.task = Task::Done;
    }

    /// Makes the table at hand that of the verdict.
    fn record(&mut self, rejected: Option<Rejected>) {
        self.verdict = Verdict { outcome: Ok(()), rejected, level: self.level, shape: self.shape };
    }

    fn reject(&mut self, word: Rejected, on: &Evidence<'_, '_>) {
        self.fail(&Error::RejectsDrawnWords.into(), Some(word), on);
    }

    /// Gives up the table at hand. The refusal that says most is that of the last table that is
    /// quiet, since those below it lack pairs by chance.
    #[inline(never)]
    fn fail(&mut self, refusal: &Refusal<'_>, rejected: Option<Rejected>, on: &Evidence<'_, '_>) {
        let is_quiet = |levels: &Levels| levels.quiet(self.level, on.tally.marked()) > 0;
        if !self.has_rival && (self.level == 0 || on.levels.as_deref().is_some_and(is_quiet)) {
            self.record(rejected);
            self.verdict.outcome = Err(refusal.within(&[]));
        }
        self.go_to(self.level + 1, on);
    }

    /// Goes on with the table of `level`, unless the one at hand is the whole.
    fn go_to(&mut self, level: u8, on: &Evidence<'_, '_>) {
        if self.shape != on.set.shape() {
            (self.level, self.task) = (level, Task::Measure { at: 0, shape: Shape::default() });
        } else if self.verdict.outcome.is_ok() {
            (self.shape, self.task) = (self.verdict.shape, Task::Rebuild(Quotient::default()));
        } else {
            self.task = Task::Done;
        }
    }
}

fn level_of_pair(set: &PairSet<'_>, [prefix, suffix]: [u32; 2]) -> u8 {
    set.word(prefix as usize).level().max(set.word(suffix as usize).level())
}
