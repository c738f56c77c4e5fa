//! Lemma 5: fewer than n words that tell all the states apart, each accepted by a state of its own.
//!
//! The lemma splits the states by the first word that tells two of them apart, and recurses. Here
//! one pass over the words, shortest first, makes the same splits, and a pass backwards undoes them
//! to hand the words out, as the recursion does on its way up.
//!
//! Few words need trying. The first word that tells two states apart, or that a state accepts, is
//! λ or a letter followed by another such word.

use bytemuck::{Pod, Zeroable};

use super::bits::{self, Bits};
use super::forest::{Forest, SUFFIXES};
use crate::memory::{Arena, Cells};
use crate::{Dfa, Result, State, Symbol};

/// No word. There are at most n, numbered from 0.
const NONE: u16 = u16::MAX;

/// What is known of one state.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    /// The first state that no word so far tells from this one. It names their block.
    leader: State,
    /// The word that made this state a leader, and the block that it left.
    split_by: u16,
    split_from: State,
    /// For a leader, the leader of the latest block that left it.
    offshoot: State,
    /// The first word that the state accepts.
    first_word: u16,
    /// The word v with σ(v) = this state.
    own_word: u16,
}

/// The words of Lemma 5 and Definition 9. Word i is node `SUFFIXES` + i of a forest.
pub(super) struct Separation<'w> {
    dfa: Dfa<'w>,
    records: &'w mut [Record],
    /// A row for each word and one for a word on trial; a column for each state.
    accepted: Bits<&'w mut [u32]>,
    words: u16,
}

impl<'w> Separation<'w> {
    /// The bytes of scratch for an automaton of `states` states.
    pub(super) const fn memory_for(states: usize) -> usize {
        Arena::bytes_for::<u32>(bits::words_for(states + 1, states))
            .saturating_add(Arena::bytes_for::<Record>(states))
            .saturating_add(Arena::bytes_for::<State>(states))
    }

    /// Separates the states of a trimmed minimal `dfa`. `forest` is bare, with room for n words.
    pub(super) fn new(
        dfa: Dfa<'w>,
        forest: &mut Forest<'_>,
        arena: &mut Arena<'w>,
    ) -> Result<Self> {
        let n = dfa.states();
        let records = arena.take(n)?;
        records.fill(Record {
            split_by: NONE,
            first_word: NONE,
            own_word: NONE,
            ..Record::zeroed()
        });
        let accepted = Bits::zeroed(arena.take(bits::words_for(n + 1, n))?, n);
        let mut separation = Self { dfa, records, accepted, words: 0 };
        separation.find_words(forest);
        separation.hand_out_words(arena.take(n)?);
        Ok(separation)
    }

    /// The nodes of those words of V_A that `state` accepts, some more than once.
    pub(super) fn suffixes_of(&self, state: State) -> impl Iterator<Item = usize> {
        let v_q = |q: &Record| if q.own_word == NONE { q.first_word } else { q.own_word };
        let accepted = self.records.iter().map(v_q).filter(move |&word| self.accepts(state, word));
        accepted.map(|word| SUFFIXES + usize::from(word))
    }

    fn find_words(&mut self, forest: &mut Forest<'_>) {
        let dfa = self.dfa;
        self.try_word(|_, state| dfa.is_accepting(state));
        let mut shorter = 0..self.words;
        while !shorter.is_empty() {
            let mut after = None;
            while let Some(letter) = letter_after(dfa, after) {
                for rest in shorter.clone() {
                    let accepts = |known: &Self, state| {
                        dfa.next(state, letter).is_some_and(|next| known.accepts(next, rest))
                    };
                    if self.try_word(accepts) {
                        forest.extend(SUFFIXES + usize::from(rest), letter);
                    }
                }
                after = Some(letter);
            }
            shorter = shorter.end..self.words;
        }
    }

    /// Splits the blocks by a word, and keeps it if it splits one or is the first of some state.
    fn try_word(&mut self, accepts: impl Fn(&Self, State) -> bool) -> bool {
        let (word, mut useful) = (self.words, false);
        for state in self.states() {
            let accepted = accepts(self, state);
            self.accepted.set(word.into(), state.into(), accepted);
            let mut record = self.records.at(state);
            if accepted && record.first_word == NONE {
                record.first_word = word;
                useful = true;
            }
            let old = record.leader;
            if accepted != self.accepts(old, word) {
                let head = self.records.at(old);
                record.leader = head.offshoot;
                if self.records.at(head.offshoot).split_by != word {
                    self.records.put(old, Record { offshoot: state, ..head });
                    record = Record { leader: state, split_by: word, split_from: old, ..record };
                }
                useful = true;
            }
            self.records.put(state, record);
        }
        self.words += u16::from(useful);
        useful
    }

    /// Builds σ by joining the blocks again, last split first. `marks` has an item for each word.
    fn hand_out_words(&mut self, marks: &mut [State]) {
        marks.fill(0);
        for word in (0..self.words).rev() {
            for state in self.states() {
                if self.records.at(state).split_by == word {
                    self.join(state, marks);
                }
            }
        }
    }

    /// One step of the lemma's induction: undoes the split that made `leader` a leader.
    fn join(&mut self, leader: State, marks: &mut [State]) {
        let Record { split_by: word, split_from: old, .. } = self.records.at(leader);
        let (accepting, rejecting) =
            if self.accepts(leader, word) { (leader, old) } else { (old, leader) };

        let mut unplaced = word;
        for record in self.records.iter_mut().filter(|record| record.leader == accepting) {
            match record.own_word {
                NONE => record.own_word = core::mem::replace(&mut unplaced, NONE),
                own => marks.put(own, leader),
            }
        }
        for record in self.records.iter_mut() {
            // A word that serves in both halves stays with the accepting one.
            if record.leader == rejecting
                && marks.get(usize::from(record.own_word)) == Some(&leader)
            {
                record.own_word = NONE;
            }
            if record.leader == leader {
                record.leader = old;
            }
        }
    }

    fn accepts(&self, state: State, word: u16) -> bool {
        self.accepted.get(word.into(), state.into())
    }

    fn states(&self) -> core::ops::Range<State> {
        0..self.records.len() as State
    }
}

/// The least letter above `after` that some edge reads.
fn letter_after(dfa: Dfa<'_>, after: Option<Symbol>) -> Option<Symbol> {
    let letters = (0..dfa.states() as State).flat_map(|state| dfa.edges(state));
    letters.map(|edge| edge.symbol).filter(|&letter| Some(letter) > after).min()
}
