//! Automata for Graphviz: as DOT that other tools can load, and as pictures.

use std::io::{ErrorKind, Seek, Write};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::Model;
use super::picture::{Arrow, Circle, Look, Picture, has_long_names, is_small};
use crate::console;

/// The invisible node whose edge marks the start, as AALpy and LearnLib call it.
pub const START: &str = "__start0";

const STYLE: &str = r##"  graph [nodesep=0.3, ranksep=0.35, pad=0.1, fontname="Helvetica"];
  node [shape=circle, fontname="Helvetica", fontsize=10, fontcolor="#5b6b7b", margin=0.02, width=0.36];
  node [style=filled, fillcolor="#e8eef7", color="#33475b"];
  edge [fontname="Helvetica", fontsize=12, arrowsize=0.7, color="#33475b"];
"##;

/// One statement a line, one node a state and one edge a symbol, as other tools' readers need.
pub fn write(model: &Model) -> String {
    let heaviest = model.edges().filter_map(|(_, edge)| edge.count).max();
    let mut body: String = (0..model.rows.len()).map(|at| node(model, Circle::of(at))).collect();
    for (state, edge) in model.edges() {
        let (from, to) = (Circle::of(state), Circle::of(edge.target.into()));
        let label = escape(&model.symbols.label(edge.symbol));
        body += &arrow(from, to, &label, Look::new(&[edge], heaviest));
    }
    // Across the page, the long labels of parallel edges are stacked instead of side by side.
    graph(is_small(model) || has_long_names(model), &body)
}

/// Has Graphviz draw the picture as `format`, such as `svg`.
pub fn draw(model: &Model, picture: &Picture, format: &str) -> Result<Vec<u8>> {
    let mut body: String = picture.circles.iter().map(|&circle| node(model, circle)).collect();
    for Arrow { from, to, lines, look } in &picture.arrows {
        let label: String = lines.iter().map(|line| format!(" {} \\l", escape(line))).collect();
        body += &arrow(*from, *to, &label, *look);
    }
    if let Some(caption) = &picture.caption {
        body += &format!("  label=\"{caption}\";\n");
    }
    let mut source = tempfile::tempfile().context("cannot make a temporary file for Graphviz")?;
    source.write_all(graph(picture.runs_across, &body).as_bytes())?;
    source.rewind()?;
    let _progress = console::spinner("Graphviz is drawing");
    let drawn = match Command::new("dot").arg(format!("-T{format}")).stdin(source).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(
            "a .{format} picture needs `dot` from Graphviz (https://graphviz.org/download/) \
             on the PATH; .dot and .mmd files need nothing"
        ),
        outcome => outcome.context("cannot run Graphviz's `dot`")?,
    };
    let complaint = String::from_utf8_lossy(&drawn.stderr);
    ensure!(drawn.status.success(), "Graphviz failed ({}): {}", drawn.status, complaint.trim());
    Ok(drawn.stdout)
}

fn graph(runs_across: bool, body: &str) -> String {
    let direction = if runs_across { "LR" } else { "TB" };
    format!(
        "digraph model {{\n  rankdir={direction};\n{STYLE}{body}  \
         {START} [label=\"\", shape=none, style=invis, width=0, height=0];\n  \
         {START} -> s0 [label=\"\"];\n}}\n"
    )
}

fn node(model: &Model, circle: Circle) -> String {
    let shape = if model.rows[circle.state].accepting { ", shape=doublecircle" } else { "" };
    format!("  {circle} [label=\"{}\"{shape}];\n", circle.state)
}

/// Heavy traffic is thick, dark, short and straight.
fn arrow(from: Circle, to: Circle, label: &str, look: Look) -> String {
    let mut style = String::from(if look.thin { ", style=dashed" } else { "" });
    if let Some((weight, width)) = look.weight.zip(look.width()) {
        let pull = if to.beside.is_some() { 1.0 } else { 2.0 + 30.0 * weight };
        let shade = if weight < 0.15 { ", color=\"#8a99a8\"" } else { "" };
        style += &format!(", penwidth={width:.1}, weight={pull:.0}{shade}");
    }
    format!("  {from} -> {to} [label=\"{label}\"{style}];\n")
}

/// Makes `label` plain text inside quotes, and changes no more than it must, since AALpy takes
/// escapes literally. That also cuts at `\"`, strips braces and looks for the start's name.
fn escape(label: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in label.char_indices() {
        let rest = &label[at..];
        match letter {
            '\\' => escaped += r"\\",
            '"' => escaped += "&quot;",
            '&' if entity(rest).is_some() => escaped += "&amp;",
            '{' if at == 0 && label.ends_with('}') => escaped += "&#123;",
            '_' if rest.starts_with(START) => escaped += "&#95;",
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// The `name` of a text that begins with `&name;`.
pub fn entity(text: &str) -> Option<&str> {
    let body = text.strip_prefix('&')?;
    let end = body.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '#')?;
    body[end..].starts_with(';').then(|| &body[..end])
}
