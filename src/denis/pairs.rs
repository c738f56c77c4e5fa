//! Sets of (prefix, suffix) pairs: a table of bits, with a row for each prefix and a column for
//! each suffix.

use core::fmt;

use super::bits::{self, Bits};
use super::forest::{Forest, Node, PREFIXES, ROOTS, SUFFIXES, Word};
use crate::limits::check_symbol;
use crate::memory::Arena;
use crate::{Error, Result, Symbol};

/// A finite set of (prefix, suffix) pairs, the paper's S.
///
/// It comes from [`Learner::pairs`](super::Learner::pairs), from
/// [`Teacher::teaching_set`](super::Teacher::teaching_set), or from a list:
///
/// ```
/// use posigram::denis::PairSet;
///
/// let mut block = [0; 64];
/// let set = PairSet::new(&[(&[][..], &[7][..]), (&[7], &[])], &mut block)?;
/// assert_eq!(format!("{set:?}"), "{([ε], [7]), ([7], [ε])}");
/// # Ok::<(), posigram::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct PairSet<'a> {
    pub(super) nodes: &'a [Node],
    bits: Bits<&'a [u32]>,
    /// The set is this many of the table's first rows and columns.
    shape: Shape,
}

impl<'a> PairSet<'a> {
    /// Stores any pairs in `block`. Their order and their repeats do not matter.
    ///
    /// # Errors
    ///
    /// [`Error::SymbolOutOfRange`] for a reserved symbol. [`Error::BlockTooSmall`] can come twice:
    /// the size of the table is known only once the words fit.
    pub fn new<W: AsRef<[Symbol]>>(pairs: &[(W, W)], block: &'a mut [u32]) -> Result<Self> {
        Self::collect(pairs.iter().map(|(u, v)| (u.as_ref(), v.as_ref())), block)
    }

    pub(crate) fn collect<'w>(
        pairs: impl Iterator<Item = (&'w [Symbol], &'w [Symbol])> + Clone,
        block: &'a mut [u32],
    ) -> Result<Self> {
        let mut most_nodes = ROOTS;
        for &symbol in pairs.clone().flat_map(|(u, v)| u.iter().chain(v)) {
            check_symbol(symbol)?;
            most_nodes = most_nodes.saturating_add(1);
        }
        let words_do_not_fit =
            Error::BlockTooSmall { needed: Arena::bytes_for::<Node>(most_nodes) };
        let room = Arena::new(block).rest();
        if room.len() < ROOTS {
            return Err(words_do_not_fit);
        }
        let mut forest = Forest::new(room);
        for (u, v) in pairs.clone() {
            if forest.missing(u, v) > forest.free() {
                return Err(words_do_not_fit);
            }
            u.iter().fold(PREFIXES, |node, &symbol| forest.extend(node, symbol));
            v.iter().rfold(SUFFIXES, |node, &symbol| forest.extend(node, symbol));
        }
        let needed = Shape::of(Word::all(forest.nodes())).bytes(0);
        if needed > forest.capacity_in_bytes() {
            return Err(Error::BlockTooSmall { needed });
        }
        let mut table = Table::new(forest);
        for (u, v) in pairs {
            let (prefix, _) = table.word(PREFIXES).descend(u.iter());
            let (suffix, _) = table.word(SUFFIXES).descend(v.iter().rev());
            table.insert(prefix, suffix);
        }
        Ok(table.into_set())
    }

    /// The whole table of numbered `nodes` whose bits are in `words`.
    pub(super) fn resume(nodes: &'a [Node], words: &'a [u32], shape: Shape) -> Self {
        Self { nodes, bits: Bits { words, stride: shape.columns.div_ceil(32) }, shape }
    }

    /// The pairs, grouped by prefix.
    pub fn iter(self) -> impl Iterator<Item = (Word<'a>, Word<'a>)> {
        self.prefixes().flat_map(move |u| self.suffixes_of(u).map(move |v| (u, v)))
    }

    /// The words that begin a pair, π₁(S). Each comes after its own prefixes.
    pub fn prefixes(self) -> impl Iterator<Item = Word<'a>> + Clone {
        Word::all(self.nodes).filter(move |&u| u.is_prefix() && self.has_prefix(u))
    }

    /// The words that end a pair, π₂(S).
    pub fn suffixes(self) -> impl Iterator<Item = Word<'a>> {
        self.columns().filter(move |&v| self.has_suffix(v))
    }

    /// The words that make a pair with `prefix`.
    pub(super) fn suffixes_of(self, prefix: Word<'a>) -> impl Iterator<Item = Word<'a>> + Clone {
        self.columns().filter(move |&v| self.holds(prefix, v))
    }

    /// Every word that has a column, even an empty one.
    pub(super) fn columns(self) -> impl Iterator<Item = Word<'a>> + Clone {
        Word::all(self.nodes)
            .filter(move |word| !word.is_prefix() && word.value() < self.shape.columns)
    }

    /// The pairs in the first rows and columns.
    pub(super) fn within(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub(super) fn shape(&self) -> Shape {
        self.shape
    }

    pub(super) fn word(&self, id: usize) -> Word<'a> {
        Word::new(self.nodes, id)
    }

    pub(super) fn holds(&self, prefix: Word<'_>, suffix: Word<'_>) -> bool {
        self.bits.get(prefix.value(), suffix.value())
    }

    pub(super) fn has_prefix(&self, prefix: Word<'_>) -> bool {
        prefix.value() < self.shape.rows && self.row(prefix).any(|bits| bits != 0)
    }

    pub(super) fn has_suffix(&self, suffix: Word<'_>) -> bool {
        let column = suffix.value();
        (0..self.shape.rows).any(|row| self.bits.get(row, column))
    }

    /// Whether two prefixes pair with the same suffixes: the paper's u ~ v.
    pub(super) fn alike(&self, first: Word<'_>, second: Word<'_>) -> bool {
        self.row(first).eq(self.row(second))
    }

    /// A hash that is the same for prefixes that are [alike](Self::alike).
    pub(super) fn fingerprint(&self, prefix: Word<'_>) -> u32 {
        self.row(prefix).fold(0, bits::mix)
    }

    fn row(&self, prefix: Word<'_>) -> impl Iterator<Item = u32> {
        let mut columns = self.shape.columns;
        self.bits.row(prefix.value()).iter().map_while(move |&bits| {
            let taken = columns.min(32);
            columns -= taken;
            (taken > 0).then(|| bits & u32::MAX >> (32 - taken))
        })
    }
}

