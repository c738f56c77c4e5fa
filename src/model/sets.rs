//! The walk through two models at once, which comparing and merging share.
//!
//! It meets *sets* of states of both. From the start of a session a set has at most one state of each,
//! as in a product of automata. A stream is joined in all states at once.

use bytemuck::{Pod, Zeroable};

use super::pairing::{Pairing, Side};
use super::view::Model;
use crate::memory::{Arena, Cells};
use crate::sort::sort;
use crate::{Error, Result, State, Symbol};

/// Where the record of a set begins.
pub(super) type Set = usize;

/// The words of a record before its members.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    /// Those of a search tree on the bits of a hash. Zero is none.
    branches: [u32; 2],
    /// How many sets were met before it.
    pub rank: u32,
    /// The set and the joint symbol that first led to it.
    pub parent: u32,
    pub symbol: u32,
    members: u32,
}

const HEAD: usize = size_of::<Head>() / 4;

/// The sets that have been met, in that order.
pub(super) struct Sets<'a> {
    words: &'a mut [u32],
    end: usize,
    pub count: usize,
}

/// An edge of either model, with its joint symbol.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Move {
    pub symbol: Symbol,
    side: u16,
    pub target: State,
    pub source: State,
}

impl Move {
    pub fn memory_for([first, second]: [&Model; 2]) -> usize {
        Arena::bytes_for::<Self>(first.dfa.edge_count() + second.dfa.edge_count())
    }

    pub fn room<'a>(models: [&Model; 2], arena: &mut Arena<'a>) -> Result<&'a mut [Self]> {
        arena.take(Self::memory_for(models) / size_of::<Self>())
    }

    pub fn side(&self) -> Side {
        if self.side == 0 { Side::First } else { Side::Second }
    }
}

/// A state as the member of a set.
pub(super) fn member(side: Side, state: State) -> u32 {
    (side as u32) << 16 | u32::from(state)
}

/// The members of the set that some moves with one symbol lead to.
pub(super) fn targets(moves: &[Move]) -> impl Iterator<Item = u32> {
    let mut last = None;
    let members = moves.iter().map(|it| member(it.side(), it.target));
    members.filter(move |&it| last.replace(it) != Some(it))
}

impl<'a> Sets<'a> {
    /// The bytes for so many sets of a few members.
    pub fn memory_for(sets: usize) -> usize {
        sets.saturating_mul(4 * (HEAD + 3))
    }

    pub fn new(words: &'a mut [u32]) -> Self {
        let usable = words.len().min(u32::MAX as usize);
        Self { words: words.get_mut(..usable).unwrap_or_default(), end: 0, count: 0 }
    }

    pub fn clear(&mut self) {
        (self.end, self.count) = (0, 0);
    }

    pub fn head(&self, set: Set) -> Head {
        let words = self.words.get(set..).and_then(<[_]>::first_chunk::<HEAD>);
        words.copied().map_or(Head::zeroed(), bytemuck::must_cast)
    }

    /// The set that was met after `set`.
    pub fn after(&self, set: Set) -> Option<Set> {
        Some(set + HEAD + self.head(set).members as usize).filter(|&next| next < self.end)
    }

    fn members(&self, set: Set) -> &[u32] {
        self.words.get(set + HEAD..set + HEAD + self.head(set).members as usize).unwrap_or_default()
    }

    /// The states of one model in `set`.
    pub fn states(&self, set: Set, side: Side) -> impl Iterator<Item = State> + Clone {
        self.members(set).iter().filter(move |&&it| it >> 16 == side as u32).map(|&it| it as State)
    }

    /// The set with these members, which `symbol` leads to from `parent`, and whether it is new. A member
    /// that is no state only tells sets apart.
    pub fn add(
        &mut self,
        members: impl IntoIterator<Item = u32>,
        (parent, symbol): (Set, Symbol),
    ) -> Result<(Set, bool)> {
        let full = Error::BlockTooSmall { needed: 0 };
        let (new, mut count, mut hash) = (self.end, 0, 0u32);
        for member in members {
            *self.words.get_mut(new + HEAD + count).ok_or(full)? = member;
            (count, hash) = (count + 1, (hash.rotate_left(13) ^ member).wrapping_mul(0x9E37_79B1));
        }
        let (rank, parent, symbol) = (self.count as u32, parent as u32, symbol.into());
        let head = Head { branches: [0; 2], rank, parent, symbol, members: count as u32 };
        let place = self.words.get_mut(new..).and_then(<[_]>::first_chunk_mut::<HEAD>);
        *place.ok_or(full)? = bytemuck::must_cast(head);
        let mut at = 0;
        while at != new {
            if self.members(at).iter().eq(self.members(new)) {
                return Ok((at, false));
            }
            let branch = at + (hash >> 31) as usize;
            if self.words.at(branch) == 0 {
                self.words.put(branch, new as u32);
            }
            (at, hash) = (self.words.at(branch) as usize, hash.rotate_left(1));
        }
        (self.end, self.count) = (new + HEAD + count, self.count + 1);
        Ok((new, true))
    }

    /// The edges out of `set`, of one sender or of all, in a group for each symbol.
    pub fn moves<'m>(
        &self,
        pairing: &Pairing,
        (set, sender): (Set, Option<u32>),
        room: &'m mut [Move],
    ) -> impl Iterator<Item = &'m [Move]> + use<'m> {
        let mut count = 0;
        for side in Side::BOTH {
            for source in self.states(set, side) {
                for edge in side.of(pairing.models).dfa.edges(source) {
                    let symbol = pairing.joint(side, edge.symbol);
                    if sender.is_none_or(|sender| sender == pairing.sender(symbol)) {
                        room.put(
                            count,
                            Move { symbol, side: side as u16, target: edge.target, source },
                        );
                        count += 1;
                    }
                }
            }
        }
        let mut rest = &*sort(room.get_mut(..count).unwrap_or_default());
        core::iter::from_fn(move || {
            let symbol = rest.first()?.symbol;
            let length = rest.iter().take_while(|it| it.symbol == symbol).count();
            let group;
            (group, rest) = rest.split_at_checked(length)?;
            Some(group)
        })
    }
}

/// Runs `work` in `block`. A walk cannot tell beforehand how far it will go, so if the block is too
/// small, the error asks for twice as much, and for no less than `least` bytes.
pub(super) fn within<'b, T>(
    block: &'b mut [u32],
    least: usize,
    work: impl FnOnce(Arena<'b>) -> Result<T>,
) -> Result<T> {
    let (needed, arena) = (size_of_val(block).saturating_mul(2), Arena::new(block));
    arena.require(least)?;
    work(arena).map_err(|error| match error {
        Error::BlockTooSmall { .. } => Error::BlockTooSmall { needed },
        _ => error,
    })
}
