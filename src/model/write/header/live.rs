//! The parts of a header that depend on a model of live traffic.

use crate::Symbol;
use crate::model::view::{Mode, Model};
use crate::model::write::out::Out;
use crate::text::hexadecimal;

/// How many symbols have a sender.
pub fn watched(model: &Model) -> Symbol {
    model.dfa.alphabet().max(model.keys().len()) as Symbol
}

/// Whether watching with `model` takes this part of the header.
pub fn has(model: &Model, part: &[u8]) -> bool {
    let (dfa, is_stream, symbols) = (model.dfa, model.mode == Mode::Stream, watched(model));
    let has_clock = is_stream && symbols > 0 && model.tick_nanos().is_some();
    let has_payloads = is_stream && symbols > 0 && model.has_payloads();
    let has_all_loops = dfa.states() == 1 && dfa.edge_count() == usize::from(symbols);
    match part {
        b"stream" => is_stream,
        b"traces" => !is_stream,
        b"sessions" => model.mode == Mode::Sessions,
        b"keys" => model.keys().len() > 0,
        b"order" => !is_stream || !has_all_loops || model.has_steps(),
        b"steps" => model.has_steps(),
        b"clock" => has_clock,
        b"!clock" => !has_clock,
        b"payloads" => has_payloads,
        _ => has_clock || has_payloads,
    }
}

pub fn fill(part: &[u8], model: &Model, out: &mut Out) {
    let symbols = 0..watched(model);
    match part {
        b"keys" => (0u32..).zip(model.keys()).for_each(|(symbol, key)| {
            out.text("\n    case 0x").bytes(&hexadecimal((key >> 16) as u16));
            out.bytes(&hexadecimal(key as u16)).text("u: return ").number(symbol).text("u;");
        }),
        b"steps" => (0..model.dfa.edge_count()).for_each(|edge| {
            let step: [u32; 3] = bytemuck::must_cast(model.step_at(edge));
            numbers(out.text("\n    {"), &step).text("},");
        }),
        b"rhythms" => symbols.for_each(|symbol| {
            let period: [u32; 4] = bytemuck::must_cast(model.period(symbol));
            let rhythm: [u32; 6] = bytemuck::must_cast(model.rhythm(symbol));
            numbers(numbers(out.text("\n    {"), &period).text(", "), &rhythm).text("},");
        }),
        b"payloads" => symbols.map(|symbol| model.payload(symbol)).for_each(|rules| {
            let (counter, cycle) = (bytemuck::must_cast::<_, [u8; 8]>(rules.counter), rules.cycle);
            numbers(out.text("\n    {{"), &rules.lengths);
            numbers(out.text("}, {"), &counter);
            numbers(out.text("}, {"), &[cycle.byte, cycle.mask, cycle.length]);
            numbers(out.text(", {"), &cycle.values).text("}}, ").number(rules.repeats).text("},");
        }),
        _ => _ = out.number(number(part, model)),
    }
}

fn number(part: &[u8], model: &Model) -> u32 {
    const MILLISECOND: u32 = 1_000_000;
    let ticks = |millis: u32| (millis * MILLISECOND).checked_div(model.tick_nanos()?);
    let (symbols, senders) = (watched(model), model.senders() as u32);
    let (together, calm) = (ticks(50).unwrap_or(0), ticks(1000).unwrap_or(1));
    match part {
        b"is_stream" => has(model, b"stream").into(),
        b"is_session" => has(model, b"sessions").into(),
        b"has_senders" => model.has_senders().into(),
        b"has_rhythms" => model.has_rhythms().into(),
        b"sender_count" => senders,
        b"watched" => symbols.into(),
        b"subjects" => u32::from(symbols) + if model.has_steps() { senders } else { 0 },
        b"tick_nanos" => model.tick_nanos().unwrap_or(0),
        b"together" => together,
        b"calm" => calm,
        b"stranger_calm" if together > 0 => calm.saturating_mul(10),
        b"pauses" => model.pauses().bits(),
        b"longest_pause" => model.pauses().longest(),
        b"longest_stall" => ticks(250).unwrap_or(0),
        b"patience" => (0..symbols)
            .filter(|&symbol| model.rhythm(symbol).is_required != 0)
            .fold(u32::MAX, |least, symbol| least.min(model.period(symbol).most)),
        _ => 0,
    }
}

fn numbers<'o, 'a, T: Copy + Into<u32>>(out: &'o mut Out<'a>, all: &[T]) -> &'o mut Out<'a> {
    for (rank, &number) in all.iter().enumerate() {
        out.text_if(rank > 0, ", ").number(number).text_if(size_of::<T>() == 4, "u");
    }
    out
}
