//! Snapshots: all that a learner knows, as bytes that are the same on every target.
//!
//! `docs/snapshots.md` specifies them.

mod check;
mod frame;
mod version1;

use bytemuck::{Pod, Zeroable};

use self::frame::{Frame, Item, MAGIC, VERSION, decode, encode};
use super::Learner;
use super::construction::trial::Score;
use super::knowledge::{Knowledge, Position, Totals};
use super::layout::{HANDLE, Layout};
use super::settings::Settings;
use super::store::log::{self, Fill};
use super::store::text::Repeat;
use super::work::Fault;
use crate::crc::Crc32;
use crate::limits::MAX_LEARNED_EDGES;
use crate::memory::Arena;
use crate::{Error, Result};

const OPEN_ENDED: u32 = 1;
const CROWDED: u32 = 2;
const AFTER_GAP: u32 = 4;
const NOISY: u32 = 8;

/// The words before the edges. A total is its low word first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: u32,
    version: u32,
    edges: u32,
    literals: u32,
    repeats: u32,
    flags: u32,
    risk: u32,
    compactions: u32,
    /// The traces, the symbols, and what has been forgotten.
    totals: [[u32; 2]; 3],
    /// The block's bytes, and the room in it for edges and for states.
    layout: [u32; 3],
    most_states: u32,
    quota: u32,
    lost: u32,
    symbols_in_record: u32,
    score: Score,
    /// The share of noise, or zero, and the passages that were set aside and forgotten.
    noise: u32,
    set_aside: u32,
}

const HEADER: usize = size_of::<Header>() / 4;

/// What the rest of restoring needs of a header, and the states that the edges name.
struct Saved {
    version: u32,
    flags: u32,
    noise: u32,
    layout: [usize; 3],
    states: usize,
}

impl<'a> Learner<'a> {
    /// The bytes that [`Self::save`] would write now.
    pub fn snapshot_size(&self) -> usize {
        4 * (HEADER + 1) + size_of::<Item>() * self.known.sizes.kept + self.known.fill.bytes()
    }

    /// The bytes in the snapshot with which `bytes` begin, of whichever version it is.
    pub fn snapshot_length(bytes: &[u8]) -> Result<usize> {
        Frame::open(bytes, HEADER).map(|frame| frame.length)
    }

    /// Hands a snapshot to `write`, in pieces. It may be taken inside a trace. While work is
    /// pending it fails with [`Error::Busy`].
    ///
    /// ```
    /// # use posigram::learner::{Learner, Settings};
    /// # let (mut block, mut other) = ([0; 1024], [0; 1024]);
    /// let mut learner = Learner::new(&mut block, Settings::default())?;
    /// learner.feed(&[1, 2, 3])?;
    /// let mut flash = Vec::new();
    /// learner.save(|bytes| Ok(flash.extend(bytes)))?;
    ///
    /// let mut resumed = Learner::restore(&mut other, &flash)?;
    /// assert!(resumed.model()?.dfa().accepts(&[1, 2, 3]));
    /// # Ok::<(), posigram::Error>(())
    /// ```
    pub fn save(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.save_to(&mut write)
    }

