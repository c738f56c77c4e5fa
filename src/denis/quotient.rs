//! Algorithm A: one state for each class of prefixes that pair with the same suffixes.

use bytemuck::{Pod, Zeroable};

use super::check::{Lesson, NONE};
use super::flaw::{Flaw, Refusal};
use super::forest::{PREFIXES, SUFFIXES, Word};
use super::pairs::{PairSet, Shape};
use crate::dfa::{Bookmark, Builder};
use crate::memory::{Arena, Cells};
use crate::{Dfa, State, Symbol};

/// The bytes that algorithm A needs for a table of this shape.
pub(super) const fn memory_for(shape: Shape) -> usize {
    // A row makes at most one state and one edge.
    Builder::memory_for(shape.rows, shape.rows)
        .saturating_add(Arena::bytes_for::<Member>(shape.rows))
        .saturating_add(Arena::bytes_for::<u32>(shape.rows))
        .saturating_add(Arena::bytes_for::<State>(shape.nodes()))
}

impl<'a> PairSet<'a> {
    /// Algorithm A: the trimmed minimal automaton of the language that this set teaches.
    ///
    /// The paper defines A on positive teaching sets alone. This checks its own answer against
    /// Definition 8, so it succeeds on exactly those, and never guesses. `block` needs
    /// [`Self::memory_for_automaton`] bytes.
    ///
    /// ```
    /// use posigram::denis::PairSet;
    ///
    /// let pairs: [(&[u16], &[u16]); 4] =
    ///     [(&[], &[]), (&[], &[4, 5]), (&[4], &[5]), (&[4, 5], &[])];
    /// let (mut store, mut block) = ([0; 64], [0; 64]);
    ///
    /// let set = PairSet::new(&pairs, &mut store)?;
    /// assert!(set.automaton(&mut block)?.accepts(&[4, 5]));
    ///
    /// let set = PairSet::new(&[pairs[0], pairs[1], pairs[3]], &mut store)?;
    /// let refusal = set.automaton(&mut block).unwrap_err();
    /// assert!(refusal.to_string().ends_with("no pair has the prefix `4`"));
    /// # Ok::<(), posigram::Error>(())
    /// ```
    pub fn automaton(self, block: &mut [u32]) -> Result<Dfa<'_>, Refusal<'a>> {
        let shape = Shape::of(Word::all(self.nodes));
        Arena::new(block).require(memory_for(shape))?;
        let (mut work, mut quotient) = (Workspace::new(self, shape, block), Quotient::default());
        while !quotient.advance(&mut work)? {}
        Ok(Dfa::at_head(block))
    }

    /// The bytes that [`Self::automaton`] needs.
    pub fn memory_for_automaton(self) -> usize {
        memory_for(Shape::of(Word::all(self.nodes)))
    }
}

/// A prefix's place in its class.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Member {
    /// The node of the class's first prefix, which stands for the class.
    leader: u32,
    /// The node of another member, or 0 after the last.
    next: u32,
    /// For a leader, the class's state once it has been reached.
    state: u32,
}

/// A set, and the memory in which A works on it. The automaton comes to lie at its head.
pub(super) struct Workspace<'a, 'w> {
    pub(super) set: PairSet<'a>,
    table: &'w mut [u32],
    /// First a hash table of the leaders, then the leader of each state, and then its witness.
    queue: &'w mut [u32],
    /// By row.
    members: &'w mut [Member],
    states: &'w mut [State],
}

impl<'a, 'w> Workspace<'a, 'w> {
    /// `block` has [`memory_for`] the `shape` of all the nodes, be they in the set or not.
    pub(super) fn new(set: PairSet<'a>, shape: Shape, block: &'w mut [u32]) -> Self {
        let mut arena = Arena::new(block);
        Self {
            set,
            table: arena.carve(Builder::memory_for(shape.rows, shape.rows) / 4),
            queue: arena.carve(shape.rows),
            members: arena.carve(shape.rows),
            states: arena.carve(shape.nodes()),
        }
    }

