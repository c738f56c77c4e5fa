//! The grammar learner.

use core::ffi::c_void;
use core::mem::offset_of;

use super::rules::PosigramGrammar;
use super::teacher::{Callbacks, PosigramGrammarTeacher};
use crate::ffi::arguments::{
    Growable, array, check, deliver, noting_need, output, read_options, write_report,
};
use crate::ffi::handle::{self, Handle};
use crate::ffi::{Outcome, Status, status};
use crate::grammar::{Accuracy, Budget, Grammar, Learner, Mode, Partition, Settings};
use crate::{Result, Symbol};

/// The other modes take turns until one succeeds.
pub const POSIGRAM_GRAMMAR_AUTO: u32 = 0;
/// Languages with at most one rule for each nonterminal and symbol.
pub const POSIGRAM_GRAMMAR_SIMPLE: u32 = 1;
/// Languages that would be simple if an end mark followed each word.
pub const POSIGRAM_GRAMMAR_TERMINATED: u32 = 2;
/// Languages with a unique-path grammar, which may be non-deterministic.
pub const POSIGRAM_GRAMMAR_GENERAL: u32 = 3;

const MODES: [(u32, Mode); 4] = [
    (POSIGRAM_GRAMMAR_AUTO, Mode::Auto),
    (POSIGRAM_GRAMMAR_SIMPLE, Mode::Simple),
    (POSIGRAM_GRAMMAR_TERMINATED, Mode::Terminated),
    (POSIGRAM_GRAMMAR_GENERAL, Mode::General),
];

/// How to learn a grammar. Null, or zero in a field, means the default.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramGrammarOptions {
    /// The size of this struct.
    pub size: u32,
    /// `POSIGRAM_GRAMMAR_AUTO` or one of the modes after it.
    pub mode: u32,
    /// The most membership queries. The default is 1,000,000.
    pub max_queries: u64,
    /// The most attempts to build a hypothesis. The default is 2,000.
    pub max_rounds: u64,
    /// The most steps of the learner's own work. The default is 2,000,000,000.
    pub max_steps: u64,
    /// The share of examples that a grammar tested by sampling may reject, and of its own words
    /// that may be invalid. The default is 0.01.
    pub epsilon: f64,
    /// The chance that it is worse than that. The default is 0.05.
    pub delta: f64,
    /// Seeds the words that the learner generates for its tests.
    pub seed: u64,
    /// Not zero to stop with `POSIGRAM_INCOMPLETE_SAMPLE` rather than add to the sample.
    pub fixed_sample: u32,
    /// Never read. It was padding in release 0.1, so it may hold anything; new fields follow it.
    pub unused: u32,
}

const _: () =
    assert!(offset_of!(PosigramGrammarOptions, unused) + 4 == size_of::<PosigramGrammarOptions>());

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramGrammarOptions {}

impl PosigramGrammarOptions {
    fn accuracy(&self) -> Accuracy {
        let (usual, or) =
            (Accuracy::default(), |given, usual| if given == 0. { usual } else { given });
        let (epsilon, delta) = (or(self.epsilon, usual.epsilon), or(self.delta, usual.delta));
        Accuracy { epsilon, delta, seed: self.seed }
    }

    fn settings<'a>(&self, partition: Option<Partition<'a>>) -> Outcome<Settings<'a>> {
        let &(_, mode) =
            MODES.iter().find(|mode| mode.0 == self.mode).ok_or(Status::InvalidSetting)?;
        let (usual, or) =
            (Budget::default(), |given, usual| if given == 0 { usual } else { given });
        let budget = Budget {
            queries: or(self.max_queries, usual.queries),
            rounds: or(self.max_rounds, usual.rounds),
            steps: or(self.max_steps, usual.steps),
        };
        Ok(Settings { mode, partition, grow: self.fixed_sample == 0, budget })
    }
}

