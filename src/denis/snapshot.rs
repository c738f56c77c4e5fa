//! Snapshots of T, as words of 32 bits that are the same on every target.
//!
//! `docs/denis.md` specifies them.

use core::iter::successors;

use bytemuck::{Pod, Zeroable};

use super::forest::{Forest, Node, ROOTS, Word};
use super::learner::{Job, Learner};
use super::levels::LEVELS;
use super::pairs::Shape;
use super::plan::{Plan, Settings};
use super::selection::Selection;
use super::tally::{Layout, Parts};
use crate::crc::Crc32;
use crate::envelope::{Envelope, Tag, Writer};
use crate::memory::Arena;
use crate::{Error, Result, Symbol};

const PART: Tag = *b"DENI";

/// Version 1 had the same words in a frame of its own, which began with these bytes.
const OLD_MAGIC: [u8; 4] = *b"PGDN";

const SEARCH: u32 = 1;
const STARVED: u32 = 2;

/// The words before the nodes. A number of 64 bits is its low word first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    flags: u32,
    max_states: u32,
    alphabet: u32,
    /// The bits of a, and N1 and N2.
    plan: [[u32; 2]; 3],
    /// The words drawn, skipped and checked.
    totals: [[u32; 2]; 3],
    floor: u32,
    quorum: u32,
    /// The prefixes and suffixes, but for λ.
    nodes: u32,
}

const HEADER: usize = size_of::<Header>() / 4;

impl<'a> Learner<'a> {
    /// The bytes that [`Self::save`] would write now.
    pub fn snapshot_size(&self) -> usize {
        Envelope::OVERHEAD + Writer::size_of(&|out| self.write_part(out))
    }

    /// Hands a snapshot to `write`, in pieces.
    ///
    /// ```
    /// # use posigram::denis::{Learner, Plan, Settings};
    /// # let (mut block, mut other) = ([0; 512], [0; 512]);
    /// let mut learner = Learner::new(&Plan::new(&Settings::new(2, 2))?, &mut block)?;
    /// learner.push(&[0, 1])?;
    /// let mut flash = Vec::new();
    /// learner.save(|bytes| Ok(flash.extend(bytes)))?;
    ///
    /// assert_eq!(Learner::restore(&mut other, &flash)?.progress(), learner.progress());
    /// # Ok::<(), posigram::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `write`. [`Error::Busy`] while work is pending, and [`Error::WrongOrder`] inside a
    /// word.
    pub fn save(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if self.job.is_pending() {
            return Err(Error::Busy);
        } else if self.length > 0 {
            return Err(Error::WrongOrder);
        }
        Envelope::save(&mut write, &|out| self.write_part(out))
    }

    fn write_part(&self, out: &mut Writer) {
        out.part(PART, &|out| {
            self.write_header(out);
            self.write_body(out);
        });
    }

    #[inline(never)]
    fn write_header(&self, out: &mut Writer) {
        let (tally, plan) = (&self.tally, &self.tally.plan);
        let halves = |number: u64| [number as u32, (number >> 32) as u32];
        let header = Header {
            flags: u32::from(plan.search) * SEARCH + u32::from(tally.starved) * STARVED,
            max_states: plan.max_states as u32,
            alphabet: plan.alphabet as u32,
            plan: [plan.threshold().to_bits(), plan.phase_one(), plan.phase_two()].map(halves),
            totals: [tally.drawn, tally.skipped, tally.checked].map(halves),
            floor: tally.counters.floor,
            quorum: tally.quorum,
            nodes: (tally.counters.nodes - ROOTS) as u32,
        };
        out.words(bytemuck::must_cast_ref::<_, [u32; HEADER]>(&header));
    }

    #[inline(never)]
    fn write_body(&self, out: &mut Writer) {
        let view = self.tally.view(self.block);
        for word in Word::all(view.set.nodes).skip(ROOTS) {
            let label = u32::from(word.symbol()) | u32::from(word.level()) << 16;
            let count = if self.tally.has_table() { 0 } else { word.value() as u32 };
            out.words(&[word.parent().number(), label, count]);
        }
        view.levels.iter().for_each(|levels| out.bytes(&levels.newest));
        out.words(view.bits);
        let example = |at| self.tally.fresh.example(view.fresh, at);
        for word in successors(example(0), |last| example(last.next)) {
            out.word(word.length as u32);
            out.words(word.packed);
        }
    }

    /// Resumes from a snapshot, with its plan. Bytes after its end are ignored. In a block of the
    /// same size, the learner goes on exactly as the saved one would have.
    ///
    /// # Errors
    ///
    /// [`Error::BlockTooSmall`]; or [`Error::BadMagic`], [`Error::UnsupportedVersion`],
    /// [`Error::Truncated`], [`Error::BadChecksum`] or [`Error::Malformed`].
    pub fn restore(block: &'a mut [u32], snapshot: &[u8]) -> Result<Self> {
        let mut learner = Self::blank(&Self::saved_plan(snapshot)?);
        learner.resume(Arena::after_handle(block), snapshot).map(|()| learner)
    }

    /// Checks that a snapshot is whole, and gives its plan.
    #[inline(never)]
    pub(crate) fn saved_plan(snapshot: &[u8]) -> Result<Plan> {
        let (header, _) = Reader::open(snapshot)?;
        let [threshold, phase_one, phase_two] = header.plan.map(whole_number);
        let plan = Plan::new(&Settings {
            threshold: Some(f64::from_bits(threshold)),
            phase_one: Some(phase_one),
            phase_two: Some(phase_two),
            search: header.flags & SEARCH != 0,
            ..Settings::new(header.max_states as usize, header.alphabet as usize)
        });
        plan.or(Err(Error::Malformed))
    }

