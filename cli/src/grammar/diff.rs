//! `posigram diff` where a model is a grammar.
//!
//! No method decides whether two grammars have the same language, so this only looks for a trace
//! that tells them apart: among the shortest, and among random ones of each.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use anyhow::Result;
use posigram::rand_core::SeedableRng;
use posigram::rand_pcg::Pcg32;
use posigram::{Error, Symbol};
use posigram_files::files;
use posigram_files::symbols::Symbols;

use crate::console::{self, count};
use crate::language::set::Language;

/// How many starts of traces are tried in order of length, and the longest of them.
const STARTS: usize = 20_000;
const LONGEST_START: usize = 200;

/// How many random traces of each model are tried.
const DRAWS: usize = 5_000;

/// A symbol that no model has.
const FOREIGN: Symbol = Symbol::MAX - 1;

/// Says whether no trace was found that only one of the `languages` has.
pub fn diff(paths: [&Path; 2], languages: [&mut dyn Language; 2]) -> Result<bool> {
    let mut symbols = Symbols::default();
    let [first, second] = languages;
    let mut sides = [Side::new(first, &mut symbols)?, Side::new(second, &mut symbols)?];
    let progress = console::spinner("comparing");
    let reach = try_short_traces(&mut sides)?;
    try_random_traces(&mut sides)?;
    drop(progress);

    for (path, side) in paths.into_iter().zip(&sides) {
        if let Some(trace) = &side.only {
            let (name, trace) = (files::input_name(path), symbols.line(trace));
            console::print(format!("only {name} accepts: {trace}\n"))?;
        }
    }
    let is_same = sides.iter().all(|side| side.only.is_none());
    match reach {
        None if is_same => console::note("Both accept the same traces."),
        Some(length) if is_same => console::note(format_args!(
            "No difference was found in any trace of fewer than {}, or in {} of each. \
             That is no proof that there is none.",
            count(length, "symbol"),
            count(DRAWS, "random trace"),
        )),
        _ => {}
    }
    Ok(is_same)
}

/// A language, over the symbols of both.
struct Side<'a> {
    language: &'a mut dyn Language,
    /// The shared number of each of its own symbols.
    shared: Vec<Symbol>,
    /// The reverse, for as many of them as there were.
    own: Vec<Symbol>,
    /// The shortest trace so far that only this side has.
    only: Option<Vec<Symbol>>,
}

impl<'a> Side<'a> {
    fn new(language: &'a mut dyn Language, symbols: &mut Symbols) -> Result<Self> {
        let shared = language.symbols().names().map(|name| symbols.intern(name));
        let shared = shared.collect::<Result<_>>()?;
        let own = symbols.names().map(|name| language.symbols().get(name).unwrap_or(FOREIGN));
        Ok(Self { own: own.collect(), shared, language, only: None })
    }

    /// Whether it has `trace`, and the symbols that can follow that.
    fn after(&mut self, trace: &[Symbol]) -> Result<(bool, Vec<Symbol>)> {
        let own = |&symbol: &Symbol| self.own.get(usize::from(symbol)).copied().unwrap_or(FOREIGN);
        let probe = Vec::from_iter(trace.iter().map(own).chain([FOREIGN]));
        let end = self.language.rejection(&probe)?.filter(|it| it.position == trace.len());
        Ok(end.map_or((false, Vec::new()), |end| (end.may_end, self.to_shared(end.expected))))
    }

    fn to_shared(&self, own: Vec<Symbol>) -> Vec<Symbol> {
        own.into_iter().map(|symbol| self.shared[usize::from(symbol)]).collect()
    }
}

/// Tries the starts of either side's traces, shortest first. Gives the length below which it has
/// tried them all, or none if there are no others.
fn try_short_traces(sides: &mut [Side; 2]) -> Result<Option<usize>> {
    let (mut queue, mut room, mut reach) = (VecDeque::from([Vec::new()]), STARTS, None);
    while let Some(trace) = queue.pop_front() {
        let [(first, next), (second, more)] = [sides[0].after(&trace)?, sides[1].after(&trace)?];
        for symbol in BTreeSet::from_iter(next.into_iter().chain(more)) {
            if room == 0 || trace.len() == LONGEST_START {
                reach.get_or_insert(trace.len() + 1);
                break;
            }
            queue.push_back([&trace[..], &[symbol]].concat());
            room -= 1;
        }
        if first != second {
            sides[usize::from(second)].only.get_or_insert(trace);
        }
    }
    Ok(reach)
}

fn try_random_traces(sides: &mut [Side; 2]) -> Result<()> {
    let (mut rng, [first, second]) = (Pcg32::seed_from_u64(0), sides);
    try_traces_of(first, second, &mut rng)?;
    try_traces_of(second, first, &mut rng)
}

fn try_traces_of(side: &mut Side, other: &mut Side, rng: &mut Pcg32) -> Result<()> {
    for _ in 0..DRAWS {
        let trace = match side.language.generate(rng) {
            Err(error) if error.downcast_ref() == Some(&Error::EmptyLanguage) => break,
            trace => side.to_shared(trace?),
        };
        let is_shorter = side.only.as_ref().is_none_or(|known| trace.len() < known.len());
        if is_shorter && !other.after(&trace)?.0 {
            side.only = Some(trace);
        }
    }
    Ok(())
}
