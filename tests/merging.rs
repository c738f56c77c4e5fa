//! Merging and comparing models, against what `Model::check` says of every short trace.

use posigram::dfa::Builder;
use posigram::memory::words;
use posigram::model::{Change, Counter, Mode, Pauses, Payload, Period, Rhythm, Step};
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, Model, Result, State, Symbol};

const NAMES: [&str; 4] = ["a@1", "b@1", "c@2", "d@2"];

fn kept<T>(items: impl IntoIterator<Item = T>) -> &'static [T] {
    Vec::from_iter(items).leak()
}

/// Runs `work` in a larger block for as long as it asks for one.
fn lent<T>(work: impl Fn(&'static mut [u32]) -> Result<T>) -> Result<T> {
    let mut bytes = 0;
    loop {
        match work(vec![0xA5A5_A5A5; words(bytes)].leak()) {
            Err(Error::BlockTooSmall { needed }) if needed > bytes => bytes = needed,
            outcome => return outcome,
        }
    }
}

fn merged(first: Model<'static>, second: Model<'static>) -> Result<Model<'static>> {
    lent(|block| first.merge(&second, block))
}

/// A row is whether the state accepts, and its edges.
fn table(rows: &[(bool, &[(Symbol, State)])]) -> Dfa<'static> {
    let mut builder = Builder::new(vec![0; 64].leak(), rows.len()).unwrap();
    for (accepting, edges) in rows {
        builder.state(*accepting).unwrap();
        edges.iter().for_each(|&(symbol, target)| builder.edge(symbol, target).unwrap());
    }
    builder.finish().unwrap()
}

fn named(dfa: Dfa<'static>, names: &[&'static str]) -> Model<'static> {
    Model::new(dfa).with_names(Box::leak(Box::new(kept(names.iter().copied())))).unwrap()
}

/// A minimal model of some of the names, in any order, with counts and with limits on its loops.
fn random_model(rng: &mut Pcg32, mode: Mode, has_senders: bool, loops: bool) -> Model<'static> {
    let mut below = |bound: usize| (rng.next_u32() as usize % bound) as u16;
    let mut names = NAMES.to_vec();
    (1..4).for_each(|at| names.swap(at, below(at + 1).into()));
    names.truncate(2 + usize::from(below(3)));
    let (states, symbols) = (1 + usize::from(below(4)), 0..names.len() as Symbol);
    let rows = Vec::from_iter((0..states).map(|_| {
        let edge = |symbol| Some((symbol, below(states))).filter(|_| below(5) < 3);
        let edges = kept(symbols.clone().filter_map(edge));
        (mode != Mode::Sessions || below(3) > 0, edges)
    }));
    let dfa = lent(|block| table(&rows).minimize(block)).unwrap();
    let ends = (0..dfa.states()).map(|state| u32::from(dfa.is_accepting(state as State)));
    let counts = kept((0..dfa.edge_count()).map(|_| 1 + u32::from(below(50))).chain(ends));
    let sender = |name: &&str| u32::from(name[1..] != names[0][1..]);
    let senders = kept(names.iter().map(sender).filter(|_| has_senders));
    let step = |_| Step { loops: 1 + u32::from(below(2)), ..Step::FREE };
    let steps = kept((0..dfa.edge_count()).filter(|_| loops).map(step));
    let model = named(dfa, &names).with_mode(mode).with_counts(counts).unwrap();
    model.with_senders(senders, "").unwrap().with_timing(loops.into(), steps, &[]).unwrap()
}

