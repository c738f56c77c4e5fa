//! The encoding c(A) and its inverse.

use posigram::denis::encoding::{decode, encode};
use posigram::{Dfa, Error};

use crate::plain::*;

const EXAMPLE_1: &str = "110011110000011100111101";

fn code(dfa: Dfa, alphabet: usize) -> Result<Text, Error> {
    encode(dfa, alphabet).map(Vec::from_iter)
}

#[test]
fn example_1_is_the_code_of_the_words_that_end_in_one() {
    assert_eq!(code(ends_in_one(), 2), Ok(text(EXAMPLE_1)));
    assert_eq!(decode(&text(EXAMPLE_1), 2, block(28)), Ok(ends_in_one()));
}

#[test]
fn codes_come_back_and_no_part_of_one_is_a_code() {
    for seed in 0..120 {
        let (n, k) = (1 + seed % 12, 1 + seed / 12 % 5);
        let dfa = random_minimal(&mut seeded(seed as u64), n, k);
        let (code, room) = (code(dfa, k).unwrap(), block(1024));
        assert_eq!(decode(&code, k, room), Ok(dfa));
        for cut in 0..code.len() {
            assert_eq!(decode(&code[..cut], k, room), Err(Error::Truncated));
        }
        assert_eq!(decode(&[code, vec![0]].concat(), k, room), Err(Error::Malformed));
    }
}

#[test]
fn the_short_codes_are_exactly_those_of_the_smallest_automata() {
    let mut room = [0; 32];
    let codes = all_words(2, 13).filter(|word| decode(word, 2, &mut room).is_ok());
    // With one state, a code has 5 bits, 4 for each of two loops, and 2 if the state accepts:
    // seven of the eight fit. Two states take 6 bits, 4 for one of two edges between them, and 2 for
    // each that accepts: six of the eight fit.
    assert_eq!(codes.count(), 7 + 6);
}

#[test]
fn what_has_no_code_is_refused() {
    let out_of_order = automaton(&[(false, [(0, 2)]), (true, [(0, 1)]), (false, [(0, 1)])]);
    assert_eq!(code(out_of_order, 1), Err(Error::Malformed));
    assert_eq!(code(automaton(&[(true, [(0, 0)]); 2]), 1), Err(Error::Malformed));
    assert_eq!(code(ends_in_one(), 1), Err(Error::SymbolOutOfRange));
    assert_eq!(code(ends_in_one(), 0), Err(Error::InvalidSetting));
    assert_eq!(decode(&text("12000"), 2, block(64)), Err(Error::Malformed));
    assert_eq!(decode(&text(EXAMPLE_1), 2, block(24)), Err(Error::BlockTooSmall { needed: 28 }));
}
