//! What construction works on.

use super::passages::Passages;
use super::replay::{Course, Findings};
use super::requests::Requests;
use super::screen::Screen;
use super::tree::Tree;
use crate::State;
use crate::learner::statistics::Pair;
use crate::learner::store::graph::Graph;
use crate::learner::store::text::Text;
use crate::learner::work::{Checked, Meter};

pub(in crate::learner) struct Workspace<'a> {
    pub text: Text<'a>,
    pub graph: Graph<'a>,
    pub passages: Passages<'a>,
    pub tree: Tree<'a>,
    /// Room for one row.
    pub pairs: &'a mut [Pair],
    /// Room for the pairs of states that are still to be compared.
    pub queue: &'a mut [[State; 2]],
    pub requests: Requests<'a>,
}

impl<'a> Workspace<'a> {
    #[inline(always)]
    pub fn course<'w>(&'w mut self, findings: &'w mut Findings, grows: bool) -> Course<'w, 'a> {
        Course {
            text: &self.text,
            graph: &mut self.graph,
            passages: &mut self.passages,
            findings,
            grows,
        }
    }
}

/// Code that is reached only through these pointers, so that firmware which does not use a feature
/// does not link it.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Hooks {
    pub screen: Option<Screening>,
    /// If noise is set aside, its share, or zero if that is estimated.
    pub noise: Option<f32>,
}

type Screening = fn(&mut Screen, &Workspace, &mut Meter) -> Checked<bool>;
