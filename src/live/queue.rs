//! The events that wait for the learner.
//!
//! The learner takes one trace at a time, and nothing while it works. So each lane gathers its events
//! in a list, and a finished list joins the end of the one that the learner reads. All lists share one
//! pool of cells.

use bytemuck::{Pod, Zeroable};

use super::Tables;
use crate::learner::Learner;
use crate::memory::Cells;
use crate::{Error, Result, Symbol};

// Besides symbols, a cell can hold these marks.

/// What follows begins at the start.
const START: Symbol = Symbol::MAX;
/// What follows comes after a gap.
const RESUME: Symbol = Symbol::MAX - 1;
const END: Symbol = Symbol::MAX - 2;
const ABANDON: Symbol = Symbol::MAX - 3;

/// Every symbol is below the marks.
pub(super) const MOST_SYMBOLS: usize = ABANDON as usize;

/// The most cells that one event takes: a mark, the symbol before it, and itself.
const CELLS_FOR_EVENT: usize = 3;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    symbol: Symbol,
    next: u16,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct List {
    first: u16,
    last: u16,
    len: u16,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Lane {
    list: List,
    /// What its next event comes after: [`START`], [`RESUME`], [`UNDER_WAY`], or the symbol at which
    /// its list was cut. That is told again, so that the step across the cut is not lost.
    after: Symbol,
}

const UNDER_WAY: Symbol = END;

#[derive(Debug, Default)]
pub(super) struct Queue<'a> {
    cells: &'a mut [Cell],
    lanes: &'a mut [Lane],
    ready: List,
    free: List,
    /// The pool has run out, and takes nothing until the learner has caught up. Otherwise it would
    /// be given many stretches that are too short to learn from.
    is_behind: bool,
    /// A stream may as well start with a later event, so a gap does not take its start away.
    pub is_stream: bool,
}

impl<'a> Queue<'a> {
    pub fn start(&mut self, tables: &mut Tables<'a>, cells: usize, lanes: usize) {
        self.cells = tables.take(cells);
        self.lanes = tables.take(lanes);
        self.lanes.fill(Lane { list: List::default(), after: RESUME });
        for (next, cell) in (1..=u16::MAX).zip(self.cells.iter_mut()) {
            *cell = Cell { symbol: 0, next };
        }
        let len = self.cells.len() as u16;
        self.free = List { first: 0, last: len.wrapping_sub(1), len };
    }

    pub fn is_empty(&self) -> bool {
        self.ready.len == 0
    }

    /// Takes an event, or else makes a gap of it and says so.
    pub fn push(&mut self, lane: usize, symbol: Symbol) -> bool {
        self.is_behind |= usize::from(self.free.len) < CELLS_FOR_EVENT;
        if self.is_behind {
            self.cut(lane, false);
            return false;
        }
        match self.set_after(lane, UNDER_WAY) {
            UNDER_WAY => {}
            mark @ (START | RESUME) => self.append(lane, mark),
            before => [RESUME, before].into_iter().for_each(|cell| self.append(lane, cell)),
        }
        self.append(lane, symbol);
        true
    }

    /// Hands a lane's events on, unfinished. Its next one is at the start, or else after a gap.
    pub fn cut(&mut self, lane: usize, is_at_start: bool) {
        self.hand_on(lane);
        let is_at_start = is_at_start || self.is_stream && self.lanes.at(lane).after == START;
        self.set_after(lane, if is_at_start { START } else { RESUME });
    }

    /// Hands a lane's events on as the end of a trace.
    pub fn end(&mut self, lane: usize) {
        match self.lanes.at(lane).after {
            _ if usize::from(self.free.len) < CELLS_FOR_EVENT => {}
            UNDER_WAY => self.append(lane, END),
            START if self.lanes.len() > 1 => {}
            RESUME => {}
            START => [START, END].into_iter().for_each(|cell| self.append(lane, cell)),
            before => [RESUME, before, END].into_iter().for_each(|cell| self.append(lane, cell)),
        }
        self.cut(lane, false);
    }

    /// Drops the events that a lane has not handed on.
    pub fn abandon(&mut self, lane: usize) {
        let is_open = self.set_after(lane, RESUME) == UNDER_WAY;
        if self.lanes.len() == 1 && is_open && self.free.len > 0 {
            self.append(lane, ABANDON);
        }
        let list = self.take_list(lane);
        join(self.cells, &mut self.free, list);
    }

    /// Hands on what every lane has so far.
    pub fn flush(&mut self) {
        (0..self.lanes.len()).for_each(|lane| self.interrupt(lane));
    }

    /// Gives the learner up to `count` cells, as long as it takes them.
    pub fn drain(&mut self, learner: &mut Learner, count: usize) -> Result<()> {
        if self.is_empty() && usize::from(self.free.len) < self.cells.len() / 2 {
            let longest = (0..self.lanes.len()).max_by_key(|&lane| self.lanes.at(lane).list.len);
            self.interrupt(longest.unwrap_or(0));
        }
        for _ in 0..count.min(self.ready.len.into()) {
            let taken = match self.cells.at(self.ready.first).symbol {
                START => learner.try_gap().and_then(|()| learner.try_abandon()),
                RESUME => learner.try_gap(),
                END => learner.try_end(),
                ABANDON => learner.try_abandon(),
                symbol => learner.try_push(symbol),
            };
            if taken == Err(Error::Busy) {
                return Ok(());
            }
            let cell = pop(self.cells, &mut self.ready);
            join(self.cells, &mut self.free, cell);
            taken?;
        }
        self.is_behind &= !self.is_empty();
        Ok(())
    }

    /// Whether [`Self::drain`] has something to do.
    pub fn has_work(&self) -> bool {
        !self.is_empty() || usize::from(self.free.len) < self.cells.len() / 2
    }

    /// Hands a lane's events on, and lets it go on without a loss.
    fn interrupt(&mut self, lane: usize) {
        let List { last, len, .. } = self.lanes.at(lane).list;
        if len > 0 {
            self.set_after(lane, self.cells.at(last).symbol);
            self.hand_on(lane);
        }
    }

    fn set_after(&mut self, lane: usize, after: Symbol) -> Symbol {
        self.lanes.get_mut(lane).map_or(after, |lane| core::mem::replace(&mut lane.after, after))
    }

    /// There must be a free cell. A lane that has no rival need not wait for its end.
    fn append(&mut self, lane: usize, symbol: Symbol) {
        let cell = pop(self.cells, &mut self.free);
        self.cells.put(cell.first, Cell { symbol, next: 0 });
        match &mut *self.lanes {
            [_] => join(self.cells, &mut self.ready, cell),
            lanes => {
                lanes.get_mut(lane).into_iter().for_each(|it| join(self.cells, &mut it.list, cell))
            }
        }
    }

    fn hand_on(&mut self, lane: usize) {
        let list = self.take_list(lane);
        join(self.cells, &mut self.ready, list);
    }

    fn take_list(&mut self, lane: usize) -> List {
        self.lanes.get_mut(lane).map(|lane| core::mem::take(&mut lane.list)).unwrap_or_default()
    }
}

/// Takes the first cell off a list that has one.
fn pop(cells: &[Cell], list: &mut List) -> List {
    let first = list.first;
    (list.first, list.len) = (cells.at(first).next, list.len - 1);
    List { first, last: first, len: 1 }
}

fn join(cells: &mut [Cell], list: &mut List, more: List) {
    if list.len == 0 {
        *list = more;
    } else if more.len > 0 {
        cells.put(list.last, Cell { next: more.first, ..cells.at(list.last) });
        (list.last, list.len) = (more.last, list.len + more.len);
    }
}
