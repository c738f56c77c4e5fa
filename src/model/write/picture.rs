//! What a picture of a model shows, whichever program draws it.

use core::cmp::Reverse;

use bytemuck::{Pod, Zeroable};

use super::out::Out;
use crate::memory::{Arena, Cells};
use crate::model::view::{Mode, Model, Transition};
use crate::{Error, Result, State};

/// The most arrows in a picture, with the one that marks the start. Nobody can follow more, and
/// Mermaid draws no more.
pub const MAX_ARROWS: usize = 500;
/// The most lines of text on an arrow.
const MAX_LINES: usize = 12;
/// Short names share a line up to this many bytes.
const LINE_WIDTH: usize = 16;
/// In a large picture, a state with no way out and this many arrows in is drawn anew for each.
const CROWDED_EXIT: usize = 4;
/// The most states in a picture whose paths are short enough to run across a page.
const SMALL: usize = 12;

pub struct Picture<'a> {
    pub model: &'a Model<'a>,
    /// The busiest first, so that a layout follows the traffic.
    bundles: &'a [Bundle],
    min_count: u32,
    /// How many edges are left out.
    pub hidden: usize,
    /// Whether to lay it out from left to right.
    pub runs_across: bool,
    /// A stream has none, so all its busy edges are shown, whatever leads to them.
    pub has_start: bool,
}

/// All edges that are shown from one state to another.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bundle {
    from: State,
    to: State,
    traffic: u32,
    /// How many of them do not rest on thin evidence.
    firm: u32,
}

/// A state, or one of its copies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Circle {
    pub state: State,
    /// The state that this copy stands beside.
    pub beside: Option<State>,
}

#[derive(Clone, Copy)]
pub struct Look {
    /// From 0 for no traffic to 100 for the heaviest, if the traffic is known.
    pub weight: Option<u32>,
    /// Whether it rests on thin evidence alone.
    pub thin: bool,
}

/// A part of a label that each format writes in its own way.
pub enum Piece<'a> {
    Name(&'a str),
    Break,
}

impl<'a> Picture<'a> {
    pub fn memory_for(model: &Model) -> usize {
        Arena::bytes_for::<Bundle>(Self::capacity(model))
    }

    fn capacity(model: &Model) -> usize {
        model.dfa.edge_count().min(MAX_ARROWS - 1)
    }

    /// Leaves out the edges that were taken fewer than `min_count` times, and what only they
    /// lead to.
    pub fn new(model: &'a Model<'a>, min_count: u32, mut arena: Arena<'a>) -> Result<Self> {
        let mut picture = Self {
            model,
            bundles: &[],
            min_count: if model.has_counts() { min_count } else { 0 },
            hidden: model.dfa.edge_count(),
            runs_across: is_small(model) && !has_long_names(model),
            has_start: model.mode != Mode::Stream,
        };
        // The bundles so far are also the queue of a breadth-first search.
        let bundles: &mut [Bundle] = arena.take(Self::capacity(model))?;
        let (mut state, mut followed, mut len) = (Some(0), 0, 0);
        while let Some(from) = state {
            let first = len;
            for edge in picture.shown(from) {
                let at = (first..len).find(|&at| bundles.at(at).to == edge.target).unwrap_or(len);
                let bundle = bundles.get_mut(at).ok_or(Error::PictureTooLarge)?;
                if at == len {
                    *bundle = Bundle { from, to: edge.target, traffic: 0, firm: 0 };
                    len += 1;
                }
                bundle.traffic = bundle.traffic.saturating_add(edge.count);
                bundle.firm += u32::from(!edge.is_thin());
                picture.hidden = picture.hidden.saturating_sub(1);
            }
            if !picture.has_start {
                state = Some(from + 1).filter(|next| model.states().contains(next));
                continue;
            }
            let is_done = |state| (0..len).any(|at| bundles.at(at).from == state);
            let next = (followed..len).find(|&at| !is_done(bundles.at(at).to));
            (state, followed) = (next.map(|at| bundles.at(at).to), next.map_or(len, |at| at + 1));
        }
        let bundles = bundles.get_mut(..len).unwrap_or_default();
        sort(bundles, |bundle| (Reverse(bundle.traffic), bundle.from, bundle.to));
        Ok(Self { bundles, ..picture })
    }

