//! Two tries in one array: one of prefixes, and one of suffixes read from their end.
//!
//! Nodes are only ever appended or squeezed together, so a parent always precedes its children.

use core::fmt;
use core::iter::successors;

use bytemuck::{Pod, Zeroable};

use crate::Symbol;
use crate::memory::Cells;

/// The root of the prefixes, which is λ as a prefix.
pub(super) const PREFIXES: usize = 0;

/// The root of the suffixes, which is λ as a suffix.
pub(super) const SUFFIXES: usize = 1;

/// The number of roots.
pub(super) const ROOTS: usize = 2;

/// A word: its parent's, with one more symbol. No link leads to a root, so a link of 0 is none.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    parent: u32,
    child: u32,
    sibling: u32,
    /// A count while words are counted; the word's row or column once there is a table.
    value: u32,
    symbol: Symbol,
    root: u8,
    /// How rare the word is, for the search for a threshold. Without one it is 0.
    level: u8,
}

/// A prefix or a suffix in a [`PairSet`](super::PairSet).
///
/// It prints as its symbols with blanks between them, or as `ε`.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    nodes: &'a [Node],
    id: usize,
}

impl<'a> Word<'a> {
    /// The number of symbols.
    pub fn len(self) -> usize {
        self.lineage().count()
    }

    /// Whether this is the empty word, λ.
    pub fn is_empty(self) -> bool {
        self.id < ROOTS
    }

    /// Writes as much of the word as fits in `buffer`, and returns its whole length.
    pub fn copy_to(self, buffer: &mut [Symbol]) -> usize {
        let length = self.len();
        for (up, word) in self.lineage().enumerate() {
            let place = if self.is_prefix() { length - 1 - up } else { up };
            if let Some(cell) = buffer.get_mut(place) {
                *cell = word.symbol();
            }
        }
        length
    }

    /// The symbols, first to last. For a long prefix, [`Self::copy_to`] is much quicker.
    pub fn symbols(self) -> impl Iterator<Item = Symbol> + 'a {
        // A suffix starts at its own node. A prefix ends there, so each symbol takes a climb.
        let mut rest = self.lineage();
        (0..self.len())
            .rev()
            .filter_map(
                move |up| if self.is_prefix() { self.lineage().nth(up) } else { rest.next() },
            )
            .map(Word::symbol)
    }

    pub(super) fn new(nodes: &'a [Node], id: usize) -> Self {
        Self { nodes, id }
    }

    /// Every word in `nodes`, parents first.
    pub(super) fn all(nodes: &'a [Node]) -> impl Iterator<Item = Self> + Clone {
        (0..nodes.len()).map(move |id| Self { nodes, id })
    }

    pub(super) fn id(self) -> usize {
        self.id
    }

    /// The same, as it is stored and as C knows it.
    pub(crate) fn number(self) -> u32 {
        self.id as u32
    }

    pub(super) fn is_prefix(self) -> bool {
        usize::from(self.node().root) == PREFIXES
    }

    /// The last symbol of a prefix, or the first of a suffix.
    pub(super) fn symbol(self) -> Symbol {
        self.node().symbol
    }

    pub(super) fn value(self) -> usize {
        self.node().value as usize
    }

    pub(super) fn level(self) -> u8 {
        self.node().level
    }

    /// The same word of other `nodes`.
    pub(super) fn within(self, nodes: &[Node]) -> Word<'_> {
        Word { nodes, id: self.id }
    }

    /// The word without its [`Self::symbol`]. λ is its own parent.
    pub(super) fn parent(self) -> Self {
        Self { id: self.node().parent as usize, ..self }
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        successors(self.follow(self.node().child), |word| word.follow(word.node().sibling))
    }

    pub(super) fn child(self, symbol: Symbol) -> Option<Self> {
        self.children().find(|child| child.symbol() == symbol)
    }

    /// The furthest node along `path`, and how many symbols lead to it.
    pub(super) fn descend<'p>(self, mut path: impl Iterator<Item = &'p Symbol>) -> (Self, usize) {
        let (mut word, mut depth) = (self, 0);
        while let Some(child) = path.next().and_then(|&symbol| word.child(symbol)) {
            (word, depth) = (child, depth + 1);
        }
        (word, depth)
    }

    /// This word and its ancestors, short of λ.
    pub(super) fn lineage(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |word| Some(word.parent())).take_while(|word| !word.is_empty())
    }

    /// A reference, since a copy would cost a small device stack and time.
    fn node(self) -> &'a Node {
        const BLANK: Node =
            Node { parent: 0, child: 0, sibling: 0, value: 0, symbol: 0, root: 0, level: 0 };
        debug_assert!(self.id < self.nodes.len(), "read out of bounds");
        self.nodes.get(self.id).unwrap_or(&BLANK)
    }

    fn follow(self, link: u32) -> Option<Self> {
        (link != 0).then_some(Self { id: link as usize, ..self })
    }
}

