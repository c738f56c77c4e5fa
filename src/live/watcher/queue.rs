//! The queue of heapless, which needs only atomic loads and stores.
//!
//! Among cores without compare-and-swap, heapless has it only for those of Arm, unless all crates are
//! built with `--cfg has_atomic_load_store`. Where it has none, a watcher cannot be split.

pub(super) use imp::{Consumer, Producer, Queue, split};

#[cfg(any(target_has_atomic = "ptr", target_arch = "arm", has_atomic_load_store))]
mod imp {
    use core::mem::MaybeUninit;

    pub use heapless::spsc::{Consumer, Producer, Queue};

    /// The ends of an empty queue, which holds one item less than `N`.
    pub fn split<T, const N: usize>(
        place: &mut MaybeUninit<Queue<T, N>>,
    ) -> Option<(Producer<'_, T>, Consumer<'_, T>)> {
        Some(place.write(Queue::new()).split())
    }
}

#[cfg(not(any(target_has_atomic = "ptr", target_arch = "arm", has_atomic_load_store)))]
mod imp {
    use core::convert::Infallible;
    use core::marker::PhantomData;
    use core::mem::MaybeUninit;

    pub type Queue<T, const N: usize> = PhantomData<T>;
    pub type Consumer<'a, T> = Producer<'a, T>;
    pub struct Producer<'a, T>(Infallible, PhantomData<&'a mut T>);

    impl<T> Producer<'_, T> {
        pub fn len(&self) -> usize {
            match self.0 {}
        }

        pub fn enqueue(&mut self, _: T) {}

        pub fn dequeue(&mut self) -> Option<T> {
            None
        }
    }

    pub fn split<T>(
        _: &mut MaybeUninit<PhantomData<T>>,
    ) -> Option<(Producer<'_, T>, Consumer<'_, T>)> {
        None
    }
}
