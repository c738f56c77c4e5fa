//! The events that wait for the learner.
//!
//! The learner takes one trace at a time, and nothing while it works. So each *lane*, which is the
//! traffic of one sender in one case, gathers its events in a list, and a finished list joins the end of
//! the one that the learner reads. All lists share one pool of cells.

use bytemuck::{Pod, Zeroable};

use crate::learner::Learner;
use crate::memory::Cells;
use crate::tables::{Tables, part};
use crate::{Error, Result, Symbol};

/// In a cell's link: it holds one of the marks below, and not a symbol.
const IS_MARK: u32 = 1 << 31;

/// What follows begins at the start.
const START: u16 = 0;
/// What follows comes after a gap.
const RESUME: u16 = 1;
const END: u16 = 2;
const ABANDON: u16 = 3;

// Besides after those first two marks, a lane's next event may come after these.

const UNDER_WAY: u16 = 4;
/// The symbol at which its list was cut. That is told again, so that the step across the cut is not lost.
const CUT: u16 = 5;

/// The most cells that one event takes: a mark, the symbol before it, and itself.
const CELLS_FOR_EVENT: usize = 3;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct List {
    first: u32,
    last: u32,
    len: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Lane {
    list: List,
    /// What its next event comes after, and its last symbol.
    after: u16,
    last: Symbol,
}

#[derive(Debug, Default)]
pub(super) struct Queue<'a> {
    cells: &'a mut [u16],
    links: &'a mut [u32],
    lanes: &'a mut [Lane],
    /// The lanes, and the cells, from these on have never been written.
    lanes_used: usize,
    cells_used: usize,
    ready: List,
    free: List,
    /// The pool has run out, and takes nothing until the learner has caught up. Otherwise it would
    /// be given many stretches that are too short to learn from.
    is_behind: bool,
    /// Whether the learner may be inside a trace, or after a gap.
    is_unfinished: bool,
}

impl<'a> Queue<'a> {
    pub fn carve(tables: &mut Tables<'a>, cells: usize, lanes: usize) -> Self {
        Self {
            cells: tables.take(cells),
            links: tables.take(cells),
            lanes: tables.take(lanes),
            ..Self::default()
        }
    }

    /// Makes the lanes of a new sender, one for each case.
    pub fn add_sender(&mut self, sender: usize, cases: usize) {
        let lanes = part(self.lanes, sender, cases);
        lanes.fill(Lane { list: List::default(), after: RESUME, last: 0 });
        self.lanes_used += lanes.len();
    }

    /// How many cells the learner can take now.
    pub fn ready(&self) -> usize {
        self.ready.len as usize
    }

    fn room(&self) -> usize {
        self.cells.len() - self.cells_used + self.free.len as usize
    }

    /// Whether the lanes hold so much that one must be cut.
    pub fn is_crowded(&self) -> bool {
        self.room() < self.cells.len() / 2
    }

    /// Whether there is one lane, and the learner has all of its open trace.
    pub fn is_direct(&self) -> bool {
        self.ready.len == 0 && matches!(*self.lanes, [Lane { after: UNDER_WAY, .. }])
    }

    /// Makes the learner's open trace that of the first lane.
    pub fn adopt(&mut self) {
        self.set_after(0, UNDER_WAY);
    }

    pub fn is_unfinished(&self) -> bool {
        self.is_unfinished
    }

    pub fn doubt_learner(&mut self) {
        self.is_unfinished = true;
    }

    /// Has the learner leave its trace unfinished, and stand before a new one. The queue must not be crowded.
    pub fn leave_trace(&mut self) {
        if let [Lane { after: after @ UNDER_WAY, .. }] = self.lanes {
            *after = RESUME;
        }
        let cell = self.cell(START, IS_MARK);
        join(self.links, &mut self.ready, cell);
    }

    /// The cells as plain room, if no list has any.
    pub fn scratch(&mut self) -> &mut [Symbol] {
        if self.room() < self.cells.len() {
            return &mut [];
        }
        (self.free, self.cells_used) = (List::default(), 0);
        self.cells
    }

    /// Takes an event, or else makes a gap of it and says so.
    #[inline]
    pub fn push(&mut self, lane: usize, symbol: Symbol) -> bool {
        self.is_behind |= self.room() < CELLS_FOR_EVENT;
        if self.is_behind {
            self.cut(lane, false);
            return false;
        }
        self.open(lane);
        self.append(lane, symbol, 0);
        true
    }

    /// Appends what must stand before a lane's next cell.
    #[inline]
    fn open(&mut self, lane: usize) {
        match self.set_after(lane, UNDER_WAY) {
            UNDER_WAY => {}
            CUT => {
                self.append(lane, RESUME, IS_MARK);
                self.append(lane, self.lanes.at(lane).last, 0);
            }
            mark => self.append(lane, mark, IS_MARK),
        }
    }

