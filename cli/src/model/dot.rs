//! Automata for Graphviz: as DOT that other tools can load, and as pictures.

use std::io::{ErrorKind, Seek, Write};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::Model;
use super::picture::{Look, Picture};
use crate::console;

/// The invisible node whose edge marks the start, as AALpy and LearnLib call it.
pub const START: &str = "__start0";

const STYLE: &str = r##"  graph [nodesep=0.3, ranksep=0.35, pad=0.1];
  node [shape=circle, fontname="Helvetica", fontsize=12, margin=0.02, width=0.4, style=filled, fillcolor="#e8eef7", color="#33475b"];
  edge [fontname="Helvetica", fontsize=11, arrowsize=0.7, color="#33475b"];
"##;

/// One statement a line and one edge a symbol, as the readers of other tools need.
pub fn write(model: &Model) -> String {
    let picture = Picture::new(model);
    let mut body = String::new();
    for (state, edge) in model.edges() {
        let (label, look) = (escape(&model.symbols.label(edge.symbol)), picture.look(&[edge]));
        body += &format!("  s{state} -> s{} [label=\"{label}\"{}];\n", edge.target, style(look));
    }
    graph(model, &picture, &body)
}

/// Has Graphviz draw the model as `format`, such as `svg`.
pub fn draw(model: &Model, format: &str) -> Result<Vec<u8>> {
    let picture = Picture::new(model);
    let mut body = String::new();
    for arrow in picture.arrows()? {
        let label: String =
            arrow.lines.iter().map(|line| format!(" {} \\l", escape(line))).collect();
        let (from, to, style) = (arrow.from, arrow.to, style(arrow.look));
        body += &format!("  s{from} -> s{to} [label=\"{label}\"{style}];\n");
    }
    let mut source = tempfile::tempfile().context("cannot make a temporary file for Graphviz")?;
    source.write_all(graph(model, &picture, &body).as_bytes())?;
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

fn graph(model: &Model, picture: &Picture, edges: &str) -> String {
    let direction = if picture.runs_across() { "LR" } else { "TB" };
    let mut text = format!("digraph model {{\n  rankdir={direction};\n{STYLE}");
    for (state, row) in model.rows.iter().enumerate() {
        let shape = if row.accepting { ", shape=doublecircle" } else { "" };
        text += &format!("  s{state} [label=\"{state}\"{shape}];\n");
    }
    text += &format!("  {START} [label=\"\", shape=none, style=invis, width=0, height=0];\n");
    text + &format!("  {START} -> s0 [label=\"\"];\n{edges}}}\n")
}

fn style(look: Look) -> String {
    let dashes = if look.thin { ", style=dashed" } else { "" };
    look.width.map_or(String::new(), |width| format!(", penwidth={width:.1}")) + dashes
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
