//! The one table behind every look-up of a name or a key: a search tree on the bits of a hash. Unlike a hash table it needs no clearing and no fixed
//! size, so it touches only the memory that it fills.

use bytemuck::{Pod, Zeroable};

/// The nodes of a tree lie in the order of their insertion. There can be 65,536.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// Zero is none.
    branches: [u16; 2],
    /// For the tree's user.
    pub value: u32,
}

/// FNV-1a, and a multiplication that spreads its last byte over the high bits.
pub(crate) fn hash(key: impl IntoIterator<Item = u8>) -> u32 {
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    key.into_iter().fold(0x811C_9DC5, mix).wrapping_mul(0x9E37_79B9)
}

/// The rank of the node on the path of `hash` for which `is_wanted` holds.
#[inline(always)]
pub(crate) fn find(
    nodes: &[Node],
    mut hash: u32,
    is_wanted: impl Fn(usize, u32) -> bool,
) -> Option<usize> {
    let mut at = 0;
    loop {
        let node = nodes.get(at)?;
        if is_wanted(at, node.value) {
            return Some(at);
        }
        at = Some(node.branches[(hash >> 31) as usize].into()).filter(|&next| next > at)?;
        hash = hash.rotate_left(1);
    }
}

/// Makes the last of `nodes` a new leaf on the path of `hash`.
pub(crate) fn insert(nodes: &mut [Node], mut hash: u32, value: u32) {
    let Some((leaf, older)) = nodes.split_last_mut() else { return };
    *leaf = Node { branches: [0; 2], value };
    let (mut at, rank) = (0, older.len() as u16);
    while let Some(node) = older.get_mut(at) {
        let branch = &mut node.branches[(hash >> 31) as usize];
        if usize::from(*branch) <= at {
            *branch = rank;
        }
        (at, hash) = ((*branch).into(), hash.rotate_left(1));
    }
}

/// A tree that has room for so many nodes as it is lent.
#[derive(Debug, Default)]
pub(crate) struct Tree<'a> {
    room: &'a mut [Node],
    len: usize,
}

impl<'a> Tree<'a> {
    /// The most nodes in a tree.
    pub const MOST: usize = 1 << 16;

    pub fn new(room: &'a mut [Node]) -> Self {
        Self { room, len: 0 }
    }

    #[inline(always)]
    pub fn nodes(&self) -> &[Node] {
        self.room.get(..self.len).unwrap_or_default()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The rank of the node whose value `is_wanted`, or else of a new one with `value`, if there is room.
    pub fn find_or_add(
        &mut self,
        hash: u32,
        is_wanted: impl Fn(u32) -> bool,
        value: u32,
    ) -> Option<usize> {
        find(self.nodes(), hash, |_, value| is_wanted(value)).or_else(|| {
            insert(
                self.room.get_mut(..=self.len).filter(|it| it.len() <= Self::MOST)?,
                hash,
                value,
            );
            self.len += 1;
            Some(self.len - 1)
        })
    }

    /// In a tree whose values are keys, the rank of `key`.
    #[inline(always)]
    pub fn rank(&self, key: u32) -> Option<usize> {
        find(self.nodes(), Self::hash(key), |_, value| value == key)
    }

    /// The same, where a new key gets the next rank if there is room.
    pub fn intern(&mut self, key: u32) -> Option<usize> {
        self.find_or_add(Self::hash(key), |value| value == key, key)
    }

    #[inline(always)]
    fn hash(key: u32) -> u32 {
        key.wrapping_mul(0x9E37_79B1)
    }
}
