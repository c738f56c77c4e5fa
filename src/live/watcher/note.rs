//! What a watcher is told of the traffic.

use crate::live::alarm::Event;

/// Each goes first to the monitor, and then to what learns. The numbers are cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Note<'p> {
    Event(Event, Option<&'p [u8]>),
    End(u32),
    Abandon(u32),
    GapIn(u32),
    Gap,
}
