//! The futures of an edge: a tree of what followed a sample of its passages.

use bytemuck::{Pod, Zeroable};

use super::archive;
use super::graph::END;
use super::layout::Indices;
use super::log::Token;
use super::weigh::Pair;
use super::work::{BATCH, Workspace, is_chosen};
use crate::memory::Cells;
use crate::{State, Symbol};

/// How many symbols of a future count.
pub(super) const DEPTH: usize = 8;

/// A branch is followed while it has one in this many of the sample. Time goes with this number.
const RAREST: usize = 100;

/// One word that followed the edge. Cell 0 is the empty word, so as a link 0 means none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cell {
    /// The word's last symbol.
    pub symbol: Symbol,
    /// How many futures start with the word.
    pub count: u16,
    pub child: u16,
    pub sibling: u16,
    /// Where the word leads from the edge's present target.
    pub present: State,
    /// Where it leads from the state under comparison.
    pub rival: State,
    /// How many traces that wait on the rival's side go on with the word.
    pub waiting: u16,
    /// How many of the futures would have come this far at the rival's rates, if that is fewer.
    /// The rest follow a habit, and what they leave out says little.
    pub fair: u16,
    pub depth: u8,
    /// `WHOLE_ROW`, `PART_ROW`, or zero where the tree stops.
    pub growth: u8,
}

/// The cell has a child for each symbol that followed.
pub(super) const WHOLE_ROW: u8 = 1;
/// More symbols followed than a row holds.
pub(super) const PART_ROW: u8 = 2;

pub(super) struct Futures<'a> {
    pub cells: &'a mut [Cell],
    /// For each future that is still being followed, its place in the log and its cell.
    pub samples: Indices<'a>,
    /// Room for the symbols at one cell, as both sides saw them.
    pub row: &'a mut [Pair],
}

impl Futures<'_> {
    /// The most passages in a sample.
    pub(super) fn capacity(&self) -> usize {
        self.samples.len() / 2
    }

    /// The most children of a cell.
    pub(super) fn width(&self) -> usize {
        self.row.len() * 3 / 4
    }

    #[inline(always)]
    pub(super) fn cell(&self, cell: usize) -> Cell {
        *self.cell_ref(cell)
    }

    /// A call that gives an address takes less flash than a check at each use.
    #[cfg_attr(target_os = "none", inline(never))]
    fn cell_ref(&self, cell: usize) -> &Cell {
        debug_assert!(cell < self.cells.len());
        self.cells.get(cell).unwrap_or(&const { bytemuck::must_cast([0u16; 9]) })
    }

    pub(super) fn change(&mut self, cell: usize, change: impl FnOnce(&mut Cell)) {
        if let Some(cell) = self.cells.get_mut(cell) {
            change(cell);
        }
    }

    pub(super) fn children(&self, parent: usize) -> impl Iterator<Item = &Cell> {
        let mut link = self.cell(parent).child;
        core::iter::from_fn(move || {
            let cell = self.cells.get(usize::from(link)).filter(|_| link != 0)?;
            link = cell.sibling;
            Some(cell)
        })
    }

    /// The cell for `symbol` among `first` and its siblings, or else how many they are.
    #[inline]
    pub(super) fn child_of(&self, first: u16, symbol: Symbol) -> Result<usize, usize> {
        let (mut index, mut children) = (usize::from(first), 0);
        while let Some(cell) = self.cells.get(index).filter(|_| index != 0) {
            if cell.symbol == symbol {
                return Ok(index);
            }
            (index, children) = (cell.sibling.into(), children + 1);
        }
        Err(children)
    }

    /// The same, made if need be and if there is room. `used` counts the cells.
    #[inline]
    pub(super) fn reach(
        &mut self,
        parent: usize,
        symbol: Symbol,
        used: &mut usize,
    ) -> Option<usize> {
        let Cell { child: sibling, depth, .. } = self.cell(parent);
        match self.child_of(sibling, symbol) {
            Ok(child) => Some(child),
            Err(children) if children < self.width() => {
                *self.cells.get_mut(*used)? =
                    Cell { symbol, sibling, depth: depth + 1, ..Cell::zeroed() };
                self.change(parent, |parent| parent.child = *used as u16);
                *used += 1;
                Some(*used - 1)
            }
            Err(_) => None,
        }
    }

    fn put_sample(&mut self, index: usize, place: usize, cell: usize) {
        self.samples.put(2 * index, place);
        self.samples.put(2 * index + 1, cell);
    }
}

/// The symbol at `place`, which moves past it, unless the record stops there.
#[inline]
pub(super) fn next_symbol(work: &Workspace, place: &mut usize) -> Option<Symbol> {
    match work.read(place)? {
        Token::Symbol(symbol) => Some(symbol),
        Token::End => Some(END),
        _ => None,
    }
}

