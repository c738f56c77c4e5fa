//! The statistics: what two rows of counts say about being one state.

use bytemuck::{Pod, Zeroable};

use super::nats::{LN_2, LN_WHOLE, NAT, Nats, WHOLE, decay, ln, rising, softplus, tenths};

/// What may tell two states apart.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Lens {
    /// The continuations that they allow, and also how often each is taken. This finds states
    /// that differ only far ahead, but splits a state that clients use in different ways.
    #[default]
    Rates,
    /// Only the continuations that they allow.
    Support,
}

/// How often each side has seen one symbol.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pair {
    pub ours: u32,
    pub theirs: u32,
}

/// The symbols at one place. The totals and `unlisted` cover those for which there was no room.
pub(super) struct Row<'a> {
    pub pairs: &'a [Pair],
    pub totals: Pair,
    pub unlisted: u32,
    pub depth: u8,
    /// Our side had no more fair chances to see a symbol than this.
    pub fair: u32,
    /// A bet also names a side. With under half this many one-sided symbols, it names both for free.
    pub free: u32,
}

/// A surprise counts in full up to about this many nats, and beyond that as its logarithm. Real
/// sources are not Markov: a symbol can be far rarer on one path to a state than on another.
const TEMPER: i32 = 8;

/// The log odds with which each of three gamblers bets that a symbol is seen on one side only.
/// The first expects unrelated states, and the others a few differences near the root.
const BOLD: Nats = tenths(5);
const WARY: Nats = tenths(-10);
const TIMID: Nats = tenths(-43);
/// How much the odds fall with each symbol of depth.
const PER_DEPTH: Nats = tenths(6);
/// Symbols for which a row has no room count as lost bets, up to this many.
const MOST_UNLISTED: u32 = 16;

/// The log odds of the bet that the rates at the root differ.
const RATES_DIFFER: Nats = tenths(3);
/// Rates are never trusted more than if they came from this many visits.
const STEADINESS: u32 = 3000;
/// Rates that differ are expected to differ as samples do with this many visits to each symbol.
const SPREAD: u32 = 3;
/// The cost of an edge that the state does not have yet, beyond naming its symbol.
const NEW_EDGE: Nats = tenths(20);
/// Each count of the state is padded by this weight, a little under one.
const PAD: u32 = 160;

/// The evidence so far about merging an edge's futures into a state.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Evidence {
    /// The logarithm of each gambler's wealth. For one state, none expects to gain.
    wealth: [Nats; 3],
    /// The same for bets against equal rates.
    pub rates: Nats,
    /// The log likelihood of the futures under the state.
    pub fit: i64,
}

impl Evidence {
    /// How strongly the continuations differ.
    pub(super) fn support(&self) -> Nats {
        self.wealth[0].max(self.wealth[1]).max(self.wealth[2])
    }

    /// Bets on each symbol of `row` being seen on one side only.
    pub(super) fn bet_on_support(&mut self, row: &Row) {
        let Pair { ours, theirs } = row.totals;
        if ours == 0 || theirs == 0 {
            return;
        }
        let depth = Nats::from(row.depth);
        let odds = [BOLD, WARY - PER_DEPTH * depth, TIMID - PER_DEPTH * depth];
        let stakes = (row.pairs.len() as u32 + row.unlisted.min(MOST_UNLISTED)) as Nats;
        let mut gains = [0; 3];
        for (gain, odds) in gains.iter_mut().zip(&odds) {
            *gain = -softplus(*odds) * stakes;
        }
        let mut sides = None;
        for pair in row.pairs.iter().filter(|pair| pair.ours == 0 || pair.theirs == 0) {
            let [our, their] = sides.get_or_insert_with(|| row.sides());
            let (count, visits, side) = match pair.ours {
                0 => (pair.theirs, theirs, their),
                _ => (pair.ours, ours, our),
            };
            let surprise = temper(surprise(count, visits, side.missed) + side.stake);
            for (gain, odds) in gains.iter_mut().zip(&odds) {
                *gain += softplus(odds + surprise);
            }
        }
        for (wealth, gain) in self.wealth.iter_mut().zip(&gains) {
            *wealth = wealth.saturating_add(*gain);
        }
    }

