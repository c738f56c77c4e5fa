//! JSON, with one edge a line, so that two models can be compared as text.

use super::out::Out;
use crate::Symbol;
use crate::model::contexts::Context;
use crate::model::limits::{Period, Rhythm, Step};
use crate::model::lists::Live;
use crate::model::payload::{Counter, Payload};
use crate::model::view::{Mode, Model};
use crate::text::{Digits, hexadecimal, is_hidden};

pub fn write(model: &Model, out: &mut Out) {
    out.text("{\n  \"start\": 0");
    let accepting = model.states().filter(|&state| model.dfa.is_accepting(state));
    numbers(key(out, "accept"), accepting);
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
    if model.contexts().next().is_some() {
        list(key(out, "contexts"), model.contexts(), |out, it| context(model, out, it));
    }
    if model.mode != Mode::Sessions {
        string(key(out, "mode"), model.mode.name());
    }
    if let Some(separator) = model.separator() {
        string(key(out, "mealy"), separator);
    }
    live(model, out);
    if !model.reading.is_empty() {
        list(key(out, "reading"), model.reading(), |out, (name, value)| {
            list(out, [name, value].into_iter(), string);
        });
    }
    if let Some(trust) = model.trust {
        chance(key(out, "rejection_estimate"), trust.chance());
        if trust.is_per_event() {
            string(key(out, "rejection_estimate_per"), "event");
        }
    }
    out.text("\n}\n");
}

/// Its state, symbols, weight and counts. `null` is the start of the trace, or its end.
fn context(model: &Model, out: &mut Out, context: Context) {
    let symbol = |out: &mut Out, symbol: Option<Symbol>| match symbol {
        Some(symbol) => string(out, &model.name(symbol)),
        None => _ = out.text("null"),
    };
    let place = context.place;
    let after = place.is_from_start().then_some(None).into_iter().chain(place.recent().map(Some));
    list(out.text("\n    [").number(place.state).text(", "), after, symbol);
    list(
        out.text(", ").number(context.weight).text(", "),
        context.counts(),
        |out, (next, count)| {
            symbol(out.text("["), next);
            out.text(",").number(count).text("]");
        },
    );
    out.text("]");
}

/// Keys, senders and timing. Only the edges and symbols that have a limit are listed.
fn live(model: &Model, out: &mut Out) {
    if model.keys().len() > 0 {
        numbers(key(out, "keys"), model.keys());
    }
    if let Some(field) = model.sender_field() {
        string(key(out, "per"), field);
    }
    if model.has_senders() {
        numbers(key(out, "senders"), model.symbols().map(|symbol| model.sender(symbol)));
    }
    if let Some(tick_nanos) = model.tick_nanos() {
        key(out, "tick_nanos").number(tick_nanos);
    }
    if model.has_steps() {
        let steps = model.transitions().map(|edge| (edge, model.step(edge.source, edge.symbol)));
        let steps = steps.filter(|(_, step)| *step != Step::FREE);
        list(key(out, "steps"), steps, |out, (edge, step)| {
            string(out.text("\n    [").number(edge.source).text(", "), &model.name(edge.symbol));
            limits(out, &[step.least, step.most, step.loops]).text("]");
        });
    }
    let Live { periods, rhythms, payloads, pauses, .. } = model.live;
    let (periods, rhythms) = (size_of_val(periods.words), size_of_val(rhythms.words));
    by_symbol(model, out, ("periods", periods), Model::period, Period::FREE, period);
    by_symbol(model, out, ("rhythms", rhythms), Model::rhythm, Rhythm::FREE, rhythm);
    if pauses.bits() != 0 {
        let bounds = (0..31).map(|bit| 1u32 << bit).filter(|&ticks| pauses.allows(ticks));
        numbers(key(out, "pauses").text("{\"from\": "), bounds);
        out.text_if(pauses.allows_clock_steps(), ", \"clock_steps\": true").text("}");
    }
    by_symbol(model, out, ("payloads", payloads.len()), Model::payload, Payload::FREE, payload);
}

/// A list of so many bytes with an item for each symbol. Its last item is written even if it sets no
/// limit, so that the list is read back with the same length.
fn by_symbol<'a, T: PartialEq>(
    model: &Model<'a>,
    out: &mut Out,
    (name, bytes): (&str, usize),
    item: fn(&Model<'a>, Symbol) -> T,
    free: T,
    write: fn(&mut Out, &str, T),
) {
    let Some(last) = (bytes / size_of::<T>()).min(model.alphabet()).checked_sub(1) else { return };
    let symbols = model.symbols().filter(|&it| usize::from(it) == last || item(model, it) != free);
    list(key(out, name), symbols, |out, symbol| {
        write(out.text("\n    "), &model.name(symbol), item(model, symbol));
    });
}

fn period(out: &mut Out, symbol: &str, Period { least, most, pause, bursts }: Period) {
    string(out.text("["), symbol);
    limits(out, &[least, most]);
    if bursts != 0 {
        let lengths = (1..=u32::BITS).filter(|length| bursts >> (length - 1) & 1 == 1);
        numbers(limits(out, &[pause]).text(", "), lengths);
    }
    out.text("]");
}

/// What sets no limit is left out.
fn rhythm(out: &mut Out, symbol: &str, rhythm: Rhythm) {
    let named = |Rhythm { every, drift, slip, least_on_change, flood, is_required: _ }| {
        let on_change = ("least_on_change", least_on_change);
        [("every", every), ("drift", drift), ("slip", slip), on_change, ("flood", flood)]
    };
    string(out.text("{\"symbol\": "), symbol);
    for (limit @ (name, ticks), free) in named(rhythm).into_iter().zip(named(Rhythm::FREE)) {
        if limit != free {
            member(out, name).number(ticks);
        }
    }
    out.text_if(rhythm.is_required != 0, ", \"required\": true").text("}");
}

fn payload(out: &mut Out, symbol: &str, payload: Payload) {
    string(out.text("{\"symbol\": "), symbol);
    if payload.lengths != Payload::FREE.lengths {
        numbers(member(out, "lengths"), (0..64u8).filter(|&it| payload.allows_length(it.into())));
    }
    let Counter { byte, mask, is_down, step, top, first, end, skips } = payload.counter;
    if mask != 0 {
        field(out, "counter", byte, mask).text_if(is_down != 0, ", \"down\": true");
        let rules =
            [("step", step), ("first", first), ("top", top), ("end", end), ("skips", skips)];
        rules.into_iter().fold(&mut *out, |out, (name, it)| member(out, name).number(it)).text("}");
    }
    let cycle = payload.cycle;
    if cycle.mask != 0 {
        field(out, "cycle", cycle.byte, cycle.mask);
        numbers(member(out, "values"), cycle.round().iter().copied());
        out.text("}");
    }
    if payload.repeats != 0 {
        member(out, "repeats").number(payload.repeats);
    }
    out.text("}");
}

/// Opens the object of a field in a payload.
fn field<'o, 'w>(out: &'o mut Out<'w>, name: &str, byte: u8, mask: u8) -> &'o mut Out<'w> {
    member(member(out, name).text("{\"byte\": ").number(byte), "mask").number(mask)
}

fn member<'o, 'w>(out: &'o mut Out<'w>, name: &str) -> &'o mut Out<'w> {
    out.text(", \"").text(name).text("\": ")
}

fn numbers(out: &mut Out, numbers: impl Iterator<Item = impl Into<u32>>) {
    list(out, numbers, |out, number| _ = out.number(number));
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
