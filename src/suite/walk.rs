//! Going through the tests: depth first through the cover, and at each tip through its identifiers.

use bytemuck::{Pod, Zeroable};

use super::cover::{Amount, Cover};
use super::machine::{Input, Machine};
use super::splitting::Tree;
use crate::limits::MAX_SUITE_SYMBOLS;
use crate::memory::{Arena, Cells};
use crate::model::Mode;
use crate::{Error, Model, Result, State, Symbol};

/// A trace to try on an implementation, from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Test<'a> {
    /// For a Mealy machine, each is a request with the response to expect.
    pub symbols: &'a [Symbol],
    /// Whether it must be accepted. A bad test of a Mealy machine ends in a request that must get no
    /// response, and that last symbol stands only for its request.
    pub is_good: bool,
}

/// How large a [`Suite`] is. For one that is too large, the tests and symbols may be more than this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// The tests.
    pub tests: u64,
    /// The symbols in all of them.
    pub symbols: u64,
    /// The most states that an implementation may have, for the suite to find all its faults.
    pub states: usize,
}

/// A word of the cover.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    /// Where it leads.
    state: State,
    /// How many of its inputs are off the trunk.
    off_trunk: u16,
    /// The input to go on with next.
    next: u32,
}

/// The tests of a model, one after another.
#[derive(Debug)]
pub struct Suite<'a> {
    machine: Machine<'a>,
    cover: Cover<'a>,
    tree: Tree<'a>,
    extra_states: u8,
    /// The word of the cover at hand, and each start of it.
    frames: &'a mut [Frame],
    depth: usize,
    symbols: &'a mut [Symbol],
    is_begun: bool,
    /// At a tip, the node whose word was tried last, or at first the leaf of its state.
    identifier: Option<u32>,
}

/// The states with the sink, and the most inputs in a word of the cover.
fn bounds(model: &Model, extra_states: u8) -> (usize, usize) {
    let states = model.dfa().states() + 1;
    (states, states + usize::from(extra_states))
}

impl<'a> Suite<'a> {
    /// The bytes that [`Self::new`] needs: about 110 for each state, however large the suite is.
    pub fn memory_for(model: &Model, extra_states: u8) -> usize {
        let (states, longest) = bounds(model, extra_states);
        let walk =
            Arena::bytes_for::<Frame>(longest + 1) + Arena::bytes_for::<Symbol>(longest + states);
        Machine::memory_for(model) + Cover::memory_for(states) + Tree::memory_for(states) + walk
    }

    /// The suite for implementations with up to `extra_states` more states than `model` needs.
    ///
    /// # Errors
    ///
    /// [`Error::NoCommonStart`] for a model of a stream or by sender, [`Error::BlockTooSmall`], and
    /// for a Mealy machine [`Error::NotMealy`] or [`Error::ConflictingResponses`].
    pub fn new(model: &Model<'a>, extra_states: u8, block: &'a mut [u32]) -> Result<Self> {
        Self::in_arena(model, extra_states, Arena::new(block))
    }

    pub(crate) fn in_arena(
        model: &Model<'a>,
        extra_states: u8,
        mut arena: Arena<'a>,
    ) -> Result<Self> {
        if model.mode() == Mode::Stream || model.has_senders() {
            return Err(Error::NoCommonStart);
        }
        arena.require(Self::memory_for(model, extra_states))?;
        let machine = Machine::new(model, &mut arena)?;
        let cover = Cover::new(&machine, extra_states, &mut arena);
        let tree = Tree::new(&machine, &cover, &mut arena);
        let (states, longest) = bounds(model, extra_states);
        let (frames, symbols) = (arena.carve(longest + 1), arena.carve(longest + states));
        frames.put(0usize, Frame::zeroed());
        Ok(Self {
            machine,
            cover,
            tree,
            extra_states,
            frames,
            depth: 0,
            symbols,
            is_begun: false,
            identifier: None,
        })
    }

    /// How large it is, which is known before any test is made.
    pub fn size(&self) -> Size {
        let Self { machine, cover, tree, .. } = self;
        let mut tests = cover.bare.and(tree.tests);
        if machine.is_mealy && tree.blocks == 1 {
            // With no states to tell apart, the tips are the tests.
            tests = cover.tips.iter().copied().fold(Amount::default(), Amount::and);
        }
        let Amount { words, symbols } = tests;
        let states = tree.blocks - usize::from(!machine.is_mealy) + usize::from(self.extra_states);
        Size { tests: words, symbols, states }
    }

    /// The next test, or `None` after the last.
    ///
    /// # Errors
    ///
    /// [`Error::SuiteTooLarge`] from the first call on, if it has more than [`MAX_SUITE_SYMBOLS`].
    pub fn next_test(&mut self) -> Result<Option<Test<'_>>> {
        if !self.is_begun && self.size().symbols > MAX_SUITE_SYMBOLS {
            return Err(Error::SuiteTooLarge);
        }
        loop {
            self.identifier = self.identifier.and_then(|node| self.tree.identifier_above(node));
            if self.identifier.is_some() {
                return Ok(Some(self.test(self.identifier)));
            }
            if core::mem::replace(&mut self.is_begun, true) && !self.advance() {
                return Ok(None);
            }
            // An identifier after a word that is no tip is the same test as one after a longer word. And
            // a Mealy machine answers every start of a test, so no such start is a test of its own.
            let frame = self.frames.at(self.depth);
            let is_identified = self.is_tip(frame) && self.has_identifiers(frame.state);
            let is_a_test = !self.machine.is_mealy || (self.is_tip(frame) && !is_identified);
            self.identifier = is_identified.then(|| self.tree.leaf(frame.state));
            if is_a_test {
                return Ok(Some(self.test(None)));
            }
        }
    }

    fn is_tip(&self, frame: Frame) -> bool {
        frame.off_trunk > self.extra_states.into() || self.ends_tests(frame.state)
    }

    fn ends_tests(&self, state: State) -> bool {
        self.machine.is_mealy && state == self.machine.sink()
    }

    fn has_identifiers(&self, state: State) -> bool {
        !self.ends_tests(state) && self.tree.identifier_above(self.tree.leaf(state)).is_some()
    }

    /// Goes to the next word of the cover, if there is one.
    fn advance(&mut self) -> bool {
        let mut frame = self.frames.at(self.depth);
        while self.is_tip(frame) || frame.next as usize >= self.machine.inputs {
            let Some(shorter) = self.depth.checked_sub(1) else { return false };
            (self.depth, frame) = (shorter, self.frames.at(shorter));
        }
        let input = frame.next as Input;
        let edge = self.machine.step(frame.state, input);
        let stays = frame.off_trunk == 0 && self.cover.is_on_trunk(frame.state, input, edge.target);
        self.frames.put(self.depth, Frame { next: frame.next + 1, ..frame });
        self.symbols.put(self.depth, edge.symbol);
        self.depth += 1;
        let off_trunk = frame.off_trunk + u16::from(!stays);
        self.frames.put(self.depth, Frame { state: edge.target, off_trunk, next: 0 });
        true
    }

    /// The word at hand, and after it that of the node `identifier`.
    fn test(&mut self, identifier: Option<u32>) -> Test<'_> {
        let (mut length, mut state) = (self.depth, self.frames.at(self.depth).state);
        for input in identifier.into_iter().flat_map(|node| self.tree.word(node)) {
            let edge = self.machine.step(state, input);
            self.symbols.put(length, edge.symbol);
            (length, state) = (length + 1, edge.target);
        }
        Test {
            symbols: self.symbols.get(..length).unwrap_or_default(),
            is_good: self.machine.is_good(state),
        }
    }
}