    /// Adds the likelihood of our side of `row`, and under [`Lens::Rates`] bets on the rates.
    /// `alphabet` is the logarithm of the number of symbols.
    pub(super) fn weigh_fit(&mut self, row: &Row, lens: Lens, alphabet: Nats) {
        let symbols = row.pairs.len() as u32 + row.unlisted;
        let padded = row.totals.theirs.saturating_add(symbols * PAD / WHOLE).max(1);
        let novel = row.pairs.iter().filter(|pair| pair.theirs == 0).count() as i64;

        self.fit -= novel * i64::from(alphabet + NEW_EDGE + ln(PAD) - LN_WHOLE);
        if lens == Lens::Support {
            // Each known symbol weighs the logarithm of its count: nearly the same as the others.
            let weight = |theirs: u32| ln(theirs + 1) as u32 >> 8;
            let degree = (symbols - novel as u32).clamp(1, 4096);
            let total = degree * weight(row.totals.theirs / degree) + WHOLE;
            let unseen = Share::new(total >> 8, padded);
            self.fit += row.urn(total, |theirs| match theirs {
                0 => unseen.of(0),
                _ => Weight::new(weight(theirs)),
            });
            return;
        }
        let strength = if padded > 60 * STEADINESS {
            STEADINESS
        } else {
            padded * STEADINESS / (padded + STEADINESS)
        }
        .max(1);
        let steady = Share::new(strength, padded);
        let same = row.urn(strength * WHOLE, |theirs| steady.of(theirs));
        self.fit += same;
        if row.totals.theirs > 0 && row.totals.ours > 1 {
            let symbols = symbols.min(4096);
            let loose = Share::new(SPREAD * symbols, padded);
            let total = symbols * (SPREAD * WHOLE + WHOLE / 2);
            let other = row.urn(total, |theirs| Weight::new(loose.of(theirs).value + WHOLE / 2));
            let odds = RATES_DIFFER - PER_DEPTH * Nats::from(row.depth);
            let ratio = (other - same).clamp(-99 * i64::from(NAT), 99 * i64::from(NAT)) as Nats;
            self.rates = self.rates.saturating_add(softplus(odds + ratio) - softplus(odds));
        }
    }
}

#[derive(Clone, Copy)]
struct Side {
    /// The fair chances that the other side had to see a symbol of this one.
    missed: u32,
    /// The logarithm of the share of a bet that goes on this side. Without it, two sparse samples
    /// of one wide state would seem to differ in every symbol that was seen once.
    stake: Nats,
}

