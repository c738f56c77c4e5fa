//! Which symbols and senders of two models are the same.

use bytemuck::{Pod, Zeroable};

use super::tree::{self, Node};
use super::view::Model;
use crate::dfa::Matching;
use crate::limits::MAX_SYMBOL;
use crate::memory::{Arena, Cells};
use crate::{Error, Result, Symbol};

/// Stands for a symbol or a sender that a model lacks.
const NONE: u16 = Matching::UNMATCHED;

/// One of two models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Side {
    /// The one whose method is called.
    First,
    /// The other.
    Second,
}

impl Side {
    /// Both, in order.
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    /// The one that it is not.
    pub fn other(self) -> Self {
        if self == Self::First { Self::Second } else { Self::First }
    }

    /// Its own of two things.
    pub fn of<T>(self, [first, second]: [T; 2]) -> T {
        if self == Self::First { first } else { second }
    }
}

/// Two models under one numbering. The *joint* symbols are those of the first, and then those that only
/// the second has. So are the joint senders.
pub(super) struct Pairing<'a> {
    pub models: [&'a Model<'a>; 2],
    /// How many symbols the first has.
    firsts: usize,
    /// For each symbol of the second, the joint one, and the other way round.
    joints: &'a [Symbol],
    seconds: &'a [Symbol],
    /// By joint symbol. Without senders, all have sender 0.
    pub senders: &'a [u32],
    /// By joint number: which models have an edge with that symbol, and with that sender.
    uses: &'a [Use],
    /// Whether both divide their symbols among senders in the same way, or neither does.
    pub senders_agree: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Use {
    /// How often each model's edges with the symbol were taken.
    traffic: [u32; 2],
    /// A bit for each [`Side`].
    symbol: u16,
    sender: u16,
}

impl<'a> Pairing<'a> {
    pub fn memory_for(models: [&Model; 2]) -> usize {
        let [first, second] = models.map(Model::known_symbols);
        let all = first + second + 1;
        Arena::bytes_for::<Node>(first)
            + 2 * Arena::bytes_for::<u16>(second)
            + 2 * Arena::bytes_for::<u16>(all)
            + Arena::bytes_for::<Use>(all)
            + Arena::bytes_for::<u32>(all)
    }

    /// Symbols are matched by name if both have names, else by key, and else by number.
    pub fn new<'b: 'a>(models: [&'a Model<'a>; 2], arena: &mut Arena<'b>) -> Result<Self> {
        let [first, second] = models.map(Model::known_symbols);
        let all = first + second + 1;
        let (nodes, joints) = (arena.take(first)?, arena.take(second)?);
        let seconds: &mut [Symbol] = arena.take(all)?;
        let count = match_symbols(models, nodes, joints, seconds)?;
        let seconds = seconds.get(..count).unwrap_or_default();
        let mut pairing = Self {
            models,
            firsts: first,
            joints,
            seconds,
            senders: &[],
            uses: &[],
            senders_agree: true,
        };

        let senders: &mut [u32] = arena.take(all)?;
        let partners = [arena.take(all)?, arena.take(second)?];
        pairing.senders_agree = pairing.match_senders(nodes, partners, senders);
        pairing.senders = senders.get(..count).unwrap_or_default();

        let uses: &mut [Use] = arena.take(all)?;
        uses.fill(Use::zeroed());
        for side in Side::BOTH {
            for edge in side.of(models).transitions() {
                let (symbol, bit) = (pairing.joint(side, edge.symbol), 1 << side as u8);
                if let Some(it) = uses.get_mut(usize::from(symbol)) {
                    it.symbol |= bit;
                    it.traffic[side as usize] = side.of(it.traffic).saturating_add(edge.count);
                }
                let sender = pairing.sender(symbol) as usize;
                uses.get_mut(sender).into_iter().for_each(|it| it.sender |= bit);
            }
        }
        Ok(Self { uses, ..pairing })
    }