impl fmt::Debug for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{self}]")
    }
}

/// The tries, with room to grow.
#[derive(Debug)]
pub(super) struct Forest<'a> {
    room: &'a mut [Node],
    len: usize,
}

impl<'a> Forest<'a> {
    /// Two bare roots, which `room` must be able to hold.
    pub(super) fn new(room: &'a mut [Node]) -> Self {
        for root in [PREFIXES, SUFFIXES] {
            room.put(root, Node { parent: root as u32, root: root as u8, ..Node::zeroed() });
        }
        Self { room, len: ROOTS }
    }

    /// The forest whose `len` nodes are at the head of `room`.
    pub(super) fn resume(room: &'a mut [Node], len: usize) -> Self {
        Self { room, len }
    }

    /// The bytes of the block that the forest can use.
    pub(super) fn capacity_in_bytes(&self) -> usize {
        size_of_val(self.room)
    }

    /// How many more nodes fit.
    pub(super) fn free(&self) -> usize {
        self.room.len().min(u32::MAX as usize) - self.len
    }

    pub(super) fn nodes(&self) -> &[Node] {
        self.room.get(..self.len).unwrap_or_default()
    }

    pub(super) fn word(&self, id: usize) -> Word<'_> {
        Word::new(self.nodes(), id)
    }

    pub(super) fn set_value(&mut self, id: usize, value: u32) {
        self.room.put(id, Node { value, ..self.room.at(id) });
    }

    pub(super) fn set_level(&mut self, id: usize, level: u8) {
        self.room.put(id, Node { level, ..self.room.at(id) });
    }

    /// How many nodes it would take to hold both words.
    pub(super) fn missing(&self, prefix: &[Symbol], suffix: &[Symbol]) -> usize {
        let (_, front) = self.word(PREFIXES).descend(prefix.iter());
        let (_, back) = self.word(SUFFIXES).descend(suffix.iter().rev());
        (prefix.len() - front) + (suffix.len() - back)
    }

    /// Finds a child, or adds it with the value 0. The caller has made sure of room.
    pub(super) fn extend(&mut self, parent: usize, symbol: Symbol) -> usize {
        if let Some(child) = self.word(parent).child(symbol) {
            return child.id;
        }
        let root = self.room.at(parent).root;
        self.append(Node { parent: parent as u32, symbol, root, ..Node::zeroed() })
    }

    /// Ends growth, and gives up the room that is left.
    pub(super) fn freeze(self) -> (&'a [Node], &'a mut [u32]) {
        let (nodes, rest) = self.room.split_at_mut_checked(self.len).unwrap_or_default();
        (nodes, bytemuck::must_cast_slice_mut(rest))
    }

    fn append(&mut self, node: Node) -> usize {
        let (id, parent) = (self.len, self.room.at(node.parent as usize));
        self.room.put(id, Node { child: 0, sibling: parent.child, ..node });
        self.room.put(node.parent as usize, Node { child: id as u32, ..parent });
        self.len += 1;
        id
    }
}

/// Drops the nodes whose value is under a bound, one node at a time. No child may be worth more
/// than its parent, and the forest is of no other use until the end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pruning {
    least: u32,
    /// The nodes that there were.
    end: usize,
    /// Runs over them twice: to find the places of those that stay, and to move them there.
    at: usize,
    placed: u32,
}

impl Pruning {
    pub(super) fn new(nodes: usize, least: u32) -> Self {
        Self { least, end: nodes, at: 0, placed: 0 }
    }

    /// Takes one node, and says whether all is done.
    pub(super) fn advance(&mut self, forest: &mut Forest<'_>) -> bool {
        let moving = self.at.checked_sub(self.end);
        let id = moving.unwrap_or(self.at);
        let node = forest.room.at(id);
        match moving {
            _ if id >= ROOTS && node.value < self.least => {}
            // Links are made anew, so until then `child` holds a node's coming place.
            None => {
                let parent = forest.room.at(node.parent as usize).child;
                let parent = if id < ROOTS { node.parent } else { parent };
                forest.room.put(id, Node { parent, child: self.placed, ..node });
                self.placed += 1;
            }
            Some(..ROOTS) => {
                forest.room.put(id, Node { child: 0, ..node });
                forest.len = ROOTS;
            }
            Some(_) => _ = forest.append(node),
        }
        self.at += 1;
        self.at == 2 * self.end
    }
}
