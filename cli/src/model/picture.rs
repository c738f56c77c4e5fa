//! What a picture of an automaton shows, whichever program draws it.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::{Edge, Model};
use crate::console::count;

/// The most arrows in a picture. Nobody can follow more, and their layout takes minutes.
const MAX_ARROWS: usize = 500;
/// The most lines of text on an arrow.
const MAX_LINES: usize = 12;
/// Short names share a line up to this many characters.
const LINE_WIDTH: usize = 16;

pub struct Picture<'a> {
    model: &'a Model,
    /// The edges from one state to another.
    bundles: BTreeMap<(usize, usize), Vec<&'a Edge>>,
    /// The traffic of the busiest of those.
    heaviest: u64,
}

/// All edges from one state to another.
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub lines: Vec<String>,
    pub look: Look,
}

#[derive(Clone, Copy)]
pub struct Look {
    /// In points, if the traffic is known.
    pub width: Option<f64>,
    /// Whether it rests on thin evidence alone.
    pub thin: bool,
}

impl<'a> Picture<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut bundles = BTreeMap::<_, Vec<_>>::new();
        for (state, edge) in model.edges() {
            bundles.entry((state, edge.target.into())).or_default().push(edge);
        }
        let heaviest = bundles.values().filter_map(|edges| traffic(edges)).max().unwrap_or(0);
        Self { model, bundles, heaviest }
    }

    /// Whether to lay it out from left to right. Long names and long paths read better downwards.
    pub fn runs_across(&self) -> bool {
        self.model.rows.len() <= 12 && self.model.symbols.names().all(|n| n.len() <= LINE_WIDTH)
    }

    pub fn arrows(&self) -> Result<Vec<Arrow>> {
        ensure!(
            self.bundles.len() <= MAX_ARROWS,
            "a picture of {} would be unreadable, and the most is {MAX_ARROWS}; \
             write a .dot file and lay it out with Graphviz's sfdp",
            count(self.bundles.len(), "arrow")
        );
        let arrow = |(&(from, to), edges): (_, &Vec<_>)| Arrow {
            from,
            to,
            lines: self.lines(edges),
            look: self.look(edges),
        };
        Ok(self.bundles.iter().map(arrow).collect())
    }

    pub fn look(&self, edges: &[&Edge]) -> Look {
        let share = traffic(edges).map(|traffic| traffic as f64 / self.heaviest.max(1) as f64);
        Look {
            width: share.map(|share| 0.6 + 3.4 * share.sqrt()),
            thin: edges.iter().all(|edge| edge.thin),
        }
    }

    /// The names on an arrow, the busiest first.
    fn lines(&self, edges: &[&Edge]) -> Vec<String> {
        let mut edges = edges.to_vec();
        edges.sort_by_key(|edge| std::cmp::Reverse(edge.count));
        let mut lines = Vec::<String>::new();
        for (shown, edge) in edges.iter().enumerate() {
            let name = self.model.symbols.label(edge.symbol);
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
}

fn traffic(edges: &[&Edge]) -> Option<u64> {
    edges.iter().filter_map(|edge| edge.count).reduce(u64::saturating_add)
}