    fn save_to(&self, write: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if self.agenda.is_pending() {
            return Err(Error::Busy);
        }
        let Knowledge { settings, layout, fill, sizes, totals, .. } = &self.known;
        let header = Header {
            magic: MAGIC,
            version: VERSION,
            edges: sizes.kept as u32,
            literals: fill.literals as u32,
            repeats: fill.repeats as u32,
            flags: u32::from(settings.open_ended) * OPEN_ENDED
                + u32::from(totals.was_crowded) * CROWDED
                + u32::from(self.known.position == Position::AfterGap) * AFTER_GAP
                + u32::from(self.known.hooks.noise.is_some()) * NOISY,
            risk: settings.risk.to_bits(),
            compactions: totals.compactions,
            totals: [totals.traces, totals.symbols, totals.forgotten]
                .map(|total| [total as u32, (total >> 32) as u32]),
            layout: [layout.bytes as u32, layout.edges as u32, layout.states as u32],
            most_states: self.known.most_states.into(),
            quota: totals.quota,
            lost: totals.lost,
            symbols_in_record: self.known.symbols_in_record,
            score: totals.score,
            noise: self.known.hooks.noise.map_or(0, f32::to_bits),
            set_aside: totals.set_aside,
        };
        let mut crc = Crc32::default();
        let put: &mut dyn FnMut(&[u8]) -> Result<()> = &mut |bytes| {
            crc.update(bytes);
            if bytes.is_empty() { Ok(()) } else { write(bytes) }
        };
        let (words, edges) = layout.kept(self.block)?;
        let text = log::text(words, fill)?;
        let header = bytemuck::must_cast_ref::<_, [u32; HEADER]>(&header);
        header.iter().try_for_each(|word| put(&word.to_le_bytes()))?;
        edges
            .iter()
            .rev()
            .take(sizes.kept)
            .try_for_each(|edge| put(encode(edge).as_flattened()))?;
        put(text.literals)?;
        for repeat in text.repeats.iter().rev() {
            put(bytemuck::must_cast::<_, [u32; 3]>(*repeat).map(u32::to_le_bytes).as_flattened())?;
        }
        write(&crc.value().to_le_bytes())
    }

    /// Resumes from a snapshot, with its settings. Bytes after its end are ignored.
    ///
    /// In a block of the same size, the learner goes on exactly as the saved one would have. Any
    /// other block will do that has room for what was saved.
    ///
    /// Firmware without an operating system must call [`Self::set_noise`] again, since it would
    /// otherwise link that code whether it has noise or not.
    pub fn restore(block: &'a mut [u32], snapshot: &[u8]) -> Result<Self> {
        let mut learner = Self::blank();
        learner.resume(Arena::after(block, HANDLE), snapshot).map(|()| learner)
    }

    /// Makes a blank learner the one that was saved.
    #[inline(never)]
    pub(crate) fn resume(&mut self, arena: Arena<'a>, snapshot: &[u8]) -> Result<()> {
        self.start(arena, Settings::default())?;
        let frame = &Frame::open(snapshot, HEADER)?;
        let Saved { version, flags, noise, layout, states } = self.load_header(frame)?;
        if version == 1 {
            return self.migrate(frame, states);
        }
        self.load(frame, layout, states)?;
        if flags & AFTER_GAP != 0 && self.known.position == Position::Between {
            self.known.position = Position::AfterGap;
        }
        if cfg!(not(target_os = "none")) && flags & NOISY != 0 {
            let share = (noise != 0).then(|| f32::from_bits(noise));
            self.set_noise(share).or(Err(Error::Malformed))?;
        }
        Ok(())
    }

    /// Takes over the settings and the totals.
    #[inline(never)]
    fn load_header(&mut self, frame: &Frame) -> Result<Saved> {
        let mut header = Header::zeroed();
        let fields: &mut [u32; HEADER] = bytemuck::must_cast_mut(&mut header);
        fields
            .iter_mut()
            .zip(frame.header)
            .for_each(|(field, &word)| *field = u32::from_le_bytes(word));

        let settings = Settings {
            open_ended: header.flags & OPEN_ENDED != 0,
            risk: f32::from_bits(header.risk),
        };
        let [traces, symbols, forgotten] =
            header.totals.map(|[low, high]| u64::from(high) << 32 | u64::from(low));
        let states = check::edges(frame.edges, settings.open_ended).ok_or(Error::Malformed)?;
        if header.flags > 15
            || (traces | symbols | forgotten) >> 62 > 0
            || frame.edges.len() > MAX_LEARNED_EDGES
        {
            return Err(Error::Malformed);
        }
        let known = &mut self.known;
        known.settings = settings.checked().or(Err(Error::Malformed))?;
        let (was_crowded, compactions) = (header.flags & CROWDED != 0, header.compactions);
        known.totals =
            Totals { traces, symbols, forgotten, was_crowded, compactions, ..known.totals };
        let Header { version, flags, noise, layout: [bytes, edges, room], .. } = header;
        let layout = [bytes as usize, edges as usize, room as usize];
        let saved = Saved { version, flags, noise, layout, states };
        if version == 1 {
            return Ok(saved);
        }
        known.most_states =
            header.most_states.try_into().ok().filter(|&most| most > 0).ok_or(Error::Malformed)?;
        known.totals = Totals {
            quota: header.quota.min(1 << 28),
            lost: header.lost,
            score: header.score,
            set_aside: header.set_aside,
            ..known.totals
        };
        known.symbols_in_record = header.symbols_in_record;
        Ok(saved)
    }

