//! The body of a rule in EBNF, and the algebra that keeps it short.

use std::collections::{BTreeMap, BTreeSet};

use posigram::Symbol;

/// A regular expression over symbols and the names of rules.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expression {
    /// With no parts, it is the empty word.
    Sequence(Vec<Expression>),
    Name(usize),
    /// Any one of these symbols.
    Class(BTreeSet<Symbol>),
    /// Sorted, so that an option starts with the empty word. With no parts, it has no word.
    Choice(Vec<Expression>),
    /// Any number of times, or none.
    Loop(Box<Expression>),
}

use Expression::{Choice, Class, Loop, Name, Sequence};

pub const EMPTY: Expression = Sequence(Vec::new());

/// The alternatives of a choice, each as the parts of a sequence.
type Rows = Vec<Vec<Expression>>;

impl Expression {
    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts = Vec::from_iter(parts.into_iter().flat_map(Self::into_parts));
        <[_; 1]>::try_from(parts).map_or_else(Sequence, |[only]| only)
    }

    /// A choice, with what its alternatives share written once.
    pub fn choice(alternatives: impl IntoIterator<Item = Self>) -> Self {
        let rows = alternatives.into_iter().flat_map(Self::into_alternatives).map(Self::into_parts);
        let rows = share_starts(share_ends(join_classes(rows.collect())));
        let mut all = BTreeSet::from_iter(rows.into_iter().map(Self::sequence));
        // Once or more, or not at all, is any number of times.
        if all.len() == 2
            && all.contains(&EMPTY)
            && let Some(Sequence(parts)) = all.iter().find(|&it| *it != EMPTY)
            && let [once @ .., again @ Loop(body)] = &parts[..]
            && body.parts() == once
        {
            all = [again.clone()].into();
        }
        <[_; 1]>::try_from(Vec::from_iter(all)).map_or_else(Choice, |[only]| only)
    }

    /// What follows one another in it.
    pub fn parts(&self) -> &[Self] {
        if let Sequence(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    fn into_parts(self) -> Vec<Self> {
        if let Sequence(parts) = self { parts } else { vec![self] }
    }

    fn into_alternatives(self) -> Vec<Self> {
        if let Choice(alternatives) = self { alternatives } else { vec![self] }
    }

    fn children(&self) -> &[Self] {
        match self {
            Sequence(parts) | Choice(parts) => parts,
            Loop(body) => std::slice::from_ref(body),
            Name(_) | Class(_) => &[],
        }
    }

    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Self::size).sum::<usize>()
    }

    /// Whether it is one name or a few symbols, be they optional or repeated.
    pub fn is_tiny(&self) -> bool {
        match self {
            Name(_) => true,
            Class(symbols) => symbols.len() <= 3,
            _ => match self.children() {
                [] => true,
                [only] => only.children().is_empty() && only.is_tiny(),
                [first, only] => *first == EMPTY && only.children().is_empty() && only.is_tiny(),
                _ => false,
            },
        }
    }

    pub fn for_each_name(&self, visit: &mut dyn FnMut(usize)) {
        match self {
            Name(name) => visit(*name),
            _ => self.children().iter().for_each(|child| child.for_each_name(visit)),
        }
    }

    /// The same with `replace(name)` for each name.
    pub fn substitute(&self, replace: &dyn Fn(usize) -> Self) -> Self {
        let children = self.children().iter().map(|child| child.substitute(replace));
        match self {
            Name(name) => replace(*name),
            Class(_) => self.clone(),
            Sequence(_) => Self::sequence(children),
            Choice(_) => Self::choice(children),
            Loop(_) => Loop(Self::sequence(children).into()),
        }
    }

    /// As the body of the rule `name`, with a loop in place of tail recursion: A = x A | y is x* y.
    pub fn with_loop_for(self, name: usize) -> Self {
        match self.split(name) {
            [Some(again), Some(out)] => Self::sequence([Loop(again.into()), out]),
            _ => self,
        }
    }

    /// The x and y for which this is x `name` | y, if they have a word.
    fn split(&self, name: usize) -> [Option<Self>; 2] {
        match self {
            Name(it) if *it == name => [Some(EMPTY), None],
            Sequence(parts) if !parts.is_empty() => {
                let (start, last) = parts.split_at(parts.len() - 1);
                let after_start = |end| Self::sequence(start.iter().cloned().chain([end]));
                last[0].split(name).map(|end| end.map(after_start))
            }
            Choice(parts) => {
                let halves = Vec::from_iter(parts.iter().map(|part| part.split(name)));
                [0, 1].map(|side| {
                    let all = Vec::from_iter(halves.iter().filter_map(|it| it[side].clone()));
                    (!all.is_empty()).then(|| Self::choice(all))
                })
            }
            _ => [None, Some(self.clone())],
        }
    }
}

/// Joins the rows that differ only in their first symbol.
fn join_classes(rows: BTreeSet<Vec<Expression>>) -> Rows {
    let (mut by_rest, mut others) = (BTreeMap::<_, BTreeSet<_>>::new(), Rows::new());
    for row in rows {
        match &row[..] {
            [Class(symbols), rest @ ..] => {
                by_rest.entry(rest.to_vec()).or_default().extend(symbols)
            }
            _ => others.push(row),
        }
    }
    others.extend(by_rest.into_iter().map(|(rest, class)| [vec![Class(class)], rest].concat()));
    others
}

/// Writes x z | y z as (x | y) z, unless they are plain words such as `true` and `false`.
fn share_ends(rows: Rows) -> Rows {
    let is_plain = |row: &Vec<Expression>| row.iter().all(|part| matches!(part, Class(_)));
    let join = |group: Rows| {
        if group.len() == 1 || group.iter().all(is_plain) {
            return group;
        }
        let is_shared = |back: &usize| {
            let part = |row: &'_ Vec<Expression>| row.iter().nth_back(*back).cloned();
            part(&group[0]).is_some() && group.iter().all(|row| part(row) == part(&group[0]))
        };
        let shared = (0..).take_while(is_shared).count();
        let start =
            |row: &Vec<Expression>| Expression::sequence(row[..row.len() - shared].to_vec());
        let starts = Expression::choice(group.iter().map(start)).into_parts();
        vec![[&starts[..], &group[0][group[0].len() - shared..]].concat()]
    };
    grouped(rows, |row| row.last()).flat_map(join).collect()
}

/// Writes x y | x z as x (y | z).
fn share_starts(rows: Rows) -> Rows {
    let join = |mut group: Rows| {
        if group.len() == 1 {
            return group.remove(0);
        }
        let is_shared = |&at: &usize| group.iter().all(|row| row.get(at) == Some(&group[0][at]));
        let shared = (0..group[0].len()).take_while(is_shared).count();
        let ends = group.iter().map(|row| Expression::sequence(row[shared..].to_vec()));
        [&group[0][..shared], &Expression::choice(ends).into_parts()].concat()
    };
    grouped(rows, |row| row.first()).map(join).collect()
}

/// The rows that have the same `key`, for each key.
fn grouped(
    rows: Rows,
    key: fn(&[Expression]) -> Option<&Expression>,
) -> impl Iterator<Item = Rows> {
    let mut groups = BTreeMap::<_, Rows>::new();
    rows.into_iter().for_each(|row| groups.entry(key(&row).cloned()).or_default().push(row));
    groups.into_values()
}
