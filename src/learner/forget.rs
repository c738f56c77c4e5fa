//! Making room in a full log, once the graph has been built from it.
//!
//! Most passages become counts on their edges. The passages over the edges that have been tested
//! least stay, each with a short future, and add up from log to log until there are enough for a
//! better test. So every decision is audited again, in rotation, for as long as traces come.

use super::graph::{END, Edge, Graph, NOWHERE, WATCHED};
use super::layout::Layout;
use super::log::{LONGEST_TOKEN, Token};
use super::work::{BATCH, Context};
use crate::memory::Cells;
use crate::{Result, State};

/// How many symbols stay after a watched passage.
const WINDOW: u8 = 5;

/// The passages on which an edge is first tested, before any are forgotten. Each later test aims
/// at twice the one before.
const FIRST_TEST: u32 = 16;

/// The sixteenths of the log that watched passages are meant to fill, and may fill at most.
const WATCHED_SHARE: usize = 8;
const WATCHED_LIMIT: usize = 10;
const FADE: u8 = 16;
const PASSAGE_BYTES: usize = 6;

/// An edge in doubt goes when it has missed this many of the passages that its past rate promises.
const PROMISED: u32 = 5;
const HEADROOM: usize = 8;

/// When a state's visits pass this, all forgotten counts are halved. A log adds less than this.
pub(super) const MOST_VISITS: u32 = 1 << 29;

/// How much has left the log.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Losses {
    /// How often the log has been cleared. It is halved with the counts.
    pub logs: u32,
    pub symbols: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Forget {
    phase: Phase,
    /// The next edge to work on, and how many edges stay.
    next: usize,
    staying: usize,
    /// The passages that want to stay, by the number of bits in their edge's `tested`.
    demand: [u32; 9],
    /// The forgotten passages over edges that have since been turned to another state. They were
    /// counted on a wrong path, where they may have made edges that do not exist.
    misled: u32,
    halve: bool,
    layout: Layout,
    sift: Sift,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Survey,
    Watch,
    Sift,
    Keep,
}

impl Forget {
    pub(super) fn new(context: &Context) -> Self {
        Self {
            phase: Phase::Survey,
            next: 0,
            staying: 0,
            demand: [0; 9],
            misled: 0,
            halve: false,
            layout: context.layout,
            sift: Sift::default(),
        }
    }

