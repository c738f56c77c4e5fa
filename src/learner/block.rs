//! The block, and the views of it that jobs work on.

use bytemuck::Zeroable;

use super::array::{Array, Cutter, Guard};
use super::construction::passages::{Passage, Passages};
use super::construction::tree::Tree;
use super::construction::workspace::{Requests, Workspace};
use super::knowledge::Knowledge;
use super::layout::{Layout, QUEUE};
use super::statistics::{Row, Summary};
use super::store::graph::{Edge, Graph};
use super::store::links::Links;
use super::store::text::Text;
use super::work::floor_power;

/// Who has the scratch.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scratch {
    /// It is divided among the passages, the tree and the rest.
    Divided,
    /// The text has all of it, and those are empty.
    Whole,
}

/// The block during one call.
pub(super) struct Block<'b> {
    words: &'b mut [u32],
    pub guard: Guard,
}

impl<'b> Block<'b> {
    pub fn new(words: &'b mut [u32]) -> Self {
        Self { words, guard: Guard::default() }
    }

    /// The text, with all of the scratch.
    pub fn text<'a>(&'a mut self, known: &'a mut Knowledge) -> Text<'a> {
        let layout = &known.layout;
        let words =
            self.words.get_mut((layout.log_start - layout.scratch) as usize..layout.edges_start());
        Text::new(words.unwrap_or_default(), 4 * layout.scratch, &mut known.fill, &self.guard)
    }

    #[inline(never)]
    pub fn workspace<'a>(
        &'a mut self,
        known: &'a mut Knowledge,
        scratch: Scratch,
    ) -> Workspace<'a> {
        let Knowledge { layout, sizes, fill, arranged, used: [passages, cells], requests, .. } =
            known;
        let (guard, is_narrow) = (&self.guard, layout.is_narrow());
        if fill.bytes() > layout.log() {
            guard.trip();
        }
        let lent = if scratch == Scratch::Whole { layout.scratch } else { 0 };
        let back = &mut Cutter { rest: self.words, guard };
        let front = &mut Cutter { rest: back.words((layout.log_start - lent) as usize), guard };
        let log = back.words(lent as usize + layout.log() / 4);
        // A short log needs few buckets, and they are cleared often.
        let (buckets, needed) =
            (layout.buckets(), 16 * floor_power(sizes.kept as usize + fill.bytes() / 16 + 1));
        // The table of requests takes its room from the passages.
        let taken = usize::from(*requests).div_ceil(size_of::<Passage>() / size_of::<u16>());
        let (start, fill) = match arranged {
            Some(copy) => (copy.start, &mut copy.fill),
            None => (0, fill),
        };
        let mut text = Text::new(log, 4 * lent, fill, guard);
        text.start += 4 * start;
        Workspace {
            graph: Graph {
                edges: back.array(layout.edges),
                sizes,
                nodes: front.array(layout.states),
                links: Links::cut(front, 2 * layout.edges, is_narrow),
                buckets: Links::cut(front, buckets, is_narrow),
                bucket_count: buckets.min(needed) as u32,
            },
            text,
            passages: cut_passages(front, layout, taken, passages),
            tree: cut_tree(front, layout, cells),
            row: cut_row(front, layout),
            queue: front.array(QUEUE),
            requests: Requests(front.array(taken * size_of::<Passage>() / size_of::<u16>())),
        }
    }

    /// The room for the model, which is all before the log, and the edges that are in use.
    pub fn model_and_edges(&mut self, known: &Knowledge) -> (Cutter<'_>, Array<'_, Edge>) {
        let (layout, guard) = (&known.layout, &self.guard);
        let back = &mut Cutter { rest: self.words, guard };
        let model = Cutter { rest: back.words(layout.log_start as usize), guard };
        let edges = known.sizes.edges as usize;
        back.words(layout.log() / 4 + (layout.edges - edges) * (size_of::<Edge>() / 4));
        (model, back.array(edges))
    }

    /// The room for the model, and the text.
    pub fn model_and_text<'a>(&'a mut self, known: &'a mut Knowledge) -> (Cutter<'a>, Text<'a>) {
        let (layout, guard) = (&known.layout, &self.guard);
        let back = &mut Cutter { rest: self.words, guard };
        let model = Cutter { rest: back.words(layout.log_start as usize), guard };
        (model, Text::new(back.words(layout.log() / 4), 0, &mut known.fill, guard))
    }

    /// Moves a few words, and says whether the move is finished.
    pub fn shift(&mut self, job: &mut Move) -> bool {
        let mut words = Array::<u32>::new(self.words, &self.guard);
        for _ in 0..8 {
            if job.moved == job.words {
                return true;
            }
            let offset = if job.to > job.from { job.words - 1 - job.moved } else { job.moved };
            words[job.to + offset] = words[job.from + offset];
            job.moved += 1;
        }
        false
    }
}

// These are functions of their own so that each part is built in its place, and not on the stack.

/// `taken` passages have given their room away.
#[inline(never)]
fn cut_passages<'a>(
    cutter: &mut Cutter<'a>,
    layout: &Layout,
    taken: usize,
    used: &'a mut u32,
) -> Passages<'a> {
    Passages {
        heads: Links::cut(cutter, layout.edges, layout.is_narrow()),
        links: Links::cut(cutter, layout.passages as usize, layout.is_narrow()),
        pool: cutter.array(layout.passages as usize - taken),
        used,
    }
}

#[inline(never)]
fn cut_tree<'a>(cutter: &mut Cutter<'a>, layout: &Layout, used: &'a mut u32) -> Tree<'a> {
    Tree {
        cells: cutter.array(layout.cells.into()),
        slots: cutter.array(layout.slots.into()),
        suffixes: cutter.array(layout.suffixes.into()),
        width: u32::from(layout.pairs) + 1,
        used,
    }
}

#[inline(never)]
fn cut_row<'a>(cutter: &mut Cutter<'a>, layout: &Layout) -> Row<'a> {
    Row { summary: Summary::zeroed(), pairs: cutter.array(layout.pairs.into()) }
}

/// Moves words within the block. The two ranges may overlap.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub from: u32,
    pub to: u32,
    pub words: u32,
    pub moved: u32,
}
