//! Fitting limits to the times, loops and bursts of good traffic, in one pass.
//!
//! Meanwhile the tables of limits hold the extremes that were seen. At the end those are widened
//! where they lie.

use bytemuck::{Pod, Zeroable};

use super::edges::{Edges, Link};
use super::order::{Cursor, IN_STEP};
use super::timing::{Beat, MID_BURST, Run, Timing};
use super::{Room, Tables};
use crate::Symbol;
use crate::memory::Cells;
use crate::model::{Period, Step};

/// Fewer observations than this set no limit.
const ENOUGH: u32 = 8;

/// A pause is at least this many times as long as any gap within a burst.
const PAUSE_RATIO: u32 = 3;

/// The longest burst that [`Period::bursts`] has a bit for.
const LONGEST_BURST: u32 = 1 << 31;

/// What [`Step::loops`] holds meanwhile. The counts stop at their highest value.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    longest_run: u16,
    runs: u8,
    gaps: u8,
}

/// The gaps of a symbol fall into a short band, from [`Period::least`] to [`Period::pause`], and a
/// long one, from `long` to [`Period::most`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Bands {
    /// Zero until there are two bands.
    long: u32,
    /// The longest that it had been silent when a recording ended.
    silence: u32,
    /// The bit of the longest burst, which may have been cut off.
    longest_burst: u32,
    /// The count stops at 255, as a [`Tally`]'s does.
    gaps: u16,
    /// The whole bursts since the bands were last divided, or the highest value if one was too long.
    bursts: u16,
}

#[derive(Debug, Default)]
pub(super) struct Fitting<'a> {
    bands: &'a mut [Bands],
    /// The shortest gap above zero. The clock may be no finer than this.
    grain: u32,
    /// The time of the latest event.
    now: u32,
}

impl<'a> Fitting<'a> {
    pub fn start(&mut self, tables: &mut Tables<'a>, room: &Room) {
        self.bands = tables.take(if room.has_timing { room.symbols } else { 0 });
    }

    pub fn begin(&mut self, timing: &mut Timing) {
        timing.steps.fill(Step { least: u32::MAX, most: 0, loops: 0 });
        timing.periods.fill(Period::zeroed());
        timing.patience.fill(0);
        self.bands.fill(Bands::zeroed());
        self.grain = u32::MAX;
    }

    /// Takes a passage over an edge, which came `gap` after the event before, if that is known.
    pub fn step(
        &mut self,
        (step, run): (&mut Step, &mut Run),
        gap: Option<u32>,
        symbol: Symbol,
        edges: &Edges,
    ) {
        let sender = |symbol: Symbol| edges.sender(symbol.into());
        let tally: &mut Tally = &mut bytemuck::must_cast(step.loops);
        if let Some(gap) = gap {
            (step.least, step.most) = (step.least.min(gap), step.most.max(gap));
            tally.gaps = tally.gaps.saturating_add(1);
            self.note(gap);
        }
        if run.symbol != symbol && run.symbol != Run::UNKNOWN.symbol {
            tally.runs = tally.runs.saturating_add(1);
        }
        // In a state that senders share, the runs of one are cut short by the others.
        if sender(run.symbol).is_some_and(|other| Some(other) != sender(symbol)) {
            tally.longest_run = u16::MAX;
        }
        run.extend(symbol);
        tally.longest_run = tally.longest_run.max(run.length);
        step.loops = bytemuck::must_cast(*tally);
    }

    /// Takes an occurrence of a symbol.
    pub fn beat(&mut self, symbol: usize, period: &mut Period, beat: &mut Beat, time: u32) {
        let (gap, mut burst, was_silent) =
            (time.wrapping_sub(beat.time), beat.burst, beat.is_silent());
        (*beat, self.now) = (Beat { time, burst: MID_BURST }, time);
        let Some(bands) = self.bands.get_mut(symbol).filter(|_| !was_silent) else { return };
        if bands.gaps == 0 {
            (period.least, period.pause, period.most) = (gap, gap, gap);
        } else if bands.admit(period, gap) {
            // The earlier gaps were all within one burst, or else all between bursts of one event.
            burst = if gap > period.pause { MID_BURST } else { 1 };
            (period.bursts, bands.bursts, bands.longest_burst) = (burst, 0, 0);
        }
        bands.gaps += u16::from(bands.gaps < u8::MAX.into());
        if gap > period.pause {
            if burst != MID_BURST && bands.bursts < u16::MAX {
                period.bursts |= burst;
                bands.bursts = (bands.bursts + 1).min(u16::MAX - 1);
            }
            beat.burst = 1;
        } else if burst == LONGEST_BURST {
            bands.bursts = u16::MAX;
        } else {
            beat.burst = burst << 1;
        }
        bands.longest_burst = bands.longest_burst.max(beat.burst);
        self.note(gap);
    }

