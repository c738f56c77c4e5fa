//! Snapshots: all that a learner knows, as bytes that are the same on every target.
//!
//! `docs/snapshots.md` specifies them.

mod check;
mod frame;
mod version1;

use bytemuck::{Pod, Zeroable};

use self::check::Contents;
use self::frame::{Frame, HEADER, TAG, decode, encode, number, words};
use super::Learner;
use super::array::NONE;
use super::block::{Block, Scratch};
use super::construction::replay::Score;
use super::knowledge::{Knowledge, Position};
use super::layout::{HANDLE, Layout};
use super::settings::Settings;
use super::store::graph::{Edge, mark};
use crate::envelope::{Envelope, Writer};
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

impl<'a> Learner<'a> {
    /// The bytes that [`Self::save`] would write now.
    pub fn snapshot_size(&self) -> usize {
        Envelope::OVERHEAD + Writer::size_of(&|out| self.write_part(out))
    }

    /// The bytes in the snapshot with which `bytes` begin, of whichever version it is.
    pub fn snapshot_length(bytes: &[u8]) -> Result<usize> {
        Frame::open(bytes).map(|frame| frame.length)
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
        if self.agenda.is_pending() {
            return Err(Error::Busy);
        }
        Envelope::save(&mut write, &|out| self.write_part(out))
    }

    /// Writes the learner's part of a snapshot. It is sound only while no work is pending.
    pub(crate) fn write_part(&self, out: &mut Writer) {
        out.part(TAG, &|out| self.write_frame(out));
    }

    fn write_frame(&self, out: &mut Writer) {
        let Knowledge { settings, layout, fill, sizes, totals, .. } = &self.known;
        let halves = |total: u64| [total as u32, (total >> 32) as u32];
        let header = Header {
            edges: sizes.kept,
            literals: fill.literals,
            repeats: fill.repeats,
            flags: u32::from(settings.open_ended) * OPEN_ENDED
                + u32::from(totals.was_crowded) * CROWDED
                + u32::from(self.known.position == Position::AfterGap) * AFTER_GAP
                + u32::from(self.known.noise.is_some()) * NOISY,
            risk: settings.risk.to_bits(),
            compactions: totals.compactions,
            totals: [halves(totals.traces), halves(totals.symbols), halves(totals.forgotten)],
            layout: [layout.bytes as u32, layout.edges as u32, layout.states as u32],
            most_states: self.known.most_states.into(),
            quota: totals.quota,
            lost: totals.lost,
            symbols_in_record: self.known.symbols_in_record,
            score: totals.score,
            noise: self.known.noise.map_or(0, f32::to_bits),
            set_aside: totals.set_aside,
        };
        out.words(bytemuck::must_cast_ref::<_, [u32; HEADER]>(&header));
        let (log, edges) = self.block.split_at_checked(layout.edges_start()).unwrap_or_default();
        let edges = edges.as_rchunks::<{ size_of::<Edge>() / 4 }>().1.iter().rev();
        let edges = edges.take(sizes.kept as usize).map(bytemuck::must_cast_ref::<_, Edge>);
        edges.clone().for_each(|edge| out.words(&encode(edge)));
        let literals = log.get(layout.log_start as usize..).unwrap_or_default();
        let literals = bytemuck::must_cast_slice(literals).get(..fill.literals as usize);
        out.bytes(literals.unwrap_or_default());
        for repeat in log.as_rchunks::<3>().1.iter().rev().take(fill.repeats as usize) {
            out.words(repeat);
        }
        edges.for_each(|edge| out.word(edge.followers.0));
    }

    /// Resumes from a snapshot, with its settings. Bytes after its end are ignored.
    ///
    /// In a block of the same size, the learner goes on exactly as the saved one would have. Any
    /// other block will do that has room for what was saved.
    #[inline(never)]
    pub fn restore(block: &'a mut [u32], snapshot: &[u8]) -> Result<Self> {
        let mut learner = Self::blank();
        learner.resume(Arena::after(block, HANDLE), snapshot)?;
        Ok(learner)
    }

    /// Makes a blank learner the one that was saved.
    #[inline(never)]
    pub(crate) fn resume(&mut self, arena: Arena<'a>, snapshot: &[u8]) -> Result<()> {
        self.start(arena, Settings::default())?;
        let frame = &Frame::open(snapshot)?;
        let needs = &mut Needs { edges: frame.edges.len(), ..Needs::default() };
        let (flags, noise) = self.load_header(frame, needs).ok_or(Error::Malformed)?;
        if frame.header.len() != HEADER {
            return self.migrate(frame, needs);
        }
        self.load(frame, needs)?;
        if flags & AFTER_GAP != 0 && self.known.position == Position::Between {
            self.known.position = Position::AfterGap;
        }
        if flags & NOISY != 0 {
            let share = (noise != 0).then(|| f32::from_bits(noise));
            self.set_noise(share).or(Err(Error::Malformed))?;
        }
        Ok(())
    }

