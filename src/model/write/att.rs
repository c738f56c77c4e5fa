//! OpenFst's text format, also known as AT&T's.

use super::out::Out;
use crate::Symbol;
use crate::model::view::Model;

/// What OpenFst calls the empty label, to which it gives the number 0.
const EPSILON: &str = "<eps>";

/// A line for each edge, and one for each accepting state. The first line names the start.
pub fn write(model: &Model, out: &mut Out) {
    for state in model.states() {
        for edge in model.row(state) {
            out.number(state).text("\t").number(edge.target).text("\t");
            label(model, edge.symbol, out).text("\n");
        }
        if model.dfa.is_accepting(state) {
            out.number(state).text("\n");
        } else if model.dfa.edges(state).len() == 0 {
            // This weight means that the state exists, and rejects.
            out.number(state).text("\tInfinity\n");
        }
    }
}

pub fn write_symbols(model: &Model, out: &mut Out) {
    out.text(EPSILON).text("\t0\n");
    for symbol in model.symbols() {
        label(model, symbol, out).text("\t").number(symbol + 1).text("\n");
    }
}

/// A name as one word. One that means the empty label, here or in foma and HFST, gets a mark that
/// stands for nothing.
fn label<'o, 'w>(model: &Model, symbol: Symbol, out: &'o mut Out<'w>) -> &'o mut Out<'w> {
    let name = model.name(symbol);
    name.chars().for_each(|letter| out.visible(letter, true, |out, shown| _ = out.letter(shown)));
    out.text_if(matches!(&*name, EPSILON | "0" | "@0@"), "␀")
}