    /// Takes the end of a stream's recording. What was silent until then may be so for as long again.
    pub fn close(&mut self, timing: &mut Timing, slot: usize, cursors: &[Cursor]) {
        for (bands, beat) in self.bands.iter_mut().zip(timing.beats_of(slot)) {
            if !beat.is_silent() {
                bands.silence = bands.silence.max(self.now.wrapping_sub(beat.time));
            }
        }
        for cursor in cursors.iter().filter(|cursor| cursor.standing() == IN_STEP) {
            if let Some(silence) = timing.patience.get_mut(usize::from(cursor.state())) {
                *silence = self.now.wrapping_sub(cursor.time).max(*silence);
            }
        }
    }

    fn note(&mut self, gap: u32) {
        self.grain = self.grain.min(gap.wrapping_sub(1).saturating_add(1));
    }

    /// Turns what was seen into limits.
    pub fn end(&self, timing: &mut Timing, links: &[Link]) {
        for link in links {
            let Some(step) = timing.steps.get_mut(link.edge.rank()) else { continue };
            let Tally { longest_run, runs, gaps } = bytemuck::must_cast(step.loops);
            let (longest, runs) = (u32::from(longest_run), u32::from(runs));
            (step.least, step.most) = self.widen(step.least, step.most, gaps.into());
            step.most = outlasting(step.most, timing.patience.at(link.source));
            let loops = longest + longest / 2 + 16 * longest / runs.max(1) + 2;
            step.loops = if runs >= ENOUGH && loops < u16::MAX.into() { loops } else { u32::MAX };
        }
        for (period, bands) in timing.periods.iter_mut().zip(self.bands.iter()) {
            let (short, bursts) = (period.pause, u32::from(bands.bursts));
            let (least, most) = self.widen(period.least, period.most, bands.gaps.into());
            // Where new lengths of burst kept turning up, more would.
            let has_bursts = bands.long / PAUSE_RATIO >= short.max(1)
                && (ENOUGH * period.bursts.count_ones().max(1)..u16::MAX.into()).contains(&bursts);
            *period = if has_bursts {
                let most = self.widen(bands.long, period.most, bursts).1;
                let pause = (square_root(short) + 1) * square_root(bands.long);
                let pause = pause.max(short).min(bands.long - 1);
                Period { least, most, pause, bursts: period.bursts | bands.longest_burst }
            } else {
                Period { least, most, ..Period::FREE }
            };
            period.most = outlasting(period.most, bands.silence);
        }
    }

    /// From half the shortest of `count` gaps to one and a half times the longest, and wider the
    /// more they vary and the fewer they are.
    fn widen(&self, shortest: u32, longest: u32, count: u32) -> (u32, u32) {
        if count < ENOUGH {
            return (0, u32::MAX);
        }
        let (spread, longest) = (longest - shortest, longest.max(self.grain));
        let most = longest.saturating_add(longest / 2 + 1).saturating_add(spread / count * 4);
        ((shortest / 2).saturating_sub(spread / 8), most)
    }
}

/// Rounded down. `u32::isqrt` would bring a table into a device's flash.
#[inline(never)]
fn square_root(number: u32) -> u32 {
    let (mut root, mut bit) = (0, 1 << 15);
    while bit > 0 {
        if (root + bit) * (root + bit) <= number {
            root += bit;
        }
        bit /= 2;
    }
    root
}

/// An upper limit that also allows `silence`. Past half of its range, a clock that wraps has none.
fn outlasting(most: u32, silence: u32) -> u32 {
    let most = if silence > most { silence.saturating_add(silence / 2) } else { most };
    if most > u32::MAX / 2 { u32::MAX } else { most }
}

impl Bands {
    /// Makes room for `gap`: of the two bands and itself, the two that are closest become one.
    /// It says whether gaps that were seen before have changed sides.
    fn admit(&mut self, period: &mut Period, gap: u32) -> bool {
        let (short, long) = ([period.least, period.pause], [self.long, period.most]);
        let has_two = self.long > 0;
        let holds = |[from, to]: [u32; 2]| (from..=to).contains(&gap);
        if holds(short) || has_two && holds(long) {
            return false;
        }
        let (new, is_lowest, is_highest) = ([gap; 2], gap < period.least, gap > period.most);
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
        (period.least, period.most) = (a[0], c[1]);
        (period.pause, self.long) = if joins_low { (b[1], c[0]) } else { (a[1], b[0]) };
        !has_two || if joins_low { is_highest } else { is_lowest }
    }
}
