//! Equivalence of trimmed grammars: exact for two simple ones, and by search for any others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashSet};

use posigram::Symbol;
use posigram::grammar::{Grammar, Nonterminal, Rule, START};

use super::{Word, derives, generate};

/// Nonterminals still to derive, the next one first.
type Stack = Vec<Nonterminal>;

/// A short word that is in just one of the languages.
pub fn difference(a: Grammar, b: Grammar) -> Option<Word> {
    if a.rules().is_empty() || b.rules().is_empty() {
        return [a, b]
            .into_iter()
            .find_map(|grammar| shortest_words(grammar.rules()).remove(&START));
    }
    if a.is_simple() && b.is_simple() {
        let pair = SimplePair::new(a, b);
        return (!pair.is_equivalent()).then(|| pair.difference());
    }
    let listed = by_length(a).zip(by_length(b)).find_map(|(a, b)| (&a ^ &b).pop_first());
    listed.or_else(|| {
        let drawn = [generate(a, 1, 300), generate(b, 2, 300)].concat().into_iter();
        drawn.filter(|word| derives(a, word) != derives(b, word)).min_by_key(Vec::len)
    })
}

/// The words of each length from 1 to 16, or until there are thousands.
fn by_length(grammar: Grammar) -> impl Iterator<Item = BTreeSet<Word>> {
    let mut words = vec![vec![BTreeSet::<Word>::new(); grammar.nonterminals()]];
    (1..=16).map_while(move |length| {
        if words[length - 1].iter().any(|set| set.len() > 1000) {
            return None;
        }
        let none = BTreeSet::new();
        let empty = BTreeSet::from([vec![]]);
        let of = |name: Nonterminal, length: usize| match words[length].get(usize::from(name)) {
            Some(set) => set,
            None if length == 0 => &empty,
            None => &none,
        };
        let mut next = vec![BTreeSet::new(); grammar.nonterminals()];
        for rule in grammar.rules() {
            for split in 0..length {
                for x in of(rule.first, split) {
                    let ys = of(rule.second, length - 1 - split).iter();
                    next[usize::from(rule.head)]
                        .extend(ys.map(|y| [&[rule.symbol], &x[..], y].concat()));
                }
            }
        }
        words.push(next);
        Some(words[length][0].clone())
    })
}

/// A shortest word of each nonterminal that has one.
pub fn shortest_words(rules: &[Rule]) -> BTreeMap<Nonterminal, Word> {
    let mut known = BTreeMap::<Nonterminal, Word>::new();
    loop {
        let derive = |rule: &Rule| {
            let parts: Option<Vec<_>> = rule.tail().map(|name| known.get(&name).cloned()).collect();
            Some((rule.head, [vec![rule.symbol], parts?.concat()].concat()))
        };
        let open = rules.iter().filter(|rule| !known.contains_key(&rule.head));
        let Some((name, word)) = open.filter_map(derive).min_by_key(|(_, word)| word.len()) else {
            return known;
        };
        known.insert(name, word);
    }
}

/// Two simple grammars as one, with two starts.
struct SimplePair {
    rules: Vec<Rule>,
    shortest: BTreeMap<Nonterminal, Word>,
    starts: [Stack; 2],
}

impl SimplePair {
    fn new(a: Grammar, b: Grammar) -> Self {
        let shift = a.nonterminals() as Nonterminal;
        let shifted = b.rules().iter().map(|rule| {
            let tail: Stack = rule.tail().map(|name| name + shift).collect();
            super::rule(rule.head + shift, rule.symbol, &tail)
        });
        let rules: Vec<_> = a.rules().iter().copied().chain(shifted).collect();
        Self { shortest: shortest_words(&rules), rules, starts: [vec![START], vec![shift]] }
    }

    fn completion(&self, stack: &[Nonterminal]) -> Word {
        stack.iter().flat_map(|name| self.shortest[name].iter().copied()).collect()
    }

    fn read(&self, stack: &[Nonterminal], symbol: Symbol) -> Option<Stack> {
        let (&top, below) = stack.split_first()?;
        let rule = self.rules.iter().find(|rule| (rule.head, rule.symbol) == (top, symbol))?;
        Some(rule.tail().chain(below.iter().copied()).collect())
    }

    /// Each symbol that one of the stacks can read, and what it leaves of them.
    fn moves(&self, [a, b]: &[Stack; 2]) -> Vec<(Symbol, [Option<Stack>; 2])> {
        let symbols: BTreeSet<_> = self.rules.iter().map(|rule| rule.symbol).collect();
        let moves = symbols.into_iter().map(|s| (s, [self.read(a, s), self.read(b, s)]));
        moves.filter(|(_, stacks)| *stacks != [None, None]).collect()
    }

    /// Where two stacks that should be equivalent first differ, the nonterminal with the longer
    /// shortest word must be the other followed by what that one's shortest word leaves of it.
    /// Assuming so gives new pairs, and can happen only once for each nonterminal.
    fn is_equivalent(&self) -> bool {
        let mut assumed = BTreeMap::<Nonterminal, Stack>::new();
        let mut pairs = vec![self.starts.clone()];
        while let Some(mut pair) = pairs.pop() {
            for stack in &mut pair {
                while let Some(at) = stack.iter().position(|name| assumed.contains_key(name)) {
                    stack.splice(at..=at, assumed[&stack[at]].clone());
                }
            }
            let Some((&a, &b)) = pair[0].iter().zip(&pair[1]).find(|(a, b)| a != b) else {
                if pair[0] != pair[1] {
                    return false;
                }
                continue;
            };
            let mut names = [a, b];
            names.sort_by_key(|name| (self.shortest[name].len(), *name));
            let [short, long] = names;
            let mut symbols = self.shortest[&short].iter();
            let Some(rest) = symbols.try_fold(vec![long], |stack, &s| self.read(&stack, s)) else {
                return false;
            };
            let parts = [vec![short], rest].concat();
            if self.completion(&parts).len() != self.shortest[&long].len() {
                return false;
            }
            for (_, stacks) in self.moves(&[vec![long], parts.clone()]) {
                let [Some(a), Some(b)] = stacks else { return false };
                pairs.push([a, b]);
            }
            assumed.insert(long, parts);
            pairs.push(pair);
        }
        true
    }

    /// Runs both grammars on the prefixes of ever longer words, until they part.
    fn difference(&self) -> Word {
        let mut seen = HashSet::new();
        let mut queue = BinaryHeap::from([Reverse((0, vec![], self.starts.clone().map(Some)))]);
        loop {
            let Reverse((_, prefix, stacks)) = queue.pop().expect("the languages differ");
            let [Some(a), Some(b)] = stacks else {
                return [prefix, self.completion(stacks.iter().flatten().next().unwrap())].concat();
            };
            let ends = [self.completion(&a), self.completion(&b)];
            if ends[0].len() != ends[1].len() {
                return [prefix, ends.into_iter().min_by_key(Vec::len).unwrap()].concat();
            }
            let pair = [a, b];
            for (symbol, stacks) in self.moves(&pair) {
                let rest = stacks.iter().flatten().map(|stack| self.completion(stack).len()).min();
                if seen.insert(stacks.clone()) {
                    let prefix = [&prefix[..], &[symbol]].concat();
                    queue.push(Reverse((prefix.len() + rest.unwrap(), prefix, stacks)));
                }
            }
        }
    }
}
