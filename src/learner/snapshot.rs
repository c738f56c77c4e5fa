//! Snapshots: all that a learner knows, as bytes that are the same on every target.
//!
//! `docs/formats.md` specifies them.

use bytemuck::Zeroable;

use super::forget::{Losses, MOST_VISITS};
use super::graph::{END, Edge, NOWHERE};
use super::layout::Layout;
use super::log::{LONGEST_TOKEN, Token};
use super::{Learner, Settings};
use crate::crc::Crc32;
use crate::limits::MAX_SYMBOL;
use crate::memory::Arena;
use crate::{Error, Result};

const MAGIC: u32 = u32::from_le_bytes(*b"PGSN");
const VERSION: u32 = 1;

const OPEN_ENDED: u32 = 1;
const CROWDED: u32 = 2;

type Word = [u8; 4];

/// The words before the edges, and in each edge.
const HEADER: usize = 15;
const EDGE: usize = 3;

fn halves(number: u64) -> [u32; 2] {
    [number as u32, (number >> 32) as u32]
}

fn encode(edge: &Edge) -> [Word; EDGE] {
    let evidence = u32::from(edge.tested) << 16 | u32::from(edge.doubt) << 24;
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
        tested: (target >> 16) as u8,
        doubt: (target >> 24) as u8,
        forgotten,
        ..Edge::zeroed()
    }
}

impl<'a> Learner<'a> {
    /// The bytes that [`Self::save`] would write now.
    pub fn snapshot_size(&self) -> usize {
        4 * (HEADER + EDGE * self.context.sizes.kept + 1) + self.context.logged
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
        let (context, record) = (&self.context, &self.record);
        let flags =
            u32::from(context.open_ended) * OPEN_ENDED + u32::from(record.was_crowded) * CROWDED;
        let sizes =
            [context.sizes.kept, context.logged, context.layout.bytes, context.layout.edges];
        let mut crc = Crc32::default();
        let mut put = |bytes: &[u8]| {
            crc.update(bytes);
            write(bytes)
        };
        let mut words = |words: &[u32]| words.iter().try_for_each(|word| put(&word.to_le_bytes()));
        words(&[MAGIC, VERSION])?;
        words(&sizes.map(|size| size as u32))?;
        words(&[flags, self.risk.to_bits(), record.losses.logs])?;
        words([record.traces, self.symbols, record.losses.symbols].map(halves).as_flattened())?;

        let bytes: &[u8] = bytemuck::must_cast_slice(self.block);
        let edges = bytes.as_chunks::<{ size_of::<Edge>() }>().0.iter().take(context.sizes.kept);
        edges
            .map(|&edge| encode(&bytemuck::must_cast(edge)))
            .try_for_each(|edge| put(edge.as_flattened()))?;
        let start = context.layout.log_start();
        put(bytes.get(start..start + context.logged).unwrap_or_default())?;
        write(&crc.value().to_le_bytes())
    }

    /// Resumes from a snapshot, with its settings. Bytes after its end are ignored.
    ///
    /// In a block of the same size, the learner goes on exactly as the saved one would have. Any
    /// other block will do that has room for what was saved.
    pub fn restore(block: &'a mut [u32], snapshot: &[u8]) -> Result<Self> {
        Self::restore_in(Arena::after_handle(block), snapshot)
    }

    pub(crate) fn restore_in(arena: Arena<'a>, snapshot: &[u8]) -> Result<Self> {
        let (header, edges, log) = open(snapshot)?;
        let word = |index: usize| header.get(index).map_or(0, |&word| u32::from_le_bytes(word));
        let total = |index: usize| u64::from(word(index)) | u64::from(word(index + 1)) << 32;
        let (bytes, room, flags) = (word(4) as usize, word(5) as usize, word(6));
        let settings =
            Settings { open_ended: flags & OPEN_ENDED != 0, risk: f32::from_bits(word(7)) };
        let needs = Needs::of(edges, log, settings.open_ended).ok_or(Error::Malformed)?;
        if flags > OPEN_ENDED + CROWDED || [9, 11, 13].iter().any(|&index| total(index) >> 63 != 0)
        {
            return Err(Error::Malformed);
        }

        let mut learner = Self::in_arena(arena, settings)?;
        let first = learner.context.layout;
        let saved = if first.bytes == bytes { Layout::new(bytes, room) } else { first };
        learner.context.layout = needs.fit(saved).ok_or_else(|| Error::BlockTooSmall {
            needed: Layout::smallest(|layout| needs.fit(layout).is_some()),
        })?;
        learner.load(edges, log).ok_or(Error::Malformed)?;
        learner.record.traces = total(9);
        learner.record.losses = Losses { logs: word(8), symbols: total(13) };
        learner.record.was_crowded = flags & CROWDED != 0;
        (learner.symbols, learner.in_trace) = (total(11), needs.in_trace);
        (learner.bad_traces, learner.bad_bytes) = (needs.bad_traces, needs.bad_bytes as u32);
        Ok(learner)
    }

