//! A teacher made of callbacks.

use core::ffi::{c_int, c_void};
use core::ptr;

use super::rules::PosigramGrammar;
use crate::ffi::arguments::{Growable, array};
use crate::grammar::{Grammar, Oracle, Rule, Source, Teacher};
use crate::{Error, Result, Symbol};

/// Whom the grammar learner asks. Each callback gets `context`, and returns 1 for yes and 0 for
/// no. Any other value ends the learning with `POSIGRAM_TEACHER_FAILED`.
///
/// What a callback is given is good until it returns. A word that it gives must last until the
/// next callback or the end of the learning, and must lie outside the learner's block.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramGrammarTeacher {
    /// The size of this struct.
    pub size: u32,
    /// Anything that the callbacks need.
    pub context: *mut c_void,
    /// Is the word in the language? It is always required.
    pub is_member: Option<
        unsafe extern "C" fn(context: *mut c_void, word: *const Symbol, length: usize) -> c_int,
    >,
    /// Is there a word on which the hypothesis is wrong? If so, it sets `word` and `length`. It is
    /// required for `posigram_grammar_learn_exact`.
    pub counterexample: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            hypothesis: *const PosigramGrammar,
            word: *mut *const Symbol,
            length: *mut usize,
        ) -> c_int,
    >,
    /// Sets `word` and `length` to a random member, and returns 1. It is required for
    /// `posigram_grammar_learn_pac`.
    pub draw: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            word: *mut *const Symbol,
            length: *mut usize,
        ) -> c_int,
    >,
    /// Are the rules in the same block of a partition? If it is given, the grammar has at most one
    /// rule from each block. It should compare nonterminals only with each other or the start.
    pub same_block:
        Option<unsafe extern "C" fn(context: *mut c_void, a: *const Rule, b: *const Rule) -> c_int>,
}

// SAFETY: it is `repr(C)`, begins with its size, and holds only pointers that may be null.
unsafe impl Growable for PosigramGrammarTeacher {}

/// Callbacks that C has vouched for, as a teacher.
pub(super) struct Callbacks(pub(super) PosigramGrammarTeacher);

impl Callbacks {
    /// The partition, if there is one.
    pub(super) fn partition(&self) -> Option<impl Fn(Rule, Rule) -> Result<bool> + use<>> {
        let (same_block, context) = (self.0.same_block?, self.0.context);
        // SAFETY: the caller gave this function for this context, and the arguments outlive the call.
        Some(move |a, b| answer(unsafe { same_block(context, &a, &b) }))
    }
}

impl Oracle for Callbacks {
    fn is_member(&mut self, word: &[Symbol]) -> Result<bool> {
        let is_member = self.0.is_member.ok_or(Error::TeacherFailed)?;
        // SAFETY: the caller gave this function for this context, and the arguments outlive the call.
        answer(unsafe { is_member(self.0.context, word.as_ptr(), word.len()) })
    }
}

impl Teacher for Callbacks {
    fn counterexample(&mut self, hypothesis: Grammar<'_>) -> Result<Option<&[Symbol]>> {
        let counterexample = self.0.counterexample.ok_or(Error::TeacherFailed)?;
        let hypothesis = hypothesis.into();
        // SAFETY: the caller gave this function for this context, and the arguments outlive the call.
        receive(|word, length| unsafe { counterexample(self.0.context, &hypothesis, word, length) })
    }
}

impl Source for Callbacks {
    fn draw(&mut self) -> Result<&[Symbol]> {
        let draw = self.0.draw.ok_or(Error::TeacherFailed)?;
        // SAFETY: the caller gave this function for this context, and the arguments outlive the call.
        let word = receive(|word, length| unsafe { draw(self.0.context, word, length) });
        word?.ok_or(Error::TeacherFailed)
    }
}

fn answer(code: c_int) -> Result<bool> {
    matches!(code, 0 | 1).then_some(code == 1).ok_or(Error::TeacherFailed)
}

/// The word that a callback gives, if it says yes. One that sets no length has failed.
fn receive<'a>(
    callback: impl FnOnce(&mut *const Symbol, &mut usize) -> c_int,
) -> Result<Option<&'a [Symbol]>> {
    let (mut word, mut length) = (ptr::null(), usize::MAX);
    let given = answer(callback(&mut word, &mut length))?;
    // SAFETY: the teacher vouches for a word that it gives, until its next callback.
    given.then(|| unsafe { array(word, length) }.or(Err(Error::TeacherFailed))).transpose()
}
