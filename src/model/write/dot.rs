//! DOT: as a model that other tools load, and as a picture for Graphviz.
//!
//! AALpy reads one statement a line, and takes escapes literally. LearnLib's parser takes no
//! number without quotes.

use super::out::{Out, has_outer_blank, letters};
use super::picture::{Circle, Look, Picture, Piece, has_long_names, is_small};
use crate::Symbol;
use crate::model::view::Model;

/// The invisible node whose edge marks the start, as AALpy and LearnLib call it.
pub const DOT_START: &str = "__start0";

const STYLE: &str = r##"  graph [nodesep="0.3", ranksep="0.35", pad="0.1", fontname="Helvetica"];
  node [shape=circle, fontname="Helvetica", fontsize="10", fontcolor="#5b6b7b", margin="0.02", width="0.36"];
  node [style=filled, fillcolor="#e8eef7", color="#33475b"];
  edge [fontname="Helvetica", fontsize="12", arrowsize="0.7", color="#33475b"];
"##;

/// Above this many arrows, Graphviz's search for the best layout can take minutes.
const CAREFUL_LAYOUT: usize = 120;

/// Cuts that search short.
const QUICK_LAYOUT: &str = "  graph [nslimit=\"0.2\", mclimit=\"0.2\", splines=polyline];\n";

/// Above this many, so can steering the arrows around the states.
const STEERED_ARROWS: usize = 300;

/// Draws them straight.
const STRAIGHT_ARROWS: &str = "  graph [splines=line];\n";

/// One node a state and one edge a symbol.
pub fn write(model: &Model, out: &mut Out) {
    // Across the page, the long labels of parallel edges are stacked instead of side by side.
    open(out, is_small(model) || has_long_names(model), model.dfa.edge_count());
    out.text("  graph [traces=\"").text(model.mode.name());
    for (name, value) in [("mealy", model.separator()), ("per", model.sender_field())] {
        // AALpy must find neither `->` nor `label` on this line.
        for (letter, rest) in letters(value.unwrap_or_default()) {
            if Some(rest.len()) == value.map(str::len) {
                out.text("\", ").text(name).text("=\"");
            }
            match letter {
                '/' | '~' | ':' | '|' | '.' | '_' | 'a'..='z' if !rest.starts_with(b"label") => {
                    _ = out.letter(letter)
                }
                '\\' => _ = out.text("&#92;&#92;"),
                _ => entity(out, letter),
            }
        }
    }
    out.text("\"];\n");

    model.states().for_each(|state| node(model, Circle::of(state), out));
    let heaviest = model.transitions().map(|edge| edge.count).max().unwrap_or(0);
    for edge in model.transitions() {
        let look = Look::new(edge.count.into(), heaviest.into(), edge.is_thin());
        let ends = [edge.source, edge.target].map(Circle::of);
        arrow(ends, look, out, &|out| {
            label(model, edge.symbol, out);
            if model.has_senders() {
                out.text("\", sender=\"").number(model.sender(edge.symbol));
            }
            if model.keys().len() > 0 {
                out.text("\", identifier=\"").number(model.live.keys.at(edge.symbol.into()));
            }
        });
    }
    mark_start(out);
    out.text("}\n");
}

pub fn draw(picture: &Picture, out: &mut Out) {
    open(out, picture.runs_across, picture.arrows().count());
    picture.circles().for_each(|circle| node(picture.model, circle, out));
    for (ends, look) in picture.arrows() {
        arrow(ends, look, out, &|out| {
            picture.label(ends, out.text(" "), &|out, piece| match piece {
                Piece::Name(name) => escape(name, false, out),
                Piece::Break => _ = out.text(" \\l "),
            });
            out.text(" \\l");
        });
    }
    if picture.hidden > 0 {
        picture.caption(out.text("  label=\"")).text("\";\n");
    }
    if picture.has_start {
        mark_start(out);
    }
    out.text("}\n");
}

fn open(out: &mut Out, runs_across: bool, arrows: usize) {
    out.text("digraph model {\n  rankdir=").text(if runs_across { "LR" } else { "TB" });
    out.text(";\n").text(STYLE).text_if(arrows > CAREFUL_LAYOUT, QUICK_LAYOUT);
    out.text_if(arrows > STEERED_ARROWS, STRAIGHT_ARROWS);
}

fn mark_start(out: &mut Out) {
    out.text("  ").text(DOT_START);
    out.text(" [label=\"\", shape=none, style=invis, width=\"0\", height=\"0\"];\n  ");
    out.text(DOT_START).text(" -> s0 [label=\"\"];\n");
}

fn node(model: &Model, circle: Circle, out: &mut Out) {
    circle.write(out.text("  ")).text(" [label=\"").number(circle.state).text("\"");
    out.text_if(model.dfa.is_accepting(circle.state), ", shape=doublecircle").text("];\n");
}

/// Heavy traffic is thick, dark, short and straight.
fn arrow([from, to]: [Circle; 2], look: Look, out: &mut Out, label: &dyn Fn(&mut Out)) {
    from.write(out.text("  ")).text(" -> ");
    label(to.write(out).text(" [label=\""));
    out.text("\"").text_if(look.thin, ", style=dashed");
    if let Some((weight, width)) = look.weight.zip(look.width()) {
        let pull = if to.beside.is_some() { 1 } else { 2 + 30 * weight / 100 };
        out.text(", penwidth=\"").tenths(width).text("\", weight=\"").number(pull).text("\"");
        out.text_if(weight < 15, ", color=\"#8a99a8\"");
    }
    out.text("];\n");
}

/// Whatever the model's separator, other tools expect `/` between request and response.
fn label(model: &Model, symbol: Symbol, out: &mut Out) {
    match model.pair(symbol) {
        Some((request, response)) => {
            escape(request, true, out);
            escape(response, false, out.text("/"));
        }
        None => escape(&model.name(symbol), false, out),
    }
}

/// Makes `name` plain text inside quotes, and changes no more than it must. AALpy cuts at `\"`,
/// strips braces, and looks for the start's name. LearnLib takes any `\"` for an escaped quote.
fn escape(name: &str, is_request: bool, out: &mut Out) {
    for (letter, rest) in letters(name) {
        let is_first = rest.len() == name.len();
        match letter {
            '\\' if rest.len() == 1 => _ = out.text("&#92;&#92;"),
            '\\' => _ = out.text(r"\\"),
            '"' => _ = out.text("&quot;"),
            '&' if is_entity(rest) => _ = out.text("&amp;"),
            '/' if is_request => entity(out, letter),
            '{' if is_first && (is_request || rest.ends_with(b"}")) => entity(out, letter),
            '_' if rest.starts_with(DOT_START.as_bytes()) => entity(out, letter),
            _ => out.visible(letter, has_outer_blank(name), |out, shown| _ = out.letter(shown)),
        }
    }
}

fn entity(out: &mut Out, letter: char) {
    out.text("&#").number(letter).text(";");
}

/// Whether `text`, which begins with `&`, goes on with a name and `;`.
fn is_entity(text: &[u8]) -> bool {
    text.iter().skip(1).find(|byte| !byte.is_ascii_alphanumeric() && **byte != b'#') == Some(&b';')
}