/// Every trace of up to five of `names`, the shortest first.
fn traces(names: &[&'static str]) -> Vec<Vec<&'static str>> {
    let mut all = vec![vec![]];
    for at in 0.. {
        if all[at].len() == 5 {
            break;
        }
        let longer = Vec::from_iter(names.iter().map(|&name| [&all[at][..], &[name]].concat()));
        all.extend(longer);
    }
    all
}

fn accepts(model: Model, trace: &[&str]) -> bool {
    let symbols: Option<Vec<_>> = trace.iter().map(|name| model.symbol(name)).collect();
    symbols.is_some_and(|symbols| model.accepts(&symbols))
}

/// Calls `test` with pairs of models of each kind, and the traces that tell all about each sender.
fn for_random_pairs(loops: bool, test: impl Fn([Model<'static>; 2], &[Vec<&'static str>])) {
    let rng = &mut Pcg32::seed_from_u64(20);
    let traces = [traces(&NAMES), [traces(&NAMES[..2]), traces(&NAMES[2..])].concat()];
    for round in 0..240 {
        let (mode, has_senders) = (Mode::ALL[round % 3], round % 4 > 0);
        let models = [(); 2].map(|()| random_model(rng, mode, has_senders, loops));
        test(models, &traces[usize::from(has_senders)]);
    }
}

#[test]
fn a_merged_model_accepts_just_what_either_does_and_adds_up_their_counts() {
    for_random_pairs(false, |[first, second], traces| {
        let both = merged(first, second).unwrap();
        for trace in traces {
            let expected = accepts(first, trace) || accepts(second, trace);
            assert_eq!(accepts(both, trace), expected, "{trace:?} {first:?} {second:?}");
        }
        let total = |model: Model| model.counts().sum::<u32>();
        assert_eq!(total(both), total(first) + total(second));
        assert_eq!(merged(first, first).unwrap().dfa(), first.dfa());
    });
}

#[test]
fn merged_limits_on_loops_reject_nothing_that_either_model_accepts() {
    for_random_pairs(true, |[first, second], traces| {
        let (both, same) = (merged(first, second).unwrap(), merged(first, first).unwrap());
        for trace in traces {
            assert!(accepts(both, trace) || !accepts(first, trace) && !accepts(second, trace));
            assert_eq!(accepts(same, trace), accepts(first, trace));
        }
    });
}

#[test]
fn a_difference_is_a_shortest_trace_with_two_verdicts_and_goes_with_some_change() {
    for_random_pairs(false, |[first, second], traces| {
        let both = merged(first, second).unwrap();
        let open = first.with_mode(Mode::OpenEnded);
        for (first, second) in
            [(first, second), (first, both), (both, merged(second, first).unwrap()), (open, first)]
        {
            let differs = |trace: &[&str]| accepts(first, trace) != accepts(second, trace);
            let shortest = traces.iter().filter(|trace| differs(trace)).map(Vec::len).min();
            let found = lent(|block| first.difference(&second, block)).unwrap().map(|found| {
                let model = if found.first_accepts { first } else { second };
                let name = |&symbol| str::from_utf8(model.given_name(symbol).unwrap()).unwrap();
                let trace = Vec::from_iter(found.word.iter().map(name));
                assert!(differs(&trace) && accepts(model, &trace));
                trace.len()
            });
            assert_eq!(found.filter(|&length| length <= 5), shortest, "{first:?} {second:?}");
            if first.mode() == second.mode() && !first.has_senders() || first.mode() == Mode::Stream
            {
                assert_eq!(
                    changes(first, second).is_empty(),
                    found.is_none(),
                    "{first:?} {second:?}"
                );
            } else {
                assert!(!changes(first, second).is_empty() || found.is_none());
            }
        }
        assert_eq!(lent(|block| first.word_outside(&both, block)), Ok(None));
    });
}

fn changes(first: Model, second: Model) -> Vec<String> {
    let list = |block| {
        let mut all = Vec::new();
        let keep = |change: Change| {
            all.push(format!("{change:?}"));
            Ok(())
        };
        first.changes(&second, block, keep).map(|()| all)
    };
    lent(list).unwrap()
}

/// A stream of `names` in turn.
fn cycle(names: &[&'static str]) -> Model<'static> {
    let edge = |at: usize| (true, kept([(at as Symbol, ((at + 1) % names.len()) as State)]));
    named(table(&Vec::from_iter((0..names.len()).map(edge))), names).with_mode(Mode::Stream)
}

#[test]
fn one_cycle_that_was_joined_at_two_places_stays_one_cycle() {
    let abc = cycle(&["a", "b", "c"]);
    let bca = cycle(&["b", "c", "a"]);
    assert_eq!(merged(abc, bca).unwrap().dfa(), abc.dfa());
    assert_eq!(lent(|block| abc.difference(&bca, block)), Ok(None));
    assert!(changes(abc, bca).is_empty());
    assert_eq!(changes(abc, abc.with_mode(Mode::OpenEnded)), ["Mode"]);
}

const COUNTER: Counter =
    Counter { byte: 6, mask: 3, is_down: 0, step: 1, top: 3, first: 0, end: 3, skips: 0 };

/// A bus without names. Each key has a period in ticks, and a counter.
fn bus(tick_nanos: u32, frames: &[(u32, u32)]) -> Model<'static> {
    let symbols = 0..frames.len() as Symbol;
    let dfa = table(&[(true, kept(symbols.clone().map(|symbol| (symbol, 0))))]);
    let every = || frames.iter().map(|&(_, every)| every);
    let period = |every| Period { least: every / 2, most: every * 3 / 2, ..Period::FREE };
    let rhythm = |every| Rhythm { every, drift: 2, slip: 3, is_required: 1, ..Rhythm::FREE };
    let payloads = kept(every().map(|_| Payload { counter: COUNTER, ..Payload::FREE }));
    let model = Model::new(dfa).with_mode(Mode::Stream).with_payloads(payloads);
    let model = model.with_keys(kept(frames.iter().map(|&(key, _)| key))).unwrap();
    let model = model.with_senders(kept(symbols.map(u32::from)), "id").unwrap();
    let model = model.with_timing(tick_nanos, &[], kept(every().map(period))).unwrap();
    let pauses = Pauses::default().with_pause(frames[0].1 * 100);
    model.with_rhythms(kept(every().map(rhythm)), pauses).unwrap()
}

#[test]
fn two_buses_merge_by_key_into_one_state_in_the_coarser_tick() {
    let first = bus(1000, &[(0x100, 100_000), (0x200, 50_500)]);
    let both = merged(first, bus(1_000_000, &[(0x300, 40), (0x100, 104)])).unwrap();
    assert_eq!((both.dfa().states(), both.senders(), both.tick_nanos()), (1, 3, Some(1_000_000)));
    assert!(both.keys().eq([0x100, 0x200, 0x300]) && !both.has_steps());
    let limits = |symbol| {
        let (period, rhythm) = (both.period(symbol), both.rhythm(symbol));
        (period.least, period.most, rhythm.every, rhythm.is_required)
    };
    assert_eq!([0, 1, 2].map(limits), [(50, 156, 102, 1), (25, 76, 50, 0), (20, 60, 40, 0)]);
    assert!([10_000, 4000].iter().all(|&pause| both.pauses().allows(pause)));
    assert!(!both.pauses().allows(100) && both.payload(2).counter == COUNTER);
}

#[test]
fn no_list_means_no_limits_and_a_symbol_that_never_came_changes_none() {
    let taught = bus(1000, &[(0x100, 10_000), (0x200, 20_000)]);
    let bursts = Period { pause: 500, bursts: 4, ..taught.period(1) };
    let taught = taught.with_timing(1000, &[], kept([taught.period(0), bursts])).unwrap();
    let never = Period { least: u32::MAX, most: 0, ..Period::FREE };
    let new = taught.with_table(table(&[(true, &[(0, 0)])]), &[], &[]).unwrap();
    let new = new.with_timing(1000, &[], kept([taught.period(0), never])).unwrap();
    let both = merged(taught, new).unwrap();
    assert_eq!((both.dfa(), both.period(1)), (taught.dfa(), bursts));
    assert_eq!(both.rhythm(1), Rhythm { is_required: 0, ..taught.rhythm(1) });

    let untimed = taught.with_rhythms(&[], Pauses::default()).unwrap().with_payloads(&[]);
    let both = merged(taught, untimed.with_timing(0, &[], &[]).unwrap()).unwrap();
    assert_eq!((both.period(0), both.rhythm(0)), (Period::FREE, Rhythm::FREE));
    assert!(both.payload(0) == Payload::FREE && both.pauses().allows(1 << 29));
}

#[test]
fn models_that_do_not_go_together_are_refused() {
    let stream = cycle(&["a", "b"]);
    let refusal = |first, second| merged(first, second).unwrap_err();
    assert_eq!(refusal(stream, stream.with_mode(Mode::OpenEnded)), Error::DifferentModes);
    let [one, two] = [&[0, 0], &[0, 1]].map(|senders| stream.with_senders(senders, "").unwrap());
    assert_eq!([refusal(stream, one), refusal(one, two)], [Error::DifferentSenders; 2]);
    let mealy = |name| cycle(&[name]).with_mode(Mode::OpenEnded).with_separator("/");
    assert_eq!(refusal(mealy("ping/pong"), mealy("ping/busy")), Error::ConflictingResponses);
    assert_eq!(refusal(mealy("a/b"), mealy("a/b").with_separator("")), Error::NotMealy);
    assert!(merged(mealy("ping/pong"), mealy("quit/bye")).is_ok());
}
