//! The JSON that FlexFringe writes.

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use posigram::model::Mode;
use serde_json::Value;

use super::draft::{Draft, counted};
use super::value::{list, name};
use crate::model::owned::Model;
use crate::symbols::excerpt;
use crate::text::count;

/// The labels that mean a good trace, in the formats that FlexFringe reads.
const GOOD: [&str; 2] = ["1", "+"];

/// The first node is the start. A state accepts if traces ended in it: where they have several
/// labels, if more of them were good than not.
pub fn read(document: &Value) -> Result<Model> {
    let good = good_type(document)?;
    let mut draft = Draft::default();
    for symbol in list(document, "alphabet").into_iter().flatten() {
        draft.symbols.intern(&name(symbol)?)?;
    }
    let nodes = list(document, "nodes")?;
    let mut data = HashMap::default();
    for node in nodes {
        let (id, known) = (name(&node["id"]).context("a node has no \"id\"")?, &node["data"]);
        let ends = number(&known["total_final"]).with_context(|| {
            format!(
                "node {} has no \"total_final\", so it is not known whether it accepts",
                excerpt(&id)
            )
        })?;
        let good_ends =
            good.map(|good| number(&known["final_counts"][good.to_string()]).unwrap_or(0));
        let row = draft.row(&id)?;
        row.accepting = good_ends.unwrap_or(ends) > ends / 2;
        row.ends = counted(good.is_none().then_some(ends));
        data.insert(id, known);
    }

    let mut lost = 0usize;
    for edge in list(document, "edges")? {
        let field = |key| name(&edge[key]).with_context(|| format!("an edge has no \"{key}\""));
        let (source, symbol, target) = (field("source")?, field("name")?, field("target")?);
        match data.get(&source).filter(|_| data.contains_key(&target)) {
            // The counts of edges mix good and bad traces.
            Some(known) => {
                let passages = number(&known["trans_counts"][&symbol]).filter(|_| good.is_none());
                draft.edge(&source, &symbol, &target)?.count = counted(passages);
            }
            None => lost += 1,
        }
    }
    ensure!(!nodes.is_empty(), "there is no node");
    let mut model = draft.finish(&name(&nodes[0]["id"])?, Mode::Sessions)?;
    if lost > 0 {
        model.notes.push(format!(
            "warning: left out {} to states that FlexFringe did not print; run it with --printblue=1 --printwhite=1 to keep them",
            count(lost, "edge")
        ));
    }
    Ok(model)
}

/// The rank of the good label, if there are several.
fn good_type(document: &Value) -> Result<Option<usize>> {
    let types = list(document, "types").map(Vec::as_slice).unwrap_or_default();
    match types.iter().position(|label| GOOD.iter().any(|good| label == good)) {
        _ if types.len() < 2 => Ok(None),
        None => bail!(
            "none of the labels {} is `1` or `+`, so the good one is not known",
            excerpt(&document["types"].to_string())
        ),
        good => Ok(good),
    }
}

/// It writes some counts as strings.
fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.trim().parse().ok())
}
