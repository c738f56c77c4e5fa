//! Denis's method in the command: `learn --method denis` and `generate --source`.

use anyhow::{Result, bail};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Symbol};

use crate::model::Model;
use crate::traces::Traces;

/// The flags of `learn --method denis`.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct LearnArgs {}

impl LearnArgs {
    /// Whether any of them was given, which is an error with another method.
    pub fn any_given(&self) -> bool {
        false
    }
}

/// Learns from `traces`, which can be read more than once, in `memory` bytes if that is given.
pub fn learn(_args: &LearnArgs, _traces: &Traces, _memory: Option<usize>) -> Result<Model> {
    bail!("Denis's method is not in this build")
}

/// The flags of `generate` that choose a source of simple examples.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct SourceArgs {}

impl SourceArgs {
    /// Whether they choose another source than the plain walk.
    pub fn is_chosen(&self) -> bool {
        false
    }
}

/// Passes `count` traces of the chosen source to `emit`. `dfa` is minimal.
pub fn generate(
    _args: &SourceArgs,
    _dfa: Dfa,
    _rng: &mut Pcg32,
    _count: u64,
    _emit: &mut dyn FnMut(&[Symbol]) -> Result<()>,
) -> Result<()> {
    bail!("the sources of simple examples are not in this build")
}
