//! What a run of T costs: the threshold, the draws of each phase, and the memory.

use core::f64::consts::LN_2;
use core::fmt;

use libm::{ceil, exp, log};

use super::counters::Counters;
use super::forest::Node;
use super::fresh::Fresh;
use super::levels::Levels;
use super::pairs::Shape;
use super::quotient;
use crate::limits::{HANDLE_BYTES, MAX_STATES, MAX_SYMBOL};
use crate::memory::Arena;
use crate::{Error, Symbol};

/// The most draws in phase one that a [`Learner`](super::Learner) can count.
pub const MAX_PHASE_ONE: u64 = u32::MAX as u64;

/// The most prefixes and suffixes in the table of a search, unless n calls for more. It would take
/// hundreds of millions of draws to fill a larger one.
const SEARCHED_WORDS: usize = 2048;

/// The draws of phase one that are enough to rank those.
const SEARCHED_DRAWS: u64 = 100_000;

/// The counters that are planned for each of those.
const COUNTERS_PER_WORD: usize = 32;

/// How many fresh examples of 2n − 1 symbols a block must have room for, and how many are planned.
const LEAST_FRESH: usize = 8;
const PLANNED_FRESH: usize = 64;

/// The inputs of algorithm T. What is not given comes from the paper's formulas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// n, a bound on the states of the target's trimmed minimal automaton.
    pub max_states: usize,
    /// k, the number of letters. They are the symbols from 0 to k − 1.
    pub alphabet: usize,
    /// δ, the risk of a wrong answer.
    pub delta: f64,
    /// The constant of Lemma 8, which sets a. Its true value cannot be computed.
    pub c3: f64,
    /// The constant of Corollary 3, which sets N2. Its true value cannot be computed.
    pub c4: f64,
    /// a, the share of words above which a prefix or a suffix must count as frequent.
    pub threshold: Option<f64>,
    /// N1, the draws that find the frequent prefixes and suffixes.
    pub phase_one: Option<u64>,
    /// N2, the draws that fill the table.
    pub phase_two: Option<u64>,
    /// Whether to find a threshold that works. T then counts down to the lowest that its block
    /// allows, and A tries them from the highest down. a serves only in the formulas.
    pub search: bool,
}

impl Settings {
    /// δ = 0.05 and c3 = c4 = 1, with a, N1 and N2 left to the formulas, and no search.
    pub const fn new(max_states: usize, alphabet: usize) -> Self {
        let (threshold, phase_one, phase_two) = (None, None, None);
        let (delta, c3, c4) = (0.05, 1., 1.);
        Self { max_states, alphabet, delta, c3, c4, threshold, phase_one, phase_two, search: false }
    }
}

/// The setting that is out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum BadSetting {
    /// n is not from 1 to [`MAX_STATES`].
    MaxStates,
    /// k is 0, or more than there are symbols.
    Alphabet,
    /// δ is not in (0, 1].
    Delta,
    /// c3 or c4 is not positive and finite.
    Constant,
    /// a, given or computed, is not in (0, 1].
    Threshold,
    /// N1 is 0, or its formula gives 2⁶⁴ or more.
    PhaseOne,
    /// N2 is 0, or its formula gives 2⁶⁴ or more.
    PhaseTwo,
}

impl fmt::Display for BadSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MaxStates => write!(f, "the bound on states must be from 1 to {MAX_STATES}"),
            Self::Alphabet => write!(f, "the alphabet must have 1 to {} letters", MAX_SYMBOL + 1),
            Self::Delta => f.write_str("δ must be above 0 and at most 1"),
            Self::Constant => f.write_str("c3 and c4 must be positive and finite"),
            Self::Threshold => f.write_str("the threshold must be above 0 and at most 1"),
            Self::PhaseOne => f.write_str("phase one must take from 1 to 2^64 - 1 words"),
            Self::PhaseTwo => f.write_str("phase two must take from 1 to 2^64 - 1 words"),
        }
    }
}

impl core::error::Error for BadSetting {}

impl From<BadSetting> for Error {
    fn from(_: BadSetting) -> Self {
        Self::InvalidSetting
    }
}

