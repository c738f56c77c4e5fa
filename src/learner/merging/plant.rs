//! Building the prefix tree of the log, and the statistics of its letters.

use bytemuck::Zeroable;

use super::room::Room;
use super::score::{
    BAD, FIRST_SYMBOL, GOOD, Letter, Score, at_own_rate, draws, score_of, times, whole_urn,
};
use super::tree::{Node, Red, Sizes, Tree, UNDECIDED};
use crate::State;
use crate::learner::construction::requests::Requests;
use crate::learner::construction::weights::Weights;
use crate::learner::statistics::nats::ln;
use crate::learner::store::graph::{BEGIN, Graph, NOWHERE, ORIGIN};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::Text;
use crate::learner::store::token::Token;
use crate::learner::work::{Meter, proportion};

/// With more passages than this, a score could overflow.
const MOST_PASSAGES: u32 = 1 << 22;

/// What the tree is built from.
pub(super) struct Sample<'w, 'a> {
    pub text: &'w Text<'a>,
    pub graph: &'w Graph<'a>,
    pub requests: &'w Requests<'a>,
    pub weights: &'w Weights,
    pub open_ended: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    #[default]
    Start,
    Header,
    Skip,
    Insert,
    /// These go through the letters, or through the nodes.
    Clear,
    Count,
    Group,
    Weigh,
    Sum,
    /// This goes through the lengths.
    Lengths,
    /// The sample does not fit, or has a gap.
    Failed,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(C)]
pub(super) struct Plant {
    step: Step,
    /// A trace with this label and weight has come to a node, by so many symbols.
    label: u16,
    weight: u32,
    node: u32,
    length: u32,
    place: u32,
    next: u32,
    /// One more than the highest letter.
    letters: u32,
    /// The weights of the good traces and of their symbols, and the nodes that they lead to.
    traces: u32,
    symbols: u32,
    reached: u32,
    /// The log likelihood of the labels and responses of all nodes, before any merge.
    pub labels: Score,
    /// By how much the good traces are likelier as words of their lengths, with symbols at random,
    /// than as walks through the bare tree.
    pub at_random: Score,
}

impl Plant {
    /// Does a little, and says whether there is a tree, once that is known.
    #[inline(never)]
    pub fn step(&mut self, sample: &Sample, room: &mut Room, meter: &mut Meter) -> Option<bool> {
        let (text, tree, index) = (sample.text, &mut room.tree, self.next);
        text.charge(2, meter);
        self.next = index.wrapping_add(1);
        let (is_letter, is_node) = (index < self.letters, index < tree.sizes.nodes);
        match self.step {
            Step::Start => {
                *tree.sizes = Sizes { nodes: 0, states: 1, changes: 0 };
                add_leaf(GOOD, sample.graph.target(ORIGIN, BEGIN), tree).state = 0;
                (tree.reds[0u32], self.letters) = (Red { node: 0, votes: 0 }, FIRST_SYMBOL.into());
                room.lengths.clear();
                self.step = Step::Header;
            }
            Step::Header if self.place < text.len() => self.step = self.begin(sample),
            Step::Skip if text.skip(&mut self.place) => self.step = Step::Header,
            Step::Skip => {}
            Step::Insert => self.step = self.insert(sample, room, meter),
            Step::Clear if is_letter => tree.letters[index] = Letter::default(),
            Step::Count if is_node => self.count(index, tree),
            Step::Group if is_letter => group(index, sample.requests, tree, meter),
            Step::Weigh if is_letter => self.weigh(index, tree, meter),
            Step::Sum if is_node => {
                let node = tree.node(index);
                let weight = tree.letter(node.letter).weight.into();
                self.add(score_of(draws(whole_urn(), node.visits) - draws(weight, node.count)));
            }
            Step::Lengths if index < room.lengths.len() && !sample.open_ended => {
                self.add(at_own_rate(room.lengths[index], self.traces));
            }
            Step::Header => (self.step, self.next) = (Step::Clear, 0),
            Step::Clear => (self.step, self.next) = (Step::Count, 1),
            Step::Count => (self.step, self.next) = (Step::Group, 0),
            Step::Group => (self.step, self.next) = (Step::Weigh, 0),
            Step::Weigh => (self.step, self.next) = (Step::Sum, 0),
            Step::Sum => (self.step, self.next) = (Step::Lengths, 0),
            Step::Lengths => return Some(true),
            Step::Failed => return Some(false),
        }
        None
    }

