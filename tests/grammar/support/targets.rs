//! The languages that the tests and the benchmark learn.

use std::collections::BTreeSet;

use posigram::grammar::{Grammar, Mode, Rule, START};
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;

use super::compare::shortest_words;
use super::{Target, Word, block, rule};

/// A well-known language.
pub struct Classic {
    pub name: &'static str,
    pub mode: Mode,
    /// The membership queries that it took a learner which fills its whole table.
    pub full_table_queries: u64,
    rules: &'static str,
    sample: &'static str,
}

impl Classic {
    pub fn target(&self) -> Target {
        let mut target = Target::parse(self.rules, self.sample);
        // A deterministic grammar can be right on this language up to any length.
        if self.name == "union" {
            let nested = |n, ys, end| format!("a{}m{}{end}", "x".repeat(n), "y".repeat(ys));
            let long = (0..200).flat_map(|n| [nested(n, n, 'b'), nested(n, 2 * n, 'd')]);
            target.long = long.map(|text| target.word(&text)).collect();
        }
        target
    }
}

const fn simple(
    name: &'static str,
    queries: u64,
    rules: &'static str,
    sample: &'static str,
) -> Classic {
    Classic { name, mode: Mode::Simple, full_table_queries: queries, rules, sample }
}

const fn general(
    name: &'static str,
    queries: u64,
    rules: &'static str,
    sample: &'static str,
) -> Classic {
    Classic { mode: Mode::General, ..simple(name, queries, rules, sample) }
}

pub const CLASSICS: [Classic; 12] = [
    simple("anbn", 89, "S=aA; A=aAB/b; B=b", "aabb"),
    simple("dyck1", 29, "S=(AS/$; A=(AA/)", "()$"),
    simple("dyck2", 178, "S=(AS/[BS/$; A=(AA/[BA/); B=(AB/[BB/]", "[]$ ()$"),
    simple("polish", 11, "S=+SS/*SS/-S/x/y", "x"),
    simple("palindrome", 115, "S=aSA/bSB/c; A=a; B=b", "bcb aca"),
    simple("sexp", 15, "S=(A/x; A=(AA/xA/)", "()"),
    simple(
        "json",
        2319,
        "S=n/s/[A/{B; A=]/nC/sC/[AC/{BC; C=]/,SC; B=}/sDE; D=:S; E=}/,FE; F=sD",
        "{s:n,s:n} [n]",
    ),
    simple("tlv", 101, "S=tA; A=0/1B/2BB/cC; B=v; C=e/tAC", "tce t1v"),
    simple("regular", 42, "S=aA/bS; A=aA/bB; B=aA/bC; C=aA/bS/$", "abb$"),
    general("anbn-nd", 124, "S=aSB/aB; B=b", "aabb"),
    general("unmarked", 135, "S=aA/bS; A=aA/bB; B=aA/bC/b; C=aA/bS", "abbabb"),
    general(
        "union",
        2116,
        "S=aAB/aCD; A=xAY/m/k; C=xCZ/m; Z=yY; Y=y; B=b; D=d",
        "akb axmyb axmyyd",
    ),
];

pub fn classic(name: &str) -> Target {
    CLASSICS.iter().find(|classic| classic.name == name).unwrap().target()
}

/// 210 simple grammars with complete samples: ten of each size, from 2 to 8 nonterminals and from
/// 2 to 4 letters.
pub fn random_simple_targets() -> impl Iterator<Item = Target> {
    (0..210).map(|seed| random_simple(seed, 2 + (seed % 7) as u16, 2 + (seed % 3) as u16))
}

/// Three in four pairs of a nonterminal and a letter get a rule, with a uniform length of tail.
/// It is drawn again until every nonterminal is useful.
fn random_simple(seed: u64, nonterminals: u16, letters: u16) -> Target {
    let mut rng = Pcg32::seed_from_u64(seed);
    let mut below = |bound: u16| (rng.next_u32() % u32::from(bound)) as u16;
    loop {
        let mut rules = vec![];
        for (head, symbol) in (0..nonterminals).flat_map(|a| (0..letters).map(move |b| (a, b))) {
            if below(4) > 0 {
                let tail: Vec<_> = (0..below(3)).map(|_| below(nonterminals)).collect();
                rules.push(rule(head, symbol, &tail));
            }
        }
        let mut block = block(1024);
        let trimmed = Grammar::new(&mut rules).unwrap().trim(&mut block).unwrap();
        if trimmed.nonterminals() == nonterminals.into() {
            let (rules, letters) =
                (trimmed.rules().to_vec(), ('a'..).take(letters.into()).collect());
            return Target { sample: covering_sample(&rules), rules, letters, long: vec![] };
        }
    }
}

/// 15 languages of automata with 2 to 6 states and 2 letters, with no end mark and no sample.
pub fn random_regular_targets() -> impl Iterator<Item = Target> {
    (0..15).map(|seed| {
        let (mut rng, states) = (Pcg32::seed_from_u64(seed), 2 + seed as u32 % 5);
        let mut rules = vec![];
        for (head, symbol) in (0..states as u16).flat_map(|state| [(state, 0), (state, 1)]) {
            let target = (rng.next_u32() % states) as u16;
            rules.push(rule(head, symbol, &[target]));
            rules.extend(target.is_multiple_of(2).then(|| rule(head, symbol, &[])));
        }
        let mut block = block(1024);
        let rules = Grammar::new(&mut rules).unwrap().trim(&mut block).unwrap().rules().to_vec();
        Target { rules, letters: vec!['a', 'b'], sample: vec![], long: vec![] }
    })
}

/// For each nonterminal, a shortest word that uses it.
fn covering_sample(rules: &[Rule]) -> Vec<Word> {
    let shortest = shortest_words(rules);
    let mut sample = vec![];
    let mut covered = BTreeSet::new();
    let mut open: Vec<(_, Word, Word)> = vec![(START, vec![], vec![])];
    while let Some((name, u, v)) = open.pop() {
        if !covered.insert(name) {
            continue;
        }
        sample.push([&u[..], &shortest[&name], &v].concat());
        for rule in rules.iter().filter(|rule| rule.head == name) {
            let parts: Vec<_> = rule.tail().map(|name| shortest[&name].clone()).collect();
            for (at, name) in rule.tail().enumerate() {
                let left = [u.clone(), vec![rule.symbol], parts[..at].concat()].concat();
                open.push((name, left, [parts[at + 1..].concat(), v.clone()].concat()));
            }
        }
        open.sort_by_key(|(_, u, v)| std::cmp::Reverse(u.len() + v.len()));
    }
    sample
}
