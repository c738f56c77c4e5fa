//! Learning the limits of edges before there is an automaton.
//!
//! Times and loops are measured for each pair of symbols that follow each other. An edge then gets
//! limits that cover every pair that can end in it.

use bytemuck::{Pod, Zeroable};

use super::margins::{Margins, outlasting};
use super::settings::{Room, Settings};
use crate::memory::{Arena, Cells};
use crate::model::Step;
use crate::model::tree::Tree;
use crate::tables::{Tables, part, product};
use crate::{Dfa, Result, State, Symbol};

/// No symbol, or several.
const NONE: Symbol = Symbol::MAX;
const SEVERAL: Symbol = Symbol::MAX - 1;

/// What one pair has shown.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pair {
    shortest: u32,
    longest: u32,
    /// The most times in a row that the first symbol was followed by the second.
    longest_run: u32,
    /// These counts stop at 255.
    runs: u8,
    gaps: u8,
    spare: [u8; 2],
}

impl Pair {
    const UNSEEN: Self =
        Self { shortest: u32::MAX, longest: 0, longest_run: 0, runs: 0, gaps: 0, spare: [0; 2] };
}

/// The last event of one sender in one case.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Tail {
    time: u32,
    symbol: Symbol,
    is_timed: u16,
}

/// What last followed a symbol in a case, and how many times in a row.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Run {
    next: Symbol,
    length: u16,
}

#[derive(Debug, Default)]
pub(super) struct Pairs<'a> {
    /// The first symbol and the second, in the upper and the lower half.
    pub keys: Tree<'a>,
    pub pairs: &'a mut [Pair],
    /// For each symbol, the longest that nothing followed it before a stream broke off. It is the
    /// highest value if there was no room for a pair that begins with it.
    pub silences: &'a mut [u32],
    /// A row for each sender, and one for each symbol, with a column for each case.
    tails: &'a mut [Tail],
    runs: &'a mut [Run],
    cases: usize,
    symbols: usize,
}

impl<'a> Pairs<'a> {
    pub fn carve(tables: &mut Tables<'a>, settings: &Settings, room: &Room) -> Self {
        if !settings.timing || settings.is_unordered() {
            return Self::default();
        }
        let pairs = room.pairs.min(Tree::MOST);
        Self {
            keys: Tree::new(tables.take(pairs)),
            pairs: tables.take(pairs),
            silences: tables.take(room.symbols),
            tails: tables.take(product(room.senders_for(settings), room.cases)),
            runs: tables.take(product(room.symbols, room.cases)),
            cases: room.cases,
            symbols: 0,
        }
    }

    pub fn is_in_use(&self) -> bool {
        self.cases > 0
    }

    pub fn add_symbol(&mut self, symbol: usize) {
        self.symbols = symbol + 1;
        part(self.silences, symbol, 1).fill(0);
        part(self.runs, symbol, self.cases).fill(Run { next: NONE, length: 0 });
    }

    pub fn add_sender(&mut self, sender: usize) {
        part(self.tails, sender, self.cases).fill(Tail { time: 0, symbol: NONE, is_timed: 0 });
    }

    /// Takes an event, and gives the time since its sender's last one.
    #[inline]
    pub fn take(
        &mut self,
        sender: usize,
        slot: usize,
        symbol: Symbol,
        time: Option<u32>,
    ) -> Option<u32> {
        let tail = self.tails.get_mut(sender * self.cases + slot)?;
        let before = core::mem::replace(
            tail,
            Tail { time: time.unwrap_or(0), symbol, is_timed: time.is_some().into() },
        );
        let run = self
            .runs
            .get_mut(usize::from(before.symbol) * self.cases + slot)
            .filter(|_| before.symbol != NONE)?;
        let length = if run.next == symbol { run.length.saturating_add(1) } else { 1 };
        *run = Run { next: symbol, length };
        let Some(pair) = self.pair(u32::from(before.symbol) << 16 | u32::from(symbol)) else {
            self.silences.put(before.symbol, u32::MAX);
            return None;
        };
        (pair.longest_run, pair.runs) =
            (pair.longest_run.max(length.into()), pair.runs.saturating_add((length == 1).into()));
        let gap = Some(time?.wrapping_sub(before.time)).filter(|_| before.is_timed != 0)?;
        (pair.shortest, pair.longest) = (pair.shortest.min(gap), pair.longest.max(gap));
        pair.gaps = pair.gaps.saturating_add(1);
        Some(gap)
    }

    /// The pair with this key, which is made if there is room.
    pub fn pair(&mut self, key: u32) -> Option<&mut Pair> {
        let known = self.keys.len();
        let rank = self.keys.intern(key)?;
        let pair = self.pairs.get_mut(rank)?;
        if rank == known {
            *pair = Pair::UNSEEN;
        }
        Some(pair)
    }

