//! OpenFst's text format, with labels as names. Weights are ignored.

use anyhow::{Context, Result, bail, ensure};
use posigram::model::Mode;

use super::draft::{Draft, SEPARATOR};
use crate::model::owned::Model;
use crate::symbols::excerpt;

/// The empty label, in OpenFst and in foma and HFST.
const EPSILONS: [&str; 3] = ["<eps>", "@0@", "@_EPSILON_SYMBOL_@"];

/// Whether it is as `fstprint` writes: with tabs, and a state at the start of each line.
pub fn is_likely(text: &str) -> bool {
    let has_state = |line: &str| line.split('\t').next().is_some_and(is_state);
    text.contains('\t') && text.lines().filter(|line| !line.trim().is_empty()).all(has_state)
}

/// An acceptor, or a transducer that is a Mealy machine. The first line names the start.
pub fn read(text: &str) -> Result<Model> {
    let lines =
        (1usize..).zip(text.lines().map(|line| line.split_ascii_whitespace().collect::<Vec<_>>()));
    let lines: Vec<_> = lines.filter(|(_, fields)| !fields.is_empty()).collect();
    let arcs: Vec<_> = lines
        .iter()
        .filter_map(|(_, fields)| fields.get(2..))
        .filter(|labels| !labels.is_empty())
        .collect();
    // Without a table of symbols, OpenFst prints numbers, and 0 is its empty label.
    ensure!(
        !arcs.iter().all(|labels| is_state(labels[0]))
            || arcs.iter().all(|labels| labels[0] != "0"),
        "an edge has the label 0, which is the empty one; run fstrmepsilon and fstdeterminize \
         first, or write `0␀` if it is a name"
    );
    let has_outputs = has_outputs(&arcs)?;
    let mut draft = Draft::default();
    for (line, fields) in &lines {
        add(&mut draft, fields, has_outputs).with_context(|| format!("line {line}"))?;
    }
    let model = draft.finish(lines.first().context("the file is empty")?.1[0], Mode::Sessions)?;
    if !has_outputs {
        return Ok(model);
    }
    let view = model.view();
    let is_open = view.states().all(|state| view.dfa().is_accepting(state));
    let mode = if is_open { Mode::OpenEnded } else { Mode::Sessions };
    model.with(view.with_mode(mode))?.into_mealy(SEPARATOR)
}

/// Whether the field after an edge's label is an output that differs from it, and not a weight.
fn has_outputs(arcs: &[&[&str]]) -> Result<bool> {
    let seconds = || arcs.iter().filter_map(|labels| labels.get(1));
    let repeats = arcs.iter().all(|labels| labels.get(1).is_none_or(|second| *second == labels[0]));
    if repeats || arcs.iter().any(|labels| labels.len() == 1) {
        return Ok(false);
    } else if arcs.iter().any(|labels| labels.len() > 2)
        || !seconds().all(|second| is_weight(second))
    {
        return Ok(true);
    }
    ensure!(
        !seconds().all(|second| is_state(second)),
        "the fourth column may be outputs or weights; remove it, or add a fifth for the weights"
    );
    Ok(false)
}

fn add(draft: &mut Draft, fields: &[&str], has_outputs: bool) -> Result<()> {
    let stray =
        fields.iter().take(if fields.len() > 2 { 2 } else { 1 }).find(|field| !is_state(field));
    if let Some(stray) = stray {
        bail!("`{}` is not the number of a state", excerpt(stray));
    }
    let (labels, weights) = match fields {
        [_, _, label, output, ..] if has_outputs || label == output => {
            (&fields[2..4], &fields[4..])
        }
        [_, _, _, weights @ ..] => (&fields[2..3], weights),
        _ => (&[][..], &fields[1..]),
    };
    ensure!(
        weights.len() < 2 && weights.iter().all(|weight| is_weight(weight)),
        "`{}` is not a weight",
        excerpt(&weights.join(" "))
    );
    // An infinite weight takes away the end or the edge that has it.
    let is_there = !weights.iter().any(|weight| weight.parse() == Ok(f64::INFINITY));
    match labels {
        [] => draft.row(fields[0])?.accepting = is_there,
        _ if !is_there => {}
        [label, ..] if EPSILONS.contains(label) => {
            bail!("an edge has the empty label; run fstrmepsilon and fstdeterminize first")
        }
        [request, _] if has_outputs => {
            ensure!(
                !request.contains(SEPARATOR),
                "the request `{}` holds `{SEPARATOR}`",
                excerpt(request)
            );
            draft.edge(fields[0], &labels.join(SEPARATOR), fields[1])?;
        }
        [label, ..] => _ = draft.edge(fields[0], label, fields[1])?,
    }
    Ok(())
}

fn is_state(field: &str) -> bool {
    !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_weight(field: &str) -> bool {
    field.parse::<f64>().is_ok()
}
