//! Snapshots: all that a learner knows, as bytes that are the same on every target.
//!
//! `docs/snapshots.md` specifies them.

use bytemuck::{Pod, Zeroable};

use super::archive;
use super::forget::MOST_VISITS;
use super::graph::{BEGIN, END, Edge, NOWHERE, ORIGIN};
use super::jobs::Record;
use super::layout::{Layout, Parts};
use super::log::Token;
use super::work::Context;
use super::{Learner, Settings};
use crate::crc::Crc32;
use crate::limits::MAX_SYMBOL;
use crate::memory::Arena;
use crate::{Error, Result, State};

const MAGIC: u32 = u32::from_le_bytes(*b"PGSN");
const VERSION: u32 = 1;

const OPEN_ENDED: u32 = 1;
const CROWDED: u32 = 2;

type Word = [u8; 4];

/// The words before the edges. Every one is little-endian, and a total is its low word first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: u32,
    version: u32,
    edges: u32,
    log_bytes: u32,
    archive_bytes: u32,
    flags: u32,
    risk: u32,
    logs: u32,

    /// The traces, the symbols, and what has been forgotten.
    totals: [[u32; 2]; 3],
    /// The block's bytes, and the room in it for edges and for the log.
    layout: [u32; 3],
}

const HEADER: usize = size_of::<Header>() / 4;

/// The words in an edge.
const EDGE: usize = 3;

fn encode(edge: &Edge) -> [Word; EDGE] {
    let evidence = u32::from(edge.wait) << 16 | u32::from(edge.doubt) << 24;
    let label = u32::from(edge.source) | u32::from(edge.symbol) << 16;
    [label, u32::from(edge.kept_target) | evidence, edge.forgotten].map(u32::to_le_bytes)
}

fn decode(words: &[Word; EDGE]) -> Edge {
    let [label, target, forgotten] = words.map(u32::from_le_bytes);
    Edge {
        source: label as u16,
        symbol: (label >> 16) as u16,
        target: target as u16,
        kept_target: target as u16,
        wait: (target >> 16) as u8,
        doubt: (target >> 24) as u8,
        forgotten,
        ..Edge::zeroed()
    }
}

impl<'a> Learner<'a> {
    /// The bytes that [`Self::save`] would write now.
    pub fn snapshot_size(&self) -> usize {
        4 * (HEADER + EDGE * self.context.sizes.kept + 1)
            + self.context.logged
            + self.context.archived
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
        if self.job.is_pending() {
            return Err(Error::Busy);
        }
        let Context { layout, sizes, logged, archived, open_ended, .. } = &self.context;
        let record = &self.record;
        let halves = |total: u64| [total as u32, (total >> 32) as u32];
        let header = Header {
            magic: MAGIC,
            version: VERSION,
            edges: sizes.kept as u32,
            log_bytes: *logged as u32,
            archive_bytes: *archived as u32,
            flags: u32::from(*open_ended) * OPEN_ENDED + u32::from(record.was_crowded) * CROWDED,
            risk: self.risk.to_bits(),
            logs: record.logs,

            totals: [halves(record.traces), halves(record.symbols), halves(record.forgotten)],
            layout: [layout.bytes as u32, layout.edges as u32, layout.log as u32],
        };
        let mut crc = Crc32::default();
        let put: &mut dyn FnMut(&[u8]) -> Result<()> = &mut |bytes| {
            crc.update(bytes);
            if bytes.is_empty() { Ok(()) } else { write(bytes) }
        };
        for word in bytemuck::must_cast_ref::<_, [u32; HEADER]>(&header) {
            put(&word.to_le_bytes())?;
        }
        let edges = self.block.get(layout.edges_start() / 4..).unwrap_or_default();
        for edge in edges.as_chunks::<{ size_of::<Edge>() / 4 }>().0.iter().take(sizes.kept) {
            put(encode(bytemuck::must_cast_ref(edge)).as_flattened())?;
        }
        let bytes: &[u8] = bytemuck::must_cast_slice(self.block);
        put(bytes.get(..*logged).unwrap_or_default())?;
        put(bytes.get(bytes.len().saturating_sub(*archived)..).unwrap_or_default())?;
        write(&crc.value().to_le_bytes())
    }

