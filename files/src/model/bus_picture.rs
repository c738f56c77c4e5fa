//! A picture of a bus: each identifier with its timing, and the machine of each field in its payloads.

use std::fmt::Write;

use foldhash::HashSet;
use posigram::model::{Counter, Cycle};

use super::owned::Model;

/// A machine with more values than this shows only its first few and its last.
const MOST_VALUES: usize = 8;

const STYLE: &str = r##"  graph [rankdir=LR, nodesep="0.15", ranksep="0.22", pad="0.1"];
  node [shape=circle, fontname="Helvetica", fontsize="10", margin="0.02", width="0.3"];
  node [style=filled, fillcolor="#e8eef7", color="#33475b"];
  edge [arrowsize="0.6", color="#33475b"];
"##;

/// One identifier.
struct Card {
    lines: Vec<String>,
    machines: Vec<Machine>,
    is_protected: bool,
}

/// Values that follow one another, and the steps back from one to an earlier one.
struct Machine {
    values: Vec<String>,
    returns: Vec<(usize, usize)>,
}

impl Machine {
    fn of_counter(counter: Counter) -> Self {
        let mut counts = vec![counter.first];
        let again = loop {
            let next = counter.after(counts[counts.len() - 1]);
            match counts.iter().position(|&count| count == next) {
                Some(again) => break again,
                None => counts.push(next),
            }
        };
        let mut values = Vec::from_iter(counts.iter().map(|&it| counter.value(it).to_string()));
        if values.len() > MOST_VALUES {
            values.splice(3..values.len() - 1, ["…".into()]);
        }
        let last = values.len() - 1;
        let may_end = |&at: &usize| at > 0 && counter.step == 1 && counts[at] >= counter.end;
        let early = (0..last).filter(may_end).map(|at| (at, 0));
        Self { returns: early.chain([(last, again.min(3))]).collect(), values }
    }

    fn of_cycle(cycle: Cycle) -> Self {
        let value = |byte: &u8| (byte >> cycle.mask.trailing_zeros()).to_string();
        let values = Vec::from_iter(cycle.round().iter().map(value));
        Self { returns: Vec::from_iter(values.len().checked_sub(1).map(|last| (last, 0))), values }
    }
}

/// Those with a machine come first.
fn cards(model: &Model, min_count: u32) -> Vec<Card> {
    let view = model.view();
    let busy = view.transitions().filter(|&edge| view.is_busy(edge, min_count));
    let busy = HashSet::from_iter(busy.map(|edge| edge.symbol));
    let busy = model.used_symbols().into_iter().filter(|symbol| busy.contains(symbol));
    let mut cards = Vec::from_iter(busy.map(|symbol| {
        let payload = view.payload(symbol);
        let counter = (payload.counter.mask != 0).then(|| Machine::of_counter(payload.counter));
        let cycle = (payload.cycle.mask != 0).then(|| Machine::of_cycle(payload.cycle));
        Card {
            lines: [vec![model.symbols.label(symbol)], model.rules(symbol)].concat(),
            machines: counter.into_iter().chain(cycle).collect(),
            is_protected: payload.has_fields() || model.is_timed(symbol),
        }
    }));
    cards.sort_by_key(|card| card.machines.is_empty());
    cards
}

/// Neither format gives a meaning to a numeric code, such as `&#60;`.
fn escape(text: &str, mark: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " ,".contains(letter);
    let code = |letter: char| format!("{mark}{};", u32::from(letter));
    text.chars().map(|letter| if is_plain(letter) { letter.into() } else { code(letter) }).collect()
}

/// For Graphviz to draw.
pub fn dot(model: &Model, min_count: u32) -> Result<String, std::fmt::Error> {
    let mut text = format!("digraph bus {{\n{STYLE}");
    // Graphviz stacks the parts of a graph from the bottom up.
    for (rank, Card { lines, machines, is_protected }) in
        cards(model, min_count).iter().enumerate().rev()
    {
        let lines =
            Vec::from_iter(lines.iter().map(|line| escape(&line.replace('\\', r"\\"), "&#")));
        let look = if *is_protected { "rounded,filled" } else { "rounded,dashed" };
        let label = format!("{}  {}\\l", lines[0], lines[1..].join("\\l"));
        writeln!(
            text,
            "  i{rank} [shape=box, style=\"{look}\", margin=\"0.1,0.05\", width=\"3.6\", label=\"{label}\"];"
        )?;
        for (field, Machine { values, returns }) in machines.iter().enumerate() {
            let node = |at: usize| format!("i{rank}_{field}_{at}");
            for (at, value) in values.iter().enumerate() {
                writeln!(text, "  {} [label=\"{value}\"];", node(at))?;
            }
            writeln!(text, "  i{rank} -> {} [style=dotted, arrowhead=none];", node(0))?;
            let chain = Vec::from_iter((0..values.len()).map(node)).join(" -> ");
            writeln!(text, "  {chain} [weight=9];")?;
            for &(from, to) in returns {
                writeln!(text, "  {} -> {} [constraint=false];", node(from), node(to))?;
            }
        }
    }
    Ok(text + "}\n")
}

/// The same as a Mermaid flowchart.
pub fn mermaid(model: &Model, min_count: u32) -> Result<String, std::fmt::Error> {
    let mut text = String::from("flowchart LR\n");
    for (rank, Card { lines, machines, .. }) in cards(model, min_count).iter().enumerate() {
        // Mermaid takes any line with the word `direction` for a statement.
        let line = |line: &String| escape(line, "#").replace("direction", "#100;irection");
        writeln!(text, "  i{rank}(\"{}\")", Vec::from_iter(lines.iter().map(line)).join("<br>"))?;
        for (field, Machine { values, returns }) in machines.iter().enumerate() {
            let node = |at: usize| format!("i{rank}_{field}_{at}");
            let circles =
                values.iter().enumerate().map(|(at, value)| format!("{}((\"{value}\"))", node(at)));
            writeln!(text, "  i{rank} -.- {}", Vec::from_iter(circles).join(" --> "))?;
            for &(from, to) in returns {
                writeln!(text, "  {} --> {}", node(from), node(to))?;
            }
        }
    }
    Ok(text)
}
