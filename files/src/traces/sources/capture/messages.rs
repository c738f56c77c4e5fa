//! Telling the messages of one packet apart.
//!
//! `tshark` prints all values of a field together, which does not say what belongs to what. Its tree
//! of the packet (PDML) does. Each value of the symbol's field is a message, and a value of another
//! field goes with the messages that are closest to it in that tree.

use anyhow::Result;
use quick_xml::Reader;
use quick_xml::events::Event;

/// Where a value stands: the numbers of the nodes above it. The first is that of its unit, a run of
/// protocols that recurs in the packet, or 0 for the protocols that carry all units.
type Path = Vec<usize>;

/// For each message, and for each of its fields, the ranks of the values that belong to it.
pub type Ranks = Vec<Vec<Vec<usize>>>;

/// The same where the fields with these `counts` of values need no tree: those of the symbol have
/// a value for each message, and any other belongs to all.
pub fn side_by_side(counts: &[usize], of_symbol: &[usize]) -> Ranks {
    let messages = of_symbol.iter().map(|&field| counts[field]).max().unwrap_or(0).max(1);
    let ranks = |message, field| match counts[field] {
        count if count == messages && of_symbol.contains(&field) => vec![message],
        count => (0..count).collect(),
    };
    (0..messages).map(|message| (0..counts.len()).map(|it| ranks(message, it)).collect()).collect()
}

/// The messages in the tree of a packet, whose `fields` have these `counts` of values.
pub fn by_tree(
    pdml: &str,
    fields: &[&str],
    counts: &[usize],
    of_symbol: &[usize],
) -> Result<Ranks> {
    let mut paths = locate(pdml, fields)?;
    // A field of the layers that are left out of the tree belongs to the whole packet.
    paths
        .iter_mut()
        .zip(counts)
        .filter(|(paths, count)| paths.len() != **count)
        .for_each(|it| it.0.clear());
    let units = of_symbol.iter().flat_map(|&field| &paths[field]).map(|path| path[0]).max();
    let mut messages: Vec<&Path> = Vec::new();
    for unit in units.map_or(0..0, |last| last.min(1)..last + 1) {
        let within = |&field: &usize| paths[field].iter().filter(move |path| path[0] == unit);
        let commonest = of_symbol.iter().rev().max_by_key(|field| within(field).count());
        messages.extend(commonest.into_iter().flat_map(within));
    }
    if messages.is_empty() {
        return Ok(side_by_side(counts, of_symbol));
    }
    let whole = |field: usize| (0..counts[field]).filter(|_| paths[field].is_empty()).collect();
    let mut ranks: Ranks = vec![(0..fields.len()).map(whole).collect(); messages.len()];
    for (field, paths) in paths.iter().enumerate() {
        for (rank, path) in paths.iter().enumerate() {
            let shared = |other: &Path| path.iter().zip(other).take_while(|(a, b)| a == b).count();
            let most =
                messages.iter().map(|it| shared(it)).max().filter(|&it| it > 0 || path[0] == 0);
            let mut closest: Vec<_> =
                (0..messages.len()).filter(|&at| Some(shared(messages[at])) == most).collect();
            // In a flat list where the field recurs, it goes with the message before it.
            if paths.iter().filter(|other| Some(shared(other)) >= most).count() > 1 && path[0] > 0 {
                let before = closest.partition_point(|&at| messages[at] <= path);
                closest = closest.get(before.saturating_sub(1)).into_iter().copied().collect();
            }
            closest.into_iter().for_each(|message| ranks[message][field].push(rank));
        }
    }
    Ok(ranks)
}

/// The place of each value of each field.
fn locate(pdml: &str, fields: &[&str]) -> Result<Vec<Vec<Path>>> {
    let mut reader = Reader::from_str(&pdml[pdml.find("<packet>").unwrap_or(0)..]);
    let (mut paths, mut protocols) = (vec![Vec::new(); fields.len()], Vec::new());
    // The first node is the packet, whose place the unit takes.
    let mut path: Path = Vec::new();
    for node in 0.. {
        let (tag, is_leaf) = match reader.read_event()? {
            Event::Start(tag) => (tag, false),
            Event::Empty(tag) => (tag, true),
            Event::End(_) => {
                path.pop();
                continue;
            }
            Event::Eof => break,
            _ => continue,
        };
        let name =
            tag.try_get_attribute("name")?.map(|it| it.value.into_owned()).unwrap_or_default();
        path.push(node);
        if let Some(field) = fields.iter().position(|field| *field == name) {
            paths[field].push(path.clone());
        }
        // The carriers, whose fields are left out, may recur too, as in a tunnel.
        let is_asked = || fields.iter().any(|field| field.split('.').next() == Some(&*name));
        if path.len() == 2 && is_asked() {
            protocols.push((node, name));
        }
        if is_leaf {
            path.pop();
        }
    }
    let recurs = |name: &String| protocols.iter().filter(|it| it.1 == *name).count() > 1;
    let first = protocols.iter().map(|it| &it.1).find(|name| recurs(name));
    for path in paths.iter_mut().flatten() {
        let begun = protocols.iter().filter(|it| Some(&it.1) == first && it.0 <= path[1]).count();
        path[0] = if first.is_some() { begun } else { 1 };
    }
    Ok(paths)
}
