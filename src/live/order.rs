//! Following the automaton, also from a state that is not known.

use core::mem;

use bytemuck::{Pod, Zeroable};

use super::edges::Edges;
use super::room::Room;
use crate::memory::Cells;
use crate::model::Step;
use crate::tables::{Tables, part, product};
use crate::{Model, State, Symbol};

/// Where one sender of one case is.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cursor {
    /// The time of its last event, if it is [`IN_STEP`].
    pub time: u32,
    /// Its state, with its standing in the upper half. In step, it is just the state.
    pub place: u32,
}

pub(super) const UNSURE: State = State::MAX;

// The standing of a cursor says how much is known of it.

/// Its state is known, and so is the time at which it came there.
pub(super) const IN_STEP: u16 = 0;
/// Its state is known, but its next event may come at any time.
const UNTIMED: u16 = 1;
/// It is at the start, and has had no event.
const FRESH: u16 = 2;
/// It may be in any state.
const ANYWHERE: u16 = 3;
/// It is in one of the states of its set.
const SEVERAL: u16 = 4;
/// Its trace has gone wrong, and the rest is not checked.
pub(super) const SPOILED: u16 = 5;

impl Cursor {
    pub const FRESH: Self = Self::new(0, 0, FRESH);
    pub const ANYWHERE: Self = Self::new(0, UNSURE, ANYWHERE);
    pub const SPOILED: Self = Self::new(0, UNSURE, SPOILED);

    #[inline(always)]
    pub const fn new(time: u32, state: State, standing: u16) -> Self {
        Self { time, place: (standing as u32) << State::BITS | state as u32 }
    }

    /// Its state, or [`UNSURE`].
    #[inline(always)]
    pub fn state(&self) -> State {
        self.place as State
    }

    #[inline(always)]
    pub fn standing(&self) -> u16 {
        (self.place >> State::BITS) as u16
    }

    pub fn is_fresh(&self) -> bool {
        self.standing() == FRESH
    }

    /// Lets its next event come at any time.
    pub fn forget_time(&mut self) {
        if self.standing() == IN_STEP {
            *self = Self::new(0, self.state(), UNTIMED);
        }
    }
}

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Order<'a> {
    /// For each lane.
    pub cursors: &'a mut [Cursor],
    pub edges: Edges<'a>,
    /// Sets of states, a bit for each: those that accept, a spare one that is kept empty, and one for
    /// each lane.
    accepting: &'a mut [u32],
    spare: &'a mut [u32],
    sets: &'a mut [u32],
}

impl<'a> Order<'a> {
    pub fn start(&mut self, tables: &mut Tables<'a>, room: &Room) {
        let words = room.states.div_ceil(32);
        self.cursors = tables.take(room.lanes());
        self.edges.start(tables, room);
        self.accepting = tables.take(words);
        self.spare = tables.take(words);
        self.sets = tables.take(product(room.lanes(), words));
    }

    /// There must be room for `model`, whose limits these are.
    pub fn load(&mut self, model: &Model, steps: &[Step]) {
        let dfa = model.dfa();
        self.edges.load(dfa);
        for symbol in 0..dfa.alphabet().max(model.keys().len()) {
            self.edges.set_sender(symbol, model.sender(symbol as Symbol) as u16);
        }
        self.accepting.fill(0);
        self.spare.fill(0);
        for state in 0..dfa.states() {
            if dfa.is_accepting(state as State) {
                insert(self.accepting, state as State);
            }
        }
        self.count_loops(steps);
    }

    /// Has the passages counted out of each state that has a limit on a loop. Most have none.
    fn count_loops(&mut self, steps: &[Step]) {
        let (links, limited) = (self.edges.all(), &mut *self.spare);
        for link in links.iter() {
            if steps.get(link.edge.rank()).is_some_and(|step| step.loops != Step::FREE.loops) {
                insert(limited, link.source);
            }
        }
        for link in links {
            if contains(limited, link.source) {
                link.edge.count();
            }
        }
        limited.fill(0);
    }

    /// Moves a lane that may be in any state, or in several, to all that `symbol` leads to from
    /// there. It says whether there is one.
    #[inline(never)]
    pub fn narrow(&mut self, lane: usize, symbol: usize, time: u32) -> bool {
        let Some(cursor) = self.cursors.get_mut(lane) else { return false };
        let set = part(self.sets, lane, self.spare.len());
        // The bits that some target has, and that all have. They are the same if there is just one.
        let (mut some, mut all) = (0, UNSURE);
        for link in self.edges.of(symbol) {
            if cursor.standing() == ANYWHERE || contains(set, link.source) {
                insert(self.spare, link.target);
                (some, all) = (some | link.target, all & link.target);
            }
        }
        set.iter_mut().zip(self.spare.iter_mut()).for_each(|(old, new)| *old = mem::take(new));
        let (state, standing) = if some == all { (all, IN_STEP) } else { (UNSURE, SEVERAL) };
        *cursor = Cursor::new(time, state, standing);
        all != UNSURE
    }

    pub fn is_accepting(&self, state: State) -> bool {
        contains(self.accepting, state)
    }

    /// Whether nothing that is known of a lane forbids its trace to end.
    pub fn may_end(&self, lane: usize) -> bool {
        let cursor = self.cursors.at(lane);
        match cursor.standing() {
            IN_STEP | UNTIMED | FRESH => self.is_accepting(cursor.state()),
            SEVERAL => {
                let set = self.sets.iter().skip(lane * self.accepting.len());
                set.zip(self.accepting.iter()).any(|(states, accepting)| states & accepting != 0)
            }
            _ => true,
        }
    }
}

#[inline(always)]
fn contains(set: &[u32], state: State) -> bool {
    set.get(usize::from(state) / 32).is_some_and(|word| word >> (state % 32) & 1 == 1)
}

#[inline(always)]
fn insert(set: &mut [u32], state: State) {
    if let Some(word) = set.get_mut(usize::from(state) / 32) {
        *word |= 1 << (state % 32);
    }
}
