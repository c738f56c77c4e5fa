//! The owned forms give what the learners give in a lent block, wherever they are moved.

use posigram::denis::{self, Plan};
use posigram::grammar::{self, Accuracy};
use posigram::learner::{self, Settings};
use posigram::{Dfa, Error, Model, Result, Symbol, owned};

/// 0 1ⁿ 2, for n from 0 to 6.
fn traces() -> impl Iterator<Item = Vec<Symbol>> + Clone {
    (1..400usize).map(|i| [vec![0], vec![1; i.trailing_zeros().min(6) as usize], vec![2]].concat())
}

fn saved(save: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    save(&mut |bytes| {
        all.extend(bytes);
        Ok(())
    })?;
    Ok(all)
}

#[test]
fn the_default_learner_is_the_one_in_a_block_of_its_size() -> Result<()> {
    let mut block = [0; 1024];
    let mut lent = learner::Learner::new(&mut block, Settings::default())?;
    let mut own = Box::new(owned::Learner::<4096>::new());
    assert_eq!(own.with(|it| it.feed(&[0])), Err(Error::WrongOrder));
    own.start(Settings::default())?;
    let mut elsewhere = Box::default();
    for trace in traces() {
        lent.feed(&trace)?;
        own.with(|it| it.feed(&trace))?;
        std::mem::swap(&mut own, &mut elsewhere);
        std::mem::swap(&mut *own, &mut *elsewhere);
    }
    let snapshot = own.with(|it| saved(|write| it.save(write)))?;
    assert_eq!(snapshot, saved(|write| lent.save(write))?);

    let mut model = owned::Model::<256>::new();
    assert_eq!((model.dfa(), model.get().dfa()), (Dfa::EMPTY, Dfa::EMPTY));
    own.restore(&snapshot)?;
    own.with(|it| model.set(it.model()?))?;
    let expected = lent.model()?;
    assert_eq!(model.dfa(), expected.dfa());
    assert_eq!(saved(|write| model.get().save(write)), saved(|write| expected.save(write)));

    assert_eq!(own.restore(&snapshot[..20]), Err(Error::Truncated));
    assert_eq!(own.with(|it| it.feed(&[0])), Err(Error::WrongOrder));
    Ok(())
}

#[test]
fn t_and_a_learn_and_a_model_that_does_not_fit_leaves_the_old_one() -> Result<()> {
    let settings = denis::Settings { search: true, ..denis::Settings::new(3, 3) };
    let mut own = owned::DenisLearner::<4099>::new();
    own.start(&Plan::for_sample(&settings, 399)?)?;
    traces().try_for_each(|trace| own.with(|it| it.push(&trace)))?;
    let mut moved = Box::new(own);
    let mut model = owned::Model::<64>::new();
    moved.with(|it| model.set(Model::new(it.model()?)))?;
    assert!(model.dfa().states() == 3 && traces().all(|trace| model.dfa().accepts(&trace)));

    let mut small = owned::Model::<40>::new();
    small.set(Model::new(Dfa::EMPTY))?;
    let needed = saved(|write| model.get().save(write))?.len();
    assert_eq!(small.set(model.get()), Err(Error::BlockTooSmall { needed }));
    assert_eq!(small.dfa(), Dfa::EMPTY);
    Ok(())
}

#[test]
fn a_grammar_outlasts_the_call_that_learned_it() -> Result<()> {
    let mut own = owned::GrammarLearner::<8192>::new();
    own.start(2)?;
    own.with(|it| it.add_example(&[0, 0, 1, 1]))?;
    let mut oracle = |word: &[Symbol]| word == [0, 1].map(|x| vec![x; word.len() / 2]).concat();
    let settings = grammar::Settings::default();
    own.with(|it| it.learn_from_examples(&mut oracle, Accuracy::default(), &settings).map(drop))?;
    let mut moved = Box::new(own);
    let mut accepts = |word: &[Symbol]| moved.with(|it| it.grammar()?.accepts(word, &mut [0; 64]));
    assert!(accepts(&[0, 0, 0, 1, 1, 1])? && !accepts(&[0, 0, 0, 1, 1])?);
    Ok(())
}
