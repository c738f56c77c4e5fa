//! What good traffic has shown of one symbol of a stream, and the limits that follow.
//!
//! It is all extremes and counts, so the order of recordings does not matter.

use bytemuck::{Pod, Zeroable};

use super::margins::{ENOUGH, Margins, outlasting};
use crate::events::beat::{Beat, Gap, SETTLED, WARM};
use crate::model::{Period, Rhythm};

/// A pause is at least this many times as long as any gap within a burst.
const PAUSE_RATIO: u32 = 3;

/// The longest burst that [`Period::bursts`] has a bit for.
const LONGEST_BURST: u8 = 32;

/// A symbol is sent by a clock if it has never slipped for more events than this. The clock has caught
/// up with a real slip after about eight.
const MOST_SLIP: u8 = 4;

/// So many changes of its payload, none of them early, show that a symbol is not sent on change.
const CHANGES: u8 = 16;

/// Without that proof it may be, if its period is so many times the shortest of the traffic.
const SLOW: u32 = 16;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Profile {
    pub events: u32,
    /// Its gaps fall into a short band, from `shortest` to `short_end`, and a long one, from
    /// `long_start` to `longest`. `long_start` is zero until there are two.
    shortest: u32,
    short_end: u32,
    long_start: u32,
    longest: u32,
    /// The shortest gap before a payload that had not just changed.
    shortest_at_rest: u32,
    /// The longest that it has been silent, apart from those gaps.
    silence: u32,
    /// The longest that it has been waited for at the start of a recording.
    wait: u32,
    /// The range of its sender's period, and the least mean of its latest gaps.
    fastest: u32,
    slowest: u32,
    quickest: u32,
    /// The lengths of its whole bursts, as bits.
    bursts: u32,
    /// These counts stop at 255.
    gaps: u8,
    gaps_at_rest: u8,
    changes: u8,
    /// The whole bursts since the bands were last divided.
    whole_bursts: u8,
    /// It may have been cut off.
    longest_burst: u8,
    longest_slip: u8,
    /// 1 if a model has taught it, and so given the pause between its bursts.
    pub is_taught: u8,
    spare: u8,
}

impl Profile {
    /// That of a symbol that was absent from the recordings so far, of which the longest took `wait`.
    pub fn new(wait: u32) -> Self {
        let most = u32::MAX;
        Self {
            wait,
            shortest: most,
            shortest_at_rest: most,
            fastest: most,
            quickest: most,
            ..Self::zeroed()
        }
    }

    /// Makes it measure bursts as a model does.
    pub fn teach(&mut self, period: Period) {
        (self.is_taught, self.short_end) = (1, period.pause);
    }

    /// Takes an occurrence, whose payload has come `repeats` times before.
    #[inline]
    pub fn take(&mut self, beat: &mut Beat, gap: Gap, repeats: u8) {
        self.changes = self.changes.saturating_add((repeats == 0).into());
        let gap = match gap {
            Gap::First(wait) => return self.wait = self.wait.max(wait),
            Gap::Disturbed(gap) | Gap::AfterLoss(gap) => {
                return self.silence = self.silence.max(gap);
            }
            Gap::Steady(gap) => gap,
        };
        if !beat.is_fresh() {
            self.shortest_at_rest = self.shortest_at_rest.min(gap);
            self.gaps_at_rest = self.gaps_at_rest.saturating_add(1);
        }
        if beat.gaps >= WARM {
            (self.fastest, self.slowest) =
                (self.fastest.min(beat.period), self.slowest.max(beat.period));
            self.longest_slip = self.longest_slip.max(beat.slip.unsigned_abs());
        }
        self.quickest = self.quickest.min(beat.recent);
        self.count_burst(gap, &mut beat.burst);
        self.gaps = self.gaps.saturating_add(1);
    }

    /// Takes the end of a recording.
    pub fn close(&mut self, beat: &Beat, now: u32) {
        let longest = if beat.is_heard() { &mut self.silence } else { &mut self.wait };
        *longest = now.wrapping_sub(beat.time).max(*longest);
    }

