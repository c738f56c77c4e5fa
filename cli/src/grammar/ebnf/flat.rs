//! Rules as sets of plain alternatives, in which what the normal form repeats can be found.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use posigram::Symbol;
use posigram::grammar::{Grammar, Rule, START};

use super::expression::Expression;

/// The rule of the whole language.
pub const ROOT: usize = 0;

/// A rule with one alternative of at most so many items is always spelled out.
const SHORT: usize = 8;

/// Taking tails off lengthens alternatives, so it stops when the grammar is so many times larger.
const GROWTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Symbol(Symbol),
    Name(usize),
}

type Body = BTreeSet<Vec<Item>>;

/// Until the last step, each alternative is empty or starts with a symbol. A rule that is out of
/// use has none.
pub struct Flat(Vec<Body>);

impl Flat {
    /// The root is a copy of the start, since it alone may have the empty word.
    pub fn new(grammar: Grammar) -> Self {
        let alternative = |rule: &Rule| {
            let tail = rule.tail().map(|name| Item::Name(usize::from(name) + 1));
            Vec::from_iter([Item::Symbol(rule.symbol)].into_iter().chain(tail))
        };
        let names = [START].into_iter().chain((0..grammar.nonterminals()).map(|it| it as u16));
        let body = |name| grammar.rules_of(name).iter().map(alternative).collect::<Body>();
        let mut rules = Vec::from_iter(names.map(body));
        rules[ROOT].extend(grammar.has_empty_word().then(Vec::new));
        Self(rules)
    }

    pub fn expressions(&self) -> impl Iterator<Item = Expression> {
        let item = |item: &Item| match *item {
            Item::Symbol(symbol) => Expression::Class([symbol].into()),
            Item::Name(name) => Expression::Name(name),
        };
        let sequence = move |items: &Vec<Item>| Expression::sequence(items.iter().map(item));
        self.0.iter().map(move |body| Expression::choice(body.iter().map(sequence)))
    }

    pub fn simplify(&mut self) {
        let names = ROOT + 1..self.0.len();
        names.clone().for_each(|name| self.make_optional(name));
        let most = GROWTH * self.size();
        loop {
            self.merge_equals();
            let mut changed = false;
            for name in names.clone().rev() {
                changed |= self.size() < most && self.spell_out(name);
            }
            for tail in ROOT..self.0.len() {
                changed = changed || self.size() < most && self.take_off(tail);
            }
            if !changed {
                break;
            }
        }
        let mut largest_first = Vec::from_iter(ROOT..self.0.len());
        largest_first.sort_by_key(|&name| Reverse(self.0[name].len()));
        largest_first.into_iter().for_each(|name| self.use_where_repeated(name));
    }

    fn size(&self) -> usize {
        self.0.iter().flatten().map(Vec::len).sum()
    }

    /// Puts `replace(name)` for each name.
    fn substitute(&mut self, replace: impl Fn(usize) -> Vec<Item>) {
        let item =
            |&item: &Item| if let Item::Name(name) = item { replace(name) } else { vec![item] };
        for body in &mut self.0 {
            *body = body.iter().map(|items| items.iter().flat_map(item).collect()).collect();
        }
    }

    /// If `name` only ever ends an alternative that is also there without it, makes it optional.
    fn make_optional(&mut self, name: usize) {
        let item = Item::Name(name);
        let is_paired =
            |body: &Body, items: &Vec<Item>| match items.iter().position(|&it| it == item) {
                Some(at) => at + 1 == items.len() && body.contains(&items[..at]),
                None => true,
            };
        if self.0.iter().all(|body| body.iter().all(|items| is_paired(body, items))) {
            for body in &mut self.0 {
                let shorter = body.iter().filter_map(|items| items.strip_suffix(&[item]));
                *body = &*body - &shorter.map(<[_]>::to_vec).collect();
            }
            self.0[name].insert(Vec::new());
        }
    }

