//! The suffix tree of an edge: what followed a sample of its passages, with counts.
//!
//! It grows a level at a time. A branch ends when it is rare, when it has forked too often, or when
//! the room is used up. A step that does not fork is free, so there is no fixed horizon.

use bytemuck::{Pod, Zeroable};

use super::passages::{Passages, shift_for};
use crate::learner::statistics::nats::Nats;
use crate::learner::store::graph::{END, Graph, NOWHERE};
use crate::learner::store::text::{Reader, Text, Token};
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Fault, Meter, Table};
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
    /// The likelihood of its row under the reference.
    pub likelihood: Nats,
}

/// A passage of the sample, as far as it has been read.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::learner) struct Suffix {
    place: u32,
    weight: u16,
    cell: u16,
}

pub(in crate::learner) struct Tree<'a> {
    pub cells: &'a mut [Cell],
    /// A hash table of the cells by parent and symbol. Its length is a power of two, and greater
    /// than that of `cells`.
    pub slots: &'a mut [u16],
    pub suffixes: &'a mut [Suffix],
    /// The most children of a cell.
    pub width: u8,
    pub used: &'a mut usize,
}

impl Tree<'_> {
    #[inline(always)]
    pub fn cell(&self, index: u16) -> Checked<&Cell> {
        self.cells.item(index.into())
    }

    #[inline(always)]
    pub fn cell_mut(&mut self, index: u16) -> Checked<&mut Cell> {
        self.cells.item_mut(index.into())
    }

    /// The child of `parent`, or else the free slot for it.
    #[inline]
    pub fn find(&self, parent: u16, symbol: Symbol) -> Checked<Result<u16, usize>> {
        let mut slot = ((u32::from(parent) << 16 | u32::from(symbol)).wrapping_mul(0x9E37_79B1)
            >> 18) as usize;
        for _ in 0..self.slots.len() {
            slot &= self.slots.len() - 1;
            match *self.slots.item(slot)? {
                0 => return Ok(Err(slot)),
                child if self.cell(child).map(|c| (c.parent, c.symbol))? == (parent, symbol) => {
                    return Ok(Ok(child));
                }
                _ => slot += 1,
            }
        }
        Err(Fault)
    }

    /// The child of `parent`, which is made if there is room.
    #[inline]
    pub fn reach(&mut self, parent: u16, symbol: Symbol) -> Checked<Option<u16>> {
        let slot = match self.find(parent, symbol)? {
            Ok(child) => return Ok(Some(child)),
            Err(slot) => slot,
        };
        let (index, is_full) = (*self.used as u16, *self.used == self.cells.len());
        let above = self.cell_mut(parent)?;
        if is_full || above.room <= 1 {
            return Ok(None);
        }
        let sibling = core::mem::replace(&mut above.child, index);
        above.room -= 1;
        *self.cell_mut(index)? = Cell { symbol, parent, sibling, ..Cell::zeroed() };
        *self.slots.item_mut(slot)? = index;
        *self.used += 1;
        Ok(Some(index))
    }
}

/// The next symbol of a fair sample, where the end of a trace is `END`.
#[inline]
pub(in crate::learner) fn next_symbol(reader: &mut Reader) -> Checked<Option<Symbol>> {
    let mut token = reader.token()?;
    if token == Token::Resume {
        token = reader.token()?;
    }
    Ok(match token {
        Token::Symbol(symbol) => Some(symbol),
        Token::End => Some(END),
        _ => None,
    })
}

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Take the sample from the list, with weights thinned by this shift.
    Sample(Option<usize>, u32),
    /// Read one more symbol of each suffix, from this one on. The first so many go on.
    Read(u16, u16),
    /// Decide which cells of the new level grow.
    Open,
}

/// Builds the tree.
#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Gather {
    step: Step,
    suffixes: u16,
    /// The cells before this one have been opened, and so many levels read.
    opened: u16,
    levels: u16,
    /// The tree stops growing at this many cells.
    most_cells: u16,
}

