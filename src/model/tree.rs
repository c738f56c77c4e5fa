//! A search tree on the bits of a hash. Unlike a hash table it needs no clearing and no fixed
//! size, so it touches only the memory that it fills.

use bytemuck::{Pod, Zeroable};

/// The nodes of a tree lie in the order of their insertion. There can be 65,536.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// Zero is none.
    branches: [u16; 2],
    /// For the tree's user.
    pub value: u32,
}

/// FNV-1a, and a multiplication that spreads its last byte over the high bits.
pub(super) fn hash(key: impl IntoIterator<Item = u8>) -> u32 {
    let mix = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    key.into_iter().fold(0x811C_9DC5, mix).wrapping_mul(0x9E37_79B9)
}

/// The rank of the node on the path of `hash` for which `is_wanted` holds.
pub(super) fn find(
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
pub(super) fn insert(nodes: &mut [Node], mut hash: u32, value: u32) {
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