    /// Hands a lane's events on, unfinished. Its next one is at the start, or else after a gap.
    pub fn cut(&mut self, lane: usize, is_at_start: bool) {
        self.hand_on(lane);
        self.set_after(lane, if is_at_start { START } else { RESUME });
    }

    /// Hands a lane's events on as the end of a trace, which `may_be_empty`.
    pub fn end(&mut self, lane: usize, may_be_empty: bool) {
        let after = self.lanes.at(lane).after;
        if self.room() >= CELLS_FOR_EVENT && after != RESUME && (after != START || may_be_empty) {
            self.open(lane);
            self.append(lane, END, IS_MARK);
        }
        self.cut(lane, false);
    }

    /// Drops the events that a lane has not handed on.
    pub fn abandon(&mut self, lane: usize) {
        let is_open = self.set_after(lane, RESUME) == UNDER_WAY;
        if self.lanes.len() == 1 && is_open && self.room() > 0 {
            self.append(lane, ABANDON, IS_MARK);
        }
        let list = self.take_list(lane);
        join(self.links, &mut self.free, list);
    }

    /// Hands on what every lane has so far.
    pub fn flush(&mut self) {
        (0..self.lanes_used).for_each(|lane| self.interrupt(lane));
    }

    /// Gives the learner up to `count` cells, as long as it takes them. Without a count there is time
    /// to file each trace as it ends, so that copies never fill a large log.
    pub fn drain(&mut self, learner: &mut Learner, count: Option<usize>) -> Result<()> {
        if self.ready.len == 0 && self.is_crowded() {
            let longest = (0..self.lanes_used).max_by_key(|&lane| self.lanes.at(lane).list.len);
            self.interrupt(longest.unwrap_or(0));
        }
        for _ in 0..count.unwrap_or(usize::MAX).min(self.ready()) {
            let first = self.ready.first as usize;
            let cell = (self.links.at(first) & IS_MARK, self.cells.at(first));
            let taken = match cell {
                (0, symbol) => learner.try_push(symbol),
                (_, START) => learner.try_gap().and_then(|()| learner.try_abandon()),
                (_, RESUME) => learner.try_gap(),
                (_, END) if count.is_none() => learner.end(),
                (_, END) => learner.try_end(),
                _ => learner.try_abandon(),
            };
            if taken == Err(Error::Busy) {
                return Ok(());
            }
            self.is_unfinished = matches!(cell, (0, _) | (_, RESUME));
            let cell = pop(self.links, &mut self.ready);
            join(self.links, &mut self.free, cell);
            taken?;
        }
        self.is_behind &= self.ready.len > 0;
        Ok(())
    }

    /// Hands a lane's events on, and lets it go on without a loss.
    fn interrupt(&mut self, lane: usize) {
        if let Some(it) = self.lanes.get_mut(lane).filter(|it| it.list.len > 0) {
            (it.after, it.last) = (CUT, self.cells.at(it.list.last as usize));
            self.hand_on(lane);
        }
    }

    #[inline]
    fn set_after(&mut self, lane: usize, after: u16) -> u16 {
        self.lanes.get_mut(lane).map_or(after, |lane| core::mem::replace(&mut lane.after, after))
    }

    /// A list of one new cell, for which there must be room.
    #[inline]
    fn cell(&mut self, value: u16, kind: u32) -> List {
        let cell = if self.free.len > 0 {
            pop(self.links, &mut self.free)
        } else {
            let first = self.cells_used as u32;
            self.cells_used += 1;
            List { first, last: first, len: 1 }
        };
        self.cells.put(cell.first as usize, value);
        self.links.put(cell.first as usize, kind);
        cell
    }

    /// A lane that has no rival need not wait for its end.
    #[inline]
    fn append(&mut self, lane: usize, value: u16, kind: u32) {
        let cell = self.cell(value, kind);
        match &mut *self.lanes {
            [_] => join(self.links, &mut self.ready, cell),
            lanes => {
                lanes.get_mut(lane).into_iter().for_each(|it| join(self.links, &mut it.list, cell))
            }
        }
    }

    fn hand_on(&mut self, lane: usize) {
        let list = self.take_list(lane);
        join(self.links, &mut self.ready, list);
    }

    fn take_list(&mut self, lane: usize) -> List {
        self.lanes.get_mut(lane).map(|lane| core::mem::take(&mut lane.list)).unwrap_or_default()
    }
}

/// Takes the first cell off a list that has one.
#[inline]
fn pop(links: &[u32], list: &mut List) -> List {
    let first = list.first;
    (list.first, list.len) = (links.at(first as usize) & !IS_MARK, list.len - 1);
    List { first, last: first, len: 1 }
}

#[inline]
fn join(links: &mut [u32], list: &mut List, more: List) {
    if list.len == 0 {
        *list = more;
    } else if more.len > 0 {
        links.put(list.last as usize, links.at(list.last as usize) & IS_MARK | more.first);
        (list.last, list.len) = (more.last, list.len + more.len);
    }
}
