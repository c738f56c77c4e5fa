//! Live traffic: the monitor against a plain set of states.

use std::collections::BTreeSet;

use posigram::dfa::Builder;
use posigram::live::{Event, Keys, Kind, Monitor};
use posigram::model::Mode;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, Model, State, Symbol};

fn block(bytes: usize) -> &'static mut [u32] {
    // The library must not rely on what a block holds.
    vec![0xA5A5_A5A5; bytes / 4].leak()
}

fn dfa(rows: &[(bool, Vec<(Symbol, State)>)]) -> Dfa<'static> {
    let mut builder = Builder::new(block(1 << 14), rows.len()).unwrap();
    for (accepting, edges) in rows {
        builder.state(*accepting).unwrap();
        edges.iter().for_each(|&(symbol, target)| builder.edge(symbol, target).unwrap());
    }
    builder.finish().unwrap()
}

/// Symbol 0, any number of 1, and then 2.
fn session() -> Model<'static> {
    Model::new(dfa(&[(false, vec![(0, 1)]), (false, vec![(1, 1), (2, 2)]), (true, vec![])]))
}

fn monitor(model: &Model, cases: usize) -> Monitor<'static> {
    Monitor::new(model, cases, block(Monitor::memory_for(model, cases))).unwrap()
}

#[test]
fn a_stream_has_the_alarms_of_a_set_of_states() {
    let rng = &mut Pcg32::seed_from_u64(1);
    let mut below = |bound: u16| (rng.next_u32() % u32::from(bound)) as u16;
    for states in [1, 2, 5, 33, 70] {
        let mut row = |_| {
            (true, (0..4).filter_map(|it| (below(4) > 0).then_some((it, below(states)))).collect())
        };
        let dfa = dfa(&(0..states).map(&mut row).collect::<Vec<_>>());
        let mut monitor = monitor(&Model::new(dfa).with_mode(Mode::Stream), 1);
        let (mut set, mut alarms) = (BTreeSet::new(), 0);
        for _ in 0..3000 {
            let is_gap = below(20) == 0;
            if is_gap {
                monitor.gap();
            }
            if is_gap || set.is_empty() {
                set = (0..states).collect();
            }
            let symbol = if below(50) == 0 { 9 } else { below(4) };
            set = set.iter().filter_map(|&state| dfa.next(state, symbol)).collect();
            assert_eq!(monitor.push(Event::new(symbol.into(), 0)).is_some(), set.is_empty());
            alarms += usize::from(set.is_empty());
        }
        assert!((30..2500).contains(&alarms), "{alarms}");
    }
}

#[test]
fn cases_are_followed_apart_and_one_that_made_way_has_no_false_alarm() {
    let mut monitor = monitor(&session(), 2);
    let mut push =
        |case, key| monitor.push(Event { key, time: 0, case }).map(|it| (it.kind, it.case));
    assert_eq!([push(7, 0), push(8, 0), push(7, 1), push(9, 0)], [None; 4]);
    assert_eq!([push(8, 2), push(9, 0), push(9, 0)], [None, Some((Kind::Unexpected, 9)), None]);
    assert_eq!(monitor.evicted(), 2);
    assert_eq!([7, 8, 9].map(|case| monitor.end(case)), [None; 3]);

    assert_eq!(monitor.push(Event::new(0, 0)), None);
    assert_eq!(monitor.end(0).unwrap().kind, Kind::Unfinished);
    assert_eq!(monitor.push(Event::new(0, 0)), None);
    monitor.abandon(0);
    assert_eq!(monitor.push(Event::new(1, 0)).unwrap().state, Some(0));
}

#[test]
fn a_session_that_began_in_a_gap_has_no_false_alarm() {
    let mut monitor = monitor(&session(), 1);
    monitor.gap();
    assert_eq!([1, 2].map(|key| monitor.push(Event::new(key, 0))), [None; 2]);
    assert_eq!(monitor.end(0), None);
    assert_eq!(monitor.push(Event::new(1, 0)).unwrap().kind, Kind::Unexpected);
}

#[test]
fn keys_are_numbered_as_they_come_until_the_table_is_full() {
    for capacity in [0, 1, 2, 3, 64, 1000] {
        let mut keys = Keys::new(block(Keys::memory_for(capacity)), capacity).unwrap();
        let key = |rank: usize| (rank as u32) << 20;
        (0..capacity).for_each(|rank| assert_eq!(keys.intern(key(rank)), Ok(rank as Symbol)));
        assert_eq!((keys.intern(1), keys.get(1)), (Err(Error::TooManyKeys), None));
        (0..capacity).for_each(|rank| assert_eq!(keys.get(key(rank)), Some(rank as Symbol)));
    }
}