    /// Divides the block so that it has room for what was saved, and as it was if it can be.
    fn make_layout(
        &mut self,
        saved: [usize; 3],
        [edges, states, log]: [usize; 3],
        will_do: &dyn Fn(&Layout) -> bool,
    ) -> Result<()> {
        let fit = |first: Layout| {
            let same = if first.bytes == saved[0] { first.with(saved[1], saved[2]) } else { first };
            let holds = |layout: &Layout| {
                layout.edges >= edges.max(4)
                    && layout.states >= states.max(4)
                    && layout.log() >= log.max(first.least_log())
            };
            Some(same).filter(holds).or_else(|| first.holding(edges, states, log)).filter(will_do)
        };
        let needed =
            || Error::BlockTooSmall { needed: Layout::smallest(&|first| fit(first).is_some()) };
        self.known.layout = fit(self.known.layout).ok_or_else(needed)?;
        self.known.index.discard();
        Ok(())
    }

    /// Makes the saved edges the kept ones. No two may have the same source and symbol.
    #[inline(never)]
    fn load_edges(
        &mut self,
        saved: &[Item],
        states: usize,
        marks: impl Fn(u8) -> u8,
    ) -> Result<()> {
        let known = &mut self.known;
        known.sizes.kept = saved.len();
        let (graph, ..) = &mut known.layout.divide(self.block, &mut known.sizes, known.fill)?;
        (0..graph.buckets.len()).try_for_each(|bucket| graph.buckets.set(bucket, None))?;
        graph.nodes.iter_mut().take(states).for_each(|node| *node = Default::default());
        for mut edge in saved.iter().map(decode) {
            edge.kept_marks = marks(edge.kept_marks);
            if graph.find(edge.source, edge.symbol)?.is_some() {
                return Err(Error::Malformed);
            }
            graph.add(edge)?.ok_or(Fault)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn load(&mut self, frame: &Frame, saved: [usize; 3], states: usize) -> Result<()> {
        let repeats = frame.rest.as_chunks().0.as_chunks::<3>().0;
        let repeat = |item: &Item| bytemuck::must_cast::<_, Repeat>(item.map(u32::from_le_bytes));
        let length =
            check::repeats(repeats.iter().map(repeat), frame.log.len()).ok_or(Error::Malformed)?;
        let fill = Fill { literals: frame.log.len(), repeats: repeats.len() };
        let needs = [frame.edges.len(), states, fill.bytes()];
        let is_short_enough = |layout: &Layout| length < layout.places();
        self.make_layout(saved, needs, &is_short_enough)?;

        let known = &mut self.known;
        let (log, _) = &mut known.layout.log_and_table(self.block, &mut known.fill)?;
        frame.log.iter().try_for_each(|&byte| log.writer().push(byte))?;
        repeats
            .iter()
            .try_for_each(|item| log.latest_repeat(true).map(|place| *place = repeat(item)))?;
        let found =
            check::text(&log.text()?, known.settings.open_ended).or(Err(Error::Malformed))?;
        let permanent = found.permanent_bytes as usize;
        let has_room = |layout: &Layout| {
            layout.room_for_permanent() >= permanent
                && layout.room_for_requests() >= found.requests.into()
        };
        if !has_room(&known.layout) {
            return self
                .make_layout(saved, needs, &|layout| is_short_enough(layout) && has_room(layout));
        }
        (known.index.records, known.position) = (found.records, found.position);
        (known.totals.bad_traces, known.totals.permanent_bytes) =
            (found.bad_traces, found.permanent_bytes);
        if permanent > 0 {
            self.agenda.heed_constraints(known);
        }
        known.requests = found.requests;
        self.load_edges(frame.edges, states, |marks| marks & super::store::graph::mark::KEPT)
    }
}
