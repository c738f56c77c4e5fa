//! Machines to learn, and their traffic. The benchmark uses them too.

use std::collections::BTreeMap;

use posigram::dfa::Builder;
use posigram::memory::words;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, State, Symbol};

/// For each state, whether it accepts, and its edges.
type Rows = Vec<(bool, Vec<(Symbol, State)>)>;

/// A minimal automaton. Its memory is never freed, so that it can be passed around.
pub type Machine = Dfa<'static>;

fn below(rng: &mut Pcg32, bound: usize) -> usize {
    rng.next_u32() as usize % bound
}

pub fn from_rows(rows: Rows) -> Machine {
    let edges: usize = rows.iter().map(|(_, edges)| edges.len()).sum();
    let mut block = vec![0; rows.len() + edges + 2];
    let mut builder = Builder::new(&mut block, rows.len()).unwrap();
    for (accepts, edges) in rows {
        builder.state(accepts).unwrap();
        edges.into_iter().for_each(|(symbol, target)| builder.edge(symbol, target).unwrap());
    }
    let dfa = builder.finish().unwrap();
    dfa.minimize(vec![0; words(dfa.memory_to_minimize())].leak()).unwrap()
}

/// Each state allows about three symbols. One leads round a ring, and the others anywhere.
pub fn random(states: usize, symbols: usize, seed: u64) -> Machine {
    let rng = &mut Pcg32::seed_from_u64(seed);
    let row = |state: usize| {
        let onward = below(rng, symbols);
        let edges = (0..symbols).filter_map(|symbol| {
            let target = if symbol == onward { (state + 1) % states } else { below(rng, states) };
            (symbol == onward || below(rng, symbols) < 2)
                .then_some((symbol as Symbol, target as State))
        });
        let edges = edges.collect();
        (state == 0 || below(rng, 4) == 0, edges)
    };
    from_rows((0..states).map(row).collect())
}

/// A server that answers each request in every state, mostly alike. A symbol is a request with
/// its reply, one request takes the session a stage further, and a session can end anywhere.
pub fn server(states: usize, requests: usize, seed: u64) -> Machine {
    const REPLIES: usize = 4;
    let rng = &mut Pcg32::seed_from_u64(seed);
    let row = |state: usize| {
        let onward = below(rng, requests);
        let edges = (0..requests).map(|request| {
            let (reply, target) = match below(rng, 4) {
                _ if request == onward => (1, (state + 1) % states),
                0 => (2 + below(rng, 2), below(rng, states)),
                _ => (0, if request == 0 { 0 } else { state }),
            };
            ((request * REPLIES + reply) as Symbol, target as State)
        });
        (true, edges.collect())
    };
    from_rows((0..states).map(row).collect())
}

/// Endless good traces from a few clients, each with its own habits in every state.
pub fn traffic(machine: Machine, clients: usize, seed: u64) -> impl Iterator<Item = Vec<Symbol>> {
    let mut rng = Pcg32::seed_from_u64(seed);
    // A client draws from a bag for each state. `None` ends the trace.
    let mut bag = |state: State| {
        let mut bag = Vec::new();
        for edge in machine.edges(state) {
            let liking = (1 + below(&mut rng, 3)) * if edge.target > state { 6 } else { 2 };
            bag.extend([Some(edge)].repeat(liking));
        }
        let ends = if machine.is_accepting(state) { 1 + bag.len() / 8 } else { 0 };
        [bag, vec![None; ends]].concat()
    };
    let states = machine.states() as State;
    let habits = Vec::from_iter((0..clients).map(|_| Vec::from_iter((0..states).map(&mut bag))));
    std::iter::repeat_with(move || {
        let (bags, mut state) = (&habits[below(&mut rng, clients)], 0);
        let step = || {
            let bag = &bags[usize::from(state)];
            let edge = bag[below(&mut rng, bag.len())]?;
            state = edge.target;
            Some(edge.symbol)
        };
        std::iter::from_fn(step).collect()
    })
}

/// The first `count` traces of three clients.
pub fn sample(machine: Machine, count: usize) -> Vec<Vec<Symbol>> {
    traffic(machine, 3, 1).take(count).collect()
}

/// A machine with no end, in which each state has `degree` of the symbols. One leads round a ring.
pub fn endless(states: usize, degree: usize, symbols: usize, seed: u64) -> Machine {
    let rng = &mut Pcg32::seed_from_u64(seed);
    let row = |state: usize| {
        let mut edges = BTreeMap::from([(below(rng, symbols), (state + 1) % states)]);
        while edges.len() < degree {
            edges.entry(below(rng, symbols)).or_insert(below(rng, states));
        }
        (true, edges.into_iter().map(|(symbol, to)| (symbol as Symbol, to as State)).collect())
    };
    from_rows((0..states).map(row).collect())
}

/// One unbroken walk through such a machine.
pub fn stream(machine: Machine, events: usize, seed: u64) -> Vec<Symbol> {
    let (mut rng, mut state) = (Pcg32::seed_from_u64(seed), 0);
    let step = |_| {
        let pick = below(&mut rng, machine.edges(state).len());
        let edge = machine.edges(state).nth(pick).unwrap();
        state = edge.target;
        edge.symbol
    };
    (0..events).map(step).collect()
}

/// Two kinds of frame that differ only in their first and last symbols, with `length` between.
pub fn frames(length: usize) -> Machine {
    let mut rows = vec![(true, vec![(0, 1), (1, length as State + 2)])];
    for last in [3, 4] {
        (0..length).for_each(|_| rows.push((false, vec![(2, rows.len() as State + 1)])));
        rows.push((false, vec![(last, 0)]));
    }
    from_rows(rows)
}

/// Each trace from once to a hundred times, and mostly few, as scripts replay them.
pub fn replayed(traces: &[Vec<Symbol>], seed: u64) -> Vec<Vec<Symbol>> {
    let rng = &mut Pcg32::seed_from_u64(seed);
    traces.iter().flat_map(|trace| vec![trace.clone(); 100 / (1 + below(rng, 100))]).collect()
}