    /// Copies the evidence into the block, unless an edge is repeated or a count is too high.
    fn load(&mut self, edges: &[[Word; EDGE]], log: &[u8]) -> Option<()> {
        let context = &mut self.context;
        let (mut graph, place, _) = context.layout.graph(self.block, &mut context.sizes).ok()?;
        graph.unlink(edges.len());
        for edge in edges.iter().map(decode) {
            graph.take_state(edge.source);
            let visits = graph.node(edge.source).visits.checked_add(edge.forgotten)?;
            if visits > 2 * MOST_VISITS || graph.find(edge.source, edge.symbol).is_some() {
                return None;
            }
            graph.link(edge)?;
        }
        place.iter_mut().zip(log).for_each(|(place, &byte)| *place = byte);
        (context.sizes.kept, context.logged) = (edges.len(), log.len());
        Some(())
    }
}

/// The header, the edges and the log of a whole, undamaged snapshot.
type Parts<'s> = (&'s [Word], &'s [[Word; EDGE]], &'s [u8]);

fn open(snapshot: &[u8]) -> Result<Parts<'_>> {
    let words = snapshot.as_chunks().0;
    let word = |index: usize| {
        words.get(index).map(|&word| u32::from_le_bytes(word)).ok_or(Error::Truncated)
    };
    if word(0)? != MAGIC {
        return Err(Error::BadMagic);
    } else if word(1)? != VERSION {
        return Err(Error::UnsupportedVersion);
    }
    let log_start =
        (word(2)? as usize).saturating_mul(EDGE).saturating_add(HEADER).saturating_mul(4);
    let (body, rest) = snapshot
        .split_at_checked(log_start.saturating_add(word(3)? as usize))
        .ok_or(Error::Truncated)?;
    if *rest.first_chunk().ok_or(Error::Truncated)? != Crc32::of(body).to_le_bytes() {
        return Err(Error::BadChecksum);
    }
    let (words, log) = body.split_at_checked(log_start).unwrap_or_default();
    let (header, edges) = words.as_chunks().0.split_at_checked(HEADER).unwrap_or_default();
    Ok((header, edges.as_chunks().0, log))
}

/// What a snapshot's evidence needs of a block.
#[derive(Default)]
struct Needs {
    states: usize,
    edges: usize,
    log: usize,
    bad_traces: u32,
    bad_bytes: usize,
    in_trace: bool,
}

impl Needs {
    /// None if a learner could not have written this evidence.
    fn of(edges: &[[Word; EDGE]], log: &[u8], open_ended: bool) -> Option<Self> {
        let mut needs =
            Self { edges: edges.len(), log: log.len() + LONGEST_TOKEN, ..Self::default() };
        for Edge { source, symbol, target, .. } in edges.iter().map(decode) {
            let is_end = symbol == END && target == NOWHERE && !open_ended;
            (is_end || symbol <= MAX_SYMBOL).then_some(())?;
            needs.states = needs
                .states
                .max(usize::from(source.max(target.wrapping_add(1).saturating_sub(1))) + 1);
        }
        let (mut at, mut in_bad_trace) = (0, false);
        while at < log.len() {
            let start = at;
            let token = Token::read(log, &mut at).filter(|token| token.len() == at - start)?;
            match token {
                Token::Symbol(..=MAX_SYMBOL) | Token::Cut => {}
                _ if in_bad_trace => return None,
                Token::Bad => (in_bad_trace, needs.bad_traces) = (true, needs.bad_traces + 1),
                Token::Jump(state) => needs.states = needs.states.max(state.wrapping_add(1).into()),
                Token::End if !open_ended => {}
                _ => return None,
            }
            needs.bad_bytes += if in_bad_trace { at - start } else { 0 };
            needs.in_trace = !matches!(token, Token::End | Token::Cut);
            in_bad_trace &= needs.in_trace;
        }
        (!in_bad_trace).then_some(needs)
    }

    /// `layout`, or else the same block divided so that the evidence fits.
    fn fit(&self, layout: Layout) -> Option<Layout> {
        let tight = Layout::new(layout.bytes, self.edges.max(3 * self.states.saturating_sub(4)));
        [layout, tight].into_iter().find(|layout| {
            layout.edges >= self.edges
                && layout.states() >= self.states
                && layout.log >= self.log
                && layout.room_for_bad_traces() >= self.bad_bytes
        })
    }
}