    /// Gives each joint symbol its joint sender, and says whether the two models agree.
    fn match_senders(
        &self,
        nodes: &mut [Node],
        partners: [&mut [u16]; 2],
        senders: &mut [u32],
    ) -> bool {
        let ([first, second], [of_first, of_second]) = (self.models, partners);
        let mut agree = first.has_senders() == second.has_senders();
        of_first.fill(NONE);
        of_second.fill(NONE);
        let mut link = |ours: Symbol, theirs: Symbol| {
            let (ours, theirs) = (first.sender(ours) as u16, second.sender(theirs) as u16);
            if [of_first.at(ours), of_second.at(theirs)] == [NONE; 2] {
                of_first.put(ours, theirs);
                of_second.put(theirs, ours);
            }
            of_first.at(ours) == theirs
        };
        let known = self.firsts;
        let shared = (0..).zip(self.joints).filter(|&(_, &joint)| usize::from(joint) < known);
        shared.for_each(|(theirs, &ours)| agree &= link(ours, theirs));
        if first.has_senders() && second.has_senders() && first.has_names() && second.has_names() {
            let hash = |name: &[u8]| tree::hash(name.iter().copied());
            // Each sender's name is entered once, with one of its symbols.
            let mut entered = 0;
            let find = |nodes: &[Node], name: &[u8]| {
                let is_it = |_, symbol: u32| first.sender_name(symbol as Symbol) == name;
                Some(nodes.get(tree::find(nodes, hash(name), is_it)?)?.value as Symbol)
            };
            for symbol in first.symbols() {
                let name = first.sender_name(symbol);
                if find(nodes.get(..entered).unwrap_or_default(), name).is_none() {
                    entered += 1;
                    tree::insert(
                        nodes.get_mut(..entered).unwrap_or_default(),
                        hash(name),
                        symbol.into(),
                    );
                }
            }
            for theirs in second.symbols() {
                let ours =
                    find(nodes.get(..entered).unwrap_or_default(), second.sender_name(theirs));
                ours.into_iter().for_each(|ours| _ = link(ours, theirs));
            }
        }
        let mut next = if known == 0 { 0 } else { first.senders() as u16 };
        for (symbol, sender) in self.symbols().zip(senders) {
            *sender = match self.own(Side::Second, symbol) {
                Some(theirs) if !first.has_senders() => second.sender(theirs),
                Some(theirs) if usize::from(symbol) >= known => {
                    let theirs = second.sender(theirs) as u16;
                    if of_second.at(theirs) == NONE {
                        of_second.put(theirs, next);
                        next += 1;
                    }
                    of_second.at(theirs).into()
                }
                _ => first.sender(symbol),
            };
        }
        agree
    }

    /// Every joint symbol.
    pub fn symbols(&self) -> core::ops::Range<Symbol> {
        0..self.seconds.len() as Symbol
    }

    /// The joint symbol for one of a model's own.
    pub fn joint(&self, side: Side, symbol: Symbol) -> Symbol {
        side.of([symbol, self.joints.get(usize::from(symbol)).copied().unwrap_or(NONE)])
    }

    /// What a model calls a joint symbol, if it has it.
    pub fn own(&self, side: Side, symbol: Symbol) -> Option<Symbol> {
        match side {
            Side::First => (usize::from(symbol) < self.firsts).then_some(symbol),
            Side::Second => self.seconds.get(usize::from(symbol)).copied().filter(|&it| it != NONE),
        }
    }

    pub fn sender(&self, symbol: Symbol) -> u32 {
        self.senders.get(usize::from(symbol)).copied().unwrap_or(0)
    }

    /// Whether a model has an edge with this joint symbol.
    pub fn uses(&self, side: Side, symbol: Symbol) -> bool {
        self.uses.at(symbol).symbol >> side as u8 & 1 == 1
    }

    /// How often it was taken there, or zero if that is not known.
    pub fn traffic(&self, side: Side, symbol: Symbol) -> u32 {
        side.of(self.uses.at(symbol).traffic)
    }

    /// Whether a model has an edge with any symbol of the same sender.
    pub fn uses_sender_of(&self, side: Side, symbol: Symbol) -> bool {
        self.uses.at(self.sender(symbol) as usize).sender >> side as u8 & 1 == 1
    }