/// What the last call to learn spent and reached, whether or not it succeeded.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramGrammarReport {
    /// The size of this struct.
    pub size: u32,
    /// The mode that ran last.
    pub mode: u32,
    /// Membership queries that reached the teacher.
    pub membership_queries: u64,
    /// Equivalence queries, or the tests that stood in for them.
    pub equivalence_queries: u64,
    /// Random examples that were drawn.
    pub draws: u64,
    /// Attempts to build a hypothesis.
    pub rounds: u64,
    /// Steps of the learner's own work.
    pub steps: u64,
    /// With probability 1 - delta, the grammar rejects at most this share of random examples.
    pub epsilon: f64,
    /// The least block, in bytes, that would have held everything but the cache.
    pub peak_bytes: usize,
    /// Random words of the grammar that the last test by sampling put to the teacher.
    pub own_words: u64,
    /// Words one change away from the grammar's that it compared.
    pub near_misses: u64,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only numbers.
unsafe impl Growable for PosigramGrammarReport {}

/// Learns a context-free grammar by asking a teacher.
///
/// Its words and its cache of answers outlast a call to learn, so after an error the call can be
/// made again. A learned grammar lies in its block, until the next call that adds or learns.
pub struct PosigramGrammarLearner(Learner<'static>);

impl Handle for PosigramGrammarLearner {
    const TAG: [u8; 4] = *b"gram";
}

/// Makes a learner of a language over the symbols below `symbols`.
///
/// The memory that it needs depends on the language: 16 KiB is ample for the likes of JSON. What
/// is left of the block caches answers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_learner_create(
    memory: *mut c_void,
    size: usize,
    symbols: usize,
    learner: *mut *mut PosigramGrammarLearner,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::create(memory, size, learner, |arena| {
            noting_need(memory, size, Learner::in_arena(arena, symbols)).map(PosigramGrammarLearner)
        })
    }
}

/// Adds a member of the language to the covering sample, whose parts suggest nonterminals. A few
/// short words serve best. None is needed unless `fixed_sample` is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_learner_add_sample(
    learner: *mut PosigramGrammarLearner,
    word: *const Symbol,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::change(learner, |this| Ok(this.0.add_sample(array(word, length)?)?)) }
}

/// Adds a random example: a member of the language that the grammar must accept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_learner_add_example(
    learner: *mut PosigramGrammarLearner,
    word: *const Symbol,
    length: usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe { handle::change(learner, |this| Ok(this.0.add_example(array(word, length)?)?)) }
}

/// One of the three ways to learn.
type Method = for<'a> fn(
    &'a mut Learner<'static>,
    &mut Callbacks,
    Accuracy,
    &Settings,
) -> Result<Grammar<'a>>;

/// Learns by `method`, if the teacher `has` the callbacks for it.
unsafe fn learn(
    learner: *mut PosigramGrammarLearner,
    teacher: *const PosigramGrammarTeacher,
    options: *const PosigramGrammarOptions,
    grammar: *mut PosigramGrammar,
    has: fn(&PosigramGrammarTeacher) -> bool,
    method: Method,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::change(learner, |this| {
            check(teacher)?;
            check(grammar)?;
            let (mut callbacks, options) =
                (Callbacks(read_options(teacher)?), read_options(options)?);
            if callbacks.0.is_member.is_none() || !has(&callbacks.0) {
                return Err(Status::NullPointer);
            }
            let partition = callbacks.partition();
            let settings = options.settings(partition.as_ref().map(|p| p as Partition))?;
            grammar
                .write(method(&mut this.0, &mut callbacks, options.accuracy(), &settings)?.into());
            Ok(())
        })
    }
}

/// Learns until the teacher has no counterexample.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_learn_exact(
    learner: *mut PosigramGrammarLearner,
    teacher: *const PosigramGrammarTeacher,
    options: *const PosigramGrammarOptions,
    grammar: *mut PosigramGrammar,
) -> Status {
    let method: Method = |learner, teacher, _, settings| learner.learn_exact(teacher, settings);
    // SAFETY: the caller vouches for the pointers.
    unsafe { learn(learner, teacher, options, grammar, |t| t.counterexample.is_some(), method) }
}

