//! The learners and the model with their memory inside, sized by a const generic.
//!
//! Each starts empty and all zero, so that in a `static` it takes RAM and no flash. It can also be
//! moved, or be a field of a struct. A learner of `BYTES` bytes gives the models that one in a lent
//! block of that size gives.
//!
//! ```
//! use std::sync::Mutex; // On a device, the mutex of `critical-section` serves.
//!
//! use posigram::learner::Settings;
//! use posigram::owned;
//!
//! static LEARNER: Mutex<owned::Learner<8192>> = Mutex::new(owned::Learner::new());
//! static MODEL: Mutex<owned::Model<256>> = Mutex::new(owned::Model::new());
//!
//! let (mut learner, mut model) = (LEARNER.lock().unwrap(), MODEL.lock().unwrap());
//! learner.start(Settings::default())?;
//! learner.with(|learner| learner.feed(&[0, 1, 2]))?;
//! learner.with(|learner| model.set(learner.model()?))?;
//!
//! // The copy stays as it is while learning goes on.
//! learner.with(|learner| learner.feed(&[3]))?;
//! assert!(model.dfa().accepts(&[0, 1, 2]) && !model.dfa().accepts(&[3]));
//! # Ok::<(), posigram::Error>(())
//! ```

use core::mem::MaybeUninit;

use heapless::Vec;

use crate::live::{self, Checker, Link, Trainer};
use crate::memory::Arena;
use crate::traffic::Traffic;
use crate::{Dfa, Error, ModelFile, Result, denis, grammar, learner};

/// A block whose size is given in bytes.
#[repr(C, align(4))]
struct Block<const BYTES: usize>([u8; BYTES]);

impl<const BYTES: usize> Block<BYTES> {
    fn words(&mut self) -> &mut [u32] {
        let whole = self.0.as_chunks_mut::<4>().0;
        bytemuck::try_cast_slice_mut(whole).unwrap_or_default()
    }
}

