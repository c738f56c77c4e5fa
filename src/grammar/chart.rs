//! The recogniser's memory for a grammar that is not simple.
//!
//! Such a grammar can be in many stacks at once. The chart shares them: a nonterminal is *called*
//! at most once at each position, and the call lists all the places that it *returns* to.

use bytemuck::{Pod, Zeroable};

use super::rule::{NONE, Nonterminal};
use super::rules::Grammar;
use crate::Symbol;
use crate::memory::{Arena, Cells};

/// Ends a linked list.
const NIL: u32 = u32::MAX;

/// A nonterminal that is expected at one position of the word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Call {
    name: u32,
    /// The first of its returns.
    returns: u32,
    /// The last tick at which it derived the symbols since its position.
    finished_at: u32,
    /// The next finished call whose returns are still to be followed.
    next_finished: u32,
}

/// What follows a call: the nonterminal `then`, if there is one, and then the end of `caller`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Return {
    then: u32,
    caller: u32,
    next: u32,
}

/// The calls get one part in three of the block, and the returns the rest.
const SHARES: usize = 3;

pub(super) struct Chart<'a> {
    calls: &'a mut [Call],
    returns: &'a mut [Return],
    /// The calls at the present position, which are the last that were made.
    present: core::ops::Range<usize>,
    used_returns: usize,
    /// The number of symbols that were offered.
    tick: u32,
    /// The returns that were made or followed.
    pub(super) work: u64,
}

/// What one symbol has added so far. It counts only once the whole of it fits.
struct Step {
    used_calls: usize,
    used_returns: usize,
    finished: u32,
}

impl<'a> Chart<'a> {
    /// At each position a rule makes one return, and passes on one for each earlier position.
    pub(super) fn memory_for(grammar: Grammar<'_>, length: usize) -> usize {
        let calls = grammar.nonterminals().saturating_mul(length).saturating_add(1);
        let pairs = length.saturating_mul(length.saturating_add(1)).div_ceil(2);
        let returns = grammar.rules().len().saturating_mul(pairs);
        let share = Arena::bytes_for::<Return>(returns.div_ceil(SHARES - 1));
        share.max(Arena::bytes_for::<Call>(calls)).saturating_mul(SHARES)
    }

    pub(super) fn new(start: Nonterminal, block: &'a mut [u32]) -> Option<Self> {
        let (calls, returns) = block.split_at_mut_checked(block.len() / SHARES)?;
        let (calls, returns) = (Arena::new(calls).rest(), Arena::new(returns).rest());
        *calls.first_mut()? = Call::new(start);
        Some(Self { calls, returns, present: 0..1, used_returns: 0, tick: 0, work: 0 })
    }

    /// The nonterminals that can read the next symbol.
    pub(super) fn expected(&self) -> impl Iterator<Item = Nonterminal> {
        self.present.clone().map(|call| self.calls.at(call).name as Nonterminal)
    }

    /// Reads a symbol. Returns whether a word ends here, or `None` when full.
    pub(super) fn push(&mut self, grammar: Grammar<'_>, symbol: Symbol) -> Option<bool> {
        self.tick = self.tick.checked_add(1)?;
        let mut step =
            Step { used_calls: self.present.end, used_returns: self.used_returns, finished: NIL };
        for call in self.present.clone() {
            for rule in grammar.rules_for(self.calls.at(call).name as Nonterminal, symbol) {
                self.proceed(&mut step, rule.first, rule.second, self.skip_tail_call(call))?;
            }
        }
        while let Some(&call) = linked(self.calls, step.finished) {
            step.finished = call.next_finished;
            let mut next = call.returns;
            while let Some(&back) = linked(self.returns, next) {
                self.proceed(&mut step, back.then as Nonterminal, NONE, back.caller)?;
                next = back.next;
            }
        }
        self.present = self.present.end..step.used_calls;
        self.used_returns = step.used_returns;
        Some(self.calls.first()?.finished_at == self.tick)
    }

    /// The call to end in place of `call`: its caller, if ending that is all it does. This keeps
    /// the time for a long list linear.
    fn skip_tail_call(&self, call: usize) -> u32 {
        match linked(self.returns, self.calls.at(call).returns) {
            Some(back) if back.next == NIL && back.then == NONE.into() => back.caller,
            _ => call as u32,
        }
    }

    /// Records that `caller` ends after `next` and `then`, where each may be [`NONE`].
    fn proceed(
        &mut self,
        step: &mut Step,
        next: Nonterminal,
        then: Nonterminal,
        caller: u32,
    ) -> Option<()> {
        self.work = self.work.saturating_add(1);
        if next == NONE {
            let call = self.calls.get_mut(caller as usize)?;
            if call.finished_at != self.tick {
                (call.finished_at, call.next_finished) = (self.tick, step.finished);
                step.finished = caller;
            }
            return Some(());
        }
        let mut made = self.present.end..step.used_calls;
        let at = made.find(|&call| self.calls.at(call).name == next.into()).unwrap_or(made.end);
        let call = self.calls.get_mut(at)?;
        if at == step.used_calls {
            *call = Call::new(next);
            step.used_calls += 1;
        }
        *self.returns.get_mut(step.used_returns)? =
            Return { then: then.into(), caller, next: call.returns };
        call.returns = u32::try_from(step.used_returns).ok().filter(|&at| at != NIL)?;
        step.used_returns += 1;
        Some(())
    }
}

impl Call {
    fn new(name: Nonterminal) -> Self {
        Self { name: name.into(), returns: NIL, finished_at: 0, next_finished: NIL }
    }
}

/// The item that `link` leads to.
fn linked<T>(items: &[T], link: u32) -> Option<&T> {
    items.get(link as usize).filter(|_| link != NIL)
}
