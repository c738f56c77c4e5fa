//! A model that owns its bytes.

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use posigram::Dfa;

use crate::memory;
use crate::symbols::{Symbols, excerpt};
use crate::text::count;
use crate::traces::frame_name;

/// The bytes of a `.dfa` file, and a table of its names. [`Self::view`] gives it to the library,
/// which does all else.
#[derive(Clone, Debug)]
pub struct Model {
    /// The names of its symbols. Some may be on no edge.
    pub symbols: Symbols,
    /// What the user should know of how its file was read.
    pub notes: Vec<String>,
    /// Words, so that a monitor can read the limits where they lie.
    words: Vec<u32>,
    length: usize,
}

impl Model {
    /// A copy of `dfa`, without traffic. `symbols` must name every symbol on its edges.
    pub fn new(dfa: Dfa, symbols: Symbols) -> Result<Self> {
        Self::of(posigram::Model::new(dfa), symbols)
    }

    /// A copy of a model of the library. A symbol without a name is called by its key, or else by its
    /// number.
    pub fn copy(view: posigram::Model) -> Result<Self> {
        if !view.has_names() && view.keys().len() > 0 {
            return Self::of(view, Symbols::from_names(view.keys().map(frame_name))?);
        }
        let names =
            view.symbols().map(|symbol| String::from_utf8(view.name(symbol).as_bytes().into()));
        let names = names.collect::<Result<Vec<_>, _>>().context("a symbol's name is not UTF-8")?;
        Self::of(view, Symbols::from_names(names)?)
    }

    /// A copy of a model of the library, with these names in place of its own.
    pub fn of(view: posigram::Model, symbols: Symbols) -> Result<Self> {
        let (names, mut bytes) = (Vec::from_iter(symbols.names()), Vec::new());
        view.with_names(&names.as_slice())?.save(|part| {
            bytes.extend_from_slice(part);
            Ok(())
        })?;
        let words = bytemuck::pod_collect_to_vec(&bytes);
        Ok(Self { symbols, notes: Vec::new(), words, length: bytes.len() })
    }

    /// A copy of `view` with this model's names, as in `model.with(model.view().with_mode(mode))`.
    pub fn with(&self, view: posigram::Model) -> Result<Self> {
        Self::of(view, self.symbols.clone())
    }

    /// Its `.dfa` file.
    pub fn as_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }

    /// The library's view of it, in a time that does not depend on its size.
    pub fn view(&self) -> posigram::Model<'_> {
        posigram::Model::reload(self.as_bytes()).expect("the library reads what it has saved")
    }

    /// Its size in words: "8 states, 18 edges".
    pub fn size(&self) -> String {
        let dfa = self.view().dfa();
        format!("{}, {}", count(dfa.states(), "state"), count(dfa.edge_count(), "edge"))
    }

    /// The same automaton as a Mealy machine, if each state has one response to each request.
    pub fn into_mealy(self, separator: &str) -> Result<Self> {
        ensure!(!separator.is_empty(), "the separator of a Mealy machine cannot be empty");
        let mut responses = HashMap::default();
        for edge in self.view().transitions() {
            let name = self.symbols.name(edge.symbol);
            let (request, _) = name.split_once(separator).with_context(|| {
                format!(
                    "`{}` has no `{}` between request and response",
                    excerpt(name),
                    excerpt(separator)
                )
            })?;
            if let Some(other) = responses.insert((edge.source, request), name) {
                let (one, other) = (excerpt(other), excerpt(name));
                bail!("a state has both `{one}` and `{other}`, so this is no Mealy machine");
            }
        }
        self.with(self.view().with_separator(separator))
    }

    /// The minimal model that accepts what either does. See [`posigram::Model::merge`].
    pub fn merge(&self, other: &Self) -> Result<Self> {
        let (ours, theirs) = (self.view(), other.view());
        let (one, two) = (ours.mode().name(), theirs.mode().name());
        ensure!(one == two, "one model has the mode `{one}`, and the other `{two}`");
        ensure!(ours.has_senders() == theirs.has_senders(), "only one of the models has senders");
        ensure!(
            ours.separator() == theirs.separator(),
            "the models are not both Mealy machines with one separator"
        );
        let least = ours.memory_to_merge(&theirs);
        memory::growing(least, |block| ours.merge(&theirs, block).map(Self::copy))?
    }

    /// The minimal model without what was taken fewer than `min_count` times. With zero, it loses
    /// only dead and twin states, so that a trace is rejected where it goes wrong.
    pub fn pruned(&self, min_count: u32) -> Result<Self> {
        let view = self.view();
        self.with(view.prune(min_count, &mut memory::block(view.memory_to_prune())?)?)
    }
}
