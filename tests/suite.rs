//! A conformance suite tells a machine from every other that is small enough.

use std::collections::BTreeSet;

use posigram::dfa::Builder;
use posigram::model::Mode;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::suite::Suite;
use posigram::{Error, Model, State, Symbol};

/// Symbol 2 r + a is request r with answer a.
const PAIRS: [&str; 6] = ["a/0", "a/1", "b/0", "b/1", "c/0", "c/1"];

type Row = (bool, Vec<Option<(Symbol, usize)>>);

/// For each state, whether it accepts, and for each input its answer and target, if any.
#[derive(Clone, Debug)]
struct Plain {
    is_mealy: bool,
    rows: Vec<Row>,
}

fn below(rng: &mut Pcg32, bound: usize) -> usize {
    rng.next_u32() as usize % bound
}

fn block(bytes: usize) -> Vec<u32> {
    vec![0xA5A5_A5A5; bytes / 4]
}

impl Plain {
    fn random(rng: &mut Pcg32, is_mealy: bool, states: usize, inputs: usize) -> Self {
        let missing = [2, 5, 1000][below(rng, 3)];
        let edge = |rng: &mut Pcg32| {
            let answer = (is_mealy && below(rng, 3) == 0).into();
            (below(rng, missing) > 0).then_some((answer, below(rng, states)))
        };
        let row = |_| (is_mealy || below(rng, 2) == 0, (0..inputs).map(|_| edge(rng)).collect());
        Self { is_mealy, rows: (0..states).map(row).collect() }
    }

    fn inputs(&self) -> usize {
        self.rows[0].1.len()
    }

    fn model(&self) -> Model<'static> {
        let edges = self.rows.len() * self.inputs();
        let table = block(Builder::memory_for(self.rows.len(), edges)).leak();
        let mut builder = Builder::new(table, self.rows.len()).unwrap();
        for (accepts, edges) in &self.rows {
            builder.state(*accepts).unwrap();
            for (input, (answer, target)) in
                (0..).zip(edges).filter_map(|(at, it)| Some((at, (*it)?)))
            {
                let symbol = if self.is_mealy { 2 * input + answer } else { input };
                builder.edge(symbol, target as State).unwrap();
            }
        }
        let names = Box::leak(Box::new(&PAIRS[..self.inputs() << usize::from(self.is_mealy)]));
        let model = Model::new(builder.finish().unwrap()).with_names(names).unwrap();
        model.with_separator(if self.is_mealy { "/" } else { "" })
    }

    fn passes(&self, (symbols, is_good): &(Vec<Symbol>, bool)) -> bool {
        let mut state = 0;
        for (at, &symbol) in symbols.iter().enumerate() {
            let (input, answer) =
                if self.is_mealy { (symbol / 2, symbol % 2) } else { (symbol, 0) };
            match self.rows[state].1[usize::from(input)] {
                None => return !is_good && (!self.is_mealy || at + 1 == symbols.len()),
                Some((given, _)) if given != answer => return false,
                Some((_, target)) => state = target,
            }
        }
        self.rows[state].0 == *is_good
    }

    /// By a search through the pairs of states, in which `None` has refused an input.
    fn is_equivalent(&self, other: &Self) -> bool {
        let (mut seen, mut open) = (BTreeSet::new(), vec![[Some(0), Some(0)]]);
        while let Some(pair) = open.pop() {
            let rows = [pair[0].map(|it: usize| &self.rows[it]), pair[1].map(|it| &other.rows[it])];
            let [ours, theirs] = rows.map(|row| row.is_some_and(|row| row.0));
            if ours != theirs {
                return false;
            }
            for input in 0..if seen.insert(pair) { self.inputs() } else { 0 } {
                match rows.map(|row| row.and_then(|row| row.1[input])) {
                    [Some(ours), Some(theirs)] if ours.0 != theirs.0 => return false,
                    edges => open.push(edges.map(|edge| edge.map(|edge| edge.1))),
                }
            }
        }
        true
    }

    /// Every machine in which one edge, or whether one state accepts, is changed.
    fn mutants(&self) -> Vec<Self> {
        let (states, mut all) = (self.rows.len(), Vec::new());
        let mut add = |change: &dyn Fn(&mut Self)| {
            all.push(self.clone());
            change(all.last_mut().unwrap());
        };
        for state in 0..states {
            add(&|it| it.rows[state].0 ^= !self.is_mealy);
            for input in 0..self.inputs() {
                add(&|it| it.rows[state].1[input] = None);
                for answer in 0..=self.is_mealy.into() {
                    (0..states)
                        .for_each(|to| add(&|it| it.rows[state].1[input] = Some((answer, to))));
                }
            }
        }
        all
    }

    /// The same language with one more state: a copy of an edge's target, to which only that edge leads.
    fn unrolled(mut self, rng: &mut Pcg32) -> Self {
        let (count, input) = (self.rows.len(), below(rng, self.inputs()));
        let source = [count - 1, below(rng, count)][below(rng, 2)];
        let target = self.rows[source].1[input].map_or(0, |edge| edge.1);
        self.rows.push(self.rows[target].clone());
        self.rows[source].1[input].iter_mut().for_each(|edge| edge.1 = count);
        self
    }
}