    /// The automaton, once it is written.
    pub(super) fn dfa(&self) -> Dfa<'_> {
        Dfa::at_head(self.table)
    }

    /// The set, laid over it.
    pub(super) fn lesson(&mut self) -> Lesson<'a, '_> {
        let dfa = Dfa::at_head(self.table);
        Lesson { set: self.set, dfa, states: self.states, witnesses: self.queue }
    }

    fn is_prefix(&self, word: Word<'_>) -> bool {
        word.is_prefix() && self.set.has_prefix(word)
    }

    /// Puts a prefix in the class of those that are alike, or in a new one.
    #[inline(never)]
    fn classify(&mut self, u: Word<'_>) {
        let Self { set, queue: leaders, members, .. } = self;
        let start = (set.fingerprint(u) as usize).checked_rem(leaders.len()).unwrap_or(0);
        let (before, after) = leaders.split_at_mut_checked(start).unwrap_or_default();
        let suits = |id: u32| id == NONE || set.alike(set.word(id as usize), u);
        let Some(leader) = after.iter_mut().chain(before).find(|id| suits(**id)) else { return };
        if *leader == NONE {
            *leader = u.number();
            members.put(u.value(), Member { leader: *leader, next: 0, state: NONE });
        } else {
            let row = set.word(*leader as usize).value();
            members.put(u.value(), members.at(row));
            members.put(row, Member { next: u.number(), ..members.at(row) });
        }
    }

    /// The row of the leader of the class of `prefix`.
    fn leading_row(&self, prefix: Word<'_>) -> usize {
        self.set.word(self.members.at(prefix.value()).leader as usize).value()
    }
}

/// Algorithm A in short steps. It borrows nothing, and each step must get the same workspace.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quotient {
    phase: Phase,
    /// The node or the state that is next.
    at: usize,
    /// The member of that state, or the suffix for that node, that is next.
    inner: Option<u32>,
    /// The classes that have a state.
    reached: usize,
    /// The letter of the state's last edge so far.
    after: Option<Symbol>,
    /// The prefix ux with the least letter x above that, among the members u so far.
    least: Option<u32>,
    output: Bookmark,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Start,
    Classify,
    /// Number the classes breadth-first from λ's.
    Number,
    /// Follow the same edges again, and write them.
    Write,
    /// Run each prefix through the automaton.
    Lay,
    /// A prefix can miss its own class only behind a gap in the set.
    CheckPrefixes,
    /// Item 1 of Definition 8. Items 3 to 5 hold by construction.
    CheckPairs,
}