    /// Does about [`BATCH`] work.
    pub(super) fn step(
        &mut self,
        block: &mut [u32],
        context: &mut Context,
        losses: &mut Losses,
    ) -> Result<bool> {
        let layout = context.layout;
        let (mut graph, log, _) = layout.graph(block, &mut context.sizes)?;
        if let Phase::Sift = self.phase {
            let share = self.layout.log.min(layout.log) / 16 * WATCHED_LIMIT;
            let limit = share.saturating_sub(5 * LONGEST_TOKEN);
            if self.sift.step(&mut graph, log, context.logged, limit, losses) {
                (context.logged, self.phase) = (self.sift.written, Phase::Keep);
            }
            return Ok(false);
        }
        let until = graph.sizes.edges.min(self.next + BATCH);
        for index in self.next..until {
            let mut edge = graph.edge(index);
            match self.phase {
                Phase::Survey => self.survey(&mut edge, &graph),
                Phase::Watch => self.watch(&mut edge, losses.logs),
                _ => {
                    self.keep(edge, &mut graph);
                    continue;
                }
            }
            graph.change_edge(index, |place| *place = edge);
        }
        self.next = until;
        if until < graph.sizes.edges {
            return Ok(false);
        }
        self.next = 0;
        match self.phase {
            Phase::Survey => self.plan(&graph),
            Phase::Watch => self.phase = Phase::Sift,
            _ => {
                graph.sizes.kept = self.staying;
                losses.logs = losses.logs.saturating_add(1) >> u32::from(self.halve);
                move_log(block, context, self.layout);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn survey(&mut self, edge: &mut Edge, graph: &Graph) {
        self.staying += usize::from(edge.count > 0);
        self.halve |= graph.node(edge.source).visits > MOST_VISITS;
        if edge.target != edge.kept_target {
            self.misled = self.misled.saturating_add(edge.forgotten);
        }
        let goal =
            (2 * u32::from(edge.tested)).max(FIRST_TEST).min(self.layout.samples().min(255) as u32);
        edge.tested -= edge.tested / FADE;
        if edge.symbol == END || edge.logged() >= goal {
            edge.tested = edge.logged().min(255) as u8;
        } else if let Some(demand) = self.demand.get_mut(urgency(edge)) {
            *demand += edge.logged();
            edge.mark = WATCHED;
        }
    }

    /// Divides the block anew, and cuts the demand down to what the log then has room for.
    fn plan(&mut self, graph: &Graph) {
        let needed = self.staying.max(3 * graph.sizes.states);
        self.layout = Layout::new(self.layout.bytes, needed + needed / 16 * HEADROOM + 48);
        let mut room = (self.layout.log / 16 * WATCHED_SHARE / PASSAGE_BYTES) as u32;
        for demand in &mut self.demand {
            *demand = room.min(*demand);
            room -= *demand;
        }
        (self.phase, self.staying) = (Phase::Watch, 0);
    }

    fn watch(&mut self, edge: &mut Edge, logs: u32) {
        if let Some(room) = self.demand.get_mut(urgency(edge)).filter(|_| edge.mark == WATCHED) {
            match room.checked_sub(edge.logged()) {
                Some(rest) => *room = rest,
                None => (edge.mark, edge.tested) = (0, edge.tested.max(edge.logged() as u8)),
            }
        }
        if edge.logged() > 0 {
            edge.doubt = 0;
        } else if edge.doubt == 1 {
            edge.count = 0;
        } else if edge.doubt > 1 {
            edge.doubt -= 1;
        }
        if edge.doubt == 0 && (1..=self.misled).contains(&edge.forgotten) {
            let wait = logs.saturating_mul(PROMISED).checked_div(edge.forgotten).unwrap_or(0);
            edge.doubt = wait.clamp(1, 255) as u8;
        }
    }

    fn keep(&mut self, mut edge: Edge, graph: &mut Graph) {
        if edge.count > 0 {
            edge.kept_target = edge.target;
            edge.forgotten = if self.halve { edge.forgotten.div_ceil(2) } else { edge.forgotten };
            graph.change_edge(self.staying, |place| *place = edge);
            self.staying += 1;
        }
    }
}

/// Lower is more urgent.
fn urgency(edge: &Edge) -> usize {
    (u8::BITS - edge.tested.leading_zeros()) as usize
}

fn move_log(block: &mut [u32], context: &mut Context, layout: Layout) {
    let bytes: &mut [u8] = bytemuck::must_cast_slice_mut(block);
    let (from, to) = (context.layout.log_start(), layout.log_start());
    for step in 0..context.logged {
        let offset = if to < from { step } else { context.logged - 1 - step };
        let byte = bytes.at(from + offset);
        bytes.put(to + offset, byte);
    }
    context.layout = layout;
}

/// Rewrites the log in place, with only what stays.
#[derive(Clone, Copy, Debug, Default)]
struct Sift {
    read: usize,
    written: usize,
    state: State,
    /// How many more symbols stay.
    window: u8,
    in_bad_trace: bool,
    /// What has been read ends inside a trace.
    reading_trace: bool,
    /// What has been written does.
    writing_trace: bool,
}

impl Sift {
    fn step(
        &mut self,
        graph: &mut Graph,
        log: &mut [u8],
        end: usize,
        limit: usize,
        losses: &mut Losses,
    ) -> bool {
        for _ in 0..BATCH / 2 {
            let Some(token) = Token::read(log.get(..end).unwrap_or_default(), &mut self.read)
            else {
                // Leave the log where the next symbol expects it.
                if self.reading_trace && self.window == 0 {
                    self.write(log, Token::Jump(self.state));
                } else if self.writing_trace && !self.reading_trace {
                    self.write(log, Token::Cut);
                }
                return true;
            };
            self.in_bad_trace |= token == Token::Bad;
            let stays = match token {
                _ if self.in_bad_trace => true,
                Token::Symbol(symbol) => self.pass(graph, log, symbol, limit),
                Token::End => self.pass(graph, log, END, limit),
                _ => false,
            };
            if stays {
                self.write(log, token);
            } else if let Token::Symbol(_) | Token::End = token {
                losses.symbols += 1;
            }
            self.reading_trace = !matches!(token, Token::End | Token::Cut);
            if !matches!(token, Token::Symbol(_)) {
                self.state = if let Token::Jump(state) = token { state } else { 0 };
                (self.window, self.in_bad_trace) = (0, token == Token::Bad);
            }
        }
        false
    }

    /// Follows a symbol, and either counts it as forgotten or says that it stays.
    fn pass(&mut self, graph: &mut Graph, log: &mut [u8], symbol: u16, limit: usize) -> bool {
        let source = core::mem::replace(&mut self.state, NOWHERE);
        let Some(index) = graph.find(source, symbol) else {
            self.window = 0;
            return false;
        };
        let edge = graph.edge(index);
        self.state = edge.target;
        let jump = Token::Jump(source);
        let fits = self.written + jump.len() + Token::Symbol(symbol).len() <= self.read;
        let continues = self.window > 0 || source == 0 && !self.writing_trace;
        if self.written >= limit {
            self.window = 0;
        } else if edge.mark == WATCHED && (continues || fits) {
            if !continues {
                self.write(log, jump);
            }
            self.window = WINDOW + 1;
        }
        let stays = self.window > 0;
        self.window = self.window.saturating_sub(1);
        if !stays {
            graph.change_edge(index, |edge| edge.forgotten += 1);
        }
        stays
    }

    fn write(&mut self, log: &mut [u8], token: Token) {
        token.write(log, &mut self.written);
        self.writing_trace = !matches!(token, Token::End | Token::Cut);
    }
}
