//! Each way in which learning fails, and that it can go on afterwards.

use posigram::grammar::{Accuracy, Budget, Grammar, Learner, Mode, Oracle, Settings, Teacher};
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Error, Result, Symbol};

use crate::support::targets::classic;
use crate::support::{ROOMY, Target, Tutor, Word, block, in_mode};

/// A tutor whose answers pass through `twist`, and who may insist on one `counterexample`.
struct Unreliable<'t, F> {
    tutor: Tutor<'t>,
    twist: F,
    counterexample: Option<Word>,
}

impl<'t, F: FnMut(u64, bool) -> Result<bool>> Unreliable<'t, F> {
    fn new(target: &'t Target, twist: F) -> Self {
        Self { tutor: Tutor::new(target), twist, counterexample: None }
    }
}

impl<F: FnMut(u64, bool) -> Result<bool>> Oracle for Unreliable<'_, F> {
    fn is_member(&mut self, word: &[Symbol]) -> Result<bool> {
        let truth = self.tutor.is_member(word)?;
        (self.twist)(self.tutor.queries, truth)
    }
}

impl<F: FnMut(u64, bool) -> Result<bool>> Teacher for Unreliable<'_, F> {
    fn counterexample(&mut self, hypothesis: Grammar) -> Result<Option<&[Symbol]>> {
        match &self.counterexample {
            Some(word) => Ok(Some(word)),
            None => self.tutor.counterexample(hypothesis),
        }
    }
}

#[track_caller]
fn assert_recovers(learner: &mut Learner, target: &Target) {
    let grammar = learner.learn_exact(&mut Tutor::new(target), &Settings::default()).unwrap();
    assert!(target.is_language_of(grammar.rules()));
}

#[test]
fn every_block_below_the_peak_is_refused_and_every_other_gives_one_grammar() {
    for (name, mode) in
        [("dyck2", Mode::Simple), ("tlv", Mode::Terminated), ("anbn-nd", Mode::General)]
    {
        let (target, settings) = (classic(name), in_mode(mode));
        let (rules, report) = target.learn(&settings, ROOMY).unwrap();
        for bytes in (0..report.peak_bytes + 200).step_by(4) {
            let least = Learner::least_memory(target.letters.len());
            let expected = match bytes {
                _ if bytes < least => Err(Error::BlockTooSmall { needed: least }),
                _ if bytes < report.peak_bytes => Err(Error::TablesDoNotFit),
                _ => Ok(rules.clone()),
            };
            assert_eq!(
                target.learn(&settings, bytes).map(|run| run.0),
                expected,
                "{name} in {bytes}"
            );
        }
    }
}

#[test]
fn each_budget_holds() {
    let (target, ample) = (classic("json"), Budget::default());
    let tight = [
        Budget { queries: 100, ..ample },
        Budget { rounds: 3, ..ample },
        Budget { steps: 999, ..ample },
    ];
    for budget in tight {
        let (mut block, mut tutor) = (block(ROOMY), Tutor::new(&target));
        let mut learner = target.learner(&mut block).unwrap();
        let outcome = learner.learn_exact(&mut tutor, &Settings { budget, ..Settings::default() });
        assert_eq!(outcome, Err(Error::BudgetSpent));
        let report = learner.report();
        assert!(
            tutor.queries == budget.queries
                || report.rounds == budget.rounds
                || report.steps == budget.steps
        );
        assert_recovers(&mut learner, &target);
    }
}

#[test]
fn small_budgets_add_up_without_a_repeated_query() {
    let target = classic("json");
    let (mut block, mut tutor) = (block(ROOMY), Tutor::new(&target));
    let mut learner = target.learner(&mut block).unwrap();
    let mut settings = in_mode(Mode::Simple);
    settings.budget.queries = 100;
    while learner.learn_exact(&mut tutor, &settings) == Err(Error::BudgetSpent) {}
    assert!(target.is_language_of(learner.grammar().unwrap().rules()));
    assert!(tutor.queries > 300, "{}", tutor.queries);
    assert_eq!(tutor.queries, tutor.asked.len() as u64);
}

#[test]
fn a_language_that_is_not_context_free_ends_on_a_budget() {
    let mut block = block(ROOMY);
    let mut learner = Learner::new(&mut block, 3).unwrap();
    let word = |n| [vec![0; n], vec![1; n], vec![2; n]].concat();
    (1..30).for_each(|n| learner.add_example(&word(n)).unwrap());
    let mut oracle = |asked: &[Symbol]| asked == word(asked.len() / 3);
    let mut settings = Settings::default();
    settings.budget.queries = 20_000;
    let outcome = learner.learn_from_examples(&mut oracle, Accuracy::default(), &settings);
    assert_eq!(outcome, Err(Error::BudgetSpent));
}