    /// In the order of their states.
    pub fn circles(&self) -> impl Iterator<Item = Circle> {
        let sources = self.bundles.iter().map(|bundle| bundle.from);
        let first = sources.clone().chain(self.bundles.iter().map(|bundle| bundle.to)).min();
        let first = first.filter(|_| !self.has_start).unwrap_or(0);
        // Only a state that has no way out has copies, so each is the end of some arrow.
        let from = move |least: Circle| {
            let later = self.bundles.iter().filter(|bundle| bundle.to >= least.state);
            let state = later.clone().map(|bundle| bundle.to).filter(|&to| to > least.state).min();
            let nearest = later.filter(|bundle| bundle.to <= state.unwrap_or(least.state));
            let ends =
                nearest.map(|bundle| self.head(bundle)).chain(sources.clone().map(Circle::of));
            ends.filter(|&circle| circle > least).min()
        };
        core::iter::successors(Some(Circle::of(first)), move |&last| from(last))
    }

    /// The two ends and the look of each.
    pub fn arrows(&self) -> impl Iterator<Item = ([Circle; 2], Look)> {
        let heaviest = self.bundles.first().map_or(0, |bundle| bundle.traffic);
        self.bundles.iter().map(move |bundle| {
            let look = Look::new(bundle.traffic.into(), heaviest.into(), bundle.firm == 0);
            ([Circle::of(bundle.from), self.head(bundle)], look)
        })
    }

    /// Writes the names on an arrow, the busiest first.
    pub fn label(&self, [from, to]: [Circle; 2], out: &mut Out, put: &dyn Fn(&mut Out, Piece)) {
        let edges = self.shown(from.state).filter(|edge| edge.target == to.state);
        let keys = edges.map(|edge| (Reverse(edge.count), edge.symbol));
        let after = |last: &_| keys.clone().filter(|key| key > last).min();
        let (mut lines, mut width) = (0, 0);
        for (shown, (_, symbol)) in core::iter::successors(keys.clone().min(), after).enumerate() {
            let name = self.model.name(symbol);
            if shown > 0 && width + 2 + name.len() <= LINE_WIDTH {
                out.text(", ");
                width += 2 + name.len();
            } else {
                if shown > 0 {
                    put(out, Piece::Break);
                }
                if lines == MAX_LINES {
                    out.text("… and ").number((keys.clone().count() - shown) as u32).text(" more");
                    return;
                }
                (lines, width) = (lines + 1, name.len());
            }
            put(out, Piece::Name(&name));
        }
    }

    /// Says what has been left out.
    pub fn caption<'o, 'w>(&self, out: &'o mut Out<'w>) -> &'o mut Out<'w> {
        out.text("Not shown: ").count(self.hidden, "edge");
        out.text(" on paths taken fewer than ").number(self.min_count).text(" times")
    }

    fn shown(&self, state: State) -> impl Iterator<Item = Transition> + Clone + use<'a> {
        let (model, min_count) = (self.model, self.min_count);
        model.row(state).filter(move |&edge| model.is_busy(edge, min_count))
    }

    /// The circle that a bundle points at.
    fn head(&self, bundle: &Bundle) -> Circle {
        let is_crowded_exit = !self.runs_across
            && self.model.dfa.edges(bundle.to).len() == 0
            && self
                .bundles
                .iter()
                .filter(|other| other.to == bundle.to)
                .nth(CROWDED_EXIT - 1)
                .is_some();
        Circle { state: bundle.to, beside: is_crowded_exit.then_some(bundle.from) }
    }
}

/// An insertion sort. There are few bundles, and the sorts of `core` can panic.
fn sort<K: Ord>(bundles: &mut [Bundle], key: impl Fn(&Bundle) -> K) {
    for end in 1..bundles.len() {
        let (moved, mut at) = (bundles.at(end), end);
        while at > 0 && key(&bundles.at(at - 1)) > key(&moved) {
            bundles.put(at, bundles.at(at - 1));
            at -= 1;
        }
        bundles.put(at, moved);
    }
}

impl Circle {
    pub fn of(state: State) -> Self {
        Self { state, beside: None }
    }

    /// Writes its identifier.
    pub fn write<'o, 'w>(self, out: &'o mut Out<'w>) -> &'o mut Out<'w> {
        self.beside
            .into_iter()
            .fold(out.text("s").number(self.state), |out, other| out.text("_").number(other))
    }
}

impl Look {
    /// The weight goes with the square root of the traffic.
    pub fn new(traffic: u64, heaviest: u64, thin: bool) -> Self {
        let share = (traffic * 100 * 100).checked_div(heaviest);
        let root = |share: u64| (1..=100u32).take_while(|n| n * n <= share as u32).count() as u32;
        Self { weight: share.map(root), thin }
    }

    /// In tenths of a point, from 6 to 40.
    pub fn width(self) -> Option<u32> {
        self.weight.map(|weight| 6 + (34 * weight + 50) / 100)
    }
}

pub fn is_small(model: &Model) -> bool {
    model.dfa.states() <= SMALL
}

pub fn has_long_names(model: &Model) -> bool {
    model.names.iter().any(|name| name.len() > LINE_WIDTH)
}