    /// Gives a learner that is blank, and has the [`Self::saved_plan`], its block and its state.
    #[inline(never)]
    pub(crate) fn resume(&mut self, arena: Arena<'a>, snapshot: &[u8]) -> Result<()> {
        let (header, mut reader) = Reader::open(snapshot)?;
        let [drawn, skipped, checked] = header.totals.map(whole_number);
        let first = self.tally.plan.phase_one();
        let in_its_phase = if header.quorum == 0 { drawn <= first } else { drawn >= first };
        require(in_its_phase && skipped <= drawn && checked <= drawn.saturating_sub(first))?;
        require(header.floor <= self.tally.slack && header.nodes as usize <= reader.0.len() / 3)?;

        // Beyond the plan, a word of the snapshot takes at most four of the block.
        let enough = self.tally.plan.memory().saturating_add(reader.0.len().saturating_mul(16));
        let no_room = Error::BlockTooSmall { needed: enough };
        self.start(arena).or(Err(no_room))?;
        let shape = self.read_nodes(&header, &mut reader, no_room)?;
        let Parts { levels, room, .. } = self.tally.divide(self.block);
        for bytes in levels.iter_mut().flat_map(|levels| levels.newest.as_chunks_mut().0) {
            *bytes = reader.word()?.to_le_bytes();
        }
        if header.quorum > 0 {
            require(shape.words() <= reader.0.len())?;
            if self.tally.plan.table_bytes(shape) > size_of_val(room) {
                return Err(no_room);
            }
            self.job = Job::Select(Selection::of_pruned(header.quorum));
            while self.step(u32::MAX)? {}
            self.read_phase_two(&mut reader, no_room)?;
        }
        let tally = &mut self.tally;
        (tally.drawn, tally.skipped, tally.checked) = (drawn, skipped, checked);
        (tally.counters.floor, tally.starved) = (header.floor, header.flags & STARVED != 0);
        require(reader.0.is_empty())
    }

    #[inline(never)]
    fn read_nodes(
        &mut self,
        header: &Header,
        reader: &mut Reader,
        no_room: Error,
    ) -> Result<Shape> {
        let room: &mut [Node] = Arena::new(self.tally.divide(self.block).room).rest();
        let mut forest = Forest::new(room);
        if forest.free() < header.nodes as usize {
            return Err(no_room);
        }
        let levels = if self.tally.plan.search { LEVELS as u32 } else { 1 };
        for id in ROOTS..ROOTS + header.nodes as usize {
            let (parent, label, count) = (reader.word()? as usize, reader.word()?, reader.word()?);
            require(parent < id && label >> 16 < levels)?;
            require(self.tally.plan.check_letter(label as Symbol).is_ok())?;
            require(parent < ROOTS || count as usize <= forest.word(parent).value())?;
            require(forest.extend(parent, label as Symbol) == id)?;
            forest.set_value(id, count);
            forest.set_level(id, (label >> 16) as u8);
        }
        self.tally.counters.nodes = forest.nodes().len();
        Ok(Shape::of(Word::all(forest.nodes())))
    }

    #[inline(never)]
    fn read_phase_two(&mut self, reader: &mut Reader, no_room: Error) -> Result<()> {
        let Layout { bits, fresh, .. } = self.tally.lay_out(self.tally.divide(self.block).room);
        bits.iter_mut().try_for_each(|bits| reader.word().map(|word| *bits = word))?;
        while let Ok(length) = reader.word() {
            let mut pair = 0;
            for at in 0..length {
                pair = if at.is_multiple_of(2) { reader.word()? } else { pair >> 16 };
                let symbol = pair as Symbol;
                require(self.tally.plan.check_letter(symbol).is_ok())?;
                self.tally.fresh.append(fresh, symbol);
            }
            if !self.tally.fresh.keep(fresh) {
                return Err(no_room);
            }
            self.tally.fresh.abandon();
        }
        Ok(())
    }
}

/// The words in a snapshot of version 1, between its version and length and its checksum.
fn unframe(snapshot: &[u8]) -> Result<&[u8]> {
    let [_, version, length] =
        snapshot.as_chunks().0.first_chunk().ok_or(Error::Truncated)?.map(u32::from_le_bytes);
    if version != 1 {
        return Err(Error::UnsupportedVersion);
    }
    let whole = snapshot.get(..(length as usize).saturating_mul(4)).ok_or(Error::Truncated)?;
    let (covered, &crc) = whole.split_last_chunk().ok_or(Error::Malformed)?;
    if Crc32::of(covered) != u32::from_le_bytes(crc) {
        return Err(Error::BadChecksum);
    }
    covered.get(12..).ok_or(Error::Malformed)
}

/// The words of a snapshot that are still to be read.
struct Reader<'s>(&'s [[u8; 4]]);

impl<'s> Reader<'s> {
    #[inline(never)]
    fn open(snapshot: &'s [u8]) -> Result<(Header, Self)> {
        let part = match snapshot.first_chunk() {
            Some(&OLD_MAGIC) => unframe(snapshot)?,
            _ => Envelope::open(snapshot)?.part(PART),
        };
        // Without the part, it is the snapshot of another learner.
        if part.is_empty() {
            return Err(Error::BadMagic);
        }
        let (words, odd_bytes) = part.as_chunks();
        require(odd_bytes.is_empty())?;
        let (head, body) = words.split_first_chunk::<HEADER>().ok_or(Error::Malformed)?;
        Ok((bytemuck::must_cast(head.map(u32::from_le_bytes)), Self(body)))
    }

    fn word(&mut self) -> Result<u32> {
        self.0.split_off_first().map(|&bytes| u32::from_le_bytes(bytes)).ok_or(Error::Malformed)
    }
}

fn whole_number([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn require(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Malformed) }
}