#[test]
fn an_incomplete_sample_is_reported_and_can_be_completed() {
    for mode in [Mode::Auto, Mode::Simple, Mode::General] {
        let target =
            Target { sample: vec![classic("palindrome").word("aca")], ..classic("palindrome") };
        let (mut block, mut tutor) = (block(ROOMY), Tutor::new(&target));
        let mut learner = target.learner(&mut block).unwrap();
        let settings = Settings { grow: false, ..in_mode(mode) };
        assert_eq!(learner.learn_exact(&mut tutor, &settings), Err(Error::IncompleteSample));
        learner.add_sample(&target.word("bcb")).unwrap();
        assert!(target.is_language_of(learner.learn_exact(&mut tutor, &settings).unwrap().rules()));
    }
}

#[test]
fn a_teacher_may_fail_at_any_query() {
    let target = classic("dyck2");
    let (_, report) = target.learn(&Settings::default(), ROOMY).unwrap();
    for fatal in 1..=report.membership_queries {
        let mut block = block(4096);
        let mut learner = target.learner(&mut block).unwrap();
        let twist =
            |query, truth| if query == fatal { Err(Error::TeacherFailed) } else { Ok(truth) };
        let outcome =
            learner.learn_exact(&mut Unreliable::new(&target, twist), &Settings::default());
        assert_eq!(outcome, Err(Error::TeacherFailed));
        assert_eq!(learner.grammar(), Err(Error::TeacherFailed));
        assert_recovers(&mut learner, &target);
    }
}

#[test]
fn a_counterexample_must_be_one() {
    let target = classic("anbn");
    let mut block = block(ROOMY);
    let mut learner = target.learner(&mut block).unwrap();
    for (word, error) in
        [(vec![0, 1], Error::TeacherContradicts), (vec![2], Error::SymbolOutOfRange)]
    {
        let honest = Unreliable::new(&target, |_, truth| Ok(truth));
        let mut teacher = Unreliable { counterexample: Some(word.clone()), ..honest };
        assert_eq!(learner.learn_exact(&mut teacher, &Settings::default()), Err(error));
        assert_eq!(
            learner.disputed_word(),
            (error == Error::TeacherContradicts).then_some(&word[..])
        );
    }
    assert_recovers(&mut learner, &target);
}

#[test]
fn an_example_that_the_oracle_rejects_is_named_and_dropped() {
    let target = classic("anbn");
    let (mut block, bad) = (block(ROOMY), target.word("abb"));
    let mut learner = target.learner(&mut block).unwrap();
    learner.add_example(&bad).unwrap();
    learner.add_example(&target.word("ab")).unwrap();
    let outcome = learner.learn_exact(&mut Tutor::new(&target), &Settings::default());
    assert_eq!(outcome, Err(Error::TeacherContradicts));
    assert_eq!(learner.disputed_word(), Some(&bad[..]));
    assert_recovers(&mut learner, &target);
}

#[test]
fn a_teacher_who_lies_at_random_gets_an_error_or_the_right_grammar() {
    let (target, mut contradictions) = (classic("dyck2"), 0);
    for seed in 0..120 {
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut liar = Unreliable::new(&target, |_, truth| Ok(truth != (rng.next_u32() % 40 == 0)));
        let mut block = block([2000, 8000][seed as usize % 2]);
        let mut learner = target.learner(&mut block).unwrap();
        let mut settings =
            in_mode([Mode::Simple, Mode::Terminated, Mode::General][seed as usize % 3]);
        settings.budget.rounds = 30;
        match learner.learn_exact(&mut liar, &settings) {
            Ok(grammar) => assert!(target.is_language_of(grammar.rules())),
            Err(error) => contradictions += u32::from(error == Error::TeacherContradicts),
        }
    }
    assert!(contradictions > 10, "{contradictions}");
}

#[test]
fn symbols_must_be_in_the_alphabet() {
    let mut block = block(ROOMY);
    assert_eq!(Learner::new(&mut block, 65535).err(), Some(Error::SymbolOutOfRange));
    let mut learner = Learner::new(&mut block, 2).unwrap();
    assert_eq!(learner.add_sample(&[0, 2]), Err(Error::SymbolOutOfRange));
    assert_eq!(learner.grammar(), Err(Error::WrongOrder));
}