/// Checked settings, with the formulas worked out.
///
/// ```
/// use posigram::denis::{Plan, Settings};
///
/// let plan = Plan::new(&Settings::new(2, 2))?;
/// assert_eq!(plan.threshold(), 0.5);
/// assert_eq!((plan.phase_one(), plan.phase_two()), (129, 1306));
/// assert!(plan.memory() < 4096);
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub(super) max_states: usize,
    pub(super) alphabet: usize,
    threshold: f64,
    phase_one: u64,
    phase_two: u64,
    pub(super) search: bool,
}

impl Plan {
    /// Checks `settings` and fills in what they leave open.
    pub fn new(settings: &Settings) -> Result<Self, BadSetting> {
        let &Settings { max_states, alphabet, delta, c3, c4, .. } = settings;
        let require = |holds: bool, setting| if holds { Ok(()) } else { Err(setting) };
        let is_share = |x: f64| x > 0. && x <= 1.;
        require((1..=MAX_STATES).contains(&max_states), BadSetting::MaxStates)?;
        require(check_alphabet(alphabet).is_ok(), BadSetting::Alphabet)?;
        require(is_share(delta), BadSetting::Delta)?;
        require([c3, c4].iter().all(|&c| c > 0. && c.is_finite()), BadSetting::Constant)?;

        let n = max_states as f64;
        // One state is taken as two here, since log 1 would make a infinite.
        let log_n = (log(n) / LN_2).max(1.);
        let spread = n * log_n * log_n;
        let a = settings.threshold.unwrap_or(c3 / spread);
        require(is_share(a), BadSetting::Threshold)?;

        let events = log_of_events(n, alphabet);
        let phase_one = draws(settings.phase_one, 9. * (events - log(delta)) / (2. * a * a));
        let rarity = 3. * spread / a;
        let cells = log(18. * n * (n + 1.)) - 2. * log(a) - log(delta);
        let phase_two = draws(settings.phase_two, rarity * rarity * cells / c4);
        Ok(Self {
            max_states,
            alphabet,
            threshold: a,
            phase_one: phase_one.ok_or(BadSetting::PhaseOne)?,
            phase_two: phase_two.ok_or(BadSetting::PhaseTwo)?,
            search: settings.search,
        })
    }

    /// The plan for a sample of `total` words, of which phase two gets what phase one leaves.
    ///
    /// Unless N1 is given, phase one gets the formula's or half of the words, whichever is less.
    /// In a search it gets a quarter, up to 100,000, since only the order of the counts matters.
    pub fn for_sample(settings: &Settings, total: u64) -> Result<Self, BadSetting> {
        let first = settings.phase_one.unwrap_or_else(|| {
            if settings.search {
                return (total / 4).clamp(1, SEARCHED_DRAWS);
            }
            // A formula that fails asks for more words than can be counted.
            let formula = Self::new(&Settings { phase_two: Some(1), ..*settings });
            formula.map_or(u64::MAX, |plan| plan.phase_one).min(total / 2).min(MAX_PHASE_ONE)
        });
        let (phase_one, phase_two) = (Some(first), Some(total.saturating_sub(first)));
        Self::new(&Settings { phase_one, phase_two, ..*settings })
    }

    /// The threshold, a.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// The draws of phase one, N1.
    pub fn phase_one(&self) -> u64 {
        self.phase_one
    }

    /// The draws of phase two, N2.
    pub fn phase_two(&self) -> u64 {
        self.phase_two
    }

    /// The length of the longest word that T does not skip, 2n − 1.
    pub fn longest_word(&self) -> usize {
        2 * self.max_states - 1
    }

    /// The bytes in which T and then A succeed whatever words come, or `usize::MAX` if there are
    /// more. For a search, they hold the largest table that it tries. Most sources need far fewer,
    /// and a [`Learner`](super::Learner) may be given fewer.
    pub fn memory(&self) -> usize {
        let every_word = self.shape(u64::MAX);
        let (counters, table) = if self.search {
            let most = self.most_words();
            let Shape { rows, columns } = every_word;
            let table = Shape { rows: rows.min(most), columns: columns.min(most) };
            (most * COUNTERS_PER_WORD, table)
        } else {
            let each = self.longest_word() as u64;
            // The words of one length share out at most N1 draws.
            let frequent = self.phase_one.checked_div(self.quorum() - self.slack());
            let counters = Counters::enough(self.phase_one, each, self.slack());
            (saturate(counters), self.shape(frequent.unwrap_or(u64::MAX)))
        };
        let counters = Arena::bytes_for::<Node>(every_word.nodes().min(counters));
        let fresh = (PLANNED_FRESH - LEAST_FRESH) * Fresh::bytes_for(self.longest_word());
        self.overhead().saturating_add(counters.max(self.table_bytes(table).saturating_add(fresh)))
    }

