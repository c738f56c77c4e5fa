//! The learner.
//!
//! The `sample` gives `contexts`, which stand for nonterminals. The `table` holds what the oracle
//! says of each of the `test_words` in each context, which it finds out by `queries`. The `search`
//! picks, from the `candidates`, rules that agree with it. They make a `hypothesis`. A
//! `counterexample`, from the teacher or from `sampling`, gives new test words or splits one of the
//! `groups` of symbols, and the `run` goes round again. All of it lives in the `store`.

mod cache;
mod candidates;
mod choice;
mod contexts;
mod counterexample;
mod derivation;
mod edits;
mod evidence;
mod frame;
mod groups;
mod hypothesis;
mod near_misses;
mod queries;
mod records;
mod run;
mod sample;
mod sampling;
mod search;
mod settings;
mod shrink;
mod store;
mod table;
mod teacher;
mod test_words;
mod trials;

pub use settings::{Accuracy, Budget, Mode, Partition, Report, Settings};
pub use teacher::{Oracle, Source, Teacher};

use self::cache::Cache;
use self::counterexample::{BEST, MISTAKE};
use self::hypothesis::{HYPOTHESIS, Hypothesis};
use self::queries::{Asker, Judge, check_word};
use self::records::{EXAMPLES, MEMBER, RANDOM};
use self::run::Run;
use self::sampling::CULPRIT;
use self::store::Store;
use super::rules::Grammar;
use crate::limits::{HANDLE_BYTES, MAX_SYMBOL};
use crate::memory::Arena;
use crate::{Error, Result, Symbol};

/// Learns a grammar by asking questions.
///
/// The words that were added and the cache of answers outlast a call to learn. So after an error
/// the call can be made again, with a larger budget or a mended teacher, and it asks little of
/// what it asked before.
///
/// # Errors
///
/// Each way to learn can fail with an error of the teacher's, or with one of these:
///
/// - [`Error::TablesDoNotFit`] or [`Error::BudgetSpent`].
/// - [`Error::IncompleteSample`]: the sample lacks a nonterminal and was not grown, or the language
///   is outside the mode's class.
/// - [`Error::NotSimple`], only in [`Mode::Simple`].
/// - [`Error::NoGrammarInPartition`].
/// - [`Error::TeacherContradicts`]: see [`Self::disputed_word`].
/// - [`Error::SymbolOutOfRange`], for a counterexample or a draw.
/// - [`Error::InvalidSetting`].
pub struct Learner<'a> {
    store: Store<'a>,
    symbols: u16,
    report: Report,
    /// How the last call to learn ended.
    outcome: Result<Hypothesis>,
    /// The best hypothesis that it refuted.
    best: Option<Hypothesis>,
}

impl<'a> Learner<'a> {
    /// A learner of a language over the symbols below `symbols`.
    ///
    /// The memory that it needs depends on the language; [`Report::peak_bytes`] tells afterwards.
    /// What is left of the block caches answers. At most 1 GiB is used.
    ///
    /// # Errors
    ///
    /// [`Error::SymbolOutOfRange`] for too many symbols, or [`Error::BlockTooSmall`].
    pub fn new(block: &'a mut [u32], symbols: usize) -> Result<Self> {
        Self::in_arena(Arena::after_handle(block), symbols)
    }

    pub(crate) fn in_arena(arena: Arena<'a>, symbols: usize) -> Result<Self> {
        if symbols > usize::from(MAX_SYMBOL) + 1 {
            return Err(Error::SymbolOutOfRange);
        }
        arena.require(Self::least_memory(symbols) - HANDLE_BYTES)?;
        let (store, symbols) = (Store::new(arena.rest()), symbols as u16);
        let (report, outcome) = (Report::default(), Err(Error::WrongOrder));
        Ok(Self { store, symbols, report, outcome, best: None })
    }

