//! What a run of T costs: the threshold, the draws of each phase, and the memory.

use core::f64::consts::LN_2;
use core::fmt;

use libm::{ceil, exp, log};

use super::counters::Counters;
use super::forest::Node;
use super::pairs::Shape;
use super::{check_alphabet, quotient};
use crate::limits::{HANDLE_BYTES, MAX_STATES, MAX_SYMBOL};
use crate::memory::Arena;
use crate::{Error, Symbol};

/// The most draws in phase one that a [`Learner`](super::Learner) can count.
pub const MAX_PHASE_ONE: u64 = u32::MAX as u64;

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
}

impl Settings {
    /// δ = 0.05 and c3 = c4 = 1, with a, N1 and N2 left to the formulas.
    pub const fn new(max_states: usize, alphabet: usize) -> Self {
        let (threshold, phase_one, phase_two) = (None, None, None);
        Self { max_states, alphabet, delta: 0.05, c3: 1., c4: 1., threshold, phase_one, phase_two }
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
/// assert!(plan.memory() < 2048);
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub(super) max_states: usize,
    pub(super) alphabet: usize,
    threshold: f64,
    phase_one: u64,
    phase_two: u64,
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
        })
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
    /// more. Most sources need far fewer, and a [`Learner`](super::Learner) may be given fewer.
    pub fn memory(&self) -> usize {
        let every_word = self.shape(u64::MAX).nodes();
        let enough = Counters::enough(self.phase_one, self.longest_word() as u64, self.slack());
        let counters = Arena::bytes_for::<Node>(every_word.min(saturate(enough)));
        // The words of one length share out at most N1 draws.
        let frequent = self.phase_one.checked_div(self.quorum() - self.slack()).unwrap_or(u64::MAX);
        self.overhead().saturating_add(counters.max(Self::table_bytes(self.shape(frequent))))
    }

    /// The bytes ahead of the counters or the table: the handle, and the word under way.
    pub(super) fn overhead(&self) -> usize {
        HANDLE_BYTES + Arena::bytes_for::<Symbol>(self.longest_word())
    }

    /// The bytes for a table, and for A to work on it.
    pub(super) fn table_bytes(shape: Shape) -> usize {
        shape.bytes(quotient::memory_for(shape))
    }

    /// The count that makes a word frequent, ⌈(2a/3)·N1⌉.
    pub(super) fn quorum(&self) -> u64 {
        // A product that is whole on paper must not round up to the next number.
        let share = 2. * self.threshold / 3. * (1. - 4. * f64::EPSILON);
        (ceil(share * self.phase_one as f64) as u64).max(1)
    }

    /// By how much a count may be too high: (a/6)·N1, half of the error that the proof allows.
    pub(super) fn slack(&self) -> u64 {
        (self.threshold / 6. * self.phase_one as f64) as u64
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