    #[inline]
    fn count_burst(&mut self, gap: u32, burst: &mut u8) {
        if self.is_taught == 0 && self.gaps == 0 {
            self.short_end = gap;
        } else if self.is_taught == 0 && self.admit(gap) {
            // The earlier gaps were all within one burst, or else all between bursts of one event.
            *burst = (gap <= self.short_end).into();
            (self.bursts, self.whole_bursts, self.longest_burst) = ((*burst).into(), 0, 0);
        }
        (self.shortest, self.longest) = (self.shortest.min(gap), self.longest.max(gap));
        if gap > self.short_end {
            self.bursts |= bit(*burst);
            self.whole_bursts = self.whole_bursts.saturating_add((*burst).min(1));
            *burst = 1;
        } else if *burst > 0 {
            *burst = burst.saturating_add(1);
        }
        self.longest_burst = self.longest_burst.max(*burst);
    }

    /// Makes room for `gap`: of the two bands and itself, the two that are closest become one.
    /// It says whether gaps that were seen before have changed sides.
    #[inline]
    fn admit(&mut self, gap: u32) -> bool {
        let (short, long) = ([self.shortest, self.short_end], [self.long_start, self.longest]);
        let has_two = self.long_start > 0;
        let holds = |[from, to]: [u32; 2]| (from..=to).contains(&gap);
        if holds(short) || has_two && holds(long) {
            return false;
        }
        let (new, is_lowest, is_highest) = ([gap; 2], gap < self.shortest, gap > self.longest);
        let [a, b, c] = match (is_lowest, is_highest, has_two) {
            (true, _, false) => [new, new, short],
            (false, _, false) => [short, new, new],
            (true, ..) => [new, short, long],
            (_, true, _) => [short, long, new],
            _ => [short, new, long],
        };
        // Distances are ratios, in which gaps far below the longest count as alike.
        let level = |gap: u32| u64::from(gap / 2 + c[1] / 16 + 1);
        let is_low_closer = level(b[0]) * level(b[1]) < level(a[1]) * level(c[0]);
        let joins_low = if has_two { is_low_closer } else { is_lowest };
        (self.short_end, self.long_start) = if joins_low { (b[1], c[0]) } else { (a[1], b[0]) };
        !has_two || if joins_low { is_highest } else { is_lowest }
    }

    /// Whether it has come early, but only with a payload that had just changed.
    fn is_sent_on_change(&self) -> bool {
        let is_regular_at_rest = self.shortest_at_rest >= self.longest - self.longest / 4;
        u32::from(self.gaps_at_rest) >= ENOUGH
            && is_regular_at_rest
            && self.shortest < self.longest / 2
    }

    fn has_two_bands(&self) -> bool {
        self.long_start / PAUSE_RATIO >= self.short_end.max(1)
    }

    fn has_bursts(&self) -> bool {
        // Where new lengths of burst kept turning up, more would.
        self.has_two_bands()
            && u32::from(self.whole_bursts) >= ENOUGH * self.bursts.count_ones().max(1)
            && self.longest_burst <= LONGEST_BURST
            && !self.is_sent_on_change()
    }

    /// The range of its period, if it is sent by a clock alone.
    fn clock(&self) -> Option<[u32; 2]> {
        let is_followed = self.fastest <= self.slowest;
        let [low, high] =
            if is_followed { [self.fastest, self.slowest] } else { [self.shortest, self.longest] };
        let is_steady = high.saturating_sub(low) <= low / 4 && self.longest_slip <= MOST_SLIP;
        // Events that come at once may be a logger's doing, but it takes many to show the clock behind them.
        let is_steady = is_steady && (self.shortest >= low / 4 || self.gaps == u8::MAX);
        let is_clock = is_steady && low > 0 && u32::from(self.gaps) >= ENOUGH;
        (is_clock && !self.has_two_bands() && !self.is_sent_on_change()).then_some([low, high])
    }

    /// Its period, if it has one.
    pub fn every(&self) -> Option<u32> {
        let at_rest = self.is_sent_on_change().then_some([self.shortest_at_rest, self.longest]);
        self.clock().or(at_rest).map(|[low, high]| low.midpoint(high))
    }

