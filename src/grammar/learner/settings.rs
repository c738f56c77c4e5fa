//! What a caller chooses, and what the learner reports.

use crate::grammar::rule::Rule;
use crate::{Error, Result};

/// The class of languages to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Mode {
    /// Simple mode, or terminated mode once a member starts with a shorter one. It takes turns
    /// with general mode, each turn longer than the last, until one of them succeeds.
    #[default]
    Auto,
    /// Languages with a simple grammar: at most one rule for each nonterminal and symbol.
    Simple,
    /// Languages that would be simple if an end mark followed each word, such as infix
    /// expressions. The mark is never seen outside the learner.
    Terminated,
    /// Languages with a unique-path grammar, which may be non-deterministic.
    General,
}

/// Says whether two rules are in the same block. A grammar may have one rule from each.
///
/// It should be an equivalence relation that compares nonterminals with each other or with
/// [`crate::grammar::START`]. Their other numbers mean nothing, and change as the learner works.
pub type Partition<'a> = &'a dyn Fn(Rule, Rule) -> Result<bool>;

/// How to learn.
///
/// ```
/// use posigram::grammar::{Rule, Settings};
///
/// // A nonterminal has at most one rule of each length for each symbol.
/// let block = |rule: Rule| (rule.head, rule.symbol, rule.tail().count());
/// let partition = |a, b| Ok(block(a) == block(b));
/// let mut settings = Settings { partition: Some(&partition), ..Settings::default() };
/// settings.budget.queries = 50_000;
/// ```
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// The class of languages to search.
    pub mode: Mode,
    /// A partition that the result must respect. Terminated mode takes none.
    pub partition: Option<Partition<'a>>,
    /// Whether to add words to a sample that proves incomplete, which is the default, or to stop
    /// with [`Error::IncompleteSample`].
    pub grow: bool,
    /// When to give up.
    pub budget: Budget,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self { mode: Mode::Auto, partition: None, grow: true, budget: Budget::default() }
    }
}

impl Settings<'_> {
    /// The place of the first of the `others` that the partition puts in one block with `rule`.
    pub(super) fn rival(
        &self,
        rule: Rule,
        others: impl Iterator<Item = Rule>,
    ) -> Result<Option<usize>> {
        let Some(same_block) = self.partition else { return Ok(None) };
        for (at, other) in others.enumerate() {
            if same_block(other, rule)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }
}

/// The most that one call may spend. A language outside the class can use up any budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Budget {
    /// Membership queries that reach the oracle. The default is 1,000,000.
    pub queries: u64,
    /// Attempts to build a hypothesis. The default is 2,000.
    pub rounds: u64,
    /// Steps of the learner's own work, each about one look at its table. The default is
    /// 2,000,000,000.
    pub steps: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { queries: 1_000_000, rounds: 2_000, steps: 2_000_000_000 }
    }
}

/// How nearly right a grammar that is tested by sampling must be.
///
/// ```
/// let accuracy = posigram::grammar::Accuracy { epsilon: 0.05, delta: 0.05, seed: 0 };
/// assert_eq!(accuracy.test_size(1)?, 88);
/// assert_eq!(accuracy.covering_sample_size(8, 0.1)?, 51);
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Accuracy {
    /// The share of examples that it may reject, and of its own words that may be invalid. Between
    /// 0 and 1; the default is 0.01.
    pub epsilon: f64,
    /// The chance that it is worse than that. Between 0 and 1; the default is 0.05.
    pub delta: f64,
    /// Seeds the words that the learner generates for its tests.
    pub seed: u64,
}

impl Default for Accuracy {
    fn default() -> Self {
        Self { epsilon: 0.01, delta: 0.05, seed: 0 }
    }
}

impl Accuracy {
    /// The words on each side of the test that stands in for the `i`-th equivalence query, counted
    /// from 1: ⌈(ln(2/δ) + i ln 2) / ε⌉.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidSetting`] unless ε and δ lie strictly between 0 and 1.
    pub fn test_size(&self, i: u64) -> Result<u64> {
        self.check()?;
        let nats = libm::log(2.0 / self.delta) + i as f64 * core::f64::consts::LN_2;
        Ok(libm::ceil(nats / self.epsilon) as u64)
    }

    /// The random examples that make a complete sample with probability 1 − δ: more than
    /// ln(n/δ)/p, for a target of at most n `nonterminals` when an example covers each of them
    /// with a probability of at least p, the `coverage`.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidSetting`] also unless n is positive, and p is above 0 and at most 1.
    pub fn covering_sample_size(&self, nonterminals: u32, coverage: f64) -> Result<u64> {
        self.check()?;
        if !(nonterminals > 0 && coverage > 0.0 && coverage <= 1.0) {
            return Err(Error::InvalidSetting);
        }
        Ok((libm::log(f64::from(nonterminals) / self.delta) / coverage + 1.0) as u64)
    }

    /// The ε that holds for a grammar that accepts all `examples`: the lesser of two bounds, each
    /// with a quarter of δ.
    ///
    /// It passed a single test on the `held_out` ones. And it depends on only the `used` ones:
    /// each choice of so many gives one grammar, which the others then test.
    pub(super) fn epsilon_reached(&self, examples: u64, used: u64, held_out: u64) -> f64 {
        let (m, k, risk) = (examples as f64, used as f64, libm::log(4.0 / self.delta));
        let choices: f64 = (0..used).map(|i| libm::log((m - i as f64) / (k - i as f64))).sum();
        let compressed = (risk + choices + libm::log((k + 1.0) * (k + 2.0))) / (m - k);
        1.0 - libm::exp(-compressed.min(risk / held_out as f64))
    }

    pub(super) fn check(&self) -> Result<()> {
        let valid = [self.epsilon, self.delta].iter().all(|&share| share > 0.0 && share < 1.0);
        if valid { Ok(()) } else { Err(Error::InvalidSetting) }
    }
}

/// What the last call to learn spent and reached, whether or not it succeeded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Report {
    /// The mode that ran last.
    pub mode: Mode,
    /// Membership queries that reached the oracle.
    pub membership_queries: u64,
    /// Equivalence queries, or the tests that stood in for them.
    pub equivalence_queries: u64,
    /// Random examples that were drawn.
    pub draws: u64,
    /// Attempts to build a hypothesis.
    pub rounds: u64,
    /// Steps of the learner's own work.
    pub steps: u64,
    /// Random words of the grammar that the last test by sampling put to the oracle.
    pub own_words: u64,
    /// Words one change away from the grammar's that it compared.
    pub near_misses: u64,
    /// With probability 1 − δ, the grammar rejects at most this share of random examples. It is 0
    /// after exact learning, and 1 after an error.
    pub epsilon: f64,
    /// The least block, in bytes, that would have held everything but the cache.
    pub peak_bytes: usize,
}