/// The tests, which are checked against their announced size, and the states that they vouch for.
fn suite(model: &Model, extra: u8) -> (Vec<(Vec<Symbol>, bool)>, usize) {
    let (mut block, mut tests) = (block(Suite::memory_for(model, extra)), Vec::new());
    let mut suite = Suite::new(model, extra, &mut block).unwrap();
    while let Some(test) = suite.next_test().unwrap() {
        tests.push((test.symbols.to_vec(), test.is_good));
    }
    assert_eq!(suite.next_test(), Ok(None));
    let (size, symbols) = (suite.size(), tests.iter().map(|test| test.0.len() as u64).sum());
    assert_eq!((size.tests, size.symbols), (tests.len() as u64, symbols));
    assert_eq!(BTreeSet::from_iter(&tests).len(), tests.len());
    (tests, size.states)
}

#[test]
fn it_tells_random_machines_from_all_their_mutants() {
    let (rng, mut killed) = (&mut Pcg32::seed_from_u64(1), [0; 3]);
    for round in 0..900 {
        let (extra, states, inputs) = (round / 2 % 3, 1 + below(rng, 6), 1 + below(rng, 3));
        let machine = Plain::random(rng, round % 2 == 1, states, inputs);
        let (tests, vouched) = suite(&machine.model(), extra as u8);
        assert!(tests.iter().all(|test| machine.passes(test)), "{machine:?}");
        if vouched == states + extra {
            let larger = (0..extra).fold(machine.clone(), |it, _| it.unrolled(rng));
            for mutant in larger.mutants() {
                let passes = tests.iter().all(|test| mutant.passes(test));
                assert_eq!(passes, mutant.is_equivalent(&machine), "{machine:?}\n{mutant:?}");
                killed[extra] += usize::from(!passes);
            }
        }
    }
    assert!(killed.iter().all(|&count| count > 1000), "{killed:?}");
}

#[test]
fn among_all_machines_of_three_states_only_equivalent_ones_pass() {
    let edge = |digit: usize| digit.checked_sub(1).map(|target| (0, target));
    let row = |code: usize| (code % 2 == 1, vec![edge(code / 2 % 4), edge(code / 8 % 4)]);
    let all = Vec::from_iter((0..1 << 15).map(|code| Plain {
        is_mealy: false,
        rows: vec![row(code), row(code >> 5), row(code >> 10)],
    }));
    // These have dead, unreachable and equivalent states too, and need from 0 to 3.
    for machine in all.iter().step_by(1777) {
        let needed = suite(&machine.model(), 0).1;
        let (tests, _) = suite(&machine.model(), 3 - needed as u8);
        for other in all.iter().filter(|other| tests.iter().all(|test| other.passes(test))) {
            assert!(other.is_equivalent(machine), "{machine:?}\n{other:?}");
        }
    }
}

#[test]
fn a_huge_suite_is_refused_with_its_size() {
    let refused = |model: &Model, extra| {
        let mut block = block(Suite::memory_for(model, extra));
        let mut suite = Suite::new(model, extra, &mut block).unwrap();
        assert_eq!(suite.next_test(), Err(Error::SuiteTooLarge));
        suite.size()
    };
    let anything = Plain { is_mealy: false, rows: vec![(true, vec![Some((0, 0)); 2])] }.model();
    assert_eq!(refused(&anything, 39).tests, (1 << 41) - 1);
    assert_eq!(refused(&anything, 255).symbols, u64::MAX);

    // Only words as long as the chain tell its states apart.
    let link = |state: usize| (state == 65_534, vec![Some((0, (state + 1).min(65_534))), None]);
    refused(&Plain { is_mealy: false, rows: (0..65_535).map(link).collect() }.model(), 0);
}

#[test]
fn a_model_that_cannot_be_tested_from_a_start_is_refused() {
    let model = Plain { is_mealy: false, rows: vec![(true, vec![Some((0, 0)); 2])] }.model();
    let error = |model: Model| Suite::new(&model, 0, &mut block(1024)).unwrap_err();
    assert_eq!(error(model.with_mode(Mode::Stream)), Error::NoCommonStart);
    assert_eq!(error(model.with_senders(&[0, 1], "").unwrap()), Error::NoCommonStart);
    assert_eq!(error(model.with_separator("/")), Error::ConflictingResponses);
    assert_eq!(error(model.with_separator("~")), Error::NotMealy);
}