/// What the C ABI needs to hand out sets and words without borrowing them.
#[cfg(feature = "ffi")]
impl<'a> PairSet<'a> {
    /// The tries, the table, and the words in a row of it with the set's rows and columns.
    pub(crate) fn into_parts(self) -> (&'a [u32], &'a [u32], [usize; 3]) {
        let sizes = [self.bits.stride, self.shape.rows, self.shape.columns];
        (bytemuck::must_cast_slice(self.nodes), self.bits.words, sizes)
    }

    pub(crate) fn from_parts(tries: &'a [u32], words: &'a [u32], sizes: [usize; 3]) -> Self {
        let [stride, rows, columns] = sizes;
        let nodes = bytemuck::try_cast_slice(tries).unwrap_or_default();
        Self { nodes, bits: Bits { words, stride }, shape: Shape { rows, columns } }
    }

    /// The word that has this [`Word::number`].
    pub(crate) fn numbered(self, number: u32) -> Option<Word<'a>> {
        ((number as usize) < self.nodes.len()).then(|| self.word(number as usize))
    }
}

impl fmt::Debug for PairSet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// The size of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Shape {
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl Shape {
    /// A row or a column for each of `words`.
    pub(super) fn of<'w>(words: impl Iterator<Item = Word<'w>>) -> Self {
        let mut shape = Self::default();
        for word in words {
            shape.add(word);
        }
        shape
    }

    pub(super) const fn nodes(self) -> usize {
        self.rows.saturating_add(self.columns)
    }

    /// The words that hold the bits.
    pub(super) const fn words(self) -> usize {
        bits::words_for(self.rows, self.columns)
    }

    /// The room that a forest needs to become a table, with `spare` bytes left over.
    pub(super) const fn bytes(self, spare: usize) -> usize {
        let bits = Arena::bytes_for::<u32>(self.words());
        let behind = bits.saturating_add(spare).div_ceil(size_of::<Node>());
        Arena::bytes_for::<Node>(self.nodes().saturating_add(behind))
    }

    /// Gives `word` the next row or column.
    pub(super) fn add(&mut self, word: Word<'_>) -> usize {
        let count = if word.is_prefix() { &mut self.rows } else { &mut self.columns };
        core::mem::replace(count, *count + 1)
    }
}

/// A set whose prefixes and suffixes are settled, and whose pairs are being found.
#[derive(Debug)]
pub(super) struct Table<'a> {
    nodes: &'a [Node],
    bits: Bits<&'a mut [u32]>,
    shape: Shape,
}

impl<'a> Table<'a> {
    /// An empty table. The forest must have [`Shape::bytes`] of room.
    pub(super) fn new(mut forest: Forest<'a>) -> Self {
        let mut shape = Shape::default();
        for id in 0..forest.nodes().len() {
            let line = shape.add(forest.word(id));
            forest.set_value(id, line as u32);
        }
        let (nodes, rest) = forest.freeze();
        let words = rest.get_mut(..shape.words()).unwrap_or_default();
        Self { nodes, bits: Bits::zeroed(words, shape.columns), shape }
    }

    /// The table of numbered `nodes` whose bits are in `words`.
    pub(super) fn resume(nodes: &'a [Node], words: &'a mut [u32], shape: Shape) -> Self {
        Self { nodes, bits: Bits::new(words, shape.columns), shape }
    }

    pub(super) fn word(&self, id: usize) -> Word<'a> {
        Word::new(self.nodes, id)
    }

    pub(super) fn insert(&mut self, prefix: Word<'_>, suffix: Word<'_>) {
        self.bits.set(prefix.value(), suffix.value(), true);
    }

    /// Inserts every way to cut `word` into a row and a column, and says whether there is one.
    /// `is_new` gets the level of each pair that was not there.
    pub(super) fn insert_cuts(&mut self, word: &[Symbol], mut is_new: impl FnMut(u8)) -> bool {
        let (mut suffix, length) = self.word(SUFFIXES).descend(word.iter().rev());
        let (front, back) = word.split_at_checked(word.len() - length).unwrap_or_default();
        let (mut prefix, length) = self.word(PREFIXES).descend(front.iter());
        if length < front.len() {
            return false;
        }
        let mut back = back.iter();
        loop {
            // A word brings all its pairs at once, so one that is there shows that all are.
            if self.bits.get(prefix.value(), suffix.value()) {
                return true;
            }
            self.insert(prefix, suffix);
            is_new(prefix.level().max(suffix.level()));
            let Some(longer) = back.next().and_then(|&symbol| prefix.child(symbol)) else {
                return true;
            };
            (prefix, suffix) = (longer, suffix.parent());
        }
    }

    pub(super) fn into_set(self) -> PairSet<'a> {
        PairSet::resume(self.nodes, self.bits.words, self.shape)
    }
}
