//! Models, for C.

use super::arguments::check;
use super::{Outcome, Status};
use crate::Dfa;

/// A view of a model's table, which lies in a learner's block or in the bytes that were loaded.
///
/// It can be copied freely, and is good for as long as the table is. Its fields are private.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramModel {
    table: *const u8,
    size: usize,
    seal: usize,
}

impl PosigramModel {
    /// The seal that tells a model from uninitialised memory.
    fn expected_seal(&self) -> usize {
        u32::from_le_bytes(*b"modl") as usize ^ self.table.addr() ^ self.size
    }

    /// The automaton behind a caller's model.
    pub(super) unsafe fn dfa<'a>(model: *const Self) -> Outcome<Dfa<'a>> {
        check(model)?;
        let model = unsafe { &*model };
        if model.seal != model.expected_seal() {
            return Err(Status::BadHandle);
        }
        Ok(Dfa::trusted(unsafe { core::slice::from_raw_parts(model.table, model.size) }))
    }
}

impl From<Dfa<'_>> for PosigramModel {
    fn from(dfa: Dfa<'_>) -> Self {
        let bytes = dfa.as_bytes();
        let model = Self { table: bytes.as_ptr(), size: bytes.len(), seal: 0 };
        Self { seal: model.expected_seal(), ..model }
    }
}