    /// Takes over the settings and the totals, and gives the flags and the share of noise. None if the
    /// header or an edge makes no sense.
    #[inline(never)]
    fn load_header(&mut self, frame: &Frame, needs: &mut Needs) -> Option<(u32, u32)> {
        let mut header = Header::zeroed();
        let fields: &mut [u32; HEADER] = bytemuck::must_cast_mut(&mut header);
        fields.iter_mut().zip(frame.header).for_each(|(field, word)| *field = number(word));
        let Knowledge { settings, totals, most_states, symbols_in_record, .. } = &mut self.known;
        *settings = Settings {
            open_ended: header.flags & OPEN_ENDED != 0,
            risk: f32::from_bits(header.risk),
        }
        .checked()
        .ok()?;
        let total = |[low, high]: [u32; 2]| u64::from(high) << 32 | u64::from(low);
        let [traces, symbols, forgotten] = header.totals;
        (totals.traces, totals.symbols, totals.forgotten) =
            (total(traces), total(symbols), total(forgotten));
        (totals.was_crowded, totals.compactions) =
            (header.flags & CROWDED != 0, header.compactions);
        if header.flags > 15
            || (traces[1] | symbols[1] | forgotten[1]) >> 30 > 0
            || needs.edges > MAX_LEARNED_EDGES
        {
            return None;
        }
        needs.states = check::edges(frame.edges, settings.open_ended)?;
        if frame.header.len() == HEADER {
            let [bytes, edges, states] = header.layout;
            needs.saved = [bytes as usize, edges as usize, states as usize];
            *most_states = header.most_states.try_into().ok().filter(|&most| most > 0)?;
            (totals.quota, totals.lost, totals.score) =
                (header.quota.min(1 << 28), header.lost, header.score);
            (totals.set_aside, *symbols_in_record) = (header.set_aside, header.symbols_in_record);
        }
        Some((header.flags, header.noise))
    }

    /// Divides the block so that it has room for what was saved, and as it was if it can be.
    #[inline(never)]
    fn make_layout(&mut self, needs: &Needs) -> Result<()> {
        if !needs.fit(&mut self.known.layout) {
            return Err(Error::BlockTooSmall {
                needed: Layout::smallest(&|mut first| needs.fit(&mut first)),
            });
        }
        Ok(())
    }

    /// Makes the saved edges the kept ones, with the `marks` added. No two may have the same source and
    /// symbol.
    #[inline(never)]
    fn load_edges(&mut self, frame: &Frame, states: usize, marks: u8) -> Result<()> {
        self.known.sizes.kept = frame.edges.len() as u32;
        let block = &mut Block::new(self.block);
        let graph = &mut block.workspace(&mut self.known, Scratch::Whole).graph;
        let cleared = &mut 0;
        while graph.clear_buckets(cleared) {}
        (0..states).for_each(|_| graph.add_number());
        for (index, item) in frame.edges.iter().enumerate() {
            let mut edge = decode(item);
            edge.followers.0 = frame.followers.get(index).map_or(0, number);
            edge.kept_marks = edge.kept_marks & mark::KEPT | marks;
            if graph.find(edge.source, edge.symbol) != NONE {
                return Err(Error::Malformed);
            }
            graph.add(&edge);
        }
        block.guard.check()
    }

    /// Puts the literals and the repeats into the log, and finds what the text holds. None unless the
    /// repeats are in order, each follows its source, and the records make sense.
    #[inline(never)]
    fn load_text(&mut self, frame: &Frame) -> Option<Contents> {
        let (open_ended, writer) = (self.known.settings.open_ended, &mut self.writer());
        frame.log.iter().for_each(|&byte| writer.byte(byte));
        let block = &mut Block::new(self.block);
        let (text, literals) = (&mut block.text(&mut self.known), frame.log.len() as u32);
        text.fill.literals = 0;
        for item in frame.repeats() {
            let [place, source, saved] = words(item);
            let before = place.checked_sub(text.fill.saved)?;
            if source >= place
                || !(text.fill.literals..=literals).contains(&before)
                || saved >> 31 > 0
            {
                return None;
            }
            text.fill.literals = before;
            text.append_repeat(
                source,
                saved.checked_sub(text.fill.saved).filter(|&length| length > 0)?,
            );
        }
        text.fill.literals = literals;
        let mut contents = Contents::default();
        while contents.ended < text.len() && contents.position == Position::Between {
            contents.add_record(text, open_ended)?;
        }
        block.guard.check().ok().map(|()| contents)
    }

    #[inline(never)]
    fn load(&mut self, frame: &Frame, needs: &mut Needs) -> Result<()> {
        let saved = frame.repeats().last().map_or(0, |item| words(item)[2]);
        (needs.log, needs.text) =
            (frame.log.len() + frame.rest.len(), saved.saturating_add(frame.log.len() as u32));
        if needs.text >> 31 > 0 {
            return Err(Error::Malformed);
        }
        self.make_layout(needs)?;
        let found = self.load_text(frame).ok_or(Error::Malformed)?;
        // These depend only on the size of the block, so the layout stays as it is.
        (needs.permanent, needs.requests) = (found.permanent_bytes as usize, found.requests.into());
        self.make_layout(needs)?;
        let known = &mut self.known;
        (self.agenda.index.ended, known.position, known.requests) =
            (found.ended, found.position, found.requests);
        (known.totals.bad_traces, known.totals.permanent_bytes) =
            (found.bad_traces, found.permanent_bytes);
        if found.permanent_bytes > 0 {
            self.agenda.heed_constraints();
        }
        self.load_edges(frame, needs.states, 0)
    }
}

/// What a layout must have room for.
#[derive(Default)]
struct Needs {
    /// The block's bytes, and the room in it for edges and for states, when the snapshot was saved.
    saved: [usize; 3],
    edges: usize,
    states: usize,
    /// The bytes in the log, those of its permanent records, and the length of its text.
    log: usize,
    permanent: usize,
    text: u32,
    requests: usize,
}

impl Needs {
    /// Changes a layout to suit, and says whether it could.
    fn fit(&self, layout: &mut Layout) -> bool {
        if layout.bytes == self.saved[0] {
            layout.resize(self.saved[1], self.saved[2]);
        }
        let holds = layout.edges >= self.edges.max(4)
            && layout.states >= self.states.max(4)
            && layout.log() >= self.log.max(layout.least_log());
        (holds || layout.hold(self.edges, self.states, self.log))
            && self.text < layout.places()
            && self.permanent <= layout.room_for_permanent()
            && self.requests <= layout.room_for_requests()
    }
}