    /// Resumes from a snapshot, with its settings. Bytes after its end are ignored.
    ///
    /// In a block of the same size, the learner goes on exactly as the saved one would have. Any
    /// other block will do that has room for what was saved.
    pub fn restore(block: &'a mut [u32], snapshot: &[u8]) -> Result<Self> {
        let mut learner = Self::blank();
        learner.resume(Arena::after_handle(block), snapshot).map(|()| learner)
    }

    /// Makes a blank learner the one that was saved.
    #[inline(never)]
    pub(crate) fn resume(&mut self, arena: Arena<'a>, snapshot: &[u8]) -> Result<()> {
        self.start(arena, Settings::default())?;
        let saved = Saved::open(snapshot)?;
        let Header { flags, risk, logs, totals, .. } = saved.header;
        let settings = Settings { open_ended: flags & OPEN_ENDED != 0, risk: f32::from_bits(risk) };
        self.configure(settings).or(Err(Error::Malformed))?;
        let needs = Needs::of(&saved).ok_or(Error::Malformed)?;

        let context = &mut self.context;
        context.layout = needs.fit(&saved, context.layout).ok_or_else(|| Error::BlockTooSmall {
            needed: Layout::smallest(&|layout| needs.fit(&saved, layout).is_some()),
        })?;
        let Parts { graph, log, archive, .. } =
            &mut context.layout.divide(self.block, &mut context.sizes);
        graph.unlink(saved.edges.len());
        for edge in saved.edges.iter().map(decode) {
            graph.take_state(edge.source);
            let visits = graph.node(edge.source).visits.saturating_add(edge.forgotten);
            if visits > MOST_VISITS / 2 * 3 || graph.find(edge.source, edge.symbol).is_some() {
                return Err(Error::Malformed);
            }
            graph.link(edge);
        }
        log.iter_mut().zip(saved.log).for_each(|(place, &byte)| *place = byte);
        archive
            .iter_mut()
            .rev()
            .zip(saved.archive.iter().rev())
            .for_each(|(place, &byte)| *place = byte);
        context.sizes.kept = saved.edges.len();
        (context.logged, context.archived) = (saved.log.len(), saved.archive.len());

        let [traces, symbols, forgotten] =
            totals.map(|[low, high]| u64::from(high) << 32 | u64::from(low));
        let was_crowded = flags & CROWDED != 0;
        self.record = Record { traces, symbols, forgotten, logs, was_crowded, ..Record::default() };
        self.in_trace = needs.in_trace;
        self.count_bad_traces(needs.bad_traces, needs.bad_bytes);
        Ok(())
    }
}

/// The parts of a whole, undamaged snapshot.
struct Saved<'s> {
    header: Header,
    edges: &'s [[Word; EDGE]],
    log: &'s [u8],
    archive: &'s [u8],
}

impl<'s> Saved<'s> {
    fn open(snapshot: &'s [u8]) -> Result<Self> {
        let mut header = Header::zeroed();
        let fields: &mut [u32; HEADER] = bytemuck::must_cast_mut(&mut header);
        for (field, &word) in fields.iter_mut().zip(snapshot.as_chunks().0) {
            *field = u32::from_le_bytes(word);
        }
        if snapshot.len() >= 4 && header.magic != MAGIC {
            return Err(Error::BadMagic);
        } else if snapshot.len() >= 8 && header.version != VERSION {
            return Err(Error::UnsupportedVersion);
        }
        let mut rest = snapshot;
        let mut take = |bytes: usize| rest.split_off(..bytes).ok_or(Error::Truncated);
        take(4 * HEADER)?;
        let edges =
            take((header.edges as usize).saturating_mul(4 * EDGE))?.as_chunks().0.as_chunks().0;
        let (log, archive) =
            (take(header.log_bytes as usize)?, take(header.archive_bytes as usize)?);
        let checksum = take(4)?;
        let body = snapshot.get(..snapshot.len() - rest.len() - 4).unwrap_or_default();
        if checksum.first_chunk() != Some(&Crc32::of(body).to_le_bytes()) {
            return Err(Error::BadChecksum);
        }
        Ok(Self { header, edges, log, archive })
    }
}