impl Quotient {
    /// Works on one word, one row or one column, and says whether the automaton is finished.
    #[inline(never)]
    pub(super) fn advance<'a>(
        &mut self,
        work: &mut Workspace<'a, '_>,
    ) -> Result<bool, Refusal<'a>> {
        let word = (self.at < work.set.nodes.len()).then(|| work.set.word(self.at));
        match (self.phase, word) {
            (Phase::Start, _) => {
                work.set.check_empty_words()?;
                work.queue.fill(NONE);
                self.begin(Phase::Classify);
            }
            (Phase::Classify, Some(word)) => {
                if work.is_prefix(word) {
                    work.classify(word);
                }
                self.at += 1;
            }
            (Phase::Classify, None) => {
                self.reach(work, work.set.word(PREFIXES));
                self.begin(Phase::Number);
            }
            (Phase::Number | Phase::Write, _) if self.at < self.reached => self.follow(work)?,
            (Phase::Number, _) => {
                self.output = Builder::new(work.table, self.reached)?.bookmark();
                self.begin(Phase::Write);
            }
            (Phase::Write, _) => {
                Builder::resume(work.table, self.output).finish()?;
                work.queue.fill(NONE);
                self.begin(Phase::Lay);
            }
            (Phase::Lay, Some(word)) => {
                work.lesson().lay(word);
                self.at += 1;
            }
            (Phase::Lay, None) => self.begin(Phase::CheckPrefixes),
            (Phase::CheckPrefixes, Some(word)) => self.check_prefix(work, word)?,
            (Phase::CheckPrefixes, None) => self.begin(Phase::CheckPairs),
            (Phase::CheckPairs, Some(word)) => self.check_pair(work, word)?,
            (Phase::CheckPairs, None) => return Ok(true),
        }
        Ok(false)
    }

    fn begin(&mut self, phase: Phase) {
        (self.phase, self.at) = (phase, 0);
    }

    /// The state of the class of `prefix`, which is the next one if it has none yet.
    fn reach(&mut self, work: &mut Workspace<'_, '_>, prefix: Word<'_>) -> u32 {
        let row = work.leading_row(prefix);
        let head = work.members.at(row);
        if head.state == NONE {
            work.members.put(row, Member { state: self.reached as u32, ..head });
            work.queue.put(self.reached, head.leader);
            self.reached += 1;
        }
        work.members.at(row).state
    }

    /// Looks at one member of a state, in search of its next edge.
    #[inline(never)]
    fn follow<'a>(&mut self, work: &mut Workspace<'a, '_>) -> Result<(), Refusal<'a>> {
        let member = work.set.word(self.inner.unwrap_or(work.queue.at(self.at)) as usize);
        if self.inner.is_none() && self.after.is_none() {
            let accepting = work.set.holds(member, work.set.word(SUFFIXES));
            self.write(work, |builder| builder.state(accepting))?;
        }
        self.note_children(&work.set, member)?;
        self.inner = Some(work.members.at(member.value()).next).filter(|&next| next != 0);
        if self.inner.is_some() {
            return Ok(());
        }
        let target = self.least.take().map(|id| work.set.word(id as usize));
        self.after = target.map(Word::symbol);
        let Some(target) = target else {
            self.at += 1;
            return Ok(());
        };
        let state = self.reach(work, target) as State;
        Ok(self.write(work, |builder| builder.edge(target.symbol(), state))?)
    }

    #[inline(always)]
    fn note_children<'a>(&mut self, set: &PairSet<'a>, member: Word<'a>) -> Result<(), Flaw<'a>> {
        for ux in member.children() {
            let letter = ux.symbol();
            match self.least.map(|id| set.word(id as usize)) {
                _ if Some(letter) <= self.after => {}
                Some(vx) if vx.symbol() < letter => {}
                _ if !set.has_prefix(ux) => {}
                Some(vx) if vx.symbol() > letter => self.least = Some(ux.number()),
                Some(vx) if set.alike(vx, ux) => {}
                Some(vx) => {
                    return Err(Flaw::Conflict { first: vx.parent(), second: member, letter });
                }
                None => self.least = Some(ux.number()),
            }
        }
        Ok(())
    }

    /// Adds to the automaton, if that is being written.
    fn write(
        &mut self,
        work: &mut Workspace<'_, '_>,
        add: impl FnOnce(&mut Builder<'_>) -> crate::Result<()>,
    ) -> crate::Result<()> {
        if self.phase == Phase::Write {
            let mut builder = Builder::resume(work.table, self.output);
            add(&mut builder)?;
            self.output = builder.bookmark();
        }
        Ok(())
    }

    #[inline(never)]
    fn check_prefix<'a>(&mut self, work: &Workspace<'a, '_>, u: Word<'a>) -> Result<(), Flaw<'a>> {
        self.at += 1;
        let is_astray = work.is_prefix(u)
            && work.members.at(work.leading_row(u)).state != work.states.at(u.id()).into();
        let gap = u.lineage().take_while(|_| is_astray).find(|&u| !work.set.has_prefix(u));
        gap.map_or(Ok(()), |prefix| Err(Flaw::MissingPrefix { prefix }))
    }

    #[inline(never)]
    fn check_pair<'a>(
        &mut self,
        work: &mut Workspace<'a, '_>,
        u: Word<'a>,
    ) -> Result<(), Flaw<'a>> {
        let next = match self.inner {
            None if !work.is_prefix(u) || work.lesson().repeats(u) => None,
            None => Some(0),
            Some(id) => {
                let v = work.set.word(id as usize);
                if !v.is_prefix() && v.value() < work.set.shape().columns {
                    work.lesson().check_pair(u, v)?;
                }
                Some(id + 1).filter(|&id| (id as usize) < work.set.nodes.len())
            }
        };
        (self.inner, self.at) = (next, self.at + usize::from(next.is_none()));
        Ok(())
    }
}
