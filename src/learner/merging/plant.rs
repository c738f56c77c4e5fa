//! Building the prefix tree of the log, and the statistics of its letters.

use super::room::Room;
use super::score::{BAD, FIRST_SYMBOL, GOOD, Letter, at_own_rate, draws, whole_urn};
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

/// What is known of the sample before any merge, as log likelihoods.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    /// That of the labels and responses of all nodes.
    pub labels: i64,
    /// By how much the good traces are likelier as words of their lengths, with symbols at random,
    /// than as walks through the bare tree.
    pub at_random: i64,
}

#[derive(Clone, Copy, Debug, Default)]
enum Step {
    #[default]
    Start,
    Header,
    Skip,
    /// A trace with this label and weight has come to a node, by so many symbols.
    Insert {
        label: u16,
        weight: u32,
        node: u32,
        length: u32,
    },
    /// These go through the letters and the nodes, from the given one on.
    Clear(u16),
    Count(u32),
    Group(u16),
    Weigh(u16),
    Sum(u32),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Plant {
    step: Step,
    place: u32,
    /// One more than the highest letter.
    letters: u16,
    /// The weights of the good traces and of their symbols, and the nodes that they lead to.
    traces: u32,
    symbols: u32,
    reached: u32,
    pub summary: Summary,
}

impl Plant {
    /// Says whether there is a tree, once that is known. The sample may not fit, or have a gap.
    #[inline(never)]
    pub fn run(&mut self, sample: &Sample, room: &mut Room, meter: &mut Meter) -> Option<bool> {
        while meter.tick() {
            sample.text.charge(1, meter);
            let tree = &mut room.tree;
            self.step = match self.step {
                Step::Start => {
                    tree.nodes[0u32] =
                        Node { state: 0, ..leaf(GOOD, sample.graph.target(ORIGIN, BEGIN)) };
                    tree.reds[0u32] = Red { node: 0, votes: 0 };
                    (*tree.sizes, self.letters) =
                        (Sizes { nodes: 1, states: 1, changes: 0 }, FIRST_SYMBOL);
                    room.lengths.items.fill(0);
                    Step::Header
                }
                Step::Header if self.place >= sample.text.len() => Step::Clear(0),
                Step::Header => match Header::at(sample.text, &mut self.place) {
                    header @ Header { kind: Kind::Trace, .. } => Step::Insert {
                        label: GOOD,
                        weight: sample.weights.of(&header),
                        node: 0,
                        length: 0,
                    },
                    Header { kind: Kind::Bad, .. } => {
                        Step::Insert { label: BAD, weight: 0, node: 0, length: 0 }
                    }
                    Header { kind: Kind::Request, .. } => Step::Skip,
                    _ => return Some(false),
                },
                Step::Skip if sample.text.skip(&mut self.place) => Step::Header,
                Step::Skip => Step::Skip,
                Step::Insert { .. } => match self.insert(sample, room, meter) {
                    Some(step) => step,
                    None => return Some(false),
                },
                Step::Clear(letter) if letter < self.letters => {
                    tree.letters[letter] = Letter::default();
                    Step::Clear(letter + 1)
                }
                Step::Clear(_) => Step::Count(1),
                Step::Count(index) if index < tree.sizes.nodes => {
                    let node = *tree.node(index);
                    let letter = &mut tree.letters[node.letter];
                    letter.nodes += u32::from(node.is_sure());
                    letter.passages += node.count;
                    self.reached += u32::from(node.count > 0);
                    Step::Count(index + 1)
                }
                Step::Count(_) => Step::Group(0),
                Step::Group(letter) if letter < self.letters => {
                    let request = |letter: u16| sample.requests.of(letter - FIRST_SYMBOL);
                    let is_rival = |&other: &u16| {
                        request(other).is_some() && request(other) == request(letter)
                    };
                    let group = if letter == BAD {
                        GOOD
                    } else {
                        (FIRST_SYMBOL..letter).find(is_rival).unwrap_or(letter)
                    };
                    tree.letters[letter].group = group;
                    meter.charge(u32::from(letter) / 4);
                    Step::Group(letter + 1)
                }
                Step::Group(_) => Step::Weigh(0),
                Step::Weigh(letter) if letter < self.letters => {
                    self.weigh(letter, tree);
                    meter.charge(4 + u32::from(self.letters) / 4);
                    Step::Weigh(letter + 1)
                }
                Step::Weigh(_) => Step::Sum(0),
                Step::Sum(index) if index < tree.sizes.nodes => {
                    let node = tree.node(index);
                    let weight = tree.letter(node.letter).weight.into();
                    self.summary.at_random -=
                        draws(weight, node.count) - draws(whole_urn(), node.visits);
                    meter.charge(2);
                    Step::Sum(index + 1)
                }
                Step::Sum(_) => {
                    let lengths =
                        room.lengths.items.iter().map(|&count| at_own_rate(count, self.traces));
                    self.summary.at_random += if sample.open_ended { 0 } else { lengths.sum() };
                    meter.charge(2 * room.lengths.len());
                    return Some(true);
                }
            };
        }
        None
    }

