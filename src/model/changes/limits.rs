//! Which limits have moved by more than those from two recordings of one system would.
//!
//! A clock's period is steady to a few parts in a thousand. The other limits come from the extremes of a
//! recording, which vary a lot.

use super::change::{Change, Limit};
use crate::model::pairing::{Pairing, Side};
use crate::model::payload::{Counter, Payload};
use crate::model::view::Model;
use crate::{Result, State, Symbol};

/// The period of a steady clock has changed if it has by more than one part in so many.
const STEADY_PARTS: u64 = 20;

/// The same for a symbol that keeps to its clock only loosely.
const LOOSE_PARTS: u64 = 2;

/// Any other limit has if one value is more than so many times the other.
const FACTOR: u64 = 4;

/// And the longest pause, of which a recording has few, if it is so many times.
const PAUSE_FACTOR: u64 = 16;

/// With so many events, it is no accident that a recording has set no limit.
const PLENTY: u32 = 200;

type Values = [Option<u64>; 2];

/// A number of a model's ticks, unless it stands for no limit.
fn nanos(model: &Model, ticks: u32) -> Option<u64> {
    (ticks != u32::MAX).then(|| u64::from(ticks) * u64::from(model.live.tick_nanos))
}

/// Whether an upper limit has moved. One that is missing says something only after plenty of events.
fn has_moved(values: Values, counts: [u32; 2], factor: u64) -> bool {
    match values {
        [Some(one), Some(two)] => one.max(two) > one.min(two).saturating_mul(factor),
        [None, None] => false,
        [None, _] => counts[0] >= PLENTY,
        [_, None] => counts[1] >= PLENTY,
    }
}

/// Those of a least and a most time that have moved. Near zero, the least is mere jitter.
fn bounds(
    limits: [Limit; 2],
    least: Values,
    most: Values,
    counts: [u32; 2],
) -> [Option<(Limit, Values)>; 2] {
    let [one, two] = least.map(|least| least.unwrap_or(0));
    let is_apart = most[usize::from(one > two)].is_some_and(|most| one.max(two) > most);
    let has_most_moved = has_moved(most, counts, FACTOR);
    [
        (is_apart && !has_most_moved).then_some((limits[0], least)),
        has_most_moved.then_some((limits[1], most)),
    ]
}

/// The limits that have moved on the edges with a joint symbol out of these states.
pub(super) fn of_edge(
    pairing: &Pairing,
    symbol: Symbol,
    sources: [State; 2],
) -> impl Iterator<Item = (Limit, Values)> + use<> {
    let edges = Side::BOTH.map(|side| {
        let (model, source) = (side.of(pairing.models), side.of(sources));
        let own = pairing.own(side, symbol).unwrap_or(0);
        (model, model.step(source, own), model.count(source, own))
    });
    let least = edges.map(|(model, step, _)| nanos(model, step.least));
    let most = edges.map(|(model, step, _)| nanos(model, step.most));
    let [least, most] =
        bounds([Limit::LeastStep, Limit::MostStep], least, most, edges.map(|it| it.2));
    // How many runs a loop had is not known.
    let loops = edges.map(|(_, step, _)| (step.loops != u32::MAX).then_some(step.loops.into()));
    let loops = has_moved(loops, [0; 2], FACTOR).then_some((Limit::Loops, loops));
    let has_steps = pairing.models.iter().all(|model| model.has_steps());
    [least, most, loops].into_iter().flatten().filter(move |_| has_steps)
}

/// Tells of the limits of the symbols that both models use, and of those on all traffic.
pub(super) fn of_symbols(
    pairing: &Pairing,
    tell: &mut dyn FnMut(Change) -> Result<()>,
) -> Result<()> {
    let both = |has: fn(&Model) -> bool| pairing.models.into_iter().all(has);
    let (has_timing, has_payloads) =
        (both(|it| it.tick_nanos().is_some()), both(|it| it.has_payloads()));
    for symbol in
        pairing.symbols().filter(|&it| Side::BOTH.iter().all(|&side| pairing.uses(side, it)))
    {
        let own = Side::BOTH
            .map(|side| (side.of(pairing.models), pairing.own(side, symbol).unwrap_or(0)));
        let counts = Side::BOTH.map(|side| pairing.traffic(side, symbol));
        for (limit, values) in timing(own, counts).into_iter().flatten().filter(|_| has_timing) {
            tell(Change::Limit { limit, word: &[symbol], values })?;
        }
        let payloads = own.map(|(model, symbol)| model.payload(symbol));
        payload(symbol, payloads, counts).filter(|_| has_payloads).try_for_each(&mut *tell)?;
        if let Some(values) = repeats(payloads, counts).filter(|_| has_payloads) {
            tell(Change::Limit { limit: Limit::Repeats, word: &[symbol], values })?;
        }
    }
    let values = pairing.models.map(|model| nanos(model, model.pauses().longest()));
    let stalls = values.map(|pause| pause.max(Some(STALL)));
    if both(|model| model.has_rhythms()) && has_moved(stalls, [0; 2], PAUSE_FACTOR) {
        tell(Change::Limit { limit: Limit::Pause, word: &[], values })?;
    }
    Ok(())
}

