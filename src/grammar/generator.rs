//! Random words of a grammar.

use rand_core::Rng;

use super::rule::{ENDLESS, NONE, Rule, START};
use super::rules::Grammar;
use crate::memory::{Arena, Cells};
use crate::{Error, Result, Symbol};

/// How much longer a word may be than the length that gives every rule a chance.
const HEADROOM: u32 = 24;

/// A rule that only longer words than this use gets no chance.
const MAX_LENGTH: u32 = 1_000_000;

/// Draws words of a grammar. The same seed gives the same words on every target.
///
/// Each word aims at a random length, and takes its rules uniformly from those that can keep
/// within it. It ends early only when it has to. Every word up to the longest aim can be drawn,
/// and the longest aim is 24 symbols more than the least that lets every rule be used.
///
/// ```
/// use posigram::grammar::{Generator, Grammar, Rule};
/// use posigram::{rand_core::SeedableRng, rand_pcg::Pcg32};
///
/// let mut rules = [Rule::new(0, 0, [0, 0]), Rule::new(0, 1, [])];
/// let grammar = Grammar::new(&mut rules)?;
/// let mut block = [0; 32];
/// let mut generator = Generator::new(grammar, &mut block)?;
///
/// let word = generator.word(&mut Pcg32::seed_from_u64(1));
/// assert!(grammar.accepts(word, &mut [0; 16])?);
/// # Ok::<(), posigram::Error>(())
/// ```
pub struct Generator<'a> {
    grammar: Grammar<'a>,
    shortest: &'a [u32],
    /// The word grows from the front, and the nonterminals still to derive from the back.
    buffer: &'a mut [Symbol],
}

impl<'a> Generator<'a> {
    /// Prepares to draw words of `grammar`.
    ///
    /// # Errors
    ///
    /// [`Error::EmptyLanguage`]; [`Error::WordTooLong`] if no word is within a million symbols; or
    /// [`Error::BlockTooSmall`] with the size to try. It takes eight bytes for each nonterminal,
    /// and two for each symbol of the longest word.
    pub fn new(grammar: Grammar<'a>, block: &'a mut [u32]) -> Result<Self> {
        Self::in_arena(grammar, Arena::new(block))
    }

    pub(crate) fn in_arena(grammar: Grammar<'a>, mut arena: Arena<'a>) -> Result<Self> {
        let (shortest, around) =
            (arena.take(grammar.nonterminals())?, arena.take(grammar.nonterminals())?);
        grammar.measure(shortest);
        let longest = match covering_length(grammar, shortest, around) {
            Some(length) => length + HEADROOM,
            None if shortest.at(START) != ENDLESS => return Err(Error::WordTooLong),
            None if grammar.has_empty_word() => 0,
            None => return Err(Error::EmptyLanguage),
        };
        Ok(Self { grammar, shortest, buffer: arena.take(longest as usize)? })
    }

    /// Draws a word.
    pub fn word(&mut self, rng: &mut (impl Rng + ?Sized)) -> &[Symbol] {
        let (least, longest) = (self.shortest.at(START), self.buffer.len());
        let aims = (longest + 1).saturating_sub(least as usize);
        let aim = below(rng, aims + usize::from(self.grammar.has_empty_word()));
        if aim == aims {
            return &[];
        }
        let (mut spare, mut length, mut pending) = (aim as u32, 0, longest - 1);
        self.buffer.put(pending, START);
        while let Some(&head) = self.buffer.get(pending) {
            pending += 1;
            let room = spare + self.shortest.at(head);
            let Some(rule) = self.pick(self.grammar.rules_of(head), room, pending == longest, rng)
            else {
                break;
            };
            spare = room - rule.shortest(self.shortest);
            self.buffer.put(length, rule.symbol);
            length += 1;
            for name in rule.tail().rev() {
                pending -= 1;
                self.buffer.put(pending, name);
            }
        }
        self.buffer.get(..length).unwrap_or_default()
    }

    /// One of the `rules` that fit in `room` symbols. For the `last` nonterminal of a word, it is
    /// one that goes on if there is any.
    fn pick(
        &self,
        rules: &[Rule],
        room: u32,
        last: bool,
        rng: &mut (impl Rng + ?Sized),
    ) -> Option<Rule> {
        let fitting = rules.iter().filter(|rule| rule.shortest(self.shortest) <= room);
        let must_go_on = last && fitting.clone().any(|rule| rule.first != NONE);
        let mut allowed = fitting.filter(|rule| !must_go_on || rule.first != NONE);
        allowed.nth(below(rng, allowed.clone().count())).copied()
    }
}

/// The least length within which each useful rule is used by some word, if there is a word.
///
/// `around` gets, for each nonterminal, the fewest symbols that a word has around it.
fn covering_length(grammar: Grammar<'_>, shortest: &[u32], around: &mut [u32]) -> Option<u32> {
    let through =
        |rule: &Rule, around: &[u32]| around.at(rule.head).saturating_add(rule.shortest(shortest));
    around.fill(ENDLESS);
    around.put(START, 0);
    let mut settled = false;
    while !settled {
        settled = true;
        for rule in grammar.rules() {
            let length = through(rule, around);
            for name in rule.tail().filter(|_| length <= MAX_LENGTH) {
                if length - shortest.at(name) < around.at(name) {
                    around.put(name, length - shortest.at(name));
                    settled = false;
                }
            }
        }
    }
    let lengths = grammar.rules().iter().map(|rule| through(rule, around));
    lengths.filter(|&length| length <= MAX_LENGTH).max()
}

/// A random index below `bound`.
pub(super) fn below(rng: &mut (impl Rng + ?Sized), bound: usize) -> usize {
    crate::random::below(rng, bound as u32) as usize
}