/// Learns until the grammar passes a test on examples that the teacher draws, and on words of its
/// own. With probability 1 - delta it is then wrong on at most epsilon of each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_learn_pac(
    learner: *mut PosigramGrammarLearner,
    teacher: *const PosigramGrammarTeacher,
    options: *const PosigramGrammarOptions,
    grammar: *mut PosigramGrammar,
) -> Status {
    let method: Method =
        |learner, source, accuracy, settings| learner.learn_pac(source, accuracy, settings);
    // SAFETY: the caller vouches for the pointers.
    unsafe { learn(learner, teacher, options, grammar, |t| t.draw.is_some(), method) }
}

/// The same from just the examples that were added, all of which the grammar accepts. The report
/// has the epsilon that they are enough for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_learn_from_examples(
    learner: *mut PosigramGrammarLearner,
    teacher: *const PosigramGrammarTeacher,
    options: *const PosigramGrammarOptions,
    grammar: *mut PosigramGrammar,
) -> Status {
    let method: Method = |learner, oracle, accuracy, settings| {
        learner.learn_from_examples(oracle, accuracy, settings)
    };
    // SAFETY: the caller vouches for the pointers.
    unsafe { learn(learner, teacher, options, grammar, |_| true, method) }
}

/// Fills in `report`, whose `size` must be set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_learner_report(
    learner: *const PosigramGrammarLearner,
    report: *mut PosigramGrammarReport,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::read(learner, |this| {
            let last = this.0.report();
            let fields = PosigramGrammarReport {
                size: 0,
                mode: MODES.iter().find(|mode| mode.1 == last.mode).map_or(0, |mode| mode.0),
                membership_queries: last.membership_queries,
                equivalence_queries: last.equivalence_queries,
                draws: last.draws,
                rounds: last.rounds,
                steps: last.steps,
                epsilon: last.epsilon,
                peak_bytes: last.peak_bytes,
                own_words: last.own_words,
                near_misses: last.near_misses,
            };
            write_report(report, fields)
        })
    }
}

/// After `POSIGRAM_TEACHER_CONTRADICTS`, the word at fault, which the learner has dropped. At any
/// other time the status is `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_learner_disputed_word(
    learner: *const PosigramGrammarLearner,
    word: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::read(learner, |this| {
            let disputed = this.0.disputed_word().ok_or(Status::WrongOrder)?;
            deliver(disputed.iter().copied(), word, capacity, length)
        })
    }
}

/// After an error such as `POSIGRAM_BUDGET_SPENT`, the best hypothesis so far and a word on which
/// it is wrong. If there is none, the status is `POSIGRAM_WRONG_ORDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_learner_best_hypothesis(
    learner: *const PosigramGrammarLearner,
    grammar: *mut PosigramGrammar,
    word: *mut Symbol,
    capacity: usize,
    length: *mut usize,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        handle::read(learner, |this| {
            let place = output(grammar)?;
            let (best, mistake) = this.0.best_hypothesis().ok_or(Status::WrongOrder)?;
            deliver(mistake.iter().copied(), word, capacity, length)?;
            place.write(best.into());
            Ok(())
        })
    }
}

/// The random examples that make a complete sample with probability 1 - delta, for a target of at
/// most `nonterminals` when an example covers each with a probability of at least `coverage`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn posigram_grammar_sample_size(
    options: *const PosigramGrammarOptions,
    nonterminals: u32,
    coverage: f64,
    examples: *mut u64,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    status(|| unsafe {
        let accuracy = read_options(options)?.accuracy();
        output(examples)?.write(accuracy.covering_sample_size(nonterminals, coverage)?);
        Ok(())
    })
}
