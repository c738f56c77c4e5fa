//! A small model as a regular expression, by the elimination of states.
//!
//! It is a POSIX extended expression that matches the lines of the accepted traces, so `grep -E`
//! can check a file with it.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::owned::Model;
use crate::symbols::EMPTY_TRACE;
use crate::text::count;

/// The longest expression. Its length can grow exponentially with the states.
const MAX_BYTES: usize = 10_000;

/// Any one of some sequences, which may be none.
#[derive(Clone, Default)]
struct Choice(Vec<String>);

impl Choice {
    /// As a factor of a sequence.
    fn factor(&self) -> String {
        let filled: Vec<_> =
            self.0.iter().filter(|option| !option.is_empty()).map(|option| &**option).collect();
        match (&filled[..], filled.len() < self.0.len()) {
            ([], _) => String::new(),
            ([only], false) => (*only).into(),
            (_, false) => format!("({})", filled.join("|")),
            (_, true) => format!("({})?", filled.join("|")),
        }
    }

    /// As the factor that repeats it. A loop is never empty.
    fn repeated(&self) -> String {
        format!("({})*", self.0.join("|"))
    }

    fn len(&self) -> usize {
        self.0.iter().map(|option| option.len() + 1).sum()
    }
}

/// An automaton whose edges read expressions.
#[derive(Default)]
struct Graph {
    edges: BTreeMap<(usize, usize), Choice>,
    /// The length of all of them. Each ends up in the result, so this is a lower bound on that.
    bytes: usize,
}

pub fn write(model: &Model) -> Result<String> {
    // A first symbol has no blank before it, so the start is a state of its own.
    let view = model.view();
    let (start, end) = (view.dfa().states(), view.dfa().states() + 1);
    let mut graph = Graph::default();
    for edge in view.transitions() {
        let word = escape(&model.symbols.word(edge.symbol));
        graph.add(edge.source.into(), edge.target.into(), format!(" {word}"))?;
        if edge.source == 0 {
            graph.add(start, edge.target.into(), word)?;
        }
    }
    for state in view.states().filter(|&state| view.dfa().is_accepting(state)) {
        graph.add(state.into(), end, String::new())?;
        if state == 0 {
            graph.add(start, end, EMPTY_TRACE.into())?;
        }
    }
    let mut left: Vec<_> = (0..start).collect();
    while let Some(at) = graph.cheapest(&left, end) {
        graph.eliminate(left.swap_remove(at))?;
    }
    // With no way to the end, no line must match, and none has a character before its start.
    Ok(graph.edges.get(&(start, end)).map_or(".^\n".into(), |all| format!("^{}$\n", all.factor())))
}

impl Graph {
    fn add(&mut self, from: usize, to: usize, sequence: String) -> Result<()> {
        self.bytes += sequence.len() + 1;
        self.edges.entry((from, to)).or_default().0.push(sequence);
        ensure!(
            self.bytes <= MAX_BYTES,
            "the regular expression would have over {}; make the model smaller with --prune N",
            count(MAX_BYTES, "byte")
        );
        Ok(())
    }

    /// The rank in `states` of the one whose elimination adds least text.
    fn cheapest(&self, states: &[usize], highest: usize) -> Option<usize> {
        // For each state: the number and the length of its edges in and out, and its loop.
        let mut sums = vec![[0i64; 5]; highest + 1];
        for (&(from, to), choice) in &self.edges {
            let length = choice.len() as i64;
            if from == to {
                sums[from][4] = length;
            } else {
                (sums[to][0], sums[to][1]) = (sums[to][0] + 1, sums[to][1] + length);
                (sums[from][2], sums[from][3]) = (sums[from][2] + 1, sums[from][3] + length);
            }
        }
        (0..states.len()).min_by_key(|&at| {
            let [ins, text_in, outs, text_out, looped] = sums[states[at]];
            text_in * (outs - 1) + text_out * (ins - 1) + looped * (ins * outs - 1)
        })
    }

    fn eliminate(&mut self, state: usize) -> Result<()> {
        let touches = |((from, to), _): &((usize, usize), Choice)| *from == state || *to == state;
        let (mut near, far): (BTreeMap<_, _>, _) =
            std::mem::take(&mut self.edges).into_iter().partition(touches);
        self.edges = far;
        self.bytes -= near.values().map(Choice::len).sum::<usize>();
        let middle =
            near.remove(&(state, state)).map(|looped| looped.repeated()).unwrap_or_default();
        for ((from, _), before) in near.iter().filter(|((_, to), _)| *to == state) {
            for ((_, to), after) in near.iter().filter(|((from, _), _)| *from == state) {
                self.add(*from, *to, format!("{}{middle}{}", before.factor(), after.factor()))?;
            }
        }
        Ok(())
    }
}

fn escape(word: &str) -> String {
    let mut escaped = String::new();
    for letter in word.chars() {
        escaped.extend(r".[\()*+?{|^$".contains(letter).then_some('\\'));
        escaped.push(letter);
    }
    escaped
}
