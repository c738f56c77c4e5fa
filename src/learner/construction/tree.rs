//! The suffix tree of an edge: what followed a sample of its passages, with counts.
//!
//! It grows a level at a time. A branch ends when it is rare, when it has forked too often, or when
//! the room is used up. A step that does not fork is free, so there is no fixed horizon.

use bytemuck::{Pod, Zeroable};

use super::passages::{Passages, shift_for};
use crate::learner::array::{Array, NONE, items};
use crate::learner::store::graph::{END, Edge, Graph};
use crate::learner::store::text::Text;
use crate::learner::store::token::Token;
use crate::learner::tuning::*;
use crate::learner::work::{Meter, quotient};
use crate::{State, Symbol};

/// A node of the tree. Cell 0 is the root, so as a link 0 means none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::learner) struct Cell {
    pub symbol: Symbol,
    pub count: u16,
    pub parent: u16,
    pub child: u16,
    pub sibling: u16,
    /// Where its passages are counted in the graph. `NOWHERE` if they wait.
    pub present: State,
    /// How often its word has forked.
    pub depth: u8,
    /// How many more children there is room for. Zero if some may be missing.
    pub room: u8,
    // The rest is for comparisons.
    /// The state that its word reaches from the merge candidate, and from the reference.
    pub state: State,
    pub reference: State,
    /// The next cell to compare.
    pub queue: u16,
    /// The passages that would have come here at the candidate's rates.
    pub fair: u16,
    /// How many of the candidate's waiting traces come here.
    pub waiting: u16,
    /// The score of its row under the reference.
    pub score: i32,
}

/// A passage of the sample, as far as it has been read.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::learner) struct Suffix {
    place: u32,
    weight: u16,
    cell: u16,
}

items!(Cell, Suffix);

pub(in crate::learner) struct Tree<'a> {
    pub cells: Array<'a, Cell>,
    /// A hash table of the cells by parent and symbol. Its length is a power of two, and greater
    /// than that of `cells`.
    pub slots: Array<'a, u16>,
    pub suffixes: Array<'a, Suffix>,
    /// The most children of a cell, plus one.
    pub width: u32,
    pub used: &'a mut u32,
}

/// The cell of the empty word. As a link it means none.
pub(in crate::learner) const ROOT: u16 = 0;

impl Tree<'_> {
    /// The slot of the child of `parent`, or else the free slot for it.
    fn slot(&self, parent: u16, symbol: Symbol) -> u32 {
        let mut slot =
            (u32::from(parent) << 16 | u32::from(symbol)).wrapping_mul(0x9E37_79B1) >> 18;
        for _ in 0..self.slots.len() {
            slot &= self.slots.len() - 1;
            let child = self.slots[slot];
            let cell = &self.cells[child];
            if child == ROOT || (cell.parent, cell.symbol) == (parent, symbol) {
                return slot;
            }
            slot += 1;
        }
        NONE
    }

    /// The child of `parent`, if some of the sample comes there.
    pub fn child(&self, parent: u16, symbol: Symbol) -> Option<u16> {
        let child = self.slots[self.slot(parent, symbol)];
        (child != ROOT && self.cells[child].count > 0).then_some(child)
    }

    /// The child of `parent`, which is made if there is room. Otherwise it is `ROOT`.
    #[inline(always)]
    pub fn reach(&mut self, parent: u16, symbol: Symbol) -> u16 {
        let slot = self.slot(parent, symbol);
        let (slot, is_full) = (&mut self.slots[slot], *self.used == self.cells.len());
        let above = &mut self.cells[parent];
        if *slot == ROOT && !is_full && above.room > 1 {
            *slot = *self.used as u16;
            *self.used += 1;
            above.room -= 1;
            let sibling = core::mem::replace(&mut above.child, *slot);
            let cell = &mut self.cells[*slot];
            *cell = Cell::zeroed();
            (cell.symbol, cell.parent, cell.sibling) = (symbol, parent, sibling);
        }
        *slot
    }
}

/// The next symbol of a fair sample.
#[inline(always)]
pub(in crate::learner) fn next_symbol(text: &Text, place: &mut u32) -> Option<Symbol> {
    loop {
        match text.token(place) {
            Token::Symbol(symbol) => return Some(symbol),
            Token::Resume => {}
            Token::Cut | Token::Pause => return None,
        }
    }
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(u8)]
enum Step {
    /// Take the sample from the list.
    Sample,
    /// Read one more symbol of each suffix.
    Read,
    /// Decide which cells of the new level grow.
    Open,
}

