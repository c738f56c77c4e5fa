//! Target languages, and teachers of them that share no code with the library's recognisers.

pub mod compare;
pub mod targets;

use std::collections::{BTreeSet, HashSet};

use posigram::grammar::{
    Generator, Grammar, Learner, Mode, Nonterminal, Oracle, Report, Rule, START, Settings, Source,
    Teacher,
};
use posigram::rand_core::SeedableRng;
use posigram::rand_pcg::Pcg32;
use posigram::{Result, Symbol};

pub type Word = Vec<Symbol>;

/// A size of block that no test outgrows.
pub const ROOMY: usize = 4 << 20;

/// A block of `bytes` bytes that holds rubbish.
pub fn block(bytes: usize) -> Vec<u32> {
    vec![0xA5A5_A5A5; posigram::memory::words(bytes)]
}

pub fn in_mode(mode: Mode) -> Settings<'static> {
    Settings { mode, ..Settings::default() }
}

/// A language, given by its sorted rules, and a sample of it.
#[derive(Clone, Debug)]
pub struct Target {
    pub rules: Vec<Rule>,
    pub letters: Vec<char>,
    pub sample: Vec<Word>,
    /// Members that are longer than the search for a difference reaches, which a tutor also tries.
    pub long: Vec<Word>,
}

impl Target {
    /// Reads rules like `S=aA; A=aAB/b; B=b`, and sample words with blanks between them.
    pub fn parse(rules: &str, sample: &str) -> Self {
        let groups: Vec<_> =
            rules.split("; ").map(|group| group.split_once('=').unwrap()).collect();
        let name = |c| groups.iter().position(|(head, _)| head.starts_with(c)).unwrap() as u16;
        let mut target = Self { rules: vec![], letters: vec![], sample: vec![], long: vec![] };
        for (head, (_, bodies)) in (0..).zip(&groups) {
            for body in bodies.split('/') {
                let letter = body.chars().next().unwrap();
                if !target.letters.contains(&letter) {
                    target.letters.push(letter);
                }
                let tail: Vec<_> = body.chars().skip(1).map(name).collect();
                target.rules.push(rule(head, target.word(body.get(..1).unwrap())[0], &tail));
            }
        }
        target.rules.sort();
        target.sample = sample.split_whitespace().map(|text| target.word(text)).collect();
        target
    }

    pub fn word(&self, text: &str) -> Word {
        text.chars().map(|c| self.letters.iter().position(|&l| l == c).unwrap() as u16).collect()
    }

    pub fn grammar(&self) -> Grammar<'_> {
        Grammar::from_sorted(&self.rules).unwrap()
    }

    pub fn unsampled(&self) -> Self {
        Self { sample: vec![], ..self.clone() }
    }

    /// A learner that has the sample.
    pub fn learner<'a>(&self, block: &'a mut [u32]) -> Result<Learner<'a>> {
        let mut learner = Learner::new(block, self.letters.len())?;
        self.sample.iter().try_for_each(|word| learner.add_sample(word))?;
        Ok(learner)
    }

    /// Learns from a [`Tutor`] in a block of `bytes`.
    pub fn learn(&self, settings: &Settings, bytes: usize) -> Result<(Vec<Rule>, Report)> {
        let mut block = block(bytes);
        let mut learner = self.learner(&mut block)?;
        let rules = learner.learn_exact(&mut Tutor::new(self), settings)?.rules().to_vec();
        Ok((rules, learner.report()))
    }

    /// Whether `rules` give this language.
    pub fn is_language_of(&self, rules: &[Rule]) -> bool {
        compare::difference(self.grammar(), Grammar::from_sorted(rules).unwrap()).is_none()
    }
}

pub fn rule(head: Nonterminal, symbol: Symbol, tail: &[Nonterminal]) -> Rule {
    match *tail {
        [] => Rule::new(head, symbol, []),
        [first] => Rule::new(head, symbol, [first]),
        [first, second] => Rule::new(head, symbol, [first, second]),
        _ => panic!("a tail of {}", tail.len()),
    }
}

/// Whether `grammar` derives `word`, by following every leftmost derivation.
pub fn derives(grammar: Grammar, word: &[Symbol]) -> bool {
    let mut stacks = BTreeSet::from([vec![START]]);
    for (read, &symbol) in word.iter().enumerate() {
        let step = |stack: &Vec<Nonterminal>| -> Vec<Vec<Nonterminal>> {
            let Some((&top, below)) = stack.split_first() else { return vec![] };
            let rules = grammar.rules().iter().filter(|r| (r.head, r.symbol) == (top, symbol));
            rules.map(|rule| rule.tail().chain(below.iter().copied()).collect()).collect()
        };
        stacks = stacks.iter().flat_map(step).filter(|s| s.len() < word.len() - read).collect();
    }
    stacks.contains(&vec![])
}

/// `count` seeded words of `grammar`, or none if it has none.
pub fn generate(grammar: Grammar, seed: u64, count: usize) -> Vec<Word> {
    let (mut block, mut rng) = (block(8192), Pcg32::seed_from_u64(seed));
    let Ok(mut generator) = Generator::new(grammar, &mut block) else { return vec![] };
    (0..count).map(|_| generator.word(&mut rng).to_vec()).collect()
}

/// Teaches a target truthfully, and notes what it is asked.
pub struct Tutor<'t> {
    grammar: Grammar<'t>,
    long: &'t [Word],
    answer: Word,
    pub asked: HashSet<Word>,
    pub queries: u64,
    /// The seed of the next example.
    pub seed: u64,
}

impl<'t> Tutor<'t> {
    pub fn new(target: &'t Target) -> Self {
        Self {
            grammar: target.grammar(),
            long: &target.long,
            answer: vec![],
            asked: HashSet::new(),
            queries: 0,
            seed: 0,
        }
    }
}

impl Oracle for Tutor<'_> {
    fn is_member(&mut self, word: &[Symbol]) -> Result<bool> {
        self.queries += 1;
        self.asked.insert(word.to_vec());
        Ok(derives(self.grammar, word))
    }
}

impl Teacher for Tutor<'_> {
    fn counterexample(&mut self, hypothesis: Grammar) -> Result<Option<&[Symbol]>> {
        let long = || self.long.iter().find(|word| !derives(hypothesis, word)).cloned();
        let Some(word) = compare::difference(self.grammar, hypothesis).or_else(long) else {
            return Ok(None);
        };
        self.answer = word;
        Ok(Some(&self.answer))
    }
}

impl Source for Tutor<'_> {
    fn draw(&mut self) -> Result<&[Symbol]> {
        self.seed += 1;
        self.answer = generate(self.grammar, self.seed, 1).remove(0);
        Ok(&self.answer)
    }
}
