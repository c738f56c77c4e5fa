//! What C holds of a model.

use core::ffi::c_void;
use core::slice;

use super::arguments::{check, check_apart};
use super::lease::Lease;
use super::{Outcome, Status};
use crate::{Dfa, Model, ModelFile};

/// A view of a model, which lies in a learner's block or in the bytes that were loaded.
///
/// It can be copied freely, and is good for as long as what it views is. Its fields are private.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PosigramModel {
    anchor: *const u8,
    extent: usize,
    seal: usize,
}

// The kinds of view. The seal is the other two fields and the kind, so no memory that is filled
// with one byte passes for a view.

/// The anchor and the extent are those of a bare table.
const TABLE: usize = 0x51;
/// They are those of a `.dfa` file.
const FILE: usize = 0x52;
/// The anchor is a lease, and the extent is its stamp.
const LEASE: usize = 0x53;

impl PosigramModel {
    #[inline(always)]
    fn new(kind: usize, anchor: *const u8, extent: usize) -> Self {
        Self { anchor, extent, seal: anchor.addr() ^ extent ^ kind }
    }

    /// A view of a file that has been checked.
    #[inline(always)]
    pub(super) fn of_file(bytes: &[u8]) -> Self {
        Self::new(FILE, bytes.as_ptr(), bytes.len())
    }

    /// A view that is good until `lease`, which must be running, ends.
    pub(super) unsafe fn of_lease(lease: *const Lease) -> Self {
        // SAFETY: the caller vouches for the lease.
        Self::new(LEASE, lease.cast(), unsafe { (*lease).stamp() } as usize)
    }

    /// A copy that is made without `memmove`, which would double the flash of a monitor.
    #[inline(always)]
    pub(super) fn by_fields(&self) -> Self {
        Self::new(self.kind(), self.anchor, self.extent)
    }

    #[inline(always)]
    fn kind(&self) -> usize {
        self.seal ^ self.anchor.addr() ^ self.extent
    }

    /// The bytes of a table or a file.
    #[inline(always)]
    unsafe fn bytes<'a>(&self) -> &'a [u8] {
        // SAFETY: the seal shows that the view was made of a slice, which the caller keeps alive.
        unsafe { slice::from_raw_parts(self.anchor, self.extent) }
    }

    #[inline(always)]
    unsafe fn lease<'a>(&self) -> &'a Lease {
        // SAFETY: the seal shows that the view was made of a lease, whose block the caller keeps
        // alive. Any bits are a valid lease.
        unsafe { &*self.anchor.cast() }
    }

    /// Whether it views a learner that has changed since.
    #[inline(always)]
    pub(super) unsafe fn is_stale(&self) -> bool {
        // SAFETY: the kind is checked first.
        self.kind() == LEASE && unsafe { self.lease() }.stamp() as usize != self.extent
    }

    /// The automaton behind a caller's model.
    #[inline(never)]
    pub(super) unsafe fn dfa<'a>(model: *const Self) -> Outcome<Dfa<'a>> {
        check(model)?;
        // SAFETY: any bits are a valid view, and each arm follows a check of the seal.
        unsafe {
            let view = &*model;
            Ok(match view.kind() {
                TABLE => Dfa::trusted(view.bytes()),
                FILE => ModelFile::table_of(view.bytes()),
                LEASE if view.is_stale() => return Err(Status::StaleModel),
                LEASE => Dfa::trusted(view.lease().table()),
                _ => return Err(Status::BadHandle),
            })
        }
    }

    /// The same, for work that relies on the whole table: it may have been written over since.
    #[inline(always)]
    pub(super) unsafe fn intact<'a>(model: *const Self) -> Outcome<Dfa<'a>> {
        // SAFETY: the caller vouches for the pointer.
        let dfa = unsafe { Self::dfa(model) }?;
        dfa.is_well_formed().then_some(dfa).ok_or(Status::BadHandle)
    }

    /// The same, for work in `size` bytes at `memory`, which must hold no part of the model.
    #[inline(always)]
    pub(super) unsafe fn beside<'a>(
        model: *const Self,
        memory: *const c_void,
        size: usize,
    ) -> Outcome<Dfa<'a>> {
        // SAFETY: `intact` checks the pointer and the seal.
        unsafe {
            let (dfa, view) = (Self::intact(model)?, &*model);
            let bytes = if view.kind() == LEASE {
                check_apart(slice::from_ref(view.lease()), memory, size)?;
                view.lease().bytes()
            } else {
                view.bytes()
            };
            check_apart(bytes, memory, size).map(|()| dfa)
        }
    }

    /// All of a caller's model, in a time that does not depend on its size.
    pub(super) unsafe fn whole<'a>(model: *const Self) -> Outcome<Model<'a>> {
        // SAFETY: `dfa` checks the pointer, the seal and the stamp.
        unsafe {
            let (dfa, view) = (Self::dfa(model)?, &*model);
            Ok(match view.kind() {
                FILE => Model::of_file(ModelFile::divide(view.bytes())?)?,
                LEASE => view.lease().model(),
                _ => Model::new(dfa),
            })
        }
    }

    /// The same, with the checks of [`Self::beside`].
    pub(super) unsafe fn whole_beside<'a>(
        model: *const Self,
        memory: *const c_void,
        size: usize,
    ) -> Outcome<Model<'a>> {
        // SAFETY: the caller vouches for the pointer.
        unsafe { Self::beside(model, memory, size).and_then(|_| Self::whole(model)) }
    }
}

impl From<Dfa<'_>> for PosigramModel {
    fn from(dfa: Dfa<'_>) -> Self {
        Self::new(TABLE, dfa.as_bytes().as_ptr(), dfa.as_bytes().len())
    }
}
