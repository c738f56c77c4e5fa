//! Contexts: scores that heed the symbols which led to a state.

use posigram::learner::{Learner, Settings};
use posigram::model::{Context, Cursor, Mode, Sampler, Scorer};
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Error, Model, Symbol};

use crate::{AMPLE, block, machines, taught};

/// Two symbols, each of which comes again 19 times in 20.
fn sticky(seed: u64) -> impl Iterator<Item = Symbol> {
    let (mut rng, mut symbol) = (Pcg32::seed_from_u64(seed), seed as Symbol % 2);
    std::iter::repeat_with(move || {
        symbol ^= Symbol::from(rng.next_u32() % 20 == 0);
        symbol
    })
}

/// Sessions of it that may end anywhere, and are 20 symbols long on average.
fn sessions(count: u64) -> Vec<Vec<Symbol>> {
    let mut rng = Pcg32::seed_from_u64(0);
    let mut session = |seed| sticky(seed).take_while(|_| rng.next_u32() % 21 > 0).collect();
    (0..count).map(&mut session).collect()
}

fn scorer(model: Model) -> Scorer {
    Scorer::new(model, block(Scorer::memory_for(model)).leak()).unwrap()
}

/// The chance that the last symbol of `prefix` comes again, if any symbol comes.
fn repeat_chance(model: Model, prefix: &[Symbol]) -> f32 {
    let next = Vec::from_iter(scorer(model).predict(prefix).filter(|next| next.symbol.is_some()));
    assert_eq!(next[0].symbol, prefix.last().copied());
    next[0].probability / (next[0].probability + next[1].probability)
}

#[test]
fn one_state_predicts_a_symbol_that_repeats() {
    let mut memory = block(AMPLE);
    let mut learner = taught(&mut memory, &sessions(3000));
    let model = learner.model().unwrap();
    assert_eq!(model.dfa().states(), 1);
    for prefix in [&[0][..], &[1, 1], &[0, 0, 0, 0, 0, 0, 1], &[1, 0, 0, 0]] {
        assert!((0.93..0.97).contains(&repeat_chance(model, prefix)), "{prefix:?}");
    }
    let (scorer, mut cursor) = (scorer(model), Cursor::START);
    for symbol in [0, 0, 1, 7, 1, 1, 1, 1, 1, 0] {
        let surprises = (0..3).map(|next| scorer.advance(&mut { cursor }, next));
        let sum: f32 = surprises.chain([scorer.finish(cursor)]).map(|it| (-it).exp()).sum();
        assert!((sum - 1.).abs() < 1e-5, "{sum}");
        scorer.advance(&mut cursor, symbol);
    }
}

#[test]
fn so_does_a_stream_that_outgrows_the_block() {
    for bytes in [16 << 10, AMPLE] {
        let mut memory = block(bytes);
        let settings = Settings { open_ended: true, ..Settings::default() };
        let mut learner = Learner::new(&mut memory, settings).unwrap();
        sticky(1).take(150_000).for_each(|symbol| learner.push(symbol).unwrap());
        let model = learner.model().unwrap().with_mode(Mode::Stream);
        assert!(
            (0.93..0.97).contains(&repeat_chance(model, &[0, 1, 0, 0, 1, 1, 1])),
            "in {bytes} bytes"
        );
    }
}

#[test]
fn words_are_drawn_by_the_contexts() {
    let mut memory = block(AMPLE);
    let mut learner = taught(&mut memory, &sessions(500));
    let model = learner.model().unwrap();
    let sampler = Sampler::new(model, block(Sampler::memory_for(model)).leak()).unwrap();
    let rng = &mut Pcg32::seed_from_u64(1);
    let words = Vec::from_iter((0..500).map(|_| Vec::from_iter(sampler.word(rng))));
    let pairs = || words.iter().flat_map(|word| word.windows(2));
    let changes = pairs().filter(|pair| pair[0] != pair[1]).count();
    assert!((0.04..0.06).contains(&(changes as f32 / pairs().count() as f32)));
}

#[test]
fn a_source_whose_states_tell_all_gets_none() {
    let traces = Vec::from_iter(machines::traffic(machines::random(12, 4, 1), 1, 1).take(5000));
    let mut memory = block(AMPLE);
    assert_eq!(taught(&mut memory, &traces).model().unwrap().contexts().count(), 0);
}

#[test]
fn they_are_saved_and_go_only_when_unwanted_or_outdated() {
    let mut memory = block(AMPLE);
    let mut learner = taught(&mut memory, &sessions(500));
    let model = learner.model().unwrap();
    let (score, mut file) = (|model| scorer(model).score(&[0, 0, 0, 1]), Vec::new());
    model
        .save(|part| {
            file.extend(part);
            Ok(())
        })
        .unwrap();
    assert_eq!(score(Model::load(&file).unwrap()), score(model));

    let pruned = |least| model.prune(least, block(model.memory_to_prune()).leak()).unwrap();
    assert_eq!(score(pruned(1)), score(model));
    assert_eq!(pruned(model.count(0, 0).max(model.count(0, 1))).contexts().count(), 0);

    let table = model.dfa().as_bytes().to_vec();
    learner.set_contexts(false).unwrap();
    let bare = learner.model().unwrap();
    assert_eq!((bare.contexts().count(), bare.dfa().as_bytes()), (0, &table[..]));
}

#[test]
fn contexts_that_do_not_fit_the_table_are_refused() {
    let mut memory = block(AMPLE);
    let mut learner = taught(&mut memory, &vec![vec![0, 1]; 100]);
    let model = learner.model().unwrap();
    let with = |state, after: &[_], weight, outcome, lost: usize| {
        let words = Vec::from_iter(Context::words(state, after, weight, &[(outcome, 9)]));
        model.with_contexts(&words[..words.len() - lost]).map(|model| model.contexts().count())
    };
    assert_eq!(with(0, &[None], 2, Some(0), 0), Ok(1));
    for refused in [
        with(9, &[None], 2, Some(0), 0),
        with(0, &[], 2, Some(0), 0),
        with(0, &[None], 0, Some(0), 0),
        with(0, &[None], 2, Some(5), 0),
        with(0, &[None], 2, None, 0),
        with(0, &[None], 2, Some(0), 1),
    ] {
        assert_eq!(refused, Err(Error::Malformed));
    }
}

#[test]
fn a_stream_can_be_joined_anywhere() {
    let cycle = [0, 0, 1, 0, 2];
    let mut memory = block(AMPLE);
    let settings = Settings { open_ended: true, ..Settings::default() };
    let mut learner = Learner::new(&mut memory, settings).unwrap();
    cycle.iter().cycle().take(5000).for_each(|&symbol| learner.push(symbol).unwrap());
    let scorer = scorer(learner.model().unwrap().with_mode(Mode::Stream));
    for phase in 0..cycle.len() {
        let mut cursor = Cursor::UNKNOWN;
        let symbols = cycle.iter().cycle().skip(phase).take(20);
        let sum: f32 = symbols.map(|&symbol| scorer.advance(&mut cursor, symbol)).sum();
        assert!(sum < 1.7, "{sum} from place {phase}");
        assert!(scorer.advance(&mut cursor, (cycle[phase] + 1) % 3) > 5.);
    }
}
