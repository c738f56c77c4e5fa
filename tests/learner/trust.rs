//! What a model says of itself.

use posigram::learner::{Learner, Settings, THIN_COUNT};

use crate::machines::{random, sample, server, traffic};
use crate::{AMPLE, block, taught};

#[test]
fn counts_are_those_of_running_the_traces() {
    let (traces, block) = (sample(server(8, 6, 1), 200), &mut block(AMPLE));
    let mut learner = taught(block, &traces);
    let model = learner.model().unwrap();
    let dfa = model.dfa();
    let (mut passages, mut ends) = (vec![0; dfa.edge_count()], vec![0; dfa.states()]);
    for trace in &traces {
        let last = trace.iter().fold(0, |state, &symbol| {
            passages[dfa.edge_index(state, symbol).unwrap()] += 1;
            dfa.next(state, symbol).unwrap()
        });
        ends[usize::from(last)] += 1;
    }
    let states = || 0..dfa.states() as u16;
    let counts = states().flat_map(|q| dfa.edges(q).map(move |edge| model.count(q, edge.symbol)));
    assert_eq!(Vec::from_iter(counts), passages);
    assert_eq!(Vec::from_iter(states().map(|state| model.end_count(state))), ends);
    let thin = passages.iter().filter(|&&count| count < THIN_COUNT).count();
    assert!(thin > 0 && model.thin_edges() == thin);
}

#[test]
fn the_chance_of_rejection_is_near_that_of_held_out_traces() {
    let block = &mut block(AMPLE);
    for size in [30, 100] {
        let (mut estimated, mut measured) = (0., 0.);
        for seed in 0..20 {
            let machine = if seed % 2 == 0 { random(30, 10, seed) } else { server(12, 8, seed) };
            let mut traces = traffic(machine, 3, seed);
            let mut learner = taught(block, &Vec::from_iter(traces.by_ref().take(size)));
            let model = learner.model().unwrap();
            estimated += model.rejection_chance();
            let rejected = traces.take(1000).filter(|trace| !model.dfa().accepts(trace));
            measured += rejected.count() as f32 / 1000.;
        }
        assert!((0.5..2.).contains(&(estimated / measured)), "{estimated} for {measured}");
    }
}

#[test]
fn the_chance_of_rejection_is_given_per_event_for_one_long_trace() {
    // One event in a hundred is of a kind that has never been seen.
    let event = |turn: u16| if turn % 100 == 99 { 10 + turn / 100 } else { turn % 3 };
    let block = &mut block(AMPLE);
    let mut learner =
        Learner::new(block, Settings { open_ended: true, ..Settings::default() }).unwrap();
    (0..10_000).for_each(|turn| learner.push(event(turn)).unwrap());
    let model = learner.model().unwrap();
    assert!(
        model.is_per_event() && (0.005..0.02).contains(&model.rejection_chance()),
        "{}",
        model.rejection_chance()
    );
}
