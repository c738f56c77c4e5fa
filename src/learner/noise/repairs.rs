//! Repairs: the single edits that would have kept a trace off an edge.
//!
//! An edit may be legal at first, and show only some symbols later. So each place in a window
//! before the passage is tried.

use crate::learner::array::NONE;
use crate::learner::statistics::nats::{Nats, ln, softplus};
use crate::learner::store::graph::{END, Graph, NOWHERE};
use crate::learner::store::text::Text;
use crate::learner::store::token::Token;
use crate::learner::work::Meter;
use crate::{State, Symbol};

/// The symbols in the window up to and including the passage, and those after it.
const BEHIND: usize = 8;
const AHEAD: usize = 8;

/// A repair must hold for so many symbols after the passage. If it fails later, that may be an
/// edge which is still unseen, or else more noise, at odds of one in so many.
const HOLDS: usize = 2;
const MORE_NOISE: u32 = 100;

/// The logarithm of a chance that is as good as none.
const NEVER: Nats = Nats::MIN / 4;

/// The latest symbols of a trace, and the states in which it read them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Window {
    symbols: [Symbol; BEHIND + AHEAD],
    states: [State; BEHIND],
    /// The first and one past the last symbol that are known.
    start: u8,
    end: u8,
}

impl Window {
    /// The place of the passage.
    const PASSAGE: usize = BEHIND - 1;

    pub fn clear(&mut self) {
        self.start = BEHIND as u8;
    }

    pub fn push(&mut self, state: State, symbol: Symbol) {
        for at in 0..Self::PASSAGE {
            (self.symbols[at], self.states[at]) = (self.symbols[at + 1], self.states[at + 1]);
        }
        (self.symbols[Self::PASSAGE], self.states[Self::PASSAGE]) = (symbol, state);
        (self.start, self.end) = (self.start.saturating_sub(1), BEHIND as u8);
    }

    /// Reads what follows the passage.
    pub fn look_ahead(&mut self, text: &Text, mut at: u32) {
        while self.symbol(usize::from(self.end) - 1) != Some(END)
            && let Some(place) = self.symbols.get_mut(usize::from(self.end))
        {
            *place = match text.token(&mut at) {
                Token::Symbol(symbol) => symbol,
                Token::Cut => break,
                Token::Pause | Token::Resume => continue,
            };
            self.end += 1;
        }
    }

    fn state(&self, at: usize) -> State {
        self.states.get(at).copied().unwrap_or(NOWHERE)
    }

    fn symbol(&self, at: usize) -> Option<Symbol> {
        self.symbols.get(at).copied().filter(|_| (self.start..self.end).contains(&(at as u8)))
    }
}

/// What noise may have done at one place.
#[derive(Clone, Copy, Debug)]
enum Edit {
    /// It cut the trace off, or else added the symbol or repeated it.
    Added,
    Swapped,
    /// It dropped the symbol of this edge, or put another in its stead.
    Dropped(u32),
    Replaced(u32),
}

/// Adds up the chances of all repairs of one passage.
#[derive(Clone, Copy, Debug)]
pub(super) struct Repairs {
    pub edge: u32,
    at: usize,
    edit: Edit,
    /// The log probability of what the trace did from `at` up to the passage.
    observed: Nats,
    /// The logarithm of the sum so far.
    sum: Nats,
}

impl Repairs {
    pub fn new(edge: u32) -> Self {
        let at = Window::PASSAGE;
        Self { edge, at, edit: Edit::Added, observed: 0, sum: NEVER }
    }

    /// The logarithm of the share of visits on which noise takes the edge, over the share of noise.
    /// None if no repair fits.
    pub fn yield_of_noise(&self) -> Option<Nats> {
        Some(self.sum).filter(|&sum| sum != NEVER)
    }

    /// Tries one edit, and says whether that was the last.
    #[inline(never)]
    pub fn step(&mut self, window: &Window, graph: &Graph, meter: &mut Meter) -> bool {
        let (at, edit, state) = (self.at, self.edit, window.state(self.at));
        let symbol = window.symbol(at).unwrap_or(END);
        // A stray event is any symbol, and the alphabet is taken to be twice the widest state's.
        let stray = -ln(2 * graph.sizes.widest);
        let mut attempt = |inserted: &[Symbol], skipped: usize, chance: Nats| {
            self.attempt((window, graph), inserted, at + skipped, chance, meter)
        };
        let next = match edit {
            Edit::Added => {
                if symbol == END {
                    self.add(0, 0);
                } else {
                    let is_repeat = window.symbol(at.wrapping_sub(1)) == Some(symbol);
                    attempt(&[], 1, if is_repeat { 0 } else { stray });
                }
                self.edit = Edit::Swapped;
                return false;
            }
            Edit::Swapped => {
                if let Some(later) = window.symbol(at + 1).filter(|&later| later != END) {
                    attempt(&[later, symbol], 2, 0);
                }
                graph.first_edge(state)
            }
            Edit::Dropped(index) => {
                let other = graph.edge(index).symbol;
                if other != END {
                    attempt(&[other], 0, 0);
                }
                self.edit = Edit::Replaced(index);
                return false;
            }
            Edit::Replaced(mut next) => {
                let other = graph.next_edge(&mut next).symbol;
                if other != END && symbol != END && other != symbol {
                    attempt(&[other], 1, stray);
                }
                next
            }
        };
        if next != NONE {
            self.edit = Edit::Dropped(next);
        } else if let Some(earlier) = window.symbol(at.wrapping_sub(1)) {
            (self.at, self.edit) = (at - 1, Edit::Added);
            let state = window.state(at - 1);
            let passages = graph.live(state, earlier).weight;
            self.observed += share(passages, state, graph);
        } else {
            return true;
        }
        false
    }

    /// Runs `inserted`, and then the window from `resumed` on. `chance` is that of the edit.
    fn attempt(
        &mut self,
        (window, graph): (&Window, &Graph),
        inserted: &[Symbol],
        resumed: usize,
        mut chance: Nats,
        meter: &mut Meter,
    ) {
        let mut state = window.state(self.at);
        // What follows the passage has a chance whether the edge is true or not, so it must only fit.
        let counted = inserted.len() + BEHIND.saturating_sub(resumed);
        let rest = (resumed..).map_while(|at| window.symbol(at));
        for (taken, symbol) in inserted.iter().copied().chain(rest).enumerate() {
            meter.charge(3);
            let index = graph.find(state, symbol);
            let edge = graph.edge(index);
            if index == self.edge || !edge.is_live() {
                if taken >= counted + HOLDS {
                    self.add(chance, -ln(graph.node(state).total().min(MORE_NOISE)));
                }
                return;
            }
            if taken < counted {
                chance += share(edge.weight, state, graph);
            }
            state = edge.target;
            if state == NOWHERE {
                break;
            }
        }
        self.add(chance, 0);
    }

    /// Rare steps come in runs, so a repair gets no credit for being likelier than the trace.
    fn add(&mut self, chance: Nats, fit: Nats) {
        self.sum += softplus((chance - self.observed).min(0) + fit - self.sum);
    }
}

/// The logarithm of the share that `passages` have of the visits to `state`.
fn share(passages: u32, state: State, graph: &Graph) -> Nats {
    (ln(passages) - ln(graph.node(state).total())).min(0)
}