/// A walk along a fair sample of the passages over an edge.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Passages {
    place: usize,
    thinning: u8,
    pub taken: usize,
}

impl Passages {
    pub(super) fn new(work: &Workspace, edge: usize) -> Self {
        let thinning = work.thinning_for(work.graph.edge(edge).logged() / 3 * 2);
        Self { place: work.graph.first_passage(edge), thinning, taken: 0 }
    }

    pub(super) fn is_done(&self) -> bool {
        self.place == 0
    }

    /// Moves on by one passage, and gives its place if it is in the sample.
    #[inline]
    pub(super) fn advance(&mut self, work: &Workspace) -> Option<usize> {
        let place = Some(self.place).filter(|&place| place != 0)?;
        self.place = work.earlier.at(place);
        is_chosen(place, self.thinning).then(|| {
            self.taken += 1;
            if self.taken == work.futures.capacity() {
                self.place = 0;
            }
            place
        })
    }
}

/// Builds the tree, a level at a time, so that a small one is wide before it is deep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gather {
    passages: Passages,
    /// Of the `followed` futures, `read` have been taken a level down, and `kept` of those go on.
    followed: usize,
    read: usize,
    kept: usize,
    /// The depth of the newest level.
    level: u8,
    pub cells: usize,
}

impl Gather {
    /// Starts from the edge's archived tree, or else from nothing.
    pub(super) fn new(work: &mut Workspace, edge: usize, with_archive: bool) -> Self {
        work.futures.cells.put(0usize, Cell { growth: WHOLE_ROW, ..Cell::zeroed() });
        let (mut cells, mut place) = (1, work.record_place(edge));
        if with_archive {
            let rows = archive::record(work.archive, &mut place).unwrap_or_default();
            archive::load(rows, &mut work.futures, &mut cells);
            work.spent += 3 * cells;
        }
        Self { passages: Passages::new(work, edge), followed: 0, read: 0, kept: 0, level: 0, cells }
    }

    /// How many futures the tree counts.
    pub(super) fn futures(&self, work: &Workspace) -> usize {
        work.futures.children(0).map(|cell| usize::from(cell.count)).sum()
    }

    pub(super) fn step(&mut self, work: &mut Workspace) -> bool {
        if !self.passages.is_done() {
            for _ in 0..BATCH {
                if let Some(place) = self.passages.advance(work) {
                    work.futures.put_sample(self.followed, place, 0);
                    self.followed += 1;
                }
            }
            work.spent += BATCH / 2;
        } else if self.read < self.followed {
            let until = self.followed.min(self.read + BATCH / 2);
            work.spent += 2 * (until - self.read);
            (self.read..until).for_each(|sample| self.follow(work, sample));
            self.read = until;
        } else {
            (self.followed, self.read, self.kept) = (self.kept, 0, 0);
            return !self.open_level(work);
        }
        false
    }

    /// Takes one future a symbol further.
    #[inline]
    fn follow(&mut self, work: &mut Workspace, sample: usize) {
        let samples = &work.futures.samples;
        let (mut place, parent) = (samples.at(2 * sample), samples.at(2 * sample + 1));
        if work.futures.cell(parent).growth == 0 {
            return;
        }
        let Some(symbol) = next_symbol(work, &mut place) else { return };
        let futures = &mut work.futures;
        let Some(child) = futures.reach(parent, symbol, &mut self.cells) else {
            return futures.change(parent, |parent| parent.growth = PART_ROW);
        };
        futures.change(child, |child| child.count += 1);
        futures.put_sample(self.kept, place, child);
        self.kept += 1;
    }

    /// Chooses the newest cells that get children, and says whether there are any.
    fn open_level(&mut self, work: &mut Workspace) -> bool {
        let mut room = work.futures.cells.len() - self.cells;
        let widest = usize::from(work.graph.sizes.widest).min(work.futures.width());
        let (futures, mut opened) = (self.futures(work), false);
        self.level += 1;
        let cells = work.futures.cells.iter_mut().take(self.cells);
        for cell in cells.filter(|cell| cell.depth == self.level) {
            let count = usize::from(cell.count);
            let worthy = count * RAREST >= futures && usize::from(cell.depth) < DEPTH;
            let children = count.min(widest).min(self.followed);
            if cell.growth == 0 && worthy && cell.symbol != END && children <= room {
                cell.growth = WHOLE_ROW;
                room -= children;
            }
            opened |= cell.growth != 0;
        }
        work.spent += 1 + self.cells / 4;
        opened && self.followed > 0
    }
}