    fn add(&mut self, at_random: Score) {
        self.at_random = self.at_random.wrapping_add(at_random);
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn begin(&mut self, sample: &Sample) -> Step {
        let header = Header::at(sample.text, &mut self.place);
        (self.label, self.weight, self.node, self.length) = (BAD, 0, 0, 0);
        match header.kind {
            Kind::Trace => (self.label, self.weight) = (GOOD, sample.weights.of(&header)),
            Kind::Bad => {}
            Kind::Request => return Step::Skip,
            Kind::Fragment | Kind::AfterGap => return Step::Failed,
        }
        Step::Insert
    }

    /// Takes the next token of a trace.
    #[cfg_attr(target_os = "none", inline(never))]
    fn insert(&mut self, sample: &Sample, room: &mut Room, meter: &mut Meter) -> Step {
        let (tree, node, weight) = (&mut room.tree, self.node, self.weight);
        if tree.sizes.nodes + 2 > tree.nodes.len() || self.symbols + self.traces > MOST_PASSAGES {
            return Step::Failed;
        } else if sample.open_ended && self.label == GOOD {
            reach(node, GOOD, 0, tree, meter);
        }
        match sample.text.token(&mut self.place) {
            Token::Cut if self.label == GOOD => Step::Header,
            Token::END | Token::Cut => {
                reach(node, self.label, weight, tree, meter);
                let last = room.lengths.len() - 1;
                room.lengths[last.min(self.length)] += weight;
                self.traces += weight;
                Step::Header
            }
            Token::Symbol(symbol)
                if u32::from(symbol) + u32::from(FIRST_SYMBOL) < tree.letters.len() =>
            {
                let (letter, guide) =
                    (symbol + FIRST_SYMBOL, sample.graph.target(tree.node(node).guide, symbol));
                self.node = reach(node, letter, weight, tree, meter);
                tree.nodes[self.node].guide = guide;
                self.letters = self.letters.max(u32::from(letter) + 1);
                (self.symbols, self.length) = (self.symbols + weight, self.length + 1);
                Step::Insert
            }
            _ => Step::Failed,
        }
    }

    #[inline(always)]
    fn count(&mut self, index: u32, tree: &mut Tree) {
        let node = &tree.nodes[index];
        let letter = &mut tree.letters[node.letter];
        letter.nodes += u32::from(node.is_sure());
        letter.passages += node.count;
        self.reached += u32::from(node.count > 0);
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn weigh(&mut self, index: u32, tree: &mut Tree, meter: &mut Meter) {
        meter.charge(4 + self.letters / 4);
        let (Letter { nodes, passages, group, .. }, mut rivals) = (tree.letters[index], 0);
        for other in (0..self.letters).map(|other| &tree.letters[other]) {
            rivals += if other.group == group { other.nodes } else { 0 };
        }
        // The urn draws a request, or the end of a good trace.
        let is_label = index < FIRST_SYMBOL.into();
        let weight = proportion(whole_urn(), if is_label { nodes } else { rivals }, self.reached);
        let (letter, surprise) = (&mut tree.letters[index], ln(rivals) - ln(nodes));
        (letter.surprise, letter.weight) =
            (times(1, surprise), weight.clamp(1, u16::MAX.into()) as u16);
        self.labels = self.labels.wrapping_sub(times(nodes, surprise));
        if !is_label {
            self.add(times(passages, ln(passages) - ln(self.symbols) + surprise));
        }
    }
}

/// Gives a letter the group of its first rival.
#[cfg_attr(target_os = "none", inline(never))]
fn group(index: u32, requests: &Requests, tree: &mut Tree, meter: &mut Meter) {
    meter.charge(index / 4);
    tree.letters[index].group = match (index as u16).checked_sub(FIRST_SYMBOL) {
        None => GOOD,
        Some(symbol) => {
            let request = requests.of(symbol);
            let is_rival = |&other: &u16| request > 0 && requests.of(other) == request;
            (0..symbol).find(is_rival).unwrap_or(symbol) + FIRST_SYMBOL
        }
    };
}

#[cfg_attr(target_os = "none", inline(never))]
fn add_leaf<'t>(letter: u16, guide: State, tree: &'t mut Tree) -> &'t mut Node {
    let node = &mut tree.nodes[tree.sizes.nodes];
    tree.sizes.nodes += 1;
    *node = Node { letter, guide, child: 0, sibling: 0, state: UNDECIDED, count: 0, visits: 0 };
    node
}

/// Adds `weight` passages from `parent` to its child, which is made if need be.
fn reach(parent: u32, letter: u16, weight: u32, tree: &mut Tree, meter: &mut Meter) -> u32 {
    let mut child = tree.child(parent, letter, meter);
    let above = &mut tree.nodes[parent];
    above.visits += weight;
    if child == 0 {
        child = tree.sizes.nodes;
        let sibling = core::mem::replace(&mut above.child, child);
        add_leaf(letter, NOWHERE, tree).sibling = sibling;
    }
    tree.nodes[child].count += weight;
    child
}