impl Gather {
    pub fn new(
        index: usize,
        most_cells: u16,
        (graph, passages): (&Graph, &Passages),
        tree: &mut Tree,
    ) -> Checked<Self> {
        let edge = graph.edge(index)?;
        let shift = shift_for(edge.weight, tree.suffixes.len())
            .max(u32::from(edge.thinning.saturating_sub(1)));
        tree.slots.fill(0);
        *tree.cell_mut(0)? = Cell { present: edge.target, room: tree.width, ..Cell::zeroed() };
        *tree.used = 1;
        let step = Step::Sample(passages.heads.get(index)?, shift);
        Ok(Self {
            step,
            suffixes: 0,
            opened: 1,
            levels: 0,
            most_cells: most_cells.min(tree.cells.len() as u16),
        })
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        (text, graph, passages): (&Text, &Graph, &Passages),
        tree: &mut Tree,
        meter: &mut Meter,
    ) -> Checked<bool> {
        meter.repeat(|meter| self.step((text, graph, passages), tree, meter))
    }

    fn step(
        &mut self,
        (text, graph, passages): (&Text, &Graph, &Passages),
        tree: &mut Tree,
        meter: &mut Meter,
    ) -> Checked<bool> {
        meter.charge(1);
        match &mut self.step {
            Step::Sample(next, shift) => {
                let Some(passage) = passages.read(next)? else {
                    self.step = Step::Read(0, 0);
                    return Ok(false);
                };
                let room = 2 * tree.suffixes.len() as u32 - u32::from(tree.cell(0)?.count);
                let weight = passage.thinned(*shift).min(room) as u16;
                if let Some(suffix) = tree.suffixes.get_mut(usize::from(self.suffixes))
                    && weight > 0
                    && !passage.is_bad()
                {
                    *suffix = Suffix { place: passage.place, weight, cell: 0 };
                    tree.cell_mut(0)?.count += weight;
                    self.suffixes += 1;
                }
            }
            Step::Read(next, going_on) if *next < self.suffixes => {
                let suffix = *tree.suffixes.item((*next).into())?;
                *next += 1;
                let cell = tree.cell(suffix.cell)?;
                if cell.room == 0 && cell.child == 0 {
                    return Ok(false);
                }
                meter.charge(1 + text.toll());
                let mut reader = text.reader(suffix.place);
                let Some(symbol) = next_symbol(&mut reader)? else { return Ok(false) };
                if graph.is_noise(cell.present, symbol)? {
                } else if let Some(cell) = tree.reach(suffix.cell, symbol)? {
                    tree.cell_mut(cell)?.count += suffix.weight;
                    *tree.suffixes.item_mut((*going_on).into())? =
                        Suffix { place: reader.place(), cell, ..suffix };
                    *going_on += 1;
                } else {
                    tree.cell_mut(suffix.cell)?.room = 0;
                }
            }
            Step::Read(_, going_on) => {
                // Far down, fewer suffixes are read, so that the work stays near its usual size.
                self.levels += 1;
                let usual = 2 * DEPTH.count() * tree.suffixes.len() as u32;
                let most = usual.checked_div(self.levels.into()).unwrap_or(usual);
                (self.suffixes, self.step) = (u32::from(*going_on).min(most) as u16, Step::Open);
            }
            Step::Open if usize::from(self.opened) < *tree.used => {
                self.open(graph, tree)?;
                meter.charge(1);
            }
            Step::Open if self.suffixes == 0 || *tree.used >= self.most_cells.into() => {
                return Ok(true);
            }
            Step::Open => self.step = Step::Read(0, 0),
        }
        Ok(false)
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn open(&mut self, graph: &Graph, tree: &mut Tree) -> Checked {
        let Cell { symbol, count, parent, sibling, .. } = *tree.cell(self.opened)?;
        let above = tree.cell(parent)?;
        let is_forced = above.child == self.opened && sibling == 0 && count > 1;
        let depth = above.depth + u8::from(!is_forced);
        let present =
            if above.present == NOWHERE { NOWHERE } else { graph.target(above.present, symbol)? };
        let rarest = RAREST.count().min(u32::from(self.most_cells) / 2);
        let grows = symbol != END
            && u32::from(depth) < DEPTH.count()
            && u32::from(count) * rarest >= tree.cell(0)?.count.into();
        let room = if grows { tree.width } else { 0 };
        let cell = tree.cell_mut(self.opened)?;
        (cell.depth, cell.present, cell.room) = (depth, present, room);
        self.opened += 1;
        Ok(())
    }
}
