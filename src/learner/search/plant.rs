//! Building the prefix tree of the sample, and the statistics of its letters.

use bytemuck::Zeroable;

use super::sample::{FIRST_SYMBOL, START, STOP, Sample};
use super::tree::{ACCEPT, Node, REJECT, Red, Sizes, Tree, UNDECIDED, URN, score_of};
use crate::learner::statistics::nats::ln;
use crate::learner::work::{Meter, proportion};

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    #[default]
    Start,
    Insert,
    /// These go through the nodes, and through the letters.
    Count,
    Weigh,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Plant {
    step: Step,
    /// Where the present trace has come to.
    node: u32,
    next: u32,
    /// The nodes that good traces lead to.
    reached: u32,
}

impl Plant {
    /// Does a little, and says whether there is a tree, once that is known.
    pub fn step(
        &mut self,
        sample: &mut Sample,
        tree: &mut Tree,
        meter: &mut Meter,
    ) -> Option<bool> {
        meter.charge(2);
        let index = self.next;
        self.next += 1;
        match self.step {
            Step::Start => {
                *tree.sizes = Sizes { nodes: 0, states: 1, changes: 0 };
                add_leaf(ACCEPT, tree).state = 0;
                tree.reds[0u32] = Red { node: 0, votes: 0 };
                (self.step, self.next) = (Step::Insert, 0);
            }
            Step::Insert if tree.sizes.nodes + 2 > tree.nodes.len() => return Some(false),
            Step::Insert if index < sample.shape.events => self.insert(index, sample, tree, meter),
            Step::Insert => (self.step, self.next) = (Step::Count, 1),
            Step::Count if index < tree.sizes.nodes => {
                let node = tree.node(index);
                sample.letters[node.letter].nodes += u32::from(node.is_sure());
                self.reached += u32::from(node.count > 0);
            }
            Step::Count => (self.step, self.next) = (Step::Weigh, 0),
            Step::Weigh if index < sample.shape.letters => {
                meter.charge(4 + sample.shape.letters / 4);
                let letters = (0..sample.shape.letters as u16).filter(|&other| {
                    other == index as u16 || sample.are_rivals(index as u16, other)
                });
                let rivals = letters.map(|letter| sample.letters[letter].nodes).sum();
                let letter = &mut sample.letters[index];
                letter.surprise = score_of(ln(rivals) - ln(letter.nodes));
                // The urn draws a request, or the end of a good trace.
                let drawn = if index < FIRST_SYMBOL.into() { letter.nodes } else { rivals };
                letter.weight = proportion(URN, drawn, self.reached).max(1);
            }
            Step::Weigh => return Some(true),
        }
        None
    }

    fn insert(&mut self, index: u32, sample: &Sample, tree: &mut Tree, meter: &mut Meter) {
        let (event, is_good) = (sample.events[index], index < sample.shape.good);
        let weight = if is_good { event.weight.into() } else { 0 };
        match event.letter {
            START => self.node = 0,
            STOP if !is_good => _ = reach(self.node, REJECT, 0, tree, meter),
            STOP if weight > 0 => _ = reach(self.node, ACCEPT, weight, tree, meter),
            STOP => {}
            letter @ FIRST_SYMBOL.. => self.node = reach(self.node, letter, weight, tree, meter),
        }
        if is_good && sample.shape.open_ended {
            reach(self.node, ACCEPT, 0, tree, meter);
        }
    }
}

fn add_leaf<'t>(letter: u16, tree: &'t mut Tree) -> &'t mut Node {
    let node = &mut tree.nodes[tree.sizes.nodes];
    tree.sizes.nodes += 1;
    *node = Node { letter, state: UNDECIDED, ..Node::zeroed() };
    node
}

/// Adds `weight` passages from `parent` to its child, which is made if need be.
fn reach(parent: u32, letter: u16, weight: u32, tree: &mut Tree, meter: &mut Meter) -> u32 {
    let mut child = tree.child(parent, letter, meter);
    tree.nodes[parent].visits += weight;
    if child == 0 {
        child = tree.sizes.nodes;
        let sibling = core::mem::replace(&mut tree.nodes[parent].child, child);
        add_leaf(letter, tree).sibling = sibling;
    }
    tree.nodes[child].count += weight;
    child
}
