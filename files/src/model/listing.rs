//! An automaton as a table for people.

use super::bus::HEADING;
use super::owned::Model;

/// Longer names push their own line out of step, and no other.
const WIDEST: usize = 48;

const NOTHING: &str = "(no trace is accepted)\n";

/// Whether `text` begins as [`write`] does.
pub fn is_start(text: &str) -> bool {
    text.starts_with(NOTHING.trim_end())
        || text.starts_with(HEADING)
        || text.split_whitespace().take(3).eq(["state", "symbol", "next"])
}

/// The automaton, unless it says nothing, and then what a stream has shown of each symbol.
pub fn write(model: &Model) -> String {
    match model.findings() {
        Some(findings) if model.is_bus() => findings,
        Some(findings) => format!("{}\n{findings}", automaton(model)),
        None => automaton(model),
    }
}

/// One line for each edge, and one for each state in which a trace may end.
fn automaton(model: &Model) -> String {
    let number = |count: u32| if count > 0 { count.to_string() } else { String::new() };
    let (view, mut lines) = (model.view(), Vec::new());
    for state in view.states() {
        let edges = view.row(state).map(|edge| {
            let name = model.symbols.label(edge.symbol);
            (name, edge.target.to_string(), number(edge.count), edge.is_thin())
        });
        let end = ("(end)".into(), String::new(), number(view.end_count(state)), false);
        let end = view.dfa().is_accepting(state).then_some(end);
        let mut first = Some(state.to_string());
        for (name, target, count, thin) in edges.chain(end) {
            let mark = if thin { "thin" } else { "" };
            lines.push([first.take().unwrap_or_default(), name, target, count, mark.into()]);
        }
    }
    if lines.is_empty() {
        return NOTHING.into();
    }
    let counts = if lines.iter().any(|line| !line[3].is_empty()) { "count" } else { "" };
    lines.insert(0, ["state", "symbol", "next", counts, ""].map(String::from));
    let [a, b, c, d] = [0, 1, 2, 3].map(|column| {
        lines.iter().map(|line| line[column].chars().count().min(WIDEST)).max().unwrap_or(0)
    });
    let align = |[state, name, target, count, mark]: &[String; 5]| {
        format!("{state:>a$}  {name:b$}  {target:>c$}  {count:>d$}  {mark}").trim_end().to_owned()
            + "\n"
    };
    lines.iter().map(align).collect()
}
