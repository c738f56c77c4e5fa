//! JSON, with one edge a line, so that two models can be compared as text.

use super::out::Out;
use crate::Model;
use crate::model::{Mode, Period, Step};
use crate::text::{Digits, hexadecimal, is_hidden};

pub fn write(model: &Model, out: &mut Out) {
    out.text("{\n  \"start\": 0");
    let accepting = model.states().filter(|&state| model.dfa.is_accepting(state));
    list(key(out, "accept"), accepting, |out, state| _ = out.number(state));
    list(key(out, "symbols"), model.symbols(), |out, symbol| string(out, &model.name(symbol)));

    key(out, "edges").text("[");
    for (rank, edge) in model.transitions().enumerate() {
        out.text_if(rank > 0, ",").text("\n    [").number(edge.source).text(", ");
        string(out, &model.name(edge.symbol));
        out.text(", ").number(edge.target);
        if edge.count > 0 {
            out.text(", ").number(edge.count).text_if(edge.is_thin(), ", \"thin\"");
        }
        out.text("]");
    }
    out.text("\n  ]");

    let ends = model.states().filter(|&state| model.end_count(state) > 0);
    if ends.clone().next().is_some() {
        list(key(out, "ends"), ends, |out, state| {
            out.text("[").number(state).text(",").number(model.end_count(state)).text("]");
        });
    }
    if model.mode != Mode::Sessions {
        string(key(out, "mode"), model.mode.name());
    }
    if let Some(separator) = model.separator() {
        string(key(out, "mealy"), separator);
    }
    live(model, out);
    if let Some(trust) = model.trust {
        chance(key(out, "rejection_estimate"), trust.chance());
        if trust.is_per_event() {
            string(key(out, "rejection_estimate_per"), "event");
        }
    }
    out.text("\n}\n");
}

/// Keys, senders and timing. Only the edges and symbols that have a limit are listed.
fn live(model: &Model, out: &mut Out) {
    if model.keys().len() > 0 {
        list(key(out, "keys"), model.keys(), |out, key| _ = out.number(key));
    }
    if let Some(field) = model.sender_field() {
        string(key(out, "per"), field);
    }
    if model.has_senders() {
        list(key(out, "senders"), model.symbols(), |out, it| _ = out.number(model.sender(it)));
    }
    let Some(tick_nanos) = model.tick_nanos() else { return };
    key(out, "tick_nanos").number(tick_nanos);
    let steps = model.transitions().map(|edge| (edge, model.step(edge.source, edge.symbol)));
    list(key(out, "steps"), steps.filter(|(_, step)| *step != Step::FREE), |out, (edge, step)| {
        string(out.text("\n    [").number(edge.source).text(", "), &model.name(edge.symbol));
        limits(out, &[step.least, step.most, step.loops]).text("]");
    });
    let symbols = model.symbols().filter(|&symbol| model.period(symbol) != Period::FREE);
    list(key(out, "periods"), symbols, |out, symbol| {
        let Period { least, most, pause, bursts } = model.period(symbol);
        string(out.text("\n    ["), &model.name(symbol));
        limits(out, &[least, most]);
        if bursts != 0 {
            let lengths = (1..=u32::BITS).filter(|length| bursts >> (length - 1) & 1 == 1);
            list(limits(out, &[pause]).text(", "), lengths, |out, length| _ = out.number(length));
        }
        out.text("]");
    });
}

/// Each after a comma, with `null` for no limit.
fn limits<'o, 'w>(out: &'o mut Out<'w>, limits: &[u32]) -> &'o mut Out<'w> {
    limits.iter().fold(out, |out, &limit| match limit {
        u32::MAX => out.text(", null"),
        _ => out.text(", ").number(limit),
    })
}

fn key<'o, 'w>(out: &'o mut Out<'w>, name: &str) -> &'o mut Out<'w> {
    out.text(",\n  \"").text(name).text("\": ")
}

fn list<T>(out: &mut Out, items: impl Iterator<Item = T>, item: impl Fn(&mut Out, T)) {
    out.text("[");
    items.enumerate().for_each(|(rank, value)| item(out.text_if(rank > 0, ","), value));
    out.text("]");
}

/// What could steer a terminal is escaped too.
fn string(out: &mut Out, text: &str) {
    out.text("\"");
    for letter in text.chars() {
        match letter {
            '"' | '\\' => out.text("\\").letter(letter),
            _ if letter.is_ascii_control() || is_hidden(letter) => {
                out.text("\\u").bytes(&hexadecimal(letter as u16))
            }
            _ => out.letter(letter),
        };
    }
    out.text("\"");
}

/// A number from 0 to 1, with the fewest decimals that give it back. Nine digits always do.
fn chance(out: &mut Out, chance: f32) {
    let (mut decimals, mut scale) = (0usize, 1.0);
    let digits = loop {
        let digits = (f64::from(chance) * scale + 0.5) as u32;
        if (f64::from(digits) / scale) as f32 == chance || digits >= 100_000_000 {
            break Digits::of(digits);
        }
        (decimals, scale) = (decimals + 1, scale * 10.0);
    };
    out.text_if(decimals > 0, "0.");
    (digits.as_bytes().len()..decimals).for_each(|_| _ = out.text("0"));
    out.bytes(digits.as_bytes());
}
