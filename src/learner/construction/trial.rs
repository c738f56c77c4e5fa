//! The trial: how the graph fares on traffic that it has not learned from.

use bytemuck::{Pod, Zeroable};

use super::join::{Join, Joined};
use super::replay::{ALL, Selection};
use crate::State;
use crate::learner::store::graph::{BEGIN, END, Graph, NOWHERE, ORIGIN};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::{Reader, Text, Token};
use crate::learner::work::{Checked, Meter};

/// What was tried, and how much of it was rejected.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(in crate::learner) struct Score {
    pub traces: [u32; 2],
    pub events: [u32; 2],
}

#[derive(Clone, Copy, Debug, Default)]
enum Step {
    #[default]
    Header,
    Walk(State),
    Skip,
    Join(Join),
}

/// If the selection is of all traffic, the graph is that of the last compaction, and what has come
/// since is tried. Otherwise, what the selection leaves out is.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Trial {
    step: Step,
    place: u32,
    /// The weight of the record, and whether it has been rejected.
    weight: u32,
    is_rejected: bool,
}

impl Trial {
    #[inline(never)]
    pub fn run(
        &mut self,
        (text, graph): (&Text, &mut Graph),
        selection: &Selection,
        score: &mut Score,
        meter: &mut Meter,
    ) -> Checked<bool> {
        let mut reader = text.reader(self.place);
        let is_done = meter.repeat(|meter| self.step(&mut reader, graph, selection, score, meter));
        self.place = reader.place();
        is_done
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn step(
        &mut self,
        reader: &mut Reader,
        graph: &mut Graph,
        selection: &Selection,
        score: &mut Score,
        meter: &mut Meter,
    ) -> Checked<bool> {
        let (text, is_part) = (reader.text, selection.share < ALL);
        let from = if is_part && selection.is_long { selection.limit(text) } else { 0 };
        let add = |total: &mut u32, more: u32| *total = total.saturating_add(more);
        meter.charge(if let Step::Join(_) = self.step { 0 } else { 1 + text.toll() });
        let is_tried = reader.place() >= from;
        self.step = match &mut self.step {
            Step::Header if reader.place() >= text.len() => return Ok(true),
            Step::Header => {
                let (place, header) = (reader.place(), Header::read(reader)?);
                let whole = Selection { share: ALL, ..*selection }.weight(&header, place);
                let learned = selection.weight(&header, place).filter(|_| is_part && from == 0);
                (self.weight, self.is_rejected) =
                    (whole.unwrap_or(0) - learned.unwrap_or(0), false);
                let is_fresh = header.kind.is_good() && !header.is_retained;
                add(&mut score.traces[0], if is_fresh && is_tried { self.weight } else { 0 });
                match header.kind {
                    _ if !is_fresh || learned.is_some() => Step::Skip,
                    Kind::AfterGap => Step::Join(Join::carefully(reader.place())),
                    Kind::Fragment => match reader.token()? {
                        Token::Symbol(state) => Step::Walk(state),
                        _ => Step::Header,
                    },
                    _ => Step::Walk(follow(graph, ORIGIN, BEGIN)?.unwrap_or(NOWHERE)),
                }
            }
            &mut Step::Walk(state) => {
                let symbol = match reader.token()? {
                    Token::Symbol(symbol) => symbol,
                    Token::End => END,
                    Token::Cut => {
                        self.step = Step::Header;
                        return Ok(false);
                    }
                    Token::Pause | Token::Resume => return Ok(false),
                };
                let target = follow(graph, state, symbol)?;
                if is_tried {
                    add(&mut score.events[0], self.weight);
                    add(&mut score.events[1], target.is_none().into());
                    add(&mut score.traces[1], (target.is_none() && !self.is_rejected).into());
                    self.is_rejected |= target.is_none();
                }
                match target {
                    _ if symbol == END => Step::Header,
                    Some(target) => Step::Walk(target),
                    None if selection.is_long => Step::Join(Join::quickly(reader.place())),
                    None => Step::Skip,
                }
            }
            Step::Skip if reader.skip()? => Step::Header,
            Step::Skip => Step::Skip,
            Step::Join(join) => {
                let Some(joined) = join.run(text, graph, meter)? else { return Ok(false) };
                *reader = text.reader(join.place);
                if let Joined::At(state) = joined { Step::Walk(state) } else { Step::Header }
            }
        };
        Ok(false)
    }
}

/// Where an edge leads that the graph had before it saw this traffic.
fn follow(graph: &Graph, state: State, symbol: u16) -> Checked<Option<State>> {
    let Some(index) = graph.find(state, symbol)? else { return Ok(None) };
    let edge = graph.edge(index)?;
    Ok((index < graph.sizes.kept || edge.is_live()).then_some(edge.target))
}