/// Defines the owned form of the learner in `$module`.
macro_rules! owned_learner {
    ($(#[$doc:meta])* $name:ident, $module:ident) => {
        $(#[$doc])*
        pub struct $name<const BYTES: usize> {
            block: Block<BYTES>,
            /// Between calls it has no block. An empty list is all zero, which `None` need not be.
            parked: Vec<$module::Learner<'static>, 1>,
        }

        impl<const BYTES: usize> $name<BYTES> {
            /// One that has yet to be started.
            pub const fn new() -> Self {
                Self { block: Block([0; BYTES]), parked: Vec::new() }
            }

            /// Lends the learner to `work`. For that time, its few hundred bytes of state are on
            /// the stack.
            ///
            /// # Errors
            ///
            /// Those of `work`, or [`Error::WrongOrder`] if it has not been started.
            pub fn with<T>(
                &mut self,
                work: impl FnOnce(&mut $module::Learner<'_>) -> Result<T>,
            ) -> Result<T> {
                let parked = self.parked.pop().ok_or(Error::WrongOrder)?;
                let mut learner = parked.moved_to(self.block.words());
                let outcome = work(&mut learner);
                Self::park(&mut self.parked, learner);
                outcome
            }

            fn replace(
                &mut self,
                make: impl FnOnce(&mut [u32]) -> Result<$module::Learner<'_>>,
            ) -> Result<()> {
                self.parked.clear();
                make(self.block.words()).map(|learner| Self::park(&mut self.parked, learner))
            }

            fn park(place: &mut Vec<$module::Learner<'static>, 1>, learner: $module::Learner<'_>) {
                // Both callers have emptied the place.
                let _ = place.push(learner.moved_to(&mut []));
            }
        }

        impl<const BYTES: usize> Default for $name<BYTES> {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}

owned_learner! {
    /// The default [`learner::Learner`], with a block of `BYTES` bytes.
    Learner, learner
}

impl<const BYTES: usize> Learner<BYTES> {
    /// Starts afresh, as [`learner::Learner::new`] does.
    pub fn start(&mut self, settings: learner::Settings) -> Result<()> {
        self.replace(|block| learner::Learner::new(block, settings))
    }

    /// Starts from a snapshot, as [`learner::Learner::restore`] does.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        self.replace(|block| learner::Learner::restore(block, snapshot))
    }
}

owned_learner! {
    /// A [`denis::Learner`], with a block of `BYTES` bytes.
    DenisLearner, denis
}

impl<const BYTES: usize> DenisLearner<BYTES> {
    /// Starts afresh, as [`denis::Learner::new`] does.
    pub fn start(&mut self, plan: &denis::Plan) -> Result<()> {
        self.replace(|block| denis::Learner::new(plan, block))
    }

    /// Starts from a snapshot, as [`denis::Learner::restore`] does.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        self.replace(|block| denis::Learner::restore(block, snapshot))
    }
}

owned_learner! {
    /// A [`grammar::Learner`], with a block of `BYTES` bytes.
    GrammarLearner, grammar
}

impl<const BYTES: usize> GrammarLearner<BYTES> {
    /// Starts afresh, as [`grammar::Learner::new`] does.
    pub fn start(&mut self, symbols: usize) -> Result<()> {
        self.replace(|block| grammar::Learner::new(block, symbols))
    }
}

/// The `BYTES` of a [`Watcher`] with these settings.
pub const fn watcher_bytes(settings: live::Settings) -> usize {
    live::Watcher::memory_for(settings).saturating_add(Link::memory_for(settings))
}

/// A [`live::Watcher`] for a `static`, with blocks of `BYTES` bytes in all. It is made in its place, and
/// gives its two halves. Once it has, it cannot be moved.
///
/// ```
/// use posigram::live::{Event, Settings};
/// use posigram::owned;
///
/// const SETTINGS: Settings = Settings::bus(16);
/// type Watcher = owned::Watcher<{ owned::watcher_bytes(SETTINGS) }>;
///
/// // On a device, `ConstStaticCell` of the crate `static_cell` gives the reference.
/// let watcher: &'static mut Watcher = Box::leak(Box::new(Watcher::new()));
/// let (mut checker, mut trainer) = watcher.start(SETTINGS)?;
/// std::thread::spawn(move || checker.push(Event::new(0x1DB, 0))).join().unwrap();
/// trainer.step(1)?;
/// assert_eq!(trainer.status().events, 1);
/// # Ok::<(), posigram::Error>(())
/// ```
pub struct Watcher<const BYTES: usize> {
    block: Block<BYTES>,
    watcher: MaybeUninit<live::Watcher<'static>>,
    link: Link<'static>,
}

impl<const BYTES: usize> Watcher<BYTES> {
    /// One that has yet to be started.
    pub const fn new() -> Self {
        Self { block: Block([0; BYTES]), watcher: MaybeUninit::uninit(), link: Link::new() }
    }

    /// Starts afresh, as [`live::Watcher::new`] does.
    pub fn start(
        &'static mut self,
        settings: live::Settings,
    ) -> Result<(Checker<'static>, Trainer<'static>)> {
        self.begin(settings, |watcher, arena| watcher.start(arena, &settings))
    }

    /// Starts from a snapshot, as [`live::Watcher::restore`] does. If `flash` begins with no whole one, as
    /// when it is blank or its writing was cut off, it starts afresh.
    pub fn resume(
        &'static mut self,
        settings: live::Settings,
        flash: &[u8],
    ) -> Result<(Checker<'static>, Trainer<'static>)> {
        match Traffic::snapshot_length(flash) {
            Ok(_) => self.begin(settings, |watcher, arena| watcher.resume(arena, &settings, flash)),
            Err(_) => self.start(settings),
        }
    }

    fn begin(
        &'static mut self,
        settings: live::Settings,
        begin: impl FnOnce(&mut live::Watcher<'static>, Arena<'static>) -> Result<()>,
    ) -> Result<(Checker<'static>, Trainer<'static>)> {
        let mut arena = Arena::new(self.block.words());
        arena.require(watcher_bytes(settings))?;
        let (spare, watcher) = (
            arena.take(Link::memory_for(settings) / 4)?,
            live::Watcher::blank_in(&mut self.watcher),
        );
        begin(watcher, arena)?;
        watcher.split(&mut self.link, spare)
    }
}

impl<const BYTES: usize> Default for Watcher<BYTES> {
    fn default() -> Self {
        Self::new()
    }
}

/// A [`crate::Model`] whose `.dfa` file has at most `BYTES` bytes.
#[derive(Clone, Debug, Default)]
pub struct Model<const BYTES: usize> {
    /// A file that has been checked, or nothing.
    file: Vec<u8, BYTES>,
}

impl<const BYTES: usize> Model<BYTES> {
    /// One that accepts nothing.
    pub const fn new() -> Self {
        Self { file: Vec::new() }
    }

    /// Becomes a copy of `model`, with its names and counts.
    ///
    /// # Errors
    ///
    /// [`Error::BlockTooSmall`] gives the `BYTES` that it would take. The old model then stays.
    pub fn set(&mut self, model: crate::Model) -> Result<()> {
        let mut needed = 0;
        model.save(|bytes| {
            needed += bytes.len();
            Ok(())
        })?;
        if needed > BYTES {
            return Err(Error::BlockTooSmall { needed });
        }
        self.file.clear();
        model.save(|bytes| self.file.extend_from_slice(bytes).or(Err(Error::Internal)))
    }

    /// The whole model, in a time that does not depend on its size.
    pub fn get(&self) -> crate::Model<'_> {
        let model = ModelFile::divide(&self.file).and_then(crate::Model::of_file);
        model.unwrap_or(crate::Model::new(Dfa::EMPTY))
    }

    /// Its table, which is all that a [`Monitor`](crate::Monitor) needs.
    pub fn dfa(&self) -> Dfa<'_> {
        if self.file.is_empty() { Dfa::EMPTY } else { ModelFile::table_of(&self.file) }
    }
}
