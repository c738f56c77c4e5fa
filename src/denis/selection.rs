//! Between the phases of T: the frequent words become U and V, and an empty table is laid over the
//! other counters.

use super::forest::{Forest, Pruning};
use super::levels::level_of;
use super::pairs::Shape;
use super::tally::Tally;
use crate::memory::Arena;
use crate::{Error, Result};

/// That work, in short steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Selection {
    /// The count that makes a word frequent.
    quorum: u32,
    task: Task,
    /// The node or the row that is next.
    at: usize,
    shape: Shape,
}

#[derive(Clone, Copy, Debug)]
enum Task {
    /// Find the shape of the table, and the `largest` that the same words give in any block.
    Measure {
        largest: Shape,
    },
    Prune(Pruning),
    /// Give the words of `level` their rows and columns, so that each level's table is a corner of
    /// the next one's.
    Number {
        level: u8,
    },
    Clear,
}

impl Selection {
    pub(super) fn new(tally: &Tally) -> Self {
        let lowest = tally.counters.floor.saturating_mul(2).saturating_add(1);
        let quorum = if tally.plan.search { lowest } else { tally.plan.quorum() as u32 };
        Self::at_task(quorum, Task::Measure { largest: Shape::default() })
    }

    /// The same where only the frequent words are left, and have their levels.
    pub(super) fn of_pruned(quorum: u32) -> Self {
        Self::at_task(quorum, Task::Number { level: 0 })
    }

    fn at_task(quorum: u32, task: Task) -> Self {
        Self { quorum, task, at: 0, shape: Shape::default() }
    }

    /// Takes one word or one row, and says whether the table is ready. An error changes nothing.
    #[inline(never)]
    pub(super) fn advance(&mut self, tally: &mut Tally, room: &mut [u32]) -> Result<bool> {
        let (bytes, nodes) = (size_of_val(room), tally.counters.nodes);
        let mut forest = Forest::resume(Arena::new(room).rest(), nodes);
        let at = self.at;
        self.at += 1;
        match &mut self.task {
            Task::Measure { largest } if at < nodes => {
                let word = forest.word(at);
                let count = if word.is_empty() { u32::MAX } else { word.value() as u32 };
                // In another block, counts that are off by other amounts can pass the quorum.
                let doubt = if tally.counters.floor == 0 { 0 } else { tally.slack };
                if count >= self.quorum {
                    self.shape.add(word);
                }
                if count.saturating_add(doubt) >= self.quorum {
                    largest.add(word);
                }
                if tally.plan.search {
                    forest.set_level(at, level_of(count, tally.drawn));
                }
            }
            &mut Task::Measure { largest } => self.judge_size(tally, bytes, largest)?,
            Task::Prune(pruning) => {
                if pruning.advance(&mut forest) {
                    *self = Self::of_pruned(self.quorum);
                }
                tally.counters.nodes = forest.nodes().len();
            }
            Task::Number { level } if at < nodes => {
                if forest.word(at).level() == *level {
                    let line = self.shape.add(forest.word(at));
                    forest.set_value(at, line as u32);
                }
            }
            Task::Number { level } if self.shape.nodes() < nodes => {
                (*level, self.at) = (*level + 1, 0);
            }
            Task::Number { .. } => (self.task, self.at, tally.shape) = (Task::Clear, 0, self.shape),
            Task::Clear if at < self.shape.rows => {
                let stride = self.shape.columns.div_ceil(32);
                let row = tally.lay_out(room).bits.get_mut(at * stride..(at + 1) * stride);
                row.unwrap_or_default().fill(0);
            }
            Task::Clear => {
                tally.quorum = self.quorum;
                tally.starved = tally.drawn - tally.skipped < self.quorum.into();
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes on if the table fits in `bytes`. If not, a search tries a higher threshold.
    #[inline(never)]
    fn judge_size(&mut self, tally: &Tally, bytes: usize, largest: Shape) -> Result<()> {
        let (plan, quorum) = (&tally.plan, self.quorum);
        if plan.table_bytes(self.shape) <= bytes && self.shape.nodes() <= plan.most_words() {
            self.task = Task::Prune(Pruning::new(tally.counters.nodes, quorum));
        } else if !plan.search {
            let needed = plan.overhead().saturating_add(plan.table_bytes(largest));
            return Err(Error::BlockTooSmall { needed: needed.min(plan.memory()) });
        } else if u64::from(quorum) < tally.drawn {
            let higher = quorum.saturating_add(quorum / 4 + 1).min(tally.drawn as u32);
            *self = Self::at_task(higher, Task::Measure { largest: Shape::default() });
        } else {
            return Err(plan.lacks_memory());
        }
        Ok(())
    }
}