    pub(super) fn check_letter(&self, symbol: Symbol) -> Result<(), Error> {
        if usize::from(symbol) < self.alphabet { Ok(()) } else { Err(Error::SymbolOutOfRange) }
    }

    /// The error for a block that is too small, where no better size is known.
    pub(super) fn lacks_memory(&self) -> Error {
        Error::BlockTooSmall { needed: self.memory() }
    }

    /// The bytes ahead of the counters or the table: the handle, the word under way, and the levels.
    pub(super) fn overhead(&self) -> usize {
        let levels = Arena::bytes_for::<Levels>(self.search.into());
        HANDLE_BYTES + Arena::bytes_for::<Symbol>(self.longest_word()) + levels
    }

    /// The bytes for a table, for A to work on it, and for a few fresh examples. A search sets
    /// more aside for those, or its table would crowd them out.
    pub(super) fn table_bytes(&self, shape: Shape) -> usize {
        let table = shape.bytes(quotient::memory_for(shape));
        let fresh = LEAST_FRESH * Fresh::bytes_for(self.longest_word());
        table.saturating_add(if self.search { fresh.max(table / 4) } else { fresh })
    }

    /// The most prefixes and suffixes in the table.
    pub(super) fn most_words(&self) -> usize {
        if self.search { SEARCHED_WORDS.max(8 * self.max_states) } else { usize::MAX }
    }

    /// The count that makes a word frequent, ⌈(2a/3)·N1⌉.
    pub(super) fn quorum(&self) -> u64 {
        // A product that is whole on paper must not round up to the next number.
        let share = 2. * self.threshold / 3. * (1. - 4. * f64::EPSILON);
        (ceil(share * self.phase_one as f64) as u64).max(1)
    }

    /// By how much a count may be too high: (a/6)·N1, half of the error that the proof allows.
    /// A search may end up with any a.
    pub(super) fn slack(&self) -> u64 {
        (if self.search { 1. } else { self.threshold } / 6. * self.phase_one as f64) as u64
    }

    /// The largest table with at most `width` prefixes, and as many suffixes, of each length.
    fn shape(&self, width: u64) -> Shape {
        let (mut level, mut shape) = (1, Shape { rows: 1, columns: 0 });
        for _ in 0..self.max_states {
            level = width.min(u64::saturating_mul(level, self.alphabet as u64));
            shape = Shape { rows: shape.rows.saturating_add(saturate(level)), columns: shape.rows };
        }
        shape
    }
}

fn saturate(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

/// The draws that were given, or else the formula's, if that is a number of draws.
fn draws(given: Option<u64>, formula: f64) -> Option<u64> {
    let computed = (formula < u64::MAX as f64).then(|| ceil(formula) as u64);
    given.or(computed).filter(|&count| count > 0)
}

/// ln 4m, where m counts the prefixes of up to `n` letters and the suffixes of up to `n` − 1.
fn log_of_events(n: f64, alphabet: usize) -> f64 {
    let k = alphabet as f64;
    match alphabet {
        1 => log(4. * (2. * n + 1.)),
        // The paper's own figure, which rounds m up to a power of two.
        2 => (n + 4.) * LN_2,
        // m = kⁿ·(k + 1 − 2/kⁿ) / (k − 1), whose first factor would overflow.
        _ => n * log(k) + log(4. * (k + 1. - 2. * exp(-n * log(k))) / (k - 1.)),
    }
}

/// Refuses an alphabet with no letter, or with more letters than there are symbols.
pub(super) fn check_alphabet(letters: usize) -> crate::Result<()> {
    let is_possible = (1..=usize::from(MAX_SYMBOL) + 1).contains(&letters);
    if is_possible { Ok(()) } else { Err(Error::InvalidSetting) }
}