impl Row<'_> {
    /// The log probability of drawing our side from a Pólya urn whose weights follow their side.
    fn urn(&self, total: u32, weight: impl Fn(u32) -> Weight) -> i64 {
        let draw = |weight: Weight, n: u32| i64::from(weight.log) + rising(weight.value, n - 1);
        let (mut sum, mut draws) = (0, 0);
        for pair in self.pairs.iter().filter(|pair| pair.ours > 0) {
            sum += draw(weight(pair.theirs), pair.ours);
            draws += pair.ours;
        }
        if draws == 0 { 0 } else { sum - draw(Weight::new(total), draws) }
    }

    /// What a bet needs to know of our side, and of theirs.
    fn sides(&self) -> [Side; 2] {
        // Where nothing is free, the symbols that are not listed take their share too.
        let mut alone = Pair { ours: 0, theirs: if self.free == 0 { self.unlisted } else { 0 } };
        for pair in self.pairs {
            alone.ours += u32::from(pair.theirs == 0);
            alone.theirs += u32::from(pair.ours == 0);
        }
        let all = alone.ours + alone.theirs;
        let (chances, free) = (self.chances(), self.free.saturating_sub(all));
        let stake = |alone: u32| (ln(alone + free) - ln(all)).min(0);
        [
            Side { missed: chances.theirs, stake: stake(alone.ours) },
            Side { missed: chances.ours.min(self.fair), stake: stake(alone.theirs) },
        ]
    }

    /// How many fair chances each side had to see a symbol.
    ///
    /// A side whose traffic crowds into one symbol had fewer than its visits. The symbols that
    /// both have seen tell by how much: their typical ratio falls short of their total ratio.
    fn chances(&self) -> Pair {
        let (mut shared, mut sums, mut typical) = (0u32, Pair::zeroed(), 0i32);
        for pair in self.pairs.iter().filter(|pair| pair.ours > 0 && pair.theirs > 0) {
            shared += 1;
            sums = Pair { ours: sums.ours + pair.ours, theirs: sums.theirs + pair.theirs };
        }
        if shared < 2 {
            return self.totals;
        }
        let ratio = ln(sums.ours) - ln(sums.theirs);
        for pair in self.pairs.iter().filter(|pair| pair.ours > 0 && pair.theirs > 0) {
            // Half a count more on the smaller side, and its like on the other, calm small counts.
            let (ours, theirs) = (ln(pair.ours), ln(pair.theirs) + ratio);
            let calm = ratio.max(0) - LN_2;
            typical += softplus(ours - calm) - softplus(theirs - calm);
        }
        let skew = typical.unsigned_abs().checked_div(shared).unwrap_or(0) as Nats;
        let shrink = |visits: u32| ((u64::from(visits) * u64::from(decay(skew))) >> 15) as u32;
        match typical {
            ..0 => Pair { ours: shrink(self.totals.ours), ..self.totals },
            _ => Pair { theirs: shrink(self.totals.theirs), ..self.totals },
        }
    }
}

/// The surprise that a symbol was seen `count` times in `visits`, and never in `chances`: -ln of the
/// hypergeometric probability that all fell on one side.
pub(super) fn surprise(count: u32, visits: u32, chances: u32) -> Nats {
    let (few, many) = (count.min(chances), count.max(chances));
    let all = visits.saturating_add(chances).min(u32::MAX / 2 - 1) * 2 + 1 - few;
    let each = ln(all) - ln(all.saturating_sub(many.saturating_mul(2)));
    (u64::from(few) * each.max(0) as u64).min(1 << 30) as Nats
}

/// What a surprise counts for.
pub(super) fn temper(surprise: Nats) -> Nats {
    TEMPER * (ln((surprise + TEMPER * NAT).max(NAT) as u32) - ln((TEMPER * NAT) as u32))
}

/// A weight in an urn. Its logarithm is exact even when the value rounds to zero.
#[derive(Clone, Copy)]
struct Weight {
    value: u32,
    log: Nats,
}

impl Weight {
    fn new(value: u32) -> Self {
        Self { value, log: ln(value) - LN_WHOLE }
    }
}

/// Scales counts, each with [`PAD`] added, so that they sum to a given weight.
#[derive(Clone, Copy)]
struct Share {
    factor: u32,
    shift: u32,
    log: Nats,
}

impl Share {
    /// From counts that sum to `total`, to weights that sum to `strength`, which is under 2^16.
    fn new(strength: u32, total: u32) -> Self {
        let shift = 17u32.saturating_sub(total.leading_zeros());
        let factor = (strength.min(0xFFFF) << 16).checked_div(total >> shift).unwrap_or(0);
        Self { factor, shift, log: ln(strength) - ln(total) }
    }

    fn of(self, count: u32) -> Weight {
        let padded = u64::from(count) * u64::from(WHOLE) + u64::from(PAD);
        let value = ((padded * u64::from(self.factor)) >> 16 >> self.shift) as u32;
        Weight {
            value,
            log: if count < 1 << 23 { ln(count * WHOLE + PAD) - LN_WHOLE } else { ln(count) }
                + self.log,
        }
    }
}
