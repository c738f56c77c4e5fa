//! Seeded sources of simple examples.
//!
//! **These are stand-ins.** The paper draws from distributions that Kolmogorov complexity defines,
//! and those cannot be computed. Each source here runs a random program on a small machine of its
//! own, so a word weighs about 2 to the minus length of its shortest program *on that machine*.
//! The paper's theorem is not a statement about them.
//!
//! Both fit [`Learner::run`](super::Learner::run):
//!
//! ```
//! use posigram::denis::{Learner, Plan, Settings, Teacher, encoding::decode, sources};
//! use posigram::{rand_core::SeedableRng, rand_pcg::Pcg32};
//!
//! // The words that end in 1.
//! let code = [1, 1, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 1, 0, 1];
//! let (mut table, mut lesson, mut block) = ([0; 8], [0; 128], [0; 512]);
//! let target = decode(&code, 2, &mut table)?;
//! let teacher = Teacher::new(target, &mut lesson)?;
//!
//! let plan = Plan::new(&Settings { c3: 0.1, c4: 100., ..Settings::new(2, 2) })?;
//! let mut learner = Learner::new(&plan, &mut block)?;
//! let mut rng = Pcg32::seed_from_u64(1);
//! learner.run(|word| Ok(sources::simple(&teacher, &mut rng, word)))?;
//! assert_eq!(learner.model()?, target);
//! # Ok::<(), posigram::Error>(())
//! ```

use rand_core::Rng;

use super::plan::check_alphabet;
use super::teacher::Teacher;
use crate::memory::Cells;
use crate::random::below;
use crate::{Error, Result, State, Symbol};

/// How many programs [`blind`] runs for one word before it gives up.
pub const BLIND_ATTEMPTS: u32 = 10_000_000;

/// Draws a word that is simple *given the target*: a stand-in for μ_r (Definition 6).
///
/// A program names a state, which stands for the first word to it; then some edges, each further
/// one half as likely; then one of the suffixes of the canonical teaching set that lead on to
/// acceptance. Every word of the language has some weight. With n states and k letters, each word
/// of the canonical teaching set has at least 1/(4kn²).
///
/// Returns the word's length, and writes as much of it as fits in `word`.
pub fn simple(teacher: &Teacher<'_>, rng: &mut (impl Rng + ?Sized), word: &mut [Symbol]) -> usize {
    let target = teacher.target();
    let mut state = below(rng, target.states() as u32) as State;
    let mut length = teacher.first_word_to(state).copy_to(word);
    while below(rng, 2) == 0 {
        let Some(edge) = pick(target.edges(state), rng) else { break };
        if let Some(place) = word.get_mut(length) {
            *place = edge.symbol;
        }
        (state, length) = (edge.target, length + 1);
    }
    let suffix = pick(teacher.teaching_set().suffixes_of(teacher.first_word_to(state)), rng);
    let rest = word.get_mut(length..).unwrap_or_default();
    length + suffix.map_or(0, |suffix| suffix.copy_to(rest))
}

/// Draws a word that is simple *in itself*: a stand-in for the Solomonoff-Levin distribution m,
/// restricted to a language, as in Proposition 7.
///
/// A program is a row of orders: write a letter (6 in 8), repeat the last few letters (1 in 8), or
/// stop (1 in 8). Programs run until `accepts` takes the output of one, so nothing else about the
/// language plays a part. Every word of the language that fits in `word` has some weight.
///
/// Writes the word to `word` and returns its length.
///
/// # Errors
///
/// [`Error::BudgetSpent`] after [`BLIND_ATTEMPTS`] programs in vain, which is the fate of a
/// language with no simple word. [`Error::InvalidSetting`] for an impossible alphabet.
///
/// ```
/// use posigram::{denis::sources::blind, rand_core::SeedableRng, rand_pcg::Pcg32};
///
/// let mut word = [0; 64];
/// let length = blind(2, |w| w.ends_with(&[1]), &mut Pcg32::seed_from_u64(1), &mut word)?;
/// assert_eq!(word[length - 1], 1);
/// # Ok::<(), posigram::Error>(())
/// ```
pub fn blind(
    alphabet: usize,
    mut accepts: impl FnMut(&[Symbol]) -> bool,
    rng: &mut (impl Rng + ?Sized),
    word: &mut [Symbol],
) -> Result<usize> {
    check_alphabet(alphabet)?;
    for _ in 0..BLIND_ATTEMPTS {
        if let Some(output) = run_program(alphabet as u32, rng, word).filter(|w| accepts(w)) {
            return Ok(output.len());
        }
    }
    Err(Error::BudgetSpent)
}

/// The output of a random program, unless it overruns `tape`.
fn run_program<'t>(
    alphabet: u32,
    rng: &mut (impl Rng + ?Sized),
    tape: &'t mut [Symbol],
) -> Option<&'t [Symbol]> {
    let mut length = 0;
    loop {
        match below(rng, 8) {
            0 => return tape.get(..length),
            1 if length == 0 => {}
            1 => {
                let span = 1 + below(rng, length as u32) as usize;
                for _ in 0..span {
                    *tape.get_mut(length)? = tape.at(length - span);
                    length += 1;
                }
            }
            _ => {
                *tape.get_mut(length)? = below(rng, alphabet) as Symbol;
                length += 1;
            }
        }
    }
}

/// One of `items`, all alike in chance.
fn pick<I: Iterator + Clone>(mut items: I, rng: &mut (impl Rng + ?Sized)) -> Option<I::Item> {
    let count = items.clone().count();
    items.nth(below(rng, count as u32) as usize)
}