/// What a snapshot's evidence needs of a block, beside its length.
#[derive(Default)]
struct Needs {
    states: usize,
    bad_traces: u32,
    bad_bytes: usize,
    in_trace: bool,
}

impl Needs {
    /// None if a learner could not have written this.
    fn of(saved: &Saved) -> Option<Self> {
        let Header { flags, totals, .. } = &saved.header;
        (*flags <= OPEN_ENDED + CROWDED && totals.iter().all(|total| total[1] >> 31 == 0))
            .then_some(())?;
        let (mut needs, has_ends) = (Self::default(), flags & OPEN_ENDED == 0);
        let mut at = 0;
        for Edge { source, symbol, target, forgotten, .. } in saved.edges.iter().map(decode) {
            let is_sound = match symbol {
                END => target == NOWHERE && has_ends,
                _ => target != NOWHERE && target != ORIGIN,
            };
            (is_sound
                && forgotten > 0
                && source != NOWHERE
                && (source == ORIGIN) == (symbol == BEGIN))
                .then_some(())?;
            needs.name(source);
            needs.name(target);
            archive::record(saved.archive, &mut at)?;
        }
        (at == saved.archive.len()).then_some(())?;

        let (mut at, mut in_bad_trace) = (0, false);
        (Token::read(saved.log, &mut at)? == Token::Cut && at == 1).then_some(())?;
        while at < saved.log.len() {
            let start = at;
            let token =
                Token::read(saved.log, &mut at).filter(|token| token.len() == at - start)?;
            match token {
                Token::Symbol(..=MAX_SYMBOL) | Token::Cut => {}
                Token::End if has_ends && !in_bad_trace => {}
                _ if needs.in_trace => return None,
                Token::Bad => (in_bad_trace, needs.bad_traces) = (true, needs.bad_traces + 1),
                Token::Jump(state) if state != ORIGIN => needs.name(state),
                _ => return None,
            }
            needs.bad_bytes += if in_bad_trace { at - start } else { 0 };
            needs.in_trace = !matches!(token, Token::End | Token::Cut);
            in_bad_trace &= needs.in_trace;
        }
        (!in_bad_trace).then_some(needs)
    }

    fn name(&mut self, state: State) {
        self.states = self.states.max(state.wrapping_add(1).into());
    }

    /// A division of a block in which the evidence fits: the saved one if it can be.
    fn fit(&self, saved: &Saved, first: Layout) -> Option<Layout> {
        let [bytes, edges, log] = saved.header.layout.map(|size| size as usize);
        let least_edges = saved.edges.len().max(3 * self.states.saturating_sub(4));
        let least_log = saved.log.len().max(first.least_log());
        let same = if first.bytes == bytes { (edges, log) } else { (first.edges, first.log) };
        [same, (least_edges.max(first.edges), least_log), (least_edges.max(16), least_log)]
            .into_iter()
            .map(|(edges, log)| Layout { edges, log, ..first })
            .find(|layout| {
                (least_edges.max(16)..=layout.most_edges.max(first.edges)).contains(&layout.edges)
                    && (least_log..=layout.bytes / (1 + layout.index_bytes())).contains(&layout.log)
                    && layout.states() >= self.states
                    && layout.archive() >= saved.archive.len().max(layout.edges)
                    && layout.room_for_bad_traces() >= self.bad_bytes
            })
    }
}