/// Builds the tree.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Gather {
    step: Step,
    /// The next passage of the list, or the next suffix to read.
    next: u32,
    /// The weights of the passages are thinned by this shift.
    shift: u32,
    /// The suffixes of this level, and those that go on to the next.
    suffixes: u32,
    going_on: u32,
    /// The cells before this one have been opened, and so many levels read.
    opened: u32,
    levels: u32,
    /// The tree stops growing at this many cells.
    most_cells: u32,
}

impl Gather {
    pub fn start(
        &mut self,
        edge: &Edge,
        list: u32,
        (most_cells, sample): (u32, u32),
        tree: &mut Tree,
    ) {
        let shift = shift_for(edge.weight, tree.suffixes.len().min(sample))
            .max(u32::from(edge.thinning).saturating_sub(1));
        *self = Self::zeroed();
        (self.step, self.next, self.shift, self.opened) = (Step::Sample, list, shift, 1);
        self.most_cells = most_cells.min(tree.cells.len());
        tree.slots.clear();
        *tree.used = 1;
        let root = &mut tree.cells[ROOT];
        *root = Cell::zeroed();
        (root.present, root.room) = (edge.target, tree.width as u8);
    }

    /// Works until the meter runs out, and says whether the tree is finished.
    #[inline(never)]
    pub fn run(
        &mut self,
        (text, graph, passages): (&Text, &Graph, &Passages),
        tree: &mut Tree,
        meter: &mut Meter,
    ) -> bool {
        meter.repeat(|meter| self.step((text, graph, passages), tree, meter))
    }

    fn step(
        &mut self,
        (text, graph, passages): (&Text, &Graph, &Passages),
        tree: &mut Tree,
        meter: &mut Meter,
    ) -> bool {
        meter.charge(1);
        match self.step {
            Step::Sample if self.next != NONE => self.sample(passages, tree),
            Step::Read if self.next < self.suffixes => {
                if self.read(text, graph, tree) {
                    text.charge(1, meter);
                }
            }
            Step::Read => {
                // Far down, fewer suffixes are read, so that the work stays near its usual size.
                self.levels += 1;
                meter.spend(self.suffixes + self.going_on + 2 * (*tree.used - self.opened));
                let most = quotient(2 * DEPTH.count() * tree.suffixes.len(), self.levels);
                (self.suffixes, self.step) = (self.going_on.min(most), Step::Open);
            }
            Step::Open if self.opened < *tree.used => {
                self.open(graph, tree);
                meter.charge(1);
            }
            _ if self.suffixes == 0 || *tree.used >= self.most_cells => return true,
            _ => (self.step, self.next, self.going_on) = (Step::Read, 0, 0),
        }
        false
    }

    fn sample(&mut self, passages: &Passages, tree: &mut Tree) {
        let (passage, root) = (passages.read(&mut self.next), &mut tree.cells[ROOT]);
        let room = 2 * tree.suffixes.len() - u32::from(root.count);
        let weight = passage.thinned(self.shift).min(room) as u16;
        if self.suffixes < tree.suffixes.len() && weight > 0 && !passage.is_bad() {
            root.count += weight;
            tree.suffixes[self.suffixes] = Suffix { place: passage.place, weight, cell: ROOT };
            self.suffixes += 1;
        }
    }

    /// Takes the next suffix a level down, and says whether it had to be read.
    fn read(&mut self, text: &Text, graph: &Graph, tree: &mut Tree) -> bool {
        let Suffix { mut place, weight, cell: parent } = tree.suffixes[self.next];
        self.next += 1;
        let above = &tree.cells[parent];
        if above.room == 0 && above.child == ROOT {
            return false;
        } else if let Some(symbol) = next_symbol(text, &mut place)
            && !graph.is_noise(above.present, symbol)
        {
            match tree.reach(parent, symbol) {
                ROOT => tree.cells[parent].room = 0,
                cell => {
                    tree.cells[cell].count += weight;
                    tree.suffixes[self.going_on] = Suffix { place, weight, cell };
                    self.going_on += 1;
                }
            }
        }
        true
    }

    fn open(&mut self, graph: &Graph, tree: &mut Tree) {
        let cell = &tree.cells[self.opened];
        let above = &tree.cells[cell.parent];
        let is_forced =
            u32::from(above.child) == self.opened && cell.sibling == ROOT && cell.count > 1;
        let depth = above.depth + u8::from(!is_forced);
        let present = graph.target(above.present, cell.symbol);
        let rarest = RAREST.count().min(self.most_cells / 2);
        let grows = cell.symbol != END
            && u32::from(depth) < DEPTH.count()
            && u32::from(cell.count) * rarest >= tree.cells[ROOT].count.into();
        let cell = &mut tree.cells[self.opened];
        (cell.depth, cell.present) = (depth, present);
        cell.room = if grows { tree.width as u8 } else { 0 };
        self.opened += 1;
    }
}