    /// Takes the next token of a trace. None if there is no room for it.
    fn insert(&mut self, sample: &Sample, room: &mut Room, meter: &mut Meter) -> Option<Step> {
        let Step::Insert { label, weight, node, length } = self.step else { return None };
        let tree = &mut room.tree;
        if tree.sizes.nodes + 2 > tree.nodes.len() || self.symbols + self.traces > MOST_PASSAGES {
            return None;
        } else if sample.open_ended && label == GOOD {
            reach(node, (GOOD, NOWHERE), 0, tree, meter);
        }
        match sample.text.token(&mut self.place) {
            Token::Symbol(symbol)
                if u32::from(symbol) + u32::from(FIRST_SYMBOL) < tree.letters.len() =>
            {
                let (letter, from) = (symbol + FIRST_SYMBOL, tree.node(node).guide);
                let guide = if from == NOWHERE { from } else { sample.graph.target(from, symbol) };
                let node = reach(node, (letter, guide), weight, tree, meter);
                (self.letters, self.symbols) =
                    (self.letters.max(letter + 1), self.symbols + weight);
                return Some(Step::Insert { label, weight, node, length: length + 1 });
            }
            Token::Cut if label == GOOD => {}
            Token::END | Token::Cut => {
                reach(node, (label, NOWHERE), weight, tree, meter);
                let last = room.lengths.len() - 1;
                room.lengths[last.min(length)] += weight;
                self.traces += weight;
            }
            _ => return None,
        }
        Some(Step::Header)
    }

    fn weigh(&mut self, index: u16, tree: &mut Tree) {
        let own = *tree.letter(index);
        let letters = tree.letters.items.iter().take(self.letters.into());
        let group: u32 =
            letters.filter(|other| other.group == own.group).map(|other| other.nodes).sum();
        // The urn draws a request, or the end of a good trace.
        let drawn = if index < FIRST_SYMBOL { own.nodes } else { group };
        let weight = proportion(whole_urn(), drawn, self.reached);
        let letter = &mut tree.letters[index];
        (letter.surprise, letter.weight) =
            (ln(group) - ln(own.nodes), weight.clamp(1, u16::MAX.into()) as u16);
        self.summary.labels += at_own_rate(own.nodes, group);
        if index >= FIRST_SYMBOL {
            self.summary.at_random += at_own_rate(own.passages, self.symbols)
                + i64::from(own.passages) * i64::from(letter.surprise);
        }
    }
}

fn leaf(letter: u16, guide: State) -> Node {
    Node { letter, guide, child: 0, sibling: 0, state: UNDECIDED, count: 0, visits: 0 }
}

/// Adds `weight` passages from `parent` to its child, which is made if need be.
fn reach(
    parent: u32,
    (letter, guide): (u16, State),
    weight: u32,
    tree: &mut Tree,
    meter: &mut Meter,
) -> u32 {
    let mut child = tree.child(parent, letter, meter);
    let above = &mut tree.nodes[parent];
    above.visits += weight;
    if child == 0 {
        child = tree.sizes.nodes;
        let sibling = core::mem::replace(&mut above.child, child);
        tree.nodes[child] = Node { sibling, ..leaf(letter, guide) };
        tree.sizes.nodes += 1;
    }
    tree.nodes[child].count += weight;
    child
}