    /// The two bare tables.
    pub fn matching(&self) -> Matching<'a> {
        let [ours, theirs] = self.models.map(|model| model.dfa);
        Matching { ours, theirs, to_theirs: self.seconds, to_ours: self.joints }
    }

    /// The bytes that [`Self::tables_only`] needs.
    pub fn memory_for_tables(models: [&Model; 2]) -> usize {
        let [first, second] = looked_up(models);
        Arena::bytes_for::<Node>(first)
            + Arena::bytes_for::<Symbol>(second)
            + Arena::bytes_for::<Symbol>(first + second)
    }

    /// What [`Self::matching`] would give, in less memory.
    pub fn tables_only<'b: 'a>(
        models: [&'a Model<'a>; 2],
        arena: &mut Arena<'b>,
    ) -> Result<Matching<'a>> {
        let ([first, second], [ours, theirs]) = (looked_up(models), models.map(|model| model.dfa));
        let (nodes, to_ours, to_theirs) =
            (arena.take(first)?, arena.take(second)?, arena.take(first + second)?);
        match_symbols(models, nodes, to_ours, to_theirs)?;
        Ok(Matching { ours, theirs, to_theirs, to_ours })
    }
}

/// How many symbols of each model are matched otherwise than by their numbers.
fn looked_up(models: [&Model; 2]) -> [usize; 2] {
    let both = |has: fn(&Model) -> bool| models.into_iter().all(has);
    if both(|it| it.has_names()) || both(|it| it.keys().len() > 0) {
        models.map(Model::known_symbols)
    } else {
        [0; 2]
    }
}

/// Fills `joints` and `seconds`, and says how many joint symbols there are.
fn match_symbols(
    [first, second]: [&Model; 2],
    nodes: &mut [Node],
    joints: &mut [Symbol],
    seconds: &mut [Symbol],
) -> Result<usize> {
    let by_name = first.has_names() && second.has_names();
    let by_key = first.keys().len() > 0 && second.keys().len() > 0;
    let identity = |model: &Model<'_>, symbol: Symbol| match model.names.get(symbol) {
        Some(name) if by_name => tree::hash(name.iter().copied()),
        _ if by_key => tree::hash(model.live.keys.at(symbol.into()).to_le_bytes()),
        _ => tree::hash(symbol.to_le_bytes()),
    };
    let is_same = |ours: Symbol, theirs: Symbol| match () {
        () if by_name => first.names.get(ours) == second.names.get(theirs),
        () if by_key => first.live.keys.at(ours.into()) == second.live.keys.at(theirs.into()),
        () => ours == theirs,
    };
    for rank in 0..nodes.len() {
        tree::insert(
            nodes.get_mut(..=rank).unwrap_or_default(),
            identity(first, rank as Symbol),
            0,
        );
    }
    seconds.fill(NONE);
    let mut count = nodes.len();
    for (theirs, joint) in (0..).zip(joints) {
        // A name that is repeated is matched with its first repetition that is still free.
        let is_it = |ours: usize, _| seconds.at(ours) == NONE && is_same(ours as Symbol, theirs);
        let found = tree::find(nodes, identity(second, theirs), is_it).unwrap_or(count);
        if found > MAX_SYMBOL.into() {
            return Err(Error::SymbolOutOfRange);
        }
        seconds.put(found, theirs);
        (*joint, count) = (found as Symbol, count.max(found + 1));
    }
    Ok(count)
}

impl<'a> Model<'a> {
    /// How many symbols it has a name for or, without names, an edge, a key or a sender.
    pub(super) fn known_symbols(&self) -> usize {
        let listed =
            if self.has_names() { 0 } else { self.keys().len().max(self.listed_symbols()) };
        self.alphabet().max(listed)
    }

    /// What the sender of `symbol` is called. The event `E` of the sender `S` has the name `E@S`, or
    /// just `S`.
    pub fn sender_name(&self, symbol: Symbol) -> &'a [u8] {
        let name = self.names.get(symbol).unwrap_or_default();
        name.rsplit(|&byte| byte == b'@').next().unwrap_or(name)
    }
}