    /// Merges the rules that are the same once they are merged, and drops those out of use.
    fn merge_equals(&mut self) {
        let mut class = vec![ROOT; self.0.len()];
        loop {
            let mut blurred = Self(self.0.clone());
            blurred.substitute(|name| vec![Item::Name(class[name])]);
            let mut firsts = BTreeMap::new();
            let rules = blurred.0.iter().enumerate();
            let refined =
                rules.map(|(name, body)| *firsts.entry((class[name], body)).or_insert(name));
            let refined = Vec::from_iter(refined);
            if refined == class {
                *self = blurred;
                break;
            }
            class = refined;
        }
        let (mut used, mut pending) = (vec![Body::new(); self.0.len()], vec![ROOT]);
        while let Some(name) = pending.pop() {
            let body = std::mem::take(&mut self.0[name]);
            let name_of =
                |item: &Item| if let Item::Name(name) = *item { Some(name) } else { None };
            pending.extend(body.iter().flatten().filter_map(name_of));
            used[name].extend(body);
        }
        self.0 = used;
    }

    /// Replaces a rule by its one alternative, if that is short.
    fn spell_out(&mut self, name: usize) -> bool {
        let is_short = self.0[name].len() == 1 && self.0[name].iter().all(|it| it.len() <= SHORT);
        let Some(items) = is_short.then(|| self.0[name].pop_first()).flatten() else {
            return false;
        };
        self.substitute(|it| if it == name { items.clone() } else { vec![Item::Name(it)] });
        true
    }

    /// Finds the rules whose words all end in a word of `tail`, and moves that to their users.
    ///
    /// Each alternative of such a rule ends in `tail` or in another such rule, or else it is one of
    /// the alternatives of `tail`, which are then all there.
    fn take_off(&mut self, tail: usize) -> bool {
        let ending = self.0[tail].clone();
        if ending.is_empty() || ending.contains(&Vec::new()) {
            return false;
        }
        let without_ending = |body: &Body| {
            let has_it = body.is_superset(&ending);
            let rest = body.iter().filter(|&items| !has_it || !ending.contains(items));
            rest.cloned().chain(has_it.then(Vec::new)).collect::<Body>()
        };
        let is_candidate = |name: usize, body: &Body| {
            name != ROOT && name != tail && !body.is_empty() && !body.contains(&Vec::new())
        };
        let rules = self.0.iter().enumerate().filter(|&(name, body)| is_candidate(name, body));
        let mut ends_so =
            BTreeMap::from_iter(rules.map(|(name, body)| (name, without_ending(body))));
        loop {
            let is_fit = |items: &Vec<Item>| match items.last() {
                Some(&Item::Name(last)) => last == tail || ends_so.contains_key(&last),
                last => last.is_none(),
            };
            let unfit = ends_so.iter().filter(|(_, body)| !body.iter().all(is_fit));
            let unfit = Vec::from_iter(unfit.map(|(&name, _)| name));
            if unfit.is_empty() {
                break;
            }
            unfit.iter().for_each(|name| _ = ends_so.remove(name));
        }
        if ends_so.is_empty() {
            return false;
        }
        ends_so.iter().for_each(|(&name, body)| self.0[name] = body.clone());
        self.substitute(|name| {
            let names = [name].into_iter().chain(ends_so.contains_key(&name).then_some(tail));
            names.map(Item::Name).collect()
        });
        for &name in ends_so.keys() {
            let shorten = |items: &Vec<Item>| items[..items.len().saturating_sub(1)].to_vec();
            self.0[name] = self.0[name].iter().map(shorten).collect();
        }
        true
    }

    /// Where another rule has each alternative of `name` with the same rest, uses the name.
    fn use_where_repeated(&mut self, name: usize) {
        let repeated = self.0[name].clone();
        let Some(last) = repeated.last().filter(|_| repeated.len() > 1) else { return };
        for (_, body) in self.0.iter_mut().enumerate().filter(|&(user, _)| user != name) {
            let rests = body.iter().filter_map(|items| items.strip_prefix(&last[..]));
            for rest in Vec::from_iter(rests.map(<[_]>::to_vec)) {
                let copies = Body::from_iter(repeated.iter().map(|it| [&it[..], &rest].concat()));
                if body.is_superset(&copies) {
                    *body = &*body - &copies;
                    body.insert([&[Item::Name(name)], &rest[..]].concat());
                }
            }
        }
    }
}