    /// The same learner over the whole block that it was made in, wherever that lies now.
    pub(crate) fn moved_to(self, block: &mut [u32]) -> Learner<'_> {
        let Self { store, symbols, report, outcome, best } = self;
        let store = store.moved_to(Arena::after_handle(block).rest());
        Learner { store, symbols, report, outcome, best }
    }

    /// The bytes below which learning over so many `symbols` cannot even start.
    pub const fn least_memory(symbols: usize) -> usize {
        Arena::bytes_for::<test_words::TestWord>(symbols.saturating_add(1))
            .saturating_add(HANDLE_BYTES)
    }

    /// Adds a member of the language to the covering sample, whose parts suggest nonterminals.
    ///
    /// A few short words serve best. None is needed while [`Settings::grow`] is set.
    ///
    /// # Errors
    ///
    /// [`Error::SymbolOutOfRange`] or [`Error::TablesDoNotFit`].
    pub fn add_sample(&mut self, word: &[Symbol]) -> Result<()> {
        self.add(word, MEMBER)
    }

    /// Adds a random example: a member of the language that the grammar must accept.
    ///
    /// # Errors
    ///
    /// [`Error::SymbolOutOfRange`] or [`Error::TablesDoNotFit`].
    pub fn add_example(&mut self, word: &[Symbol]) -> Result<()> {
        self.add(word, MEMBER | RANDOM)
    }

    /// Learns until `teacher` has no counterexample.
    ///
    /// ```
    /// use posigram::grammar::{Grammar, Learner, Oracle, Settings, Teacher};
    /// use posigram::{Result, Symbol};
    ///
    /// /// Knows the words 0ⁿ1ⁿ, and compares on all words of up to 10 symbols.
    /// struct Nested(Vec<Symbol>);
    ///
    /// impl Oracle for Nested {
    ///     fn is_member(&mut self, word: &[Symbol]) -> Result<bool> {
    ///         let half = word.len() / 2;
    ///         Ok(word == [vec![0; half], vec![1; half]].concat())
    ///     }
    /// }
    ///
    /// impl Teacher for Nested {
    ///     fn counterexample(&mut self, hypothesis: Grammar) -> Result<Option<&[Symbol]>> {
    ///         for bits in 2..2048u16 {
    ///             let word: Vec<_> = (0..bits.ilog2()).map(|at| bits >> at & 1).collect();
    ///             if hypothesis.accepts(&word, &mut [0; 1024])? != self.is_member(&word)? {
    ///                 self.0 = word;
    ///                 return Ok(Some(&self.0));
    ///             }
    ///         }
    ///         Ok(None)
    ///     }
    /// }
    ///
    /// let mut block = [0; 1024];
    /// let mut learner = Learner::new(&mut block, 2)?;
    /// learner.add_sample(&[0, 0, 1, 1])?;
    /// let grammar = learner.learn_exact(&mut Nested(vec![]), &Settings::default())?;
    /// assert!(grammar.accepts(&[[0; 50], [1; 50]].concat(), &mut [0; 32])?);
    /// # Ok::<(), posigram::Error>(())
    /// ```
    pub fn learn_exact(
        &mut self,
        teacher: &mut dyn Teacher,
        settings: &Settings<'_>,
    ) -> Result<Grammar<'_>> {
        self.learn(Judge::Teacher(teacher), settings)?;
        self.grammar()
    }

    /// Learns until the grammar passes a test on fresh examples and on words of its own.
    ///
    /// With probability 1 − δ it then rejects at most ε of what `source` draws, and at most ε of
    /// what a [`super::Generator`] makes of it is invalid.
    pub fn learn_pac(
        &mut self,
        source: &mut dyn Source,
        accuracy: Accuracy,
        settings: &Settings<'_>,
    ) -> Result<Grammar<'_>> {
        self.learn(Judge::Source(source, accuracy), settings)?;
        self.grammar()
    }

    /// Learns as [`Self::learn_pac`] does, but from just the examples that were added.
    ///
    /// The grammar accepts them all. How much of their source it may reject depends on their
    /// number, and [`Report::epsilon`] tells.
    pub fn learn_from_examples(
        &mut self,
        oracle: &mut dyn Oracle,
        accuracy: Accuracy,
        settings: &Settings<'_>,
    ) -> Result<Grammar<'_>> {
        self.learn(Judge::Oracle(oracle, accuracy), settings)?;
        self.grammar()
    }

    /// The grammar that the last call to learn returned.
    ///
    /// # Errors
    ///
    /// The error that it returned instead, or [`Error::WrongOrder`] before the first.
    pub fn grammar(&self) -> Result<Grammar<'_>> {
        Ok(self.outcome?.grammar(&self.store, HYPOTHESIS))
    }

    /// After an error such as [`Error::BudgetSpent`], the best hypothesis so far and a word on which
    /// **it is wrong**, if there was a hypothesis.
    ///
    /// It is the last that was right on all the examples and earlier counterexamples or, if none
    /// was, the one whose shortest mistake among them is longest.
    pub fn best_hypothesis(&self) -> Option<(Grammar<'_>, &[Symbol])> {
        let best = self.best.filter(|_| self.outcome.is_err())?;
        Some((best.grammar(&self.store, BEST), self.store.get(MISTAKE)))
    }

    /// What the last call to learn spent and reached.
    pub fn report(&self) -> Report {
        self.report
    }

    /// After [`Error::TeacherContradicts`], the word at fault: an example that the oracle rejects,
    /// a counterexample that is none, or a word on whose parts the answers have changed.
    ///
    /// The learner has dropped it, and has forgotten all answers.
    pub fn disputed_word(&self) -> Option<&[Symbol]> {
        matches!(self.outcome, Err(Error::TeacherContradicts)).then(|| self.store.get(CULPRIT))
    }

    fn add(&mut self, word: &[Symbol], flags: u16) -> Result<()> {
        check_word(word, self.symbols)?;
        EXAMPLES.push(&mut self.store, flags, word)
    }

    fn learn<'r>(&'r mut self, judge: Judge<'r>, settings: &'r Settings<'_>) -> Result<()> {
        judge.accuracy().map_or(Ok(()), |accuracy| accuracy.check())?;
        self.report = Report { epsilon: 1.0, ..Report::default() };
        let (store, symbols, budget) = (&mut self.store, self.symbols, settings.budget);
        let (cache, report) = (Cache::new(symbols), &mut self.report);
        let asker = Asker { store, symbols, cache, judge, report, budget, limit: budget };
        let mut run = Run::new(asker, settings);
        (self.outcome, self.best) = (run.learn(), run.best());
        let Asker { store, report, judge, .. } = run.into_asker();
        match self.outcome {
            Ok(_) => report.epsilon = evidence::epsilon(store, &judge),
            Err(Error::TeacherContradicts) => Cache::clear(store),
            Err(_) => {}
        }
        report.peak_bytes = HANDLE_BYTES + store.peak;
        self.outcome.map(|_| ())
    }
}