    /// Notes how long each sender of a stream has been silent in a case. Unless that is only for
    /// now, the time until its next event says nothing.
    pub fn close(&mut self, senders: usize, slot: usize, now: u32, goes_on: bool) {
        for tail in self.tails.iter_mut().skip(slot).step_by(self.cases.max(1)).take(senders) {
            if let Some(longest) =
                self.silences.get_mut(usize::from(tail.symbol)).filter(|_| tail.is_timed != 0)
            {
                *longest = now.wrapping_sub(tail.time).max(*longest);
            }
            tail.is_timed &= u16::from(goes_on);
        }
    }

    /// Makes the next events of a case follow none.
    pub fn begin(&mut self, senders: usize, symbols: usize, slot: usize) {
        let tails = self.tails.iter_mut().skip(slot).step_by(self.cases.max(1));
        tails.take(senders).for_each(|tail| tail.symbol = NONE);
        let runs = self.runs.iter_mut().skip(slot).step_by(self.cases.max(1));
        runs.take(symbols).for_each(|run| run.next = NONE);
    }

    /// The bytes that [`Self::steps`] needs.
    pub fn memory_for(&self, dfa: Dfa) -> usize {
        let lists =
            Arena::bytes_for::<State>(dfa.alphabet()) + Arena::bytes_for::<Symbol>(dfa.states());
        let bytes = Arena::bytes_for::<(Step, Pair)>(dfa.edge_count()) + lists;
        if self.is_in_use() { bytes } else { 0 }
    }

    /// The limits of each edge of `dfa`.
    pub fn steps<'m>(
        &self,
        dfa: Dfa,
        margins: &Margins,
        arena: &mut Arena<'m>,
    ) -> Result<&'m [Step]> {
        if !self.is_in_use() {
            return Ok(&[]);
        }
        let (steps, seen): (&mut [Step], &mut [Pair]) =
            (arena.take(dfa.edge_count())?, arena.take(dfa.edge_count())?);
        // The one state that a symbol leads to, and the one symbol that leads to a state.
        let (targets, entries): (&mut [State], &mut [Symbol]) =
            (arena.take(dfa.alphabet())?, arena.take(dfa.states())?);
        let only = |old: u16, new: u16| if old == NONE || old == new { new } else { SEVERAL };
        targets.fill(NONE);
        entries.fill(NONE);
        seen.fill(Pair::UNSEEN);
        steps.fill(Step::zeroed());
        for first in (0..dfa.states()).flat_map(|state| dfa.edges(state as State)) {
            let is_repeated = targets.at(first.symbol) == first.target;
            targets.put(first.symbol, only(targets.at(first.symbol), first.target));
            entries.put(first.target, only(entries.at(first.target), first.symbol));
            let row = (dfa.edges_before(first.target)..).zip(dfa.edges(first.target));
            for (edge, second) in row.take_while(|_| !is_repeated) {
                let (all, pair) = (seen.at(edge), self.get(first.symbol, second.symbol));
                let (shortest, longest) =
                    (all.shortest.min(pair.shortest), all.longest.max(pair.longest));
                seen.put(
                    edge,
                    Pair { shortest, longest, gaps: all.gaps.saturating_add(pair.gaps), ..all },
                );
                let most = steps.at(edge).most.max(self.silence(first.symbol));
                steps.put(edge, Step { most, ..Step::FREE });
            }
        }
        for source in (0..dfa.states()).map(|state| state as State) {
            let entry = Some(entries.at(source))
                .filter(|&it| targets.get(usize::from(it)) == Some(&source));
            for (rank, edge) in (dfa.edges_before(source)..).zip(dfa.edges(source)) {
                let (Pair { shortest, longest, gaps, .. }, silence) =
                    (seen.at(rank), steps.at(rank).most);
                let (least, most) = if gaps == 0 {
                    (0, u32::MAX)
                } else {
                    margins.widen(shortest, longest, gaps.into())
                };
                // Only here is a run of the edge one of a pair, which may lack its first passage.
                let first = if edge.target == source { Some(edge.symbol) } else { entry };
                let run = first
                    .filter(|&first| self.silence(first) != u32::MAX)
                    .map(|first| self.get(first, edge.symbol));
                let loops = run.map_or(u32::MAX, |run| {
                    margins.loops(run.longest_run.min(u16::MAX.into()) + 1, run.runs.into())
                });
                let least = if silence == u32::MAX { 0 } else { least };
                steps.put(rank, Step { least, most: outlasting(most, silence), loops });
            }
        }
        Ok(steps)
    }

    /// A learner that was restored may know symbols of which nothing has been measured.
    fn silence(&self, symbol: Symbol) -> u32 {
        if usize::from(symbol) < self.symbols { self.silences.at(symbol) } else { u32::MAX }
    }

    fn get(&self, first: Symbol, second: Symbol) -> Pair {
        let rank = self.keys.rank(u32::from(first) << 16 | u32::from(second));
        rank.map_or(Pair::UNSEEN, |rank| self.pairs.at(rank))
    }
}