    pub fn period(&self, margins: &Margins) -> Period {
        let shortest = if self.is_sent_on_change() { self.shortest_at_rest } else { self.shortest };
        let (least, most) = margins.widen(shortest, self.longest, self.gaps.into());
        let mut period = Period { least, most, ..Period::FREE };
        let bursts = self.bursts | bit(self.longest_burst);
        if self.is_taught != 0 && self.longest_burst <= LONGEST_BURST {
            (period.pause, period.bursts) = (self.short_end, bursts);
        } else if self.has_bursts() {
            let most = margins.widen(self.long_start, self.longest, self.whole_bursts.into()).1;
            let pause = (self.short_end.isqrt() + 1).saturating_mul(self.long_start.isqrt());
            period = Period {
                least,
                most,
                pause: pause.max(self.short_end).min(self.long_start - 1),
                bursts,
            };
        }
        // A few long gaps say little of the next, and one that has stopped for far longer may stop for good.
        let is_erratic = self.longest / SLOW > self.shortest && self.every().is_none();
        let is_unsure = (is_erratic || self.has_two_bands()) && period.bursts == 0;
        let most = period.most.saturating_mul(if is_unsure { 2 } else { 1 });
        let has_stopped = self.silence / 4 > most && self.gaps > 0;
        // One that comes only now and then, and by no clock, keeps to no pace of its own.
        let is_sporadic =
            (has_stopped || self.wait > most) && self.gaps > 0 && self.every().is_none();
        let most = if has_stopped { u32::MAX } else { outlasting(most, self.silence) };
        Period { least: if is_sporadic { 0 } else { period.least }, most, ..period }
    }

    /// `fastest` is the shortest period of any symbol.
    pub fn rhythm(&self, period: &Period, fastest: u32) -> Rhythm {
        let every = self.every().unwrap_or(0);
        let least_on_change = match self.changes < CHANGES && every / SLOW >= fastest.max(1) {
            _ if self.is_sent_on_change() => Rhythm::SENT_ON_CHANGE,
            true => Rhythm::PERHAPS_ON_CHANGE,
            false => Rhythm::FREE.least_on_change,
        };
        let (flood, is_required) = ((self.quickest / 4).min(fastest / 2), self.is_required(period));
        let rhythm = Rhythm { every, least_on_change, flood, is_required, ..Rhythm::FREE };
        match self.clock() {
            Some([low, high]) => Rhythm {
                drift: high.saturating_sub(low).saturating_add(every / 16),
                slip: self.slip(),
                ..rhythm
            },
            None => rhythm,
        }
    }

    /// The limits of a model that has taught it, widened to allow what it has shown since.
    pub fn widened(&self, margins: &Margins, taught: Period, rhythm: Rhythm) -> (Period, Rhythm) {
        let own = self.period(margins);
        let keeps_bursts = taught.bursts != 0 && own.pause == taught.pause;
        let own =
            if keeps_bursts { Period { bursts: own.bursts | taught.bursts, ..own } } else { own };
        let period = taught.or(own);
        let is_followed = self.fastest <= self.slowest;
        let drift = self.fastest.abs_diff(rhythm.every).max(self.slowest.abs_diff(rhythm.every));
        let rhythm = Rhythm {
            drift: rhythm.drift.max(if is_followed { drift.saturating_add(drift / 2) } else { 0 }),
            slip: rhythm.slip.max(self.slip()),
            least_on_change: rhythm.least_on_change.min(if self.is_sent_on_change() {
                0
            } else {
                u32::MAX
            }),
            flood: rhythm.flood.min(self.quickest / 4),
            is_required: rhythm.is_required.min(self.is_required(&period)),
            ..rhythm
        };
        (period, rhythm)
    }

    fn slip(&self) -> u32 {
        if self.longest_slip <= MOST_SLIP && (self.gaps >= SETTLED || self.is_taught != 0) {
            u32::from(self.longest_slip).max(1) + 1
        } else {
            u32::MAX
        }
    }

    fn is_required(&self, period: &Period) -> u32 {
        (self.wait <= period.most && period.most != u32::MAX).into()
    }
}

/// The bit of [`Period::bursts`] for this length, if it has one.
fn bit(length: u8) -> u32 {
    1u32.unbounded_shl(u32::from(length).wrapping_sub(1))
}
