//! Finding two traces that have the same requests and different responses.

use std::collections::hash_map::Entry;

use anyhow::{Result, bail};
use foldhash::HashMap;
use posigram::Symbol;

use crate::symbols::{Symbols, excerpt};
use crate::traces::{Label, Traces};

/// Refuses two such good traces of one sender. That takes a prefix tree of them all, so it is for when
/// the learner has had trouble.
pub fn check(traces: &Traces, separator: &str) -> Result<()> {
    // From a node and a request to the symbol, the next node, and the place that made it.
    let mut tree = HashMap::<(usize, Symbol), (Symbol, usize, usize)>::default();
    let (mut requests, mut nodes) = (Symbols::verbatim(), HashMap::<String, usize>::default());
    let (mut places, mut position) = (Vec::new(), 0);
    traces.for_each_piece(&mut Symbols::default(), |piece| {
        if piece.first {
            nodes.clear();
            position = 0;
        }
        let (place, sender) = (places.len(), piece.sender.unwrap_or_default());
        let node = nodes.entry(sender.to_owned()).or_default();
        for &symbol in piece.symbols.iter().filter(|_| piece.label == Label::Good) {
            let request = piece.names.name(symbol).split(separator).next().unwrap_or_default();
            let (new, request) = (tree.len() + 1, requests.intern(&format!("{request}@{sender}"))?);
            position += 1;
            *node = match tree.entry((*node, request)) {
                Entry::Vacant(entry) => {
                    places.resize_with(place + 1, || piece.place.to_string());
                    entry.insert((symbol, new, place)).1
                }
                Entry::Occupied(entry) if entry.get().0 == symbol => entry.get().1,
                Entry::Occupied(entry) => {
                    let (other, _, there) = *entry.get();
                    let [one, other] = [symbol, other].map(|symbol| excerpt(piece.names.name(symbol)));
                    bail!(
                        "after the same requests, event {position} is `{one}` here, but `{other}` at {}; \
                         if a few events are wrong, pass --noise",
                        places[there]
                    );
                }
            };
        }
        Ok(())
    })?;
    Ok(())
}
