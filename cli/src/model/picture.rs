//! What a picture of an automaton shows, whichever program draws it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Result, ensure};

use super::{Edge, Model};
use crate::console::count;

/// The most arrows in a picture. Nobody can follow more, and their layout takes minutes.
const MAX_ARROWS: usize = 500;
/// The most lines of text on an arrow.
const MAX_LINES: usize = 12;
/// Short names share a line up to this many characters.
const LINE_WIDTH: usize = 16;
/// In a large picture, a state with no way out and this many arrows in is drawn anew for each.
const CROWDED_EXIT: usize = 4;

pub struct Picture {
    pub circles: BTreeSet<Circle>,
    /// The busiest first, so that a layout follows the traffic.
    pub arrows: Vec<Arrow>,
    /// What has been left out, if anything has.
    pub caption: Option<String>,
    /// Whether to lay it out from left to right.
    pub runs_across: bool,
}

/// A state, or one of its copies. It displays as an identifier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Circle {
    pub state: usize,
    /// The state that this copy stands beside.
    pub beside: Option<usize>,
}

/// All edges from one state to another.
pub struct Arrow {
    pub from: Circle,
    pub to: Circle,
    pub lines: Vec<String>,
    pub look: Look,
}

#[derive(Clone, Copy)]
pub struct Look {
    /// From 0 for no traffic to 1 for the heaviest, if the traffic is known.
    pub weight: Option<f64>,
    /// Whether it rests on thin evidence alone.
    pub thin: bool,
}

impl Picture {
    /// Leaves out the edges that were taken fewer than `min_count` times, and what only they
    /// lead to.
    pub fn new(model: &Model, min_count: u64) -> Result<Self> {
        let mut bundles = BTreeMap::<(usize, usize), Vec<&Edge>>::new();
        let (mut reached, mut waiting) = (BTreeSet::from([0]), vec![0]);
        while let Some(state) = waiting.pop() {
            let is_shown = |edge: &&Edge| edge.count.is_none_or(|count| count >= min_count);
            for edge in model.rows[state].edges.iter().filter(is_shown) {
                let target = edge.target.into();
                bundles.entry((state, target)).or_default().push(edge);
                waiting.extend(reached.insert(target).then_some(target));
            }
        }
        let hidden = model.edges().count() - bundles.values().map(Vec::len).sum::<usize>();
        ensure!(
            bundles.len() <= MAX_ARROWS,
            "a picture of {} would be unreadable, and the most is {MAX_ARROWS}; \
             leave rare edges out with --min-count N, or write a .dot file",
            count(bundles.len(), "arrow")
        );
        let mut bundles: Vec<_> = bundles.into_iter().collect();
        bundles.sort_by_key(|(_, edges)| Reverse(traffic(edges)));
        let heaviest = bundles.first().and_then(|(_, edges)| traffic(edges));

        let runs_across = is_small(model) && !has_long_names(model);
        let is_crowded_exit = |state: usize| {
            let arrows_in = bundles.iter().filter(|((_, to), _)| *to == state);
            !runs_across && model.rows[state].edges.is_empty() && arrows_in.count() >= CROWDED_EXIT
        };
        let arrow = |&((from, to), ref edges): &(_, Vec<_>)| Arrow {
            from: Circle::of(from),
            to: Circle { state: to, beside: is_crowded_exit(to).then_some(from) },
            lines: lines(model, edges),
            look: Look::new(edges, heaviest),
        };
        let arrows: Vec<_> = bundles.iter().map(arrow).collect();
        let ends = arrows.iter().flat_map(|arrow| [arrow.from, arrow.to]);
        let caption = format!(
            "Not shown: {} on paths taken fewer than {min_count} times",
            count(hidden, "edge")
        );
        Ok(Self {
            circles: ends.chain([Circle::of(0)]).collect(),
            arrows,
            caption: (hidden > 0).then_some(caption),
            runs_across,
        })
    }
}

impl Circle {
    pub fn of(state: usize) -> Self {
        Self { state, beside: None }
    }
}

impl fmt::Display for Circle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "s{}", self.state)?;
        self.beside.map_or(Ok(()), |other| write!(f, "_{other}"))
    }
}

impl Look {
    pub fn new(edges: &[&Edge], heaviest: Option<u64>) -> Self {
        let share = |(traffic, heaviest): (u64, u64)| traffic as f64 / heaviest.max(1) as f64;
        Self {
            weight: traffic(edges).zip(heaviest).map(share).map(f64::sqrt),
            thin: edges.iter().all(|edge| edge.thin),
        }
    }

    /// In points.
    pub fn width(self) -> Option<f64> {
        self.weight.map(|weight| 0.6 + 3.4 * weight)
    }
}

/// Whether its paths are short enough to run across a page.
pub fn is_small(model: &Model) -> bool {
    model.rows.len() <= 12
}

pub fn has_long_names(model: &Model) -> bool {
    model.symbols.names().any(|name| name.len() > LINE_WIDTH)
}

/// The names on an arrow, the busiest first.
fn lines(model: &Model, edges: &[&Edge]) -> Vec<String> {
    let mut edges = edges.to_vec();
    edges.sort_by_key(|edge| Reverse(edge.count));
    let mut lines = Vec::<String>::new();
    for (shown, edge) in edges.iter().enumerate() {
        let name = model.symbols.label(edge.symbol);
        let is_full = lines.len() == MAX_LINES;
        match lines.last_mut() {
            Some(line) if line.len() + name.len() + 2 <= LINE_WIDTH => {
                *line += &format!(", {name}")
            }
            _ if is_full => {
                lines.push(format!("… and {} more", edges.len() - shown));
                break;
            }
            _ => lines.push(name),
        }
    }
    lines
}

fn traffic(edges: &[&Edge]) -> Option<u64> {
    edges.iter().filter_map(|edge| edge.count).reduce(u64::saturating_add)
}