/// A logger may stall for so many nanoseconds in one recording, and not in the next.
const STALL: u64 = 100_000_000;

/// A new period stands for the limits that move with it.
fn timing(own: [(&Model, Symbol); 2], counts: [u32; 2]) -> [Option<(Limit, Values)>; 3] {
    let every =
        own.map(|(model, it)| nanos(model, model.rhythm(it).every).filter(|&nanos| nanos > 0));
    if let [Some(one), Some(two)] = every {
        let is_steady = own.iter().all(|(model, it)| model.rhythm(*it).slip != u32::MAX);
        if one.abs_diff(two) > one.min(two) / if is_steady { STEADY_PARTS } else { LOOSE_PARTS } {
            return [Some((Limit::Every, every)), None, None];
        }
    }
    let least = own.map(|(model, it)| nanos(model, model.period(it).least));
    let most = own.map(|(model, it)| nanos(model, model.period(it).most));
    // A sender with a clock has no upper limit if it has stopped in the recording.
    let counts = if every.contains(&None) { counts } else { [0; 2] };
    let [least, most] = bounds([Limit::LeastGap, Limit::MostGap], least, most, counts);
    let bursts @ [one, two] = own.map(|(model, it)| model.period(it).bursts);
    let longest = bursts.map(|bursts| bursts.checked_ilog2().map(|bit| u64::from(bit) + 1));
    [least, most, (one != 0 && two != 0 && one & two == 0).then_some((Limit::Burst, longest))]
}

/// The limits on a payload that stands still, if they have moved. A counter or a cycle stands in for one.
fn repeats(payloads: [Payload; 2], counts: [u32; 2]) -> Option<Values> {
    let values = payloads.map(|it| (it.repeats != 0).then_some(it.repeats.into()));
    let has_no_field = payloads.iter().all(|it| it.counter.mask == 0 && it.cycle.mask == 0);
    (has_no_field && has_moved(values, counts, FACTOR)).then_some(values)
}

/// The learner keeps one counter and one cycle of all that a recording shows. So the next recording may give
/// other bits of the same byte, or the other kind, or a second field, with nothing changed.
fn payload(
    symbol: Symbol,
    payloads: [Payload; 2],
    counts: [u32; 2],
) -> impl Iterator<Item = Change<'static>> {
    let [one, two] = payloads;
    let is_sure = counts.iter().all(|&count| count >= PLENTY);
    let shares_length = one.lengths.iter().zip(two.lengths).any(|(one, two)| one & two != 0);
    let lengths = one.lengths != two.lengths && (is_sure || !shares_length);

    let is_plain = |it: Counter| it.mask != 0 && it.skips == 0 && it.end >= it.top;
    let loses_counter = |from: Payload, Payload { counter, cycle, .. }: Payload| {
        let places = [(counter.byte, counter.mask), (cycle.byte, cycle.mask)];
        let is_another = is_plain(counter)
            && places[0] == (from.counter.byte, from.counter.mask)
            && counter != from.counter;
        is_plain(from.counter)
            && (is_another
                || !places.iter().any(|&(byte, mask)| mask != 0 && byte == from.counter.byte))
    };
    let loses_cycle = |Payload { cycle, .. }: Payload, to: Payload| {
        let is_another =
            (cycle.byte, cycle.mask) == (to.cycle.byte, to.cycle.mask) && cycle != to.cycle;
        cycle.mask != 0 && (is_another || !to.has_fields())
    };
    let counter = loses_counter(one, two) || loses_counter(two, one);
    let cycle = !counter && (loses_cycle(one, two) || loses_cycle(two, one));
    let changes = [
        lengths.then_some(Change::Lengths(symbol, payloads)),
        (counter && is_sure).then_some(Change::Counter(symbol, payloads)),
        (cycle && is_sure).then_some(Change::Cycle(symbol, payloads)),
    ];
    changes.into_iter().flatten()
}
